//! `grimsey keep-rules`: what R8 must leave whole, so that tests compiled against the source link to the minified app.
//!
//! Everything may still be renamed, since `--mapping` translates the tests' references. So code of the app's own that
//! finds a class or a member by name still fails without its own rule.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::process::ExitCode;

use grimsey_bytecode::classfile::types_in_annotations;
use grimsey_bytecode::{ClassDef, Constant, MemberRef, PoolEntry, Symbol, access, descriptor, mutf8};
use grimsey_runtime::text;

use super::{Member, Program};

const ANNOTATION: u16 = 0x2000;
const ENUM: u16 = 0x4000;

#[derive(clap::Args)]
#[command(after_help = "Example:
  grimsey keep-rules --app app/classes:kotlin-stdlib.jar -cp tests/classes >test-keep.pro")]
pub struct Args {
    /// All that R8 is given, from before it runs: the app's classes and its libraries, with ':' between
    #[arg(long, value_name = "CLASSES")]
    app: OsString,
    /// The tests, and the libraries that only they have; also -cp
    #[arg(long, value_name = "TESTS")]
    class_path: OsString,
}

struct Rules<'p> {
    app: &'p Program,
    tests: &'p Program,
    /// The members of each class.
    kept: BTreeMap<&'static [u8], BTreeSet<String>>,
    /// Those in which a test uses what is not public.
    packages: BTreeSet<String>,
}

pub fn run(args: Args) -> ExitCode {
    super::finish(write(&args))
}

fn write(args: &Args) -> Result<Vec<String>, String> {
    let (app, tests) = (Program::open(&args.app, None)?, Program::open(&args.class_path, None)?);
    let mut rules = Rules { app: &app, tests: &tests, kept: BTreeMap::new(), packages: BTreeSet::new() };
    for class in tests.classes().filter(|class| app.class(class.name).is_none()) {
        rules.add_user(class);
    }
    if rules.kept.is_empty() {
        return Err("the tests use no class of --app, which must have the names from before R8".to_owned());
    }
    let mut lines = vec!["# What the tests use. Written by grimsey keep-rules.".to_owned()];
    // The tests see an annotation only if it keeps its own `@Retention`.
    if rules.kept.keys().any(|name| app.class(name).is_some_and(|class| class.flags & ANNOTATION != 0)) {
        lines.push("-keepattributes RuntimeVisibleAnnotations,AnnotationDefault".to_owned());
    }
    lines.extend(rules.packages.iter().map(|package| format!("-keeppackagenames {package}")));
    for (class, members) in &rules.kept {
        let head = format!("-keep,allowobfuscation class {}", spelled(&super::dotted(class)));
        if members.is_empty() {
            lines.push(head);
        } else {
            lines.push(head + " {");
            lines.extend(members.iter().map(|member| format!("    {member};")));
            lines.push("}".to_owned());
        }
    }
    Ok(lines)
}

/// A character that could end a name in a rule becomes the wildcard for any one.
fn spelled(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && !"._$-[]".contains(letter), "?")
}

fn member_rule(name: &[u8], signature: &[u8]) -> String {
    let kind = |descriptor| spelled(&text::source_type(descriptor));
    if !signature.starts_with(b"(") {
        return format!("{} {}", kind(signature), spelled(&mutf8::decode_lossy(name)));
    }
    let parameters = descriptor::parameters(signature).map(kind).collect::<Vec<_>>().join(", ");
    match name {
        b"<init>" => format!("<init>({parameters})"),
        _ => format!("{} {}({parameters})", kind(descriptor::result(signature)), spelled(&mutf8::decode_lossy(name))),
    }
}

impl<'p> Rules<'p> {
    fn add_user(&mut self, class: &'p ClassDef<'static>) {
        for name in class.superclass.iter().chain(&class.interfaces) {
            self.add_class(name);
        }
        self.add_annotations(class);
        for field in &class.fields {
            self.add_types(field.descriptor);
        }
        for (index, method) in class.methods.iter().enumerate() {
            self.add_types(method.descriptor);
            if method.flags & (access::STATIC | access::PRIVATE) == 0 && method.name != b"<init>" {
                for name in self.supertypes(class.name) {
                    self.add_declared(name, method.name, method.descriptor);
                }
            }
            for exception in class.source.method_details(index).iter().flat_map(|details| &details.exceptions) {
                self.add_class(exception);
            }
            for symbol in (Member { class, index }).body().iter().flat_map(|body| &body.symbols) {
                self.add_symbol(symbol);
            }
        }
    }

    fn add_annotations(&mut self, class: &ClassDef<'static>) {
        let fields = (0..class.fields.len()).flat_map(|index| class.source.field_details(index));
        let members = fields.chain((0..class.methods.len()).flat_map(|index| class.source.method_details(index)));
        let own = class.source.details().ok().map(|details| (details.annotations, false));
        let lists = members.flat_map(|it| [(it.annotations, false), (it.parameter_annotations, true)]).chain(own);
        for index in
            lists.flat_map(|(bytes, is_by_parameter)| types_in_annotations(&bytes.unwrap_or_default(), is_by_parameter))
        {
            if let Some(PoolEntry::Utf8(descriptor)) = class.source.pool_entry(index) {
                self.add_types(&descriptor);
            }
        }
    }

    fn add_symbol(&mut self, symbol: &Symbol<'static>) {
        match symbol {
            Symbol::Class(name) => self.add_class(name),
            Symbol::Instantiated(name) => self.add_class(name),
            Symbol::Field { member, .. } | Symbol::Method { member, .. } => self.add_member(member),
            Symbol::Constant(constant) => self.add_constant(constant),
            Symbol::CallSite(site) => {
                self.add_types(site.descriptor);
                // A lambda overrides its interface's method.
                if let Some(&Constant::MethodType(descriptor)) = site.arguments.first() {
                    let class = descriptor::class_name(descriptor::result(site.descriptor));
                    self.add_member(&MemberRef { class, name: site.name, descriptor });
                }
                for argument in &site.arguments {
                    self.add_constant(argument);
                }
            }
        }
    }

    fn add_constant(&mut self, constant: &Constant<'static>) {
        match constant {
            Constant::Class(name) => self.add_class(name),
            Constant::MethodType(descriptor) => self.add_types(descriptor),
            Constant::MethodHandle(handle) => self.add_member(&handle.member),
            _ => {}
        }
    }

    fn supertypes(&self, name: &'p [u8]) -> Vec<&'p [u8]> {
        let (app, tests) = (self.app, self.tests);
        Program::supertypes_by(name, |name| app.class(name).or_else(|| tests.class(name)))
    }

    fn add_member(&mut self, member: &MemberRef<'static>) {
        self.add_class(member.class);
        self.add_types(member.descriptor);
        for name in self.supertypes(member.class) {
            if self.add_declared(name, member.name, member.descriptor) || member.name == b"<init>" {
                break;
            }
        }
    }

    /// Returns whether it is a class of the app that declares the member.
    fn add_declared(&mut self, class: &[u8], name: &[u8], descriptor: &[u8]) -> bool {
        let Some(class) = self.app.class(class) else { return false };
        let fields = class.fields.iter().map(|field| (field.name, field.descriptor, field.flags));
        let mut members =
            class.methods.iter().map(|method| (method.name, method.descriptor, method.flags)).chain(fields);
        let Some((.., flags)) = members.find(|member| member.0 == name && member.1 == descriptor) else { return false };
        self.add_class(class.name);
        self.kept.entry(class.name).or_default().insert(member_rule(name, descriptor));
        if flags & access::PUBLIC == 0 {
            self.add_package(class.name);
        }
        true
    }

    fn add_package(&mut self, class: &[u8]) {
        let name = super::dotted(class);
        let package = name.rsplit_once('.').map(|parts| parts.0);
        let is_shared = |package: &&str| {
            self.tests
                .classes()
                .any(|it| super::dotted(it.name).rsplit_once('.').is_some_and(|parts| parts.0 == *package))
        };
        if let Some(package) = package.filter(|package| !self.packages.contains(*package)).filter(is_shared) {
            self.packages.insert(spelled(package));
        }
    }

    fn add_types(&mut self, signature: &[u8]) {
        if signature.starts_with(b"(") {
            for kind in descriptor::parameters(signature).chain([descriptor::result(signature)]) {
                self.add_types(kind);
            }
        } else if let Some(element) = signature.strip_prefix(b"[") {
            self.add_types(element);
        } else if signature.starts_with(b"L") {
            self.add_class(descriptor::class_name(signature));
        }
    }

    fn add_class(&mut self, name: &[u8]) {
        if name.starts_with(b"[") {
            return self.add_types(name);
        }
        let Some(class) = self.app.class(name).filter(|class| !self.kept.contains_key(class.name)) else { return };
        self.kept.insert(class.name, BTreeSet::new());
        if class.flags & access::PUBLIC == 0 {
            self.add_package(class.name);
        }
        // R8 would put an enum's numbers in place of its objects.
        if class.flags & ENUM != 0 {
            self.add_declared(name, b"values", &[b"()[L", name, b";"].concat());
        }
        if class.flags & ANNOTATION != 0 {
            for element in &class.methods {
                self.add_member(&MemberRef { class: class.name, name: element.name, descriptor: element.descriptor });
            }
        }
        // The test's code passes it where a supertype is wanted, so that must stay one.
        for supertype in class.superclass.iter().chain(&class.interfaces) {
            self.add_class(supertype);
        }
    }
}
