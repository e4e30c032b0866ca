//! Naming a JDK that would take a class file which this one has refused.

use std::iter::successors;

use grimsey_bytecode::classfile::Version;
use grimsey_classpath::{Jdk, RELEASES};
use grimsey_jdk::bind::jdk;
use grimsey_runtime::known::{THROWABLE_CAUSE, THROWABLE_MESSAGE};
use grimsey_runtime::{Thread, errors};

/// Causes can form a circle.
const MAX_CAUSES: usize = 16;

/// What to do, if the pending exception or one of its causes is such a refusal. It stays pending.
pub fn advice(t: &Thread) -> Option<String> {
    let exception = t.take_exception();
    t.throw_object(exception);
    let mut chain = successors(Some(exception.obj(t)), |&it| THROWABLE_CAUSE.of(it)).take(MAX_CAUSES);
    let refusal = chain.find(|it| it.class().extends_boot_class(errors::UNSUPPORTED_CLASS_VERSION))?;
    let version = Version::in_refusal(&THROWABLE_MESSAGE.of(refusal)?.string_lossy())?;

    let takes = |release: u16| version.is_accepted(Version::of_release(release).major, true);
    if takes(jdk().config.installation.release()) {
        return None;
    }
    let oldest = RELEASES.into_iter().find(|&release| takes(release))?;
    let option = if version.uses_preview() { ", and add --enable-preview" } else { "" };
    Some(match Jdk::installed().filter(|other| takes(other.release())).min_by_key(Jdk::release) {
        Some(other) => format!(
            "JDK {} would take it: name {} in --java-home or JAVA_HOME{option}",
            other.release(),
            other.home().display()
        ),
        None => format!("JDK {oldest} would take it: install that, and name it in --java-home or JAVA_HOME{option}"),
    })
}
