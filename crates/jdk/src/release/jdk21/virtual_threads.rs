//! Virtual threads, continuations and scoped values.

use grimsey_runtime::{Blocking, Continuations, Handle, KnownClass, KnownField, KnownMethod};

pub const THREAD: &str = "java/lang/VirtualThread";
pub const CONTINUATION: &str = "jdk/internal/vm/Continuation";
/// The method in which each continuation starts.
pub const ENTER: &str = "enter";

pub static SCOPE: KnownField<Handle> = KnownField::new(CONTINUATION, "scope");
pub static CONTINUATION_OF_THREAD: KnownField<Handle> = KnownField::new(THREAD, "cont");
/// Null while the thread is not mounted.
pub static CARRIER: KnownField<Handle> = KnownField::new(THREAD, "carrierThread");

pub(super) static CONTINUATIONS: Continuations = continuations(None);

pub(in crate::release) const fn continuations(blocking: Option<Blocking>) -> Continuations {
    Continuations {
        enter: KnownMethod::new(CONTINUATION, ENTER, "(Ljdk/internal/vm/Continuation;Z)V"),
        tail: KnownField::new(CONTINUATION, "tail"),
        chunk: KnownClass::new("jdk/internal/vm/StackChunk"),
        blocking,
    }
}

#[rustfmt::skip]
macro_rules! virtual_threads_since_21 {
    () => { rows! {
        "jdk/internal/vm/ContinuationSupport" {
            static "isSupported0()Z" => native(virtual_threads::are_supported);
        }
        "jdk/internal/vm/Continuation" {
            static "registerNatives()V" => returns(Void);
            static "enterSpecial(Ljdk/internal/vm/Continuation;ZZ)V" => switch(Switch::Run);
            static "doYield()I" => switch(Switch::Yield);
            static "isPinned0(Ljdk/internal/vm/ContinuationScope;)I" => native(virtual_threads::why_pinned);
            static "pin()V" => native(virtual_threads::pin), routine(carrier::pin, Anything);
            static "unpin()V" => native(virtual_threads::unpin), routine(carrier::unpin, Anything);
        }
        "java/lang/Thread" {
            static "currentCarrierThread()Ljava/lang/Thread;" =>
                native(virtual_threads::carrier), intrinsic(Intrinsic::Thread(ThreadSlot::Carrier));
            "setCurrentThread(Ljava/lang/Thread;)V" =>
                native(virtual_threads::set_current), routine(carrier::set_current, Anything);
            static "scopedValueCache()[Ljava/lang/Object;" =>
                native(virtual_threads::scoped_values), intrinsic(Intrinsic::Thread(ThreadSlot::ScopedValues));
            static "setScopedValueCache([Ljava/lang/Object;)V" =>
                native(virtual_threads::set_scoped_values), routine(carrier::set_scoped_values, Anything);
            // The JDK asks only after the VM has cleared a thread's bindings, which this one never does.
            static "findScopedValueBindings()Ljava/lang/Object;" => returns(Null);
            static "ensureMaterializedForStackWalk(Ljava/lang/Object;)V" => returns(Void), intrinsic(Intrinsic::Empty);
        }
        "java/lang/VirtualThread" {
            static "registerNatives()V" => returns(Void);
            // No agent can have the capability for these events.
            "notifyJvmtiStart()V" => returns(Void), intrinsic(Intrinsic::Empty);
            "notifyJvmtiEnd()V" => returns(Void), intrinsic(Intrinsic::Empty);
            "notifyJvmtiMount(Z)V" => returns(Void), intrinsic(Intrinsic::Empty);
            "notifyJvmtiUnmount(Z)V" => returns(Void), intrinsic(Intrinsic::Empty);
            static "notifyJvmtiDisableSuspend(Z)V" => returns(Void), intrinsic(Intrinsic::Empty), in_some_updates();
        }
        "java/lang/StackStreamFactory$AbstractStackWalker" {
            "setContinuation(J[Ljava/lang/Object;Ljdk/internal/vm/Continuation;)V" => native(stack_walker::go_on_in);
        }
    } };
}

#[rustfmt::skip]
macro_rules! virtual_threads_of_21 {
    () => { rows! {
        "java/lang/VirtualThread" {
            "notifyJvmtiHideFrames(Z)V" => returns(Void), intrinsic(Intrinsic::Empty);
        }
    } };
}
