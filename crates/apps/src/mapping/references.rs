//! Lets tests that were compiled against an app's source run against the app as R8 left it.
//!
//! A class outside the app has its supertypes, descriptors and overriding methods renamed as it is defined. The types
//! in its code follow as it is lowered, before the verifier sees them. A member's name waits until its symbol is linked,
//! when classes can be loaded to see who declares it.

use grimsey_bytecode::descriptor::{class_name, result};
use grimsey_bytecode::{ClassDef, Constant, HandleRef, MemberRef, Symbol, access, mutf8};
use grimsey_jdk::bind::around;
use grimsey_jdk::release::common::reflection::FACTORY_DECLARATION;
use grimsey_profile::Direction;
use grimsey_runtime::{Class, Handle, Implementation, KnownMethod, Loader, Method, Name, Result, Thread, errors, text};

use super::Mapping;

const LAMBDA_FACTORY: &[u8] = b"java/lang/invoke/LambdaMetafactory";

static DECLARING_CLASS: KnownMethod =
    KnownMethod::new("java/lang/reflect/Executable", "getDeclaringClass", "()Ljava/lang/Class;");

/// `old` again if it is the same, so that only names that change take up memory.
fn name_of(new: &str, old: Name) -> Name {
    if new == text::display(old) { old } else { mutf8::encode(new).into_owned().leak() }
}

impl Mapping {
    /// What takes the place of `CoreReflectionFactory.makeNamedType`, which finds each class that an annotation or a generic
    /// signature names.
    pub fn type_finder(&'static self) -> Implementation {
        around(|t, original, arguments| {
            let mut user = FACTORY_DECLARATION.get(t, arguments[0].handle());
            if user.get(t).is_some_and(|declaration| declaration.class().name != b"java/lang/Class") {
                user = DECLARING_CLASS.call(t, &[user.into()])?.handle();
            }
            let user = user.as_class(t)?;
            if !self.is_outsider(user.loader, user.name) {
                return t.call(original, arguments);
            }
            let written = arguments[1].handle().obj(t).string_lossy().replace('.', "/");
            let shipped = t.new_string(&self.shipped_class(&written).replace('/', "."))?;
            t.call(original, &[arguments[0], shipped.into()])
        })
    }

    pub fn is_outsider(&self, loader: &Loader, class: &[u8]) -> bool {
        !loader.is_privileged() && self.original_class(&text::display(class)).is_none()
    }

    pub fn class_name(&self, original: Name) -> Name {
        name_of(&self.shipped_class(&text::display(original)), original)
    }

    fn descriptor(&self, original: Name) -> Name {
        name_of(&self.shipped_descriptor(&text::display(original)), original)
    }

    pub fn rename_definition(&self, t: &mut Thread, loader: &'static Loader, def: &mut ClassDef<'static>) {
        for name in def.superclass.iter_mut().chain(&mut def.interfaces) {
            *name = self.class_name(name);
        }
        for field in &mut def.fields {
            field.descriptor = self.descriptor(field.descriptor);
        }
        let mut supertypes = Vec::new();
        // Defining the class loads them again, and reports a failure. It also finds a cycle, which here ends with the stack.
        for name in def.superclass.iter().chain(&def.interfaces) {
            supertypes.extend(t.check_stack().and_then(|()| loader.load(t, name)).ok().flatten());
            t.take_exception();
        }
        for method in &mut def.methods {
            method.descriptor = self.descriptor(method.descriptor);
            if method.flags & (access::STATIC | access::PRIVATE) == 0 && !method.name.starts_with(b"<") {
                let inherited =
                    supertypes.iter().find_map(|class| self.method_in(class, method.name, method.descriptor));
                if let Some(inherited) = inherited.filter(|inherited| inherited.name != method.name) {
                    let [class, own, name, descriptor] = [def.name, method.name, inherited.name, method.descriptor]
                        .map(|it| text::display(it).into_owned());
                    self.overrides.write().entry(class).or_default().insert(name + &descriptor, own);
                    method.name = inherited.name;
                }
            }
        }
    }

    pub fn rename_types(&self, symbols: &mut [Symbol<'static>]) {
        let in_member = |member: &mut MemberRef<'static>| {
            (member.class, member.descriptor) = (self.class_name(member.class), self.descriptor(member.descriptor));
        };
        let in_constant = |constant: &mut Constant<'static>| match constant {
            Constant::Class(name) => *name = self.class_name(name),
            Constant::MethodType(descriptor) => *descriptor = self.descriptor(descriptor),
            Constant::MethodHandle(handle) => in_member(&mut handle.member),
            _ => {}
        };
        for symbol in symbols {
            match symbol {
                Symbol::Class(name) => {
                    *name = mutf8::encode(&self.shipped_class(&text::display(name))).into_owned().into();
                }
                Symbol::Instantiated(name) => *name = self.class_name(name),
                Symbol::Field { member, .. } | Symbol::Method { member, .. } => in_member(member),
                Symbol::Constant(constant) => in_constant(constant),
                Symbol::CallSite(site) => {
                    site.descriptor = self.descriptor(site.descriptor);
                    for argument in &mut site.arguments {
                        in_constant(argument);
                    }
                }
            }
        }
    }

    /// The symbol's types have been renamed already.
    pub fn rename_members(&self, t: &mut Thread, loader: &'static Loader, symbol: &mut Symbol<'static>) -> Result<()> {
        match symbol {
            Symbol::Field { member, .. }
            | Symbol::Method { member, .. }
            | Symbol::Constant(Constant::MethodHandle(HandleRef { member, .. })) => {
                self.rename_member(t, loader, member)?
            }
            Symbol::CallSite(site) => {
                if let (LAMBDA_FACTORY, Some(&Constant::MethodType(descriptor))) =
                    (site.bootstrap.member.class, site.arguments.first())
                {
                    let mut member =
                        MemberRef { class: class_name(result(site.descriptor)), name: site.name, descriptor };
                    self.rename_member(t, loader, &mut member)?;
                    site.name = member.name;
                }
                for argument in &mut site.arguments {
                    if let Constant::MethodHandle(handle) = argument {
                        self.rename_member(t, loader, &mut handle.member)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A member that the app lacks keeps its name, so that linking reports that one.
    fn rename_member(&self, t: &mut Thread, loader: &'static Loader, member: &mut MemberRef<'static>) -> Result<()> {
        if !member.descriptor.starts_with(b"(") {
            let named = loader.resolve(t, member.class)?;
            let field = named.ancestry().chain(named.all_interfaces.iter().copied()).find_map(|class| {
                let name = self.shipped_field_name(&self.source_name(class.name), &text::display(member.name));
                class
                    .fields()
                    .iter()
                    .find(|field| text::display(field.name) == name && field.descriptor == member.descriptor)
            });
            member.name = field.map_or(member.name, |field| field.name);
            return Ok(());
        }
        let (home, method) =
            self.shipped_method(&self.source_name(member.class), &self.source_method(member.name, member.descriptor));
        match method.strip_suffix(&*text::display(member.descriptor)) {
            Some(name) if home != text::display(member.class) => {
                (member.class, member.name) = (name_of(&home, member.class), name_of(name, member.name));
            }
            _ => {
                let method = self.method_in(loader.resolve(t, member.class)?, member.name, member.descriptor);
                member.name = method.map_or(member.name, |method| method.name);
            }
        }
        Ok(())
    }

    /// The method that `named` declares or inherits, given its name in the source and its shipped descriptor.
    fn method_in(&self, named: &'static Class, name: Name, descriptor: Name) -> Option<&'static Method> {
        let original = self.source_method(name, descriptor);
        named.ancestry().chain(named.all_interfaces.iter().copied()).find_map(|class| {
            let (_, shipped) = self.shipped_method(&self.source_name(class.name), &original);
            let name = shipped.strip_suffix(&*text::display(descriptor))?;
            class.declared_method(&mutf8::encode(name), descriptor)
        })
    }

    fn source_name(&self, class: &[u8]) -> String {
        let name = text::display(class);
        self.original_class(&name).unwrap_or(&name).to_owned()
    }

    fn source_method(&self, name: &[u8], shipped_descriptor: &[u8]) -> String {
        format!(
            "{}{}",
            text::display(name),
            self.rename_descriptor(Direction::ToOriginal, &text::display(shipped_descriptor))
        )
    }

    /// What to add to the message of the `error` that linking an outsider's `symbol` has thrown.
    pub fn explain(&self, t: &Thread, loader: &Loader, symbol: &Symbol, error: Handle) -> Option<String> {
        let (class, member) = match symbol {
            Symbol::Field { member, .. } | Symbol::Method { member, .. } => (member.class, Some(member)),
            Symbol::Instantiated(name) | Symbol::Constant(Constant::Class(name)) => (*name, None),
            Symbol::Class(name) => (&**name, None),
            _ => return None,
        };
        let written = text::display(class);
        // An outsider may have meant to inherit the member.
        let loaded = loader.loaded(class);
        let in_app =
            loaded.and_then(|named| named.ancestry().find_map(|class| self.original_class(&text::display(class.name))));
        let (name, is_in_app) = (in_app.unwrap_or(&written), in_app.is_some());
        let dotted = name.replace('/', ".");
        match (str::from_utf8(error.obj(t).class().name).ok()?, member) {
            (errors::NO_CLASS_DEF_FOUND, _) if !is_in_app && super::traces::message_of(t, error) == name => {
                Some(format!("{dotted}: {}", self.absence(name, None)))
            }
            (errors::NO_SUCH_METHOD | errors::NO_SUCH_FIELD | errors::INCOMPATIBLE_CLASS_CHANGE, Some(member))
                if is_in_app =>
            {
                let absence = self.absence(name, Some(&self.source_method(member.name, member.descriptor)));
                Some(format!("{dotted}.{}: {absence}", text::display(member.name)))
            }
            _ => None,
        }
    }
}
