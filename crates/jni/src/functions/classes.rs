//! Finding, defining and asking about classes, and reflection's objects.

use grimsey_bytecode::descriptor;
use grimsey_jdk::lang::{loading, reflect};
use grimsey_jdk::release::common::loaders::{LIBRARY_OWNER, NATIVE_LIBRARIES};
use grimsey_runtime::known::CLASS_MODULE;
use grimsey_runtime::{Definition, Field, Handle, Loader, Result, Thread, errors};

use crate::env::{JMethod, Text, c_slice};

/// The loader of the native method that is running or, in `JNI_OnLoad`, of the class that loads the library.
fn calling_loader(t: &mut Thread) -> Result<&'static Loader> {
    let caller = t.activations().next().map(|activation| activation.method.class);
    match caller {
        Some(class) if class.name == NATIVE_LIBRARIES.as_bytes() && class.loader.is_boot() => {
            let owner = LIBRARY_OWNER.call(t, &[])?.handle();
            Ok(owner.get(t).map_or(class.loader, |owner| owner.as_class().loader))
        }
        Some(class) => Ok(class.loader),
        None => loading::application_loader(t),
    }
}

jni_functions! {
    fn find_class(t, name: Text) -> Handle {
        let name = name.get().ok_or_else(|| t.throw(errors::NO_CLASS_DEF_FOUND, "No class name given"))?;
        let class = calling_loader(t)?.resolve(t, descriptor::class_name(name))?;
        class.initialize(t)?;
        Ok(class.handle())
    }

    fn define_class(t, name: Text, loader: Handle, bytes: *const u8, length: i32) -> Handle {
        // SAFETY: C passes that many.
        let bytes = unsafe { c_slice(bytes, length) }.to_vec();
        let how = Definition::new(Loader::of(t, loader), "JNI");
        Ok(loading::define_class_file(t, name.get(), bytes, how)?.handle())
    }

    fn superclass(t, class: Handle) -> Handle {
        let class = class.as_class(t)?;
        Ok(reflect::superclass(class).map_or(Handle::NULL, |parent| parent.handle()))
    }

    fn is_assignable(t, from: Handle, to: Handle) -> bool {
        Ok(from.as_class(t)?.is_subtype_of(to.as_class(t)?))
    }

    fn object_class(t, object: Handle) -> Handle {
        Ok(object.non_null(t)?.obj(t).class().handle())
    }

    fn is_instance(t, object: Handle, class: Handle) -> bool {
        let class = class.get(t).map(|class| class.as_class());
        Ok(object.get(t).is_none_or(|object| class.is_some_and(|class| object.class().is_subtype_of(class))))
    }

    fn is_virtual_thread(t, object: Handle) -> bool {
        Ok(grimsey_jdk::lang::threads::is_virtual(t, object))
    }

    fn module(t, class: Handle) -> Handle {
        let class = class.non_null(t)?;
        Ok(CLASS_MODULE.get(t, class))
    }

    fn from_reflected_method(t, object: Handle) -> JMethod {
        let method = reflect::method_of(t, object)?;
        method.class.initialize(t)?;
        Ok(JMethod::of(method))
    }

    fn from_reflected_field(t, object: Handle) -> Option<&'static Field> {
        let field = reflect::field_of(t, object)?;
        field.class.initialize(t)?;
        Ok(Some(field))
    }

    fn to_reflected_method(t, _: Handle, method: JMethod) -> Handle {
        let method = method.get(t)?;
        reflect::method_object(t, method)
    }

    fn to_reflected_field(t, _: Handle, field: &'static Field) -> Handle {
        reflect::field_object(t, field)
    }
}
