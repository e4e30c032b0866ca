//! The editor's deciding of tests.

use expect_test::expect;

use super::{Folding, check};

#[test]
fn a_guard_is_not_repeated() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          Guard not Equal vp null | Main.f@0 r0=vp
          Guard not Equal vp null | Main.f@1 r0=vp
          Return";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Guard not Equal v0 null | Main.f@0 r0=v0
          Return
    "#]],
    );
}

#[test]
fn a_masked_index_needs_no_check() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vindex: Int = And vn 255
          vlength: Int = Length object0
          Guard Below vindex vlength | Main.f@0 r0=vn
          Return vindex";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = And v0 255 {0..255}
          Return v1
    "#]],
    );
}

#[test]
fn a_guard_that_must_fail_ends_its_block() {
    let before = "
        b0:
          vn: Int = Parameter 0 {0..9}
          Guard Less vn 0 | Main.f@0 r0=vn
          Return vn";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0 {0..9}
          Deoptimize | Main.f@0 r0=v0
    "#]],
    );
}

#[test]
fn a_branch_settles_later_tests_on_its_own_side_only() {
    let before = "
        b0:
          vn: Int = Parameter 0
          Branch Less vn 10 -> b1, b2
        b1:
          Guard Less vn 100 | Main.f@1
          Return 1
        b2:
          Guard Less vn 100 | Main.f@2
          Return 2";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Branch Less v0 10 -> b1, b2
        b1: frequency 0.500
          Return 1
        b2: frequency 0.500
          Guard Less v0 100 | Main.f@2
          Return 2
    "#]],
    );
}

#[test]
fn a_cast_after_its_test_goes() {
    let before = "
        b0:
          vo: Ref = Parameter 0
          vis: Int = Flag Instance Shape unless null vo vo
          Branch Equal vis 0 -> b1, b2
        b1:
          Return 0
        b2:
          Guard Instance Shape or null vo vo | Main.f@1
          Guard not Equal vo null | Main.f@1
          Return 1";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {narrowed}
          Branch Instance Shape unless null v0 v0 -> b1, b2
        b1: frequency 0.500
          Return 1
        b2: frequency 0.500
          Return 0
    "#]],
    );
}

#[test]
fn a_switch_on_a_constant_leaves_one_case() {
    let before = "
        b0:
          vlimit: Int = Load Main.LIMIT object1
          Switch vlimit -> b1, b2 case 12
        b1:
          Return 0
        b2:
          Return 1";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          Return 1
    "#]],
    );
}

#[test]
fn the_validity_of_the_code_is_tested_again_only_after_a_safepoint() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vfirst: Ref = Load Point.label vp
          Guard Assumed vfirst vfirst | Main.f@0
          Call Direct Main.f()V at Main.f@1
          vsecond: Ref = Load Point.label vp
          Guard Assumed vsecond vsecond | Main.f@2
          Return";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Call Direct Main.f()V at Main.f@1
          v1: Ref = Load Point.label v0 {class Object narrowed}
          Guard Assumed v1 v1 | Main.f@2
          Return
    "#]],
    );
}
