//! Management beans, the JMX agent and flight recordings, beside HotSpot's.

use crate::fixtures::{assert_has, monitored, monitored_like_hotspot, succeeding};
use crate::support::vm;

#[test]
fn the_beans_answer_as_on_hotspot() {
    monitored_like_hotspot("-Xmx128m -XX:+UseSerialGC", &["Beans"]);
}

#[test]
fn the_jmx_agent_starts_from_an_option_or_by_attaching() {
    // Without `local.only=false` the agent has a socket factory of its own, which binds to every address.
    let options = "-Djdk.attach.allowAttachSelf -Djava.system.class.loader=Remote -Xshare:off \
                   -Djava.rmi.server.hostname=127.0.0.1 -Dcom.sun.management.jmxremote.local.only=false";
    let started = monitored_like_hotspot(&format!("{options} -Dcom.sun.management.jmxremote"), &["Remote"]);
    assert_eq!(started, "listens true\nanswers true\n");
    assert_eq!(monitored_like_hotspot(options, &["Remote"]), "listens false\nanswers true\n");
}

#[test]
fn a_jmx_agent_that_cannot_start_ends_the_run() {
    let mut command = vm::command();
    command.arg("-Dcom.sun.management.config.file=absent.properties").arg("-cp").arg(monitored()).arg("Beans");
    let outcome = vm::run(&mut command);
    assert_eq!((outcome.exit_code(), &*outcome.stdout), (Some(1), ""), "{outcome}");
    assert_has(&outcome.stderr, &["absent.properties"]);
}

#[test]
fn events_are_declared_and_read_but_not_recorded() {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("orders.jfr").display().to_string();
    let refused = vm::run(vm::command().arg("-cp").arg(monitored()).args(["Events", "record", &file]));
    assert_has(&refused.stderr, &["IllegalStateException", "grimsey has no flight recorder"]);
    succeeding(vm::hotspot().arg("-cp").arg(monitored()).args(["Events", "record", &file]));
    assert_has(&monitored_like_hotspot("", &["Events", "read", &file]), &["3 tea"]);
}
