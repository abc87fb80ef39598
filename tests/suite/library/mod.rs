//! The library that kernels call, against the same expressions on the host.

#[macro_use]
mod harness;

mod atomics;
mod device;
mod emulation;
mod extending;
mod floats;
mod glam;
mod idioms;
mod integers;
mod iterators;
mod listing;
mod options;
mod panics;
mod slices;
mod subgroups;
