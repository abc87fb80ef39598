use laneguard::prelude::*;

// ANCHOR: climb
#[kernel(workgroup_size = 64)]
pub fn refit(t: Thread, leaves: &[[f32; 2]], parents: &[u32], bounds: &[[AtomicF32; 2]]) {
    let Some(&[low, high]) = leaves.get(t.global_index()) else { return };
    let mut at = bounds.len() + t.global_index();
    while at != 0 {
        at = parents[at] as usize;
        let grew = (low < bounds[at][0].fetch_min(low)) | (high > bounds[at][1].fetch_max(high));
        if !grew {
            break;
        }
    }
}
// ANCHOR_END: climb

// ANCHOR: meet
#[kernel(workgroup_size = 64)]
pub fn weigh(
    t: Thread,
    leaves: &[f32],
    parents: &[u32],
    slots: &[AtomicU32],
    masses: &[AtomicF32],
) {
    let Some(&leaf) = leaves.get(t.global_index()) else { return };
    let (mut at, mut mass) = (masses.len() + t.global_index(), leaf);
    while at != 0 {
        at = parents[at] as usize;
        let Some(sibling) = laneguard::device::meet(&slots[at], mass.to_bits()) else { return };
        mass += f32::from_bits(sibling);
        masses[at].store(mass);
    }
}
// ANCHOR_END: meet

// ANCHOR: packed
#[kernel(workgroup_size = 64)]
pub fn draw(t: Thread, pixels: &[u32], depths: &[f32], colours: &[u32], image: &[AtomicU64]) {
    let i = t.global_index();
    image[pixels[i] as usize].fetch_min(laneguard::device::pack_key(depths[i], colours[i]));
}
// ANCHOR_END: packed

// ANCHOR: two_launches
#[kernel(workgroup_size = 64)]
pub fn find_depths(t: Thread, pixels: &[u32], depths: &[f32], nearest: &[AtomicF32]) {
    nearest[pixels[t.global_index()] as usize].fetch_min(depths[t.global_index()]);
}

#[kernel(workgroup_size = 64)]
pub fn find_owners(
    t: Thread,
    pixels: &[u32],
    depths: &[f32],
    nearest: &[f32],
    owners: &[AtomicU32],
) {
    let (i, pixel) = (t.global_index(), pixels[t.global_index()] as usize);
    if depths[i] == nearest[pixel] {
        owners[pixel].fetch_min(i as u32);
    }
}
// ANCHOR_END: two_launches
