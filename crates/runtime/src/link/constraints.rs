//! Loader constraints (JVMS 5.3.4).
//!
//! The verifier compares classes by name. So where code of two loaders shares a field or a method, both must mean the
//! same class by each name in its descriptor. Imposing that loads nothing.
//!
//! Invariant: loaders that are tied together for a name either all know its class, or none does.

use foldhash::HashMap;
use grimsey_bytecode::descriptor;

use crate::sync::{Mutex, rank};
use crate::{Class, Loader, Method, Name, Result, Thread, errors, text};

/// Makes each change to the constraints and the known classes of several loaders one step.
static CHANGE: Mutex<(), rank::Constraints> = Mutex::new(());

/// What a loader is bound to, for the names that it has not loaded yet. It keeps no class or loader alive, and owns the
/// names, which come from the files of other loaders.
#[derive(Default)]
pub(crate) struct Constraints(Mutex<HashMap<Box<[u8]>, Bound>>);

enum Bound {
    To(&'static Class),
    /// The loaders that must agree with this one.
    With(Vec<&'static Loader>),
}

impl Constraints {
    pub fn clear(&self) {
        *self.0.lock() = HashMap::default();
    }

    /// Forgets what has been unloaded.
    pub fn sweep(&self) {
        self.0.lock().retain(|_, bound| match bound {
            Bound::To(class) => !class.is_unloaded(),
            Bound::With(others) => {
                others.retain(|other| !other.is_unloaded());
                !others.is_empty()
            }
        });
    }
}

impl Loader {
    fn meaning_of(&self, name: Name) -> Option<&'static Class> {
        self.loaded(name).or_else(|| match self.constraints.0.lock().get(name) {
            Some(&Bound::To(class)) => Some(class),
            _ => None,
        })
    }

    /// Binds this loader, and all that are tied to it, to `class`.
    fn bind(&'static self, class: &'static Class) {
        let mut work = vec![self];
        while let Some(loader) = work.pop() {
            if let Some(Bound::With(others)) = loader.constraints.0.lock().insert(class.name.into(), Bound::To(class)) {
                work.extend(others);
            }
        }
    }

    fn tie(&self, name: Name, other: &'static Loader) {
        let mut bounds = self.constraints.0.lock();
        match bounds.get_mut(name) {
            Some(Bound::With(others)) if others.iter().any(|&known| std::ptr::eq(known, other)) => {}
            Some(Bound::With(others)) => others.push(other),
            _ => _ = bounds.insert(name.into(), Bound::With(vec![other])),
        }
    }

    /// Makes `class` this loader's class of its name, unless it has one. Returns the one that it has now.
    pub(crate) fn record(&'static self, t: &mut Thread, class: &'static Class) -> Result<&'static Class> {
        let change = CHANGE.lock();
        if self.loaded(class.name).is_none() && self.constraints.0.lock().contains_key(class.name) {
            if let Some(other) = self.meaning_of(class.name).filter(|&other| other != class) {
                drop(change);
                let message = format!(
                    "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was previously loaded by {}.",
                    self.describe(t),
                    class.category(),
                    class.java_name(),
                    other.category(),
                    other.loader.describe(t),
                );
                return Err(t.throw(errors::LINKAGE, message));
            }
            self.bind(class);
        }
        Ok(self.remember(class))
    }

    /// Ties two loaders together for the classes in a descriptor. Fails with one that they differ on already.
    fn agree(&'static self, other: &'static Loader, descriptor: Name) -> std::result::Result<(), Name> {
        for name in ambiguous_names(descriptor) {
            let _change = CHANGE.lock();
            match (self.meaning_of(name), other.meaning_of(name)) {
                (Some(own), Some(others)) if own != others => return Err(name),
                (Some(_), Some(_)) => {}
                (Some(class), None) => other.bind(class),
                (None, Some(class)) => self.bind(class),
                (None, None) => {
                    self.tie(name, other);
                    other.tie(name, self);
                }
            }
        }
        Ok(())
    }
}

/// The classes in a descriptor that two loaders could differ on.
pub(crate) fn ambiguous_names(descriptor: Name) -> impl Iterator<Item = Name> {
    let is_method = descriptor.starts_with(b"(");
    let last = if is_method { descriptor::result(descriptor) } else { descriptor };
    let types = is_method.then(|| descriptor::parameters(descriptor)).into_iter().flatten().chain([last]);
    types.filter_map(|ty| match &ty[ty.iter().take_while(|&&byte| byte == b'[').count()..] {
        [b'L', name @ .., b';'] if !Loader::is_unambiguous(name) => Some(name),
        _ => None,
    })
}

impl Class {
    /// Whether [`Class::share_member`] would bind no loader to anything that it could later differ on.
    pub(crate) fn shares_freely(&self, owner: &Class, descriptor: Name) -> bool {
        let (own, other) = (self.loader, owner.loader);
        // The built-in loaders ask each other first.
        std::ptr::eq(own, other)
            || self.is_trusted
            || (own.is_immortal() && other.is_immortal())
            || ambiguous_names(descriptor)
                .all(|name| own.meaning_of(name).is_some_and(|it| other.meaning_of(name) == Some(it)))
    }

    /// Makes sure that this class and `owner` mean the same by the descriptor of a member that `owner` declares.
    /// `action` says what is being done, for the error.
    #[inline]
    pub fn share_member(
        &'static self,
        t: &mut Thread,
        owner: &'static Class,
        descriptor: Name,
        action: impl FnOnce() -> String,
    ) -> Result<()> {
        if std::ptr::eq(self.loader, owner.loader) || self.is_trusted {
            return Ok(());
        }
        self.loader.agree(owner.loader, descriptor).map_err(|name| {
            let message = format!(
                "loader constraint violation: when {} the class loader {} of {} and the class loader {} of {} have different Class objects for the type {}",
                action(),
                self.loader.describe(t),
                self.java_name(),
                owner.loader.describe(t),
                owner.java_name(),
                text::dotted(name),
            );
            t.throw(errors::LINKAGE, message)
        })
    }
}

impl Method {
    /// Makes sure that this method can stand in for `other`.
    pub(crate) fn share_signature(&self, t: &mut Thread, other: &Method) -> Result<()> {
        let action = || format!("selecting '{}' for '{}'", self.describe(), other.describe());
        // The JDK's own method may implement an interface of the program's.
        let (first, second) = if self.class.is_trusted { (other, self) } else { (self, other) };
        first.class.share_member(t, second.class, self.descriptor, action)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_classes_outside_java_are_constrained() {
        let names = |descriptor: Name| ambiguous_names(descriptor).map(String::from_utf8_lossy).collect::<Vec<_>>();
        assert_eq!(names(b"(I[[La/B;Ljava/lang/String;[J)Ljavax/C;"), ["a/B", "javax/C"]);
        assert_eq!(names(b"[La/B;"), ["a/B"]);
        assert!(names(b"(Z)V").is_empty());
    }
}
