//! Stubs that are called like a method, and call a C function by the System V convention.

use std::mem::offset_of;

use dynasmrt::{DynasmApi, DynasmLabelApi};
use grimsey_bytecode::descriptor::Kind;

use super::abi;
use super::linkers::{Assembler, JAVA_REGISTERS, argument};
use crate::exec::Anchor;
use crate::foreign::{Downcall, Storage};
use crate::{Thread, ThreadState};

const R10: u8 = 10;
const R11: u8 = 11;

/// The frame's words, from `rbp`. C's arguments are below them.
const RETURN_BUFFER: i32 = -8;
const CAPTURED_STATE: i32 = -16;
const RESULT: i32 = -24;
const FIXED_SIZE: i32 = 32;

const ANCHOR_FRAME: i32 = (offset_of!(ThreadState, anchor) + offset_of!(Anchor, frame)) as i32;
const ANCHOR_PC: i32 = (offset_of!(ThreadState, anchor) + offset_of!(Anchor, pc)) as i32;
const IS_RUNNING: i32 = offset_of!(ThreadState, is_running) as i32;
const RESUMPTIONS: i32 = offset_of!(ThreadState, resumptions) as i32;

impl Storage {
    /// From the `type` and `indexOrOffset` of the JDK's `VMStorage`. `None` for what C has no use for, such as x87's.
    pub fn of(sort: u8, index: u32) -> Option<Storage> {
        Some(match (sort, index) {
            (0, 0..=2 | 6..=9) => Storage::Integer(index as u8),
            (1, 0..8) => Storage::Vector(index as u8),
            (3, _) => Storage::Stack(index.try_into().ok()?),
            (4, 0) => Storage::Target,
            (4, 1) => Storage::ReturnBuffer,
            (4, 2) => Storage::CapturedState,
            _ => return None,
        })
    }

    /// The bytes that a register takes in a return buffer.
    pub(super) fn buffer_size(self) -> u16 {
        if let Storage::Vector(_) = self { 16 } else { 8 }
    }
}

/// `resume` is called if C returns while a safepoint is wanted.
pub fn stub(call: &Downcall, resume: extern "C" fn(Thread)) -> Vec<u8> {
    let mut code = Assembler::new(0);
    let stack_end = |&(_, storage): &(Kind, Storage)| if let Storage::Stack(at) = storage { at + 8 } else { 0 };
    let stack_size = call.arguments.iter().map(stack_end).max().unwrap_or(0).next_multiple_of(16);
    if !call.is_critical {
        asm!(code; mov rax, [rsp]; mov [r15 + ANCHOR_FRAME], rbp; mov [r15 + ANCHOR_PC], rax);
    }
    // A variadic function must find no less than the number of vector arguments in `al`, even if Java has not said so.
    asm!(code; push rbp; mov rbp, rsp; sub rsp, FIXED_SIZE + i32::from(stack_size); mov eax, 8);
    pass_arguments(&mut code, &call.arguments);
    if !call.is_critical {
        asm!(code; mov BYTE [r15 + IS_RUNNING], 0);
    }
    asm!(code; call r11);
    take_results(&mut code, &call.results);
    if call.arguments.iter().any(|argument| argument.1 == Storage::CapturedState) {
        call_keeping_result(&mut code, libc::__errno_location as *const () as usize);
        asm!(code; mov ecx, [r10]; mov rax, [rbp + CAPTURED_STATE]; mov [rax], ecx; mov rax, [rbp + RESULT]);
    }
    if !call.is_critical {
        // Whoever stops the world sets the poll word and then reads the flag, so one of the two sees the other.
        asm!(code
            ; mov cl, 1
            ; xchg [r15 + IS_RUNNING], cl
            ; inc QWORD [r15 + RESUMPTIONS]
            ; cmp QWORD [r15 + abi::POLL], 0
            ; js >wanted
            ; leave
            ; ret
            ; wanted:
            ; mov rdi, r15
        );
        call_keeping_result(&mut code, resume as usize);
        asm!(code; mov rax, [rbp + RESULT]);
    }
    asm!(code; leave; ret);
    code.finalize().expect("its label is defined")
}

/// Leaves `rax` in the frame, and the function's own result in `r10`.
fn call_keeping_result(code: &mut Assembler, function: usize) {
    asm!(code; mov [rbp + RESULT], rax; mov rax, QWORD function as i64; call rax; mov r10, rax);
}

/// The target comes first, and C has one register before Java's. So moving in order overwrites nothing that is needed.
fn pass_arguments(code: &mut Assembler, arguments: &[(Kind, Storage)]) {
    let mut position = 0;
    for &(kind, storage) in arguments {
        let mut value = argument(code, position, R10);
        position += 1;
        if kind == Kind::Reference {
            asm!(code; lea r10, [Rq(value) * 8]);
            match JAVA_REGISTERS.get(position) {
                Some(&offset) => asm!(code; add r10, Rq(offset)),
                None => asm!(code; add r10, [r15 + abi::ARGUMENTS + 8 * position as i32]),
            }
            (value, position) = (R10, position + 1);
        } else if kind == Kind::Int {
            // As on HotSpot, a function that takes a `size_t` in its place gets no stray bits.
            asm!(code; mov r10d, Rd(value));
            value = R10;
        }
        match storage {
            Storage::Integer(register) => {
                assert!(!JAVA_REGISTERS.iter().skip(position).any(|&later| later == register));
                asm!(code; mov Rq(register), Rq(value));
            }
            Storage::Vector(register) => asm!(code; movq Rx(register), Rq(value)),
            Storage::Stack(offset) => asm!(code; mov [rsp + i32::from(offset)], Rq(value)),
            Storage::Target => asm!(code; mov Rq(R11), Rq(value)),
            Storage::ReturnBuffer => asm!(code; mov [rbp + RETURN_BUFFER], Rq(value)),
            Storage::CapturedState => asm!(code; mov [rbp + CAPTURED_STATE], Rq(value)),
        }
    }
}

fn take_results(code: &mut Assembler, results: &[Storage]) {
    match *results {
        [Storage::Vector(register)] => asm!(code; movq rax, Rx(register)),
        [] | [_] => {}
        _ => {
            asm!(code; mov r10, [rbp + RETURN_BUFFER]);
            let mut offset = 0;
            for &storage in results {
                match storage {
                    Storage::Integer(register) => asm!(code; mov [r10 + offset], Rq(register)),
                    Storage::Vector(register) => asm!(code; movq [r10 + offset], Rx(register)),
                    _ => unreachable!("results are in registers"),
                }
                offset += i32::from(storage.buffer_size());
            }
        }
    }
}
