//! The order of the chunks (Pettis and Hansen, 1990). The most frequent edges join chunks into chains, so a loop is cut at its
//! rarest edge, which puts its test at the bottom.

use super::chunks::{Chunks, End, Label};

/// Falling through saves a jump altogether, and a branch only its being taken.
const WEIGHT_OF_GOTO: f32 = 1.5;

/// Leaves out the chunks that only go to another.
pub fn order(chunks: &Chunks, entry: Label) -> Vec<Label> {
    let count = chunks.all.len();
    let labels: Vec<Label> = (0..count as u32).map(Label).filter(|&label| chunks.destination(label) == label).collect();
    let (entry, mut edges) = (chunks.destination(entry), Vec::with_capacity(2 * labels.len()));
    for &from in &labels {
        let frequency = chunks[from].frequency;
        match chunks[from].end {
            End::Goto(to) => edges.push((frequency * WEIGHT_OF_GOTO, from, to)),
            End::Branch(_, yes, no) => {
                edges.extend([no, yes].map(|to| (frequency.min(chunks[to].frequency), from, to)))
            }
            End::Return | End::Stop => {}
        }
    }
    edges.sort_by(|a, b| b.0.total_cmp(&a.0));

    // The first and the last of a chain know each other.
    let mut other_end: Vec<Label> = (0..count as u32).map(Label).collect();
    let (mut next, mut follows) = (vec![None; count], vec![false; count]);
    for (_, from, to) in edges {
        let to = chunks.destination(to);
        let is_free = next[from.index()].is_none() && !follows[to.index()] && other_end[from.index()] != to;
        if is_free && to != entry && chunks[from].is_cold == chunks[to].is_cold {
            (next[from.index()], follows[to.index()]) = (Some(to), true);
            let (first, last) = (other_end[from.index()], other_end[to.index()]);
            (other_end[first.index()], other_end[last.index()]) = (last, first);
        }
    }
    let mut firsts: Vec<Label> = labels.into_iter().filter(|label| !follows[label.index()]).collect();
    let chain = |first| std::iter::successors(Some(first), |label: &Label| next[label.index()]);
    let written = |first| chain(first).map(|label| chunks[label].bytes.start).min();
    firsts.sort_by_cached_key(|&first| (first != entry, chunks[first].is_cold, written(first)));
    firsts.into_iter().flat_map(chain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lower::x86_64::Cond;

    /// Each chunk as its frequency, its size and where it goes on. One that never runs is cold.
    fn order_of(graph: &[(f32, usize, &[u32])]) -> Vec<u32> {
        let mut chunks = Chunks::default();
        for &(frequency, size, successors) in graph {
            let label = chunks.label(frequency, frequency == 0.0);
            chunks.start(label);
            chunks.bytes.extend(std::iter::repeat_n(0, size));
            chunks.end(match *successors {
                [to] => End::Goto(Label(to)),
                [yes, no] => End::Branch(Cond::EQUAL, Label(yes), Label(no)),
                _ => End::Return,
            });
        }
        order(&chunks, Label(0)).into_iter().map(|label| label.0).collect()
    }

    #[test]
    fn a_loop_has_its_test_at_the_bottom() {
        assert_eq!(order_of(&[(1.0, 1, &[1]), (100.0, 1, &[2, 3]), (99.0, 1, &[1]), (1.0, 1, &[])]), [0, 2, 1, 3]);
    }

    #[test]
    fn what_is_cold_comes_last_and_what_is_empty_goes() {
        assert_eq!(order_of(&[(1.0, 1, &[1, 2]), (0.0, 1, &[3]), (1.0, 0, &[3]), (1.0, 1, &[])]), [0, 3, 1]);
    }
}
