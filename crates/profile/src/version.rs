//! The binary versions, and what each can hold.

use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind, Flags};

/// A version of the `.prof` format. Each Android release reads only its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// Android 7: no flags, no inline caches, and classes by definition index.
    V001,
    /// Android 8.0: inline caches, but no flags.
    V005,
    /// Android 8.1.
    V009,
    /// Android 9 to 11, and the baseline profile inside any APK.
    V010,
    /// Android 11's boot image.
    V012,
    /// Android 12 and later.
    V015,
    /// The boot image of Android 12 and later.
    V016,
}

impl Version {
    /// Every version, oldest first.
    pub const ALL: &[Self] = &[Self::V001, Self::V005, Self::V009, Self::V010, Self::V012, Self::V015, Self::V016];

    /// The version that apps use on an Android release, such as `(8, 1)`. Releases before 7 have none.
    pub fn for_android(major: u32, minor: u32) -> Option<Self> {
        match (major, minor) {
            (..7, _) => None,
            (7, _) => Some(Self::V001),
            (8, 0) => Some(Self::V005),
            (8, _) => Some(Self::V009),
            (9..=11, _) => Some(Self::V010),
            _ => Some(Self::V015),
        }
    }

    /// The three digits in the file's header.
    pub fn digits(self) -> &'static str {
        match self {
            Self::V001 => "001",
            Self::V005 => "005",
            Self::V009 => "009",
            Self::V010 => "010",
            Self::V012 => "012",
            Self::V015 => "015",
            Self::V016 => "016",
        }
    }

    /// Whether this is a boot image's format, with its further flags.
    pub fn is_boot(self) -> bool {
        matches!(self, Self::V012 | Self::V016)
    }

    /// The most DEX files that one profile can list.
    pub fn max_dex_files(self) -> usize {
        match self {
            Self::V005 | Self::V009 | Self::V010 => 255,
            Self::V001 | Self::V012 => 65_535,
            Self::V015 | Self::V016 => 65_534,
        }
    }

    /// The largest inflated size that ART accepts, and so the largest that is written. Android 9 and 10 stop at
    /// 1,000,000 bytes, although they share version 010 with Android 11.
    pub fn max_size(self) -> usize {
        match self {
            Self::V001 | Self::V005 => self.max_read_size(),
            Self::V009 => 1_000_000,
            Self::V010 | Self::V015 => 1_500_000,
            Self::V012 | Self::V016 => 100_000_000,
        }
    }

    /// The largest inflated size that is read: above ART's limit, so that a profile it refuses can be examined.
    pub fn max_read_size(self) -> usize {
        if self.is_boot() { 100_000_000 } else { 16_000_000 }
    }

    /// The method flags that the version stores.
    pub fn flags(self) -> Flags {
        match self {
            Self::V001 | Self::V005 => Flags::HOT,
            Self::V012 | Self::V016 => Flags::from_bits(u16::MAX),
            _ => Flags::HOT | Flags::STARTUP | Flags::POST_STARTUP,
        }
    }

    /// What stands between an APK's name and a DEX file's name in a key.
    pub fn key_separator(self) -> char {
        if self <= Self::V005 { ':' } else { '!' }
    }

    pub(crate) fn max_key_len(self) -> usize {
        if self.has_sections() { 1024 } else { 4095 }
    }

    pub(crate) fn has_sections(self) -> bool {
        self >= Self::V015
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.digits())
    }
}

impl FromStr for Version {
    type Err = Error;

    fn from_str(digits: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|version| version.digits() == digits).ok_or_else(|| {
            let known: Vec<_> = Self::ALL.iter().map(|version| version.digits()).collect();
            Error::new(ErrorKind::Version, format!("unknown profile version {digits:?} (known: {})", known.join(", ")))
        })
    }
}
