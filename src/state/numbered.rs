//! Values by partition number.

use std::collections::BTreeMap;

use prefetch_index::prefetch_index;

/// As quick as a vector, yet a number from a file never sizes an allocation.
#[derive(Debug, Clone)]
pub struct Numbered<T> {
    /// Numbers 0 to n, which in a real log is all of them.
    dense: Vec<T>,
    /// Those after a missing number.
    sparse: BTreeMap<i32, T>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: BTreeMap::new() }
    }
}

impl<T> Numbered<T> {
    pub fn len(&self) -> usize {
        self.dense.len() + self.sparse.len()
    }

    #[inline]
    pub fn get(&self, index: i32) -> Option<&T> {
        self.dense.get(index as usize).or_else(|| self.sparse.get(&index))
    }

    #[inline]
    pub fn get_mut(&mut self, index: i32) -> Option<&mut T> {
        self.dense.get_mut(index as usize).or_else(|| self.sparse.get_mut(&index))
    }

    /// Starts to bring a value into the processor's cache. Any number is safe.
    #[inline]
    pub fn prefetch(&self, index: i32) {
        // A value can straddle two cache lines, and then the next one starts in the second.
        prefetch_index(&self.dense, index as usize);
        prefetch_index(&self.dense, (index as usize).wrapping_add(1));
    }

    pub fn iter(&self) -> impl Iterator<Item = (i32, &T)> {
        (0..).zip(&self.dense).chain(self.sparse.iter().map(|(index, value)| (*index, value)))
    }

    /// Returns the value that it replaces.
    pub fn insert(&mut self, index: i32, value: T) -> Option<T> {
        if let Some(existing) = self.get_mut(index) {
            return Some(std::mem::replace(existing, value));
        }
        if index as usize != self.dense.len() {
            return self.sparse.insert(index, value);
        }
        self.dense.push(value);
        while let Some(next) = self.sparse.remove(&(self.dense.len() as i32)) {
            self.dense.push(next);
        }
        None
    }

    pub fn shrink_to_fit(&mut self) {
        self.dense.shrink_to_fit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_what_a_map_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut numbered, mut map) = (Numbered::default(), BTreeMap::new());
        for value in 0..300 {
            let index = if value % 50 == 0 { rng.i32(..) } else { rng.i32(-2..40) };
            assert_eq!(numbered.insert(index, value), map.insert(index, value));
            assert_eq!(numbered.len(), map.len());
            assert!((-3..42).all(|index| numbered.get(index) == map.get(&index)));
        }
        assert_eq!(numbered.iter().map(|(index, value)| (index, *value)).collect::<BTreeMap<_, _>>(), map);
    }
}
