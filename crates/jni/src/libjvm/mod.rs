//! Takes the place of `libjvm.so`, which the JDK's libraries name and bind to as they load.
//!
//! Exporting its functions from the executable would need linker arguments, which reach neither tests nor embedders.
//! So a library of absolute symbols is written at start-up, and loaded from memory.

mod borrowed_exports;
mod elf;
mod services;

use std::borrow::Cow;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::Ordering;

use grimsey_jdk::release::Release;
use grimsey_runtime::errors;
use grimsey_runtime::sync::Mutex;

use crate::libraries::{LIBJAVA, try_open};
use crate::x86_64::Returned;

const VERSION: &str = "SUNWprivate_1.1";

/// The functions that have only a stub, by its number: the release's, and then those that the libraries of another
/// update or vendor have turned out to import.
static STUBBED: Mutex<Vec<Cow<str>>> = Mutex::new(Vec::new());

/// Loads ours, and then the JDK's `libjava.so`.
pub fn start(java_home: &Path, release: &Release) -> Result<(), String> {
    let names = release.unimplemented_exports.iter().flat_map(|names| names.split_ascii_whitespace());
    *STUBBED.lock() = names.clone().map(Cow::Borrowed).collect();
    let stubs = names.zip((0..=u8::MAX).map(unimplemented_stub));
    let symbols: Vec<_> = services::exports().into_iter().chain(stubs).collect();
    if let Err(error) = open_image(&elf::library("libjvm.so", VERSION, &symbols)) {
        let hint = if error.kind() == io::ErrorKind::FileTooLarge { " for ulimit -f" } else { "" };
        borrow_exports(java_home, &symbols)
            .map_err(|second| format!("cannot load the stand-in for libjvm.so: {error}{hint}; {second}"))?;
    }
    let path = java_home.join("lib/libjava.so");
    let libjava = open(path.as_os_str().as_bytes(), libc::RTLD_LOCAL)
        .map_err(|error| format!("cannot load the JDK's native library: {error}"))?;
    LIBJAVA.store(libjava, Ordering::Release);
    Ok(())
}

fn borrow_exports(java_home: &Path, symbols: &[(&str, usize)]) -> Result<(), String> {
    let library = try_open(java_home.join("lib/server/libjvm.so").as_os_str().as_bytes(), libc::RTLD_GLOBAL)?;
    let address_of = |name: &str| {
        let own = symbols.iter().find(|symbol| symbol.0 == name).map(|symbol| symbol.1);
        if own.is_none() && name.starts_with("JVM_") { further_stub(name) } else { own }
    };
    // SAFETY: it has just been opened, and the libraries that name it come later.
    unsafe { borrowed_exports::redirect(library, address_of) }.map_err(|error| error.to_string())
}

/// A stub for a function that no known `libjvm.so` has. `None` if it has one already, or no number is left.
fn further_stub(name: &str) -> Option<usize> {
    let mut stubbed = STUBBED.lock();
    let number = u8::try_from(stubbed.len()).ok()?;
    if stubbed.iter().any(|known| known == name) {
        return None;
    }
    stubbed.push(name.to_owned().into());
    Some(unimplemented_stub(number))
}

fn open_image(image: &[u8]) -> io::Result<*mut c_void> {
    // SAFETY: the name ends in a zero.
    let descriptor = unsafe { libc::memfd_create(c"libjvm.so".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(image)?;
    // The loader knows the library by this path, so the number stays taken.
    try_open(format!("/proc/self/fd/{}", file.into_raw_fd()).as_bytes(), libc::RTLD_GLOBAL).map_err(io::Error::other)
}

/// Loads a library, or gives the dynamic loader's reason, which names the file.
pub fn open(path: &[u8], scope: c_int) -> Result<*mut c_void, String> {
    loop {
        match try_open(path, scope) {
            Err(cause) if supply_import(&cause) => {}
            outcome => return outcome,
        }
    }
}

/// Adds a stub for the `JVM_*` function that the dynamic loader's message names. Returns whether there is a new one.
fn supply_import(message: &str) -> bool {
    let mut words = message.rsplit([' ', ',', ':']);
    let Some(name) = words.find(|word| word.starts_with("JVM_") && !word.contains(['/', '.'])) else { return false };
    further_stub(name).is_some_and(|stub| open_image(&elf::library(name, VERSION, &[(name, stub)])).is_ok())
}

numbered_stubs!(unimplemented_stub, unimplemented);

extern "C" fn unimplemented(number: u32) -> Returned {
    let name = STUBBED.lock().get(number as usize).cloned().unwrap_or_default();
    services::throw_in_caller(errors::UNSATISFIED_LINK, &format!("grimsey does not implement {name}"));
    Returned::new(0)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn the_dynamic_loader_finds_absolute_symbols_by_version() {
        let stub = unimplemented_stub(200);
        let library = open_image(&elf::library("libtrial.so", "V_1", &[("first", 0x1234), ("second", stub)])).unwrap();
        // SAFETY: the library is open, and the names end in zeros.
        let find =
            |name: &CStr, version: &CStr| unsafe { libc::dlvsym(library, name.as_ptr(), version.as_ptr()) as usize };
        assert_eq!([find(c"first", c"V_1"), find(c"second", c"V_1"), find(c"first", c"V_2")], [0x1234, stub, 0]);
    }
}
