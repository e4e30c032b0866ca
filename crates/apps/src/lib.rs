//! The code on the class path: loading its JARs and DEX files, the Android classes that it is supplied with, bundles,
//! and R8's mappings. [`App`] plugs all of it into the JDK.
//!
//! Internal to grimsey: this API changes without notice.

mod android;
mod app;
mod class_finder;
mod code_source;
mod dex_loaders;
mod dex_packages;
mod dex_path;
mod jar_entries;
mod jar_path;
mod mapping;
mod platform;
mod relay;
mod steering;
mod support;
mod synthetic;
mod zips;

pub use android::blocked::take_blocked_methods;
pub use android::{advice_for_class, store};
pub use app::{App, Sources, app};
pub use grimsey_support::Set as Support;
pub use mapping::Mapping;
pub use relay::{wrap, wrap_if};
pub use steering::{Given, Steering};
pub use support::call as call_support;
pub use synthetic::concrete_subtype;
