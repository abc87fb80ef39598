//! Code is right only for some sizes of subgroup. See `lints/subgroup_size.md`.
//!
//! Each pattern must hold up at one size and fail at another. So a kernel that asks for the size, and
//! leaves or takes another path, draws nothing.

use std::collections::{BTreeMap, BTreeSet};

use naga::{BuiltIn, Span};

use super::Findings;
use crate::trace::{
    Access, Action, Bits, Collective, Function, Gathering, Input, Meeting, Node, Op, Point, Site,
    Space, Symbol, Term, Trace, Update,
};
use crate::{Finding, Level, Lint};

/// The sizes that code is written for.
const USUAL_SIZES: [u32; 4] = [8, 16, 32, 64];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// A lane that is read exists.
    Lane,
    /// The first word of a ballot has all the votes.
    OneWord,
    /// A constant is the size.
    Constant(u32),
    /// The results of all subgroups are read.
    OneRound,
}

/// For each need of each operation, whether it is met at each size that runs the operation.
type Needs = BTreeMap<(Need, Site), (Span, BTreeMap<u32, bool>)>;

fn note(needs: &mut Needs, key: (Need, Site), span: Span, size: u32, is_met: bool) {
    *needs.entry(key).or_insert((span, BTreeMap::new())).1.entry(size).or_insert(true) &= is_met;
}

/// Whether a trace has a subgroup operation that this lint is to look at.
pub(crate) fn applies(open: &Trace, findings: &Findings<'_>) -> bool {
    open.meetings
        .iter()
        .any(|meeting| findings.level(Lint::SubgroupSize, meeting.span) != Some(Level::Allow))
}

/// `open` leaves the size open, and the others have their loops unrolled.
pub(crate) fn report(open: &mut Trace, sized: Vec<Trace>, findings: &mut Findings<'_>) {
    let (constants, mut needs) = (constants(open), Needs::new());
    for mut trace in sized {
        let (size, used) = (trace.terms.subgroup_size.unwrap_or(1), used(&trace));
        for position in 0..trace.meetings.len() {
            let Meeting { site, span, .. } = trace.meetings[position];
            if let Some((need, is_met)) = of_meeting(&mut trace, position, &used) {
                note(&mut needs, (need, site), span, size, is_met);
            }
        }
        for constant in constants.iter().filter(|constant| runs(&trace, constant.site)) {
            let is_met = size == constant.size || size > constant.size && constant.is_least;
            note(
                &mut needs,
                (Need::Constant(constant.size), constant.site),
                constant.span,
                size,
                is_met,
            );
        }
        for (Access { site, span, .. }, is_met) in second_levels(&mut trace) {
            note(&mut needs, (Need::OneRound, site), span, size, is_met);
        }
    }
    // One finding says it all, and the sizes that it suggests suit the whole kernel.
    needs.retain(|_, (span, sizes)| {
        let is_mixed = [true, false].iter().all(|wanted| sizes.values().any(|met| met == wanted));
        is_mixed && !findings.allows(Lint::SubgroupSize, [*span])
    });
    let mut right = findings.context.options.subgroup_sizes();
    right.retain(|size| needs.values().all(|(_, sizes)| sizes.get(size) != Some(&false)));
    if let Some(((need, _), (span, sizes))) = needs.into_iter().next() {
        let wrong = sizes.into_iter().filter(|&(_, is_met)| !is_met).map(|(size, _)| size);
        let nearest = wrong.min_by_key(|size| size.abs_diff(32)).unwrap_or_default();
        findings.report(finding(findings, (need, span), nearest, &right));
    }
}

fn finding(
    findings: &Findings<'_>,
    (need, span): (Need, Span),
    wrong: u32,
    right: &[u32],
) -> Finding {
    let context = findings.context;
    let size = context.say("`t.subgroup_size()`", "the builtin `subgroup_size`");
    let (message, label, fix) = match need {
        Need::Lane => (
            format!("{} reads a lane that a subgroup of {wrong} does not have", context.operation(span, "this")),
            "its result is then unspecified",
            format!("work out the lanes from {size}"),
        ),
        Need::OneWord => (
            format!("only the first word of this ballot is used, which in a subgroup of {wrong} misses votes"),
            "a word holds the votes of 32 lanes",
            "use all four words".to_owned(),
        ),
        Need::Constant(assumed) => (
            format!("this takes a subgroup to have {assumed} lanes, and is wrong where it has {wrong}"),
            "uses a constant for the size",
            context.say(
                "use `t.lane_index()`, `t.subgroup_index()` and `t.subgroup_size()`, or a workgroup's `t.reduce` or `t.inclusive_scan`",
                "use the builtins `subgroup_invocation_id`, `subgroup_id` and `subgroup_size`",
            ).to_owned(),
        ),
        Need::OneRound => (
            format!("with subgroups of {wrong}, some of these results are never read"),
            "there are more subgroups than results are read",
            context.say("loop over all `t.subgroup_count()` results, or use `t.reduce`", "loop over all the subgroups' results").to_owned(),
        ),
    };
    let sizes = match (right.iter().min(), right.iter().max()) {
        (Some(least), Some(most)) if least == most => Some(least.to_string()),
        (Some(least), Some(most)) => Some(format!("{least}..={most}")),
        _ => None,
    };
    let state = sizes.map_or(String::new(), |sizes| {
        context.say(
            format!("; or add `subgroup_size = {sizes}` to `#[kernel(..)]`, and other devices refuse the launch"),
            format!("; if the host runs it only at such sizes, say so with `--subgroup-size {sizes}`"),
        )
    });
    Finding::new(Lint::SubgroupSize, span, message, label)
        .note("the device chooses the size, from 4 to 128: NVIDIA has 32, AMD 32 or 64, and Intel 8 to 32")
        .help(fix + &state)
}

fn runs(trace: &Trace, site: Site) -> bool {
    let accesses = trace.accesses.iter().map(|access| access.site);
    accesses.chain(trace.meetings.iter().map(|meeting| meeting.site)).any(|own| own == site)
}

/// The terms that affect some access.
fn used(trace: &Trace) -> Vec<Term> {
    let of = |access: &Access| {
        Vec::from_iter(access.operands().chain(trace.paths.iter(access.at.guards)))
    };
    trace.support(&Vec::from_iter(trace.accesses.iter().flat_map(of)), true)
}

/// A term's value for each thread of the first workgroup, if nothing else goes into it.
fn by_lane(trace: &mut Trace, term: Term) -> Option<std::rc::Rc<[u32]>> {
    let first = [0, 1, 2].map(|axis| (trace.terms.intern(Node::Group(axis)), Term::ZERO));
    let term = trace.terms.substitute(term, &first);
    (trace.terms[term].input == Input::Lane).then(|| trace.terms.table(term))
}

/// The threads of the first workgroup that their ids let reach a point.
fn lanes_at(trace: &mut Trace, at: Point) -> Vec<usize> {
    let guards: Vec<Term> = trace.paths.iter(at.guards).collect();
    let tables: Vec<_> = guards.into_iter().filter_map(|guard| by_lane(trace, guard)).collect();
    let lanes = 0..trace.terms.lanes() as usize;
    lanes.filter(|&lane| tables.iter().all(|table| table[lane] != 0)).collect()
}

fn of_meeting(trace: &mut Trace, position: usize, used: &[Term]) -> Option<(Need, bool)> {
    let Meeting { at, gathering, result, .. } = trace.meetings[position];
    let (size, threads) = (trace.terms.subgroup_size?, trace.terms.lanes());
    match gathering {
        Gathering::Broadcast(lane) | Gathering::Shuffle(lane) if used.contains(&result) => {
            let table = by_lane(trace, lane)?;
            let furthest = lanes_at(trace, at).into_iter().map(|lane| table[lane]).max()?;
            (furthest >= size || furthest < threads).then_some((Need::Lane, furthest < size))
        }
        Gathering::Ballot => {
            let votes = by_lane(trace, trace.meetings[position].argument);
            let is_high = |(thread, &vote): (u32, &u32)| vote != 0 && thread % size >= 32;
            let may_vote_high = votes.is_none_or(|votes| (0..).zip(votes.iter()).any(is_high));
            let Node::Compose(words) = trace.terms[result].node else { return None };
            let words = trace.terms.items(words);
            // A count of votes has become a sum over the lanes below some lane.
            let counted = used.iter().filter_map(|&term| match trace.terms[term].node {
                Node::Opaque(Function::Subgroup(Collective::Prefix), list, _) => {
                    let [_, vote, end] = *trace.terms.items(list) else { return None };
                    (vote == trace.meetings[position].argument).then_some(trace.terms[end].max)
                }
                _ => None,
            });
            // The first voter may be known to be among the first lanes.
            let is_searched = |word| {
                used.iter().any(|&it| trace.terms[it].node == Node::Bits(Bits::TrailingZeros, word))
            };
            let reach = (1..).zip(words.iter()).filter(|&(_, &word)| {
                word != Term::ZERO && used.contains(&word) && !is_searched(word)
            });
            let reach = counted.chain(reach.map(|(count, _)| count * 32)).max()?;
            Some((Need::OneWord, reach != 32 || size.min(threads) <= 32 || !may_vote_high))
        }
        _ => None,
    }
}

/// A number that stands for the size of a subgroup.
struct Constant {
    site: Site,
    span: Span,
    size: u32,
    /// Whether a larger subgroup does as well.
    is_least: bool,
}

fn constants(open: &mut Trace) -> Vec<Constant> {
    let mut found: Vec<Constant> =
        (0..open.accesses.len()).filter_map(|id| leaders(open, id)).collect();
    let totals = open.meetings.iter().filter(|meeting| meeting.gathering == Gathering::Total);
    found.extend(totals.filter_map(|meeting| {
        let size = open
            .support(&[meeting.argument], false)
            .into_iter()
            .find_map(|read| stride(open, read))?;
        Some(Constant { site: meeting.site, span: meeting.span, size, is_least: false })
    }));
    found
}

fn is_builtin(open: &Trace, builtin: BuiltIn, term: Term) -> bool {
    open.subgroup_ids.contains(&(builtin, term))
}

/// The step between the runs that subgroups read, a lane for each element, if it is a usual size.
fn stride(open: &Trace, read: Term) -> Option<u32> {
    let Node::Memory(_, list, _) = open.terms[read].node else { return None };
    let parts = open.terms.sum(*open.terms.items(list).last()?).parts;
    let lane = parts.iter().find(|part| is_builtin(open, BuiltIn::SubgroupInvocationId, part.0))?;
    let steps = |term: Term| {
        is_builtin(open, BuiltIn::SubgroupId, term)
            || matches!(open.terms[term].node, Node::Symbol(Symbol::Iteration(_), _))
    };
    let mut strides = parts.iter().filter(|part| steps(part.0)).map(|part| part.1 / lane.1);
    strides.find(|stride| [32, 64].contains(stride))
}

/// A write of a subgroup's result by one thread in each so many.
fn leaders(open: &mut Trace, id: usize) -> Option<Constant> {
    let Access { site, span, at, action, value, .. } = open.accesses[id];
    // A value that was taken from a chosen lane is that lane's on purpose.
    let is_gathered = |part: Term| {
        let mut results = open.meetings.iter().filter(|meeting| meeting.result == part);
        results.any(|it| matches!(it.gathering, Gathering::Broadcast(_) | Gathering::Shuffle(_)))
    };
    let parts = open
        .terms
        .reach(&[value], |part| open.terms[part].scope.is_per_thread() && !is_gathered(part));
    let combines = |meeting: &&Meeting| parts.contains(&meeting.result);
    let given = open.support(&[open.meetings.iter().find(combines)?.argument], false);
    let is_second_level = given.iter().any(|&part| {
        let Node::Memory(global, ..) = open.terms[part].node else { return false };
        let mut writes = open.shared_writes(global).into_iter().flatten();
        writes.any(|write| asks_device(open, write.value))
    });
    let mut guards =
        open.paths.iter(at.guards).filter(|&guard| open.terms[guard].scope.is_per_thread());
    let last_lane = guards.clone().find_map(|guard| match open.terms[guard].node {
        Node::Binary(Op::Equal, lane, last)
            if is_builtin(open, BuiltIn::SubgroupInvocationId, lane) =>
        {
            open.terms.as_constant(last)?.checked_add(1)
        }
        _ => None,
    });
    let picks_by_device = guards.any(|guard| {
        let tested =
            open.terms.reach(&[guard], |part| open.meetings.iter().all(|it| it.result != part));
        tested
            .iter()
            .any(|&part| matches!(open.terms[part].node, Node::Symbol(Symbol::Subgroup, _)))
    });
    drop(guards);
    let threads = open.terms.lanes();
    let size = match last_lane {
        Some(size) => size,
        None if picks_by_device || is_second_level => return None,
        None => {
            let lanes = lanes_at(open, at);
            let run = threads.checked_div(lanes.len() as u32)?;
            lanes.iter().enumerate().all(|(nth, lane)| lane / run as usize == nth).then_some(run)?
        }
    };
    let is_least = size == threads
        || matches!(action, Action::Update(Update::Min | Update::Max | Update::And | Update::Or));
    USUAL_SIZES.contains(&size).then_some(Constant { site, span, size, is_least })
}

fn asks_device(open: &Trace, term: Term) -> bool {
    let parts = open.support(&[term], false);
    open.meetings.iter().any(|meeting| parts.contains(&meeting.result))
}

/// What goes into the accesses that each set of subgroups makes.
fn uses_by_subgroups(trace: &mut Trace, size: usize) -> Vec<(BTreeSet<usize>, BTreeSet<Term>)> {
    let (mut makers, mut given) = (BTreeMap::new(), BTreeMap::<_, Vec<Term>>::new());
    for access in trace.accesses.clone() {
        let subgroups = || lanes_at(trace, access.at).into_iter().map(|lane| lane / size).collect();
        let subgroups: &BTreeSet<usize> = makers.entry(access.at.guards).or_insert_with(subgroups);
        let terms = access.operands().chain(trace.paths.iter(access.at.guards));
        given.entry(subgroups.clone()).or_default().extend(terms);
    }
    given
        .into_iter()
        .map(|(subgroups, terms)| (subgroups, trace.support(&terms, false).into_iter().collect()))
        .collect()
}

/// The writes that leave one result for each subgroup in shared memory. With each, whether all the
/// results reach a subgroup that does something with them.
fn second_levels(trace: &mut Trace) -> Vec<(Access, bool)> {
    let size = trace.terms.subgroup_size.unwrap_or(1) as usize;
    let mut writes = trace.accesses.clone();
    writes.retain(|write| write.space == Space::Shared && write.action.writes());
    let cells = |trace: &mut Trace, access: &Access, of: &dyn Fn(usize) -> bool| {
        let table = by_lane(trace, *access.index.last()?)?;
        let lanes = lanes_at(trace, access.at).into_iter().filter(|&lane| of(lane));
        Some(lanes.map(|lane| table[lane]).collect::<BTreeSet<u32>>())
    };
    let mut uses = None;
    let covered = |write: Access| {
        let subgroups = (trace.terms.lanes() as usize).div_ceil(size);
        let mut left = cells(trace, &write, &|_| true).filter(|cells| cells.len() == subgroups)?;
        let later = |read: &&Access| {
            read.global == write.global
                && !read.action.writes()
                && read.at.segment > write.at.segment
        };
        let reads: Vec<Access> = trace.accesses.iter().filter(later).cloned().collect();
        let given: Vec<Term> = trace.meetings.iter().map(|meeting| meeting.argument).collect();
        let given = trace.terms.reach(&given, |_| true);
        let is_combined = reads.iter().any(|read| given.contains(&read.found));
        (is_combined || subgroups > 1 && !reads.is_empty()).then_some(())?;
        let uses = uses.get_or_insert_with(|| uses_by_subgroups(trace, size));
        for read in &reads {
            let users = uses.iter().filter(|(_, used)| used.contains(&read.found));
            let writers: BTreeSet<usize> = users.flat_map(|it| it.0.iter().copied()).collect();
            left = &left - &cells(trace, read, &|lane| writers.contains(&(lane / size)))?;
        }
        Some((write, left.is_empty() || subgroups == 1))
    };
    writes.into_iter().filter_map(covered).collect()
}
