//! Each failure comes back as an error, and leaves the device usable.

use laneguard::prelude::*;
use laneguard::{Error, algo};
use wasm_bindgen::prelude::*;

use crate::Device;
use crate::launches::{add, multiples};

async fn assert_still_works(gpu: &Gpu) -> Result<(), Error> {
    let mut values = gpu.upload(&[1, 2])?;
    add(gpu.threads(2), 1, &mut values)?;
    assert_eq!(values.read_async().await?, [2, 3]);
    Ok(())
}

#[wasm_bindgen]
pub async fn test_blocking_calls(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let (values, list) = (gpu.upload(&[1u32, 2])?, gpu.append_buffer::<u32>(4)?);
    let calls = [
        ("read_async", values.read().map(drop)),
        ("wait_async", gpu.wait()),
        ("len_async", list.len().map(drop)),
        ("sum_async", algo::sum(&values).map(drop)),
        ("min_async", algo::min(&values).map(drop)),
        ("max_async", algo::max(&values).map(drop)),
        ("argmin_async", algo::argmin(&values).map(drop)),
        ("argmax_async", algo::argmax(&values).map(drop)),
        ("offsets_async", algo::offsets(&values).map(drop)),
        ("scan_total_async", algo::exclusive_scan_total(&values, &mut gpu.zeroed(2)?).map(drop)),
        ("map_entries_async", algo::map_entries(&gpu.zeroed(2)?).map(drop)),
        ("wide_map_entries_async", algo::wide_map_entries(&gpu.zeroed(2)?).map(drop)),
        ("read_into_async", values.read_into(&mut [0; 2])),
    ];
    for (instead, result) in calls {
        match device {
            // The simulator has nothing to wait for.
            Device::Fallback => result?,
            _ => assert!(result.unwrap_err().to_string().contains(instead), "{instead}"),
        }
    }
    if device != Device::Fallback {
        assert!(Gpu::new().unwrap_err().to_string().contains("new_async"));
    }
    assert_still_works(&gpu).await?;
    Ok(())
}

#[kernel(workgroup_size = 64)]
fn look_up(t: Thread, table: &[u32], keys: &mut [u32]) {
    if let Some(key) = keys.get_mut(t.global_index()) {
        assert!(*key != 13, "{} is unlucky", *key);
        *key = table[*key as usize];
    }
}

#[wasm_bindgen]
pub async fn test_panics(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    for (key, message) in [(13, "13 is unlucky"), (7, "the len is 2 but the index is 7")] {
        let mut keys = gpu.upload(&[0, key, 1])?;
        look_up(gpu.threads(3), &gpu.upload(&[5, 6])?, &mut keys)?;
        let error = keys.read_async().await.unwrap_err();
        assert!(matches!(error, Error::Panic { thread: 1, .. }), "{error:?}");
        assert!(error.to_string().contains(message), "{error}");
        assert_still_works(&gpu).await?;
    }
    look_up(gpu.threads(1), &gpu.zeroed(1)?, &mut gpu.upload(&[13])?)?;
    assert!(matches!(gpu.wait_async().await, Err(Error::Panic { .. })));
    Ok(())
}

#[wasm_bindgen]
pub async fn test_overflows(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut found = gpu.append_buffer(10)?;
    multiples(gpu.threads(100), 2, 100, &mut found)?;
    let result = found.read_async().await;
    assert!(matches!(result, Err(Error::Overflow { needed: 50, .. })), "{result:?}");
    assert_still_works(&gpu).await?;
    Ok(())
}

#[wasm_bindgen]
pub async fn test_false_facts(device: Device) -> Result<(), JsError> {
    let gpu = device.open().await?;
    let mut output = gpu.zeroed::<u32>(3)?;
    let result =
        match algo::scatter(&gpu.upload(&[1, 2, 3])?, &gpu.upload(&[2, 0, 2])?, &mut output) {
            Ok(()) => gpu.wait_async().await,
            refused => refused,
        };
    assert!(matches!(result, Err(Error::FalseFact { .. })), "{result:?}");
    assert_still_works(&gpu).await?;
    Ok(())
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(unproven_access, reason = "the race is to be found when it runs")]
fn mark(t: Thread, places: &[u32], marks: &mut [u32]) {
    if let Some(&place) = places.get(t.global_index()) {
        marks[place as usize] = t.global_index() as u32;
    }
}

#[wasm_bindgen]
pub async fn test_races(device: Device) -> Result<(), JsError> {
    let gpu = device.builder().detect_races(true).build_async().await?;
    mark(gpu.threads(3), &gpu.upload(&[2, 0, 1])?, &mut gpu.zeroed(3)?)?;
    gpu.wait_async().await?;
    mark(gpu.threads(3), &gpu.upload(&[2, 0, 2])?, &mut gpu.zeroed(3)?)?;
    let result = gpu.wait_async().await;
    assert!(matches!(result, Err(Error::Race { index: 2, .. })), "{result:?}");
    Ok(())
}

#[wasm_bindgen]
pub async fn test_memory_limits(device: Device) -> Result<(), JsError> {
    let gpu = device.builder().memory_limit(1 << 20).build_async().await?;
    assert!(matches!(gpu.zeroed::<u32>(1 << 20), Err(Error::OutOfMemory { .. })));
    assert_still_works(&gpu).await?;
    Ok(())
}
