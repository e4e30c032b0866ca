// options: -Xss256k -XX:-PrintWarnings
import static support.Report.*;

import java.util.concurrent.locks.ReentrantLock;

/** A stack that overflows while a lock is being taken leaves it either free or owned. */
public class OverflowingLocks {
    static ReentrantLock last;

    static void descend() {
        last = new ReentrantLock();
        last.lock();
        descend();
    }

    /** Each further frame moves the place at which the stack ends. */
    static void beneath(int frames) {
        if (frames == 0) descend(); else beneath(frames - 1);
    }

    public static void main(String[] args) {
        int broken = 0;
        for (int frames = 0; frames < 40; frames++) {
            try {
                beneath(frames);
            } catch (StackOverflowError expected) {
                if (last.isLocked() != last.isHeldByCurrentThread()) broken++;
            }
        }
        show("locks that are held by no thread", broken);
    }
}
