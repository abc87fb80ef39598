//! Lists that must be equally long, where only the device may know how long they are.

use crate::{Buffer, BufferSlice, Error, gpu};

/// Compares two lengths, and gives `first` again. If the host cannot compare them and they differ,
/// the result is empty and a failure follows, so that work which is limited by it changes nothing.
pub fn agreed<T, U>(
    subject: &str,
    first: &BufferSlice<T>,
    second: &BufferSlice<U>,
) -> Result<Buffer<T>, Error> {
    first.gpu().check_owns(&second.view().allocation, subject)?;
    Error::check_length(subject, first.len(), second.len())?;
    if !second.has_device_len() || first.view().counter == second.view().counter {
        return Ok(first.units());
    }
    let mut len = first.gpu().zeroed(1)?;
    kernels::same_length(first.gpu().threads(1), &first.length(), &second.length(), &mut len)?;
    Ok(first.as_many_as_counted(&len))
}

#[gpu]
mod kernels {
    use laneguard::prelude::*;

    #[kernel(workgroup_size = 1, workgroups = 1)]
    pub fn same_length(_t: Thread, first: &[u8], second: &[u8], len: &mut u32) {
        let (first, second) = (first.len(), second.len());
        assert!(
            first == second,
            "two lists must be equally long, but have {first} and {second} items"
        );
        *len = first as u32;
    }
}
