//! Runs compute shaders on the CPU and watches for races.
