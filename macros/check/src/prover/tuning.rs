//! Every limit of the prover, and its choice of what to try.
//!
//! Nothing here states a fact. A limit makes a rule stop adding facts or makes a search give up, and
//! a [`Tactic`] leaves out some of a thread's path or some of the rules. So a change to this file
//! can lose proofs or time, and cannot make a proof wrong.

use super::Prover;
use super::pair::Subject;
use super::query::Query;
use crate::solver::Formula;
use crate::solver::poly::{Var, factors};
use crate::trace::{Function, Input, Node, Op, Point, Scope, Symbol, Term, Terms, Trace};

/// The steps that may be spent on one variable: this many, and more for each access.
pub(super) const BASE_STEPS: usize = 500_000;
pub(super) const STEPS_PER_ACCESS: usize = 1_000;
/// The steps that a query may take in all.
const QUERY_STEPS: usize = 50_000;
/// The same, for an index that is computed at length from memory.
const LONG_SHOT_STEPS: usize = 6_000;
/// The same, for several accesses at once, which are tried one by one if that fails.
const FAMILY_STEPS: usize = 12_000;
/// Facts about tables have many cases, so queries and variables that use them get this many times more.
pub(super) const TABLE_FACTOR: usize = 3;
/// Fewer pairs than this are not worth a question about them all, unless their indices differ by
/// constants alone.
pub(super) const MIN_FAMILY_PAIRS: usize = 9;
/// A set of accesses this small is not halved, but taken apart.
pub(super) const SMALL_SET: usize = 8;
/// The steps that one call of the solver may take.
const SOLVER_STEPS: usize = 25_000;
/// The same, before lemmas are sought.
pub(super) const FIRST_TRY_STEPS: usize = 2_500;
/// The same, to show that a number is in a range.
pub(super) const RANGE_STEPS: usize = 3_000;
/// The same, for a lemma.
pub(super) const LEMMA_STEPS: usize = 2_000;
/// The most lemmas that are tried to split one equation.
pub(super) const MAX_DIGIT_LEMMAS: usize = 14;
/// The most bounds that are multiplied by a stride.
pub(super) const MAX_MULTIPLIED: usize = 8;
/// A number pieced together from fewer runs of bits is spelled out as arithmetic.
pub(super) const MIN_SHUFFLED_RUNS: usize = 4;

/// The most conditions taken from one thread's path.
const MAX_FACTS: usize = 40;
/// The same, for [`Effort::Innermost`].
const MAX_INNERMOST: usize = 3;
/// The most bounds checks taken from it, which are the latest.
const MAX_CHECKS: usize = 6;
/// A condition no deeper than this has few cases, so leaving it out would not help.
const CLUTTER_DEPTH: u16 = 3;
/// Indices with more divisions and masks of the lane are first tried with tables of those.
const MAX_CUTS: usize = 2;
/// The most tests of the sizes whose outcomes are tried one by one.
const MAX_MODES: usize = 2;
/// Deeper parts of a term are taken to be any number.
pub(super) const MAX_DEPTH: u32 = 28;
/// A polynomial with more terms is taken to be any number.
pub(super) const MAX_TERMS: usize = 24;
/// The most items of one kind that a rule relates in pairs.
pub(super) const MAX_RELATED: usize = 8;
/// The most entries of one table that another is related to.
pub(super) const MAX_ENTRIES: usize = 12;
/// The most executions of atomics that one query relates.
pub(super) const MAX_EXECUTIONS: usize = 10;
/// The most nested selections whose arms are bounded one by one.
pub(super) const MAX_CHOICES: u32 = 2;
/// The most inductions that are under way at once.
pub(super) const MAX_INDUCTIONS: usize = 3;
/// The most by which a counter is thought to pass the limit that it is tested against.
pub(super) const MAX_OVERSHOOT: i128 = 3;
/// The most conditional barriers whose conditions one scenario keeps.
pub(super) const MAX_SKIPPED: usize = 12;
/// How many repetitions of a pair of sites are kept, to look for a witness in.
pub(super) const MAX_INSTANCES: usize = 4;

/// A variable with a bound this low gives way to it first, in the search for a ceiling.
pub(super) const SMALL_VARIABLE: i128 = 1 << 16;
/// If an ordinary launch takes no more of a ceiling's room than this, no looser one is sought.
pub(super) const ROOMY: f64 = 1.0 / 256.0;

/// How much of a thread's path is used.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Effort {
    /// The branches and assertions on ids and sizes, which settle most questions.
    Arithmetic,
    #[default]
    Everything,
    /// Everything but the conditions on memory that the indices do not come from, whose cases may
    /// have used up the steps.
    Related,
    /// Only the innermost branches, as those around a ticket's use are.
    Innermost,
}

/// One way to put a question.
#[derive(Clone, Default)]
pub(super) struct Tactic {
    pub effort: Effort,
    /// Terms that are taken to be any number, and so known only by their upper bounds.
    pub hidden: Vec<Term>,
    /// The parts of the indices that come from memory.
    sources: Vec<Term>,
    /// Whether divisions and masks of the lane are listed for each lane, and not spelled out.
    pub tabulates: bool,
    /// Whether the entries of tables are taken to be indices.
    pub narrows: bool,
    /// The steps that the query may take, if fewer than usual.
    steps: Option<usize>,
}

/// The ways to ask about two subjects, the cheapest first.
pub(super) fn tactics(prover: &Prover<'_>, subjects: &[Subject; 2]) -> Vec<Tactic> {
    let trace = &prover.trace;
    let (terms, paths) = (&trace.terms, &trace.paths);
    let indices = [&subjects[0].index[..], &subjects[1].index].concat();
    let is_long = |&index: &Term| terms[index].input == Input::Data && terms[index].depth > 8;
    let has_leads =
        !(trace.claims.is_empty() && trace.meetings.is_empty() && prover.facts.is_empty());
    let is_long_shot = !has_leads && indices.iter().any(is_long);
    let is_family = subjects.iter().any(|subject| subject.is_family);
    let steps = is_long_shot.then_some(LONG_SHOT_STEPS).or(is_family.then_some(FAMILY_STEPS));
    let has_entries = !prover.facts.is_empty()
        && trace
            .support(&indices, false)
            .into_iter()
            .any(|part| prover.known_entry(part).is_some());
    let steps = steps.or(has_entries.then_some(TABLE_FACTOR * QUERY_STEPS));
    let with = |effort| Tactic { effort, steps, ..Tactic::default() };
    let has_draws = indices.iter().any(|&index| terms[index].input == Input::Update);
    let mut narrowing =
        (has_entries && !is_family).then(|| Tactic { narrows: true, ..with(Effort::Everything) });
    // Advice tries many facts, so it asks only the question that assumes the most.
    if has_entries && prover.facts != prover.context.options.facts {
        return narrowing.into_iter().collect();
    }
    // An entry that a ticket is added to is an index, or else the sum may wrap.
    let mut tactics = Vec::from_iter(narrowing.take_if(|_| has_draws));
    let hidden: Vec<Term> = subjects.iter().flat_map(|of| checked_parts(trace, of)).collect();
    // That a counter does not wrap on its way down takes an induction to show.
    let falls = |part| {
        trace
            .inductions
            .get(&part)
            .is_some_and(|of| terms.as_constant(of.step) > Some(i32::MAX as u32))
    };
    let is_hard = |&part: &Term| {
        terms[part].input >= Input::Data || trace.variable(part).is_some() || falls(part)
    };
    let hides_first = terms.reach(&hidden, |_| true).iter().any(is_hard);
    let effort = if has_draws { Effort::Everything } else { Effort::Arithmetic };
    let mut hiding = (!hidden.is_empty() && (hides_first || !is_family)).then(|| Tactic {
        effort,
        hidden,
        ..Tactic::default()
    });
    tactics.extend(hiding.take_if(|_| hides_first));
    let is_cut = |&part: &Term| {
        terms[part].input == Input::Lane
            && matches!(terms[part].node, Node::Binary(op, ..) if !matches!(op, Op::Add | Op::Sub | Op::Mul))
    };
    if terms
        .reach(&indices, |part| terms[part].scope.is_per_thread())
        .iter()
        .filter(|part| is_cut(part))
        .count()
        > MAX_CUTS
    {
        tactics.push(Tactic {
            tabulates: true,
            ..with(if has_draws { Effort::Everything } else { Effort::Arithmetic })
        });
    }
    tactics.extend((!has_draws).then(|| with(Effort::Arithmetic)));
    // The whole path is worth a second try if it says more than bounds checks of arithmetic do.
    let is_of_loop = |part: &Term| {
        matches!(terms[*part].node, Node::Symbol(Symbol::Iteration(_) | Symbol::Carried(..), _))
    };
    let is_arithmetic = |test: Term| {
        terms[test].input <= Input::Launch
            && (trace.checks.contains(&test)
                || !terms.reach(&[test], |part| terms[part].newest > 0).iter().any(is_of_loop))
    };
    let points = subjects.iter().flat_map(|subject| [subject.at.guards, subject.at.facts]);
    let tests = points.flat_map(|path| paths.iter(path)).chain(indices.iter().copied());
    if has_draws || !is_family || !tests.clone().all(is_arithmetic) {
        tactics.push(with(Effort::Everything));
    }
    tactics.extend(hiding);
    let sources = from_memory(terms, &indices);
    let is_clutter =
        |test: Term| terms[test].depth > CLUTTER_DEPTH && is_unrelated(terms, test, &sources);
    if tests.clone().any(is_clutter) {
        tactics.push(Tactic { sources, ..with(Effort::Related) });
    }
    if has_draws && paths.iter(subjects[0].at.guards).count() > MAX_INNERMOST {
        tactics.push(with(Effort::Innermost));
    }
    tactics.extend(narrowing);
    tactics
}

/// The test of the launch's sizes, if any, that picks between two forms of an index, as between rows
/// and columns. Each of its outcomes is worth a question of its own.
pub(super) fn mode(trace: &Trace, subjects: &[Subject; 2], decided: &[Term]) -> Option<Term> {
    let (terms, indices) = (&trace.terms, [&subjects[0].index[..], &subjects[1].index].concat());
    let parts = terms.reach(&indices, |part| !trace.is_size(part));
    let mut tests = parts.into_iter().filter_map(|part| match terms[part].node {
        Node::Select(test, ..) if terms[test].is_fixed() => Some(test),
        _ => None,
    });
    let is_decided =
        |test: Term| decided.iter().any(|&known| known == test || terms.opposite(known, test));
    tests.find(|&test| !is_decided(test)).filter(|_| decided.len() < MAX_MODES)
}

/// The parts of an index that a loop or memory supplies, and that were just checked against a
/// length, as an index into a thread's own slice is. How they came about may only be in the way.
fn checked_parts(trace: &Trace, subject: &Subject) -> Vec<Term> {
    let Trace { terms, paths, checks, inductions, .. } = trace;
    let is_supplied = |term: Term| terms[term].newest > 0 || terms[term].input == Input::Data;
    let parts = terms.reach(&subject.index, is_supplied);
    let checked = |check: Term| match terms[check].node {
        Node::Binary(Op::Less, part, _) => Some(part),
        _ => None,
    };
    let checks = paths.iter(subject.at.facts).filter(|fact| checks.contains(fact));
    // A compiler leaves out a check that a branch has made.
    let branches = paths.iter(subject.at.guards).take(MAX_CHECKS).filter_map(checked);
    let branches = branches.filter(|part| !inductions.contains_key(part) && terms[*part].depth > 0);
    let all = checks.take(MAX_CHECKS).filter_map(checked).chain(branches);
    let is_computed = |part: Term| !matches!(terms[part].node, Node::Symbol(Symbol::Found(_), _));
    all.filter(|&part| parts.contains(&part) && !subject.index.contains(&part) && is_computed(part))
        .collect()
}

/// The parts of some terms that depend on memory.
fn from_memory(terms: &Terms, roots: &[Term]) -> Vec<Term> {
    let depends = |term: Term| terms[term].input >= Input::Data;
    // All reads between two writes share one.
    let is_version =
        |term: Term| matches!(terms[term].node, Node::Opaque(Function::Version(_), ..));
    terms
        .reach(roots, depends)
        .into_iter()
        .filter(|&part| depends(part) && !is_version(part))
        .collect()
}

/// Whether a condition is on memory, but on none of `sources`.
fn is_unrelated(terms: &Terms, condition: Term, sources: &[Term]) -> bool {
    let parts = from_memory(terms, &[condition]);
    !parts.is_empty() && !parts.iter().any(|part| sources.contains(part))
}

impl Tactic {
    pub fn steps(&self) -> usize {
        self.steps.unwrap_or(QUERY_STEPS)
    }

    pub fn solver_steps(&self) -> usize {
        SOLVER_STEPS.max(self.steps() / 2)
    }

    /// Whether a condition that holds is not worth translating.
    pub fn skips(&self, terms: &Terms, condition: Term) -> bool {
        self.effort == Effort::Related && is_unrelated(terms, condition, &self.sources)
    }

    /// Of the conditions that hold at a point, those that may bear on some terms: first the branches
    /// and assertions, and then the bounds checks.
    pub fn conditions(&self, trace: &Trace, at: Point, about: &[Term]) -> [Vec<Term>; 2] {
        let Trace { terms, paths, .. } = trace;
        if self.effort == Effort::Innermost {
            let mut guards: Vec<Term> = paths.iter(at.guards).take(MAX_INNERMOST).collect();
            guards.reverse();
            return [guards, Vec::new()];
        }
        let symbols = |roots: &[Term]| {
            let mut parts = terms.reach(roots, |term| terms[term].newest > 0);
            parts.retain(|&part| matches!(terms[part].node, Node::Symbol(..)));
            parts
        };
        let guards = paths.iter(at.guards).take(MAX_FACTS);
        let mut roots: Vec<Term> = guards.chain(about.iter().copied()).collect();
        let firsts = symbols(&roots).into_iter().filter_map(|symbol| trace.variable(symbol));
        roots.extend(
            firsts.flat_map(|variable| [variable.first, variable.next]).collect::<Vec<_>>(),
        );
        let relevant = symbols(&roots);
        let oldest = relevant.iter().min().map_or(u32::MAX, |symbol| symbol.0);
        // How other loops ended, and what other atomics found, is beside the point.
        let bears = |&term: &Term| {
            terms[term].newest == 0
                || terms[term].newest >= oldest
                    && (self.effort != Effort::Arithmetic
                        || symbols(&[term]).iter().all(|symbol| relevant.contains(symbol)))
        };
        let wanted = |term: &Term| {
            let info = &terms[*term];
            self.effort != Effort::Arithmetic
                || matches!(info.node, Node::Binary(Op::Less, part, _) if self.hidden.contains(&part))
                || info.input <= Input::Launch
                    && info.depth <= 24
                    && !trace.checks.contains(term)
                    && !self.hides_part_of(terms, *term)
        };
        let mut conjuncts: Vec<Term> = paths.iter(at.guards).filter(wanted).collect();
        if conjuncts.len() > MAX_FACTS {
            conjuncts.drain(MAX_FACTS / 2..conjuncts.len() - MAX_FACTS / 2);
        }
        conjuncts.reverse();
        let facts = paths.iter(at.facts).filter(wanted).filter(bears);
        let (mut checks, mut facts): (Vec<Term>, Vec<Term>) =
            facts.partition(|term| trace.checks.contains(term));
        facts.drain(..facts.len().saturating_sub(MAX_FACTS / 2));
        checks.truncate(MAX_CHECKS);
        // Simple facts go first, as they show that the others do not wrap.
        conjuncts.extend(facts.into_iter().rev());
        conjuncts.sort_by_key(|&term| {
            (multiplies(terms, term, 4), terms[term].scope != Scope::Dispatch)
        });
        [conjuncts, checks]
    }

    fn hides_part_of(&self, terms: &Terms, term: Term) -> bool {
        let Some(&oldest) = self.hidden.iter().min() else { return false };
        terms.reach(&[term], |part| part >= oldest).iter().any(|part| self.hidden.contains(part))
    }
}

/// The positions of the facts that define or bound the variables of a lemma, and no others' but those
/// that both threads share.
pub(super) fn facts_near(query: &Query<'_, '_>, lemma: &Formula) -> Vec<usize> {
    let variables = |formula: &Formula| {
        let mut all = Vec::new();
        formula
            .each_poly(&mut |poly| all.extend(poly.terms.iter().flat_map(|term| factors(term.0))));
        all
    };
    let facts: Vec<Vec<Var>> = query.facts.iter().map(|fact| variables(&fact.0)).collect();
    let mut is_near = vec![false; query.variable_count() + 2];
    variables(lemma).iter().for_each(|var| is_near[var.0 as usize] = true);
    let mut chosen = vec![false; facts.len()];
    // A definition comes after those of its parts, and its result is among its last two variables.
    for _ in 0..2 {
        for (at, vars) in facts.iter().enumerate().rev() {
            let Some(&Var(last)) = vars.iter().max() else { continue };
            let is_row = matches!(query.facts[at].0, Formula::NonNegative(_));
            let defines = !is_row
                && (is_near[last as usize]
                    || vars.contains(&Var(last - 1)) && is_near[last as usize - 1]);
            let bounds = vars.iter().any(|var| is_near[var.0 as usize])
                && vars.iter().all(|&var| is_near[var.0 as usize] || query.describe(var).is_shared);
            if defines || bounds {
                chosen[at] = true;
                vars.iter().for_each(|var| is_near[var.0 as usize] = true);
            }
        }
    }
    (0..facts.len()).filter(|&at| chosen[at]).collect()
}

fn multiplies(terms: &Terms, term: Term, depth: u32) -> bool {
    match terms[term].node {
        Node::Binary(Op::Mul, _, by) if terms.as_constant(by).is_none() => true,
        Node::Binary(_, a, b) if depth > 0 => {
            multiplies(terms, a, depth - 1) || multiplies(terms, b, depth - 1)
        }
        Node::Not(a) => multiplies(terms, a, depth),
        _ => false,
    }
}
