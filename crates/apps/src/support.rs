//! Defining the classes that grimsey supplies. The application loader has them after all of its path, so a class of the
//! user's takes the place of ours, also where our other classes use it.

use grimsey_jdk::lang::loading;
use grimsey_runtime::{Definition, Handle, Loader, Result, Thread};
use grimsey_support::Set as Support;

use crate::code_source::note_package;

/// Returns null unless one of the chosen sets has the class.
pub fn find_class(t: &mut Thread, sets: &[Support], loader: Handle, name: &[u8]) -> Result<Handle> {
    let Some(file) = grimsey_support::find(sets, name) else { return Ok(Handle::NULL) };
    let origin = format!("grimsey:{}", file.set.name());
    let how = Definition::new(Loader::of(t, loader), &origin);
    let class = loading::define_class_file(t, Some(name), file.bytes.to_vec(), how)?;
    note_package(t, loader, class)?;
    Ok(class.handle())
}
