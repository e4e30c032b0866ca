//! Which class a name means to a class's code, as far as that can be said without asking a loader.
//!
//! The verifier, early linking, the search for a handler and the optimiser all go by this, so that they agree with what
//! [`Class::resolve_class`] finds later. Three rules settle it:
//!
//! - A class's constant pool means the class itself by its name. For a hidden class a descriptor does not.
//! - A loader that has given a class for a name gives no other.
//! - Only the JDK can define classes in `java`, so those names mean the same to every loader.

use crate::{Class, Loader};

fn is_jdks_alone(name: &[u8]) -> bool {
    name.starts_with(b"java/")
}

impl Loader {
    /// The class that it would give for `name`, if that is known already. It may not have been asked yet.
    pub(crate) fn known(&self, name: &[u8]) -> Option<&'static Class> {
        let of_jdk = if is_jdks_alone(name) && !self.is_boot() { Loader::boot().loaded(name) } else { None };
        of_jdk.or_else(|| self.loaded(name))
    }

    /// Whether `class` is the only one that it could give for that name.
    pub(crate) fn can_only_mean(&self, class: &Class) -> bool {
        !class.is_hidden && (std::ptr::eq(class.loader, self) || is_jdks_alone(class.name))
    }

    /// Whether no two loaders can differ on this name.
    pub(crate) fn is_unambiguous(name: &[u8]) -> bool {
        is_jdks_alone(name)
    }
}

impl Class {
    /// The class that a symbol of this one's means by `name`, if that is known already.
    pub(crate) fn known(&'static self, name: &[u8]) -> Option<&'static Class> {
        if name == self.name { Some(self) } else { self.loader.known(name) }
    }

    /// Like [`known`](Self::known), but `None` if resolving the name would call a loader of the program's, which could
    /// notice.
    pub(crate) fn resolved(&'static self, name: &[u8]) -> Option<&'static Class> {
        if self.loader.is_immortal() || name == self.name { self.known(name) } else { self.loader.loaded(name) }
    }
}
