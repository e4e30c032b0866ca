//! The registers of a thread that a signal has interrupted.

use libc::{REG_RBP, REG_RIP, REG_RSP, c_int};

/// The third parameter of a handler that was installed with `SA_SIGINFO`. The thread goes on with what is in it.
#[repr(transparent)]
pub struct Context(libc::ucontext_t);

impl Context {
    pub fn pc(&self) -> usize {
        self.get(REG_RIP)
    }

    pub fn stack_pointer(&self) -> usize {
        self.get(REG_RSP)
    }

    pub fn frame_pointer(&self) -> usize {
        self.get(REG_RBP)
    }

    pub fn set_pc(&mut self, pc: usize) {
        self.set(REG_RIP, pc);
    }

    pub fn set_stack_pointer(&mut self, address: usize) {
        self.set(REG_RSP, address);
    }

    /// Zeroes a general register, numbered as instructions encode it.
    pub fn clear_register(&mut self, number: usize) {
        use libc::*;
        const BY_ENCODING: [c_int; 16] = [
            REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI, REG_R8, REG_R9, REG_R10, REG_R11,
            REG_R12, REG_R13, REG_R14, REG_R15,
        ];
        self.set(BY_ENCODING[number], 0);
    }

    fn get(&self, register: c_int) -> usize {
        self.0.uc_mcontext.gregs[register as usize] as usize
    }

    fn set(&mut self, register: c_int, value: usize) {
        self.0.uc_mcontext.gregs[register as usize] = value as i64;
    }
}
