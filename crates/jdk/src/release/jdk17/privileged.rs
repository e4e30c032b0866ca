//! `AccessController.executePrivileged` as bytecode, since a Rust frame cannot be inlined, and would pin a virtual thread.

use grimsey_bytecode::access::{FINAL, STATIC, SUPER, SYNTHETIC};
use grimsey_bytecode::classfile::opcode::*;
use grimsey_bytecode::spin::{Assembler, ClassWriter};
use grimsey_bytecode::{MemberRef, Name};

use crate::release::jdk17::access_control::{CURRENT_CALLER, CURRENT_CONTEXT, EXECUTE_PRIVILEGED};

const UNSAFE: Name = b"jdk/internal/misc/Unsafe";
const OBJECT: Name = b"Ljava/lang/Object;";

/// A class with both of the methods. Each keeps its context and its caller in the thread while the action runs.
pub fn class_file() -> Option<Vec<u8>> {
    // The offset of each field, and the local variables that have its new value and its old one.
    let fields = [(CURRENT_CONTEXT.offset(), 1, 3), (CURRENT_CALLER.offset(), 2, 4)];
    let restore = |code: &mut Assembler| {
        for (offset, _, old) in fields {
            store(code, offset, old);
        }
    };
    let mut class = ClassWriter::new(b"java/security/AccessController$$Privileged", FINAL | SUPER | SYNTHETIC);
    for action in ["java/security/PrivilegedAction", "java/security/PrivilegedExceptionAction"] {
        let signature = format!("(L{action};Ljava/security/AccessControlContext;Ljava/lang/Class;)Ljava/lang/Object;");
        class.assemble(STATIC, EXECUTE_PRIVILEGED, signature.as_bytes(), |code| {
            for (offset, _, old) in fields {
                push_place(code, offset);
                code.call(INVOKEVIRTUAL, UNSAFE, b"getReference", b"(Ljava/lang/Object;J)Ljava/lang/Object;");
                code.store_reference(old as u8);
            }
            let start = code.position();
            for (offset, new, _) in fields {
                store(code, offset, new);
            }
            code.op(ALOAD_0);
            let run = MemberRef { class: action.as_bytes(), name: b"run", descriptor: b"()Ljava/lang/Object;" };
            code.with_member(INVOKEINTERFACE, tag::INTERFACE_METHOD, run);
            let body = start..code.position();
            restore(code);
            code.op(ARETURN);
            code.catch(body, b"java/lang/Throwable");
            restore(code);
            code.op(ATHROW);
            Some(())
        })?;
    }
    class.finish()
}

/// Pushes `Unsafe`, the thread, and the offset.
fn push_place(code: &mut Assembler, offset: usize) {
    code.call(INVOKESTATIC, UNSAFE, b"getUnsafe", b"()Ljdk/internal/misc/Unsafe;");
    code.call(INVOKESTATIC, b"java/lang/Thread", b"currentThread", b"()Ljava/lang/Thread;");
    code.op_with(SIPUSH, offset as u16);
    code.op(I2L);
}

fn store(code: &mut Assembler, offset: usize, mut local: usize) {
    push_place(code, offset);
    code.load(OBJECT, &mut local);
    code.call(INVOKEVIRTUAL, UNSAFE, b"putReference", b"(Ljava/lang/Object;JLjava/lang/Object;)V");
}
