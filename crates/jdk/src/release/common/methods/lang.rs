//! Objects, threads, loaders and the process.

#[rustfmt::skip]
macro_rules! lang_methods {
    () => { rows! {
        "java/lang/Object" {
            "getClass()Ljava/lang/Class;" => native(object::class), intrinsic(Intrinsic::GetClass);
            "hashCode()I" =>
                native(object::identity_hash), routine(objects::hash_code, Nothing), effect(Effect::Hashes);
            "clone()Ljava/lang/Object;" =>
                native(object::clone), optimized(Special::Clone), routine(objects::clone, Anything),
                effect(Effect::Clones);
            "notify()V" => native(object::notify);
            "notifyAll()V" => native(object::notify_all);
            "<init>()V" => replaced(object::construct), intrinsic(Intrinsic::Construct);
        }
        "java/lang/String" {
            "intern()Ljava/lang/String;" => native(object::intern);
            static "checkIndex(II)V" => optimized(Special::CheckIndex);
        }
        "java/lang/System" {
            static "registerNatives()V" => returns(Void);
            static "currentTimeMillis()J" => native(system::millis), routine(system::millis, Anything);
            static "nanoTime()J" => native(system::nanos), routine(system::nanos, Anything);
            static "arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V" =>
                native(array_copy::copy), optimized(Special::ArrayCopy), routine(arrays::copy, Anything),
                effect(Effect::CopiesElements);
            static "identityHashCode(Ljava/lang/Object;)I" =>
                native(object::identity_hash), routine(objects::identity_hash, Nothing), effect(Effect::Hashes);
        }
        "java/lang/Runtime" {
            "availableProcessors()I" => native(system::processors);
            "freeMemory()J" => native(system::free_memory);
            "totalMemory()J" => native(system::total_memory);
            "maxMemory()J" => native(system::max_memory);
            "gc()V" => native(system::collect);
            "exit(I)V" => replaced_if(process::is_hosted, process::refuse_exit);
            "halt(I)V" => replaced_if(process::is_hosted, process::refuse_exit);
        }
        "java/lang/Shutdown" {
            static "beforeHalt()V" => returns(Void);
            static "halt0(I)V" => native(system::halt);
        }
        "java/lang/ProcessHandleImpl$Info" {
            static "info(JJ)Ljava/lang/ProcessHandle$Info;" => wrapped(process::describer);
        }
        "java/lang/Thread" {
            static "registerNatives()V" => returns(Void);
            static "currentThread()Ljava/lang/Thread;" => native(thread::current), intrinsic(Intrinsic::Thread(ThreadSlot::Current));
            "start0()V" => native(threads::start);
            "interrupt0()V" => native(thread::interrupt);
            static "holdsLock(Ljava/lang/Object;)Z" => native(thread::holds_lock);
            static "getThreads()[Ljava/lang/Thread;" => native(thread::array_of_live);
            static "dumpThreads([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;" => native(thread::dump);
            "setNativeName(Ljava/lang/String;)V" => native(threads::rename);
            // Linux gives an ordinary user's threads no priorities, and has no interrupt event.
            "setPriority0(I)V" => returns(Void);
            static "clearInterruptEvent()V" => returns(Void);
            static "onSpinWait()V" => routine(system::pause, Anything);
        }
        "java/lang/Throwable" {
            "fillInStackTrace(I)Ljava/lang/Throwable;" => native(stack_trace::record), effect(Effect::None);
            "printStackTrace(Ljava/lang/Throwable$PrintStreamOrWriter;)V" => seam(Seam::PrintStackTrace);
            "toString()Ljava/lang/String;" => seam(Seam::DescribeThrowable);
        }
        "java/lang/StackTraceElement" {
            static "initStackTraceElement(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V" =>
                native(stack_walker::fill_from_frame);
            "toString()Ljava/lang/String;" => seam(Seam::DescribeFrame);
        }
        "java/lang/NullPointerException" {
            "getExtendedNPEMessage()Ljava/lang/String;" => native(stack_trace::explain_null_pointer);
        }
        "java/lang/LiveStackFrameInfo" {
            "getLocals()[Ljava/lang/Object;" => replaced(stack_walker::refuse_slots);
            "getStack()[Ljava/lang/Object;" => replaced(stack_walker::refuse_slots);
        }
        "java/lang/StackStreamFactory" {
            static "checkStackWalkModes()Z" => returns(True);
        }
        "java/lang/ref/Reference" {
            static "getAndClearReferencePendingList()Ljava/lang/ref/Reference;" =>
                native(object::take_pending_references);
            static "hasReferencePendingList()Z" => native(object::has_pending_references);
            static "waitForReferencePendingList()V" => native(object::wait_for_pending_references);
            "clear0()V" => native(object::clear_reference);
            static "reachabilityFence(Ljava/lang/Object;)V" => optimized(Special::KeepAlive);
            "refersTo0(Ljava/lang/Object;)Z" =>
                native(object::refers_to), optimized(Special::RefersTo), routine(objects::refers_to, Nothing);
        }
        "java/lang/ref/PhantomReference" {
            "refersTo0(Ljava/lang/Object;)Z" =>
                native(object::refers_to), optimized(Special::RefersTo), routine(objects::refers_to, Nothing);
        }
        "java/lang/ClassLoader" {
            static "registerNatives()V" => returns(Void);
            static "defineClass0(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;\
                    [BIILjava/security/ProtectionDomain;ZILjava/lang/Object;)Ljava/lang/Class;" =>
                native(class_loader::define_for_lookup);
            static "defineClass1(Ljava/lang/ClassLoader;Ljava/lang/String;[BIILjava/security/ProtectionDomain;\
                    Ljava/lang/String;)Ljava/lang/Class;" => native(class_loader::define_from_array);
            static "defineClass2(Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/nio/ByteBuffer;\
                    IILjava/security/ProtectionDomain;Ljava/lang/String;)Ljava/lang/Class;" =>
                native(class_loader::define_from_buffer);
            static "findBootstrapClass(Ljava/lang/String;)Ljava/lang/Class;" => native(class_loader::find_boot_class);
            "findLoadedClass0(Ljava/lang/String;)Ljava/lang/Class;" => native(class_loader::find_loaded_class);
            static "retrieveDirectives()Ljava/lang/AssertionStatusDirectives;" => native(class_loader::directives);
            static "loadLibrary(Ljava/lang/Class;Ljava/lang/String;)Ljdk/internal/loader/NativeLibrary;" =>
                seam(Seam::LoadLibrary);
        }
        "java/lang/Module" {
            static "defineModule0(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V" =>
                native(state::define_module);
            static "addReads0(Ljava/lang/Module;Ljava/lang/Module;)V" => returns(Void);
            static "addExports0(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V" => returns(Void);
            static "addExportsToAll0(Ljava/lang/Module;Ljava/lang/String;)V" => returns(Void);
            static "addExportsToAllUnnamed0(Ljava/lang/Module;Ljava/lang/String;)V" => returns(Void);
        }
        "jdk/internal/loader/BootLoader" {
            static "getSystemPackageNames()[Ljava/lang/String;" => native(module::boot_packages);
            static "getSystemPackageLocation(Ljava/lang/String;)Ljava/lang/String;" =>
                native(module::boot_package_location);
            static "setBootLoaderUnnamedModule0(Ljava/lang/Module;)V" => native(module::set_boot_unnamed_module);
        }
        "jdk/internal/loader/BuiltinClassLoader" {
            "findClassOnClassPathOrNull(Ljava/lang/String;)Ljava/lang/Class;" => seam(Seam::FindClass);
            "findLoadedModule(Ljava/lang/String;)Ljdk/internal/loader/BuiltinClassLoader$LoadedModule;" =>
                seam(Seam::FindModule);
        }
        "jdk/internal/loader/URLClassPath$JarLoader" {
            "getJarFile(Ljava/net/URL;)Ljava/util/jar/JarFile;" => seam(Seam::OpenJar);
        }
        "jdk/internal/loader/Resource" {
            "getByteBuffer()Ljava/nio/ByteBuffer;" => seam(Seam::ResourceBuffer);
            "getBytes()[B" => seam(Seam::ResourceBytes);
        }
        "jdk/internal/jimage/NativeImageBuffer" {
            // It would load `libjimage`, and with that the C++ library, for a method that is ours.
            static "<clinit>()V" => replaced(system::nothing);
            static "getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;" => native(system::image_buffer);
        }
        "jdk/internal/util/SystemProps$Raw" {
            static "vmProperties()[Ljava/lang/String;" => native(system::vm_properties);
        }
        "jdk/internal/misc/VM" {
            static "initialize()V" => returns(Void);
            static "getRuntimeArguments()[Ljava/lang/String;" => native(system::vm_arguments);
            static "getNanoTimeAdjustment(J)J" => native(system::nanos_since);
            static "latestUserDefinedLoader0()Ljava/lang/ClassLoader;" => native(system::latest_user_loader);
        }
        "jdk/internal/misc/Signal" {
            static "findSignal0(Ljava/lang/String;)I" => native(signal::number_of);
            static "handle0(IJ)J" => native(signal::set_handler);
            static "raise0(I)V" => native(signal::raise);
        }
        "jdk/internal/misc/CDS" {
            static "getRandomSeedForDumping()J" => returns(Zero);
            static "initializeFromArchive(Ljava/lang/Class;)V" => native(state::initialize_class);
            static "defineArchivedModules(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V" =>
                native(state::define_modules);
            static "logLambdaFormInvoker(Ljava/lang/String;)V" => refused();
            static "dumpClassList(Ljava/lang/String;)V" => refused();
            static "dumpDynamicArchive(Ljava/lang/String;)V" => refused();
        }
        "jdk/internal/perf/Perf" {
            static "registerNatives()V" => returns(Void);
            "createLong(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;" => native(system::new_counter);
            "highResCounter()J" => native(system::ticks);
            "highResFrequency()J" => native(system::ticks_per_second);
            "detach(Ljava/nio/ByteBuffer;)V" => native(perf_data::detach);
            "createByteArray(Ljava/lang/String;II[BI)Ljava/nio/ByteBuffer;" => native(perf_data::new_string);
        }
        "jdk/internal/vm/vector/VectorSupport" {
            static "registerNatives()I" => returns(Zero);
            static "getMaxLaneCount(Ljava/lang/Class;)I" => native(system::max_lane_count);
        }
    } };
}
