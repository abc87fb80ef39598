//! Further handles to a buffer's memory, through which one kernel of `algo` serves many types.
//!
//! They borrow nothing. So a function writes through one only if it has the original by `&mut`.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::Held;
use crate::memory::{Counter, Request, View};
use crate::{AppendBuffer, Buffer, BufferSlice, Error};

impl<T> BufferSlice<T> {
    /// The same bytes as elements whose size divides that of `T`.
    pub(crate) fn units<U>(&self) -> Buffer<U> {
        let (view, element_size) = (self.view().clone(), size_of::<U>());
        let width = view.element_size / element_size;
        let counter = view.counter.map(|it| Counter { scale: it.scale * width, ..it });
        let (start, len) = (view.start * width, view.len * width);
        Buffer::new(View { element_size, start, len, counter, ..view })
    }

    pub(crate) fn words(&self) -> Buffer<u32> {
        self.units()
    }

    /// As many bytes as it has elements, for a kernel that needs only their number.
    pub(crate) fn length(&self) -> Buffer<u8> {
        let view = self.view().clone();
        Buffer::new(View { element_size: 1, start: view.start * view.element_size, ..view })
    }

    pub(crate) fn has_device_len(&self) -> bool {
        self.view().counter.is_some()
    }

    /// The same elements, but only as many as `other` has. Their capacities must be equal.
    pub(crate) fn as_many_as<U>(&self, other: &BufferSlice<U>) -> Buffer<T> {
        Buffer::new(View { counter: other.view().counter.clone(), ..self.view().clone() })
    }

    /// As many elements as `count` says, which has length 1.
    pub(crate) fn as_many_as_counted(&self, count: &BufferSlice<u32>) -> Buffer<T> {
        let counter = Counter::at(&count.view().allocation, count.view().bytes().start);
        Buffer::new(View { counter: Some(counter), ..self.view().clone() })
    }

    /// Scratch memory that is as long.
    pub(crate) fn scratch_like<U: Pod>(&self) -> Result<Buffer<U>, Error> {
        Ok(self.gpu().scratch(self.len())?.as_many_as(self))
    }
}

impl<T> AppendBuffer<T> {
    /// The same list, with items of another type that has the same size.
    pub(crate) fn retyped<U>(&mut self) -> AppendBuffer<U> {
        AppendBuffer { element: PhantomData, held: Held::new(self.view().clone()) }
    }

    /// Its count, and all the room for its items.
    pub(crate) fn parts(&mut self) -> (Buffer<u32>, Buffer<T>) {
        let count = View::whole(self.view().allocation.clone(), Request::of::<u32>(1));
        (Buffer::new(count), Buffer::new(View { counter: None, ..self.view().clone() }))
    }
}
