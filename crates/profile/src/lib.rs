//! Reads, writes, merges and converts Android's ART profiles. It needs no JDK and no VM.
//!
//! | To | Use |
//! |---|---|
//! | Read a `.prof`, `.profm` or `.dm` file, or the profile in an APK or app bundle | [`Artifact`] |
//! | Record, inspect, merge, convert and write a profile | [`Profile`], [`Tally`] |
//! | Read and write rules, in profman's and profgen's dialects | [`Rule`], [`RuleSet`] |
//! | Turn rules into a profile, or move one to a new build | [`App`], [`Mapping`], [`Builder`] |
//! | Turn a profile's indexes into names | [`Names`] |
//! | Take a stack trace back through a mapping | [`Retracer`] |
//!
//! ```
//! use grimsey_profile::{DexId, Flags, InlineCache, Profile, TypeRef, Version};
//!
//! let mut run = Profile::new(Version::V015);
//! let dex = run.add_dex_file(DexId::new("base.apk", 0xa585_5e58).with_sizes(28, 14))?;
//! run.add_method(dex, 9, Flags::HOT | Flags::STARTUP)?;
//! let receivers = [TypeRef::Id { dex, index: 5 }, run.add_extra_descriptor("Lshop/Star;")?];
//! run.add_inline_cache(dex, 9, 0, InlineCache::from_iter(receivers))?;
//!
//! let mut all = Profile::new(Version::V015);
//! all.merge(&Profile::from_bytes(&run.to_bytes()?)?)?;
//! assert_eq!(all, run);
//!
//! let (_, losses) = all.convert(Version::V010, None)?;
//! assert_eq!(losses.to_string(), "the receivers of 1 call site");
//! # Ok::<(), grimsey_profile::Error>(())
//! ```
//!
//! Bad input is an [`Error`], never a panic. No size field decides an allocation, and inflation stops at
//! [`Version::max_read_size`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod app;
mod artifact;
mod binary;
mod builder;
mod convert;
pub mod descriptor;
mod dex_profile;
mod draft;
mod error;
pub mod files;
mod flags;
mod index_set;
mod inline_cache;
mod merge;
mod metadata;
mod names;
mod profile;
mod remap;
mod rewriting;
mod source_rules;
mod tally;
mod text;
mod version;

pub use app::{App, AppDex, Call, ClassDef, Keys, Marker, Match};
pub use artifact::{Artifact, Container, Part};
pub use builder::Builder;
pub use convert::Losses;
pub use dex_profile::{DexId, DexProfile};
pub use error::{Error, ErrorKind, Place, Result};
pub use flags::Flags;
pub use inline_cache::{InlineCache, Receivers, TypeRef};
pub use metadata::{Metadata, MetadataEntry, MetadataVersion};
pub use names::Names;
pub use profile::Profile;
pub use remap::{Loss, LossReason};
pub use tally::Tally;
pub use text::{CallGroup, Dialect, Direction, Frame, Mapping, Retraced, Retracer, Rule, RuleSet, Seen};
pub use version::Version;
