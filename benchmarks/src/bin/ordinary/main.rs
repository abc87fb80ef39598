//! Kernels written as a user would first write them, beside the same steps in CUDA.
//!
//! The arguments name the kernels to run, which are all by default. `--small` shrinks the inputs.

mod bench;
mod cuda;
mod dense;
mod irregular;
mod workloads;

use laneguard::{Backend, Gpu};

use bench::{Bench, Times};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let (options, names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it == "--small");
    if let Some(name) = names.iter().find(|name| workloads::ALL.iter().all(|it| it.0 != *name)) {
        return Err(format!("there is no kernel `{name}`").into());
    }
    let gpu = Gpu::builder().backend(Backend::Gpu).build()?;
    let mut bench = Bench { gpu, cuda: cuda::Cuda::start()?, is_small: !options.is_empty() };
    println!("{}\n", bench.gpu.name());
    println!("| Kernel | Laneguard, µs | CUDA, µs | Ratio | Without checks, µs | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|");
    let (mut to_cuda, mut to_unchecked) = (Vec::new(), Vec::new());
    for (name, workload) in workloads::ALL {
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let Times { name, checked, unchecked, cuda } = workload(&mut bench)?;
        to_cuda.extend(cuda.map(|cuda| checked / cuda));
        to_unchecked.push(checked / unchecked);
        let twin = cuda.map_or("|".into(), |cuda| format!("{cuda:.1} | {:.2}", checked / cuda));
        println!(
            "| `{name}` | {checked:.1} | {twin} | {unchecked:.1} | {:.2} |",
            checked / unchecked
        );
    }
    println!("| Geometric mean | | | {} | | {} |", mean(&to_cuda), mean(&to_unchecked));
    Ok(())
}

fn mean(ratios: &[f64]) -> String {
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    if ratios.is_empty() { String::new() } else { format!("{mean:.2}") }
}
