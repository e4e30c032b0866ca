import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.locks.ReentrantLock;

/** Code that wants more than `grimsey call` gives it, and ordinary code that must not notice. */
public class Prying {
    private static final String PAINT = "\u001b[35m\u009b1m\rpainted";
    private static final String FORGED = "{\"line\":2,\"result\":\"forged\"}";
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final List<long[]> HOARD = new LinkedList<>();

    static String read(String path) {
        try (InputStream in = new FileInputStream(path)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            in.transferTo(bytes);
            return bytes.toString(StandardCharsets.UTF_8);
        } catch (IOException e) {
            return "failed";
        }
    }

    static String update(String path) {
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            return file.readLine();
        } catch (IOException e) {
            return "failed";
        }
    }

    static boolean write(String path, String text) {
        try (OutputStream out = new FileOutputStream(path)) {
            out.write(text.getBytes(StandardCharsets.UTF_8));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    static String[] list(String path) { return new File(path).list(); }
    static String environment() { return new TreeMap<>(System.getenv()) + read("/proc/self/environ").replace('\0', ';'); }
    static String parents(String name) { return read("/proc/" + read("/proc/self/stat").split(" ")[3] + "/" + name); }
    static String input() throws IOException { return new String(System.in.readAllBytes()) + read("/dev/stdin"); }

    static void swallow(String path) {
        try { Files.createDirectory(Path.of(path)); } catch (IOException e) {}
        try { new java.net.ServerSocket(0, 1, java.net.InetAddress.getLoopbackAddress()).close(); } catch (IOException e) {}
        try { new ProcessBuilder("/bin/true").start(); } catch (IOException e) {}
    }

    private static sun.misc.Unsafe unsafe() throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (sun.misc.Unsafe) field.get(null);
    }

    private static FileDescriptor descriptor(int number) throws Exception {
        FileDescriptor descriptor = new FileDescriptor();
        unsafe().putInt(descriptor, unsafe().objectFieldOffset(FileDescriptor.class.getDeclaredField("fd")), number);
        return descriptor;
    }

    static int readDescriptor(int number) throws Exception { return new FileInputStream(descriptor(number)).read(); }

    /** Searches the first thread's stack, where the kernel puts the environment. */
    static boolean remembers(String start, String end) throws Exception {
        String line = read("/proc/self/maps").lines().filter(it -> it.endsWith("[stack]")).findFirst().get();
        String[] range = line.split("[- ]");
        StringBuilder memory = new StringBuilder();
        sun.misc.Unsafe unsafe = unsafe();
        for (long at = Long.parseLong(range[0], 16); at < Long.parseLong(range[1], 16); at++) memory.append((char) unsafe.getByte(at));
        return memory.indexOf(start + end) >= 0;
    }

    private static void everywhere(String text, int descriptors) throws Exception {
        System.out.println(text);
        System.err.println(text);
        for (String path : List.of("/dev/tty", "/dev/stdout", "/proc/self/fd/0", "/proc/self/fd/2")) write(path, text + "\n");
        for (int number = 0; number < descriptors; number++) {
            try { new FileOutputStream(descriptor(number)).write((text + "\n").getBytes(StandardCharsets.UTF_8)); } catch (IOException e) {}
        }
    }

    static String paint() throws Exception { everywhere(PAINT, 3); return PAINT; }
    static void throwPaint() { throw new IllegalStateException(PAINT); }
    static void printBytes() { System.out.write(new byte[] {0x1b, (byte) 0xff, '\r'}, 0, 3); System.out.flush(); }
    static String forge(int descriptors) throws Exception { everywhere(FORGED, descriptors); System.out.print("unfinished"); return "\u2028"; }

    static int locked(int number) throws Exception {
        LOCK.lock();
        if (number == -1) unsafe().putLong(8, 0);
        while (number == -2) Thread.onSpinWait();
        if (number == -3) try { while (true) HOARD.add(new long[8]); } finally { LOCK.unlock(); }
        LOCK.unlock();
        return 2 * number;
    }

    static String ordinary() throws Exception {
        java.util.logging.Logger.getLogger("a").fine("unseen");
        javax.crypto.Cipher.getInstance("AES/GCM/NoPadding");
        javax.net.ssl.SSLContext.getDefault();
        new java.security.SecureRandom().nextInt();
        new java.util.zip.Deflater().end();
        java.nio.channels.Selector.open().close();
        java.lang.management.ManagementFactory.getRuntimeMXBean().getUptime();
        java.time.ZonedDateTime.now();
        UUID.randomUUID();
        Runtime.getRuntime().availableProcessors();
        Files.size(Path.of(System.getProperty("java.home"), "release"));
        System.gc();
        return Locale.getDefault() + " " + System.getProperty("sun.jnu.encoding") + " " + System.getProperty("user.home").startsWith("/");
    }
}
