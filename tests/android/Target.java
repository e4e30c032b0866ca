import java.io.File;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Methods for `grimsey call` to call. */
public class Target {
    private static int calls;
    private final String prefix;

    private Target() { prefix = "default"; }
    Target(String prefix) { this.prefix = "text " + prefix; }
    Target(int prefix) { this.prefix = "number " + prefix; }

    private String greet(String name) { return prefix + " " + name; }

    private static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
        return z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d;
    }

    static String same(String text) { return text; }
    static byte[] flip(byte[] bytes) { for (int i = 0; i < bytes.length; i++) bytes[i] ^= -1; return bytes; }
    static short[][] rows(short[][] rows) { return rows; }
    static float tenth() { return 0.1f; }
    static Object[] cycle() { Object[] cycle = {1, null}; cycle[1] = cycle; return cycle; }
    static String objects(List<Object> list, TimeUnit unit, BigInteger big, Long boxed, Class<?> type, Point point) {
        return list + " " + unit + " " + big + " " + boxed + " " + type.getName() + " " + point.x;
    }
    static int twice(int number) { return 2 * number; }
    static String twice(String text) { return text + text; }
    static int count() { return ++calls; }
    static int chatty() throws Exception { System.out.println("noise"); return System.in.read(); }
    static void fail() { throw new IllegalStateException("as asked"); }
    static void quit() { System.exit(3); }
    static void spin() { while (true) {} }
    static void recurse() { recurse(); }
    static String callers() {
        StackTraceElement frame = Thread.currentThread().getStackTrace()[3];
        String walked = StackWalker.getInstance().walk(frames -> frames.skip(1).findFirst()).get().getMethodName();
        return frame.getClassName() + " " + frame.getMethodName() + " " + walked;
    }
    static String text(byte[] bytes) { return new String(bytes); }
    static String decrypt(String transformation, byte[] key, byte[] hidden) throws Exception {
        javax.crypto.Cipher cipher = javax.crypto.Cipher.getInstance(transformation);
        cipher.init(javax.crypto.Cipher.DECRYPT_MODE, new javax.crypto.spec.SecretKeySpec(key, "AES"));
        return new String(cipher.doFinal(hidden));
    }
    static void load() { System.loadLibrary("fast"); }
    static String resource(String name) throws Exception { return new String(Target.class.getResourceAsStream(name).readAllBytes()); }

    public static void main(String[] arguments) { spin(); }

    public static class Hot {
        static int add(int a, int b) { return a + b; }
        static int sum() { int sum = 0; for (int i = 0; i < 1000; i++) sum = add(sum, i); return sum; }
        public static void main(String[] arguments) { System.out.println(sum()); }
    }

    static class Point {
        final int x;
        Point(int x, int y) { this.x = x + y; }
        int x() { return x; }
    }

    static class Single {
        static final Single INSTANCE = new Single(7);
        final int value;
        private Single(int value) { this.value = value; }
        int value() { return value; }
    }

    // What confinement denies.
    static void write(String path) throws Exception { Files.writeString(Path.of(path), "written"); }
    static void delete(String path) throws Exception { Files.delete(Path.of(path)); }
    static void mkdir(String path) throws Exception { Files.createDirectory(Path.of(path)); }
    static void rename(String path) throws Exception { Files.move(Path.of(path), Path.of(path + ".moved")); }
    static boolean chmod(String path) { return new File(path).setExecutable(true); }
    static void connect(int port) throws Exception { new Socket(InetAddress.getLoopbackAddress(), port).close(); }
    static void listen() throws Exception { new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).close(); }
    static String spawn(String script) throws Exception {
        Process child = new ProcessBuilder("/bin/sh", "-c", script).start();
        return new String(child.getInputStream().readAllBytes()).trim() + " " + child.waitFor();
    }
    static boolean signal(long pid) { return ProcessHandle.of(pid).get().destroy(); }

    /** What it must leave alone. */
    static String everyday(String path) throws Exception {
        Selector.open().close();
        new java.security.SecureRandom().nextInt();
        java.time.ZonedDateTime.now();
        System.gc();
        return Files.readString(Path.of(path)) + " " + Arrays.stream(new int[1000]).parallel().map(n -> 1).sum();
    }
}
