//! Writes the classes behind lambdas, string concatenation, pattern switches and records' methods, so that the VM can
//! link those call sites without starting `java.lang.invoke`.
//!
//! A site that is unusual or invalid gets `None`. The JDK's own bootstrap method then links it, or throws.

mod concat;
mod convert;
mod lambda;
mod proxy;
mod record;
mod switch;
pub(crate) mod writer;

#[cfg(test)]
mod tests;

pub use concat::concat;
pub use lambda::{Resolved, lambda};
pub use proxy::{ProxyMethod, proxy};
pub use record::RecordMethod;
pub use switch::{Label, Switch};
pub use writer::{Assembler, ClassWriter};

use crate::{Bootstrapped, HandleKind, Name};

const OBJECT: Name = b"java/lang/Object";
const OBJECT_TYPE: Name = b"Ljava/lang/Object;";

/// A class file with nothing but one static native method. `None` if the name is too long.
pub fn native_method(class: Name) -> Option<Vec<u8>> {
    let mut writer = writer::ClassWriter::new(class, crate::access::SUPER);
    writer.add_method(crate::access::STATIC | crate::access::NATIVE, b"run", b"()V", &[]);
    writer.finish()
}

/// If the site's bootstrap is a static method of `class`, its name and the parameters after the three that all have.
fn bootstrap_in<'a>(site: &Bootstrapped<'a>, class: Name) -> Option<(Name<'a>, Name<'a>)> {
    let member = site.bootstrap.member;
    let extra = member
        .descriptor
        .strip_prefix(b"(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;")?
        .strip_suffix(b")Ljava/lang/invoke/CallSite;")?;
    (site.bootstrap.kind == HandleKind::InvokeStatic && member.class == class).then_some((member.name, extra))
}

fn method_descriptor(parameters: &[Name], result: Name) -> Vec<u8> {
    [b"(", &parameters.concat()[..], b")", result].concat()
}
