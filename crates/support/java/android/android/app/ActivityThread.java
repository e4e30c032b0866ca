package android.app;

import grimsey.android.AppContext;
import grimsey.android.RunningApp;

/** Hidden on Android, but it is how code that has no context finds one. */
public final class ActivityThread {
    private static final ActivityThread CURRENT = new ActivityThread();

    public static ActivityThread currentActivityThread() {
        return CURRENT;
    }

    public static Application currentApplication() {
        return RunningApp.application();
    }

    public static String currentPackageName() {
        return AppContext.INSTANCE.getPackageName();
    }

    public static String currentProcessName() {
        return Application.getProcessName();
    }

    public Application getApplication() {
        return currentApplication();
    }

    public String getProcessName() {
        return currentProcessName();
    }
}
