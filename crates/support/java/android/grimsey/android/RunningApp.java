package grimsey.android;

import android.app.Activity;
import android.app.Application;
import android.app.Service;
import android.content.ContentProvider;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.pm.PackageManager;
import android.content.pm.ProviderInfo;
import android.os.Looper;
import java.util.Objects;

/** The app's {@code Application}, which is started when it is first wanted. */
public final class RunningApp {
    private static Application application;

    private RunningApp() {}

    /**
     * As on a device, the object is made and attached, the manifest's providers are created, and then comes
     * {@code onCreate}. A step that fails is reported and passed over, since it often needs more than the call does.
     */
    public static Application application() {
        // Not held while the app starts, since that may wait for a thread that asks for the context.
        synchronized (RunningApp.class) {
            if (application != null) return application;
            Looper.runAsMain(() -> application = instantiate(declaredClass()));
        }
        Looper.runAsMain(() -> start(application));
        return application;
    }

    private static void start(Application made) {
        String name = made.getClass().getName();
        attempt(name + ".attachBaseContext", () -> made.attach(AppContext.INSTANCE));
        if (made.getBaseContext() == null) adopt(made);
        if (hasManifest()) attempt("The manifest's providers", () -> createProviders(made));
        attempt(name + ".onCreate", made::onCreate);
    }

    /** Gives a component that no system has started the app's context. As on a device, the app has started by then. */
    public static void adopt(Object component) {
        if (component instanceof Activity || component instanceof Service) application();
        if (component instanceof ContextWrapper wrapper) wrapper.attachIfDetached(AppContext.INSTANCE);
        if (component instanceof ContentProvider provider) provider.attachIfDetached(AppContext.INSTANCE);
    }

    private static boolean hasManifest() {
        try {
            return AppManifest.get() != null;
        } catch (IllegalStateException reportedWhereItIsNeeded) {
            return false;
        }
    }

    private static String declaredClass() {
        return Objects.toString(hasManifest() ? AppManifest.get().applicationClass() : null, Application.class.getName());
    }

    private static Object make(String name) throws ReflectiveOperationException {
        return Class.forName(name, true, RunningApp.class.getClassLoader()).getConstructor().newInstance();
    }

    private static Application instantiate(String name) {
        try {
            return (Application) make(name);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
            warn(name + ".<init>", failure);
            return new Application();
        }
    }

    private static void createProviders(Context context) {
        for (ProviderInfo info : AppManifest.get().providers(PackageManager.GET_META_DATA)) {
            if (!info.processName.equals(info.applicationInfo.processName)) continue;
            attempt(info.name + ".onCreate", () -> ((ContentProvider) make(info.name)).attachInfo(context, info));
        }
    }

    private interface Step {
        void run() throws ReflectiveOperationException;
    }

    private static void attempt(String what, Step step) {
        try {
            step.run();
        } catch (Exception | LinkageError | AssertionError failure) {
            warn(what, failure);
        }
    }

    private static void warn(String what, Throwable failure) {
        Throwable root = failure;
        for (int left = 10; left > 0 && root.getCause() != null && !(root instanceof NoClassDefFoundError); left--) root = root.getCause();
        System.err.println("grimsey: warning: " + what + " failed, and the app goes on without it: " + root);
    }
}
