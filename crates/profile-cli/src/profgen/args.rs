//! profgen's command line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{ArgAction, Args, Parser};
use grimsey_profile::{App, Version};

/// Short options of more than one letter, which clap does not have.
const LONG_SHORTS: [(&str, &str); 3] =
    [("-om", "--output-meta"), ("-pf", "--profile-format"), ("-odm", "--output-dex-metadata")];

const FORMATS: [(&str, Version); 5] = [
    ("V0_1_5_S", Version::V015),
    ("V0_1_0_P", Version::V010),
    ("V0_0_9_OMR1", Version::V009),
    ("V0_0_5_O", Version::V005),
    ("V0_0_1_N", Version::V001),
];

/// Stands in for Android's profgen.
#[derive(Parser)]
#[command(name = "profgen", rename_all = "camelCase")]
pub enum Verb {
    /// Turn rules into a binary profile
    #[command(rename_all = "kebab-case")]
    Bin {
        /// The rule file
        rules: PathBuf,
        #[command(flatten)]
        app: AppArgs,
        /// Where to write the profile
        #[arg(short, long)]
        output: PathBuf,
        /// Where to write its .profm (also -om)
        #[arg(long)]
        output_meta: Option<PathBuf>,
        #[command(flatten)]
        format: Format,
    },
    /// Report the lines of a rule file that cannot be read
    Validate {
        /// The rule file
        rules: PathBuf,
    },
    /// Print the classes and methods that rules match
    Print {
        /// The rule file
        #[arg(short, long)]
        profile: PathBuf,
        #[command(flatten)]
        app: AppArgs,
    },
    /// Turn a binary profile into rules
    DumpProfile {
        /// The binary profile
        #[arg(short, long)]
        profile: PathBuf,
        #[command(flatten)]
        app: AppArgs,
        /// Where to write the rules
        #[arg(short, long)]
        output: PathBuf,
        /// Fail if the APK lacks one of the profile's DEX files
        #[arg(short, long, action = ArgAction::Set, num_args = 0..=1, default_value = "true", default_missing_value = "true")]
        strict: bool,
    },
    /// Turn an APK's baseline profile into a .dm file
    #[command(rename_all = "kebab-case", name = "extractProfile")]
    ExtractProfile {
        /// The APK
        #[arg(short, long)]
        apk: PathBuf,
        /// Where to write the .dm file (also -odm)
        #[arg(long)]
        output_dex_metadata: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Replace wildcard rules by what they match
    ExpandWildcards {
        /// JAR files, or class files as FOLDER:path/Name.class
        #[arg(required = true)]
        programs: Vec<String>,
        /// The rule file
        #[arg(short, long)]
        profile: PathBuf,
        /// Where to write the rules
        #[arg(short, long)]
        output: PathBuf,
    },
}

impl Verb {
    pub fn from_args(args: &[OsString]) -> Self {
        let spell_out =
            |arg: &OsString| LONG_SHORTS.iter().find(|pair| arg == pair.0).map_or(arg.clone(), |pair| pair.1.into());
        Self::parse_from([OsString::from("profgen")].into_iter().chain(args.iter().map(spell_out)))
    }
}

#[derive(Args)]
pub struct AppArgs {
    /// The APK, or any zip of DEX files
    #[arg(short, long)]
    pub apk: PathBuf,
    /// The R8 mapping that made it
    #[arg(short, long)]
    map: Option<PathBuf>,
}

impl AppArgs {
    pub fn open(&self) -> Result<App> {
        let mut app = App::open(&self.apk)?;
        ensure!(!app.dex_files().is_empty(), "{}: there is no classes.dex in it", self.apk.display());
        app.adopt_mapping(&self.apk, self.map.as_deref())?;
        Ok(app)
    }
}

#[derive(Args)]
pub struct Format {
    /// V0_1_5_S, V0_1_0_P, V0_0_9_OMR1, V0_0_5_O or V0_0_1_N (also -pf)
    #[arg(long = "profile-format", value_name = "FORMAT", default_value = "V0_1_0_P", value_parser = format)]
    pub version: Version,
}

fn format(name: &str) -> Result<Version, String> {
    let known = FORMATS.iter().find(|format| format.0.eq_ignore_ascii_case(name));
    known.map(|format| format.1).ok_or_else(|| format!("expected one of {}", FORMATS.map(|format| format.0).join(", ")))
}
