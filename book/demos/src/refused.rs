//! The kernels that the tutorials refuse, with their lints opted out.

use laneguard::prelude::*;

#[kernel(workgroup_size = 64)]
#[laneguard::allow(lost_update, unproven_access, reason = "to show it go wrong")]
pub fn keep_loud(t: Thread, samples: &[u32], loud: &mut [u32], count: &AtomicU32) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        let slot = count.swap(count.load() + 1);
        loud[slot as usize] = samples[i];
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(torn_payload, reason = "to show it go wrong")]
pub fn settle(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    #[shared]
    let highest: AtomicU32;

    let i = t.global_index();
    if prices[i] > highest.fetch_max(prices[i]) {
        sales[t.workgroup_index()] = [prices[i], bidders[i]];
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(swap_as_cas, reason = "to show it go wrong")]
pub fn weigh_by_swap(t: Thread, masses: &[f32], total: &AtomicU32) {
    let Some(&mass) = masses.get(t.global_index()) else { return };
    let mut guess = total.load();
    loop {
        let sum = f32::from_bits(guess) + mass;
        let old = total.swap(sum.to_bits());
        if old == guess {
            break;
        }
        guess = old;
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(weak_cas, reason = "to show it go wrong")]
pub fn weigh_as_in_cuda(t: Thread, masses: &[f32], total: &AtomicU32) {
    let Some(&mass) = masses.get(t.global_index()) else { return };
    let mut guess = total.load();
    loop {
        let sum = f32::from_bits(guess) + mass;
        let (Ok(old) | Err(old)) = total.compare_exchange_weak(guess, sum.to_bits());
        if old == guess {
            break;
        }
        guess = old;
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(check_then_act, reason = "to show it go wrong")]
pub fn insert(
    t: Thread,
    keys: &[u32],
    tree: &[[AtomicU32; 4]],
    nodes: &AtomicU32,
    leaves: &mut [u32],
) {
    let Some(&key) = keys.get(t.global_index()) else { return };
    let mut node = 0;
    for digit in [key / 4 % 4, key % 4] {
        let link = &tree[node as usize][digit as usize];
        node = link.load();
        if node == 0 {
            node = nodes.fetch_add(1);
            link.store(node);
        }
    }
    leaves[t.global_index()] = node;
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(spin_wait, reason = "to show it go wrong")]
pub fn child_by_lock(t: Thread, link: &AtomicU32, nodes: &AtomicU32, found: &mut [u32]) {
    const LOCKED: u32 = u32::MAX;
    if link.compare_exchange(0, LOCKED).is_err() {
        while link.load() == LOCKED {}
    } else {
        link.store(nodes.fetch_add(1));
    }
    found[t.global_index()] = link.load();
}

#[kernel(workgroup_size = 32, workgroups = 1)]
#[laneguard::allow(ticket_order, reason = "to show it go wrong")]
pub fn fibonacci(_t: Thread, terms: &mut [u32]) {
    #[shared]
    let tickets: AtomicU32;

    let n = tickets.fetch_add(1) as usize;
    terms[n] = if n < 2 { n as u32 } else { terms[n - 2..n].iter().sum() };
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(torn_payload, reason = "to show it go wrong")]
pub fn paint(
    t: Thread,
    pixels: &[u32],
    depths: &[f32],
    nearest: &[AtomicF32],
    owners: &[AtomicU32],
) {
    let (i, pixel) = (t.global_index(), pixels[t.global_index()] as usize);
    if depths[i] < nearest[pixel].fetch_min(depths[i]) {
        owners[pixel].store(i as u32);
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(unproven_access, reason = "to show it go wrong")]
pub fn group(t: Thread, cells: &[u32], starts: &[u32], taken: &[AtomicU32], members: &mut [u32]) {
    let Some(&cell) = cells.get(t.global_index()) else { return };
    let cell = cell as usize;
    let slot = starts[cell] + taken[cell].fetch_add(1);
    members[slot as usize] = t.global_index() as u32;
}

#[test]
fn these_are_the_kernels_in_the_book() {
    let code = |source: &str| -> String {
        let lines = source.lines().filter(|line| !line.starts_with("#[laneguard::allow"));
        let words = lines.flat_map(|line| line.split("//").next().unwrap().split_whitespace());
        // With `pub`, a signature may take several lines and gain a comma.
        words.filter(|&word| word != "pub").collect::<String>().replace(",)", ")")
    };
    for listing in [
        include_str!("../../../tests/ui/book/best.rs"),
        include_str!("../../../tests/ui/book/collect.rs"),
        include_str!("../../../tests/ui/book/counting_sort.rs"),
        include_str!("../../../tests/ui/book/depth_test.rs"),
        include_str!("../../../tests/ui/book/float_swap.rs"),
        include_str!("../../../tests/ui/book/float_weak.rs"),
        include_str!("../../../tests/ui/book/recurrence.rs"),
        include_str!("../../../tests/ui/book/tree_lock.rs"),
        include_str!("../../../tests/ui/book/tree_test.rs"),
    ] {
        let (_, kernel) = listing.split_once("// ANCHOR: kernel").unwrap();
        assert!(code(include_str!("refused.rs")).contains(&code(kernel)), "{kernel}");
    }
}
