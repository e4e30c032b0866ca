//! The libraries in which the VM itself looks for functions. Those of class loaders are the JDK's business.

use std::ffi::{CStr, CString, c_int, c_void};
use std::sync::atomic::{AtomicPtr, Ordering::Acquire};

use grimsey_runtime::sync::Mutex;

/// The handles of the agents, in which any class may find its native methods.
pub static AGENT_LIBRARIES: Mutex<Vec<usize>> = Mutex::new(Vec::new());

pub static LIBJAVA: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());

pub fn try_open(path: &[u8], scope: c_int) -> Result<*mut c_void, String> {
    let path = CString::new(path).map_err(|error| error.to_string())?;
    // SAFETY: the path ends in a zero. To run the library's initialisers is what the caller asks for.
    let library = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | scope) };
    if library.is_null() {
        // SAFETY: a failure leaves a message for this thread.
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned());
    }
    Ok(library)
}

pub fn find_in_libjava(name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    // SAFETY: the library is never closed, and the name ends in a zero.
    Some(unsafe { libc::dlsym(LIBJAVA.load(Acquire), name.as_ptr()) } as usize).filter(|&address| address != 0)
}

pub fn find_in_agents(name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    // SAFETY: the libraries are never closed, and the name ends in a zero.
    let find = |&library: &usize| unsafe { libc::dlsym(library as *mut c_void, name.as_ptr()) } as usize;
    AGENT_LIBRARIES.lock().iter().map(find).find(|&address| address != 0)
}
