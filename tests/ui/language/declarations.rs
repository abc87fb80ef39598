// Mistakes in how a kernel is declared.
use laneguard::prelude::*;

const OUTER: u32 = 3;

fn on_host(x: u32) -> u32 {
    x
}

#[kernel(workgroup_size = 64)]
fn uses_outer_items(t: Thread, out: &mut [u32]) {
    let scale = OUTER; //~ `#[gpu] mod`
    out[t.global_index()] = on_host(scale); //~ `#[gpu] mod`
}

#[kernel] //~ needs a `workgroup_size`
fn no_size(_t: Thread) {}

#[kernel(workgroup_size = (64, 64))] //~ too large
fn too_many_threads(_t: Thread) {}

#[kernel(workgroup_size = 0)] //~ at least 1
fn no_threads(_t: Thread) {}

#[kernel(workgroup_size = 64)]
fn no_thread(_out: &mut [u32]) {} //~ first parameter

#[kernel(workgroup_size = 64)]
fn returns(_t: Thread) -> u32 { //~ cannot return
    1
}

#[kernel(workgroup_size = 64)]
fn host_sized(
    _t: Thread,
    _indices: &[usize], //~ 32 bits in a kernel
    _flags: &[bool], //~ not `Pod`
) {
}

#[kernel(workgroup_size = 64)]
fn generic<T>(_t: Thread, _items: &[T]) {} //~ instances

#[kernel(workgroup_size = 64)]
fn nested_shared(t: Thread) {
    if t.workgroup_index() == 0 {
        #[shared] //~ top level
        let _count: AtomicU32;
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(data_rase, reason = "a typing slip")] //~ did you mean `data_race`
#[laneguard::allow(unproven_access)] //~ needs a reason
fn attributes(_t: Thread) {}

#[kernel(workgroup_size = (8, 8))]
fn dim_in_place(t: Thread, image: &mut Texture<laneguard::texture::Rgba8Unorm>) {
    let Dim3 { x, y, .. } = t.global_id();
    image.store(x, y, image.load(x, y) * 0.5); //~ second texture
}

#[gpu]
mod bundles {
    use laneguard::prelude::*;

    pub struct Counted<'a> {
        pub items: &'a mut [u32],
        pub count: u32,
    }

    pub struct Flags<'a>(pub &'a [bool]);

    #[kernel(workgroup_size = 1)]
    pub fn counts(_t: Thread, _list: &mut Counted) {} //~ its own copy of `_list.count`

    #[kernel(workgroup_size = 1)]
    pub fn flags(_t: Thread, _flags: Flags) {} //~ in `_flags.0`

    #[kernel(workgroup_size = 1)]
    pub fn optional(_t: Thread, _limit: Option<u32>) {} //~ enum without fields

    #[kernel(workgroup_size = 1, instances(N = [1, 2]))]
    pub fn shaped<const N: usize>(_t: Thread, _shape: [usize; N]) {} //~ same way to every instance
}

const N: u32 = 2;

#[kernel(workgroup_size = 64)]
fn matches_outer_constant(t: Thread, out: &mut [u32]) {
    if let N = out[t.global_index()] { //~ cannot find a constant
        out[t.global_index()] = 0;
    }
}
