// gc-stress: 20000
// options: -XX:CompileThresholdScaling=1000

import static support.Hot.*;
import static support.Report.*;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Every way to touch a mapped file that has been cut short gives an `InternalError`. HotSpot's compiled code may throw it
 * much later, so the option keeps HotSpot in its interpreter.
 */
public class TruncatedMappings {
    static final int SIZE = 1 << 16;
    static long sink;

    interface Access { void on(ByteBuffer buffer); }

    static void check(String label, Access access) throws Throwable {
        try (RandomAccessFile file = new RandomAccessFile("data.bin", "rw")) {
            ByteBuffer buffer = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            for (int turns : new int[] {0, TURNS}) {
                file.setLength(SIZE);
                for (int i = 0; i < turns; i++) access.on(buffer.clear());
                file.setLength(0);
                failsWith(label, () -> {
                    access.on(buffer.clear());
                    // The error comes when the thread next calls the VM.
                    Thread.sleep(1);
                    sink += new int[1][1].length;
                });
            }
        }
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes = new byte[256];
        check("read", buffer -> sink += buffer.get(5000));
        check("write", buffer -> buffer.putLong(8, 1));
        check("read a double", buffer -> sink += buffer.getDouble(3));
        check("copy out", buffer -> buffer.get(bytes));
        check("copy in", buffer -> buffer.put(bytes));
        check("copy and swap", buffer -> buffer.asIntBuffer().get(new int[64]));
    }
}
