//! Calls methods of a minified APK from Rust: `cargo run -p embed-example`.

use grimsey::{Error, Vm};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shop");

fn main() -> Result<(), Error> {
    let vm = Vm::start(format!("{SHOP}/shop.apk"), &["--mapping", &format!("{SHOP}/mapping.txt")])?;

    let hidden = b"\x24\x32\x24\x36\x3a\x32".to_vec();
    println!("{}", vm.method("shop.Secrets.reveal").as_caller("shop.Login.check").call(&[hidden.into()])?);

    // A `Vm` can be shared between threads.
    let half = std::thread::scope(|scope| scope.spawn(|| vm.method("shop.HalfOff.apply").call(&[500.into()])).join());
    println!("{}", half.expect("the thread does not panic")?);

    if let Err(error) = vm.method("shop.Cart.add").call(&[(-1).into()]) {
        println!("{:?}: {error}", error.kind());
    }
    Ok(())
}
