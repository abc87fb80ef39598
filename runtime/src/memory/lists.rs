//! Lets a grid name the counter of a list, though a grid is `Copy` and does not borrow the list.

use std::sync::{Arc, Mutex, Weak};

use super::Allocation;
use crate::sync::lock;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ListKey(u64);

type Entry = (ListKey, Weak<Allocation>);

/// The last key given out, and the allocations that have one.
#[derive(Default)]
pub(crate) struct Lists(Mutex<(u64, Vec<Entry>)>);

impl Lists {
    pub(crate) fn key(&self, allocation: &Arc<Allocation>) -> ListKey {
        let (next, known) = &mut *lock(&self.0);
        if let Some(&(key, _)) = known.iter().find(|it| it.1.as_ptr() == Arc::as_ptr(allocation)) {
            return key;
        }
        known.retain(|(_, list)| list.strong_count() > 0);
        *next += 1;
        known.push((ListKey(*next), Arc::downgrade(allocation)));
        ListKey(*next)
    }

    /// `None` if the list has been dropped.
    pub(crate) fn find(&self, key: ListKey) -> Option<Arc<Allocation>> {
        lock(&self.0).1.iter().find(|it| it.0 == key)?.1.upgrade()
    }
}
