//! The `-XX:` flags as a running VM reports them, and the few that can be changed.
//!
//! Libraries ask for HotSpot's flags in order to learn the layout of objects and the limits of memory. So each that the
//! release knows has a value: what was given, or what is true of grimsey, or else off, zero or empty.

use std::ffi::OsStr;
use std::sync::LazyLock;

use grimsey_options::{FlagValue, Flags};
use grimsey_runtime::sync::Mutex;
use grimsey_runtime::{Options, vm};

use crate::bind::jdk;

pub(super) const WRITABLE: [&str; 3] = ["HeapDumpGzipLevel", "HeapDumpOnOutOfMemoryError", "HeapDumpPath"];
const ON_BY_DEFAULT: [&str; 14] = [
    "BytecodeVerificationRemote",
    "ClassUnloading",
    "CompactStrings",
    "CreateCoredumpOnCrash",
    "DoEscapeAnalysis",
    "EnableDynamicAgentLoading",
    "MaxFDLimit",
    "PrintWarnings",
    "ShowCodeDetailsInExceptionMessages",
    "StackTraceInThrowable",
    "TieredCompilation",
    "UseCompiler",
    "UseContainerSupport",
    "UsePerfData",
];
/// These hold whatever was given.
const ALWAYS_ON: [&str; 3] = ["UseCompressedClassPointers", "UseCompressedOops", "UseTLAB"];

static CHANGED: LazyLock<Mutex<Flags>> = LazyLock::new(Mutex::default);

pub(super) fn given() -> &'static Flags {
    &jdk().config.behavior.flags
}

pub(super) fn release() -> u16 {
    jdk().config.installation.release()
}

/// Adds the sizes that have been worked out.
pub fn with_sizes(given: &Flags, options: &Options) -> Flags {
    let mut all = given.clone();
    for (name, value) in [
        ("InitialHeapSize", options.initial_heap),
        ("MaxHeapSize", options.max_heap),
        ("MaxDirectMemorySize", given.number("MaxDirectMemorySize").unwrap_or(0) as usize),
        ("ReservedCodeCacheSize", options.code_cache_size),
        ("ThreadStackSize", options.stack_size >> 10),
    ] {
        all.set_number(name, value as u64);
    }
    all
}

fn without_defaults() -> Flags {
    let mut all = with_sizes(given(), &vm().options);
    all.extend(&CHANGED.lock());
    all
}

pub(super) fn current() -> Flags {
    let mut all = Flags::default();
    for name in ON_BY_DEFAULT {
        all.set_switch(name, true);
    }
    all.set_number("MaxMetaspaceSize", u64::MAX);
    all.set_number("MaxJavaStackTraceDepth", vm().options.max_trace_depth as u64);
    all.set_number("AutoBoxCacheMax", 128);
    all.extend(&without_defaults());
    for name in ALWAYS_ON {
        all.set_switch(name, true);
    }
    all.set_number("ObjectAlignmentInBytes", 8);
    all
}

/// The constant of `VMOption.Origin` that says where a flag has its value from.
pub(super) fn origin(name: &str) -> &'static str {
    match name {
        _ if CHANGED.lock().has(name) => "MANAGEMENT",
        _ if given().has(name) => "VM_CREATION",
        "InitialHeapSize" | "MaxHeapSize" | "UseCompressedOops" => "ERGONOMIC",
        _ => "DEFAULT",
    }
}

pub(super) fn spelling(name: &str) -> Option<String> {
    current().spelling(name, release())
}

pub(super) fn listing(with_defaults: bool) -> String {
    if with_defaults {
        return current().to_table(given(), release());
    }
    without_defaults().spellings().map(|flag| format!("-XX:{flag} ")).chain(["\n".into()]).collect()
}

pub(super) fn change(name: &str, value: &str) -> Result<(), String> {
    let old = given().value(name, release()).ok_or_else(|| format!("flag '{name}' does not exist"))?;
    let spelled = match (old, &*value.to_ascii_lowercase()) {
        _ if !WRITABLE.contains(&name) => return Err(format!("flag '{name}' cannot be changed")),
        (FlagValue::Switch(_), "1" | "true") => format!("+{name}"),
        (FlagValue::Switch(_), "0" | "false") => format!("-{name}"),
        (FlagValue::Switch(_), _) => return Err(format!("flag '{name}' is true or false")),
        _ if name == "HeapDumpGzipLevel" && !matches!(value.parse(), Ok(0..=9u8)) => {
            return Err(format!("flag '{name}' is from 0 to 9"));
        }
        _ => format!("{name}={value}"),
    };
    CHANGED.lock().set(OsStr::new(&spelled), release()).map_err(|mistake| mistake.to_string())
}
