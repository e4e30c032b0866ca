//! The class behind a `java.lang.reflect.Proxy`.

use super::convert::wrapper_of;
use super::writer::{Assembler, ClassWriter};
use super::{OBJECT, OBJECT_TYPE};
use crate::access::{FINAL, PRIVATE, PUBLIC, STATIC, VARARGS};
use crate::classfile::opcode::*;
use crate::{MemberRef, Name, descriptor};

const PROXY: Name = b"java/lang/reflect/Proxy";
const CLASS: Name = b"java/lang/Class";
const METHOD_TYPE: Name = b"Ljava/lang/reflect/Method;";
const LOOKUP: Name = b"java/lang/invoke/MethodHandles$Lookup";

pub struct ProxyMethod<'a> {
    /// Its class is the one whose `getMethod` finds the `Method` that the handler gets.
    pub member: MemberRef<'a>,
    pub is_varargs: bool,
    pub exceptions: Vec<Name<'a>>,
}

/// `None` if it exceeds a limit of the format.
pub fn proxy(name: Name, flags: u16, interfaces: &[Name], methods: &[ProxyMethod]) -> Option<Vec<u8>> {
    let mut class = ClassWriter::extending(name, flags, PROXY);
    for interface in interfaces {
        class.add_interface(interface);
    }
    let constructor = b"(Ljava/lang/reflect/InvocationHandler;)V";
    class.assemble(PUBLIC, b"<init>", constructor, |code| {
        code.op(ALOAD_0);
        code.load(OBJECT_TYPE, &mut 1);
        code.call(INVOKESPECIAL, PROXY, b"<init>", constructor);
        code.op(RETURN);
        Some(())
    })?;
    let fields: Vec<String> = (0..methods.len()).map(|index| format!("m{index}")).collect();
    for (method, field) in methods.iter().zip(&fields) {
        class.add_field(PRIVATE | STATIC | FINAL, field.as_bytes(), METHOD_TYPE, &[]);
        let flags = PUBLIC | FINAL | if method.is_varargs { VARARGS } else { 0 };
        class.assemble(flags, method.member.name, method.member.descriptor, |code| {
            code.declare_exceptions(&method.exceptions);
            call_handler(code, name, field.as_bytes(), method)
        })?;
    }
    class.assemble(STATIC, b"<clinit>", b"()V", |code| {
        code.with_class(LDC_W, name);
        code.call(INVOKEVIRTUAL, CLASS, b"getClassLoader", b"()Ljava/lang/ClassLoader;");
        code.store_reference(0);
        for (method, field) in methods.iter().zip(&fields) {
            push_method(code, method.member)?;
            code.field(PUTSTATIC, name, field.as_bytes(), METHOD_TYPE);
        }
        code.op(RETURN);
        Some(())
    })?;
    let signature = [b"(L", LOOKUP, b";)L", LOOKUP, b";"].concat();
    class.assemble(PRIVATE | STATIC, b"proxyClassLookup", &signature, give_lookup)?;
    class.finish()
}

fn call_handler(code: &mut Assembler, class: Name, field: Name, method: &ProxyMethod) -> Option<()> {
    let signature = method.member.descriptor;
    code.op(ALOAD_0);
    code.field(GETFIELD, PROXY, b"h", b"Ljava/lang/reflect/InvocationHandler;");
    code.op(ALOAD_0);
    code.field(GETSTATIC, class, field, METHOD_TYPE);
    if descriptor::parameters(signature).next().is_none() {
        code.op(ACONST_NULL);
    } else {
        let mut local = 1;
        push_array(code, OBJECT, signature, |code, parameter| {
            code.load(parameter, &mut local);
            code.convert(parameter, OBJECT_TYPE)
        })?;
    }
    let invoke = MemberRef {
        class: b"java/lang/reflect/InvocationHandler",
        name: b"invoke",
        descriptor: b"(Ljava/lang/Object;Ljava/lang/reflect/Method;[Ljava/lang/Object;)Ljava/lang/Object;",
    };
    code.with_member(INVOKEINTERFACE, tag::INTERFACE_METHOD, invoke);
    let result = descriptor::result(signature);
    // A primitive must come in its own wrapper.
    let given = wrapper_of(result).unwrap_or(OBJECT_TYPE);
    code.convert(OBJECT_TYPE, given)?;
    code.convert(given, result)?;
    code.return_value(result);

    let body = 0..code.position();
    let unchecked: [Name; 2] = [b"java/lang/Error", b"java/lang/RuntimeException"];
    for passed_on in unchecked.iter().chain(&method.exceptions) {
        code.catch(body.clone(), passed_on);
    }
    code.op(ATHROW);
    code.catch(body, b"java/lang/Throwable");
    let wrapper = b"java/lang/reflect/UndeclaredThrowableException";
    code.with_class(NEW, wrapper);
    code.op(DUP_X1);
    code.op(SWAP);
    code.call(INVOKESPECIAL, wrapper, b"<init>", b"(Ljava/lang/Throwable;)V");
    code.op(ATHROW);
    Some(())
}

/// Pushes an array with an element for each parameter of a method.
fn push_array(
    code: &mut Assembler,
    element: Name,
    method: Name,
    mut push: impl FnMut(&mut Assembler, Name) -> Option<()>,
) -> Option<()> {
    code.op_with(SIPUSH, descriptor::parameters(method).count() as u16);
    code.with_class(ANEWARRAY, element);
    for (parameter, index) in descriptor::parameters(method).zip(0..) {
        code.op(DUP);
        code.op_with(SIPUSH, index);
        push(code, parameter)?;
        code.op(AASTORE);
    }
    Some(())
}

fn push_method(code: &mut Assembler, member: MemberRef) -> Option<()> {
    push_class(code, member.class);
    code.string(member.name);
    push_array(code, CLASS, member.descriptor, |code, parameter| {
        match wrapper_of(parameter) {
            Some(wrapper) => code.field(GETSTATIC, descriptor::class_name(wrapper), b"TYPE", b"Ljava/lang/Class;"),
            None => push_class(code, descriptor::class_name(parameter)),
        }
        Some(())
    })?;
    code.call(INVOKEVIRTUAL, CLASS, b"getMethod", b"(Ljava/lang/String;[Ljava/lang/Class;)Ljava/lang/reflect/Method;");
    Some(())
}

/// Asks the loader in the first local variable, since the proxy may have no access to the class.
fn push_class(code: &mut Assembler, name: Name) {
    if name == OBJECT {
        return code.with_class(LDC_W, name);
    }
    code.string(&name.iter().map(|&byte| if byte == b'/' { b'.' } else { byte }).collect::<Vec<_>>());
    code.op(ICONST_0);
    code.op(ALOAD_0);
    code.call(INVOKESTATIC, CLASS, b"forName", b"(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
}

/// `Proxy` shows its own lookup, and gets the class's, with which it calls default methods.
fn give_lookup(code: &mut Assembler) -> Option<()> {
    let refusal = b"java/lang/IllegalAccessException";
    code.declare_exceptions(&[refusal]);
    code.op(ALOAD_0);
    code.call(INVOKEVIRTUAL, LOOKUP, b"lookupClass", b"()Ljava/lang/Class;");
    code.with_class(LDC_W, PROXY);
    code.branch_over(IF_ACMPNE, |code| {
        code.op(ALOAD_0);
        code.call(INVOKEVIRTUAL, LOOKUP, b"hasFullPrivilegeAccess", b"()Z");
        code.branch_over(IFEQ, |code| {
            code.call(INVOKESTATIC, b"java/lang/invoke/MethodHandles", b"lookup", &[b"()L", LOOKUP, b";"].concat());
            code.op(ARETURN);
            Some(())
        })
    })?;
    code.with_class(NEW, refusal);
    code.op(DUP);
    code.op(ALOAD_0);
    code.call(INVOKEVIRTUAL, LOOKUP, b"toString", b"()Ljava/lang/String;");
    code.call(INVOKESPECIAL, refusal, b"<init>", b"(Ljava/lang/String;)V");
    code.op(ATHROW);
    Some(())
}
