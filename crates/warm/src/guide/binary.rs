//! What a binary profile says of the app's DEX files.

use std::collections::BTreeSet;

use grimsey_bytecode::descriptor;
use grimsey_bytecode::mutf8;
use grimsey_classpath::ClassPath;
use grimsey_dex::{DexFile, MethodIndex, TypeIndex};
use grimsey_profile::{DexId, DexProfile, Flags, Profile, TypeRef};
use grimsey_runtime::Method;
use grimsey_runtime::tiering::advice::Receiver;

use super::ahead::Ahead;
use super::receiver;
use crate::app::App;
use crate::warn;

pub struct Binary {
    app: App,
    profile: Profile,
    /// For each of the profile's entries, the position in the app of the DEX file that it is about.
    homes: Vec<Option<usize>>,
}

impl Binary {
    /// Warns of what is about another build.
    pub fn new(name: &str, profile: Profile, class_path: &ClassPath) -> Binary {
        let app = App::new(class_path);
        let homes: Vec<_> = profile.dex_files().map(|entry| app.find(entry.id())).collect();
        for (entry, _) in profile.dex_files().zip(&homes).filter(|(_, home)| home.is_none()) {
            warn(format_args!("{name}: {} is skipped: {}", entry.id().key, why_skipped(entry.id(), &app)));
        }
        Binary { app, profile, homes }
    }

    fn entries(&self) -> impl Iterator<Item = (&DexProfile, &DexFile<'static>)> {
        self.profile.dex_files().zip(&self.homes).filter_map(|(entry, home)| Some((entry, &self.app.0[(*home)?].file)))
    }

    /// Those about the method's DEX file, each with the method's index.
    fn entries_about(&self, method: &Method) -> impl Iterator<Item = (&DexProfile, u16)> {
        let place = self.app.locate(method);
        let entries = self.profile.dex_files().zip(&self.homes);
        entries.filter_map(move |(entry, home)| Some((entry, place.filter(|place| Some(place.0) == *home)?.1)))
    }

    pub fn flags(&self, method: &Method) -> Flags {
        self.entries_about(method).fold(Flags::default(), |flags, (entry, index)| flags | entry.flags(index))
    }

    pub fn receivers(&self, method: &Method) -> Vec<Receiver> {
        let caches = self.entries_about(method).flat_map(|(entry, index)| entry.inline_caches(index));
        let classes = caches.flat_map(|(pc, cache)| cache.receivers().iter().map(move |&class| (pc, class)));
        classes.filter_map(|(pc, class)| Some(receiver(pc.into(), &self.descriptor(class)?))).collect()
    }

    fn descriptor(&self, class: TypeRef) -> Option<Vec<u8>> {
        Some(match class {
            TypeRef::Id { dex, index } => {
                let file = &self.app.0[(*self.homes.get(usize::from(dex))?)?].file;
                file.descriptor(TypeIndex(index.into())).ok()?.to_vec()
            }
            TypeRef::Extra(index) => mutf8::encode(self.profile.extra_descriptor(index)?).into_owned(),
        })
    }

    /// The descriptors of its classes, and of those of its methods.
    pub fn classes(&self) -> BTreeSet<Vec<u8>> {
        let classes = self.entries().flat_map(|(entry, file)| {
            let of_methods =
                entry.methods().filter_map(|(index, _)| Some(file.method(MethodIndex(index.into())).ok()?.class));
            let listed = entry.classes().map(|index| TypeIndex(index.into()));
            listed.chain(of_methods).filter_map(|class| file.descriptor(class).ok())
        });
        classes.map(<[u8]>::to_vec).collect()
    }

    pub fn lower(&self, ahead: &Ahead) {
        for (entry, file) in self.entries() {
            lower_methods(ahead, entry, file);
        }
    }
}

fn why_skipped(id: &DexId, app: &App) -> String {
    /// The same for `base.apk!classes2.dex` and `classes2.dex`, and for `base.apk` and `classes.dex`.
    fn entry(id: &DexId) -> &str {
        let last = id.split_key().0.rsplit(['!', ':']).next();
        last.filter(|name| name.starts_with("classes") && name.ends_with(".dex")).unwrap_or("classes.dex")
    }
    let by_key = app.0.iter().find(|dex| dex.id.key == id.split_key().0);
    match by_key.or_else(|| app.0.iter().find(|dex| entry(&dex.id) == entry(id))) {
        Some(dex) => format!(
            "it is for another build, with checksum {:08x}, and {} has {:08x}",
            id.checksum,
            dex.file.name(),
            dex.id.checksum
        ),
        None => format!("no DEX file of the class path has its checksum, {:08x}", id.checksum),
    }
}

/// Lowers those that are hot or run at start-up.
fn lower_methods(ahead: &Ahead, entry: &DexProfile, file: &DexFile<'static>) {
    let is_wanted = |index: u16| !(entry.flags(index) & (Flags::HOT | Flags::STARTUP)).is_empty();
    let wanted = entry.methods().filter(|method| is_wanted(method.0));
    let mut classes: Vec<_> =
        wanted.filter_map(|(index, _)| Some(file.method(MethodIndex(index.into())).ok()?.class)).collect();
    classes.dedup();
    let read = |class| grimsey_apps::app().read_dex_class(descriptor::class_name(file.descriptor(class).ok()?));
    for class in classes.into_iter().filter_map(read).filter(|class| std::ptr::eq(class.source.file(), file.bytes())) {
        let id = |index: &u32| class.source.dex_method_id(*index as usize)?.try_into().ok();
        for index in (0..class.methods.len() as u32).filter(|index| id(index).is_some_and(is_wanted)) {
            ahead.lower(&class, index);
        }
    }
}
