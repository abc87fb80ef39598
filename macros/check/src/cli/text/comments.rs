//! The comments that begin with `laneguard:`.
//!
//! Those that set a lint's level cover a place. Those that state a fact become attributes, so that
//! conditions, macros and imports treat them as they treat the code that they describe.

use crate::Level;

use super::{Gap, Place, Syntax, Token, Tokens, Unit, integer};
use crate::cli::limits;
use crate::cli::problem::Problem;
use crate::cli::settings::Rule;

pub const ASSUME: &str = "laneguard_assume";
pub const WORKGROUPS: &str = "laneguard_workgroups";
pub const DISTINCT: &str = "laneguard_distinct";
pub const SORTED: &str = "laneguard_sorted";

const EXPECTED: &str = "expected `allow(LINT, reason = \"..\")`, `deny(LINT)`, `assume(CONDITION)`, \
    `workgroups(X, Y, Z)`, `distinct`, `distinct(except = NUMBER)` or `sorted`";

enum Reach {
    File,
    NextItem,
    Line,
}

pub(super) struct Comment {
    body: &'static str,
    place: Place,
    /// How many tokens come before it.
    position: usize,
    reach: Reach,
}

impl Comment {
    pub fn read(text: &'static str, place: Place, position: usize, gap: Gap) -> Option<Comment> {
        let body = text.trim_start_matches(['/', '!']).trim().strip_prefix("laneguard:")?.trim();
        let reach = match gap {
            _ if text.starts_with("//!") => Reach::File,
            Gap::Line => Reach::NextItem,
            Gap::None | Gap::Space => Reach::Line,
        };
        Some(Comment { body, place, position, reach })
    }

    /// The first token that it is about.
    fn start(&self, tokens: &[Token]) -> usize {
        let line = || tokens[..self.position].iter().rposition(|token| token.gap == Gap::Line);
        match self.reach {
            Reach::Line => line().unwrap_or(0),
            Reach::File | Reach::NextItem => self.position,
        }
    }

    fn covers(&self, tokens: &[Token], whole: Place) -> Option<Place> {
        let start = self.start(tokens);
        let end = match self.reach {
            Reach::File => return Some(whole),
            Reach::NextItem | Reach::Line => tokens.end_of_item(start).max(self.position),
        };
        let covered = tokens.get(start..end)?;
        Some(covered.first()?.place.through(covered.last()?.place))
    }
}

/// The levels that comments give, and where.
#[derive(Clone, Default)]
pub struct Levels(Vec<(Place, Rule)>);

impl Levels {
    pub fn extend(&mut self, other: &Levels) {
        self.0.extend(&other.0);
    }

    /// The rules in force at a place, the innermost last.
    pub fn around(&self, place: Place) -> Vec<Rule> {
        let mut around = Vec::from_iter(self.0.iter().filter(|it| it.0.holds_start_of(place)));
        around.sort_by_key(|(covered, _)| covered.range().len());
        around.into_iter().rev().map(|&(_, rule)| rule).collect()
    }
}

pub(super) fn apply(code: Vec<Token>, comments: &[Comment], whole: Place) -> Result<Unit, Problem> {
    limits::COMMENTS.check(comments.len()).map_err(|problem| problem.at(comments[0].place))?;
    let (mut levels, mut facts) = (Levels::default(), Vec::new());
    for comment in comments {
        let malformed = |message| Problem::new(message).at(comment.place);
        let call = comment.body.strip_suffix(')').and_then(|text| text.split_once('('));
        let (verb, list) = call.unwrap_or((comment.body, ""));
        let (name, list) = match (verb.trim(), list.trim()) {
            (verb @ ("allow" | "deny"), list) => {
                let rules = rules(verb, list).map_err(malformed)?;
                let covered = comment.covers(&code, whole);
                levels.0.extend(rules.into_iter().filter_map(|rule| Some((covered?, rule))));
                continue;
            }
            ("assume", list) if !list.is_empty() => (ASSUME, list),
            ("workgroups", list) if !list.is_empty() => (WORKGROUPS, list),
            ("sorted", "") => (SORTED, ""),
            ("distinct", "") => (DISTINCT, ""),
            ("distinct", list) if let Some(value) = exception(list) => {
                (DISTINCT, &*value.to_string().leak())
            }
            _ => return Err(malformed(EXPECTED.to_owned())),
        };
        let text = format!("@{name}({list})").leak();
        let attribute = Unit::lex(text, Syntax::Wgsl, &|_| comment.place)?.tokens;
        if attribute.iter().map(Token::nesting).sum::<isize>() != 0
            || attribute.end_of_attribute(0) != attribute.len()
        {
            return Err(malformed("the brackets of this comment do not match".to_owned()));
        }
        facts.push((comment.start(&code), attribute));
    }
    facts.sort_by_key(|fact| fact.0);
    let (mut tokens, mut done) = (Vec::with_capacity(code.len()), 0);
    for (position, attribute) in facts {
        tokens.extend(&code[std::mem::replace(&mut done, position)..position]);
        tokens.extend(attribute);
    }
    tokens.extend(&code[done..]);
    Ok(Unit { tokens, levels })
}

fn rules(verb: &str, list: &str) -> Result<Vec<Rule>, String> {
    let (names, reason) = list.split_once("reason").unwrap_or((list, ""));
    let level = if verb == "allow" { Level::Allow } else { Level::Deny };
    let names = names.split(',').map(str::trim).filter(|name| !name.is_empty());
    let rules = names.map(|name| Rule::parse(name, level)).collect::<Result<Vec<_>, _>>()?;
    let reason = reason.trim().strip_prefix('=').map(str::trim);
    let reason = reason.and_then(|text| text.strip_prefix('"')?.strip_suffix('"'));
    if rules.is_empty() {
        Err(EXPECTED.to_owned())
    } else if level == Level::Allow && reason.is_none_or(|reason| reason.trim().is_empty()) {
        Err("an opt-out needs a reason: `allow(LINT, reason = \"why it is safe\")`".to_owned())
    } else {
        Ok(rules)
    }
}

/// The value in `except = VALUE`.
fn exception(list: &str) -> Option<i64> {
    match list.strip_prefix("except")?.trim().strip_prefix('=')?.trim() {
        "u32::MAX" => Some(u32::MAX.into()),
        number => integer(number),
    }
}
