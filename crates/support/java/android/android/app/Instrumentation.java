package android.app;

import android.content.Context;
import grimsey.android.RunningApp;

/** Both of its contexts are the app's. */
public class Instrumentation {
    public Context getContext() {
        return RunningApp.application();
    }

    public Context getTargetContext() {
        return RunningApp.application();
    }

    public void runOnMainSync(Runnable work) {
        java.util.concurrent.CompletableFuture.runAsync(work, getTargetContext().getMainExecutor()).join();
    }

    public void waitForIdleSync() {
        runOnMainSync(() -> {});
    }
}
