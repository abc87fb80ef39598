//! The contour of a height field by marching squares, drawn into a PNG.
//!
//! A cell has up to two segments, and an append buffer collects them. The only argument is the
//! file to write, which is `contour.png` in the temporary folder if it is left out.

mod timing;

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};

use laneguard::prelude::*;

use contour::{SIDE, Segment};
use timing::time;

#[gpu]
mod contour {
    use laneguard::prelude::*;

    /// Heights along each side of the field.
    pub const SIDE: usize = 2048;

    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    pub struct Segment {
        pub cell: u32,
        pub from: [f32; 2],
        pub to: [f32; 2],
    }

    /// Where the height is zero in a cell. The host calls this too, to check the kernels.
    pub fn segments(heights: &[f32], cell: usize) -> [Option<Segment>; 2] {
        let (x, y) = (cell % SIDE, cell / SIDE);
        let mut found = [None; 2];
        if x + 1 < SIDE && y + 1 < SIDE {
            let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
            let (mut crossings, mut from) = (0, [0.0; 2]);
            for edge in 0..4 {
                let ([ax, ay], [bx, by]) = (corners[edge], corners[(edge + 1) % 4]);
                let (a, b) = (heights[ay * SIDE + ax], heights[by * SIDE + bx]);
                if (a < 0.0) != (b < 0.0) {
                    let between =
                        |p: usize, q: usize| p as f32 + (q as f32 - p as f32) * a / (a - b);
                    let to = [between(ax, bx), between(ay, by)];
                    if crossings % 2 == 1 {
                        found[crossings / 2] = Some(Segment { cell: cell as u32, from, to });
                    }
                    from = to;
                    crossings += 1;
                }
            }
        }
        found
    }

    /// One atomic operation on the list for each segment.
    #[kernel(workgroup_size = 256)]
    pub fn trace_singly(t: Thread, heights: &[f32], list: &Append<Segment>) {
        let [first, second] = segments(heights, t.global_index());
        if let Some(segment) = first {
            list.push(segment);
        }
        if let Some(segment) = second {
            list.push(segment);
        }
    }

    /// One for each workgroup.
    #[kernel(workgroup_size = 256)]
    pub fn trace(t: Thread, heights: &[f32], list: &Append<Segment>) {
        list.push_some(t, segments(heights, t.global_index()));
    }
}

fn height(cell: usize) -> f32 {
    let [x, y] = [cell % SIDE, cell / SIDE].map(|i| i as f32 / 40.0);
    (9.0 * ((x + (0.7 * y).sin()).sin() + (0.9 * y + (0.4 * x).cos()).cos())).sin()
}

fn assert_same(mut segments: Vec<Segment>, expected: &[Segment]) {
    assert_eq!(segments.len(), expected.len());
    segments.sort_by_key(|segment| segment.cell);
    let close = |a: [f32; 2], b: [f32; 2]| (a[0] - b[0]).abs() + (a[1] - b[1]).abs() < 0.01;
    let same_cell = |a: &Segment, b: &Segment| a.cell == b.cell;
    for (got, expected) in segments.chunk_by(same_cell).zip(expected.chunk_by(same_cell)) {
        let found = |a: &Segment| got.iter().any(|b| close(a.from, b.from) && close(a.to, b.to));
        assert!(expected.iter().all(found), "cell {} differs", expected[0].cell);
    }
}

fn draw(segments: &[Segment], path: &Path) -> Result<(), Box<dyn Error>> {
    let mut pixels = vec![255u8; SIDE * SIDE];
    for [x, y] in segments.iter().flat_map(|segment| [segment.from, segment.to]) {
        pixels[y.round() as usize * SIDE + x.round() as usize] = 0;
    }
    let mut encoder = png::Encoder::new(File::create(path)?, SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_compression(png::Compression::Fast);
    Ok(encoder.write_header()?.write_image_data(&pixels)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::new()?;
    let heights: Vec<f32> = (0..SIDE * SIDE).map(height).collect();
    let expected: Vec<Segment> =
        (0..heights.len()).flat_map(|cell| contour::segments(&heights, cell)).flatten().collect();
    println!("{SIDE} by {SIDE} heights give {} segments, on {}", expected.len(), gpu.name());

    let (field, grid) = (gpu.upload(&heights)?, gpu.threads(heights.len()));
    let mut list = gpu.append_buffer(heights.len() / 2)?;
    let singly =
        time(&gpu, || list.clear().and_then(|()| contour::trace_singly(grid, &field, &mut list)))?;
    assert_same(list.read()?, &expected);
    let together =
        time(&gpu, || list.clear().and_then(|()| contour::trace(grid, &field, &mut list)))?;
    assert_same(list.read()?, &expected);
    println!("push: {singly:.2?}\npush_some: {together:.2?}");

    let path =
        std::env::args_os().nth(1).map_or(std::env::temp_dir().join("contour.png"), PathBuf::from);
    draw(&list.read()?, &path)?;
    println!("wrote {}", path.display());
    Ok(())
}
