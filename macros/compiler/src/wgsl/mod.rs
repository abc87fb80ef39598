//! Prints the IR that the builder makes as WGSL, and remembers where each line came from.
//!
//! It knows just the subset of naga that [`crate::ir`] describes, and anything else is an error.

mod alternatives;
mod cancellation;
mod emulation;
mod expression;
mod guards;
mod inlining;
mod literal;
mod names;
mod routines;
mod statement;
mod tables;
mod types;
mod zeroing;

pub use emulation::Emulation;
pub use literal::is_constant;

use crate::interface::Interface;
use crate::ir::{Fault, Global, Root, Shader, Subroutine, TypeId, walk};
use crate::safety::Safety;
use laneguard_interface::{Alternative, Choice, Feature, Safeguard};
use naga::common::wgsl::TryToWgsl;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, FastHashMap, Function, Handle, Span, Statement,
    StorageAccess,
};
use names::Names;
use statement::Body;
use std::collections::{BTreeMap, BTreeSet};

/// Who will read the text.
#[derive(Clone, Copy)]
pub enum Dialect<'a> {
    /// It asks for subgroups otherwise than naga does, and gets every operation spelt out.
    Browser,
    /// naga, or a person.
    Naga,
    /// naga with its own checks off, after the runtime has chosen among the text's alternatives.
    Runtime(&'a Interface, &'a Safety),
}

/// A subroutine after its passes.
pub struct Callee {
    pub source: std::rc::Rc<Subroutine>,
    pub shader: Shader,
    pub safety: Safety,
}

#[derive(Default)]
pub struct Text {
    pub wgsl: String,
    pub alternatives: Vec<Alternative<String>>,
    pub needs: BTreeSet<Feature>,
    /// It reads `num_subgroups`.
    pub counts_subgroups: bool,
    /// Where each line came from.
    pub line_spans: Vec<Span>,
    /// Bytes of workgroup memory, as WebGPU counts them.
    pub shared_size: u32,
    /// The contents of the buffer of long tables.
    pub tables: Vec<u32>,
    /// The variables that it declares, with their names.
    pub globals: BTreeMap<Global, String>,
}

impl Text {
    fn push(&mut self, depth: usize, line: &str, span: Span) {
        self.wgsl.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
        self.line_spans.push(span);
    }

    fn plain(&mut self, line: &str) {
        self.push(0, line, Span::UNDEFINED);
    }

    /// Gives an alternative to the last `count` lines.
    fn offer(&mut self, count: usize, choice: Choice, wgsl: String) {
        let end = self.line_spans.len();
        self.alternatives.push(Alternative { choice, lines: end - count..end, wgsl });
    }

    /// Puts lines before all others.
    fn prepend(&mut self, front: &Self) {
        self.wgsl.insert_str(0, &front.wgsl);
        self.line_spans.splice(..0, front.line_spans.iter().copied());
        let shift = front.line_spans.len();
        for Alternative { lines, .. } in &mut self.alternatives {
            *lines = lines.start + shift..lines.end + shift;
        }
    }
}

/// A parameter of a function.
struct Input {
    built_in: Option<BuiltIn>,
    name: String,
    /// `name: type`
    typed: String,
}

impl Input {
    fn with_attribute(&self) -> String {
        let built_in = self.built_in.and_then(BuiltIn::try_to_wgsl);
        built_in.map(|name| format!("@builtin({name}) ")).unwrap_or_default() + &self.typed
    }
}

/// What all functions of a shader share.
struct Writer<'a> {
    shader: &'a Shader,
    dialect: Dialect<'a>,
    emulation: Emulation,
    names: Names,
    text: Text,
    /// Each struct's name, and its members'.
    structs: FastHashMap<TypeId, (String, Vec<String>)>,
    struct_lines: Text,
    functions: FastHashMap<Handle<Function>, String>,
    /// The name of each subroutine so far, by its id.
    subroutines: FastHashMap<usize, String>,
    /// The name of each table so far, by its text. Several functions may have the same.
    tables: FastHashMap<String, String>,
    table_buffer: tables::TableBuffer,
    has_loops: bool,
    /// [`Self::unknown_count`] of the kernel.
    unknown: Option<String>,
    /// The constant of each check, and the function of each clamp.
    safeguards: FastHashMap<Safeguard, String>,
    /// The definitions of our own functions that have been called so far.
    helpers: BTreeSet<String>,
    /// One-line functions that stand in for an operation, so that a choice can replace it. They are
    /// the definitions of those called so far, each with its choice and its alternative.
    stubs: BTreeMap<String, (Choice, String)>,
    /// The statement that is being printed.
    span: Span,
    error: Option<Fault>,
}

/// A shader at any stage, for reading. Markers are calls to functions that are not shown.
pub fn dump(shader: &Shader) -> String {
    write(shader, &[], Dialect::Naga, Emulation::default())
        .map_or_else(|fault| format!("// {}\n", fault.message), |it| it.wgsl)
}

pub fn write<'a>(
    shader: &'a Shader,
    callees: &'a [Callee],
    dialect: Dialect<'a>,
    emulation: Emulation,
) -> Result<Text, Fault> {
    let mut writer = Writer {
        shader,
        dialect,
        names: Names::default(),
        text: Text::default(),
        structs: FastHashMap::default(),
        struct_lines: Text::default(),
        functions: FastHashMap::default(),
        safeguards: FastHashMap::default(),
        subroutines: FastHashMap::default(),
        tables: FastHashMap::default(),
        table_buffer: Default::default(),
        has_loops: emulation.int64,
        unknown: None,
        emulation,
        helpers: BTreeSet::new(),
        stubs: BTreeMap::new(),
        span: Span::UNDEFINED,
        error: None,
    };
    writer.declare_globals();
    writer.declare_safeguards();
    writer.unknown = writer.unknown_count();
    callees.iter().for_each(|callee| writer.subroutine(callee));
    writer.callees();
    writer.function(None, shader.function(), &shader.types, Verified::Yes);
    let Writer { mut text, struct_lines, helpers, stubs, table_buffer, error, .. } = writer;
    table_buffer.declare(dialect, &mut text);
    for definition in helpers {
        std::iter::once("").chain(definition.lines()).for_each(|line| text.plain(line));
    }
    for (definition, (choice, alternative)) in stubs {
        text.plain(&definition);
        text.offer(1, choice, alternative);
    }
    // Only now is it known which types and features the shader uses.
    text.prepend(&struct_lines);
    text.prepend(&directives(&text.needs, dialect));
    error.map_or(Ok(text), Err)
}

fn directives(needs: &BTreeSet<Feature>, dialect: Dialect) -> Text {
    let asks_for_subgroups =
        needs.contains(&Feature::Subgroups) && matches!(dialect, Dialect::Browser);
    let directives = [
        (asks_for_subgroups, "enable subgroups;"),
        // Browsers cannot see that a subgroup is uniform unless its workgroup is.
        (asks_for_subgroups, "diagnostic(off, subgroup_uniformity);"),
        (needs.contains(&Feature::F64), "enable wgpu_f64;"),
        (needs.contains(&Feature::F16), "enable f16;"),
    ];
    let mut text = Text::default();
    directives.iter().filter(|(is_needed, _)| *is_needed).for_each(|(_, line)| text.plain(line));
    if !text.wgsl.is_empty() {
        text.plain("");
    }
    text
}

/// Whether the [`Safety`] of the dialect is about a function.
#[derive(Clone, Copy, PartialEq)]
enum Verified {
    Yes,
    No,
}

impl<'a> Writer<'a> {
    /// Fails the shader. Printing goes on with the empty text that this returns, which nobody reads.
    fn refuse(&mut self, what: &'static str) -> String {
        self.error.get_or_insert(Fault::bug(self.span, format_args!("it has {what}")));
        String::new()
    }

    /// Declares every binding, and the other variables that are used.
    fn declare_globals(&mut self) {
        let (module, function) = (&self.shader.module, self.shader.function());
        let used = walk::used(function);
        let ids = function.expressions.iter().map(|(id, _)| id).filter(|id| used[id.index()]);
        let roots: Vec<Root> = ids.filter_map(|id| walk::root(function, id)).collect();
        let mut declared: Vec<_> = module.global_variables.iter().collect();
        declared
            .retain(|(global, it)| it.binding.is_some() || roots.contains(&Root::Global(*global)));
        declared.sort_by_key(|(_, variable)| variable.binding.map_or(u32::MAX, |at| at.binding));
        for (global, variable) in declared {
            let space = match variable.space {
                AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                    "<storage, read_write>"
                }
                AddressSpace::Storage { .. } => "<storage, read>",
                AddressSpace::Uniform => "<uniform>",
                AddressSpace::WorkGroup => {
                    let is_half = |leaf: &naga::TypeInner| leaf.scalar() == Some(naga::Scalar::F16);
                    let is_doubled =
                        self.emulation.f16 && crate::ir::has_leaf(module, variable.ty, &is_half);
                    let size = crate::ir::shared_size_of(module, variable.ty)
                        .saturating_mul(1 + u32::from(is_doubled));
                    self.text.shared_size = self.text.shared_size.saturating_add(size);
                    "<workgroup>"
                }
                AddressSpace::Handle => "",
                AddressSpace::Private => "<private>",
                AddressSpace::Function
                | AddressSpace::Immediate
                | AddressSpace::TaskPayload
                | AddressSpace::RayPayload
                | AddressSpace::IncomingRayPayload => &self.refuse("an unknown address space"),
            };
            let binding = variable.binding.map(|at| format!("@group(0) @binding({}) ", at.binding));
            if let Some(place) = variable.init.and_then(|it| self.buffered_table(variable.ty, it)) {
                self.text.globals.insert(global, place);
                continue;
            }
            let value = variable.init.map(|init| self.initializer(init));
            if let Some(twin) = value.as_ref().and_then(|value| self.tables.get(value)) {
                self.text.globals.insert(global, twin.clone());
                continue;
            }
            let name = self.names.fresh(variable.name.as_deref().unwrap_or("memory"));
            self.tables.extend(value.clone().map(|value| (value, name.clone())));
            let constant = value.as_ref().map(|value| format!("const {name} = {value};"));
            let line = match (&constant, value) {
                (Some(constant), _) if matches!(self.dialect, Dialect::Browser) => constant.clone(),
                (_, Some(value)) => format!("var{space} {name} = {value};"),
                (_, None) => {
                    let (binding, ty) = (binding.unwrap_or_default(), self.type_name(variable.ty));
                    format!("{binding}var{space} {name}: {ty};")
                }
            };
            self.text.push(0, &line, module.global_variables.get_span(global));
            if let (Some(constant), Dialect::Runtime(..)) = (constant, self.dialect) {
                self.text.offer(1, Choice::ConstantTables, constant);
            }
            if Some(global) == self.shader.notes.arguments {
                let immediate = format!("var<immediate> {name}: {};", self.type_name(variable.ty));
                self.text.offer(1, Choice::Immediates, immediate);
            }
            self.text.globals.insert(global, name);
        }
    }

    /// Prints a subroutine, which has a module of its own.
    fn subroutine(&mut self, Callee { source, shader, safety }: &'a Callee) {
        let dialect = match self.dialect {
            Dialect::Runtime(interface, _) => Dialect::Runtime(interface, safety),
            other => other,
        };
        let kernel = (
            std::mem::replace(&mut self.shader, shader),
            std::mem::replace(&mut self.dialect, dialect),
        );
        let of_kernel = (std::mem::take(&mut self.structs), std::mem::take(&mut self.text.globals));
        self.declare_globals();
        self.callees();
        let name = self.names.fresh(&source.name);
        self.subroutines.insert(source.id, name.clone());
        self.function(Some(name), shader.function(), &shader.types, Verified::Yes);
        ((self.shader, self.dialect), (self.structs, self.text.globals)) = (kernel, of_kernel);
    }

    /// Names the functions that the current one calls, and prints those that write the status buffer.
    fn callees(&mut self) {
        let (shader, mut called) = (self.shader, BTreeSet::new());
        walk::statements(&shader.function().body, &mut |statement| {
            self.has_loops |= matches!(statement, Statement::Loop { .. });
            if let Statement::Call { function, .. } = *statement {
                called.insert(function);
            }
        });
        for &handle in &called {
            let printed =
                shader.notes.subroutines.get(&handle).and_then(|it| self.subroutines.get(&it.id));
            if shader.notes.markers.get(&handle) == Some(&crate::ir::Marker::Watch) {
                let signature = laneguard_interface::watch::SIGNATURE;
                self.stubs.insert(format!("fn {signature} {{}}"), (Choice::Watch, String::new()));
                self.functions.insert(handle, signature.split('(').take(1).collect());
                self.has_loops = true;
                continue;
            }
            let wanted = shader.module.functions[handle].name.as_deref().unwrap_or("helper");
            let name = printed.cloned().unwrap_or_else(|| self.names.fresh(wanted));
            self.functions.insert(handle, name);
        }
        called.retain(|it| {
            !shader.notes.markers.contains_key(it) && !shader.notes.subroutines.contains_key(it)
        });
        for handle in called {
            let (name, outer) = (self.functions[&handle].clone(), self.names.clone());
            let types = shader.notes.helper_types.get(&handle).map_or(&[][..], Vec::as_slice);
            self.function(Some(name), &shader.module.functions[handle], types, Verified::No);
            self.names = outer;
        }
    }

    /// `name` is `None` for the entry point.
    fn function(
        &mut self,
        name: Option<String>,
        function: &Function,
        types: &[TypeId],
        verified: Verified,
    ) {
        let used = walk::used(function);
        let mut values: Vec<Option<String>> = vec![None; function.expressions.len()];
        let mut inputs = Vec::new();
        for (id, expression) in function.expressions.iter() {
            let Expression::FunctionArgument(index) = *expression else { continue };
            let argument = &function.arguments[index as usize];
            let built_in = argument.binding.as_ref().and_then(Binding::to_built_in);
            let zeroes = built_in == Some(BuiltIn::LocalInvocationIndex)
                && !self.shared_variables().is_empty();
            if built_in.is_none() || used[id.index()] || zeroes {
                let name = self.names.fresh(argument.name.as_deref().unwrap_or("argument"));
                let typed = format!("{name}: {}", self.type_name(argument.ty));
                values[id.index()] = Some(name.clone());
                inputs.push(Input { built_in, name, typed });
            }
        }
        self.text.plain("");
        let result = function.result.as_ref().map(|it| format!(" -> {}", self.type_name(it.ty)));
        let parameters: Vec<String> = inputs.iter().map(Input::with_attribute).collect();
        match name {
            Some(name) => self.text.plain(&format!(
                "fn {name}({}){} {{",
                parameters.join(", "),
                result.unwrap_or_default()
            )),
            None => self.entry_heading(&inputs, &parameters),
        }
        let spellings = inlining::choose(&self.shader.module, function);
        let hidden = cancellation::hidden(&self.shader.module, function, types, &used);
        let mut body = Body {
            writer: self,
            is_verified: verified == Verified::Yes,
            hidden,
            function,
            types,
            used,
            spellings,
            values,
            depth: 1,
        };
        body.declare_locals();
        body.block(&function.body);
        self.text.plain("}");
    }

    fn entry_heading(&mut self, inputs: &[Input], parameters: &[String]) {
        use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
        for built_in in inputs.iter().filter_map(|input| input.built_in) {
            if matches!(built_in, NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize) {
                self.text.needs.insert(Feature::Subgroups);
            }
            self.text.counts_subgroups |= built_in == NumSubgroups;
        }
        let list = match parameters.len() {
            0 | 1 => parameters.concat(),
            2.. => format!("\n    {},\n", parameters.join(",\n    ")),
        };
        let [x, y, z] = self.shader.notes.workgroup_size;
        let heading = format!("@compute @workgroup_size({x}, {y}, {z})\nfn main({list}) {{");
        heading.lines().for_each(|line| self.text.plain(line));
        if let Some(probe) = self.loop_probe(inputs) {
            self.text.offer(heading.lines().count(), Choice::LoopProbe, probe);
        }
        if !self.shared_variables().is_empty() {
            match inputs.iter().find(|it| it.built_in == Some(BuiltIn::LocalInvocationIndex)) {
                Some(thread) => self.offer_zeroing(&thread.name),
                None => drop(self.refuse("shared memory, and no local index to fill it by")),
            }
        }
    }
}
