// Valid Rust that we cannot compile is still an error, though only once rustc has found none.
use laneguard::prelude::*;

const offset: u32 = 3; //~ upper case

#[kernel(workgroup_size = 64)]
fn lowercase_outer_constant(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = offset; //~ `#[gpu] mod`
}

#[gpu]
mod angles {
    use laneguard::prelude::*;

    pub struct Degrees(pub u32);

    #[kernel(workgroup_size = 64)]
    pub fn is_level(t: Thread, out: &mut [u32]) {
        let angle = Degrees(out[t.global_index()]);
        out[t.global_index()] = (angle == Degrees(0)) as u32; //~ unless it is derived
    }
}

impl PartialEq for angles::Degrees {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 360 == other.0 % 360
    }
}

#[gpu]
mod shapes {
    use laneguard::prelude::*;

    pub trait Shape {
        fn sides(&self) -> u32 {
            0
        }
    }

    pub struct Square(pub u32);

    #[kernel(workgroup_size = 64)]
    pub fn count_sides(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = Shape::sides(&Square(1)); //~ no implementation of `Shape`
        out[t.global_index()] += Square(1).clone().0; //~ unless it is derived
    }
}

impl shapes::Shape for shapes::Square {
    fn sides(&self) -> u32 {
        4
    }
}

impl Clone for shapes::Square {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}
