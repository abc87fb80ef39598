//! The procedural macros of Laneguard.
