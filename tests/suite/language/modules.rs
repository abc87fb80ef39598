//! Importing from other `#[gpu]` modules, in this crate and another.

use crate::support::gpu;
use laneguard::Error;
use laneguard::prelude::*;
use laneguard_test_library as dice;

// ANCHOR: import
#[gpu]
mod game {
    use laneguard::prelude::*;
    use laneguard_test_library::random::Stream;

    pub fn two_dice(seed: u32) -> u32 {
        let mut stream = Stream(seed);
        2 + stream.below(6) + stream.below(6)
    }

    #[kernel(workgroup_size = 64)]
    pub fn play(t: Thread, scores: &mut [u32]) {
        let i = t.global_index();
        if i < scores.len() {
            scores[i] = two_dice(i as u32);
        }
    }
}
// ANCHOR_END: import

#[test]
fn kernel_uses_a_library_from_another_crate() -> Result<(), Error> {
    let gpu = gpu();
    let mut scores = gpu.zeroed(100)?;
    game::play(gpu.threads(100), &mut scores)?;
    assert_eq!(scores.read()?, (0..100).map(game::two_dice).collect::<Vec<_>>());

    dice::random::roll(gpu.threads(100), 6, &mut scores)?;
    dice::increment(gpu.threads(100), &mut scores)?;
    assert_eq!(
        scores.read()?,
        (0..100).map(|i| 2 + dice::random::Stream(i).below(6)).collect::<Vec<_>>()
    );
    Ok(())
}

#[test]
fn panic_in_another_crate_names_its_file() -> Result<(), Error> {
    let gpu = gpu();
    let mut rolls = gpu.zeroed(1)?;
    dice::random::roll(gpu.threads(1), 0, &mut rolls)?;
    let message = rolls.read().unwrap_err().to_string();
    assert!(message.contains("lib.rs") && message.contains("divisor of zero"), "{message}");
    Ok(())
}

#[gpu]
pub mod left {
    const SECRET: u32 = 1;

    pub enum Side {
        Near,
        Far,
    }

    pub fn value() -> u32 {
        SECRET
    }

    /// Named as a standard macro is.
    pub fn line() -> u32 {
        7
    }

    pub mod inner {
        pub fn deep() -> u32 {
            super::SECRET + 20
        }
    }
}

#[gpu]
pub mod right {
    pub use super::left::Side;

    const SECRET: u32 = 2;
    pub const WIDTH: usize = 16;

    pub fn value() -> u32 {
        SECRET + super_value()
    }

    use super::left::value as super_value;
}

mod facade {
    pub use super::left::value as renamed;
    pub use super::right as other_name;

    pub fn host_only() -> String {
        "host".into()
    }
}

#[gpu]
mod importer {
    use super::facade::{other_name, renamed};
    use super::left::Side::Far;
    use super::left::{self, inner, line};
    use super::right::*;
    use laneguard::prelude::*;
    use laneguard_test_library::scramble;
    use std::fmt;

    const SECRET: u32 = 300;

    pub struct Label;

    impl fmt::Display for Label {
        fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str(&super::facade::host_only())
        }
    }

    pub fn all(near: bool) -> [u32; 9] {
        let side = if near { Side::Near } else { Far };
        let distance = matches!(side, Side::Far) as u32;
        [
            SECRET,
            value(),
            left::value(),
            renamed(),
            other_name::value(),
            inner::deep(),
            line(),
            scramble(5),
            distance,
        ]
    }

    #[kernel(workgroup_size = WIDTH)]
    pub fn collect(t: Thread, near: bool, out: &mut [u32; 9]) {
        if t.global_index() == 0 {
            *out = all(near);
        }
    }

    #[cfg(test)]
    mod tests {
        #[test]
        fn host_code_can_live_beside_kernels() {
            assert_eq!(super::Label.to_string(), "host");
        }
    }
}

#[test]
fn every_form_of_import_finds_its_item() -> Result<(), Error> {
    let gpu = gpu();
    let mut out = gpu.zeroed(1)?;
    importer::collect(gpu.threads(1), false, &mut out)?;
    assert_eq!(out.read()?, [importer::all(false)]);
    Ok(())
}

#[gpu]
mod taking {
    pub struct Item(pub u32);

    pub trait Take: Sized {
        fn rank(self) -> u32 {
            1
        }
    }
    impl Take for Item {}

    impl Item {
        pub fn rank(&self) -> u32 {
            self.0
        }
    }
}

#[gpu]
mod taker {
    use crate::language::modules::taking::Item;
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn rank(_: Thread, out: &mut [u32]) {
        out[0] = Item(5).rank();
        {
            use super::taking::Take;
            out[1] = Item(5).rank();
        }
    }
}

#[test]
fn trait_imported_in_a_block_by_a_new_path_is_in_scope() -> Result<(), Error> {
    let gpu = gpu();
    let mut out = gpu.zeroed(2)?;
    taker::rank(gpu.workgroups(1), &mut out)?;
    assert_eq!(out.read()?, [5, 1]);
    Ok(())
}
