use super::everywhere;
use super::tutorials::collect::{keep_loud, push_loud, push_loud_together};

#[test]
fn each_form_keeps_every_loud_sample() {
    everywhere(|gpu| {
        // ANCHOR: launch
        let samples = gpu.upload(&Vec::from_iter(0..200))?;
        let mut loud = gpu.append_buffer(samples.len())?;
        push_loud(gpu.threads(samples.len()), &samples, &mut loud)?;

        let mut kept = loud.read()?;
        kept.sort();
        assert_eq!(kept, Vec::from_iter(101..200));
        // ANCHOR_END: launch

        loud.clear()?;
        push_loud_together(gpu.threads(200), &samples, &mut loud)?;
        let (mut slots, mut count) = (gpu.zeroed(99)?, gpu.zeroed(1)?);
        keep_loud(gpu.threads(200), &samples, &mut slots, &mut count)?;
        assert_eq!(count.read()?, [99]);
        for mut other in [loud.read()?, slots.read()?] {
            other.sort();
            assert_eq!(other, kept);
        }
        Ok(())
    });
}
