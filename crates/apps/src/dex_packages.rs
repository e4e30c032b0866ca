//! The packages of DEX files, for JUnit 5.
//!
//! It finds a package's tests by listing the `.class` files at the URLs that the class loader has for the package, and
//! then loads them by name. So it gets one more URL, of an archive with an empty entry for each DEX class. Other scanners
//! would try to parse those entries, and on a device they find nothing, so they are not told.

use grimsey_bytecode::descriptor::class_name;
use grimsey_runtime::{Arguments, Implementation, KnownClass, Thread};

use crate::dex_path::DexPath;
use crate::relay::wrap_if;
use crate::support;

pub const SCANNER_PACKAGE: &[u8] = b"org/junit/platform/commons/util/";

static STRING: KnownClass = KnownClass::new("java/lang/String");

/// What takes the place of `ClassLoader.getResources`.
pub fn lister(path: &'static DexPath, own: Option<Implementation>) -> Implementation {
    let is_scanning = |t: &Thread, _: Arguments| {
        t.activations().next().is_some_and(|caller| caller.method.class.name.starts_with(SCANNER_PACKAGE))
    };
    wrap_if(own, is_scanning, |t, inner, arguments| {
        let found = t.call(inner, arguments)?;
        let mut folder = arguments[1].handle().obj(t).string_mutf8();
        // The scanner asks both with and without a slash at the end.
        if folder.ends_with(b"/") {
            return Ok(found);
        } else if !folder.is_empty() {
            folder.push(b'/');
        }
        let files = path.files().map(|file| file.dex());
        let names = files.flat_map(|dex| dex.class_defs().filter_map(|def| dex.descriptor(def.class).ok()));
        let names: Vec<_> = names.map(class_name).filter(|name| name.starts_with(&folder)).collect();
        if names.is_empty() {
            return Ok(found);
        }
        let string = STRING.get(t)?;
        let names = t.new_array_from(string, names, |t, name| t.new_string_mutf8(name))?;
        support::call(t, "grimsey/archives/DexPackages", "withListing", &[found, arguments[1], names.into()])
    })
}
