package android.content.pm;

import java.util.Arrays;
import java.util.HexFormat;

/** A certificate, in DER. */
public class Signature {
    private final byte[] bytes;

    public Signature(byte[] bytes) {
        this.bytes = bytes.clone();
    }

    public Signature(String hex) {
        bytes = HexFormat.of().parseHex(hex);
    }

    public byte[] toByteArray() {
        return bytes.clone();
    }

    public String toCharsString() {
        return HexFormat.of().formatHex(bytes);
    }

    public char[] toChars() {
        return toCharsString().toCharArray();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Signature signature && Arrays.equals(bytes, signature.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }
}
