// Whatever a thread does within a slice of its own is safe, however it finds the index.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
fn insert_nearest(t: Thread, distances: &[f32], nearest: &mut [f32], k: usize) {
    let mine = &mut nearest[t.global_index() * k..][..k];
    for &distance in distances {
        let mut at = k - 1;
        if distance >= mine[at] {
            continue;
        }
        while at > 0 && mine[at - 1] > distance {
            mine[at] = mine[at - 1];
            at -= 1;
        }
        mine[at] = distance;
    }
}

#[kernel(workgroup_size = 64)]
fn sift_down(t: Thread, heaps: &mut [u32], k: usize) {
    let heap = &mut heaps[t.global_index() * k..][..k];
    let mut parent = 0;
    while 2 * parent + 1 < heap.len() {
        let mut child = 2 * parent + 1;
        if child + 1 < heap.len() && heap[child + 1] > heap[child] {
            child += 1;
        }
        if heap[parent] >= heap[child] {
            break;
        }
        heap.swap(parent, child);
        parent = child;
    }
}

#[kernel(workgroup_size = 64)]
fn substitute_back(t: Thread, systems: &mut [f32], rows: usize, count: usize) {
    let system = t.global_index();
    if system < count {
        for row in (0..rows - 1).rev() {
            systems[row * count + system] -= systems[(row + 1) * count + system];
        }
    }
}

#[kernel(workgroup_size = 64)]
fn open_ended(t: Thread, keys: &[u32], tables: &mut [u32]) {
    let mine = &mut tables[t.global_index() * 32..];
    for &key in keys {
        mine[key as usize] += 1; //~ [unproven_access]
    }
}

// Nor do long tests of other data get in the way.

#[kernel(workgroup_size = 64)]
fn emit_classes(t: Thread, text: &[u8], offsets: &[Offset], classes: &mut [[u32; 5]]) {
    let class = match text[t.global_index()] {
        b'0'..=b'9' => 5,
        byte if byte.is_ascii_alphabetic() || byte == b'_' => 4,
        b' ' => 0,
        _ => 6,
    };
    if class != 0 {
        classes[offsets.range(t.global_index())].fill([class; 5]);
    }
}
