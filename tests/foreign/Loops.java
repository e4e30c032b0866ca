import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;

/** Warms up methods whose graphs the test reads. */
public class Loops {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle ABS = LINKER.downcallHandle(LINKER.defaultLookup().find("abs").orElseThrow(),
            FunctionDescriptor.of(JAVA_INT, JAVA_INT));

    static int hotSum(MemorySegment segment) {
        int sum = 0;
        for (long i = 0; i < segment.byteSize() / 4; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static void hotFill(MemorySegment segment, int count) {
        for (int i = 0; i < count; i++) segment.setAtIndex(JAVA_INT, i, count);
    }

    static int hotCall(int x) throws Throwable {
        return (int) ABS.invokeExact(x);
    }

    public static void main(String[] arguments) throws Throwable {
        MemorySegment[] segments = {
            Arena.ofConfined().allocate(400, 4), Arena.ofShared().allocate(400, 4), MemorySegment.ofArray(new int[100]),
        };
        long sum = 0;
        for (int turn = 0; turn < 100; turn++) {
            hotFill(segments[turn % 3], 100);
            sum += hotSum(segments[turn % 2]) + hotCall(-turn);
        }
        System.out.println(sum);
    }
}
