//! What the editor knows of the heap, and what memory orders leave of that.

use expect_test::expect;

use super::{Folding, check};

#[test]
fn a_load_is_answered_from_an_earlier_load_or_store() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vfirst: Int = Load Point.x vp
          Store Point.y vp 5
          vagain: Int = Load Point.x vp
          vy: Int = Load Point.y vp
          vsum: Int = Add vfirst vagain
          vall: Int = Add vsum vy
          Return vall";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Int = Load Point.x v0
          Store Point.y v0 5
          v2: Int = Add v1 v1
          v3: Int = Add v2 5
          Return v3
    "#]],
    );
}

#[test]
fn a_store_through_a_possible_alias_ends_what_is_known() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vq: Ref = Parameter 1
          Store Point.x vp 1
          Store Point.x vq 2
          vx: Int = Load Point.x vp
          Return vx";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Ref = Parameter 1
          Store Point.x v0 1
          Store Point.x v1 2
          v2: Int = Load Point.x v0
          Return v2
    "#]],
    );
}

#[test]
fn a_stored_byte_comes_back_cut_down() {
    let before = "
        b0:
          va: Ref = Parameter 0
          vn: Int = Parameter 1
          Store Byte[] va 0 vn
          vback: Int = Load Byte[] va 0
          Return vback";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Int = Parameter 1
          Store Byte[] v0 0 v1
          v2: Int = ToByte v1 {-128..127}
          Return v2
    "#]],
    );
}

#[test]
fn a_volatile_load_is_repeated_and_so_are_the_loads_after_it() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          Store Point.x vp 1
          Store Point.flag Volatile vp 1
          vflag: Int = Load Point.flag Volatile vp
          vagain: Int = Load Point.flag Volatile vp
          vx: Int = Load Point.x vp
          Return vx";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Store Point.x v0 1
          Store Point.flag Volatile v0 1
          v1: Int = Load Point.flag Volatile v0
          v2: Int = Load Point.flag Volatile v0
          v3: Int = Load Point.x v0
          Return v3
    "#]],
    );
}

#[test]
fn a_fence_ends_what_is_known_but_a_constructors_does_not() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          Store Point.x vp 1
          ConstructorFence vp
          vknown: Int = Load Point.x vp
          Fence Acquire
          vunknown: Int = Load Point.x vp
          vsum: Int = Add vunknown vknown
          Return vsum";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          Store Point.x v0 1
          ConstructorFence v0
          Fence Acquire
          v1: Int = Load Point.x v0
          v2: Int = Add v1 1
          Return v2
    "#]],
    );
}

#[test]
fn a_call_changes_all_but_trusted_final_fields() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vbox: Ref = Parameter 1
          Store Point.x vp 1
          Store Integer.value vbox 2
          Call Direct Main.f()V at Main.f@0
          vx: Int = Load Point.x vp
          vvalue: Int = Load Integer.value vbox
          vsum: Int = Add vx vvalue
          Return vsum";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Ref = Parameter 1
          Store Point.x v0 1
          Store Integer.value v1 2
          Call Direct Main.f()V at Main.f@0
          v2: Int = Load Point.x v0
          v3: Int = Add v2 2
          Return v3
    "#]],
    );
}

#[test]
fn a_new_object_is_zero_and_needs_no_card_mark_until_a_safepoint() {
    let before = "
        b0:
          vo: Ref = Parameter 0
          vp: Ref = New Point at Main.f@0
          Store Point.x vp 0
          Store and mark Point.label vp vo
          Poll at Main.f@1
          Store and mark Point.label vp vp
          Return vp";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Ref = New Point at Main.f@0
          Store Point.label v1 v0
          Poll at Main.f@1
          Store and mark Point.label v1 v1
          Return v1
    "#]],
    );
}

#[test]
fn a_lock_is_kept_for_its_next_entry_unless_something_between_can_be_seen() {
    let before = "
        b0:
          vp: Ref = Parameter 0
          vq: Ref = Parameter 1
          Lock vp at Main.f@0
          Unlock vp at Main.f@1
          Store Point.x vq 1
          Lock vp at Main.f@2
          Unlock vp at Main.f@3
          Poll throws at Main.f@4
          Lock vp at Main.f@5
          Unlock vp at Main.f@6
          Guard not Equal vq null | Main.f@7
          Lock vp at Main.f@8
          Unlock vp at Main.f@9
          Lock vq at Main.f@10
          Unlock vq at Main.f@11
          Return";
    check(
        &Folding,
        before,
        expect![[r#"
        b0: frequency 1.000
          v0: Ref = Parameter 0
          v1: Ref = Parameter 1
          Lock v0 at Main.f@0
          Store Point.x v1 1
          Unlock v0 at Main.f@3
          Poll throws at Main.f@4
          Lock v0 at Main.f@5
          Unlock v0 at Main.f@6
          Guard not Equal v1 null | Main.f@7
          Lock v0 at Main.f@8
          Unlock v0 at Main.f@9
          Lock v1 at Main.f@10
          Unlock v1 at Main.f@11
          Return
    "#]],
    );
}
