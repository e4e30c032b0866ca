//! The boot loader's classes that are not in the image: those of `--patch-module`, of `-Xbootclasspath/a`, and of agents.
//!
//! No Java can run this early, so JARs are read with the JDK's `libzip`, which accepts what it accepts for HotSpot.

use std::collections::HashMap;
use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::OnceLock;

use grimsey_runtime::sync::Mutex;
use grimsey_runtime::text;

use super::interfaces::NativeInterface;

#[derive(Default)]
pub struct BootPath {
    roots: boxcar::Vec<Root>,
    zip: OnceLock<LibZip>,
    /// Of each package that has had a class from here, as `BootLoader` wants it.
    locations: Mutex<HashMap<Vec<u8>, String>>,
}

struct Root {
    /// The module that it patches.
    module: Option<String>,
    path: PathBuf,
    /// A `jzfile`, or zero.
    archive: OnceLock<usize>,
}

struct LibZip {
    open: unsafe extern "C" fn(*const c_char, *mut *mut c_char) -> usize,
    find_entry: unsafe extern "C" fn(usize, *const c_char, &mut i32, &mut i32) -> usize,
    read_entry: unsafe extern "C" fn(usize, usize, *mut u8, *mut u8) -> u8,
}

impl BootPath {
    pub fn new(
        properties: &[(OsString, OsString)],
        java_home: &Path,
        jni: &dyn NativeInterface,
    ) -> Result<BootPath, String> {
        let boot_path = BootPath::default();
        for (key, value) in properties {
            let mut parts = value.as_bytes().splitn(2, |&byte| byte == b'=');
            let (module, list) = match key.as_bytes() {
                b"jdk.boot.class.path.append" => (None, value.as_bytes()),
                key if key.starts_with(b"jdk.module.patch.") => (parts.next(), parts.next().unwrap_or_default()),
                _ => continue,
            };
            for path in list.split(|&byte| byte == b':').map(|path| Path::new(OsStr::from_bytes(path))) {
                boot_path.add(module.map(|name| String::from_utf8_lossy(name).into_owned()), path, java_home, jni)?;
            }
        }
        Ok(boot_path)
    }

    pub fn append(&self, path: &Path, java_home: &Path, jni: &dyn NativeInterface) -> Result<(), String> {
        self.add(None, path, java_home, jni)
    }

    fn add(
        &self,
        module: Option<String>,
        path: &Path,
        java_home: &Path,
        jni: &dyn NativeInterface,
    ) -> Result<(), String> {
        let Ok(path) = path.components().as_path().canonicalize() else { return Ok(()) };
        if path.is_file() && self.zip.get().is_none() {
            let zip = LibZip::load(java_home, jni)?;
            self.zip.get_or_init(|| zip);
        }
        self.roots.push(Root { module, path, archive: OnceLock::new() });
        Ok(())
    }

    /// Looks in the patches of a module, or for `None` in what has been appended.
    pub fn find(&self, module: Option<&str>, name: &[u8]) -> Option<(Vec<u8>, &Path)> {
        let mut roots = self.roots.iter().map(|(_, root)| root).filter(|root| root.module.as_deref() == module);
        let (bytes, path) = roots.find_map(|root| Some((self.read(root, name)?, &*root.path)))?;
        let package = &name[..name.iter().rposition(|&byte| byte == b'/').unwrap_or(0)];
        let location = || module.map_or_else(|| path.display().to_string(), |module| format!("jrt:/{module}"));
        self.locations.lock().entry(package.to_vec()).or_insert_with(location);
        Some((bytes, path))
    }

    /// The boot loader has no `Package` for the unnamed one.
    pub fn location_of(&self, package: &[u8]) -> Option<String> {
        if package.is_empty() { None } else { self.locations.lock().get(package).cloned() }
    }

    fn read(&self, root: &Root, name: &[u8]) -> Option<Vec<u8>> {
        let file = format!("{}.class", text::display(name));
        if root.path.is_dir() {
            return std::fs::read(root.path.join(file.trim_start_matches('/'))).ok();
        }
        let zip = if root.path.is_file() { self.zip.get()? } else { return None };
        zip.read(*root.archive.get_or_init(|| zip.open(&root.path)), &CString::new(file).ok()?)
    }
}

impl LibZip {
    fn load(java_home: &Path, jni: &dyn NativeInterface) -> Result<LibZip, String> {
        let library = jni.open_library(&java_home.join("lib/libzip.so"))?;
        // SAFETY: the library is never closed, and the names end in zeros.
        let functions = [c"ZIP_Open", c"ZIP_FindEntry", c"ZIP_ReadEntry"]
            .map(|name| unsafe { libc::dlsym(library, name.as_ptr()) });
        if functions.contains(&null_mut()) {
            return Err(format!("{}: lib/libzip.so lacks the functions that read a JAR", java_home.display()));
        }
        let [open, find_entry, read_entry] = functions;
        // SAFETY: `zip_util.h` gives these names the signatures of the fields.
        Ok(unsafe {
            LibZip { open: function(open), find_entry: function(find_entry), read_entry: function(read_entry) }
        })
    }

    fn open(&self, path: &Path) -> usize {
        let Ok(path) = CString::new(path.as_os_str().as_bytes()) else { return 0 };
        // SAFETY: the path ends in a zero, and the second argument is a place for a message.
        unsafe { (self.open)(path.as_ptr(), &mut null_mut()) }
    }

    fn read(&self, archive: usize, name: &CStr) -> Option<Vec<u8>> {
        if archive == 0 {
            return None;
        }
        let (mut size, mut name_length) = (0, 0);
        // SAFETY: the archive is never closed, and the name ends in a zero.
        let entry = unsafe { (self.find_entry)(archive, name.as_ptr(), &mut size, &mut name_length) };
        if entry == 0 {
            return None;
        }
        let (mut bytes, mut own_name) = (vec![0; usize::try_from(size).ok()?], vec![0; name_length as usize + 1]);
        // SAFETY: the entry is the archive's, and the buffers have the sizes that it has just stated. The call frees
        // it.
        let is_read = unsafe { (self.read_entry)(archive, entry, bytes.as_mut_ptr(), own_name.as_mut_ptr()) } != 0;
        is_read.then_some(bytes)
    }
}

/// # Safety
/// `F` must be the type of the function at `address`.
unsafe fn function<F>(address: *mut c_void) -> F {
    // SAFETY: a function pointer is its address.
    unsafe { std::mem::transmute_copy(&address) }
}
