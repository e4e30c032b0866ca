//! The answers that the VM has given to one compilation, and asking for them again in a later run.
//!
//! Objects are numbered in the order in which answers first name them. So if the same questions get the same answers,
//! the code's pool names the same objects, and everything that it has folded still holds.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{Symbol, SymbolId};
use grimsey_wire::{wire_enums, wire_structs};

use crate::compiler::{Constant, Environment, Linked, ObjectId, ObjectInfo, Queries};
use crate::{Class, Dispatch, Method, text};

/// A question's arguments, and then its answer.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Answer {
    Link(&'static Method, SymbolId, Resolution),
    ClassObject(&'static Class, ObjectId),
    Read(ObjectId, Kind, u32, Found),
    AreSame(ObjectId, ObjectId, bool),
    TargetOf(ObjectId, &'static Method),
    SoleTarget(&'static Method, &'static Method),
    /// The first class means the second by its name.
    Means(&'static Class, &'static Class),
    /// The number of its instructions.
    Length(&'static Method, u32),
    Initialized(&'static Class),
    /// On an instance of the class, a call of an interface method runs the last, and breaks no loader constraint.
    Selects(&'static Class, &'static Method, &'static Method),
    /// Whether an agent may redefine classes.
    GuardsInlining(bool),
    /// A call site, and the target that it is likely to keep.
    SiteTarget(ObjectId, ObjectId, ObjectInfo),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Resolution {
    Class(&'static Class),
    Field(&'static Class, u32),
    Call(&'static Method, Dispatch, Option<Object>),
    Constant(Found),
    Failed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Found {
    Bits(u64),
    Object(Object),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Object {
    id: ObjectId,
    info: ObjectInfo,
}

wire_structs! {
    Object { id, info }
    ObjectInfo { class, length, stands_for }
}

wire_enums! {
    Answer {
        0 Link(method, symbol, resolution),
        1 ClassObject(class, id),
        2 Read(object, kind, offset, found),
        3 AreSame(a, b, are_same),
        4 TargetOf(object, target),
        5 SoleTarget(declared, target),
        6 Means(user, class),
        7 Length(method, length),
        8 Initialized(class),
        9 Selects(class, declared, target),
        10 GuardsInlining(does),
        11 SiteTarget(site, target, info)
    }
    Resolution { 0 Class(class), 1 Field(class, index), 2 Call(method, dispatch, appendix), 3 Constant(found), 4 Failed }
    Found { 0 Bits(bits), 1 Object(object) }
}

impl Queries {
    pub(crate) fn note(&self, answer: Answer) {
        if let Some(answers) = &mut *self.transcript.borrow_mut() {
            answers.push(answer);
        }
    }

    pub(crate) fn note_link(&self, method: &'static Method, id: SymbolId, linked: Linked) {
        self.note(Answer::Link(method, id, self.resolution(linked)));
    }

    pub(crate) fn note_read(&self, object: ObjectId, kind: Kind, offset: u32, value: Constant) {
        self.note(Answer::Read(object, kind, offset, self.found(value)));
    }

    fn object(&self, id: ObjectId) -> Object {
        Object { id, info: self.describe(id) }
    }

    fn found(&self, constant: Constant) -> Found {
        match constant {
            Constant::Bits(bits) => Found::Bits(bits),
            Constant::Object(id) => Found::Object(self.object(id)),
        }
    }

    fn resolution(&self, linked: Linked) -> Resolution {
        match linked {
            Linked::Class(class) => Resolution::Class(class.loaded()),
            Linked::Field(field) => Resolution::Field(field.loaded().class, field.loaded().index),
            Linked::Call { method, dispatch, appendix } => {
                Resolution::Call(method.loaded(), dispatch, appendix.map(|id| self.object(id)))
            }
            Linked::Constant(constant) => Resolution::Constant(self.found(constant)),
            Linked::Failed => Resolution::Failed,
        }
    }
}

impl Answer {
    /// All earlier answers of the transcript must have been given again: they are what makes a read safe.
    pub(super) fn is_given_again(self, vm: &Queries) -> bool {
        match self {
            Answer::Link(method, id, then) => vm.link(method.into(), id).map(|now| vm.resolution(now)) == Some(then),
            Answer::ClassObject(class, id) => vm.class_object(class.into()) == id,
            Answer::Read(object, kind, offset, then) => {
                vm.read(object, kind, offset).map(|now| vm.found(now)) == Some(then)
            }
            Answer::AreSame(a, b, then) => vm.are_same(a, b) == then,
            Answer::TargetOf(object, then) => vm.target_of(object) == Some(then.into()),
            Answer::SoleTarget(declared, then) => vm.assume_sole_target(declared.into()) == Some(then.into()),
            Answer::Means(user, class) => class.is_primitive() || user.loader.known(class.name) == Some(class),
            Answer::Initialized(class) => class.is_initialized(),
            Answer::Selects(class, declared, then) => class.selected(declared) == Some(then),
            Answer::Length(method, then) => {
                vm.bytecode(method.into()).is_some_and(|now| now.insns.len() == then as usize) && !method.is_redefined()
            }
            Answer::SiteTarget(site, then, info) => vm.likely_target(site) == Some(then) && vm.describe(then) == info,
            Answer::GuardsInlining(then) => vm.redefinitions.is_some() == then,
        }
    }

    /// Says what is different, if it is not given again.
    pub(super) fn describe_change(self, vm: &Queries) -> Change {
        match self {
            Answer::Link(method, id, _) => Change::Link(method, id),
            Answer::Read(object, kind, offset, then) => {
                let info = vm.describe(object);
                let field_of = |class: &'static Class, is_static| {
                    class.fields().iter().find(|field| field.offset == offset && field.is_static() == is_static)
                };
                let of_instance = || info.class.loaded().ancestry().find_map(|class| field_of(class, false));
                match info.stands_for.and_then(|class| field_of(class.loaded(), true)).or_else(of_instance) {
                    Some(field) => match (then, vm.read(object, kind, offset)) {
                        (Found::Bits(then), Some(Constant::Bits(now))) => Change::Field(field, Some([then, now])),
                        _ => Change::Field(field, None),
                    },
                    None => Change::Constant,
                }
            }
            Answer::SoleTarget(declared, _) => Change::Hierarchy(declared),
            Answer::Means(user, class) => Change::Name(user, class),
            Answer::Length(method, _) => Change::Bytecode(method),
            Answer::SiteTarget(..) => Change::Constant,
            Answer::GuardsInlining(_) => Change::Agent,
            Answer::Selects(_, declared, _) => Change::Constraint(declared),
            Answer::ClassObject(..) | Answer::AreSame(..) | Answer::TargetOf(..) | Answer::Initialized(_) => {
                Change::Constant
            }
        }
    }
}

#[derive(Clone, Copy)]
pub enum Change {
    Link(&'static Method, SymbolId),
    /// For a primitive, with its saved bits and its present ones.
    Field(&'static crate::Field, Option<[u64; 2]>),
    Constant,
    Bytecode(&'static Method),
    Agent,
    Hierarchy(&'static Method),
    Constraint(&'static Method),
    Name(&'static Class, &'static Class),
}

impl std::fmt::Display for Change {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Change::Link(method, id) => write!(out, "{} is linked to something else", describe_symbol(method, id)),
            Change::Field(field, values) => {
                write!(out, "{}.{} has another value", field.class.java_name(), text::display(field.name))?;
                let Some([then, now]) = values.map(|both| both.map(|bits| spell(field.kind, bits))) else {
                    return Ok(());
                };
                write!(out, ": it was {then}, and is {now}")
            }
            Change::Constant => write!(out, "a constant object is different"),
            Change::Agent => write!(out, "only one of the two runs had an agent that can redefine classes"),
            Change::Bytecode(method) if method.is_redefined() => write!(out, "{} was redefined", method.describe()),
            Change::Bytecode(method) => write!(out, "{} was verified with other classes loaded", method.describe()),
            Change::Hierarchy(method) => write!(out, "{} has other overriders", method.describe()),
            Change::Constraint(method) => write!(out, "two loaders differ on a class that {} names", method.describe()),
            Change::Name(user, class) => {
                write!(out, "{}'s loader has not given {}", user.java_name(), class.java_name())
            }
        }
    }
}

fn spell(kind: Kind, bits: u64) -> String {
    match kind {
        Kind::Boolean => (bits != 0).to_string(),
        Kind::Float => f32::from_bits(bits as u32).to_string(),
        Kind::Double => f64::from_bits(bits).to_string(),
        Kind::Long => (bits as i64).to_string(),
        _ => (bits as i32).to_string(),
    }
}

pub(super) fn describe_symbol(method: &Method, id: SymbolId) -> String {
    let what = match method.lowered().and_then(|lowered| lowered.body.symbols.get(usize::from(id.0))) {
        Some(Symbol::Field { member, .. } | Symbol::Method { member, .. }) => {
            format!("{}.{}", text::dotted(member.class), text::display(member.name))
        }
        Some(Symbol::Class(name)) => text::dotted(name),
        Some(Symbol::Instantiated(name)) => text::dotted(name),
        Some(Symbol::CallSite(_)) => "a dynamic call site".to_owned(),
        Some(Symbol::Constant(_)) | None => "a constant".to_owned(),
    };
    format!("{what} in {}", method.describe())
}
