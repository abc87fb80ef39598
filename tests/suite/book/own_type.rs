// ANCHOR: program
laneguard::algo::operator! {
    mod bounds {
        pub type Item = [f32; 2];
        const IDENTITY: Item = [f32::MAX, f32::MIN];
        fn combine(a: Item, b: Item) -> Item {
            [a[0].min(b[0]), a[1].max(b[1])]
        }
    }
}

laneguard::algo::filter! {
    mod wide {
        pub type Item = [f32; 2];
        fn keep([low, high]: Item) -> bool {
            high - low > 1.0
        }
    }
}

fn main() -> Result<(), laneguard::Error> {
    let gpu = laneguard::Gpu::new()?;
    let spans = gpu.upload(&[[0.0, 0.5], [2.0, 4.0], [-1.0, 1.0]])?;
    let mut kept = gpu.append_buffer(3)?;
    wide::filter(&spans, &mut kept)?;
    assert_eq!(bounds::reduce(&kept)?, [-1.0, 4.0]);
    Ok(())
}
// ANCHOR_END: program

#[test]
fn the_program_runs() {
    main().unwrap();
}
