//! A stand-in for the class through which data streams read and write numbers.
//!
//! The JDK's makes six variable handles, and so starts `java.lang.invoke` in any program that opens a `DataInputStream`.
//! This one makes the same checks and accesses as those handles do, directly.

use grimsey_bytecode::access::{PRIVATE, STATIC};
use grimsey_bytecode::classfile::opcode::*;
use grimsey_bytecode::spin::{Assembler, ClassWriter};
use grimsey_bytecode::{ClassDef, MethodDef};
use grimsey_runtime::layout::ARRAY_DATA;

pub const CLASS: &str = "jdk/internal/util/ByteArray";
const UNSAFE: &[u8] = b"jdk/internal/misc/Unsafe";
const CHECKS: &[u8] = b"jdk/internal/util/Preconditions";

/// How a type lies in the array.
struct Access {
    /// As in the names of `Unsafe`'s methods, and as a descriptor.
    stored: (&'static str, &'static str),
    size: i32,
    value: &'static str,
    /// For a floating-point type, its class and that class's conversions from bits and to bits.
    conversions: Option<[&'static str; 3]>,
}

impl Access {
    /// `name` is what follows `get` or `set`.
    fn of(name: &str) -> Option<Access> {
        let (stored, size) = match name {
            "Char" | "UnsignedShort" => (("Char", "C"), 2),
            "Short" => (("Short", "S"), 2),
            "Int" | "Float" | "FloatRaw" => (("Int", "I"), 4),
            "Long" | "Double" | "DoubleRaw" => (("Long", "J"), 8),
            _ => return None,
        };
        let (value, conversions) = match name {
            "UnsignedShort" => ("I", None),
            "Float" => ("F", Some(["java/lang/Float", "intBitsToFloat", "floatToIntBits"])),
            "FloatRaw" => ("F", Some(["java/lang/Float", "intBitsToFloat", "floatToRawIntBits"])),
            "Double" => ("D", Some(["java/lang/Double", "longBitsToDouble", "doubleToLongBits"])),
            "DoubleRaw" => ("D", Some(["java/lang/Double", "longBitsToDouble", "doubleToRawLongBits"])),
            _ => (stored.1, None),
        };
        Some(Access { stored, size, value, conversions })
    }

    /// Pushes `Unsafe`, the array and the checked offset.
    fn locate(&self, code: &mut Assembler) {
        code.call(INVOKESTATIC, UNSAFE, b"getUnsafe", b"()Ljdk/internal/misc/Unsafe;");
        for opcode in [ALOAD_0, ILOAD_0 + 1, ALOAD_0, ARRAYLENGTH] {
            code.op(opcode);
        }
        code.int(1 - self.size);
        code.op(IADD);
        code.field(GETSTATIC, CHECKS, b"AIOOBE_FORMATTER", b"Ljava/util/function/BiFunction;");
        code.call(INVOKESTATIC, CHECKS, b"checkIndex", b"(IILjava/util/function/BiFunction;)I");
        code.op(I2L);
        code.int(ARRAY_DATA as i32);
        code.op(I2L);
        code.op(LADD);
    }

    fn get(&self, code: &mut Assembler) {
        let ((name, stored), value) = (self.stored, self.value);
        self.locate(code);
        call_big_endian(code, &format!("get{name}Unaligned"), &format!("(Ljava/lang/Object;JZ){stored}"));
        if let Some([class, from_bits, _]) = self.conversions {
            code.call(INVOKESTATIC, class.as_bytes(), from_bits.as_bytes(), format!("({stored}){value}").as_bytes());
        }
        code.return_value(value.as_bytes());
    }

    fn set(&self, code: &mut Assembler) {
        let ((name, stored), value) = (self.stored, self.value);
        self.locate(code);
        code.load(value.as_bytes(), &mut 2);
        match self.conversions {
            Some([class, _, to_bits]) => {
                code.call(INVOKESTATIC, class.as_bytes(), to_bits.as_bytes(), format!("({value}){stored}").as_bytes())
            }
            None if value != stored => code.op(I2C),
            None => {}
        }
        call_big_endian(code, &format!("put{name}Unaligned"), &format!("(Ljava/lang/Object;J{stored}Z)V"));
        code.op(RETURN);
    }
}

fn call_big_endian(code: &mut Assembler, name: &str, descriptor: &str) {
    code.int(1);
    code.call(INVOKEVIRTUAL, UNSAFE, name.as_bytes(), descriptor.as_bytes());
}

/// `None` if the JDK's class has a method that this one would lack.
pub fn substitute(original: &ClassDef) -> Option<Vec<u8>> {
    let mut class = ClassWriter::new(original.name, original.flags);
    for method in original.methods.iter().filter(|method| method.flags & PRIVATE == 0 && method.name != b"<clinit>") {
        class.assemble(method.flags, method.name, method.descriptor, |code| assemble(code, method))?;
    }
    class.finish()
}

fn assemble(code: &mut Assembler, method: &MethodDef) -> Option<()> {
    let (verb, name) = str::from_utf8(method.name).ok().filter(|_| method.flags & STATIC != 0)?.split_at_checked(3)?;
    let has = |descriptor: String| method.descriptor == descriptor.as_bytes();
    match (verb, Access::of(name)) {
        ("get", Some(access)) if has(format!("([BI){}", access.value)) => access.get(code),
        ("set", Some(access)) if has(format!("([BI{})V", access.value)) => access.set(code),
        ("get", None) if name == "Boolean" && method.descriptor == b"([BI)Z" => {
            for opcode in [ALOAD_0, ILOAD_0 + 1, BALOAD] {
                code.op(opcode);
            }
            code.branch_over(IFEQ, |code| {
                code.return_int(1);
                Some(())
            })?;
            code.return_int(0);
        }
        ("set", None) if name == "Boolean" && method.descriptor == b"([BIZ)V" => {
            for opcode in [ALOAD_0, ILOAD_0 + 1, ILOAD_0 + 2, BASTORE, RETURN] {
                code.op(opcode);
            }
        }
        _ => return None,
    }
    Some(())
}
