//! `Unsafe`.

#[rustfmt::skip]
macro_rules! unsafe_methods {
    () => { rows! {
        "jdk/internal/misc/Unsafe" {
            static "registerNatives()V" => returns(Void);
            "objectFieldOffset0(Ljava/lang/reflect/Field;)J" => native(unsafe_objects::field_offset);
            "staticFieldOffset0(Ljava/lang/reflect/Field;)J" => native(unsafe_objects::field_offset);
            "objectFieldOffset1(Ljava/lang/Class;Ljava/lang/String;)J" => native(unsafe_objects::named_field_offset);
            "staticFieldBase0(Ljava/lang/reflect/Field;)Ljava/lang/Object;" =>
                native(unsafe_objects::static_field_base);
            "arrayBaseOffset0(Ljava/lang/Class;)I" => native(unsafe_objects::array_base_offset);
            "arrayIndexScale0(Ljava/lang/Class;)I" => native(unsafe_objects::array_index_scale);
            "shouldBeInitialized0(Ljava/lang/Class;)Z" => native(unsafe_objects::needs_initializing);
            "ensureClassInitialized0(Ljava/lang/Class;)V" => native(unsafe_objects::initialize);
            "allocateInstance(Ljava/lang/Class;)Ljava/lang/Object;" => native(unsafe_objects::allocate_instance);
            "defineClass0(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;\
                    )Ljava/lang/Class;" => native(unsafe_objects::define_class);
            "throwException(Ljava/lang/Throwable;)V" => native(unsafe_objects::throw);
            "park(ZJ)V" => native(unsafe_objects::park);
            "unpark(Ljava/lang/Object;)V" => native(unsafe_objects::unpark);
            "getLoadAverage0([DI)I" => native(system::load_average);
            "allocateMemory0(J)J" => native(memory::allocate), routine(raw_memory::allocate, Anything);
            "reallocateMemory0(JJ)J" => native(memory::reallocate);
            "freeMemory0(J)V" => native(memory::free), routine(raw_memory::free, Anything);
            "setMemory0(Ljava/lang/Object;JJB)V" => native(memory::fill), routine(raw_memory::set_memory, Anything);
            "copyMemory0(Ljava/lang/Object;JLjava/lang/Object;JJ)V" =>
                native(memory::copy), optimized(Special::CopyMemory), routine(raw_memory::copy_memory, Anything);
            "copySwapMemory0(Ljava/lang/Object;JLjava/lang/Object;JJJ)V" => native(memory::copy_swapped);
            "getUncompressedObject(J)Ljava/lang/Object;" => refused();
            "writeback0(J)V" => refused();
            "writebackPreSync0()V" => refused();
            "writebackPostSync0()V" => refused();
            "fullFence()V" => native(unsafe_access::full_fence), intrinsic(Intrinsic::Fence(Volatile));
            "getBoolean(Ljava/lang/Object;J)Z" =>
                native(unsafe_access::get::<bool>), intrinsic(access(Get, Kind::Boolean, Plain));
            "getBooleanAcquire(Ljava/lang/Object;J)Z" => intrinsic(access(Get, Kind::Boolean, Acquire));
            "getBooleanOpaque(Ljava/lang/Object;J)Z" => intrinsic(access(Get, Kind::Boolean, Opaque));
            "getBooleanVolatile(Ljava/lang/Object;J)Z" =>
                native(unsafe_access::get::<bool>), intrinsic(access(Get, Kind::Boolean, Volatile));
            "getByte(Ljava/lang/Object;J)B" =>
                native(unsafe_access::get::<i8>), intrinsic(access(Get, Kind::Byte, Plain));
            "getByteAcquire(Ljava/lang/Object;J)B" => intrinsic(access(Get, Kind::Byte, Acquire));
            "getByteOpaque(Ljava/lang/Object;J)B" => intrinsic(access(Get, Kind::Byte, Opaque));
            "getByteVolatile(Ljava/lang/Object;J)B" =>
                native(unsafe_access::get::<i8>), intrinsic(access(Get, Kind::Byte, Volatile));
            "getChar(Ljava/lang/Object;J)C" =>
                native(unsafe_access::get::<u16>), intrinsic(access(Get, Kind::Char, Plain));
            "getCharAcquire(Ljava/lang/Object;J)C" => intrinsic(access(Get, Kind::Char, Acquire));
            "getCharOpaque(Ljava/lang/Object;J)C" => intrinsic(access(Get, Kind::Char, Opaque));
            "getCharUnaligned(Ljava/lang/Object;J)C" => intrinsic(access(Get, Kind::Char, Plain));
            "getCharVolatile(Ljava/lang/Object;J)C" =>
                native(unsafe_access::get::<u16>), intrinsic(access(Get, Kind::Char, Volatile));
            "getShort(Ljava/lang/Object;J)S" =>
                native(unsafe_access::get::<i16>), intrinsic(access(Get, Kind::Short, Plain));
            "getShortAcquire(Ljava/lang/Object;J)S" => intrinsic(access(Get, Kind::Short, Acquire));
            "getShortOpaque(Ljava/lang/Object;J)S" => intrinsic(access(Get, Kind::Short, Opaque));
            "getShortUnaligned(Ljava/lang/Object;J)S" => intrinsic(access(Get, Kind::Short, Plain));
            "getShortVolatile(Ljava/lang/Object;J)S" =>
                native(unsafe_access::get::<i16>), intrinsic(access(Get, Kind::Short, Volatile));
            "getInt(Ljava/lang/Object;J)I" =>
                native(unsafe_access::get::<i32>), intrinsic(access(Get, Kind::Int, Plain));
            "getIntAcquire(Ljava/lang/Object;J)I" => intrinsic(access(Get, Kind::Int, Acquire));
            "getIntOpaque(Ljava/lang/Object;J)I" => intrinsic(access(Get, Kind::Int, Opaque));
            "getIntUnaligned(Ljava/lang/Object;J)I" => intrinsic(access(Get, Kind::Int, Plain));
            "getIntVolatile(Ljava/lang/Object;J)I" =>
                native(unsafe_access::get::<i32>), intrinsic(access(Get, Kind::Int, Volatile));
            "getLong(Ljava/lang/Object;J)J" =>
                native(unsafe_access::get::<i64>), intrinsic(access(Get, Kind::Long, Plain));
            "getLongAcquire(Ljava/lang/Object;J)J" => intrinsic(access(Get, Kind::Long, Acquire));
            "getLongOpaque(Ljava/lang/Object;J)J" => intrinsic(access(Get, Kind::Long, Opaque));
            "getLongUnaligned(Ljava/lang/Object;J)J" => intrinsic(access(Get, Kind::Long, Plain));
            "getLongVolatile(Ljava/lang/Object;J)J" =>
                native(unsafe_access::get::<i64>), intrinsic(access(Get, Kind::Long, Volatile));
            "getFloat(Ljava/lang/Object;J)F" =>
                native(unsafe_access::get::<f32>), intrinsic(access(Get, Kind::Float, Plain));
            "getFloatAcquire(Ljava/lang/Object;J)F" => intrinsic(access(Get, Kind::Float, Acquire));
            "getFloatOpaque(Ljava/lang/Object;J)F" => intrinsic(access(Get, Kind::Float, Opaque));
            "getFloatVolatile(Ljava/lang/Object;J)F" =>
                native(unsafe_access::get::<f32>), intrinsic(access(Get, Kind::Float, Volatile));
            "getDouble(Ljava/lang/Object;J)D" =>
                native(unsafe_access::get::<f64>), intrinsic(access(Get, Kind::Double, Plain));
            "getDoubleAcquire(Ljava/lang/Object;J)D" => intrinsic(access(Get, Kind::Double, Acquire));
            "getDoubleOpaque(Ljava/lang/Object;J)D" => intrinsic(access(Get, Kind::Double, Opaque));
            "getDoubleVolatile(Ljava/lang/Object;J)D" =>
                native(unsafe_access::get::<f64>), intrinsic(access(Get, Kind::Double, Volatile));
            "getReference(Ljava/lang/Object;J)Ljava/lang/Object;" =>
                native(unsafe_access::get::<Reference>), intrinsic(access(Get, Kind::Reference, Plain));
            "getReferenceAcquire(Ljava/lang/Object;J)Ljava/lang/Object;" =>
                intrinsic(access(Get, Kind::Reference, Acquire));
            "getReferenceOpaque(Ljava/lang/Object;J)Ljava/lang/Object;" =>
                intrinsic(access(Get, Kind::Reference, Opaque));
            "getReferenceVolatile(Ljava/lang/Object;J)Ljava/lang/Object;" =>
                native(unsafe_access::get::<Reference>), intrinsic(access(Get, Kind::Reference, Volatile));
            "putBoolean(Ljava/lang/Object;JZ)V" =>
                native(unsafe_access::put::<bool>), intrinsic(access(Put, Kind::Boolean, Plain));
            "putBooleanOpaque(Ljava/lang/Object;JZ)V" => intrinsic(access(Put, Kind::Boolean, Opaque));
            "putBooleanRelease(Ljava/lang/Object;JZ)V" => intrinsic(access(Put, Kind::Boolean, MemoryOrder::Release));
            "putBooleanVolatile(Ljava/lang/Object;JZ)V" =>
                native(unsafe_access::put_volatile::<bool>), intrinsic(access(Put, Kind::Boolean, Volatile));
            "putByte(Ljava/lang/Object;JB)V" =>
                native(unsafe_access::put::<i8>), intrinsic(access(Put, Kind::Byte, Plain));
            "putByteOpaque(Ljava/lang/Object;JB)V" => intrinsic(access(Put, Kind::Byte, Opaque));
            "putByteRelease(Ljava/lang/Object;JB)V" => intrinsic(access(Put, Kind::Byte, MemoryOrder::Release));
            "putByteVolatile(Ljava/lang/Object;JB)V" =>
                native(unsafe_access::put_volatile::<i8>), intrinsic(access(Put, Kind::Byte, Volatile));
            "putChar(Ljava/lang/Object;JC)V" =>
                native(unsafe_access::put::<u16>), intrinsic(access(Put, Kind::Char, Plain));
            "putCharOpaque(Ljava/lang/Object;JC)V" => intrinsic(access(Put, Kind::Char, Opaque));
            "putCharRelease(Ljava/lang/Object;JC)V" => intrinsic(access(Put, Kind::Char, MemoryOrder::Release));
            "putCharUnaligned(Ljava/lang/Object;JC)V" => intrinsic(access(Put, Kind::Char, Plain));
            "putCharVolatile(Ljava/lang/Object;JC)V" =>
                native(unsafe_access::put_volatile::<u16>), intrinsic(access(Put, Kind::Char, Volatile));
            "putShort(Ljava/lang/Object;JS)V" =>
                native(unsafe_access::put::<i16>), intrinsic(access(Put, Kind::Short, Plain));
            "putShortOpaque(Ljava/lang/Object;JS)V" => intrinsic(access(Put, Kind::Short, Opaque));
            "putShortRelease(Ljava/lang/Object;JS)V" => intrinsic(access(Put, Kind::Short, MemoryOrder::Release));
            "putShortUnaligned(Ljava/lang/Object;JS)V" => intrinsic(access(Put, Kind::Short, Plain));
            "putShortVolatile(Ljava/lang/Object;JS)V" =>
                native(unsafe_access::put_volatile::<i16>), intrinsic(access(Put, Kind::Short, Volatile));
            "putInt(Ljava/lang/Object;JI)V" =>
                native(unsafe_access::put::<i32>), intrinsic(access(Put, Kind::Int, Plain));
            "putIntOpaque(Ljava/lang/Object;JI)V" => intrinsic(access(Put, Kind::Int, Opaque));
            "putIntRelease(Ljava/lang/Object;JI)V" => intrinsic(access(Put, Kind::Int, MemoryOrder::Release));
            "putIntUnaligned(Ljava/lang/Object;JI)V" => intrinsic(access(Put, Kind::Int, Plain));
            "putIntVolatile(Ljava/lang/Object;JI)V" =>
                native(unsafe_access::put_volatile::<i32>), intrinsic(access(Put, Kind::Int, Volatile));
            "putLong(Ljava/lang/Object;JJ)V" =>
                native(unsafe_access::put::<i64>), intrinsic(access(Put, Kind::Long, Plain));
            "putLongOpaque(Ljava/lang/Object;JJ)V" => intrinsic(access(Put, Kind::Long, Opaque));
            "putLongRelease(Ljava/lang/Object;JJ)V" => intrinsic(access(Put, Kind::Long, MemoryOrder::Release));
            "putLongUnaligned(Ljava/lang/Object;JJ)V" => intrinsic(access(Put, Kind::Long, Plain));
            "putLongVolatile(Ljava/lang/Object;JJ)V" =>
                native(unsafe_access::put_volatile::<i64>), intrinsic(access(Put, Kind::Long, Volatile));
            "putFloat(Ljava/lang/Object;JF)V" =>
                native(unsafe_access::put::<f32>), intrinsic(access(Put, Kind::Float, Plain));
            "putFloatOpaque(Ljava/lang/Object;JF)V" => intrinsic(access(Put, Kind::Float, Opaque));
            "putFloatRelease(Ljava/lang/Object;JF)V" => intrinsic(access(Put, Kind::Float, MemoryOrder::Release));
            "putFloatVolatile(Ljava/lang/Object;JF)V" =>
                native(unsafe_access::put_volatile::<f32>), intrinsic(access(Put, Kind::Float, Volatile));
            "putDouble(Ljava/lang/Object;JD)V" =>
                native(unsafe_access::put::<f64>), intrinsic(access(Put, Kind::Double, Plain));
            "putDoubleOpaque(Ljava/lang/Object;JD)V" => intrinsic(access(Put, Kind::Double, Opaque));
            "putDoubleRelease(Ljava/lang/Object;JD)V" => intrinsic(access(Put, Kind::Double, MemoryOrder::Release));
            "putDoubleVolatile(Ljava/lang/Object;JD)V" =>
                native(unsafe_access::put_volatile::<f64>), intrinsic(access(Put, Kind::Double, Volatile));
            "putReference(Ljava/lang/Object;JLjava/lang/Object;)V" =>
                native(unsafe_access::put::<Reference>), intrinsic(access(Put, Kind::Reference, Plain));
            "putReferenceOpaque(Ljava/lang/Object;JLjava/lang/Object;)V" =>
                intrinsic(access(Put, Kind::Reference, Opaque));
            "putReferenceRelease(Ljava/lang/Object;JLjava/lang/Object;)V" =>
                intrinsic(access(Put, Kind::Reference, MemoryOrder::Release));
            "putReferenceVolatile(Ljava/lang/Object;JLjava/lang/Object;)V" =>
                native(unsafe_access::put_volatile::<Reference>), intrinsic(access(Put, Kind::Reference, Volatile));
            // The byte and short forms are Java loops over a whole `int`.
            "compareAndSetInt(Ljava/lang/Object;JII)Z" =>
                native(unsafe_access::compare_and_set::<i32>), intrinsic(access(CompareAndSet, Kind::Int, Volatile));
            "compareAndSetLong(Ljava/lang/Object;JJJ)Z" =>
                native(unsafe_access::compare_and_set::<i64>), intrinsic(access(CompareAndSet, Kind::Long, Volatile));
            "compareAndSetFloat(Ljava/lang/Object;JFF)Z" => intrinsic(access(CompareAndSet, Kind::Float, Volatile));
            "compareAndSetDouble(Ljava/lang/Object;JDD)Z" => intrinsic(access(CompareAndSet, Kind::Double, Volatile));
            "compareAndSetReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z" =>
                native(unsafe_access::compare_and_set::<Reference>),
                intrinsic(access(CompareAndSet, Kind::Reference, Volatile));
            "weakCompareAndSetInt(Ljava/lang/Object;JII)Z" => intrinsic(access(CompareAndSet, Kind::Int, Volatile));
            "weakCompareAndSetIntAcquire(Ljava/lang/Object;JII)Z" =>
                intrinsic(access(CompareAndSet, Kind::Int, Acquire));
            "weakCompareAndSetIntPlain(Ljava/lang/Object;JII)Z" => intrinsic(access(CompareAndSet, Kind::Int, Plain));
            "weakCompareAndSetIntRelease(Ljava/lang/Object;JII)Z" =>
                intrinsic(access(CompareAndSet, Kind::Int, MemoryOrder::Release));
            "weakCompareAndSetLong(Ljava/lang/Object;JJJ)Z" => intrinsic(access(CompareAndSet, Kind::Long, Volatile));
            "weakCompareAndSetLongAcquire(Ljava/lang/Object;JJJ)Z" =>
                intrinsic(access(CompareAndSet, Kind::Long, Acquire));
            "weakCompareAndSetLongPlain(Ljava/lang/Object;JJJ)Z" => intrinsic(access(CompareAndSet, Kind::Long, Plain));
            "weakCompareAndSetLongRelease(Ljava/lang/Object;JJJ)Z" =>
                intrinsic(access(CompareAndSet, Kind::Long, MemoryOrder::Release));
            "weakCompareAndSetFloat(Ljava/lang/Object;JFF)Z" => intrinsic(access(CompareAndSet, Kind::Float, Volatile));
            "weakCompareAndSetFloatAcquire(Ljava/lang/Object;JFF)Z" =>
                intrinsic(access(CompareAndSet, Kind::Float, Acquire));
            "weakCompareAndSetFloatPlain(Ljava/lang/Object;JFF)Z" =>
                intrinsic(access(CompareAndSet, Kind::Float, Plain));
            "weakCompareAndSetFloatRelease(Ljava/lang/Object;JFF)Z" =>
                intrinsic(access(CompareAndSet, Kind::Float, MemoryOrder::Release));
            "weakCompareAndSetDouble(Ljava/lang/Object;JDD)Z" =>
                intrinsic(access(CompareAndSet, Kind::Double, Volatile));
            "weakCompareAndSetDoubleAcquire(Ljava/lang/Object;JDD)Z" =>
                intrinsic(access(CompareAndSet, Kind::Double, Acquire));
            "weakCompareAndSetDoublePlain(Ljava/lang/Object;JDD)Z" =>
                intrinsic(access(CompareAndSet, Kind::Double, Plain));
            "weakCompareAndSetDoubleRelease(Ljava/lang/Object;JDD)Z" =>
                intrinsic(access(CompareAndSet, Kind::Double, MemoryOrder::Release));
            "weakCompareAndSetReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z" =>
                intrinsic(access(CompareAndSet, Kind::Reference, Volatile));
            "weakCompareAndSetReferenceAcquire(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z" =>
                intrinsic(access(CompareAndSet, Kind::Reference, Acquire));
            "weakCompareAndSetReferencePlain(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z" =>
                intrinsic(access(CompareAndSet, Kind::Reference, Plain));
            "weakCompareAndSetReferenceRelease(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z" =>
                intrinsic(access(CompareAndSet, Kind::Reference, MemoryOrder::Release));
            "getAndAddInt(Ljava/lang/Object;JI)I" => intrinsic(access(Access::GetAndAdd, Kind::Int, Volatile));
            "getAndAddLong(Ljava/lang/Object;JJ)J" => intrinsic(access(Access::GetAndAdd, Kind::Long, Volatile));
            "getAndSetInt(Ljava/lang/Object;JI)I" => intrinsic(access(Access::GetAndSet, Kind::Int, Volatile));
            "getAndSetLong(Ljava/lang/Object;JJ)J" => intrinsic(access(Access::GetAndSet, Kind::Long, Volatile));
            "getAndSetReference(Ljava/lang/Object;JLjava/lang/Object;)Ljava/lang/Object;" =>
                intrinsic(access(Access::GetAndSet, Kind::Reference, Volatile));
            "compareAndExchangeInt(Ljava/lang/Object;JII)I" =>
                native(unsafe_access::compare_and_exchange::<i32>),
                intrinsic(access(CompareAndExchange, Kind::Int, Volatile));
            "compareAndExchangeLong(Ljava/lang/Object;JJJ)J" =>
                native(unsafe_access::compare_and_exchange::<i64>),
                intrinsic(access(CompareAndExchange, Kind::Long, Volatile));
            "compareAndExchangeReference(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;" =>
                native(unsafe_access::compare_and_exchange::<Reference>),
                intrinsic(access(CompareAndExchange, Kind::Reference, Volatile));
        }
        "jdk/internal/misc/ScopedMemoryAccess" {
            static "registerNatives()V" => returns(Void);
        }
    } };
}
