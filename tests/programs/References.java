import static support.Report.*;

import java.lang.ref.*;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** Weak, soft and phantom references, queues, cleaners and finalizers. */
public class References {
    static final CountDownLatch finalized = new CountDownLatch(1);
    static volatile Phoenix risen;

    static final class Phoenix {
        final int[] payload = {42};
        @Override @SuppressWarnings("deprecation") protected void finalize() { risen = this; finalized.countDown(); }
    }

    static final class Tagged extends WeakReference<Object> {
        final String tag;
        Tagged(Object referent, ReferenceQueue<Object> queue, String tag) { super(referent, queue); this.tag = tag; }
    }

    static Tagged weakToNew(ReferenceQueue<Object> queue) { return new Tagged(new Object(), queue, new String("tag")); }

    static Reference<Object> phantomToNew(ReferenceQueue<Object> queue) { return new PhantomReference<>(new int[9], queue); }

    static Reference<Phoenix> weakToPhoenix() { return new WeakReference<>(new Phoenix()); }

    static void register(Cleaner cleaner, CountDownLatch done) { cleaner.register(new Object(), done::countDown); }

    static void addGarbageKeys(Map<Object, String> map) { for (int i = 0; i < 100; i++) map.put(new Object(), "garbage"); }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Object strong = new Object();
        Reference<Object> kept = new WeakReference<>(strong, queue), soft = new SoftReference<>(new int[] {1});
        Reference<Object> keptPhantom = new PhantomReference<>(strong, queue);
        Reference<Object> throughSoft = new WeakReference<>(soft.get());
        Tagged lost = weakToNew(queue);
        System.gc();
        show("weak", kept.get() == strong, kept.refersTo(strong), lost.get(), queue.remove() == lost, lost.tag, queue.poll());
        show("soft", soft.get(), throughSoft.get() == soft.get());
        Reference<Object> phantom = phantomToNew(queue);
        System.gc();
        show("phantom", queue.remove() == phantom, phantom.refersTo(null), keptPhantom.get(), keptPhantom.refersTo(strong));
        show("by hand", kept.enqueue(), kept.enqueue(), kept.get(), queue.poll() == kept, queue.remove(5));
        soft.clear();
        System.gc();
        show("cleared", soft.get(), throughSoft.get());

        Map<Object, String> map = new WeakHashMap<>();
        map.put(strong, "kept");
        addGarbageKeys(map);
        System.gc();
        while (map.size() > 1) Thread.sleep(1);
        show("weak map", map.values());

        CountDownLatch cleaned = new CountDownLatch(1);
        register(Cleaner.create(), cleaned);
        Reference<Phoenix> phoenix = weakToPhoenix();
        System.gc();
        cleaned.await();
        finalized.await();
        System.gc();
        show("finalized", phoenix.get(), risen.payload);
        Reference.reachabilityFence(strong);
    }
}
