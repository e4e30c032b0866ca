//! Numbers, strings, arrays, digests and ciphers.

#[rustfmt::skip]
macro_rules! library_methods {
    () => { rows! {
        "java/lang/Float" {
            static "floatToRawIntBits(F)I" =>
                native(math::float_bits), intrinsic(Intrinsic::Identity), effect(Effect::ShowsBits(Kind::Float));
            static "intBitsToFloat(I)F" => native(math::float_of_bits), intrinsic(Intrinsic::Identity);
        }
        "java/lang/Double" {
            static "doubleToRawLongBits(D)J" =>
                native(math::double_bits), intrinsic(Intrinsic::Identity), effect(Effect::ShowsBits(Kind::Double));
            static "longBitsToDouble(J)D" => native(math::double_of_bits), intrinsic(Intrinsic::Identity);
        }
        "java/lang/Integer" {
            static "rotateLeft(II)I" => intrinsic(Intrinsic::RotateLeft { wide: false });
            static "rotateRight(II)I" => intrinsic(Intrinsic::RotateRight { wide: false });
            static "numberOfLeadingZeros(I)I" => intrinsic(Intrinsic::LeadingZeros { wide: false });
            static "numberOfTrailingZeros(I)I" => intrinsic(Intrinsic::TrailingZeros { wide: false });
            static "bitCount(I)I" => optimized(Special::BitCount);
            static "reverseBytes(I)I" => optimized(Special::ReverseBytes);
            static "valueOf(I)Ljava/lang/Integer;" => optimized(Special::ValueOf);
        }
        "java/lang/Long" {
            static "rotateLeft(JI)J" => intrinsic(Intrinsic::RotateLeft { wide: true });
            static "rotateRight(JI)J" => intrinsic(Intrinsic::RotateRight { wide: true });
            static "numberOfLeadingZeros(J)I" => intrinsic(Intrinsic::LeadingZeros { wide: true });
            static "numberOfTrailingZeros(J)I" => intrinsic(Intrinsic::TrailingZeros { wide: true });
            static "bitCount(J)I" => optimized(Special::BitCount);
            static "reverseBytes(J)J" => optimized(Special::ReverseBytes);
            static "valueOf(J)Ljava/lang/Long;" => optimized(Special::ValueOf);
        }
        "java/lang/StrictMath" {
            static "multiplyHigh(JJ)J" => intrinsic(Intrinsic::MultiplyHigh);
            static "abs(I)I" => optimized(Special::Abs);
            static "abs(J)J" => optimized(Special::Abs);
            static "abs(F)F" => optimized(Special::Abs);
            static "abs(D)D" => optimized(Special::Abs);
            static "floor(D)D" => optimized(Special::Floor);
            static "ceil(D)D" => optimized(Special::Ceil);
            static "rint(D)D" => optimized(Special::Rint);
            static "min(II)I" => intrinsic(Intrinsic::Min { wide: false });
            static "min(JJ)J" => intrinsic(Intrinsic::Min { wide: true });
            static "min(FF)F" => optimized(Special::FloatingMin);
            static "min(DD)D" => optimized(Special::FloatingMin);
            static "max(II)I" => intrinsic(Intrinsic::Max { wide: false });
            static "max(JJ)J" => intrinsic(Intrinsic::Max { wide: true });
            static "max(FF)F" => optimized(Special::FloatingMax);
            static "max(DD)D" => optimized(Special::FloatingMax);
        }
        "java/lang/Math" {
            static "sqrt(D)D" => intrinsic(Intrinsic::Sqrt);
            static "multiplyHigh(JJ)J" => intrinsic(Intrinsic::MultiplyHigh);
            static "abs(I)I" => optimized(Special::Abs);
            static "abs(J)J" => optimized(Special::Abs);
            static "abs(F)F" => optimized(Special::Abs);
            static "abs(D)D" => optimized(Special::Abs);
            static "floor(D)D" => optimized(Special::Floor);
            static "ceil(D)D" => optimized(Special::Ceil);
            static "rint(D)D" => optimized(Special::Rint);
            static "min(II)I" => intrinsic(Intrinsic::Min { wide: false });
            static "min(JJ)J" => intrinsic(Intrinsic::Min { wide: true });
            static "min(FF)F" => optimized(Special::FloatingMin);
            static "min(DD)D" => optimized(Special::FloatingMin);
            static "max(II)I" => intrinsic(Intrinsic::Max { wide: false });
            static "max(JJ)J" => intrinsic(Intrinsic::Max { wide: true });
            static "max(FF)F" => optimized(Special::FloatingMax);
            static "max(DD)D" => optimized(Special::FloatingMax);
            static "sin(D)D" => replaced(math::sin), routine(math::sin, Nothing), effect(Effect::Answers);
            static "cos(D)D" => replaced(math::cos), routine(math::cos, Nothing), effect(Effect::Answers);
            static "tan(D)D" => replaced(math::tan), routine(math::tan, Nothing), effect(Effect::Answers);
            static "log(D)D" => replaced(f64::ln), routine(f64::ln, Nothing), effect(Effect::Answers);
            static "log10(D)D" => replaced(f64::log10), routine(f64::log10, Nothing), effect(Effect::Answers);
            static "exp(D)D" => replaced(f64::exp), routine(f64::exp, Nothing), effect(Effect::Answers);
            static "pow(DD)D" =>
                replaced(math::pow), routine(math::pow, Nothing), effect(Effect::Answers), optimized(Special::Power);
            static "fma(DDD)D" => replaced(f64::mul_add), routine(f64::mul_add, Nothing), effect(Effect::Answers),
                optimized(Special::MultiplyAdd);
            static "fma(FFF)F" => replaced(f32::mul_add), routine(f32::mul_add, Nothing), effect(Effect::Answers),
                optimized(Special::MultiplyAdd);
            static "addExact(II)I" => optimized(Special::AddExact);
            static "addExact(JJ)J" => optimized(Special::AddExact);
            static "subtractExact(II)I" => optimized(Special::SubtractExact);
            static "subtractExact(JJ)J" => optimized(Special::SubtractExact);
            static "multiplyExact(II)I" => optimized(Special::MultiplyExact);
            static "multiplyExact(JJ)J" => optimized(Special::MultiplyExact);
        }
        "java/lang/StringLatin1" {
            static "equals([B[B)Z" => optimized(Special::SameBytes), routine(strings::equals::<u8>, Nothing);
            static "compareTo([B[B)I" => optimized(Special::CompareLatin1), routine(strings::compare::<u8>, Nothing);
            static "compareToUTF16([B[B)I" => routine(strings::compare_mixed, Nothing);
            static "hashCode([B)I" => routine(strings::hash::<u8>, Nothing);
            static "lastIndexOf([BII)I" => routine(strings::last_index_of_byte, Nothing);
            static "indexOf([BI[BII)I" => routine(strings::index_of::<u8, u8>, Nothing);
            static "inflate([BI[CII)V" => routine(strings::inflate::<u16>, PrimitiveArrays);
            static "inflate([BI[BII)V" => routine(strings::inflate::<u8>, PrimitiveArrays);
        }
        "java/lang/StringUTF16" {
            static "compareTo([B[B)I" => routine(strings::compare::<u16>, Nothing);
            static "compareToLatin1([B[B)I" => routine(strings::compare_mixed_reversed, Nothing);
            static "hashCode([B)I" => routine(strings::hash::<u16>, Nothing);
            static "indexOfChar([BIII)I" => routine(strings::index_of_char, Nothing);
            static "indexOfUnsafe([BI[BII)I" => routine(strings::index_of::<u16, u16>, Nothing);
            static "indexOfLatin1Unsafe([BI[BII)I" => routine(strings::index_of::<u16, u8>, Nothing);
            static "getChars([BII[CI)V" => routine(strings::get_chars, PrimitiveArrays);
            static "putChars([BI[CII)V" => routine(strings::put_chars, PrimitiveArrays);
            static "toBytes([CII)[B" => routine(strings::to_bytes, Anything);
        }
        "java/lang/StringCoding" {
            static "hasNegatives([BII)Z" => routine(strings::has_negatives, Nothing);
            static "implEncodeISOArray([BI[BII)I" => routine(strings::narrow::<u8, 0x100>, PrimitiveArrays);
            static "implEncodeAsciiArray([CI[BII)I" => routine(strings::narrow::<u16, 0x80>, PrimitiveArrays);
        }
        "sun/nio/cs/ISO_8859_1$Encoder" {
            static "implEncodeISOArray([CI[BII)I" => routine(strings::narrow::<u16, 0x100>, PrimitiveArrays);
        }
        "java/util/Arrays" {
            static "copyOf([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;" =>
                routine(arrays::copy_of, Anything);
            static "copyOfRange([Ljava/lang/Object;IILjava/lang/Class;)[Ljava/lang/Object;" =>
                routine(arrays::copy_of_range, Anything);
            static "fill([Ljava/lang/Object;Ljava/lang/Object;)V" => routine(arrays::fill_all_references, Anything);
            static "fill([Ljava/lang/Object;IILjava/lang/Object;)V" => routine(arrays::fill_references, Anything);
            static "fill([ZZ)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([BB)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([CC)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([SS)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([II)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([JJ)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([FF)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([DD)V" => routine(arrays::fill_all, PrimitiveArrays);
            static "fill([ZIIZ)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([BIIB)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([CIIC)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([SIIS)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([IIII)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([JIIJ)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([FIIF)V" => routine(arrays::fill, PrimitiveArrays);
            static "fill([DIID)V" => routine(arrays::fill, PrimitiveArrays);
            // Not floating-point ones, whose NaNs are all equal.
            static "equals([Z[Z)Z" => routine(arrays::equals, Nothing);
            static "equals([B[B)Z" => routine(arrays::equals, Nothing);
            static "equals([C[C)Z" => routine(arrays::equals, Nothing);
            static "equals([S[S)Z" => routine(arrays::equals, Nothing);
            static "equals([I[I)Z" => routine(arrays::equals, Nothing);
            static "equals([J[J)Z" => routine(arrays::equals, Nothing);
            static "hashCode([B)I" => routine(arrays::hash::<i8>, Nothing);
            static "hashCode([C)I" => routine(arrays::hash::<u16>, Nothing);
            static "hashCode([S)I" => routine(arrays::hash::<i16>, Nothing);
            static "hashCode([I)I" => routine(arrays::hash::<i32>, Nothing);
        }
        "jdk/internal/util/ArraysSupport" {
            static "vectorizedMismatch(Ljava/lang/Object;JLjava/lang/Object;JII)I" =>
                routine(arrays::vectorized_mismatch, Nothing);
        }
        "jdk/internal/util/Preconditions" {
            static "checkIndex(IILjava/util/function/BiFunction;)I" => optimized(Special::CheckIndex);
            static "checkIndex(JJLjava/util/function/BiFunction;)J" => optimized(Special::CheckIndex);
        }
        "java/util/Base64$Encoder" {
            "encodeBlock([BII[BIZ)V" => routine(base64::encode, PrimitiveArrays);
        }
        "java/util/Base64$Decoder" {
            "decodeBlock([BII[BIZZ)I" => routine(base64::decode, PrimitiveArrays), in_some_updates();
        }
        "java/math/BigInteger" {
            static "implMultiplyToLen([II[II[I)[I" => routine(big_integer::multiply_to_length, Anything);
            static "implSquareToLen([II[II)[I" => routine(big_integer::square_to_length, PrimitiveArrays);
            static "implMulAdd([I[IIII)I" => routine(big_integer::multiply_add, PrimitiveArrays);
            static "implMontgomeryMultiply([I[I[IIJ[I)[I" => routine(big_integer::montgomery, PrimitiveArrays);
            static "implMontgomerySquare([I[IIJ[I)[I" => routine(big_integer::montgomery_square, PrimitiveArrays);
        }
        "java/util/zip/CRC32" {
            static "updateBytes0(I[BII)I" =>
                native(digests::update_from_array::<Crc32>), routine(digests::of_array::<Crc32>, Nothing);
            static "updateByteBuffer0(IJII)I" =>
                native(digests::update_from_buffer::<Crc32>), routine(digests::of_buffer::<Crc32>, Nothing);
            static "update(II)I" => routine(digests::of_byte::<Crc32>, Nothing);
        }
        "java/util/zip/Adler32" {
            static "updateBytes(I[BII)I" =>
                native(digests::update_from_array::<Adler32>), routine(digests::of_array::<Adler32>, Nothing);
            static "updateByteBuffer(IJII)I" =>
                native(digests::update_from_buffer::<Adler32>), routine(digests::of_buffer::<Adler32>, Nothing);
            static "update(II)I" => routine(digests::of_byte::<Adler32>, Nothing);
        }
        "java/util/zip/CRC32C" {
            static "updateBytes(I[BII)I" => routine(digests::crc32c_of_array, Nothing);
            static "updateDirectByteBuffer(IJII)I" => routine(digests::crc32c_of_buffer, Nothing);
        }
        "sun/security/provider/MD5" {
            "implCompress0([BI)V" => routine(digests::md5, PrimitiveArrays);
        }
        "sun/security/provider/SHA" {
            "implCompress0([BI)V" => routine(digests::sha1, PrimitiveArrays);
        }
        "sun/security/provider/SHA2" {
            "implCompress0([BI)V" => routine(digests::sha256, PrimitiveArrays);
        }
        "sun/security/provider/SHA5" {
            "implCompress0([BI)V" => routine(digests::sha512, PrimitiveArrays);
        }
        "com/sun/crypto/provider/AESCrypt" {
            "implEncryptBlock([BI[BI)V" => routine(ciphers::one_block::<true>, PrimitiveArrays);
            "implDecryptBlock([BI[BI)V" => routine(ciphers::one_block::<false>, PrimitiveArrays);
        }
        "com/sun/crypto/provider/CipherBlockChaining" {
            "implEncrypt([BII[BI)I" =>
                wrapped(ciphers::mode_in_parts), routine(ciphers::chain::<true>, PrimitiveArrays);
            "implDecrypt([BII[BI)I" =>
                wrapped(ciphers::mode_in_parts), routine(ciphers::chain::<false>, PrimitiveArrays);
        }
        "com/sun/crypto/provider/CounterMode" {
            "implCrypt([BII[BI)I" => wrapped(ciphers::mode_in_parts), routine(ciphers::count, Anything);
        }
        "com/sun/crypto/provider/GHASH" {
            static "processBlocks([BII[J[J)V" =>
                wrapped(ciphers::ghash_in_parts), routine(ciphers::ghash, PrimitiveArrays);
        }
        "javax/crypto/Cipher" {
            static "tokenizeTransformation(Ljava/lang/String;)[Ljava/lang/String;" => seam(Seam::ParseCipherName);
        }
    } };
}
