// invokedynamic: keep
// gc-stress: 5000

import static support.Report.*;

import java.lang.invoke.*;
import java.nio.*;

/** VarHandle access modes on fields, statics, arrays and byte views. */
public class VarHandles {
    static long counter;
    boolean z; byte b; char c; short s; int i; float f; double d; String text;
    final int fixed = Integer.parseInt("1");

    static VarHandle field(String name, Class<?> type) throws ReflectiveOperationException {
        return MethodHandles.lookup().findVarHandle(VarHandles.class, name, type);
    }

    public static void main(String[] args) throws Throwable {
        VarHandle z = field("z", boolean.class), b = field("b", byte.class), c = field("c", char.class), s = field("s", short.class);
        VarHandle i = field("i", int.class), f = field("f", float.class), d = field("d", double.class);
        VarHandle text = field("text", String.class), fixed = field("fixed", int.class);
        VarHandle total = MethodHandles.lookup().findStaticVarHandle(VarHandles.class, "counter", long.class);
        VarHandle objects = MethodHandles.arrayElementVarHandle(Object[].class), bytes = MethodHandles.arrayElementVarHandle(byte[].class);
        VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        VarHandle buffer = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
        ByteBuffer direct = ByteBuffer.allocateDirect(16);
        repeat(() -> {
            VarHandles o = new VarHandles();
            i.set(o, 1);
            i.setOpaque(o, (int) i.getOpaque(o) + 1);
            i.setRelease(o, (int) i.getAcquire(o) + 1);
            i.setVolatile(o, (int) i.getVolatile(o) + 1);
            while (!i.weakCompareAndSet(o, 4, 5)) Thread.onSpinWait();
            VarHandle.fullFence();
            show("int", i.compareAndSet(o, 0, 9), (int) i.compareAndExchange(o, 5, 6), (int) i.getAndAdd(o, 10),
                    (int) i.getAndBitwiseXor(o, 3), (long) i.getAndSet(o, -1), i.get(o));
            show("narrow", (boolean) z.getAndBitwiseOr(o, true), (byte) b.getAndAdd(o, (byte) -3), c.compareAndSet(o, '\0', 'c'),
                    (short) s.getAndSet(o, (short) -2), o.z, o.b, o.c, o.s);
            show("floating", (float) f.getAndAdd(o, 1.5f), d.compareAndSet(o, -0.0, 1.0), d.compareAndSet(o, 0.0, Double.NaN), o.f, o.d);
            show("reference", text.compareAndSet(o, null, "a"), text.compareAndSet(o, new String("a"), "b"), text.getAndSet(o, "c"), o.text);
            byte[] array = new byte[8];
            view.set(array, 1, 0x01020304);
            buffer.setVolatile(direct, 8, 0x0102030405060708L);
            show("views", (byte) bytes.getAndAdd(array, 7, (byte) 9), array, (int) view.get(array, 2), direct.get(8));
            failsWith("final", () -> fixed.set(o, 2));
            failsWith("no arithmetic", () -> text.getAndAdd(o, "x"));
            failsWith("wrong type", () -> i.set(o, "x"));
            failsWith("wrong class", () -> text.set(o, (Object) 1));
            failsWith("null", () -> i.get((VarHandles) null));
            failsWith("array store", () -> objects.set(new String[1], 0, 1));
            attempt("bounds", () -> objects.getVolatile(new Object[1], 1));
            failsWith("misaligned", () -> buffer.getVolatile(direct, 1));
            failsWith("exact", () -> i.withInvokeExactBehavior().set(o, (short) 1));
            show("as a method handle", i.toMethodHandle(VarHandle.AccessMode.GET).invoke(o));
        });
        byte[] shared = new byte[4];
        inParallel(4, () -> {
            for (int n = 0; n < 10_001; n++) {
                total.getAndAdd(3L);
                bytes.getAndAdd(shared, n & 3, (byte) 1);
            }
        });
        show("contended", counter, shared);
    }
}
