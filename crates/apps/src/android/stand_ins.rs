//! Empty types in place of the framework's that grimsey lacks, so that the classes which mention them load and verify.
//!
//! Only a name that the program's code mentions gets one. So a probe by `Class.forName` for some other class still fails,
//! as it would for a class that no device has.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use grimsey_bytecode::dex::DexClasses;
use grimsey_bytecode::{ClassDef, Format, access, descriptor};
use grimsey_runtime::{Handle, Loader, Name, Result, Thread};
use parking_lot::Mutex;

use crate::code_source::note_package;
use crate::dex_path::DexPath;
use crate::platform::{PLATFORM_PACKAGES, is_platform_class};
use crate::synthetic::{self, Synthetic};

/// A superclass by how its subclasses' names end. The first row that fits counts. Only what `instanceof`, handlers and
/// the verifier need is here, so levels between are left out.
#[rustfmt::skip]
const SUPERCLASSES: &[(&str, &[&str])] = &[
    ("java/lang/Object", &[
        "/view/View", "/drawable/Drawable", "/app/Dialog", "/app/Fragment", "/animation/Animation", "/animation/Animator",
        "/os/Binder", "/text/Layout", "/StaticLayout", "/DynamicLayout", "/BoringLayout", 
    ]),
    ("android/os/RemoteException", &["/DeadObjectException", "/DeadSystemException", "/TransactionTooLargeException"]),
    ("android/database/sqlite/SQLiteException", &["/SQLiteConstraintException", "/SQLiteFullException", "/SQLiteDoneException"]),
    ("java/io/IOException", &["/MalformedJsonException", "/Base64DataException"]),
    ("android/util/AndroidException", &[
        "$CanceledException", "$SendIntentException", "$SettingNotFoundException", "$MalformedMimeTypeException",
        "/CameraAccessException", "/ErrnoException", "/OperationApplicationException",
    ]),
    ("java/lang/RuntimeException", &["Exception"]),
    ("java/io/FilterInputStream", &["InputStream"]),
    ("java/io/FilterOutputStream", &["OutputStream"]),
    ("android/app/Activity", &["Activity", "/ActivityGroup"]),
    ("android/app/Service", &["Service"]),
    ("android/content/BroadcastReceiver", &["/AppWidgetProvider", "/DeviceAdminReceiver"]),
    ("android/content/ContentProvider", &["/DocumentsProvider", "/SearchRecentSuggestionsProvider", "/SliceProvider"]),
    ("android/content/ContextWrapper", &["/MutableContextWrapper", "/BackupAgent", "/BackupAgentHelper"]),
    ("android/content/Context", &["/MockContext"]),
    ("android/content/Intent", &["/LabeledIntent"]),
    ("android/os/Handler", &["/AsyncQueryHandler"]),
    ("android/os/BaseBundle", &["/PersistableBundle"]),
    ("android/app/Dialog", &["Dialog", "/Presentation"]),
    ("android/app/Fragment", &["Fragment"]),
    ("android/graphics/drawable/Drawable", &["Drawable", "/DrawableWrapper", "/DrawableContainer"]),
    ("android/view/animation/Animation", &["Animation", "/AnimationSet"]),
    ("android/animation/Animator", &["/ValueAnimator", "/ObjectAnimator", "/AnimatorSet"]),
    ("android/widget/ImageView", &["/ImageButton"]),
    ("android/widget/CompoundButton", &["/CheckBox", "/RadioButton", "/Switch", "/ToggleButton"]),
    ("android/widget/Button", &["/CompoundButton"]),
    ("android/widget/EditText", &["AutoCompleteTextView"]),
    ("android/widget/TextView", &["/Button", "/EditText", "/CheckedTextView", "/Chronometer"]),
    ("android/view/ViewGroup", &[
        "Layout", "ListView", "GridView", "ScrollView", "AdapterView", "WebView", "SearchView", "Spinner", "Toolbar", "/RadioGroup",
        "/TableRow", "/TabHost", "/Gallery", "/ViewAnimator", "/ViewFlipper", "Switcher",
    ]),
    ("android/view/View", &["View", "/ViewGroup", "/ViewStub", "ProgressBar", "SeekBar", "RatingBar", "/Space"]),
];

/// What is known of the framework's types from the code that uses them.
#[derive(Default)]
pub struct StandIns {
    /// Those that the class path's DEX classes implement.
    interfaces: OnceLock<HashSet<Name>>,
    /// What class files and DEX files from elsewhere mention, with whether it is known to be an interface.
    mentioned: Mutex<HashMap<Box<[u8]>, bool>>,
}

fn implemented_in(file: &'static DexClasses<'static>) -> impl Iterator<Item = Name> {
    let (dex, lists) = (file.dex(), file.dex().class_defs().filter_map(|def| file.dex().interfaces(&def).ok()));
    let names = lists.flat_map(|list| list.iter()).filter_map(|index| dex.descriptor(index).ok());
    names.map(descriptor::class_name).filter(|name| is_platform_class(name))
}

impl StandIns {
    fn mention(&self, name: &[u8], is_interface: bool) {
        if is_platform_class(name) {
            *self.mentioned.lock().entry(name.into()).or_default() |= is_interface;
        }
    }

    /// For a file that a class loader of the program's has opened.
    pub fn note_dex(&self, file: &'static DexClasses<'static>) {
        let dex = file.dex();
        for name in (0..dex.type_count()).filter_map(|index| dex.descriptor(grimsey_dex::TypeIndex(index)).ok()) {
            self.mention(descriptor::class_name(name), false);
        }
        for name in implemented_in(file) {
            self.mention(name, true);
        }
    }

    /// A class file has each name as it is, in a constant of its own or in a descriptor.
    pub fn note_class(&self, def: &ClassDef) {
        if def.format == Format::Dex || is_platform_class(def.name) {
            return;
        }
        let file = def.source.file();
        for start in PLATFORM_PACKAGES.iter().flat_map(|package| memchr::memmem::find_iter(file, package)) {
            let length = file[start..].iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"/$_".contains(byte));
            self.mention(&file[start..][..length.count()], false);
        }
        for name in &def.interfaces {
            self.mention(name, true);
        }
    }

    /// Returns null unless the name gets a stand-in.
    pub fn define(&self, t: &mut Thread, path: &'static DexPath, loader: Handle, name: &[u8]) -> Result<Handle> {
        if !is_platform_class(name) {
            return Ok(Handle::NULL);
        }
        let (mentioned, descriptor) = (self.mentioned.lock().get(name).copied(), [b"L", name, b";"].concat());
        if mentioned.is_none() && !path.files().any(|file| matches!(file.dex().find_type(&descriptor), Ok(Some(_)))) {
            return Ok(Handle::NULL);
        }
        let interfaces = self.interfaces.get_or_init(|| path.files().flat_map(implemented_in).collect());
        let is_interface = mentioned == Some(true) || interfaces.contains(name) || name.ends_with(b"Listener");
        let fits = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending.as_bytes()));
        let row = SUPERCLASSES.iter().find(|row| !is_interface && row.0.as_bytes() != name && fits(row.1));
        let (owner, superclass) = (Loader::of(t, loader), row.map_or("java/lang/Object", |row| row.0).as_bytes());
        self.mention(superclass, false);
        let identity = owner.keep_all([name, &[is_interface.into()]].concat());
        let mut def = Synthetic { identity, is_stand_in: true, ..Synthetic::default() }.class(&identity[..name.len()]);
        def.superclass = Some(superclass);
        if is_interface {
            def.flags = def.flags & !access::SUPER | access::INTERFACE | access::ABSTRACT;
        }
        let class = synthetic::define(t, owner, def)?;
        note_package(t, loader, class)?;
        Ok(class.handle())
    }
}
