//! Stack traces through a mapping.

use grimsey_profile::{Frame, Retracer};

const MAPPING: &str = r#"# {"id":"com.android.tools.r8.mapping","version":"2.2"}
notes.Repo$find$1 -> a:
# {"id":"sourceFile","fileName":"App.kt"}
    void resume() -> a
    void pause() -> b
    void stop(int) -> b
    1:3:void notes.Store.read():20:22 -> c
    1:3:void notes.UtilKt.load():8 -> c
    1:3:void fetch():5 -> c
      # {"id":"com.android.tools.r8.rewriteFrame","conditions":["throws(Ljava/lang/NullPointerException;)"],"actions":["removeInnerFrames(1)"]}
    4:4:void fetch():0:0 -> c
      # {"id":"com.android.tools.r8.outlineCallsite","positions":{"1":9}}
    9:9:void fetch():6:6 -> c
    30:30:void check() -> c
    30:30:void fetch():7 -> c
notes.Store -> R8$$REMOVED$$CLASS$$0:
# {"id":"sourceFile","fileName":"Stores.kt"}
notes.Repo$$ExternalSyntheticOutline0 -> b:
    1:2:void m():0:1 -> a
      # {"id":"com.android.tools.r8.outline"}
notes.Repo$$ExternalSyntheticLambda0 -> c:
    1:1:void notes.Repo.lambda$new$0():7:7 -> run
    1:1:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
    2:2:void run():0:0 -> run
"#;

fn retrace(thrown: &str, frames: &[(&str, &str, i32)]) -> String {
    let frame = |&(class, method, line): &(&str, &str, i32)| Frame {
        class: class.into(),
        method: method.into(),
        file: Some("SourceFile".into()),
        line,
    };
    let frames: Vec<_> = frames.iter().map(frame).collect();
    let retraced = Retracer::new(MAPPING.replace('\n', " \r\n")).retrace(Some(thrown), &frames);
    let lines = retraced.iter().map(|it| format!("{}{}", if it.is_alternative { "or " } else { "" }, it.frame));
    lines.collect::<Vec<_>>().join(" ").replace("notes.", "").replace("Repo$find$1.", "")
}

#[test]
fn a_frame_gets_its_method_its_file_and_its_line() {
    for (frame, expected) in [
        (("a", "a", 12), "resume(App.kt:12)"),
        (("a", "a", -2), "resume(Native Method)"),
        (("a", "b", -1), "pause(App.kt) or stop(App.kt)"),
        (("a", "c", 2), "Store.read(Stores.kt:21) UtilKt.load(Util.kt:8) fetch(App.kt:5)"),
        (("a", "c", 30), "check(App.kt:30) fetch(App.kt:7)"),
        (("a", "c", -1), "fetch(App.kt)"),
        (("a", "kept", 3), "kept(App.kt:3)"),
        (("c", "run", 1), "Repo.lambda$new$0(Repo.java:7)"),
        (("c", "run", 2), ""),
        (("java.lang.Thread", "run", 3), "java.lang.Thread.run(SourceFile:3)"),
    ] {
        assert_eq!(retrace("java.lang.Error", &[frame]), expected);
    }
}

#[test]
fn an_outline_takes_its_callers_place() {
    assert_eq!(retrace("java.lang.Error", &[("b", "a", 1), ("a", "c", 4)]), "fetch(App.kt:6)");
}

#[test]
fn a_null_receiver_never_entered_the_inlined_method() {
    let retraced = retrace("java.lang.NullPointerException", &[("a", "c", 1), ("a", "c", 1)]);
    let callers = "UtilKt.load(Util.kt:8) fetch(App.kt:5)";
    assert_eq!(retraced, format!("{callers} Store.read(Stores.kt:20) {callers}"));
}
