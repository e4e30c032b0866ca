// since: 21

import static java.nio.charset.StandardCharsets.*;
import static support.Report.*;

import java.nio.*;
import java.util.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** The routines that came with JDK 21, at every short length and some long ones. */
public class RoutinesSince21 {
    static final SecretKeySpec KEY = new SecretKeySpec("0123456789abcdef0123456789abcdef".getBytes(US_ASCII), "ChaCha20");

    static long bits(Random random) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            long value = random.nextLong(), mask = i < 2 ? -i : random.nextLong();
            sum = sum * 31 + Long.compress(value, mask) + 3 * Long.expand(value, mask);
            sum = sum * 31 + Integer.compress((int) value, (int) mask) + 3L * Integer.expand((int) value, (int) mask);
        }
        return sum;
    }

    static long text(int length, int at, char odd) {
        char[] chars = new char[length];
        Arrays.fill(chars, 'a');
        if (at < length) chars[at] = odd;
        String text = new String(chars);
        StringBuilder wide = new StringBuilder("\u20ac").append(chars).deleteCharAt(0);
        long sum = text.hashCode() + wide.toString().hashCode() + (text.equals(wide.toString()) ? 1 : 0);
        sum = sum * 31 + text.indexOf(odd) + 3 * text.indexOf(odd, length / 2) + 5 * text.indexOf(odd, length + 1);
        sum = sum * 31 + text.indexOf(odd, length / 3, length - length / 4) + 3 * text.indexOf('a', length, length);
        byte[] bytes = text.getBytes(UTF_8);
        sum = sum * 31 + Arrays.hashCode(bytes) + new String(bytes, UTF_8).hashCode() + new String(bytes, US_ASCII).hashCode();
        return sum * 31 + ByteBuffer.wrap(bytes).position(bytes.length / 2).hashCode() + CharBuffer.wrap(chars).hashCode();
    }

    static long texts() {
        long sum = 0;
        for (int length = 0; length < 70; length++) {
            for (int at = 0; at <= length; at += 1 + length / 8) {
                for (char odd : new char[] {0, '\u00e9', '\u20ac'}) sum = sum * 31 + text(length, at, odd);
            }
        }
        return sum * 31 + text(300_000, 200_001, '\u00e9');
    }

    static long ciphers(Random random) throws Exception {
        long sum = 0;
        for (int round = 0; round < 80; round++) {
            byte[] plain = new byte[round == 79 ? 300_007 : round * 23], nonce = new byte[12];
            random.nextBytes(nonce);
            if (round % 2 == 0) random.nextBytes(plain); else Arrays.fill(plain, (byte) -1);
            Cipher sealer = Cipher.getInstance("ChaCha20-Poly1305"), stream = Cipher.getInstance("ChaCha20");
            sealer.init(Cipher.ENCRYPT_MODE, KEY, new IvParameterSpec(nonce));
            sealer.updateAAD(plain, 0, plain.length / 3);
            sum = sum * 31 + Arrays.hashCode(sealer.doFinal(plain));
            stream.init(Cipher.ENCRYPT_MODE, KEY, new ChaCha20ParameterSpec(nonce, -1 - round * 40));
            sum = sum * 31 + Arrays.hashCode(stream.doFinal(plain, 0, Math.min(plain.length, 1000)));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        show("bits", bits(new Random(1)));
        show("texts", texts());
        show("ciphers", ciphers(new Random(2)));
    }
}
