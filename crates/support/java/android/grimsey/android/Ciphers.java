package grimsey.android;

import java.security.spec.AlgorithmParameterSpec;
import java.util.Locale;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;

/** Android's parameters for the JDK's ciphers. The VM calls this. */
final class Ciphers {
    private Ciphers() {}

    /** GCM takes a plain IV, and then has its longest tag. */
    static AlgorithmParameterSpec adapt(Cipher cipher, AlgorithmParameterSpec given) {
        boolean isGcm = cipher.getAlgorithm().toUpperCase(Locale.ROOT).contains("/GCM/");
        return isGcm && given instanceof IvParameterSpec plain ? new GCMParameterSpec(128, plain.getIV()) : given;
    }
}
