use super::everywhere;
use laneguard::prelude::*;

// ANCHOR: count
#[kernel(workgroup_size = 64)]
fn count_frosts(t: Thread, degrees: &[f32], frosts: &AtomicU32) {
    let i = t.global_index();
    if i < degrees.len() && degrees[i] < 0.0 {
        frosts.fetch_add(1);
    }
}
// ANCHOR_END: count

// ANCHOR: local
#[kernel(workgroup_size = 64)]
fn count_frosts_by_workgroup(t: Thread, degrees: &[f32], frosts: &AtomicU32) {
    #[shared]
    let ours: AtomicU32;

    let i = t.global_index();
    if i < degrees.len() && degrees[i] < 0.0 {
        ours.fetch_add(1);
    }
    t.barrier();
    if t.local_index() == 0 {
        frosts.fetch_add(ours.load());
    }
}
// ANCHOR_END: local

#[test]
fn no_increment_is_lost() {
    everywhere(|gpu| {
        // ANCHOR: launch
        let degrees = gpu.upload(&[-3.0, 8.0, -0.5])?;
        let mut frosts = gpu.zeroed::<u32>(1)?;
        count_frosts(gpu.threads(3), &degrees, &mut frosts)?;
        assert_eq!(frosts.read()?, [2]);
        // ANCHOR_END: launch
        count_frosts_by_workgroup(gpu.threads(150), &gpu.upload(&[-1.0; 150])?, &mut frosts)?;
        assert_eq!(frosts.read()?, [152]);
        Ok(())
    });
}
