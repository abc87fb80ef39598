use laneguard::{Error, algo};

use super::{Outcome, assert_same, at_all_lengths, devices, random, random_as};

#[test]
fn pairs_sort_stably() -> Outcome {
    at_all_lengths(|gpu, len| {
        // Many ties, among them the key that pads a tile.
        let keys =
            random_as(len, 1, |word| if word % 5 == 0 { u32::MAX } else { word & 0x8301_1083 });
        let mut order: Vec<u32> = (0..len as u32).collect();
        let (mut sorted, mut values) = (gpu.upload(&keys)?, gpu.upload(&order)?);
        algo::sort_pairs(&mut sorted, &mut values)?;
        order.sort_by_key(|&i| keys[i as usize]);
        assert_same(gpu, &values.read()?, &order);
        assert_same(
            gpu,
            &sorted.read()?,
            &order.iter().map(|&i| keys[i as usize]).collect::<Vec<_>>(),
        );
        Ok(())
    })
}

#[test]
fn each_type_sorts_by_its_own_order() -> Outcome {
    for gpu in devices() {
        let mut words = random(7_000, 2);
        words.extend([0.0, -0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::MIN].map(f32::to_bits));
        let mut buffer = gpu.upload(&words)?;
        algo::sort(buffer.cast_mut::<f32>())?;
        words.sort_by(|&a, &b| f32::from_bits(a).total_cmp(&f32::from_bits(b)));
        assert_same(gpu, &buffer.read()?, &words);
        algo::sort(buffer.cast_mut::<i32>())?;
        words.sort_by_key(|&word| word as i32);
        assert_same(gpu, &buffer.read()?, &words);
        algo::sort(&mut buffer)?;
        words.sort();
        assert_same(gpu, &buffer.read()?, &words);
    }
    Ok(())
}

#[test]
fn a_sort_keeps_to_its_view() -> Outcome {
    let gpu = &devices()[0];
    let mut keys = gpu.upload(&[9, 8, -7, 6, 5])?;
    algo::sort(&mut *keys.slice_mut(1..4)?)?;
    assert_eq!(keys.read()?, [9, -7, 6, 8, 5]);
    let short = algo::sort_pairs(&mut keys, &mut gpu.zeroed::<f32>(4)?);
    assert!(matches!(short, Err(Error::Length { .. })));
    Ok(())
}

/// Longer inputs scan their table of counts, and the longest have longer tiles.
#[test]
fn long_pairs_sort_stably() -> Outcome {
    let gpu = &devices()[0];
    for len in if gpu.is_simulator() { vec![320_001] } else { vec![320_001, (1 << 21) + 5] } {
        let keys = random_as(len, 3, |word| (word & 0x8301_1083) as i32);
        let mut order: Vec<u32> = (0..len as u32).collect();
        let mut values = gpu.upload(&order)?;
        algo::sort_pairs(&mut gpu.upload(&keys)?, &mut values)?;
        order.sort_by_key(|&i| keys[i as usize]);
        assert_same(gpu, &values.read()?, &order);
    }
    Ok(())
}
