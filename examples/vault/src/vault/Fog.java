package vault;

import android.content.Context;
import android.content.pm.PackageManager;
import android.util.Base64;
import java.io.InputStream;
import java.security.MessageDigest;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

final class Fog {
    private static final String[] TABLE = "table:debug menu,admin panel".split(",");

    static {
        for (int index = 0; index < TABLE.length; index++) TABLE[index] = xor(TABLE[index], new byte[] {42});
    }

    static String fromTable(int index) {
        return TABLE[index];
    }

    static String withConstant(String hidden) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/CBC/PKCS7Padding", "BC");
        cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec("sixteen byte key".getBytes(), "AES"), new IvParameterSpec(new byte[16]));
        return new String(cipher.doFinal(Base64.decode(hidden, Base64.DEFAULT)));
    }

    static String withCaller(String hidden) {
        StackTraceElement caller = Thread.currentThread().getStackTrace()[3];
        return xor(hidden, (caller.getClassName() + "." + caller.getMethodName()).getBytes());
    }

    static String withPackage(Context context, String hidden) {
        return xor(hidden, context.getPackageName().getBytes());
    }

    static String withCertificate(String hidden) throws Exception {
        PackageManager manager = App.context.getPackageManager();
        byte[] certificate = manager.getPackageInfo(App.context.getPackageName(), PackageManager.GET_SIGNATURES).signatures[0].toByteArray();
        return xor(hidden, MessageDigest.getInstance("SHA-256").digest(certificate));
    }

    static String withAsset(String hidden) throws Exception {
        try (InputStream in = App.context.getAssets().open("keys/main.txt")) {
            byte[] key = new byte[in.available()];
            in.read(key);
            return xor(hidden, key);
        }
    }

    private static String xor(String hidden, byte[] key) {
        byte[] bytes = Base64.decode(hidden, Base64.DEFAULT);
        for (int index = 0; index < bytes.length; index++) bytes[index] ^= key[index % key.length];
        return new String(bytes);
    }
}
