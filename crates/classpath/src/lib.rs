//! Internal to grimsey: finds the files that a program runs from.
//!
//! That is the JDK, its module image, the class path and JAR manifests. Most of it
//! happens before a program's first instruction, so files are mapped rather than read, nothing is
//! indexed ahead of use, and no process is started. This crate knows nothing of a running VM.

mod archive;
mod bundle;
mod class_path;
mod error;
mod image;
mod inflated;
mod jar;
mod jdk;
mod manifest;
mod mapping;
mod release;
mod shared_strings;
mod survey;

pub use class_path::{ClassPath, DexImage, Element, PassedOver, expand_wildcards, is_for_wildcard};
pub use error::Error;
pub use image::Image;
pub use inflated::InflatedStore;
pub use jar::{Jar, Listing};
pub use jdk::{Jdk, RELEASES, STAND_IN_KEY};
pub use manifest::Manifest;
pub use mapping::{release_later, release_mapped_pages, rewritten_file};
pub use release::Release;
pub use survey::suggestion;
