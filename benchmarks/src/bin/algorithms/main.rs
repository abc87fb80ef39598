//! `laneguard::algo` beside CUB and CubeCL, on the same keys. The results must agree, or the run fails.
//!
//! The arguments are the lengths, as powers of two: `16 20 26` if there are none.

mod data;
mod grouped;
mod ours;
mod peer;

use std::error::Error;

use laneguard::{Backend, Gpu};

use data::{Keys, Spread};
use peer::Peer;

struct Measurement {
    name: String,
    micros: f64,
    checksum: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sizes =
        std::env::args().skip(1).map(|size| size.parse()).collect::<Result<Vec<u32>, _>>()?;
    if sizes.is_empty() {
        sizes = vec![16, 20, 26];
    }
    if sizes.iter().any(|size| !(13..=27).contains(size)) {
        return Err("a length is a power of two from 13 to 27".into());
    }
    let largest = sizes.iter().max().map(|&log_len| Keys { log_len, spread: Spread::Skewed });
    let uniform = sizes.iter().map(|&log_len| Keys { log_len, spread: Spread::Uniform });

    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    let mut peers = [("CUB", Peer::cub()?), ("CubeCL", Peer::cubecl()?)];
    println!("{}\n", gpu.name());
    println!("| Operation | Keys | Laneguard, µs | CUB, µs | Ratio | CubeCL, µs | Ratio |");
    println!("|---|---|--:|--:|--:|--:|--:|");
    for keys in uniform.chain(largest) {
        let mut columns = Vec::new();
        for (peer, program) in &mut peers {
            let measured = program.as_mut().map(|program| program.run(keys)).transpose()?;
            columns.push((*peer, measured.unwrap_or_default()));
        }
        for Measurement { name, micros, checksum } in
            ours::run(&gpu, keys)?.into_iter().chain(grouped::run(&gpu, keys)?)
        {
            let mut row =
                format!("| `{name}` | 2^{} {} | {micros:.1} |", keys.log_len, keys.spread);
            for (peer, column) in &columns {
                row += &match column.iter().find(|theirs| theirs.name == name) {
                    Some(theirs) if theirs.checksum != checksum => {
                        return Err(format!("the result of `{name}` is not {peer}'s").into());
                    }
                    Some(theirs) => {
                        format!(" {:.1} | {:.2} |", theirs.micros, micros / theirs.micros)
                    }
                    None => String::from(" | |"),
                };
            }
            println!("{row}");
        }
    }
    Ok(())
}
