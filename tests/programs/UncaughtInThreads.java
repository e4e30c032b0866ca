// stderr: compare
// exit: 1

import static support.Report.*;

/** An uncaught exception ends only its thread, and the process outlives a main thread that threw. */
public class UncaughtInThreads {
    static class Thrower extends Thread {
        Thrower(String name) { super(name); }
        @Override public void run() { throw new IllegalStateException("from " + getName()); }
        void finish() throws InterruptedException { start(); join(); }
    }

    public static void main(String[] args) throws InterruptedException {
        new Thrower("plain").finish();
        Thrower handled = new Thrower("handled");
        handled.setUncaughtExceptionHandler((thread, e) -> show("own handler", thread.getName(), e));
        handled.finish();
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> show("default handler", thread.getName(), e));
        new Thrower("defaulted").finish();
        Thread.setDefaultUncaughtExceptionHandler(null);
        Thread main = Thread.currentThread();
        start(() -> { main.join(); show("after main", main.getState()); });
        Runtime.getRuntime().addShutdownHook(new Thread(() -> show("hook", "ran")));
        throw new Error("from main");
    }
}
