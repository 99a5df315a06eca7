//! A bounded cache of what was decoded last.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use crate::Result;

/// Holds values up to a total weight, in two generations: when the newer has half of that weight,
/// the older is dropped. No lock is held while a value is made, so two threads may both make it.
pub(crate) struct Recent<K, V> {
    most: usize,
    kept: Mutex<Generations<K, V>>,
}

struct Generations<K, V> {
    older: HashMap<K, (Arc<V>, usize)>,
    newer: HashMap<K, (Arc<V>, usize)>,
    weight: usize,
}

impl<K: Clone + Eq + Hash, V> Recent<K, V> {
    pub(crate) fn new(most: usize) -> Self {
        let kept = Generations { older: HashMap::new(), newer: HashMap::new(), weight: 0 };
        Self { most, kept: Mutex::new(kept) }
    }

    /// `make` gives the value and its weight.
    pub(crate) fn get(&self, key: &K, make: impl FnOnce() -> Result<(V, usize)>) -> Result<Arc<V>> {
        let mut kept = self.kept.lock().expect("no holder panics");
        if let Some((value, _)) = kept.newer.get(key) {
            return Ok(Arc::clone(value));
        }
        let older = kept.older.remove(key);
        drop(kept);
        let (value, weight) =
            older.map_or_else(|| make().map(|(value, weight)| (Arc::new(value), weight)), Ok)?;
        let mut kept = self.kept.lock().expect("no holder panics");
        if kept.weight + weight > self.most / 2 {
            (kept.older, kept.weight) = (std::mem::take(&mut kept.newer), 0);
        }
        kept.weight += weight;
        kept.newer.insert(key.clone(), (Arc::clone(&value), weight));
        Ok(value)
    }
}
