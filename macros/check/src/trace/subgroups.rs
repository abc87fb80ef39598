//! Subgroups of one size.
//!
//! **Assumes** that subgroups are consecutive runs of the local index, all full but the last, which
//! the report lists as [`Assumption::LaneOrder`](crate::Assumption). Their ids are then functions of
//! the lane like any other. A trace that leaves the size open assumes nothing of this.
//!
//! An operation's result is modelled only where the lanes of a subgroup run it together, since
//! otherwise the device may split them up as it likes.

use naga::{
    BuiltIn, CollectiveOperation, Expression, GatherMode, Handle, Span, Statement,
    SubgroupOperation,
};

use super::machine::{Frame, Machine, State, Value};
use super::{
    Bits, Collective, Function, Gathering, Input, Meeting, Node, Op, Peer, Scope, Site, Sort,
    Symbol, Term, Terms,
};

/// The most lanes in a subgroup, and so the most subgroups' worth of bits in a ballot.
pub(crate) const MAX_SUBGROUP_SIZE: u32 = 128;
const WORD_BITS: u32 = 32;

impl Terms {
    pub fn subgroup_index(&mut self) -> Term {
        let (index, size) = (self.local_index(), self.constant(self.subgroup_size.unwrap_or(1)));
        self.binary(Op::Div, index, size)
    }

    pub fn lane_index(&mut self) -> Term {
        let (index, size) = (self.local_index(), self.constant(self.subgroup_size.unwrap_or(1)));
        self.binary(Op::Rem, index, size)
    }

    /// The sum of `count` over the lanes below `lane`.
    pub fn prefix(&mut self, control: Term, count: Term, lane: Term) -> Term {
        let size = self.constant(self.subgroup_size.unwrap_or(1));
        let lane = self.binary(Op::Min, lane, size);
        self.opaque(Function::Subgroup(Collective::Prefix), &[control, count, lane], Sort::Unsigned)
    }

    /// The number of ones in a ballot's word, or in its low bits, as a sum of the votes.
    pub(super) fn count_votes(&mut self, bits: Term) -> Option<Term> {
        self.subgroup_size?;
        let all = self.constant(u32::MAX);
        let (word, mask) = match self[bits].node {
            Node::Binary(Op::And, a, b) if self[a].input == Input::Lane => (b, a),
            Node::Binary(Op::And, a, b) if self[b].input == Input::Lane => (a, b),
            _ => (bits, all),
        };
        let is_low_run = |&mask: &u32| mask & mask.wrapping_add(1) == 0;
        self.table(mask).iter().all(is_low_run).then_some(())?;
        let length = self.bits(Bits::CountOnes, mask);
        self.count_low_votes(word, length)
    }

    fn count_low_votes(&mut self, word: Term, length: Term) -> Option<Term> {
        match self[word].node {
            Node::Const(0) => Some(Term::ZERO),
            Node::Select(test, yes, no) if self[test].input == Input::Lane => {
                let (yes, no) =
                    (self.count_low_votes(yes, length)?, self.count_low_votes(no, length)?);
                Some(self.select(test, yes, no))
            }
            Node::Opaque(Function::Subgroup(Collective::Ballot(word)), list, _) => {
                let [control, vote] = *self.items(list) else { return None };
                let start = self.constant(word * WORD_BITS);
                let end = self.binary(Op::Add, length, start);
                let [before, through] = [start, end].map(|lane| self.prefix(control, vote, lane));
                Some(self.binary(Op::Sub, through, before))
            }
            _ => None,
        }
    }
}

impl<'a> Machine<'a> {
    pub fn subgroup_builtin(&mut self, builtin: BuiltIn) -> Term {
        let terms = &mut self.trace.terms;
        let Some(size) = terms.subgroup_size else {
            let (max, scope) = match builtin {
                BuiltIn::SubgroupSize => (MAX_SUBGROUP_SIZE, Scope::Dispatch),
                BuiltIn::NumSubgroups => (terms.lanes(), Scope::Dispatch),
                BuiltIn::SubgroupId => (terms.lanes() - 1, Scope::Thread),
                _ => (MAX_SUBGROUP_SIZE - 1, Scope::Thread),
            };
            let node = Node::Symbol(Symbol::Subgroup, Sort::Unsigned);
            let id = terms.symbol_up_to(max, node, scope, Input::Data);
            self.trace.subgroup_ids.extend((scope == Scope::Thread).then_some((builtin, id)));
            return id;
        };
        match builtin {
            BuiltIn::SubgroupSize => terms.constant(size),
            BuiltIn::NumSubgroups => terms.constant(terms.lanes().div_ceil(size)),
            BuiltIn::SubgroupId => terms.subgroup_index(),
            _ => terms.lane_index(),
        }
    }

    pub fn subgroup_statement(
        &mut self,
        frame: &mut Frame<'a>,
        (statement, span): (&Statement, Span),
        (argument, result): (Option<Handle<Expression>>, Handle<Expression>),
        state: &State,
    ) {
        let argument = argument.map_or(Term::TRUE, |argument| self.term(frame, argument));
        let lane = match *statement {
            Statement::SubgroupGather {
                mode:
                    GatherMode::Broadcast(lane)
                    | GatherMode::Shuffle(lane)
                    | GatherMode::ShuffleDown(lane)
                    | GatherMode::ShuffleUp(lane)
                    | GatherMode::ShuffleXor(lane)
                    | GatherMode::QuadBroadcast(lane),
                ..
            } => self.term(frame, lane),
            _ => Term::ZERO,
        };
        let sort = Sort::of(frame.types.get(result, &self.module.types));
        let control = self.trace.terms.subgroup_size.map(|_| self.control(state));
        let control = control.filter(|&control| self.trace.terms[control].scope < Scope::Thread);
        let (site, at) = (Site::of(statement), self.point(state));
        let modelled =
            control.and_then(|control| self.model(statement, [control, argument, lane], sort));
        let value = modelled.unwrap_or_else(|| {
            // An unknown result still flows from the operands.
            let terms = &mut self.trace.terms;
            let unknown = terms.symbol(Symbol::Subgroup, Sort::Other, Scope::Thread, Input::Data);
            let combines = matches!(statement, Statement::SubgroupCollectiveOperation { .. });
            let function = if combines { Function::Combined } else { Function::Other(0) };
            terms.opaque(function, &[unknown, argument, lane], sort)
        });
        frame.values[result.index()] = Value::Term(value);
        let gathering = match *statement {
            Statement::SubgroupGather {
                mode: GatherMode::BroadcastFirst | GatherMode::Broadcast(_),
                ..
            } => Gathering::Broadcast(lane),
            Statement::SubgroupGather { .. } => Gathering::Shuffle(lane),
            Statement::SubgroupCollectiveOperation { collective_op, .. } => match collective_op {
                CollectiveOperation::Reduce => Gathering::Total,
                _ => Gathering::Scan,
            },
            _ => Gathering::Ballot,
        };
        self.trace.meetings.push(Meeting {
            site,
            span,
            at,
            gathering,
            argument,
            result: value,
            control,
        });
    }

    /// All that decides which lanes are at a point together.
    fn control(&mut self, state: &State) -> Term {
        let iterations = self.open.iter().map(|open| self.trace.loops[open.id].iteration);
        let parts: Vec<Term> = self.trace.paths.iter(state.guards).chain(iterations).collect();
        self.trace.terms.compose(&parts)
    }

    fn model(&mut self, statement: &Statement, operands: [Term; 3], sort: Sort) -> Option<Term> {
        let ([control, argument, lane], terms) = (operands, &mut self.trace.terms);
        let size = terms.subgroup_size?;
        let of = |terms: &mut Terms, collective, operands: &[Term], sort| {
            terms.opaque(Function::Subgroup(collective), operands, sort)
        };
        Some(match *statement {
            Statement::SubgroupBallot { .. } => {
                let words = [0, 1, 2, 3].map(|word| match word * WORD_BITS < size {
                    true => of(terms, Collective::Ballot(word), &operands[..2], Sort::Unsigned),
                    false => Term::ZERO,
                });
                terms.compose(&words)
            }
            Statement::SubgroupGather {
                mode: GatherMode::BroadcastFirst | GatherMode::Broadcast(_) | GatherMode::Shuffle(_),
                ..
            } => {
                let in_every_subgroup = (terms.lanes() - 1) % size;
                match terms.as_constant(lane).filter(|&lane| lane <= in_every_subgroup) {
                    Some(lane) => terms.at(argument, Peer::Subgroup(lane)),
                    None => of(terms, Collective::Read, &operands, sort),
                }
            }
            Statement::SubgroupCollectiveOperation { op, collective_op, .. } => {
                let counts = op == SubgroupOperation::Add && sort != Sort::Other;
                let (own, size) = (terms.lane_index(), terms.constant(size));
                match collective_op {
                    CollectiveOperation::Reduce if counts => terms.prefix(control, argument, size),
                    CollectiveOperation::Reduce => {
                        of(terms, Collective::Reduce(op), &operands[..2], sort)
                    }
                    _ if !counts => return None,
                    // All the lanes are here, so each counts those below it.
                    CollectiveOperation::ExclusiveScan if argument == Term::ONE => own,
                    CollectiveOperation::ExclusiveScan => terms.prefix(control, argument, own),
                    CollectiveOperation::InclusiveScan => {
                        let before = terms.prefix(control, argument, own);
                        terms.binary(Op::Add, before, argument)
                    }
                }
            }
            _ => return None,
        })
    }
}
