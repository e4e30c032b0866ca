//! A class that does the work of a `SwitchBootstraps` call site: finding the first label that a value matches.

use super::convert::is_reference;
use super::writer::{Assembler, ClassWriter, Jump};
use super::{OBJECT, bootstrap_in};
use crate::access::{FINAL, PUBLIC, STATIC, SUPER, SYNTHETIC};
use crate::classfile::opcode::*;
use crate::classfile::syntax;
use crate::{Bootstrapped, Constant, HandleKind, Name, descriptor};

const NUMBER: Name = b"java/lang/Number";
const CHARACTER: Name = b"java/lang/Character";

pub enum Label<'a> {
    Class(Name<'a>),
    String(Name<'a>),
    Int(i32),
    Enum { class: Vec<u8>, constant: Name<'a> },
}

/// What a `SwitchBootstraps` site asks for.
pub struct Switch<'a> {
    /// The class that must be an enum.
    pub of_enum: Option<Name<'a>>,
    pub labels: Vec<Label<'a>>,
}

impl<'a> Switch<'a> {
    /// `None` also for the primitive patterns, which are a preview.
    pub fn read(site: &Bootstrapped<'a>) -> Option<Switch<'a>> {
        let selector = site.descriptor.strip_prefix(b"(")?.strip_suffix(b"I)I")?;
        if !is_reference(selector) || !syntax::is_field_descriptor(selector) {
            return None;
        }
        let of_enum = match bootstrap_in(site, b"java/lang/runtime/SwitchBootstraps")? {
            (b"typeSwitch", b"[Ljava/lang/Object;") => None,
            (b"enumSwitch", b"[Ljava/lang/Object;") => Some(descriptor::class_name(selector)),
            _ => return None,
        };
        let label = |argument: &Constant<'a>| match (argument, of_enum) {
            (&Constant::Class(name), _) if of_enum.is_none_or(|class| class == name) => Some(Label::Class(name)),
            (&Constant::String(constant), Some(class)) => Some(Label::Enum { class: class.to_vec(), constant }),
            (&Constant::String(text), None) => Some(Label::String(text)),
            (&Constant::Int(number), None) => Some(Label::Int(number)),
            (Constant::Dynamic(made), None) => enum_label(made),
            _ => None,
        };
        Some(Switch { of_enum, labels: site.arguments.iter().map(label).collect::<Option<_>>()? })
    }

    /// Writes the class `class_name`. Its static method `select` takes the value, and the index of the first label to try.
    ///
    /// The class needs the access rights of the site's class, and each enum must have a field for its constant.
    pub fn write(&self, class_name: Name) -> Option<Vec<u8>> {
        let count = i32::try_from(self.labels.len()).ok()?;
        let mut class = ClassWriter::new(class_name, FINAL | SUPER | SYNTHETIC);
        class.assemble(PUBLIC | STATIC, b"select", b"(Ljava/lang/Object;I)I", |code| {
            code.op(ILOAD_0 + 1);
            let is_first_try = code.jump(IFEQ);
            code.op(ILOAD_0 + 1);
            code.int(count + 1);
            code.call(INVOKESTATIC, b"java/util/Objects", b"checkIndex", b"(II)I");
            code.op(POP);
            code.land([is_first_try]);

            code.op(ALOAD_0);
            let is_present = code.jump(IFNONNULL);
            code.return_int(-1);
            code.land([is_present]);
            // Only a failed guard tries again, so the index is looked at after a match and not before each test.
            for (index, label) in (0..).zip(&self.labels) {
                let misses = test(code, label);
                code.int(index);
                code.op(ILOAD_0 + 1);
                let is_tried = code.jump(IF_ICMPLT);
                code.return_int(index);
                code.land(misses.into_iter().chain([is_tried]));
            }
            code.return_int(count);
            Some(())
        })?;
        class.finish()
    }
}

/// The arguments, if the constant is what the static method `class.of` returns.
fn made_by<'c, 'a>(constant: &'c Bootstrapped<'a>, class: Name, descriptor: Name) -> Option<&'c [Constant<'a>]> {
    let [Constant::MethodHandle(maker), arguments @ ..] = &constant.arguments[..] else { return None };
    let (bootstrap, member) = (constant.bootstrap.member, maker.member);
    let is_invoked = bootstrap.class == b"java/lang/invoke/ConstantBootstraps" && bootstrap.name == b"invoke";
    let is_maker = (member.class, member.name, member.descriptor) == (class, b"of", descriptor);
    (is_invoked && is_maker && maker.kind == HandleKind::InvokeStatic).then_some(arguments)
}

/// javac spells one `EnumDesc.of(ClassDesc.of("a.B"), "C")`.
fn enum_label<'a>(constant: &Bootstrapped<'a>) -> Option<Label<'a>> {
    const OF_ENUM: Name = b"(Ljava/lang/constant/ClassDesc;Ljava/lang/String;)Ljava/lang/Enum$EnumDesc;";
    const OF_CLASS: Name = b"(Ljava/lang/String;)Ljava/lang/constant/ClassDesc;";
    let [Constant::Dynamic(class), Constant::String(constant)] =
        made_by(constant, b"java/lang/Enum$EnumDesc", OF_ENUM)?
    else {
        return None;
    };
    let [Constant::String(dotted)] = made_by(class, b"java/lang/constant/ClassDesc", OF_CLASS)? else { return None };
    let class = dotted.iter().map(|&byte| if byte == b'.' { b'/' } else { byte }).collect();
    Some(Label::Enum { class, constant })
}

fn unless_instance(code: &mut Assembler, class: Name) -> Jump {
    code.op(ALOAD_0);
    code.with_class(INSTANCEOF, class);
    code.jump(IFEQ)
}

/// Goes on if the value matches, and otherwise takes one of the jumps.
fn test(code: &mut Assembler, label: &Label) -> Vec<Jump> {
    match label {
        Label::Class(class) => vec![unless_instance(code, class)],
        Label::String(text) => {
            code.string(text);
            code.op(ALOAD_0);
            code.call(INVOKEVIRTUAL, OBJECT, b"equals", b"(Ljava/lang/Object;)Z");
            vec![code.jump(IFEQ)]
        }
        Label::Int(number) => {
            let unbox = |code: &mut Assembler, class, name, descriptor| {
                code.op(ALOAD_0);
                code.with_class(CHECKCAST, class);
                code.call(INVOKEVIRTUAL, class, name, descriptor);
            };
            let is_no_number = unless_instance(code, NUMBER);
            unbox(code, NUMBER, b"intValue", b"()I");
            let is_unboxed = code.jump(GOTO);
            code.land([is_no_number]);
            let is_neither = unless_instance(code, CHARACTER);
            unbox(code, CHARACTER, b"charValue", b"()C");
            code.land([is_unboxed]);
            code.int(*number);
            vec![is_neither, code.jump(IF_ICMPNE)]
        }
        Label::Enum { class, constant } => {
            // A value of another class must not have the enum initialised.
            let is_other = unless_instance(code, class);
            code.op(ALOAD_0);
            code.field(GETSTATIC, class, constant, &[b"L", &class[..], b";"].concat());
            vec![is_other, code.jump(IF_ACMPNE)]
        }
    }
}
