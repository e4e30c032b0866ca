//! TLS between the JDK's own server and client, on loopback.

use std::process::Command;

use crate::support::{cache, in_repository, tools, vm};

const NEW_KEY: &str = "-genkeypair -keystore keys.p12 -storepass password -alias server -keyalg EC -dname CN=test \
                       -ext san=ip:127.0.0.1 -validity 36500";

#[test]
fn the_jdks_server_answers_its_client() {
    let source = in_repository("tests/launcher/Https.java");
    let folder = cache::built("https", &[&source], NEW_KEY, |folder| {
        tools::javac(&[], &[&source], folder);
        let mut keytool = Command::new(tools::JDK.home().join("bin/keytool"));
        tools::output_of(keytool.args(NEW_KEY.split_whitespace()).current_dir(folder));
    });
    let expected = "TLSv1.3 200 20\nTLSv1.2 200 20\nan unknown certificate is refused\n";
    crate::assert_output(vm::command().current_dir(folder).args(["Https", "keys.p12", "20"]), expected);
}
