//! Turns a validated naga entry point into [`Code`].

mod allocate;
mod arithmetic;
mod atomic;
mod defined;
mod expression;
mod math;
mod packed;
mod place;
mod statement;
mod subgroup;
mod texture;
mod value;

use std::sync::Arc;

use naga::{BinaryOperator, BuiltIn, FastHashMap, Handle, Module, Span, TypeInner};

use self::value::{Scalar, Value};
use crate::Error;
use crate::code::{Class, Code, Input, Loop, MAX_OPS, MAX_THREADS, Memory, Op, Reg};
use crate::layout::{Layout, Packing};
use crate::operation::Num;

type Result<T> = std::result::Result<T, Error>;

pub(crate) fn lower(module: &Module, entry: &naga::EntryPoint, plain: &[u32]) -> Result<Code> {
    let mut lowerer = Lowerer {
        module,
        plain,
        packed_words: Vec::new(),
        workgroup_size: entry.workgroup_size,
        span: Span::UNDEFINED,
        ops: Vec::new(),
        spans: Vec::new(),
        registers: Vec::new(),
        memories: Vec::new(),
        loops: Vec::new(),
        fixed: FastHashMap::default(),
        tables: FastHashMap::default(),
        layouts: FastHashMap::default(),
        globals: FastHashMap::default(),
        global_values: vec![None; module.global_expressions.len()],
    };
    lowerer.entry_point(entry)?;
    Ok(allocate::finish(lowerer))
}

struct Lowerer<'m> {
    module: &'m Module,
    /// The bindings of the buffers that hold only plain data.
    plain: &'m [u32],
    /// What was loaded from those since the last statement with an effect.
    packed_words: Vec<packed::Word>,
    workgroup_size: [u32; 3],
    /// The source of the ops now being emitted.
    span: Span,
    ops: Vec<Op>,
    spans: Vec<Span>,
    registers: Vec<Class>,
    memories: Vec<Memory>,
    loops: Vec<Loop>,
    /// The register of each constant and input.
    fixed: FastHashMap<Class, Reg>,
    /// The first register of each run of constants that is indexed at run time.
    tables: FastHashMap<Vec<Reg>, Reg>,
    layouts: FastHashMap<(Handle<naga::Type>, Packing), Arc<Layout>>,
    globals: FastHashMap<Handle<naga::GlobalVariable>, Value>,
    global_values: Vec<Option<Value>>,
}

impl<'m> Lowerer<'m> {
    fn entry_point(&mut self, entry: &'m naga::EntryPoint) -> Result<()> {
        self.word(0);
        for (axis, size) in entry.workgroup_size_overrides.iter().flatten().enumerate() {
            let Some(size) = size else { continue };
            let size = self.global_expression(*size)?.scalar();
            let size = self.known(size.low()).filter(|size| *size > 0);
            self.workgroup_size[axis] = self.require(size, "this workgroup size")?;
        }
        let threads = self.workgroup_size.iter().fold(1u64, |n, s| n.saturating_mul((*s).into()));
        if threads > MAX_THREADS {
            return Err(self.unsupported(format!("workgroups of over {MAX_THREADS} threads")));
        }
        for (handle, global) in self.module.global_variables.iter() {
            if global.space == naga::AddressSpace::Private {
                self.span = self.module.global_variables.get_span(handle);
                let init = global.init.map(|init| self.global_expression(init)).transpose()?;
                let pointer = self.variable(global.ty, init)?;
                self.globals.insert(handle, Value::Pointer(pointer));
            }
        }
        let arguments = entry.function.arguments.iter();
        let arguments = arguments.map(|argument| self.argument(argument.ty, &argument.binding));
        let arguments = arguments.collect::<Result<_>>()?;
        self.inline(&entry.function, arguments, true)?;
        self.emit(Op::Exit);
        self.check_size()
    }

    fn argument(&mut self, ty: Handle<naga::Type>, bound: &Option<naga::Binding>) -> Result<Value> {
        match (bound, &self.module.types[ty].inner) {
            (Some(naga::Binding::BuiltIn(built_in)), _) => self.built_in(*built_in),
            (None, TypeInner::Struct { members, .. }) => {
                members.iter().map(|member| self.argument(member.ty, &member.binding)).collect()
            }
            _ => Err(self.unsupported("an entry point argument that is not a built-in")),
        }
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Value> {
        let size = self.workgroup_size;
        let (index, width) = (self.input(Input::LocalIndex), self.input(Input::SubgroupSize));
        let mut axes = |axis: &dyn Fn(&mut Self, usize) -> Result<Scalar>| {
            (0..3).map(|i| axis(self, i).map(Value::Scalar)).collect()
        };
        let scalar = match built_in {
            BuiltIn::LocalInvocationId => return axes(&|s, i| Ok(s.input(Input::LocalId(i)))),
            BuiltIn::WorkGroupId => return axes(&|s, i| Ok(s.input(Input::WorkgroupId(i)))),
            BuiltIn::NumWorkGroups => return axes(&|s, i| Ok(s.input(Input::Workgroups(i)))),
            BuiltIn::WorkGroupSize => return axes(&|s, i| Ok(s.word(size[i]))),
            BuiltIn::GlobalInvocationId => {
                return axes(&|s, i| {
                    let (group, local) =
                        (s.input(Input::WorkgroupId(i)), s.input(Input::LocalId(i)));
                    let first = s.by_word(BinaryOperator::Multiply, group, size[i])?;
                    s.binary(BinaryOperator::Add, local, first)
                });
            }
            BuiltIn::LocalInvocationIndex => index,
            BuiltIn::SubgroupSize => width,
            BuiltIn::SubgroupId => self.binary(BinaryOperator::Divide, index, width)?,
            BuiltIn::SubgroupInvocationId => self.subgroup_lane()?,
            BuiltIn::NumSubgroups => {
                let last = self.word(size.iter().product::<u32>() - 1);
                let last = self.binary(BinaryOperator::Divide, last, width)?;
                self.by_word(BinaryOperator::Add, last, 1)?
            }
            other => return Err(self.unsupported(format!("the built-in {other:?}"))),
        };
        Ok(Value::Scalar(scalar))
    }

    /// Appends an op and returns its position.
    fn emit(&mut self, op: Op) -> usize {
        self.ops.push(op);
        self.spans.push(self.span);
        self.ops.len() - 1
    }

    fn register(&mut self, class: Class) -> Reg {
        self.registers.push(class);
        self.registers.len() - 1
    }

    fn temporary(&mut self) -> Reg {
        self.register(Class::Temporary)
    }

    fn fixed(&mut self, class: Class) -> Scalar {
        let next = self.registers.len();
        let register = *self.fixed.entry(class).or_insert(next);
        if register == next {
            self.registers.push(class);
        }
        Scalar::narrow(Num::U32, register)
    }

    fn word(&mut self, word: u32) -> Scalar {
        self.fixed(Class::Constant(word))
    }

    fn input(&mut self, input: Input) -> Scalar {
        self.fixed(Class::Input(input))
    }

    fn constant(&mut self, num: Num, bits: u64) -> Scalar {
        let high = if num.is_wide() { (bits >> 32) as u32 } else { 0 };
        Scalar { num, pair: [self.word(bits as u32).low(), self.word(high).low()] }
    }

    fn number(&mut self, num: Num, value: f64) -> Scalar {
        self.constant(num, num.bits(value))
    }

    fn known(&self, register: Reg) -> Option<u32> {
        match self.registers[register] {
            Class::Constant(word) => Some(word),
            _ => None,
        }
    }

    fn layout(&mut self, ty: Handle<naga::Type>, packing: Packing) -> Result<Arc<Layout>> {
        if let Some(layout) = self.layouts.get(&(ty, packing)) {
            return Ok(layout.clone());
        }
        let layout = Layout::of(self.module, ty, packing).map_err(|what| self.unsupported(what))?;
        self.layouts.insert((ty, packing), layout.clone());
        Ok(layout)
    }

    fn check_size(&self) -> Result<()> {
        self.check_count(self.ops.len())
    }

    fn check_count(&self, ops: usize) -> Result<()> {
        if ops < MAX_OPS {
            return Ok(());
        }
        Err(self.unsupported(format!("shaders of over {MAX_OPS} scalar operations once inlined")))
    }

    fn require<T>(&self, value: Option<T>, what: impl std::fmt::Display) -> Result<T> {
        value.ok_or_else(|| self.unsupported(what))
    }

    fn unsupported(&self, what: impl std::fmt::Display) -> Error {
        Error::Unsupported { what: what.to_string(), span: self.span }
    }

    /// Refuses a statement or an expression by the name of its variant.
    fn unsupported_node(&self, node: &impl std::fmt::Debug) -> Error {
        let text = format!("{node:?}");
        let name: String = text.chars().take_while(char::is_ascii_alphanumeric).collect();
        self.unsupported(format!("the operation {name}"))
    }
}
