//! The editor's folding of arithmetic.

use expect_test::expect;

use super::{Folding, check};

#[test]
fn constants_fold_and_wrap_round_as_in_java() {
    let before = "
        b0:
          vlimit: Int = Load Main.LIMIT object1
          vproduct: Int = Mul vlimit 6
          vwrapped: Int = Add vproduct 2147483647
          Return vwrapped";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          Return -2147483577
    "#]],
    );
}

#[test]
fn equal_values_are_numbered_once_in_either_order() {
    let before = "
        b0:
          va: Int = Parameter 0
          vb: Int = Parameter 1
          vab: Int = Mul va vb
          vba: Int = Mul vb va
          vsum: Int = Add vab vba
          Return vsum";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Parameter 1
          v2: Int = Mul v1 v0
          v3: Int = Add v2 v2
          Return v3
    "#]],
    );
}

#[test]
fn a_value_is_not_taken_from_a_block_that_does_not_dominate() {
    let before = "
        b0:
          va: Int = Parameter 0
          Branch Less va 0 -> b1, b2
        b1:
          vleft: Int = Mul va va
          Return vleft
        b2:
          vright: Int = Mul va va
          Return vright";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Branch Less v0 0 -> b1, b2
        b1: frequency 0.500
          v1: Int = Mul v0 v0
          Return v1
        b2: frequency 0.500
          v2: Int = Mul v0 v0
          Return v2
    "#]],
    );
}

#[test]
fn constants_in_a_chain_are_combined() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vplus: Int = Add vn 10
          vminus: Int = Sub vplus 3
          vtimes: Int = Mul vminus 8
          Return vtimes";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Add v0 7
          v2: Int = Shl v1 3
          Return v2
    "#]],
    );
}

#[test]
fn two_shifts_become_a_rotation() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vup: Int = Shl vn 7
          vdown: Int = Ushr vn 25
          vboth: Int = Or vup vdown
          Return vboth";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = RotateLeft v0 7
          Return v1
    "#]],
    );
}

#[test]
fn division_by_a_constant_multiplies() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vquotient: Int = Div vn 7
          Return vquotient";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Shr v0 31 {-1..0}
          v2: Long = Convert v0 {-2147483648..2147483647}
          v3: Long = Mul v2 2454267027L {-5270498308308074496..5270498305853807469}
          v4: Long = Shr v3 34 {-306783379..306783378}
          v5: Int = Convert v4 {-306783379..306783378}
          v6: Int = Sub v5 v1 {-306783379..306783379}
          Return v6
    "#]],
    );
}

#[test]
fn the_remainder_of_a_natural_number_is_a_mask() {
    let before = "
        b0:
          vn: Int = Parameter 0 {0..1000}
          vrest: Int = Rem vn 16
          Return vrest";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0 {0..1000}
          v1: Int = And v0 15 {0..15}
          Return v1
    "#]],
    );
}

#[test]
fn floating_point_is_changed_only_where_the_result_is_the_same() {
    let before = "
        b0:
          vx: Double = Parameter 0
          vquarter: Double = Div vx 4.0D
          vthird: Double = Div vquarter 3.0D
          vsum: Double = Add vthird 0.0D
          Return vsum";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Double = Parameter 0
          v1: Double = Mul v0 0.25D
          v2: Double = Div v1 3.0D
          v3: Double = Add v2 0.0D
          Return v3
    "#]],
    );
}
