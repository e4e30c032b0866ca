//! Choosing among a class's methods named `main`, by the rules of the JDK's release, and calling the choice.

use grimsey_bytecode::access;
use grimsey_jdk::bind::jdk;
use grimsey_jdk::release::{InstanceMain, release};
use grimsey_runtime::{Class, Handle, Method, Result, Thread, Value};

const WITH_ARGUMENTS: &[u8] = b"([Ljava/lang/String;)V";
const DESCRIPTORS: [&[u8]; 2] = [WITH_ARGUMENTS, b"()V"];

pub struct Main {
    /// The class to initialise. It may inherit the method.
    class: &'static Class,
    method: &'static Method,
    /// For an instance method.
    constructor: Option<&'static Method>,
}

impl Main {
    pub fn of(class: &'static Class) -> std::result::Result<Main, &'static str> {
        let method = choose(class)?;
        if method.is_static() {
            return Ok(Main { class, method, constructor: None });
        }
        if !class.is_instantiable() {
            return Err("its main is an instance method, and it is abstract");
        }
        let constructor = class.declared_method(b"<init>", b"()V").filter(is_not_private);
        constructor.ok_or(
            "its main is an instance method, so it needs a constructor that has no parameters and is not private",
        )?;
        Ok(Main { class, method, constructor })
    }

    pub fn call(&self, t: &mut Thread, arguments: Handle) -> Result<()> {
        self.class.initialize(t)?;
        let mut values: Vec<Value> = Vec::new();
        if let Some(constructor) = self.constructor {
            values.push(t.new_object(self.class)?.into());
            t.invoke(constructor, &values)?;
        }
        if self.method.descriptor == WITH_ARGUMENTS {
            values.push(arguments.into());
        }
        t.invoke(self.method, &values).map(drop)
    }
}

fn is_not_private(method: &&'static Method) -> bool {
    method.flags & access::PRIVATE == 0
}

fn choose(class: &'static Class) -> std::result::Result<&'static Method, &'static str> {
    const NONE: &str = "it has no method void main(String[]) or void main() that is not private";
    let inherited = |descriptor| class.find_method(b"main", descriptor).filter(is_not_private);
    let any = || DESCRIPTORS.into_iter().find_map(inherited);
    let classic = inherited(WITH_ARGUMENTS).filter(|main| main.is_static() && main.flags & access::PUBLIC != 0);
    match release().launcher.instance_main {
        InstanceMain::Allowed => any().ok_or(NONE),
        InstanceMain::Preview if jdk().config.behavior.allows_preview => nearest(class).or(classic).ok_or(NONE),
        InstanceMain::Preview if classic.is_none() && nearest(class).is_some() => Err(
            "it has no method public static void main(String[]), and its other main needs --enable-preview or JDK 25",
        ),
        InstanceMain::Refused if classic.is_none() && any().is_some() => {
            Err("it has no method public static void main(String[]), and its other main needs JDK 25")
        }
        _ => classic.ok_or("it has no method public static void main(String[])"),
    }
}

/// Within a class, a static one comes first, and then one with a parameter. Only instance methods are inherited.
fn nearest(class: &'static Class) -> Option<&'static Method> {
    class.ancestry().find_map(|owner| {
        let declared = DESCRIPTORS.into_iter().filter_map(|descriptor| owner.declared_method(b"main", descriptor));
        let usable = declared.filter(|main| {
            is_not_private(main) && main.flags & access::SYNTHETIC == 0 && (owner == class || !main.is_static())
        });
        usable.min_by_key(|main| !main.is_static())
    })
}
