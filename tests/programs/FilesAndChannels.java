import static support.Report.*;

import static java.nio.charset.StandardCharsets.*;
import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.zip.*;

/** java.io, java.nio and zip through the JDK's native libraries, in the current folder. */
public class FilesAndChannels {
    public static void main(String[] args) throws Exception {
        Path folder = Path.of("top/inner"), text = folder.resolve("caf\u00e9.txt");
        Files.createDirectories(folder);
        Files.writeString(text, "one\r\ntwo \u20ac\n");
        try (Writer out = new FileWriter(text.toFile(), UTF_8, true)) { out.write("three"); }
        show("text", Files.readAllLines(text), Files.size(text), text.toFile().length(), folder.toFile().list());
        try (RandomAccessFile file = new RandomAccessFile("top/data", "rw")) {
            file.writeLong(0x0102030405060708L);
            file.writeUTF("nul\0");
            file.seek(4);
            show("random access", file.readInt(), file.readUTF().length(), file.read(), file.length());
        }
        try (FileChannel channel = FileChannel.open(Path.of("top/data"), READ, WRITE); FileLock lock = channel.lock()) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            mapped.order(ByteOrder.LITTLE_ENDIAN).putDouble(4097, 2.5).asIntBuffer().put(2, new int[] {7, 8, 9, 10});
            mapped.force();
            ByteBuffer heap = ByteBuffer.allocate(12), direct = ByteBuffer.allocateDirect(12);
            long read = channel.read(new ByteBuffer[] {heap, direct});
            int[] swapped = new int[3];
            direct.flip().asIntBuffer().get(swapped);
            show("channel", read, heap.array(), swapped, mapped.getDouble(4097), channel.size(), lock.isValid());
        }
        Path link = Files.createSymbolicLink(Path.of("top/link"), Path.of("data"));
        Files.setLastModifiedTime(link, FileTime.fromMillis(86_400_000));
        Files.setPosixFilePermissions(link, PosixFilePermissions.fromString("rw-r-----"));
        Files.move(Files.copy(text, Path.of("top/copy")), Path.of("top/moved"), StandardCopyOption.ATOMIC_MOVE);
        show("attributes", Files.readSymbolicLink(link), Files.getLastModifiedTime(link), Files.isRegularFile(link),
                PosixFilePermissions.toString(Files.getPosixFilePermissions(link)), Files.mismatch(text, Path.of("top/moved")));
        try (var paths = Files.walk(Path.of("top"))) { show("walk", paths.sorted().toList()); }
        attempt("missing stream", () -> new FileInputStream("absent"));
        attempt("missing path", () -> Files.readAllBytes(Path.of("absent")));
        attempt("exists", () -> Files.createFile(text));
        fails("not empty", () -> Files.delete(folder));
        attempt("closed", () -> { InputStream in = new FileInputStream(text.toFile()); in.close(); return in.read(); });

        byte[] data = new byte[200_000];
        Random random = new Random(1);
        for (int i = 0; i < data.length; i++) data[i] = (byte) random.nextInt(16);
        try (ZipOutputStream out = new ZipOutputStream(new FileOutputStream("a.zip"))) {
            out.putNextEntry(new ZipEntry("data"));
            out.write(data);
        }
        try (ZipFile zip = new ZipFile("a.zip"); var system = FileSystems.newFileSystem(Path.of("a.zip"))) {
            show("zip", zip.getEntry("data").getCrc(), Arrays.equals(data, Files.readAllBytes(system.getPath("data"))));
        }
        // Inflater works on arrays in place, while other threads want to collect.
        inParallel(3, () -> {
            try (ZipFile zip = new ZipFile("a.zip")) {
                for (int i = 0; i < 5; i++) {
                    if (!Arrays.equals(data, zip.getInputStream(zip.getEntry("data")).readAllBytes())) show("inflated", "wrongly");
                    System.gc();
                }
            }
        });

        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            int before = selector.selectNow();
            start(() -> pipe.sink().write(UTF_8.encode("ping")));
            show("selector", before, selector.select(), pipe.source().read(ByteBuffer.allocate(8)));
        }
        try (InputStream in = Object.class.getResourceAsStream("Object.class")) { show("JDK resource", in.readNBytes(4)); }
    }
}
