//! The kernels that the tutorials refuse do go wrong, once their lints are opted out.

use laneguard::prelude::*;
use laneguard::{Backend, Error};

#[kernel(workgroup_size = 64)]
#[laneguard::allow(lost_update, unproven_access, reason = "to show it go wrong")]
fn keep_loud(t: Thread, samples: &[u32], loud: &mut [u32], count: &AtomicU32) {
    let i = t.global_index();
    if i < samples.len() && samples[i] > 100 {
        let slot = count.swap(count.load() + 1);
        loud[slot as usize] = samples[i];
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(torn_payload, reason = "to show it go wrong")]
fn settle(t: Thread, prices: &[u32], bidders: &[u32], sales: &mut [[u32; 2]]) {
    #[shared]
    let highest: AtomicU32;

    let i = t.global_index();
    if prices[i] > highest.fetch_max(prices[i]) {
        sales[t.workgroup_index()] = [prices[i], bidders[i]];
    }
}

#[kernel(workgroup_size = 64)]
#[laneguard::allow(swap_as_cas, reason = "to show it go wrong")]
fn weigh_by_swap(t: Thread, masses: &[f32], total: &AtomicU32) {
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
fn weigh_as_in_cuda(t: Thread, masses: &[f32], total: &AtomicU32) {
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
fn insert(t: Thread, keys: &[u32], tree: &[[AtomicU32; 4]], nodes: &AtomicU32, leaves: &mut [u32]) {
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
fn child_by_lock(t: Thread, link: &AtomicU32, nodes: &AtomicU32, found: &mut [u32]) {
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
fn fibonacci(_t: Thread, terms: &mut [u32]) {
    #[shared]
    let tickets: AtomicU32;

    let n = tickets.fetch_add(1) as usize;
    terms[n] = if n < 2 { n as u32 } else { terms[n - 2..n].iter().sum() };
}

#[test]
fn these_are_the_kernels_in_the_book() {
    let code = |source: &str| -> String {
        let lines = source.lines().filter(|line| !line.starts_with("#[laneguard::allow"));
        lines.flat_map(|line| line.split("//").next().unwrap().split_whitespace()).collect()
    };
    for listing in [
        include_str!("../../ui/book/best.rs"),
        include_str!("../../ui/book/collect.rs"),
        include_str!("../../ui/book/float_swap.rs"),
        include_str!("../../ui/book/float_weak.rs"),
        include_str!("../../ui/book/recurrence.rs"),
        include_str!("../../ui/book/tree_lock.rs"),
        include_str!("../../ui/book/tree_test.rs"),
    ] {
        let (_, kernel) = listing.split_once("// ANCHOR: kernel").unwrap();
        assert!(code(include_str!("refused.rs")).contains(&code(kernel)), "{kernel}");
    }
}

/// What `launch` gives under each of many schedules.
fn outcomes<T>(
    launch: impl Fn(&Gpu) -> Result<T, Error>,
) -> impl Iterator<Item = Result<T, Error>> {
    let simulator = |seed| Gpu::builder().backend(Backend::Simulator).seed(seed).build();
    (0..64).map(move |seed| launch(&simulator(seed)?))
}

#[test]
fn two_samples_get_one_slot() {
    let mut outcomes = outcomes(|gpu| {
        let (mut loud, mut count) = (gpu.zeroed(128)?, gpu.zeroed(1)?);
        keep_loud(gpu.threads(128), &gpu.upload(&[200; 128])?, &mut loud, &mut count)?;
        loud.read()
    });
    assert!(outcomes.any(|loud| matches!(loud, Err(Error::Race { variable: "loud", .. }))));
}

#[test]
fn two_bidders_write_one_sale() {
    let mut outcomes = outcomes(|gpu| {
        let (bids, mut sales) = (gpu.upload(&Vec::from_iter(1..=64))?, gpu.zeroed(1)?);
        settle(gpu.workgroups(1), &bids, &bids, &mut sales)?;
        sales.read()
    });
    assert!(outcomes.any(|sales| matches!(sales, Err(Error::Race { variable: "sales", .. }))));
}

#[test]
fn a_swap_loop_gives_a_wrong_sum() {
    let mut outcomes = outcomes(|gpu| {
        let mut total = gpu.zeroed(1)?;
        // Small masses would run away for millions of rounds before the sum stopped growing.
        weigh_by_swap(gpu.threads(2), &gpu.upload(&[1e38, 2e38])?, &mut total)?;
        Ok(f32::from_bits(total.read()?[0]))
    });
    assert!(outcomes.any(|sum| sum.unwrap() == f32::INFINITY));
}

#[test]
fn a_spurious_failure_drops_a_mass() {
    let mut outcomes = outcomes(|gpu| {
        let mut total = gpu.zeroed(1)?;
        weigh_as_in_cuda(gpu.threads(64), &gpu.upload(&[1.0; 64])?, &mut total)?;
        Ok(f32::from_bits(total.read()?[0]))
    });
    assert!(outcomes.any(|sum| sum.unwrap() < 64.0));
}

#[test]
fn a_subtree_is_orphaned() {
    let keys = Vec::from_iter((0..64).map(|i| i % 16));
    let mut outcomes = outcomes(|gpu| {
        let (mut tree, mut nodes) = (gpu.zeroed(129)?, gpu.upload(&[1])?);
        let mut leaves = gpu.zeroed(64)?;
        insert(gpu.threads(64), &gpu.upload(&keys)?, &mut tree, &mut nodes, &mut leaves)?;
        Ok(super::tree::is_whole(&keys, &tree.read()?, &leaves.read()?))
    });
    assert!(outcomes.any(|is_whole| !is_whole.unwrap()));
}

#[test]
fn a_lock_hangs() {
    let mut outcomes = outcomes(|gpu| {
        let (mut link, mut nodes) = (gpu.zeroed(1)?, gpu.upload(&[1])?);
        child_by_lock(gpu.threads(64), &mut link, &mut nodes, &mut gpu.zeroed(64)?)?;
        gpu.wait()
    });
    assert!(outcomes.any(|outcome| matches!(outcome, Err(Error::Hang { .. }))));
}

#[test]
fn a_term_is_read_before_it_is_written() {
    let mut outcomes = outcomes(|gpu| {
        let mut terms = gpu.zeroed(32)?;
        fibonacci(gpu.workgroups(1), &mut terms)?;
        terms.read()
    });
    assert!(outcomes.any(|terms| matches!(terms, Err(Error::Race { variable: "terms", .. }))));
}
