//! The methods that the Vector API is built on. Their parameters change with each release.

#[rustfmt::skip]
macro_rules! vector_methods {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "blend(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorBlendOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" => optimized(Special::Vector(VectorMethod::Blend));
            static "indexVector(Ljava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$IndexOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::AddIndex));
            static "insert(Ljava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    IJLjdk/internal/vm/vector/VectorSupport$VecInsertOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::Insert));
        }
    } };
}

#[rustfmt::skip]
macro_rules! vector_methods_until_21 {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "extract(Ljava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    ILjdk/internal/vm/vector/VectorSupport$VecExtractOp;)J" =>
                optimized(Special::Vector(VectorMethod::Extract));
            static "shuffleIota(Ljava/lang/Class;Ljava/lang/Class;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    IIIILjdk/internal/vm/vector/VectorSupport$ShuffleIotaOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorShuffle;" =>
                optimized(Special::Vector(VectorMethod::ShuffleIota));
        }
    } };
}

#[rustfmt::skip]
macro_rules! vector_methods_from_21 {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "binaryOp(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorPayload;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorPayload;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$BinaryOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::Binary));
            static "fromBitsCoerced(Ljava/lang/Class;Ljava/lang/Class;\
                    IJILjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$FromBitsCoercedOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::FromBits));
            static "broadcastInt(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;ILjdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorBroadcastIntOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" => optimized(Special::Vector(VectorMethod::Shift));
            static "compare(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorCompareOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorMask;" =>
                optimized(Special::Vector(VectorMethod::Compare));
            static "convert(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorPayload;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorConvertOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::Convert { reinterpret: 19 }));
            static "indexPartiallyInUpperRange(Ljava/lang/Class;Ljava/lang/Class;\
                    IJJLjdk/internal/vm/vector/VectorSupport$IndexPartiallyInUpperRangeOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorMask;" =>
                optimized(Special::Vector(VectorMethod::UpperRange));
            static "maskReductionCoerced(ILjava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMaskOp;)J" =>
                optimized(Special::Vector(VectorMethod::ReduceMask { true_count: 20 }));
            static "rearrangeOp(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorShuffle;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorRearrangeOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::Rearrange));
            static "reductionCoerced(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$ReductionOperation;)J" =>
                optimized(Special::Vector(VectorMethod::Reduce));
            static "ternaryOp(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$TernaryOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::Ternary));
            static "test(ILjava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;Ljava/util/function/BiFunction;)Z" =>
                optimized(Special::Vector(VectorMethod::Test));
            static "unaryOp(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$UnaryOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" => optimized(Special::Vector(VectorMethod::Unary));
        }
    } };
}

#[rustfmt::skip]
macro_rules! vector_methods_of_17 {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "binaryOp(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;Ljava/lang/Object;\
                    Ljava/util/function/BiFunction;)Ljava/lang/Object;" =>
                optimized(Special::Vector(VectorMethod::Binary));
            static "broadcastCoerced(Ljava/lang/Class;Ljava/lang/Class;\
                    IJLjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$BroadcastOperation;)Ljava/lang/Object;" =>
                optimized(Special::Vector(VectorMethod::Broadcast));
            static "broadcastInt(ILjava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorBroadcastIntOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" => optimized(Special::Vector(VectorMethod::Shift));
            static "compare(ILjava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorCompareOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorMask;" =>
                optimized(Special::Vector(VectorMethod::Compare));
            static "convert(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorPayload;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorConvertOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::Convert { reinterpret: 18 }));
            static "load(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;JLjava/lang/Object;\
                    ILjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$LoadOperation;)Ljava/lang/Object;" =>
                optimized(Special::Vector(VectorMethod::Load));
            static "maskReductionCoerced(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMaskOp;)I" =>
                optimized(Special::Vector(VectorMethod::ReduceMask { true_count: 19 }));
            static "rearrangeOp(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorShuffle;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorRearrangeOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::Rearrange));
            static "reductionCoerced(ILjava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljava/util/function/Function;)J" =>
                optimized(Special::Vector(VectorMethod::Reduce));
            static "shuffleToVector(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorShuffle;\
                    ILjdk/internal/vm/vector/VectorSupport$ShuffleToVectorOperation;)Ljava/lang/Object;" =>
                optimized(Special::Vector(VectorMethod::ShuffleToVector));
            static "store(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$Vector;Ljava/lang/Object;\
                    ILjdk/internal/vm/vector/VectorSupport$StoreVectorOperation;)V" =>
                optimized(Special::Vector(VectorMethod::Store));
            static "ternaryOp(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;Ljava/lang/Object;\
                    Ljava/lang/Object;Ljdk/internal/vm/vector/VectorSupport$TernaryOperation;)Ljava/lang/Object;" =>
                optimized(Special::Vector(VectorMethod::Ternary));
            static "test(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;Ljava/lang/Object;\
                    Ljava/util/function/BiFunction;)Z" => optimized(Special::Vector(VectorMethod::Test));
            static "unaryOp(ILjava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;Ljava/util/function/Function;\
                    )Ljava/lang/Object;" => optimized(Special::Vector(VectorMethod::Unary));
        }
    } };
}

#[rustfmt::skip]
macro_rules! vector_methods_of_21 {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "load(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;JLjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$LoadOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::Load));
            static "loadMasked(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorMask;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$LoadVectorMaskedOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::LoadMasked));
            static "shuffleToVector(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorShuffle;\
                    ILjdk/internal/vm/vector/VectorSupport$ShuffleToVectorOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::ShuffleToVector));
            static "store(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorPayload;Ljava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$StoreVectorOperation;)V" =>
                optimized(Special::Vector(VectorMethod::Store));
            static "storeMasked(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljava/lang/Object;JLjdk/internal/vm/vector/VectorSupport$StoreVectorMaskedOperation;)V" =>
                optimized(Special::Vector(VectorMethod::StoreMasked));
        }
    } };
}

#[rustfmt::skip]
macro_rules! vector_methods_of_25 {
    () => { rows! {
        "jdk/internal/vm/vector/VectorSupport" {
            static "extract(Ljava/lang/Class;Ljava/lang/Class;ILjdk/internal/vm/vector/VectorSupport$VectorPayload;\
                    ILjdk/internal/vm/vector/VectorSupport$VecExtractOp;)J" =>
                optimized(Special::Vector(VectorMethod::Extract));
            static "load(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;JZLjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$LoadOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$VectorPayload;" =>
                optimized(Special::Vector(VectorMethod::Load));
            static "loadMasked(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JZLjdk/internal/vm/vector/VectorSupport$VectorMask;ILjava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$VectorSpecies;\
                    Ljdk/internal/vm/vector/VectorSupport$LoadVectorMaskedOperation;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::LoadMasked));
            static "selectFromOp(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;\
                    ILjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$Vector;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljdk/internal/vm/vector/VectorSupport$VectorSelectFromOp;\
                    )Ljdk/internal/vm/vector/VectorSupport$Vector;" =>
                optimized(Special::Vector(VectorMethod::SelectFrom));
            static "store(Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JZLjdk/internal/vm/vector/VectorSupport$VectorPayload;Ljava/lang/Object;\
                    JLjdk/internal/vm/vector/VectorSupport$StoreVectorOperation;)V" =>
                optimized(Special::Vector(VectorMethod::Store));
            static "storeMasked(Ljava/lang/Class;Ljava/lang/Class;Ljava/lang/Class;ILjava/lang/Object;\
                    JZLjdk/internal/vm/vector/VectorSupport$Vector;Ljdk/internal/vm/vector/VectorSupport$VectorMask;\
                    Ljava/lang/Object;JLjdk/internal/vm/vector/VectorSupport$StoreVectorMaskedOperation;)V" =>
                optimized(Special::Vector(VectorMethod::StoreMasked));
        }
    } };
}
