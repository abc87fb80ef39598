//! WGSL, by way of naga. What browsers or other versions of wgpu accept and naga refuses is first
//! rewritten as something that means the same to the checker.

use std::error::Error;

use crate::Level;
use naga::valid::{
    Capabilities, EntryPointError, ExpressionError, FunctionError, SubgroupError, ValidationError,
    ValidationFlags, Validator,
};
use naga::{Module, Span};

use super::{Facts, Language, Program};
use crate::cli::compose::unmangled;
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::text::{Origins, Printed, Syntax, Token, Tokens};

/// A host may add any of these, and a browser has others, so a shader's own are left out.
const EXTENSIONS: &str = "enable f16, clip_distances, dual_source_blending, primitive_index, \
    draw_index, wgpu_binding_array, wgpu_cooperative_matrix, wgpu_debug_printf, wgpu_f64, \
    wgpu_int16, wgpu_mesh_shader, wgpu_per_vertex, wgpu_ray_query, wgpu_ray_query_vertex_return, \
    wgpu_ray_tracing_pipeline, wgpu_ray_tracing_invocation_reorder;";
/// How naga's message for an undeclared name begins.
const UNDECLARED: &str = "no definition in scope";

pub fn compile(tokens: &[Token]) -> Result<Program, Problem> {
    let (tokens, mut facts) = Facts::extract(tokens, Syntax::Wgsl)?;
    let tokens = rewrite(&tokens, &mut facts);
    super::refuse_placeholders(&tokens)?;
    limits::measure(&tokens)?;
    let mut printed = Printed { text: EXTENSIONS.to_owned(), ..Printed::default() };
    tokens.iter().for_each(|token| printed.push(token));
    let Printed { text, origins } = printed;
    let markers = facts.markers.map_or(String::new(), |[assume, workgroups]| {
        format!("\nfn {assume}(condition: bool) {{}} fn {workgroups}(axis: u32, count: u32) {{}}")
    });
    let mut module = naga::front::wgsl::parse_str(&(text + &markers)).map_err(|error| {
        let problem = located(error.message(), error.labels(), &origins);
        match error.message().starts_with(UNDECLARED) {
            true => problem.help(
                "if the host supplies it, give its value with `-D`, or its file with `--prepend`",
            ),
            false => problem,
        }
    })?;
    validate(&module, &origins)?;
    for (_, constant) in module.overrides.iter_mut() {
        constant.name = constant.name.as_deref().map(unmangled);
    }
    let (specialised, unmodelled) = Default::default();
    Ok(Program { module, origins, language: Language::Wgsl, facts, specialised, unmodelled })
}

/// Whether a problem is only that the text is a piece of something larger.
pub fn lacks_declaration(problem: &Problem) -> bool {
    problem.message.starts_with(UNDECLARED)
}

fn located<'a>(
    message: &str,
    labels: impl Iterator<Item = (Span, &'a str)>,
    origins: &Origins,
) -> Problem {
    let labels = labels.filter_map(|(span, label)| Some((origins.of(span)?, unmangled(label))));
    Problem { labels: labels.collect(), ..Problem::new(unmangled(message)) }
}

fn validate(module: &Module, origins: &Origins) -> Result<(), Problem> {
    let unneeded = ValidationFlags::CONTROL_FLOW_UNIFORMITY
        | ValidationFlags::BINDINGS
        | ValidationFlags::STRUCT_LAYOUTS;
    let mut validator = Validator::new(ValidationFlags::all() - unneeded, Capabilities::all());
    let Some(error) =
        validator.validate(module).err().filter(|it| !is_valid_elsewhere(it.as_inner()))
    else {
        return Ok(());
    };
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&it| it.source());
    let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    Err(located(&message, error.spans().map(|(span, label)| (*span, label.as_str())), origins))
}

/// Whether naga objects only to a signed index of a lane, or to memory or a texture as a parameter.
/// The checker inlines each call, and so follows those.
fn is_valid_elsewhere(error: &ValidationError) -> bool {
    let (ValidationError::Function { source, .. }
    | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. }) = error
    else {
        return false;
    };
    matches!(
        source,
        FunctionError::InvalidArgumentPointerSpace { .. }
            | FunctionError::InvalidSubgroup(SubgroupError::InvalidOperand(_))
            | FunctionError::InvalidImageStore(ExpressionError::ExpectedGlobalVariable)
            | FunctionError::InvalidImageAtomic(ExpressionError::ExpectedGlobalVariable)
    )
}

fn rewrite(tokens: &[Token], facts: &mut Facts) -> Vec<Token> {
    let (mut directives, mut code) = (Vec::new(), Vec::with_capacity(tokens.len()));
    let (mut at, mut depth) = (0, 0);
    let declares_elect = (0..tokens.len()).any(|at| tokens.has(at, &["fn", "subgroupElect"]));
    while let Some(token) = tokens.get(at) {
        let has = |texts: &[&str]| tokens.has(at, texts);
        let follows = |text| code.last().is_some_and(|last: &Token| last.is(text));
        let starts_item = depth == 0 && (code.is_empty() || follows(";") || follows("}"));
        let (length, new): (usize, &[&str]) = match token.text {
            "enable" | "requires" if starts_item => (tokens.end_of_item(at) - at, &[]),
            "virtual" if has(&["virtual", "fn"]) => (1, &[]),
            // Pieces that are joined each have their own, and they must come first.
            "diagnostic" if starts_item => {
                let end = tokens.end_of_item(at);
                directives.extend(&tokens[at..end]);
                (end - at, &[])
            }
            "push_constant" if follows("<") => (1, &["immediate"]),
            // The lowest lane that is here has no other before it.
            "subgroupElect" if has(&["subgroupElect", "(", ")"]) && !declares_elect => {
                (3, &["(", "subgroupExclusiveAdd(1u) == 0u", ")"])
            }
            // Hosts often fill these in, and the numbers have no bearing on a race.
            "@" if has(&["@", "group", "("]) => (tokens.end_of_attribute(at) - at, &["@group(0)"]),
            "@" if has(&["@", "binding", "("]) => {
                (tokens.end_of_attribute(at) - at, &["@binding(0)"])
            }
            "@" if has(&["@", "subgroup_size", "("]) => (tokens.end_of_attribute(at) - at, &[]),
            "@" if has(&["@", "diagnostic", "("])
                && !tokens.has(tokens.end_of_attributes(at), &["fn"]) =>
            {
                let covered = token.place.through(tokens[tokens.end_of_item(at) - 1].place);
                let level = subgroup_uniformity(tokens.inside(at + 2));
                facts.subgroup_uniformity.extend(level.map(|level| (covered, level)));
                (tokens.end_of_attribute(at) - at, &[])
            }
            _ => {
                code.push(*token);
                (at, depth) = (at + 1, depth + token.nesting());
                continue;
            }
        };
        let site = Token { place: token.place.through(tokens[at + length - 1].place), ..*token };
        code.extend(new.iter().map(|text| site.respelled(text)));
        at += length;
    }
    directives.extend(code);
    directives
}

fn subgroup_uniformity(control: &[Token]) -> Option<Level> {
    control.has(1, &[",", "subgroup_uniformity"]).then(|| match control[0].text {
        "error" => Level::Deny,
        "warning" => Level::Warn,
        _ => Level::Allow,
    })
}
