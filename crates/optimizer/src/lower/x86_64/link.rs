//! Joining the chunks: each jump as short as it can be, hot loops aligned, and the data after the code.

use super::Frame;
use super::assembler::{Assembler, Cond, Datum};
use crate::lower::chunks::{Chunks, End, Label, Position};
use crate::lower::layout;

pub const LOOP_ALIGNMENT: usize = 32;
/// For each entry to the code.
const ALIGNED_FREQUENCY: f32 = 16.0;
const TRAP: u8 = 0xcc;
/// By their lengths.
const NOPS: [&[u8]; 9] = [
    &[],
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// So many bytes, in few instructions.
pub fn nops(count: usize) -> impl Iterator<Item = u8> {
    let longest = NOPS.len() - 1;
    std::iter::repeat_n(NOPS[longest], count / longest).flatten().chain(NOPS[count % longest]).copied()
}

pub struct Linked {
    pub code: Vec<u8>,
    pub relocations: Vec<(u32, u16)>,
    chunks: Chunks,
    starts: Vec<u32>,
}

struct Jump {
    condition: Option<Cond>,
    target: Label,
    is_long: bool,
    /// Where it ends, so far.
    end: usize,
}

/// A chunk in its place.
struct Piece {
    label: Label,
    /// With its epilogue, and without its jumps.
    size: usize,
    jumps: [Option<Jump>; 2],
    is_aligned: bool,
}

impl Jump {
    fn size(&self) -> usize {
        if self.is_long { 5 + usize::from(self.condition.is_some()) } else { 2 }
    }

    fn write(&self, code: &mut Vec<u8>, target: u32) {
        let distance = (target as i32 - self.end as i32).to_le_bytes();
        match (self.condition, self.is_long) {
            (None, false) => code.push(0xeb),
            (None, true) => code.push(0xe9),
            (Some(condition), false) => code.push(0x70 | condition.0),
            (Some(condition), true) => code.extend([0x0f, 0x80 | condition.0]),
        }
        code.extend(&distance[..if self.is_long { 4 } else { 1 }]);
    }
}

/// Those that end a chunk which `next` follows.
fn jumps(chunks: &Chunks, label: Label, next: Option<Label>) -> [Option<Jump>; 2] {
    let jump = |condition, target| Some(Jump { condition, target, is_long: false, end: 0 });
    let onwards = |target| if Some(target) == next { None } else { jump(None, target) };
    match chunks[label].end {
        End::Goto(target) => [None, onwards(chunks.destination(target))],
        End::Branch(condition, yes, no) => {
            let is_likely = chunks[yes].frequency >= chunks[no].frequency;
            let [yes, no] = [yes, no].map(|side| chunks.destination(side));
            if Some(no) == next || is_likely && Some(yes) != next {
                [jump(Some(condition), yes), onwards(no)]
            } else {
                [jump(Some(condition.inverse()), no), onwards(yes)]
            }
        }
        End::Return | End::Stop => [None, None],
    }
}

fn pieces(chunks: &Chunks, order: &[Label], epilogue_size: usize) -> Vec<Piece> {
    let (mut pieces, mut places) = (Vec::<Piece>::with_capacity(order.len()), vec![None; chunks.all.len()]);
    // From here on, each chunk falls through to the next.
    let mut straight = 0;
    for (at, &label) in order.iter().enumerate() {
        let (chunk, jumps) = (&chunks[label], jumps(chunks, label, order.get(at + 1).copied()));
        let size = chunk.bytes.len() + if chunk.end == End::Return { epilogue_size } else { 0 };
        places[label.index()] = Some(at);
        let backwards = jumps.each_ref().map(|jump| places[jump.as_ref()?.target.index()]);
        let falls_through = jumps[1].is_none() && matches!(chunk.end, End::Goto(_) | End::Branch(..));
        pieces.push(Piece { label, size, jumps, is_aligned: chunk.is_loop });
        for top in backwards.into_iter().flatten().filter(|&top| top >= straight) {
            pieces[top].is_aligned |= chunk.frequency >= ALIGNED_FREQUENCY && !chunk.is_cold;
        }
        straight = if falls_through { straight } else { at + 1 };
    }
    pieces
}

/// Lengthens jumps until all reach. Returns where each chunk starts.
fn relax(pieces: &mut [Piece], labels: usize) -> Vec<u32> {
    let (mut starts, mut has_grown) = (vec![0; labels], true);
    while std::mem::take(&mut has_grown) {
        let mut offset: usize = 0;
        for piece in pieces.iter_mut() {
            offset = if piece.is_aligned { offset.next_multiple_of(LOOP_ALIGNMENT) } else { offset };
            starts[piece.label.index()] = offset as u32;
            offset += piece.size;
            for jump in piece.jumps.iter_mut().flatten() {
                offset += jump.size();
                jump.end = offset;
            }
        }
        for jump in pieces.iter_mut().flat_map(|piece| piece.jumps.iter_mut().flatten()).filter(|jump| !jump.is_long) {
            jump.is_long = i8::try_from(i64::from(starts[jump.target.index()]) - jump.end as i64).is_err();
            has_grown |= jump.is_long;
        }
    }
    starts
}

impl Assembler {
    /// Leaves room for a jump, which the runtime may write there. Returns where that starts.
    pub fn room_for_jump(&mut self) -> Position {
        let position = self.chunks.position();
        self.bytes(NOPS[5]);
        position
    }

    pub fn link(mut self, entry: Label, frame: &Frame) -> Linked {
        let epilogue = self.epilogue(frame);
        let Assembler { chunks, data, data_uses, relocations, .. } = self;
        let mut pieces = pieces(&chunks, &layout::order(&chunks, entry), epilogue.len());
        let starts = relax(&mut pieces, chunks.all.len());
        let mut code = Vec::with_capacity(chunks.bytes.len() + 8 * pieces.len());
        for piece in &pieces {
            let (chunk, start) = (&chunks[piece.label], starts[piece.label.index()] as usize);
            code.extend(nops(start - code.len()));
            code.extend(&chunks.bytes[chunk.bytes.start as usize..chunk.bytes.end as usize]);
            if chunk.end == End::Return {
                code.extend(&epilogue);
            }
            for jump in piece.jumps.iter().flatten() {
                jump.write(&mut code, starts[jump.target.index()]);
            }
        }
        let mut linked = Linked { code, relocations: Vec::new(), chunks, starts };
        linked.relocations = relocations.into_iter().map(|(end, recipe)| (linked.offset(end), recipe)).collect();
        let places: Vec<u32> = data.iter().map(|datum| linked.add(datum)).collect();
        for (end, datum, trailing) in data_uses {
            let end = linked.offset(end);
            let distance = places[datum as usize] - end - u32::from(trailing);
            linked.code[end as usize - 4..end as usize].copy_from_slice(&distance.to_le_bytes());
        }
        linked
    }
}

impl Linked {
    pub fn start(&self, label: Label) -> u32 {
        self.starts[self.chunks.destination(label).index()]
    }

    /// For a position in a chunk that has code.
    pub fn offset(&self, position: Position) -> u32 {
        self.starts[position.chunk.index()] + position.offset
    }

    pub fn has_code_at(&self, position: Position) -> bool {
        self.chunks.destination(position.chunk) == position.chunk
    }

    /// Returns its offset.
    fn add(&mut self, datum: &Datum) -> u32 {
        self.code.resize(self.code.len().next_multiple_of(size_of::<u64>()), TRAP);
        let start = self.code.len() as u32;
        match datum {
            Datum::Word(bits) => self.code.extend(bits.to_le_bytes()),
            Datum::Table(targets) => {
                for &target in targets {
                    let distance = self.start(target).wrapping_sub(start);
                    self.code.extend(distance.to_le_bytes());
                }
            }
        }
        start
    }
}
