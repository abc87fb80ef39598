//! Finds races and atomic misuse in compute shaders.
