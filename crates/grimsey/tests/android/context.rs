//! The app's own context, and the framework's types that grimsey lacks.

use std::fs;
use std::process::Command;

use grimsey_dex::archive::Archive;

use crate::fixtures::{FOLDER, zip};
use crate::support::tools;
use crate::{grimsey, with_input};

/// The example without its signing block, and with each entry passed through `change`.
fn repacked(name: &str, change: impl Fn(&str, &mut Vec<u8>)) -> String {
    let bytes = fs::read(FOLDER.join("vault.apk")).unwrap();
    let archive = Archive::parse("", &bytes).unwrap();
    let mut entries = Vec::new();
    for entry in archive.entries(|_| true).unwrap() {
        let mut content = archive.read(&entry).unwrap().into_owned();
        change(&entry.name, &mut content);
        entries.push((entry.name, content));
    }
    written(name, &zip(&entries.iter().map(|(name, content)| (&**name, &**content)).collect::<Vec<_>>()))
}

fn written(name: &str, bytes: &[u8]) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&path, bytes).unwrap();
    path
}

fn ask(apk: &str, method: &str) -> crate::Outcome {
    grimsey("call -cp", &[&format!("{apk}:device.dex"), method, "app"])
}

#[test]
fn the_app_and_the_library_behave_as_on_a_device() {
    grimsey("run --android -cp vault.apk:device.dex OnDevice", &[]).prints("as on a device");
    grimsey("call -cp vault.apk:device.dex OnDevice.main []", &[]).prints("as on a device");
}

#[test]
fn the_app_can_be_started_before_a_call_that_does_not_ask_for_it() {
    let line = "call -cp vault.apk --mapping vault.txt";
    let decode = ["vault.Fog.withAsset", ""];
    grimsey(line, &decode).fails(1, &["NullPointerException"]);
    grimsey(&format!("{line} --start-app"), &decode).prints("");
}

#[test]
fn the_app_starts_on_the_main_thread() {
    grimsey("call -cp starting.dex:vault.apk --start-app vault.App.steps", &[]).prints("made created posted");
}

#[test]
fn the_certificate_is_the_one_that_keytool_prints() {
    let mut keytool = Command::new(tools::JDK.home().join("bin/keytool"));
    let printed = tools::output_of(keytool.args(["-printcert", "-jarfile"]).arg(FOLDER.join("vault.apk")));
    let digest = printed.lines().find_map(|line| line.trim().strip_prefix("SHA256: ")).unwrap();
    ask("vault.apk", "OnDevice.certificate").prints(digest);
    ask(&repacked("jar-signed.apk", |_, _| ()), "OnDevice.certificate").prints(digest);
}

#[test]
fn a_damaged_entry_costs_only_the_calls_that_need_it() {
    for (entry, method) in [
        ("AndroidManifest.xml", "OnDevice.certificate"),
        ("resources.arsc", "OnDevice.title"),
        ("META-INF/VAULT.RSA", "OnDevice.certificate"),
    ] {
        let apk = repacked("cut.apk", |name, content| content.truncate(if name == entry { 99 } else { usize::MAX }));
        ask(&apk, method).fails(1, &[&format!("cut.apk!{entry} is damaged")]);
        ask(&apk, "OnDevice.asset").prints("from the assets");
    }
    let mut bytes = fs::read(FOLDER.join("vault.apk")).unwrap();
    let magic = bytes.windows(16).position(|part| part == b"APK Sig Block 42").unwrap();
    bytes[magic - 8] ^= 1;
    let apk = written("block.apk", &bytes);
    ask(&apk, "OnDevice.certificate").fails(1, &["block.apk!APK Signing Block is damaged"]);
    ask(&apk, "OnDevice.title").prints("Vault");
}

#[test]
fn an_entry_that_claims_to_be_encrypted_hides_no_other() {
    let mut bytes = fs::read(FOLDER.join("vault.apk")).unwrap();
    let header = bytes.windows(4).position(|part| part == b"PK\x01\x02").unwrap();
    bytes[header + 8] |= 1;
    let line =
        br#"{"method": "java.lang.ClassLoader.getSystemResourceAsStream", "args": ["res/raw/motto.txt"], "keep": "in"}
        {"method": "available", "receiver": {"ref": "in"}}"#;
    let outcome = with_input(&format!("call --batch -cp {}", written("flagged.apk", &bytes)), line);
    assert!(outcome.stdout.ends_with("{\"line\":2,\"result\":13}\n"), "{outcome}");
}

#[test]
fn a_missing_type_stops_only_a_use_of_its_members() {
    grimsey("call -cp widget.dex Widget.click", &[]).prints("1");
    grimsey("call -cp widget.dex Widget.pick false", &[]).prints("5");
    grimsey("call -cp widget.dex Widget.area", &[])
        .fails(1, &["LWidget;->getWidth()I (LWidget;->area()I uses it", "--return"]);
    grimsey(
        "call -cp widget.dex --return android.view.View.getWidth=6 --return android.view.View.SCALE=7 Widget.area",
        &[],
    )
    .prints("42");
    grimsey("call -cp widget.dex java.lang.Class.forName android.no.Such", &[]).fails(1, &["ClassNotFoundException"]);
}

#[test]
fn an_sdk_stub_hides_no_class_that_works() {
    grimsey("call -cp stubs android.util.Base64.decode aGk= 0", &[]).prints("6869");
}
