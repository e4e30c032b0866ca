package grimsey.android;

import android.content.pm.Signature;
import android.os.Build;
import grimsey.archives.Zip;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The certificates that an APK says it is signed with. The signatures are not verified, so a patched APK keeps them. */
final class Signers {
    /** The ids of the signature schemes 3.1, 3 and 2, in the order in which Android prefers them. */
    private static final int[] SCHEMES = {0x1b93ad61, 0xf05368c0, 0x7109871a};
    private static final int SCHEME_2 = SCHEMES[2], LINEAGE = 0x3ba06f8c;

    /** One for each signer. */
    final List<Signature> current = new ArrayList<>();
    /** The keys that the app has had, the oldest first. Empty unless it has changed its key. */
    final List<Signature> history = new ArrayList<>();

    Signers(Apk apk) {
        try {
            byte[] block = Zip.signingBlock(apk.archive);
            if (block != null) readBlock(ByteBuffer.wrap(block).order(ByteOrder.LITTLE_ENDIAN));
        } catch (IOException | RuntimeException cause) {
            throw new DamagedEntry(apk.location("APK Signing Block"), cause);
        }
        if (current.isEmpty()) readJarSignatures(apk);
        if (current.isEmpty()) throw new IllegalStateException(apk.path() + " is not signed, so it has no certificate");
    }

    private void readBlock(ByteBuffer block) {
        Map<Integer, ByteBuffer> pairs = new HashMap<>();
        while (block.hasRemaining()) {
            ByteBuffer pair = take(block, Math.toIntExact(block.getLong()));
            pairs.putIfAbsent(pair.getInt(), pair);
        }
        for (int scheme : SCHEMES) {
            if (!pairs.containsKey(scheme) || !current.isEmpty()) continue;
            for (ByteBuffer signers = next(pairs.get(scheme)); signers.hasRemaining(); ) readSigner(next(next(signers)), scheme);
        }
    }

    private void readSigner(ByteBuffer signed, int scheme) {
        next(signed);
        Signature certificate = signature(next(next(signed)));
        if (scheme != SCHEME_2) {
            int first = signed.getInt(), last = signed.getInt();
            if (Build.VERSION.SDK_INT < first || Build.VERSION.SDK_INT > last) return;
            for (ByteBuffer attributes = next(signed); attributes.hasRemaining(); ) {
                ByteBuffer attribute = next(attributes);
                if (attribute.getInt() != LINEAGE) continue;
                for (attribute.getInt(); attribute.hasRemaining(); ) history.add(signature(next(next(next(attribute)))));
            }
        }
        current.add(certificate);
    }

    /** A part that has its length before it. */
    private static ByteBuffer next(ByteBuffer outer) {
        return take(outer, outer.getInt());
    }

    private static ByteBuffer take(ByteBuffer outer, int length) {
        ByteBuffer part = outer.slice(outer.position(), length).order(ByteOrder.LITTLE_ENDIAN);
        outer.position(outer.position() + length);
        return part;
    }

    private static Signature signature(ByteBuffer certificate) {
        byte[] bytes = new byte[certificate.remaining()];
        certificate.get(bytes);
        return new Signature(bytes);
    }

    private void readJarSignatures(Apk apk) {
        for (String name : apk.names()) {
            if (!name.matches("META-INF/[^/]+\\.(RSA|DSA|EC)")) continue;
            try {
                InputStream in = new ByteArrayInputStream(Zip.read(apk.archive, name));
                List<X509Certificate> chain = CertificateFactory.getInstance("X.509").generateCertificates(in).stream()
                        .map(X509Certificate.class::cast).toList();
                // The signer's is the one that has issued none of the others.
                X509Certificate own = chain.stream().filter(it -> chain.stream().noneMatch(
                        other -> other != it && other.getIssuerX500Principal().equals(it.getSubjectX500Principal())))
                        .findFirst().orElseThrow(() -> new CertificateException("it has no signer's certificate"));
                current.add(new Signature(own.getEncoded()));
            } catch (IOException | CertificateException cause) {
                throw new DamagedEntry(apk.location(name), cause);
            }
        }
    }
}
