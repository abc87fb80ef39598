use std::task::{Context, Waker};
use std::time::Duration;

use laneguard::prelude::*;
use laneguard::{Error, texture};

use super::{Outcome, add, hardware, increase, numbers};

#[kernel(workgroup_size = 64)]
fn churn(t: Thread, rounds: u32, cells: &mut [u32]) {
    let mut x = cells[t.global_index()];
    for _ in 0..rounds {
        x = (x ^ (x >> 7)).wrapping_mul(747_796_405).wrapping_add(1);
    }
    cells[t.global_index()] = x;
}

/// Queues ever more work until `check` finds the device still busy with it.
fn while_busy(gpu: &Gpu, check: impl Fn(&Buffer<u32>) -> bool) -> Result<Buffer<u32>, Error> {
    for threads in (10..24).map(|power| 1 << power) {
        let mut cells = gpu.zeroed::<u32>(threads)?;
        churn(gpu.threads(threads), 20_000, &mut cells)?;
        if check(&cells) {
            return Ok(cells);
        }
    }
    panic!("the device was never found busy");
}

fn churned() -> u32 {
    (0..20_000).fold(0, |x, _| (x ^ (x >> 7)).wrapping_mul(747_796_405).wrapping_add(1))
}

#[test]
fn a_wait_that_times_out_leaves_the_work_running() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let timed_out = |_: &_| matches!(gpu.wait_timeout(Duration::ZERO), Err(Error::Timeout { .. }));
    let cells = while_busy(&gpu, timed_out)?;
    gpu.wait_timeout(Duration::MAX)?;
    assert_eq!(cells.read()?.pop(), Some(churned()));
    Ok(())
}

#[test]
fn a_future_does_not_block_and_may_be_dropped_unfinished() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let cells = while_busy(&gpu, |cells| {
        std::pin::pin!(cells.read_async())
            .poll(&mut Context::from_waker(Waker::noop()))
            .is_pending()
    })?;
    assert_eq!(pollster::block_on(cells.read_async())?.pop(), Some(churned()));
    Ok(())
}

#[test]
fn the_async_forms_need_no_polling_and_can_move_between_threads() -> Outcome {
    let program = async {
        let gpu = Gpu::new_async().await?;
        let profiler = gpu.profiler()?;
        let mut cells = gpu.upload_async(&vec![1u32; 6 << 20]).await?;
        increase(gpu.threads(2), 1, &mut cells)?;
        gpu.wait_async().await?;
        assert!(cells.read_async().await? == [vec![2; 64], vec![1; (6 << 20) - 64]].concat());
        assert_eq!(profiler.finish_async().await?.kernels().len(), 1);

        let mut image = gpu.texture::<texture::R32Uint>(2, 1)?;
        image.write_async(&[4, 5]).await?;
        assert_eq!(image.read_async().await?, [4, 5]);
        assert_eq!(gpu.append_buffer::<u32>(1)?.len_async().await?, 0);

        let mut short = gpu.zeroed::<u32>(1)?;
        add(gpu.threads(2), 1, &gpu.upload(&numbers(2))?, &mut short)?;
        assert!(matches!(short.read_into_async(&mut [0]).await, Err(Error::Panic { .. })));
        Ok(())
    };
    std::thread::spawn(|| pollster::block_on(program)).join().unwrap()
}

#[test]
fn a_wait_that_times_out_still_reports_an_earlier_failure() -> Outcome {
    let Some(gpu) = hardware()? else { return Ok(()) };
    let (input, mut short) = (gpu.upload(&numbers(2))?, gpu.zeroed::<u32>(1)?);
    add(gpu.threads(2), 1, &input, &mut short)?;
    input.read()?;
    churn(gpu.threads(4096), 20_000, &mut gpu.zeroed(4096)?)?;
    assert!(matches!(gpu.wait_timeout(Duration::ZERO), Err(Error::Panic { .. })));
    gpu.wait()
}
