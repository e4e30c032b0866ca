//! C functions of any type, by the System V convention, whose arguments and results Rust reads and writes.

use std::arch::naked_asm;

use dynasmrt::{DynasmApi, SimpleAssembler};

use crate::foreign::{Storage, Upcall};

/// The words of a [`Frame`]. It starts with the integer registers, each at its number.
const VECTORS: u16 = 10;
const BUFFER: u16 = 18;
const BUFFER_ADDRESS: u16 = 22;
const CONTROL: u16 = 23;
const SIZE: u16 = 24;
/// After the frame pointer and the return address.
const STACK: u16 = SIZE + 2;

/// `mxcsr` as Java needs it: rounding to nearest, with no traps and no flushing to zero.
const JAVA_CONTROL: u32 = 0x1f80;
const STATUS_FLAGS: u32 = 0x3f;

/// The saved registers of a call from C, with its stack above them.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Frame(*mut u64);

impl Frame {
    pub fn word_of(storage: Storage) -> u16 {
        match storage {
            Storage::Integer(register) => register.into(),
            Storage::Vector(register) => VECTORS + u16::from(register),
            Storage::Stack(offset) => STACK + offset / 8,
            Storage::ReturnBuffer => BUFFER_ADDRESS,
            Storage::Target | Storage::CapturedState => unreachable!("only a downcall has these"),
        }
    }

    #[inline]
    pub fn get(self, word: u16) -> u64 {
        // SAFETY: the word is `enter`'s own, or an argument that C has passed.
        unsafe { self.0.add(word.into()).read() }
    }

    #[inline]
    fn set(self, storage: Storage, bits: u64) {
        // SAFETY: a register's word is `enter`'s own.
        unsafe { self.0.add(Frame::word_of(storage).into()).write(bits) }
    }

    #[inline]
    pub fn return_scalar(self, bits: u64) {
        self.set(Storage::Integer(0), bits);
        self.set(Storage::Vector(0), bits);
    }

    /// Returns what Java has put in the return buffer.
    pub fn return_buffer(self, [first, second]: [Storage; 2]) {
        self.set(first, self.get(BUFFER));
        self.set(second, self.get(BUFFER + first.buffer_size() / 8));
    }
}

/// A function that calls `call` with the word at `binding`.
pub fn stub(binding: usize, call: extern "C" fn(*const Upcall, Frame)) -> Vec<u8> {
    let mut code = SimpleAssembler::new();
    asm!(code
        ; mov r10, QWORD binding as i64
        ; mov r11, QWORD call as usize as i64
        ; mov rax, QWORD enter as *const () as i64
        ; jmp rax
    );
    code.finalize()
}

#[unsafe(naked)]
unsafe extern "C" fn enter() {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, 8 * {size}",
        "mov [rsp + 8 * 1], rcx",
        "mov [rsp + 8 * 2], rdx",
        "mov [rsp + 8 * 6], rsi",
        "mov [rsp + 8 * 7], rdi",
        "mov [rsp + 8 * 8], r8",
        "mov [rsp + 8 * 9], r9",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq qword ptr [rsp + 8 * {vectors} + 8 * \\n], xmm\\n",
        ".endr",
        "lea rax, [rsp + 8 * {buffer}]",
        "mov [rsp + 8 * {buffer_address}], rax",
        "mov rdi, [r10]",
        "mov rsi, rsp",
        // Setting `mxcsr` is slow, and C has seldom changed it.
        "stmxcsr dword ptr [rsp + 8 * {control}]",
        "mov eax, [rsp + 8 * {control}]",
        "or eax, {flags}",
        "cmp eax, {java_control} | {flags}",
        "jne 3f",
        "call r11",
        "2:",
        "mov rax, [rsp]",
        "mov rdx, [rsp + 8 * 2]",
        "movq xmm0, qword ptr [rsp + 8 * {vectors}]",
        "movq xmm1, qword ptr [rsp + 8 * {vectors} + 8]",
        ".cfi_remember_state",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_restore_state",
        "3:",
        "mov dword ptr [rsp + 8 * {control} + 4], {java_control}",
        "ldmxcsr dword ptr [rsp + 8 * {control} + 4]",
        "call r11",
        "ldmxcsr dword ptr [rsp + 8 * {control}]",
        "jmp 2b",
        ".cfi_endproc",
        size = const SIZE,
        vectors = const VECTORS,
        buffer = const BUFFER,
        buffer_address = const BUFFER_ADDRESS,
        control = const CONTROL,
        java_control = const JAVA_CONTROL,
        flags = const STATUS_FLAGS,
    )
}
