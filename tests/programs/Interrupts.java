import static support.Report.*;

import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** Interrupts before and during each kind of blocking, and the permit of park. */
public class Interrupts {
    static void interrupt(String label, Thread.State state, Action blocking) throws InterruptedException {
        Thread.currentThread().interrupt();
        show(label + " before", thrownBy(blocking), Thread.interrupted());
        Thread thread = start(() -> show(label + " during", thrownBy(blocking), Thread.interrupted()));
        awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        Object lock = new Object();
        show("flag", main.isInterrupted(), thrownBy(main::interrupt), main.isInterrupted(), Thread.interrupted(),
                Thread.interrupted());
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(1_000_000));
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> { synchronized (lock) { lock.wait(Long.MAX_VALUE); } });
        interrupt("join", Thread.State.WAITING, main::join);
        interrupt("take", Thread.State.WAITING, () -> new LinkedBlockingQueue<>().take());
        interrupt("park", Thread.State.WAITING, () -> { do LockSupport.park(); while (!Thread.currentThread().isInterrupted()); });
        interrupt("long park", Thread.State.TIMED_WAITING,
                () -> { do LockSupport.parkNanos(Long.MAX_VALUE); while (!Thread.currentThread().isInterrupted()); });
        fails("negative sleep", () -> Thread.sleep(-1));

        Thread blocked;
        synchronized (lock) {
            blocked = start(() -> { synchronized (lock) { show("entering ignores it", Thread.interrupted()); } });
            awaitState(blocked, Thread.State.BLOCKED);
            blocked.interrupt();
        }
        blocked.join();

        Pipe pipe = Pipe.open();
        Thread reader = start(() -> failsWith("channel", () -> pipe.source().read(ByteBuffer.allocate(1))));
        Thread.sleep(50);
        System.gc();
        reader.interrupt();
        reader.join();

        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkNanos(1_000_000);
        LockSupport.parkUntil(System.currentTimeMillis() + 2);
        LockSupport.parkUntil(1);
        show("permit and timeouts", "returned");
    }
}
