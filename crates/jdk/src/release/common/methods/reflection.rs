//! Core reflection and method handles.

#[rustfmt::skip]
macro_rules! reflection_methods {
    () => { rows! {
        "java/lang/Class" {
            static "registerNatives()V" => returns(Void);
            static "forName0(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;" =>
                native(class_loader::for_name);
            static "desiredAssertionStatus0(Ljava/lang/Class;)Z" => native(class_loader::has_assertions);
            "isInstance(Ljava/lang/Object;)Z" =>
                native(class::is_instance), optimized(Special::IsInstance), routine(objects::has_instance, Nothing),
                effect(Effect::Answers);
            "isAssignableFrom(Ljava/lang/Class;)Z" =>
                native(class::is_assignable_from), optimized(Special::IsAssignableFrom),
                routine(objects::is_assignable_from, Nothing), effect(Effect::Answers);
            "isHidden()Z" => native(class::is_hidden), routine(objects::is_hidden, Nothing);
            "isRecord0()Z" => native(class::is_record);
            "initClassName()Ljava/lang/String;" => native(class::class_name);
            "getSuperclass()Ljava/lang/Class;" =>
                native(class::superclass), optimized(Special::Superclass), routine(objects::superclass, Nothing),
                effect(Effect::Answers);
            "getInterfaces0()[Ljava/lang/Class;" => native(class::interfaces);
            static "getPrimitiveClass(Ljava/lang/String;)Ljava/lang/Class;" => native(class::primitive_class);
            "getGenericSignature0()Ljava/lang/String;" => native(class::signature);
            "getRawAnnotations()[B" => native(class::annotations);
            "getRawTypeAnnotations()[B" => native(class::type_annotations);
            "getConstantPool()Ljdk/internal/reflect/ConstantPool;" => native(constant_pool::pool_object);
            "getRecordComponents0()[Ljava/lang/reflect/RecordComponent;" => native(members::record_components);
            "getDeclaredFields0(Z)[Ljava/lang/reflect/Field;" => native(members::declared_fields);
            "getDeclaredMethods0(Z)[Ljava/lang/reflect/Method;" => native(members::declared_executables::<false>);
            "getDeclaredConstructors0(Z)[Ljava/lang/reflect/Constructor;" =>
                native(members::declared_executables::<true>);
            "getEnclosingMethod0()[Ljava/lang/Object;" => native(nesting::enclosing_method);
            "getDeclaringClass0()Ljava/lang/Class;" => native(nesting::declaring_class);
            "getSimpleBinaryName0()Ljava/lang/String;" => native(nesting::simple_name);
            "getDeclaredClasses0()[Ljava/lang/Class;" => native(nesting::member_classes);
            "getNestHost0()Ljava/lang/Class;" => native(nesting::nest_host);
            "getNestMembers0()[Ljava/lang/Class;" => native(nesting::nest_members);
            "getPermittedSubclasses0()[Ljava/lang/Class;" => native(nesting::permitted_subclasses);
        }
        "java/lang/reflect/Array" {
            static "getLength(Ljava/lang/Object;)I" =>
                native(array::length), optimized(Special::ArrayLength), routine(objects::array_length, Nothing);
            static "get(Ljava/lang/Object;I)Ljava/lang/Object;" => native(array::get);
            static "set(Ljava/lang/Object;ILjava/lang/Object;)V" => native(array::set);
            static "newArray(Ljava/lang/Class;I)Ljava/lang/Object;" =>
                native(array::new), optimized(Special::NewArray), routine(objects::new_array, Anything),
                effect(Effect::Allocates);
            static "multiNewArray(Ljava/lang/Class;[I)Ljava/lang/Object;" => native(array::new_nested);
            static "getBoolean(Ljava/lang/Object;I)Z" => native(array::get_primitive::<bool>);
            static "getByte(Ljava/lang/Object;I)B" => native(array::get_primitive::<i8>);
            static "getChar(Ljava/lang/Object;I)C" => native(array::get_primitive::<u16>);
            static "getShort(Ljava/lang/Object;I)S" => native(array::get_primitive::<i16>);
            static "getInt(Ljava/lang/Object;I)I" => native(array::get_primitive::<i32>);
            static "getLong(Ljava/lang/Object;I)J" => native(array::get_primitive::<i64>);
            static "getFloat(Ljava/lang/Object;I)F" => native(array::get_primitive::<f32>);
            static "getDouble(Ljava/lang/Object;I)D" => native(array::get_primitive::<f64>);
            static "setBoolean(Ljava/lang/Object;IZ)V" => native(array::set_primitive::<bool>);
            static "setByte(Ljava/lang/Object;IB)V" => native(array::set_primitive::<i8>);
            static "setChar(Ljava/lang/Object;IC)V" => native(array::set_primitive::<u16>);
            static "setShort(Ljava/lang/Object;IS)V" => native(array::set_primitive::<i16>);
            static "setInt(Ljava/lang/Object;II)V" => native(array::set_primitive::<i32>);
            static "setLong(Ljava/lang/Object;IJ)V" => native(array::set_primitive::<i64>);
            static "setFloat(Ljava/lang/Object;IF)V" => native(array::set_primitive::<f32>);
            static "setDouble(Ljava/lang/Object;ID)V" => native(array::set_primitive::<f64>);
        }
        "java/lang/reflect/Executable" {
            "getParameters0()[Ljava/lang/reflect/Parameter;" => native(members::parameters);
            "getTypeAnnotationBytes0()[B" => native(members::method_type_annotations);
        }
        "java/lang/reflect/Field" {
            "getTypeAnnotationBytes0()[B" => native(members::field_type_annotations);
        }
        "jdk/internal/reflect/Reflection" {
            static "getCallerClass()Ljava/lang/Class;" => native(caller::caller_class), optimized(Special::CallerClass);
            static "getClassAccessFlags(Ljava/lang/Class;)I" =>
                native(caller::access_flags), routine(objects::access_flags, Nothing);
            // It would parse all the method's annotations, and make a proxy for each.
            static "isCallerSensitive(Ljava/lang/reflect/Method;)Z" => replaced(caller::is_sensitive);
            static "areNestMates(Ljava/lang/Class;Ljava/lang/Class;)Z" => native(caller::are_nestmates);
        }
        "jdk/internal/reflect/ConstantPool" {
            "getSize0(Ljava/lang/Object;)I" => native(constant_pool::size);
            "getTagAt0(Ljava/lang/Object;I)B" => native(constant_pool::tag);
            "getUTF8At0(Ljava/lang/Object;I)Ljava/lang/String;" => native(constant_pool::utf8);
            "getIntAt0(Ljava/lang/Object;I)I" => native(constant_pool::int);
            "getLongAt0(Ljava/lang/Object;I)J" => native(constant_pool::long);
            "getFloatAt0(Ljava/lang/Object;I)F" => native(constant_pool::float);
            "getDoubleAt0(Ljava/lang/Object;I)D" => native(constant_pool::double);
            "getStringAt0(Ljava/lang/Object;I)Ljava/lang/String;" => native(constant_pool::string);
            "getClassAt0(Ljava/lang/Object;I)Ljava/lang/Class;" => native(constant_pool::class::<true>);
            "getClassAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/Class;" => native(constant_pool::class::<false>);
            "getFieldAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;" => native(constant_pool::field::<true>);
            "getFieldAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Field;" =>
                native(constant_pool::field::<false>);
            "getMethodAt0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;" => native(constant_pool::method::<true>);
            "getMethodAtIfLoaded0(Ljava/lang/Object;I)Ljava/lang/reflect/Member;" =>
                native(constant_pool::method::<false>);
            "getClassRefIndexAt0(Ljava/lang/Object;I)I" => native(constant_pool::class_index);
            "getMemberRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;" => native(constant_pool::member_names);
            "getNameAndTypeRefIndexAt0(Ljava/lang/Object;I)I" => native(constant_pool::name_and_type_index);
            "getNameAndTypeRefInfoAt0(Ljava/lang/Object;I)[Ljava/lang/String;" => native(constant_pool::name_and_type);
        }
        "sun/reflect/generics/factory/CoreReflectionFactory" {
            "makeNamedType(Ljava/lang/String;)Ljava/lang/reflect/Type;" => seam(Seam::FindNamedType);
        }
        "java/lang/invoke/MethodHandleNatives" {
            static "registerNatives()V" => returns(Void);
            // The JDK compares its constants with those that the VM names, and this one names none.
            static "getNamedCon(I[Ljava/lang/Object;)I" => returns(Zero);
            // The JDK calls it only if the VM holds bootstrap arguments back.
            static "copyOutBootstrapArguments(Ljava/lang/Class;[III[Ljava/lang/Object;IZLjava/lang/Object;)V" =>
                refused();
            static "init(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V" => native(member_name::init);
            static "expand(Ljava/lang/invoke/MemberName;)V" => native(member_name::expand);
            static "resolve(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;" =>
                native(resolution::resolve);
            static "objectFieldOffset(Ljava/lang/invoke/MemberName;)J" => native(member_name::field_offset);
            static "staticFieldOffset(Ljava/lang/invoke/MemberName;)J" => native(member_name::field_offset);
            static "staticFieldBase(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" =>
                native(member_name::static_field_base);
            static "getMemberVMInfo(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;" => native(member_name::vm_info);
            static "setCallSiteTargetNormal(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" =>
                native(call_site::set_target);
            static "setCallSiteTargetVolatile(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V" =>
                native(call_site::set_target);
        }
        "java/lang/invoke/LambdaProxyClassArchive" {
            // No lambda class is archived.
            static "addToArchive(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
                    Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MemberName;Ljava/lang/invoke/MethodType;\
                    Ljava/lang/Class;)V" => returns(Void);
            static "findFromArchive(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
                    Ljava/lang/invoke/MethodType;Ljava/lang/invoke/MemberName;Ljava/lang/invoke/MethodType;\
                    )Ljava/lang/Class;" => returns(Null);
        }
        "java/lang/invoke/MethodHandleImpl" {
            static "isCompileConstant(Ljava/lang/Object;)Z" => optimized(Special::IsCompileConstant);
            static "profileBoolean(Z[I)Z" => optimized(Special::ProfileBoolean);
        }
        "java/lang/invoke/MutableCallSite" {
            "getTarget()Ljava/lang/invoke/MethodHandle;" => optimized(Special::SiteTarget);
        }
        "java/lang/invoke/VolatileCallSite" {
            "getTarget()Ljava/lang/invoke/MethodHandle;" => optimized(Special::VolatileSiteTarget);
        }
        "java/lang/invoke/Invokers" {
            static "checkCustomized(Ljava/lang/invoke/MethodHandle;)V" => optimized(Special::CheckCustomized);
        }
        "java/lang/invoke/MethodHandle" {
            "invokeExact([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "invoke([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "invokeBasic([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic(), optimized(Special::InvokeBasic);
            static "linkToVirtual([Ljava/lang/Object;)Ljava/lang/Object;" =>
                polymorphic(), optimized(Special::LinkToVirtual);
            static "linkToStatic([Ljava/lang/Object;)Ljava/lang/Object;" =>
                polymorphic(), optimized(Special::LinkToExact);
            static "linkToSpecial([Ljava/lang/Object;)Ljava/lang/Object;" =>
                polymorphic(), optimized(Special::LinkToExact);
            static "linkToInterface([Ljava/lang/Object;)Ljava/lang/Object;" =>
                polymorphic(), optimized(Special::LinkToVirtual);
            static "linkToNative([Ljava/lang/Object;)Ljava/lang/Object;" =>
                polymorphic(), optimized(Special::LinkToNative);
        }
        "java/lang/invoke/VarHandle" {
            "get([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "set([Ljava/lang/Object;)V" => polymorphic();
            "getVolatile([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "setVolatile([Ljava/lang/Object;)V" => polymorphic();
            "getOpaque([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "setOpaque([Ljava/lang/Object;)V" => polymorphic();
            "getAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "setRelease([Ljava/lang/Object;)V" => polymorphic();
            "compareAndSet([Ljava/lang/Object;)Z" => polymorphic();
            "compareAndExchange([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "compareAndExchangeAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "compareAndExchangeRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "weakCompareAndSetPlain([Ljava/lang/Object;)Z" => polymorphic();
            "weakCompareAndSet([Ljava/lang/Object;)Z" => polymorphic();
            "weakCompareAndSetAcquire([Ljava/lang/Object;)Z" => polymorphic();
            "weakCompareAndSetRelease([Ljava/lang/Object;)Z" => polymorphic();
            "getAndSet([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndSetAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndSetRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndAdd([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndAddAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndAddRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseOr([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseOrAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseOrRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseAnd([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseAndAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseAndRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseXor([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseXorAcquire([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
            "getAndBitwiseXorRelease([Ljava/lang/Object;)Ljava/lang/Object;" => polymorphic();
        }
    } };
}
