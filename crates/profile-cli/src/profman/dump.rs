//! `--dump-only` and `--dump-classes-and-methods`.

use std::collections::BTreeSet;
use std::fmt::{self, Write as _};
use std::io::Write as _;

use grimsey_profile::{AppDex, DexProfile, Flags, InlineCache, Names, Profile, TypeRef, descriptor};

use super::inputs::Apks;
use super::options::{Options, Release};
use super::{FAILED, Outcome, exit, usage};

/// Calls `dump` with each profile, the reference last, and whether it is the reference.
fn each_profile(options: &Options, mut dump: impl FnMut(&Profile, bool) -> anyhow::Result<()>) -> Outcome<()> {
    let sources = options.profiles.iter().map(|source| (source, false));
    for (source, is_reference) in sources.chain(options.reference.iter().map(|source| (source, true))) {
        let profile = source.open_and_load(options.release, options.release.version(false)).map_err(exit(FAILED))?;
        dump(&profile, is_reference).map_err(exit(FAILED))?;
    }
    Ok(())
}

fn open_apks(options: &Options) -> Outcome<Apks> {
    if options.profiles.is_empty() && options.reference.is_none() {
        return usage("a dump needs a profile or a reference profile");
    }
    Apks::open_or_warn(options)
}

fn emit(options: &Options, text: &str) -> Outcome {
    let outcome = match &options.dump_to {
        Some(target) => target.open(true).and_then(|mut file| Ok(file.write_all(text.as_bytes())?)),
        None => crate::print(text),
    };
    outcome.map(|()| 0).map_err(exit(FAILED))
}

pub(super) fn rules(options: &Options) -> Outcome {
    let apks = open_apks(options)?;
    let mut lines = BTreeSet::new();
    each_profile(options, |profile, _| {
        let names = Names::with(profile, |id| apks.find(id));
        for (key, file) in apks.iter() {
            let first = (0..).zip(profile.dex_files()).find(|(_, entry)| entry.id().split_key().0 == key);
            let Some((dex, _)) = first.filter(|(_, entry)| entry.id().checksum == file.checksum()) else { continue };
            for mut rule in names.rules(dex)? {
                rule.annotation = None;
                rule.calls.retain(|_| options.release == Release::Android14);
                lines.insert(rule.to_string());
            }
        }
        Ok(())
    })?;
    emit(options, &lines.into_iter().map(|line| line + "\n").collect::<String>())
}

pub(super) fn indexes(options: &Options) -> Outcome {
    let apks = open_apks(options)?;
    let mut out = String::from("=== Dex files  ===\n");
    let files = apks.locations.iter().zip(apks.app.dex_files());
    out.extend(files.map(|(location, dex)| format!("{location} [checksum={:x}]\n", dex.checksum())));
    each_profile(options, |profile, is_reference| {
        writeln!(out, "=== {}profile ===", if is_reference { "reference " } else { "" })?;
        write_profile(&mut out, profile, &apks)?;
        Ok(writeln!(out)?)
    })?;
    emit(options, &out)
}

fn write_profile(out: &mut String, profile: &Profile, apks: &Apks) -> fmt::Result {
    writeln!(out, "ProfileInfo [{}]", profile.version())?;
    if profile.dex_files().len() == 0 {
        return out.write_str("-empty-");
    }
    if profile.extra_descriptors().len() > 0 {
        out.push_str("\nextra descriptors:\n");
        for descriptor in profile.extra_descriptors() {
            writeln!(out, "\t{descriptor}")?;
        }
    }
    let names = Names::with(profile, |id| apks.find(id));
    for (dex, entry) in (0..).zip(profile.dex_files()) {
        let (id, file) = (entry.id(), names.dex_file(dex));
        write!(out, "\n{} [index={dex}] [checksum={:x}]", id.key, id.checksum)?;
        if let (Some(types), Some(methods)) = (id.type_ids, id.method_ids) {
            write!(out, " [num_type_ids={types}] [num_method_ids={methods}]")?;
        }
        write_methods(out, entry, file)?;
        out.push_str("\n\tclasses: ");
        for class in names.classes(dex) {
            match names.class(class) {
                Some(name) if file.is_some() => write!(out, "\n\t\t{}", descriptor::to_java(name))?,
                _ => write!(out, "{},", type_number(class, entry))?,
            }
        }
    }
    Ok(())
}

fn write_methods(out: &mut String, entry: &DexProfile, file: Option<&AppDex>) -> fmt::Result {
    let methods: Vec<_> = entry.methods().collect();
    for (title, flag) in [("hot", Flags::HOT), ("startup", Flags::STARTUP), ("post startup", Flags::POST_STARTUP)] {
        write!(out, "\n\t{title} methods: ")?;
        for &(method, _) in methods.iter().filter(|(_, flags)| flags.contains(flag)) {
            match file {
                Some(file) => write!(out, "\n\t\t{}", java_method(file, method))?,
                None => write!(out, "{method}")?,
            }
            if flag == Flags::HOT {
                out.push('[');
                for (pc, cache) in entry.inline_caches(method) {
                    write!(out, "{{{pc:x}:{}}}", receivers(cache, entry))?;
                }
                out.push_str("], ");
            } else if file.is_none() {
                out.push_str(", ");
            }
        }
    }
    Ok(())
}

fn receivers(cache: &InlineCache, holder: &DexProfile) -> String {
    let has_local_numbers = holder.id().type_ids.is_some();
    let spell = |&class: &TypeRef| match class {
        TypeRef::Id { dex, index } if !has_local_numbers => format!("({dex},{index})"),
        _ => type_number(class, holder).to_string(),
    };
    match cache {
        InlineCache::MissingTypes => "MT".to_owned(),
        InlineCache::Megamorphic => "MM".to_owned(),
        InlineCache::Types(types) => {
            types.iter().map(spell).collect::<Vec<_>>().join(if has_local_numbers { "," } else { "" })
        }
    }
}

fn type_number(class: TypeRef, holder: &DexProfile) -> u32 {
    match class {
        TypeRef::Id { index, .. } => index.into(),
        TypeRef::Extra(index) => holder.id().type_ids.unwrap_or(0) + u32::from(index),
    }
}

fn java_method(file: &AppDex, index: u16) -> String {
    let parts = file.method(index).and_then(|(class, method)| Some((class, descriptor::split_method(method)?)));
    let Some((class, (name, parameters, result))) = parts else { return format!("<<invalid-method-idx-{index}>>") };
    let parameters: Vec<_> = descriptor::split(parameters).map(descriptor::to_java).collect();
    format!("{} {}.{name}({})", descriptor::to_java(result), descriptor::to_java(class), parameters.join(", "))
}
