//! Internal to grimsey: finds the files that a program runs from.
//!
//! That is the JDK, its module image, the class path, JAR manifests and `@file` arguments. All of it
//! happens before a program's first instruction, so files are mapped rather than read, nothing is
//! indexed ahead of use, and no process is started. This crate knows nothing of a running VM.

mod archive;
pub mod argfile;
mod class_path;
mod error;
mod image;
mod jdk;
mod manifest;
mod mapping;

pub use class_path::{ClassPath, DexImage, Element};
pub use error::Error;
pub use image::Image;
pub use jdk::Jdk;
pub use manifest::Manifest;
