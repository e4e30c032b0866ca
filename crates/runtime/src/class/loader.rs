//! Class loaders: which classes each knows, and finding the rest.

use std::sync::atomic::{AtomicU64, Ordering::*};

use foldhash::{HashMap, HashMapExt};
use grimsey_bytecode::descriptor;
use grimsey_heap::{Edges, Ref, Slot, barrier};

use super::arena::Arena;
use crate::known::{self, LOAD_CLASS, LOADER_METADATA, LOADER_PARENT, LOADER_UNNAMED_MODULE};
use crate::link::constraints::Constraints;
use crate::sync::{Mutex, rank};
use crate::{Class, Handle, Name, Obj, Result, Thread, errors, mortal, text, vm};

const MAX_DIMENSIONS: usize = 255;

pub struct Loader {
    /// The `ClassLoader`, or null for the boot loader. That object keeps this slot up to date.
    pub(crate) object: Slot,
    /// One of the JDK's three, which all leave the boot loader's `java` packages to it.
    is_builtin: bool,
    is_privileged: bool,
    /// Reflection's loaders resolve names in their parents.
    stands_for: Option<&'static Loader>,
    tables: Mutex<Tables, rank::LoaderTables>,
    pub(crate) constraints: Constraints,
    pub(super) arena: Arena,
}

struct Tables {
    /// The classes that this loader has defined or been asked for.
    known: HashMap<Name, &'static Class>,
    /// Hidden classes and arrays too.
    defined: Vec<&'static Class>,
    modules: Vec<&'static Slot>,
    /// The packages of its named modules. The boot loader's unnamed module has the empty name.
    packages: HashMap<Box<[u8]>, &'static Slot>,
}

impl Loader {
    pub(crate) fn new(
        object: Ref,
        is_builtin: bool,
        is_privileged: bool,
        stands_for: Option<&'static Loader>,
    ) -> Loader {
        let tables =
            Tables { known: HashMap::new(), defined: Vec::new(), modules: Vec::new(), packages: HashMap::new() };
        Loader {
            object: Slot::new(object),
            is_builtin,
            is_privileged,
            stands_for,
            tables: Mutex::new(tables),
            constraints: Constraints::default(),
            arena: Arena::default(),
        }
    }

    pub fn boot() -> &'static Loader {
        &vm().classes.boot
    }

    /// The loader that a `ClassLoader` object, or null, stands for.
    pub fn of(t: &Thread, object: Handle) -> &'static Loader {
        let Some(obj) = object.get(t) else { return Loader::boot() };
        if let Some(loader) = Loader::attached_to(obj) {
            return loader;
        }
        let class = obj.class();
        let is_builtin =
            class.superclass.is_some_and(|parent| parent.name == known::BUILTIN_LOADER) && class.loader.is_boot();
        let parent = LOADER_PARENT.get(t, object);
        let stands_for = if known::release().accessor_loader.is_some_and(|name| class.name == name.as_bytes()) {
            Some(Loader::of(t, parent))
        } else {
            None
        };
        let mut loaders = vm().classes.loaders.lock();
        Loader::attached_to(obj).unwrap_or_else(|| {
            let loader = Loader::new(obj.to_ref(), is_builtin, is_builtin && parent.is_null(), stands_for);
            let loader = mortal::keep(loader);
            loaders.push(loader);
            LOADER_METADATA.set(t, object, std::ptr::from_ref(loader) as u64);
            loader
        })
    }

    /// A home for a hidden class that can die before its loader. It loads nothing, and no Java code ever sees its object,
    /// which the current handle scope and then the class keep alive.
    pub fn new_home(t: &mut Thread) -> Result<&'static Loader> {
        known::LOADER.allocate(t).map(|object| Loader::of(t, object))
    }

    pub(crate) fn attached_to(object: Obj) -> Option<&'static Loader> {
        // SAFETY: the field is zero, or was set by `of`.
        unsafe {
            (AtomicU64::from_ptr((object.address() + LOADER_METADATA.offset()) as *mut u64).load(Acquire)
                as *const Loader)
                .as_ref()
        }
    }

    pub fn is_boot(&self) -> bool {
        std::ptr::eq(self, Loader::boot())
    }

    /// Whether it is the boot or the platform loader.
    pub fn is_privileged(&self) -> bool {
        self.is_privileged
    }

    pub fn is_immortal(&self) -> bool {
        self.is_builtin
    }

    pub(crate) fn is_unloaded(&self) -> bool {
        self.object.get().is_null() && !self.is_boot()
    }

    /// Whether it is one of the program's own, and has yet to define a class.
    pub(crate) fn is_fresh(&self) -> bool {
        !self.is_builtin && self.stands_for.is_none() && self.tables.lock().defined.is_empty()
    }

    pub fn handle(&'static self) -> Handle {
        Handle::to(&self.object)
    }

    pub fn loaded(&self, name: &[u8]) -> Option<&'static Class> {
        self.tables.lock().known.get(name).copied()
    }

    /// Has it give a boot class for that class's name from now on, unasked. Returns false if it gives another already.
    pub fn introduce(&'static self, t: &mut Thread, class: &'static Class) -> Result<bool> {
        Ok(self.loaded(class.name).map_or_else(|| self.record(t, class), Ok)? == class)
    }

    /// Those that it can find by name.
    pub fn initiated_classes(&self) -> Vec<&'static Class> {
        self.tables.lock().known.values().copied().collect()
    }

    pub fn defined_classes(&self) -> Vec<&'static Class> {
        self.tables.lock().defined.clone()
    }

    /// Finds a class or an array class. Throws `NoClassDefFoundError` if there is none.
    pub fn resolve(&'static self, t: &mut Thread, name: &[u8]) -> Result<&'static Class> {
        t.scope(|t| {
            let cause = match self.load(t, name) {
                Ok(Some(class)) => return Ok(class),
                Ok(None) => Handle::NULL,
                Err(_) => t.catch(errors::CLASS_NOT_FOUND)?,
            };
            Err(t.throw_caused(errors::NO_CLASS_DEF_FOUND, Some(&text::display(name)), cause))
        })
    }

    /// Finds the type that a field descriptor, or `V`, names.
    pub fn resolve_type(&'static self, t: &mut Thread, descriptor: &[u8]) -> Result<&'static Class> {
        match descriptor {
            [letter] if let Some(primitive) = vm().classes.primitive(*letter) => Ok(primitive),
            _ => self.resolve(t, descriptor::class_name(descriptor)),
        }
    }

    /// Finds a class or an array class. What `loadClass` throws is passed on.
    pub fn load(&'static self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        if let Some(class) = self.loaded(name) {
            return Ok(Some(class));
        }
        if let Some(parent) = self.stands_for {
            // A generated accessor's supertypes come from the boot loader, since the program's need not delegate.
            let own = if name.starts_with(known::REFLECTION_PACKAGE) { Loader::boot().load(t, name)? } else { None };
            return if own.is_some() { Ok(own) } else { parent.load(t, name) };
        }
        let found = if name.starts_with(b"[") {
            self.load_array(t, name)?
        } else if self.is_boot() {
            vm().hooks.library.define_boot_class(t, name)?
        } else if self.is_builtin
            && name.starts_with(b"java/")
            && let Some(class) = Loader::boot().load(t, name)?
        {
            Some(class)
        } else {
            return self
                .while_locked(t, |t| self.loaded(name).map_or_else(|| self.ask(t, name), |class| Ok(Some(class))));
        };
        found.map(|class| self.record(t, class)).transpose()
    }

    /// Calls `loadClass`.
    fn ask(&'static self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        t.scope(|t| {
            let dotted: Vec<u8> = name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect();
            let dotted = t.new_string_mutf8(&dotted)?;
            // The JDK forgets a JAR that it fails to open, so its loaders must not meet a stray exception.
            let load = |t: &mut Thread| LOAD_CLASS.call(t, &[self.handle().into(), dotted.into()]);
            let class = if self.is_builtin { t.undisturbed(load) } else { t.with_spare_stack(load) }?.handle();
            let class = class.get(t).map(Obj::as_class).filter(|class| class.name == name && !class.is_hidden);
            class.map(|class| self.record(t, class)).transpose()
        })
    }

    /// A loader that is not parallel capable may leave its locking to the VM.
    pub fn while_locked<T>(&'static self, t: &mut Thread, work: impl FnOnce(&mut Thread) -> Result<T>) -> Result<T> {
        if self.is_builtin || self.is_reflections() || known::LOADER_LOCKS.of(self.handle().obj(t)).is_some() {
            return work(t);
        }
        t.lock(self.handle());
        let outcome = work(t);
        t.unlock(self.handle()).and(outcome)
    }

    /// Whether it is one of those that hold reflection's generated accessors.
    pub fn is_reflections(&self) -> bool {
        self.stands_for.is_some()
    }

    /// Returns the class that now has the name.
    pub(crate) fn remember(&self, class: &'static Class) -> &'static Class {
        self.tables.lock().known.entry(class.name).or_insert(class)
    }

    fn load_array(&'static self, t: &mut Thread, name: &[u8]) -> Result<Option<&'static Class>> {
        let dimensions = name.iter().take_while(|&&byte| byte == b'[').count();
        let innermost = match &name[dimensions..] {
            _ if dimensions > MAX_DIMENSIONS => None,
            [b'L', inner @ .., b';'] if !inner.starts_with(b"[") => self.load(t, inner)?,
            [letter] if *letter != b'V' => vm().classes.primitive(*letter),
            _ => None,
        };
        innermost.map(|innermost| (0..dimensions).try_fold(innermost, |class, _| class.array_class(t))).transpose()
    }

    /// Records a new class, which this loader keeps alive.
    pub(crate) fn adopt(&self, class: &'static Class) {
        self.tables.lock().defined.push(class);
    }

    /// Gives `packages`, named as in `java/lang`, to a module. Fails with one that a module has already.
    pub fn define_module<'p>(
        &self,
        _: &Thread,
        module: Handle,
        packages: &'p [Vec<u8>],
    ) -> std::result::Result<(), &'p [u8]> {
        let mut tables = self.tables.lock();
        if let Some(taken) = packages.iter().find(|package| tables.packages.contains_key(package.as_slice())) {
            return Err(taken);
        }
        let slot = self.keep(Slot::new(module.to_ref()));
        // The boot loader has no object, and its slots are roots.
        barrier::write_held(self.object.get(), || tables.modules.push(slot));
        tables.packages.extend(packages.iter().map(|package| (package.as_slice().into(), slot)));

        Ok(())
    }

    /// The named module that has a package, or null.
    pub fn modules(&self) -> Vec<Handle> {
        self.tables.lock().modules.iter().map(|&slot| Handle::to(slot)).collect()
    }

    pub fn named_module(&self, package: &[u8]) -> Handle {
        self.tables.lock().packages.get(package).map_or(Handle::NULL, |slot| Handle::to(slot))
    }

    /// Null until `java.base` is defined.
    pub(crate) fn module_for(&'static self, t: &Thread, package: &[u8]) -> Handle {
        match self.named_module(package) {
            module if !module.is_null() => module,
            _ if self.is_boot() && self.named_module(b"java/lang").is_null() => Handle::NULL,
            _ if self.is_boot() => self.named_module(b""),
            _ => LOADER_UNNAMED_MODULE.get(t, self.handle()),
        }
    }

    /// Has the collector trace it again.
    pub(crate) fn mark_card(&self) {
        barrier::write_held(self.object.get(), || ());
    }

    /// Visits the slots that belong to the loader's object.
    pub(crate) fn trace(&self, edges: Edges, visit: &mut impl FnMut(&Slot)) {
        let tables = self.tables.lock();
        visit(&self.object);
        for module in &tables.modules {
            visit(module);
        }
        if edges == Edges::Major {
            for class in tables.defined.iter().chain(tables.known.values()) {
                visit(&class.state.object);
            }
        }
    }

    /// Returns the classes that die with it.
    pub(crate) fn abandon(&self) -> Vec<&'static Class> {
        let mut tables = self.tables.lock();
        self.object.set(Ref::NULL);
        self.constraints.clear();
        (tables.known, tables.modules, tables.packages) = Default::default();
        std::mem::take(&mut tables.defined)
    }
}
