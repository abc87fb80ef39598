//! Adds a launch to the batch.

use std::sync::Arc;

use super::Hardware;
use super::batch::{ArgumentsAt, Command, DispatchCommand, GridAt, Launched, Operation};
use super::facts::Check;
use super::pipeline::Pipeline;
use super::queue::{State, Urgency};
use super::watch::Shadow;
use crate::grid::Encoder;
use crate::launch::dispatch::Dispatch;
use crate::{Error, Gpu};

/// What a launch needs beside its arguments. This is allocated before the batch is locked, and goes
/// back to the pool once the launch is in the batch.
struct Aids {
    checks: Vec<Check>,
    shadow: Option<Shadow>,
}

impl Hardware {
    pub(crate) fn launch(
        &self,
        gpu: &Gpu,
        dispatch: &mut Dispatch<'_>,
        encoder: Option<Encoder<'_>>,
    ) -> Result<(), Error> {
        let plan = &dispatch.plan;
        let pipeline = self.pipelines.get(self, dispatch)?;
        if plan.workgroups.total() == 0 && !plan.is_indirect() {
            return self.check_alive();
        }
        let watched = Some(pipeline.source.watched).filter(|watched| !watched.is_empty());
        let aids = Aids {
            checks: dispatch
                .doubts()
                .map(|it| Check::new(gpu, dispatch, it))
                .collect::<Result<_, _>>()?,
            shadow: watched.map(|watched| Shadow::new(gpu, plan, watched)).transpose()?,
        };
        if let Some(encoder) = encoder {
            // The pool must not hand these out again, as the launch runs when the application likes.
            let scratch = aids.checks.iter().filter_map(|check| check.scratch.as_ref());
            scratch.chain(aids.shadow.iter().map(|it| &it.memory)).for_each(|it| it.share());
            dispatch.allocations().for_each(|(allocation, _)| allocation.share());
            return self.record(encoder, |state| self.add_launch(state, pipeline, dispatch, &aids));
        }
        let shared = dispatch.allocations().any(|(allocation, _)| allocation.is_shared());
        self.enqueue_blocking(Urgency::of(shared), |state| {
            self.add_launch(state, pipeline, dispatch, &aids)
        })
    }

    fn add_launch(
        &self,
        state: &mut State,
        pipeline: Arc<Pipeline>,
        dispatch: &mut Dispatch<'_>,
        Aids { checks, shadow }: &Aids,
    ) -> Result<(), Error> {
        let bind_group =
            self.bind_group(&mut state.bind_groups, &pipeline, dispatch, shadow.as_ref())?;
        let (batch, kernel) = (&mut state.batch, dispatch.plan.kernel);
        let record = pipeline.source.uses_status.then(|| batch.reserve_records(1));
        dispatch.plan.set_record(record.unwrap_or(0));

        let plan = &dispatch.plan;
        let (mut grid, mut late) = (GridAt::Host(plan.workgroups.folded), None);
        if !plan.late.is_empty() {
            let first_record = batch.reserve_records(plan.late.len() as u32);
            grid = self.prepare(batch, dispatch, first_record)?;
            late = Some(Box::new((plan.clone(), first_record)));
        }
        let arguments = if pipeline.source.immediates {
            let start = batch.immediates.len();
            batch.immediates.extend_from_slice(&plan.arguments);
            ArgumentsAt::Immediates(start..batch.immediates.len())
        } else {
            ArgumentsAt::Arena(batch.put(bytemuck::cast_slice(&plan.arguments), self.alignment()))
        };
        let late_records = late.as_ref().map_or(0, |late| late.1);
        let gate = |check| self.add_gate(batch, (dispatch, late_records), check, &mut grid);
        let gates = checks.iter().map(gate).collect::<Result<_, _>>()?;
        shadow.iter().try_for_each(|shadow| shadow.reset(self, batch))?;
        if pipeline.prints {
            batch.printer = Some(kernel);
        }
        let timing = self.common.profilers.audience().map(|to| (to, batch.reserve_timestamps()));
        let timestamp = timing.as_ref().map(|&(_, first)| first);
        let watched = pipeline.source.watched;
        let command = DispatchCommand { pipeline, bind_group, arguments, grid, timestamp };
        batch.commands.push(Command::Dispatch(command));
        let report = shadow.as_ref().map(|shadow| shadow.collect(self, batch)).transpose()?;
        let watch = report.map(|record| (watched, record));
        let launch = Some(Launched { kernel, record, late, gates, watch, timing });
        batch.operations.push(Operation { flow: dispatch.flow(), launch });
        Ok(())
    }
}
