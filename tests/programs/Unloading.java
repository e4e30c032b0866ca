// as-resource: Tenant
// options: -Xmx64m

import static support.Hot.*;
import static support.Report.*;

import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/** What keeps a loader alive, and that nothing else does. */
public class Unloading {
    public abstract static class Engine {
        public abstract int power();
        public abstract Throwable failure();
        public abstract boolean isCollectedWithin(Supplier<Boolean> collect);
    }

    public interface Doubled {
        int power();
        default int doubled() { return 2 * power(); }
    }

    static class Resident extends Engine implements Doubled {
        public int power() { return 50; }
        public Throwable failure() { return null; }
        public boolean isCollectedWithin(Supplier<Boolean> collect) { return false; }
    }

    static WeakReference<Object> latest;
    static Object held, garbage;

    static byte[] tenantFile() throws Throwable {
        try (InputStream in = Unloading.class.getResourceAsStream("/Tenant.bin")) { return in.readAllBytes(); }
    }

    /** It dies alone, since its loader is the application's. */
    static Engine loadHidden() throws Throwable {
        Class<?> hidden = MethodHandles.lookup().defineHiddenClass(tenantFile(), true).lookupClass();
        latest = new WeakReference<>(hidden);
        Engine engine = (Engine) hidden.getDeclaredConstructor().newInstance();
        warm(n -> power(engine) + doubled((Doubled) engine));
        return engine;
    }

    /** The JDK writes a class of its own for such a handle. */
    static MethodHandle hotHandle(Engine engine) throws Throwable {
        MethodHandle handle = MethodHandles.lookup().findVirtual(Engine.class, "power", MethodType.methodType(int.class)).bindTo(engine);
        warm(n -> (int) handle.invokeExact());
        return handle;
    }

    static Engine load() throws Throwable {
        byte[] bytes = tenantFile();
        var loader = new ClassLoader() { Class<?> define() { return defineClass("Tenant", bytes, 0, bytes.length); } };
        latest = new WeakReference<>(loader);
        var constructor = loader.define().getDeclaredConstructor();
        constructor.setAccessible(true);
        return (Engine) constructor.newInstance();
    }

    static boolean isCollected() {
        System.gc();
        return latest.refersTo(null);
    }

    /** HotSpot keeps a class while it compiles it. */
    static boolean isCollectedSoon() throws InterruptedException {
        for (int tries = 0; tries < 50 && !isCollected(); tries++) Thread.sleep(tries);
        return isCollected();
    }

    static void check(String label, Query holder, Query use) throws Throwable {
        held = holder.get();
        for (int count = 0; count < 3000; count++) garbage = new byte[10_000];
        boolean wasCollected = latest.refersTo(null) || isCollected();
        Object used = use.get();
        held = null;
        show(label, wasCollected, used, isCollectedSoon());
    }

    static int power(Engine engine) { return engine.power(); }

    static int doubled(Doubled any) { return any.doubled(); }

    static long warmTenant() throws Throwable {
        Engine tenant = load();
        return warm(n -> power(tenant) + doubled((Doubled) tenant));
    }

    public static void main(String[] args) throws Throwable {
        for (int round = 0; round < 2; round++) show("the sole implementer", warmTenant(), isCollectedSoon());
        Resident resident = new Resident();
        show("the next one", warm(n -> power(resident) + doubled(resident)));
        show("beside it", warmTenant(), isCollectedSoon(), power(resident), doubled(resident));

        check("an instance", () -> load(), () -> ((Engine) held).power());
        check("a class", () -> load().getClass(), () -> ((Class<?>) held).getName());
        check("an empty array", () -> java.lang.reflect.Array.newInstance(load().getClass(), 0, 0), () -> held.getClass().getName());
        check("a stack trace", () -> load().failure(), () -> ((Throwable) held).getStackTrace()[0].getMethodName());
        check("a method", () -> load().getClass().getMethod("power"), () -> held.toString());
        check("a hot method handle", () -> hotHandle(load()), () -> (int) ((MethodHandle) held).invokeExact());
        check("a hidden class's instance", () -> loadHidden(), () -> power((Engine) held) + doubled((Doubled) held));
        show("a frame", load().isCollectedWithin(() -> isCollected()), isCollectedSoon());
    }
}

class Tenant extends Unloading.Engine implements Unloading.Doubled {
    public int power() { return 7; }
    public Throwable failure() { return new IllegalStateException(); }
    public boolean isCollectedWithin(Supplier<Boolean> collect) { return within(collect); }
    static boolean within(Supplier<Boolean> collect) { return collect.get(); }
}
