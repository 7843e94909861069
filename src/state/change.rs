//! One entity before and after a record.

use super::{Entity, Kind};

/// What one record did to one entity.
#[derive(Debug, Clone, Copy)]
pub enum Change<'a> {
    Added(Entity<'a>),
    Updated { before: Entity<'a>, after: Entity<'a> },
    Removed(Entity<'a>),
}

impl<'a> Change<'a> {
    /// `None` if the entity was there neither before nor after.
    #[inline]
    pub fn between(before: Option<Entity<'a>>, after: Option<Entity<'a>>) -> Option<Self> {
        match (before, after) {
            (Some(before), Some(after)) => Some(Self::Updated { before, after }),
            (None, after) => after.map(Self::Added),
            (before, None) => before.map(Self::Removed),
        }
    }

    #[inline]
    pub fn before(&self) -> Option<Entity<'a>> {
        match *self {
            Self::Added(_) => None,
            Self::Updated { before, .. } | Self::Removed(before) => Some(before),
        }
    }

    #[inline]
    pub fn after(&self) -> Option<Entity<'a>> {
        match *self {
            Self::Added(after) | Self::Updated { after, .. } => Some(after),
            Self::Removed(_) => None,
        }
    }

    /// The entity as it is now, or as it last was.
    #[inline]
    pub fn latest(&self) -> Entity<'a> {
        match *self {
            Self::Added(entity) | Self::Updated { after: entity, .. } | Self::Removed(entity) => entity,
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.latest().kind()
    }
}
