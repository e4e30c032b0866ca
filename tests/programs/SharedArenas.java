// since: 21
// preview
// forms: class
// gc-stress: 20000
import static java.lang.foreign.ValueLayout.*;
import static support.Report.*;

import java.lang.foreign.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.concurrent.Semaphore;

/** Closes arenas under threads that use them. The memory is a mapped file, so a late access would end the process. */
public class SharedArenas {
    static final int SIZE = 6 << 20;

    static volatile int sink;

    interface Use { void of(MemorySegment segment); }

    /** Too long to lose its poll. */
    static void sumAll(MemorySegment segment) {
        int sum = 0;
        for (long i = 0; i < SIZE / 4; i++) sum += segment.getAtIndex(JAVA_INT, i);
        sink = sum;
    }

    /** Only the outer loop polls, and nothing in it writes. */
    static void spin(MemorySegment segment) {
        for (int sum = 0; sum == 0; ) {
            for (int i = 0; i < 100; i++) sum += segment.getAtIndex(JAVA_INT, i);
        }
    }

    static void copy(MemorySegment segment) {
        MemorySegment.copy(segment, 0, segment, SIZE / 2, SIZE / 2);
    }

    static void close(Arena arena) {
        // HotSpot 21 refuses while a thread is in an access.
        while (thrownBy(arena::close) != null) Thread.yield();
    }

    static void closeUnder(FileChannel file, String label, Use use) throws Throwable {
        int refusals = 0;
        for (int round = 0; round < 6; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, arena);
            Semaphore started = new Semaphore(0);
            Throwable[] thrown = new Throwable[1];
            Thread user = start(() -> thrown[0] = thrownBy(() -> {
                for (started.release(); ; Thread.sleep(0)) use.of(segment);
            }));
            started.acquire();
            Thread.sleep(25);
            close(arena);
            user.join();
            if (thrown[0] instanceof IllegalStateException) refusals++;
        }
        show(label, refusals);
    }

    public static void main(String[] arguments) throws Throwable {
        Path path = Files.createTempFile(Path.of("."), "mapped", "");
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            closeUnder(file, "a long loop", SharedArenas::sumAll);
            closeUnder(file, "an endless loop", SharedArenas::spin);
            closeUnder(file, "a long copy", SharedArenas::copy);

            Arena busy = Arena.ofShared();
            MemorySegment segment = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, busy);
            Thread user = start(() -> thrownBy(() -> {
                while (true) copy(segment);
            }));
            for (int i = 0; i < 20; i++) Arena.ofShared().close();
            show("another arena's user goes on", user.isAlive());
            close(busy);
            user.join();

            MemorySegment truncated = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, Arena.global());
            file.truncate(SIZE - 8192);
            // The error may come late.
            failsWith("a truncated file", () -> {
                for (int i = 0; i < 100; i++) {
                    sumAll(truncated);
                    Thread.sleep(1);
                }
            });
        }
        Files.delete(path);
    }
}
