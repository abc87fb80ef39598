use laneguard::prelude::*;

impl shapes::Square {
    pub fn area(&self) -> u32 {
        2
    }
}

impl Drop for shapes::Guard {
    fn drop(&mut self) {}
}

#[gpu]
pub mod shapes {
    use laneguard::prelude::*;

    pub struct Square;
    pub struct Guard(pub u32); //~ implements `Drop`

    pub trait Shape {
        fn area(&self) -> u32 {
            1
        }
    }
    impl Shape for Square {}

    const BITS: u32 = usize::BITS;

    #[kernel(workgroup_size = 1)]
    pub fn run(t: Thread, out: &mut [u32]) {
        let guard = Guard(Square.area()); //~ has an inherent `area`
        out[t.global_index()] = guard.0 + BITS; //~ BITS
    }
}
