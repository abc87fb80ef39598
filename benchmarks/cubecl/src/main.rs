//! CubeCL's side of the `algorithms` benchmark. It reads and prints the same lines as `cub.cu`.

#[path = "../../src/bin/algorithms/data.rs"]
mod data;
mod kernels;

use std::error::Error;
use std::time::Instant;

use cubecl::Device;
use cubecl::prelude::*;
use cubecl::server::Handle;

use data::{Keys, Spread, checksum};
use kernels::{PUSH_ITEMS, STREAM_ITEMS, THREADS};

const CALLS: u32 = 200;

struct Words {
    handle: Handle,
    len: usize,
}

impl Words {
    fn upload(client: &Client, words: &[u32]) -> Self {
        Self { handle: client.create_from_slice(u32::as_bytes(words)), len: words.len() }
    }

    fn argument(&self) -> BufferArg {
        // SAFETY: the handle has `len` words.
        unsafe { BufferArg::from_raw_parts(self.handle.clone(), self.len) }
    }
}

fn measure(
    client: &Client,
    name: &str,
    result: &Words,
    call: impl Fn(),
) -> Result<(), Box<dyn Error>> {
    let mut times = Vec::new();
    for _ in 0..6 {
        let start = Instant::now();
        (0..CALLS).for_each(|_| call());
        cubecl::future::block_on(client.sync())?;
        times.push(start.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS));
    }
    times[1..].sort_by(f64::total_cmp);
    let bytes = client.read_one(result.handle.clone())?;
    println!("{name} {} {}", times[3], checksum(&u32::from_bytes(&bytes)[..result.len]));
    Ok(())
}

fn run(client: &Client, keys: Keys) -> Result<(), Box<dyn Error>> {
    let host = keys.generate();
    let zeroed = |len| Words::upload(client, &vec![0; len]);
    let bytes = Words::upload(client, &host.iter().map(|key| key & 255).collect::<Vec<_>>());
    let (keys, tiles) = (Words::upload(client, &host), host.len() / (THREADS * STREAM_ITEMS));
    let (parts, indices) = (zeroed(tiles.min(2048)), zeroed(tiles.min(2048)));
    let (one, other, bins, kept) = (zeroed(1), zeroed(1), zeroed(256), zeroed(host.len()));
    let (cubes, dim) =
        (|count: usize| CubeCount::Static(count as u32, 1, 1), CubeDim::new_1d(THREADS as u32));

    measure(client, "sum", &one, || {
        kernels::sum::launch(client, cubes(parts.len), dim, keys.argument(), parts.argument());
        kernels::sum::launch(client, cubes(1), dim, parts.argument(), one.argument());
    })?;
    let argmax = |count, [a, b, c, d]: [&Words; 4], listed| {
        let [a, b, c, d] = [a, b, c, d].map(Words::argument);
        kernels::argmax::launch(client, cubes(count), dim, a, b, c, d, listed);
    };
    measure(client, "argmax", &one, || {
        argmax(parts.len, [&keys, &bytes, &parts, &indices], false);
        argmax(1, [&parts, &indices, &other, &one], true);
    })?;
    measure(client, "histogram", &bins, || {
        kernels::clear::launch(client, cubes(1), dim, bins.argument());
        kernels::histogram::launch(
            client,
            cubes(tiles.min(1024)),
            dim,
            bytes.argument(),
            bins.argument(),
        );
    })?;
    measure(client, "push_some", &one, || {
        kernels::clear::launch(client, cubes(1), dim, one.argument());
        let count = cubes(host.len() / (THREADS * PUSH_ITEMS));
        kernels::keep_odd::launch(
            client,
            count,
            dim,
            keys.argument(),
            kept.argument(),
            one.argument(),
        );
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let client = Device::Wgpu(Default::default()).client();
    for line in std::io::stdin().lines() {
        let line = line?;
        let (log_len, spread) = line.split_once(' ').ok_or("a line is `log2-length keys`")?;
        let spread = if spread == "skewed" { Spread::Skewed } else { Spread::Uniform };
        run(&client, Keys { log_len: log_len.parse()?, spread })?;
        println!();
    }
    Ok(())
}
