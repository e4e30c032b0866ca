//! Drops the constants that nothing reads, and turns block indices into targets.

use super::Budget;
use super::emit::{Draft, DraftBlock};
use crate::{Body, Handler, Insn, Reg, Result};

/// With `keeps_all`, no constant is dropped. Each register then has a place in both banks.
pub fn finish<'a>(mut draft: Draft<'a>, keeps_all: bool, budget: &mut Budget) -> Result<Body<'a>> {
    let mut fates = place_constants(&mut draft);
    if keeps_all {
        fates.fill(Fate::Kept);
    }
    let Draft { mut body, blocks, .. } = draft;
    if fates.contains(&Fate::Unread) {
        find_readers(&body, &blocks, &mut fates, budget)?;
    }

    let mut starts = Vec::with_capacity(blocks.len() + 1);
    let mut kept = 0;
    for block in &blocks {
        starts.push(kept as u32);
        for index in block.insns.clone().filter(|&index| fates[index] == Fate::Kept) {
            (body.insns[kept], body.pcs[kept]) = (body.insns[index], body.pcs[index]);
            kept += 1;
        }
    }
    starts.push(kept as u32);
    body.insns.truncate(kept);
    body.pcs.truncate(kept);

    let branches = body.insns.iter_mut().filter_map(Insn::target_mut);
    let cases = body
        .switches
        .iter_mut()
        .flat_map(|table| table.cases.iter_mut().map(|(_, target)| target).chain([&mut table.default]));
    let handlers =
        body.handlers.iter_mut().flat_map(|handler| [&mut handler.start, &mut handler.end, &mut handler.target]);
    for target in branches.chain(cases).chain(handlers) {
        *target = starts[*target as usize];
    }
    body.handlers = join_ranges(&body.handlers);
    Ok(body)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Kept,
    /// A constant with no reader found yet.
    Unread,
    /// A constant whose register nothing else mentions in that bank, and which so has no place there.
    Unplaced,
}

fn place_constants(draft: &mut Draft) -> Vec<Fate> {
    let mut fates = Vec::with_capacity(draft.body.insns.len());
    for insn in &mut draft.body.insns {
        fates.push(match insn {
            Insn::Const { dst, .. } if let Some(place) = draft.frame.existing_prim(dst.0) => {
                *dst = place;
                Fate::Unread
            }
            Insn::Null { dst } if let Some(place) = draft.frame.existing_reference(dst.0) => {
                *dst = place;
                // A null in a variable of the source lets go of the variable's object, so it counts even if unread.
                if draft.body.locals.iter().any(|local| local.reg == place) { Fate::Kept } else { Fate::Unread }
            }
            Insn::Const { .. } | Insn::Null { .. } => Fate::Unplaced,
            _ => Fate::Kept,
        });
    }
    fates
}

/// Backward liveness over both banks, with a set for each block. Sets only grow, so a constant once kept stays so.
fn find_readers(body: &Body, blocks: &[DraftBlock], fates: &mut [Fate], budget: &mut Budget) -> Result<()> {
    let words = (usize::from(body.prim_count) + usize::from(body.ref_count)).div_ceil(64);
    let bit = |reg| {
        let number = match reg {
            Reg::Prim(reg) => usize::from(reg.0),
            Reg::Ref(reg) => usize::from(body.prim_count) + usize::from(reg.0),
        };
        (number / 64, 1u64 << (number % 64))
    };
    let mut sets = vec![0u64; (blocks.len() + 3) * words];
    let (live, rest) = sets.split_at_mut(words);
    // What the current block's handlers read, and what each block reads.
    let (caught, entries) = rest.split_at_mut(words);
    let mut is_loop_head = vec![false; blocks.len() + 1];
    let mut is_stale = true;
    while std::mem::take(&mut is_stale) {
        for (index, block) in blocks.iter().enumerate().rev() {
            let mut edges = 0;
            let mut join = |set: &mut [u64], target: u32, written: Option<Reg>| {
                let (at, mask) = written.map_or((0, 0), bit);
                let kept = set[at] & mask;
                union(set, &entries[target as usize * words..][..words]);
                set[at] = set[at] & !mask | kept;
                is_loop_head[target as usize] |= target as usize <= index;
                edges += 1;
            };
            live.fill(0);
            let last = body.insns[block.insns.clone()].last();
            if last.is_none_or(Insn::falls_through) {
                join(live, index as u32 + 1, None);
            }
            if let Some(target) = last.and_then(Insn::target) {
                join(live, target, None);
            } else if let Some(Insn::Switch { .. }) = last {
                body.for_each_successor(block.insns.end as u32 - 1, |target| join(live, target, None));
            }
            caught.fill(0);
            for handler in &body.handlers[block.handlers.clone()] {
                join(caught, handler.target, handler.exception.map(Reg::Ref));
            }
            budget.spend((block.insns.len() + edges + 1) * (Budget::VISIT + words))?;

            for (insn, fate) in body.insns[block.insns.clone()].iter().zip(&mut fates[block.insns.clone()]).rev() {
                if *fate == Fate::Unplaced {
                    continue;
                }
                if let Some((at, mask)) = insn.dst().map(bit) {
                    if live[at] & mask != 0 {
                        *fate = Fate::Kept;
                    }
                    live[at] &= !mask;
                }
                body.for_each_use(insn, |reg| {
                    let (at, mask) = bit(reg);
                    live[at] |= mask;
                });
                if !block.handlers.is_empty() && insn.can_throw() {
                    union(live, caught);
                }
            }
            is_stale |= union(&mut entries[index * words..][..words], live) && is_loop_head[index];
        }
    }
    Ok(())
}

/// Says whether `set` grew.
fn union(set: &mut [u64], other: &[u64]) -> bool {
    let mut added = 0;
    for (word, &more) in set.iter_mut().zip(other) {
        added |= more & !*word;
        *word |= more;
    }
    added != 0
}

/// Each block has handlers of its own so far. Neighbours with the same ones now share them.
fn join_ranges(handlers: &[Handler]) -> Vec<Handler> {
    let mut joined: Vec<Handler> = Vec::new();
    let mut previous = 0;
    for group in handlers.chunk_by(|a, b| a.start == b.start) {
        let continues = |(old, new): (&Handler, &Handler)| {
            (old.end, old.class, old.target, old.exception) == (new.start, new.class, new.target, new.exception)
        };
        if joined.len() - previous == group.len() && joined[previous..].iter().zip(group).all(continues) {
            for handler in &mut joined[previous..] {
                handler.end = group[0].end;
            }
        } else {
            previous = joined.len();
            joined.extend_from_slice(group);
        }
    }
    joined
}
