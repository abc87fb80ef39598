use bytemuck::Pod;
use laneguard::{Error, Gpu, algo};

use super::{Outcome, assert_same, at_some_lengths, devices, list_of, random, random_as};

#[test]
fn a_scatter_undoes_a_gather() -> Outcome {
    fn check<T: Pod + PartialEq + std::fmt::Debug>(gpu: &Gpu, items: &[T]) -> Outcome {
        let mut order = Vec::from_iter(0..items.len() as u32);
        fastrand::Rng::with_seed(1).shuffle(&mut order);
        let (indices, mut there, mut back) =
            (gpu.upload(&order)?, gpu.zeroed(items.len())?, gpu.zeroed(items.len())?);
        algo::gather(&gpu.upload(items)?, &indices, &mut there)?;
        assert_same(gpu, &there.read()?, &Vec::from_iter(order.iter().map(|&i| items[i as usize])));
        algo::scatter(&there, &indices, &mut back)?;
        assert_same(gpu, &back.read()?, items);
        Ok(())
    }
    at_some_lengths(|gpu, len, seed| {
        check(gpu, &random_as(len, seed, |word| [word, !word, 5]))?;
        check(gpu, &random_as(len, seed, |word| word as u16))
    })
}

#[test]
fn wrong_indices_are_errors() -> Outcome {
    let gpu = Gpu::new()?;
    let (input, output) = (gpu.upload(&[[1.0f32; 2]; 2])?, || gpu.zeroed(2));
    let far = gpu.upload(&[0, 1 << 31])?;
    let says = |result: Outcome| result.and_then(|()| gpu.wait()).unwrap_err().to_string();
    assert!(says(algo::gather(&input, &far, &mut output()?)).contains("only 2 elements"));
    assert!(says(algo::scatter(&input, &far, &mut output()?)).contains("only 2 elements"));
    assert!(says(algo::scatter(&input, &gpu.upload(&[1, 1])?, &mut output()?)).contains("repeats"));
    assert!(says(algo::scatter_add(&far, &far, &mut gpu.zeroed(2)?)).contains("only 2 elements"));
    assert!(matches!(algo::gather(&input, &far, &mut gpu.zeroed(3)?), Err(Error::Length { .. })));
    Ok(())
}

#[test]
fn a_partition_keeps_both_orders() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let (items, flags) = (random(len, seed), random_as(len, 9, |word| word % 3));
        let (mut kept, mut rest) = (gpu.append_buffer(len)?, gpu.append_buffer(len)?);
        algo::partition(&gpu.upload(&items)?, &gpu.upload(&flags)?, &mut kept, &mut rest)?;
        let with = |is_kept: bool| {
            Vec::from_iter((0..len).filter(|&i| (flags[i] != 0) == is_kept).map(|i| items[i]))
        };
        assert_same(gpu, &kept.read()?, &with(true));
        assert_same(gpu, &rest.read()?, &with(false));
        Ok(())
    })
}

#[test]
fn scattered_terms_add_up() -> Outcome {
    at_some_lengths(|gpu, len, seed| {
        let mut expected = vec![0.5f32; 1 + len / 9];
        let (terms, places) = (
            random_as(len, seed, |word| (word % 64) as f32),
            random_as(len, 9, |word| word % expected.len() as u32),
        );
        let mut sums = gpu.upload(&expected)?;
        algo::scatter_add(&gpu.upload(&terms)?, &gpu.upload(&places)?, &mut sums)?;
        places.iter().zip(terms).for_each(|(&place, term)| expected[place as usize] += term);
        assert_same(gpu, &sums.read()?, &expected);
        Ok(())
    })?;
    let (gpu, mut sums) = (&devices()[0], devices()[0].zeroed(4)?);
    algo::scatter_add(&list_of(gpu, &[5, 6, 7], 9)?, &list_of(gpu, &[2, 0, 2], 9)?, &mut sums)?;
    assert_eq!(sums.read()?, [6, 0, 12, 0]);
    Ok(())
}

#[test]
fn scattered_floats_give_the_same_bits_under_every_schedule() -> Outcome {
    let terms =
        random_as(1500, 1, |word| (word as f32).powi(3) * if word % 2 == 0 { 1.0 } else { -1.0 });
    // Without subgroups, as another size of subgroup is another device.
    let bits = |seed| {
        let builder = Gpu::builder().backend(laneguard::Backend::Simulator).seed(seed);
        let gpu = builder.without(laneguard::Feature::Subgroups).build()?;
        let mut sums = gpu.zeroed(3)?;
        algo::scatter_add(
            &gpu.upload(&terms)?,
            &gpu.upload(&random_as(1500, 2, |word| word % 3))?,
            &mut sums,
        )?;
        sums.cast::<u32>().read()
    };
    assert_eq!(bits(1)?, bits(2)?);
    Ok(())
}
