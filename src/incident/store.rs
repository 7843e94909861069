//! Holds a timeline's events, of which a busy log has more than fit in memory.
//!
//! A list gives each event with its end, in the order in which they began. If there are too many to hold, the log is
//! read a second time, and each is handed on once so many others have followed it. Few spans are still open then, and
//! the first reading has noted how those end.

use super::{Ending, Event, Moment};

type End = (Moment, Ending);

/// Events are numbered from 0 as they are added, whether or not they are held.
pub struct Store {
    held: Vec<Event>,
    count: u32,
    room: u32,
    reading: Reading,
}

enum Reading {
    /// Holds the first `room` events, and then only samples.
    First { sample_numbers: Vec<u32>, late_ends: Vec<(u32, End)> },
    /// Holds the latest events. `late_ends` is sorted with the next to be needed last.
    Second { taken: u32, late_ends: Vec<(u32, End)> },
}

/// What a first reading that ran out of room leaves for the second.
#[derive(Debug)]
pub struct Overflow {
    /// How many events there are.
    pub count: u32,
    room: u32,
    /// Of the spans during which more than `room` events began.
    late_ends: Vec<(u32, End)>,
}

impl Store {
    pub const UNBOUNDED: u32 = u32::MAX;

    pub fn new(room: u32) -> Self {
        let reading = Reading::First { sample_numbers: Vec::new(), late_ends: Vec::new() };
        Self { held: Vec::new(), count: 0, room, reading }
    }

    pub fn after(overflow: &Overflow) -> Self {
        let mut late_ends = overflow.late_ends.clone();
        late_ends.sort_unstable_by_key(|(number, _)| std::cmp::Reverse(*number));
        Self { reading: Reading::Second { taken: 0, late_ends }, ..Self::new(overflow.room) }
    }

    /// Returns its number, and its index in what [`Self::finish`] gives if it will be there.
    #[inline(never)]
    pub fn add(&mut self, is_sample: bool, event: impl FnOnce() -> Event) -> (u32, Option<u32>) {
        let number = self.count;
        self.count += 1;
        let index = match &mut self.reading {
            Reading::First { .. } if number < self.room => Some(number),
            Reading::First { sample_numbers, .. } if is_sample => {
                sample_numbers.push(number);
                Some(self.held.len() as u32)
            }
            Reading::First { .. } => return (number, None),
            Reading::Second { .. } => None,
        };
        // With millions of events, doubling would take hundreds of megabytes that stay unused.
        if self.held.len() == self.held.capacity() {
            self.held.reserve_exact(self.held.len() / 8 + 64);
        }
        self.held.push(event());
        (number, index)
    }

    pub fn get_mut(&mut self, number: u32) -> Option<&mut Event> {
        let index = match &self.reading {
            Reading::First { .. } if number < self.room => number,
            Reading::First { sample_numbers, .. } => self.room + sample_numbers.binary_search(&number).ok()? as u32,
            Reading::Second { taken, .. } => number.checked_sub(*taken)?,
        };
        self.held.get_mut(index as usize)
    }

    pub fn end(&mut self, number: u32, end: End) {
        if let Reading::First { late_ends, .. } = &mut self.reading
            && self.count - number > self.room
        {
            late_ends.push((number, end));
        }
        if let Some(event) = self.get_mut(number) {
            event.end = Some(end);
        }
    }

    /// Whether a second reading should pause for [`Self::take`].
    #[inline]
    pub fn is_full(&self) -> bool {
        matches!(self.reading, Reading::Second { .. }) && self.held.len() > 2 * self.room as usize
    }

    /// In a second reading, gives up the events whose ends are known, which at the log's end is all of them.
    pub fn take(&mut self, is_at_end: bool) -> impl Iterator<Item = Event> {
        let mut count = 0;
        if let Reading::Second { taken, late_ends } = &mut self.reading {
            count = self.held.len().saturating_sub(if is_at_end { 0 } else { self.room as usize });
            while let Some((number, end)) = late_ends.pop_if(|(number, _)| *number - *taken < count as u32) {
                self.held[(number - *taken) as usize].end = Some(end);
            }
            *taken += count as u32;
        }
        self.held.drain(..count)
    }

    /// The events of a first reading.
    pub fn finish(self) -> (Vec<Event>, Option<Overflow>) {
        let Self { held, count, room, reading } = self;
        match reading {
            Reading::First { late_ends, .. } if count > room => (held, Some(Overflow { count, room, late_ends })),
            _ => (held, None),
        }
    }
}
