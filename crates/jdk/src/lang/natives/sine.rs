//! Sine and cosine from a table, to about 0.51 of the last place. The C library's spend half their time on setting the
//! rounding mode, which Java never changes.

use std::f64::consts::FRAC_1_PI;
use std::ops::Range;

/// The sizes of angle that [`shifted`] takes. Below them, the sine is the angle.
pub const ANGLES: Range<f64> = 1e-8..1e8;
pub const QUARTER_TURN: u64 = 16;

/// The table's step, π/32, as a sum of three.
const STEP: [f64; 3] = [std::f64::consts::PI / 32.0, 3.827021247335479e-18, -9.358655655369811e-35];
/// The sine of each step of a quarter turn, as a sum of two.
const QUARTER: [[f64; 2]; 17] = [
    [0.0, 0.0],
    [0.0980171403295606, -1.634582362244256e-18],
    [0.19509032201612828, -7.991079068461731e-18],
    [0.2902846772544624, -1.892797870777425e-17],
    [0.3826834323650898, -1.0050772696461588e-17],
    [0.47139673682599764, 6.516678136069013e-18],
    [0.5555702330196022, 4.709410940561677e-17],
    [0.6343932841636455, 1.0420901929280035e-17],
    [std::f64::consts::FRAC_1_SQRT_2, -4.833646656726457e-17],
    [0.773010453362737, -3.256590703364977e-17],
    [0.8314696123025452, 1.4073856984728024e-18],
    [0.881921264348355, -1.9843248405890562e-17],
    [0.9238795325112867, 1.7645047084336677e-17],
    [0.9569403357322088, 4.05538698618757e-17],
    [0.9807852804032304, 1.8546939997825006e-17],
    [0.9951847266721969, -4.248691367830441e-17],
    [1.0, 0.0],
];
static TURN: [[f64; 2]; 64] = {
    let (mut all, mut step) = ([[0.0; 2]; 64], 0_usize);
    while step < 32 {
        let [high, low] = QUARTER[16 - step.abs_diff(16)];
        (all[step], all[step + 32]) = ([high, low], [-high, -low]);
        step += 1;
    }
    all
};
/// Adding it rounds to a whole number, and leaves that in the lowest bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The sine of `x` plus so many steps. It is quick only where it is inlined into code that may fuse.
#[inline(always)]
pub fn shifted(x: f64, steps: u64) -> f64 {
    let rounded = x.mul_add(32.0 * FRAC_1_PI, ROUNDER);
    let (count, index) = (rounded - ROUNDER, rounded.to_bits() + steps);
    let [[sin, sin_low], [cos, cos_low]] = [index, index + QUARTER_TURN].map(|at| TURN[at as usize % TURN.len()]);

    // The rest of the angle is `r + r_low`. The first subtraction is exact.
    let (first, second) = ((-count).mul_add(STEP[0], x), count * STEP[1]);
    let r = first - second;
    let r_low = (-count).mul_add(STEP[2], (first - r - second) - count.mul_add(STEP[1], -second));

    let (product, square) = (cos * r, r * r);
    let sum = sin + product;
    let errors = (sin - sum + product) + cos.mul_add(r, -product) + cos.mul_add(r_low, cos_low.mul_add(r, sin_low));
    let series = |[a, b, c, d]: [f64; 4]| (square * square).mul_add(square.mul_add(d, c), square.mul_add(b, a));
    let of_cos = series([-1.0 / 2.0, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]);
    let of_sin = series([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362880.0]);
    sum + square.mul_add(sin.mul_add(of_cos, product * of_sin), (-sin * r).mul_add(r_low, errors))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_bit_is_nearly_always_the_c_librarys() {
        let mut rng = fastrand::Rng::with_seed(1);
        let anywhere: Vec<f64> = (0..50_000).map(|_| (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-2..9))).collect();
        let near_zeros = (1..2000).map(|count| f64::from(count * count) * std::f64::consts::FRAC_PI_2);
        let mut differing = 0;
        for x in anywhere.into_iter().chain(near_zeros) {
            for (own, expected) in [(shifted(x, 0), x.sin()), (shifted(x, QUARTER_TURN), x.cos())] {
                assert!(own.to_bits().abs_diff(expected.to_bits()) <= 1, "{x}: {own} for {expected}");
                differing += u32::from(own != expected);
            }
        }
        assert!(differing < 300, "{differing}");
    }
}
