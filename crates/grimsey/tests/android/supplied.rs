use crate::support::vm;
use crate::{command, grimsey};

#[test]
fn the_classes_behave_as_documented() {
    let line = "run --android -Dandroid.os.Build.VERSION.SDK_INT=30 -Dlog.tag.b=VERBOSE -cp supplied Supplied";
    grimsey(line, &[]).prints("as documented");
}

#[test]
fn they_are_a_choice() {
    grimsey("run --android -cp framework.dex Framework", &[]).fails(0, &["I/tag: one\nI/tag: two\n"]);
    for line in ["run -cp framework.dex Framework", "call --no-android -cp framework.dex Framework.log"] {
        grimsey(line, &[]).fails(1, &["NoClassDefFoundError: android/util/Log", "with --android"]);
    }
}

#[test]
fn the_users_class_takes_the_place_of_ours() {
    grimsey("call -cp framework.dex:own Framework.log", &[]).prints("-42");
    grimsey("call -cp placeholder.dex:framework:own Framework.name []", &[]).prints("own.package");
}

#[test]
fn any_other_use_names_the_member_its_caller_and_the_remedy() {
    let needs = "Landroid/util/Log;->extra()V (LFramework;->extra()V uses it";
    grimsey("call -cp framework.dex Framework.extra", &[]).fails(1, &[needs, "put your own class on the class path"]);
    grimsey("call -cp framework.dex Framework$Screen.show", &[]).prints("");
}

#[test]
fn the_default_charset_is_utf8_in_every_locale() {
    let text =
        |options| vm::run(command(&format!("call {options} -cp target.dex Target.text c3a9"), &[]).env("LC_ALL", "C"));
    text("").prints("é");
    text("-Dfile.encoding=ISO-8859-1").prints("Ã©");
}

/// The text is from `printf secret | openssl enc -aes-128-ecb -K KEY`.
#[test]
fn a_cipher_takes_androids_name_for_its_padding() {
    let arguments = ["AES/ECB/PKCS7Padding", "000102030405060708090a0b0c0d0e0f", "a39859bff58e30eb1323a4be1a71d952"];
    grimsey("call -cp target.dex Target.decrypt", &arguments).prints("secret");
    grimsey("call --no-android -cp target.dex Target.decrypt", &arguments).fails(1, &["NoSuchAlgorithmException"]);
}
