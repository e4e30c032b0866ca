package android.app;

import android.content.ComponentCallbacks2;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.res.Configuration;
import grimsey.android.RunningApp;

/** A context. Nothing drives its life cycle. */
public abstract class Service extends ContextWrapper implements ComponentCallbacks2 {
    public static final int START_STICKY = 1, START_NOT_STICKY = 2;

    public Service() {
        super(null);
    }

    public Application getApplication() {
        return RunningApp.application();
    }

    public void onCreate() {}

    public int onStartCommand(Intent intent, int flags, int id) {
        return START_STICKY;
    }

    public boolean onUnbind(Intent intent) {
        return false;
    }

    public void onDestroy() {}

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
