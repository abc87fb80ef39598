//! Trees that many threads build, or climb, at once.

use super::AtomicU32;

/// The node that `child` links to, allocating one if it is 0. All callers get the same node.
///
/// `node_count` is the next free index, and starts at 1, since node 0 is the root. No thread waits:
/// when several allocate at once, one node is linked and the others stay unused.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn descend(t: Thread, child: &AtomicU32, node_count: &AtomicU32, nodes: &mut [u32]) {
///     nodes[t.global_index()] = laneguard::device::get_or_allocate(child, node_count);
/// }
///
/// let gpu = Gpu::new()?;
/// let (mut child, mut nodes) = (gpu.zeroed(1)?, gpu.zeroed(4)?);
/// descend(gpu.threads(4), &mut child, &mut gpu.upload(&[1])?, &mut nodes)?;
/// let linked = child.read()?[0];
/// assert_ne!(linked, 0);
/// assert_eq!(nodes.read()?, [linked; 4]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn get_or_allocate(child: &AtomicU32, node_count: &AtomicU32) -> u32 {
    match child.load() {
        0 => {
            let fresh = node_count.fetch_add(1);
            child.compare_exchange(0, fresh).err().unwrap_or(fresh)
        }
        known => known,
    }
}

/// Allocates a node for `child` if it is 0, and returns it to just one caller.
///
/// Unlike [`get_or_allocate`] it wastes no node, but the other callers can follow the link only in
/// a later launch. So it builds a tree a level a launch.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 4)]
/// fn split(_t: Thread, child: &AtomicU32, node_count: &AtomicU32, fresh: &Append<u32>) {
///     if let Some(node) = laneguard::device::allocate_once(child, node_count) {
///         fresh.push(node);
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let (mut node_count, mut fresh) = (gpu.upload(&[1])?, gpu.append_buffer(4)?);
/// split(gpu.threads(4), &mut gpu.zeroed(1)?, &mut node_count, &mut fresh)?;
/// assert_eq!(fresh.read()?, [1]);
/// assert_eq!(node_count.read()?, [2]);
/// # Ok::<(), laneguard::Error>(())
/// ```
pub fn allocate_once(child: &AtomicU32, node_count: &AtomicU32) -> Option<u32> {
    child.compare_exchange(0, u32::MAX).ok()?;
    let fresh = node_count.fetch_add(1);
    child.store(fresh);
    Some(fresh)
}

/// Passes a value between the two threads that climb to one node of a binary tree.
///
/// The first to arrive gets `None`, and should stop. The second gets the first's value, and carries
/// on with both. The value travels in the atomic itself, so it cannot be stale. `slot` must be 0 when
/// the launch begins.
///
/// ```
/// use laneguard::prelude::*;
///
/// #[kernel(workgroup_size = 2, workgroups = 1)]
/// fn add_up(t: Thread, leaves: &[u32], slot: &AtomicU32, root: &AtomicU32) {
///     let leaf = leaves[t.local_index()];
///     if let Some(sibling) = laneguard::device::meet(slot, leaf) {
///         root.store(leaf + sibling);
///     }
/// }
///
/// let gpu = Gpu::new()?;
/// let mut root = gpu.zeroed::<u32>(1)?;
/// add_up(gpu.workgroups(1), &gpu.upload(&[3, 4])?, &mut gpu.zeroed(1)?, &mut root)?;
/// assert_eq!(root.read()?, [7]);
/// # Ok::<(), laneguard::Error>(())
/// ```
///
/// # Panics
///
/// If `value` is `u32::MAX`, which as the bits of a float is a NaN.
pub fn meet(slot: &AtomicU32, value: u32) -> Option<u32> {
    assert!(value != u32::MAX, "`meet` cannot pass `u32::MAX`");
    let earlier = slot.swap(!value);
    (earlier != 0).then_some(!earlier)
}
