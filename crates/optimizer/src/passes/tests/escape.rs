//! Escape analysis and scalar replacement.

use expect_test::expect;

use super::{check, check_declines};
use crate::passes::EscapeAnalysis;

#[test]
fn a_local_object_goes_with_its_locks_and_its_fence() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vp: Ref = New Point at Main.f@0
          Store Point.x vp vn
          ConstructorFence vp
          Lock vp at Main.f@1
          vx: Int = Load Point.x vp
          Unlock vp at Main.f@2
          Return vx";
    check(
        &EscapeAnalysis,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Return v0
    "#]],
    );
}

fn escaping_rarely(at_the_end: &str) -> String {
    format!(
        "b0: frequency 1.000
           vn: Int = Parameter 0
           vholder: Ref = Parameter 1
           vp: Ref = New Point at Main.f@0
           Store Point.x vp vn
           Branch Less vn 0 -> b1, b2
         b1: frequency 0.100
           Store Reference[] vholder 0 vp
           Guard Less vn -5 | Main.f@3 r0=vp
           Jump -> b3
         b2: frequency 0.900
           Guard Less vn 5 | Main.f@4 r0=vp
           Jump -> b3
         b3: frequency 1.000, from b1 b2
           {at_the_end}
           Return vn"
    )
}

#[test]
fn an_object_that_rarely_escapes_is_made_only_there() {
    check(
        &EscapeAnalysis,
        &escaping_rarely(""),
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          v1: Ref = Parameter 1
          Branch Less v0 0 -> b1, b2
        b1: frequency 0.100
          v2: Ref = New Point at Main.f@0
          Store Point.x v2 v0
          ConstructorFence v2
          Store and mark Reference[] v1 0 v2
          Guard Less v0 -5 | Main.f@3 r0=v2
          Jump -> b3
        b2: frequency 0.900
          Guard Less v0 5 | Main.f@4 r0=v3 | v3 is Point Int@8=v0
          Jump -> b3
        b3: frequency 1.000, from b1 b2
          Return v0
    "#]],
    );
}

#[test]
fn an_object_that_lives_on_after_the_paths_have_met_is_made_at_once() {
    check_declines(&EscapeAnalysis, &escaping_rarely("Guard Less vn 3 | Main.f@5 r0=vp"));
}

#[test]
fn a_local_object_is_no_other_but_a_box_may_be() {
    let before = |made: &str| {
        format!(
            "b0:
               vn: Int = Parameter 0
               vholder: Ref = Parameter 1
               vp: Ref = {made} at Main.f@0
               vother: Ref = Load Reference[] vholder vn
               vsame: Int = Flag Equal vother vp
               Return vsame"
        )
    };
    check(
        &EscapeAnalysis,
        &before("New Point"),
        expect![[r#"
        b0: frequency 1.000
          Return 0
    "#]],
    );
    check_declines(&EscapeAnalysis, &before("Box Integer.value vn object0"));
}

#[test]
fn a_state_says_how_to_make_the_object_after_all() {
    let before = "
        b0:
          vn: Int = Parameter 0
          va: Ref = New [I 3 at Main.f@0
          vbox: Ref = Box Integer.value vn object0 at Main.f@0
          Store Int[] va 1 vn
          Lock va at Main.f@1
          Guard Less vn 0 | Main.f@2 r0=va r1=vbox
          Unlock va at Main.f@3
          Return";
    check(
        &EscapeAnalysis,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Guard Less v0 0 | Main.f@2 r0=v1 r1=v2 | v1 is [I length 3 locks 1 Int@20=v0 | v2 is Integer cache object0 Int@8=v0
          Return
    "#]],
    );
}

#[test]
fn a_field_that_differs_at_a_merge_gets_a_phi() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vp: Ref = New Point at Main.f@0
          Branch Less vn 0 -> b1, b2
        b1:
          Store Point.x vp vn
          Jump -> b3
        b2:
          Jump -> b3
        b3: from b1 b2
          vx: Int = Load Point.x vp
          Return vx";
    check(
        &EscapeAnalysis,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Branch Less v0 0 -> b1, b2
        b1: frequency 0.500
          Jump -> b3
        b2: frequency 0.500
          Jump -> b3
        b3: frequency 1.000, from b1 b2
          v1: Int = Phi v0 0 {-2147483648..0}
          Return v1
    "#]],
    );
}

#[test]
fn a_field_that_a_loop_writes_gets_a_phi() {
    let before = "
        b0:
          vn: Int = Parameter 0
          vp: Ref = New Point at Main.f@0
          Jump -> b1
        b1: frequency 10, from b0 b2
          vx: Int = Load Point.x vp
          Branch Less vx vn -> b2, b3
        b2: frequency 9
          vnext: Int = Add vx 3
          Store Point.x vp vnext
          Jump -> b1
        b3:
          Return vx";
    check(
        &EscapeAnalysis,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Jump -> b1
        b1: frequency 10.000, loop b1, from b0 b2
          v1: Int = Phi 0 v2
          Branch Less v1 v0 -> b2, b3
        b2: frequency 9.000, loop b1
          v2: Int = Add v1 3
          Jump -> b1
        b3: frequency 1.000
          Return v1
    "#]],
    );
}

#[test]
fn what_a_replaced_object_holds_is_kept_alive_in_its_place() {
    let before = "
        b0:
          vo: Ref = Parameter 0
          vp: Ref = New Point at Main.f@0
          Store Point.label vp vo
          KeepAlive vp
          Return";
    check(
        &EscapeAnalysis,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          KeepAlive v0
          Return
    "#]],
    );
}

fn holding_each_other(on_one_side: &str) -> String {
    format!(
        "b0:
           vn: Int = Parameter 0
           vp: Ref = New Point at Main.f@0
           vq: Ref = New Point at Main.f@1
           Store Point.label vp vq
           Store Point.label vq vp
           Branch Less vn 0 -> b1, b2
         b1:
           {on_one_side}
           Jump -> b3
         b2:
           Jump -> b3
         b3: from b1 b2
           vheld: Ref = Load Point.label vp
           Store Point.x vheld vn
           Guard Less vn 5 | Main.f@4 r0=vp
           Return vn"
    )
}

#[test]
fn objects_that_hold_each_other_go_together() {
    check(
        &EscapeAnalysis,
        &holding_each_other(""),
        expect![[r#"
        b0: frequency 1.000
          v0: Int = Parameter 0
          Branch Less v0 0 -> b1, b2
        b1: frequency 0.500
          Jump -> b3
        b2: frequency 0.500
          Jump -> b3
        b3: frequency 1.000, from b1 b2
          Guard Less v0 5 | Main.f@4 r0=v1 | v1 is Point Reference@16=v2 | v2 is Point Reference@16=v1 Int@8=v0
          Return v0
    "#]],
    );
}

#[test]
fn what_a_field_holds_on_some_paths_only_is_made() {
    check_declines(&EscapeAnalysis, &holding_each_other("Store Point.label vp null"));
}

#[test]
fn an_object_escapes_by_a_store_a_call_or_a_return() {
    let before = "
        b0:
          vq: Ref = Parameter 0
          vstored: Ref = New Point at Main.f@0
          Store and mark Point.label vq vstored
          vpassed: Ref = New [I 2 at Main.f@1
          Call Direct Main.fill([I)V vpassed at Main.f@2
          vreturned: Ref = New Point at Main.f@3
          Return vreturned";
    check_declines(&EscapeAnalysis, before);
}

#[test]
fn an_array_with_an_unknown_index_and_an_object_with_a_finalizer_are_made() {
    let before = "
        b0:
          vn: Int = Parameter 0
          va: Ref = New [I 2 at Main.f@0
          Store Int[] va vn 1
          vo: Ref = New Finalized at Main.f@1
          KeepAlive vo
          Return";
    check_declines(&EscapeAnalysis, before);
}
