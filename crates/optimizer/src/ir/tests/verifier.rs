use crate::ir::{BlockId, verify};
use crate::mock::MockVm;

/// Each test breaks this in several ways.
const SOUND: &str = "
    b0:
      vn: Int = Parameter 0
      vp: Ref = Parameter 1
      Branch Less vn 0 -> b1, b2
    b1:
      vneg: Int = Neg vn
      Jump -> b3
    b2:
      vx: Int = Load Point.x vp
      Guard Less vx 9 | Main.f@0 r0=vn r1=vbox | vbox is Integer Int@8=vx
      Jump -> b3
    b3: from b1 b2
      vabs: Int = Phi vneg vx
      vresult: Int = Call Direct Main.twice(I)I vabs at Main.f@1
      Catch -> b4, b5
    b4:
      Return vresult
    b5:
      vthrown: Ref = Caught
      Return -1";

/// Each case is some text, what to put in its place, and the end of the complaint.
#[track_caller]
fn refuses(cases: &[(&str, &str, &str)]) {
    let vm = MockVm::new();
    assert_eq!(verify(&vm.parse(SOUND).unwrap()), Ok(()));
    for (old, new, complaint) in cases {
        let fault = verify(&vm.parse(&SOUND.replacen(old, new, 1)).unwrap()).expect_err(new);
        assert!(fault.ends_with(complaint), "with `{new}`: {fault}");
    }
}

#[test]
fn a_use_needs_a_definition_that_dominates_it() {
    refuses(&[
        ("vneg: Int = Neg vn", "", "has no definition"),
        ("Neg vn", "Neg vneg", "b1: `v2: Int = Neg v2`: v2 is not defined on every path to this use"),
        ("Return vresult", "Return vx", "b4: `Return v3`: v3 is not defined on every path to this use"),
        ("Phi vneg vx", "Phi vx vneg", "v3 is not defined on every path to this use"),
        ("Return -1", "Return vresult", "v6 is not defined on every path to this use"),
        ("vx: Int = Load", "vneg: Int = Load", "it is in another place too"),
    ]);
}

#[test]
fn edges_and_phis_agree() {
    refuses(&[
        ("from b1 b2", "from b1 b0", "b2: a successor does not come from it"),
        ("from b1 b2", "from b1 b2 b4", "b3: a predecessor does not go to it"),
        ("-> b1, b2", "-> b1, b1", "b1: a predecessor does not go to it"),
        ("Catch -> b4, b5", "Jump -> b4", "b5: the entry, and no other, has no predecessor"),
        ("Phi vneg vx", "Phi vneg", "a phi has one operand for each predecessor"),
        ("vabs: Int = Phi", "Fence Volatile\nvabs: Int = Phi", "phis come first"),
    ]);
}

#[test]
fn a_branch_goes_to_no_merge_and_a_loop_has_one_way_in() {
    let fault = |text| verify(&MockVm::new().parse(text).unwrap()).unwrap_err();
    assert_eq!(
        fault("b0:\nBranch Less 0 1 -> b1, b2\nb1:\nJump -> b2\nb2: from b0 b1\nReturn"),
        "b0: only a jump may go to a block that has other predecessors"
    );
    assert_eq!(
        fault("b0:\nBranch Less 0 1 -> b1, b3\nb1:\nJump -> b2\nb2: from b1 b3\nReturn\nb3:\nJump -> b2"),
        "b2: its loop has a second way in"
    );
}

#[test]
fn a_block_ends_as_its_successors_call_for() {
    refuses(&[
        ("Return vresult", "Fence Volatile", "a block has one terminator, at its end"),
        ("Return vresult", "Return vresult\nReturn 0", "a block has one terminator, at its end"),
        ("Branch Less vn 0", "Jump", "it has the wrong number of successors"),
        ("Catch ->", "Fence Volatile\nCatch ->", "it does not follow a call"),
        ("vthrown: Ref = Caught", "", "a handler, and nothing else, starts with Caught"),
    ]);
}

#[test]
fn operands_have_the_types_of_their_operation() {
    let wrong = "its operands or its result have the wrong types";
    refuses(&[
        ("Neg vn", "Neg vp", wrong),
        ("Neg vn", "Add vn 1L", wrong),
        ("Less vn 0", "Less vn 0.0F", wrong),
        ("Point.x vp", "Point.x vn", wrong),
        ("Point.x vp", "Point.label vp", wrong),
        ("Point.x vp", "Point.x Release vp", wrong),
        ("Phi vneg vx", "Phi vneg null", wrong),
        ("(I)I vabs", "(I)I vabs vn", wrong),
    ]);
}

#[test]
fn a_state_is_whole() {
    refuses(&[
        (" | Main.f@0 r0=vn r1=vbox | vbox is Integer Int@8=vx", "", "it has no state"),
        ("Neg vn", "Neg vn | Main.f@0", "it has a state, and cannot deoptimise"),
        ("r0=vn", "r0=vneg", "v2 is not defined on every path to this use"),
        ("r0=vn", "r1=vn", "the registers of its state do not rise"),
        (" | vbox is Integer Int@8=vx", "", "has no definition"),
        ("Int@8=vx", "Reference@8=vother", "has no definition"),
        ("Int@8=vx", "Int@8=vp", "an object in its state has a field of the wrong type"),
        ("Int@8=vx", "Int@8=vx | relock vn", "its state locks what is no object"),
    ]);
}

#[test]
fn a_node_knows_its_block() {
    let mut graph = MockVm::new().parse(SOUND).unwrap();
    let moved = graph[BlockId(1)].nodes.remove(0);
    graph[BlockId::ENTRY].nodes.insert(2, moved);
    assert_eq!(verify(&graph).unwrap_err(), "b0: `v2: Int = Neg v0`: it is in another place too");
}
