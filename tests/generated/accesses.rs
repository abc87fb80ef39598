//! Runs the kernels whose checks often fail. A thread must panic where the host does, with the same
//! message, and leave exactly the writes that came before.

use crate::panics::{self, Panic};
use laneguard::{Buffer, Error, Gpu, Grid};

const THREADS: usize = 4;
const LAUNCHES: u32 = 12;

type OnHost = fn(u32, [u32; 2], &[u32], &[[u32; 2]], &mut [u32]);
type OnDevice = fn(
    Grid<'_, 1>,
    [u32; 2],
    &Buffer<u32>,
    &Buffer<[u32; 2]>,
    &mut Buffer<u32>,
    usize,
) -> Result<(), Error>;

pub struct Accesses {
    pub on_host: OnHost,
    pub on_device: OnDevice,
}

#[derive(Debug)]
struct Case {
    counts: [u32; 2],
    xs: Vec<u32>,
    pairs: Vec<[u32; 2]>,
    width: usize,
}

impl Case {
    /// The first have room to spare, so that their shaders lack checks which the later ones need.
    fn new(number: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(number.into());
        let mut len = || if number < 2 { 70 } else { random.usize(1..60 - 3 * number as usize) };
        let (xs, pairs, width) = (len(), len(), len());
        Self {
            counts: [random.u32(..14), random.u32(..14)],
            xs: (0..xs).map(|_| random.u32(1..20)).collect(),
            pairs: (0..pairs).map(|_| [random.u32(..), random.u32(..9)]).collect(),
            width,
        }
    }
}

impl Accesses {
    pub fn check(&self, gpu: &Gpu) -> Result<(), Box<dyn std::error::Error>> {
        for case in (0..LAUNCHES).map(Case::new) {
            let Case { counts, ref xs, ref pairs, width } = case;
            let mut expected = vec![7; THREADS * width];
            let mut out = gpu.upload(&expected)?;
            let on_host =
                |(row, thread)| panics::on_host(|| (self.on_host)(thread, counts, xs, pairs, row));
            let endings: Vec<Option<Panic>> =
                expected.chunks_mut(width).zip(0..).map(on_host).collect();

            let (xs, pairs) = (gpu.upload(xs)?, gpu.upload(pairs)?);
            (self.on_device)(gpu.threads(THREADS), counts, &xs, &pairs, &mut out, width)?;
            let (ending, found) = (panics::on_device(gpu)?, out.read()?);
            let ends_alike = match &ending {
                Some((thread, panic)) => endings[*thread].as_ref() == Some(panic),
                None => endings.iter().all(Option::is_none),
            };
            if !ends_alike || found != expected {
                let (device, host) = ((ending, found), (endings, expected));
                return Err(format!("{case:?} gives {device:?}, and {host:?} on the host").into());
            }
        }
        Ok(())
    }
}
