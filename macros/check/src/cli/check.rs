//! Runs the checker on the compute entry points of one program.

use std::collections::{BTreeSet, HashMap};

use crate::{Assumption, Dialect, Level, Lint, Marker, Options, Semantics};
use naga::{EntryPoint, Expression, Function, Handle, Literal, Module, Span, Statement};

use crate::cli::front::{Language, Program, Table};
use crate::cli::overrides::{Overrides, guess_note};
use crate::cli::problem::Problem;
use crate::cli::report::{Entry, FileReport, Finding, add_new};
use crate::cli::settings::{Rule, Settings};
use crate::cli::text::Levels;

/// The notes and the names of overrides go straight to `file`.
pub fn check(
    program: &Program,
    levels: &Levels,
    settings: &Settings,
    file: &mut FileReport,
) -> Result<Vec<Entry>, Problem> {
    let overrides = Overrides::choose(&program.module, settings, file);
    let module = overrides.as_defaults();
    let guessed = Vec::from_iter(program.specialised.iter().filter(|it| it.is_guessed));
    add_new(&mut file.notes, guessed.iter().map(|it| guess_note(&it.names[0], it.value)));
    file.overrides.extend(program.specialised.iter().flat_map(|it| it.names.clone()));
    let level = |lint, span: Span| {
        let local = program.origins.of(span).map(|place| levels.around(place));
        Rule::level(settings.rules.iter().copied().chain(local.into_iter().flatten()), lint)
            .or(program.doubt(lint).map(|_| Level::Warn))
    };
    let subgroup_uniformity = |span: Span| match program.language {
        Language::Wgsl => {
            let (place, mut blocks) =
                (program.origins.of(span)?, program.facts.subgroup_uniformity.iter());
            blocks.rfind(|block| block.0.holds_start_of(place)).map(|block| block.1)
        }
        // Here a subgroup operation is defined for whichever lanes reach it.
        Language::Glsl | Language::Hlsl => Some(Level::Allow),
    };
    let mut options = Options::new(Dialect::Wgsl);
    options.level = &level;
    options.subgroup_uniformity = &subgroup_uniformity;
    options.semantics = match program.language {
        Language::Wgsl => Semantics::Wgsl,
        Language::Glsl | Language::Hlsl => Semantics::Spirv,
    };
    options.subgroup_size = settings.subgroup_size.clone().unwrap_or(options.subgroup_size);
    let markers =
        module.functions.iter().map(|(handle, it)| Some((handle, program.facts.marker(it)?)));
    options.markers = markers.flatten().collect();
    let tables = program.facts.tables(&module)?;
    options.facts = tables.iter().map(|table| (table.global, table.fact)).collect();
    let mut entries = Vec::new();
    for declared in
        program.module.entry_points.iter().filter(|it| it.stage == naga::ShaderStage::Compute)
    {
        let entry = overrides.sized(declared);
        let stated = program.facts.single_workgroup.get(entry.name.as_str()).copied();
        let given = stated.or(settings.single_workgroup);
        options.single_workgroup = given.unwrap_or_else(|| crate::unread_axes(&module, &entry));
        options.grid_is_inferred = given.is_none();
        options.size_is_guessed = overrides.guesses_size_of(declared) || !guessed.is_empty();
        entries.push(check_entry(program, &module, &entry, &options, &tables));
    }
    Ok(entries)
}

fn check_entry(
    program: &Program,
    module: &Module,
    entry: &EntryPoint,
    options: &Options<'_>,
    tables: &[Table],
) -> Entry {
    let report = crate::check(module, entry, options);
    let say = |text: &String| program.language.translate(text);
    let findings = report.findings.iter().map(|finding| Finding {
        lint: finding.lint,
        level: finding.level,
        place: program.origins.of(finding.span),
        message: say(&finding.message),
        label: say(&finding.label),
        related: finding
            .related
            .iter()
            .map(|(at, label)| (program.origins.of(*at), say(label)))
            .collect(),
        notes: finding.notes.iter().map(say).chain(program.doubt(finding.lint)).collect(),
        help: say(&finding.help),
        opt_out: finding.opt_out.clone(),
        witness: finding.witness.clone(),
        conditions: None,
        combinations: 1,
        is_in_baseline: false,
    });
    let calls = marker_calls(module, &entry.function, &options.markers);
    let stated = calls.into_iter().filter_map(|span| program.origins.of(span));
    let stated = BTreeSet::from_iter(stated).into_iter().filter_map(|comment| {
        let fact = comment.text().split_once("laneguard:")?.1.trim();
        let condition = fact.strip_prefix("assume(").and_then(|it| it.strip_suffix(')'));
        Some(condition.unwrap_or(fact).to_owned())
    });
    let (mut preconditions, mut assumptions) = (Vec::from_iter(stated), Vec::new());
    let name = |global| tables.iter().find(|it| it.global == global).map_or("", |it| it.name);
    for assumption in &report.assumptions {
        match *assumption {
            Assumption::Holds(table, fact) => {
                preconditions.push(format!("{} is {fact}", name(table)))
            }
            Assumption::Indices(table) => {
                assumptions
                    .push(format!("the entries of `{}` are from 0 to 2^31 - 1", name(table)));
            }
            _ => assumptions.push(say(&assumption.to_string())),
        }
    }
    preconditions.extend(report.preconditions.iter().map(|it| say(&it.description)));
    assumptions.extend(single_axes(options.single_workgroup));
    assumptions.extend(constants(program, module));
    // naga makes atomic every access to an array that has one atomic access.
    let may_be_race = |lint| {
        options.semantics == Semantics::Spirv
            && matches!(lint, Lint::CompetingStores | Lint::UnorderedAtomic)
    };
    Entry {
        name: entry.name.clone(),
        place: None,
        single_workgroup: options.single_workgroup,
        findings: findings.collect(),
        lacks_proof: report
            .findings
            .iter()
            .any(|it| report.unproven.count() > 0 || may_be_race(it.lint)),
        unproven: report.unproven.count(),
        preconditions,
        assumptions,
        combinations: 1,
    }
}

/// Where a function, or one that it calls, states a fact.
fn marker_calls(
    module: &Module,
    function: &Function,
    markers: &HashMap<Handle<Function>, Marker>,
) -> Vec<Span> {
    let (mut pending, mut seen, mut calls) = (vec![&function.body], BTreeSet::new(), Vec::new());
    while let Some(block) = pending.pop() {
        for (statement, &span) in block.span_iter() {
            pending.extend(crate::children(statement));
            let Statement::Call { function, .. } = *statement else { continue };
            calls.extend(markers.contains_key(&function).then_some(span));
            pending.extend(seen.insert(function).then(|| &module.functions[function].body));
        }
    }
    calls
}

fn single_axes(single: [bool; 3]) -> Option<String> {
    let axes = ["x", "y", "z"].into_iter().zip(single).filter(|axis| axis.1).map(|axis| axis.0);
    let axes = axes.collect::<Vec<_>>().join(" and ").replace("x and y and", "x, y and");
    (!axes.is_empty()).then(|| format!("there is one workgroup along {axes}"))
}

/// The values at which overrides and specialisation constants were checked.
fn constants(program: &Program, module: &Module) -> impl Iterator<Item = String> {
    let overrides = module.overrides.iter().filter_map(|(_, constant)| {
        let value = match module.global_expressions[constant.init?] {
            Expression::Literal(Literal::U32(value)) => value.to_string(),
            Expression::Literal(Literal::I32(value)) => value.to_string(),
            Expression::Literal(Literal::Bool(value)) => value.to_string(),
            Expression::Literal(_) => return None,
            _ => "at its default".to_owned(),
        };
        Some(format!("`{}` is {value}", constant.name.as_deref().unwrap_or_default()))
    });
    let specialised = program.specialised.iter().filter(|constant| !constant.is_float);
    overrides.chain(specialised.map(|it| format!("the constant `{}` is {}", it.names[0], it.value)))
}
