// `deny(warnings)`, and lint attributes on modules. The snapshot tells errors from warnings.

use laneguard::prelude::*;

#[laneguard::deny(warnings)]
#[kernel(workgroup_size = 4)]
fn on_a_kernel(t: Thread, x: f32, most: &AtomicU32) {
    most.fetch_max((x - t.local_index() as f32).to_bits()); //~ [float_bits_order]
}

#[kernel(workgroup_size = 4)]
fn on_a_statement(t: Thread, order: &[u32], denied: &mut [u32], warned: &mut [u32]) {
    let slot = order[t.global_index()] as usize;
    #[laneguard::deny(warnings)]
    {
        denied[slot] = 1; //~ [unproven_access]
    }
    warned[slot] = 1; //~ [unproven_access]
}

#[laneguard::deny(warnings)]
#[gpu]
mod above {
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 4)]
    pub fn denied(t: Thread, order: &[u32], out: &mut [u32]) {
        out[order[t.global_index()] as usize] = 1; //~ [unproven_access]
    }

    #[kernel(workgroup_size = 4)]
    #[laneguard::allow(unproven_access, reason = "a permutation")]
    pub fn allowed(t: Thread, order: &[u32], out: &mut [u32]) {
        out[order[t.global_index()] as usize] = 1;
    }

    pub fn put(out: &mut [u32], slot: u32) {
        out[slot as usize] = 1;
    }

    #[kernel(workgroup_size = 4)]
    pub fn allowed_at_the_call(t: Thread, order: &[u32], out: &mut [u32]) {
        #[laneguard::allow(unproven_access, reason = "a permutation")]
        put(out, order[t.global_index()]);
    }
}

#[gpu]
#[laneguard::deny(warnings)]
mod below {
    use laneguard::prelude::*;

    use super::above::put;

    #[kernel(workgroup_size = 4)]
    pub fn imports(t: Thread, order: &[u32], out: &mut [u32]) {
        put(out, order[t.global_index()]); //~ [unproven_access]
    }
}

#[gpu]
mod inside {
    #![laneguard::deny(warnings)]

    use laneguard::prelude::*;

    #[kernel(workgroup_size = 4)]
    pub fn denied(t: Thread, order: &[u32], out: &mut [u32]) {
        out[order[t.global_index()] as usize] = 1; //~ [unproven_access]
    }
}

#[gpu]
mod on_a_function {
    use laneguard::prelude::*;

    #[laneguard::deny(warnings)]
    fn put(out: &mut [u32], slot: u32) {
        out[slot as usize] = 1; //~ [unproven_access]
    }

    #[kernel(workgroup_size = 4)]
    pub fn calls(t: Thread, order: &[u32], out: &mut [u32]) {
        put(out, order[t.global_index()]);
    }
}

#[laneguard::deny(unproven_access)]
#[laneguard::allow(unproven_access, reason = "the later attribute wins")]
#[gpu]
#[laneguard::deny(warnings)]
mod allowed {
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 4)]
    pub fn silent(t: Thread, order: &[u32], out: &mut [u32]) {
        out[order[t.global_index()] as usize] = 1;
    }

    #[kernel(workgroup_size = 4)]
    #[laneguard::deny(unproven_access)]
    pub fn denied(t: Thread, order: &[u32], out: &mut [u32]) {
        out[order[t.global_index()] as usize] = 1; //~ [unproven_access]
    }
}

#[gpu]
#[laneguard::allow(warnings, reason = "too many")] //~ can be denied but not allowed
mod no_kernels {}
