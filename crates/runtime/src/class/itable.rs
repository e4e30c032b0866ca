//! Interface tables: for each class, a hash table that remembers the target of each interface method that has been called
//! on it, and whether it is a subtype of each interface, array or deep class that it has been tested against.
//!
//! Compiled code probes a table without a lock. No entry holds a heap address, and none ever becomes wrong: the key of a
//! dead class leaves all tables before it is used again. A table is a word with the mask for byte offsets, and then the
//! entries, each with a key in its low half and a value in its high half.

use std::sync::atomic::{AtomicU64, Ordering::*};

use foldhash::HashSet;

use crate::layout::class::ITABLE;
use crate::{Class, Method, MethodId, Obj, Result, Thread};

/// A key's low bits say little: ids are 16 bytes apart.
pub(crate) const KEY_SHIFT: u32 = 4;
pub(crate) const IS_SUBTYPE: u32 = 1;
const IS_NO_SUBTYPE: u32 = 2;

static EMPTY: [AtomicU64; 2] = [AtomicU64::new(0), AtomicU64::new(0)];

pub(super) struct Itable {
    table: &'static [AtomicU64],
    used: usize,
    /// The class's copies of the default methods that it inherits.
    copies: Vec<&'static Method>,
}

impl Default for Itable {
    fn default() -> Itable {
        Itable { table: &EMPTY, used: 0, copies: Vec::new() }
    }
}

pub(super) fn empty_table() -> u64 {
    EMPTY.as_ptr() as u64
}

/// The entry that has `key`, or else the free one where it belongs.
#[inline]
fn probe(entries: &[AtomicU64], key: u32) -> (&AtomicU64, u64) {
    let mut index = (key >> KEY_SHIFT) as usize;
    loop {
        let entry = &entries[index & (entries.len() - 1)];
        let word = entry.load(Acquire);
        if word == 0 || word as u32 == key {
            return (entry, word);
        }
        index += 1;
    }
}

#[inline]
fn lookup(class_object: Obj, key: u32) -> Option<u32> {
    let table = class_object.get::<u64>(ITABLE) as *const AtomicU64;
    // SAFETY: a table starts with its mask, has that many entries, and lasts as long as its class.
    let entries = unsafe { std::slice::from_raw_parts(table.add(1), (*table).load(Relaxed) as usize / 8 + 1) };
    Some((probe(entries, key).1 >> 32) as u32).filter(|&value| value != 0)
}

fn remember(class_object: Obj, key: u32, value: u32) {
    let class = class_object.as_class();
    let mut itable = class.state.itable.lock();
    if lookup(class_object, key).is_some() {
        return;
    }
    let capacity = itable.table.len() - 1;
    if (itable.used + 1) * 2 > capacity {
        let capacity = (capacity * 2).max(8);
        let grown = class.home.keep_all((0..=capacity).map(|_| AtomicU64::new(0)).collect());
        grown[0].store((capacity as u64 - 1) * 8, Relaxed);
        for word in words(&itable.table[1..]) {
            probe(&grown[1..], word as u32).0.store(word, Relaxed);
        }
        itable.table = grown;
        std::sync::atomic::fence(Release);
        // SAFETY: every class object has the word, and the table is complete.
        unsafe { class_object.set_unchecked(ITABLE, grown.as_ptr() as u64) };
    }
    probe(&itable.table[1..], key).0.store(u64::from(value) << 32 | u64::from(key), Release);
    itable.used += 1;
}

/// Tests for a subtype, and leaves the answer where compiled code finds it.
pub(crate) fn check_subtype(class_object: Obj, target: &'static Class) -> bool {
    let answer = class_object.as_class().is_subtype_of(target);
    if !answer {
        target.state.is_in_other_tables.store(true, Relaxed);
    }
    remember(class_object, target.key, if answer { IS_SUBTYPE } else { IS_NO_SUBTYPE });
    answer
}

/// Takes the keys of `dead` classes out of the tables of the `live` ones. The world is stopped.
pub(super) fn sweep(dead: &[&'static Class], live: impl Iterator<Item = &'static Class>) {
    // Any other entry names a supertype of its class, or a method of one, and those live as long as it does.
    let keys: HashSet<u32> =
        dead.iter().filter(|class| class.state.is_in_other_tables.load(Relaxed)).map(|class| class.key).collect();
    if keys.is_empty() {
        return;
    }
    for class in live {
        let itable = &mut *class.state.itable.lock();
        itable.used -= remove(&itable.table[1..], |key| keys.contains(&key));
    }
}

/// Returns how many entries it has removed. The others are put in afresh, since a gap would end the search for them.
fn remove(entries: &[AtomicU64], is_doomed: impl Fn(u32) -> bool) -> usize {
    let count = words(entries).filter(|&word| is_doomed(word as u32)).count();
    if count > 0 {
        let kept: Vec<u64> = words(entries).filter(|&word| !is_doomed(word as u32)).collect();
        for entry in entries {
            entry.store(0, Relaxed);
        }
        for word in kept {
            probe(entries, word as u32).0.store(word, Relaxed);
        }
    }
    count
}

fn words(entries: &[AtomicU64]) -> impl Iterator<Item = u64> {
    entries.iter().map(|entry| entry.load(Relaxed)).filter(|&word| word != 0)
}

impl Class {
    /// The method that a virtual or interface call of `method` runs on an instance of this class.
    /// Collects only in order to throw.
    #[inline]
    pub fn select(&'static self, t: &mut Thread, method: &'static Method) -> Result<&'static Method> {
        if let Some(index) = method.vtable_index() {
            return Ok(self.members().vtable[index as usize]);
        }
        if !method.class.is_interface() || method.is_private() {
            return Ok(method);
        }
        match lookup(self.object(t), method.id.0) {
            Some(target) => Ok(MethodId(target).method()),
            None => self.select_and_remember(t, method),
        }
    }

    /// The same, and leaves the target in the table whatever sort of method it is: a method handle looks only there.
    pub(crate) fn select_through_table(
        &'static self,
        t: &mut Thread,
        method: &'static Method,
    ) -> Result<&'static Method> {
        let target = self.select(t, method)?;
        if self.is_subtype_of(method.holder) {
            remember(self.object(t), method.id.0, target.id.0);
        }
        Ok(target)
    }

    /// What `select` gives, if that needs no search. Reads nothing in the heap.
    pub fn selected(&self, method: &'static Method) -> Option<&'static Method> {
        if let Some(index) = method.vtable_index() {
            return self.vtable().get(index as usize).copied();
        }
        let target = (probe(&self.state.itable.lock().table[1..], method.id.0).1 >> 32) as u32;
        (target != 0).then(|| MethodId(target).method())
    }

    #[cold]
    fn select_and_remember(&'static self, t: &mut Thread, method: &'static Method) -> Result<&'static Method> {
        let mut target = self.select_interface_method(t, method)?;
        if target.class.is_interface() {
            target = self.copy_of(target).ok_or_else(|| t.throw_too_many_methods())?;
        }
        remember(self.object(t), method.id.0, target.id.0);
        Ok(target)
    }

    /// The copies of default methods that have been called on its instances.
    pub fn default_copies(&self) -> Vec<&'static Method> {
        self.state.itable.lock().copies.clone()
    }

    /// The copy of `method` that its instances run, if that is a default method which they inherit.
    pub fn inherited_default(&'static self, t: &mut Thread, method: &'static Method) -> Option<&'static Method> {
        let is_default = method.class.is_interface() && !method.is_static() && !method.is_private();
        if !is_default || !self.is_instantiable() || !self.is_subtype_of(method.class) {
            return None;
        }
        t.quietly(|t| self.select(t, method)).filter(|target| target.class == method.class)
    }

    pub(crate) fn copy_of(&'static self, default: &'static Method) -> Option<&'static Method> {
        let copies = &mut self.state.itable.lock().copies;
        if let Some(copy) = copies.iter().find(|copy| copy.class == default.class && copy.index == default.index) {
            return Some(copy);
        }
        copies.push(default.copy_for(self)?);
        copies.last().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_that_collided_with_a_removed_one_are_still_found() {
        let entries: Vec<AtomicU64> = (0..8).map(|_| AtomicU64::new(0)).collect();
        // All start their search at the last entry, and wrap around.
        let keys = [7, 15, 23, 31].map(|number| number << KEY_SHIFT | 1);
        for key in keys {
            probe(&entries, key).0.store(2 << 32 | u64::from(key), Relaxed);
        }
        assert_eq!(remove(&entries, |key| key == keys[0] || key == keys[2]), 2);
        assert_eq!(keys.map(|key| probe(&entries, key).1 >> 32), [0, 2, 0, 2]);
    }
}
