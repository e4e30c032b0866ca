//! Strings. C always gets a copy, since most strings are stored as Latin-1.

use grimsey_bytecode::mutf8;
use grimsey_runtime::{Handle, Result, Thread};

use crate::env::{IsCopy, Text, c_slice, lend_copy};

const STRING_INDEX: &str = "java/lang/StringIndexOutOfBoundsException";

fn region(t: &mut Thread, string: Handle, start: i32, length: i32) -> Result<Vec<u16>> {
    let units = string.non_null(t)?.obj(t).string_units();
    match (usize::try_from(start), usize::try_from(length)) {
        (Ok(start), Ok(length)) if start + length <= units.len() => Ok(units.skip(start).take(length).collect()),
        _ => {
            drop(units);
            Err(t.throw_bare(STRING_INDEX))
        }
    }
}

pub unsafe extern "C" fn release(_: Thread, _string: Handle, copy: *mut libc::c_void) {
    // SAFETY: it is null, or came from `lend_copy`.
    unsafe { libc::free(copy) }
}

jni_functions! {
    fn new(t, units: *const u16, length: i32) -> Handle {
        // SAFETY: C passes that many.
        t.new_string_utf16(unsafe { c_slice(units, length) })
    }

    fn new_utf(t, text: Text) -> Handle {
        text.get().map_or(Ok(Handle::NULL), |bytes| t.new_string_mutf8(bytes))
    }

    fn length(t, string: Handle) -> i32 {
        Ok(string.non_null(t)?.obj(t).string_length() as i32)
    }

    fn utf_length(t, string: Handle) -> i32 {
        Ok(string.non_null(t)?.obj(t).string_mutf8().len().try_into().unwrap_or(i32::MAX))
    }

    fn utf_length_as_long(t, string: Handle) -> i64 {
        Ok(string.non_null(t)?.obj(t).string_mutf8().len() as i64)
    }

    fn chars(t, string: Handle, is_copy: IsCopy) -> *mut u16 {
        is_copy.set(true);
        string.non_null(t)?;
        lend_copy(t, |t| string.obj(t).string_units().collect())
    }

    fn utf_chars(t, string: Handle, is_copy: IsCopy) -> *mut u8 {
        is_copy.set(true);
        string.non_null(t)?;
        lend_copy(t, |t| string.obj(t).string_mutf8().into())
    }

    fn get_region(t, string: Handle, start: i32, length: i32, buffer: *mut u16) {
        let units = region(t, string, start, length)?;
        // SAFETY: the buffer has room for the region.
        unsafe { buffer.copy_from_nonoverlapping(units.as_ptr(), units.len()) };
        Ok(())
    }

    /// Ends the text with a zero, which the specification does not ask for and C code relies on.
    fn get_utf_region(t, string: Handle, start: i32, length: i32, buffer: *mut u8) {
        let mut bytes = mutf8::from_utf16(region(t, string, start, length)?);
        bytes.extend((!buffer.is_null()).then_some(0));
        // SAFETY: as above.
        unsafe { buffer.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}
