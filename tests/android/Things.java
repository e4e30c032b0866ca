import dalvik.system.InMemoryDexClassLoader;
import java.nio.ByteBuffer;
import java.util.List;

public class Things {
    static final String NAME = new String("first");
    private int count;

    Things(int count) { this.count = count; }

    int add(int more) { return count += more; }
    static int sum(Things one, long other) { return one.count + (int) other; }
    static void fill(byte[] bytes, String ignored, List<Object> list) { bytes[0] = 9; list.add("new"); }
    static void unpack(byte[] dex) { new InMemoryDexClassLoader(ByteBuffer.wrap(dex), null); }
    static int parse(String text) { try { return Integer.parseInt(text); } catch (NumberFormatException bad) { return -1; } }
    static native String secret();
    static String shown() { return secret() + System.currentTimeMillis(); }

    abstract static class Shape { String name() { return "shape"; } }

    /** The shapes of Kotlin's types, under other names. */
    public interface Context { Object fold(Object start, Object step); }
    public interface Continuation { Context context(); void resume(Object result); }
    enum Marker { COROUTINE_SUSPENDED }

    static Object later(int number, Continuation continuation) {
        new Thread(() -> continuation.resume(continuation.context().fold(2 * number, null))).start();
        return Marker.COROUTINE_SUSPENDED;
    }
}
