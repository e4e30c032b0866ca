//! Where the JDK's classes and members may be named, and whether the names are right.
//!
//! With `GRIMSEY_TEST_JDKS=/a/jdk21:/a/jdk25` it checks those releases' names too, and that the common ones are alike.

mod support;

use grimsey_bytecode::access;
use regex_lite::Regex;
use support::{Library, Source};

/// The only places for names that are not public API. Those in a release's folder need be in that release only.
const HOMES: [&str; 3] = ["jdk/src/release/", "runtime/src/known/", "runtime/src/compiler/special.rs"];

/// Internal classes that are named elsewhere, since all releases have them.
const STABLE: [(&str, &str); 10] = [
    ("bytecode/src/classfile/source.rs", "java/lang/invoke/LambdaForm$Compiled"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/reflect/CallerSensitive"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/misc/ScopedMemoryAccess$Scoped"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/vm/annotation/DontInline"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/vm/annotation/ForceInline"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/vm/annotation/Hidden"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/vm/annotation/ReservedStackAccess"),
    ("bytecode/src/classfile/source.rs", "jdk/internal/vm/annotation/Stable"),
    ("bytecode/src/spin/concat.rs", "java/lang/StringConcatHelper"),
    ("classpath/src/release.rs", "java/lang/VersionProps"),
];

/// Classes that the runtime only compares names with, so that it does not matter that JDK 17 lacks them.
const SINCE_21: [&str; 3] =
    ["java/lang/ScopedValue$Carrier", "jdk/internal/vm/ScopedValueContainer", "jdk/internal/vm/StackChunk"];

#[derive(Debug)]
struct Name {
    class: String,
    member: Option<String>,
    /// Of a method.
    descriptor: Option<String>,
}

/// The classes in a file's strings, and the members that it looks up, matches on, or has rows for.
fn names_in(source: &Source) -> Vec<Name> {
    thread_local! {
        static PATTERNS: [Regex; 5] = [
            r#"["L]((?:javax?|jdk|sun|com/sun)/(?:[a-z0-9]+/)*[A-Z][\w$]*\w)[";]"#,
            r#"Known(?:Field|Method)::new\(\s*("[^"]*"|[\w:]+),\s*"([^"]*)"(?:,\s*"([^"]*)")?"#,
            r#"\(b"([\w/$]+)", ((?:b"\w+"(?: \| )?)+)\)"#,
            r#"const (\w+): &str = "([^"]*)""#,
            r#"(?m)^"([\w/$]+)" \{$|^(?:static )?"([\w<>]+)(\([^"]*)" =>"#,
        ]
        .map(|pattern| Regex::new(pattern).unwrap());
    }
    let (code, mut names) = (&source.code, Vec::new());
    let mut add = |class: &str, member: Option<&str>, descriptor: Option<&str>| {
        let is_jdk = ["java", "jdk/", "sun/", "com/sun/"].iter().any(|prefix| class.starts_with(prefix));
        // The VM adds these classes and fields itself.
        if is_jdk && !class.contains("$$") && !member.is_some_and(|member| member.starts_with("vm.")) {
            names.push(Name {
                class: class.into(),
                member: member.map(Into::into),
                descriptor: descriptor.map(Into::into),
            });
        }
    };
    PATTERNS.with(|[class, known, pair, constant, row]| {
        for found in class.captures_iter(code) {
            add(&found[1], None, None);
        }
        for found in known.captures_iter(code) {
            let defined = constant.captures_iter(code).find(|it| it[1] == found[1]).map(|it| it[2].to_owned());
            add(
                defined.as_deref().unwrap_or(found[1].trim_matches('"')),
                Some(&found[2]),
                found.get(3).map(|it| it.as_str()),
            );
        }
        for found in pair.captures_iter(code) {
            for field in found[2].split(" | ") {
                add(&found[1], Some(field[1..].trim_matches('"')), None);
            }
        }
        let mut owner = "";
        for found in row.captures_iter(code) {
            match found.get(1) {
                Some(class) => owner = class.as_str(),
                None => add(owner, Some(&found[2]), Some(&found[3])),
            }
        }
    });
    names
}

fn is_home(source: &Source) -> bool {
    HOMES.iter().any(|home| source.path.starts_with(home))
}

/// The release whose folder it is in.
fn release_of(source: &Source) -> Option<u16> {
    source.path.strip_prefix("jdk/src/release/jdk")?.split('/').next()?.parse().ok()
}

impl Name {
    /// Its flags and a field's type, if the JDK has it.
    fn find(&self, jdk: &Library) -> Option<(u16, String)> {
        match &self.member {
            Some(member) => {
                jdk.member(&self.class, member, self.descriptor.as_deref()).map(|it| (it.flags, it.descriptor))
            }
            None => jdk.class(&self.class).map(|it| (it.flags, String::new())),
        }
    }

    fn is_api(&self, jdk: &Library) -> bool {
        self.class.starts_with("java")
            && self.find(jdk).is_some_and(|it| it.0 & (access::PUBLIC | access::PROTECTED) != 0)
    }
}

#[test]
fn only_public_api_is_named_outside_the_releases() {
    let (jdk, mut strays, mut count) = (Library::all().remove(0), Vec::new(), 0);
    for source in support::sources().iter().filter(|source| !is_home(source)) {
        for name in names_in(source) {
            count += 1;
            if name.find(&jdk).is_some() && !name.is_api(&jdk) && !STABLE.contains(&(&source.path, &name.class)) {
                strays.push(format!("{}: {name:?}", source.path));
            }
        }
    }
    assert!(count > 100, "the sources have been read");
    assert!(strays.is_empty(), "these belong in crates/jdk/src/release:\n{}", strays.join("\n"));
}

#[test]
fn each_name_is_in_the_jdk_and_each_common_one_in_every_release() {
    let (all, mut faults, mut count) = (Library::all(), Vec::new(), 0);
    for source in support::sources() {
        let is_meant = |library: &&Library| release_of(&source).is_none_or(|it| it == library.jdk.release());
        // `methods.rs` checks the rows, and knows which releases and updates have each.
        let has_rows = source.code.contains("rows! {");
        for name in names_in(&source) {
            count += 1;
            if has_rows && release_of(&source).is_some() {
                continue;
            }
            // Only a row depends on whether its method is native.
            let mask = access::STATIC | if has_rows { access::NATIVE } else { 0 };
            let look_up = |library: &Library| name.find(library).map(|(flags, descriptor)| (flags & mask, descriptor));
            let is_new_enough = |library: &&Library| library.jdk.release() >= 21 || !SINCE_21.contains(&&*name.class);
            let found: Vec<_> =
                all.iter().filter(is_meant).filter(is_new_enough).map(|it| (it.jdk.version(), look_up(it))).collect();
            let is_missing = is_home(&source) && !has_rows && found.iter().any(|it| it.1.is_none());
            if is_missing || found.iter().any(|it| it.1 != found[0].1) {
                faults.push(format!("{}: {name:?} is {found:?}", source.path));
            }
        }
    }
    assert!(count > 1000, "the sources have been read");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
