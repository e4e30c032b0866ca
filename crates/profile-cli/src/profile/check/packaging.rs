//! Whether Android will find, accept and use a packaged profile.

use std::path::Path;

use anyhow::Result;
use grimsey_profile::{App, Artifact, Container, Keys, Metadata, MetadataVersion, Profile, Version};

use super::report::Findings;
use crate::profile::input::{metadata_of, strangers};

impl Findings {
    fn judge(&mut self, fact: &str, problems: impl IntoIterator<Item = String>) {
        let before = self.problems.len();
        self.problems.extend(problems);
        if self.problems.len() == before {
            self.passed.push(fact.to_owned());
        }
    }
}

pub fn check(artifact: &Artifact, path: &Path, app: &App, findings: &mut Findings) -> Result<()> {
    let is_app = matches!(artifact.container, Container::Apk | Container::Bundle);
    let entry = artifact.container.profile_entry().unwrap_or("the profile");
    let mut parts = vec![(entry.to_owned(), artifact.profile.as_ref().map(|part| part.deflated))];
    if is_app {
        parts.push((format!("{entry}m"), artifact.metadata.as_ref().map(|part| part.deflated)));
    }
    for (name, deflated) in parts {
        let must_be_stored = artifact.container == Container::Apk;
        let problem = match deflated {
            None => Some(format!("{name} is missing")),
            Some(true) if must_be_stored => {
                Some(format!("{name} is compressed; the installer can open it only if it is stored"))
            }
            Some(_) => None,
        };
        findings.judge(&format!("{name} is present{}", if must_be_stored { " and stored" } else { "" }), problem);
    }
    let Some(profile) = artifact.profile.as_ref().map(|part| &part.content) else { return Ok(()) };

    let (version, size) = (profile.version(), artifact.inflated_size);
    let faults = [
        profile.is_empty().then(|| "the profile is empty".to_owned()),
        (is_app && version != Version::V010)
            .then(|| format!("the profile has version {version}; the installer reads only 010")),
        (size > version.max_size())
            .then(|| format!("the profile inflates to {size} bytes; Android reads {}", version.max_size())),
    ];
    findings.judge(
        &format!("the profile has version {version}, is not empty, and is within Android's size limit"),
        faults.into_iter().flatten(),
    );
    findings.judge("every checksum matches a DEX file", strangers(profile, app));
    if artifact.container == Container::Apk {
        findings.judge("every key names the DEX file that has its checksum", wrong_keys(profile, app));
    }
    if is_app {
        findings.problems.extend(device_keys(profile));
    }
    if let Some(metadata) = metadata_of(artifact, path)? {
        let is_old = is_app && metadata.version() == MetadataVersion::V001;
        let too_old =
            is_old.then(|| "the .profm has version 001, so Android 12 and later cannot use the profile".to_owned());
        let mut problems = metadata.disagreements(profile);
        if problems.is_empty() {
            problems = wrong_metadata(profile, &metadata, app)?;
        }
        findings.judge("the .profm agrees with the profile and the DEX files", problems.into_iter().chain(too_old));
    }
    Ok(())
}

/// The installer keeps a key as it is, and ART looks a DEX file up by key.
fn wrong_keys<'a>(profile: &'a Profile, app: &'a App) -> impl Iterator<Item = String> + 'a {
    profile.dex_files().map(|entry| entry.id()).filter_map(|id| {
        let version = profile.version();
        let keys = |style| {
            app.dex_files().iter().filter(|dex| dex.checksum() == id.checksum).map(move |dex| dex.key(style, version))
        };
        let right = keys(Keys::Packaged).next()?;
        let is_right = keys(Keys::Packaged).chain(keys(Keys::Installed)).any(|key| key == id.key);
        (!is_right).then(|| format!("the key {} has the checksum of {right}", id.key))
    })
}

/// The installer cuts a `.profm` key after its separator, and gives up if the profile has no key like the rest.
fn device_keys(profile: &Profile) -> impl Iterator<Item = String> {
    let keys = profile.dex_files().map(|entry| &entry.id().key).filter(|key| key.contains(['!', ':']));
    keys.map(|key| format!("the key {key} is a device's, so the installer cannot pair it with the .profm"))
}

fn wrong_metadata(profile: &Profile, metadata: &Metadata, app: &App) -> Result<Vec<String>> {
    let known = profile.filtered(|id| app.find(id).is_some());
    let expected = Metadata::of(&known.convert(profile.version(), Some(app))?.0)?;
    let problems = metadata.entries().iter().filter_map(|found| {
        let (key, right) = (found.key(), expected.entries().iter().find(|entry| entry.key() == found.key())?);
        match found.type_ids().zip(right.type_ids()) {
            Some((found, right)) if found != right => {
                Some(format!("{key} has {right} type ids, but the .profm says {found}"))
            }
            _ => found
                .class_defs()
                .ne(right.class_defs())
                .then(|| format!("the .profm lists other classes for {key} than the profile")),
        }
    });
    Ok(problems.collect())
}
