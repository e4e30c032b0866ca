//! The leaf routines that stand for methods of the JDK in compiled code; see [`Routine`].
//!
//! Each is a plain function whose parameters are the method's. One that returns an `Option` declines with `None`, which
//! it must do before any write that the method would not make again. All check their own bounds, apart from those that the JDK hands raw addresses.

mod arrays;
mod base64;
mod big_integer;
mod binding;
mod blocks;
mod ciphers;
mod digests;
mod objects;
mod stretches;
mod strict_math;
mod strings;
mod system;
mod view;
mod x86_64;

pub use ciphers::replace as replace_in_cipher;
pub use digests::implement as implement_checksum;
use grimsey_runtime::compiler::Routine;

pub fn all() -> Vec<Routine> {
    let groups = [
        arrays::routines,
        base64::routines,
        big_integer::routines,
        ciphers::routines,
        digests::routines,
        objects::routines,
        strict_math::routines,
        strings::routines,
        system::routines,
    ];
    groups.into_iter().flat_map(|group| group()).collect()
}

#[cfg(test)]
mod tests {
    use grimsey_bytecode::{access, classfile};
    use grimsey_classpath::{Image, Jdk};

    /// A misspelt routine would never be called, and only speed would show it.
    #[test]
    fn each_routine_stands_for_a_method_that_the_jdk_has() {
        let image = Image::open(&Jdk::find(None).unwrap()).unwrap();
        for routine in super::all() {
            let bytes = image.class("java.base", routine.class.as_bytes()).unwrap().expect(routine.class);
            let wanted = (routine.name.as_bytes(), routine.descriptor.as_bytes());
            let methods = classfile::parse_trusted(&bytes).unwrap().methods;
            let method = methods.iter().find(|method| (method.name, method.descriptor) == wanted);
            let is_plain = method.is_some_and(|method| method.flags & access::SYNCHRONIZED == 0);
            assert!(is_plain, "{}.{}{}", routine.class, routine.name, routine.descriptor);
        }
    }
}
