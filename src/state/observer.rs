//! The one stream that every consumer of a replay reads.

use super::{Change, Image, Problem};
use crate::log::{Batch, Mark, Place, RawRecord};

/// Every method has an empty default, and what an observer does not look at is never built.
#[allow(unused_variables)]
pub trait Observer {
    /// The replay starts from this state, or resumes from it after a hole, without the changes that led to it.
    fn baseline(&mut self, at: Mark, image: &Image) {}

    /// A batch is about to be applied, in whole or in part.
    #[inline]
    fn batch(&mut self, batch: &Batch<'_>, place: Place) {}

    /// A record was read. Its changes follow at once or, in a transaction, when that commits.
    #[inline]
    fn record(&mut self, at: Mark, record: &RawRecord<'_>, image: &Image) {}

    /// The record `at` made a change, which `image` already has.
    #[inline]
    fn change(&mut self, at: Mark, change: Change<'_>, image: &Image) {}

    /// The batch that ends at `last` is done, so `image` is a state that a node may have published.
    #[inline]
    fn batch_end(&mut self, last: Mark, image: &Image) {}

    fn problem(&mut self, problem: &Problem) {}

    /// Asked after each batch; true ends the replay there.
    #[inline]
    fn is_done(&self) -> bool {
        false
    }
}

impl Observer for () {}

macro_rules! forward {
    ($($method:ident($($argument:ident: $type:ty),*);)*) => {
        impl<A: Observer, B: Observer> Observer for (A, B) {
            $(#[inline(always)]
            fn $method(&mut self, $($argument: $type),*) {
                self.0.$method($($argument),*);
                self.1.$method($($argument),*);
            })*

            fn is_done(&self) -> bool {
                self.0.is_done() || self.1.is_done()
            }
        }

        impl<T: Observer> Observer for Option<T> {
            $(#[inline(always)]
            fn $method(&mut self, $($argument: $type),*) {
                if let Some(observer) = self {
                    observer.$method($($argument),*);
                }
            })*

            fn is_done(&self) -> bool {
                self.as_ref().is_some_and(T::is_done)
            }
        }

        impl<T: Observer + ?Sized> Observer for &mut T {
            $(#[inline(always)]
            fn $method(&mut self, $($argument: $type),*) {
                (**self).$method($($argument),*);
            })*

            fn is_done(&self) -> bool {
                (**self).is_done()
            }
        }
    };
}

forward! {
    baseline(at: Mark, image: &Image);
    batch(batch: &Batch<'_>, place: Place);
    record(at: Mark, record: &RawRecord<'_>, image: &Image);
    change(at: Mark, change: Change<'_>, image: &Image);
    batch_end(last: Mark, image: &Image);
    problem(problem: &Problem);
}
