import static support.Report.*;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** Threads that fill one site's cache at once, with different receivers, each reach the right method. */
public class RacingCallSites {
    interface Tagged { int tag(); default int viaDefault() { return tag(); } }
    abstract static class Base implements Tagged {}
    static class A extends Base { public int tag() { return 0; } }
    static class B extends Base { public int tag() { return 1; } }
    static class C extends Base { public int tag() { return 2; } }
    static class D extends Base { public int tag() { return 3; } }

    static volatile Object garbage;

    static boolean right(Base receiver, int tag) {
        return receiver.tag() == tag && ((Tagged) receiver).tag() == tag && receiver.viaDefault() == tag;
    }

    public static void main(String[] args) throws Exception {
        AtomicInteger next = new AtomicInteger(), wrong = new AtomicInteger();
        CyclicBarrier gate = new CyclicBarrier(4);
        inParallel(4, () -> {
            int tag = next.getAndIncrement();
            gate.await();
            Base receiver = tag == 0 ? new A() : tag == 1 ? new B() : tag == 2 ? new C() : new D();
            for (int i = 0; i < 200_000; i++) {
                if (!right(receiver, tag)) wrong.incrementAndGet();
                if (i % 16 == 0) garbage = new byte[512];
            }
        });
        show("wrong targets", wrong);
    }
}
