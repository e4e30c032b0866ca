package android.app;

import android.content.ComponentCallbacks2;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.res.Configuration;
import grimsey.android.AppContext;

public class Application extends ContextWrapper implements ComponentCallbacks2 {
    /** No activity is ever started, so these are never called. */
    public interface ActivityLifecycleCallbacks {}

    public Application() {
        super(null);
    }

    public final void attach(Context base) {
        attachBaseContext(base);
    }

    public static String getProcessName() {
        return AppContext.INSTANCE.getApplicationInfo().processName;
    }

    public void onCreate() {}

    public void onTerminate() {}

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}

    public void registerActivityLifecycleCallbacks(ActivityLifecycleCallbacks callbacks) {}

    public void unregisterActivityLifecycleCallbacks(ActivityLifecycleCallbacks callbacks) {}
}
