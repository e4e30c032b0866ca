use crate::ir::{Op, Ty, print, verify};
use crate::mock::MockVm;

#[test]
fn every_operation_prints_as_it_was_read() {
    let text = include_str!("every_op.ir");
    let graph = MockVm::new().parse(text).unwrap();
    assert_eq!(verify(&graph), Ok(()));
    assert_eq!(print(&graph), text);
}

#[test]
fn constants_keep_their_types_and_bits() {
    let graph = MockVm::new().parse("b0:\nReturn -1 -1L -2.0F NaN+2143289345F -0.0D null").unwrap();
    let (_, node) = graph.placed().next().unwrap();
    let read: Vec<_> = node.args.iter().map(|&value| (graph[value].ty, graph.constant(value).unwrap())).collect();
    let floats = [(Ty::Float, -0x4000_0000), (Ty::Float, 0x7fc0_0001), (Ty::Double, i64::MIN)];
    assert_eq!(read, [&[(Ty::Int, -1), (Ty::Long, -1)][..], &floats, &[(Ty::Ref, 0)]].concat());
}

#[test]
fn guards_whose_states_read_alike_share_one() {
    let text = "b0:
        vx: Int = Parameter 0
        Guard Less vx 1 | Main.f@0 r0=vx
        Guard Less vx 2 | Main.f@0 r0=vx
        Guard Less vx 3 | Main.f@1 r0=vx
        Return";
    let graph = MockVm::new().parse(text).unwrap();
    let guards = graph.placed().filter(|(_, node)| matches!(node.op, Op::Guard(..)));
    assert_eq!(guards.map(|(_, node)| node.state.unwrap().0).collect::<Vec<_>>(), [0, 0, 1]);
}

#[test]
fn a_mistake_in_the_text_is_named_with_its_line() {
    for (text, error) in [
        ("Return", "line 1: expected b0 first: Return"),
        ("b0:\nb2:", "line 2: expected b1 next: b2:"),
        ("b0:\n\nRetrun", "line 3: expected an operation, and found `Retrun`: Retrun"),
        ("b0:\nv0: Ref = New Pint", "line 2: expected a known class, and found `Pint`: v0: Ref = New Pint"),
        ("b0:\nPoll", "line 2: expected `at` before the end of the line: Poll"),
        ("b0:\nReturn 1.5", "line 2: expected the end of the line, and found `1.5`: Return 1.5"),
        ("b0:\nJump -> b1", "b0 goes to b1, which is missing"),
    ] {
        assert_eq!(MockVm::new().parse(text).err().as_deref(), Some(error));
    }
}
