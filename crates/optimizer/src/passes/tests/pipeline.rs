//! The passes together, and the verifier between them.

use std::cell::RefCell;

use super::{Pass, apply, read};
use crate::context::Context;
use crate::edit::Step;
use crate::ir::{BlockId, Graph, Op, print};
use crate::mock::MockVm;
use crate::passes::run;

#[test]
fn escape_analysis_runs_again_for_an_object_that_only_a_replaced_one_held() {
    let vm = MockVm::new();
    let before = "
        b0:
          vn: Int = Parameter 0
          vinner: Ref = New Point at Main.f@0
          Store Point.x vinner vn
          vouter: Ref = New Point at Main.f@1
          Branch Less vn 0 -> b1, b2
        b1:
          Store Point.label vouter vinner
          Jump -> b3
        b2:
          Store Point.label vouter vinner
          Jump -> b3
        b3: from b1 b2
          vlabel: Ref = Load Point.label vouter
          vx: Int = Load Point.x vlabel
          Return vx";
    let passes = RefCell::new(Vec::new());
    let Ok(graph) = run(&vm.context(), read(&vm, before), |pass, _| passes.borrow_mut().push(pass.to_owned())) else {
        panic!("a pass has refused the graph");
    };
    assert_eq!(passes.into_inner()[..3], ["building", "escape analysis", "escape analysis"]);
    let printed = print(&graph);
    assert!(printed.ends_with("Return v0\n") && !printed.contains("New"), "{printed}");
}

struct Careless;

impl Pass for Careless {
    fn name(&self) -> &'static str {
        "carelessness"
    }

    fn run(&self, _: &Context, graph: &mut Graph) -> Step<bool> {
        let (length, _) = graph.placed().find(|(_, node)| node.op == Op::Length).unwrap();
        graph[BlockId::ENTRY].nodes.retain(|&value| value != length);
        Ok(true)
    }
}

#[test]
#[should_panic = "carelessness has broken the graph of Main.f()V: b0: `Return v_undefined1`: v_undefined1 has no definition"]
fn a_pass_that_leaves_a_use_without_its_definition_is_named() {
    let vm = MockVm::new();
    let mut graph = read(&vm, "b0:\nva: Ref = Parameter 0\nvlength: Int = Length va\nReturn vlength");
    let _ = apply(&Careless, &vm.context(), &mut graph);
}
