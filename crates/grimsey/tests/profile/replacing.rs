//! Writes that are killed. A limit on the size of files does that in the middle of one, with `SIGXFSZ`.

use std::fs::File;

use grimsey_profile::{DexId, Flags, Profile, Version};

use crate::sandbox::{Sandbox, files_in};

/// Some kilobytes, even compressed.
fn large_profile() -> Vec<u8> {
    let mut profile = Profile::new(Version::V015);
    let dex = profile.add_dex_file(DexId::new("large.apk", 1).with_sizes(65_536, 1)).unwrap();
    for step in 0..20_000_u64 {
        profile.add_method(dex, (step.pow(3) % 65_521) as u16, Flags::HOT).unwrap();
    }
    profile.to_bytes().unwrap()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("large.prof", large_profile());
    sandbox.build("ref.prof", "Lshop/Star;");
    sandbox
}

#[test]
fn a_reference_that_is_a_descriptor_is_old_or_new() {
    for redirection in ["4<>", "4>>"] {
        let sandbox = sandbox();
        let old = sandbox.read("ref.prof");
        let copy = format!(
            "$G profman --copy-and-update-profile-key --apk=shop.apk --profile-file-fd=3 --reference-profile-file-fd=4 \
             3<large.prof {redirection}ref.prof"
        );
        let ran = sandbox.shell(&format!("ulimit -f 1; {copy}"));
        assert_eq!((ran.code, sandbox.read("ref.prof")), (23, old), "{}", ran.err);
        sandbox.shell(&copy);
        assert_eq!(sandbox.read("ref.prof"), large_profile());
    }
}

#[test]
fn a_killed_write_leaves_nothing_once_another_has_run() {
    let sandbox = sandbox();
    let before = files_in(&sandbox.path(""));
    assert_ne!(sandbox.shell("ulimit -c 0; ulimit -f 1; $G profile merge large.prof -o ref.prof").code, 0);
    sandbox.write(".grimsey-unfinished-killed", "half");
    sandbox.write(".grimsey-unfinished-at-work", "half");
    let writer = File::open(sandbox.path(".grimsey-unfinished-at-work")).unwrap();
    writer.lock().unwrap();
    sandbox.ok("profile merge large.prof -o other.prof");
    let mut after = files_in(&sandbox.path(""));
    after.retain(|name, content| before.get(name) != Some(content));
    assert_eq!(after.into_keys().collect::<Vec<_>>(), [".grimsey-unfinished-at-work", "other.prof"]);
}
