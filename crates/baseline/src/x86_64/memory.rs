//! Fields, array elements and constants. A reference is an address over eight, so `[r * 8 + offset]` is a field.

use grimsey_bytecode::descriptor::Kind;
use grimsey_bytecode::{PrimReg, RefReg, Reg, SymbolId};
use grimsey_compiler::abi::{self, Helper};
use grimsey_compiler::layout::{self, class};
use grimsey_compiler::{Fact, MemoryOrder};

use super::emitter::{Cc, Emitter, R8, RAX, RCX, RDX, RSI};

pub const ARRAY_LENGTH: i32 = layout::ARRAY_LENGTH as i32;
pub const ARRAY_DATA: i32 = layout::ARRAY_DATA as i32;

/// `[base + (index << shift) + offset]`, of the first eight registers. With a base, the offset has one byte.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Option<u8>,
    pub index: u8,
    pub shift: u32,
    pub offset: i32,
}

impl Address {
    pub fn field(object: u8, offset: u32) -> Address {
        Address { base: None, index: object, shift: 3, offset: offset as i32 }
    }
}

impl Emitter<'_> {
    fn with_address(&mut self, opcode: &[u8], register: u8, address: Address) {
        let code = &mut self.asm.ops;
        for &byte in opcode {
            code.push(byte);
        }
        let scaled = (address.shift as u8) << 6 | address.index << 3;
        match address.base {
            Some(base) => code.extend([0x44 | register << 3, scaled | base, address.offset as u8]),
            None => {
                code.extend([0x04 | register << 3, scaled | 5]);
                code.extend(address.offset.to_le_bytes());
            }
        }
    }

    /// Loads into `rax`.
    pub fn read(&mut self, kind: Kind, address: Address) {
        let opcode: &[u8] = match kind {
            Kind::Boolean => &[0x0f, 0xb6],
            Kind::Byte => &[0x0f, 0xbe],
            Kind::Char => &[0x0f, 0xb7],
            Kind::Short => &[0x0f, 0xbf],
            Kind::Int | Kind::Float | Kind::Reference => &[0x8b],
            Kind::Long | Kind::Double => &[0x48, 0x8b],
        };
        self.with_address(opcode, RAX, address);
        self.in_rax = None;
    }

    /// Stores `rdx`, and marks no card.
    pub fn write(&mut self, kind: Kind, address: Address) {
        let opcode: &[u8] = match kind.size() {
            1 => &[0x88],
            2 => &[0x66, 0x89],
            4 => &[0x89],
            _ => &[0x48, 0x89],
        };
        self.with_address(opcode, RDX, address);
    }

    /// Marks the card of the address in `rcx`, which is already divided by `1 << shifted`.
    pub fn mark_card(&mut self, shifted: u32) {
        asm!(self; shr rcx, (abi::CARD_SHIFT - shifted) as i8; mov BYTE [rcx + abi::CARD_TABLE as i32], abi::CARD_DIRTY as i8);
    }

    /// x86-64 lets nothing overtake but a load that follows a store. So every load acquires, every store releases, and
    /// only `Volatile` needs an instruction: as a fence, and after a store.
    pub fn fence(&mut self, order: MemoryOrder) {
        if order == MemoryOrder::Volatile {
            // Cheaper than `mfence`, and as good for ordinary memory.
            asm!(self; lock add DWORD [rsp - 64], BYTE 0);
        }
    }

    pub fn load_constant(&mut self, dst: Reg, constant: SymbolId) {
        match self.fact(constant) {
            Fact::Bits(bits) => self.constant(dst, bits as i64),
            Fact::Object => {
                asm!(self; mov eax, [rip + 0]);
                self.refer_to_class_pool(constant);
                self.store(dst);
            }
            _ => self.step_unlinked(),
        }
    }

    /// Loads into `rax` the object, or for a static field its class.
    fn load_holder(&mut self, object: Option<RefReg>, field: SymbolId) {
        let Some(object) = object else {
            asm!(self; mov eax, [rip + 0]);
            self.refer_to_class_pool(field);
            self.in_rax = None;
            return;
        };
        self.load_object(RAX, object);
    }

    pub fn get_field(&mut self, kind: Kind, dst: Reg, object: Option<RefReg>, field: SymbolId) {
        let Fact::Field { offset, .. } = self.fact(field) else { return self.step_unlinked() };
        self.load_holder(object, field);
        self.read(kind, Address::field(RAX, offset));
        self.store(dst);
    }

    pub fn put_field(&mut self, kind: Kind, src: Reg, object: Option<RefReg>, field: SymbolId) {
        let Fact::Field { offset, order } = self.fact(field) else { return self.step_unlinked() };
        self.load(RDX, src);
        self.load_holder(object, field);
        self.write(kind, Address::field(RAX, offset));
        if kind == Kind::Reference {
            asm!(self; mov ecx, eax);
            self.mark_card(3);
        }
        self.fence(order);
    }

    pub fn array_length(&mut self, dst: PrimReg, array: RefReg) {
        self.load_object(RAX, array);
        self.read(Kind::Int, Address::field(RAX, ARRAY_LENGTH as u32));
        self.store(Reg::Prim(dst));
    }

    /// Checks the array and the index, which it leaves as an address in `rsi` and a number in `rcx`.
    fn element(&mut self, kind: Kind, array: RefReg, index: PrimReg) -> Address {
        self.load_sized(false, RCX, Reg::Prim(index));
        self.load_object(RSI, array);
        asm!(self; shl rsi, 3; cmp ecx, [BYTE rsi + ARRAY_LENGTH as i8]);
        self.throw_if(Cc::AboveOrEqual);
        Address { base: Some(RSI), index: RCX, shift: kind.size().ilog2(), offset: ARRAY_DATA }
    }

    pub fn array_get(&mut self, kind: Kind, dst: Reg, array: RefReg, index: PrimReg) {
        let address = self.element(kind, array, index);
        self.read(kind, address);
        self.store(dst);
    }

    pub fn array_put(&mut self, kind: Kind, src: Reg, array: RefReg, index: PrimReg) {
        let address = self.element(kind, array, index);
        if kind != Kind::Reference {
            self.load(RDX, src);
            return self.write(kind, address);
        }
        self.load(R8, src);
        self.in_rax = None;
        asm!(self; test r8d, r8d);
        let is_null = self.short(Some(Cc::Equal));
        asm!(self; mov edx, [rsi]; mov eax, [r8 * 8]; mov edx, [rdx * 8 + class::ELEMENT_CLASS as i32]; cmp edx, [rax * 8 + class::DISPLAY as i32]);
        let takes_any_object = self.short(Some(Cc::Equal));
        asm!(self; cmp eax, edx);
        let is_exact = self.short(Some(Cc::Equal));
        self.call_helper(Helper::Subtype);
        asm!(self; cmp edi, abi::IS_SUBTYPE as i32);
        self.step_if(Cc::NotEqual);
        for jump in [is_null, takes_any_object, is_exact] {
            self.land(jump);
        }
        asm!(self; lea rcx, [BYTE rsi + rcx * 4 + ARRAY_DATA as i8]; mov [rcx], r8d);
        self.mark_card(0);
    }
}
