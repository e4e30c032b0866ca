//! `--create-profile-from`.

use std::path::Path;

use anyhow::{Context, Result};
use grimsey_profile::{Builder, Dialect, Rule, Version, files};

use super::inputs::Apks;
use super::options::{Options, OutputType};
use super::{FAILED, Outcome, exit, usage, warn};

/// What a failed internal check makes profman exit with, as when the result is too large to save.
const ABORTED: u8 = 1;

pub(super) fn from_rules(options: &Options, path: &Path) -> Outcome {
    options.require_apks_with_locations()?;
    let reference = options.require_reference()?;
    if !options.profiles.is_empty() {
        return usage("--create-profile-from writes the reference profile and takes no --profile-file");
    }
    let bytes = match files::read(path) {
        Ok(bytes) => bytes,
        Err(error) => {
            warn(error);
            Vec::new()
        }
    };
    let text = String::from_utf8_lossy(&bytes);
    let apks = Apks::open_or_warn(options)?;
    let rules = RuleFile { path, text: &text };
    let output = match options.output_type {
        OutputType::Bprof => method_list(&rules, &apks),
        kind => profile(&rules, &apks, options.release.version(kind == OutputType::Boot)),
    };
    reference.replace(&output.map_err(exit(ABORTED))?).map_err(exit(FAILED))?;
    Ok(0)
}

struct RuleFile<'a> {
    path: &'a Path,
    text: &'a str,
}

impl RuleFile<'_> {
    /// Hands each rule to `add`. As in profman, a line that is no good is reported and dropped, and a CR spoils it.
    fn each(&self, mut add: impl FnMut(&Rule) -> Result<()>) {
        for (number, line) in (1..).zip(self.text.split('\n')) {
            match Rule::parse(line, number, Dialect::Profman) {
                Ok(None) => {}
                Ok(Some(rule)) => {
                    if let Err(error) = add(&rule) {
                        warn(format_args!("{}:{number}: {error}: {line}", self.path.display()));
                    }
                }
                Err(error) => warn(error.in_file(self.path.display())),
            }
        }
    }
}

fn profile(rules: &RuleFile<'_>, apks: &Apks, version: Version) -> Result<Vec<u8>> {
    let mut builder = Builder::with_keys(&apks.app, version, |dex, _| apks.key(dex).to_owned());
    if version.is_boot() {
        builder.add_all_dex_files()?;
    }
    rules.each(|rule| Ok(builder.add_exact(rule)?));
    Ok(builder.finish()?.0.to_bytes()?)
}

/// The `bprof` format: DEX locations, then methods in the order of the rules.
fn method_list(rules: &RuleFile<'_>, apks: &Apks) -> Result<Vec<u8>> {
    let (mut listed, mut methods) = (Vec::new(), Vec::new());
    rules.each(|rule| {
        let is_plain = rule.flags.is_empty() && rule.calls.is_empty() && rule.annotation.is_none();
        let (true, Some(name)) = (is_plain, rule.method.as_deref()) else {
            anyhow::bail!("expected a method without flags")
        };
        let (dex, _) = apks.app.find_class(&rule.class).context("no DEX file defines the class")?;
        let method =
            apks.app.dex_files()[dex].find_method(&rule.class, name).context("the class has no such method")?;
        let position = listed.iter().position(|&known| known == dex).unwrap_or_else(|| {
            listed.push(dex);
            listed.len() - 1
        });
        methods.extend([position as u32, method.into()].into_iter().flat_map(u32::to_le_bytes));
        Ok(())
    });
    let mut out = Vec::new();
    for location in listed.into_iter().map(|dex| &apks.locations[dex]) {
        out.push(u8::try_from(location.len()).with_context(|| format!("{location} is longer than 255 bytes"))?);
        out.extend(location.as_bytes());
    }
    out.push(0);
    out.extend(methods);
    Ok(out)
}
