//! What all saved code depends on, whichever classes it names.

use std::fs::File;
use std::io::Read;

use grimsey_classpath::Jdk;
use grimsey_runtime::Options;
use grimsey_wire::wire_structs;
use xxhash_rust::xxh3::xxh3_64;

use super::x86_64;

pub const MODULES_PREFIX: &str = "modules-";

#[derive(Clone, PartialEq)]
pub struct Setup {
    build: String,
    /// Its classes are covered by their fingerprints. This only keeps two JDKs from replacing each other's entries.
    jdk: String,
    processor: String,
    options: String,
}

wire_structs! { Setup { build, jdk, processor, options } }

impl Setup {
    /// `None` if this build cannot be told from others.
    pub fn new(jdk: &Jdk, options: &Options) -> Option<Setup> {
        let chosen = [(options.eager, "--eager"), (options.deopt_stress.is_some(), "--deopt-stress")];
        Some(Setup {
            build: format!("{:016x}", build()?),
            jdk: jdk.version().to_owned(),
            processor: x86_64::features(options.is_portable),
            options: chosen.iter().filter(|option| option.0).map(|option| option.1).collect::<Vec<_>>().join(" "),
        })
    }

    pub fn hash(&self) -> u64 {
        xxh3_64([&*self.build, &self.jdk, &self.processor, &self.options].join("\n").as_bytes())
    }

    pub fn processor_hash(&self) -> u64 {
        xxh3_64(self.processor.as_bytes())
    }

    /// Whether all but the machine code of an entry for `other` is of use.
    pub fn can_use(&self, other: &Setup) -> bool {
        (&self.build, &self.jdk, &self.options) == (&other.build, &other.jdk, &other.options)
    }

    /// Of the entry with the JDK's modules, which has no machine code.
    pub fn modules_name(&self) -> String {
        format!("{MODULES_PREFIX}{:016x}", xxh3_64([&*self.build, &self.jdk].join("\n").as_bytes()))
    }

    /// How the setup of an entry differs from this one.
    pub fn difference_of(&self, other: &Setup) -> String {
        match other {
            _ if other.build != self.build => "another build of grimsey".to_owned(),
            _ if other.jdk != self.jdk => format!("JDK {}, and this is {}", other.jdk, self.jdk),
            _ if other.processor != self.processor => {
                format!(
                    "other processor features, or another --cpu: it had {}, and this has {}",
                    other.processor, self.processor
                )
            }
            _ if other.options.is_empty() => format!("runs without {}", self.options),
            _ => format!("runs with only {}", other.options),
        }
    }
}

#[cfg(test)]
impl Setup {
    pub fn of_build(build: &str) -> Setup {
        Setup { build: build.to_owned(), jdk: "17".to_owned(), processor: String::new(), options: String::new() }
    }

    pub fn on_processor(self, processor: &str) -> Setup {
        Setup { processor: processor.to_owned(), ..self }
    }
}

/// A hash of the id that the linker has derived from the executable's content, or else of all that content.
fn build() -> Option<u64> {
    /// The end of an ELF note's header: its type, `NT_GNU_BUILD_ID`, and its owner. The id's length comes before.
    const NOTE: &[u8] = b"\x03\0\0\0GNU\0";
    let (mut file, mut bytes) = (File::open(grimsey_os::own_file()).ok()?, vec![0; 4096]);
    file.read_exact(&mut bytes).ok()?;
    let id = bytes.windows(4 + NOTE.len()).position(|window| window.ends_with(NOTE)).and_then(|at| {
        let (length, rest) = bytes[at..].split_first_chunk()?;
        rest[NOTE.len()..].get(..u32::from_le_bytes(*length) as usize).filter(|id| id.len() >= size_of::<u64>())
    });
    if let Some(id) = id {
        return Some(xxh3_64(id));
    }
    file.read_to_end(&mut bytes).ok()?;
    Some(xxh3_64(&bytes))
}
