//! The machine code between Java frames and Rust. [`crate::jit::abi`] describes the conventions.

use std::arch::global_asm;
use std::mem::offset_of;

use super::transitions::{self, Exit};
use super::{Anchor, Resume};
use crate::class::itable;
use crate::class::method_id::EntrySlot;
use crate::jit::abi::Helper;
use crate::jit::{CallCell, InlineCache};
use crate::layout::class as at;
use crate::{Method, MethodId, ThreadState, thread};

/// The saved anchor, five callee-saved registers and padding.
pub(super) const ENTRY_FRAME_SIZE: usize = 64;

global_asm!(
    r"
    .macro grimsey_stub name
        .p2align 4
        .globl \name
        .hidden \name
        .type \name, @function
    \name:
    .endm

    .macro grimsey_spill_arguments
        mov [r15 + {arguments}], rsi
        mov [r15 + {arguments} + 8], rdx
        mov [r15 + {arguments} + 16], rcx
        mov [r15 + {arguments} + 24], r8
        mov [r15 + {arguments} + 32], r9
    .endm

    .macro grimsey_load_arguments
        mov rsi, [r15 + {arguments}]
        mov rdx, [r15 + {arguments} + 8]
        mov rcx, [r15 + {arguments} + 16]
        mov r8, [r15 + {arguments} + 24]
        mov r9, [r15 + {arguments} + 32]
    .endm

    // Calls `function(thread, rdi)` on behalf of the caller's frame, and leaves an abrupt exit to `grimsey_resume`.
    .macro grimsey_call_for_caller function
        mov rax, [rsp]
        mov [r15 + {anchor_frame}], rbp
        mov [r15 + {anchor_pc}], rax
        push rbp
        mov rbp, rsp
        mov rsi, rdi
        mov rdi, r15
        call \function
        pop rbp
        test rdx, rdx
        jnz grimsey_resume
    .endm

    // Looks for the key r10d in the interface table of the class eax. Falls through with the value in edi.
    .macro grimsey_probe missing
        mov r11, [rax * 8 + {itable}]
        mov eax, r10d
        shr eax, {key_shift} - 3
    3:  and eax, [r11]
        cmp [r11 + rax + 8], r10d
        je 4f
        cmp dword ptr [r11 + rax + 8], 0
        je \missing
        add eax, 8
        jmp 3b
    4:  mov edi, [r11 + rax + 12]
    .endm

    // With the cell in rdi, loads the receiver's class into eax. Falls through unless Rust has something to learn.
    .macro grimsey_check_recorded
        mov eax, [rsi * 8]
        mov r10, [rdi + {cell_cache}]
        cmp byte ptr [r10 + {cache_megamorphic}], 0
        jne 2f
        movd xmm0, eax
        pshufd xmm0, xmm0, 0
        pcmpeqd xmm0, [r10 + {cache_receivers}]
        pmovmskb r10d, xmm0
        test r10d, r10d
        jz grimsey_miss
    2:  mov r10d, [rdi + {cell_patience}]
        sub r10d, 1
        jz grimsey_miss
        jc 2f
        mov [rdi + {cell_patience}], r10d
    2:  mov r10d, [rdi + {cell_selector}]
    .endm

    .text
    grimsey_stub grimsey_enter
        push rbp
        mov rbp, rsp
        push qword ptr [rdi + {anchor_pc}]
        push qword ptr [rdi + {anchor_frame}]
        push rbx
        push r12
        push r13
        push r14
        push r15
        push rax
        mov r15, rdi
        mov edi, esi
        grimsey_load_arguments
        call [rdi]
        xor edx, edx
    2:  pop rcx
        mov rcx, [rbp - 16]
        mov [r15 + {anchor_frame}], rcx
        mov rcx, [rbp - 8]
        mov [r15 + {anchor_pc}], rcx
        pop r15
        pop r14
        pop r13
        pop r12
        pop rbx
        leave
        ret
    grimsey_stub grimsey_entry_throw
        mov edx, 1
        jmp 2b

    grimsey_stub grimsey_resume
        mov rbp, [r15 + {resume_frame}]
        mov rsp, [r15 + {resume_stack}]
        jmp [r15 + {resume_pc}]

    grimsey_stub grimsey_forward
        grimsey_spill_arguments
        grimsey_call_for_caller {forward}
        mov edi, eax
        grimsey_load_arguments
        jmp [rdi]

    grimsey_stub grimsey_native
        push rbp
        mov rbp, rsp
        push rdi
        push rdi
        grimsey_spill_arguments
        mov edx, edi
        mov rdi, r15
        mov rsi, rbp
        call {native}
        test rdx, rdx
        jnz grimsey_resume
        leave
        ret

    grimsey_stub grimsey_interpreter_resume
        xor edx, edx
        jmp 2f
    grimsey_stub grimsey_interpreter
        mov rax, [rdi + {slot_method}]
        mov eax, [rax + {method_frame_size}]
        lea r10, [rsp - 8]
        sub r10, rax
        cmp r10, [r15 + {stack_limit}]
        jb 3f
        push rbp
        mov rbp, rsp
        mov rsp, r10
        mov [rbp - 8], rdi
        grimsey_spill_arguments
        mov edx, 1
    2:  mov rdi, r15
        mov rsi, rbp
        call {interpret}
        test rdx, rdx
        jnz grimsey_resume
        leave
        ret
    3:  grimsey_call_for_caller {overflow}
        ud2

    grimsey_stub grimsey_step
        grimsey_call_for_caller {step}
        ret

    grimsey_stub grimsey_virtual_miss
        grimsey_check_recorded
        mov edi, [r10 + rax * 8]
        ret

    grimsey_stub grimsey_interface_miss
        grimsey_check_recorded
        grimsey_probe grimsey_miss
        ret

    grimsey_stub grimsey_miss
        grimsey_spill_arguments
        grimsey_call_for_caller {miss}
        mov edi, eax
        grimsey_load_arguments
        ret

    grimsey_stub grimsey_subtype
        mov edi, [rdx * 8 + {check_offset}]
        test edi, edi
        jz 2f
        cmp [rdi + rax * 8], edx
        setne al
        movzx edi, al
        add edi, {is_subtype}
        ret
        // edi is zero here, which is the answer if the table has none.
    2:  mov r10d, [rdx * 8 + {key}]
        grimsey_probe 5f
    5:  ret
    ",
    arguments = const offset_of!(ThreadState, arguments),
    anchor_frame = const offset_of!(ThreadState, anchor) + offset_of!(Anchor, frame),
    anchor_pc = const offset_of!(ThreadState, anchor) + offset_of!(Anchor, pc),
    resume_pc = const offset_of!(ThreadState, resume) + offset_of!(Resume, pc),
    resume_frame = const offset_of!(ThreadState, resume) + offset_of!(Resume, frame),
    resume_stack = const offset_of!(ThreadState, resume) + offset_of!(Resume, stack),
    stack_limit = const offset_of!(ThreadState, stack_limit),
    slot_method = const offset_of!(EntrySlot, method),
    method_frame_size = const offset_of!(Method, frame_size),
    cell_cache = const offset_of!(CallCell, cache),
    cell_patience = const offset_of!(CallCell, patience),
    cell_selector = const offset_of!(CallCell, selector),
    cache_receivers = const offset_of!(InlineCache, receivers),
    cache_megamorphic = const offset_of!(InlineCache, is_megamorphic),
    itable = const at::ITABLE,
    check_offset = const at::CHECK_OFFSET,
    key = const at::KEY,
    key_shift = const itable::KEY_SHIFT,
    is_subtype = const itable::IS_SUBTYPE,
    forward = sym transitions::forward,
    native = sym transitions::native,
    interpret = sym transitions::interpret,
    overflow = sym transitions::overflow,
    step = sym transitions::step,
    miss = sym transitions::miss,
);

#[expect(improper_ctypes, reason = "the stub reads only fields whose offsets it is given")]
unsafe extern "C" {
    /// Calls a method with the arguments in the thread's buffer.
    pub(super) fn grimsey_enter(thread: &ThreadState, method: MethodId) -> Exit;
}

macro_rules! stub_address {
    ($symbol:ident) => {{
        unsafe extern "C" {
            fn $symbol();
        }
        $symbol as *const () as usize
    }};
}

pub(crate) fn forwarding_entry() -> usize {
    stub_address!(grimsey_forward)
}

pub(crate) fn native_entry() -> usize {
    stub_address!(grimsey_native)
}

pub(crate) fn interpreter_entry() -> usize {
    stub_address!(grimsey_interpreter)
}

/// Interprets a frame that exists already, from where its header says.
pub(super) fn interpreter_resume() -> usize {
    stub_address!(grimsey_interpreter_resume)
}

/// Returns from an entry frame with an exception pending.
pub(super) fn entry_throw() -> usize {
    stub_address!(grimsey_entry_throw)
}

pub(crate) fn helper(helper: Helper) -> usize {
    match helper {
        Helper::Step => stub_address!(grimsey_step),
        Helper::Interpret => interpreter_entry(),
        Helper::VirtualMiss => stub_address!(grimsey_virtual_miss),
        Helper::InterfaceMiss => stub_address!(grimsey_interface_miss),
        Helper::Subtype => stub_address!(grimsey_subtype),
        Helper::TryLock => thread::try_lock as *const () as usize,
        Helper::TryUnlock => thread::try_unlock as *const () as usize,
    }
}

/// The Java frame that was innermost when Rust made this entry frame.
///
/// # Safety
/// `frame` is the pointer of a live entry frame.
pub(super) unsafe fn anchor_before_entry(frame: usize) -> Anchor {
    // SAFETY: `grimsey_enter` has pushed it there.
    unsafe { ((frame - 16) as *const Anchor).read() }
}
