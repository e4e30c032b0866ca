//! Which versions of class file a release of Java takes.

use super::opcode::MAGIC;
use super::since;

const OLDEST_MAJOR: u16 = 45;
/// The minor version of a file that uses the preview features of its release.
const PREVIEW: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// `None` if the bytes do not start as a class file does.
    pub fn of(file: &[u8]) -> Option<Version> {
        let &[a, b, c, d] = file.strip_prefix(&MAGIC.to_be_bytes())?.first_chunk()?;
        Some(Version { minor: u16::from_be_bytes([a, b]), major: u16::from_be_bytes([c, d]) })
    }

    /// What the compiler of a release of Java, such as 21, writes.
    pub fn of_release(release: u16) -> Version {
        Version { major: release + (OLDEST_MAJOR - 1), minor: 0 }
    }

    /// The one that a [`refusal`](Version::refusal) names.
    pub fn in_refusal(text: &str) -> Option<Version> {
        let (major, minor) = text.rsplit_once("(class file version ")?.1.split_once(')')?.0.split_once('.')?;
        Some(Version { major: major.parse().ok()?, minor: minor.parse().ok()? })
    }

    pub fn uses_preview(self) -> bool {
        self.major >= since::JAVA_12 && self.minor == PREVIEW
    }

    /// Whether a JDK whose own files have the major version `newest` takes this one.
    pub fn is_accepted(self, newest: u16, allows_preview: bool) -> bool {
        if self.uses_preview() {
            return self.major == newest && allows_preview;
        }
        (OLDEST_MAJOR..=newest).contains(&self.major) && (self.major < since::JAVA_12 || self.minor == 0)
    }

    /// Whether some release that this reader knows takes it.
    pub(super) fn is_known(self) -> bool {
        self.is_accepted(self.major.min(since::JAVA_25), true)
    }

    /// Why such a JDK does not take the class `name`, in HotSpot's words.
    pub fn refusal(self, name: &str, newest: u16) -> String {
        let Version { major, minor } = self;
        let version = format!("(class file version {major}.{minor})");
        if major < OLDEST_MAJOR {
            format!("{name} {version} was compiled with an invalid major version")
        } else if major > newest {
            format!(
                "{name} has been compiled by a more recent version of the Java Runtime {version}, \
                 this version of the Java Runtime only recognizes class file versions up to {newest}.0"
            )
        } else if !self.uses_preview() {
            format!("{name} {version} was compiled with an invalid non-zero minor version")
        } else if major < newest {
            format!(
                "{name} {version} was compiled with preview features that are unsupported. This version of the \
                 Java Runtime only recognizes preview features for class file version {newest}.{PREVIEW}"
            )
        } else {
            format!("Preview features are not enabled for {name} {version}. Try running with '--enable-preview'")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jdk_takes_files_up_to_its_own_and_only_its_own_previews() {
        for (major, minor, allows_preview, refusal) in [
            (45, 3, false, None),
            (55, PREVIEW, false, None),
            (65, 0, false, None),
            (65, PREVIEW, true, None),
            (44, 0, false, Some("invalid major")),
            (66, 0, true, Some("up to 65.0")),
            (69, PREVIEW, true, Some("up to 65.0")),
            (61, 1, true, Some("invalid non-zero minor")),
            (61, PREVIEW, true, Some("preview features for class file version 65.65535")),
            (65, PREVIEW, false, Some("--enable-preview")),
        ] {
            let version = Version { major, minor };
            assert_eq!(version.is_accepted(65, allows_preview), refusal.is_none(), "{version:?}");
            assert_eq!(Version::in_refusal(&version.refusal("A", 65)), Some(version));
            assert!(refusal.is_none_or(|part| version.refusal("A", 65).contains(part)), "{version:?}");
        }
    }
}
