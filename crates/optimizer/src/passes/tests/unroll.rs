//! Unrolling, vectorising and selects.

use expect_test::expect;

use super::{check, check_declines};
use crate::passes::Unrolling;

#[test]
fn a_small_loop_does_four_turns_for_each_test_and_poll() {
    let before = "
        b0:
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          vhash: Int = Phi 1 vmore
          Branch Less vi 102 -> b2, b3
        b2: frequency 100
          vmore: Int = Mul vhash vhash
          vnext: Int = Add vi 1
          Poll throws at Main.f@0
          Jump -> b1
        b3:
          Return vhash";
    check(
        &Unrolling,
        before,
        expect![[r#"
        b0: frequency 1.000
          Jump -> b1
        b1: frequency 25.250, loop b1, from b0 b2
          v0: Int = Phi 0 v6 {0..102}
          v1: Int = Phi 1 v5
          Branch Less v0 99 -> b2, b3
        b2: frequency 24.250, loop b1
          v2: Int = Mul v1 v1
          v3: Int = Mul v2 v2
          v4: Int = Mul v3 v3
          v5: Int = Mul v4 v4
          v6: Int = Add v0 4 {4..102}
          Poll throws at Main.f@0
          Jump -> b1
        b3: frequency 1.000
          Jump -> b4
        b4: frequency 101.000, loop b4, from b3 b5
          v7: Int = Phi v0 v10 {0..102}
          v8: Int = Phi v1 v9
          Branch Less v7 102 -> b5, b6
        b5: frequency 100.000, loop b4
          v9: Int = Mul v8 v8
          v10: Int = Add v7 1 {1..102}
          Jump -> b4
        b6: frequency 1.000
          Return v8
    "#]],
    );
}

#[test]
fn a_loop_with_a_call_is_not_unrolled() {
    let before = "
        b0:
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi 100 -> b2, b3
        b2: frequency 100
          Call Direct Main.f()V at Main.f@0
          vnext: Int = Add vi 1
          Jump -> b1
        b3:
          Return";
    check_declines(&Unrolling, before);
}

#[test]
fn a_sum_of_elements_runs_in_lanes() {
    let before = "
        b0:
          va: Ref = Parameter 0
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          vsum: Int = Phi 5 vmore
          Branch Less vi 100 -> b2, b3
        b2: frequency 100
          velement: Int = Load Int[] va vi
          vmore: Int = Add vsum velement
          vnext: Int = Add vi 1
          Jump -> b1
        b3:
          Return vsum";
    check(
        &Unrolling,
        before,
        expect![[r#"
            b0: frequency 1.000
              v0: Ref = Parameter 0
              Jump -> b1
            b1: frequency 1.000
              v1: Long = Convert 0 {0..100}
              v2: Long = Sub 99L v1 {-1..99}
              v3: Long = Add v2 1L {0..100}
              v4: Long = And v3 -8L {0..100}
              Branch Less 15L v4 -> b2, b3
            b2: frequency 0.900
              Strip 8 v4
              v5: Vector = Carried Int 0
              v6: Vector = Vector Load Int[] Int v0 0
              v7: Vector = Vector Add Int v5 v6
              v8: Int = Reduce Add Int v5 v7
              v9: Int = Convert v4 {16..100}
              v10: Int = Add v9 0 {16..200}
              v11: Int = Add v8 5
              Jump -> b4
            b3: frequency 0.100
              Jump -> b4
            b4: frequency 1.000, from b3 b2
              v12: Int = Phi 0 v10 {0..200}
              v13: Int = Phi 5 v11
              Jump -> b5
            b5: frequency 101.000, loop b5, from b4 b6
              v14: Int = Phi v12 v18 {0..100}
              v15: Int = Phi v13 v17
              Branch Less v14 100 -> b6, b7
            b6: frequency 100.000, loop b5
              v16: Int = Load Int[] v0 v14
              v17: Int = Add v16 v15
              v18: Int = Add v14 1 {1..100}
              Jump -> b5
            b7: frequency 1.000
              Return v15
        "#]],
    );
}

#[test]
fn a_shifted_copy_runs_in_lanes_only_between_two_arrays() {
    let before = "
        b0:
          vfrom: Ref = Parameter 0
          vto: Ref = Parameter 1
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi 100 -> b2, b3
        b2: frequency 100
          velement: Int = Load Byte[] vfrom vi
          vnext: Int = Add vi 1
          Store Byte[] vto vnext velement
          Jump -> b1
        b3:
          Return";
    check(
        &Unrolling,
        before,
        expect![[r#"
            b0: frequency 1.000
              v0: Ref = Parameter 0
              v1: Ref = Parameter 1
              Jump -> b1
            b1: frequency 1.000
              v2: Int = Add 0 1 {1..101}
              v3: Long = Convert 0 {0..100}
              v4: Long = Sub 99L v3 {-1..99}
              v5: Long = Add v4 1L {0..100}
              v6: Long = And v5 -32L {0..100}
              v7: Long = Select Equal v1 v0 0L v6 {0..100}
              Branch Less 15L v7 -> b2, b3
            b2: frequency 0.900
              Strip 32 v7
              v8: Vector = Vector Load Byte[] Byte v0 0
              Vector Store Byte[] Byte v1 v2 v8
              v9: Int = Convert v7 {16..100}
              v10: Int = Add v9 0 {16..200}
              Jump -> b4
            b3: frequency 0.100
              Jump -> b4
            b4: frequency 1.000, from b3 b2
              v11: Int = Phi 0 v10 {0..200}
              Jump -> b5
            b5: frequency 101.000, loop b5, from b4 b6
              v12: Int = Phi v11 v14 {0..100}
              Branch Less v12 100 -> b6, b7
            b6: frequency 100.000, loop b5
              v13: Int = Load Byte[] v0 v12 {-128..127}
              v14: Int = Add v12 1 {1..100}
              Store Byte[] v1 v14 v13
              Jump -> b5
            b7: frequency 1.000
              Return
        "#]],
    );
}

#[test]
fn a_floating_point_sum_keeps_its_order() {
    let before = "
        b0:
          va: Ref = Parameter 0
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          vsum: Float = Phi 0.0F vmore
          Branch Less vi 100 -> b2, b3
        b2: frequency 100
          velement: Float = Load Int[] va vi
          vmore: Float = Add vsum velement
          vnext: Int = Add vi 1
          Jump -> b1
        b3:
          Return vsum";
    check(
        &Unrolling,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Jump -> b1
        b1: frequency 25.250, loop b1, from b0 b2
          v1: Int = Phi 0 v14 {0..100}
          v2: Float = Phi 0.0F v13
          Branch Less v1 97 -> b2, b3
        b2: frequency 24.250, loop b1
          v3: Float = Load Int[] v0 v1
          v4: Float = Add v2 v3
          v5: Int = Add v1 1 {1..97}
          v6: Float = Load Int[] v0 v5
          v7: Float = Add v4 v6
          v8: Int = Add v1 2 {2..98}
          v9: Float = Load Int[] v0 v8
          v10: Float = Add v7 v9
          v11: Int = Add v1 3 {3..99}
          v12: Float = Load Int[] v0 v11
          v13: Float = Add v10 v12
          v14: Int = Add v1 4 {4..100}
          Jump -> b1
        b3: frequency 1.000
          Jump -> b4
        b4: frequency 101.000, loop b4, from b3 b5
          v15: Int = Phi v1 v19 {0..100}
          v16: Float = Phi v2 v18
          Branch Less v15 100 -> b5, b6
        b5: frequency 100.000, loop b4
          v17: Float = Load Int[] v0 v15
          v18: Float = Add v16 v17
          v19: Int = Add v15 1 {1..100}
          Jump -> b4
        b6: frequency 1.000
          Return v16
    "#]],
    );
}

#[test]
fn an_even_choice_becomes_a_select() {
    let before = "
        b0:
          vn: Int = Parameter 0
          Branch Less vn 0 -> b1, b2
        b1: frequency 0.4
          vneg: Int = Neg vn
          Jump -> b3
        b2: frequency 0.6
          Jump -> b3
        b3: from b1 b2
          vabs: Int = Phi vneg vn
          Return vabs";
    check(
        &Unrolling,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Int = Neg v0
          v2: Int = Select Less v0 0 v1 v0
          Return v2
    "#]],
    );
}

#[test]
fn a_predictable_choice_stays_a_branch() {
    let before = "
        b0:
          vn: Int = Parameter 0
          Branch Less vn 0 -> b1, b2
        b1: frequency 0.01
          Jump -> b3
        b2: frequency 0.99
          Jump -> b3
        b3: from b1 b2
          vnatural: Int = Phi 0 vn
          Return vnatural";
    check_declines(&Unrolling, before);
}

#[test]
fn a_choice_that_divides_stays_a_branch() {
    let before = "
        b0:
          vn: Int = Parameter 0
          Branch Equal vn 0 -> b1, b2
        b1:
          Jump -> b3
        b2:
          vquotient: Int = Div 100 vn
          Jump -> b3
        b3: from b1 b2
          vresult: Int = Phi 0 vquotient
          Return vresult";
    check_declines(&Unrolling, before);
}

#[test]
fn the_turns_of_an_unrolled_loop_share_one_entry_of_its_lock() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          Jump -> b1
        b1: frequency 101, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi 102 -> b2, b3
        b2: frequency 100
          Lock vp at Main.f@0
          Store Point.x vp vi
          Unlock vp at Main.f@1
          vnext: Int = Add vi 1
          Poll throws at Main.f@2
          Jump -> b1
        b3:
          Return";
    check(
        &Unrolling,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Jump -> b1
        b1: frequency 25.250, loop b1, from b0 b2
          v1: Int = Phi 0 v5 {0..102}
          Branch Less v1 99 -> b2, b3
        b2: frequency 24.250, loop b1
          Lock v0 at Main.f@0
          Store Point.x v0 v1
          v2: Int = Add v1 1 {1..99}
          Store Point.x v0 v2
          v3: Int = Add v1 2 {2..100}
          Store Point.x v0 v3
          v4: Int = Add v1 3 {3..101}
          Store Point.x v0 v4
          Unlock v0 at Main.f@1
          v5: Int = Add v1 4 {4..102}
          Poll throws at Main.f@2
          Jump -> b1
        b3: frequency 1.000
          Jump -> b4
        b4: frequency 101.000, loop b4, from b3 b5
          v6: Int = Phi v1 v7 {0..102}
          Branch Less v6 102 -> b5, b6
        b5: frequency 100.000, loop b4
          Lock v0 at Main.f@0
          Store Point.x v0 v6
          Unlock v0 at Main.f@1
          v7: Int = Add v6 1 {1..102}
          Jump -> b4
        b6: frequency 1.000
          Return
    "#]],
    );
}
