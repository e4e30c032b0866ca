//! Stands in for `libjvm.so`, which the JDK's libraries name and bind to as they load.
//!
//! Exporting its functions from the executable would need linker arguments, which reach neither tests nor embedders.
//! So a library of absolute symbols is written at start-up, and loaded from memory.

mod borrowed_exports;
mod elf;
mod services;

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::Ordering::Release;

use grimsey_runtime::errors;

use crate::libraries::{LIBJAVA, try_open};
use crate::x86_64::Returned;

const VERSION: &str = "SUNWprivate_1.1";

/// The rest of what JDK 17's `libjvm.so` exports. Most are called only by natives that Rust code replaces.
const UNIMPLEMENTED: &str = "\
    JVM_AddModuleExports JVM_AddModuleExportsToAll JVM_AddModuleExportsToAllUnnamed JVM_AddReadsModule \
    JVM_AreNestMates JVM_ArrayCopy JVM_AssertionStatusDirectives JVM_BeforeHalt JVM_CallStackWalk JVM_Clone \
    JVM_ConstantPoolGetClassAt JVM_ConstantPoolGetClassAtIfLoaded JVM_ConstantPoolGetClassRefIndexAt \
    JVM_ConstantPoolGetDoubleAt JVM_ConstantPoolGetFieldAt JVM_ConstantPoolGetFieldAtIfLoaded \
    JVM_ConstantPoolGetFloatAt JVM_ConstantPoolGetIntAt JVM_ConstantPoolGetLongAt \
    JVM_ConstantPoolGetMemberRefInfoAt JVM_ConstantPoolGetMethodAt JVM_ConstantPoolGetMethodAtIfLoaded \
    JVM_ConstantPoolGetNameAndTypeRefIndexAt JVM_ConstantPoolGetNameAndTypeRefInfoAt JVM_ConstantPoolGetSize \
    JVM_ConstantPoolGetStringAt JVM_ConstantPoolGetTagAt JVM_ConstantPoolGetUTF8At JVM_CurrentThread \
    JVM_DefineArchivedModules JVM_DefineClass JVM_DefineClassWithSource JVM_DefineModule JVM_DesiredAssertionStatus \
    JVM_DumpAllStacks JVM_DumpClassListToFile JVM_DumpDynamicArchive JVM_DumpThreads JVM_FillInStackTrace \
    JVM_FindClassFromBootLoader JVM_FindClassFromCaller JVM_FindClassFromClass JVM_FindLoadedClass \
    JVM_FindPrimitiveClass JVM_FindSignal JVM_FreeMemory JVM_GC JVM_GetAllThreads \
    JVM_GetAndClearReferencePendingList JVM_GetArrayElement JVM_GetArrayLength JVM_GetCPClassNameUTF \
    JVM_GetCPFieldClassNameUTF JVM_GetCPFieldModifiers JVM_GetCPFieldNameUTF JVM_GetCPFieldSignatureUTF \
    JVM_GetCPMethodClassNameUTF JVM_GetCPMethodModifiers JVM_GetCPMethodNameUTF JVM_GetCPMethodSignatureUTF \
    JVM_GetCallerClass JVM_GetClassAccessFlags JVM_GetClassAnnotations JVM_GetClassCPEntriesCount \
    JVM_GetClassCPTypes JVM_GetClassConstantPool JVM_GetClassContext JVM_GetClassDeclaredConstructors \
    JVM_GetClassDeclaredFields JVM_GetClassDeclaredMethods JVM_GetClassFieldsCount JVM_GetClassInterfaces \
    JVM_GetClassMethodsCount JVM_GetClassModifiers JVM_GetClassNameUTF JVM_GetClassSignature JVM_GetClassSigners \
    JVM_GetClassTypeAnnotations JVM_GetDeclaredClasses JVM_GetDeclaringClass JVM_GetEnclosingMethodInfo \
    JVM_GetExtendedNPEMessage JVM_GetFieldIxModifiers JVM_GetFieldTypeAnnotations \
    JVM_GetInheritedAccessControlContext JVM_GetMethodIxArgsSize JVM_GetMethodIxByteCode \
    JVM_GetMethodIxByteCodeLength JVM_GetMethodIxExceptionIndexes JVM_GetMethodIxExceptionTableEntry \
    JVM_GetMethodIxExceptionTableLength JVM_GetMethodIxExceptionsCount JVM_GetMethodIxLocalsCount \
    JVM_GetMethodIxMaxStack JVM_GetMethodIxModifiers JVM_GetMethodIxNameUTF JVM_GetMethodIxSignatureUTF \
    JVM_GetMethodParameters JVM_GetMethodTypeAnnotations JVM_GetNanoTimeAdjustment JVM_GetNestHost \
    JVM_GetNestMembers JVM_GetPermittedSubclasses JVM_GetPrimitiveArrayElement JVM_GetProperties \
    JVM_GetProtectionDomain JVM_GetRandomSeedForDumping JVM_GetRecordComponents JVM_GetSimpleBinaryName \
    JVM_GetStackAccessControlContext JVM_GetSystemPackage JVM_GetSystemPackages JVM_GetVmArguments JVM_Halt \
    JVM_HasReferencePendingList JVM_HoldsLock JVM_IHashCode JVM_InitAgentProperties JVM_InitClassName \
    JVM_InitStackTraceElement JVM_InitStackTraceElementArray JVM_InitializeFromArchive JVM_InternString \
    JVM_Interrupt JVM_InvokeMethod JVM_IsArrayClass JVM_IsCDSDumpingEnabled JVM_IsConstructorIx \
    JVM_IsDumpingClassList JVM_IsHiddenClass JVM_IsInterface JVM_IsPrimitiveClass JVM_IsRecord \
    JVM_IsSameClassPackage JVM_IsSharingEnabled JVM_IsThreadAlive JVM_IsVMGeneratedMethodIx \
    JVM_LatestUserDefinedLoader \
    JVM_LogLambdaFormInvoker JVM_LookupDefineClass JVM_LookupLambdaProxyClassFromArchive JVM_MaxMemory \
    JVM_MaxObjectInspectionAge JVM_MonitorNotify JVM_MonitorNotifyAll JVM_MonitorWait JVM_MoreStackWalk \
    JVM_NewArray JVM_NewInstanceFromConstructor JVM_NewMultiArray JVM_PhantomReferenceRefersTo JVM_RaiseSignal \
    JVM_ReferenceClear JVM_ReferenceRefersTo JVM_RegisterLambdaProxyClassForArchiving JVM_RegisterSignal \
    JVM_ReleaseUTF JVM_ResumeThread JVM_SetArrayElement JVM_SetBootLoaderUnnamedModule JVM_SetClassSigners \
    JVM_SetNativeThreadName JVM_SetPrimitiveArrayElement JVM_SetThreadPriority JVM_Sleep JVM_StartThread \
    JVM_StopThread JVM_SuspendThread JVM_TotalMemory JVM_WaitForReferencePendingList JVM_Yield \
    JVM_handle_linux_signal \
    JNI_GetDefaultJavaVMInitArgs";

/// What the libraries of another update or vendor have turned out to import. Their stubs are numbered from the last.
static FURTHER: parking_lot::Mutex<Vec<String>> = parking_lot::Mutex::new(Vec::new());

/// Loads the stand-in, and then the JDK's `libjava.so`.
pub fn start(java_home: &Path) -> Result<(), String> {
    let stubs = UNIMPLEMENTED.split_ascii_whitespace().zip((0..=u8::MAX).map(unimplemented_stub));
    let symbols: Vec<_> = services::exports().into_iter().chain(stubs).collect();
    if let Err(error) = open_image(&elf::library("libjvm.so", VERSION, &symbols)) {
        let hint = if error.kind() == io::ErrorKind::FileTooLarge { " for ulimit -f" } else { "" };
        borrow_exports(java_home, &symbols)
            .map_err(|second| format!("cannot load the stand-in for libjvm.so: {error}{hint}; {second}"))?;
    }
    let path = java_home.join("lib/libjava.so");
    let libjava = open(path.as_os_str().as_bytes(), libc::RTLD_LOCAL)
        .map_err(|error| format!("cannot load the JDK's native library: {error}"))?;
    LIBJAVA.store(libjava, Release);
    Ok(())
}

fn borrow_exports(java_home: &Path, symbols: &[(&str, usize)]) -> Result<(), String> {
    let library = try_open(java_home.join("lib/server/libjvm.so").as_os_str().as_bytes(), libc::RTLD_GLOBAL)?;
    let address_of = |name: &str| {
        let own = symbols.iter().find(|symbol| symbol.0 == name).map(|symbol| symbol.1);
        own.or_else(|| name.starts_with("JVM_").then(|| further_stub(name))?)
    };
    // SAFETY: it has just been opened, and the libraries that name it come later.
    unsafe { borrowed_exports::redirect(library, address_of) }.map_err(|error| error.to_string())
}

/// A stub for a function that no known `libjvm.so` has. `None` if it has one already, or no number is left.
fn further_stub(name: &str) -> Option<usize> {
    let mut further = FURTHER.lock();
    let number = usize::from(u8::MAX) - further.len();
    if further.iter().any(|known| known == name) || number < UNIMPLEMENTED.split_ascii_whitespace().count() {
        return None;
    }
    further.push(name.to_owned());
    Some(unimplemented_stub(number as u8))
}

fn open_image(image: &[u8]) -> io::Result<*mut c_void> {
    // SAFETY: the name ends in a zero.
    let descriptor = unsafe { libc::memfd_create(c"libjvm.so".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(image)?;
    // The loader knows the library by this path, so the number stays taken.
    try_open(format!("/proc/self/fd/{}", file.into_raw_fd()).as_bytes(), libc::RTLD_GLOBAL).map_err(io::Error::other)
}

/// Loads a library, or gives the dynamic loader's reason, which names the file.
pub fn open(path: &[u8], scope: c_int) -> Result<*mut c_void, String> {
    loop {
        match try_open(path, scope) {
            Err(cause) if supply_import(&cause) => {}
            outcome => return outcome,
        }
    }
}

/// Adds a stub for the `JVM_*` function that the dynamic loader's message names. Returns whether there is a new one.
fn supply_import(message: &str) -> bool {
    let mut words = message.rsplit([' ', ',', ':']);
    let Some(name) = words.find(|word| word.starts_with("JVM_") && !word.contains(['/', '.'])) else { return false };
    further_stub(name).is_some_and(|stub| open_image(&elf::library(name, VERSION, &[(name, stub)])).is_ok())
}

numbered_stubs!(unimplemented_stub, unimplemented);

extern "C" fn unimplemented(number: u32) -> Returned {
    let further = FURTHER.lock().get(usize::from(u8::MAX) - number as usize).cloned().unwrap_or_default();
    let name = UNIMPLEMENTED.split_ascii_whitespace().nth(number as usize).unwrap_or(&further);
    services::throw_in_caller(errors::UNSATISFIED_LINK, &format!("grimsey does not implement {name}"));
    Returned::new(0)
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn the_dynamic_loader_finds_absolute_symbols_by_version() {
        let stub = unimplemented_stub(200);
        let library = open_image(&elf::library("libtrial.so", "V_1", &[("first", 0x1234), ("second", stub)])).unwrap();
        // SAFETY: the library is open, and the names end in zeros.
        let find =
            |name: &CStr, version: &CStr| unsafe { libc::dlvsym(library, name.as_ptr(), version.as_ptr()) as usize };
        assert_eq!([find(c"first", c"V_1"), find(c"second", c"V_1"), find(c"first", c"V_2")], [0x1234, stub, 0]);
    }
}
