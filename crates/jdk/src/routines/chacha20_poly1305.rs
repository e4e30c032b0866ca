//! ChaCha20 and Poly1305 (RFC 8439).
//!
//! The JDK lets both leave other values than its own code would: more of the key stream, and other limbs for the same
//! number. `--self-verify` would take that for a fault, so under it they decline.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};
use grimsey_runtime::{Implementation, Method, vm};

use super::binding::This;
use super::stretches::{in_parts, short};
use super::view::{Array, Bytes, Ints, load, store};

/// Eight blocks. More would be wasted on short messages.
const KEY_STREAM: usize = 512;
const LIMB_BITS: usize = 26;
const LIMB_MASK: i64 = (1 << LIMB_BITS) - 1;

/// Returns how many bytes it has made. Declines where the counter would wrap.
pub fn key_stream(state: Ints, result: Bytes) -> Option<i32> {
    let (state, cells) = (state.range(0, 16)?, result.cells(0, KEY_STREAM as i32)?);
    if vm().options.self_verify {
        return None;
    }
    let key: [u8; 32] = std::array::from_fn(|at| state[4 + at / 4].to_le_bytes()[at % 4]);
    let nonce: [u8; 12] = std::array::from_fn(|at| state[13 + at / 4].to_le_bytes()[at % 4]);
    let (mut cipher, mut stream) = (ChaCha20::new(&key.into(), &nonce.into()), [0; KEY_STREAM]);
    cipher.try_seek(64 * u64::from(state[12])).ok()?;
    cipher.try_apply_keystream(&mut stream).ok()?;
    store(cells, stream);
    Some(KEY_STREAM as i32)
}

pub fn absorb_in_parts(method: &'static Method) -> Option<Implementation> {
    in_parts(method, 3, 0, &[2])
}

/// For each whole block, `sum = (sum + block) * key` modulo 2^130 - 5. The JDK's numbers have five signed limbs.
///
/// No crate starts from a given sum.
pub fn absorb(_: This, input: Bytes, from: i32, count: i32, sum: Array<i64>, key: Array<i64>) -> Option<()> {
    let (blocks, cells) = (input.range(from, short(count)?)?.as_chunks::<16>().0, sum.cells(0, 5)?);
    let (mut sum, key): ([i64; 5], [i64; 5]) = (load(cells), load(key.cells(0, 5)?));
    // With such limbs no product overflows.
    if vm().options.self_verify || sum.iter().chain(&key).any(|limb| limb.unsigned_abs() >> (LIMB_BITS + 1) != 0) {
        return None;
    }
    // What passes 2^130 comes round five times over.
    let factors: [i64; 9] = std::array::from_fn(|at| if at < 4 { 5 * key[at + 1] } else { key[at - 4] });
    for &block in blocks {
        let block = u128::from_le_bytes(block);
        for (at, limb) in sum.iter_mut().enumerate() {
            *limb += (block >> (LIMB_BITS * at)) as i64 & LIMB_MASK;
        }
        sum[4] += 1 << (128 - 4 * LIMB_BITS);
        let product: [i64; 5] = std::array::from_fn(|to| (0..5).map(|at| sum[at] * factors[4 + to - at]).sum());
        let mut carry = 0;
        for (limb, wide) in sum.iter_mut().zip(product) {
            (*limb, carry) = ((wide + carry) & LIMB_MASK, (wide + carry) >> LIMB_BITS);
        }
        let low = sum[0] + 5 * carry;
        (sum[0], sum[1]) = (low & LIMB_MASK, sum[1] + (low >> LIMB_BITS));
    }
    store(cells, sum);
    Some(())
}
