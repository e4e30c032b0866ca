import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;

/** Calls between Java and C. */
public class ForeignCalls {
    static {
        System.loadLibrary("ForeignCalls");
    }

    static final int COUNT = 100_000;
    static final long SUM = (long) COUNT * (COUNT + 1) / 2;
    static final Linker LINKER = Linker.nativeLinker();
    static final StructLayout POINT = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
    static final FunctionDescriptor BINARY = FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT);
    static final MethodHandle ADD = link("add", BINARY);
    static final MethodHandle CRITICAL_ADD = link("add", BINARY, Linker.Option.critical(false));
    static final MethodHandle FAIL =
            link("fail", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
    static final MethodHandle AREA = link("area", FunctionDescriptor.of(JAVA_LONG, POINT));
    static final MethodHandle CALL_BACK = link("call_back", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_INT));

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().findOrThrow(name), type, options);
    }

    static int add(int a, int b) {
        return a + b;
    }

    public static void main(String[] arguments) throws Throwable {
        Arena arena = Arena.ofConfined();
        Measure.time("downcall", COUNT, SUM, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (int) ADD.invokeExact(i, 1);
            return sum;
        });
        Measure.time("downcall, critical", COUNT, SUM, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (int) CRITICAL_ADD.invokeExact(i, 1);
            return sum;
        });
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        Measure.time("downcall, with errno", COUNT, SUM, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (int) FAIL.invokeExact(state, i + 2) + state.get(JAVA_INT, 0);
            return sum;
        });
        MemorySegment point = arena.allocateFrom(JAVA_LONG, 3, 5);
        Measure.time("downcall, with a struct", COUNT, 15L * COUNT, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (long) AREA.invokeExact(point);
            return sum;
        });
        MethodHandle variable = link("add", BINARY);
        Measure.time("downcall, by a variable handle", COUNT, SUM, count -> {
            long sum = 0;
            for (int i = 0; i < count; i++) sum += (int) variable.invokeExact(i, 1);
            return sum;
        });
        MethodHandle add = MethodHandles.lookup().findStatic(ForeignCalls.class, "add", BINARY.toMethodType());
        MemorySegment stub = LINKER.upcallStub(add, BINARY, arena);
        Measure.time("upcall", COUNT, SUM, count -> (long) CALL_BACK.invokeExact(stub, count));
    }
}
