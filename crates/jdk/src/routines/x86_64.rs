//! The instructions that routines use beyond portable Rust. One that not every x86-64 has is a method of a *proof*: a
//! value that can be made only where the processor has that instruction.

use std::arch::x86_64::*;
use std::cell::Cell;

use super::binding::{Parameter, Words};

#[inline(always)]
fn vector(bytes: [u8; 16]) -> __m128i {
    // SAFETY: both are 16 plain bytes.
    unsafe { std::mem::transmute(bytes) }
}

#[inline(always)]
fn bytes(vector: __m128i) -> [u8; 16] {
    // SAFETY: as above.
    unsafe { std::mem::transmute(vector) }
}

/// A bit for each place at which the two differ.
#[inline(always)]
pub fn differing_bytes(left: [u8; 16], right: [u8; 16]) -> u16 {
    // SAFETY: every x86-64 has SSE2.
    !(unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(vector(left), vector(right))) } as u16)
}

#[inline(always)]
pub fn widen(bytes: [u8; 8]) -> [u16; 8] {
    // SAFETY: every x86-64 has SSE2, and both types are 16 plain bytes.
    unsafe { std::mem::transmute(_mm_unpacklo_epi8(_mm_cvtsi64_si128(i64::from_le_bytes(bytes)), _mm_setzero_si128())) }
}

/// Takes values that fit a byte.
#[inline(always)]
pub fn shorten(chars: [u16; 8]) -> [u8; 8] {
    // SAFETY: as above.
    unsafe {
        let chars = std::mem::transmute::<[u16; 8], __m128i>(chars);
        _mm_cvtsi128_si64(_mm_packus_epi16(chars, chars)).to_le_bytes()
    }
}

/// The proof that this processor has BMI2.
#[derive(Clone, Copy)]
pub struct Bmi2(());

impl Parameter for Bmi2 {
    const TYPE: Option<&'static str> = None;
    fn is_supported() -> bool {
        is_x86_feature_detected!("bmi2")
    }

    #[inline(always)]
    fn take(_: &mut Words) -> Option<Bmi2> {
        Some(Bmi2(()))
    }
}

impl Bmi2 {
    pub fn extract(self, value: u64, mask: u64) -> u64 {
        // SAFETY: `self` is the proof.
        unsafe { _pext_u64(value, mask) }
    }

    pub fn deposit(self, value: u64, mask: u64) -> u64 {
        // SAFETY: `self` is the proof.
        unsafe { _pdep_u64(value, mask) }
    }
}

/// The proof that this processor has the instructions for AES, carry-less multiplication and CRC-32C.
#[derive(Clone, Copy)]
pub struct Crypto(());

impl Parameter for Crypto {
    const TYPE: Option<&'static str> = None;
    fn is_supported() -> bool {
        is_x86_feature_detected!("aes") && is_x86_feature_detected!("pclmulqdq") && is_x86_feature_detected!("sse4.2")
    }

    #[inline(always)]
    fn take(_: &mut Words) -> Option<Crypto> {
        Some(Crypto(()))
    }
}

/// The bytes that the counter mode does at once.
pub const GROUP: usize = 256;

/// A round key as the JDK keeps it: four big-endian words.
pub type RoundKey = [u32; 4];

impl Crypto {
    /// Runs `work`, which should be inlined, compiled so that the other methods are single instructions in it.
    #[inline(always)]
    pub fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "aes,pclmulqdq,sse4.2")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `self` is the proof.
        unsafe { enabled(work) }
    }

    #[inline(always)]
    fn round_key(self, key: &RoundKey) -> __m128i {
        let swap = vector([3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12]);
        // SAFETY: `self` is the proof, and the key has 16 bytes.
        unsafe { _mm_shuffle_epi8(_mm_loadu_si128(key.as_ptr().cast()), swap) }
    }

    /// There are at least two keys.
    #[inline(always)]
    pub fn encrypt(self, keys: &[RoundKey], block: [u8; 16]) -> [u8; 16] {
        // SAFETY: `self` is the proof.
        unsafe {
            let mut state = _mm_xor_si128(vector(block), self.round_key(&keys[0]));
            for key in &keys[1..keys.len() - 1] {
                state = _mm_aesenc_si128(state, self.round_key(key));
            }
            bytes(_mm_aesenclast_si128(state, self.round_key(&keys[keys.len() - 1])))
        }
    }

    /// The counter mode, for as many whole groups as it can do in AVX-512. Each is read before it is written. Returns how many
    /// bytes it has done.
    pub fn count_in_groups(self, keys: &[RoundKey], first: u128, source: &[Cell<u8>], target: &[Cell<u8>]) -> usize {
        #[target_feature(enable = "vaes,avx512f,avx512bw")]
        fn count(
            cpu: Crypto,
            keys: &[RoundKey],
            first: u128,
            source: &[[Cell<u8>; GROUP]],
            target: &[[Cell<u8>; GROUP]],
        ) {
            let mut wide_keys = [_mm512_setzero_si512(); 15];
            for (wide, key) in wide_keys.iter_mut().zip(keys) {
                *wide = _mm512_broadcast_i32x4(cpu.round_key(key));
            }
            let reversed = _mm512_broadcast_i32x4(vector(std::array::from_fn(|at| 15 - at as u8)));
            let (lanes, step) = (_mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0), _mm512_set_epi64(0, 4, 0, 4, 0, 4, 0, 4));
            let mut numbers = _mm512_add_epi64(_mm512_broadcast_i32x4(vector(first.to_le_bytes())), lanes);
            for (source, target) in source.iter().zip(target) {
                let mut states = [wide_keys[0]; GROUP / 64];
                for state in &mut states {
                    *state = _mm512_xor_si512(*state, _mm512_shuffle_epi8(numbers, reversed));
                    numbers = _mm512_add_epi64(numbers, step);
                }
                for &key in &wide_keys[1..keys.len() - 1] {
                    for state in &mut states {
                        *state = _mm512_aesenc_epi128(*state, key);
                    }
                }
                for (state, part) in states.iter_mut().zip(source.as_chunks::<64>().0) {
                    // SAFETY: the part has 64 bytes.
                    let plain = unsafe { _mm512_loadu_si512(part.as_ptr().cast()) };
                    *state = _mm512_xor_si512(_mm512_aesenclast_epi128(*state, wide_keys[keys.len() - 1]), plain);
                }
                for (state, part) in states.into_iter().zip(target.as_chunks::<64>().0) {
                    // SAFETY: as above, and they are cells.
                    unsafe { _mm512_storeu_si512(part.as_ptr().cast_mut().cast(), state) };
                }
            }
        }
        let source = source.as_chunks().0;
        // The counters are added as two halves.
        let may_carry = (first as u64).checked_add(size_of_val(source) as u64).is_none();
        if source.is_empty() || may_carry || !is_x86_feature_detected!("vaes") || !is_x86_feature_detected!("avx512bw")
        {
            return 0;
        }
        // SAFETY: just checked.
        unsafe { count(self, keys, first, source, target.as_chunks().0) };
        size_of_val(source)
    }

    /// The JDK keeps the last round's key first.
    #[inline(always)]
    pub fn decrypt(self, keys: &[RoundKey], block: [u8; 16]) -> [u8; 16] {
        // SAFETY: `self` is the proof.
        unsafe {
            let mut state = _mm_xor_si128(vector(block), self.round_key(&keys[1]));
            for key in &keys[2..] {
                state = _mm_aesdec_si128(state, self.round_key(key));
            }
            bytes(_mm_aesdeclast_si128(state, self.round_key(&keys[0])))
        }
    }

    /// The sum of the carry-less products of each big-endian block and its factor, with the high half first. `carry` is
    /// added to the first block.
    #[inline(always)]
    pub fn sum_of_products<const N: usize>(
        self,
        carry: u128,
        blocks: &[[u8; 16]; N],
        factors: &[u128; N],
    ) -> [u128; 2] {
        let reversed = vector(std::array::from_fn(|at| 15 - at as u8));
        let [mut high, mut middle, mut low] = [vector([0; 16]); 3];
        // The first block comes last, since only it waits for the sum before.
        for at in (0..N).rev() {
            let (added, factor) = (if at == 0 { carry } else { 0 }, vector(factors[at].to_le_bytes()));
            // SAFETY: `self` is the proof.
            unsafe {
                let block = _mm_xor_si128(_mm_shuffle_epi8(vector(blocks[at]), reversed), vector(added.to_le_bytes()));
                low = _mm_xor_si128(low, _mm_clmulepi64_si128::<0x00>(block, factor));
                middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x01>(block, factor));
                middle = _mm_xor_si128(middle, _mm_clmulepi64_si128::<0x10>(block, factor));
                high = _mm_xor_si128(high, _mm_clmulepi64_si128::<0x11>(block, factor));
            }
        }
        let [high, middle, low] = [high, middle, low].map(|sum| u128::from_le_bytes(bytes(sum)));
        [high ^ (middle >> 64), low ^ (middle << 64)]
    }

    pub fn crc32c(self, crc: u32, data: &[u8]) -> u32 {
        #[target_feature(enable = "sse4.2")]
        fn update(crc: u32, data: &[u8]) -> u32 {
            let (words, rest) = data.as_chunks();
            let crc = words.iter().fold(crc.into(), |crc, &word| _mm_crc32_u64(crc, u64::from_le_bytes(word)));
            rest.iter().fold(crc as u32, |crc, &byte| _mm_crc32_u8(crc, byte))
        }
        /// From here on, folding many words at once makes up for its dearer start.
        const LONG: usize = 1024;
        if data.len() >= LONG {
            let mut digest = crc_fast::Digest::new_with_init_state(crc_fast::CrcAlgorithm::Crc32Iscsi, crc.into());
            digest.update(data);
            return digest.get_state() as u32;
        }
        // SAFETY: `self` is the proof.
        unsafe { update(crc, data) }
    }
}
