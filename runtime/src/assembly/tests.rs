//! Every combination of choices gives a valid shader, and each choice does what it says.

use laneguard_interface::Safeguards;
use laneguard_interface::status::{FIRST_RECORD, LOOPS_CUT, RECORD_WORDS};
use laneguard_sim::{Binding, Config, Mode, Program};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use super::{Assembled, Demands, NVIDIA};
use crate::gpu::Common;
use crate::kernel::{Choice, Kernel, Safeguard, Variant};
use crate::{Feature, gpu};

#[gpu]
mod kernels {
    use laneguard::prelude::*;
    use laneguard::texture::R32Float;

    /// It has no parameter, no input, no loop and no status buffer.
    #[kernel(workgroup_size = 1)]
    pub fn empty(_t: Thread) {}

    /// It has a loop, but no status buffer.
    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn total(_t: Thread, input: &[u32], sum: &mut u32) {
        for value in input {
            *sum += value;
        }
    }

    /// It may panic, and takes the input that the loop probe needs too.
    #[kernel(workgroup_size = (2, 2), workgroups = 1)]
    #[expect(clippy::needless_range_loop, reason = "the index must be able to panic")]
    pub fn gather(t: Thread, count: usize, input: &[u32], sum: &AtomicU32) {
        for i in t.local_id().x..count {
            sum.fetch_add(input[i]);
        }
    }

    /// It calls every routine.
    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn wide(
        _t: Thread,
        x: f32,
        unsigned: &mut [u64; 2],
        signed: &mut [i64; 2],
        real: &mut f64,
    ) {
        unsigned[0] = unsigned[0] / unsigned[1] + unsigned[0] % unsigned[1] + x as u64;
        signed[0] = signed[0] / signed[1] + signed[0] % signed[1] + x as i64;
        *real = real.sqrt() / x as f64;
    }

    /// It has variants with and without subgroups and float atomics, a texture and a list.
    #[kernel(workgroup_size = 32)]
    pub fn varied(t: Thread, image: &Texture<R32Float>, sum: &AtomicF32, list: &Append<u32>) {
        let mut own = 0.0;
        for y in 0..image.height() {
            own += image.load(t.global_index(), y);
        }
        sum.fetch_add(own / t.reduce(own, |a, b| a + b));
        list.push(own as u32);
    }

    /// Its names are those that the compiler would like for its own.
    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn rival(
        _t: Thread,
        laneguard_record: u32,
        laneguard_start_arguments: u32,
        arguments: &[u32],
        laneguard_status: &mut u32,
    ) {
        for i in 0..laneguard_record {
            *laneguard_status += arguments[i as usize] + laneguard_start_arguments;
        }
    }
}

use kernels::{empty, gather, rival, total, varied, wide};

static KERNELS: [&Kernel; 6] = [
    &empty::KERNEL,
    &total::KERNEL,
    &gather::KERNEL,
    &wide::KERNEL,
    &varied::KERNEL,
    &rival::KERNEL,
];

fn combinations() -> impl Iterator<Item = Vec<Choice>> {
    use Choice::{DoubleRoutines, Immediates, IntegerRoutines, LoopProbe, NoStarts, Omit};
    let all = [
        Immediates,
        NoStarts,
        IntegerRoutines,
        DoubleRoutines,
        LoopProbe,
        Omit(Safeguard::Clamp(1)),
    ];
    (0..1 << all.len()).map(move |mask| {
        (0..all.len()).filter(|bit| mask >> bit & 1 == 1).map(|bit| all[bit]).collect()
    })
}

fn for_each_shader(mut test: impl FnMut(&Kernel, &Variant, &[Choice], Assembled)) {
    for kernel in KERNELS {
        for variant in kernel.variants {
            combinations().for_each(|made| test(kernel, variant, &made, variant.assemble(&made)));
        }
    }
}

fn validate(wgsl: &str) -> Module {
    let module = naga::front::wgsl::parse_str(wgsl)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    let validated = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    validated.unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    module
}

/// Runs one workgroup, and returns the launch's record. `words` are the kernel's own arguments.
fn run(
    kernel: &Kernel,
    wgsl: &str,
    words: &[u32],
    starts: &[u32],
    buffers: &mut [&mut [u32]],
) -> Vec<u32> {
    let block = kernel.argument_block();
    let mut arguments = words.to_vec();
    arguments.resize(block.words, 0);
    arguments[block.grid].fill(1);
    arguments[block.starts].copy_from_slice(starts);
    (arguments[block.workgroups], arguments[block.record]) = (1, FIRST_RECORD);
    let mut status = vec![0; (FIRST_RECORD + RECORD_WORDS) as usize];
    let mut bindings = vec![
        Binding::read(0, &arguments),
        Binding::read_write(kernel.status_binding(), &mut status),
    ];
    bindings.extend((1..).zip(buffers).map(|(slot, words)| Binding::read_write(slot, words)));
    let program = Program::new(&validate(wgsl), "main").unwrap();
    let report = program.run(&mut bindings, [1; 3], &Config::new(Mode::Fast)).unwrap();
    assert!(report.hang.is_none());
    status.split_off(FIRST_RECORD as usize)
}

#[test]
fn every_combination_is_valid_and_binds_as_it_says() {
    assert_eq!(varied::KERNEL.variants.len(), 4);
    for_each_shader(|kernel, _, choices, shader| {
        let module = validate(&shader.wgsl);
        let variables = || module.global_variables.iter().map(|(_, variable)| variable);
        let binds = |slot| variables().any(|it| it.binding.is_some_and(|at| at.binding == slot));
        let has_immediates = variables().any(|it| it.space == AddressSpace::Immediate);
        let wanted = choices.contains(&Choice::Immediates);
        assert_eq!([shader.immediates, has_immediates, !binds(0)], [wanted; 3], "{kernel}");
        assert_eq!(shader.uses_status, binds(kernel.status_binding()), "{kernel}, {choices:?}");
        let [entry] = &module.entry_points[..] else { panic!("{kernel} has two entry points") };
        assert_eq!(entry.workgroup_size, kernel.layout.workgroup_size);
    });
}

#[test]
fn with_no_choice_the_shader_is_the_variant() {
    for variant in KERNELS.iter().flat_map(|kernel| kernel.variants) {
        let shader = variant.assemble(&[]);
        assert_eq!((&*shader.wgsl, &*shader.line_sites), (variant.wgsl, variant.line_sites));
    }
}

#[test]
fn lines_keep_their_sites() {
    fn located<'a>(wgsl: &'a str, sites: &[u32]) -> Vec<(&'a str, u32)> {
        assert_eq!(wgsl.lines().count(), sites.len());
        wgsl.lines().zip(sites.iter().copied()).filter(|&(_, site)| site != 0).collect()
    }
    for_each_shader(|kernel, variant, choices, shader| {
        let mut before = located(variant.wgsl, variant.line_sites);
        let mut after = located(&shader.wgsl, &shader.line_sites);
        // The one line that has a site and may differ declares the argument block.
        for lines in [&mut before, &mut after] {
            lines.retain(|(line, _)| !line.ends_with(": Arguments;"));
        }
        assert_eq!(before, after, "{kernel}, {choices:?}");
        assert!(kernel.name == "empty" || !after.is_empty());
    });
}

#[test]
fn only_no_starts_ignores_where_views_start() {
    for choices in combinations().filter(|choices| !choices.contains(&Choice::Immediates)) {
        let wgsl = total::KERNEL.variants[0].assemble(&choices).wgsl;
        let mut sums = [0, 0];
        let record =
            run(&total::KERNEL, &wgsl, &[2, 1], &[1, 1], &mut [&mut [1, 20, 300], &mut sums]);
        let expected = if choices.contains(&Choice::NoStarts) { [21, 0] } else { [0, 320] };
        assert_eq!((sums, record[0]), (expected, 0), "{choices:?}");
    }
}

#[test]
fn a_parameter_cannot_take_the_place_of_the_runtimes_words() {
    for choices in combinations().filter(|choices| !choices.contains(&Choice::Immediates)) {
        let wgsl = rival::KERNEL.variants[0].assemble(&choices).wgsl;
        let mut sum = [0];
        let record =
            run(&rival::KERNEL, &wgsl, &[2, 100, 2, 1], &[0, 0], &mut [&mut [1, 20], &mut sum]);
        assert_eq!((sum, record[0]), ([221], 0), "{choices:?}");
    }
}

#[test]
fn the_runtimes_routines_replace_the_plain_ones() {
    let variant = &wide::KERNEL.variants[0];
    for (choice, count) in [(Choice::IntegerRoutines, 6), (Choice::DoubleRoutines, 3)] {
        let replaced = variant.alternatives.iter().filter(|it| it.choice == choice);
        let plain: Vec<_> =
            replaced.map(|it| variant.wgsl.lines().nth(it.lines.start).unwrap()).collect();
        assert_eq!(plain.len(), count);
        let wgsl = variant.assemble(&[choice]).wgsl;
        assert!(plain.iter().all(|definition| !wgsl.contains(definition)));
    }
    for choices in combinations().filter(|choices| !choices.contains(&Choice::Immediates)) {
        let (mut unsigned, mut signed, mut real) = ([47u64, 10], [-47i64, 10], [9f64]);
        let buffers = &mut [
            bytemuck::cast_slice_mut(&mut unsigned),
            bytemuck::cast_slice_mut(&mut signed),
            bytemuck::cast_slice_mut(&mut real),
        ];
        run(
            &wide::KERNEL,
            &variant.assemble(&choices).wgsl,
            &[2f32.to_bits(), 1, 1, 1],
            &[0; 3],
            buffers,
        );
        assert_eq!((unsigned[0], signed[0], real[0]), (13, -9, 1.5), "{choices:?}");
    }
}

#[test]
fn a_shader_gets_nothing_that_it_has_no_use_for() {
    let needless =
        [Choice::NoStarts, Choice::IntegerRoutines, Choice::DoubleRoutines, Choice::LoopProbe];
    let variant = &empty::KERNEL.variants[0];
    let shader = variant.assemble(&needless);
    assert_eq!((&*shader.wgsl, shader.uses_status), (variant.wgsl, false));
}

#[test]
fn the_probe_reports_a_loop_that_is_cut() {
    assert!(!total::KERNEL.variants[0].uses_status && gather::KERNEL.variants[0].uses_status);
    for (kernel, words, sum) in
        [(&total::KERNEL, &[2, 1][..], 21), (&gather::KERNEL, &[2, 2, 1], 82)]
    {
        let probed = kernel.variants[0].assemble(&[Choice::LoopProbe]).wgsl;
        // As the driver would, leave the probe's loop after one pass.
        let cut = probed.replace("if passes_left == 0u { break; }", "break;");
        for (wgsl, site) in [(probed, 0), (cut, LOOPS_CUT)] {
            let mut found = [0];
            let record = run(kernel, &wgsl, words, &[0, 0], &mut [&mut [1, 20], &mut found]);
            assert_eq!((found, record[0]), ([sum], site), "{kernel}");
        }
    }
}

#[test]
fn choices_follow_the_device_and_the_launch() {
    use Choice::{DoubleRoutines, Immediates, IntegerRoutines, LoopProbe, NoStarts};
    let features = Feature::Immediates.to_wgpu() | Feature::Int64.to_wgpu();
    let bytes = 4 * total::KERNEL.argument_block().words as u32;
    let choose = |demands: Demands,
                  features,
                  max_immediate_size,
                  buffers,
                  adapter: Option<(u32, &str)>| {
        let limits = wgpu::Limits {
            max_immediate_size,
            max_storage_buffers_per_shader_stage: buffers,
            ..Default::default()
        };
        let blank = wgpu::AdapterInfo::new(wgpu::DeviceType::Other, wgpu::Backend::Vulkan);
        let adapter =
            adapter.map(|(vendor, name)| wgpu::AdapterInfo { vendor, name: name.into(), ..blank });
        demands.choices(
            &total::KERNEL,
            &total::KERNEL.variants[0],
            &Common::new(features, limits, &crate::Gpu::builder()),
            adapter.as_ref(),
        )
    };
    let plain = Demands { late_arguments: false, starts: false, omitted: Safeguards::NONE };
    let hard = Demands { late_arguments: true, starts: true, ..plain };
    let (none, nvidia, mesa) =
        (wgpu::Features::empty(), Some((NVIDIA, "H100")), Some((0, "llvmpipe")));
    assert_eq!(choose(plain, features, bytes, 8, None), [Immediates, NoStarts]);
    assert_eq!(choose(plain, features, bytes - 4, 8, None), [NoStarts]);
    assert_eq!(choose(plain, none, bytes, 8, nvidia), [NoStarts]);
    assert_eq!(choose(hard, features, bytes, 8, nvidia), [IntegerRoutines, DoubleRoutines]);
    assert_eq!(choose(hard, features, bytes, 3, mesa), [LoopProbe]);
    assert_eq!(choose(hard, features, bytes, 2, mesa), []);
}
