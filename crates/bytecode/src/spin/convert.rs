//! The conversions that `LambdaMetafactory` allows between a functional interface and its implementation.
//!
//! Types are descriptors. Whether one class extends another is unknown here, so that is left to a cast at run time.

use super::writer::Assembler;
use super::{OBJECT_TYPE, method_descriptor};
use crate::Name;
use crate::classfile::opcode::*;
use crate::descriptor::class_name;

const NUMBER_TYPE: Name = b"Ljava/lang/Number;";

struct Primitive {
    descriptor: Name<'static>,
    wrapper: Name<'static>,
    unbox: Name<'static>,
    /// The letters of the types that it widens to.
    wider: &'static [u8],
}

static PRIMITIVES: [Primitive; 8] = [
    Primitive { descriptor: b"Z", wrapper: b"Ljava/lang/Boolean;", unbox: b"booleanValue", wider: b"" },
    Primitive { descriptor: b"B", wrapper: b"Ljava/lang/Byte;", unbox: b"byteValue", wider: b"SIJFD" },
    Primitive { descriptor: b"C", wrapper: b"Ljava/lang/Character;", unbox: b"charValue", wider: b"IJFD" },
    Primitive { descriptor: b"S", wrapper: b"Ljava/lang/Short;", unbox: b"shortValue", wider: b"IJFD" },
    Primitive { descriptor: b"I", wrapper: b"Ljava/lang/Integer;", unbox: b"intValue", wider: b"JFD" },
    Primitive { descriptor: b"J", wrapper: b"Ljava/lang/Long;", unbox: b"longValue", wider: b"FD" },
    Primitive { descriptor: b"F", wrapper: b"Ljava/lang/Float;", unbox: b"floatValue", wider: b"D" },
    Primitive { descriptor: b"D", wrapper: b"Ljava/lang/Double;", unbox: b"doubleValue", wider: b"" },
];

impl Primitive {
    fn named(descriptor: Name) -> Option<&'static Primitive> {
        PRIMITIVES.iter().find(|primitive| primitive.descriptor == descriptor)
    }

    fn wrapped_by(descriptor: Name) -> Option<&'static Primitive> {
        PRIMITIVES.iter().find(|primitive| primitive.wrapper == descriptor)
    }

    fn is_number(&self) -> bool {
        !matches!(self.descriptor, b"Z" | b"C")
    }

    fn widens_to(&self, other: &Primitive) -> bool {
        self.descriptor == other.descriptor || self.wider.contains(&other.descriptor[0])
    }

    fn boxes_to(&self, descriptor: Name) -> bool {
        [self.wrapper, OBJECT_TYPE, b"Ljava/lang/Comparable;", b"Ljava/io/Serializable;"].contains(&descriptor)
            || (descriptor == NUMBER_TYPE && self.is_number())
    }
}

/// The descriptor of a primitive type's wrapper.
pub(super) fn wrapper_of(descriptor: Name) -> Option<Name<'static>> {
    Primitive::named(descriptor).map(|primitive| primitive.wrapper)
}

pub(super) fn is_reference(descriptor: Name) -> bool {
    descriptor.len() > 1
}

/// The class that boxes a primitive type.
pub(super) fn wrapper(descriptor: Name) -> Name<'static> {
    Primitive::named(descriptor).map_or(super::OBJECT, |primitive| class_name(primitive.wrapper))
}

/// Whether a value may be converted. Only a result may be unboxed from a type that is no wrapper.
pub(super) fn is_adaptable(from: Name, to: Name, is_result: bool) -> bool {
    match (Primitive::named(from), Primitive::named(to)) {
        _ if from == b"V" || to == b"V" => from == to || (is_result && to == b"V"),
        (Some(from), Some(to)) => from.widens_to(to),
        (Some(from), None) => from.boxes_to(to),
        (None, Some(to)) => Primitive::wrapped_by(from).map_or(is_result, |from| from.widens_to(to)),
        (None, None) => true,
    }
}

impl Assembler<'_> {
    /// Converts the value on top of the stack, if there is a way.
    pub fn convert(&mut self, from: Name, to: Name) -> Option<()> {
        if !is_adaptable(from, to, true) {
            return None;
        }
        match (Primitive::named(from), Primitive::named(to)) {
            _ if from == to => {}
            _ if to == b"V" => self.op(if super::writer::slots(from) == 1 { POP } else { POP2 }),
            (Some(from), Some(to)) => self.widen(from, to),
            (Some(from), None) => {
                let signature = method_descriptor(&[from.descriptor], from.wrapper);
                self.call(INVOKESTATIC, class_name(from.wrapper), b"valueOf", &signature);
            }
            (None, Some(to)) => match Primitive::wrapped_by(from) {
                Some(boxed) if boxed.is_number() => self.unbox(from, to),
                Some(boxed) => {
                    self.unbox(from, boxed);
                    self.widen(boxed, to);
                }
                None => {
                    let holder = if to.is_number() { NUMBER_TYPE } else { to.wrapper };
                    self.convert(from, holder)?;
                    self.unbox(holder, to);
                }
            },
            (None, None) if to == OBJECT_TYPE => {}
            (None, None) => self.with_class(CHECKCAST, class_name(to)),
        }
        Some(())
    }

    fn unbox(&mut self, holder: Name, to: &Primitive) {
        self.call(INVOKEVIRTUAL, class_name(holder), to.unbox, &method_descriptor(&[], to.descriptor));
    }

    fn widen(&mut self, from: &Primitive, to: &Primitive) {
        match (from.descriptor, to.descriptor) {
            (from, to) if from == to => {}
            (b"J", b"F") => self.op(L2F),
            (b"J", b"D") => self.op(L2D),
            (b"F", b"D") => self.op(F2D),
            (_, b"J") => self.op(I2L),
            (_, b"F") => self.op(I2F),
            (_, b"D") => self.op(I2D),
            _ => {}
        }
    }
}
