//! Instructions and supertypes reach only what is exported, by a module that is read.

use crate::support::{cache, files_of_type, in_repository, tools, vm};

const INTERNALS: [&str; 4] = [
    "java.base/jdk.internal.misc",
    "java.base/sun.security.util",
    "java.base/sun.nio.ch",
    "java.desktop/java.awt.peer",
];

fn exports_to(module: &str) -> String {
    INTERNALS.map(|package| format!("--add-exports={package}={module}")).join(" ")
}

#[test]
fn access_between_modules_is_refused_as_on_hotspot() {
    let (sources, seen) = (in_repository("tests/launcher/modules"), "--add-modules=java.sql,java.desktop");
    let granted = format!("{seen} --add-reads=club=java.sql,java.desktop {}", exports_to("club"));
    let folder = cache::built("modules", &[&sources], include_str!("modules.rs"), |folder| {
        tools::javac(&granted.split(' ').collect::<Vec<_>>(), &files_of_type(&sources, "java"), folder)
    });
    for (line, refusals) in [
        (format!("{seen} -p . -m club/club.Member"), 6),
        (format!("{granted} -p . -m club/club.Member"), 0),
        ("-cp . club.Member".to_owned(), 5),
        (format!("{} -cp . club.Member", exports_to("ALL-UNNAMED")), 0),
    ] {
        let mut java = vm::hotspot();
        let expected = tools::output_of(java.current_dir(&folder).args(line.split(' ')));
        assert_eq!(expected.matches("IllegalAccessError").count(), refusals, "{expected}");
        crate::assert_output(vm::command().current_dir(&folder).args(line.split(' ')), &expected);
    }
}
