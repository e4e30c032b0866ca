// gc-stress: 20000

import static java.lang.invoke.MethodType.methodType;
import static support.Hot.*;
import static support.Report.*;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.nio.ByteOrder;

/** What looks constant to an optimiser: some of it is, and some of it changes after warm-up. */
public class OptConstants {
    static class Base { int value(int n) { return n + 1; } }
    static class Derived extends Base { @Override int value(int n) { return -n; } }

    static final class Settings {
        final int number; final Object object;
        int count; long wide; double real; byte tiny; Object reference;
        Settings(int number) { this.number = number; object = "old"; }
    }

    static final Settings SETTINGS = new Settings(1);
    static final int[] TABLE = {1, 2, 3};
    static final String[] NAMES = {"a"};
    static final Object NOTHING = Boolean.getBoolean("unset") ? "" : null;
    static final double NEGATIVE_ZERO = Double.parseDouble("-0.0");
    static final byte NEGATIVE_BYTE = Byte.parseByte("-3");
    static final char HIGH_CHAR = "\uffee".charAt(0);
    static int notFinal = 1;
    static long counter;

    static final MethodHandle ADD, DIVIDE, VIRTUAL, CHAIN, GUARDED, CAUGHT, MAKE, SETTER, MUTABLE_CALL, VOLATILE_CALL, SWITCHED;
    static final MutableCallSite MUTABLE = new MutableCallSite(constant(1));
    static final VolatileCallSite VOLATILE = new VolatileCallSite(constant(1));
    static final SwitchPoint POINT = new SwitchPoint();
    static final VarHandle COUNT, WIDE, REAL, TINY, REFERENCE, COUNTER;
    static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    static MethodHandle constant(int value) { return MethodHandles.constant(int.class, value); }
    static int add(int a, int b) { return a + b; }
    static int divide(int a, int b) { return a / b; }
    static boolean less(int a, int b) { return a < b; }

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodType binary = methodType(int.class, int.class, int.class);
            ADD = lookup.findStatic(OptConstants.class, "add", binary);
            DIVIDE = lookup.findStatic(OptConstants.class, "divide", binary);
            VIRTUAL = lookup.findVirtual(Base.class, "value", methodType(int.class, int.class));
            CHAIN = MethodHandles.filterReturnValue(ADD, MethodHandles.insertArguments(DIVIDE, 0, 1 << 20));
            GUARDED = MethodHandles.guardWithTest(lookup.findStatic(OptConstants.class, "less", binary.changeReturnType(boolean.class)), ADD, DIVIDE);
            CAUGHT = MethodHandles.catchException(DIVIDE, ArithmeticException.class, MethodHandles.dropArguments(ADD, 0, ArithmeticException.class));
            MAKE = lookup.findConstructor(Settings.class, methodType(void.class, int.class));
            SETTER = lookup.findSetter(Settings.class, "count", int.class);
            MUTABLE_CALL = MUTABLE.dynamicInvoker();
            VOLATILE_CALL = VOLATILE.dynamicInvoker();
            SWITCHED = POINT.guardWithTest(constant(1), constant(1000));
            COUNT = lookup.findVarHandle(Settings.class, "count", int.class);
            WIDE = lookup.findVarHandle(Settings.class, "wide", long.class);
            REAL = lookup.findVarHandle(Settings.class, "real", double.class);
            TINY = lookup.findVarHandle(Settings.class, "tiny", byte.class);
            REFERENCE = lookup.findVarHandle(Settings.class, "reference", Object.class);
            COUNTER = lookup.findStaticVarHandle(OptConstants.class, "counter", long.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int chain(int a, int b) throws Throwable { return (int) CHAIN.invokeExact(a, b); }
    static int guarded(int a, int b) throws Throwable { return (int) GUARDED.invokeExact(a, b); }
    static int caught(int a, int b) throws Throwable { return (int) CAUGHT.invokeExact(a, b); }
    static int virtual(Base base, int n) throws Throwable { return (int) VIRTUAL.invokeExact(base, n); }
    static long converted(Object a) throws Throwable { return (long) ADD.invoke(a, (short) 2); }
    static int any(MethodHandle handle, int n) throws Throwable { return (int) handle.invokeExact(n, 3); }
    static int sites() throws Throwable { return (int) MUTABLE_CALL.invokeExact() + (int) VOLATILE_CALL.invokeExact() + (int) SWITCHED.invokeExact(); }

    static int made(int n) throws Throwable {
        Settings settings = (Settings) MAKE.invokeExact(n);
        SETTER.invokeExact(settings, settings.count + 5);
        return settings.count + settings.number;
    }

    static int retargets(MethodHandle next) throws Throwable {
        int before = (int) MUTABLE_CALL.invokeExact();
        MUTABLE.setTarget(next);
        return before * 100 + (int) MUTABLE_CALL.invokeExact();
    }

    /** Plain accesses and handles name the same fields. */
    static long aliased(Settings settings, int n) {
        settings.count = n;
        long sum = (int) COUNT.getAndAdd(settings, 3) + settings.count + settings.wide;
        sum += WIDE.compareAndSet(settings, settings.wide, (long) n << 33) ? settings.wide : -1;
        settings.real = -0.0;
        sum += REAL.compareAndSet(settings, 0.0, 1.0) ? 1 : 2;
        sum += (byte) TINY.compareAndExchange(settings, settings.tiny, (byte) (n * 100)) + settings.tiny;
        REFERENCE.setRelease(settings, (Object) TABLE);
        sum += settings.reference == TABLE ? counter : 0;
        return sum + (long) COUNTER.getAndBitwiseXor((long) n) + counter;
    }

    static int element(Object[] array, int index, Object value) { ELEMENT.setVolatile(array, index, value); return array[0] == value ? 1 : 0; }

    static long viewed(byte[] bytes, int at, int n) {
        bytes[3] = (byte) n;
        long before = (long) VIEW.get(bytes, at);
        VIEW.set(bytes, at, before * 257 + n);
        return before + bytes[3];
    }

    static int statics() { return TABLE[1] + TABLE.length + NAMES[0].length() + notFinal + SETTINGS.count; }
    static int finals(Settings settings) { return SETTINGS.number + settings.number + SETTINGS.object.toString().length(); }
    static PrintStream out() { return System.out; }

    public static void main(String[] args) throws Throwable {
        show("chain", warm(n -> chain(n, 1)), thrownBy(() -> chain(1, -1)));
        show("guarded", warm(n -> guarded(-1, n)), guarded(12, 4));
        show("caught", warm(n -> caught(n, 3)), caught(12, 0));
        show("virtual", warm(n -> virtual(new Base(), n)), virtual(new Derived(), 4));
        failsWith("no receiver", () -> virtual(null, 1));
        show("converted", warm(n -> converted(n)), converted((byte) 4), thrownBy(() -> converted("text")).getClass());
        show("any handle", warm(n -> any(ADD, n)), any(DIVIDE, 12), thrownBy(() -> any(VIRTUAL, 1)).getClass());
        show("made", warm(n -> made(n)));

        show("sites", warm(n -> sites()));
        MUTABLE.setTarget(constant(10));
        show("mutable", sites(), warm(n -> sites()));
        start(() -> VOLATILE.setTarget(constant(100))).join();
        show("volatile", sites(), warm(n -> sites()));
        SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
        show("switch point", sites());
        MethodHandle seven = constant(7);
        show("retargeted in the frame", warm(n -> retargets(seven)), retargets(constant(8)), retargets(seven));

        show("aliased", warm(n -> aliased(n % 2 == 0 ? SETTINGS : new Settings(n), n)), thrownBy(() -> aliased(null, 0)).getClass());
        show("element", warm(n -> element(NAMES, 0, "b")), thrownBy(() -> element(NAMES, 0, 1)).getClass(), thrownBy(() -> element(NAMES, 1, "")).getClass());
        byte[] bytes = new byte[11];
        show("view", warm(n -> viewed(bytes, n & 3, n)), thrownBy(() -> viewed(bytes, 4, 0)) instanceof IndexOutOfBoundsException);

        show("folded", warm(n -> NEGATIVE_BYTE + HIGH_CHAR + (1 / (NEGATIVE_ZERO * n) < 0 ? 1 : 0) + (NOTHING == null ? 5 : NOTHING.hashCode())));
        show("statics", warm(n -> statics()));
        TABLE[1] = 20; NAMES[0] = "longer"; SETTINGS.count = 3000;
        OptConstants.class.getDeclaredField("notFinal").setInt(null, 400);
        show("changed", statics());

        show("finals", warm(n -> finals(SETTINGS)));
        Field number = Settings.class.getDeclaredField("number"), object = Settings.class.getDeclaredField("object");
        Field.setAccessible(new Field[] {number, object}, true);
        number.setInt(SETTINGS, 50);
        object.set(SETTINGS, "much newer");
        show("set by reflection", finals(SETTINGS));

        PrintStream old = System.out, other = new PrintStream(new ByteArrayOutputStream());
        long same = warm(n -> out() == old ? 0 : 1);
        System.setOut(other);
        boolean followed = out() == other;
        System.setOut(old);
        show("System.out", same, followed, out() == old);
    }
}
