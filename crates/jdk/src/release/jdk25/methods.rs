//! The rows that came with JDK 25, but for those of virtual threads.

#[rustfmt::skip]
macro_rules! methods_of_25 {
    () => { rows! {
        "java/lang/Class" {
            "isInterface()Z" => optimized(Special::IsInterface);
            "isArray()Z" => optimized(Special::IsArray);
            "isPrimitive()Z" => optimized(Special::IsPrimitive);
            // Its field lacks what a nested class's attributes say, which most classes are never asked for.
            "getModifiers()I" =>
                replaced(class::cache_modifiers), optimized(Special::Modifiers), routine(objects::modifiers, Nothing),
                effect(Effect::Answers);
        }
        "java/lang/Thread" {
            static "sleepNanos0(J)V" => native(thread::sleep_nanos);
            static "getNextThreadIdOffset()J" => native(thread::address_of_next_id::<4>);
        }
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "callStackWalk(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;\
                    )Ljava/lang/Object;" => native(stack_walker::start_in_scope::<i32>);
            "fetchStackFrames(IJIII[Ljava/lang/Object;)I" => native(stack_walker::fetch_and_count);
        }
        "java/lang/StackFrameInfo" {
            "expandStackFrameInfo()V" => native(stack_walker::expand);
        }
        "java/lang/ref/PhantomReference" {
            "clear0()V" => native(object::clear_reference);
        }
        "java/lang/Module" {
            "isExplicitlyExportedOrOpened(Ljava/lang/String;Ljava/lang/Module;Z)Z" => seam(Seam::IsExported);
        }
        "jdk/internal/reflect/MethodHandleAccessorFactory" {
            static "newSerializableConstructorAccessor(Ljava/lang/Class;Ljava/lang/reflect/Constructor;\
                    )Ljdk/internal/reflect/ConstructorAccessorImpl;" => wrapped(accessors::for_serialization);
        }
        "java/lang/reflect/ProxyGenerator" {
            static "<clinit>()V" => replaced(system::nothing);
            static "generateProxyClass(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/util/List;I)[B" =>
                wrapped(proxies::generator);
        }
        "jdk/internal/misc/CDS" {
            // There is no class data archive of HotSpot's, though the module system's objects may be restored.
            static "getCDSConfigStatus()I" => returns(Zero);
            static "needsClassInitBarrier0(Ljava/lang/Class;)Z" => refused();
        }
        "jdk/internal/misc/ScopedMemoryAccess" {
            "closeScope0(Ljdk/internal/foreign/MemorySessionImpl;\
                    Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V" => native(foreign::close_scope_25);
        }
        "jdk/internal/vm/vector/VectorSupport" {
            static "getCPUFeatures()Ljava/lang/String;" => native(system::vector_features);
        }
        "jdk/incubator/vector/VectorMathLibrary$Library" {
            static "getDefaultName()Ljava/lang/String;" => replaced(system::vector_math_library);
        }
        "jdk/jfr/internal/JVM" {
            static "isAvailable()Z" => returns(False);
            static "isRecording()Z" => returns(False);
            static "isProduct()Z" => returns(True);
            static "isContainerized()Z" => returns(False);
            static "registerStackFilter([Ljava/lang/String;[Ljava/lang/String;)J" => returns(Zero);
            static "getAllEventClasses()Ljava/util/List;" => native(recorder::no_classes);
            static "getUnloadedEventClassCount()J" => returns(Zero);
            static "setEnabled(JZ)V" => returns(Void);
            static "setStackTraceEnabled(JZ)V" => returns(Void);
            static "setThreshold(JJ)Z" => returns(True);
            static "getPid()Ljava/lang/String;" => native(recorder::process_id);
            static "getTypeId(Ljava/lang/String;)J" => native(recorder::id_of_name);
            static "getTypeId(Ljava/lang/Class;)J" => native(recorder::id_of_class);
            static "isExcluded(Ljava/lang/Thread;)Z" => returns(True);
            static "setFileNotification(J)V" => returns(Void);
            static "setGlobalBufferCount(J)V" => returns(Void);
            static "setGlobalBufferSize(J)V" => returns(Void);
            static "setMemorySize(J)V" => returns(Void);
            static "setStackDepth(I)V" => returns(Void);
            static "setThreadBufferSize(J)V" => returns(Void);
            static "setDumpPath(Ljava/lang/String;)V" => returns(Void);
            static "isExcluded(Ljava/lang/Class;)Z" => returns(False);
            static "isInstrumented(Ljava/lang/Class;)Z" => returns(False);
            static "getConfiguration(Ljava/lang/Class;)Ljava/lang/Object;" => native(recorder::configuration);
            static "setConfiguration(Ljava/lang/Class;Ljdk/jfr/internal/event/EventConfiguration;)Z" =>
                native(recorder::configure);
        }
    } };
}
