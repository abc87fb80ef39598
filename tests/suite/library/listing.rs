//! The listing in the book's page on the language.

use super::harness::devices;
use laneguard::glam::vec2;

// ANCHOR: shapes
#[laneguard::gpu]
mod shapes {
    use laneguard::glam::Vec2;
    use laneguard::prelude::*;

    pub enum Shape {
        Circle { radius: f32 },
        Square(f32),
    }

    impl Shape {
        pub fn contains(&self, point: Vec2) -> bool {
            match *self {
                Self::Circle { radius } => point.length() <= radius,
                Self::Square(side) => point.abs().max_element() <= side / 2.0,
            }
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn hits(t: Thread, points: &[Vec2], counts: &mut [u32]) {
        let Some(&point) = points.get(t.global_index()) else { return };
        let shapes = [Shape::Circle { radius: 1.0 }, Shape::Square(1.8)];
        counts[t.global_index()] = shapes.iter().filter(|s| s.contains(point)).count() as u32;
    }
}
// ANCHOR_END: shapes

#[test]
fn points_count_the_shapes_around_them() {
    assert!(shapes::Shape::Square(1.8).contains(vec2(0.8, 0.8)));
    for gpu in devices() {
        let points = gpu.upload(&[vec2(0.0, 0.5), vec2(0.8, 0.8), vec2(2.0, 0.0)]).unwrap();
        let mut counts = gpu.zeroed::<u32>(3).unwrap();
        shapes::hits(gpu.threads(3), &points, &mut counts).unwrap();
        assert_eq!(counts.read().unwrap(), [2, 1, 0]);
    }
}
