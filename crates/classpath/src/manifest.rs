//! The main section of a JAR's manifest.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;

use crate::{Error, archive, mapping};

pub(crate) const ENTRY: &str = "META-INF/MANIFEST.MF";
/// The JDK's buffer has 512 bytes, for the line and its end.
const MAX_LINE: usize = 509;
const MAX_NAME: usize = 70;

/// The attributes before a manifest's first blank line.
#[derive(Debug, Default)]
pub struct Manifest {
    attributes: Vec<(String, String)>,
}

impl Manifest {
    /// Reads `META-INF/MANIFEST.MF`. An archive without one has no attributes. `None` if the archive is so odd that only
    /// the JDK can tell what it has.
    pub fn read(jar: &Path) -> Result<Option<Manifest>, Error> {
        let bytes = mapping::map(jar)?;
        let archive = match archive::open(jar, &bytes) {
            Ok(archive) if archive::has_plain_end(&bytes) => archive,
            Err(error) if !archive::has_end(&bytes) => return Err(error),
            _ => return Ok(None),
        };
        let Ok(entries) = archive.entries(|name| name.eq_ignore_ascii_case(ENTRY.as_bytes())) else { return Ok(None) };
        let Some(entry) = entries.last() else { return Ok(Some(Manifest::default())) };
        let Ok(text) = archive.read(entry) else { return Ok(None) };
        Self::parse(&text).map(Some).map_err(|cause| Error::at(archive.location(entry), cause))
    }

    /// An attribute's value. Case does not matter in `name`, and the last of several wins.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn main_class(&self) -> Option<&str> {
        self.get("Main-Class").filter(|name| !name.is_empty())
    }

    /// The `module/package` pairs of `Add-Opens`.
    pub fn add_opens(&self) -> impl Iterator<Item = &str> {
        self.get("Add-Opens").unwrap_or_default().split_whitespace()
    }

    /// The files and folders of `Class-Path`. One that is relative is in the JAR's folder.
    pub fn class_path(&self) -> impl DoubleEndedIterator<Item = PathBuf> {
        let urls = self.get("Class-Path").unwrap_or_default().split_whitespace();
        urls.map(|url| {
            OsString::from_vec(percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).collect()).into()
        })
    }

    /// The `module/package` pairs of `Add-Exports`.
    pub fn add_exports(&self) -> impl Iterator<Item = &str> {
        self.get("Add-Exports").unwrap_or_default().split_whitespace()
    }

    fn parse(text: &[u8]) -> Result<Manifest, String> {
        // The JDK drops a last line that has no end, such as the Ctrl-Z of old editors.
        let last = text.rsplit(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        let is_junk = !last.contains(&b':') && !last.starts_with(b" ");
        let text = if is_junk { &text[..text.len() - last.len()] } else { text };
        // Join continuation lines as bytes: writers wrap at 72 bytes, even inside a character.
        let mut headers: Vec<(usize, Vec<u8>)> = Vec::new();
        for (line, number) in lines(text).take_while(|line| !line.is_empty()).zip(1..) {
            match (line.strip_prefix(b" "), headers.last_mut()) {
                (Some(more), Some((_, header))) => header.extend_from_slice(more),
                _ => headers.push((number, line.to_vec())),
            }
        }
        let attributes = headers.iter().map(|(number, header)| match String::from_utf8_lossy(header).split_once(':') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.to_owned())),
            None => Err(format!("line {number} is not of the form `Name: value`")),
        });
        Ok(Manifest { attributes: attributes.collect::<Result<_, _>>()? })
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = text.split(|&byte| byte == b'\n');
    lines.flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
}

/// The names of the attributes of all sections, in lower case. `None` if the JDK might refuse the text, or warn of it.
pub(crate) fn strict_names(text: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (mut names, mut section, mut is_main) = (Vec::new(), HashSet::default(), true);
    for line in lines(text) {
        match line {
            _ if line.len() > MAX_LINE => return None,
            [] => (is_main, section) = (false, HashSet::default()),
            [b' ', ..] if !section.is_empty() => {}
            _ => {
                let (name, rest) = line.split_at(line.iter().position(|&byte| byte == b':')?);
                let name = name.to_ascii_lowercase();
                let is_legal = (1..=MAX_NAME).contains(&name.len())
                    && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
                    && rest.starts_with(b": ")
                    && (is_main || !section.is_empty() || name == b"name");
                if !is_legal || section.contains(&name) {
                    return None;
                }
                section.insert(name.clone());
                names.push(name);
            }
        }
    }
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_gives_the_same_attributes() {
        let text =
            "main-class: a.b\n .Main \nAdd-Opens: java.base/java.lang  java.ba\n se/java.io\n\nMain-Class: Other\n";
        for ending in ["\n", "\r\n", "\r"] {
            let manifest = Manifest::parse(text.replace('\n', ending).as_bytes()).unwrap();
            assert_eq!(manifest.main_class(), Some("a.b.Main"));
            assert!(manifest.add_opens().eq(["java.base/java.lang", "java.base/java.io"]));
            assert_eq!(manifest.add_exports().count(), 0);
        }
    }

    #[test]
    fn a_character_may_be_wrapped_in_the_middle() {
        assert_eq!(Manifest::parse(b"Main-Class: Caf\xC3\r\n \xA9").unwrap().main_class(), Some("Café"));
    }

    #[test]
    fn a_malformed_line_is_named() {
        assert!(Manifest::parse(b"A: b\n c\nMain-Class Main\n").unwrap_err().starts_with("line 3 "));
    }
}
