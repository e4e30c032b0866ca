import static java.lang.foreign.MemoryLayout.*;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** Calls the functions of calls.c, and has them call back. The first argument is the library. */
public class Calls {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofAuto();
    static final StructLayout MIXED = structLayout(JAVA_DOUBLE, JAVA_INT, paddingLayout(4));
    static final FunctionDescriptor UNARY = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    static final FunctionDescriptor CALLER = FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG);
    static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_DOUBLE, JAVA_LONG,
            JAVA_FLOAT, JAVA_BYTE, JAVA_SHORT, JAVA_BOOLEAN, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_DOUBLE, JAVA_DOUBLE,
            JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_DOUBLE);
    /** Constant, so that the optimiser inlines it. */
    static final MethodHandle CALL = LINKER.downcallHandle(CALLER);

    static SymbolLookup library;

    interface Unary {
        long apply(long x) throws Throwable;
    }

    static MemorySegment symbol(String name) {
        return library.find(name).orElseThrow();
    }

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(symbol(name), type, options);
    }

    static MemorySegment stub(Unary function, Arena arena) throws Exception {
        MethodHandle apply = MethodHandles.lookup().findStatic(Calls.class, "apply",
                MethodType.methodType(long.class, Unary.class, long.class));
        return LINKER.upcallStub(apply.bindTo(function), UNARY, arena);
    }

    static long apply(Unary function, long x) {
        try {
            return function.apply(x);
        } catch (Throwable thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    static long call(MemorySegment stub, long x) throws Throwable {
        return (long) CALL.invokeExact(symbol("call"), stub, x);
    }

    /** JDK 21 has another name for it, and no access to the heap. */
    static Linker.Option critical() throws Exception {
        return (Linker.Option) (Runtime.version().feature() == 21
                ? Linker.Option.class.getMethod("isTrivial").invoke(null)
                : Linker.Option.class.getMethod("critical", boolean.class).invoke(null, true));
    }

    static void print(String what, Object value) {
        System.out.println(what + ": " + value);
    }

    static void scalars() throws Throwable {
        print("float", link("halve", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT)).invoke(-3f));
        print("byte", link("low_byte", FunctionDescriptor.of(JAVA_BYTE, JAVA_INT)).invoke(0x1fe));
        print("an int for a long", link("same", FunctionDescriptor.of(JAVA_LONG, JAVA_INT)).invoke(7));
        print("critical", link("same", UNARY, critical()).invoke(Long.MIN_VALUE));
        MemorySegment many = LINKER.upcallStub(link("many", MANY), MANY, ARENA);
        print("many, up and down", link("call_many", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invoke(many));
        MemorySegment labs = LINKER.defaultLookup().find("labs").orElseThrow();
        print("the C library", LINKER.downcallHandle(labs, UNARY).invoke(-9L));
        print("a missing symbol", library.find("missing"));

        FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
        List<Object> arguments = new ArrayList<>(List.of(0));
        for (int count = 1; count <= 10; count++) {
            type = type.appendArgumentLayouts(JAVA_LONG, JAVA_DOUBLE);
            arguments.set(0, count);
            arguments.addAll(List.of((long) count, count + 0.25));
            if (count % 9 == 1) {
                MethodHandle sum = link("sum_pairs", type, Linker.Option.firstVariadicArg(1));
                print("variadic", sum.invokeWithArguments(arguments));
            }
        }
    }

    static void struct(String verb, String name, StructLayout layout) throws Throwable {
        MemorySegment value = ARENA.allocate(layout);
        for (int at = 0; at < layout.byteSize() / 4; at++) value.setAtIndex(JAVA_INT, at, 0x4000_0001 + at);
        FunctionDescriptor type = FunctionDescriptor.of(layout, layout);
        MethodHandle change = link(verb + "_" + name, type).bindTo(ARENA);
        MethodHandle relay = link("relay_" + name, type.insertArgumentLayouts(0, ADDRESS)).bindTo(ARENA);
        MemorySegment relayed = (MemorySegment) relay.invoke(LINKER.upcallStub(change, type, ARENA), value);
        for (MemorySegment result : List.of((MemorySegment) change.invoke(value), relayed)) {
            int[] words = result.asSlice(0, layout == MIXED ? 12 : layout.byteSize()).toArray(JAVA_INT);
            print(name, Arrays.stream(words).mapToObj(Integer::toHexString).toList());
        }
    }

    static void errno() throws Throwable {
        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        Linker.Option capture = Linker.Option.captureCallState("errno");
        MethodHandle fail = link("fail_with", FunctionDescriptor.of(MIXED, JAVA_INT), capture);
        MemorySegment result = (MemorySegment) fail.invoke(ARENA, state, 42);
        print("errno", state.get(JAVA_INT, 0) + " " + result.get(JAVA_DOUBLE, 0) + " " + result.get(JAVA_INT, 8));
        if (Runtime.version().feature() == 21) return;

        int[] sum = new int[2], code = new int[1];
        MemorySegment terms = MemorySegment.ofArray(new int[] {1, 20, 300}), offHeap = ARENA.allocate(8, 4).fill((byte) 1);
        link("add_arrays", FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, ADDRESS, ADDRESS, JAVA_INT), capture, critical())
                .invoke(MemorySegment.ofArray(code), MemorySegment.ofArray(sum), terms, offHeap, terms.asSlice(4), 2);
        if (sum[0] != 0x01010101 + 21 || sum[1] != 0x01010101 + 320 || code[0] != 33) throw new AssertionError();
    }

    static void upcalls() throws Throwable {
        MemorySegment[] self = new MemorySegment[1];
        self[0] = stub(depth -> {
            String kept = "depth " + depth;
            if (depth == 0) System.gc();
            return (depth == 0 ? 0 : call(self[0], depth - 1)) + kept.length();
        }, ARENA);
        print("nested, with a collection", call(self[0], 20));

        MemorySegment allocating = stub(x -> new long[(int) x % 500].length, ARENA);
        long sum = 0;
        for (int x = 0; x < 4000; x++) sum += call(allocating, x);
        print("hot", sum);

        call(stub(x -> {
            print("stack", Arrays.stream(new Throwable().getStackTrace()).map(StackTraceElement::getMethodName)
                    .filter(name -> !name.startsWith("lambda")).toList());
            return 0;
        }, ARENA), 0);
        MemorySegment tenth = stub(x -> Double.doubleToLongBits(1.0 / x), ARENA);
        print("rounding", Long.toHexString((long) CALL.invokeExact(symbol("call_rounding_down"), tenth, 10L)));
    }

    static void freeing() throws Throwable {
        List<WeakReference<Unary>> freed = new ArrayList<>();
        long sum = 0;
        for (int round = 0; round < 50; round++) sum += callOnce(round, freed);
        System.gc();
        print("stubs that come and go", sum + " " + freed.stream().filter(it -> it.get() != null).count());
    }

    /** The stub frees itself. */
    static long callOnce(long factor, List<WeakReference<Unary>> freed) throws Throwable {
        Arena arena = Arena.ofConfined();
        Unary function = x -> {
            arena.close();
            return x * factor;
        };
        freed.add(new WeakReference<>(function));
        return call(MemorySegment.ofAddress(stub(function, arena).address()), 2);
    }

    static void threads() throws Throwable {
        Set<Thread> seen = ConcurrentHashMap.newKeySet();
        MemorySegment stub = stub(x -> {
            seen.add(Thread.currentThread());
            if (x == 2) System.gc();
            return Thread.currentThread().isDaemon() ? x : 0;
        }, ARENA);
        print("C's threads", link("call_on_threads", FunctionDescriptor.of(JAVA_LONG, ADDRESS)).invoke(stub));
        print("which have ended", seen.stream().map(Thread::getState).toList());

        MemorySegment flag = ARENA.allocate(JAVA_INT);
        Thread collector = new Thread(() -> {
            while (flag.get(JAVA_INT, 0) == 0) Thread.yield();
            System.gc();
            flag.set(JAVA_INT, 0, 10);
            System.gc();
        });
        collector.start();
        int[] moved = {7};
        print("a collection during a call", link("wait_for", FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS)).invoke(flag));
        print("moves what the caller has", moved[0]);
        collector.join();
    }

    public static void main(String[] arguments) throws Throwable {
        library = SymbolLookup.libraryLookup(Path.of(arguments[0]), ARENA);
        if (arguments.length > 1) {
            MemorySegment throwing = stub(x -> x / 0, ARENA);
            if (arguments[1].equals("critical")) link("call", CALLER, critical()).invoke(throwing, 1L);
            call(throwing, 1);
        }
        scalars();
        struct("swap", "longs", structLayout(JAVA_LONG, JAVA_LONG));
        struct("swap", "doubles", structLayout(JAVA_DOUBLE, JAVA_DOUBLE));
        struct("negate", "mixed", MIXED);
        struct("negate", "reversed", structLayout(JAVA_INT, JAVA_FLOAT, JAVA_FLOAT));
        struct("rotate", "large", structLayout(sequenceLayout(5, JAVA_LONG)));
        errno();
        upcalls();
        freeing();
        threads();
    }
}
