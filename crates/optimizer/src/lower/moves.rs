//! Putting moves that are meant to happen at once into an order.

use smallvec::{SmallVec, smallvec};

use super::register_set::Reg;
use super::x86_64::{GENERAL, SCRATCH};
use crate::ir::{Ty, VECTOR_SIZE};

/// Where a value is. Nothing is moved to the last two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Register(Reg),
    Slot(u16),
    /// A word of the thread's buffer.
    Buffer(u16),
    Bits(i64),
    /// With the number of its recipe.
    Pool(u16),
}

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    Narrow = 4,
    Wide = 8,
    Packed = VECTOR_SIZE as isize,
}

impl Width {
    pub fn of(ty: Ty) -> Width {
        match ty {
            Ty::Packed => Width::Packed,
            Ty::Long | Ty::Double => Width::Wide,
            _ => Width::Narrow,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub to: Spot,
    pub from: Spot,
    pub width: Width,
}

pub type Moves = SmallVec<[Move; 16]>;

pub enum Step {
    Move(Move),
    /// Of two general registers.
    Swap(Reg, Reg),
}

/// No two go to the same spot. [`SCRATCH`] may change.
pub fn order(mut moves: Moves, mut emit: impl FnMut(Step)) {
    moves.retain(|it| it.to != it.from);
    moves.sort_unstable_by_key(|it| it.to);
    // For each move, the one that overwrites its source, and so must wait for it.
    let next: SmallVec<[Option<usize>; 16]> =
        moves.iter().map(|it| moves.binary_search_by_key(&it.from, |other| other.to).ok()).collect();
    // For each, how many it waits for; `None` once it is done.
    let mut awaited: SmallVec<[Option<u32>; 16]> = smallvec![Some(0); moves.len()];
    for &later in next.iter().flatten() {
        awaited[later] = awaited[later].map(|count| count + 1);
    }
    for start in 0..moves.len() {
        let mut at = start;
        while awaited[at].take_if(|count| *count == 0).is_some() {
            emit(Step::Move(moves[at]));
            let Some(later) = next[at] else { break };
            (awaited[later], at) = (awaited[later].map(|count| count - 1), later);
        }
    }
    // Only cycles are left.
    for start in 0..moves.len() {
        let (mut cycle, mut at) = (Moves::new(), start);
        while awaited[at].take().is_some() {
            cycle.push(moves[at]);
            at = next[at].unwrap_or(start);
        }
        rotate(&cycle, &mut emit);
    }
}

/// Each move's source is the next one's destination, and the last one's is the first's.
fn rotate(cycle: &[Move], emit: &mut impl FnMut(Step)) {
    let Some((&last, others)) = cycle.split_last() else { return };
    let general = |it: &Move| if let Spot::Register(to) = it.to { GENERAL.has(to).then_some(to) } else { None };
    if let Some(registers) = cycle.iter().map(general).collect::<Option<SmallVec<[Reg; 16]>>>() {
        for pair in registers.windows(2) {
            emit(Step::Swap(pair[0], pair[1]));
        }
        return;
    }
    emit(Step::Move(Move { to: Spot::Register(SCRATCH), ..last }));
    for &other in others {
        emit(Step::Move(other));
    }
    emit(Step::Move(Move { from: Spot::Register(SCRATCH), ..last }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spot_gets_what_its_source_had_before() {
        let registers = [0, 1, 2, 16, 17].map(|number| Spot::Register(Reg(number)));
        let spots = [&registers[..], &[Spot::Slot(1), Spot::Register(SCRATCH)]].concat();
        let (at, usable) = (|spot| spots.iter().position(|&known| known == spot).unwrap(), spots.len() - 1);
        // Every way to give each spot a source.
        for way in 0..usable.pow(usable as u32) {
            let sources: Vec<usize> = (0..usable as u32).map(|place| way / usable.pow(place) % usable).collect();
            let moves =
                spots.iter().zip(&sources).map(|(&to, &from)| Move { to, from: spots[from], width: Width::Wide });
            let mut contents: Vec<usize> = (0..spots.len()).collect();
            order(moves.collect(), |step| match step {
                Step::Move(Move { to, from, .. }) => contents[at(to)] = contents[at(from)],
                Step::Swap(a, b) => contents.swap(at(Spot::Register(a)), at(Spot::Register(b))),
            });
            assert_eq!(contents[..usable], sources);
        }
    }
}
