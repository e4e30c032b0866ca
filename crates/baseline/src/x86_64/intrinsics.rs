//! Calls that become a few instructions.

use grimsey_bytecode::Reg;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::{Access, Intrinsic, MemoryOrder, abi, layout};

use super::emitter::{Cc, Emitter, RAX, RCX, RDX, RSI};
use super::memory::Address;

impl Emitter<'_> {
    /// The receiver, if there is one, has been checked.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, dst: Option<Reg>, arguments: &[Reg]) {
        match intrinsic {
            Intrinsic::Empty => return,
            Intrinsic::Construct => {
                self.load(RCX, arguments[0]);
                asm!(self; mov ecx, [rcx * 8]; cmp BYTE [rcx * 8 + layout::class::HAS_FINALIZER as i32], 0);
                return self.step_if(Cc::NotEqual);
            }
            Intrinsic::Fence(order) => return self.fence(order),
            Intrinsic::Getter { kind, offset, .. } => {
                self.load(RAX, arguments[0]);
                self.read(kind, Address::field(RAX, offset));
            }
            Intrinsic::GetClass => {
                self.load(RAX, arguments[0]);
                self.read(Kind::Reference, Address::field(RAX, layout::CLASS as u32));
            }
            Intrinsic::Identity => self.load(RAX, arguments[0]),
            Intrinsic::Thread(slot) => asm!(self; mov eax, [r15 + abi::thread_slot(slot)]),
            Intrinsic::Sqrt => {
                self.load_xmm0(arguments[0]);
                asm!(self; sqrtsd xmm0, xmm0);
                self.in_xmm0 = None;
                if let Some(dst) = dst {
                    self.store_xmm0(dst);
                }
                return;
            }
            Intrinsic::Min { wide } | Intrinsic::Max { wide } => {
                self.load_pair(arguments);
                self.widen(wide);
                asm!(self; cmp eax, ecx);
                if matches!(intrinsic, Intrinsic::Min { .. }) {
                    asm!(self; cmovg rax, rcx)
                } else {
                    asm!(self; cmovl rax, rcx)
                }
            }
            Intrinsic::RotateLeft { wide } | Intrinsic::RotateRight { wide } => {
                self.load_pair(arguments);
                self.widen(wide);
                if matches!(intrinsic, Intrinsic::RotateLeft { .. }) {
                    asm!(self; rol eax, cl)
                } else {
                    asm!(self; ror eax, cl)
                }
            }
            Intrinsic::MultiplyHigh => {
                self.load_pair(arguments);
                asm!(self; imul rcx; mov rax, rdx);
            }
            // Not every x86-64 has `lzcnt` and `tzcnt`.
            Intrinsic::LeadingZeros { wide } => {
                self.load(RAX, arguments[0]);
                self.widen(wide);
                asm!(self; bsr ecx, eax; mov edx, -1; cmovz ecx, edx; mov eax, if wide { 63 } else { 31 }; sub eax, ecx);
            }
            Intrinsic::TrailingZeros { wide } => {
                self.load(RAX, arguments[0]);
                self.widen(wide);
                asm!(self; bsf eax, eax; mov edx, if wide { 64 } else { 32 }; cmovz eax, edx);
            }
            Intrinsic::Unsafe { access, kind, order } => self.unsafe_access(access, kind, order, &arguments[1..]),
        }
        self.in_rax = None;
        if let Some(dst) = dst {
            self.store(dst);
        }
    }

    fn load_pair(&mut self, arguments: &[Reg]) {
        self.load(RCX, arguments[1]);
        self.load(RAX, arguments[0]);
    }

    /// The arguments are an object, which adds nothing to the address if it is null, an offset, and the values.
    fn unsafe_access(&mut self, access: Access, kind: Kind, order: MemoryOrder, arguments: &[Reg]) {
        self.load(RSI, arguments[0]);
        self.load(RCX, arguments[1]);
        let address = Address { base: Some(RCX), index: RSI, shift: 3, offset: 0 };
        match access {
            Access::Get if kind == Kind::Boolean => {
                return asm!(self; xor eax, eax; cmp BYTE [rcx + rsi * 8], al; setne al);
            }
            Access::Get => return self.read(kind, address),
            Access::Put => {
                self.load(RDX, arguments[2]);
                self.write(kind, address);
            }
            Access::GetAndAdd | Access::GetAndSet => {
                self.load(RAX, arguments[2]);
                match (access, kind.size()) {
                    (Access::GetAndAdd, 8) => asm!(self; lock xadd [rcx + rsi * 8], rax),
                    (Access::GetAndAdd, _) => asm!(self; lock xadd [rcx + rsi * 8], eax),
                    (_, 8) => asm!(self; xchg [rcx + rsi * 8], rax),
                    _ => asm!(self; xchg [rcx + rsi * 8], eax),
                }
            }
            Access::CompareAndSet | Access::CompareAndExchange => {
                self.load(RDX, arguments[3]);
                self.load(RAX, arguments[2]);
                if kind.size() == 8 {
                    asm!(self; lock cmpxchg [rcx + rsi * 8], rdx)
                } else {
                    asm!(self; lock cmpxchg [rcx + rsi * 8], edx)
                }
                if access == Access::CompareAndSet {
                    asm!(self; sete al; movzx eax, al);
                }
            }
        }
        if kind == Kind::Reference {
            asm!(self; lea rcx, [rcx + rsi * 8]);
            self.mark_card(0);
        }
        // A locked instruction is a fence already.
        if access == Access::Put {
            self.fence(order);
        }
    }
}
