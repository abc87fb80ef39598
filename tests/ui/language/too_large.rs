use laneguard::prelude::*;

#[gpu]
pub mod doubling {
    use laneguard::prelude::*;

    macro_rules! twice {
        ($outer:ident $inner:ident $($rest:ident)*) => {
            fn $outer(cell: &AtomicU32) { $inner(cell); $inner(cell); $inner(cell); $inner(cell); }
            twice!($inner $($rest)*);
        };
        ($last:ident) => {
            fn $last(cell: &AtomicU32) { cell.fetch_add(1); }
        };
    }
    twice!(a b c d e f g h i j k);

    #[kernel(workgroup_size = 1)]
    pub fn count(_t: Thread, cell: &AtomicU32) { //~ too large
        a(cell);
    }
}
