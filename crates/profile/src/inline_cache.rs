//! What one call site has seen.

/// A class, as a profile names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TypeRef {
    /// A type id of one of the profile's DEX files.
    Id {
        /// The DEX file's position in the profile.
        dex: u16,
        /// The index in that file's type ids.
        index: u16,
    },
    /// One of the profile's [extra descriptors](crate::Profile::extra_descriptors), for a class that has no type id in
    /// the DEX file that mentions it.
    Extra(u16),
}

const MAX_RECEIVERS: usize = 4;
const UNUSED: TypeRef = TypeRef::Extra(0);

/// The classes seen at a call site: at most four, in ascending order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Receivers {
    len: u8,
    slots: [TypeRef; MAX_RECEIVERS],
}

impl std::ops::Deref for Receivers {
    type Target = [TypeRef];

    fn deref(&self) -> &[TypeRef] {
        &self.slots[..usize::from(self.len)]
    }
}

/// The state of a virtual or interface call site. Collect [`TypeRef`]s to make one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InlineCache {
    /// Monomorphic with one receiver, polymorphic with two to four.
    Types(Receivers),
    /// Five or more receivers were seen.
    Megamorphic,
    /// Some receiver could not be named. This outranks the other states.
    MissingTypes,
}

impl Default for InlineCache {
    fn default() -> Self {
        Self::Types(Receivers { len: 0, slots: [UNUSED; MAX_RECEIVERS] })
    }
}

impl InlineCache {
    /// Records a receiver. The fifth distinct one makes the site megamorphic.
    #[inline]
    pub fn add(&mut self, receiver: TypeRef) {
        let Self::Types(known) = self else { return };
        if known.contains(&receiver) {
            return;
        }
        let mut at = known.len();
        if at == MAX_RECEIVERS {
            *self = Self::Megamorphic;
            return;
        }
        while at > 0 && known.slots[at - 1] > receiver {
            known.slots[at] = known.slots[at - 1];
            at -= 1;
        }
        known.slots[at] = receiver;
        known.len += 1;
    }

    /// The receivers; none if the site is megamorphic or misses types.
    pub fn receivers(&self) -> &[TypeRef] {
        match self {
            Self::Types(receivers) => receivers,
            _ => &[],
        }
    }

    /// Adds what `other` saw. Both must number their DEX files alike.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.merge_renamed(other, Some);
    }

    /// Adds what `other` saw, under new names. A receiver that has none makes the site miss types.
    pub(crate) fn merge_renamed(&mut self, other: &Self, mut rename: impl FnMut(TypeRef) -> Option<TypeRef>) {
        match other {
            _ if matches!(self, Self::MissingTypes) => {}
            Self::Types(receivers) => {
                for &receiver in receivers.iter() {
                    let Some(renamed) = rename(receiver) else {
                        *self = Self::MissingTypes;
                        return;
                    };
                    self.add(renamed);
                }
            }
            _ => *self = *other,
        }
    }
}

impl FromIterator<TypeRef> for InlineCache {
    fn from_iter<I: IntoIterator<Item = TypeRef>>(receivers: I) -> Self {
        let mut cache = Self::default();
        for receiver in receivers {
            cache.add(receiver);
        }
        cache
    }
}
