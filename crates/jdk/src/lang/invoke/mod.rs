//! Method handles, call sites and dynamic constants.
//!
//! The JDK does most of this in Java: it compiles each method handle to a lambda form, a static method that calls
//! others through `invokeBasic` and `linkTo*`. The VM resolves member names, supplies those few linkers, and calls up
//! to link a site. Lambdas and string concatenation skip all that, for the sake of start-up.

pub mod call_site;
mod constant;
pub mod member_name;
mod polymorphic;
pub mod resolution;
pub(crate) mod spun;

pub use call_site::link_call_site;
pub use constant::make_constant;

pub use polymorphic::link_polymorphic;
