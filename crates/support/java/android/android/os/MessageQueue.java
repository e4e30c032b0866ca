package android.os;

import java.util.LinkedList;
import java.util.List;
import java.util.ListIterator;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Messages in order of their time, and then of their arrival. The time 0 is the front of the queue. */
public final class MessageQueue {
    public interface IdleHandler {
        boolean queueIdle();
    }

    private final LinkedList<Message> pending = new LinkedList<>();
    private final List<IdleHandler> idleHandlers = new CopyOnWriteArrayList<>();
    private boolean isQuitting, isPaused;

    MessageQueue() {}

    public void addIdleHandler(IdleHandler handler) {
        idleHandlers.add(Objects.requireNonNull(handler));
    }

    public void removeIdleHandler(IdleHandler handler) {
        idleHandlers.remove(handler);
    }

    public synchronized boolean isIdle() {
        return pending.isEmpty() || pending.getFirst().when > SystemClock.uptimeMillis();
    }

    synchronized boolean add(Handler target, Message message, long when) {
        if (message.isQueued) throw new IllegalStateException("This message is already in use.");
        if (isQuitting) return false;
        message.target = target;
        message.when = when;
        message.isQueued = true;
        ListIterator<Message> place = pending.listIterator(when == 0 ? 0 : pending.size());
        while (place.hasPrevious()) {
            if (place.previous().when <= when) {
                place.next();
                break;
            }
        }
        place.add(message);
        notifyAll();
        return true;
    }

    synchronized boolean has(Predicate<Message> isWanted) {
        return pending.stream().anyMatch(isWanted);
    }

    synchronized void remove(Predicate<Message> isUnwanted) {
        pending.removeIf(isUnwanted);
    }

    synchronized void quit(boolean keepsWhatIsDue) {
        long now = SystemClock.uptimeMillis();
        remove(message -> !keepsWhatIsDue || message.when > now);
        isQuitting = true;
        notifyAll();
    }

    synchronized void setPaused(boolean isPaused) {
        this.isPaused = isPaused;
        notifyAll();
    }

    /** Waits until a message is due. Null once the looper has quit. */
    Message next() {
        if (isIdle()) {
            for (IdleHandler handler : idleHandlers) {
                if (!handler.queueIdle()) removeIdleHandler(handler);
            }
        }
        return await();
    }

    private synchronized Message await() {
        boolean wasInterrupted = false;
        while (isPaused || isIdle() && !isQuitting) {
            try {
                wait(isPaused || pending.isEmpty() ? 0 : Math.max(1, pending.getFirst().when - SystemClock.uptimeMillis()));
            } catch (InterruptedException interrupt) {
                wasInterrupted = true;
            }
        }
        if (wasInterrupted) Thread.currentThread().interrupt();
        return pending.poll();
    }
}
