//! What `AccessController` expects the VM to fill in. JDK 21 has the same; JDK 25 has no security manager.

use grimsey_runtime::{Handle, KnownClass, KnownField};

const CONTEXT_NAME: &str = "java/security/AccessControlContext";
/// The method at which a walk of the stack ends.
pub const EXECUTE_PRIVILEGED: &[u8] = b"executePrivileged";

pub static CONTEXT: KnownClass = KnownClass::new(CONTEXT_NAME);
pub static DOMAINS: KnownField<Handle> = KnownField::new(CONTEXT_NAME, "context");
pub static PRIVILEGED_CONTEXT: KnownField<Handle> = KnownField::new(CONTEXT_NAME, "privilegedContext");
pub static IS_PRIVILEGED: KnownField<u8> = KnownField::new(CONTEXT_NAME, "isPrivileged");
pub static IS_AUTHORIZED: KnownField<u8> = KnownField::new(CONTEXT_NAME, "isAuthorized");
/// The arguments of a thread's innermost `executePrivileged`.
pub static CURRENT_CONTEXT: KnownField<Handle> = KnownField::new("java/lang/Thread", "vm.privilegedContext");
pub static CURRENT_CALLER: KnownField<Handle> = KnownField::new("java/lang/Thread", "vm.privilegedCaller");
pub static INHERITED: KnownField<Handle> = KnownField::new("java/lang/Thread", "inheritedAccessControlContext");
