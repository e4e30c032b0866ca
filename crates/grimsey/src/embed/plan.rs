//! What is to be done to make a value, and doing it.

use grimsey_apps::{call_support, concrete_subtype};
use grimsey_bytecode::descriptor::Kind;
use grimsey_jdk::lang::reflect::boxing;
use grimsey_runtime::{Class, Field, Handle, Method, Result, Thread, Value as Java, errors};

use super::caller::SyntheticCaller;
use super::receivers::{PROVIDER, extends};
use super::{lookup, results};

const RUNNING_APP: &str = "grimsey/android/RunningApp";
const SUSPENSION: &str = "grimsey/host/Suspension";

pub enum Plan {
    Ready(Java),
    Boxed(Kind, Java),
    Text(Vec<u16>),
    Bytes(Vec<u8>),
    /// With the class of the elements.
    Array(&'static Class, Vec<Plan>),
    /// By a static method.
    Made(&'static Method, Vec<Plan>),
    /// With a constructor, which may be a superclass's.
    New(&'static Class, &'static Method, Vec<Plan>),
    /// With no constructor.
    Blank(&'static Class),
    /// The same, if the first way fails for want of a part of Android.
    OrBlank(Box<Plan>, &'static Class),
    /// The app's `Application`.
    App,
    Continuation(&'static Class),
    /// A field's value, boxed. An instance field has its holder.
    Field(&'static Field, Option<Box<Plan>>),
    /// A result, boxed.
    Call(Call),
    /// An object that is checked to be of this class, or a box that is opened if the class is primitive.
    Cast(&'static Class, Box<Plan>),
}

pub struct Call {
    pub method: &'static Method,
    /// For a constructor, it gives an object that has yet to be constructed.
    pub receiver: Option<Box<Plan>>,
    pub arguments: Vec<Plan>,
}

#[derive(Default)]
pub struct Builder {
    /// The frame below the calls that the user has asked for.
    pub caller: Option<SyntheticCaller>,
    pub note: Option<String>,
}

impl Builder {
    pub fn all(&mut self, t: &mut Thread, plans: &[Plan]) -> Result<Vec<Java>> {
        plans.iter().map(|plan| self.build(t, plan)).collect()
    }

    pub fn build(&mut self, t: &mut Thread, plan: &Plan) -> Result<Java> {
        Ok(match plan {
            Plan::Ready(value) => *value,
            Plan::Boxed(kind, bits) => boxing::boxed(t, Some(*kind), *bits)?.into(),
            // A decoder may compare its argument with `==`, as it can when that is a literal.
            Plan::Text(units) => t.new_string_utf16(units).map(|text| t.intern(text))?.into(),
            Plan::Bytes(bytes) => t.new_primitive_array(Kind::Byte, bytes)?.into(),
            Plan::Array(element, plans) => self.array(t, element, plans)?.into(),
            Plan::Made(method, plans) => {
                let arguments = self.all(t, plans)?;
                t.invoke(method, &arguments)?
            }
            Plan::New(class, constructor, plans) => {
                class.initialize(t)?;
                let object = t.new_object(class)?.into();
                let arguments = [vec![object], self.all(t, plans)?].concat();
                t.call(constructor, &arguments)?;
                adopted(t, object)?
            }
            Plan::Blank(class) => {
                let class = if class.is_instantiable() { class } else { concrete_subtype(t, class)? };
                class.initialize(t)?;
                t.new_object(class)?.into()
            }
            Plan::OrBlank(first, class) => match self.build(t, first) {
                Ok(object) => object,
                Err(_) => {
                    let error = t.catch(errors::NO_SUCH_METHOD)?;
                    let (name, cause) = (lookup::type_name(&class.descriptor()), results::to_string(t, error)?);
                    self.note = Some(format!("the {name} was made without its constructor, which threw {cause}"));
                    self.receiver(t, &Plan::Blank(class))?
                }
            },
            Plan::App => call_support(t, RUNNING_APP, "application", &[])?,
            Plan::Continuation(class) => call_support(t, SUSPENSION, "continuation", &[(*class).into()])?,
            Plan::Field(field, holder) => {
                let holder = self.holder(t, field, holder.as_deref())?;
                read_field(t, field, holder)?.into()
            }
            Plan::Call(call) => {
                let arguments = self.arguments(t, call)?;
                self.run(t, call, arguments)?.into()
            }
            Plan::Cast(class, plan) => {
                let object = self.build(t, plan)?.handle();
                cast(t, class, object)?
            }
        })
    }

    fn array(&mut self, t: &mut Thread, element: &'static Class, plans: &[Plan]) -> Result<Handle> {
        let Some(kind) = element.kind().filter(|&kind| kind != Kind::Reference) else {
            return t.new_array_from(element, plans, |t, plan| self.build(t, plan).map(Java::handle));
        };
        let (class, values) = (element.array_class(t)?, self.all(t, plans)?);
        let array = t.new_array(class, values.len())?;
        for (index, value) in values.into_iter().enumerate() {
            array.obj(t).set_bits(kind, grimsey_runtime::layout::ARRAY_DATA + index * kind.size(), value.bits());
        }
        Ok(array)
    }

    fn receiver(&mut self, t: &mut Thread, plan: &Plan) -> Result<Java> {
        let object = self.build(t, plan)?.handle().non_null(t)?.into();
        if matches!(plan, Plan::Blank(_)) { adopted(t, object) } else { Ok(object) }
    }

    /// The object that has a field's value: the receiver, or else the class.
    pub fn holder(&mut self, t: &mut Thread, field: &'static Field, receiver: Option<&Plan>) -> Result<Handle> {
        match receiver {
            Some(plan) => self.receiver(t, plan).map(Java::handle),
            None => field.class.initialize(t).map(|()| field.class.handle()),
        }
    }

    /// The receiver comes first.
    pub fn arguments(&mut self, t: &mut Thread, call: &Call) -> Result<Vec<Java>> {
        let receiver = match &call.receiver {
            Some(plan) if call.method.is_constructor() => Some(self.build(t, plan)?),
            Some(plan) => Some(self.receiver(t, plan)?),
            None => None,
        };
        Ok([receiver.into_iter().collect(), self.all(t, &call.arguments)?].concat())
    }

    /// Gives the boxed result, or the new object.
    pub fn run(&mut self, t: &mut Thread, call: &Call, arguments: Vec<Java>) -> Result<Handle> {
        let (first, last) = (arguments.first().copied(), arguments.last().copied());
        let result = match self.caller {
            Some(caller) => caller.invoke(t, call.method, arguments)?,
            None => super::caller::invoke_boxed(t, call.method, &arguments)?,
        };
        match (first, last, call.arguments.last()) {
            (Some(object), ..) if call.method.is_constructor() => adopted(t, object).map(Java::handle),
            (_, Some(continuation), Some(Plan::Continuation(_))) => {
                call_support(t, SUSPENSION, "await", &[continuation, result.into()]).map(Java::handle)
            }
            _ => Ok(result),
        }
    }
}

/// An activity, a service or a provider gets the app's context, as it would from the system.
fn adopted(t: &mut Thread, object: Java) -> Result<Java> {
    let class = object.handle().obj(t).class();
    if extends(class, b"android/content/ContextWrapper") || extends(class, PROVIDER) {
        // The user's own classes of these names may not fit ours.
        if call_support(t, RUNNING_APP, "adopt", &[object]).is_err() {
            t.catch(errors::LINKAGE)?;
        }
    }
    Ok(object)
}

pub fn read_field(t: &mut Thread, field: &Field, holder: Handle) -> Result<Handle> {
    let value = Java::load(t, holder.obj(t), field.kind, field.offset as usize);
    boxing::boxed(t, Some(field.kind), value)
}

fn cast(t: &mut Thread, class: &'static Class, object: Handle) -> Result<Java> {
    if let Some(kind) = class.kind().filter(|&kind| kind != Kind::Reference) {
        return boxing::unbox_as(t, object, kind);
    }
    match object.get(t).map(|object| object.class()).filter(|own| !own.is_subtype_of(class)) {
        None => Ok(object.into()),
        Some(own) => {
            let [own, wanted] = [own, class].map(|class| lookup::type_name(&class.descriptor()));
            Err(t.throw(errors::CLASS_CAST, format!("wanted {wanted}, got {own}")))
        }
    }
}
