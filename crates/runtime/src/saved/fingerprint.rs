//! Names for classes that hold from one run to the next.
//!
//! A fingerprint covers a class's file, its supertypes' fingerprints and how it was defined, and so its layout, its
//! vtable and its bytecode. Paths and time stamps play no part. Two live classes with one fingerprint have no name.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sync::Mutex;
use crate::{Class, Method, Thread, vm};

#[derive(Default)]
struct Registry {
    single: HashMap<u64, &'static Class>,
    /// The fingerprints that two or more live classes share.
    twins: HashMap<u64, HashSet<&'static Class>>,
}

/// The live classes by fingerprint. A VM that saves no code has no such table, and every fingerprint is zero.
#[derive(Default)]
pub(crate) struct Fingerprints(Mutex<Registry>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassKey {
    /// Of the class, or of an array's innermost component.
    pub fingerprint: u64,
    pub dimensions: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absence {
    NotLoaded,
    LoadedTwice,
}

fn registry() -> Option<&'static Mutex<Registry>> {
    vm().fingerprints.as_ref().map(|fingerprints| &fingerprints.0)
}

pub(crate) fn is_enabled() -> bool {
    registry().is_some()
}

fn mix(seed: u64, words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(seed, |hash, word| xxh3_64_with_seed(&word.to_le_bytes(), hash))
}

pub(crate) fn of(class: &Class) -> u64 {
    if !is_enabled() {
        return 0;
    }
    let content = class.source().map_or(0, |source| source.file_hash());
    let loader = class.loader;
    let manner = [
        loader.is_boot(),
        loader.is_privileged(),
        loader.is_immortal(),
        class.home.is_immortal(),
        class.is_hidden,
        class.is_trusted,
    ];
    let manner = manner.into_iter().fold(0, |bits, bit| bits << 1 | u64::from(bit));
    let related =
        class.superclass.iter().chain(class.interfaces).chain(&class.proxy_for).chain(class.state.nest_host.get());
    // Overriding a package-private method takes the same loader, and implementing an interface of another loader
    // takes a constraint.
    let supertypes = class.superclass.into_iter().flat_map(Class::ancestry).chain(class.all_interfaces.iter().copied());
    let strangers = supertypes.zip(0..).filter(|(other, _)| !std::ptr::eq(other.loader, loader)).map(|(_, at)| at);
    mix(xxh3_64_with_seed(class.name, content), related.map(|other| other.fingerprint).chain([manner]).chain(strangers))
}

/// Call once a loader keeps the class alive.
pub(crate) fn register(class: &'static Class) {
    let Some(registry) = registry() else { return };
    let Registry { single, twins } = &mut *registry.lock();
    if let Some(others) = twins.get_mut(&class.fingerprint) {
        others.insert(class);
    } else if let Some(other) = single.insert(class.fingerprint, class).filter(|&other| other != class) {
        single.remove(&class.fingerprint);
        twins.insert(class.fingerprint, HashSet::from_iter([class, other]));
    }
}

pub(crate) fn forget(class: &'static Class) {
    let Some(registry) = registry() else { return };
    let (Registry { single, twins }, key) = (&mut *registry.lock(), class.fingerprint);
    if single.get(&key) == Some(&class) {
        single.remove(&key);
    } else if twins.get_mut(&key).is_some_and(|others| others.remove(class) && others.len() == 1) {
        single.extend(twins.remove(&key).into_iter().flatten().map(|last| (key, last)));
    }
}

impl ClassKey {
    pub fn of(class: &'static Class) -> ClassKey {
        let dimensions = std::iter::successors(class.component(), |inner| inner.component()).count() as u8;
        ClassKey { fingerprint: class.innermost().fingerprint, dimensions }
    }

    pub fn innermost(self) -> Result<&'static Class, Absence> {
        let Registry { single, twins } = &*registry().ok_or(Absence::NotLoaded)?.lock();
        let absence = || if twins.contains_key(&self.fingerprint) { Absence::LoadedTwice } else { Absence::NotLoaded };
        single.get(&self.fingerprint).copied().ok_or_else(absence)
    }

    /// Makes an array class if need be, and loads nothing.
    pub(crate) fn find(self, t: &mut Thread) -> Result<&'static Class, Absence> {
        let array_of = |class: &'static Class, _| {
            let array = t.quietly(|t| {
                class.retain(t);
                class.array_class(t)
            });
            array.ok_or(Absence::NotLoaded)
        };
        (0..self.dimensions).try_fold(self.innermost()?, array_of)
    }
}

impl Method {
    /// The same in every run that has the same classes.
    pub fn key(&self) -> u64 {
        let words = u128::from(self.class.fingerprint) << 64 | u128::from(self.index);
        xxh3_64_with_seed(&words.to_le_bytes(), self.holder.fingerprint)
    }
}
