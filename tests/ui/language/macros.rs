use laneguard::prelude::*;

macro_rules! outside {
    () => {
        1
    };
}

#[kernel(workgroup_size = 64)]
fn unseen(t: Thread, out: &mut [u32]) {
    out[t.global_index()] = outside!(); //~ cannot see the macro `outside!`
}

#[gpu]
mod inside {
    use core::num::Saturating;
    use laneguard::prelude::*;

    macro_rules! exchange {
        ($tile:ident, $from:expr, $to:expr) => {
            $tile[$to] = $tile[$from];
        };
    }
    pub(crate) use exchange; //~ unused import

    #[kernel(workgroup_size = 64)]
    pub fn shift(t: Thread, out: &mut [u32]) {
        #[shared]
        let mut tile: [u32; 65];

        exchange!(tile, t.local_index() + 1, t.local_index()); //~ [data_race]
        out[t.global_index()] = tile[t.local_index()];
    }

    #[kernel(workgroup_size = 64)]
    pub fn excused(t: Thread, order: &[u32], out: &mut [u32]) {
        #[laneguard::allow(unproven_access, reason = "the pairs are disjoint")]
        exchange!(out, order[t.global_index()] as usize, order[t.global_index()] as usize + 1);
    }

    #[kernel(workgroup_size = 64)]
    pub fn clipped(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = Saturating(1).0; //~ from `core::num::Saturating`
    }
}
