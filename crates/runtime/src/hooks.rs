//! What the VM is wired to. The runtime knows these only by their traits and tables.

use crate::compiler::Compilers;
use crate::events::Observer;
use crate::tiering::advice::Advisor;
use crate::{Library, Release};

/// The one argument of [`Vm::create`](crate::Vm::create) that is not plain data.
pub struct Hooks {
    pub library: &'static dyn Library,
    /// The release of the JDK behind the library.
    pub release: &'static Release,
    pub compilers: Compilers,
    /// Tools.
    pub observers: Vec<&'static dyn Observer>,
    /// Sources of advice from profiles and earlier runs. For each method, the first that has any is used.
    pub advisors: Vec<&'static dyn Advisor>,
}
