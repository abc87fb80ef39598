//! Cells that many threads may update at once.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::device_only;

/// Methods that take a value and return the cell's old one.
macro_rules! updates {
    ($atomic:ident($plain:ty): $($(#[$doc:meta])* $name:ident,)*) => {
        impl $atomic {
            $(
                $(#[$doc])*
                #[track_caller]
                pub fn $name(&self, value: $plain) -> $plain {
                    let _ = value;
                    device_only(concat!("`", stringify!($atomic), "::", stringify!($name), "`"))
                }
            )*
        }
    };
}

macro_rules! atomic {
    ($(#[$doc:meta])* $atomic:ident($plain:ty)) => {
        $(#[$doc])*
        ///
        /// Each operation is indivisible, and relaxed: it orders no other memory access. On the host
        /// this is plain data, with [`new`](Self::new) and [`load`](Self::load); the methods that
        /// change it panic there.
        #[derive(Clone, Copy, Default, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $atomic($plain);

        impl $atomic {
            /// A cell that holds `value`, for a struct to upload.
            pub const fn new(value: $plain) -> Self {
                Self(value)
            }

            /// The value, which another thread may change at once.
            pub fn load(&self) -> $plain {
                self.0
            }

            /// Sets the value.
            #[track_caller]
            pub fn store(&self, value: $plain) {
                let _ = value;
                device_only(concat!("`", stringify!($atomic), "::store`"))
            }

            /// Stores `new` if the cell has the bits of `current`. Returns the old value: `Ok` if it
            /// stored, else `Err`.
            #[track_caller]
            pub fn compare_exchange(&self, current: $plain, new: $plain) -> Result<$plain, $plain> {
                let _ = (current, new);
                device_only(concat!("`", stringify!($atomic), "::compare_exchange`"))
            }

            /// Like [`compare_exchange`](Self::compare_exchange), but it may fail though the cell
            /// holds `current`. Use it in a loop.
            #[track_caller]
            pub fn compare_exchange_weak(
                &self,
                current: $plain,
                new: $plain,
            ) -> Result<$plain, $plain> {
                let _ = (current, new);
                device_only(concat!("`", stringify!($atomic), "::compare_exchange_weak`"))
            }

            /// Replaces the value by what `update` makes of it, calling it again whenever another
            /// thread got there first. Returns the old value: `Err` if `update` gave `None`.
            #[track_caller]
            pub fn fetch_update(
                &self,
                update: impl FnMut($plain) -> Option<$plain>,
            ) -> Result<$plain, $plain> {
                let _ = update;
                device_only(concat!("`", stringify!($atomic), "::fetch_update`"))
            }
        }

        updates! { $atomic($plain):
            /// Stores `value`, and returns the old value.
            swap,
            /// Adds `value`, and returns the old value. Integers wrap.
            fetch_add,
            /// Subtracts `value`, and returns the old value. Integers wrap.
            fetch_sub,
            /// Keeps the lesser of the cell and `value`, and returns the old value.
            fetch_min,
            /// Keeps the greater of the cell and `value`, and returns the old value.
            fetch_max,
        }

        impl fmt::Debug for $atomic {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

macro_rules! integer_atomic {
    ($(#[$doc:meta])* $atomic:ident($plain:ty)) => {
        atomic! { $(#[$doc])* $atomic($plain) }

        updates! { $atomic($plain):
            /// Clears the bits that `value` lacks, and returns the old value.
            fetch_and,
            /// Sets the bits of `value`, and returns the old value.
            fetch_or,
            /// Flips the bits of `value`, and returns the old value.
            fetch_xor,
        }
    };
}

integer_atomic! {
    /// A `u32` that many threads may update at once.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 64)]
    /// fn count(_t: Thread, total: &AtomicU32) {
    ///     total.fetch_add(1);
    /// }
    ///
    /// # fn main() -> Result<(), laneguard::Error> {
    /// let gpu = Gpu::new()?;
    /// let mut total = gpu.zeroed::<u32>(1)?;
    /// count(gpu.workgroups(3), &mut total)?;
    /// assert_eq!(total.read()?, [192]);
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// [`compare_exchange`](Self::compare_exchange) elects one thread, and
    /// [`fetch_update`](Self::fetch_update) makes any update indivisible:
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 8)]
    /// fn contend(t: Thread, owner: &AtomicU32, winners: &AtomicU32, product: &AtomicU32) {
    ///     if owner.compare_exchange(0, t.global_index() as u32 + 1).is_ok() {
    ///         winners.fetch_add(1);
    ///     }
    ///     let _ = product.fetch_update(|old| Some(old * 2));
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let (mut winners, mut product) = (gpu.zeroed(1)?, gpu.upload(&[1])?);
    /// contend(gpu.threads(8), &mut gpu.zeroed(1)?, &mut winners, &mut product)?;
    /// assert_eq!((winners.read()?[0], product.read()?[0]), (1, 256));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    AtomicU32(u32)
}

integer_atomic! {
    /// An `i32` that many threads may update at once.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn bounds(t: Thread, values: &[i32], least: &AtomicI32, greatest: &AtomicI32) {
    ///     least.fetch_min(values[t.global_index()]);
    ///     greatest.fetch_max(values[t.global_index()]);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let (mut least, mut greatest) = (gpu.upload(&[i32::MAX])?, gpu.upload(&[i32::MIN])?);
    /// bounds(gpu.threads(4), &gpu.upload(&[3, -8, 5, 0])?, &mut least, &mut greatest)?;
    /// assert_eq!((least.read()?[0], greatest.read()?[0]), (-8, 5));
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    AtomicI32(i32)
}

integer_atomic! {
    /// A `u64` that many threads may update at once, on an adapter with 64-bit atomics.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// /// A score and its index go in one word, so that they cannot be torn apart.
    /// #[kernel(workgroup_size = 4)]
    /// fn find_best(t: Thread, scores: &[u32], best: &AtomicU64) {
    ///     let i = t.global_index();
    ///     best.fetch_max((scores[i] as u64) << 32 | i as u64);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Int64Atomics) { return Ok(()) }
    /// let mut best = gpu.zeroed::<u64>(1)?;
    /// find_best(gpu.threads(4), &gpu.upload(&[3, 5, 9, 1])?, &mut best)?;
    /// assert_eq!(best.read()?, [9 << 32 | 2]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    AtomicU64(u64)
}

integer_atomic! {
    /// An `i64` that many threads may update at once, on an adapter with 64-bit atomics.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 4)]
    /// fn withdraw(_t: Thread, balance: &AtomicI64) {
    ///     balance.fetch_sub(3_000_000_000);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// # if !gpu.has(laneguard::Feature::Int64Atomics) { return Ok(()) }
    /// let mut balance = gpu.zeroed::<i64>(1)?;
    /// withdraw(gpu.threads(4), &mut balance)?;
    /// assert_eq!(balance.read()?, [-12_000_000_000]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    AtomicI64(i64)
}

atomic! {
    /// An `f32` that many threads may update at once, on every adapter.
    ///
    /// The order of additions is not fixed, so a sum's rounding differs from run to run.
    ///
    /// ```
    /// use laneguard::prelude::*;
    ///
    /// #[kernel(workgroup_size = 64)]
    /// fn deposit(_t: Thread, total: &AtomicF32) {
    ///     total.fetch_add(0.25);
    /// }
    ///
    /// let gpu = Gpu::new()?;
    /// let mut total = gpu.zeroed::<f32>(1)?;
    /// deposit(gpu.threads(64), &mut total)?;
    /// assert_eq!(total.read()?, [16.0]);
    /// # Ok::<(), laneguard::Error>(())
    /// ```
    AtomicF32(f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_reads_an_atomic_as_plain_data() {
        assert_eq!(bytemuck::cast::<f32, AtomicF32>(1.5).load(), 1.5);
        assert_eq!(format!("{:?}", AtomicI64::new(-7)), "-7");
    }

    #[test]
    #[should_panic(expected = "`AtomicU32::fetch_add` works only in a kernel")]
    fn the_host_cannot_update_an_atomic() {
        AtomicU32::new(0).fetch_add(1);
    }
}
