//! What lets a user watch and change the calls of a program.

use grimsey_bytecode::MemberRef;
use grimsey_runtime::{Class, Implementation, Loader, Method, Result, Thread, Value};

/// Makes a value of the type with this descriptor, as the loader understands it.
pub type Given = Box<dyn Fn(&mut Thread, &'static Loader, &[u8]) -> Result<Value> + Send + Sync>;

pub trait Steering: Send + Sync {
    /// Asked at each method's first call. `own` is the Rust code that it has, if any.
    fn intercept(&'static self, method: &'static Method, own: Option<Implementation>) -> Option<Implementation>;

    /// What the user has said that a member gives, which `named` lacks.
    fn given(&'static self, named: &'static Class, member: &MemberRef) -> Option<Given>;

    /// A class loader of the program's has opened a DEX file.
    fn dex_opened(&self, bytes: &[u8]);
}
