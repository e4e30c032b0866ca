//! Loops over blocks of a fixed size, which become vector instructions. Most inputs are short, so each loop picks its
//! size of block first, and where it can lets the last block overlap the one before in place of a tail.

use std::cell::Cell;

use grimsey_runtime::Primitive;

use super::view::store;
use super::x86_64::differing_bytes;
use crate::bind::processor::with_wide_vectors;

/// Calls `visit` with the start of each block of `N` in `length`, which is at least `N`.
#[inline(always)]
fn cover<const N: usize>(length: usize, mut visit: impl FnMut(usize)) {
    let mut at = 0;
    while at < length - N {
        visit(at);
        at += N;
    }
    visit(length - N);
}

/// Repeats the bytes of `pattern`, whose period divides the length.
#[inline(always)]
pub fn fill(target: &[Cell<u8>], pattern: u64) {
    #[inline(always)]
    fn by<const N: usize>(target: &[Cell<u8>], pattern: u64) {
        // Knowing the pattern, the compiler might call `memset`, which may write single bytes.
        let words = [std::hint::black_box(pattern).to_ne_bytes(); 8];
        let block: [u8; N] = *words.as_flattened().first_chunk().expect("a block has at most 64 bytes");
        cover::<N>(target.len(), |at| store(&target[at..], block));
    }
    match target.len() {
        128.. => with_wide_vectors(
            #[inline(always)]
            move || by::<64>(target, pattern),
        ),
        16.. => by::<16>(target, pattern),
        8.. => by::<8>(target, pattern),
        4.. => by::<4>(target, pattern),
        _ => {
            for (cell, byte) in target.iter().zip(pattern.to_ne_bytes()) {
                cell.set(byte);
            }
        }
    }
}

/// Converts each of `source` into the start of `target`. `change_eight` does what `change` does, eight at a time.
#[inline(always)]
pub fn convert<A: Primitive, B: Primitive>(
    source: &[A],
    target: &[Cell<B>],
    change: impl Fn(A) -> B,
    change_eight: impl Fn([A; 8]) -> [B; 8],
) {
    #[inline(always)]
    fn each<A: Primitive, B: Primitive>(source: &[A], target: &[Cell<B>], change: impl Fn(A) -> B) {
        for (&value, cell) in source.iter().zip(target) {
            cell.set(change(value));
        }
    }
    let target = &target[..source.len()];
    match source.len() {
        256.. => with_wide_vectors(
            #[inline(always)]
            move || each(source, target, change),
        ),
        8.. => cover::<8>(source.len(), |at| store(&target[at..], change_eight(block(source, at)))),
        _ => each(source, target, change),
    }
}

/// How many of the first values pass the test.
#[inline(always)]
pub fn count_leading<T: Copy>(values: &[T], passes: impl Fn(T) -> bool + Copy) -> usize {
    #[inline(always)]
    fn by<const N: usize, T: Copy>(values: &[T], passes: impl Fn(T) -> bool) -> usize {
        let blocks = values.as_chunks::<N>().0.iter();
        N * blocks.take_while(|block| block.iter().fold(true, |all, &value| all & passes(value))).count()
    }
    let mut count = by::<32, T>(values, passes);
    count += by::<8, T>(&values[count..], passes);
    count + by::<1, T>(&values[count..], passes)
}

/// The first index at which two slices of the same length differ.
#[inline(always)]
pub fn mismatch(left: &[u8], right: &[u8]) -> Option<usize> {
    let (length, right) = (left.len(), &right[..left.len()]);
    if length < 8 {
        return left.iter().zip(right).position(|(a, b)| a != b);
    }
    if length <= 16 {
        let in_word = |at: usize| {
            let difference = u64::from_le_bytes(block(left, at)) ^ u64::from_le_bytes(block(right, at));
            (difference != 0).then(|| at + difference.trailing_zeros() as usize / 8)
        };
        return in_word(0).or_else(|| in_word(length - 8));
    }
    let in_vector = |at: usize| {
        let mask = differing_bytes(block(left, at), block(right, at));
        (mask != 0).then(|| at + mask.trailing_zeros() as usize)
    };
    let mut at = if length >= 256 { equal_prefix(left, right) } else { 0 };
    while at < length - 16 {
        if let Some(index) = in_vector(at) {
            return Some(index);
        }
        at += 16;
    }
    in_vector(length - 16)
}

/// The length of the common prefix, rounded down to a large block.
#[inline(never)]
fn equal_prefix(left: &[u8], right: &[u8]) -> usize {
    with_wide_vectors(
        #[inline(always)]
        || {
            let blocks = left.as_chunks::<64>().0.iter().zip(right.as_chunks::<64>().0);
            64 * blocks.take_while(|(a, b)| a.iter().zip(*b).fold(0, |any, (a, b)| any | (a ^ b)) == 0).count()
        },
    )
}

#[inline(always)]
fn block<T: Copy, const N: usize>(values: &[T], at: usize) -> [T; N] {
    *values[at..].first_chunk().expect("the block is inside the slice")
}

/// The first place of `needle`, which is not empty. Places are sifted by its first and last values.
#[inline(always)]
pub fn find<T: Copy + Eq + From<U>, U: Copy>(haystack: &[T], needle: &[U]) -> Option<usize> {
    const N: usize = 16;
    let places = (haystack.len() + 1).checked_sub(needle.len())?;
    let (first, last) = (T::from(needle[0]), T::from(needle[needle.len() - 1]));
    let is_at = |&at: &usize| {
        haystack[at] == first && haystack[at..].iter().zip(needle).all(|(&value, &wanted)| value == wanted.into())
    };
    let mut at = 0;
    while at + N <= places {
        let (starts, ends) = (block::<T, N>(haystack, at), block::<T, N>(haystack, at + needle.len() - 1));
        let candidates = std::array::from_fn(|index| u8::from((starts[index] == first) & (ends[index] == last)));
        let mut mask = differing_bytes(candidates, [0; N]);
        while mask != 0 {
            if let Some(found) = Some(at + mask.trailing_zeros() as usize).filter(is_at) {
                return Some(found);
            }
            mask &= mask - 1;
        }
        at += N;
    }
    (at..places).find(is_at)
}

/// Java's hash of a sequence: `31 * hash + value` for each value.
#[inline(always)]
pub fn hash<T: Copy + Into<i32>>(start: i32, values: &[T]) -> i32 {
    let (blocks, rest) = values.as_chunks::<32>();
    let mut hash = start;
    if !blocks.is_empty() {
        hash = with_wide_vectors(
            #[inline(always)]
            move || {
                let (runs, blocks) = blocks.as_flattened().as_chunks::<256>();
                extend_hash(extend_hash(start, runs), blocks.as_chunks::<32>().0)
            },
        );
    }
    let (quads, rest) = rest.as_chunks::<4>();
    extend_hash(extend_hash(hash, quads), rest.as_chunks::<1>().0)
}

/// The share of each block is a sum whose terms do not wait for each other.
#[inline(always)]
fn extend_hash<const N: usize, T: Copy + Into<i32>>(mut hash: i32, blocks: &[[T; N]]) -> i32 {
    let weights = &const {
        let (mut weights, mut index) = ([0; N], 0);
        while index < N {
            weights[index] = 31i32.wrapping_pow((N - 1 - index) as u32);
            index += 1;
        }
        weights
    };
    for block in blocks {
        let mut share = 0i32;
        for (&value, &weight) in block.iter().zip(weights) {
            share = share.wrapping_add(value.into().wrapping_mul(weight));
        }
        hash = hash.wrapping_mul(weights[0].wrapping_mul(31)).wrapping_add(share);
    }
    hash
}
