//! Whether grimsey has been started as `java`, and then on which JDK.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};

use crate::launch::as_java::AS_JAVA;

/// Of a run.
#[derive(Default)]
pub struct Origin {
    /// Whether the caller takes grimsey for `java`, and so expects its exit codes.
    pub is_java: bool,
    /// The JDK, unless `--java-home` names another.
    pub jdk: Option<PathBuf>,
    /// The value of `java.home`, where that is a folder of `grimsey jdk-home`.
    pub home: Option<PathBuf>,
}

impl Origin {
    /// A program in the `bin` of a `grimsey jdk-home`.
    pub fn of_jdk_home(script: &Path) -> Origin {
        let script = script.canonicalize().unwrap_or_else(|_| script.into());
        Origin::in_home(script.ancestors().nth(2).map(Path::to_owned))
    }

    /// Tools start further VMs from `java.home`, so that has to be the folder of `grimsey jdk-home`.
    pub(crate) fn in_home(home: Option<PathBuf>) -> Origin {
        Origin { is_java: true, jdk: home.clone(), home }
    }

    /// A program may start a further VM from `/proc/self/exe`, with `java`'s arguments and none of grimsey's commands.
    pub fn of_direct_start(first: &OsStr) -> Option<Origin> {
        let parent = PathBuf::from(format!("/proc/{}", parent_id()));
        if parent.join("exe").read_link().is_ok_and(|exe| std::env::current_exe().is_ok_and(|own| own == exe)) {
            return Some(Origin::like(&parent));
        }
        let is_own = ["-h", "--help", "-V", "--version"].iter().any(|option| first == *option);
        (matches!(first.as_bytes(), [b'-' | b'@', ..]) && !is_own)
            .then(|| Origin { is_java: true, ..Origin::default() })
    }

    /// On the JDK of another grimsey, which is given by its folder in `/proc`.
    fn like(process: &Path) -> Origin {
        let [line, maps] = ["cmdline", "maps"].map(|file| std::fs::read(process.join(file)).unwrap_or_default());
        let words: Vec<OsString> =
            line.split(|&byte| byte == 0).take(3).map(|it| OsStr::from_bytes(it).into()).collect();
        if let [_, marker, script] = &words[..]
            && marker == AS_JAVA
        {
            return Origin::of_jdk_home(&process.join("cwd").join(script));
        }
        let mapping = maps.split(|&byte| byte == b'\n').find_map(|line| line.strip_suffix(b"/lib/libjava.so"));
        let jdk =
            mapping.and_then(|line| Some(OsStr::from_bytes(&line[line.iter().position(|&byte| byte == b'/')?..])));
        Origin { is_java: true, jdk: jdk.map(Into::into), home: None }
    }
}
