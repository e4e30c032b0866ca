//! Getting out of Rust or C code that has met a bus error in memory of the program's, such as a file that it has mapped.

use std::arch::global_asm;
use std::cell::Cell;

use crate::thread::ThreadState;

global_asm!(
    r"
    .text
    .p2align 4
    .globl grimsey_try_access, grimsey_access_failed
    .hidden grimsey_try_access, grimsey_access_failed
    .type grimsey_try_access, @function
grimsey_try_access:
    .irp register, rbp, rbx, r12, r13, r14, r15, rdx
    push \register
    .endr
    mov [rdx], rsp
    call rsi
grimsey_access_failed:
    .irp register, rdx, r15, r14, r13, r12, rbx, rbp
    pop \register
    .endr
    mov qword ptr [rdx], 0
    ret
    "
);

unsafe extern "C" {
    /// Calls `work(data)`. Meanwhile `recovery` holds the stack pointer with which a signal handler can abandon it.
    fn grimsey_try_access(data: *mut u8, work: unsafe extern "C" fn(*mut u8), recovery: *mut usize);
    fn grimsey_access_failed();
}

impl ThreadState {
    /// Runs `work` on the calling thread, whose state this is. `None` if it has met a bus error. It is then abandoned
    /// where it was, so it must hold no lock and own nothing.
    #[inline]
    pub fn try_access<T: Copy, F: FnOnce() -> T + Copy>(&self, work: F) -> Option<T> {
        unsafe extern "C" fn run<T: Copy, F: FnOnce() -> T + Copy>(data: *mut u8) {
            // SAFETY: it is the pair below, which outlives the call.
            let (work, result) = unsafe { &*data.cast::<(F, Cell<Option<T>>)>() };
            result.set(Some(work()));
        }
        let call = (work, Cell::new(None));
        // SAFETY: the stub keeps the C convention on both ways out, and the frames that it drops have no destructors.
        unsafe { grimsey_try_access((&raw const call).cast_mut().cast(), run::<T, F>, self.recovery.as_ptr()) };
        call.1.get()
    }

    /// For the handler of a bus error on this thread: the pc and the stack pointer at which to go on, inside
    /// [`try_access`](Self::try_access).
    pub fn way_out_of_access(&self) -> Option<(usize, usize)> {
        let stack = Some(self.recovery.get()).filter(|&stack| stack != 0)?;
        Some((grimsey_access_failed as *const () as usize, stack))
    }
}
