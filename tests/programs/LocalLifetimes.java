// forms: debug
// gc-stress: 20000

import static support.Report.*;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;

/** A local variable keeps its object until it is overwritten, as long as HotSpot would interpret its method. */
public class LocalLifetimes {
    static WeakReference<Object> watched;
    static Object sink;

    static Object watch() {
        Object object = new int[8];
        watched = new WeakReference<>(object);
        return object;
    }

    static String state() {
        System.gc();
        return watched.get() == null ? "gone" : "kept";
    }

    static void neverRead() {
        Object held = watch();
        show("never read", state());
        held = null;
        show("set to null", state());
        held = watch();
        held = "another";
        show("overwritten", state());
    }

    static void parameter(long before, Object held) {
        show("parameter", state());
        held = null;
        show("parameter set to null", state());
    }

    static void onOnePath(boolean takes) {
        Object held = null;
        if (takes) held = watch(); else watch();
        show("on one path", takes, state());
    }

    static void inHandler() {
        Object held = watch();
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            show("in a handler", state());
        } finally {
            show("in finally", state());
        }
    }

    static void throughHotLoop() {
        Object held = watch();
        int lost = 0;
        for (int i = 0; i < 45_000; i++) {
            sink = new byte[16];
            if (i % 9000 == 8999 && state().equals("gone")) lost++;
        }
        show("in a hot loop", lost, state());
    }

    static void insideAnother() {
        Object[] holder = {watch()};
        for (int i = 0; i < 45_000; i++) sink = holder.length;
        show("inside another", state());
    }

    static void temporary() {
        watch().hashCode();
        show("temporary", state());
    }

    static void callee() { Object held = watch(); }

    public static void main(String[] args) throws Exception {
        Map<Object, String> map = new WeakHashMap<>();
        Object key = new Object();
        map.put(key, "value");
        neverRead();
        parameter(1, watch());
        onOnePath(true);
        onOnePath(false);
        inHandler();
        throughHotLoop();
        insideAnother();
        temporary();
        callee();
        show("after the return", state());
        for (int i = 0; i < 45_000; i++) sink = new byte[16];
        state();
        Thread.sleep(20);
        show("main's key", map.size());
    }
}
