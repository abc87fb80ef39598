// Where we cannot follow rustc's choice, we refuse and do not guess.
use laneguard::prelude::*;

#[gpu]
mod shapes {
    use laneguard::prelude::*;

    pub trait Area {
        fn area(&self) -> u32;
    }

    pub struct Tile;

    impl Tile {
        pub fn area(&self) -> u32 {
            1
        }
    }

    impl Area for Tile {
        fn area(&self) -> u32 {
            2
        }
    }

    fn total<I: Iterator>(shapes: I) -> u32
    where
        I::Item: Area,
    {
        shapes.map(|shape| shape.area()).sum() //~ cannot tell whether this is `Area::area`
    }

    #[kernel(workgroup_size = 64)]
    pub fn measure(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = total([Tile].into_iter());
    }

    pub trait Size {
        fn size(self) -> u32;
    }

    impl Size for &u32 {
        fn size(self) -> u32 {
            1
        }
    }

    impl Size for &mut u32 { //~ cannot tell an `impl` for `&T`
        fn size(self) -> u32 {
            2
        }
    }

    #[kernel(workgroup_size = 64)]
    pub fn weigh(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = Size::size(&7u32);
    }
}
