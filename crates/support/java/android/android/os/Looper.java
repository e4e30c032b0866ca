package android.os;

public final class Looper {
    private static final ThreadLocal<Looper> CURRENT = new ThreadLocal<>();
    private static Looper main;

    private final MessageQueue queue = new MessageQueue();
    private volatile Thread thread;

    private Looper(Thread thread) {
        this.thread = thread;
    }

    public static void prepare() {
        if (myLooper() != null) throw new RuntimeException("Only one Looper may be created per thread");
        CURRENT.set(new Looper(Thread.currentThread()));
    }

    public static synchronized void prepareMainLooper() {
        if (main != null) throw new IllegalStateException("The main Looper has already been prepared.");
        prepare();
        main = myLooper();
    }

    /** An app always has one, so unless the program has prepared it, it gets a daemon thread of its own. */
    public static synchronized Looper getMainLooper() {
        if (main == null) {
            main = new Looper(new Thread(() -> {
                CURRENT.set(getMainLooper());
                loop();
            }, "main"));
            main.thread.setDaemon(true);
            main.thread.start();
        }
        return main;
    }

    /**
     * For grimsey: the current thread is the main one meanwhile, and the messages wait. The real one cannot run the task,
     * which may need a class that the current thread is initialising.
     */
    public static void runAsMain(Runnable task) {
        Looper own = myLooper(), lent = getMainLooper();
        Thread owner = lent.thread;
        lent.queue.setPaused(true);
        lent.thread = Thread.currentThread();
        CURRENT.set(lent);
        try {
            task.run();
        } finally {
            CURRENT.set(own);
            lent.thread = owner;
            lent.queue.setPaused(false);
        }
    }

    public static Looper myLooper() {
        return CURRENT.get();
    }

    public static MessageQueue myQueue() {
        return myLooper().queue;
    }

    public static void loop() {
        if (myLooper() == null) throw new RuntimeException("No Looper; Looper.prepare() wasn't called on this thread.");
        for (Message message; (message = myQueue().next()) != null; ) message.target.dispatchMessage(message);
    }

    public MessageQueue getQueue() {
        return queue;
    }

    public Thread getThread() {
        return thread;
    }

    public boolean isCurrentThread() {
        return thread == Thread.currentThread();
    }

    public void quit() {
        quit(false);
    }

    public void quitSafely() {
        quit(true);
    }

    private void quit(boolean keepsWhatIsDue) {
        synchronized (Looper.class) {
            if (this == main) throw new IllegalStateException("Main thread not allowed to quit.");
        }
        queue.quit(keepsWhatIsDue);
    }

    @Override
    public String toString() {
        return "Looper (" + thread.getName() + ", tid " + thread.getId() + ")";
    }
}
