use std::process::Command;

use grimsey::{ErrorKind, Value, Vm};

#[test]
fn the_example_is_as_its_page_shows() {
    let page = include_str!("../../../docs/embedding.md");
    let block = |start| page.split(start).nth(1).unwrap().split("```").next().unwrap();
    assert!(block("```rust").lines().all(|line| include_str!("../src/main.rs").contains(line)));
    let output = Command::new(env!("CARGO_BIN_EXE_embed-example")).output().unwrap();
    let expected = block("$ cargo run -q -p embed-example\n");
    assert!(output.status.success() && output.stdout.starts_with(expected.as_bytes()), "{output:?}");
}

#[test]
fn a_process_starts_one_vm_and_a_mistake_does_not_use_it_up() {
    let failure = |path, options| Vm::start(path, options).err().map(|error| error.kind());
    assert_eq!(failure("", &["--mapping"]), Some(ErrorKind::Options));
    assert_eq!(failure("absent.apk", &[]), Some(ErrorKind::Start));
    let vm = Vm::start("", &["-Dkey=value"]).unwrap();
    assert_eq!(failure("", &[]), Some(ErrorKind::Start));
    assert_eq!(vm.method("java.lang.System.getProperty").call(&["key".into()]).unwrap(), Value::from("value"));
}
