use laneguard::prelude::*;

#[derive(Clone, Copy)]
pub struct Scale(u32);

mod host {
    pub fn double(x: u32) -> u32 {
        2 * x
    }
}

#[gpu]
mod importer {
    pub use super::kernels::ONE;
}

#[gpu]
mod kernels {
    use super::host::double; //~ `super::host::double` is host code
    use crate::Scale; //~ `crate::Scale` is host code
    use laneguard::prelude::*;

    pub const ONE: u32 = 1;

    #[kernel(workgroup_size = 64)]
    pub fn doubled(t: Thread, out: &mut [u32]) {
        out[t.global_index()] = double(Scale(ONE).0);
    }
}

fn launch(gpu: &Gpu) -> Result<(), laneguard::Error> {
    kernels::doubled(gpu.threads(64), &mut gpu.zeroed(importer::ONE as usize)?)
}
