package vault;

import android.app.Application;
import android.os.Handler;
import android.os.Looper;
import java.util.concurrent.CompletableFuture;

/** Takes the place of the class that examples/vault's manifest names. */
public class App extends Application {
    static final CompletableFuture<String> STEPS = new CompletableFuture<>();

    final Handler handler = new Handler();
    String steps = "made";

    @Override
    public void onCreate() {
        handler.post(() -> STEPS.complete(steps + " posted"));
        if (Looper.getMainLooper().getThread() == Thread.currentThread()) steps += " created";
    }

    static String steps() {
        return STEPS.join();
    }
}
