//! Putting moves that are meant to happen at once into an order.

use smallvec::SmallVec;

use super::register_set::Reg;
use super::x86_64::{GENERAL, SCRATCH};

/// Where a value is. Nothing is moved to the last two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Register(Reg),
    Slot(u16),
    /// A word of the thread's buffer.
    Buffer(u16),
    Bits(i64),
    /// With the number of its recipe.
    Pool(u16),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub to: Spot,
    pub from: Spot,
    pub is_wide: bool,
}

pub type Moves = SmallVec<[Move; 16]>;

pub enum Step {
    Move(Move),
    /// Of two general registers.
    Swap(Reg, Reg),
}

/// No two go to the same spot. [`SCRATCH`] may change.
pub fn order(mut waiting: Moves, mut emit: impl FnMut(Step)) {
    waiting.retain(|it| it.to != it.from);
    while let Some(&last) = waiting.last() {
        let before = waiting.len();
        for at in (0..before).rev() {
            if waiting.iter().all(|other| other.from != waiting[at].to) {
                emit(Step::Move(waiting.remove(at)));
            }
        }
        if waiting.len() == before {
            break_cycle(&mut waiting, last, &mut emit);
        }
    }
}

/// Only cycles are left, so each spot is read once.
fn break_cycle(waiting: &mut Moves, last: Move, emit: &mut impl FnMut(Step)) {
    waiting.pop();
    match (last.to, last.from) {
        (Spot::Register(to), Spot::Register(from)) if GENERAL.has(to) && GENERAL.has(from) => {
            emit(Step::Swap(to, from));
            for reader in waiting.iter_mut().filter(|it| it.from == last.to) {
                reader.from = last.from;
            }
            waiting.retain(|it| it.to != it.from);
        }
        _ => {
            emit(Step::Move(Move { to: Spot::Register(SCRATCH), ..last }));
            waiting.push(Move { from: Spot::Register(SCRATCH), ..last });
        }
    }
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
            let moves = spots.iter().zip(&sources).map(|(&to, &from)| Move { to, from: spots[from], is_wide: true });
            let mut contents: Vec<usize> = (0..spots.len()).collect();
            order(moves.collect(), |step| match step {
                Step::Move(Move { to, from, .. }) => contents[at(to)] = contents[at(from)],
                Step::Swap(a, b) => contents.swap(at(Spot::Register(a)), at(Spot::Register(b))),
            });
            assert_eq!(contents[..usable], sources);
        }
    }
}
