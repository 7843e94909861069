//! The replicas of one topic that have left their ISRs.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::wire::NodeId;

/// A partition's number, and a broker.
pub type Replica = (i32, NodeId);

/// About what one lost broker costs a topic of a large cluster.
const FEW: usize = 8;

/// The first few stand in line, since a hash table for each of many topics would keep the processor waiting for memory.
#[derive(Debug)]
pub struct Absences<Span> {
    few: SmallVec<[(Replica, Span); FEW]>,
    more: HashMap<Replica, Span>,
}

impl<Span> Default for Absences<Span> {
    fn default() -> Self {
        Self { few: SmallVec::new(), more: HashMap::default() }
    }
}

impl<Span: Copy> Absences<Span> {
    pub fn get(&self, replica: Replica) -> Option<Span> {
        self.position(replica).map(|at| self.few[at].1).or_else(|| self.more.get(&replica).copied())
    }

    #[inline(always)]
    pub fn insert(&mut self, replica: Replica, span: Span) {
        self.remove(replica);
        if self.few.len() < FEW {
            self.few.push((replica, span));
        } else {
            self.more.insert(replica, span);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, replica: Replica) -> Option<Span> {
        match self.position(replica) {
            Some(at) => Some(self.few.swap_remove(at).1),
            None if self.more.is_empty() => None,
            None => self.more.remove(&replica),
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Replica, Span) -> bool) {
        self.few.retain(|(replica, span)| keep(*replica, *span));
        self.more.retain(|replica, span| keep(*replica, *span));
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.few.iter().map(|(_, span)| span).chain(self.more.values()).copied()
    }

    #[inline]
    fn position(&self, replica: Replica) -> Option<usize> {
        self.few.iter().position(|(known, _)| *known == replica)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_or_many_they_behave_as_one_map() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut absences, mut map) = (Absences::default(), HashMap::default());
        for span in 0..2000 {
            let replica = (rng.i32(0..FEW as i32), NodeId(rng.i32(0..3)));
            match rng.u8(..100) {
                0 => {
                    absences.retain(|_, span| span % 2 == 0);
                    map.retain(|_, span| *span % 2 == 0);
                }
                1..50 => assert_eq!(absences.remove(replica), map.remove(&replica)),
                _ => {
                    absences.insert(replica, span);
                    map.insert(replica, span);
                }
            }
            assert_eq!(absences.get(replica), map.get(&replica).copied());
        }
        assert_eq!(absences.spans().sum::<i32>(), map.into_values().sum::<i32>());
    }
}
