//! Redefinition: giving a class another file with the same members, so that its methods get other bytecode.
//!
//! Each file that a class has had is an *edition*. A method whose bytecode differs gets another [`Version`], and frames of the
//! old one run on. Optimised code that may have inlined it retires. Running frames of such code notice that because, once
//! redefinition is [allowed](allow), the optimiser guards each inlined call with the code's validity, and baseline code inlines
//! nothing.
//!
//! An edition lasts as long as its class, since names borrow from its file. An agent that goes back to an earlier file gets that
//! edition and its versions again, and so takes no more memory.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::*};

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::{ClassDetails, ClassSource, Format, classfile};
use xxhash_rust::xxh3::xxh3_64;

use super::schema::{self, Mismatch};
use super::{Behaviour, LoweredMethod};
use crate::code::CodeKind;
use crate::sync::{Mutex, rank};
use crate::{Class, Form, Method, MethodId, SpecialMethod, Thread, Version, debug, known, vm};

/// An agent asks for it before the VM exists.
static IS_ALLOWED: AtomicBool = AtomicBool::new(false);
static COUNT: AtomicU64 = AtomicU64::new(0);
static ONE_AT_A_TIME: Mutex<(), rank::Blocking> = Mutex::new(());

#[inline]
pub(crate) fn is_allowed() -> bool {
    IS_ALLOWED.load(Relaxed)
}

/// How often classes have been redefined. `None` while that is not allowed.
pub(crate) fn count() -> Option<u64> {
    is_allowed().then(|| COUNT.load(SeqCst))
}

/// Makes the compilers prepare for redefinition, and retires the code that they have made so far. The thread is needed
/// once the VM exists.
pub fn allow(t: Option<&mut Thread>) {
    if !IS_ALLOWED.swap(true, SeqCst)
        && let Some(t) = t
    {
        t.stop_the_world(|_, _| vm().code.invalidate_where(|_| true));
    }
}

pub(super) struct Edition {
    /// `None` for the file that the class was defined from.
    pub source: Option<Box<dyn ClassSource<'static>>>,
    pub details: OnceLock<Box<ClassDetails<'static>>>,
    /// By the index of a method, once it has been lowered.
    lowered: Box<[OnceLock<&'static LoweredMethod>]>,
}

/// A side table of a loader: its classes' editions, by serial number and the hash of the file.
#[derive(Default)]
struct Editions(Mutex<HashMap<(u64, u64), &'static Edition>>);

/// A side table of a loader: the versions that its methods have had, by the address of their bytecode.
#[derive(Default)]
struct FormerVersions(Mutex<HashMap<(MethodId, usize), &'static Version>>);

/// Why a class keeps its file.
#[derive(Debug)]
pub enum Refusal {
    Unmodifiable,
    Bytecode(grimsey_bytecode::Error),
    Mismatch(Mismatch),
}

/// What is to become of one class.
struct Plan {
    class: &'static Class,
    from: &'static Edition,
    to: &'static Edition,
    changed: Vec<(&'static Method, &'static LoweredMethod)>,
}

/// Gives each class its class file, or else changes none. The caller keeps the classes alive.
pub fn redefine(t: &mut Thread, files: &[(&'static Class, &[u8])]) -> Result<(), Refusal> {
    assert!(is_allowed(), "the compilers have been told");
    let _one = t.stopped(|| ONE_AT_A_TIME.lock());
    let mut plans: Vec<Plan> = Vec::new();
    for &(class, bytes) in files {
        // Of two files for one class, the later counts.
        plans.retain(|plan| plan.class != class);
        plans.push(Plan::new(class, bytes)?);
        t.poll();
    }
    plans.retain(|plan| !std::ptr::eq(plan.from, plan.to));
    if !plans.is_empty() {
        t.stop_the_world(|t, _| carry_out(t, &plans));
    }
    Ok(())
}

fn carry_out(t: &Thread, plans: &[Plan]) {
    let classes: Vec<&'static Class> =
        vm().classes.all_loaders().into_iter().flat_map(|loader| loader.defined_classes()).collect();
    let (mut replaced, mut has_special) = (HashSet::default(), false);
    for &Plan { class, from, to, ref changed } in plans {
        let subtypes: Vec<_> = classes.iter().copied().filter(|other| other.is_subtype_of(class)).collect();
        let copies: Vec<&'static Method> = if class.is_interface() {
            subtypes.iter().flat_map(|it| it.default_copies()).collect()
        } else {
            Vec::new()
        };
        for &(method, lowered) in changed {
            has_special |= !SpecialMethod::of(method).is_ordinary();
            if let Some(earlier) = method.lowered() {
                from.lowered[method.index as usize].get_or_init(|| earlier);
            }
            method.mark_redefined();
            let lines =
                |edition: &Edition| edition.source.as_deref().or(class.first_source())?.lines(method.index as usize);
            if lines(from) != lines(to) {
                method.next_generation();
            }
            for each in copies.iter().copied().filter(|copy| copy.declaration() == method).chain([method]) {
                each.replace_bytecode(lowered);
                replaced.insert(each.id);
            }
        }
        debug::clear_breakpoints(class);
        class.state.edition.store(std::ptr::from_ref(to).cast_mut(), Release);
        // Reflection then reads their members and annotations again.
        for subtype in subtypes {
            let count = &known::CLASS_REDEFINED_COUNT;
            count.set(t, subtype.handle(), count.get(t, subtype.handle()).wrapping_add(1));
        }
    }
    COUNT.fetch_add(1, SeqCst);
    // No record says which code has used an intrinsic or a routine in a method's place.
    vm().code.invalidate_where(|code| match &code.kind {
        CodeKind::Optimized { sources, .. } => has_special || sources.iter().any(|id| replaced.contains(id)),
        CodeKind::Baseline { .. } => has_special,
    });
}

impl Plan {
    fn new(class: &'static Class, bytes: &[u8]) -> Result<Plan, Refusal> {
        let current = class.source().filter(|_| class.is_modifiable()).ok_or(Refusal::Unmodifiable)?;
        let from = class.edition().unwrap_or_else(|| class.add_edition(current.file_hash(), None));
        let to = class.edition_of(bytes)?;
        let source = to.source.as_deref().or(class.first_source()).unwrap_or(current);
        let mut changed = Vec::new();
        for (index, method) in class.methods().iter().enumerate().filter(|_| !std::ptr::eq(from, to)) {
            if !method.runs_bytecode()
                || matches!((current.lower(index), source.lower(index)), (Ok(a), Ok(b)) if a == b)
            {
                continue;
            }
            let lowered = match to.lowered[index].get() {
                Some(&known) => known,
                None => method.lower_edition(source).map_err(Refusal::Bytecode)?,
            };
            changed.push((method, *to.lowered[index].get_or_init(|| lowered)));
        }
        Ok(Plan { class, from, to, changed })
    }
}

impl Class {
    /// Whether it can be redefined. DEX classes cannot.
    pub fn is_modifiable(&self) -> bool {
        matches!(self.form, Form::Declared(Format::ClassFile { .. })) && !self.is_hidden && !self.is_spun()
    }

    pub fn is_redefined(&self) -> bool {
        self.edition().is_some()
    }

    #[inline]
    pub(super) fn edition(&self) -> Option<&'static Edition> {
        // SAFETY: it is null, or an edition that the class's home keeps.
        unsafe { self.state.edition.load(Acquire).as_ref() }
    }

    fn edition_of(&'static self, bytes: &[u8]) -> Result<&'static Edition, Refusal> {
        let (Editions(editions), hash) = (self.home.side_table(), xxh3_64(bytes));
        if let Some(&known) = editions.lock().get(&(self.serial, hash)) {
            return Ok(known);
        }
        // Nothing is kept of a file that does not fit.
        let order =
            schema::compare(self, &classfile::parse(bytes).map_err(Refusal::Bytecode)?).map_err(Refusal::Mismatch)?;
        let source = classfile::parse(self.home.keep_all(bytes.to_vec())).map_err(Refusal::Bytecode)?.source;
        Ok(self.add_edition(hash, Some(schema::reordered(source, order))))
    }

    fn add_edition(&'static self, hash: u64, source: Option<Box<dyn ClassSource<'static>>>) -> &'static Edition {
        let Editions(editions) = self.home.side_table();
        if let Some(&known) = editions.lock().get(&(self.serial, hash)) {
            return known;
        }
        let lowered = self.methods().iter().map(|_| OnceLock::new()).collect();
        let edition = self.home.keep(Edition { source, details: OnceLock::new(), lowered });
        editions.lock().insert((self.serial, hash), edition);
        edition
    }
}

impl Method {
    /// Rust code that stands for a method goes on doing so.
    fn runs_bytecode(&'static self) -> bool {
        !self.is_abstract()
            && !self.is_native()
            && self.version().map_or_else(|| vm().hooks.library.implement(self).is_none(), |it| it.lowered().is_some())
    }

    /// The world is stopped.
    fn replace_bytecode(&'static self, lowered: &'static LoweredMethod) {
        let FormerVersions(former) = self.holder.home.side_table();
        let key = |lowered: &LoweredMethod| (self.id, std::ptr::from_ref(lowered).addr());
        if let Some(current) = self.version() {
            former.lock().insert(key(current.bytecode()), current);
        }
        let known = former.lock().get(&key(lowered)).copied();
        known.unwrap_or_else(|| self.new_version(Behaviour::Bytecode(lowered))).make_current();
    }
}
