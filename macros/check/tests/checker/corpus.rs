//! Shaders whose lines say what they must draw: `//~ lint`, or nothing.

use std::collections::BTreeSet;

use laneguard_check::Lint;

use crate::{RIGHT, check, parse, with_prelude};

const WRONG: [&str; 3] = [
    include_str!("shaders/races.wgsl"),
    include_str!("shaders/misuse.wgsl"),
    include_str!("shaders/evidence.wgsl"),
];

fn marks(source: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..)
        .zip(source.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("//~ ")?.1)))
}

fn draws_what_it_marks(source: &str) {
    let source = with_prelude(source);
    let module = parse(&source);
    let mut drawn = Vec::new();
    for finding in module.entry_points.iter().flat_map(|entry| check(&module, entry).findings) {
        for text in
            [&finding.message, &finding.label, &finding.help].into_iter().chain(&finding.notes)
        {
            let is_sentence = text.starts_with(char::is_uppercase)
                && !text.starts_with("GPU")
                && !text.starts_with("NaN");
            assert!(
                !text.is_empty() && !is_sentence && !text.ends_with('.'),
                "unlike rustc: {text}"
            );
        }
        let shows_a_race = matches!(finding.lint, Lint::DataRace | Lint::PossibleRace);
        assert_eq!(finding.witness.is_some(), shows_a_race);
        drawn.push((finding.span.location(&source).line_number, finding.lint.name()));
    }
    drawn.sort_unstable();
    assert_eq!(drawn, marks(&source).collect::<Vec<_>>());
}

#[test]
fn right_kernels_are_silent() {
    RIGHT.into_iter().for_each(draws_what_it_marks);
}

#[test]
fn wrong_kernels_draw_one_lint_each() {
    WRONG.into_iter().for_each(draws_what_it_marks);
    let drawn: BTreeSet<_> = WRONG.into_iter().flat_map(marks).map(|mark| mark.1).collect();
    assert_eq!(drawn, Lint::ALL.iter().map(|lint| lint.name()).collect());
}
