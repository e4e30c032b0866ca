package android.os;

import java.util.concurrent.CompletableFuture;

public class HandlerThread extends Thread {
    private final CompletableFuture<Looper> prepared = new CompletableFuture<>();

    public HandlerThread(String name) {
        super(name);
    }

    /** The priority is a hint, which the host does not take. */
    public HandlerThread(String name, int priority) {
        super(name);
    }

    protected void onLooperPrepared() {}

    @Override
    public void run() {
        Looper.prepare();
        prepared.complete(Looper.myLooper());
        onLooperPrepared();
        Looper.loop();
    }

    public Looper getLooper() {
        return isAlive() ? prepared.join() : null;
    }

    public boolean quit() {
        Looper looper = getLooper();
        if (looper != null) looper.quit();
        return looper != null;
    }

    public boolean quitSafely() {
        Looper looper = getLooper();
        if (looper != null) looper.quitSafely();
        return looper != null;
    }
}
