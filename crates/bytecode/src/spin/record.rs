//! A class that does the work of an `ObjectMethods` call site: a record's `equals`, `hashCode` or `toString`.

use super::convert::{is_reference, wrapper};
use super::writer::{Assembler, ClassWriter};
use super::{OBJECT, OBJECT_TYPE, method_descriptor};
use crate::access::{FINAL, PUBLIC, STATIC, SUPER, SYNTHETIC};
use crate::classfile::opcode::*;
use crate::{Bootstrapped, Constant, HandleKind, HandleRef, MemberRef, Name};

const BOOTSTRAP: Name = b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/TypeDescriptor;\
    Ljava/lang/Class;Ljava/lang/String;[Ljava/lang/invoke/MethodHandle;)Ljava/lang/Object;";
const BUILDER: Name = b"java/lang/StringBuilder";
const STRING_TYPE: Name = b"Ljava/lang/String;";

/// What an `ObjectMethods` site asks for.
pub struct RecordMethod<'a> {
    name: Name<'a>,
    descriptor: Name<'a>,
    record: Name<'a>,
    /// What `toString` calls the fields, with `;` between.
    labels: Name<'a>,
    pub fields: Vec<MemberRef<'a>>,
}

impl<'a> RecordMethod<'a> {
    /// `None` unless the site is about the fields of `host`, in which it is.
    pub fn read(site: &Bootstrapped<'a>, host: Name) -> Option<RecordMethod<'a>> {
        let HandleRef { kind, member, .. } = site.bootstrap;
        let is_bootstrap = kind == HandleKind::InvokeStatic
            && member
                == MemberRef { class: b"java/lang/runtime/ObjectMethods", name: b"bootstrap", descriptor: BOOTSTRAP };
        let &[Constant::Class(record), Constant::String(labels), ref getters @ ..] = &site.arguments[..] else {
            return None;
        };
        let field = |getter: &Constant<'a>| match *getter {
            Constant::MethodHandle(HandleRef { kind: HandleKind::GetField, member, .. }) if member.class == host => {
                Some(member)
            }
            _ => None,
        };
        let fields = getters.iter().map(field).collect::<Option<_>>()?;
        let method = RecordMethod { name: site.name, descriptor: site.descriptor, record, labels, fields };
        (is_bootstrap && record == host).then_some(method)
    }

    /// Writes the class `class_name`, whose static method has the site's name and descriptor.
    ///
    /// The class needs the access rights of the record. Each field gets a call of its own, and so a profile of its own.
    pub fn write(&self, class_name: Name) -> Option<Vec<u8>> {
        let rest = self.descriptor.strip_prefix(b"(L")?.strip_prefix(self.record)?;
        let mut class = ClassWriter::new(class_name, FINAL | SUPER | SYNTHETIC);
        class.assemble(PUBLIC | STATIC, self.name, self.descriptor, |code| {
            match (self.name, rest) {
                (b"equals", b";Ljava/lang/Object;)Z") => self.equals(code),
                (b"hashCode", b";)I") => self.hash(code),
                (b"toString", b";)Ljava/lang/String;") => self.describe(code)?,
                _ => return None,
            }
            Some(())
        })?;
        class.finish()
    }

    fn equals(&self, code: &mut Assembler) {
        code.op(ALOAD_0);
        code.op(ALOAD_0 + 1);
        let is_same = code.jump(IF_ACMPEQ);
        code.op(ALOAD_0 + 1);
        code.with_class(INSTANCEOF, self.record);
        let mut differences = vec![code.jump(IFEQ)];
        code.op(ALOAD_0 + 1);
        code.with_class(CHECKCAST, self.record);
        code.op(ASTORE_0 + 1);
        // From the last, as in the JDK.
        for field in self.fields.iter().rev() {
            let both = |code: &mut Assembler| {
                get(code, 0, field);
                get(code, 1, field);
            };
            both(code);
            match field.descriptor {
                ty if is_reference(ty) => {
                    let is_same = code.jump(IF_ACMPEQ);
                    get(code, 0, field);
                    differences.push(code.jump(IFNULL));
                    both(code);
                    code.call(INVOKEVIRTUAL, OBJECT, b"equals", b"(Ljava/lang/Object;)Z");
                    differences.push(code.jump(IFEQ));
                    code.land([is_same]);
                }
                b"J" => {
                    code.op(LCMP);
                    differences.push(code.jump(IFNE));
                }
                ty @ (b"F" | b"D") => {
                    code.call(INVOKESTATIC, wrapper(ty), b"compare", &method_descriptor(&[ty, ty], b"I"));
                    differences.push(code.jump(IFNE));
                }
                _ => differences.push(code.jump(IF_ICMPNE)),
            }
        }
        code.land([is_same]);
        code.return_int(1);
        code.land(differences);
        code.return_int(0);
    }

    fn hash(&self, code: &mut Assembler) {
        code.int(0);
        for field in &self.fields {
            code.int(31);
            code.op(IMUL);
            get(code, 0, field);
            match field.descriptor {
                ty if is_reference(ty) => {
                    let is_null = code.jump(IFNULL);
                    get(code, 0, field);
                    code.call(INVOKEVIRTUAL, OBJECT, b"hashCode", b"()I");
                    code.op(IADD);
                    code.land([is_null]);
                }
                ty @ (b"Z" | b"J" | b"F" | b"D") => {
                    code.call(INVOKESTATIC, wrapper(ty), b"hashCode", &method_descriptor(&[ty], b"I"));
                    code.op(IADD);
                }
                _ => code.op(IADD),
            }
        }
        code.op(IRETURN);
    }

    fn describe(&self, code: &mut Assembler) -> Option<()> {
        let labels: Vec<Name> = self.labels.split(|&byte| byte == b';').filter(|label| !label.is_empty()).collect();
        if labels.len() != self.fields.len() {
            return None;
        }
        let append = |code: &mut Assembler, ty: Name| {
            code.call(INVOKEVIRTUAL, BUILDER, b"append", &method_descriptor(&[ty], b"Ljava/lang/StringBuilder;"));
        };
        code.with_class(NEW, BUILDER);
        code.op(DUP);
        code.with_class(LDC_W, self.record);
        code.call(INVOKEVIRTUAL, b"java/lang/Class", b"getSimpleName", &method_descriptor(&[], STRING_TYPE));
        code.call(INVOKESPECIAL, BUILDER, b"<init>", &method_descriptor(&[STRING_TYPE], b"V"));
        for (index, (label, field)) in labels.into_iter().zip(&self.fields).enumerate() {
            code.string(&[if index == 0 { &b"["[..] } else { b", " }, label, b"="].concat());
            append(code, STRING_TYPE);
            get(code, 0, field);
            let ty: Name = match field.descriptor {
                b"B" | b"S" => b"I",
                ty if is_reference(ty) => OBJECT_TYPE,
                ty => ty,
            };
            append(code, ty);
        }
        code.string(if self.fields.is_empty() { b"[]" } else { b"]" });
        append(code, STRING_TYPE);
        code.call(INVOKEVIRTUAL, BUILDER, b"toString", &method_descriptor(&[], STRING_TYPE));
        code.op(ARETURN);
        Some(())
    }
}

fn get(code: &mut Assembler, local: u8, field: &MemberRef) {
    code.op(ALOAD_0 + local);
    code.with_member(GETFIELD, tag::FIELD, *field);
}
