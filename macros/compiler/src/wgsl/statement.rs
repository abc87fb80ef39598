//! Statements.

use super::Writer;
use super::inlining::Spelling;
use crate::ir::{Id, TypeId, walk};
use laneguard_interface::Feature;
use naga::{
    AtomicFunction, Barrier, Block, CollectiveOperation, Expression, Function, GatherMode, Literal,
    Span, Statement, SubgroupOperation,
};

/// WGSL refuses a constant lane from this one on.
const LANE_LIMIT: u32 = 128;

/// A function that is being printed. Its tables are by expression index.
pub(super) struct Body<'a, 'w> {
    pub writer: &'a mut Writer<'w>,
    pub is_verified: bool,
    pub function: &'a Function,
    pub types: &'a [TypeId],
    pub used: Vec<bool>,
    /// The floats that the driver must not see through.
    pub hidden: Vec<bool>,
    pub spellings: Vec<Spelling>,
    /// The names given so far.
    pub values: Vec<Option<String>>,
    pub depth: usize,
}

impl Body<'_, '_> {
    fn line(&mut self, text: &str, span: Span) {
        self.writer.text.push(self.depth, text, span);
    }

    pub fn declare_locals(&mut self) {
        for (id, expression) in self.function.expressions.iter() {
            let Expression::LocalVariable(local) = *expression else { continue };
            if !self.used[id.index()] {
                continue;
            }
            let variable = &self.function.local_variables[local];
            let name = self.writer.names.fresh(variable.name.as_deref().unwrap_or("temporary"));
            let ty = self.writer.type_name(variable.ty);
            let initial = variable.init.map(|init| format!(" = {}", self.value(init)));
            let line = format!("var {name}: {ty}{};", initial.unwrap_or_default());
            self.line(&line, self.function.local_variables.get_span(local));
            self.values[id.index()] = Some(name);
        }
    }

    fn bind(&mut self, id: Id, text: &str, span: Span) {
        let loaded_local = match self.function.expressions[id] {
            Expression::Load { pointer } => self.values[pointer.index()].as_ref(),
            _ => None,
        };
        let wanted = self.function.named_expressions.get(&id).or(loaded_local);
        let name = self.writer.names.fresh(wanted.map_or("v", String::as_str));
        let keyword = if self.spellings[id.index()] == Spelling::Var { "var" } else { "let" };
        self.line(&format!("{keyword} {name} = {text};"), span);
        self.values[id.index()] = Some(name);
    }

    fn nested(&mut self, block: &Block) {
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    pub fn block(&mut self, block: &Block) {
        for (statement, &span) in block.span_iter() {
            self.statement(statement, span);
        }
    }

    fn statement(&mut self, statement: &Statement, span: Span) {
        self.writer.span = span;
        let text = match *statement {
            Statement::Emit(ref range) => {
                for id in range.clone() {
                    if self.spellings[id.index()] != Spelling::Inline {
                        let text = self.spell(id);
                        self.bind(id, &text, span);
                    }
                }
                return;
            }
            Statement::If { condition, ref accept, ref reject } => {
                let condition = self.value(condition);
                self.line(&format!("if {condition} {{"), span);
                self.nested(accept);
                if !reject.is_empty() {
                    self.line("} else {", span);
                    self.nested(reject);
                }
                "}".into()
            }
            Statement::Loop { ref body, ref continuing, break_if: None }
                if continuing.is_empty() =>
            {
                self.line("loop {", span);
                if !walk::breaks(body)
                    && !walk::any(body, |s| matches!(s, Statement::Return { .. }))
                {
                    self.line("    if false { break; } // WGSL demands an exit.", span);
                }
                self.nested(body);
                "}".into()
            }
            Statement::Switch { ref cases, .. } if let [only] = &cases[..] => {
                self.line("switch 0u { default: {", span);
                self.nested(&only.body);
                "} }".into()
            }
            Statement::Break => "break;".into(),
            Statement::Continue => "continue;".into(),
            Statement::Return { value: None } => "return;".into(),
            Statement::Return { value: Some(value) } => format!("return {};", self.value(value)),
            Statement::ControlBarrier(flags) if !flags.contains(Barrier::SUB_GROUP) => {
                for (flag, call) in [
                    (Barrier::STORAGE, "storageBarrier();"),
                    (Barrier::TEXTURE, "textureBarrier();"),
                    (Barrier::WORK_GROUP, "workgroupBarrier();"),
                ] {
                    if flags.contains(flag) {
                        self.line(call, span);
                    }
                }
                return;
            }
            Statement::Store { pointer, value } if self.is_wide_atomic(pointer) => {
                format!("atomicExchange(&{});", self.list(&[pointer, value]))
            }
            Statement::Store { pointer, value } if self.is_atomic(pointer) => {
                format!("atomicStore(&{});", self.list(&[pointer, value]))
            }
            Statement::Store { pointer, value } => {
                format!("{} = {};", self.value(pointer), self.value(value))
            }
            Statement::ImageStore { image, coordinate, value, array_index } => {
                let arguments = [Some(image), Some(coordinate), array_index, Some(value)];
                format!(
                    "textureStore({});",
                    self.list(&Vec::from_iter(arguments.into_iter().flatten()))
                )
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let arguments: Vec<Id> = [Some(pointer), walk::compared(fun), Some(value)]
                    .into_iter()
                    .flatten()
                    .collect();
                let call = format!("atomic{}(&{})", atomic_name(fun), self.list(&arguments));
                match result.filter(|result| self.used[result.index()]) {
                    Some(result) => return self.bind(result, &call, span),
                    None => call + ";",
                }
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let call = format!("workgroupUniformLoad(&{})", self.value(pointer));
                return self.bind(result, &call, span);
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = self.list(arguments);
                let call = format!("{}({arguments})", self.writer.functions[&function]);
                match result {
                    Some(result) => return self.bind(result, &call, span),
                    None => call + ";",
                }
            }
            Statement::SubgroupBallot { predicate, result } => {
                let predicate = predicate.map_or("true".into(), |id| self.value(id));
                return self.bind_subgroup(result, &format!("Ballot({predicate})"), span);
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, argument, result } => {
                let is_bitwise = matches!(
                    op,
                    SubgroupOperation::And | SubgroupOperation::Or | SubgroupOperation::Xor
                );
                if self.writer.emulation.int64
                    && !is_bitwise
                    && self
                        .scalar_of(result)
                        .is_some_and(|it| it.width == 8 && it != naga::Scalar::F64)
                {
                    self.writer.refuse("no emulation of a subgroup operation");
                }
                let scan = match collective_op {
                    CollectiveOperation::Reduce => "",
                    CollectiveOperation::InclusiveScan => "Inclusive",
                    CollectiveOperation::ExclusiveScan => "Exclusive",
                };
                let call = format!("{scan}{}({})", subgroup_name(op), self.value(argument));
                return self.bind_subgroup(result, &call, span);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let call = self.gather(mode, argument);
                return self.bind_subgroup(result, &call, span);
            }
            Statement::Loop { .. }
            | Statement::Switch { .. }
            | Statement::ControlBarrier(_)
            | Statement::Block(_)
            | Statement::Kill
            | Statement::MemoryBarrier(_)
            | Statement::ImageAtomic { .. }
            | Statement::RayQuery { .. }
            | Statement::RayPipelineFunction(_)
            | Statement::HitObject { .. }
            | Statement::SubgroupBallotFindBit { .. }
            | Statement::CooperativeStore { .. }
            | Statement::DebugPrintf { .. } => self.writer.refuse("an unknown statement"),
        };
        self.line(&text, span);
    }

    /// `call` is a subgroup operation, from after the word `subgroup`.
    fn bind_subgroup(&mut self, result: Id, call: &str, span: Span) {
        self.writer.text.needs.insert(Feature::Subgroups);
        let value = self.rounded(result, format!("subgroup{call}"));
        self.bind(result, &value, span);
    }

    fn gather(&mut self, mode: GatherMode, argument: Id) -> String {
        let argument = self.list(&[argument]);
        let (name, lane) = match mode {
            GatherMode::Shuffle(lane) => ("Shuffle", lane),
            GatherMode::ShuffleUp(lane) => ("ShuffleUp", lane),
            GatherMode::ShuffleDown(lane) => ("ShuffleDown", lane),
            GatherMode::ShuffleXor(lane) => ("ShuffleXor", lane),
            GatherMode::BroadcastFirst => return format!("BroadcastFirst({argument})"),
            GatherMode::Broadcast(_) | GatherMode::QuadBroadcast(_) | GatherMode::QuadSwap(_) => {
                return self.writer.refuse("an unknown subgroup operation");
            }
        };
        if let Expression::Literal(far @ Literal::U32(LANE_LIMIT..)) =
            self.function.expressions[lane]
        {
            return format!("{name}({argument}, {})", self.writer.opaque(far));
        }
        format!("{name}({argument}, {})", self.value(lane))
    }
}

fn atomic_name(function: AtomicFunction) -> &'static str {
    match function {
        AtomicFunction::Add => "Add",
        AtomicFunction::Subtract => "Sub",
        AtomicFunction::And => "And",
        AtomicFunction::ExclusiveOr => "Xor",
        AtomicFunction::InclusiveOr => "Or",
        AtomicFunction::Min => "Min",
        AtomicFunction::Max => "Max",
        AtomicFunction::Exchange { compare: None } => "Exchange",
        AtomicFunction::Exchange { compare: Some(_) } => "CompareExchangeWeak",
    }
}

fn subgroup_name(op: SubgroupOperation) -> &'static str {
    match op {
        SubgroupOperation::All => "All",
        SubgroupOperation::Any => "Any",
        SubgroupOperation::Add => "Add",
        SubgroupOperation::Mul => "Mul",
        SubgroupOperation::Min => "Min",
        SubgroupOperation::Max => "Max",
        SubgroupOperation::And => "And",
        SubgroupOperation::Or => "Or",
        SubgroupOperation::Xor => "Xor",
    }
}
