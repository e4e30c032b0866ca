//! Dead code elimination.

use expect_test::expect;

use super::check;
use crate::passes::DeadCodeElimination;

#[test]
fn unused_values_go_unless_a_state_has_them() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vunused: Int = Mul vn vn
          vonly: Int = Neg vunused
          vkept: Int = Add vn 1
          Guard Less vn 0 | Main.f@0 r0=vkept
          Return";
    check(
        &DeadCodeElimination,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Add v0 1
          Guard Less v0 0 | Main.f@0 r0=v1
          Return
    "#]],
    );
}

#[test]
fn an_unused_load_stays_only_if_it_is_ordered() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vx: Int = Load Point.x vp
          vflag: Int = Load Point.flag Volatile vp
          vplain: Int = Unsafe Get Int vp 8L
          vopaque: Int = Unsafe Get Int Opaque vp 8L
          Return";
    check(
        &DeadCodeElimination,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Int = Load Point.flag Volatile v0
          v2: Int = Unsafe Get Int Opaque v0 8L
          Return
    "#]],
    );
}

#[test]
fn an_unused_object_goes_with_its_fence_but_a_huge_array_stays() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vp: Ref = New Point at Main.f@0
          ConstructorFence vp
          vsmall: Ref = New [I 10 at Main.f@1
          vhuge: Ref = New [I vn at Main.f@2
          ConstructorFence null
          Return";
    check(
        &DeadCodeElimination,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Ref = New [I v0 at Main.f@2
          ConstructorFence null
          Return
    "#]],
    );
}

#[test]
fn a_phi_with_one_value_and_a_cycle_that_nothing_uses_go() {
    let before = "
        b0:
          vn: Int = Parameter 0
          Jump -> b1
        b1: from b0 b2
          vsame: Int = Phi vn vsame
          vcount: Int = Phi 0 vnext
          Branch Less vsame 0 -> b2, b3
        b2:
          vnext: Int = Add vcount 1
          Jump -> b1
        b3:
          Return vsame";
    check(
        &DeadCodeElimination,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Jump -> b1
        b1: frequency 1.000, loop b1, from b0 b2
          Branch Less v0 0 -> b2, b3
        b2: frequency 1.000, loop b1
          Jump -> b1
        b3: frequency 1.000
          Return v0
    "#]],
    );
}
