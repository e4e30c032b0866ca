//! The routines for strings, arrays, numbers and ciphers that came with JDK 21.

#[rustfmt::skip]
macro_rules! library_since_21 {
    () => { rows! {
        "java/lang/Integer" {
            static "compress(II)I" => routine(bits::compress_int, Nothing);
            static "expand(II)I" => routine(bits::expand_int, Nothing);
        }
        "java/lang/Long" {
            static "compress(JJ)J" => routine(bits::compress, Nothing);
            static "expand(JJ)J" => routine(bits::expand, Nothing);
        }
        "java/lang/StringLatin1" {
            static "indexOfChar([BIII)I" => routine(strings::index_of_byte_between, Nothing);
        }
        "java/lang/StringUTF16" {
            // The first updates of 21 return zero at a character that does not fit, but only compare it with the length.
            static "compress([CI[BII)I" => routine(strings::narrow::<u16, 0x100>, PrimitiveArrays);
            static "compress([BI[BII)I" => routine(strings::narrow::<u8, 0x100>, PrimitiveArrays);
        }
        "java/lang/StringCoding" {
            static "countPositives([BII)I" => routine(strings::count_positives, Nothing);
            static "countNonZeroAsciiLatin1([BII)I" => routine(strings::count_non_zero_ascii, Nothing), in_some_updates();
        }
        "jdk/internal/util/ArraysSupport" {
            static "vectorizedHashCode(Ljava/lang/Object;IIII)I" => routine(arrays::vectorized_hash, Nothing);
        }
        "com/sun/crypto/provider/ChaCha20Cipher" {
            static "implChaCha20Block([I[B)I" => routine(chacha20_poly1305::key_stream, PrimitiveArrays);
        }
        "com/sun/crypto/provider/Poly1305" {
            "processMultipleBlocks([BII[J[J)V" =>
                wrapped(chacha20_poly1305::absorb_in_parts), routine(chacha20_poly1305::absorb, PrimitiveArrays);
        }
    } };
}
