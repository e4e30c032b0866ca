import static support.Report.*;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Checksums, digests, AES and the multiplications of `BigInteger` from compiled code. */
public class RoutinesCrypto {
    static final int[] LENGTHS = {0, 1, 7, 15, 16, 17, 48, 63, 64, 129, 600, 800, 1000};
    static final byte[] DATA = new byte[1024];
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(DATA.length);

    static void checksum(Checksum checksum) {
        for (int length : LENGTHS) {
            checksum.update(DATA, 3, length);
            checksum.update(-length);
            checksum.update(DIRECT.clear().position(5).limit(5 + length));
        }
        show(checksum.getClass().getName(), checksum.getValue());
        failsWith("range", () -> checksum.update(DATA, 1020, 5));
    }

    static void digest(String algorithm) throws Exception {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        for (int length : LENGTHS) {
            digest.update(DATA, 1, length);
            digest.update(digest.digest());
        }
        show(algorithm, new BigInteger(1, digest.digest()).toString(16));
    }

    static Cipher start(Cipher cipher, int direction, int keySize, int variant) throws Exception {
        String name = cipher.getAlgorithm();
        SecretKeySpec key = new SecretKeySpec(DATA, variant, keySize, name.substring(0, 3));
        // A counter that carries through all its bytes.
        byte[] iv = new byte[cipher.getBlockSize()];
        Arrays.fill(iv, (byte) -1);
        iv[iv.length - 1] = (byte) -variant;
        if (name.contains("ECB")) cipher.init(direction, key);
        else cipher.init(direction, key, name.contains("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv));
        return cipher;
    }

    static void cipher(String name, int... keySizes) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        int sum = 0, variant = 0;
        for (int length : LENGTHS) {
            int keySize = keySizes[variant++ % keySizes.length], cut = length / 3;
            byte[] buffer = DATA.clone();
            int size = start(cipher, Cipher.ENCRYPT_MODE, keySize, variant).update(DATA, 0, cut, buffer, 2);
            size += cipher.doFinal(DATA, cut, length - cut, buffer, 2 + size);
            sum = sum * 31 + Arrays.hashCode(buffer);
            size = start(cipher, Cipher.DECRYPT_MODE, keySize, variant).doFinal(buffer, 2, size, buffer, variant % 4);
            if (!Arrays.equals(DATA, 0, length, buffer, variant % 4, variant % 4 + size)) show("garbled", length);
        }
        show(name, sum);
    }

    static void numbers() {
        Random random = new Random(1);
        int products = 0, powers = 0;
        for (int bits : new int[] {33, 64, 65, 96, 128, 160, 521, 672, 1024, 2100, 4000}) {
            BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
            for (BigInteger x : new BigInteger[] {new BigInteger(bits, random), ones}) {
                BigInteger y = new BigInteger(bits / 2 + 40, random);
                products = products * 31 + x.multiply(y).add(x.multiply(x)).add(x.multiply(ones)).add(x.pow(3)).hashCode();
                powers = powers * 31 + y.modPow(BigInteger.valueOf(bits > 1024 ? 5 : 1234567), x.setBit(0)).hashCode();
            }
        }
        show("numbers", products, powers);
    }

    public static void main(String[] args) throws Throwable {
        new Random(7).nextBytes(DATA);
        DIRECT.put(DATA);
        repeat(() -> {
            for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) checksum(checksum);
            for (String algorithm : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512".split(" ")) digest(algorithm);
            for (String mode : "ECB/PKCS5Padding CBC/PKCS5Padding CTR/NoPadding GCM/NoPadding".split(" ")) {
                cipher("AES/" + mode, 16, 24, 32);
            }
            cipher("DES/CBC/PKCS5Padding", 8);
            cipher("DES/CTR/NoPadding", 8);
            numbers();
        });
    }
}
