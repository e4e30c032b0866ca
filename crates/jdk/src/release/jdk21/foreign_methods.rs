//! The rows of the foreign API.

#[rustfmt::skip]
macro_rules! foreign_since_21 {
    () => { rows! {
        "jdk/internal/foreign/abi/NativeEntryPoint" {
            static "registerNatives()V" => returns(Void);
            static "makeDowncallStub(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;\
                    [Ljdk/internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J" =>
                native(foreign::make_downcall_stub);
            // Entry points of one shape share a stub, which stays.
            static "freeDowncallStub0(J)Z" => returns(True);
        }
        "jdk/internal/foreign/abi/UpcallLinker" {
            static "registerNatives()V" => returns(Void);
            static "makeUpcallStub(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;\
                    Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J" => native(foreign::make_upcall_stub);
        }
        "jdk/internal/foreign/abi/UpcallStubs" {
            static "registerNatives()V" => returns(Void);
            static "freeUpcallStub0(J)Z" => native(foreign::free_upcall_stub);
        }
        "jdk/internal/foreign/MemorySessionImpl" {
            "checkValidStateRaw()V" => optimized(Special::CheckSession);
        }
    } };
}
