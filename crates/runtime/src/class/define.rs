//! Turning a definition into a class: supertypes, layout, vtable and the class object.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{ClassDef, FieldDef, Insn, MethodDef, access};
use grimsey_heap::barrier;

use super::fields::{Field, lay_out};
use super::initialize::{INITIALIZED, LINKED};
use super::method_id::Ids;
use super::{ClassState, Members, itable, supertypes, vtable};
use crate::known::{self, CLASS_COMPONENT, CLASS_DATA, CLASS_DOMAIN, CLASS_LOADER, CLASS_MODULE};
use crate::layout::{HEADER_SIZE, Shape, class as at};
use crate::saved::fingerprint;
use crate::{Class, Form, Handle, Loader, Method, Name, Result, Thread, errors, events, gc, text, vm};

const SYNTHESIZED_FLAGS: u16 = access::FINAL | access::ABSTRACT;

/// How a class is to be defined.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub loader: &'static Loader,
    /// See [`Class::home`].
    pub home: &'static Loader,
    /// The `ProtectionDomain`, or null.
    pub domain: Handle,
    pub class_data: Handle,
    /// No loader finds it by name.
    pub hidden: bool,
    /// The nest that it joins, whatever its attributes say.
    pub nest_host: Option<&'static Class>,
    /// A class whose access rights it has too.
    pub proxy_for: Option<&'static Class>,
    /// Exempt from access checks.
    pub trusted: bool,
    /// Where it came from, for `-verbose:class`.
    pub origin: &'a str,
}

impl<'a> Definition<'a> {
    pub fn new(loader: &'static Loader, origin: &'a str) -> Definition<'a> {
        let (domain, class_data) = (Handle::NULL, Handle::NULL);
        Definition {
            loader,
            home: loader,
            domain,
            class_data,
            hidden: false,
            nest_host: None,
            proxy_for: None,
            trusted: false,
            origin,
        }
    }
}

impl Class {
    /// Threads may race to define a boot class, and all get the winner's. In any other loader a second definition throws.
    pub fn define(t: &mut Thread, mut def: ClassDef<'static>, how: Definition) -> Result<&'static Class> {
        t.check_stack()?;
        // Only a program that makes loaders drops them, so one large loader causes no collection.
        if how.home.is_fresh() {
            gc::collect_loaders_if_due(t);
        }
        let span = events::Span::start();
        let (superclass, interfaces) = supertypes::resolve(t, &def, how.loader)?;
        let mut ids = how.home.new_method_ids(1 + def.methods.len()).ok_or_else(|| t.throw_too_many_methods())?;
        let own_finalizer = declares_finalizer(&def);
        let statics = def.fields.iter_mut().zip(0..).filter(|(field, _)| field.flags & access::STATIC != 0);
        let state = ClassState {
            initialization: AtomicU8::new(LINKED),
            initial_values: statics.filter_map(|(field, index)| Some((index, field.initial.take()?))).collect(),
            methods: def.methods.iter().map(|_| Default::default()).collect(),
            nest_host: how.nest_host.map(OnceLock::from).unwrap_or_default(),
            source: Some(def.source),
            ..ClassState::default()
        };
        let mut class = Class {
            name: def.name,
            flags: def.flags,
            loader: how.loader,
            is_hidden: how.hidden,
            proxy_for: how.proxy_for,
            is_trusted: how.trusted || how.loader.is_boot() || superclass.is_some_and(is_accessor),
            permitted_subclasses: def.permitted_subclasses.map(|names| how.home.keep_plain(names)),
            ..Class::blank(Form::Declared(def.format), how.home, &mut ids, state, superclass, interfaces)
        };
        class.has_finalizer = own_finalizer.unwrap_or(class.has_finalizer);
        class.fingerprint = fingerprint::of(&class);
        let instance_offsets = class.lay_out_instances(&def.fields);
        let class = &how.home.keep_plain([class])[0];
        supertypes::check(t, class)?;
        let object_size = class.set_members(t, ids, &def.methods, &def.fields, instance_offsets)?;

        class.create_object(t, object_size)?;
        if vm().classes.class_class.get().is_some() {
            CLASS_DOMAIN.set(t, class.handle(), how.domain);
            CLASS_DATA.set(t, class.handle(), how.class_data);
        }
        // No loader's table keeps a hidden class's home or its hidden nest host alive, so the class holds them.
        if !std::ptr::eq(how.home, how.loader) {
            class.hold(t, how.home.handle());
        }
        if let Some(host) = how.nest_host.filter(|host| host.is_hidden) {
            class.hold(t, host.handle());
        }
        vm().code.hierarchy.add(t, class);
        how.home.adopt(class);
        let winner = if how.hidden { class } else { how.loader.record(t, class)? };
        if winner == class {
            fingerprint::register(class);
            vm().stats.classes_loaded.add(1);
            vm().stats.classes_restored.add(class.source().is_some_and(|source| source.is_restored()).into());
            span.end("class", || class.source_java_name());
            events::post(|observer| observer.class_defined(t, class));
            if vm().logs_classes.load(std::sync::atomic::Ordering::Relaxed) {
                crate::log("class,load", format_args!("{} source: {}", class.source_java_name(), how.origin));
            }
        } else if !how.loader.is_boot() {
            let (loader, name, category) = (how.loader.describe(t), class.java_name(), winner.category());
            return Err(t.throw(
                errors::LINKAGE,
                format!("loader {loader} attempted duplicate {category} definition for {name}."),
            ));
        }
        Ok(winner)
    }

    /// Makes its methods, vtable and fields. Returns the size of the class object, which has the static fields.
    fn set_members(
        &'static self,
        t: &mut Thread,
        ids: Ids,
        methods: &[MethodDef<'static>],
        fields: &[FieldDef<'static>],
        instance_offsets: Vec<u32>,
    ) -> Result<usize> {
        let (methods, vtable) = link_methods(t, self, ids, methods)?;
        let static_kinds: Vec<Kind> = kinds(fields, true).collect();
        let statics = lay_out((at::VTABLE + 4 * vtable.len()) as u32, &static_kinds);
        let (mut instance_offsets, mut static_offsets) = (instance_offsets.into_iter(), statics.offsets.into_iter());
        let fields = fields.iter().enumerate().map(|(index, &FieldDef { name, descriptor, flags, .. })| {
            let offsets = if flags & access::STATIC == 0 { &mut instance_offsets } else { &mut static_offsets };
            let (kind, offset) = (kind_of(descriptor), offsets.next().unwrap_or_default());
            Field { class: self, name, descriptor, flags, kind, index: index as u32, offset }
        });
        self.members.set(Members {
            fields: self.home.keep_plain(fields),
            injected: self.home.keep_plain(self.injected_fields().iter().map(|field| field.0).zip(instance_offsets)),
            methods,
            signatures: self.home.keep_plain(methods.iter().map(|method| method.signature)),
            vtable,
            static_references: (statics.references.start, statics.references.end),
        });
        Ok(statics.end as usize)
    }

    /// The class of arrays of this one.
    #[inline]
    pub fn array_class(&'static self, t: &mut Thread) -> Result<&'static Class> {
        self.state.array_class.get().copied().map_or_else(|| self.define_array_class(t), Ok)
    }

    /// The class of arrays of this one, if it has been made.
    pub fn known_array_class(&self) -> Option<&'static Class> {
        self.state.array_class.get().copied()
    }

    #[cold]
    fn define_array_class(&'static self, t: &mut Thread) -> Result<&'static Class> {
        let (object, interfaces) = (known::OBJECT.get(t)?, vec![known::CLONEABLE.get(t)?, known::SERIALIZABLE.get(t)?]);
        let mut ids = self.home.new_method_ids(1).ok_or_else(|| t.throw_too_many_methods())?;
        let class = Class {
            name: self.home.keep_plain([b"[", &self.descriptor()[..]].concat()),
            flags: self.flags & access::PUBLIC | SYNTHESIZED_FLAGS,
            loader: self.loader,
            shape: if self.is_primitive() { Shape::PrimitiveArray } else { Shape::ReferenceArray },
            members: Cell::new(Members { vtable: object.vtable(), ..Members::default() }),
            ..Class::blank(
                Form::Array { component: self },
                self.home,
                &mut ids,
                initialized(),
                Some(object),
                interfaces,
            )
        };
        let class = &self.home.keep_plain([class])[0];
        class.create_object(t, at::VTABLE + 4 * object.vtable().len())?;
        CLASS_COMPONENT.set(t, class.handle(), self.handle());
        class.object(t).set_ref(at::ELEMENT_CLASS, self.handle().get(t));
        // SAFETY: every class object has the byte.
        unsafe { class.object(t).set_unchecked(at::ELEMENT_SHIFT, class.element_kind().size().ilog2() as u8) };
        self.home.adopt(class);
        Ok(self.state.array_class.get_or_init(|| class))
    }

    /// A class with only what follows from its supertypes filled in. It takes the first of the `ids` for its key.
    fn blank(
        form: Form,
        home: &'static Loader,
        ids: &mut Ids,
        state: ClassState,
        superclass: Option<&'static Class>,
        interfaces: Vec<&'static Class>,
    ) -> Class {
        Class {
            name: b"",
            flags: 0,
            form,
            serial: vm().classes.next_serial.fetch_add(1, Relaxed),
            key: ids.next().expect("an id has been taken for it").bits() | 1,
            fingerprint: 0,
            loader: home,
            home,
            superclass,
            all_interfaces: supertypes::all_interfaces(home, superclass, &interfaces),
            interfaces: home.keep_plain(interfaces),
            permitted_subclasses: None,
            is_hidden: false,
            instance_size: 0,
            proxy_for: None,
            is_trusted: false,
            has_finalizer: superclass.is_some_and(|parent| parent.has_finalizer),
            depth: superclass.map_or(0, |parent| parent.depth + 1),
            shape: superclass.map_or(Shape::Plain, |parent| parent.shape),
            fields_end: superclass.map_or(HEADER_SIZE as u32, |parent| parent.fields_end),
            reference_offsets: &[],
            members: Cell::default(),
            state: home.keep(state),
        }
    }

    fn injected_fields(&self) -> &'static [(Name, Kind)] {
        if self.loader.is_boot() { known::injected_fields(self.name) } else { &[] }
    }

    /// Returns the offsets of the instance fields, and then those of the injected ones.
    fn lay_out_instances(&mut self, fields: &[FieldDef]) -> Vec<u32> {
        let mut kinds: Vec<Kind> = kinds(fields, false).collect();
        let declared_count = kinds.len();
        let mut injected = Vec::new();
        for &(name, kind) in self.injected_fields() {
            let mut declared = fields.iter().filter(|field| field.flags & access::STATIC == 0);
            let namesake = declared.position(|field| name.strip_prefix(b"vm.") == Some(field.name));
            injected.push(namesake.unwrap_or(kinds.len()));
            if namesake.is_none() {
                kinds.push(kind);
            }
        }
        let mut layout = lay_out(self.fields_end, &kinds);
        let injected: Vec<u32> = injected.into_iter().map(|position| layout.offsets[position]).collect();
        layout.offsets.truncate(declared_count);
        layout.offsets.extend(injected);
        let inherited = self.superclass.map_or(&[][..], |parent| parent.reference_offsets);
        let mut references: Vec<u32> = inherited.iter().copied().chain(layout.references.step_by(4)).collect();
        if self.loader.is_boot()
            && let Some(shape) = known::special_shape(self.name)
        {
            self.shape = shape;
            if self.superclass.is_some_and(|parent| parent.name == known::REFERENCE) {
                references.retain(|&offset| offset as usize != known::REFERENT.offset());
            }
        }
        if self.shape == Shape::Plain && references.last().is_some_and(|&offset| offset / 4 >= u64::BITS) {
            self.shape = Shape::Wide;
        }
        self.reference_offsets = self.home.keep_plain(references);
        self.fields_end = layout.end;
        self.instance_size =
            if matches!(self.shape, Shape::Class | Shape::Chunk) { 0 } else { layout.end.next_multiple_of(8) };
        layout.offsets
    }

    /// Allocates the class object. Nothing keeps it alive until a loader adopts the class.
    fn create_object(&'static self, t: &mut Thread, size: usize) -> Result<()> {
        let (size, class_class) = (size.next_multiple_of(8), vm().classes.class_class.get().copied());
        let handle = t.allocate(size, class_class, None)?;
        let object = handle.obj(t);
        self.state.object.set(object.to_ref());
        let references = self.reference_offsets.iter().filter_map(|offset| 1u64.checked_shl(offset / 4));
        // SAFETY: every class object has these places, and `size` counts the vtable. They are what later checks go by.
        unsafe {
            object.set_unchecked(at::METADATA, std::ptr::from_ref(self) as u64);
            object.set_unchecked(at::ITABLE, itable::empty_table());
            object.set_unchecked(at::REFERENCE_MAP, references.sum::<u64>());
            object.set_unchecked(at::INSTANCE_SIZE, self.instance_size);
            object.set_unchecked(at::SHAPE, self.shape as u8);
            object.set_unchecked(at::HAS_FINALIZER, u8::from(self.has_finalizer));
            object.set_unchecked(at::IS_INITIALIZED, u8::from(self.is_initialized()));
            object.set_unchecked(at::OWN_SIZE, size as u32);
            object.set_unchecked(at::CHECK_OFFSET, self.display_offset().unwrap_or(0));
            object.set_unchecked(at::KEY, self.key);
            object.set_unchecked(at::IS_ARRAY, u8::from(self.component().is_some()));
            object.set_unchecked(at::IS_INTERFACE, u8::from(self.is_interface()));
            object.set_unchecked(at::IS_PRIMITIVE, u8::from(self.is_primitive()));
            for (index, method) in self.vtable().iter().enumerate() {
                object.set_unchecked(at::VTABLE + 4 * index, method.id.0);
            }
        }
        for ancestor in self.ancestry() {
            if let Some(offset) = ancestor.display_offset() {
                // SAFETY: every class object has the whole display.
                barrier::store(unsafe { object.slot_unchecked(offset as usize) }, ancestor.state.object.get());
            }
        }
        if let Some(superclass) = self.superclass.filter(|_| !self.is_interface()) {
            // SAFETY: every class object has this place.
            barrier::store(unsafe { object.slot_unchecked(at::SUPERCLASS) }, superclass.state.object.get());
        }
        if class_class.is_some() {
            CLASS_LOADER.set(t, handle, self.loader.handle());
            let package = if self.innermost().is_primitive() { b"java/lang" } else { self.package() };
            CLASS_MODULE.set(t, handle, self.loader.module_for(t, package));
            self.set_release_fields(t);
        }
        if vm().heap.lock().is_young(object.to_ref()) {
            vm().classes.young.lock().push(self);
        }
        Ok(())
    }

    pub(super) fn set_release_fields(&'static self, t: &Thread) {
        if let Some(fields) = known::release().class_fields {
            fields.flags.set(t, self.handle(), self.flags & !access::SUPER);
            fields.is_primitive.set(t, self.handle(), self.is_primitive().into());
        }
    }

    /// Where the class objects of this class's subclasses refer to it, unless it is a secondary supertype.
    pub fn display_offset(&self) -> Option<u32> {
        let is_primary = matches!(self.form, Form::Declared(_))
            && !self.is_interface()
            && (self.depth as usize) < at::DISPLAY_LENGTH;
        is_primary.then_some(at::DISPLAY as u32 + 4 * self.depth)
    }
}

pub(super) fn primitive(t: &mut Thread, letter: u8) -> Result<&'static Class> {
    let mut ids = Loader::boot().new_method_ids(1).ok_or_else(|| t.throw_too_many_methods())?;
    let mut class = Class {
        name: text::primitive_name(letter).unwrap_or_default().as_bytes(),
        flags: access::PUBLIC | SYNTHESIZED_FLAGS,
        ..Class::blank(Form::Primitive(letter), Loader::boot(), &mut ids, initialized(), None, Vec::new())
    };
    class.fingerprint = fingerprint::of(&class);
    let class = &Loader::boot().keep_plain([class])[0];
    class.create_object(t, at::VTABLE)?;
    Loader::boot().adopt(class);
    fingerprint::register(class);
    Ok(class)
}

/// Whether reflection has generated it, or it is the superclass of those. They may touch anything.
fn is_accessor(class: &'static Class) -> bool {
    known::release().accessor_superclass.is_some_and(|name| class.ancestry().any(|it| it.name == name.as_bytes()))
}

/// The state of an array class or a primitive type, which has no initialiser.
fn initialized() -> ClassState {
    ClassState { initialization: AtomicU8::new(INITIALIZED), ..ClassState::default() }
}

/// Whether its own `finalize` does anything. `None` if it inherits that method.
fn declares_finalizer(def: &ClassDef) -> Option<bool> {
    let index = def.methods.iter().position(|method| method.name == b"finalize" && method.descriptor == b"()V")?;
    let is_empty = || def.source.lower(index).is_ok_and(|body| matches!(body.insns[..], [Insn::Return { .. }]));
    Some(def.methods[index].flags & (access::ABSTRACT | access::STATIC) == 0 && !is_empty())
}

fn kind_of(descriptor: &[u8]) -> Kind {
    Kind::of(descriptor).unwrap_or(Kind::Reference)
}

fn kinds(fields: &[FieldDef], is_static: bool) -> impl Iterator<Item = Kind> {
    fields
        .iter()
        .filter(move |field| (field.flags & access::STATIC != 0) == is_static)
        .map(|field| kind_of(field.descriptor))
}

/// Returns the class's methods and its vtable.
fn link_methods(
    t: &mut Thread,
    class: &'static Class,
    ids: Ids,
    defs: &[MethodDef<'static>],
) -> Result<(&'static [Method], &'static [&'static Method])> {
    let kept_flags = if class.loader.is_boot() && class.name == known::EVENT { !access::FINAL } else { u16::MAX };
    let defs = defs.iter().map(|def| MethodDef { flags: def.flags & kept_flags, ..*def });
    let mut methods: Vec<Method> =
        defs.zip(ids).zip(0..).map(|((def, id), index)| Method::new(id, class, index, def)).collect();
    let entries = vtable::assign(class, &mut methods).map_err(|fixed| {
        let (owner, name, descriptor) =
            (fixed.class.java_name(), text::display(fixed.name), text::display(fixed.descriptor));
        t.throw(
            errors::INCOMPATIBLE_CLASS_CHANGE,
            format!("class {} overrides final method {owner}.{name}{descriptor}", class.java_name()),
        )
    })?;
    let methods = class.home.keep_plain(methods);
    for method in methods {
        method.publish();
    }
    let inherited = class.superclass.map_or(&[][..], Class::vtable);
    if !class.is_trusted {
        for (own, overridden) in entries.iter().zip(inherited) {
            if let Some(own) = *own {
                methods[own].share_signature(t, overridden)?;
            }
        }
    }
    let vtable =
        entries.iter().enumerate().map(|(index, own)| own.map_or_else(|| inherited[index], |own| &methods[own]));
    Ok((methods, class.home.keep_plain(vtable)))
}
