//! The fix on each lint's page gives the right answer under many schedules. A listing that no test
//! here runs is dead code, and so fails the build's lints.

use crate::support::everywhere;
use laneguard::prelude::*;
use laneguard::{Error, Feature};

include!(concat!(env!("OUT_DIR"), "/right_listings.rs"));

const THREADS: usize = 128;

fn numbers<T: bytemuck::Pod>(gpu: &Gpu, of: impl Fn(u32) -> T) -> Result<Buffer<T>, Error> {
    gpu.upload(&Vec::from_iter((0..THREADS as u32).map(of)))
}

fn sorted(mut words: Vec<u32>) -> Vec<u32> {
    words.sort_unstable();
    words
}

/// Runs a kernel whose last argument is one cell, and gives what that holds afterwards.
macro_rules! cell_after {
    ($gpu:ident, $kernel:path $(, $argument:expr)*; $start:expr $(, $last:expr)?) => {{
        let mut cell = $gpu.upload(&[$start])?;
        $kernel($gpu.threads(THREADS) $(, $argument)*, &mut cell $(, $last)?)?;
        cell.read()?[0]
    }};
}

#[test]
fn no_update_is_lost() {
    everywhere(|gpu| {
        let (counts, floats) = (numbers(gpu, |i| i % 5 + 1)?, numbers(gpu, |i| i as f32 - 200.0)?);
        let (sum, odd) = (counts.read()?.iter().sum::<u32>(), numbers(gpu, |i| 2 * i + 1)?);
        let product = odd.read()?.into_iter().fold(1, u32::wrapping_mul);
        assert_eq!(cell_after!(gpu, weak_cas::scale, &odd; 1u32), product);
        assert_eq!(cell_after!(gpu, mismatched_exchange::triple; 1u32), 3u32.wrapping_pow(128));
        assert_eq!(cell_after!(gpu, dropped_exchange::count; 0u32), 128);
        assert_eq!(cell_after!(gpu, swap_as_cas::pour, &counts; 0u32, 1000), sum);
        assert_eq!(cell_after!(gpu, check_then_act::cheapest, &counts; 9u32), 1);
        assert_eq!(cell_after!(gpu, competing_stores::sum, &counts; 0u32), sum);
        assert_eq!(cell_after!(gpu, repeated_total::sum, &counts; 0u32), sum);
        assert_eq!(
            cell_after!(gpu, unordered_atomic::count_visible, &numbers(gpu, |i| i as f32)?; 0u32),
            127
        );
        assert_eq!(cell_after!(gpu, spin_wait::add_up, &floats; 0f32), -17472.0);
        assert_eq!(cell_after!(gpu, float_bits_arithmetic::sum, &floats; 0f32), -17472.0);
        assert_eq!(cell_after!(gpu, float_bits_order::highest, &floats; 0u32), !(-73f32).to_bits());
        assert_eq!(
            cell_after!(gpu, signed_as_unsigned::highest, &numbers(gpu, |i| 9 - i as i32)?; i32::MIN),
            9
        );
        Ok(())
    });
}

#[test]
fn nothing_is_handed_out_twice() {
    everywhere(|gpu| {
        let (grid, mut out) = (gpu.threads(THREADS), gpu.zeroed::<u32>(THREADS)?);
        lost_update::number(grid, &mut gpu.zeroed(1)?, &mut out)?;
        assert_eq!(sorted(out.read()?), Vec::from_iter(0..128));
        reread_atomic::number(grid, &mut gpu.upload(&[1])?, &mut out)?;
        assert_eq!(sorted(out.read()?), Vec::from_iter(1..129));
        ticket_order::pack(grid, &numbers(gpu, |_| 2)?, &mut out, &mut gpu.zeroed(1)?)?;
        assert_eq!(sorted(out.read()?), Vec::from_iter((1..129).map(|i| 2 * i)));

        let mut served = gpu.zeroed::<u32>(THREADS)?;
        counter_underflow::take(grid, &mut gpu.upload(&[3])?, &mut served)?;
        assert_eq!(served.read()?.iter().sum::<u32>(), 3);

        let (sizes, mut starts) = (numbers(gpu, |i| i % 7 + 1)?, numbers(gpu, |_| u32::MAX)?);
        uneven_rollback::reserve(grid, &sizes, 100, &mut gpu.zeroed(1)?, &mut starts)?;
        let granted = starts.read()?.into_iter().zip(sizes.read()?).filter(|it| it.0 != u32::MAX);
        let cells = sorted(granted.flat_map(|(start, size)| start..start + size).collect());
        assert!(cells.len() > 93 && cells.iter().copied().eq(0..cells.len() as u32));

        let mut issued = gpu.append_buffer::<u32>(THREADS)?;
        retried_effect::issue(grid, &mut gpu.zeroed(1)?, &mut issued)?;
        let states =
            std::iter::successors(Some(0u32), |old| Some(old.wrapping_mul(5).wrapping_add(1)));
        assert_eq!(sorted(issued.read()?), sorted(states.take(THREADS).collect()));

        let mut table = gpu.zeroed::<u32>(4)?;
        duplicate_key::insert(grid, &numbers(gpu, |i| i % 3 * 4 + 1)?, &mut table)?;
        assert_eq!(sorted(table.read()?), [0, 1, 5, 9]);

        let (mut at, mut children) = (gpu.zeroed::<u32>(THREADS)?, gpu.zeroed::<u32>(1)?);
        atomic_in_cas::descend(grid, &mut at, &mut children, &mut gpu.upload(&[1])?)?;
        assert_eq!(at.read()?, [children.read()?[0]; THREADS]);
        Ok(())
    });
}

#[test]
fn threads_see_what_they_should() {
    everywhere(|gpu| {
        let (grid, ids) = (gpu.threads(THREADS), numbers(gpu, |i| i + 5)?);
        let (floats, mut out) = (numbers(gpu, |i| i as f32)?, gpu.zeroed::<u32>(THREADS)?);
        let [mut first, mut second] = [gpu.zeroed::<f32>(THREADS)?, gpu.zeroed(THREADS)?];
        data_race::swap_pairs(grid, &floats, &mut first)?;
        divergent_barrier::swap_pairs(grid, &floats, &mut second)?;
        let swapped = Vec::from_iter((0..128).map(|i| (i ^ 1) as f32));
        assert_eq!([first.read()?, second.read()?], [&swapped[..]; 2]);

        relaxed_publish::rebase(grid, &ids, &mut out, &mut gpu.zeroed(1)?)?;
        assert_eq!(out.read()?, Vec::from_iter(0..128));
        minimum_from_zero::lowest(grid, &ids, &mut out)?;
        assert_eq!(out.read()?, [[5; 64], [69; 64]].concat());
        unproven_access::invert(grid, &numbers(gpu, |i| 127 - i)?, &mut out)?;
        assert_eq!(out.read()?, Vec::from_iter((0..128).rev()));

        let (details, mut winners) = (numbers(gpu, |i| [i as f32; 3])?, gpu.zeroed(2)?);
        torn_payload::pick(grid, &numbers(gpu, |i| i % 50)?, &details, &mut winners)?;
        assert_eq!(winners.read()?, [[49.0; 3], [99.0; 3]]);

        let mut image = gpu.zeroed::<u32>(32)?;
        possible_race::paint(gpu.threads((3, 8)), &mut image, 3, 4, 7)?;
        assert_eq!(image.read()?, [7, 7, 7, 0].repeat(8));
        Ok(())
    });
}

#[test]
fn subgroups_give_the_right_sums_or_refuse() {
    everywhere(|gpu| {
        let Some(sizes) = gpu.subgroup_sizes() else {
            assert!(!gpu.has(Feature::Subgroups));
            return Ok(());
        };
        let (grid, mut bins) = (gpu.threads(THREADS), gpu.zeroed::<u32>(3)?);
        subgroup_leader::count(
            grid,
            &numbers(gpu, |i| if i < 64 { i % 2 } else { 2 })?,
            &mut bins,
        )?;
        assert_eq!(bins.read()?, [32, 32, 64]);

        let mut sums = gpu.zeroed::<f32>(THREADS)?;
        match subgroup_size::sum(grid, &numbers(gpu, |_| 1.0)?, &mut sums) {
            Ok(()) => assert!(*sizes.end() >= 32 && sums.read()? == [32.0; THREADS]),
            Err(error @ Error::Unsupported { .. }) => {
                assert!(*sizes.start() < 32 && !gpu.is_simulator());
                assert!(
                    error.to_string().contains("needs subgroups of 32 to 128 lanes"),
                    "{error}"
                );
            }
            Err(error) => return Err(error),
        }
        Ok(())
    });
}
