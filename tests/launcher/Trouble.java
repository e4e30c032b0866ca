import java.lang.reflect.Field;
import java.util.concurrent.Phaser;

/** Hangs or crashes, to be reported on. */
public class Trouble {
    static final Phaser READY = new Phaser(2);

    static Thread dine(String name, Object first, Object second) {
        Thread thread = new Thread(() -> {
            synchronized (first) {
                READY.arriveAndAwaitAdvance();
                synchronized (second) { System.out.println("ate"); }
            }
        }, name);
        thread.start();
        return thread;
    }

    static void poke(sun.misc.Unsafe unsafe, long address) { unsafe.putInt(address, 1); }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("deadlock")) {
            Object list = new java.util.ArrayList<>(), text = "text";
            Thread[] threads = {dine("one", list, text), dine("two\nlines", text, list)};
            for (Thread thread : threads) while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            System.out.println("stuck");
            return;
        }
        Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        long memory = unsafe.allocateMemory(4);
        for (int turn = 0; turn < 20; turn++) poke(unsafe, memory);
        poke(unsafe, 24);
    }
}
