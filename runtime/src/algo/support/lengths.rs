//! Lists that must be equally long, where only the device may know how long they are.

use crate::{Buffer, BufferSlice, Error, gpu};

/// Compares two lengths. If the host cannot, this gives a buffer that will hold the length that they
/// share, or else 0 and a failure, so that work which is limited by it changes nothing.
pub fn agreed_len(
    subject: &str,
    first: &BufferSlice<u32>,
    second: &BufferSlice<u32>,
) -> Result<Option<Buffer<u32>>, Error> {
    Error::check_length(subject, first.len(), second.len())?;
    if second.device_len().is_none() {
        return first.device_len().map(|len| len.to_buffer()).transpose();
    }
    let mut len = first.gpu().zeroed(1)?;
    kernels::same_length(first.gpu().threads(1), first, second, &mut len)?;
    Ok(Some(len))
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn same_length(_t: Thread, first: &[u32], second: &[u32], len: &mut u32) {
        let (first, second) = (first.len(), second.len());
        assert!(
            first == second,
            "two lists must be equally long, but have {first} and {second} items"
        );
        *len = first as u32;
    }
}
