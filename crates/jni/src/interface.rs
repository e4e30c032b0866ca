//! The JDK's `NativeInterface` trait, implemented with JNI.

use std::ffi::c_void;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use grimsey_jdk::bind::NativeInterface;
use grimsey_jdk::release::Release;
use grimsey_runtime::{Implementation, Method};

use crate::{libjvm, libraries, native_call};

/// The proof that the JDK's native libraries can be loaded.
pub struct Jni(());

impl Jni {
    /// Loads our `libjvm.so`, and the JDK's `libjava.so`.
    pub fn start(java_home: &Path, release: &Release) -> Result<&'static Jni, String> {
        libjvm::start(java_home, release)?;
        Ok(&Jni(()))
    }
}

/// Opens an agent's library, in which any class may then find its native methods.
pub fn open_agent(path: &Path) -> Result<*mut c_void, String> {
    let library = Jni(()).open_library(path)?;
    libraries::AGENT_LIBRARIES.lock().push(library.addr());
    Ok(library)
}

impl NativeInterface for Jni {
    fn implement(&self, method: &'static Method) -> Implementation {
        native_call::implementation(method)
    }

    fn open_library(&self, path: &Path) -> Result<*mut c_void, String> {
        libjvm::open(path.as_os_str().as_bytes(), libc::RTLD_LOCAL)
    }

    fn find_in_libjava(&self, symbol: &str) -> Option<usize> {
        libraries::find_in_libjava(symbol)
    }
}
