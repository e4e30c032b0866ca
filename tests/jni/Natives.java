import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls each family of JNI functions through natives.c. The arguments are that library and Defined.class. */
public class Natives {
    /** A field, a static field and a method of each type, all named after it. */
    static class Base {
        boolean aBoolean; byte aByte; char aChar; short aShort; int anInt; long aLong; float aFloat; double aDouble;
        volatile Object anObject;
        static boolean sBoolean; static byte sByte; static char sChar; static short sShort; static int sInt;
        static long sLong; static float sFloat; static double sDouble; static Object sObject;

        Base() {}
        Base(int i, float f, String s) { anObject = i + " " + f + " " + s; }

        boolean own(boolean v) { return v; }
        byte own(byte v) { return v; }
        char own(char v) { return v; }
        short own(short v) { return v; }
        int own(int v) { return v; }
        long own(long v) { return v; }
        float own(float v) { return v; }
        double own(double v) { return v; }
        Object own(Object v) { return v; }

        static boolean shared(boolean v) { return !v; }
        static byte shared(byte v) { return (byte) -v; }
        static char shared(char v) { return (char) -v; }
        static short shared(short v) { return (short) -v; }
        static int shared(int v) { return -v; }
        static long shared(long v) { return -v; }
        static float shared(float v) { return -v; }
        static double shared(double v) { return -v; }
        static Object shared(Object v) { return "-" + v; }
    }

    interface Named {
        default String name() { return "default"; }
    }

    static class Derived extends Base implements Named {
        boolean own(boolean v) { return !v; }
        byte own(byte v) { return (byte) (v + 1); }
        char own(char v) { return (char) (v + 1); }
        short own(short v) { return (short) (v + 1); }
        int own(int v) { return v + 1; }
        long own(long v) { return v + 1; }
        float own(float v) { return v + 1; }
        double own(double v) { return v + 1; }
        Object own(Object v) { return v + "+1"; }
    }

    static class Lazy {
        static { log("Lazy is initialised"); }
    }

    static native void fields(Base object);
    static native void calls(Base object);
    static native void arrays();
    static native void strings(String text);
    static native void classes();
    static native void exceptions();
    static native void references(Object object);
    static native void buffers(ByteBuffer direct, ByteBuffer onHeap);
    static native void reflection(Method method, Field field, Base object);
    static native void threads(ThreadGroup group);
    static native void monitors(Object lock);
    static native Class<?> define(ClassLoader loader, byte[] bytes);

    static native String spill(boolean z, byte b, char c, short s, int i, long j, Object o, float f1, double d2,
            float f3, double d4, float f5, double d6, float f7, double d8, float f9, double d10, byte last);
    static native boolean dirtyBoolean(long bits);
    static native byte dirtyByte(long bits);
    static native char dirtyChar(long bits);
    static native short dirtyShort(long bits);
    static native int dirtyInt(long bits);
    static native float half(float value);
    static native double half(double value);
    static native int odd_name$(String[] array);
    static native int registered();
    static native int register(String name, String descriptor);
    static native void unregister();
    static native void missing(int[] array);
    static synchronized native boolean lockedClass();
    synchronized native void lockedThenThrows();
    static native int descend(int depth);
    static native void watch(Object object);
    static native Object watched();
    static native int sumCritically(int[] array, int rounds);
    static native void holdCritically(int[] array);
    static native boolean isHolding();
    static native void letGo();

    static void log(Object value) {
        if (value instanceof char[]) value = new String((char[]) value).chars().toArray();
        String wrapped = Arrays.deepToString(new Object[] {value});
        System.out.println(wrapped.substring(1, wrapped.length() - 1));
    }

    static String join(boolean z, byte b, char c, short s, int i, long j, Object o, float f1, double d2,
            float f3, double d4, float f5, double d6, float f7, double d8, float f9, double d10, byte last) {
        return Arrays.asList(z, b, (int) c, s, i, j, o, f1, d2, f3, d4, f5, d6, f7, d8, f9, d10, last).toString();
    }

    static int ascend(int depth) { return depth == 0 ? 0 : 1 + descend(depth - 1); }

    static void fail() { throw new IllegalStateException("from Java"); }

    static void logThread() {
        Thread self = Thread.currentThread();
        log(self.getName() + " in " + self.getThreadGroup().getName() + ", daemon " + self.isDaemon());
        Base.sObject = self;
    }

    static void attempt(Callable<Object> action) {
        try {
            log(action.call());
        } catch (Throwable thrown) {
            log(thrown);
        }
    }

    static void binding(String library) {
        attempt(() -> registered());
        attempt(() -> register("registered", "()I") + " " + registered());
        attempt(() -> register("registered", "()J"));
        attempt(() -> register("fail", "()V"));
        unregister();
        attempt(() -> registered());
        attempt(() -> { missing(null); return null; });
        log(half(3f) + " " + half(5d) + " " + odd_name$(new String[7]));
        try {
            System.load(library.replace("libnatives.so", "Defined.class.missing"));
        } catch (UnsatisfiedLinkError error) {
            log(error.getMessage().startsWith("Can't load library"));
        }
    }

    static void conventions() {
        log(spill(true, (byte) -2, '\uffff', (short) -3, -4, Long.MIN_VALUE, "o",
                1.5f, 2.5, 3.5f, 4.5, 5.5f, 6.5, 7.5f, 8.5, 9.5f, 10.5, (byte) -128));
        for (long bits : new long[] {0x1234_5678_9abc_de00L, 0x7654_3210_0000_8082L}) {
            log(dirtyBoolean(bits) + " " + dirtyByte(bits) + " " + (int) dirtyChar(bits) + " " + dirtyShort(bits) + " "
                    + (long) dirtyInt(bits));
        }
        Natives object = new Natives();
        attempt(() -> { object.lockedThenThrows(); return null; });
        log(lockedClass() + " " + Thread.holdsLock(Natives.class) + " " + Thread.holdsLock(object));
        log(descend(50));
        attempt(() -> descend(Integer.MAX_VALUE));
    }

    static void weakReferences() {
        Object object = new Object();
        WeakReference<Object> witness = new WeakReference<>(object);
        watch(object);
        System.gc();
        log(watched() == object);
        object = null;
        while (witness.get() != null) System.gc();
        System.gc();
        log(watched());
    }

    static void criticalSections() throws InterruptedException {
        AtomicBoolean done = new AtomicBoolean();
        Thread collector = new Thread(() -> { for (int i = 0; i < 5; i++) System.gc(); done.set(true); });
        collector.start();
        boolean right = true;
        do {
            int[] array = new int[100];
            right &= sumCritically(array, 2000) == 200_000 && array[99] == 2000;
        } while (!done.get());
        collector.join();
        log(right);
    }

    public static void main(String[] args) throws Exception {
        System.load(args[0]);
        binding(args[0]);
        conventions();
        fields(new Derived());
        calls(new Derived());
        arrays();
        strings("a\0\u00e9\u20ac\ud83d\ude00\ud800");
        classes();
        exceptions();
        references("kept");
        weakReferences();
        criticalSections();
        monitors(new Object());
        ByteBuffer direct = ByteBuffer.allocateDirect(5);
        buffers(direct, ByteBuffer.allocate(1));
        log(direct.get(4));
        reflection(Base.class.getDeclaredMethod("own", int.class), Base.class.getDeclaredField("anInt"), new Derived());
        threads(new ThreadGroup("group"));
        log(((Thread) Base.sObject).isAlive());
        ClassLoader loader = new ClassLoader() {};
        Class<?> defined = define(loader, Files.readAllBytes(Path.of(args[1])));
        log(defined + " " + (defined.getClassLoader() == loader));
        asHotSpotAllows(Element.class);
    }

    static class Element { static { log("initialised"); } }

    static Object fresh() {
        Object object = new Object();
        watch(object);
        return object;
    }

    static native void asHotSpotAllows(Class<?> lazy);

static native void hoard(Object object);

    /** While one thread waits for a collection, the others go on. */
    static class Pinner {
        public static void main(String[] args) throws InterruptedException {
            System.load(args[0]);
            Thread pinner = new Thread(() -> holdCritically(new int[1])), collector = new Thread(System::gc);
            letGo();
            pinner.getStackTrace();
            System.gc();
            pinner.start();
            while (!isHolding()) Thread.sleep(1);
            collector.start();
            Thread.sleep(50);
            String method = pinner.getStackTrace()[0].getMethodName();
            letGo();
            System.out.println(method);
        }
    }

/** Not for HotSpot, which has no limit. */
    static class Hoarder {
        public static void main(String[] args) {
            System.load(args[0]);
            try {
                hoard(args);
            } catch (OutOfMemoryError error) {
                System.out.println(error.getMessage());
            }
        }
    }
}
