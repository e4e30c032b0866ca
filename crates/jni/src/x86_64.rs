//! The System V calling convention of x86-64: calling a function of any type, and being a variadic one.

use std::arch::naked_asm;

use grimsey_bytecode::descriptor::Kind;

/// The address of a function, for a table.
macro_rules! address {
    ($function:expr) => {
        $function as *const () as usize
    };
}

/// `EM_X86_64`.
pub const ELF_MACHINE: u16 = 62;
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

/// `rax` and `xmm0`, so that one function can stand for a C function with any scalar result. As the last parameter it
/// likewise takes any scalar, in the next register of either bank.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Returned {
    integer: u64,
    float: f64,
}

impl Returned {
    pub fn new(bits: u64) -> Returned {
        Returned { integer: bits, float: f64::from_bits(bits) }
    }

    pub fn bits(self, kind: Kind) -> u64 {
        if is_float(kind) { self.float.to_bits() } else { self.integer }
    }
}

/// The arguments of a call to C.
#[derive(Default)]
pub struct Outgoing {
    registers: [u64; INTEGER_REGISTERS + FLOAT_REGISTERS],
    integers: usize,
    floats: usize,
    stack: Vec<u64>,
}

impl Outgoing {
    #[inline]
    pub fn push(&mut self, kind: Kind, bits: u64) {
        if is_float(kind) && self.floats < FLOAT_REGISTERS {
            self.registers[INTEGER_REGISTERS + self.floats] = bits;
            self.floats += 1;
        } else if !is_float(kind) && self.integers < INTEGER_REGISTERS {
            self.registers[self.integers] = bits;
            self.integers += 1;
        } else {
            self.stack.push(bits);
        }
    }

    /// # Safety
    /// `function` is a C function that takes these arguments.
    #[inline]
    pub unsafe fn call(&self, function: usize) -> Returned {
        // SAFETY: the pointers are to this value's own arrays.
        unsafe { call_with(function, self.registers.as_ptr(), self.stack.as_ptr(), self.stack.len()) }
    }
}

#[unsafe(naked)]
unsafe extern "C" fn call_with(function: usize, registers: *const u64, stack: *const u64, count: usize) -> Returned {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov r10, rsi",
        "lea rax, [rcx * 8]",
        "sub rsp, rax",
        "and rsp, -16",
        "jrcxz 3f",
        "2:",
        "mov rax, [rdx + rcx * 8 - 8]",
        "mov [rsp + rcx * 8 - 8], rax",
        "dec rcx",
        "jnz 2b",
        "3:",
        "mov rdi, [r10]",
        "mov rsi, [r10 + 8]",
        "mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]",
        "mov r8, [r10 + 32]",
        "mov r9, [r10 + 40]",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movq xmm\\n, qword ptr [r10 + 48 + 8 * \\n]",
        ".endr",
        "mov eax, 8",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
    )
}

/// What a `va_list` parameter points to.
#[derive(Clone)]
#[repr(C)]
pub struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    saved_registers: *const u8,
}

impl VaList {
    /// The bits of the next argument, with a `float` narrowed again.
    ///
    /// # Safety
    /// There is one, of this kind.
    pub unsafe fn next(&mut self, kind: Kind) -> u64 {
        let (offset, step, end) = if is_float(kind) {
            (&mut self.float_offset, 16, 8 * INTEGER_REGISTERS + 16 * FLOAT_REGISTERS)
        } else {
            (&mut self.integer_offset, 8, 8 * INTEGER_REGISTERS)
        };
        let place = if (*offset as usize) < end {
            *offset += step;
            self.saved_registers.wrapping_add((*offset - step) as usize).cast()
        } else {
            self.stack = self.stack.wrapping_add(1);
            self.stack.wrapping_sub(1)
        };
        // SAFETY: that is where the convention has put the argument.
        let bits = unsafe { place.read() };
        if kind == Kind::Float { (f64::from_bits(bits) as f32).to_bits().into() } else { bits }
    }
}

/// Defines a variadic function with some named integer parameters, which passes them and a `va_list` to `$target`.
macro_rules! variadic {
    ($name:ident, 1, $target:path) => { variadic!($name, 1, $target, "rsi"); };
    ($name:ident, 2, $target:path) => { variadic!($name, 2, $target, "rdx"); };
    ($name:ident, 3, $target:path) => { variadic!($name, 3, $target, "rcx"); };
    ($name:ident, 4, $target:path) => { variadic!($name, 4, $target, "r8"); };
    ($name:ident, $named:literal, $target:path, $list_register:literal) => {
        #[unsafe(naked)]
        pub unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                ".cfi_startproc",
                // 176 bytes of saved registers, and then the list.
                "sub rsp, 200",
                ".cfi_adjust_cfa_offset 200",
                "mov [rsp + 8], rsi",
                "mov [rsp + 16], rdx",
                "mov [rsp + 24], rcx",
                "mov [rsp + 32], r8",
                "mov [rsp + 40], r9",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
                "movups [rsp + 48 + 16 * \\n], xmm\\n",
                ".endr",
                "mov dword ptr [rsp + 176], {integer_offset}",
                "mov dword ptr [rsp + 180], 48",
                "lea rax, [rsp + 208]",
                "mov [rsp + 184], rax",
                "mov [rsp + 192], rsp",
                concat!("lea ", $list_register, ", [rsp + 176]"),
                "call {target}",
                "add rsp, 200",
                ".cfi_adjust_cfa_offset -200",
                "ret",
                ".cfi_endproc",
                integer_offset = const 8 * $named,
                target = sym $target,
            )
        }
    };
}

/// Defines `$name(number)`: the address of a function that ignores its arguments and calls `$target(number)`.
macro_rules! numbered_stubs {
    ($name:ident, $target:path) => {
        fn $name(number: u8) -> usize {
            const STUB_SIZE: usize = 10;

            #[unsafe(naked)]
            unsafe extern "C" fn stubs() {
                std::arch::naked_asm!(
                    "2:",
                    ".rept 256",
                    // `mov edi, imm32` and `jmp rel32`, as bytes so that every stub has the same size.
                    ".byte 0xbf",
                    ".long (. - 1 - 2b) / {size}",
                    ".byte 0xe9",
                    ".long 3f - . - 4",
                    ".endr",
                    "3:",
                    "jmp {target}",
                    size = const STUB_SIZE,
                    target = sym $target,
                )
            }
            address!(stubs) + STUB_SIZE * usize::from(number)
        }
    };
}
