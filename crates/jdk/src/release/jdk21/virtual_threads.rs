//! The rows of virtual threads, continuations and scoped values. Told that there are no continuations, the JDK gives
//! each virtual thread a platform thread of its own.

#[rustfmt::skip]
macro_rules! virtual_threads_since_21 {
    () => { rows! {
        "jdk/internal/vm/ContinuationSupport" {
            static "isSupported0()Z" => returns(False);
        }
        "jdk/internal/vm/Continuation" {
            static "registerNatives()V" => returns(Void);
            static "enterSpecial(Ljdk/internal/vm/Continuation;ZZ)V" => refused();
            static "doYield()I" => refused();
            static "isPinned0(Ljdk/internal/vm/ContinuationScope;)I" => refused();
            static "pin()V" => returns(Void);
            static "unpin()V" => returns(Void);
        }
        "java/lang/Thread" {
            static "currentCarrierThread()Ljava/lang/Thread;" =>
                native(thread::current), intrinsic(Intrinsic::CurrentThread);
            "setCurrentThread(Ljava/lang/Thread;)V" => refused();
            static "scopedValueCache()[Ljava/lang/Object;" => native(thread::scoped_value_cache);
            static "setScopedValueCache([Ljava/lang/Object;)V" => native(thread::set_scoped_value_cache);
            // The JDK asks only after the VM has cleared a thread's bindings, which this one never does.
            static "findScopedValueBindings()Ljava/lang/Object;" => returns(Null);
            static "ensureMaterializedForStackWalk(Ljava/lang/Object;)V" => returns(Void);
        }
        "java/lang/VirtualThread" {
            static "registerNatives()V" => returns(Void);
            "notifyJvmtiStart()V" => returns(Void);
            "notifyJvmtiEnd()V" => returns(Void);
            "notifyJvmtiMount(Z)V" => returns(Void);
            "notifyJvmtiUnmount(Z)V" => returns(Void);
        }
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "setContinuation(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V" => refused();
        }
    } };
}

#[rustfmt::skip]
macro_rules! virtual_threads_of_21 {
    () => { rows! {
        "java/lang/VirtualThread" {
            "notifyJvmtiHideFrames(Z)V" => returns(Void);
        }
    } };
}
