//! The inner loops of `BigInteger`. Its magnitudes are `int`s with the highest first; here they become 64-bit limbs
//! with the lowest first, which takes a quarter of the multiplications.

use std::cell::Cell;

use grimsey_runtime::Thread;

use super::binding::Object;
use super::view::Ints;

/// So many products of two `int`s take about a millisecond. More would hold up a safepoint.
const MOST_PRODUCTS: usize = 1 << 22;

/// Lends zeroed limbs, from the stack unless they are many.
#[inline(always)]
fn with_limbs<R>(count: usize, work: impl FnOnce(&mut [u64]) -> R) -> R {
    let (mut few, mut some, mut many);
    work(match count {
        0..=16 => {
            few = [0; 16];
            &mut few[..count]
        }
        17..=192 => {
            some = [0; 192];
            &mut some[..count]
        }
        _ => {
            many = vec![0; count];
            &mut many
        }
    })
}

/// Takes limbs for a magnitude from the front of `room`.
#[inline(always)]
fn unpack<'a>(magnitude: &[Cell<u32>], room: &mut &'a mut [u64]) -> &'a [u64] {
    let limbs = room.split_off_mut(..magnitude.len().div_ceil(2)).expect("there is room for each operand");
    let (odd, pairs) = magnitude.as_rchunks();
    for (limb, [high, low]) in limbs.iter_mut().zip(pairs.iter().rev()) {
        *limb = u64::from(high.get()) << 32 | u64::from(low.get());
    }
    if let [highest] = odd {
        limbs[pairs.len()] = highest.get().into();
    }
    limbs
}

#[inline(always)]
fn pack(limbs: &[u64], magnitude: &[Cell<u32>]) {
    let (odd, pairs) = magnitude.as_rchunks();
    for (&limb, [high, low]) in limbs.iter().zip(pairs.iter().rev()) {
        high.set((limb >> 32) as u32);
        low.set(limb as u32);
    }
    if let [highest] = odd {
        highest.set(limbs[pairs.len()] as u32);
    }
}

/// Adds `limbs * factor` to the start of `sum`, and returns the carry.
#[inline(always)]
fn add_row(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (sum, &limb) in sum.iter_mut().zip(limbs) {
        (*sum, carry) = limb.carrying_mul_add(factor, *sum, carry);
    }
    carry
}

/// `product` is zero, and as long as both factors together.
fn multiply(left: &[u64], right: &[u64], product: &mut [u64]) {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    for (row, &factor) in short.iter().enumerate() {
        product[row + long.len()] = add_row(&mut product[row..], long, factor);
    }
}

/// Like `multiply`, but works out each product of two different limbs once.
fn square(limbs: &[u64], product: &mut [u64]) {
    for (row, &factor) in limbs.iter().enumerate() {
        product[row + limbs.len()] = add_row(&mut product[2 * row + 1..], &limbs[row + 1..], factor);
    }
    let (mut shifted_out, mut carry) = (0, false);
    for (pair, &limb) in product.as_chunks_mut::<2>().0.iter_mut().zip(limbs) {
        let half = u128::from(pair[1]) << 64 | u128::from(pair[0]);
        let sum;
        (sum, carry) = (half << 1 | shifted_out).carrying_add(u128::from(limb).pow(2), carry);
        shifted_out = half >> 127;
        *pair = [sum as u64, (sum >> 64) as u64];
    }
}

/// Gives `finish` the product, with `spare` zeroed limbs after it.
#[inline(always)]
fn with_product<R>(x: &[Cell<u32>], y: &[Cell<u32>], spare: usize, finish: impl FnOnce(&mut [u64]) -> R) -> R {
    with_limbs(2 * (x.len().div_ceil(2) + y.len().div_ceil(2)) + spare, |mut room| {
        let left = unpack(x, &mut room);
        if std::ptr::eq(x, y) {
            square(left, room);
        } else {
            multiply(left, unpack(y, &mut room), room);
        }
        finish(room)
    })
}

pub fn multiply_to_length(
    t: Thread,
    x: Ints,
    x_length: i32,
    y: Ints,
    y_length: i32,
    out: Option<Object>,
) -> Option<Object> {
    let (left, right) = (x.cells(0, x_length)?, y.cells(0, y_length)?);
    if !(1..=MOST_PRODUCTS).contains(&(left.len() * right.len())) {
        return None;
    }
    let length = x_length + y_length;
    let roomy = out.filter(|out| out.length() >= length as usize);
    let out = roomy.or_else(|| t.new_array_in_tlab(x.0.class_object(), length as u32))?;
    let cells = x.like(out)?.cells(0, length)?;
    with_product(left, right, 0, |product| pack(product, cells));
    Some(out)
}

pub fn square_to_length(x: Ints, length: i32, out: Ints, out_length: i32) -> Option<Object> {
    let x = x.cells(0, length).filter(|x| x.len() * x.len() <= MOST_PRODUCTS)?;
    // The bytecode counts places from the end of `out`.
    let cells = out.cells(0, out_length).filter(|cells| cells.len() == 2 * x.len() && cells.len() == out.len())?;
    with_product(x, x, 0, |product| pack(product, cells));
    Some(out.0)
}

/// Adds `x * factor` to the part of `out` that ends `offset` before its end, and returns the carry.
pub fn multiply_add(out: Ints, x: Ints, offset: i32, length: i32, factor: u32) -> Option<u32> {
    let start = (out.len() as i32).checked_sub(offset)?.checked_sub(length)?;
    let places = out
        .cells(start, length)
        .filter(|cells| cells.len() <= MOST_PRODUCTS / 4)?
        .iter()
        .zip(x.cells(0, length)?)
        .rev();
    Some(places.fold(0, |carry, (sum, word)| {
        let (low, high) = word.get().carrying_mul_add(factor, sum.get(), carry);
        sum.set(low);
        high
    }))
}

/// Leaves `x * y / 2^(32 * length)`, modulo `modulus`, at the start of `out`.
pub fn montgomery(x: Ints, y: Ints, modulus: Ints, length: i32, inverse: u64, out: Ints) -> Option<Object> {
    let count = usize::try_from(length / 2).ok().filter(|&count| count > 0 && length % 2 == 0)?;
    let (modulus, cells) = (modulus.cells(0, length)?, out.cells(0, length)?);
    with_product(x.cells(0, length)?, y.cells(0, length)?, count, |room| {
        let (product, mut room) = room.split_at_mut(2 * count);
        let modulus = unpack(modulus, &mut room);
        let mut overflow = false;
        for row in 0..count {
            let factor = product[row].wrapping_mul(inverse);
            let carry = add_row(&mut product[row..], modulus, factor);
            (product[row + count], overflow) = product[row + count].carrying_add(carry, overflow);
        }
        let result = &mut product[count..];
        let is_reduced = |result: &[u64]| result.iter().rev().lt(modulus.iter().rev());
        if overflow || !is_reduced(result) {
            let mut borrow = false;
            for (limb, &taken) in result.iter_mut().zip(modulus) {
                (*limb, borrow) = limb.borrowing_sub(taken, borrow);
            }
            // Only factors that were not reduced themselves need more than one subtraction.
            if overflow != borrow || !is_reduced(result) {
                return None;
            }
        }
        pack(result, cells);
        Some(out.0)
    })
}

pub fn montgomery_square(x: Ints, modulus: Ints, length: i32, inverse: u64, out: Ints) -> Option<Object> {
    montgomery(x, x, modulus, length, inverse, out)
}
