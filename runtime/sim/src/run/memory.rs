//! Binds memory, and loads from it and stores to it. Out of bounds, both do nothing.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use half::f16;
use laneguard_interface::Channel;

use super::registers::{Active, Registers};
use crate::binding::Words;
use crate::code::{Address, Code, Reg, Space};
use crate::{Binding, Error, Texture};

/// The words of a memory, as one workgroup sees them.
#[derive(Clone)]
pub(super) enum Store<'a> {
    Constant(&'a [u32]),
    /// Atomic even for plain accesses, so that a shader's race is not one in Rust.
    Device(&'a [AtomicU32]),
    Workgroup(Box<[u32]>),
}

#[derive(Clone)]
pub(super) struct Bound<'a> {
    pub store: Store<'a>,
    pub texture: Option<Texture>,
    /// How many words, texels or packed bytes it has.
    pub locations: usize,
}

/// Finds the words of each of the code's memories.
pub(super) fn bind<'a>(
    code: &Code,
    bindings: &'a mut [Binding<'_>],
) -> Result<Box<[Bound<'a>]>, Error> {
    let mut bindings: Vec<_> = bindings.iter_mut().collect();
    let mut bound = Vec::new();
    for memory in &code.memories {
        if let (Space::Workgroup, Some(layout)) = (memory.space, &memory.layout) {
            let store = Store::Workgroup(vec![0; layout.size as usize].into());
            bound.push(Bound { store, texture: None, locations: layout.size as usize });
            continue;
        }
        let refuse = |problem| Err(Error::Binding { variable: memory.name.clone(), problem });
        let Some(position) = bindings.iter().position(|b| Some(b.slot) == memory.slot) else {
            return refuse("is missing");
        };
        let binding = bindings.swap_remove(position);
        let store = match (&mut binding.words, memory.writable) {
            (Words::Read(_), true) => return refuse("is read-only, but the shader may write it"),
            (Words::Read(words), false) => Store::Constant(words),
            (Words::ReadWrite(words), false) => Store::Constant(words),
            (Words::ReadWrite(words), true) => Store::Device(as_atomics(words)),
        };
        let fills = |texture: Texture| {
            let texels = texture.texels_before(texture.levels);
            texels.checked_mul(texture.format.words() as u64) == Some(store.len() as u64)
        };
        match (binding.texture, memory.space == Space::Texture) {
            _ if store.len() >= 1 << 31 => return refuse("has 2^31 words or more"),
            (None, true) => return refuse("is a buffer, not a texture"),
            (Some(_), false) => return refuse("is a texture, not a buffer"),
            (Some(texture), true) if !fills(texture) => {
                return refuse("has the wrong number of words for its size and format");
            }
            (texture, _) => {
                let words = store.len() / texture.map_or(1, |texture| texture.format.words());
                let locations = if memory.packed { words.saturating_mul(4) } else { words };
                bound.push(Bound { store, texture, locations });
            }
        }
    }
    Ok(bound.into())
}

fn as_atomics(words: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: `AtomicU32` has the size and bit validity of `u32`, the alignment is checked above,
    // and the exclusive borrow rules out other accesses for as long as the result lives.
    unsafe { std::slice::from_raw_parts(words.as_mut_ptr().cast(), words.len()) }
}

/// Runs `$body` with each active thread's `$lane` and `$address`.
macro_rules! for_addresses {
    ($registers:expr, $at:expr, $active:expr, |$lane:ident, $address:ident| $body:expr) => {{
        let (indices, offset) = (&*$registers.all[$at.index].row, $at.offset);
        if $active.is_contiguous() {
            let (mut $lane, end) = ($active.start, $active.end);
            assert!(end <= indices.len());
            while $lane < end {
                let $address = (indices[$lane] as u64 + offset as u64) as usize;
                $body;
                $lane += 1;
            }
        } else {
            let mut i = 0;
            while i < $active.count {
                let $lane = $active.lanes[i] as usize;
                let $address = (indices[$lane] as u64 + offset as u64) as usize;
                $body;
                i += 1;
            }
        }
    }};
}
pub(super) use for_addresses;

impl Address {
    #[inline(always)]
    pub(super) fn of(&self, registers: &Registers, lane: usize) -> usize {
        (registers.get(self.index, lane) as u64 + self.offset as u64) as usize
    }
}

impl Store<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Constant(words) => words.len(),
            Self::Device(words) => words.len(),
            Self::Workgroup(words) => words.len(),
        }
    }

    pub fn get(&self, address: usize) -> u32 {
        match self {
            Self::Constant(words) if address < words.len() => words[address],
            Self::Device(words) if address < words.len() => words[address].load(Relaxed),
            Self::Workgroup(words) if address < words.len() => words[address],
            _ => 0,
        }
    }

    pub fn set(&mut self, address: usize, word: u32) {
        match self {
            Self::Device(words) if address < words.len() => words[address].store(word, Relaxed),
            Self::Workgroup(words) if address < words.len() => words[address] = word,
            _ => {}
        }
    }

    pub fn load(&self, registers: &mut Registers, to: Reg, at: Address, active: &Active<'_>) {
        if registers.all[at.index].uniform || active.count == 1 {
            return registers.set(to, self.get(at.of(registers, active.start)), active);
        }
        let mut taken = registers.take(to, active.exclusive);
        let (row, len) = (&mut taken[..active.end], self.len());
        let mut gather = |words: &[u32]| {
            let len = words.len();
            for_addresses!(registers, at, active, |lane, address| {
                row[lane] = if address < len { words[address] } else { 0 }
            });
        };
        match self {
            Self::Constant(words) => gather(words),
            Self::Workgroup(words) => gather(words),
            Self::Device(words) => for_addresses!(registers, at, active, |lane, address| {
                row[lane] = if address < len { words[address].load(Relaxed) } else { 0 }
            }),
        }
        registers.put(to, taken);
    }

    pub fn store(
        &mut self,
        registers: &mut Registers,
        at: Address,
        from: Reg,
        active: &Active<'_>,
    ) {
        if registers.all[at.index].uniform || active.count == 1 {
            let lane = active.end - 1;
            return self.set(at.of(registers, lane), registers.get(from, lane));
        }
        registers.spread(from);
        let (row, len) = (&registers.all[from].row[..active.end], self.len());
        match self {
            Self::Constant(_) => {}
            Self::Workgroup(words) => for_addresses!(registers, at, active, |lane, address| {
                if address < len {
                    words[address] = row[lane];
                }
            }),
            Self::Device(words) => for_addresses!(registers, at, active, |lane, address| {
                if address < len {
                    words[address].store(row[lane], Relaxed);
                }
            }),
        }
    }
}

impl Bound<'_> {
    pub fn load_texels(
        &self,
        registers: &mut Registers,
        to: [Reg; 4],
        (at, level): (Address, Reg),
        active: &Active<'_>,
    ) {
        let Some(texture @ Texture { format, .. }) = self.texture else { return };
        let (stored, count) = format.channels();
        for (channel, to) in to.into_iter().enumerate() {
            let mut row = registers.take(to, active.exclusive);
            for &lane in active.lanes {
                let before = texture.texels_before(registers.get(level, lane as usize)) as usize;
                let texel = at.of(registers, lane as usize).saturating_add(before);
                let first = texel.saturating_mul(format.words());
                let bit = channel * stored.bits();
                let bits = self.store.get(first.saturating_add(bit / 32)) >> (bit % 32);
                row[lane as usize] = match stored {
                    // A channel that the format lacks is 0, or 1 if it is alpha.
                    Channel::Uint32 | Channel::Sint32 if channel >= count => {
                        u32::from(channel == 3)
                    }
                    _ if channel >= count => f32::from(channel == 3).to_bits(),
                    Channel::Srgb8 if channel < 3 => {
                        linear(f32::from(bits as u8) / 255.0).to_bits()
                    }
                    Channel::Unorm8 | Channel::Srgb8 => (f32::from(bits as u8) / 255.0).to_bits(),
                    Channel::Float16 => f16::from_bits(bits as u16).to_f32().to_bits(),
                    Channel::Float32 | Channel::Uint32 | Channel::Sint32 => bits,
                };
            }
            registers.put(to, row);
        }
    }

    pub fn store_texels(
        &mut self,
        registers: &Registers,
        at: Address,
        from: [Reg; 4],
        active: &Active<'_>,
    ) {
        let Some(Texture { format, .. }) = self.texture else { return };
        for &lane in active.lanes {
            let first = at.of(registers, lane as usize).saturating_mul(format.words());
            let bits = |channel: usize| registers.get(from[channel], lane as usize);
            let byte = |channel| (f32::from_bits(bits(channel)) * 255.0 + 0.5) as u8 as u32;
            let half = |channel| f16::from_f32(f32::from_bits(bits(channel))).to_bits() as u32;
            for i in 0..format.words() {
                let word = match format.channels().0 {
                    Channel::Unorm8 | Channel::Srgb8 => {
                        byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24
                    }
                    Channel::Float16 => half(2 * i) | half(2 * i + 1) << 16,
                    Channel::Float32 | Channel::Uint32 | Channel::Sint32 => bits(i),
                };
                self.store.set(first.saturating_add(i), word);
            }
        }
    }
}

/// The light that a number in sRGB stands for.
fn linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
