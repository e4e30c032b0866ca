//! Allocation, type tests and monitors.

use grimsey_bytecode::{PrimReg, RefReg, Reg, SymbolId};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::{Fact, layout};

use super::emitter::{Cc, Emitter, RAX, RCX, RDX, RSI, Short};
use super::memory::{ARRAY_DATA, ARRAY_LENGTH};

impl Emitter<'_> {
    pub fn new_object(&mut self, dst: RefReg, class: SymbolId) {
        let Fact::Instantiable { size } = self.fact(class) else { return self.step_unlinked() };
        asm!(self; mov rax, [BYTE r15 + abi::TLAB_TOP as i8]; lea rcx, [rax + size as i32]);
        self.claim(class);
        self.finish_allocation(dst);
    }

    pub fn new_array(&mut self, dst: RefReg, length: PrimReg, class: SymbolId) {
        let Fact::Class { element: Some(kind), .. } = self.fact(class) else { return self.step_unlinked() };
        // A negative length reads as one that no buffer has room for.
        self.load_sized(false, RDX, Reg::Prim(length));
        asm!(self; mov rax, [BYTE r15 + abi::TLAB_TOP as i8]; imul rcx, rdx, BYTE kind.size() as i8);
        asm!(self; lea rcx, [BYTE rax + rcx + ARRAY_DATA as i8 + 7]; and rcx, BYTE -8);
        self.claim(class);
        asm!(self; mov [BYTE rax + ARRAY_LENGTH as i8], edx);
        self.finish_allocation(dst);
    }

    /// Takes the part of the TLAB from `rax` up to `rcx`, which is zero already, and gives it its class.
    fn claim(&mut self, class: SymbolId) {
        asm!(self; cmp rcx, [BYTE r15 + abi::TLAB_END as i8]);
        self.step_if(Cc::Above);
        asm!(self; mov [BYTE r15 + abi::TLAB_TOP as i8], rcx; mov ecx, [rip + 0]);
        self.refer_to_class_pool(class);
        asm!(self; mov [rax], ecx);
    }

    fn finish_allocation(&mut self, dst: RefReg) {
        asm!(self; shr rax, 3);
        self.store(Reg::Ref(dst));
        self.non_null.set(dst, true);
    }

    /// Loads the object into `rax`, and jumps with zero there if it is null.
    fn skip_if_null(&mut self, object: RefReg) -> Short {
        self.load(RAX, Reg::Ref(object));
        asm!(self; test eax, eax);
        self.short(Some(Cc::Equal))
    }

    /// Sets the zero flag if the object in `rax` is an instance of `class`. Returns false if that is not linked.
    fn test_type(&mut self, class: SymbolId) -> bool {
        let Fact::Class { display_offset, is_leaf, .. } = self.fact(class) else { return false };
        asm!(self; mov ecx, [rax * 8]);
        if !is_leaf && let Some(offset) = display_offset {
            asm!(self; mov ecx, [rcx * 8 + offset as i32]);
        }
        if is_leaf || display_offset.is_some() {
            asm!(self; cmp ecx, [rip + 0]);
            self.refer_to_class_pool(class);
            return true;
        }
        asm!(self; mov eax, ecx; mov edx, [rip + 0]);
        self.refer_to_class_pool(class);
        self.call_helper(Helper::Subtype);
        self.in_rax = None;
        asm!(self; test edi, edi);
        self.step_if(Cc::Equal);
        asm!(self; cmp edi, abi::IS_SUBTYPE as i32);
        true
    }

    pub fn check_cast(&mut self, object: RefReg, class: SymbolId) {
        let is_null = self.skip_if_null(object);
        if self.test_type(class) {
            self.throw_if(Cc::NotEqual)
        } else {
            self.step_unlinked()
        }
        self.land(is_null);
    }

    pub fn instance_of(&mut self, dst: PrimReg, object: RefReg, class: SymbolId) {
        let is_null = self.skip_if_null(object);
        if self.test_type(class) {
            asm!(self; sete al; movzx eax, al);
        } else {
            self.step_unlinked();
            self.load(RAX, Reg::Prim(dst));
        }
        self.land(is_null);
        self.store(Reg::Prim(dst));
    }

    pub fn monitor(&mut self, object: RefReg, enters: bool) {
        self.load_object(RSI, object);
        asm!(self; xor eax, eax; mov ecx, [BYTE r15 + abi::LOCK_ID as i8]);
        // A locked instruction is dear even when it fails, as it would on each re-entry.
        asm!(self; cmp [rsi * 8 + layout::LOCK as i32], Rd(if enters { RAX } else { RCX }));
        let is_unusual = self.short(Some(Cc::NotEqual));
        let mut has_changed = None;
        if enters {
            asm!(self; lock cmpxchg [rsi * 8 + layout::LOCK as i32], ecx);
            has_changed = Some(self.short(Some(Cc::NotEqual)));
        } else {
            asm!(self; mov [rsi * 8 + layout::LOCK as i32], eax);
        }
        asm!(self; add DWORD [BYTE r15 + abi::LOCKS_HELD as i8], BYTE if enters { 1 } else { -1 });
        let done = self.short(None);
        self.land(is_unusual);
        if let Some(has_changed) = has_changed {
            self.land(has_changed);
        }
        asm!(self; mov rdi, r15);
        self.call_helper(if enters { Helper::TryLock } else { Helper::TryUnlock });
        asm!(self; test al, al);
        self.step_if(Cc::Equal);
        self.land(done);
        self.forget_registers();
    }
}
