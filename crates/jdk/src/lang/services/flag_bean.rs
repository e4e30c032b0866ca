//! The flags of `HotSpotDiagnosticMXBean`.

use grimsey_bytecode::descriptor::Kind;
use grimsey_options::{FlagValue, flag_names};
use grimsey_runtime::known::STRING;
use grimsey_runtime::{Handle, Result, Thread, errors};

use super::flags;
use crate::bind::platform_text;
use crate::lang::reflect::boxing::boxed;
use crate::release::common::management::{NEW_FLAG, ORIGIN_NAMED};

pub fn count() -> i32 {
    flag_names(flags::release()).count() as i32
}

pub fn names(t: &mut Thread) -> Result<Handle> {
    let string = STRING.get(t)?;
    t.new_array_from(string, flag_names(flags::release()).collect::<Vec<_>>(), Thread::new_string)
}

/// Without `names`, of all flags. Gives the number of those that exist.
pub fn describe(t: &mut Thread, names: Handle, results: Handle, _count: i32) -> Result<i32> {
    let names: Vec<String> = match names.get(t) {
        Some(names) => {
            (0..names.length()).map(|at| names.element(at).map(|it| it.string_lossy()).unwrap_or_default()).collect()
        }
        None => flag_names(flags::release()).map(String::from).collect(),
    };
    let (current, mut count) = (flags::current(), 0);
    for (index, name) in names.iter().enumerate().take(results.obj(t).length()) {
        let Some(value) = current.value(name, flags::release()) else { continue };
        t.scope(|t| new_flag(t, name, value).map(|flag| results.obj(t).set_element(index, flag.get(t))))?;
        count += 1;
    }
    Ok(count)
}

fn new_flag(t: &mut Thread, name: &str, value: FlagValue) -> Result<Handle> {
    let value = match value {
        FlagValue::Switch(is_on) => boxed(t, Some(Kind::Boolean), is_on.into()),
        FlagValue::Number(number) => boxed(t, Some(Kind::Long), (number as i64).into()),
        FlagValue::Negative(size) => boxed(t, Some(Kind::Long), (size as i64).wrapping_neg().into()),
        FlagValue::Fraction(fraction) => boxed(t, Some(Kind::Double), fraction.into()),
        FlagValue::Text(text) => platform_text::string(t, &text),
        FlagValue::Obsolete(_) => Ok(Handle::NULL),
    }?;
    let origin = t.new_string(flags::origin(name))?;
    let (origin, is_writable) = (ORIGIN_NAMED.call(t, &[origin.into()])?, flags::WRITABLE.contains(&name));
    let name = t.new_string(name)?;
    NEW_FLAG.construct(t, &[name.into(), value.into(), is_writable.into(), is_writable.into(), origin])
}

pub fn set<T: ToString>(t: &mut Thread, name: Handle, value: T) -> Result<()> {
    let name = name.non_null(t)?.obj(t).string_lossy();
    flags::change(&name, &value.to_string(), flags::BY_BEAN).map_err(|reason| t.throw(errors::ILLEGAL_ARGUMENT, reason))
}

pub fn set_text(t: &mut Thread, name: Handle, value: Handle) -> Result<()> {
    let value = value.non_null(t)?.obj(t).string_lossy();
    set(t, name, value)
}
