//! Stubs that pass a call on, with its arguments, to what one of those arguments leads to.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};

use super::abi;
use crate::MethodId;

pub(super) type Assembler = VecAssembler<X64Relocation>;

/// `rsi`, `rdx`, `rcx`, `r8` and `r9`.
pub(super) const JAVA_REGISTERS: [u8; abi::REGISTER_ARGUMENTS] = [6, 2, 1, 8, 9];
const RAX: u8 = 0;

/// The register that has one of Java's arguments, which is `scratch` for one from the thread's buffer.
pub(super) fn argument(code: &mut Assembler, position: usize, scratch: u8) -> u8 {
    JAVA_REGISTERS.get(position).copied().unwrap_or_else(|| {
        asm!(code; mov Rq(scratch), [r15 + abi::ARGUMENTS + 8 * position as i32]);
        scratch
    })
}

const RDI: u8 = 7;

/// From the argument at `position`, each of `offsets` leads to the next object, and the last to a method's id.
fn load_method(code: &mut Assembler, position: usize, offsets: &[usize]) {
    let mut holder = argument(code, position, RDI);
    for &offset in offsets {
        asm!(code; mov edi, [Rq(holder) * 8 + offset as i32]);
        holder = RDI;
    }
}

/// Goes to the method that [`load_method`] finds.
pub fn to_method(position: usize, offsets: &[usize]) -> Vec<u8> {
    let mut code = Assembler::new(0);
    load_method(&mut code, position, offsets);
    asm!(code; jmp QWORD [rdi]);
    code.finalize().expect("it has no labels")
}

/// The same for a method that has a receiver, which may select another. With null for that, goes to `on_null`.
pub fn to_instance_method(position: usize, offsets: &[usize], selects: bool, on_null: MethodId) -> Vec<u8> {
    let mut code = Assembler::new(0);
    asm!(code; test esi, esi; jz >null);
    load_method(&mut code, position, offsets);
    if selects {
        asm!(code; jmp QWORD [r15 + abi::Helper::InterfaceCall.offset()]);
    } else {
        asm!(code; jmp QWORD [rdi]);
    }
    asm!(code; null:; mov edi, on_null.0 as i32; jmp QWORD [rdi]);
    code.finalize().expect("its one label is defined")
}

/// The argument at `position` has the address of a stub at `offset`.
pub fn to_stub(position: usize, offset: usize) -> Vec<u8> {
    let mut code = Assembler::new(0);
    let holder = argument(&mut code, position, RAX);
    asm!(code; jmp QWORD [Rq(holder) * 8 + offset as i32]);
    code.finalize().expect("it has no labels")
}
