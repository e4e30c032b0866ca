//! The rows that came with JDK 21, but for those of virtual threads.

#[rustfmt::skip]
macro_rules! methods_of_21 {
    () => { rows! {
        "java/lang/Thread" {
            static "sleep0(J)V" => native(thread::sleep_nanos);
            static "getNextThreadIdOffset()J" => native(thread::address_of_next_id::<2>);
        }
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "callStackWalk(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;\
                    )Ljava/lang/Object;" => native(stack_walker::start_in_scope::<i64>);
        }
        "jdk/internal/misc/ScopedMemoryAccess" {
            "closeScope0(Ljdk/internal/foreign/MemorySessionImpl;)Z" => native(foreign::close_scope_21);
        }
        "java/security/AccessController" {
            static "executePrivileged(Ljava/security/PrivilegedAction;Ljava/security/AccessControlContext;\
                    Ljava/lang/Class;)Ljava/lang/Object;" => wrapped(security::privileged_call);
            static "executePrivileged(Ljava/security/PrivilegedExceptionAction;Ljava/security/AccessControlContext;\
                    Ljava/lang/Class;)Ljava/lang/Object;" => wrapped(security::privileged_call);
        }
        "java/lang/invoke/MethodHandleNatives" {
            static "clearCallSiteContext(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V" =>
                returns(Void), in_some_updates();
        }
        "jdk/jfr/internal/JVM" {
            "setDumpPath(Ljava/lang/String;)V" => returns(Void);
            "isContainerized()Z" => returns(False);
            "isExcluded(Ljava/lang/Class;)Z" => returns(False);
            "isInstrumented(Ljava/lang/Class;)Z" => returns(False);
            "getConfiguration(Ljava/lang/Class;)Ljava/lang/Object;" => native(recorder::with_receiver::configuration);
            "setConfiguration(Ljava/lang/Class;Ljdk/jfr/internal/event/EventConfiguration;)Z" =>
                native(recorder::with_receiver::configure);
        }
    } };
}

#[rustfmt::skip]
macro_rules! methods_since_21 {
    () => { rows! {
        "java/lang/Object" {
            "wait0(J)V" => native(object::wait);
        }
        "java/lang/Class" {
            "getClassFileVersion0()I" => native(class::file_version);
            "getClassAccessFlagsRaw0()I" => native(caller::access_flags);
        }
        "java/lang/Thread" {
            static "yield0()V" => native(thread::give_way);
            "getStackTrace0()Ljava/lang/Object;" => native(thread::stack_trace_of);
        }
        "java/lang/StackTraceElement" {
            static "initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V" =>
                native(stack_trace::fill_from_backtrace);
        }
        "java/lang/ref/Finalizer" {
            static "isFinalizationEnabled()Z" => native(system::finalizes);
            // It is for the flight recorder.
            static "reportComplete(Ljava/lang/Object;)V" => returns(Void);
        }
        "jdk/internal/misc/PreviewFeatures" {
            static "isPreviewEnabled()Z" => native(system::allows_preview);
        }
        "jdk/internal/misc/Unsafe" {
            "loadFence()V" => intrinsic(Intrinsic::Fence(Acquire));
            "storeFence()V" => intrinsic(Intrinsic::Fence(MemoryOrder::Release));
        }
        "jdk/internal/perf/Perf" {
            "attach0(I)Ljava/nio/ByteBuffer;" => native(perf_data::attach);
        }
        "jdk/internal/reflect/MethodHandleAccessorFactory" {
            static "newMethodAccessor(Ljava/lang/reflect/Method;Z)Ljdk/internal/reflect/MethodAccessorImpl;" =>
                wrapped(accessors::for_method);
            static "newConstructorAccessor(Ljava/lang/reflect/Constructor;\
                    )Ljdk/internal/reflect/ConstructorAccessorImpl;" => wrapped(accessors::for_constructor);
            static "newFieldAccessor(Ljava/lang/reflect/Field;Z)Ljdk/internal/reflect/FieldAccessorImpl;" =>
                wrapped(accessors::for_field);
        }
        "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor" {
            static "invoke0(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" =>
                native(invocation::invoke);
        }
        "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" {
            static "newInstance0(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" =>
                native(invocation::construct);
        }
        "java/lang/StrictMath" {
            static "sqrt(D)D" => replaced(f64::sqrt), intrinsic(Intrinsic::Sqrt);
        }
    } };
}
