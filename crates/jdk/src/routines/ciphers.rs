//! AES, its chaining and counter modes, and the hash of GCM.

use std::cell::Cell;

use grimsey_runtime::{Handle, Implementation, KnownField, Method};

use super::binding::{Object, This};
use super::stretches::{in_parts, short};
use super::view::{Array, Bytes, Ints, load, store};
use super::x86_64::{Crypto, GROUP, RoundKey};
use crate::release::common::crypto::{AES, AES_KEYS, CBC_CHAIN, CTR_COUNTER, CTR_KEY_STREAM, CTR_USED, MODE_CIPHER};

const BLOCK: usize = 16;
const HASHED_TOGETHER: usize = 8;

/// The code of a mode's method, whose routine takes only so much at a time.
pub fn mode_in_parts(method: &'static Method) -> Option<Implementation> {
    in_parts(method, 3, 0, &[2, 5])
}

pub fn ghash_in_parts(method: &'static Method) -> Option<Implementation> {
    in_parts(method, 2, BLOCK.ilog2() as u8, &[1])
}

#[inline(always)]
fn keys(aes: Object) -> Option<&'static [RoundKey]> {
    Some(Ints::in_field(&AES_KEYS, aes)?.all().as_chunks().0).filter(|keys| matches!(keys.len(), 11 | 13 | 15))
}

/// The keys of the cipher inside a mode, if that is AES.
#[inline(always)]
fn embedded_keys(mode: Object) -> Option<&'static [RoundKey]> {
    keys(
        MODE_CIPHER
            .of(mode)
            .filter(|cipher| cipher.class().name == AES.as_bytes() && cipher.class().loader.is_boot())?,
    )
}

#[inline(always)]
fn block_in(field: &KnownField<Handle>, mode: Object) -> Option<&'static [Cell<u8>]> {
    Bytes::in_field(field, mode)?.cells(0, BLOCK as i32)
}

#[inline(always)]
fn xor(left: [u8; BLOCK], right: [u8; BLOCK]) -> [u8; BLOCK] {
    std::array::from_fn(|index| left[index] ^ right[index])
}

pub fn one_block<const ENCRYPTS: bool>(
    cpu: Crypto,
    aes: This,
    source: Bytes,
    from: i32,
    target: Bytes,
    to: i32,
) -> Option<()> {
    let (keys, source, target) = (keys(aes.0)?, source.cells(from, BLOCK as i32)?, target.cells(to, BLOCK as i32)?);
    cpu.enable(
        #[inline(always)]
        || store(target, if ENCRYPTS { cpu.encrypt(keys, load(source)) } else { cpu.decrypt(keys, load(source)) }),
    );
    Some(())
}

pub fn chain<const ENCRYPTS: bool>(
    cpu: Crypto,
    This(mode): This,
    source: Bytes,
    from: i32,
    length: i32,
    target: Bytes,
    to: i32,
) -> Option<i32> {
    // The bytecode reads each encrypted block again after it has written the plain one.
    if length % BLOCK as i32 != 0 || (!ENCRYPTS && source.0 == target.0 && from.abs_diff(to) < BLOCK as u32) {
        return None;
    }
    let (keys, link) = (embedded_keys(mode)?, block_in(&CBC_CHAIN, mode)?);
    let blocks =
        source.cells(from, short(length)?)?.chunks_exact(BLOCK).zip(target.cells(to, length)?.chunks_exact(BLOCK));
    cpu.enable(
        #[inline(always)]
        || {
            let mut previous = load(link);
            for (source, target) in blocks {
                let block = load(source);
                if ENCRYPTS {
                    previous = cpu.encrypt(keys, xor(block, previous));
                    store(target, previous);
                } else {
                    store(target, xor(cpu.decrypt(keys, block), previous));
                    previous = block;
                }
            }
            store(link, previous);
        },
    );
    Some(length)
}

pub fn count(
    cpu: Crypto,
    This(mode): This,
    source: Bytes,
    from: i32,
    length: i32,
    target: Bytes,
    to: i32,
) -> Option<i32> {
    // The bytecode goes byte by byte, so it would read what it has just written.
    let overtakes_within = |bytes: usize| source.0 == target.0 && to > from && to.abs_diff(from) < bytes as u32;
    if overtakes_within(BLOCK) {
        return None;
    }
    let can_group = !overtakes_within(GROUP);
    let (keys, counter, stream) =
        (embedded_keys(mode)?, block_in(&CTR_COUNTER, mode)?, block_in(&CTR_KEY_STREAM, mode)?);
    let (source, target) = (source.cells(from, short(length)?)?, target.cells(to, length)?);
    let mut used = CTR_USED.of(mode) as usize;
    let left_over = stream.get(used..)?;
    let apply = |at: usize, stream: &[Cell<u8>]| {
        for ((source, target), key) in source[at..].iter().zip(&target[at..]).zip(stream) {
            target.set(source.get() ^ key.get());
        }
        stream.len().min(source.len() - at)
    };
    let done = apply(0, left_over);
    used += done;
    cpu.enable(
        #[inline(always)]
        || {
            let mut number = u128::from_be_bytes(load(counter));
            // The last block leaves its key stream behind.
            let end = if can_group { source.len().saturating_sub(1).max(done) } else { done };
            let grouped = cpu.count_in_groups(keys, number, &source[done..end], &target[done..end]);
            number = number.wrapping_add((grouped / BLOCK) as u128);
            for at in (done + grouped..source.len()).step_by(BLOCK) {
                let key = cpu.encrypt(keys, number.to_be_bytes());
                number = number.wrapping_add(1);
                if at + BLOCK < source.len() {
                    store(&target[at..], xor(load(&source[at..]), key));
                } else {
                    store(stream, key);
                    used = apply(at, stream);
                }
            }
            store(counter, number.to_be_bytes());
        },
    );
    mode.set(CTR_USED.offset(), used as u32);
    Some(length)
}

pub fn ghash(cpu: Crypto, data: Bytes, from: i32, blocks: i32, state: Array<u64>, key: Array<u64>) -> Option<()> {
    let (data, state) = (data.range(from, short(blocks.checked_mul(BLOCK as i32)?)?)?, state.cells(0, 2)?);
    let join = |[high, low]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
    let (mut hash, key) = (join(load(state)), join(load(key.cells(0, 2)?)));
    cpu.enable(
        #[inline(always)]
        || {
            let mut blocks = data.as_chunks().0;
            if blocks.len() >= 2 * HASHED_TOGETHER {
                // Each block of a group is multiplied by its own power of the key, and only their sum is reduced.
                let mut powers = [key; HASHED_TOGETHER];
                for at in (0..HASHED_TOGETHER - 1).rev() {
                    powers[at] = field_product(cpu, powers[at + 1], key);
                }
                let (groups, rest) = blocks.as_chunks();
                for group in groups {
                    hash = reduce(cpu.sum_of_products(hash, group, &powers));
                }
                blocks = rest;
            }
            for block in blocks {
                hash = reduce(cpu.sum_of_products(hash, &[*block], &[key]));
            }
        },
    );
    store(state, [(hash >> 64) as u64, hash as u64]);
    Some(())
}

#[inline(always)]
fn field_product(cpu: Crypto, left: u128, right: u128) -> u128 {
    reduce(cpu.sum_of_products(left, &[[0; BLOCK]], &[right]))
}

/// A product modulo x^128 + x^7 + x^2 + x + 1, where the highest bit is the constant term.
#[inline(always)]
fn reduce([high, low]: [u128; 2]) -> u128 {
    // The product has 255 bits, and its constant term belongs at the top.
    let (high, low) = ((high << 1) | (low >> 127), low << 1);
    let excess = low ^ (low << 127) ^ (low << 126) ^ (low << 121);
    high ^ excess ^ (excess >> 1) ^ (excess >> 2) ^ (excess >> 7)
}
