//! What the macros call to have rustc confirm what they inferred. None of it runs.

pub use laneguard_interface::digest;

/// A number, or a reference to one.
#[diagnostic::on_unimplemented(
    message = "rustc makes this a `{Self}`, and kernels would take it for a number",
    label = "write its type out"
)]
pub trait Number {
    type Itself;
}

macro_rules! numbers {
    ($($ty:ty)*) => { $(#[diagnostic::do_not_recommend] impl Number for $ty { type Itself = $ty; })* };
}

numbers!(bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize half::f16 f32 f64);

impl<T: Number> Number for &T {
    type Itself = T::Itself;
}

impl<T: Number> Number for &mut T {
    type Itself = T::Itself;
}

#[diagnostic::on_unimplemented(
    message = "rustc makes this a `{Self}`, and kernels would make it a `{Inferred}`",
    label = "write its type out, as in `1{Self}` or `let x: {Self}`"
)]
pub trait Is<Inferred> {}

#[diagnostic::do_not_recommend]
impl<T> Is<T> for T {}

/// The bound is on a projection, so that rustc cannot learn `T` from it.
pub const fn number<Inferred, T: Number<Itself: Is<Inferred>>>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "this name means another function to rustc than to kernels",
    label = "kernels cannot see what this names; write the whole path of the function in a `#[gpu] mod`",
    note = "rustc finds `{Self}`, and kernels `{Chosen}`"
)]
pub trait Names<Chosen> {}

#[diagnostic::do_not_recommend]
impl<T> Names<T> for T {}

/// Each function has a type of its own.
pub const fn same<Named: Names<Chosen> + Copy, Chosen: Copy>(_: Named, _: Chosen) {}

/// The type of a member that stands in for an inherent one. Its size is one that nothing else has.
pub type Absent = [u8; 1009];

pub const ABSENT: Absent = [0; _];

pub const fn exists<Member>(_: &Member) -> bool {
    size_of::<Member>() != size_of::<Absent>()
}
