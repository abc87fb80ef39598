//! A map that forgets what was put in it inside a block, once the block is left.

use naga::FastHashMap;
use std::hash::Hash;

pub struct Scoped<K, V> {
    entries: FastHashMap<K, V>,
    /// Each key that was set, with what it had before.
    log: Vec<(K, Option<V>)>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self { entries: FastHashMap::default(), log: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> Scoped<K, V> {
    pub fn get(&self, key: &K) -> Option<V> {
        self.entries.get(key).copied()
    }

    pub fn set(&mut self, key: K, value: V) {
        self.log.push((key.clone(), self.entries.insert(key, value)));
    }

    /// In the order in which they were set. A key that was set twice comes twice, with its last value.
    pub fn entries(&self) -> impl Iterator<Item = (K, V)> {
        self.since(0)
    }

    /// The [`Self::entries`] from some time on.
    pub fn since(&self, time: usize) -> impl Iterator<Item = (K, V)> {
        self.log[time..].iter().filter_map(|(key, _)| Some((key.clone(), self.get(key)?)))
    }

    /// A time that [`Self::rewind`] can go back to.
    pub fn now(&self) -> usize {
        self.log.len()
    }

    pub fn rewind(&mut self, time: usize) {
        for (key, old) in self.log.drain(time.min(self.log.len())..).rev() {
            match old {
                Some(old) => self.entries.insert(key, old),
                None => self.entries.remove(&key),
            };
        }
    }
}
