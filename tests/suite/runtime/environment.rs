use laneguard::prelude::*;
use laneguard::{Backend, Error};

use super::{Outcome, assert_says, hardware, increase, is_child, rerun};

/// No adapter: wgpu is built without this backend.
const NO_ADAPTER: (&str, &str) = ("WGPU_BACKEND", "noop");

#[test]
fn the_environment_chooses_the_backend() -> Outcome {
    if is_child() {
        for _ in 0..2 {
            match Gpu::new() {
                Ok(gpu) => {
                    let mut cells = gpu.upload(&[1u32])?;
                    increase(gpu.threads(1), 1, &mut cells)?;
                    println!("{:?} on {}", cells.read()?, gpu.name());
                }
                Err(error) => println!("{error}"),
            }
        }
        return Ok(());
    }
    for (backend, outcome, notices) in [
        ("", "[2] on CPU simulator", 1),
        ("sim", "[2] on CPU simulator", 0),
        ("race", "[2] on CPU simulator", 0),
        ("gpu", "no GPU adapter", 0),
        ("cuda", "LANEGUARD_BACKEND is `cuda`", 0),
    ] {
        let (stdout, stderr) = rerun(&[("LANEGUARD_BACKEND", backend), NO_ADAPTER]);
        assert_eq!(stdout.matches(outcome).count(), 2, "{backend}: {stdout}");
        assert_eq!(stderr.matches("CPU simulator").count(), notices, "{backend}: {stderr}");
    }
    let (stdout, _) = rerun(&[("LANEGUARD_BACKEND", ""), ("WGPU_ADAPTER_NAME", "abacus")]);
    assert!(stdout.contains("is named `abacus`"), "{stdout}");
    Ok(())
}

#[test]
fn an_adapter_can_be_chosen_from_the_list_or_by_name() -> Outcome {
    assert!(Gpu::builder().backend(Backend::Cpu).build()?.is_simulator());
    let missing = Gpu::builder().adapter_named("abacus").build().unwrap_err();
    assert!(matches!(missing, Error::NoAdapter { .. }));
    if hardware()?.is_some() {
        let adapter = Gpu::adapters().remove(0);
        let name = adapter.get_info().name;
        assert_says(&missing, &[&name]);
        for builder in
            [Gpu::builder().adapter(adapter), Gpu::builder().adapter_named(&name.to_uppercase())]
        {
            assert!(builder.build()?.name().starts_with(&name));
        }
    }
    Ok(())
}

#[test]
fn a_process_may_end_while_its_work_runs() -> Outcome {
    if is_child() {
        // A `Gpu` that is never dropped, as in a `static`.
        let gpu = Box::leak(Box::new(Gpu::new()?));
        increase(gpu.threads(1), 1, &mut gpu.upload(&[1u32])?)?;
        let delay = std::env::var("DELAY").unwrap().parse().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        return Ok(());
    }
    // With no cache, the driver is still compiling.
    for delay in ["0", "1", "2", "3", "5", "8", "12", "17", "25"] {
        rerun(&[("MESA_SHADER_CACHE_DISABLE", "true"), ("DELAY", delay)]);
    }
    Ok(())
}
