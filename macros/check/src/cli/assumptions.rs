//! Puts into words what a verdict rests on, which is the host's to keep true.

use laneguard_check::{Options, Report};
use naga::{Expression, Literal, Module};

pub fn describe(module: &Module, options: &Options<'_>, report: &Report) -> Vec<String> {
    let mut all: Vec<String> = report.assumptions.iter().map(ToString::to_string).collect();
    let axes = ["x", "y", "z"].into_iter().zip(options.single_workgroup).filter(|axis| axis.1);
    let axes: Vec<&str> = axes.map(|axis| axis.0).collect();
    let axes = axes.join(" and ").replace("x and y and", "x, y and");
    all.extend((!axes.is_empty()).then(|| format!("there is one workgroup along {axes}")));
    for (_, constant) in module.overrides.iter() {
        let value = match constant.init.map(|init| &module.global_expressions[init]) {
            Some(Expression::Literal(Literal::U32(value))) => value.to_string(),
            Some(Expression::Literal(Literal::I32(value))) => value.to_string(),
            Some(Expression::Literal(Literal::Bool(value))) => value.to_string(),
            None | Some(Expression::Literal(_)) => continue,
            Some(_) => "at its default".to_owned(),
        };
        all.push(format!("`{}` is {value}", constant.name.as_deref().unwrap_or_default()));
    }
    all
}
