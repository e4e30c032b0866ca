package android.content;

import android.content.pm.ProviderInfo;

/** It is created with the app, and nothing queries it. */
public abstract class ContentProvider {
    private Context context;

    public void attachInfo(Context context, ProviderInfo info) {
        if (this.context != null) return;
        this.context = context;
        onCreate();
    }

    /** Not Android's: for a provider that is the receiver of a call. */
    public final void attachIfDetached(Context context) {
        if (this.context == null) this.context = context;
    }

    public Context getContext() {
        return context;
    }

    public abstract boolean onCreate();
}
