//! Loops over raw memory, with `long` offsets and tests that an arena is open.

use expect_test::expect;

use super::{Folding, check};
use crate::passes::{Hoisting, Unrolling};

#[test]
fn a_short_loop_loses_its_checks_of_range_alignment_and_liveness() {
    let before = "
        b0:
          vsession: Ref = Parameter 0 {non-null}
          vaddress: Long = Parameter 1
          vsize: Long = Parameter 2
          vn: Long = Parameter 3 {1..1000}
          LoopEntry | Main.f@0 r0=vsession
          Jump -> b1
        b1: frequency 100, from b0 b2
          vi: Long = Phi 0L vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 99
          voffset: Long = Shl vi 2
          Guard Below voffset vsize | Main.f@1
          vplace: Long = Add vaddress voffset
          vexcess: Long = And vplace 3L
          Guard Equal vexcess 0L | Main.f@1
          vstate: Int = Load Session.state vsession
          Guard not Less vstate 0 | Main.f@1
          RawStore Int Nothing null vplace 7
          vnext: Long = Add vi 1L
          Poll throws at Main.f@0
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Long = Parameter 1
          v2: Long = Parameter 2
          v3: Long = Parameter 3 {1..1000}
          v4: Long = Add v3 -1L {0..999}
          Guard not Less v2 0L | Main.f@0 r0=v0 | blame Ranges
          Guard Below 0L v2 | Main.f@0 r0=v0 | blame Ranges
          v5: Long = Shl v4 2 {0..3996}
          Guard Below v5 v2 | Main.f@0 r0=v0 | blame Ranges
          v6: Long = And v1 3L {0..3}
          Guard Equal v6 0L | Main.f@0 r0=v0 | blame Ranges
          v7: Int = Load Session.state v0
          Guard not Less v7 0 | Main.f@0 r0=v0 | blame Hoisting
          Jump -> b1
        b1: frequency 100.000, loop b1, from b0 b2
          v8: Long = Phi 0L v11 {0..1000}
          Branch Less v8 v3 -> b2, b3
        b2: frequency 99.000, loop b1
          v9: Long = Shl v8 2 {0..3996}
          v10: Long = Add v9 v1
          RawStore Int Nothing null v10 7
          v11: Long = Add v8 1L {1..1000}
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}

#[test]
fn a_loop_that_polls_or_steps_out_of_alignment_keeps_those_checks() {
    let before = "
        b0:
          vsession: Ref = Parameter 0 {non-null}
          vn: Long = Parameter 1 {1..1000000000}
          LoopEntry | Main.f@0 r0=vsession
          Jump -> b1
        b1: frequency 1000000, from b0 b2
          vi: Long = Phi 0L vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 999999
          vexcess: Long = And vi 3L
          Guard Equal vexcess 0L | Main.f@1
          vstate: Int = Load Session.state vsession
          Guard not Less vstate 0 | Main.f@1
          RawStore Int Nothing null vi 7
          vnext: Long = Add vi 6L
          Poll throws at Main.f@0
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Long = Parameter 1 {1..1000000000}
          Jump -> b1
        b1: frequency 1000000.000, loop b1, from b0 b2
          v2: Long = Phi 0L v5 {0..1000000005}
          Branch Less v2 v1 -> b2, b3
        b2: frequency 999999.000, loop b1
          v3: Long = And v2 3L {0..3}
          Guard Equal v3 0L | Main.f@1
          v4: Int = Load Session.state v0
          Guard not Less v4 0 | Main.f@1
          RawStore Int Nothing null v2 7
          v5: Long = Add v2 6L {6..1000000005}
          Poll throws at Main.f@0
          Jump -> b1
        b3: frequency 1.013
          Return
    "#]],
    );
}

#[test]
fn vectors_are_for_places_that_are_apart_and_an_arena_that_is_open() {
    let before = "
        b0:
          vsession: Ref = Parameter 0 {non-null}
          vdistance: Long = Parameter 1
          vn: Long = Parameter 2 {1..1000000000}
          Jump -> b1
        b1: frequency 1000, from b0 b2
          vi: Long = Phi 0L vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 999
          vstate: Int = Load Session.state vsession
          Guard not Less vstate 0 | Main.f@1
          vx: Int = Unsafe Get Short null vi
          vto: Long = Add vi vdistance
          RawStore Short Nothing null vto vx
          vnext: Long = Add vi 2L
          Poll throws at Main.f@0
          Jump -> b1
        b3:
          Return";
    check(
        &Unrolling,
        before,
        expect![[r#"
            b0: frequency 1.000
              v0: Ref = Parameter 0 {non-null}
              v1: Long = Parameter 1
              v2: Long = Parameter 2 {1..1000000000}
              v3: Long = Add v2 -1L {0..999999999}
              Jump -> b1
            b1: frequency 2.061, loop b1, from b0 b5
              v4: Long = Phi 0L v19 {0..1000000001}
              v5: Long = Add v4 v1
              v6: Long = Sub v3 v4 {-1000000001..999999999}
              v7: Long = Add v6 2L {-999999999..1000000001}
              v8: Long = Ushr v7 63 {0..1}
              v9: Long = Add v8 v7 {-999999999..1000000002}
              v10: Long = Shr v9 1 {-500000000..500000001}
              v11: Long = Min v10 16384L {-499999999..16384}
              v12: Long = And v11 -16L
              v13: Long = Sub v5 v4
              v14: Long = Add v13 -1L
              v15: Long = Select Below v14 31L 0L v12
              Branch Less 15L v15 -> b2, b3
            b2: frequency 1.061, loop b1
              v16: Int = Load Session.state v0
              Branch Less v16 0 -> b4, b5
            b3: frequency 1.000
              Jump -> b6
            b4: frequency 0.000
              Jump -> b6
            b5: frequency 1.061, loop b1
              Strip 16 v15
              v17: Vector = Vector RawLoad Short Short null v4
              Vector RawStore Short Nothing Short null v5 v17
              v18: Long = Shl v15 1
              v19: Long = Add v18 v4
              Poll at Main.f@0
              Jump -> b1
            b6: frequency 1.000, from b3 b4
              Jump -> b7
            b7: frequency 1000.001, loop b7, from b6 b8
              v20: Long = Phi v4 v24 {0..1000000001}
              Branch Less v20 v2 -> b8, b9
            b8: frequency 999.001, loop b7
              v21: Int = Load Session.state v0
              Guard not Less v21 0 | Main.f@1
              v22: Int = Unsafe Get Short null v20
              v23: Long = Add v20 v1
              RawStore Short Nothing null v23 v22
              v24: Long = Add v20 2L {2..1000000001}
              Poll throws at Main.f@0
              Jump -> b7
            b9: frequency 1.000
              Return
        "#]],
    );
}

#[test]
fn the_alignment_of_an_element_is_that_of_its_segment() {
    let before = "
        b0:
          vaddress: Long = Parameter 0
          vi: Long = Parameter 1
          voffset: Long = Shl vi 2
          vplace: Long = Add vaddress voffset
          vmasked: Long = Or vplace 4L
          vint: Long = And vmasked 3L
          vlong: Long = And vplace 7L
          vboth: Long = Xor vint vlong
          Return vboth";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Long = Parameter 0
          v1: Long = Parameter 1
          v2: Long = Shl v1 2
          v3: Long = Add v2 v0
          v4: Long = And v0 3L {0..3}
          v5: Long = And v3 7L {0..7}
          v6: Long = Xor v5 v4 {0..7}
          Return v6
    "#]],
    );
}

#[test]
fn a_raw_store_changes_no_field_and_a_safepoint_changes_only_liveness() {
    let before = "
        b0:
          vsession: Ref = Parameter 0 {non-null}
          vpoint: Ref = Parameter 1 {non-null}
          varray: Ref = Parameter 2 {exactly [I non-null}
          vx: Int = Load Point.x vpoint
          vstate: Int = Load Session.state vsession
          velement: Int = Load Int[] varray 0
          Unsafe Put Int null 64L vstate
          vsame: Int = Load Int[] varray 0
          Unsafe Put Int varray 16L vsame
          vother: Int = Load Int[] varray 0
          Poll at Main.f@0
          vagain: Int = Load Point.x vpoint
          vlater: Int = Load Session.state vsession
          vsum: Int = Add vagain vlater
          vall: Int = Add vsum vother
          Return vall";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Ref = Parameter 1 {non-null}
          v2: Ref = Parameter 2 {exactly [I non-null}
          v3: Int = Load Point.x v1
          v4: Int = Load Session.state v0
          v5: Int = Load Int[] v2 0
          RawStore Int Nothing null 64L v4
          RawStore Int PrimitiveArrays v2 16L v5
          v6: Int = Load Int[] v2 0
          Poll at Main.f@0
          v7: Int = Load Session.state v0
          v8: Int = Add v7 v3
          v9: Int = Add v8 v6
          Return v9
    "#]],
    );
}
