use crate::grimsey;

#[test]
fn every_part_of_a_bundle_gives_its_classes_and_resources() {
    for path in ["base.apk:config.arm.apk:feature.apk", "app.apks", "my #1 app.aab", "lib.aar"] {
        grimsey("call -cp", &[path, "Target.resource", "note.txt"]).prints("noted");
        grimsey("call -cp", &[path, "Framework.unused", "null"]).prints("unused");
    }
}

#[test]
fn a_damaged_part_is_named() {
    grimsey("call -cp damaged.aar Target.count", &[]).fails(1, &["damaged.aar!classes.jar: the archive is truncated"]);
}

#[test]
fn a_library_that_is_only_for_arm_says_so() {
    for path in ["base.apk:config.arm.apk", "app.apks"] {
        let parts = ["UnsatisfiedLinkError", "libfast.so for arm64-v8a, armeabi-v7a: only for ARM"];
        grimsey("call -cp", &[path, "Target.load"]).fails(1, &parts);
    }
}
