//! Shaders compute what WGSL says they do.

use laneguard_sim::{Binding, Config, Mode, Report, Texture, TextureFormat};

use crate::{Shader, every_mode, seeds};

/// Checks conditions that use `u`, `i` and `f`, which are 0 in a way that nothing can fold: once with
/// one value for all threads, and once with a value for each.
fn assert_all(items: &str, conditions: &[&str]) {
    for zero in ["data[999]", "data[512u + lane]"] {
        let checks: String = (0..)
            .zip(conditions)
            .map(|(n, condition)| format!("if {condition} {{ atomicAdd(&cells[{n}], 1u); }}\n"))
            .collect();
        let body = format!("let u = {zero}; let i = i32(u); let f = f32(u);\n{checks}");
        let outcome = Shader::new(8, items, &body).run(1, Mode::Fast);
        for (condition, count) in conditions.iter().zip(outcome.cells) {
            assert_eq!(count, 8, "{condition}");
        }
    }
}

#[test]
fn integers() {
    assert_all(
        "",
        &[
            "u - 1u == 0xffffffffu",
            "(u + 7u) / u == 7u && (u + 7u) % u == 0u",
            "(u + 29u) / 8u == 3u && (u + 29u) % 8u == 5u && (u + 29u) * 4u == 116u",
            "(i - 7) / 2 == -3 && (i - 7) % 2 == -1 && i - 1 < 0 && -(i + 2) == -2",
            "(i - 2147483647 - 1) / (i - 1) == i - 2147483647 - 1",
            "(i - 8) >> (u + 33u) == -4 && (u + 1u) << (u + 35u) == 8u",
            "abs(i - 3) == 3 && sign(i - 3) == -1 && sign(i + 3) == 1 && clamp(i + 9, 1, 4) == 4",
            "min(i - 1, 1) == -1 && min(u - 1u, 1u) == 1u && max(u - 1u, 1u) == 0xffffffffu",
            "countOneBits(u + 7u) == 3u && countLeadingZeros(u) == 32u",
            "countTrailingZeros(u + 8u) == 3u && reverseBits(u + 1u) == 0x80000000u",
            "firstLeadingBit(i - 1) == -1 && firstLeadingBit(i - 9) == 3",
            "firstLeadingBit(u - 1u) == 31u && firstTrailingBit(u) == 0xffffffffu",
            "extractBits(i + 0xf0, 4u, 4u) == -1 && extractBits(u + 0xf0u, 4u, 4u) == 15u",
            "insertBits(u + 0xffffu, 5u, 4u, 4u) == 0xff5fu && insertBits(u, 5u, u + 32u, u + 4u) == 0u",
            "dot4I8Packed(u + 0xff02u, 0x0304u) == 5 && pack4xI8(vec4(i - 1, 2, 0, 0)) == 0x2ffu",
            "pack4xU8Clamp(vec4(u + 300u, 1u, 0u, 0u)) == 0x1ffu && unpack4xI8(u + 0x80u).x == -128",
        ],
    );
}

#[test]
fn floats() {
    assert_all(
        "fn near(a: f32, b: f32) -> bool { return abs(a - b) < 1e-5; }",
        &[
            "round(f + 2.5) == 2.0 && fract(f - 0.25) == 0.75 && (f - 7.5) % 2.0 == -1.5",
            "sign(f) == 0.0 && step(1.0, f + 1.0) == 1.0 && saturate(f + 2.0) == 1.0",
            "u32(f + 1e20) == 4294967040u && i32(f + 1e20) == 2147483520 && u32(f - 1.0) == 0u",
            "f32(i - 3) == -3.0 && f32(u == 0u) == 1.0 && bool(f + 0.5) && i32(f - 1.9) == -1",
            "bitcast<u32>(f + 1.0) == 0x3f800000u",
            "near(atan2(f + 1.0, 0.0), 1.570796) && near(pow(f + 2.0, 0.5), sqrt(f + 2.0))",
            "mix(f + 2.0, 4.0, 0.25) == 2.5 && smoothstep(0.0, 2.0, f + 1.0) == 0.5",
            "ldexp(f + 3.0, i + 4) == 48.0 && frexp(f + 48.0).exp == 6 && frexp(f + 48.0).fract == 0.75",
            "modf(f - 1.25).fract == -0.25 && modf(f - 1.25).whole == -1.0",
            "pack2x16float(vec2(f + 1.0, -2.0)) == 0xc0003c00u && unpack2x16float(u + 0xc0003c00u).y == -2.0",
            "pack4x8unorm(vec4(f + 0.5, 2.0, 0.0, 0.0)) == 0xff80u && unpack4x8snorm(u + 0x80u).x == -1.0",
            "pack2x16snorm(vec2(f - 1.0, 1.0)) == 0x7fff8001u",
        ],
    );
}

#[test]
fn wide_and_half_scalars() {
    assert_all(
        "enable f16; enable wgpu_f64;",
        &[
            "(u64(u) + 0xfffffffflu) * 2lu == 0x1fffffffelu && u64(u + 1u) << 40u == 0x10000000000lu",
            "i64(i - 5) / 2li == -2li && i64(i - 5) < 0li && i32(i64(i - 5)) == -5",
            "f64(u + 16777217u) - 16777216.0lf == 1.0lf && i64(f64(f) - 5e12lf) == -5000000000000li",
            "bitcast<u64>(f64(f) + 1.0lf) >> 32u == 0x3ff00000lu",
            "select(u64(u), 0x500000000lu, u == 0u) == 0x500000000lu",
            "f16(f + 2048.0) + 1.0h == 2048.0h && f32(f16(f + 0.1)) != 0.1",
            "bitcast<u32>(vec2(f16(f) + 1.0h, -2.0h)) == 0xc0003c00u",
        ],
    );
}

#[test]
fn vectors_and_matrices() {
    assert_all(
        "const TABLE = array(vec2(1, 2), vec2(3, 4), vec2(5, 6));",
        &[
            "all(vec4(vec2(u, 1u), 2u, 3u).wzx + 1u == vec3(4u, 3u, 1u)) && !any(vec2(u) > vec2(0u))",
            "all(cross(vec3(f + 1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0)) == vec3(-3.0, 6.0, -3.0))",
            "length(vec2(f + 3.0, 4.0)) == 5.0 && normalize(vec2(f, 4.0)).y == 1.0",
            "all(reflect(vec2(f + 1.0, -1.0), vec2(0.0, 1.0)) == vec2(1.0))",
            "all(refract(vec2(f, -1.0), vec2(0.0, 1.0), 0.5) == vec2(0.0, -1.0))",
            "all(mat2x3(f + 1.0, 2.0, 3.0, 4.0, 5.0, 6.0) * vec2(1.0, 10.0) == vec3(41.0, 52.0, 63.0))",
            "all(vec2(f + 1.0, 10.0) * mat2x2(1.0, 2.0, 3.0, 4.0) == vec2(21.0, 43.0))",
            "(mat2x2(f + 1.0, 2.0, 3.0, 4.0) * mat2x2(5.0, 6.0, 7.0, 8.0))[1][0] == 31.0",
            "determinant(mat3x3(f + 2.0, 0.0, 1.0, 1.0, 3.0, 2.0, 1.0, 1.0, 4.0)) == 18.0",
            "TABLE[i + 2].y == 6 && vec3(u, 5u, u + 9u)[u + 2u] == 9u",
        ],
    );
}

#[test]
fn divergent_control_flow_matches_a_serial_run() {
    let shader = Shader::new(
        96,
        "var<private> calls: u32 = 3u;
        fn collatz(start: u32, steps: ptr<function, u32>) -> u32 {
            calls += 1u;
            var n = start;
            loop {
                if n <= 1u { return n; }
                if n % 2u == 0u { n /= 2u; continue; }
                if *steps > 40u { break; }
                n = 3u * n + 1u;
                continuing { *steps += 1u; atomicAdd(&cells[0], 1u); }
            }
            return n + 1000u;
        }",
        "var steps = 0u;
        var seen: array<u32, 5>;
        if id.x % 13u == 12u { return; }
        let before = steps;
        let end = collatz(id.x, &steps);
        for (var k = 0u; k < lane % 7u; k++) {
            switch (id.x + k) % 5u {
                case 0u, 3u: { seen[k % 5u] += k; }
                case 1u: { continue; }
                default: { if k == 2u { break; } seen[lane % 5u] += 10u; }
            }
            seen[4] += atomicLoad(&cells[1]) + 100u;
        }
        data[id.x] = end + steps * 3u + before + calls + seen[lane % 5u] * 7u + seen[4];",
    );
    let expected = |id: u32| {
        let (lane, mut n, mut steps, mut seen) = (id % 96, id, 0, [0; 5]);
        while n > 1 {
            if n % 2 == 1 && steps > 40 {
                n += 1000;
                break;
            }
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        for k in 0..lane % 7 {
            match (id + k) % 5 {
                0 | 3 => seen[k as usize % 5] += k,
                1 => continue,
                _ if k == 2 => {}
                _ => seen[lane as usize % 5] += 10,
            }
            seen[4] += 100;
        }
        if id % 13 == 12 { 0 } else { n + steps * 3 + 4 + seen[lane as usize % 5] * 7 + seen[4] }
    };
    for mode in every_mode() {
        let outcome = shader.run(3, mode);
        assert_eq!(outcome.report, Report::default());
        assert_eq!(outcome.data[..288], (0..288).map(expected).collect::<Vec<_>>(), "{mode:?}");
    }
}

#[test]
fn a_large_grid_runs_each_workgroup_once_with_zeroed_memory() {
    let shader = Shader::new(
        64,
        "var<workgroup> total: atomic<u32>;",
        "atomicAdd(&total, id.x);
        workgroupBarrier();
        if lane == 0u { data[group.x] += atomicLoad(&total); }
        atomicMax(&cells[0], id.x);",
    );
    for mode in [Mode::Fast, Mode::DetectRaces] {
        let outcome = shader.run_on(vec![0; 5000], 5000, Config::new(mode));
        assert_eq!(outcome.report, Report::default());
        assert!((0..).zip(outcome.data).all(|(group, sum)| sum == group * 4096 + 2016));
        assert_eq!(outcome.cells[0], 5000 * 64 - 1);
    }
}

#[test]
fn built_ins_of_three_dimensions() {
    let shader = Shader::whole(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        override DEPTH = 2u;
        struct Ids { @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u }
        @compute @workgroup_size(2, 3, DEPTH) fn main(ids: Ids, @builtin(local_invocation_index) lane: u32) {
            let size = ids.groups * vec3(2u, 3u, 2u);
            data[(ids.id.z * size.y + ids.id.y) * size.x + ids.id.x] = lane + 1u;
        }"
        .into(),
    );
    let mut data = vec![0; 6 * 6 * 4];
    let bindings = &mut [Binding::read_write(0, &mut data)];
    let report = shader.program.run(bindings, [3, 2, 2], &Config::new(Mode::Fast)).unwrap();
    assert_eq!(report.hang, None);
    assert!((0..).zip(data).all(|(n, lane)| lane == n / 36 % 2 * 6 + n / 6 % 3 * 2 + n % 2 + 1));
}

#[test]
fn buffers_have_the_layout_of_wgsl() {
    let shader = Shader::whole(
        "enable f16;
        struct Item { a: f16, b: f16, v: vec3<u32>, w: u64 }
        struct List { count: u32, items: array<Item> }
        @group(0) @binding(0) var<storage, read_write> list: List;
        @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) lane: u32) {
            var item = list.items[lane];
            item.b += item.a;
            item.v = item.v.zxy;
            item.w += u64(arrayLength(&list.items));
            list.items[lane] = item;
        }"
        .into(),
    );
    let before = [0x4000_3c00, 9, 9, 9, 1, 2, 3, 9, u32::MAX, 0, 9, 9];
    let after = [0x4200_3c00, 9, 9, 9, 3, 1, 2, 9, 1, 1, 9, 9];
    let data = [&[7; 4][..], &before, &before].concat();
    let outcome = shader.run_on(data, 1, Config::new(Mode::DetectRaces));
    assert_eq!(outcome.data, [&[7; 4][..], &after, &after].concat());
    assert_eq!(outcome.report, Report::default());
}

#[test]
fn accesses_out_of_bounds_touch_nothing() {
    let shader = Shader::new(
        4,
        "var<workgroup> rows: array<array<u32, 4>, 4>;",
        "var own = array(array(1u, 1u), array(1u, 1u));
        let far = 0x40000000u * lane + 1024u;
        rows[0][4u + lane] = 5u;
        rows[far - 1024u + 0x40000000u * u32(lane == 0u)][0] = 5u;
        own[0][2u + lane] = 5u;
        data[far] = 5u;
        atomicAdd(&cells[far], 5u);
        workgroupBarrier();
        data[lane] = rows[1][lane] + rows[0][0] + own[1][0] + own[far][0] + data[far];",
    );
    let outcome = shader.run(1, Mode::DetectRaces);
    assert_eq!(outcome.report, Report::default());
    assert_eq!(outcome.data, [vec![1; 4], vec![0; 1020]].concat());
    assert_eq!(outcome.cells, [0; 256]);
}

#[test]
fn atomics_of_every_type() {
    let shader = Shader::whole(
        "struct Cells { wide: atomic<u64>, least: atomic<i32>, sum: atomic<f32>, bits: atomic<u32>, n: atomic<u32> }
        @group(0) @binding(0) var<storage, read_write> cells: Cells;
        @compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
            atomicAdd(&cells.wide, 0x80000001lu);
            atomicMin(&cells.least, 3 - i32(id.x));
            atomicSub(&cells.sum, 0.5);
            atomicXor(&cells.bits, 1u << id.x);
            var old = 0u;
            loop {
                let result = atomicCompareExchangeWeak(&cells.n, old, old + 2u);
                if result.exchanged { break; }
                old = result.old_value;
            }
        }"
        .into(),
    );
    for mode in every_mode() {
        let outcome = shader.run_on(vec![0; 6], 4, Config::new(mode));
        assert_eq!(outcome.data, [32, 16, -28i32 as u32, (-16f32).to_bits(), u32::MAX, 64]);
        assert_eq!(outcome.report, Report::default());
    }
}

#[test]
fn subgroups_of_every_size_meet_again_after_atomics() {
    let shader = Shader::whole(
        "@group(0) @binding(0) var<storage, read_write> data: array<array<u32, 8>>;
        @group(0) @binding(1) var<storage, read_write> cell: atomic<u32>;
        @compute @workgroup_size(200)
        fn main(@builtin(local_invocation_index) n: u32, @builtin(subgroup_size) size: u32,
                @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_id) id: u32,
                @builtin(num_subgroups) count: u32) {
            for (var k = 0u; k < n % 3u; k++) { atomicAdd(&cell, 1u); }
            var odd = 0u;
            if n % 2u == 1u { odd = subgroupExclusiveAdd(n) + subgroupBroadcastFirst(n); }
            let votes = countOneBits(subgroupBallot(n % 3u == 0u));
            data[n] = array(size, id * size + lane, count, subgroupMax(n), subgroupInclusiveAdd(1u),
                            odd, dot(votes, vec4(1u)), subgroupShuffleXor(n, 1u));
        }"
        .into(),
    );
    let mut sizes = std::collections::BTreeSet::new();
    for mode in seeds(18) {
        let data = shader.run_on(vec![0; 1600], 1, Config::new(mode)).data;
        let size = data[0];
        sizes.insert(size);
        for (n, got) in (0..).zip(data.chunks(8)) {
            let (first, end) = (n / size * size, (n / size * size + size).min(200));
            let odd = (first..n).filter(|m| m % 2 == 1).sum::<u32>() + first + 1;
            let votes = (first..end).filter(|m| m % 3 == 0).count() as u32;
            let count = 200u32.div_ceil(size);
            assert_eq!(got, [size, n, count, end - 1, n - first + 1, odd * (n % 2), votes, n ^ 1]);
        }
    }
    assert!(sizes.into_iter().eq([4, 8, 16, 32, 64, 128]));
}

#[test]
fn textures_convert_between_formats() {
    let shader = Shader::whole(
        "@group(0) @binding(0) var input: texture_2d<f32>;
        @group(1) @binding(0) var output: texture_storage_2d<rgba16float, write>;
        @compute @workgroup_size(3, 3) fn main(@builtin(global_invocation_id) id: vec3u) {
            let mirrored = vec2(textureDimensions(input).x - 1u - id.x, id.y);
            textureStore(output, id.xy, textureLoad(input, mirrored, 0) * 2.0);
        }"
        .into(),
    );
    let texture = |format| Texture::new(2, 2, format);
    let mut output = [1; 8];
    let bindings = &mut [
        Binding::read(0, &[0xff, 0xff00, 0xff_0000, 0xff00_0000])
            .texture(texture(TextureFormat::Rgba8Unorm)),
        Binding::read_write(0, &mut output)
            .texture(texture(TextureFormat::Rgba16Float))
            .in_group(1),
    ];
    let report = shader.program.run(bindings, [1; 3], &Config::new(Mode::DetectRaces));
    assert_eq!(report, Ok(Report::default()));
    assert_eq!(output, [0x4000_0000, 0, 0x4000, 0, 0, 0x4000_0000, 0, 0x4000]);
}
