package android.content.pm;

public final class SigningInfo {
    private final Signature[] current, history;

    /** {@code history} is null unless the app has changed its key. */
    public SigningInfo(Signature[] current, Signature[] history) {
        this.current = current;
        this.history = history;
    }

    public boolean hasMultipleSigners() {
        return current.length > 1;
    }

    public boolean hasPastSigningCertificates() {
        return history != null;
    }

    public Signature[] getApkContentsSigners() {
        return current;
    }

    public Signature[] getSigningCertificateHistory() {
        return hasMultipleSigners() ? null : history != null ? history : current;
    }
}
