//! The shaders that a `Gpu` has built, and the choice among them for a launch.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use laneguard_interface::safeguard::needless;
use laneguard_interface::{Numbers, Safeguards, Word};
use smallvec::SmallVec;

use super::{Assembled, Demands};
use crate::Error;
use crate::kernel::{Input, Variant};
use crate::launch::dispatch::{Dispatch, Late};
use crate::sync::lock;

/// With this many shaders for one kernel, any that is safe for a launch will do.
const MOST_SHADERS: usize = 6;

/// Likewise for a launch of fewer threads, which could not win back the time to build another.
const FEWEST_THREADS: u64 = 1 << 14;

/// How many launches' proofs are remembered for each kernel.
const MOST_PROOFS: usize = 256;

type Inputs = SmallVec<[Numbers; 16]>;

/// A shader as it was given to the device, or to the simulator.
///
/// [`Gpu::shaders`](crate::Gpu::shaders) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shader {
    /// The name of its kernel.
    pub kernel: &'static str,
    /// Its source. How that is bound is not a stable interface.
    pub wgsl: String,
}

/// What turns a kernel's text into something that can run.
pub(crate) trait Backend {
    type Built;

    fn choose_variant(&self, dispatch: &Dispatch<'_>) -> Result<&'static Variant, Error>;

    /// The safeguards that it leaves out, proved needless or not.
    fn omissions(&self) -> Safeguards;

    fn build(
        &self,
        dispatch: &Dispatch<'_>,
        variant: &'static Variant,
        demands: Demands,
    ) -> Result<Arc<Self::Built>, Error>;
}

struct Entry<T> {
    variant: &'static Variant,
    proofs: HashMap<Inputs, Safeguards>,
    built: Vec<(Demands, Arc<T>)>,
}

pub(crate) struct Cache<T> {
    /// By the kernel's address.
    entries: Mutex<HashMap<usize, Entry<T>>>,
    in_order: Mutex<Vec<(&'static str, Arc<T>)>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: Mutex::default(), in_order: Mutex::default() }
    }
}

impl<T: AsRef<Assembled>> Cache<T> {
    /// The shader for a launch. Other threads may launch while it is being built.
    pub(crate) fn get(
        &self,
        backend: &impl Backend<Built = T>,
        dispatch: &Dispatch<'_>,
    ) -> Result<Arc<T>, Error> {
        let (plan, key) = (&dispatch.plan, std::ptr::from_ref(dispatch.plan.kernel).addr());
        let mut entries = lock(&self.entries);
        let Some(entry) = entries.get_mut(&key) else {
            drop(entries);
            let variant = backend.choose_variant(dispatch)?;
            lock(&self.entries).entry(key).or_insert(Entry {
                variant,
                proofs: HashMap::default(),
                built: Vec::new(),
            });
            return self.get(backend, dispatch);
        };
        let mut wanted = Demands::of(plan, entry.prove(dispatch).or(backend.omissions()));
        let safe = entry.built.iter().filter(|(demands, _)| demands.serve(wanted));
        let is_full = entry.built.len() >= MOST_SHADERS;
        let threads = u64::from(plan.workgroups.total()) * plan.kernel.workgroup_threads();
        match safe.max_by_key(|(demands, _)| demands.omitted.count()) {
            Some((demands, built))
                if *demands == wanted
                    || is_full
                    || (threads < FEWEST_THREADS && !plan.is_indirect()) =>
            {
                return Ok(built.clone());
            }
            // Each shader past the limit omits less than all before it, so there are few.
            None if is_full => {
                wanted.omitted =
                    entry.built.iter().fold(wanted.omitted, |all, (it, _)| all.and(it.omitted));
            }
            Some(_) | None => {}
        }
        let variant = entry.variant;
        drop(entries);
        let built = backend.build(dispatch, variant, wanted)?;
        lock(&self.entries)
            .entry(key)
            .and_modify(|entry| entry.built.push((wanted, built.clone())));
        lock(&self.in_order).push((plan.kernel.name, built.clone()));
        Ok(built)
    }

    pub(crate) fn shaders(&self) -> Vec<Shader> {
        let shader = |&(kernel, ref built): &(&'static str, Arc<T>)| Shader {
            kernel,
            wgsl: T::as_ref(built).wgsl.clone(),
        };
        lock(&self.in_order).iter().map(shader).collect()
    }
}

impl<T> Entry<T> {
    /// The safeguards that a launch does not need.
    fn prove(&mut self, dispatch: &Dispatch<'_>) -> Safeguards {
        let Variant { inputs, steps, goals, .. } = *self.variant;
        if self.proofs.len() >= MOST_PROOFS {
            self.proofs.clear();
        }
        let inputs: Inputs = inputs.iter().map(|&input| dispatch.numbers(input)).collect();
        *self.proofs.entry(inputs).or_insert_with_key(|inputs| needless(steps, goals, inputs))
    }
}

impl Dispatch<'_> {
    /// What an input may be, which is more than one number if the device fills it in.
    fn numbers(&self, input: Input) -> Numbers {
        let (plan, any) = (&self.plan, Word::Unsigned.all());
        let exactly = |number: u32| Numbers::between(number.into(), number.into());
        match input {
            Input::Words(binding) => match self.bindings.get((binding as usize).wrapping_sub(1)) {
                Some(binding) => u32::try_from(binding.size / 4).map_or(any, exactly),
                None => any,
            },
            Input::Workgroups(_) if plan.is_indirect() => any,
            Input::Workgroups(axis) => exactly(plan.workgroups.folded[axis as usize]),
            Input::Argument(word) if word as usize == plan.block.record => any,
            Input::Argument(word)
                if plan.is_indirect() && plan.block.grid.contains(&(word as usize)) =>
            {
                any
            }
            Input::Argument(word) => {
                let is_count = word as usize == plan.block.workgroups;
                let most = plan.late.iter().find_map(|late| match *late {
                    Late::Length { word: own, capacity, scale, .. } => {
                        let capacity = capacity * scale;
                        (own == word as usize).then_some(capacity)
                    }
                    Late::Threads { capacity } => {
                        is_count.then(|| capacity.div_ceil(plan.kernel.workgroup_threads() as u32))
                    }
                    Late::Workgroups => is_count.then_some(u32::MAX),
                });
                most.map_or(exactly(plan.arguments[word as usize]), |most| {
                    Numbers::between(0, most.into())
                })
            }
        }
    }
}
