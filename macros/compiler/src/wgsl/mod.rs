//! Prints the IR that the builder makes as WGSL, and remembers where each line came from.

mod expression;
mod inlining;
mod literal;
mod names;
mod routines;
mod statement;
mod types;

pub use literal::is_constant;

use crate::ir::{Global, Root, Shader, TypeId, walk};
use laneguard_interface::Feature;
use naga::common::wgsl::TryToWgsl;
use naga::{
    AddressSpace, Binding, BuiltIn, Expression, FastHashMap, Function, Handle, Span, Statement,
    StorageAccess,
};
use names::Names;
use routines::Routine;
use std::collections::BTreeSet;

/// Who will parse the text. They disagree on how to ask for subgroups.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Browser,
    Naga,
}

pub struct Text {
    pub wgsl: String,
    pub needs: Vec<Feature>,
    /// It reads `num_subgroups`.
    pub counts_subgroups: bool,
    /// Where each line came from.
    pub line_spans: Vec<Span>,
    /// Bytes of workgroup memory, as WebGPU counts them.
    pub shared_size: u32,
    /// The variables that it declares, with their names.
    pub globals: Vec<(Global, String)>,
}

#[derive(Default)]
struct Lines {
    text: String,
    spans: Vec<Span>,
}

impl Lines {
    fn push(&mut self, depth: usize, line: &str, span: Span) {
        for _ in 0..depth {
            self.text.push_str("    ");
        }
        self.text.push_str(line);
        self.text.push('\n');
        self.spans.push(span);
    }

    fn plain(&mut self, line: &str) {
        self.push(0, line, Span::UNDEFINED);
    }

    fn append(&mut self, other: Self) {
        self.text.push_str(&other.text);
        self.spans.extend(other.spans);
    }
}

/// What all functions of a shader share.
struct Writer<'a> {
    shader: &'a Shader,
    names: Names,
    needs: BTreeSet<Feature>,
    /// Each struct's name, and its members'.
    structs: FastHashMap<TypeId, (String, Vec<String>)>,
    struct_lines: Lines,
    globals: FastHashMap<Global, String>,
    functions: FastHashMap<Handle<Function>, String>,
    counts_subgroups: bool,
    uses_float_from_bits: bool,
    /// Those called so far. `None` for a browser, which gets the operations themselves.
    routines: Option<BTreeSet<Routine>>,
}

/// A shader at any stage, for reading. Markers are calls to functions that are not shown.
pub fn dump(shader: &Shader) -> String {
    write(shader, Dialect::Naga).wgsl
}

pub fn write(shader: &Shader, dialect: Dialect) -> Text {
    let mut writer = Writer {
        shader,
        names: Names::default(),
        needs: BTreeSet::new(),
        structs: FastHashMap::default(),
        struct_lines: Lines::default(),
        globals: FastHashMap::default(),
        functions: FastHashMap::default(),
        counts_subgroups: false,
        uses_float_from_bits: false,
        routines: (dialect == Dialect::Naga).then(BTreeSet::new),
    };
    let mut lines = Lines::default();
    let shared_size = writer.declare_globals(dialect, &mut lines);
    let helpers = called(shader.function());
    for &handle in &helpers {
        let name = shader.module.functions[handle].name.as_deref().unwrap_or("helper");
        writer.functions.insert(handle, writer.names.fresh(name));
    }
    for handle in helpers.into_iter().filter(|handle| !shader.notes.markers.contains_key(handle)) {
        let (name, outer) = (writer.functions[&handle].clone(), writer.names.clone());
        lines.plain("");
        let types = shader.notes.helper_types.get(&handle).map_or(&[][..], Vec::as_slice);
        writer.function(&name, &shader.module.functions[handle], types, &mut lines);
        writer.names = outer;
    }
    let [x, y, z] = shader.notes.workgroup_size;
    lines.plain("");
    lines.plain(&format!("@compute @workgroup_size({x}, {y}, {z})"));
    writer.function("main", shader.function(), &shader.types, &mut lines);
    if writer.uses_float_from_bits {
        literal::FLOAT_FROM_BITS.lines().for_each(|line| lines.plain(line));
    }
    writer.routines.iter().flatten().for_each(|routine| lines.plain(&routine.definition()));

    let mut all = writer.directives(dialect);
    all.append(writer.struct_lines);
    all.append(lines);
    let mut globals: Vec<_> = writer.globals.into_iter().collect();
    globals.sort();
    let needs = writer.needs.into_iter().collect();
    let counts_subgroups = writer.counts_subgroups;
    Text { wgsl: all.text, needs, counts_subgroups, line_spans: all.spans, shared_size, globals }
}

fn called(function: &Function) -> BTreeSet<Handle<Function>> {
    let mut called = BTreeSet::new();
    walk::statements(&function.body, &mut |statement| {
        if let Statement::Call { function, .. } = *statement {
            called.insert(function);
        }
    });
    called
}

/// The variables that a function uses, in order.
fn roots(function: &Function, used: &[bool]) -> impl Iterator<Item = Root> {
    function.expressions.iter().filter(|(id, _)| used[id.index()]).filter_map(|(_, e)| match *e {
        Expression::LocalVariable(local) => Some(Root::Local(local)),
        Expression::GlobalVariable(global) => Some(Root::Global(global)),
        _ => None,
    })
}

impl Writer<'_> {
    fn directives(&self, dialect: Dialect) -> Lines {
        let mut lines = Lines::default();
        for feature in &self.needs {
            match feature {
                Feature::F16 => lines.plain("enable f16;"),
                Feature::F64 => lines.plain("enable wgpu_f64;"),
                Feature::Subgroups if dialect == Dialect::Browser => {
                    lines.plain("enable subgroups;");
                    // Browsers cannot see that a subgroup is uniform unless its workgroup is.
                    lines.plain("diagnostic(off, subgroup_uniformity);");
                }
                _ => {}
            }
        }
        if !lines.spans.is_empty() {
            lines.plain("");
        }
        lines
    }

    /// Declares every binding, and the shared memory that is used. Returns the size of that.
    fn declare_globals(&mut self, dialect: Dialect, lines: &mut Lines) -> u32 {
        let (module, function) = (&self.shader.module, self.shader.function());
        let used: Vec<Root> = roots(function, &walk::used(function)).collect();
        let mut declared: Vec<_> = (module.global_variables.iter())
            .filter(|(global, variable)| {
                variable.binding.is_some() || used.contains(&Root::Global(*global))
            })
            .collect();
        declared.sort_by_key(|(_, variable)| variable.binding.map_or(u32::MAX, |at| at.binding));
        let mut shared_size = 0u32;
        for (global, variable) in declared {
            let space = match variable.space {
                AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                    "<storage, read_write>"
                }
                AddressSpace::Storage { .. } => "<storage, read>",
                AddressSpace::Uniform => "<uniform>",
                AddressSpace::WorkGroup => {
                    let size = crate::ir::size_of(module, variable.ty);
                    shared_size = shared_size.saturating_add(size.saturating_add(15) & !15);
                    "<workgroup>"
                }
                AddressSpace::Handle => "",
                _ => "<private>",
            };
            let binding = variable.binding.map(|at| format!("@group(0) @binding({}) ", at.binding));
            let name = self.names.fresh(variable.name.as_deref().unwrap_or("memory"));
            let line = match (variable.init.map(|init| self.initializer(init)), dialect) {
                // To a browser only a `const` is uniform, and naga copies one for each access.
                (Some(value), Dialect::Browser) => format!("const {name} = {value};"),
                (Some(value), Dialect::Naga) => format!("var{space} {name} = {value};"),
                (None, _) => {
                    let (binding, ty) = (binding.unwrap_or_default(), self.type_name(variable.ty));
                    format!("{binding}var{space} {name}: {ty};")
                }
            };
            lines.push(0, &line, module.global_variables.get_span(global));
            self.globals.insert(global, name);
        }
        shared_size
    }

    fn function(&mut self, name: &str, function: &Function, types: &[TypeId], lines: &mut Lines) {
        let used = walk::used(function);
        let mut values: Vec<Option<String>> = vec![None; function.expressions.len()];
        let mut parameters = Vec::new();
        for (id, expression) in function.expressions.iter() {
            let Expression::FunctionArgument(index) = *expression else { continue };
            let argument = &function.arguments[index as usize];
            let attribute = match argument.binding {
                Some(_) if !used[id.index()] => continue,
                Some(Binding::BuiltIn(built_in)) => self.built_in(built_in),
                _ => String::new(),
            };
            let name = self.names.fresh(argument.name.as_deref().unwrap_or("argument"));
            parameters.push(format!("{attribute}{name}: {}", self.type_name(argument.ty)));
            values[id.index()] = Some(name);
        }
        if parameters.len() < 2 || name != "main" {
            lines.plain(&format!("fn {name}({}) {{", parameters.join(", ")));
        } else {
            lines.plain(&format!("fn {name}("));
            parameters.iter().for_each(|parameter| lines.plain(&format!("    {parameter},")));
            lines.plain(") {");
        }
        let spellings = inlining::choose(&self.shader.module, function);
        let mut body = statement::Body {
            writer: self,
            function,
            types,
            used,
            spellings,
            values,
            lines,
            depth: 1,
        };
        body.declare_locals();
        body.block(&function.body);
        lines.plain("}");
    }

    /// The name to call a routine by, unless the operation is to be spelt out.
    fn routine_name(&mut self, routine: Routine) -> Option<String> {
        self.routines.as_mut()?.insert(routine);
        Some(routine.name())
    }

    fn built_in(&mut self, built_in: BuiltIn) -> String {
        use BuiltIn::{NumSubgroups, SubgroupId, SubgroupInvocationId, SubgroupSize};
        if matches!(built_in, NumSubgroups | SubgroupId | SubgroupInvocationId | SubgroupSize) {
            self.needs.insert(Feature::Subgroups);
        }
        self.counts_subgroups |= built_in == NumSubgroups;
        format!("@builtin({}) ", built_in.try_to_wgsl().unwrap_or_default())
    }
}
