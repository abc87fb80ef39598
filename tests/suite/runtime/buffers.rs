use std::fmt::Debug;

use laneguard::bytemuck::{self, Pod};
use laneguard::prelude::*;
use laneguard::{BufferView, BufferViewMut, Error, Grid, texture};

use super::{Outcome, add, assert_says, devices, numbers};

/// A fixed stream of numbers with no pattern that a wrong offset could hide in.
struct Noise(u64);

impl Noise {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }

    fn items<T: Pod>(&mut self, len: usize) -> Vec<T> {
        let mut items = vec![T::zeroed(); len];
        bytemuck::cast_slice_mut(&mut items).fill_with(|| self.below(256) as u8);
        items
    }
}

fn act_like_a_vec<T: Pod + PartialEq + Debug>(gpu: &Gpu) -> Outcome {
    const LEN: usize = 301;
    let mut noise = Noise(size_of::<T>() as u64);
    let (mut model, source_model) = (noise.items::<T>(LEN), noise.items::<T>(LEN));
    let (mut buffer, source) = (gpu.upload(&model)?, gpu.upload(&source_model)?);
    for step in 0..60 {
        let len = noise.below(if step % 3 == 0 { 4 } else { LEN });
        let [to, from] = [(); 2].map(|()| noise.below(LEN - len + 1)).map(|at| at..at + len);
        let (mut view, part) = (buffer.slice_mut(to.clone())?, &mut model[to]);
        match noise.below(4) {
            0 => {
                part.copy_from_slice(&noise.items(len));
                view.write(part)?;
            }
            1 => {
                part.copy_from_slice(&source_model[from.clone()]);
                view.copy_from(&source.slice(from.clone())?)?;
            }
            choice => {
                let value = if choice == 2 { T::zeroed() } else { noise.items(1)[0] };
                part.fill(value);
                view.fill(value)?;
            }
        }
        if step % 4 == 0 {
            assert_eq!(buffer.slice(from.clone())?.read()?, model[from], "step {step}");
            assert_eq!(buffer.read()?, model, "step {step}");
        }
    }
    assert_eq!(buffer.read()?, model);
    Ok(())
}

#[test]
fn writes_fills_and_copies_of_any_element_size_act_as_on_a_vec() -> Outcome {
    for gpu in devices()? {
        act_like_a_vec::<u8>(&gpu)?;
        act_like_a_vec::<u16>(&gpu)?;
        act_like_a_vec::<[u8; 3]>(&gpu)?;
        act_like_a_vec::<u32>(&gpu)?;
        act_like_a_vec::<[u16; 3]>(&gpu)?;
        act_like_a_vec::<[u32; 3]>(&gpu)?;
    }
    Ok(())
}

#[test]
fn transfers_of_many_chunks_keep_every_byte_at_odd_offsets() -> Outcome {
    let gpu = Gpu::new()?;
    let data = Noise(1).items::<u8>(4099).repeat(9000);
    let mut buffer = gpu.zeroed::<u8>(data.len() + 6)?;
    buffer.fill(9)?;
    buffer.slice_mut(3..3 + data.len())?.write(&data)?;
    assert!(buffer.read()? == [&[9; 3], &data[..], &[9; 3]].concat());
    assert!(buffer.slice(5..data.len())?.read()? == data[2..data.len() - 3]);
    assert!(buffer.slice(3..3 + data.len())?.to_buffer()?.read()? == data);

    let mut triples = gpu.zeroed::<[u8; 3]>(6_000_001)?;
    triples.fill([1, 2, 3])?;
    assert!(triples.read()?.as_flattened() == [1, 2, 3].repeat(6_000_001));
    Ok(())
}

#[test]
fn a_kernel_sees_only_its_view() -> Outcome {
    for gpu in devices()? {
        let input = gpu.upload(&numbers(1000))?;
        for (from, to, len) in
            [(0, 1, 5), (63, 64, 70), (301, 77, 2), (999, 999, 1), (1000, 1000, 0)]
        {
            let mut output = gpu.zeroed::<u32>(1000)?;
            add(
                gpu.threads(200),
                1,
                &input.slice(from..from + len)?,
                &mut output.slice_mut(to..)?,
            )?;
            let mut expected = vec![0; 1000];
            (0..len).for_each(|i| expected[to + i] = (from + i + 1) as u32);
            assert_eq!(output.read()?, expected);
        }
    }
    Ok(())
}

#[kernel(workgroup_size = 32)]
fn sum_triples(t: Thread, triples: &[[u32; 3]], sums: &mut [u8]) {
    let i = t.global_index();
    if i < sums.len() {
        sums[i] = (triples[i][0] + triples[i][1] + triples[i][2]) as u8;
    }
}

#[test]
fn views_of_wide_and_narrow_elements_start_anywhere() -> Outcome {
    for gpu in devices()? {
        let triples = gpu.upload(&(0..150).map(|i| [i, 1, 2]).collect::<Vec<[u32; 3]>>())?;
        for start in [0, 1, 22, 65, 147] {
            let mut sums = gpu.upload(&[255u8; 301])?;
            let (from, to) = (start..start + 3, 2 * start + 1..2 * start + 4);
            sum_triples(gpu.threads(3), &triples.slice(from)?, &mut sums.slice_mut(to.clone())?)?;
            let mut expected = [255; 301];
            expected[to].copy_from_slice(&[3, 4, 5].map(|n| start as u8 + n));
            assert_eq!(sums.read()?, expected);
        }
    }
    Ok(())
}

#[test]
fn empty_buffers_and_elements_of_no_size_are_fine() -> Outcome {
    let gpu = Gpu::new()?;
    let mut empty = gpu.upload::<u32>(&[])?;
    empty.fill(1)?;
    add(gpu.threads(1), 1, &empty.to_buffer()?, &mut empty)?;
    assert_eq!(empty.read()?, []);
    assert_eq!(gpu.upload(&[(); 3])?.read()?.len(), 3);
    Ok(())
}

#[test]
fn wrong_lengths_and_ranges_are_errors_that_change_nothing() -> Outcome {
    let gpu = Gpu::new()?;
    let mut buffer = gpu.upload(&[1u32, 2, 3])?;
    for result in
        [buffer.write(&[0; 5]), buffer.read_into(&mut [0; 5]), buffer.copy_from(&gpu.zeroed(5)?)]
    {
        assert!(matches!(result, Err(Error::Length { expected: 3, actual: 5, .. })), "{result:?}");
    }
    assert_says(&buffer.slice(2..4).unwrap_err(), &["2..4", "length 3"]);
    assert!(matches!(buffer.slice_mut(4..), Err(Error::Range { .. })));
    assert!(matches!(buffer.slice(..=usize::MAX), Err(Error::Range { .. })));
    assert_eq!(buffer.slice(1..)?.slice(1..=1)?.read()?, [3]);
    assert_eq!(buffer.read()?, [1, 2, 3]);
    Ok(())
}

#[test]
fn a_cast_keeps_the_bits() -> Outcome {
    let gpu = Gpu::new()?;
    let (ones, mut next) = (gpu.upload(&[1.0f32])?, gpu.zeroed::<f32>(1)?);
    add(gpu.threads(1), 1, ones.cast(), next.cast_mut())?;
    assert_eq!(next.read()?, [1.0f32.next_up()]);
    Ok(())
}

#[test]
fn dropping_frees_memory_and_scratch_is_reused() -> Outcome {
    let gpu = Gpu::new()?;
    let buffer = gpu.zeroed::<u32>(1000)?;
    assert_eq!(gpu.memory_in_use(), 4000);
    drop(buffer);
    assert_eq!(gpu.memory_in_use(), 0);

    gpu.scratch::<u32>(1000)?.fill(7)?;
    let pooled = gpu.memory_in_use();
    let (again, other) = (gpu.scratch::<u32>(990)?, gpu.scratch::<u32>(990)?);
    assert_eq!(gpu.memory_in_use(), 2 * pooled);
    assert_eq!((again.read()?, other.len()), (vec![7; 990], 990));
    Ok(())
}

const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(Gpu, Error, Grid<'_, 1>, Texture<texture::R32Uint>)>();
    shareable::<(Buffer<u8>, AppendBuffer<u8>, BufferView<'_, u8>, BufferViewMut<'_, u8>)>();
};
