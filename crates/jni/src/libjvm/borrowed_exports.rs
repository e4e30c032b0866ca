//! Our `libjvm.so` where no file can be written, not even one in memory, as under a low `ulimit -f`.
//!
//! The dynamic loader takes a library only from a file. So the JDK's own `libjvm.so` is loaded for the sake of its name
//! and its table of symbols, and each entry there is pointed at our function. None of its code is ever called.

use std::ffi::{CStr, c_char, c_void};
use std::io;

use libc::Elf64_Sym;

use super::elf::{DT_NULL, DT_STRTAB, DT_SYMTAB, SHN_ABS};

/// The start of the dynamic loader's `link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
    /// Tags and values. The loader has made addresses of the values that are offsets in the file.
    dynamic: *const [usize; 2],
}

/// `address_of` gives what a symbol is to stand for, unless it is to stay.
///
/// # Safety
/// `library` is from `dlopen`, and nothing has been bound to it yet.
pub unsafe fn redirect(library: *mut c_void, address_of: impl Fn(&str) -> Option<usize>) -> io::Result<()> {
    // SAFETY: the handle of a library is its link map, whose dynamic section ends with `DT_NULL`.
    let entries = (0..).map(|at| unsafe { *(*library.cast::<LinkMap>()).dynamic.add(at) });
    let find = |wanted| entries.clone().take_while(|entry| entry[0] != DT_NULL).find(|entry| entry[0] == wanted);
    let [Some([_, symbols]), Some([_, names])] = [DT_SYMTAB, DT_STRTAB].map(find) else {
        return Err(io::Error::other("it has no table of symbols"));
    };
    // The table ends where the next one starts.
    let later =
        entries.clone().take_while(|entry| entry[0] != DT_NULL).map(|entry| entry[1]).filter(|&at| at > symbols);
    let end = later.min().ok_or_else(|| io::Error::other("its table of symbols has no end"))?;
    let first_page = symbols - symbols % grimsey_os::page_size();
    let access = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    // SAFETY: the pages are the library's, in a private mapping, and lose no right.
    if unsafe { libc::mprotect(first_page as *mut c_void, end - first_page, access) } != 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the table is that long and now writable, and no other thread looks a symbol up.
    let table =
        unsafe { std::slice::from_raw_parts_mut(symbols as *mut Elf64_Sym, (end - symbols) / size_of::<Elf64_Sym>()) };
    for symbol in table.iter_mut().filter(|symbol| symbol.st_shndx != 0) {
        // SAFETY: each name is in the table of names, and ends in a zero.
        let name = unsafe { CStr::from_ptr((names + symbol.st_name as usize) as *const c_char) };
        if let Some(address) = address_of(&name.to_string_lossy()) {
            (symbol.st_value, symbol.st_shndx) = (address as u64, SHN_ABS);
        }
    }
    Ok(())
}
