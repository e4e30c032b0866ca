//! A few classes, and a VM that knows only them, for tests that start from the text of a graph.
//!
//! | Name | What it is |
//! |---|---|
//! | `Object`, `Class`, `Main` | `Main` has the static fields `LIMIT`, which is final and 12, and `count` |
//! | `Point` | Has `int x`, `int y`, `Object label` and `volatile int flag` |
//! | `Integer` | Has `final int value` |
//! | `Shape`, `Square` | A class and its final subclass |
//! | `Finalized` | The collector must see its instances |
//! | `[I`, `[F`, `[B`, `[LObject;` | Array classes |
//! | `object0`, `object1` | The array of 256 shared `Integer`s, and the class object of `Main` |
//! | `Main.f()V` | The method that is being compiled |
//! | `Main.twice(I)I`, `Main.fill([I)V`, `Shape.corners()I` | Callees |

mod metadata;

use std::cell::{Cell, RefCell};

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Body, Name, SymbolId, Target, access};
use grimsey_compiler::profile::{MethodProfile, ReachedSize, SeenReceivers};
use grimsey_compiler::*;
use metadata::{MockClass, MockField, MockMethod};

use crate::context::{Abilities, Context};
use crate::ir::{self, Facts, Graph, Names};

const LIMIT: u64 = 12;

/// Has no counts, and the same mark at every instruction.
#[derive(Default)]
struct MockProfile(Cell<Option<Mark>>);

pub struct MockVm {
    names: Names,
    classes: Vec<ClassRef>,
    objects: RefCell<Vec<ObjectInfo>>,
    root: MethodRef,
    profile: &'static MockProfile,
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

impl MockVm {
    pub fn new() -> MockVm {
        let (mut names, mut classes) = (Names::default(), Vec::new());
        let mut define = |name, flags, superclass, component, kind, fields: &[(&'static str, &'static str, u16)]| {
            let own = leak(MockClass { name, flags, superclass, component, kind, fields: RefCell::default() });
            let class = ClassRef::new(own);
            names.add_class(class);
            classes.push(class);
            for (&(name, descriptor, flags), offset) in fields.iter().zip((8..).step_by(4)) {
                let field = FieldRef::new(leak(MockField { class, name, descriptor, flags, offset }));
                names.add_field(field);
                own.fields.borrow_mut().push(field);
            }
            class
        };
        let object = define("Object", 0, None, None, Kind::Reference, &[]);
        let [int, float, byte] = [("int", Kind::Int), ("float", Kind::Float), ("byte", Kind::Byte)]
            .map(|(name, kind)| define(name, access::FINAL, None, None, kind, &[]));
        let [_, _, _, boxes] = [("[I", int), ("[F", float), ("[B", byte), ("[LObject;", object)]
            .map(|(name, component)| define(name, 0, Some(object), Some(component), Kind::Reference, &[]));
        let mut extend = |above, name, flags, fields| define(name, flags, Some(above), None, Kind::Reference, fields);
        let class = extend(object, "Class", access::FINAL, &[]);
        let main = extend(
            object,
            "Main",
            0,
            &[("LIMIT", "I", access::STATIC | access::FINAL), ("count", "I", access::STATIC)],
        );
        extend(
            object,
            "Point",
            0,
            &[("x", "I", 0), ("y", "I", 0), ("label", "LObject;", 0), ("flag", "I", access::VOLATILE)],
        );
        extend(object, "Integer", access::FINAL, &[("value", "I", access::FINAL)]);
        extend(object, "Session", 0, &[("state", "I", 0)]);
        extend(object, "Finalized", 0, &[]);
        extend(object, "with \"odd\" | name", 0, &[]);
        let shape = extend(object, "Shape", 0, &[]);
        extend(shape, "Square", access::FINAL, &[]);

        let mut declare = |class, name, descriptor, dispatch| {
            let method = MethodRef::new(leak(MockMethod { class, name, descriptor, dispatch }));
            names.add_method(method);
            names.add_bare_method(method);
            method
        };
        let root = declare(main, "f", "()V", Dispatch::Static);
        declare(main, "twice", "(I)I", Dispatch::Static);
        declare(main, "fill", "([I)V", Dispatch::Static);
        declare(shape, "corners", "()I", Dispatch::Virtual(layout::class::VTABLE as u32));

        let objects = vec![
            ObjectInfo { class: boxes, length: Some(256), stands_for: None },
            ObjectInfo { class, length: None, stands_for: Some(main) },
        ];
        for (info, id) in objects.iter().zip(0..) {
            names.add_object(ObjectId(id), Facts::exactly(info.class));
        }
        MockVm { names, classes, objects: objects.into(), root, profile: leak(MockProfile::default()) }
    }

    /// One in which this has happened at every instruction.
    pub fn marked(mark: Mark) -> MockVm {
        let vm = MockVm::new();
        vm.profile.0.set(Some(mark));
        vm
    }

    pub fn context(&self) -> Context<'_> {
        Context::new(
            self,
            self.root,
            Settings::default(),
            Abilities { fuses: true, has_vectors: true, has_wide_vectors: false },
        )
    }

    pub fn parse(&self, text: &str) -> Result<Graph, String> {
        ir::parse(text, &self.names)
    }

    fn class(&self, name: &[u8]) -> Option<ClassRef> {
        self.classes.iter().copied().find(|class| class.name() == name)
    }
}

/// No method has bytecode, so what only building asks has no answer.
impl Environment for MockVm {
    fn settings(&self, _: MethodRef) -> Settings {
        Settings::default()
    }

    fn profile(&self, _: MethodRef) -> Option<&'static dyn MethodProfile> {
        Some(self.profile)
    }

    fn shown_variables(&self, _: MethodRef) -> Vec<grimsey_compiler::ShownVariable> {
        Vec::new()
    }

    fn reached_size(&self, _: MethodRef) -> Option<ReachedSize> {
        None
    }

    fn receivers(&self, _: MethodRef, _: Target) -> SeenReceivers {
        SeenReceivers::default()
    }

    fn may_inline(&self, _: MethodRef) -> bool {
        false
    }

    fn may_be_redefined(&self, _: MethodRef) -> bool {
        false
    }

    fn is_wholly_linked(&self, _: MethodRef) -> bool {
        false
    }

    fn bytecode(&self, _: MethodRef) -> Option<&'static Body<'static>> {
        None
    }

    fn link(&self, _: MethodRef, _: SymbolId) -> Option<Linked> {
        None
    }

    fn is_initialized(&self, _: ClassRef) -> bool {
        true
    }

    fn declared_class(&self, _: ClassRef, descriptor: Name) -> Option<ClassRef> {
        self.class(grimsey_bytecode::descriptor::class_name(descriptor))
    }

    fn array_class(&self, component: ClassRef) -> Option<ClassRef> {
        self.classes.iter().copied().find(|class| class.component() == Some(component))
    }

    fn select(&self, class: ClassRef, declared: MethodRef) -> Option<MethodRef> {
        class.is_subtype_of(declared.class()).then_some(declared)
    }

    fn assume_sole_target(&self, _: MethodRef) -> Option<MethodRef> {
        None
    }

    fn intrinsic(&self, _: MethodRef) -> Option<Intrinsic> {
        None
    }

    fn routine(&self, _: MethodRef) -> Option<RoutineId> {
        None
    }

    fn class_object(&self, class: ClassRef) -> ObjectId {
        let info = ObjectInfo { class: self.class(b"Class").unwrap(), length: None, stands_for: Some(class) };
        let mut objects = self.objects.borrow_mut();
        if !objects.contains(&info) {
            objects.push(info);
        }
        ObjectId(objects.iter().position(|&known| known == info).unwrap() as u32)
    }

    fn describe(&self, object: ObjectId) -> ObjectInfo {
        self.objects.borrow()[object.0 as usize]
    }

    fn constant_field(&self, _: ObjectId, field: FieldRef) -> Option<Constant> {
        (field.source_name().name == "LIMIT").then_some(Constant::Bits(LIMIT))
    }

    fn constant_element(&self, _: ObjectId, _: Kind, _: i64) -> Option<Constant> {
        None
    }

    fn likely_target(&self, _: ObjectId) -> Option<ObjectId> {
        None
    }

    fn are_same(&self, a: ObjectId, b: ObjectId) -> bool {
        a == b
    }

    fn target_of(&self, _: ObjectId) -> Option<MethodRef> {
        None
    }

    fn annotate(&self, _: Box<[(u32, u32)]>, _: Vec<String>) {}
}

impl MethodProfile for MockProfile {
    fn count(&self, _: Target, _: usize) -> u32 {
        0
    }

    fn is_marked(&self, _: Target, mark: Mark) -> bool {
        self.0.get() == Some(mark)
    }

    fn calls(&self) -> u32 {
        0
    }

    fn has_few_calls(&self) -> bool {
        false
    }

    fn deoptimizations(&self) -> u32 {
        0
    }

    fn optimized_size(&self) -> u32 {
        0
    }
}
