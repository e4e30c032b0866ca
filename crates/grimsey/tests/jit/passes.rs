//! Shows on the printed IR that each optimisation happens. Each file in `tests/optimizer` says what is expected, in
//! comments of the form `COUNT [in loops] [after PASS]: TEXT`. Without a pass they speak of the final graph.

use std::fs;

use crate::support::{cache, in_repository, tools, vm};

/// The graphs of the latest compilation of a method for calls, each with the name of its pass.
fn graphs<'p>(printed: &'p str, class: &str, method: &str) -> Vec<(&'p str, &'p str)> {
    let title = format!("{class}.{method}(I)I after ");
    let all: Vec<_> = printed.split("== ").filter_map(|graph| graph.strip_prefix(&title)?.split_once('\n')).collect();
    all[all.iter().rposition(|graph| graph.0 == "building").unwrap_or(0)..].to_vec()
}

fn count(graph: &str, text: &str, only_in_loops: bool) -> usize {
    let blocks = graph.split("\nb").filter_map(|block| block.split_once('\n'));
    let nodes = blocks.filter(|block| !only_in_loops || block.0.contains("loop")).flat_map(|block| block.1.lines());
    nodes.filter(|node| node.contains(&format!(" {text}"))).count()
}

fn fault(graphs: &[(&str, &str)], expectation: &str) -> Option<String> {
    let (condition, text) = expectation.split_once(": ").unwrap();
    let graph = match condition.split_once(" after ") {
        Some((_, pass)) => graphs.iter().find(|graph| graph.0 == pass),
        None => graphs.last(),
    };
    let Some((_, graph)) = graph else { return Some("there is no such graph".to_owned()) };
    let found = count(graph, text, condition.contains("in loops"));
    let is_met = condition.split(' ').next().unwrap().parse().map_or(found > 0, |wanted: usize| found == wanted);
    (!is_met).then(|| format!("found {found} in\n{graph}"))
}

fn check(class: &str, class_path: &str, options: &[&str]) {
    let source = in_repository(&format!("tests/optimizer/{class}.java"));
    let folder = cache::built(class, &[&source], "javac, then d8", |folder| {
        tools::javac(options, &[&source], &folder.join("classes"));
        tools::d8(&["--release"], &folder.join("classes"), &folder.join("dex"));
    });
    let arguments = ["--eager", "--print-ir", &format!("{class}."), "-cp", class_path, class];
    let outcome = vm::run(vm::command().args(options).args(arguments).current_dir(folder));
    assert_eq!(outcome.exit_code(), Some(0), "{outcome}");

    let (source, mut expectations, mut faults, mut checked) =
        (fs::read_to_string(source).unwrap(), Vec::new(), String::new(), 0);
    for line in source.lines().map(str::trim) {
        expectations.extend(line.strip_prefix("// "));
        if let Some((method, _)) = line.strip_prefix("public static int ").and_then(|rest| rest.split_once('(')) {
            let graphs = graphs(&outcome.stderr, class, method);
            for expectation in expectations.drain(..) {
                faults.extend(fault(&graphs, expectation).map(|fault| format!("{method}: {expectation}: {fault}\n")));
                checked += 1;
            }
        }
    }
    assert!(faults.is_empty() && checked > 0, "{faults}");
}

#[test]
fn passes_work_on_class_files() {
    check("Passes", "classes", &[]);
}

#[test]
fn passes_work_on_dex() {
    check("Passes", "dex/classes.dex", &[]);
}

#[test]
fn the_vector_api_makes_no_objects() {
    check("VectorApi", "classes", &["--add-modules=jdk.incubator.vector"]);
}
