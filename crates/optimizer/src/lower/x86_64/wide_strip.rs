//! The loop of a strip in AVX-512, for one whose lanes are all of one size.
//!
//! A vector that lies across two cache lines takes twice as long. So a first turn under a mask goes as far as the next line of what
//! is stored, and a last one does what is left. Every node has a register of its own.

use super::link::{LOOP_ALIGNMENT, nops};
use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler};
use foldhash::HashMap;
use grimsey_bytecode::descriptor::Kind;
use grimsey_compiler::abi;

use super::strip::{POINTERS, Strip, operation};
use crate::ir::*;

const SIZE: usize = 2 * VECTOR_SIZE;
/// The registers from this one on are for the steps of one operation.
const TEMPORARY: u8 = 30;
/// Mask registers: the lanes of the current turn, and the result of a comparison.
const TURN: u8 = 1;
const COMPARED: u8 = 2;

/// An opcode's map, its prefix and its last byte.
#[derive(Clone, Copy)]
struct Code(u8, u8, u8);

const NO_PREFIX: u8 = 0;
const P66: u8 = 1;
const PF3: u8 = 2;
const LOAD: Code = Code(1, PF3, 0x6f);
const STORE: Code = Code(1, PF3, 0x7f);
const AND: Code = Code(1, P66, 0xdb);
const OR: Code = Code(1, P66, 0xeb);

#[derive(Clone, Copy)]
enum Operand {
    Register(u8),
    /// The elements from `rax` on, beyond this general register.
    Stream(u8),
    /// From `r15`.
    Slot(i32),
}

struct Assembler<'g> {
    graph: &'g Graph,
    code: VecAssembler<X64Relocation>,
    nodes: &'g [Value],
    /// Of a lane.
    size: usize,
    pointers: HashMap<Value, u8>,
}

impl Strip {
    /// `None` unless it has only what this loop can do.
    pub fn assemble_wide(graph: &Graph, nodes: &[Value], lanes: u8, descends: bool) -> Option<Strip> {
        let size = VECTOR_SIZE / usize::from(lanes);
        let accesses: Vec<Value> =
            nodes.iter().copied().filter(|&it| operation(graph, it).element().is_some()).collect();
        let fits = |&value: &Value| {
            let (op, lane) = (operation(graph, value), graph[value].lane());
            op != InLanes::Ramp && lane.size() == size && op.element().is_none_or(|element| element.size() == size)
        };
        if size < 4 || nodes.len() > TEMPORARY.into() || accesses.len() > POINTERS.len() || !nodes.iter().all(fits) {
            return None;
        }
        let leading = accesses.iter().find(|&&access| graph[access].ty == Ty::Void).or(accesses.first())?;
        let slots: HashMap<Value, i32> = nodes.iter().copied().zip((abi::ARGUMENTS..).step_by(SIZE)).collect();
        let pointers: HashMap<Value, u8> = accesses.iter().copied().zip(POINTERS).collect();
        let (leading, lanes) = (pointers[leading], (SIZE / size) as i32);
        let mut this = Assembler { graph, code: VecAssembler::new(0), nodes, size, pointers };
        for &value in nodes {
            match this.pointers.get(&value) {
                Some(&pointer) => asm!(this; mov Rq(pointer), [r15 + slots[&value]]),
                None if operation(graph, value).is_lasting() => {
                    let broadcast = Code(2, P66, if size == 4 { 0x58 } else { 0x59 });
                    this.encode(broadcast, 0, [this.register(value), 0], Operand::Slot(slots[&value]));
                }
                None => {}
            }
        }
        // There are at least sixteen turns. `r11` gets those as far as the line's end, and `rax` is the lowest lane's element.
        asm!(this; mov r11d, Rd(leading));
        if !descends {
            asm!(this; not r11d);
        }
        asm!(this; and r11d, SIZE as i32 - 1; shr r11d, size.ilog2() as i8; inc r11d);
        this.set_mask(lanes, descends);
        let (first, step) = if descends { (1 - lanes, -lanes) } else { (0, lanes) };
        asm!(this; mov rax, first);
        this.turn(TURN)?;
        // From here on `rdi` counts the turns that are left beyond one vector.
        if descends {
            asm!(this; sub rax, r11)
        } else {
            asm!(this; add rax, r11)
        }
        asm!(this; sub rdi, r11; sub rdi, lanes; jl >last);
        let offset = this.code.offset().0;
        this.code.extend(nops(offset.next_multiple_of(LOOP_ALIGNMENT) - offset));
        asm!(this; again:);
        this.turn(0)?;
        asm!(this; add rax, step; sub rdi, lanes; jge <again; last:; lea r11, [rdi + lanes]; mov rdi, rax);
        this.set_mask(lanes, descends);
        asm!(this; mov rax, rdi);
        this.turn(TURN)?;
        for &value in nodes.iter().filter(|&&value| operation(graph, value) == InLanes::Carried) {
            this.encode(STORE, 0, [this.register(value), 0], Operand::Slot(slots[&value]));
        }
        asm!(this; vzeroupper);
        let code = this.code.finalize().expect("its labels are defined");
        // A jump goes past the loop's start, so the code is aligned as a whole.
        Some(Strip { code, loop_start: 0, lanes: lanes as u8, descends, slots, buffer_size: nodes.len() * SIZE })
    }
}

impl Assembler<'_> {
    fn register(&self, value: Value) -> u8 {
        self.nodes.iter().position(|&node| node == value).expect("an operand is of the same strip") as u8
    }

    /// For the lanes of the next `r11` turns. It changes `rax`.
    fn set_mask(&mut self, lanes: i32, descends: bool) {
        if descends {
            asm!(self; mov eax, -1 << lanes; sarx eax, eax, r11d; and eax, (1 << lanes) - 1);
        } else {
            asm!(self; xor eax, eax; bts eax, r11d; dec eax);
        }
        // kmovw k1, eax
        self.code.extend([0xc5, 0xf8, 0x92, 0xc0 | TURN << 3]);
    }

    /// Lanes outside the mask keep what they have, and touch no memory.
    fn encode(&mut self, Code(map, prefix, opcode): Code, mask: u8, [first, second]: [u8; 2], last: Operand) {
        let (high, is_wide) = match last {
            Operand::Register(number) | Operand::Stream(number) => (number >> 3, self.size == 8),
            Operand::Slot(_) => (1, self.size == 8),
        };
        let extensions = (first & 8) << 4 | high << 5 | first & 16;
        let middle = u8::from(is_wide) << 7 | (!second & 15) << 3 | 4 | prefix;
        self.code.extend([0x62, !extensions & 0xf0 | map, middle, 0x40 | (!second & 16) >> 1 | mask, opcode]);
        let field = (first & 7) << 3;
        match last {
            Operand::Register(number) => self.code.push(0xc0 | field | number & 7),
            Operand::Stream(pointer) => self.code.extend([field | 4, (self.size.ilog2() as u8) << 6 | pointer & 7]),
            Operand::Slot(offset) => {
                self.code.push(0x80 | field | 7);
                self.code.push_i32(offset);
            }
        }
    }

    fn compute(&mut self, code: Code, [to, x, y]: [u8; 3]) {
        self.encode(code, 0, [to, x], Operand::Register(y));
    }

    fn floating(&self, opcode: u8) -> Code {
        Code(1, if self.size == 8 { P66 } else { NO_PREFIX }, opcode)
    }

    fn turn(&mut self, mask: u8) -> Option<()> {
        let graph = self.graph;
        for &value in self.nodes {
            let vectors: Values = graph[value].args.iter().copied().filter(|&it| graph[it].ty == Ty::Vector).collect();
            let operands: Vec<u8> = vectors.iter().map(|&vector| self.register(vector)).collect();
            let (to, is_floating) =
                (self.register(value), vectors.first().is_some_and(|&it| Ty::of(graph[it].lane()).is_floating()));
            match (operation(graph, value), &operands[..], self.pointers.get(&value)) {
                (_, [], Some(&pointer)) => self.encode(LOAD, mask, [to, 0], Operand::Stream(pointer)),
                (_, &[vector], Some(&pointer)) => self.encode(STORE, mask, [vector, 0], Operand::Stream(pointer)),
                (InLanes::Splat | InLanes::Carried, ..) => {}
                (InLanes::Reduce(_), &[carried, next], _) => {
                    self.encode(LOAD, mask, [carried, 0], Operand::Register(next))
                }
                (InLanes::Unary(op), &[x], _) => self.unary(op, graph[value].lane(), to, x)?,
                (InLanes::Binary(op), &[x, y], _) => self.binary(op, is_floating, [to, x, y])?,
                (InLanes::Compare(test), &[x, y], _) => {
                    let predicate = [Test::Equal, Test::Less].iter().position(|&known| known == test).unwrap_or(2);
                    self.compute(if is_floating { self.floating(0xc2) } else { Code(3, P66, 0x1f) }, [COMPARED, x, y]);
                    self.code.push(predicate as u8);
                    // vpmovm2d
                    self.compute(Code(2, PF3, 0x38), [to, 0, COMPARED]);
                }
                (InLanes::Select, &[chosen, yes, no], _) => {
                    self.compute(LOAD, [to, 0, chosen]);
                    // vpternlogd
                    self.compute(Code(3, P66, 0x25), [to, yes, no]);
                    self.code.push(0xca);
                }
                (InLanes::MultiplyAdd, &[x, y, z], _) => {
                    self.compute(LOAD, [to, 0, z]);
                    self.compute(Code(2, P66, 0xb8), [to, x, y]);
                }
                _ => return None,
            }
        }
        Some(())
    }

    fn unary(&mut self, op: Unary, lane: Kind, to: u8, x: u8) -> Option<()> {
        let rounding = Code(3, P66, if self.size == 8 { 0x09 } else { 0x08 });
        let (code, mode) = match (op, lane) {
            (Unary::Reinterpret, _) => (LOAD, None),
            (Unary::Sqrt, _) => (self.floating(0x51), None),
            (Unary::Rint, _) => (rounding, Some(0)),
            (Unary::Floor, _) => (rounding, Some(1)),
            (Unary::Ceil, _) => (rounding, Some(2)),
            (Unary::Convert, Kind::Float) => (Code(1, NO_PREFIX, 0x5b), None),
            (Unary::Convert, Kind::Int) => (Code(1, PF3, 0x5b), None),
            _ => return None,
        };
        self.compute(code, [to, 0, x]);
        self.code.extend(mode);
        Some(())
    }

    fn binary(&mut self, op: Binary, is_floating: bool, registers: [u8; 3]) -> Option<()> {
        let by_size = |narrow, wide| Code(1, P66, if self.size == 8 { wide } else { narrow });
        let code = match (op, is_floating) {
            (Binary::And, _) => AND,
            (Binary::Or, _) => OR,
            (Binary::Xor, _) => Code(1, P66, 0xef),
            (Binary::Add, true) => self.floating(0x58),
            (Binary::Mul, true) => self.floating(0x59),
            (Binary::Sub, true) => self.floating(0x5c),
            (Binary::Div, true) => self.floating(0x5e),
            (Binary::Min | Binary::Max, true) => {
                self.floating_extreme(op, registers);
                return Some(());
            }
            (Binary::Add, _) => by_size(0xfe, 0xd4),
            (Binary::Sub, _) => by_size(0xfa, 0xfb),
            (Binary::Mul, _) => Code(2, P66, 0x40),
            (Binary::Shl, _) => Code(2, P66, 0x47),
            (Binary::Shr, _) => Code(2, P66, 0x46),
            (Binary::Ushr, _) => Code(2, P66, 0x45),
            (Binary::Min, _) => Code(2, P66, 0x39),
            (Binary::Max, _) => Code(2, P66, 0x3d),
            _ => return None,
        };
        self.compute(code, registers);
        Some(())
    }

    /// Both orders together settle the sign of a zero, and a sum gives the NaN.
    fn floating_extreme(&mut self, op: Binary, [to, x, y]: [u8; 3]) {
        const UNORDERED: u8 = 3;
        let (extreme, join) = if op == Binary::Min { (self.floating(0x5d), OR) } else { (self.floating(0x5f), AND) };
        self.compute(extreme, [to, x, y]);
        self.compute(extreme, [TEMPORARY, y, x]);
        self.compute(join, [to, to, TEMPORARY]);
        self.compute(self.floating(0xc2), [COMPARED, x, y]);
        self.code.push(UNORDERED);
        self.encode(self.floating(0x58), COMPARED, [to, x], Operand::Register(y));
    }
}
