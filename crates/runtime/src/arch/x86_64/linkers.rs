//! Stubs that pass a call on, with its arguments, to what one of those arguments leads to.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, VecAssembler};

use super::abi;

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

/// From the argument at `position`, each of `offsets` leads to the next object, and the last to a method's id.
pub fn to_method(position: usize, offsets: &[usize]) -> Vec<u8> {
    const RDI: u8 = 7;
    let mut code = Assembler::new(0);
    let mut holder = argument(&mut code, position, RDI);
    for &offset in offsets {
        asm!(code; mov edi, [Rq(holder) * 8 + offset as i32]);
        holder = RDI;
    }
    asm!(code; jmp QWORD [rdi]);
    code.finalize().expect("it has no labels")
}

/// The argument at `position` has the address of a stub at `offset`.
pub fn to_stub(position: usize, offset: usize) -> Vec<u8> {
    let mut code = Assembler::new(0);
    let holder = argument(&mut code, position, RAX);
    asm!(code; jmp QWORD [Rq(holder) * 8 + offset as i32]);
    code.finalize().expect("it has no labels")
}
