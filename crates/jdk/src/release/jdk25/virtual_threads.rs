//! The rows of virtual threads that came with JDK 25.

#[rustfmt::skip]
macro_rules! virtual_threads_of_25 {
    () => { rows! {
        "java/lang/VirtualThread" {
            static "notifyJvmtiDisableSuspend(Z)V" => returns(Void);
            static "postPinnedEvent(Ljava/lang/String;)V" => returns(Void);
            static "takeVirtualThreadListToUnblock()Ljava/lang/VirtualThread;" => refused();
        }
        "jdk/internal/vm/ThreadSnapshot" {
            static "create(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;" => refused();
        }
    } };
}
