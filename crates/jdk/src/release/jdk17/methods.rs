//! The rows of JDK 17's table that not every release has.

#[rustfmt::skip]
macro_rules! methods_of_17 {
    () => { rows! {
        "java/lang/Object" {
            "wait(J)V" => native(object::wait);
        }
        "java/lang/Thread" {
            static "yield()V" => native(thread::give_way);
            static "sleep(J)V" => native(thread::sleep);
            "stop0(Ljava/lang/Object;)V" => native(thread::stop);
            "suspend0()V" => native(thread::suspend);
            "resume0()V" => native(thread::resume);
            // Early builds ask the VM.
            "isAlive()Z" => native(thread::is_alive), in_some_updates();
        }
        "java/lang/StackTraceElement" {
            static "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V" =>
                native(stack_trace::fill_from_throwable);
        }
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "callStackWalk(JIII[Ljava/lang/Object;)Ljava/lang/Object;" => native(stack_walker::start);
        }
        "jdk/internal/perf/Perf" {
            "attach(Ljava/lang/String;II)Ljava/nio/ByteBuffer;" => native(perf_data::attach_as);
        }
        "java/lang/invoke/MethodHandleNatives" {
            static "clearCallSiteContext(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V" => returns(Void);
            // Nothing in the JDK calls it.
            static "getMembers(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;ILjava/lang/Class;\
                    I[Ljava/lang/invoke/MemberName;)I" => refused();
        }
        "jdk/internal/misc/Unsafe" {
            "loadFence()V" => native(unsafe_access::full_fence), intrinsic(Intrinsic::Fence(Acquire));
            "storeFence()V" => native(unsafe_access::full_fence), intrinsic(Intrinsic::Fence(MemoryOrder::Release));
        }
        "jdk/internal/misc/ScopedMemoryAccess" {
            "closeScope0(Ljdk/internal/misc/ScopedMemoryAccess$Scope;\
                    Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z" => native(foreign::close_scope_17);
        }
        "java/security/AccessController" {
            static "executePrivileged(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;\
                    Ljava/lang/Class;)Ljava/lang/Object;" => wrapped(security::privileged_call);
            static "executePrivileged(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;\
                    Ljava/lang/Class;)Ljava/lang/Object;" => wrapped(security::privileged_call);
        }
        "java/lang/StrictMath" {
            static "sqrt(D)D" => native(f64::sqrt), intrinsic(Intrinsic::Sqrt);
            static "sin(D)D" => routine(strict_math::sin, Nothing), effect(Effect::Answers);
            static "cos(D)D" => routine(strict_math::cos, Nothing), effect(Effect::Answers);
            static "tan(D)D" => routine(strict_math::tan, Nothing), effect(Effect::Answers);
            static "asin(D)D" => routine(strict_math::asin, Nothing), effect(Effect::Answers);
            static "acos(D)D" => routine(strict_math::acos, Nothing), effect(Effect::Answers);
            static "atan(D)D" => routine(strict_math::atan, Nothing), effect(Effect::Answers);
            static "sinh(D)D" => routine(strict_math::sinh, Nothing), effect(Effect::Answers);
            static "cosh(D)D" => routine(strict_math::cosh, Nothing), effect(Effect::Answers);
            static "tanh(D)D" => routine(strict_math::tanh, Nothing), effect(Effect::Answers);
            static "log(D)D" => routine(strict_math::log, Nothing), effect(Effect::Answers);
            static "log10(D)D" => routine(strict_math::log10, Nothing), effect(Effect::Answers);
            static "log1p(D)D" => routine(strict_math::log1p, Nothing), effect(Effect::Answers);
            static "expm1(D)D" => routine(strict_math::expm1, Nothing), effect(Effect::Answers);
            static "atan2(DD)D" => routine(strict_math::atan2, Nothing), effect(Effect::Answers);
            static "IEEEremainder(DD)D" => routine(strict_math::remainder, Nothing), effect(Effect::Answers);
        }
        "java/lang/StringLatin1" {
            static "indexOf([BII)I" => routine(strings::index_of_byte, Nothing);
        }
        "java/lang/StringUTF16" {
            // They return zero at a character that does not fit. Later releases return its index.
            static "compress([CI[BII)I" => routine(strings::compress::<u16>, PrimitiveArrays);
            static "compress([BI[BII)I" => routine(strings::compress::<u8>, PrimitiveArrays);
        }
        "jdk/jfr/internal/JVM" {
            "setSampleThreads(Z)V" => returns(Void);
            "getHandler(Ljava/lang/Class;)Ljava/lang/Object;" => native(recorder::with_receiver::configuration);
            "setHandler(Ljava/lang/Class;Ljdk/jfr/internal/handlers/EventHandler;)Z" =>
                native(recorder::with_receiver::configure);
        }
        "jdk/jfr/internal/EventHandlerCreator" {
            static "createFieldInfos(Ljava/lang/Class;Ljdk/jfr/EventType;)Ljava/util/List;" => replaced(recorder::no_fields);
            "buildWriteMethod()V" => replaced(recorder::no_writer);
        }
    } };
}

#[rustfmt::skip]
macro_rules! methods_of_17_and_21 {
    () => { rows! {
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "fetchStackFrames(JJII[Ljava/lang/Object;)I" => native(stack_walker::fetch);
        }
        "java/lang/Module" {
            "isStaticallyExportedOrOpen(Ljava/lang/String;Ljava/lang/Module;Z)Z" => seam(Seam::IsExported);
        }
        "jdk/internal/misc/CDS" {
            // There is no class data archive of HotSpot's, though the module system's objects may be restored.
            static "isDumpingClassList0()Z" => returns(False);
            static "isDumpingArchive0()Z" => returns(False);
            static "isSharingEnabled0()Z" => returns(False);
        }
        "java/lang/SecurityManager" {
            "getClassContext()[Ljava/lang/Class;" => native(security::class_context);
        }
        "java/security/AccessController" {
            static "getProtectionDomain(Ljava/lang/Class;)Ljava/security/ProtectionDomain;" =>
                native(security::domain_of);
            static "getInheritedAccessControlContext()Ljava/security/AccessControlContext;" =>
                native(security::inherited_context);
            static "getStackAccessControlContext()Ljava/security/AccessControlContext;" =>
                native(security::stack_context);
            static "ensureMaterializedForStackWalk(Ljava/lang/Object;)V" => returns(Void);
            }
        "java/util/concurrent/atomic/AtomicLong" {
            static "VMSupportsCS8()Z" => returns(True);
        }
        "java/lang/Class" {
            "isInterface()Z" =>
                native(class::is_interface), optimized(Special::IsInterface), routine(objects::is_interface, Nothing),
                effect(Effect::Answers);
            "isArray()Z" =>
                native(class::is_array), optimized(Special::IsArray), routine(objects::is_array, Nothing),
                effect(Effect::Answers);
            "isPrimitive()Z" =>
                native(class::is_primitive), optimized(Special::IsPrimitive), routine(objects::is_primitive, Nothing),
                effect(Effect::Answers);
            "getModifiers()I" =>
                native(class::cache_modifiers), optimized(Special::Modifiers), routine(objects::modifiers, Nothing),
                effect(Effect::Answers);
            "getSigners()[Ljava/lang/Object;" => native(class::signers);
            "setSigners([Ljava/lang/Object;)V" => native(class::set_signers);
            "getProtectionDomain0()Ljava/security/ProtectionDomain;" => native(class::domain);
        }
        "jdk/internal/reflect/NativeMethodAccessorImpl" {
            static "invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" =>
                native(invocation::invoke);
        }
        "jdk/internal/reflect/NativeConstructorAccessorImpl" {
            static "newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" =>
                native(invocation::construct);
        }
        "java/lang/StringUTF16" {
            static "isBigEndian()Z" => returns(False);
            static "equals([B[B)Z" => routine(strings::equals::<u16>, Nothing);
        }
        "jdk/jfr/internal/JVM" {
            "isAvailable()Z" => returns(False);
            "isRecording()Z" => returns(False);
            "getAllEventClasses()Ljava/util/List;" => native(recorder::with_receiver::no_classes);
            "getUnloadedEventClassCount()J" => returns(Zero);
            "setEnabled(JZ)V" => returns(Void);
            "setStackTraceEnabled(JZ)V" => returns(Void);
            "setThreshold(JJ)Z" => returns(True);
            "getPid()Ljava/lang/String;" => native(recorder::with_receiver::process_id);
            "getTypeId(Ljava/lang/String;)J" => native(recorder::with_receiver::id_of_name);
            "getTypeId(Ljava/lang/Class;)J" => native(recorder::with_receiver::id_of_class);
            "isExcluded(Ljava/lang/Thread;)Z" => returns(True);
            "setFileNotification(J)V" => returns(Void);
            "setGlobalBufferCount(J)V" => returns(Void);
            "setGlobalBufferSize(J)V" => returns(Void);
            "setMemorySize(J)V" => returns(Void);
            "setStackDepth(I)V" => returns(Void);
            "setThreadBufferSize(J)V" => returns(Void);
        }
    } };
}
