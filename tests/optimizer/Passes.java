import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Method;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Each public method is run until it is optimised. The comments before it say what its graph must have. */
public class Passes {
    static final int LIMIT = Integer.parseInt("12");
    static final int[] TABLE = new int[256];
    static final byte[] LONG = new byte[200_000];
    static final MethodHandle TWICE, GUARDED;
    static final VarHandle X;
    static final Point[] POINTS = {new Point(1, 2), new Point(3, 4), new Point(5, 6)};
    static final Shape[] SHAPES = {new Square(), new Circle(), new Star(), new Cross(), new Arrow(), new Ring()};
    static int[] numbers = new int[100], others = new int[100];
    static Point point = POINTS[0];
    static Object anything = point, operator = IntUnaryOperator.identity(), kept;
    static Engine engine = new OnlyEngine();
    static volatile int flag;

    static {
        try {
            TWICE = MethodHandles.lookup().findStatic(Passes.class, "twice", MethodType.methodType(int.class, int.class));
            MethodHandle isOdd = MethodHandles.lookup().findStatic(Passes.class, "isOdd", MethodType.methodType(boolean.class, int.class));
            GUARDED = MethodHandles.guardWithTest(isOdd, TWICE, MethodHandles.identity(int.class));
            X = MethodHandles.lookup().findVarHandle(Point.class, "x", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static class Point {
        int x, y;
        Object label;

        Point(int x, int y) { this.x = x; this.y = y; }
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
        synchronized int sum() { return x + y; }
        synchronized int doubled() { return sum() + sum(); }
    }

    interface Shape { int corners(); }
    static class Square implements Shape { public int corners() { return 4; } }
    static class Circle implements Shape { public int corners() { return 0; } }
    static class Star implements Shape { public int corners() { return 10; } }
    static class Cross implements Shape { public int corners() { return 12; } }
    static class Arrow implements Shape { public int corners() { return 7; } }
    static class Ring implements Shape { public int corners() { return -1; } }

    abstract static class Engine { abstract int power(); }
    static class OnlyEngine extends Engine { int power() { return 90; } }

    static int twice(int n) { return 2 * n; }

    // 1: Return 72
    // 0: Load
    public static int staticFinalsFold(int n) { return twice(LIMIT) * "abc".length(); }

    // 1: Mul
    public static int equalValuesAreNumberedOnce(int n) { return (n * n + 1) ^ (n * n + 2); }

    // 0: Div
    // 0: Rem
    public static int divisionByAConstantMultiplies(int n) { return n / 7 + n % 1000; }

    // 1: Load Passes$Point.x
    // 0: Load Passes$Point.y
    // 1: Guard not Equal
    public static int loadsAndNullChecksAreNotRepeated(int n) {
        int first = point.x;
        point.y = n;
        return first + point.x + point.y;
    }

    // 2: Load Passes$Point.x
    public static int aVolatileLoadEndsWhatIsKnown(int n) { return point.x + flag + point.x; }

    // 0: Service
    public static int anExceptionThatNobodyReadsIsNotMade(int n) {
        try {
            return 100 / (n & 1);
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    // 1: Instance Passes$Point
    public static int aCastAfterItsTestGoes(int n) {
        Object object = anything;
        return object instanceof Point ? ((Point) object).x : 0;
    }

    // 0: or null
    public static int aCastBeforeAUseLetsNoNullPass(int n) { return ((Point) anything).x; }

    // 0: Instance
    public static int theReceiverSettlesACastToAnInterface(int n) { return ((IntUnaryOperator) operator).applyAsInt(n * 3 + 1); }

    // 0: New
    public static int aKeyThatIsComparedNeedNotBeMade(int n) {
        Point key = new Point(n, 2);
        return anything == key || key.x == point.x ? 1 : 0;
    }

    // 0: Call
    @SuppressWarnings("removal")
    public static int aPrivilegedActionIsInlined(int n) { return AccessController.doPrivileged((PrivilegedAction<Point>) () -> point).x; }

    // 0: Guard
    public static int aMaskedIndexNeedsNoCheck(int n) { return TABLE[n & 0xff]; }

    // 0: Branch
    // 1: Guard
    public static int whatHasNeverRunIsLeftOut(int n) { return n < 0 ? Arrays.toString(numbers).length() : n; }

    // 1: Guard Exact Passes$Square
    // 0: Call
    public static int oneReceiverIsInlinedBehindAGuard(int n) { return SHAPES[0].corners(); }

    // 2: Exact
    // 0: Call
    public static int twoReceiversAreBothInlined(int n) { return SHAPES[n & 1].corners(); }

    // 1: Call Itable
    // 0: Exact
    public static int manyReceiversUseTheTable(int n) { return SHAPES[n % 6].corners(); }

    // 0: Exact
    // 1: Return 90
    public static int aSoleImplementerNeedsNoGuard(int n) { return engine.power(); }

    // 0: Call
    // 0: New
    public static int aLambdaIsInlinedAndNeverMade(int n) {
        IntUnaryOperator add = other -> other + n;
        return add.applyAsInt(3);
    }

    // 0: Call
    // 1: Shl
    public static int aConstantMethodHandleIsInlined(int n) throws Throwable { return (int) TWICE.invokeExact(n); }

    static boolean isOdd(int n) { return (n & 1) != 0; }

    // 0: Call
    // 1: Shl
    public static int bothArmsOfAGuardedHandleAreInlined(int n) throws Throwable { return (int) GUARDED.invokeExact(n); }

    // 0: Call
    // 1: Unsafe CompareAndSet Int
    public static int aConstantVarHandleIsInlined(int n) { return X.compareAndSet(point, 1, 1) ? 1 : 0; }

    // some after building: New Passes$Point
    // 0: New
    // 0: Store
    public static int anObjectThatStaysLocalIsNeverMade(int n) {
        Point sum = new Point(0, 0);
        for (int i = 0; i < 20; i++) sum.x += new Point(i, n).plus(point).y;
        return sum.x;
    }

    // 0: New
    // some: is java/lang/Integer
    public static int aStateDescribesABoxThatIsNeverMade(int n) {
        Integer box = n;
        point.y = n;
        return numbers[n & 63] + box;
    }

    // some after building: Lock
    // 0: Lock
    public static int aLocalObjectIsNotLocked(int n) { return new Point(n, 1).sum(); }

    // 1: Lock
    // 1: Unlock
    public static int aLockThatIsHeldIsNotTakenAgain(int n) { return point.doubled(); }

    // 1: Store Passes$Point.label
    // 1: Store and mark
    public static int aNewObjectNeedsNoCardMark(int n) {
        Point made = new Point(n, n);
        made.label = anything;
        kept = made;
        return n;
    }

    // some in loops after building: Load Passes$Point.x
    // 0 in loops: Load Passes
    // 0 in loops: Guard
    public static int invariantLoadsAndChecksLeaveTheLoop(int n) {
        int sum = 0;
        for (int i = 0; i < numbers.length; i++) sum += numbers[i] * point.x;
        return sum;
    }

    // some in loops after building: Guard Below
    // 0 in loops: Guard
    public static int testsBeforeALoopStandForItsRangeChecks(int n) {
        int end = 40 + n % 8;
        for (int i = 1; i < end; i++) others[2 * i + 1] = numbers[i - 1] + numbers[i + n % 4];
        return end;
    }

    // 1 in loops after hoisting: Load Int[]
    // 5 in loops: Load Int[]
    // 0: Poll
    public static int aSmallLoopIsUnrolled(int n) {
        for (int number : numbers) n = n * 5 + number;
        return n;
    }

    // 1 in loops: Poll
    public static int aLoopOverALongArrayKeepsOnePoll(int n) {
        for (byte each : LONG) n = n * 5 + each;
        return n;
    }

// 1: Poll
    public static int aLoopWithNoBoundKeepsItsPoll(int n) {
        int steps = 0;
        for (long rest = n + 1000; rest != 0; rest >>= 1) steps++;
        return steps;
    }

    // 0: Branch
    // 1: Select
    public static int anEvenChoiceIsASelect(int n) { return ((n & 1) == 0 ? n + 3 : n >> 1) ^ n; }

    // 1: BitCount
    // 1: RotateLeft
    // 1: Routine java/lang/System.arraycopy
    // 0: Call
    public static int intrinsicsNeedNoCall(int n) {
        System.arraycopy(numbers, 0, others, 0, n & 31);
        return Integer.bitCount(n) + (n << 7 | n >>> 25) + Math.abs(n);
    }

    // 1: Vector Store
    // 1: Reduce Xor Int
    public static int aLoopOverElementsRunsInLanes(int n) {
        int[] from = numbers, to = others;
        int parity = 0;
        for (int i = 0; i < from.length; i++) parity ^= to[i] = from[i] * n;
        return parity;
    }

    // 0: Vector
    public static int aLoopThatReadsItsLastTurnDoesNot(int n) {
        int[] all = numbers;
        for (int i = 1; i < all.length; i++) all[i] = all[i - 1] + n;
        return all[9];
    }

    // 0: New
    // 0: Routine
    public static int aCloneNeedNotBeMade(int n) { return POINTS.clone()[1].x; }

    // 0: New
    // 0: Call
    public static int objectsThatHoldEachOtherNeedNotBeMade(int n) {
        Point a = new Point(n, 1), b = new Point(2, n);
        a.label = b;
        b.label = a;
        for (int i = 0; i < n; i++) ((Point) a.label).x += ((Point) b.label).y + numbers[i & 63];
        return b.x;
    }

    // 0: New
    // 0: Call
    public static int variableArgumentsAreSpelledOut(int n) { return Objects.hash(n, n * 1000L, n + 1); }

    // 0: New
    // 0: Call
    public static int aStreamIsAPlainLoop(int n) { return IntStream.range(0, n).filter(i -> i % 3 != 0).map(i -> i * n).sum(); }

    // 0: New
    // 0: Call
    public static int aStreamIsAPlainLoopAfterOthersHaveRun(int n) {
        return Arrays.stream(POINTS).filter(p -> p.x != n).map(p -> p.plus(p)).map(p -> p.plus(point)).mapToInt(p -> p.y).sum();
    }

    // 0: New
    // 0: Unsafe
    public static int aHandleOfAFieldLetsItsObjectGo(int n) {
        Point local = new Point(1, 2);
        X.setRelease(local, n);
        return (int) X.getOpaque(local);
    }

    // 1 in loops: Load Passes$Point.x
    public static int anOpaqueLoadIsNeverAnsweredFromBefore(int n) {
        Point shared = point;
        shared.x = 1;
        while ((int) X.getOpaque(shared) + n < 310) n += 100;
        return n;
    }

    // 1: Guard not Overflows Add
    // 0: Overflows Mul
    public static int exactArithmeticTestsOnlyWhatCanOverflow(int n) { return Math.addExact(Math.multiplyExact(n & 255, 1000), n); }

    // 0 in loops: Guard
    public static int aMaskedIndexIsTestedOnce(int n) {
        int[] all = numbers;
        int sum = 0;
        for (int i = 0; i < n + 5; i++) sum += all[sum + i & 63];
        return sum;
    }

    // 0: Routine
    public static int aSuperclassIsALoad(int n) { return anything.getClass().getSuperclass() == Object.class ? n : 0; }

    // 1 in loops: Poll
    public static int aLoopWithARoutineKeepsItsPoll(int n) {
        int[] all = numbers;
        for (int i = 0; i < all.length; i++) System.arraycopy(all, 0, others, 0, i);
        return n;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method[] methods = Passes.class.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (method.getDeclaringClass() != Passes.class || method.getReturnType() != int.class) continue;
            for (int n = 0; n < 300; n++) method.invoke(null, n);
        }
    }
}
