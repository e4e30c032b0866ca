use std::ffi::{OsStr, OsString};

use grimsey_options::{
    CommandLine, HeapSizes, Host, Mistake, Program, Query, Result, Settings, Sources, argfile, is_valued, parse_size,
};

/// Variables and files, by name.
struct Given<'a>(&'a [(&'a str, &'a str)]);

impl Host for Given<'_> {
    fn variable(&self, name: &str) -> Option<OsString> {
        self.0.iter().find(|given| given.0 == name).map(|given| given.1.into())
    }

    fn read(&self, file: &OsStr) -> Result<Vec<u8>> {
        self.variable(file.to_str().unwrap()).map(OsString::into_encoded_bytes).ok_or(Mistake::Other("absent".into()))
    }

    fn exists(&self, file: &OsStr) -> bool {
        self.read(file).is_ok()
    }
}

fn parse(line: &str, given: &[(&str, &str)]) -> Result<(CommandLine, Settings, Vec<String>)> {
    parse_for(17, line, given)
}

fn parse_for(release: u16, line: &str, given: &[(&str, &str)]) -> Result<(CommandLine, Settings, Vec<String>)> {
    let (host, mut notes) = (Given(given), Vec::new());
    let line = CommandLine::read(line.split_whitespace().map(Into::into).collect(), &is_valued, &host, &mut notes)?;
    let settings = Settings::parse(&Sources::gather(&line, &is_valued, &host, &mut notes)?, release, &host)?;
    Ok((line, settings, notes))
}

fn settings(line: &str) -> Settings {
    parse(line, &[]).unwrap().1
}

#[test]
fn each_release_has_its_own_options() {
    // For 17, 21 and 25: taken, taken with a warning, or refused.
    for (option, verdicts) in [
        ("-XX:-UseBiasedLocking", "+--"),
        ("-XX:+ZGenerational", "-+w"),
        ("-XX:+UseSharedSpaces", "+ww"),
        ("-XX:MaxRAMFraction=2", "++-"),
        ("-XX:+UseCompactObjectHeaders", "--+"),
        ("-XX:AOTCache=app.aot", "--+"),
        ("-XX:AOTCacheOutput=app.aot", "--w"),
        ("-XX:AOTMode=create", "---"),
        ("-XX:AOTMode=other", "---"),
        ("--finalization=disabled", "-++"),
        ("--finalization=off", "---"),
        ("--illegal-native-access=deny", "--+"),
        ("--sun-misc-unsafe-memory-access=allow", "--+"),
        ("-Xfuture", "++-"),
    ] {
        let verdict = |release| match parse_for(release, option, &[]) {
            Ok((_, settings, _)) if !settings.warnings.is_empty() => 'w',
            Ok((_, settings, _)) if settings.others.is_empty() => '+',
            _ => '-',
        };
        assert_eq!(String::from_iter([17, 21, 25].map(verdict)), verdicts, "{option}");
    }
}

#[test]
fn the_words_of_a_file_follow_the_launchers_rules() {
    let cases: [(&str, &[&str]); 7] = [
        ("\u{feff}  -ea\t-Xmx1g \r\n\r\n# a 'comment\r\nMain # another", &["-ea", "-Xmx1g", "Main"]),
        (r#"-Da="b c"d "" 'e "f" #g'"#, &["-Da=b cd", "", r#"e "f" #g"#]),
        (r#"a\tb "a\tb\\\"""#, &[r"a\tb", "a\tb\\\""]),
        ("\"one:\\\r\n    two\\\n   \\ three\"", &["one:two three"]),
        ("\"open ended\nnext", &["open ended", "next"]),
        ("-Da=b#c\n-Dd", &["-Dd"]),
        ("", &[]),
    ];
    for (text, words) in cases {
        assert_eq!(argfile::split(text.as_bytes()), words, "{text:?}");
    }
}

#[test]
fn expansion_ends_at_the_program() {
    let run =
        |line: &str| argfile::expand(line.split(' ').map(Into::into), is_valued, &Given(&[("f", "-ea")])).unwrap();
    assert_eq!(run("-cp @@x @f Main @f @@y"), ["-cp", "@x", "-ea", "Main", "@f", "@@y"]);
    assert_eq!(run("-jar @f a.jar @f"), ["-jar", "-ea", "a.jar", "@f"]);
    assert_eq!(run("-m app @f"), ["-m", "app", "@f"]);
    assert_eq!(run("--disable-@files -cp @f"), ["-cp", "@f"]);
}

#[test]
fn the_jar_is_the_first_word_that_is_no_option() {
    let (line, settings, _) = parse("-cp x -jar -Da=b -Djava.class.path=y app.jar -Dc", &[]).unwrap();
    assert_eq!((line.program, line.arguments), (Program::Jar("app.jar".into()), vec!["-Dc".into()]));
    assert_eq!((settings.class_path, settings.input_arguments), (None, vec!["-Da=b".into()]));
    assert_eq!(parse("-jar -version --junk", &[]).unwrap().0.query, Some(Query::Version));
}

#[test]
fn each_source_has_its_place_and_its_syntax() {
    let given = [
        ("_JAVA_OPTIONS", "-D6"),
        ("JAVA_TOOL_OPTIONS", r#"-D1=a#b'\t "'"#),
        ("JDK_JAVA_OPTIONS", "@args"),
        ("args", "-D2 -p mods # no more"),
        ("more", "-D4\r\n\r\n'-D5= '\r\n"),
        ("flags", "# first\r\n+UseSerialGC MaxRAM=1g # and last\r\n"),
    ];
    let (_, settings, notes) = parse("-XX:Flags=flags -XX:VMOptionsFile=more -mx9m Main", &given).unwrap();
    let expected = r#"+UseSerialGC|MaxRAM=1g|-D1=a#b\t "|-D2|--module-path=mods|-XX:Flags=flags|-D4|-D5= |-Xmx9m|-D6"#;
    assert_eq!(settings.input_arguments.join(OsStr::new("|")), expected);
    let starts =
        ["NOTE: Picked up JDK_JAVA_OPTIONS: @args", "Picked up JAVA_TOOL_OPTIONS: ", "Picked up _JAVA_OPTIONS: "];
    assert!(notes.len() == 3 && notes.iter().zip(starts).all(|(note, start)| note.starts_with(start)), "{notes:?}");
}

#[test]
fn a_mistake_is_named() {
    for (line, given, cause) in [
        ("Main", ("JDK_JAVA_OPTIONS", "-jar"), "JDK_JAVA_OPTIONS may not"),
        ("Main", ("JDK_JAVA_OPTIONS", "Other"), "JDK_JAVA_OPTIONS may not"),
        ("Main", ("_JAVA_OPTIONS", "-Da='b"), "_JAVA_OPTIONS: the quote"),
        ("-XX:VMOptionsFile=f", ("f", "-XX:VMOptionsFile=f"), "may not name another"),
        ("-XX:+UseConcMarkSweepGC", ("", ""), "Unrecognized VM option 'UseConcMarkSweepGC'"),
        ("-XX:+UseSerial", ("", ""), "Unrecognized"),
        ("-XX:UseSerialGC", ("", ""), "a + or -"),
        ("-XX:MaxRAMPercentage=101", ("", ""), "range"),
        ("-XX:MaxRAM=-1", ("", ""), "NUMBER"),
        ("-Xmx1.5g", ("", ""), "a size is"),
        ("--add-opens", ("", ""), "needs a value"),
        ("@f @f", ("f", &"-ea ".repeat(15_000)), "at most 20,000 options"),
    ] {
        let message = parse(line, &[given]).unwrap_err().to_string();
        assert!(message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn only_what_is_lacking_gets_a_warning() {
    let tuning = "-XX:+UseG1GC -XX:TieredStopAtLevel=1 -Xshare:off -Xmn8m -XX:-HeapDumpOnOutOfMemoryError -Xlog:disable \
                  -XX:HeapDumpPath=. -Xlog:all=warning:stderr -XX:NativeMemoryTracking=off -XX:CompileCommand=quiet";
    assert_eq!(settings(tuning).warnings, [""; 0]);
    for option in ["-XX:+HeapDumpAfterFullGC", "-XX:StartFlightRecording:name=a", "-Xlog:gc:gc.log", "-Xlog"] {
        assert!(matches!(&settings(option).warnings[..], [only] if only.starts_with(option)), "{option}");
    }
}

#[test]
fn commands_add_up_until_they_are_replaced() {
    assert_eq!(settings("-XX:OnError=a -XX:OnError:=b -XX:OnError=c").behavior.on_error.unwrap(), "b\nc");
}

#[test]
fn the_heap_is_sized_by_hotspots_rules() {
    for (line, memory, initial, max) in [
        ("", 100, 0, 50),
        ("", 400, 0, 128),
        ("", 4096, 0, 1024),
        ("-Xms2g", 4096, 2048, 2048),
        ("-XX:MaxRAM=1g -XX:MaxRAMPercentage=75 -XX:InitialRAMPercentage=90.0", 4096, 768, 768),
        ("-XX:MaxRAMFraction=2 -XX:InitialRAMPercentage=25", 4096, 1024, 2048),
        ("-XX:MinRAMPercentage=80 -XX:MaxRAMPercentage=10", 100, 0, 80),
        ("-Xmx1g -XX:MaxHeapSize=0x4000000 -XX:MaxRAMPercentage=90", 4096, 0, 64),
    ] {
        let sizes = HeapSizes::of(&settings(line).flags, || memory << 20).unwrap();
        assert_eq!((sizes.initial >> 20, sizes.max >> 20), (initial, max), "{line}");
    }
}

#[test]
fn a_size_has_one_unit_of_either_case() {
    assert_eq!(["7", "7k", "7M", "0x7g"].map(parse_size), [Some(7), Some(7 << 10), Some(7 << 20), Some(7 << 30)]);
    assert_eq!(["", "m", "7mb", "-7m", "+7", "1.5g", "99999999999t"].map(parse_size), [None; 7]);
}
