//! Breakpoints and watchpoints, and keeping compiled code away from them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use grimsey_bytecode::Symbol;

use super::frames;
use crate::code::CodeKind;
use crate::sync::Mutex;
use crate::{Class, Field, Method, SpecialMethod, StableId, Thread, Version, vm};

#[derive(Clone, Copy)]
pub enum Point {
    /// At the pc of an instruction.
    Break(&'static Method, u32),
    Watch {
        field: &'static Field,
        is_write: bool,
    },
}

/// A point as it is kept, which outlasts its class.
#[derive(PartialEq)]
enum Entry {
    Break(StableId, u32),
    Watch { class: u64, name: Vec<u8>, is_write: bool },
}

static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
/// How often they have changed.
static CHANGES: AtomicU64 = AtomicU64::new(0);

impl From<Point> for Entry {
    fn from(point: Point) -> Entry {
        match point {
            Point::Break(method, pc) => Entry::Break(StableId::of(method), pc),
            Point::Watch { field, is_write } => {
                Entry::Watch { class: field.class.serial, name: field.name.into(), is_write }
            }
        }
    }
}

/// Adds or removes a point, whose class the caller keeps alive. Returns false if that changes nothing.
pub fn set_point(t: &mut Thread, point: Point, is_set: bool) -> bool {
    t.stop_the_world(|_, threads| {
        let (entry, mut entries) = (Entry::from(point), ENTRIES.lock());
        match entries.iter().position(|other| *other == entry) {
            None if is_set => entries.push(entry),
            Some(position) if !is_set => _ = entries.swap_remove(position),
            _ => return false,
        }
        drop(entries);
        CHANGES.fetch_add(1, Relaxed);
        if is_set {
            retire_code(point);
            for thread in threads {
                frames::interpret_all(thread);
            }
        }
        true
    })
}

fn retire_code(point: Point) {
    // No record says which code has used an intrinsic or a routine in a method's place.
    let is_everywhere = match point {
        Point::Break(method, _) if !SpecialMethod::of(method).is_ordinary() => {
            method.mark_redefined();
            true
        }
        _ => false,
    };
    vm().code.invalidate_where(|code| match &code.kind {
        _ if is_everywhere => true,
        CodeKind::Baseline { .. } => !may_compile(code.version),
        CodeKind::Optimized { sources, .. } => !sources.iter().filter_map(|id| id.method().version()).all(may_compile),
    });
}

/// The class is being redefined, and the world is stopped.
pub(crate) fn clear_breakpoints(class: &'static Class) {
    let is_in_class = |id: StableId| id.method().is_none_or(|method| method.class == class);
    ENTRIES.lock().retain(|entry| !matches!(*entry, Entry::Break(id, _) if is_in_class(id)));
    CHANGES.fetch_add(1, Relaxed);
}

pub(crate) fn is_watched(field: &'static Field, is_write: bool) -> bool {
    ENTRIES.lock().contains(&Point::Watch { field, is_write }.into())
}

/// Whether no point concerns the version.
pub(crate) fn may_compile(version: &Version) -> bool {
    Points::default().of(version).is_empty()
}

/// The points that concern one version, as they were when it was last asked.
#[derive(Default)]
pub(crate) struct Points {
    changes: u64,
    pub breakpoints: Vec<u32>,
    /// Whether it uses a field that has the name of a watched one.
    pub has_watch: bool,
}

impl Points {
    #[inline]
    pub fn of(&mut self, version: &Version) -> &Points {
        if self.changes != CHANGES.load(Relaxed) {
            *self = Points::read(version);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.breakpoints.is_empty() && !self.has_watch
    }

    fn read(version: &Version) -> Points {
        let mut points = Points { changes: CHANGES.load(Relaxed), ..Points::default() };
        let symbols = version.lowered().map_or(&[][..], |lowered| &lowered.body.symbols);
        let own_id = version.is_current().then(|| version.method.declaration().id.bits());
        for entry in ENTRIES.lock().iter() {
            match *entry {
                Entry::Break(id, pc) if Some(id.bits()) == own_id => points.breakpoints.push(pc),
                Entry::Break(..) => {}
                Entry::Watch { ref name, is_write, .. } => {
                    points.has_watch |= symbols.iter().any(|symbol| {
                        matches!(*symbol, Symbol::Field { member, is_write: writes, .. } if member.name == name && writes == is_write)
                    });
                }
            }
        }
        points
    }
}
