//! The arithmetic of shapes and strides.

use std::ops::Range;

use crate::Error;

/// Where the elements of a tensor lie, counted in elements from its first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axes<const N: usize> {
    pub shape: [usize; N],
    pub strides: [usize; N],
}

pub(super) fn refuse(reason: String) -> Error {
    Error::Shape { reason }
}

impl<const N: usize> Axes<N> {
    /// With the last axis fastest, and no gaps.
    pub(super) fn dense(shape: [usize; N]) -> Self {
        let stride = |axis: usize| {
            shape[axis + 1..].iter().fold(1, |all: usize, &it| all.saturating_mul(it))
        };
        Self { shape, strides: std::array::from_fn(stride) }
    }

    /// How many elements there are from the first to the last, or `usize::MAX` if more.
    pub(super) fn span(self) -> usize {
        if self.shape.contains(&0) {
            return 0;
        }
        let reaches = self
            .shape
            .iter()
            .zip(self.strides)
            .map(|(length, stride)| stride.saturating_mul(length - 1));
        reaches.fold(1, usize::saturating_add)
    }

    /// Whether each axis steps over all that those with smaller strides reach, so that no two indices
    /// name one element.
    pub(super) fn are_nested(self) -> bool {
        let mut axes: [_; N] = std::array::from_fn(|axis| (self.strides[axis], self.shape[axis]));
        axes.sort_unstable();
        let nest = |span: usize, (stride, length): (usize, usize)| {
            (length == 1 || stride >= span)
                .then(|| span.saturating_add(stride.saturating_mul(length - 1)))
        };
        self.span() == 0 || axes.into_iter().try_fold(1, nest).is_some()
    }

    pub(super) fn permute(self, order: [usize; N]) -> Result<Self, Error> {
        if !(0..N).all(|axis| order.contains(&axis)) {
            return Err(refuse(format!("{order:?} does not name each of {N} axes once")));
        }
        Ok(Self {
            shape: order.map(|axis| self.shape[axis]),
            strides: order.map(|axis| self.strides[axis]),
        })
    }

    pub(super) fn length(self, axis: usize) -> Result<usize, Error> {
        let length = self.shape.get(axis).copied();
        length
            .ok_or_else(|| refuse(format!("a tensor of shape {:?} has no axis {axis}", self.shape)))
    }

    /// Also how far the first element moves.
    pub(super) fn narrow(mut self, axis: usize, range: Range<usize>) -> (Self, usize) {
        self.shape[axis] = range.len();
        (self, if self.span() == 0 { 0 } else { range.start * self.strides[axis] })
    }

    /// The position of each element, with the last axis fastest.
    pub(super) fn positions(self) -> impl Iterator<Item = usize> {
        let count = self.shape.iter().fold(1, |all: usize, &it| all.saturating_mul(it));
        (0..count).map(move |number| {
            let axes = self.shape.iter().zip(self.strides).rev();
            axes.fold((number, 0), |(rest, at), (length, stride)| {
                (rest / length, at + rest % length * stride)
            })
            .1
        })
    }
}
