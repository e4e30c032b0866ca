//! `this`, when none is given.

use grimsey_bytecode::access;
use grimsey_runtime::{Class, Field, Method, text};

use super::arguments::{ENUM, Fit, Planner};
use super::lookup;
use super::plan::Plan;

pub const CONTEXT: &[u8] = b"android/content/Context";
pub const PROVIDER: &[u8] = b"android/content/ContentProvider";
const APPLICATION: &[u8] = b"android/app/Application";

pub fn extends(class: &'static Class, ancestor: &[u8]) -> bool {
    class.ancestry().any(|class| class.name == ancestor)
}

impl Planner<'_> {
    /// What the word `app` means for a kind of context. An activity or a service is made for it.
    pub fn app(&mut self, class: &'static Class) -> Fit<Plan> {
        if extends(class, APPLICATION) || [CONTEXT, b"android/content/ContextWrapper"].contains(&class.name) {
            return Ok(Plan::Cast(class, Box::new(Plan::App)));
        }
        self.default_receiver(class)
    }

    pub fn default_receiver(&mut self, class: &'static Class) -> Fit<Plan> {
        if let Some(field) = self.singleton(class) {
            return Ok(Plan::Field(field, None));
        }
        let name = lookup::type_name(&class.descriptor());
        if class.loader.is_privileged() {
            if !class.is_instantiable() {
                return Err(format!("{name} is abstract: name the method in a subclass"));
            }
            return self
                .construct(class, &[])
                .map_err(|cause| format!("give one, such as --receiver '[1, \"a\"]', since {cause}"));
        }
        let is_constant = |field: &&Field| field.is_static() && field.flags & ENUM != 0;
        if let Some(first) = class.fields().iter().find(is_constant).filter(|it| *it.descriptor == class.descriptor()) {
            self.note = Some(format!("the receiver is the first constant of {name}"));
            return Ok(Plan::Field(first, None));
        }
        let constructor = |descriptor: &[u8]| class.declared_method(b"<init>", descriptor);
        let made = match (class.is_instantiable(), constructor(b"()V"), constructor(b"(Landroid/content/Context;)V")) {
            (false, ..) => None,
            (true, None, Some(_)) => self.construct(class, &["app".into()]).ok(),
            _ => self.construct(class, &[]).ok(),
        };
        Ok(made.map(|made| Plan::OrBlank(Box::new(made), class)).unwrap_or_else(|| {
            let cause = if class.is_instantiable() { "has none without parameters" } else { "is abstract" };
            self.note =
                Some(format!("the receiver was made without a constructor, since {name} {cause}: its fields are zero"));
            Plan::Blank(class)
        }))
    }

    /// A Kotlin `object` has itself in a static field, and a companion is in one of its outer class.
    fn singleton(&mut self, class: &'static Class) -> Option<&'static Field> {
        let is_hidden = |method: &Method| method.flags & (access::PRIVATE | access::SYNTHETIC) != 0;
        if !class.methods().iter().filter(|method| method.is_constructor()).all(is_hidden) {
            return None;
        }
        let name = text::display(class.name);
        let outer = name.rsplit_once('$').and_then(|(outer, _)| class.loader.load(self.t, outer.as_bytes()).ok()?);
        self.t.take_exception();
        let fields = [Some(class), outer].into_iter().flatten().flat_map(|holder| holder.fields());
        match fields.filter(|field| field.is_static() && *field.descriptor == class.descriptor()).collect::<Vec<_>>()[..]
        {
            [only] if only.flags & access::FINAL != 0 => Some(only),
            _ => None,
        }
    }
}
