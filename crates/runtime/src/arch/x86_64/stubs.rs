//! The machine code between Java frames and Rust. [`crate::compiler::abi`] describes the conventions.

use std::arch::global_asm;
use std::mem::offset_of;

use crate::class::itable;
use crate::class::method_id::EntrySlot;
use crate::code::{CallCell, InlineCache, inline_cache};
use crate::compiler::abi::{Helper, SAVED_REGISTERS};
use crate::continuation::{self, Mount};
use crate::exec::transitions::{self, Exit};
use crate::exec::{Anchor, Resume};
use crate::layout::class as at;
use crate::{MethodId, ThreadState, Version, thread};

/// Five callee-saved registers, and then the [`Caller`].
pub(crate) const ENTRY_FRAME_SIZE: usize = 48;
/// What Java code expects its callees to keep, as a stub pushes it: `rbx` first.
pub(crate) const SAVED_SIZE: usize = 8 * SAVED_REGISTERS;
/// The saved registers, and then the [`Mount`].
pub(crate) const MOUNT_FRAME_SIZE: usize = SAVED_SIZE + size_of::<Mount>().next_multiple_of(16);
/// From the frame pointer of a baseline frame's step down to the end of that frame: a return address and the link.
pub(crate) const STEP_LINKAGE: usize = 16;

/// What the Rust between an entry frame and the last Java frame is.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub(crate) enum Caller {
    /// The interpreter, at a call. All that it needs to go on is in the Java frame.
    Interpreter,
    Other,
}

global_asm!(
    r"
    .macro grimsey_label name
        .globl \name
        .hidden \name
    \name:
    .endm

    .macro grimsey_stub name
        .p2align 4
        .type \name, @function
        grimsey_label \name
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

    .macro grimsey_push_saved
        .irp register, rbx, r12, r13, r14
            push \register
        .endr
    .endm

    // Calls `function(thread, rdi)` on behalf of the caller's frame, and leaves any other exit than a return to `grimsey_abrupt`.
    .macro grimsey_call_for_caller function, shows_saved=0
        mov rax, [rsp]
        mov [r15 + {anchor_frame}], rbp
        mov [r15 + {anchor_pc}], rax
        push rbp
        mov rbp, rsp
        .if \shows_saved
            grimsey_push_saved
        .endif
        mov rsi, rdi
        mov rdi, r15
        call \function
        leave
        test rdx, rdx
        jnz grimsey_abrupt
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

    // With the cell in rdi, loads the receiver's class into eax and counts it. Falls through unless Rust has something to learn.
    .macro grimsey_check_recorded
        mov eax, [rsi * 8]
        mov r10, [rdi + {cell_cache}]
        dec dword ptr [rdi + {cell_hits}]
        movd xmm0, eax
        pshufd xmm0, xmm0, 0
        pcmpeqd xmm0, [r10 + {cache_receivers}]
        pmovmskb r11d, xmm0
        bsf r11d, r11d
        jnz 2f
        cmp byte ptr [r10 + {cache_megamorphic}], 0
        je grimsey_miss
        mov r11d, 4 * {last_slot}
    2:  inc dword ptr [r10 + r11 + {cache_counts}]
        mov r10d, [rdi + {cell_patience}]
        sub r10d, 1
        jz grimsey_miss
        jc 2f
        mov [rdi + {cell_patience}], r10d
    2:  mov r10d, [rdi + {cell_selector}]
    .endm

    .text
    // The frame names the last Java frame as its caller. So perf, like our own walker, steps over the Rust between them.
    grimsey_stub grimsey_enter
        push rbp
        push qword ptr [rdi + {anchor_pc}]
        push qword ptr [rdi + {anchor_frame}]
        mov rbp, rsp
        grimsey_push_saved
        push r15
        push rdx
        mov r15, rdi
        mov edi, esi
        grimsey_load_arguments
        call [rdi]
    grimsey_label grimsey_entry_return
        xor edx, edx
    2:  pop rcx
        mov rcx, [rbp]
        mov [r15 + {anchor_frame}], rcx
        mov rcx, [rbp + 8]
        mov [r15 + {anchor_pc}], rcx
        pop r15
        pop r14
        pop r13
        pop r12
        pop rbx
        add rsp, 16
        pop rbp
        ret
    grimsey_stub grimsey_entry_throw
        mov edx, 1
        jmp 2b

    // A frame whose pc is in the next three stubs has a header.
    grimsey_stub grimsey_interpreted_or_native_method
        ud2

    grimsey_stub grimsey_native_wait
        call grimsey_block
    grimsey_label grimsey_native_waited
        mov rdi, r15
        mov rsi, rbp
        mov rdx, rax
        call {waited}
        test rdx, rdx
        jnz grimsey_resume
        leave
        ret

    grimsey_stub grimsey_rebuilt_return
        mov rdi, rbp
        mov rsi, rax
        call {return_to_rebuilt}
        jmp grimsey_interpreter_resume

    // A return address is on the stack.
    grimsey_stub grimsey_abrupt
        cmp edx, {must_block}
        je grimsey_block
    grimsey_stub grimsey_resume
        .set grimsey_at, {resume_saved}
        .irp register, rbx, r12, r13, r14
            mov rax, [r15 + grimsey_at]
            test rax, rax
            jz 2f
            mov \register, [rax]
        2:  .set grimsey_at, grimsey_at + 8
        .endr
        mov rbp, [r15 + {resume_frame}]
        mov rsp, [r15 + {resume_stack}]
        jmp [r15 + {resume_pc}]

    grimsey_stub grimsey_forward
        grimsey_spill_arguments
        grimsey_call_for_caller {forward}
        mov edi, eax
        grimsey_load_arguments
        jmp [rdi]

    // Rust makes the call, through this same entry, once it has named the real one. No frame of the callee's is between.
    grimsey_stub grimsey_checked
        mov rax, [r15 + {unchecked_entry}]
        test rax, rax
        jz 2f
        mov qword ptr [r15 + {unchecked_entry}], 0
        jmp rax
    2:  grimsey_spill_arguments
        grimsey_call_for_caller {checked}
        ret

    grimsey_stub grimsey_native
        push rbp
        mov rbp, rsp
        push rdi
        mov rax, [rdi + {slot_version}]
        push rax
        grimsey_spill_arguments
        mov rdx, rax
        mov rdi, r15
        mov rsi, rbp
        call {native}
        test rdx, rdx
        jnz 2f
        leave
        ret
    2:  cmp edx, {must_block}
        je grimsey_native_wait
        jmp grimsey_resume

    // The first two words of the buffer say where the new frames are, and how many words they have.
    grimsey_stub grimsey_rebuild
        mov rsi, [r15 + {arguments}]
        mov rcx, [r15 + {arguments} + 8]
        mov rdi, rsp
        rep movsq
        jmp grimsey_interpreter_resume

    grimsey_stub grimsey_interpreter_resume
        xor edx, edx
        jmp 2f
    grimsey_stub grimsey_interpreter
        mov r11, [rdi + {slot_version}]
        mov eax, [r11 + {version_frame_size}]
        lea r10, [rsp - 8]
        sub r10, rax
        cmp r10, [r15 + {stack_limit}]
        jb 3f
        push rbp
        mov rbp, rsp
        mov rsp, r10
        mov [rbp - 8], rdi
        mov [rbp - 16], r11
        grimsey_spill_arguments
        mov edx, 1
    // Freezing drops the interpreter's Rust frames, and finds here what those have saved for the caller.
    2:  grimsey_push_saved
        mov rdi, r15
        mov rsi, rbp
        call {interpret}
        test rdx, rdx
        jnz 4f
        leave
        ret
    4:  add rsp, {saved_size}
        lea rax, [rip + grimsey_rebuilt_return]
        push rax
        jmp grimsey_abrupt
    3:  grimsey_spill_arguments
        mov rdi, r11
        grimsey_call_for_caller {overflow}
        mov edi, eax
        bt rax, {needs_spare_stack}
        jc 5f
        grimsey_load_arguments
        jmp grimsey_interpreter
    5:  grimsey_call_for_caller {call_with_spare_stack}
        ret

    grimsey_stub grimsey_step
        grimsey_call_for_caller {step}, 1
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

    grimsey_stub grimsey_interface_call
        mov r10d, edi
    grimsey_label grimsey_interface_search
        mov eax, [rsi * 8]
        grimsey_probe 5f
        jmp [rdi]
    5:  mov edi, r10d
        grimsey_spill_arguments
        grimsey_call_for_caller {select}
        mov edi, eax
        grimsey_load_arguments
        jmp [rdi]

    // Puts each register into the word of the buffer that has its number.
    grimsey_stub grimsey_deoptimize
        .set grimsey_at, {arguments}
        .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
            mov [r15 + grimsey_at], \register
            .set grimsey_at, grimsey_at + 8
        .endr
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
            movq [r15 + grimsey_at + 8 * \number], xmm\number
        .endr
        grimsey_call_for_caller {deoptimize}
        ud2

    grimsey_stub grimsey_service
        mov edi, [r15 + {arguments}]
        grimsey_call_for_caller {service}
        ret

    grimsey_stub grimsey_preserving_subtype
        .irp register, rax, rdx, rdi, r10, r11
            push \register
        .endr
        mov eax, [r15 + {arguments} + 8]
        mov edx, [r15 + {arguments} + 16]
        call grimsey_subtype
        test edi, edi
        jz 2f
        and edi, {is_subtype}
        mov [r15 + {arguments}], rdi
        test rsp, rsp
    2:  .irp register, r11, r10, rdi, rdx, rax
            pop \register
        .endr
        jz grimsey_preserving_service
        ret

    // The collector finds the general registers in its frame, in the order of their numbers. No vector lasts over a call.
    grimsey_stub grimsey_preserving_service
        mov [r15 + {anchor_frame}], rbp
        push rbp
        mov rbp, rsp
        .irp register, rax, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rax, rax, rbx, rdx, rcx, rax
            push \register
        .endr
        sub rsp, 128
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
            movq [rsp + 8 * \number], xmm\number
        .endr
        mov rax, [rbp + 8]
        mov [r15 + {anchor_pc}], rax
        mov rdi, r15
        mov esi, [r15 + {arguments}]
        call {service}
        test rdx, rdx
        jnz 3f
    2:  mov [r15 + {arguments}], rax
        .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
            movq xmm\number, [rsp + 8 * \number]
        .endr
        add rsp, 128
        .irp register, rax, rcx, rdx, rbx, rsi, rsi, rsi, rdi, r8, r9, r10, r11, r12, r13, r14
            pop \register
        .endr
        leave
        ret
    3:  call grimsey_abrupt
    grimsey_label grimsey_preserving_blocked
        jmp 2b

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
    include_str!("continuations.s"),
    "grimsey_stub grimsey_stubs_end",
    saved_size = const SAVED_SIZE,
    mount_frame_size = const MOUNT_FRAME_SIZE,
    must_block = const transitions::MUST_BLOCK,
    mount = sym continuation::switch::mount,
    returned = sym continuation::switch::returned,
    threw = sym continuation::switch::threw,
    give_way = sym continuation::switch::give_way,
    block = sym continuation::switch::block,
    waited = sym transitions::waited,
    rethrow = sym transitions::rethrow,
    arguments = const offset_of!(ThreadState, arguments),
    anchor_frame = const offset_of!(ThreadState, anchor) + offset_of!(Anchor, frame),
    anchor_pc = const offset_of!(ThreadState, anchor) + offset_of!(Anchor, pc),
    resume_pc = const offset_of!(ThreadState, resume) + offset_of!(Resume, pc),
    resume_frame = const offset_of!(ThreadState, resume) + offset_of!(Resume, frame),
    resume_stack = const offset_of!(ThreadState, resume) + offset_of!(Resume, stack),
    resume_saved = const offset_of!(ThreadState, resume) + offset_of!(Resume, saved),
    stack_limit = const offset_of!(ThreadState, stack_limit),
    unchecked_entry = const offset_of!(ThreadState, unchecked_entry),
    slot_version = const offset_of!(EntrySlot, version),
    version_frame_size = const offset_of!(Version, frame_size),
    cell_cache = const offset_of!(CallCell, cache),
    cell_hits = const offset_of!(CallCell, hits),
    cell_patience = const offset_of!(CallCell, patience),
    cell_selector = const offset_of!(CallCell, selector),
    cache_receivers = const offset_of!(InlineCache, receivers),
    cache_counts = const offset_of!(InlineCache, counts),
    last_slot = const inline_cache::SLOTS - 1,
    cache_megamorphic = const offset_of!(InlineCache, is_megamorphic),
    itable = const at::ITABLE,
    check_offset = const at::CHECK_OFFSET,
    key = const at::KEY,
    key_shift = const itable::KEY_SHIFT,
    is_subtype = const itable::IS_SUBTYPE,
    forward = sym transitions::forward,
    checked = sym transitions::checked,
    native = sym transitions::native,
    interpret = sym transitions::interpret,
    overflow = sym transitions::overflow,
    needs_spare_stack = const transitions::NEEDS_SPARE_STACK,
    call_with_spare_stack = sym transitions::call_with_spare_stack,
    step = sym transitions::step,
    miss = sym transitions::miss,
    select = sym transitions::select,
    service = sym transitions::service,
    deoptimize = sym transitions::deoptimize,
    return_to_rebuilt = sym transitions::return_to_rebuilt,
);

#[expect(improper_ctypes, reason = "the stub reads only fields whose offsets it is given")]
unsafe extern "C" {
    /// Calls a method with the arguments in the thread's buffer.
    pub(crate) fn grimsey_enter(thread: &ThreadState, method: MethodId, caller: Caller) -> Exit;
}

macro_rules! stub_address {
    ($symbol:ident) => {{
        unsafe extern "C" {
            fn $symbol();
        }
        $symbol as *const () as usize
    }};
}

/// Where the machine code between Java and Rust is.
pub fn extent() -> std::ops::Range<usize> {
    grimsey_enter as *const () as usize..stub_address!(grimsey_stubs_end)
}

pub(crate) fn forwarding_entry() -> usize {
    stub_address!(grimsey_forward)
}

pub(crate) fn checked_entry() -> usize {
    stub_address!(grimsey_checked)
}

pub(crate) fn native_entry() -> usize {
    stub_address!(grimsey_native)
}

pub(crate) fn interpreter_entry() -> usize {
    stub_address!(grimsey_interpreter)
}

/// Interprets a frame that exists already, from where its header says.
pub(crate) fn interpreter_resume() -> usize {
    stub_address!(grimsey_interpreter_resume)
}

/// Copies the frames that a deoptimisation has built in a buffer to the stack, and interprets the innermost.
pub(crate) fn rebuild() -> usize {
    stub_address!(grimsey_rebuild)
}

/// The return address in each of those frames that is in a call.
#[inline]
pub(crate) fn rebuilt_return() -> usize {
    stub_address!(grimsey_rebuilt_return)
}

/// Makes the callee of a baseline frame return to [`rebuilt_return`]. Returns false if the frame has called a stub and no method,
/// or has been changed already.
///
/// # Safety
/// `stack` is the stack pointer of a frame of `code` that is in a call, on a thread that stands still.
pub(crate) unsafe fn return_to_interpreter(stack: usize, code: &std::ops::Range<usize>) -> bool {
    const CALL_RDI: [u8; 2] = [0xff, 0x17];
    // SAFETY: the call has pushed its return address there.
    let address = unsafe { &mut *((stack - 8) as *mut usize) };
    // SAFETY: a call instruction comes before a return address.
    let is_in_method = code.contains(address) && unsafe { ((*address - 2) as *const [u8; 2]).read() } == CALL_RDI;
    if is_in_method {
        *address = rebuilt_return();
    }
    is_in_method
}

/// In place of a pc: the frame's header says where it is. Such a frame calls others only through Rust.
#[inline]
pub(crate) fn has_header() -> usize {
    stub_address!(grimsey_interpreted_or_native_method) + 1
}

/// Whether the header of a frame that goes on at `pc` says where it is.
#[inline]
pub(crate) fn means_header(pc: usize) -> bool {
    (has_header()..=rebuilt_return()).contains(&pc)
}

/// The return address in an entry frame.
pub(crate) fn entry_return() -> usize {
    stub_address!(grimsey_entry_return)
}

/// The return address of a thread that has blocked while all its registers are in the frame of a preserving service.
pub(crate) fn preserving_blocked() -> usize {
    stub_address!(grimsey_preserving_blocked)
}

/// Where a preserving service has the general register with this number, for code whose stack pointer is `stack`.
#[inline]
pub(crate) fn preserved_register(stack: usize, number: u32) -> usize {
    const REGISTERS: usize = 16;
    stack - size_of::<Anchor>() - 8 * (REGISTERS - number as usize)
}

/// An instruction at `from` that goes to `to`.
pub(crate) fn jump(from: usize, to: usize) -> [u8; 5] {
    let [a, b, c, d] = (to.wrapping_sub(from + 5) as u32).to_le_bytes();
    [0xe9, a, b, c, d]
}

/// The labels of `continuations.s`, which says what each is.
pub(crate) mod switch {
    macro_rules! labels {
        ($($name:ident: $symbol:ident),*) => {$(
            #[inline]
            pub fn $name() -> usize {
                stub_address!($symbol)
            }
        )*};
    }

    labels!(
        run: grimsey_run,
        start: grimsey_start,
        barrier: grimsey_barrier,
        barrier_throw: grimsey_barrier_throw,
        thaw: grimsey_thaw,
        leave: grimsey_leave,
        give_way: grimsey_yield,
        restore: grimsey_restore
    );
}

/// Returns from an entry frame with an exception pending.
pub(crate) fn entry_throw() -> usize {
    stub_address!(grimsey_entry_throw)
}

pub(crate) fn helper(helper: Helper) -> usize {
    match helper {
        Helper::Step => stub_address!(grimsey_step),
        Helper::Interpret => interpreter_entry(),
        Helper::VirtualMiss => stub_address!(grimsey_virtual_miss),
        Helper::InterfaceMiss => stub_address!(grimsey_interface_miss),
        Helper::Subtype => stub_address!(grimsey_subtype),
        Helper::InterfaceCall => stub_address!(grimsey_interface_call),
        Helper::InterfaceSearch => stub_address!(grimsey_interface_search),
        Helper::Service => stub_address!(grimsey_service),
        Helper::PreservingService => stub_address!(grimsey_preserving_service),
        Helper::PreservingSubtype => stub_address!(grimsey_preserving_subtype),
        Helper::PreservingLock => stub_address!(grimsey_preserving_lock),
        Helper::PreservingUnlock => stub_address!(grimsey_preserving_unlock),
        Helper::Deoptimize => stub_address!(grimsey_deoptimize),
        Helper::TryLock => thread::try_lock as *const () as usize,
        Helper::TryUnlock => thread::try_unlock as *const () as usize,
    }
}

/// Where the return address is, if compiled code that is about to run `instruction` has no frame of its own.
pub(crate) fn return_slot_without_frame(instruction: [u8; 3], stack: usize) -> Option<usize> {
    const MOV_RBP_RSP: [u8; 3] = [0x48, 0x89, 0xe5];
    // With a frame, the stack pointer is aligned.
    if stack.is_multiple_of(16) { (instruction == MOV_RBP_RSP).then_some(stack + 8) } else { Some(stack) }
}
