//! JDK 25.

#[macro_use]
mod methods;
#[macro_use]
pub mod virtual_threads;

mod exports;
pub mod management;

use grimsey_runtime::{ClassFields, Handle, KnownField, KnownMethod, Method, Result, Thread};

use super::{Archive, InstanceMain, Launcher, Loaders, Release, StackWalks, common, jdk17, jdk21};

/// The system property that has the JDK write each proxy's class to a file.
pub const SAVES_PROXIES: &str = "jdk.proxy.ProxyGenerator.saveGeneratedFiles";

/// A frame's class, or its `ResolvedMethodName`.
pub static FRAME_SUBJECT: KnownField<Handle> = KnownField::new("java/lang/ClassFrameInfo", "classOrMemberName");
pub static FRAME_FLAGS: KnownField<u32> = KnownField::new("java/lang/ClassFrameInfo", "flags");
pub static FRAME_NAME: KnownField<Handle> = KnownField::new("java/lang/StackFrameInfo", "name");
pub static FRAME_TYPE: KnownField<Handle> = KnownField::new("java/lang/StackFrameInfo", "type");

pub static RELEASE: Release = Release {
    number: "25",
    class_version: 69,
    jni_version: 0x18_0000,
    unimplemented_exports: &[jdk17::exports::UNIMPLEMENTED, jdk21::exports::UNIMPLEMENTED, exports::UNIMPLEMENTED],
    unlinked: &[jdk17::exports::UNLINKED, jdk21::exports::UNLINKED, exports::UNLINKED],
    launcher: Launcher {
        of_source: "com.sun.tools.javac.launcher.SourceLauncher",
        instance_main: InstanceMain::Allowed,
        enable_native_access: Some(&ENABLE_NATIVE_ACCESS),
    },
    boot: &jdk21::BOOT,
    archive: Archive { prepare: archive_boot_layer, ..common::boot::archive() },
    threads: jdk21::threads(),
    loaders: Loaders { find_native, find_resource, jar_resource: common::loaders::JAR_RESOURCE },
    continuations: Some(&virtual_threads::CONTINUATIONS),
    describes_missing_fields: true,
    has_access_control: false,
    class_fields: Some(&CLASS_FIELDS),
    accessor_superclass: None,
    accessor_loader: None,
    special_fields: jdk21::foreign::SPECIAL_FIELDS,
    overridden: jdk21::accessors::OVERRIDDEN,
    substituted: &[(jdk21::byte_array::CLASS, jdk21::byte_array::substitute)],
    stack_walks: StackWalks::ByResolvedMethod,
    link_call_site: jdk21::link_call_site,
    link_constant: jdk21::link_constant,
    new_direct_buffer: jdk21::new_direct_buffer,
};

static ENABLE_NATIVE_ACCESS: KnownMethod =
    KnownMethod::new("jdk/internal/module/Modules", "addEnableNativeAccessToAllUnnamed", "()V");

static CLASS_FIELDS: ClassFields = ClassFields {
    flags: KnownField::new("java/lang/Class", "modifiers"),
    is_primitive: KnownField::new("java/lang/Class", "primitive"),
};

/// This release does so by itself only while HotSpot writes an archive.
fn archive_boot_layer(t: &mut Thread) -> Result<()> {
    static BOOT: KnownMethod = KnownMethod::new("java/lang/ModuleLayer", "boot", "()Ljava/lang/ModuleLayer;");
    static ARCHIVE: KnownMethod =
        KnownMethod::new("jdk/internal/module/ArchivedBootLayer", "archive", "(Ljava/lang/ModuleLayer;)V");
    let layer = BOOT.call(t, &[])?;
    ARCHIVE.call(t, &[layer])?;
    common::boot::archive_modules(t)
}

/// The JDK also warns if the method's module has no leave to use native code.
fn find_native(t: &mut Thread, method: &Method, symbol: Handle) -> Result<i64> {
    static FIND: KnownMethod = KnownMethod::new(
        "java/lang/ClassLoader",
        "findNative",
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
    );
    let (class, name) = (method.class, t.new_string_mutf8(method.name)?);
    Ok(FIND.call(t, &[class.loader.handle().into(), class.into(), symbol.into(), name.into()])?.long())
}

fn find_resource(t: &mut Thread, path: Handle, name: Handle) -> Result<Handle> {
    static FIND: KnownMethod = KnownMethod::new(
        "jdk/internal/loader/URLClassPath",
        "getResource",
        "(Ljava/lang/String;)Ljdk/internal/loader/Resource;",
    );
    Ok(FIND.call(t, &[path.into(), name.into()])?.handle())
}
