// options: -Xmx512m
// gc-stress: 1000000

import static support.Report.*;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A routine lets collections move its long input while it works, and a copy never shows half of an element. */
public class LongRoutines {
    static final int LENGTH = 3_000_017;
    static volatile boolean isDone;

    static byte[] bytes() {
        byte[] bytes = new byte[LENGTH];
        for (int i = 0; i < LENGTH; i++) bytes[i] = (byte) ('a' + i % 23);
        return bytes;
    }

    static void routines() throws Exception {
        byte[] bytes = bytes(), other = bytes.clone();
        other[LENGTH - 2] = '!';
        show("mismatch", Arrays.mismatch(bytes, other), Arrays.equals(bytes, bytes.clone()));
        String text = new String(bytes, "ISO-8859-1"), marked = new String(other, "UTF-8"), wide = marked.concat("\u20ac");
        show("strings", text.hashCode(), text.compareTo(marked), marked.indexOf('!'), wide.indexOf("!"), wide.indexOf('\u20ac'));
        show("encoded", Arrays.hashCode(wide.getBytes("UTF-8")), new String(wide.toCharArray(), 0, LENGTH).equals(marked));
        System.arraycopy(other, 0, other, 5, LENGTH - 5);
        System.arraycopy(other, 8, other, 1, LENGTH - 8);
        show("overlapping copies", Arrays.hashCode(other));
        ByteBuffer direct = ByteBuffer.allocateDirect(LENGTH).put(other).flip();
        int[] swapped = new int[LENGTH / 4];
        direct.asIntBuffer().get(swapped);
        show("buffers", Arrays.hashCode(swapped), direct.mismatch(ByteBuffer.wrap(other)));
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            sum.update(bytes, 3, LENGTH - 3);
            show(sum.getClass().getSimpleName(), sum.getValue());
        }
        Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new IvParameterSpec(new byte[16]));
        show("digest of a cipher text", MessageDigest.getInstance("SHA-256").digest(cipher.doFinal(bytes)));
        Object[] objects = new Object[LENGTH / 4];
        Arrays.setAll(objects, i -> i < objects.length - 9 ? text : new Object());
        String[] strings = new String[objects.length];
        failsWith("a checked copy", () -> System.arraycopy(objects, 0, strings, 0, objects.length));
        show("got as far as", Arrays.asList(strings).indexOf(null));
    }

    static void tearing() throws InterruptedException {
        long[] zeros = new long[3001], ones = new long[3001], shared = new long[3001];
        Arrays.fill(ones, -1);
        isDone = false;
        Thread writer = start(() -> {
            for (int turn = 0; !isDone; turn++) System.arraycopy(turn % 2 == 0 ? ones : zeros, turn % 3, shared, 1, 2990);
        });
        int torn = 0;
        for (int turn = 0; turn < 500; turn++) {
            for (long element : shared.clone()) if (element != 0 && element != -1) torn++;
        }
        isDone = true;
        writer.join();
        show("torn", torn);
    }

    public static void main(String[] args) throws Exception {
        Thread collector = start(() -> {
            while (!isDone) {
                System.gc();
                Thread.sleep(20);
            }
        });
        routines();
        isDone = true;
        collector.join();
        tearing();
    }
}
