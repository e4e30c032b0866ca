//! Thread dumps and crash reports.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::command;
use crate::support::vm;

#[test]
fn sigquit_dumps_the_threads_and_names_a_deadlock() {
    let mut child = command("--timeout 100 -cp trouble Trouble deadlock").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "stuck");
    assert!(Command::new("sh").args(["-c", &format!("kill -QUIT {}", child.id())]).status().unwrap().success());
    let dump: Vec<String> = lines.by_ref().take_while(|line| !line.starts_with("Found one Java-level")).collect();
    let cycle: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    assert!(child.try_wait().unwrap().is_none());
    child.kill().unwrap();
    child.wait().unwrap();

    let stack: Vec<&String> = dump.iter().skip_while(|line| !line.starts_with("\"one\" #")).collect();
    assert_eq!(stack[1], "   java.lang.Thread.State: BLOCKED (on object monitor)");
    assert_eq!(stack[2], "\tat Trouble.lambda$dine$0(Trouble.java:12)");
    assert!(stack[3].starts_with("\t- waiting to lock <0x") && stack[3].ends_with("(a java.lang.String)"), "{stack:?}");
    assert!(stack[4].starts_with("\t- locked <0x") && stack[4].ends_with("(a java.util.ArrayList)"), "{stack:?}");
    assert_eq!(
        [&cycle[1], &cycle[3], &cycle[6]],
        ["\"one\":", "  which is held by \"two\\nlines\"", "  which is held by \"one\""]
    );
}

#[test]
fn a_crash_is_reported_with_its_tier_and_stacks() {
    for (option, place) in [("--eager", "in the optimised code of Trouble.poke("), ("-Xint", "/grimsey at offset")] {
        let outcome =
            vm::run(&mut command(&format!("{option} -Dsun.misc.unsafe.memory.access=allow -cp trouble Trouble crash")));
        assert_eq!(outcome.exit_code(), None, "{outcome}");
        assert!(outcome.stderr.starts_with("grimsey: segmentation fault at address 0x18\n"), "{outcome}");
        for wanted in
            [place, "--tier baseline", "Native stack:", "thread \"main\":", "\tat Trouble.main(Trouble.java:34)"]
        {
            assert!(outcome.stderr.contains(wanted), "no {wanted} in\n{}", outcome.stderr);
        }
    }
}
