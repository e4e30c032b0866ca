//! Loop-invariant code motion, and the expansion of boxes.

use expect_test::expect;
use grimsey_compiler::Mark;

use super::{check, check_declines, check_in};
use crate::mock::MockVm;
use crate::passes::Hoisting;

#[test]
fn an_invariant_guard_load_and_product_leave_the_loop() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          LoopEntry | Main.f@0 r0=vp
          Jump -> b1
        b1: frequency 10, from b0 b2
          vn: Int = Phi 1 vnext
          Branch Equal vn 0 -> b3, b2
        b2: frequency 9
          Guard not Equal vp null | Main.f@1 r0=vp r1=vn
          vx: Int = Load Point.x vp
          vsquare: Int = Mul vx vx
          vnext: Int = Add vn vsquare
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Guard not Equal v0 null | Main.f@0 r0=v0 | blame Hoisting
          v1: Int = Load Point.x v0
          v2: Int = Mul v1 v1
          Jump -> b1
        b1: frequency 10.000, loop b1, from b0 b3
          v3: Int = Phi 1 v4
          Branch Equal v3 0 -> b2, b3
        b2: frequency 1.000
          Return
        b3: frequency 9.000, loop b1
          v4: Int = Add v3 v2
          Jump -> b1
    "#]],
    );
}

#[test]
fn once_a_moved_guard_has_failed_it_stays_and_so_does_its_load() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          LoopEntry | Main.f@0 r0=vp
          Jump -> b1
        b1: frequency 10, from b0 b2
          vn: Int = Phi 1 vnext
          Branch Equal vn 0 -> b3, b2
        b2: frequency 9
          Guard not Equal vp null | Main.f@1 r0=vp r1=vn
          vx: Int = Load Point.x vp
          vnext: Int = Add vn vx
          Jump -> b1
        b3:
          Return";
    check_in(
        &MockVm::marked(Mark::Hoisting),
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Jump -> b1
        b1: frequency 10.000, loop b1, from b0 b3
          v1: Int = Phi 1 v3
          Branch Equal v1 0 -> b2, b3
        b2: frequency 1.000
          Return
        b3: frequency 9.000, loop b1
          Guard not Equal v0 null | Main.f@1 r0=v0 r1=v1
          v2: Int = Load Point.x v0
          v3: Int = Add v2 v1
          Jump -> b1
    "#]],
    );
}

#[test]
fn a_load_stays_if_the_loop_may_write_its_field() {
    let before = "
        b0:
          vp: Ref = Parameter 0 {non-null}
          vq: Ref = Parameter 1 {non-null}
          Jump -> b1
        b1: frequency 10, from b0 b2
          vx: Int = Load Point.x vp
          vy: Int = Load Point.y vp
          Branch Equal vx 0 -> b3, b2
        b2: frequency 9
          Store Point.x vq vy
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Ref = Parameter 1 {non-null}
          v2: Int = Load Point.y v0
          Jump -> b1
        b1: frequency 10.000, loop b1, from b0 b3
          v3: Int = Load Point.x v0
          Branch Equal v3 0 -> b2, b3
        b2: frequency 1.000
          Return
        b3: frequency 9.000, loop b1
          Store Point.x v1 v2
          Jump -> b1
    "#]],
    );
}

#[test]
fn no_load_leaves_a_loop_that_waits_for_a_volatile_field() {
    let before = "
        b0:
          vp: Ref = Parameter 0 {non-null}
          Jump -> b1
        b1: frequency 10, from b0 b2
          vflag: Int = Load Point.flag Volatile vp
          vx: Int = Load Point.x vp
          Branch Equal vflag vx -> b2, b3
        b2: frequency 9
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          Jump -> b1
        b1: frequency 10.000, loop b1, from b0 b2
          v1: Int = Load Point.flag Volatile v0
          v2: Int = Load Point.x v0
          Branch Equal v2 v1 -> b2, b3
        b2: frequency 9.000, loop b1
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}

#[test]
fn a_box_that_is_needed_is_shared_or_made() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vbox: Ref = Box Integer.value vn object0 at Main.f@0
          Return vbox";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Add v0 128
          Branch Below v1 256 -> b1, b2
        b1: frequency 0.500
          v2: Ref = Load Reference[] object0 v1 {class Object}
          Jump -> b3
        b2: frequency 0.500
          v3: Ref = New Integer at Main.f@0
          Store Integer.value v3 v0
          ConstructorFence v3
          Jump -> b3
        b3: frequency 1.000, from b1 b2
          v4: Ref = Phi v2 v3 {class Object non-null}
          Return v4
    "#]],
    );
}

#[test]
fn a_graph_with_no_loop_and_no_box_is_not_copied() {
    let before = "
        b0:
          Return 0";
    check_declines(&Hoisting, before);
}
