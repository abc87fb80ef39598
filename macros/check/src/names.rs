//! The source's names for memory, sizes and threads.

use naga::TypeInner;

use crate::trace::{Access, Function, Global, Node, Op, Space, Term, Terms, Trace};
use crate::{Context, Dialect, Invocation, Lint};

/// The deepest arithmetic that a message spells out.
const MAX_SPELLED: u32 = 4;
const AXES: [&str; 4] = ["x", "y", "z", "w"];

fn shown(index: Option<u32>) -> String {
    index.map_or("..".to_owned(), |index| index.to_string())
}

/// A point, as far as the last axis that is used.
pub(crate) fn coordinates(id: [u32; 3], used: [bool; 3]) -> String {
    match used.iter().rposition(|&used| used) {
        None | Some(0) => id[0].to_string(),
        Some(last) => {
            format!("({})", id[..=last].iter().map(u32::to_string).collect::<Vec<_>>().join(", "))
        }
    }
}

/// An operator's symbol, and how tightly it binds.
fn symbol(op: Op) -> Option<(&'static str, u8)> {
    Some(match op {
        Op::Less | Op::LessSigned => ("<", 1),
        Op::Equal => ("==", 1),
        Op::Add => ("+", 2),
        Op::Sub => ("-", 2),
        Op::Mul => ("*", 3),
        Op::Div | Op::DivSigned => ("/", 3),
        Op::Rem | Op::RemSigned => ("%", 3),
        _ => return None,
    })
}

/// The axis along which `a + b` is a thread's global id, if it is.
fn global_axis(terms: &Terms, a: Term, b: Term) -> Option<usize> {
    [(a, b), (b, a)].into_iter().find_map(|(base, local)| {
        match (terms[base].node, terms[local].node) {
            (Node::Binary(Op::Mul, group, size), Node::Local(axis))
                if terms[group].node == Node::Group(axis)
                    && terms.as_constant(size) == Some(terms.size[axis]) =>
            {
                Some(axis)
            }
            _ => None,
        }
    })
}

impl Context<'_> {
    pub fn global_name(&self, global: Global) -> &str {
        let variable = &self.module.global_variables[global];
        let block = &self.module.types[variable.ty];
        let own = match (variable.name.as_deref(), &block.inner) {
            // GLSL knows a block with no name of its own by its members.
            (Some(""), TypeInner::Struct { members, .. }) if members.len() == 1 => &members[0].name,
            (Some(""), _) => &block.name,
            _ => &variable.name,
        };
        own.as_deref().unwrap_or("memory")
    }

    /// A term as the source would write it, as far as its parts have names.
    pub fn name(&self, trace: &Trace, term: Term) -> String {
        self.spell(trace, term, MAX_SPELLED, 0)
    }

    /// `outer` is how tightly the operator around it binds.
    fn spell(&self, trace: &Trace, term: Term, depth: u32, outer: u8) -> String {
        let terms = &trace.terms;
        let inner = |part, binding| self.spell(trace, part, depth.saturating_sub(1), binding);
        match terms[term].node {
            Node::Const(value) => value.to_string(),
            Node::Groups(axis) => format!("workgroups.{}", AXES[axis]),
            Node::Length(global) => {
                let name = self.global_name(global);
                self.say(format!("{name}.len()"), format!("arrayLength(&{name})"))
            }
            Node::Memory(global, list, _) if terms[term].is_fixed() => {
                let index = &terms.items(list)[1..];
                self.word(global, index.iter().map(|&index| terms.as_constant(index)))
            }
            Node::Opaque(Function::Override(constant), ..) => {
                self.module.overrides[constant].name.clone().unwrap_or_default()
            }
            _ if let Some(name) = self.given_name(trace, term) => name,
            _ if depth > 0
                && let Some(entry) = self.entry(terms, term) =>
            {
                format!("{}[{}]", self.global_name(entry.table), inner(entry.index, 0))
            }
            Node::Group(axis) => {
                format!("{}.{}", self.say("t.workgroup_id()", "workgroup_id"), AXES[axis])
            }
            Node::Local(axis) => format!("{}.{}", self.say("t.local_id()", "local_id"), AXES[axis]),
            Node::Binary(Op::Add, a, b) if let Some(axis) = global_axis(terms, a, b) => {
                format!("{}.{}", self.say("t.global_id()", "global_id"), AXES[axis])
            }
            Node::Binary(op, a, b)
                if depth > 0
                    && let Some((symbol, binding)) = symbol(op) =>
            {
                let text = format!("{} {symbol} {}", inner(a, binding - 1), inner(b, binding));
                if binding <= outer { format!("({text})") } else { text }
            }
            Node::Not(test)
                if let Node::Binary(op @ (Op::Less | Op::Equal), a, b) = terms[test].node =>
            {
                let [a, b] = [a, b].map(|side| inner(side, 1));
                if op == Op::Less { format!("{b} <= {a}") } else { format!("{a} != {b}") }
            }
            Node::Opaque(Function::Size, list, _) => {
                let Node::Opaque(_, texture, _) = terms[terms.items(list)[0]].node else {
                    return "..".to_owned();
                };
                let position = terms.as_constant(terms.items(texture)[0]).unwrap_or(0) as usize;
                let name = self
                    .module
                    .global_variables
                    .iter()
                    .nth(position)
                    .map_or("..", |(global, _)| self.global_name(global));
                format!("textureDimensions({name})")
            }
            Node::Opaque(Function::Extract, list, _)
                if let [whole, part] = *terms.items(list)
                    && let Some(axis @ 0..4) = terms.as_constant(part) =>
            {
                format!("{}.{}", inner(whole, u8::MAX), AXES[axis as usize])
            }
            Node::Opaque(Function::Convert(..), list, _) => {
                format!("u32({})", inner(terms.items(list)[0], 0))
            }
            _ => "..".to_owned(),
        }
    }

    /// The name that the entry function binds a term to, or a vector that has it.
    fn given_name(&self, trace: &Trace, term: Term) -> Option<String> {
        let names = self.entry.function.named_expressions.iter();
        let mut named =
            names.filter_map(|(handle, name)| Some(((*trace.values.get(handle.index())?)?, name)));
        let whole = named.clone().find(|&(value, _)| value == term).map(|(_, name)| name.clone());
        whole.or_else(|| {
            named.find_map(|(value, name)| {
                let Node::Compose(list) = trace.terms[value].node else { return None };
                let axis = trace.terms.items(list).iter().position(|&item| item == term)?;
                Some(format!("{name}.{}", AXES.get(axis)?))
            })
        })
    }

    /// A scalar of a global, with `..` for an index that is not known.
    pub fn word(&self, global: Global, path: impl Iterator<Item = Option<u32>>) -> String {
        let variable = &self.module.global_variables[global];
        let is_argument =
            self.options.dialect == Dialect::Rust && variable.space == naga::AddressSpace::Uniform;
        let is_anonymous = variable.name.as_deref() == Some("");
        let mut name = if is_argument || is_anonymous {
            String::new()
        } else {
            self.global_name(global).to_owned()
        };
        let (mut ty, mut is_hidden) =
            (Some(variable.ty), self.options.single_values.contains(&global));
        for index in path {
            let (part, inner) = match (ty.map(|ty| &self.module.types[ty].inner), index) {
                (Some(TypeInner::Struct { members, .. }), Some(at))
                    if let Some(member) = members.get(at as usize) =>
                {
                    (format!(".{}", member.name.as_deref().unwrap_or("_")), Some(member.ty))
                }
                (Some(TypeInner::Vector { .. }), Some(axis @ 0..4)) => {
                    (format!(".{}", AXES[axis as usize]), None)
                }
                (Some(&TypeInner::Array { base, .. }), _) => {
                    (format!("[{}]", shown(index)), Some(base))
                }
                _ => (format!("[{}]", shown(index)), None),
            };
            name += if std::mem::take(&mut is_hidden) { "" } else { &part };
            ty = inner;
        }
        name.trim_start_matches('.').to_owned()
    }

    /// An access's location, such as `tile[2]`, with `..` for an index that is not constant.
    pub fn cell(&self, terms: &Terms, access: &Access) -> String {
        self.location(access, access.index.iter().map(|&index| terms.as_constant(index)))
    }

    pub fn location(&self, access: &Access, index: impl Iterator<Item = Option<u32>>) -> String {
        if access.space != Space::Texture {
            return self.word(access.global, index.take(access.steps.len()));
        }
        format!(
            "{}[{}]",
            self.global_name(access.global),
            index.map(shown).collect::<Vec<_>>().join(", ")
        )
    }

    /// A thread by its place in the whole launch, such as `(9, 0)`.
    pub fn global_id(&self, terms: &Terms, thread: Invocation) -> String {
        let local = terms.local_id(thread.local_index);
        let id = [0, 1, 2].map(|axis| thread.workgroup[axis] * self.size[axis] + local[axis]);
        coordinates(
            id,
            [0, 1, 2].map(|axis| self.size[axis] > 1 || !self.options.single_workgroup[axis]),
        )
    }

    pub fn thread_name(&self, terms: &Terms, thread: Invocation, with_workgroup: bool) -> String {
        let local = coordinates(terms.local_id(thread.local_index), self.size.map(|size| size > 1));
        let group =
            coordinates(thread.workgroup, self.options.single_workgroup.map(|single| !single));
        if with_workgroup {
            format!("thread {local} of workgroup {group}")
        } else {
            format!("thread {local}")
        }
    }

    /// The wording for the source's language.
    pub fn say<T>(&self, rust: T, wgsl: T) -> T {
        if self.options.dialect == Dialect::Rust { rust } else { wgsl }
    }

    /// The library's function that the source calls at a span.
    pub fn call(&self, span: naga::Span) -> Option<String> {
        (self.options.call)(span)
    }

    /// That call for a message, if there is one.
    pub fn operation(&self, span: naga::Span, otherwise: &str) -> String {
        self.call(span).map_or(otherwise.to_owned(), |call| format!("`{call}`"))
    }

    pub fn opt_out(&self, lint: Lint) -> String {
        self.say(
            format!("`#[laneguard::allow({lint}, reason = \"..\")]`"),
            format!("the comment `// laneguard: allow({lint}, reason = \"..\")`"),
        )
    }

    pub fn barrier_name(&self, space: Space) -> &'static str {
        let wgsl = match space {
            Space::Shared => "`workgroupBarrier()`",
            Space::Buffer => "`storageBarrier()`",
            Space::Texture => "`textureBarrier()`",
        };
        self.say("`t.barrier()`", wgsl)
    }
}
