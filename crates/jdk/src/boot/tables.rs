//! Each release's table of methods. The rows are in `release/`; the functions that they name are in scope here.

use grimsey_bytecode::MemoryOrder::{self, Acquire, Opaque, Plain, Volatile};
use grimsey_bytecode::descriptor::Kind;
use grimsey_runtime::compiler::Access::{self, CompareAndExchange, CompareAndSet, Get, Put};
use grimsey_runtime::compiler::Writes::{Anything, Nothing, PrimitiveArrays};
use grimsey_runtime::compiler::{Intrinsic, Special, VectorMethod};
use grimsey_runtime::{Effect, Method, SpecialMethod, Switch, compiler::ThreadSlot};

use super::state;
use crate::bind::Constant::{False, Null, True, Void, Zero};
use crate::bind::{JdkVersion, Row, Seam, Table};
use crate::lang::invoke::{call_site, member_name, resolution};
use crate::lang::natives::unsafe_access::Reference;
use crate::lang::natives::{
    array_copy, class_loader, management, math, memory, module, object, security, signal, stack_trace, system, thread,
    thread_bean, thread_snapshot, unsafe_access, unsafe_objects,
};
use crate::lang::reflect::{
    accessors, array, caller, class, constant_pool, invocation, members, nesting, proxies, stack_walker,
};
use crate::lang::services::{
    command_bean, flag_bean, heap_dump, jmx_agent, memory_beans, notifications, perf_data, recorder,
};
use crate::lang::{foreign, process, threads, virtual_threads};
use crate::release::Release;
use crate::routines::digests::{Adler32, Crc32};
use crate::routines::{
    arrays, base64, big_integer, bits, carrier, chacha20_poly1305, ciphers, digests, objects, raw_memory, strict_math,
    strings,
};
use crate::{rows, table};

/// Each list is evaluated once, however many tables have it.
const LANG: &[Row] = lang_methods!();
const REFLECTION: &[Row] = reflection_methods!();
const UNSAFE: &[Row] = unsafe_methods!();
const LIBRARY: &[Row] = library_methods!();
const MANAGEMENT: &[Row] = management_methods!();
const UNTIL_21: &[Row] = methods_of_17_and_21!();
const SINCE_21: &[Row] = methods_since_21!();
const FOREIGN: &[Row] = foreign_since_21!();
const LIBRARY_SINCE_21: &[Row] = library_since_21!();
const VIRTUAL_THREADS: &[Row] = virtual_threads_since_21!();
const VECTORS: &[Row] = vector_methods!();
const VECTORS_UNTIL_21: &[Row] = vector_methods_until_21!();
const VECTORS_SINCE_21: &[Row] = vector_methods_from_21!();

static JDK17: Table = table!(
    LANG,
    REFLECTION,
    UNSAFE,
    LIBRARY,
    MANAGEMENT,
    UNTIL_21,
    VECTORS,
    VECTORS_UNTIL_21,
    methods_of_17!(),
    vector_methods_of_17!()
);
static JDK21: Table = table!(
    LANG,
    REFLECTION,
    UNSAFE,
    LIBRARY,
    MANAGEMENT,
    UNTIL_21,
    SINCE_21,
    FOREIGN,
    LIBRARY_SINCE_21,
    VIRTUAL_THREADS,
    VECTORS,
    VECTORS_UNTIL_21,
    VECTORS_SINCE_21,
    vector_methods_of_21!(),
    methods_of_21!(),
    virtual_threads_of_21!(),
);
static JDK25: Table = table!(
    LANG,
    REFLECTION,
    UNSAFE,
    LIBRARY,
    MANAGEMENT,
    SINCE_21,
    FOREIGN,
    LIBRARY_SINCE_21,
    VIRTUAL_THREADS,
    VECTORS,
    VECTORS_SINCE_21,
    vector_methods_of_25!(),
    methods_of_25!(),
    virtual_threads_of_25!(),
);

static JDK17_FOR_RUNTIME: grimsey_runtime::Release =
    view(JdkVersion::Jdk17, |method| Some(&JDK17.entry_for(method)?.special));
static JDK21_FOR_RUNTIME: grimsey_runtime::Release =
    view(JdkVersion::Jdk21, |method| Some(&JDK21.entry_for(method)?.special));
static JDK25_FOR_RUNTIME: grimsey_runtime::Release =
    view(JdkVersion::Jdk25, |method| Some(&JDK25.entry_for(method)?.special));

/// All that is special about the methods of a release's boot classes.
#[inline]
pub const fn methods(version: JdkVersion) -> &'static Table {
    match version {
        JdkVersion::Jdk17 => &JDK17,
        JdkVersion::Jdk21 => &JDK21,
        JdkVersion::Jdk25 => &JDK25,
    }
}

/// What goes in the runtime's hooks.
pub fn for_runtime(version: JdkVersion) -> &'static grimsey_runtime::Release {
    match version {
        JdkVersion::Jdk17 => &JDK17_FOR_RUNTIME,
        JdkVersion::Jdk21 => &JDK21_FOR_RUNTIME,
        JdkVersion::Jdk25 => &JDK25_FOR_RUNTIME,
    }
}

const fn view(
    version: JdkVersion,
    special_method: fn(&Method) -> Option<&'static SpecialMethod>,
) -> grimsey_runtime::Release {
    let release = Release::of(version);
    grimsey_runtime::Release {
        max_class_version: release.class_version,
        numbers_lambdas: matches!(version, JdkVersion::Jdk17),
        thread_status: &release.threads.status,
        class_fields: release.class_fields,
        has_access_control: release.has_access_control,
        describes_missing_fields: release.describes_missing_fields,
        accessor_superclass: release.accessor_superclass,
        accessor_loader: release.accessor_loader,
        continuations: release.continuations,
        special_fields: release.special_fields,
        special_method,
        routines: methods(version).routines,
    }
}

/// Shortens the rows of `Unsafe`.
const fn access(access: Access, kind: Kind, order: MemoryOrder) -> Intrinsic {
    Intrinsic::Unsafe { access, kind, order }
}
