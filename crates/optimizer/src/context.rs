//! One compilation's view of the VM: how boldly to speculate, the classes that descriptors name, and what is constant.

use std::cell::RefCell;
use std::sync::Mutex;

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Format, Symbol, access};
use grimsey_runtime::compiler::{Constant, ObjectId, Queries, special};
use grimsey_runtime::{Class, Field, Form, Loader, Method, Name, vm};

use crate::ir::{Facts, Ty};

/// From this many failed speculations on, a method gets code that relies on little more than what is linked.
const CAREFUL_AFTER: u32 = 10;

/// For each class of a loader, by its serial number, the static fields that it writes outside its initialiser.
#[derive(Default)]
struct LateWrites(Mutex<HashMap<u32, Vec<Name>>>);

pub struct Context<'q> {
    pub vm: &'q Queries,
    pub root: &'static Method,
    pub deoptimizations: u32,
    pub is_careful: bool,
    /// Whether the processor rounds floating-point numbers with one instruction.
    pub can_round: bool,
    stable_arrays: RefCell<HashSet<ObjectId>>,
    /// By the user's serial number and the descriptor's address.
    declared: RefCell<HashMap<(u32, *const u8), Option<&'static Class>>>,
}

impl<'q> Context<'q> {
    pub fn new(vm: &'q Queries, root: &'static Method, can_round: bool) -> Context<'q> {
        let deoptimizations = vm.bytecode(root).map_or(0, |(_, profile)| profile.deoptimizations());
        Context {
            vm,
            root,
            deoptimizations,
            is_careful: deoptimizations >= CAREFUL_AFTER || vm.is_aot,
            can_round,
            stable_arrays: RefCell::default(),
            declared: RefCell::default(),
        }
    }

    /// No other thread can be in a static method while its class is being initialised.
    pub fn is_ready(&self, class: &'static Class) -> bool {
        (self.root.is_static() && class == self.root.class) || self.vm.is_initialized(class)
    }

    /// What holds of a value that `user` declares with this type.
    pub fn declared(&self, user: &'static Class, descriptor: Name) -> Facts {
        match Kind::of(descriptor) {
            Some(Kind::Reference) => {
                let mut declared = self.declared.borrow_mut();
                let key = (user.serial, descriptor.as_ptr());
                let class = *declared.entry(key).or_insert_with(|| loaded(user.loader, descriptor));
                // Verification lets any object pass for an interface.
                Facts::instance(
                    class
                        .filter(|class| !class.innermost().is_interface())
                        .inspect(|class| self.vm.rely_on(user, class)),
                )
            }
            kind => Facts::any(kind.map_or(Ty::Void, Ty::of)),
        }
    }

    /// The value of a field of a constant object, if it is not going to change.
    pub fn constant_field(&self, object: ObjectId, field: &'static Field) -> Option<Constant> {
        let class = self.vm.describe(object).class;
        if !field.is_static() && !class.is_subtype_of(field.class) {
            return None;
        }
        let is_final = if field.is_static() { self.is_settled(field) } else { special::is_trusted_final(field) };
        if !is_final && !special::is_stable(field) && !special::is_constant_target(class, field) {
            return None;
        }
        let value = self.vm.read(object, field.kind, field.offset)?;
        if special::holds_stable_array(field) {
            self.stable_arrays.borrow_mut().extend(value.object());
        }
        (is_final || !matches!(value, Constant::Bits(0))).then_some(value)
    }

    pub fn constant_element(&self, array: ObjectId, kind: Kind, index: i64, offset: i64) -> Option<Constant> {
        let info = self.vm.describe(array);
        let is_there = info.class.element_kind() == kind && (0..info.length?.into()).contains(&index);
        if !is_there || !self.stable_arrays.borrow().contains(&array) {
            return None;
        }
        self.vm.read(array, kind, offset.try_into().ok()?).filter(|value| !matches!(value, Constant::Bits(0)))
    }

    fn is_settled(&self, field: &'static Field) -> bool {
        let class = field.class;
        if field.flags & access::FINAL == 0 || special::is_standard_stream(field) || !self.vm.is_initialized(class) {
            return false;
        }
        // Only from version 53 on does linking keep writes to the initialiser.
        if matches!(class.form, Form::Declared(Format::ClassFile { major: 53.., .. })) {
            return true;
        }
        let LateWrites(late_writes) = class.home.side_table();
        let mut late_writes = late_writes.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        !late_writes.entry(class.serial).or_insert_with(|| written_late(class)).contains(&field.name)
    }
}

fn written_late(class: &'static Class) -> Vec<Name> {
    let has_code = |method: &&Method| !method.is_abstract() && !method.is_native() && method.name != b"<clinit>";
    let methods = class.methods().iter().filter(has_code);
    let bodies = methods.filter_map(|method| class.source()?.lower(method.index as usize).ok());
    let written = bodies.flat_map(|body| body.symbols).filter_map(|symbol| match symbol {
        Symbol::Field { member, is_static: true, is_write: true } => Some(member.name),
        _ => None,
    });
    written.collect()
}

/// Loads nothing. Only the JDK's loaders can define a class in `java`.
fn loaded(loader: &'static Loader, descriptor: Name) -> Option<&'static Class> {
    match descriptor.strip_prefix(b"[") {
        Some(&[letter]) => vm().classes.primitive(letter)?.known_array_class(),
        Some(component) => loaded(loader, component)?.known_array_class(),
        None => {
            let name = descriptor::class_name(descriptor);
            loader
                .loaded(name)
                .or_else(|| if special::is_reserved_name(name) { Loader::boot().loaded(name) } else { None })
        }
    }
}
