//! Prologues, returns and calls.

use grimsey_bytecode::{Operands, Reg, SymbolId};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{Dispatch, Fact, MemoryOrder, RoutineId, SiteKind};

use super::emitter::{Cc, Emitter, R8, R9, RAX, RCX, RDX, RSI, SlowPath};

const ARGUMENT_REGISTERS: [u8; abi::REGISTER_ARGUMENTS] = [RSI, RDX, RCX, R8, R9];
/// With a frame up to this size, the stack pointer stays inside the stack's reserve even before it is checked.
const SMALL_FRAME: i32 = 4096;

fn buffered(position: usize) -> i32 {
    abi::ARGUMENTS + 8 * position as i32
}

impl Emitter<'_> {
    pub fn prologue(&mut self) {
        let size = abi::frame_size(self.body);
        asm!(self; push rbp; mov rbp, rsp);
        match i8::try_from(size) {
            Ok(short) => asm!(self; sub rsp, BYTE short; cmp rsp, [BYTE r15 + abi::POLL as i8]),
            Err(_) if size <= SMALL_FRAME => asm!(self; sub rsp, size; cmp rsp, [BYTE r15 + abi::POLL as i8]),
            Err(_) => asm!(self; lea rax, [rsp - size]; cmp rax, [BYTE r15 + abi::POLL as i8]; cmovae rsp, rax),
        }
        self.abandon_prologue_if(Cc::Below);
        for (position, &reg) in self.body.parameters.iter().enumerate() {
            let register = ARGUMENT_REGISTERS.get(position).copied().unwrap_or_else(|| {
                asm!(self; mov rax, [r15 + buffered(position)]);
                RAX
            });
            self.with_frame(true, &[0x89], register, reg);
        }
    }

    pub fn epilogue(&mut self, value: Option<Reg>) {
        if self.freezes_fields {
            self.fence(MemoryOrder::Release);
        }
        if let Some(value) = value {
            self.load(RAX, value);
        }
        asm!(self; leave; ret);
    }

    pub fn invoke(&mut self, dst: Option<Reg>, callee: SymbolId, arguments: Operands) {
        let Fact::Call { dispatch, has_appendix, intrinsic, routine } = self.fact(callee) else {
            return self.step_unlinked();
        };
        let arguments = self.body.operands(arguments);
        let receiver = match arguments.first() {
            Some(&Reg::Ref(receiver)) if dispatch != Dispatch::Static => Some(receiver),
            _ => None,
        };
        if let Some(intrinsic) = intrinsic {
            if let Some(receiver) = receiver
                && !self.non_null.contains(receiver)
            {
                self.load_object(RAX, receiver);
            }
            return self.intrinsic(intrinsic, dst, arguments);
        }
        for (position, &reg) in arguments.iter().enumerate() {
            self.pass(position, |e, register| e.load(register, reg));
        }
        if has_appendix {
            self.pass(arguments.len(), |e, register| {
                asm!(e; mov Rd(register), [rip + 0]);
                e.refer_to_class_pool(callee);
            });
        }
        if let Some(receiver) = receiver {
            self.check_null(RSI, receiver);
        }
        if let Some(routine) = routine {
            return self.call_routine(routine, dst);
        }
        match dispatch {
            Dispatch::Static | Dispatch::Direct => {
                asm!(self; mov edi, [rip + 0]);
                self.refer_to_literal_pool(callee);
            }
            Dispatch::Virtual(_) => self.predict(Helper::VirtualMiss),
            Dispatch::Interface => self.predict(Helper::InterfaceMiss),
        }
        asm!(self; call QWORD [rdi]);
        self.site(SiteKind::Call);
        self.forget_registers();
        if let Some(dst) = dst {
            self.store(dst);
        }
    }

    /// The arguments are in place. If the routine declines, the interpreter makes the call.
    fn call_routine(&mut self, id: RoutineId, dst: Option<Reg>) {
        asm!(self; mov rdi, r15; call QWORD [r15 + id.offset()]);
        self.forget_registers();
        if id.routine().can_decline {
            asm!(self; test rdx, rdx);
            self.step_if(Cc::NotEqual);
        }
        if let Some(dst) = dst {
            self.store(dst);
        }
    }

    fn pass(&mut self, position: usize, load: impl FnOnce(&mut Self, u8)) {
        const R10: u8 = 10;
        load(self, ARGUMENT_REGISTERS.get(position).copied().unwrap_or(R10));
        if position >= ARGUMENT_REGISTERS.len() {
            asm!(self; mov [r15 + buffered(position)], r10);
        }
    }

    /// Puts the callee in `rdi`. The cell is loaded once, so its class and its method belong together.
    fn predict(&mut self, miss: Helper) {
        let cell = self.new_cell();
        asm!(self; mov rdi, [rip + 0]);
        self.refer_to(cell);
        asm!(self; cmp edi, [rsi * 8]);
        let missed = self.near(Some(Cc::NotEqual));
        asm!(self; shr rdi, 32);
        self.come_back_from(missed, SlowPath::Miss(miss, cell));
    }
}
