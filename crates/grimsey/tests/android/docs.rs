//! Runs the `console` blocks of the pages. A line that starts with `$ ` is a command, and those after it are how its
//! output starts.

use std::process::Command;
use std::{env, fs};

use crate::support::{in_repository, tools, vm};

#[test]
fn the_pages_commands_print_what_they_show() {
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_grimsey")).parent().unwrap();
    let path = format!("{}:{}/bin:{}", own.display(), tools::JDK.home().display(), env::var("PATH").unwrap());
    for page in ["call", "android", "strings", "tracing", "minified", "baseline-profile", "installing"] {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(in_repository("examples"), folder.path().join("examples")).unwrap();
        let text = fs::read_to_string(in_repository(&format!("docs/{page}.md"))).unwrap();
        let blocks: Vec<&str> =
            text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
        assert!(!blocks.is_empty(), "{page}");
        for step in blocks.iter().flat_map(|block| block.split("\n$ ").skip(1)) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let mut shell = vm::isolated(Command::new("sh"));
            shell.env("GRIMSEY_CACHE", folder.path().join("cache"));
            let outcome =
                vm::run(shell.args(["-c", &format!("exec 2>&1; {line}")]).env("PATH", &path).current_dir(&folder));
            let is_as_shown =
                if shown.is_empty() { outcome.exit_code() == Some(0) } else { outcome.stdout.starts_with(shown) };
            assert!(is_as_shown, "{page}: {line}\n{}", outcome.stdout);
        }
    }
}
