//! The running VM's answers to the optimiser. Each fact is noted for the transcript here, or in what this calls.

use grimsey_bytecode::descriptor::{self, Kind};
use grimsey_bytecode::{Body, SymbolId, Target};

use super::profile::{MethodProfile, ReachedSize, SeenReceivers};
use super::queries::Recipe;
use super::*;
use crate::code::{Assumption, Receivers};
use crate::link::Link;
use crate::link::constraints::ambiguous_names;
use crate::saved::Answer;
use crate::tiering::Profile;
use crate::{Class, Loader, Method, Name, Tier, debug, events, known, text, vm};

impl Environment for Queries {
    fn settings(&self, root: MethodRef) -> Settings {
        let (root, options) = (root.loaded(), &vm().options);
        Settings {
            is_aot: self.is_aot,
            is_eager: options.eager,
            is_portable: options.is_portable,
            stresses_deoptimization: options.deopt_stress.is_some(),
            is_debugged: debug::is_on(),
            wants_positions: events::is_watched(),
            wants_remarks: events::wants_details(root),
            prints_ir: options.print_ir.as_ref().is_some_and(|wanted| has_in_name(root, wanted)),
        }
    }

    fn profile(&self, method: MethodRef) -> Option<&'static dyn MethodProfile> {
        Some(self.profiled(method)?.1)
    }

    fn reached_size(&self, method: MethodRef) -> Option<ReachedSize> {
        self.profiled(method).map(|(body, profile)| ReachedSize::of(body, profile))
    }

    fn receivers(&self, method: MethodRef, index: Target) -> SeenReceivers {
        let Some((_, profile)) = self.profiled(method) else { return SeenReceivers::default() };
        let cache = profile.cache(index);
        let Receivers { classes, counts, is_megamorphic } = self.as_mutator(|t| {
            let cells = profile.baseline().map_or(&[][..], |code| code.cells);
            // The cells are in the order of their caches.
            let position =
                cells.binary_search_by_key(&std::ptr::from_ref(cache), |cell| std::ptr::from_ref(cell.cache));
            if let Ok(position) = position {
                cells[position].hand_over_hits();
            }
            cache.receivers(t)
        });
        let mut classes: Vec<_> = classes.into_iter().map(ClassRef::from).zip(counts).collect();
        let overflow = if classes.len() == counts.len() { classes.pop() } else { None };
        SeenReceivers { classes, overflow, is_megamorphic }
    }

    fn may_inline(&self, method: MethodRef) -> bool {
        events::permits(method.loaded(), Tier::Optimized, true)
    }

    fn may_be_redefined(&self, method: MethodRef) -> bool {
        self.redefinitions.is_some() && method.loaded().class.is_modifiable()
    }

    fn is_wholly_linked(&self, method: MethodRef) -> bool {
        method.loaded().lowered().is_some_and(|lowered| lowered.links.ids().all(|id| lowered.links.get(id).is_some()))
    }

    fn bytecode(&self, method: MethodRef) -> Option<&'static Body<'static>> {
        let body = &self.version(method.loaded())?.lowered()?.body;
        // Its file does not settle its bytecode: verification adds a first instruction if the class of a parameter has
        // yet to be loaded.
        self.note(Answer::Length(method.loaded(), body.insns.len() as u32));
        Some(body)
    }

    fn shown_variables(&self, method: MethodRef) -> Vec<super::ShownVariable> {
        let version = self.version(method.loaded()).filter(|_| debug::is_on());
        version.map(debug::shown_variables).unwrap_or_default()
    }

    fn link(&self, method: MethodRef, id: SymbolId) -> Option<Linked> {
        let held = || self.constant(Recipe::Symbol(method.loaded().id, id));
        let linked = match *self.version(method.loaded())?.lowered()?.links.get(id)? {
            Link::Class(class) => Linked::Class(class.into()),
            Link::Field(field) => Linked::Field(field.into()),
            Link::Call(call) => {
                let appendix = if call.appendix.0.is_some() { held().and_then(Constant::object) } else { None };
                Linked::Call { method: call.method.into(), dispatch: call.dispatch, appendix }
            }
            Link::Bits(bits) => Linked::Constant(Constant::Bits(bits)),
            Link::Object(_) => Linked::Constant(held()?),
            Link::Failed(_) => Linked::Failed,
        };
        self.note_link(method.loaded(), id, linked);
        Some(linked)
    }

    fn is_initialized(&self, class: ClassRef) -> bool {
        // AOT code is not to wait for a class that only the run which has made it initialises.
        let is_initialized = class.loaded().is_initialized() && (!self.is_aot || vm().classes.is_core(class.loaded()));
        if is_initialized {
            self.note(Answer::Initialized(class.loaded()));
        }
        is_initialized
    }

    fn declared_class(&self, user: ClassRef, descriptor: Name) -> Option<ClassRef> {
        let class = ClassRef::from(loaded(user.loaded().loader, descriptor)?);
        if class.innermost().is_interface() {
            return None;
        }
        self.note(Answer::Means(user.loaded(), class.innermost().loaded()));
        Some(class)
    }

    fn array_class(&self, component: ClassRef) -> Option<ClassRef> {
        // This needs no note: it can only be this class, which a later run makes if the code names it.
        component.loaded().known_array_class().map(ClassRef::from)
    }

    fn select(&self, class: ClassRef, declared: MethodRef) -> Option<MethodRef> {
        let (class, declared) = (class.loaded(), declared.loaded());
        let target = class.selected(declared)?;
        // Fingerprints settle the target, and which supertypes have the class's own loader. But selecting for an interface
        // also checks that two loaders agree on the descriptor, which in a later run they may not.
        let is_of_other_loader = |method: &Method| !std::ptr::eq(method.class.loader, class.loader);
        if declared.vtable_index().is_none()
            && (is_of_other_loader(declared) || is_of_other_loader(target))
            && ambiguous_names(declared.descriptor).next().is_some()
        {
            self.note(Answer::Selects(class, declared, target));
        }
        Some(target.into())
    }

    fn assume_sole_target(&self, declared: MethodRef) -> Option<MethodRef> {
        let assumption = Assumption::about(declared.loaded())?;
        let mut assumptions = self.assumptions.borrow_mut();
        if !assumptions.contains(&assumption) {
            assumptions.push(assumption);
            self.note(Answer::SoleTarget(assumption.declared, assumption.target));
        }
        Some(assumption.target.into())
    }

    fn intrinsic(&self, method: MethodRef) -> Option<Intrinsic> {
        // The others follow from the method's name, or from its file.
        Intrinsic::of(method.loaded()).filter(|intrinsic| !matches!(intrinsic, Intrinsic::Getter { .. }))
    }

    fn routine(&self, method: MethodRef) -> Option<RoutineId> {
        RoutineId::of(method.loaded())
    }

    fn class_object(&self, class: ClassRef) -> ObjectId {
        let info = ObjectInfo { class: vm().classes.class_class().into(), length: None, stands_for: Some(class) };
        let id = self.name(Recipe::Class(class), info);
        self.note(Answer::ClassObject(class.loaded(), id));
        id
    }

    fn describe(&self, object: ObjectId) -> ObjectInfo {
        self.objects.borrow()[object.0 as usize].1
    }

    fn constant_field(&self, object: ObjectId, field: FieldRef) -> Option<Constant> {
        self.read_constant_field(object, field.loaded())
    }

    fn constant_element(&self, array: ObjectId, kind: Kind, index: i64) -> Option<Constant> {
        self.read_constant_element(array, kind, index)
    }

    fn likely_target(&self, site: ObjectId) -> Option<ObjectId> {
        self.bet_on_target(site)
    }

    fn are_same(&self, a: ObjectId, b: ObjectId) -> bool {
        let are_same = a == b || self.as_mutator(|t| self.find(t, a) == self.find(t, b));
        self.note(Answer::AreSame(a, b, are_same));
        are_same
    }

    fn target_of(&self, object: ObjectId) -> Option<MethodRef> {
        let target = self.as_mutator(|t| known::invocation_target(self.find(t, object)?))?;
        self.note(Answer::TargetOf(object, target));
        Some(target.into())
    }

    fn annotate(&self, positions: Box<[(u32, u32)]>, remarks: Vec<String>) {
        self.positions.set(positions);
        self.remarks.set(remarks);
    }
}

impl Queries {
    fn profiled(&self, method: MethodRef) -> Option<(&'static Body<'static>, &'static Profile)> {
        let version = self.version(method.loaded())?;
        let (body, profile) = (&version.lowered()?.body, version.profile());
        if let Some(guidance) = &profile.guidance {
            guidance.was_consulted.store(true, std::sync::atomic::Ordering::Relaxed);
        }
        Some((body, profile))
    }
}

/// Whether `pkg.Class.name` contains the text, as the source has it or as the program does.
fn has_in_name(method: &Method, wanted: &str) -> bool {
    let MemberName { class, name, .. } = method.source_name();
    let shipped = format!("{}.{}", text::dotted(method.class.name), text::display(method.name));
    format!("{}.{name}", class.replace('/', ".")).contains(wanted) || shipped.contains(wanted)
}

/// The class of a reference type's descriptor. Loads nothing.
fn loaded(loader: &'static Loader, descriptor: Name) -> Option<&'static Class> {
    match descriptor.strip_prefix(b"[") {
        Some(&[letter]) => vm().classes.primitive(letter)?.known_array_class(),
        Some(component) => loaded(loader, component)?.known_array_class(),
        None => loader.known(descriptor::class_name(descriptor)),
    }
}
