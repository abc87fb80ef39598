use laneguard::prelude::*;

mod host {
    pub fn double(x: u32) -> u32 {
        2 * x
    }
}

#[gpu]
mod kernels { //~ unresolved import
    use super::host::double; //~ only from other `#[gpu]` modules //~ cannot find `double` //~ unused import
    use laneguard::prelude::*; //~ unused import

    #[kernel(workgroup_size = 64)]
    pub fn doubled(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = double(1);
    }
}
