package android.os;

import java.util.function.Predicate;

public class Handler {
    public interface Callback {
        boolean handleMessage(Message message);
    }

    private final Looper looper;
    private final MessageQueue queue;
    private final Callback callback;
    private boolean isAsynchronous;

    public Handler() {
        this(currentLooper(), null);
    }

    public Handler(Callback callback) {
        this(currentLooper(), callback);
    }

    public Handler(Looper looper) {
        this(looper, null);
    }

    public Handler(Looper looper, Callback callback) {
        this.looper = looper;
        this.queue = looper.getQueue();
        this.callback = callback;
    }

    public static Handler createAsync(Looper looper) {
        return createAsync(looper, null);
    }

    public static Handler createAsync(Looper looper, Callback callback) {
        Handler handler = new Handler(looper, callback);
        handler.isAsynchronous = true;
        return handler;
    }

    private static Looper currentLooper() {
        if (Looper.myLooper() != null) return Looper.myLooper();
        throw new RuntimeException(
                "Can't create handler inside thread " + Thread.currentThread() + " that has not called Looper.prepare()");
    }

    public final Looper getLooper() {
        return looper;
    }

    public void handleMessage(Message message) {}

    public void dispatchMessage(Message message) {
        if (message.callback != null) {
            message.callback.run();
        } else if (callback == null || !callback.handleMessage(message)) {
            handleMessage(message);
        }
    }

    public String getMessageName(Message message) {
        return message.callback != null ? message.callback.getClass().getName() : "0x" + Integer.toHexString(message.what);
    }

    public final Message obtainMessage() {
        return Message.obtain(this);
    }

    public final Message obtainMessage(int what) {
        return Message.obtain(this, what);
    }

    public final Message obtainMessage(int what, Object obj) {
        return Message.obtain(this, what, obj);
    }

    public final Message obtainMessage(int what, int arg1, int arg2) {
        return Message.obtain(this, what, arg1, arg2);
    }

    public final Message obtainMessage(int what, int arg1, int arg2, Object obj) {
        return Message.obtain(this, what, arg1, arg2, obj);
    }

    public final boolean post(Runnable task) {
        return postDelayed(task, 0);
    }

    public final boolean postDelayed(Runnable task, long delay) {
        return postDelayed(task, null, delay);
    }

    public final boolean postDelayed(Runnable task, Object token, long delay) {
        return sendMessageDelayed(carrying(task, token), delay);
    }

    public final boolean postAtTime(Runnable task, long uptime) {
        return postAtTime(task, null, uptime);
    }

    public final boolean postAtTime(Runnable task, Object token, long uptime) {
        return sendMessageAtTime(carrying(task, token), uptime);
    }

    public final boolean postAtFrontOfQueue(Runnable task) {
        return sendMessageAtFrontOfQueue(carrying(task, null));
    }

    public final boolean sendMessage(Message message) {
        return sendMessageDelayed(message, 0);
    }

    public final boolean sendEmptyMessage(int what) {
        return sendMessage(obtainMessage(what));
    }

    public final boolean sendEmptyMessageDelayed(int what, long delay) {
        return sendMessageDelayed(obtainMessage(what), delay);
    }

    public final boolean sendEmptyMessageAtTime(int what, long uptime) {
        return sendMessageAtTime(obtainMessage(what), uptime);
    }

    public final boolean sendMessageDelayed(Message message, long delay) {
        return sendMessageAtTime(message, SystemClock.uptimeMillis() + Math.max(0, delay));
    }

    public boolean sendMessageAtTime(Message message, long uptime) {
        return enqueue(message, uptime);
    }

    public final boolean sendMessageAtFrontOfQueue(Message message) {
        return enqueue(message, 0);
    }

    public final void removeCallbacks(Runnable task) {
        removeCallbacks(task, null);
    }

    public final void removeCallbacks(Runnable task, Object token) {
        queue.remove(own(token).and(message -> task != null && message.callback == task));
    }

    public final void removeMessages(int what) {
        removeMessages(what, null);
    }

    public final void removeMessages(int what, Object token) {
        queue.remove(own(token).and(message -> message.what == what));
    }

    public final void removeCallbacksAndMessages(Object token) {
        queue.remove(own(token));
    }

    public final boolean hasMessages(int what) {
        return hasMessages(what, null);
    }

    public final boolean hasMessages(int what, Object token) {
        return queue.has(own(token).and(message -> message.what == what));
    }

    public final boolean hasCallbacks(Runnable task) {
        return queue.has(own(null).and(message -> message.callback == task));
    }

    private boolean enqueue(Message message, long uptime) {
        if (isAsynchronous) message.setAsynchronous(true);
        return queue.add(this, message, uptime);
    }

    private Message carrying(Runnable task, Object token) {
        Message message = Message.obtain(this, task);
        message.obj = token;
        return message;
    }

    /** A null token stands for any. */
    private Predicate<Message> own(Object token) {
        return message -> message.target == this && (token == null || message.obj == token);
    }
}
