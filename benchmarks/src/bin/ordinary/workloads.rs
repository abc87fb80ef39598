//! The input of each kernel, and what the CPU makes of it.

use bytemuck::{cast_slice, pod_collect_to_vec};
use laneguard::glam::{DVec2, UVec3, Vec2, Vec3, Vec4};

use crate::Outcome;
use crate::bench::{Bench, Expected, Times, Twin};
use crate::dense::kernels::{self as dense, HEAD, murmur, scramble};
use crate::irregular::kernels::{self as irregular, Node};

type Workload = fn(&mut Bench) -> Outcome<Times>;

macro_rules! workloads {
    ($($name:ident)*) => { &[$((stringify!($name), $name)),*] };
}

pub const ALL: &[(&str, Workload)] = workloads!(matmul matmul_vec4 softmax bodies stencil convolution
    fft_pass attention transpose quantised hash sparse neighbours traversal scatter lookup);

/// The twin of a kernel, with its workgroups, its inputs and its words.
macro_rules! twin {
    ($module:ident::$name:ident, $workgroups:expr, [$($input:ident),*], $words:expr) => {
        Twin {
            name: stringify!($name),
            layout: $module::$name::LAYOUT,
            workgroups: $workgroups,
            inputs: &[$(cast_slice(&$input)),*],
            words: &$words,
        }
    };
}

fn words(len: usize, seed: u32) -> Vec<u32> {
    (0..len as u32).map(|i| scramble(i.wrapping_add(scramble(seed)))).collect()
}

/// From -1 to 1.
fn floats(len: usize, seed: u32) -> Vec<f32> {
    words(len, seed).into_iter().map(|word| (word >> 8) as f32 / (1 << 23) as f32 - 1.0).collect()
}

fn dot(len: usize, pair: impl Fn(usize) -> [f32; 2]) -> f64 {
    (0..len).map(pair).map(|[a, b]| f64::from(a) * f64::from(b)).sum()
}

fn matmul(bench: &mut Bench) -> Outcome<Times> {
    let n = bench.size(4096, 128);
    let (a, b) = (floats(n * n, 1), floats(n * n, 2));
    let value = &|at| dot(n, |p| [a[at / n * n + p], b[p * n + at % n]]);
    let (left, right) = (bench.gpu.upload(&a)?, bench.gpu.upload(&b)?);
    bench.compare(
        twin!(dense::matmul, [n / 128, n / 128, 1], [a, b], [n; 3]),
        Expected { len: n * n, tolerance: 2e-3, value },
        |gpu, [x, y, _], c| dense::matmul(gpu.workgroups((x, y)), &left, &right, c, n, n, n),
    )
}

fn matmul_vec4(bench: &mut Bench) -> Outcome<Times> {
    let n = bench.size(4096, 128);
    let (a, b) = (floats(n * n, 1), floats(n * n, 2));
    let value = &|at| dot(n, |p| [a[at / n * n + p], b[p * n + at % n]]);
    let (left, right) = (bench.gpu.upload(&a)?, bench.gpu.upload(&b)?);
    let (left, right) = (left.view_as()?, right.view_as()?);
    bench.compare::<f32>(
        twin!(dense::matmul_vec4, [n / 128, n / 128, 1], [a, b], [n / 4, n]),
        Expected { len: n * n, tolerance: 2e-3, value },
        |gpu, [x, y, _], c| {
            dense::matmul_vec4(
                gpu.workgroups((x, y)),
                &left,
                &right,
                &mut c.view_as_mut()?,
                n / 4,
                n,
            )
        },
    )
}

fn softmax(bench: &mut Bench) -> Outcome<Times> {
    let (rows, width) = (bench.size(8192, 8), bench.size(4096, 1000));
    let host: Vec<f32> = floats(rows * width, 3).iter().map(|x| 4.0 * x).collect();
    let exp = |&x: &f32| f64::from(x).exp();
    let value =
        &|at| exp(&host[at]) / host[at / width * width..][..width].iter().map(exp).sum::<f64>();
    let input = bench.gpu.upload(&host)?;
    bench.compare(
        twin!(dense::softmax, [rows, 1, 1], [host], [width]),
        Expected { len: host.len(), tolerance: 1e-7, value },
        |gpu, [x, ..], output| dense::softmax(gpu.workgroups(x), &input, output, width),
    )
}

fn bodies(bench: &mut Bench) -> Outcome<Times> {
    let n = bench.size(65_536, 500);
    let places: Vec<Vec3> = pod_collect_to_vec(&floats(3 * n, 4));
    let weights: Vec<f32> = floats(n, 5).iter().map(|x| (x + 2.0) / n as f32).collect();
    let pull = |at: usize, j: usize| {
        let offset = (places[j] - places[at / 3]).as_dvec3();
        offset[at % 3] * f64::from(weights[j]) * (offset.dot(offset) + 0.01).powf(-1.5)
    };
    let (positions, masses) = (bench.gpu.upload(&places)?, bench.gpu.upload(&weights)?);
    bench.compare::<f32>(
        twin!(dense::bodies, [n.div_ceil(256), 1, 1], [places, weights], [n]),
        Expected { len: 3 * n, tolerance: 1e-3, value: &|at| (0..n).map(|j| pull(at, j)).sum() },
        |gpu, [x, ..], pulls| {
            dense::bodies(gpu.workgroups(x), &positions, &masses, &mut pulls.view_as_mut()?)
        },
    )
}

fn stencil(bench: &mut Bench) -> Outcome<Times> {
    let n = bench.size(512, 20);
    let (host, strides) = (floats(n * n * n, 6), [1, n, n * n]);
    let value = &|at: usize| match strides.iter().any(|s| [0, n - 1].contains(&(at / s % n))) {
        true => host[at].into(),
        false => (0.4 * host[at]
            + strides.map(|s| host[at - s] + host[at + s]).iter().sum::<f32>() * 0.1)
            .into(),
    };
    let old = bench.gpu.upload(&host)?;
    bench.compare(
        twin!(dense::stencil, [n.div_ceil(64), n / 2, n / 2], [host], [n; 3]),
        Expected { len: host.len(), tolerance: 1e-5, value },
        |gpu, [x, y, z], new| dense::stencil(gpu.workgroups((x, y, z)), &old, new, n, n, n),
    )
}

fn convolution(bench: &mut Bench) -> Outcome<Times> {
    let (n, radius, side) = (bench.size(4096, 40), 3, 7);
    let (pixels, taps) = (floats(n * n, 7), floats(side * side, 8));
    let pixel = |at: usize, tap: usize| {
        let [x, y] = [at % n + tap % side, at / n + tap / side].map(|i| i.wrapping_sub(radius));
        if x < n && y < n { pixels[y * n + x] } else { 0.0 }
    };
    let value = &|at| dot(taps.len(), |tap| [taps[tap], pixel(at, tap)]);
    let (image, weights) = (bench.gpu.upload(&pixels)?, bench.gpu.upload(&taps)?);
    bench.compare(
        twin!(dense::convolution, [n.div_ceil(32), n / 8, 1], [pixels, taps], [n, n, radius]),
        Expected { len: n * n, tolerance: 1e-4, value },
        |gpu, [x, y, _], out| {
            dense::convolution(
                gpu.workgroups((x, y)),
                &image,
                &weights,
                out,
                n as i32,
                n as i32,
                radius as i32,
            )
        },
    )
}

fn fft_pass(bench: &mut Bench) -> Outcome<Times> {
    let (n, span) = (bench.size(1 << 25, 1 << 12), 1024);
    let host: Vec<Vec2> = pod_collect_to_vec(&floats(2 * n, 9));
    let value = &|at: usize| {
        let (j, k) = (at / 2, at / 2 % (2 * span));
        let turn = DVec2::from_angle(-std::f64::consts::PI * k as f64 / span as f64);
        let i = j / (2 * span) * span + k % span;
        (host[i].as_dvec2() + turn.rotate(host[i + n / 2].as_dvec2()))[at % 2]
    };
    let input = bench.gpu.upload(&host)?;
    bench.compare::<f32>(
        twin!(dense::fft_pass, [n / 512, 1, 1], [host], [span, n]),
        Expected { len: 2 * n, tolerance: 2e-3, value },
        |gpu, [x, ..], output| {
            dense::fft_pass(gpu.workgroups(x), &input, &mut output.view_as_mut()?, span)
        },
    )
}

fn attention(bench: &mut Bench) -> Outcome<Times> {
    let tokens = bench.size(2048, 128);
    let rows = bench.size(64, 2) * tokens;
    let [q, k, v] = [10, 11, 12].map(|seed| floats(rows * HEAD, seed));
    let value = &|at: usize| {
        let weight = |j: usize| dot(HEAD, |d| [q[at / HEAD * HEAD + d], k[j * HEAD + d]]).exp();
        let others = || (at / HEAD / tokens * tokens..).take(tokens);
        let mixed: f64 = others().map(|j| weight(j) * f64::from(v[j * HEAD + at % HEAD])).sum();
        mixed / others().map(weight).sum::<f64>()
    };
    let (queries, keys, values) =
        (bench.gpu.upload(&q)?, bench.gpu.upload(&k)?, bench.gpu.upload(&v)?);
    bench.compare(
        twin!(dense::attention, [rows / 128, 1, 1], [q, k, v], [tokens]),
        Expected { len: rows * HEAD, tolerance: 1e-4, value },
        |gpu, [x, ..], output| {
            dense::attention(gpu.workgroups(x), &queries, &keys, &values, output, tokens)
        },
    )
}

fn transpose(bench: &mut Bench) -> Outcome<Times> {
    let n = bench.size(8192, 50);
    let (host, tiles) = (floats(n * n, 13), n.div_ceil(32));
    let input = bench.gpu.upload(&host)?;
    bench.compare(
        twin!(dense::transpose, [tiles, tiles, 1], [host], [n, n]),
        Expected { len: n * n, tolerance: 0.0, value: &|at| host[at % n * n + at / n].into() },
        |gpu, [x, y, _], output| dense::transpose(gpu.workgroups((x, y)), &input, output, n, n),
    )
}

fn quantised(bench: &mut Bench) -> Outcome<Times> {
    let (n, depth) = (bench.size(2048, 32), bench.size(512, 50));
    let [a, b]: [Vec<[i8; 4]>; 2] =
        [14, 15].map(|seed| pod_collect_to_vec(&words(n * depth, seed)));
    let pair = |at: usize, k: usize| {
        [a[at / n * depth + k / 4], b[k / 4 * n + at % n]].map(|x| x[k % 4].into())
    };
    let (inputs, weights) = (bench.gpu.upload(&a)?, bench.gpu.upload(&b)?);
    bench.compare(
        twin!(dense::quantised, [n / 32, n / 8, 1], [a, b], [n, depth]),
        Expected { len: n * n, tolerance: 0.0, value: &|at| dot(4 * depth, |k| pair(at, k)) },
        |gpu, [x, y, _], output| {
            dense::quantised(gpu.workgroups((x, y)), &inputs, &weights, output, n, depth)
        },
    )
}

fn hash(bench: &mut Bench) -> Outcome<Times> {
    let (count, length) = (bench.size(1 << 23, 1000), 8);
    let host = words(count * length, 16);
    let input = bench.gpu.upload(&host)?;
    bench.compare(
        twin!(dense::hash, [count.div_ceil(256), 1, 1], [host], [length, count]),
        Expected {
            len: count,
            tolerance: 0.0,
            value: &|at| murmur(&host[at * length..][..length]).into(),
        },
        |gpu, [x, ..], hashes| dense::hash(gpu.workgroups(x), &input, hashes, length),
    )
}

/// Each row has an entry in each of 16 bands of 256 columns, from the diagonal on.
fn sparse(bench: &mut Bench) -> Outcome<Times> {
    let rows = bench.size(1 << 22, 5000);
    let firsts: Vec<u32> = (0..=rows as u32).map(|row| 16 * row).collect();
    let column = |e: u32| (e / 16 + e % 16 * 256 + scramble(e) % 256) % rows as u32;
    let places: Vec<u32> = (0..16 * rows as u32).map(column).collect();
    let (a, x) = (floats(16 * rows, 17), floats(rows, 18));
    let value = &|at| dot(16, |e| [a[16 * at + e], x[places[16 * at + e] as usize]]);
    let (starts, columns) = (bench.gpu.upload(&firsts)?, bench.gpu.upload(&places)?);
    let (entries, vector) = (bench.gpu.upload(&a)?, bench.gpu.upload(&x)?);
    bench.compare(
        twin!(irregular::sparse, [rows.div_ceil(256), 1, 1], [firsts, places, a, x], [rows]),
        Expected { len: rows, tolerance: 1e-4, value },
        |gpu, [x, ..], product| {
            irregular::sparse(gpu.workgroups(x), &starts, &columns, &entries, &vector, product)
        },
    )
}

/// Particles in a cube of `side` cells, eight to a cell on average, sorted by cell.
fn cloud(side: usize) -> (Vec<Vec4>, Vec<u32>) {
    let scale = Vec3::splat(side as f32 * 0.4999).extend(1.0);
    let unit: Vec<Vec4> = pod_collect_to_vec(&floats(4 * 8 * side.pow(3), 19));
    let mut particles: Vec<Vec4> = unit.iter().map(|&particle| (particle + 1.0) * scale).collect();
    let strides = UVec3::new(1, side as u32, (side * side) as u32);
    let cell = |particle: &Vec4| particle.truncate().as_uvec3().dot(strides);
    particles.sort_unstable_by_key(cell);
    let start = |index| particles.partition_point(|particle| cell(particle) < index) as u32;
    let starts = (0..=side.pow(3) as u32).map(start).collect();
    (particles, starts)
}

fn neighbours(bench: &mut Bench) -> Outcome<Times> {
    let side = bench.size(64, 5);
    let (host, firsts) = cloud(side);
    let value = &|at: usize| {
        let slack = |other: Vec4| 1.0 - host[at].truncate().distance_squared(other.truncate());
        dot(host.len(), |j| [host[j].w, slack(host[j]).max(0.0).powi(3)])
    };
    let (particles, starts) = (bench.gpu.upload(&host)?, bench.gpu.upload(&firsts)?);
    bench.compare(
        twin!(
            irregular::neighbours,
            [host.len().div_ceil(256), 1, 1],
            [host, firsts],
            [side, host.len()]
        ),
        Expected { len: host.len(), tolerance: 1e-3, value },
        |gpu, [x, ..], density| {
            irregular::neighbours(gpu.workgroups(x), &particles, &starts, density, side as i32)
        },
    )
}

/// Adds the tree over some points, and returns its root.
fn grow(nodes: &mut Vec<Node>, points: &mut [Vec3]) -> u32 {
    let bounds = |(low, high): (Vec3, Vec3), &point: &Vec3| (low.min(point), high.max(point));
    let ((low, high), root) = (points.iter().fold((Vec3::MAX, Vec3::MIN), bounds), nodes.len());
    nodes.push(Node { low, left: 0, high, right: 0 });
    if points.len() > 1 {
        let (axis, middle) = ((high - low).max_position(), points.len() / 2);
        points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        nodes[root].left = grow(nodes, &mut points[..middle]);
        nodes[root].right = grow(nodes, &mut points[middle..]);
    }
    root as u32
}

/// The points lie on a fine lattice, so that rounding decides no count.
fn traversal(bench: &mut Bench) -> Outcome<Times> {
    let on_lattice = |particle: &Vec4| (particle.truncate() * 64.0).round();
    let mut points: Vec<Vec3> = cloud(bench.size(48, 5)).0.iter().map(on_lattice).collect();
    let mut tree = Vec::new();
    grow(&mut tree, &mut points);
    let balls: Vec<Vec4> = points.iter().map(|point| point.extend(50.0)).collect();
    let value = &|at: usize| {
        points.iter().filter(|p| p.distance_squared(points[at]) <= 2500.0).count() as f64
    };
    let (nodes, spheres) = (bench.gpu.upload(&tree)?, bench.gpu.upload(&balls)?);
    bench.compare(
        twin!(
            irregular::traversal,
            [balls.len().div_ceil(128), 1, 1],
            [tree, balls],
            [balls.len()]
        ),
        Expected { len: balls.len(), tolerance: 0.0, value },
        |gpu, [x, ..], counts| irregular::traversal(gpu.workgroups(x), &nodes, &spheres, counts),
    )
}

fn scatter(bench: &mut Bench) -> Outcome<Times> {
    let side = bench.size(81, 6);
    let host = cloud(side - 1).0;
    let value = &|at: usize| {
        let point = Vec3::from_array([1, side, side * side].map(|s| (at / s % side) as f32));
        let share = |particle: Vec4| (1.0 - (particle.truncate() - point).abs()).max(Vec3::ZERO);
        dot(host.len(), |j| [host[j].w, share(host[j]).element_product()])
    };
    let particles = bench.gpu.upload(&host)?;
    bench.compare(
        twin!(irregular::scatter, [host.len().div_ceil(256), 1, 1], [host], [side, host.len()]),
        Expected { len: side.pow(3), tolerance: 1e-3, value },
        |gpu, [x, ..], masses| irregular::scatter(gpu.workgroups(x), &particles, masses, side),
    )
}

/// The table is half full, and holds every other key that is sought.
fn lookup(bench: &mut Bench) -> Outcome<Times> {
    let slots = bench.size(1 << 22, 1 << 10);
    let mut entries = vec![[0u32; 2]; slots];
    for key in (2..=slots as u32).step_by(2) {
        let mut probes = (scramble(key) as usize..).map(|slot| slot % slots);
        let free = probes.find(|&slot| entries[slot][0] == 0).ok_or("the table is full")?;
        entries[free] = [key, !key];
    }
    let sought: Vec<u32> =
        words(4 * slots, 20).iter().map(|word| word % slots as u32 + 1).collect();
    let value = &|at: usize| if sought[at].is_multiple_of(2) { (!sought[at]).into() } else { 0.0 };
    let (table, keys) = (bench.gpu.upload(&entries)?, bench.gpu.upload(&sought)?);
    bench.compare(
        twin!(
            irregular::lookup,
            [sought.len() / 256, 1, 1],
            [entries, sought],
            [slots, sought.len()]
        ),
        Expected { len: sought.len(), tolerance: 0.0, value },
        |gpu, [x, ..], values| irregular::lookup(gpu.workgroups(x), &table, &keys, values),
    )
}
