// Threads, atomics and append buffers.

#[derive(Copy, Debug)]
pub struct Thread;

#[derive(Copy, Debug, Default, Eq, PartialEq)]
pub struct Dim3 {
    pub x: usize,
    pub y: usize,
    pub z: usize,
}

// `along` for each axis that the kernel has, and `unused` for the others.
fn per_axis(unused: usize, along: impl Fn(usize) -> usize) -> Dim3 {
    let axis = |index: usize| if index < raw_rank() { along(index) } else { unused };
    Dim3 { x: axis(0), y: axis(1), z: axis(2) }
}
fn volume(size: Dim3) -> usize { size.x * size.y * size.z }

// The launch has tried another shader, and some drivers choose a size for each.
fn require_subgroup_size(least: u32, most: u32) {
    let size = raw_subgroup_size() as u32;
    assert!(least <= size && size <= most, "the device gave this kernel subgroups of {size}, which its `subgroup_size` rules out");
}

impl Thread {
    pub fn local_id(self) -> Dim3 { per_axis(0, |axis| raw_local_id(axis)) }
    pub fn workgroup_id(self) -> Dim3 { per_axis(0, |axis| raw_workgroup_id(axis)) }
    pub fn global_id(self) -> Dim3 {
        per_axis(0, |axis| raw_workgroup_id(axis) * raw_workgroup_size(axis) + raw_local_id(axis))
    }
    pub fn workgroup_dims(self) -> Dim3 { per_axis(1, |axis| raw_workgroup_size(axis)) }
    pub fn grid_dims(self) -> Dim3 { per_axis(1, |axis| raw_workgroup_count(axis)) }
    pub fn local_index(self) -> usize { raw_local_index() }
    pub fn workgroup_index(self) -> usize {
        let (id, count) = (self.workgroup_id(), self.grid_dims());
        (id.z * count.y + id.y) * count.x + id.x
    }
    pub fn global_index(self) -> usize { self.workgroup_index() * self.workgroup_size() + raw_local_index() }
    pub fn workgroup_size(self) -> usize { volume(self.workgroup_dims()) }
    pub fn workgroup_count(self) -> usize { volume(self.grid_dims()) }
    pub fn thread_count(self) -> usize { self.workgroup_count() * self.workgroup_size() }
    pub fn barrier(self) { raw_barrier() }
    pub fn broadcast<T>(self, value: T) -> T { raw_broadcast(value) }

    pub fn has_subgroups(self) -> bool { raw_has_subgroups() }
    pub fn has_ordered_subgroups(self) -> bool { raw_has_ordered_subgroups() }
    pub fn subgroup_size(self) -> usize { raw_subgroup_size() }
    pub fn subgroup_count(self) -> usize { raw_subgroup_count() }
    pub fn subgroup_index(self) -> usize { raw_subgroup_index() }
    pub fn lane_index(self) -> usize { raw_lane_index() }
    pub fn subgroup_ballot(self, condition: bool) -> [u32; 4] { raw_ballot(condition) }
    pub fn subgroup_all(self, condition: bool) -> bool { raw_subgroup_all(condition) }
    pub fn subgroup_any(self, condition: bool) -> bool { raw_subgroup_any(condition) }
    pub fn subgroup_sum<T>(self, value: T) -> T { raw_subgroup_sum(value) }
    pub fn subgroup_product<T>(self, value: T) -> T { raw_subgroup_product(value) }
    pub fn subgroup_min<T>(self, value: T) -> T { raw_subgroup_min(value) }
    pub fn subgroup_max<T>(self, value: T) -> T { raw_subgroup_max(value) }
    pub fn subgroup_and<T>(self, value: T) -> T { raw_subgroup_and(value) }
    pub fn subgroup_or<T>(self, value: T) -> T { raw_subgroup_or(value) }
    pub fn subgroup_xor<T>(self, value: T) -> T { raw_subgroup_xor(value) }
    pub fn subgroup_inclusive_sum<T>(self, value: T) -> T { raw_subgroup_inclusive_sum(value) }
    pub fn subgroup_exclusive_sum<T>(self, value: T) -> T { raw_subgroup_exclusive_sum(value) }
    pub fn subgroup_broadcast_first<T>(self, value: T) -> T { raw_broadcast_first(value) }
    pub fn subgroup_shuffle<T>(self, value: T, lane: usize) -> T { raw_shuffle(value, lane) }
    pub fn subgroup_shuffle_up<T>(self, value: T, distance: usize) -> T { raw_shuffle_up(value, distance) }
    pub fn subgroup_shuffle_down<T>(self, value: T, distance: usize) -> T { raw_shuffle_down(value, distance) }
    pub fn subgroup_shuffle_xor<T>(self, value: T, mask: usize) -> T { raw_shuffle_xor(value, mask) }
}

struct Atomic<T>;
pub type AtomicU32 = Atomic<u32>;
pub type AtomicI32 = Atomic<i32>;
pub type AtomicF32 = Atomic<f32>;
pub type AtomicU64 = Atomic<u64>;
pub type AtomicI64 = Atomic<i64>;

fn exchange_result<T>(outcome: (T, bool)) -> Result<T, T> { if outcome.1 { Ok(outcome.0) } else { Err(outcome.0) } }

impl<T> Atomic<T> {
    pub fn new(value: T) -> Atomic<T> { raw_atomic_new(value) }
    pub fn load(&self) -> T { raw_atomic_load(self) }
    pub fn store(&self, value: T) { raw_atomic_store(self, value) }
    pub fn swap(&self, value: T) -> T { raw_atomic_swap(self, value) }
    pub fn fetch_add(&self, value: T) -> T { raw_atomic_add(self, value) }
    pub fn fetch_sub(&self, value: T) -> T { raw_atomic_sub(self, value) }
    pub fn fetch_min(&self, value: T) -> T { raw_atomic_min(self, value) }
    pub fn fetch_max(&self, value: T) -> T { raw_atomic_max(self, value) }
    pub fn fetch_and(&self, value: T) -> T { raw_atomic_and(self, value) }
    pub fn fetch_or(&self, value: T) -> T { raw_atomic_or(self, value) }
    pub fn fetch_xor(&self, value: T) -> T { raw_atomic_xor(self, value) }
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        exchange_result(raw_exchange_strong(self, current, new))
    }
    pub fn compare_exchange_weak(&self, current: T, new: T) -> Result<T, T> {
        exchange_result(raw_exchange_weak(self, current, new))
    }
    pub fn fetch_update(&self, update: impl FnMut(T) -> Option<T>) -> Result<T, T> {
        let mut seen = raw_atomic_load(self);
        loop {
            let Some(new) = update(seen) else { break Err(seen) };
            let (old, stored) = raw_exchange_weak(self, seen, new);
            if stored {
                break Ok(old);
            }
            seen = old;
        }
    }
}
impl<T> Default for Atomic<T> {
    fn default() -> Atomic<T> { raw_atomic_new(raw_zeroed()) }
}

pub struct Append<T>;

// Where the count of an append buffer stops: past any capacity, and far from wrapping. Whoever takes
// the count past this puts it back. So after the last store nobody adds, and it ends exactly here.
fn append_most_count() -> u32 { 0x8000_0000 }

impl<T> Append<T> {
    // A push past the end is counted, so that the host can report the capacity needed.
    pub fn push(&self, item: T) {
        let slot = raw_atomic_add(raw_append_count(self), 1) as usize;
        let items = raw_append_items(self);
        if slot < raw_len(items) {
            *raw_element(items, slot) = item;
        } else if slot as u32 >= append_most_count() {
            raw_atomic_store(raw_append_count(self), append_most_count());
        }
    }
}
