//! Takes the host's facts out of a shader's tokens. Those about values become calls to empty
//! functions, which the checker knows as markers.

use std::collections::{HashMap, HashSet};

use crate::{Fact, Level, Marker};
use naga::{AddressSpace, GlobalVariable, Handle, Module, ScalarKind, Type, TypeInner};

use crate::cli::compose::unmangled_name;
use crate::cli::problem::Problem;
use crate::cli::text::{
    ASSUME, DISTINCT, Gap, Place, SORTED, Syntax, Token, Tokens, WORKGROUPS, integer,
};

#[derive(Default)]
pub struct Facts {
    /// The names of the functions for `assume` and `workgroups`, if the shader needs them.
    pub markers: Option<[&'static str; 2]>,
    /// For each entry point with a stated dispatch, the axes that have one workgroup.
    pub single_workgroup: HashMap<&'static str, [bool; 3]>,
    /// By the name of a variable, or in GLSL of a block.
    bindings: Vec<(Token, Fact)>,
    /// The levels that `@diagnostic` gives `subgroup_uniformity` in blocks, the outer ones first.
    pub subgroup_uniformity: Vec<(Place, Level)>,
}

/// A binding of which the host states a fact.
pub struct Table {
    pub global: Handle<GlobalVariable>,
    pub name: &'static str,
    pub fact: Fact,
}

impl Facts {
    /// The marker that a function is.
    pub fn marker(&self, function: &naga::Function) -> Option<Marker> {
        // glslang adds the types of the parameters to a name.
        let name = function.name.as_deref()?.split('(').next()?;
        let mut markers = self.markers?.into_iter().zip([Marker::Assume, Marker::Workgroups]);
        markers.find(|marker| marker.0 == name).map(|marker| marker.1)
    }

    /// The variables that `distinct` and `sorted` stand before.
    pub fn tables(&self, module: &Module) -> Result<Vec<Table>, Problem> {
        let table = |&(name, fact): &(Token, Fact)| {
            let is_named = |it: &GlobalVariable| {
                [&it.name, &module.types[it.ty].name]
                    .iter()
                    .any(|it| it.as_deref() == Some(name.text))
            };
            let is_table = |it: &GlobalVariable| {
                matches!(it.space, AddressSpace::Storage { .. } | AddressSpace::Uniform)
                    && ends_with_integers(module, it.ty, false)
            };
            let found = module.global_variables.iter().find(|it| is_named(it.1) && is_table(it.1));
            let (global, _) = found.ok_or_else(|| {
                Problem::new(format!(
                    "`{fact}` needs a binding that is, or ends with, an array of integers"
                ))
                .at(name.place)
            })?;
            Ok(Table { global, name: unmangled_name(name.text), fact })
        };
        self.bindings.iter().map(table).collect()
    }

    pub fn extract(tokens: &[Token], syntax: Syntax) -> Result<(Vec<Token>, Facts), Problem> {
        let (mut code, mut facts) = (Vec::with_capacity(tokens.len()), Facts::default());
        // The calls that wait for the body of a function, by the position of its brace.
        let mut waiting: HashMap<usize, Vec<Token>> = HashMap::new();
        let (mut at, mut depth, entries) = (0, 0, tokens.entry_points());
        let names @ [assume, workgroups] =
            [ASSUME, WORKGROUPS].map(|stem| unused_name(stem, tokens));
        let is_entry = |name| syntax == Syntax::Glsl || entries.iter().any(|it| it.is(name));
        while let Some(token) = tokens.get(at) {
            let name = tokens.get(at + 1).filter(|_| token.is("@")).map(|name| name.text);
            let Some(name @ (ASSUME | WORKGROUPS | DISTINCT | SORTED)) = name else {
                code.push(*token);
                code.extend(waiting.remove(&at).into_iter().flatten());
                (at, depth) = (at + 1, depth + token.nesting());
                continue;
            };
            facts.markers = Some(names);
            let misplaced =
                |wanted| Problem::new(format!("this comment belongs {wanted}")).at(token.place);
            let (list, target) = (tokens.inside(at + 2), tokens.end_of_attributes(at));
            let function = || function_after(tokens, target, syntax).filter(|_| depth == 0);
            match name {
                ASSUME if depth > 0 => code.extend(call(token, assume, list)),
                ASSUME => {
                    let (_, body) = function()
                        .ok_or_else(|| misplaced("before an entry point or a statement"))?;
                    waiting.entry(body).or_default().extend(call(token, assume, list));
                }
                WORKGROUPS => {
                    let (entry, body) = function()
                        .filter(|it| is_entry(it.0))
                        .ok_or_else(|| misplaced("before an entry point"))?;
                    let (single, calls) = dispatch(token, workgroups, list, syntax)?;
                    facts.single_workgroup.insert(entry, single);
                    waiting.entry(body).or_default().extend(calls);
                }
                _ => {
                    let binding = binding_after(tokens, target, syntax).filter(|_| depth == 0);
                    let binding = binding.ok_or_else(|| misplaced("before a read-only binding"))?;
                    let except = String::from_iter(list.iter().map(|it| it.text)).parse().ok();
                    let fact =
                        if name == SORTED { Fact::Sorted } else { Fact::Distinct { except } };
                    facts.bindings.push((Token { place: token.place, ..binding }, fact));
                }
            }
            at = tokens.end_of_attribute(at);
        }
        Ok((code, facts))
    }
}

fn unused_name(stem: &str, tokens: &[Token]) -> &'static str {
    let taken: HashSet<&str> = tokens.iter().filter_map(|it| it.text.strip_prefix(stem)).collect();
    let number = (0..taken.len()).find(|it| !taken.contains(&*it.to_string()));
    format!("{stem}{}", number.unwrap_or(taken.len())).leak()
}

fn ends_with_integers(module: &Module, ty: Handle<Type>, is_element: bool) -> bool {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } if !is_element => ends_with_integers(module, base, true),
        TypeInner::Struct { ref members, .. } if !is_element || members.len() == 1 => {
            members.last().is_some_and(|last| ends_with_integers(module, last.ty, is_element))
        }
        TypeInner::Scalar(it) => {
            is_element && matches!(it.kind, ScalarKind::Uint | ScalarKind::Sint)
        }
        _ => false,
    }
}

/// The name of the function that a comment is about, and where its body opens.
fn function_after(tokens: &[Token], at: usize, syntax: Syntax) -> Option<(&'static str, usize)> {
    let start = match syntax {
        Syntax::Wgsl => Some(at).filter(|&at| tokens.has(at, &["fn"]))?,
        Syntax::Glsl => (0..tokens.len()).rfind(|&at| tokens.has(at, &["void", "main", "("]))?,
    };
    Some((tokens.get(start + 1)?.text, tokens.find_outer(start, |token| token.is("{"))))
}

fn binding_after(tokens: &[Token], at: usize, syntax: Syntax) -> Option<Token> {
    let name = match syntax {
        Syntax::Wgsl => tokens.declared_name(at).filter(|_| tokens.has(at, &["var"]))?,
        Syntax::Glsl => tokens.find_outer(at, |it| it.is("{") || it.is(";")).checked_sub(1)?,
    };
    tokens.get(name).copied()
}

/// A statement on a line of its own.
fn call(site: &Token, function: &'static str, arguments: &[Token]) -> Vec<Token> {
    let name = Token { gap: Gap::Line, ..site.respelled(function) };
    [&[name, site.respelled("(")], arguments, &[site.respelled(")"), site.respelled(";")]].concat()
}

/// The axes with one workgroup, and the calls that state the other counts. As in a dispatch, an
/// axis that is left out has one.
fn dispatch(
    site: &Token,
    function: &'static str,
    list: &[Token],
    syntax: Syntax,
) -> Result<([bool; 3], Vec<Token>), Problem> {
    let (counts, mut single, mut calls) = (list.split_list(), [true; 3], Vec::new());
    if counts.len() > single.len() || counts.iter().any(|count| count.is_empty()) {
        return Err(
            Problem::new("expected a count or `_` for each of up to three axes").at(site.place)
        );
    }
    let unsigned = if syntax == Syntax::Wgsl { "u32" } else { "uint" };
    for (axis, count) in counts.into_iter().enumerate() {
        single[axis] = matches!(count, [only] if integer(only.text) == Some(1));
        if !single[axis] && !matches!(count, [only] if only.is("_")) {
            let before =
                [["0u", "1u", "2u"][axis], ",", unsigned, "("].map(|it| site.respelled(it));
            calls.extend(call(site, function, &[&before, count, &[site.respelled(")")]].concat()));
        }
    }
    Ok((single, calls))
}
