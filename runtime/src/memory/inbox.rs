//! Host memory that a read fills. It is not zeroed first, which would be a second pass over it.

use std::mem::MaybeUninit;

use bytemuck::Pod;

use super::Allocation;
use crate::Error;
use crate::sync::Patience;

/// Bytes that are written in order. What is left to write is held here.
pub(crate) struct Inbox<'a>(&'a mut [MaybeUninit<u8>]);

impl<'a> Inbox<'a> {
    pub(crate) fn over(bytes: &'a mut [u8]) -> Self {
        // SAFETY: the layouts are the same, and an inbox writes only initialised bytes.
        Self(unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len()) })
    }

    pub(crate) fn room(&self) -> usize {
        self.0.len()
    }

    /// Hands on the next `len` bytes. The read must fill them, or else fail.
    pub(crate) fn split_off(&mut self, len: usize) -> Self {
        let (next, rest) = std::mem::take(&mut self.0).split_at_mut(len);
        self.0 = rest;
        Self(next)
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.split_off(bytes.len()).0.write_copy_of_slice(bytes);
    }
}

impl Allocation {
    pub(crate) async fn read_vec<T: Pod>(
        &self,
        offset: u64,
        len: usize,
        patience: Patience,
    ) -> Result<Vec<T>, Error> {
        let mut items = Vec::<T>::new();
        items.try_reserve_exact(len).map_err(|_| {
            let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
            Error::out_of_memory("the host's copy of a buffer", bytes)
        })?;
        let bytes = len * size_of::<T>();
        // SAFETY: the vector has room for that many bytes, and is not used while the inbox lives.
        let mut inbox =
            Inbox(unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), bytes) });
        self.read(offset, &mut inbox, patience).await?;
        assert_eq!(inbox.room(), 0, "a read that succeeds fills its inbox");
        // SAFETY: the inbox is full, so every byte is written, and any bytes are a `Pod`.
        unsafe { items.set_len(len) };
        Ok(items)
    }
}
