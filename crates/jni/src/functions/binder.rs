//! Binding native methods to C functions: by name, or by `RegisterNatives`.

use std::sync::atomic::Ordering::*;

use grimsey_bytecode::{descriptor, mutf8};
use grimsey_jdk::bind::jdk;
use grimsey_jdk::release::release;
use grimsey_runtime::{Handle, Method, Result, Thread, errors, text};

use crate::env::{Status, Text, c_slice};
use crate::libraries;

#[inline]
pub fn function_of(t: &mut Thread, method: &'static Method) -> Result<usize> {
    match method.jni_binding(t)?.map_or(0, |binding| binding.load(Acquire)) {
        0 => {
            let function = t.scope(|t| search(t, method))?;
            bind(t, method, function)?;
            Ok(function)
        }
        function => Ok(function),
    }
}

fn bind(t: &mut Thread, method: &'static Method, function: usize) -> Result<()> {
    if let Some(binding) = method.jni_binding(t)? {
        binding.store(function, Release);
    }
    Ok(())
}

#[cold]
fn search(t: &mut Thread, method: &'static Method) -> Result<usize> {
    let mut names = symbol_names(method.class.name, method.name, method.descriptor).to_vec();
    names.extend(
        unwrapped_name(method).into_iter().flat_map(|it| symbol_names(method.class.name, it, method.descriptor)),
    );
    let loader = method.class.loader;
    if loader.is_boot()
        && let Some(function) = names.iter().find_map(|name| libraries::find_in_libjava(name))
    {
        return Ok(function);
    }
    for name in &names {
        let name = t.new_string(name)?;
        match (release().loaders.find_native)(t, method, name)? {
            0 => {}
            function => return Ok(function as usize),
        }
    }
    let in_agent = names.iter().find_map(|name| libraries::find_in_agents(name));
    in_agent.ok_or_else(|| t.throw(errors::UNSATISFIED_LINK, format!("'{}'", method.describe())))
}

/// The name that a native method had before agents put prefixes on it, in order to wrap it in a method of that name.
fn unwrapped_name(method: &Method) -> Option<&[u8]> {
    let prefixes = jdk().config.tools.native_prefixes();
    let name = prefixes.iter().fold(method.name, |name, prefix| name.strip_prefix(&prefix[..]).unwrap_or(name));
    method.class.declared_method(name, method.descriptor).filter(|wrapper| !wrapper.is_native()).map(|_| name)
}

/// The short name and the long one, which overloads need.
pub fn symbol_names(class: &[u8], name: &[u8], descriptor: &[u8]) -> [String; 2] {
    let short = format!("Java_{}_{}", mangle(class), mangle(name));
    let long = format!("{short}__{}", descriptor::parameters(descriptor).map(mangle).collect::<String>());
    [short, long]
}

fn mangle(name: &[u8]) -> String {
    let mut mangled = String::with_capacity(name.len());
    for unit in mutf8::to_utf16(name) {
        match u8::try_from(unit) {
            Ok(b'/') => mangled.push('_'),
            Ok(b'_') => mangled.push_str("_1"),
            Ok(b';') => mangled.push_str("_2"),
            Ok(b'[') => mangled.push_str("_3"),
            Ok(plain) if plain.is_ascii_alphanumeric() => mangled.push(plain.into()),
            _ => mangled.push_str(&format!("_0{unit:04x}")),
        }
    }
    mangled
}

/// `JNINativeMethod`.
#[repr(C)]
pub struct Registration {
    name: Text,
    descriptor: Text,
    function: usize,
}

jni_functions! {
    fn register_natives(t, class: Handle, registrations: *const Registration, count: i32) -> Status {
        let class = class.as_class(t)?;
        // SAFETY: C passes that many.
        for registration in unsafe { c_slice(registrations, count) } {
            let (name, descriptor) = (registration.name.bytes(), registration.descriptor.bytes());
            let fault = match class.ancestry().find_map(|class| class.declared_method(name, descriptor)) {
                Some(method) if method.is_native() => {
                    bind(t, method, registration.function)?;
                    continue;
                }
                Some(_) => "is not declared as native",
                None => "name or signature does not match",
            };
            let method = text::source_method(Some(class.name), name, descriptor);
            return Err(t.throw(errors::NO_SUCH_METHOD, format!("Method '{method}' {fault}")));
        }
        Ok(Status::OK)
    }

    fn unregister_natives(t, class: Handle) -> Status {
        for method in class.as_class(t)?.methods().iter().filter(|method| method.is_native()) {
            bind(t, method, 0)?;
        }
        Ok(Status::OK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_as_jni_specifies() {
        assert_eq!(
            symbol_names(b"a/B$C", "x_é".as_bytes(), b"([ILa/D;)V"),
            ["Java_a_B_00024C_x_1_000e9", "Java_a_B_00024C_x_1_000e9___3ILa_D_2"]
        );
    }
}
