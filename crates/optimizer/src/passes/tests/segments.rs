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
          v3: Long = Add v2 -14L {-13..999999986}
          v4: Long = Add v1 15L
          v5: Long = Select Equal v1 0L v3 -9223372036854775808L {-9223372036854775808..999999986}
          v6: Long = Select Below v4 31L v5 v3 {-9223372036854775808..999999986}
          Jump -> b1
        b1: frequency 125.000, loop b1, from b0 b5
          v7: Long = Phi 0L v11 {0..1000000001}
          Branch Less v7 v6 -> b2, b3
        b2: frequency 124.000, loop b1
          v8: Int = Load Session.state v0
          Branch Less v8 0 -> b4, b5
        b3: frequency 1.000
          Jump -> b6
        b4: frequency 0.000
          Jump -> b6
        b5: frequency 124.000, loop b1
          v9: Vector = Vector RawLoad Short null v7
          v10: Long = Add v7 v1
          Vector RawStore Nothing Short null v10 v9
          v11: Long = Add v7 16L {16..1000000001}
          Poll at Main.f@0
          Jump -> b1
        b6: frequency 1.000, from b3 b4
          Jump -> b7
        b7: frequency 1000.126, loop b7, from b6 b8
          v12: Long = Phi v7 v16 {0..1000000001}
          Branch Less v12 v2 -> b8, b9
        b8: frequency 999.126, loop b7
          v13: Int = Load Session.state v0
          Guard not Less v13 0 | Main.f@1
          v14: Int = Unsafe Get Short null v12
          v15: Long = Add v12 v1
          RawStore Short Nothing null v15 v14
          v16: Long = Add v12 2L {2..1000000001}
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
