use super::everywhere;
use super::tutorials::recurrence::fibonacci;

#[test]
fn both_scans_give_the_sequence() {
    let pairs = std::iter::successors(Some((0, 1)), |&(a, b)| Some((b, a + b)));
    let expected: Vec<u32> = pairs.map(|(term, _)| term).take(32).collect();
    everywhere(|gpu| {
        let (mut doubled, mut scanned) = (gpu.zeroed(32)?, gpu.zeroed(32)?);
        fibonacci::by_doubling(gpu.workgroups(1), &mut doubled)?;
        fibonacci::by_scan(gpu.workgroups(1), &mut scanned)?;
        assert_eq!(doubled.read()?, expected);
        assert_eq!(scanned.read()?, expected);
        Ok(())
    });
}
