//! Zeroing by a launch, which joins the pass of the launches around it where a fill would end it.

use crate::gpu;

#[gpu]
pub mod zero {
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 256)]
    pub fn clear_words(t: Thread, words: &mut [u32]) {
        if t.global_index() < words.len() {
            words[t.global_index()] = 0;
        }
    }
}
