//! Method handles, call sites and dynamic constants.
//!
//! The JDK does most of this in Java: it compiles each method handle to a lambda form, a static method that calls
//! others through `invokeBasic` and `linkTo*`. The VM resolves member names, supplies those few linkers, and calls up
//! to link a site. Lambdas and string concatenation skip all that, for the sake of start-up.

mod call_site;
mod constant;
mod member_name;
mod polymorphic;
mod resolution;
mod spun;

pub use call_site::link_call_site;
pub use constant::make_constant;
use grimsey_runtime::{Handle, Implementation, KnownField, Method, errors};
pub use member_name::member_name_for;
pub use polymorphic::link_polymorphic;

use crate::bind::unsupported;

const NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

static SITE_TARGET: KnownField<Handle> = KnownField::new("java/lang/invoke/CallSite", "target");

/// The code of a native method of the boot class `class`, if it belongs to `java.lang.invoke`.
pub fn implement(class: &str, name: &str, _: &'static Method) -> Option<Implementation> {
    Some(match (class, name) {
        (NATIVES, "registerNatives" | "clearCallSiteContext") => native!(|_| Handle::NULL),
        // The JDK compares its constants with those that the VM names, and this one names none.
        (NATIVES, "getNamedCon") => native!(|_| 0),
        (NATIVES, "setCallSiteTargetNormal" | "setCallSiteTargetVolatile") => {
            native!(|t, site: Handle, target: Handle| {
                SITE_TARGET.set(t, site, target);
                std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
                Handle::NULL
            })
        }
        (NATIVES, "resolve") => native!(|t, name: Handle, caller: Handle, _: i32, is_speculative: bool| {
            resolution::resolve(t, name, caller, is_speculative)?
        }),
        // Nothing in the JDK calls the first, and the second only if the VM holds bootstrap arguments back.
        (NATIVES, "getMembers" | "copyOutBootstrapArguments") => unsupported(),
        (NATIVES, _) => member_name::implement(name)?,
        // No lambda class is archived.
        ("java/lang/invoke/LambdaProxyClassArchive", _) => native!(|_| Handle::NULL),
        ("java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle", _) => {
            let message = format!("{}.{name} cannot be invoked reflectively", class.rsplit('/').next()?);
            Implementation::Native(Box::new(move |t, _, _| Err(t.throw(errors::UNSUPPORTED_OPERATION, &message))))
        }
        _ => return None,
    })
}
