//! The numbers that an environment has tagged objects with.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::{HashMap, HashSet};
use grimsey_runtime::{Global, Handle, Obj, Thread, vm};

use crate::capabilities::Capability;
use crate::environment::{Environment, listeners};
use crate::error::{Error, Status};
use crate::events::Event;
use crate::ffi::{Out, copy_out, in_live_vm, in_vm, items};

static COLLECTIONS: AtomicU64 = AtomicU64::new(0);

pub fn note_collection() {
    COLLECTIONS.fetch_add(1, Relaxed);
}

/// Objects are found by their addresses, since a hash would stay with an object that has been tagged. So the table is made again at
/// its first use after a collection.
#[derive(Default)]
pub struct Tags {
    /// With a weak handle for each.
    by_address: HashMap<usize, (Global, i64)>,
    collections: u64,
    /// Those of dead objects that are still to be posted.
    freed: Vec<i64>,
}

impl Tags {
    fn refresh(&mut self, t: &Thread) -> &mut HashMap<usize, (Global, i64)> {
        if std::mem::replace(&mut self.collections, COLLECTIONS.load(Relaxed)) != self.collections {
            for (_, (weak, tag)) in std::mem::take(&mut self.by_address) {
                if let Some(object) = weak.handle().get(t) {
                    self.by_address.insert(object.address(), (weak, tag));
                } else {
                    vm().collector.weak_globals.remove(weak);
                    self.freed.push(tag);
                }
            }
        }
        &mut self.by_address
    }

    /// Zero if it has none.
    pub fn get(&mut self, t: &Thread, object: Obj) -> i64 {
        self.refresh(t).get(&object.address()).map_or(0, |entry| entry.1)
    }

    pub fn set(&mut self, t: &Thread, object: Obj, tag: i64) {
        let (entries, weak_globals) = (self.refresh(t), &vm().collector.weak_globals);
        if let Some((weak, _)) = entries.remove(&object.address()) {
            weak_globals.remove(weak);
        }
        if tag != 0 {
            let mark = t.handle_count();
            entries.insert(object.address(), (weak_globals.add(t, t.handle(object)), tag));
            t.truncate_handles(mark);
        }
    }

    pub fn clear(&mut self, _: &Thread) {
        for (weak, _) in std::mem::take(self).by_address.into_values() {
            vm().collector.weak_globals.remove(weak);
        }
    }

    /// The tags of the objects that have died since the last call.
    pub fn take_freed(&mut self, t: &Thread) -> Vec<i64> {
        if self.by_address.values().any(|(weak, _)| weak.handle().is_null()) {
            self.refresh(t);
        }
        std::mem::take(&mut self.freed)
    }
}

pub extern "C" fn get(env: &Environment, object: Handle, tag: Out<i64>) -> Status {
    env.require(Capability::Tags)?;
    in_vm(env, |t| tag.set(env.tags.lock().get(t, object.get(t).ok_or(Error::INVALID_OBJECT)?)))
}

pub extern "C" fn set(env: &Environment, object: Handle, tag: i64) -> Status {
    env.require(Capability::Tags)?;
    let is_told = listeners(Event::ObjectFree, None).iter().any(|listener| std::ptr::eq(listener.0, env));
    in_vm(env, |t| {
        let tags = &mut *env.tags.lock();
        tags.set(t, object.get(t).ok_or(Error::INVALID_OBJECT)?, tag);
        if !is_told {
            tags.freed.clear();
        }
        Ok(())
    })
}

pub extern "C" fn get_objects(
    env: &Environment,
    tag_count: i32,
    wanted: *const i64,
    count: Out<i32>,
    objects: Out<*mut Handle>,
    tags: Out<*mut i64>,
) -> Status {
    env.require(Capability::Tags)?;
    let wanted: HashSet<i64> = items(wanted, tag_count)?.iter().copied().collect();
    if wanted.contains(&0) {
        return Err(Error::ILLEGAL_ARGUMENT);
    }
    in_live_vm(env, |t| {
        let entries: Vec<_> =
            env.tags.lock().refresh(t).values().copied().filter(|entry| wanted.contains(&entry.1)).collect();
        let (found, their_tags): (Vec<_>, Vec<_>) =
            entries.into_iter().map(|(weak, tag)| (t.handle(weak.handle().get(t)), tag)).unzip();
        count.set(found.len() as i32)?;
        objects.offer(|| copy_out(&found)).and_then(|()| tags.offer(|| copy_out(&their_tags)))
    })
}
