import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

class Classic { public static void main(String[] args) { System.out.println("classic " + args[args.length - 1]); } }

class Instance {
    static { System.out.println("initialised"); }
    Instance() { System.out.println("constructed"); }
    void main(String[] args) { System.out.println(getClass().getName() + " " + args[0]); }
}

class Bare { protected void main() { System.out.println("bare"); } }

class Hidden { static void main(String[] args) { System.out.println("not public"); } }

class Both {
    static void main() { System.out.println("static"); }
    void main(String[] args) { System.out.println("with arguments"); }
}

class PrivateArguments {
    private static void main(String[] args) { System.out.println("private"); }
    void main() { System.out.println("bare"); }
}

class Valued { public static int main(String[] args) { return 0; } }

class Inherits extends Instance { void main() { System.out.println("own"); } }

class InheritsStatic extends Classic {}

interface WithDefault { default void main() { System.out.println("default"); } }

class Defaulted implements WithDefault {}

abstract class Abstract { void main() { System.out.println("abstract"); } }

class PrivateConstructor {
    private PrivateConstructor() {}
    void main() { System.out.println("constructed"); }
}

class Outer { class Inner { void main() { System.out.println("inner"); } } }

class Throws {
    Throws() { throw new IllegalStateException(); }
    void main() { System.out.println("constructed"); }
}

class Calls { public static void main(String[] args) { Classic.main(args); } }

class Native {
    public static void main(String[] args) {
        try {
            System.loadLibrary("absent");
        } catch (IllegalCallerException | UnsatisfiedLinkError e) {
            System.out.println(e.getClass());
        }
    }
}

class Finalized {
    static final CountDownLatch FINALIZED = new CountDownLatch(1);

    @Override protected void finalize() { FINALIZED.countDown(); }

    public static void main(String[] args) throws Exception {
        new Finalized();
        System.gc();
        System.runFinalization();
        System.out.println(FINALIZED.await(500, TimeUnit.MILLISECONDS));
    }
}

class Unchecked {
    public static void main(String[] args) throws Exception {
        java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        try {
            System.out.println(((sun.misc.Unsafe) field.get(null)).addressSize());
        } catch (UnsupportedOperationException e) {
            System.out.println("denied");
        }
    }
}
