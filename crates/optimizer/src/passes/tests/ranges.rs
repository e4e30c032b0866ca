//! Range checks and polls in counted loops.

use expect_test::expect;
use grimsey_compiler::Mark;

use super::{check, check_in};
use crate::mock::MockVm;
use crate::passes::Hoisting;

#[test]
fn a_loop_up_to_an_arrays_length_needs_no_range_check_and_if_short_no_poll() {
    let before = "
        b0:
          va: Ref = Parameter 0 {non-null}
          vlength: Int = Length va
          LoopEntry | Main.f@0 r0=va
          Jump -> b1
        b1: frequency 100, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi vlength -> b2, b3
        b2: frequency 99
          Guard Below vi vlength | Main.f@1 r0=va r1=vi
          Store Int[] va vi 7
          vnext: Int = Add vi 1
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
          v1: Int = Length v0
          Guard Less v1 65536 | Main.f@0 r0=v0 | blame Long
          Jump -> b1
        b1: frequency 100.000, loop b1, from b0 b2
          v2: Int = Phi 0 v3 {0..2147483645}
          Branch Less v2 v1 -> b2, b3
        b2: frequency 99.000, loop b1
          Store Int[] v0 v2 7
          v3: Int = Add v2 1 {1..65535}
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}

#[test]
fn tests_of_the_first_and_last_index_stand_for_all_others() {
    let before = "
        b0:
          va: Ref = Parameter 0 {non-null}
          vn: Int = Parameter 1 {1..1000}
          vlength: Int = Length va
          LoopEntry | Main.f@0 r0=va r1=vn
          Jump -> b1
        b1: frequency 100, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 99
          vindex: Int = Shl vi 1
          Guard Below vindex vlength | Main.f@1 r0=va r1=vn r2=vi
          Store Int[] va vindex 7
          vnext: Int = Add vi 1
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Int = Parameter 1 {1..1000}
          v2: Int = Length v0
          v3: Long = Convert v1 {1..1000}
          v4: Long = Add v3 -1L {0..999}
          v5: Long = Convert v2 {0..2147483645}
          Guard Below 0L v5 | Main.f@0 r0=v0 r1=v1 | blame Ranges
          v6: Long = Shl v4 1 {0..1998}
          Guard Below v6 v5 | Main.f@0 r0=v0 r1=v1 | blame Ranges
          Jump -> b1
        b1: frequency 100.000, loop b1, from b0 b2
          v7: Int = Phi 0 v9 {0..1000}
          Branch Less v7 v1 -> b2, b3
        b2: frequency 99.000, loop b1
          v8: Int = Shl v7 1 {0..1998}
          Store Int[] v0 v8 7
          v9: Int = Add v7 1 {1..1000}
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}

#[test]
fn once_those_tests_have_failed_the_checks_stay() {
    let before = "
        b0:
          va: Ref = Parameter 0 {non-null}
          vn: Int = Parameter 1 {1..1000}
          vlength: Int = Length va
          LoopEntry | Main.f@0 r0=va r1=vn
          Jump -> b1
        b1: frequency 100, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 99
          Guard Below vi vlength | Main.f@1 r0=va r1=vn r2=vi
          vnext: Int = Add vi 1
          Jump -> b1
        b3:
          Return";
    check_in(
        &MockVm::marked(Mark::Ranges),
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0 {non-null}
          v1: Int = Parameter 1 {1..1000}
          v2: Int = Length v0
          Jump -> b1
        b1: frequency 100.000, loop b1, from b0 b2
          v3: Int = Phi 0 v4 {0..1000}
          Branch Less v3 v1 -> b2, b3
        b2: frequency 99.000, loop b1
          Guard Below v3 v2 | Main.f@1 r0=v0 r1=v1 r2=v3
          v4: Int = Add v3 1 {1..1000}
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}

#[test]
fn a_counter_that_might_wrap_round_gets_a_guard_and_a_long_loop_keeps_its_poll() {
    let before = "
        b0:
          vn: Int = Parameter 0
          LoopEntry | Main.f@0 r0=vn
          Jump -> b1
        b1: frequency 100, from b0 b2
          vi: Int = Phi 0 vnext
          Branch Less vi vn -> b2, b3
        b2: frequency 99
          vnext: Int = Add vi 4
          Poll throws at Main.f@0
          Jump -> b1
        b3:
          Return";
    check(
        &Hoisting,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Guard not Less 2147483644 v0 | Main.f@0 r0=v0 | blame Ranges
          Jump -> b1
        b1: frequency 100.000, loop b1, from b0 b2
          v1: Int = Phi 0 v2 {0..2147483647}
          Branch Less v1 v0 -> b2, b3
        b2: frequency 99.000, loop b1
          v2: Int = Add v1 4 {4..2147483647}
          Poll throws at Main.f@0
          Jump -> b1
        b3: frequency 1.000
          Return
    "#]],
    );
}
