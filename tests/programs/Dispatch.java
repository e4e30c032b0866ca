// gc-stress: 5000

import static support.Report.*;

import java.util.List;

/** Virtual, interface, default, super and private calls, as sites go from one receiver to many. */
public class Dispatch {
    interface Top { default String who() { return "Top"; } static String util() { return "static"; } }
    interface Left extends Top { default String who() { return "Left>" + secret(); } private String secret() { return "private"; } }
    interface Right extends Top {}
    interface Again extends Top { String who(); }
    interface Other { default String who() { return "Other"; } }
    static class Plain implements Top {}
    static class Diamond implements Right, Left {}
    static class Unrelated { public String who() { return "Unrelated"; } }
    static class ClassWins extends Unrelated implements Left {}
    static class Both implements Left, Other { public String who() { return Left.super.who() + "+" + Other.super.who(); } }
    abstract static class Miranda implements Again { String viaClass() { return who(); } }
    static class Concrete extends Miranda { public String who() { return "Concrete"; } }
    static class MoreSpecific extends Plain implements Left {}
    static class Super extends MoreSpecific { public String who() { return "Super>" + super.who(); } }

    static class Base {
        final String seen = describe();
        int shadowed = 1;
        String describe() { return "Base"; }
        Object covariant() { return "object"; }
        private String hidden() { return "Base.hidden"; }
        String callHidden() { return hidden(); }
    }

    static class Derived extends Base {
        int shadowed = 2;
        @Override String describe() { return "Derived " + shadowed; }
        @Override String covariant() { return "string"; }
        String hidden() { return "Derived.hidden"; }
    }

    static class Only { int value() { return 1; } }
    static class Latecomer extends Only { @Override int value() { return 100; } }

    static String ask(Top top) { return top.who(); }

    /** The only implementation stops being the only one while this frame is live. */
    static int overriddenMidLoop() {
        Only receiver = new Only();
        int sum = 0;
        for (int i = 0; i < 60_000; i++) {
            if (i == 50_000) receiver = new Latecomer();
            sum += receiver.value();
        }
        return sum;
    }

    static String mixed(byte b, long l, float f, Object o, double d, char c, int i, short s, boolean z, double d2, long l2,
            float f2, int i2, double d3, double d4, double d5, double d6, double d7, Object o2, int i3, long l3) {
        return "" + b + l + f + o + d + c + i + s + z + d2 + l2 + f2 + i2 + d3 + d4 + d5 + d6 + d7 + o2 + i3 + l3;
    }

    public static void main(String[] args) throws Throwable {
        Top[] all = {new Plain(), new Diamond(), new ClassWins(), new Both(), new Concrete(), new MoreSpecific(), new Super()};
        for (int kinds = 1; kinds <= all.length; kinds++) {
            int hash = 0;
            for (int i = 0; i < 2000; i++) hash = hash * 31 + ask(all[i % kinds]).hashCode();
            show(kinds + " receivers", ask(all[kinds - 1]), hash);
        }
        repeat(() -> {
            Derived derived = new Derived();
            Base base = derived;
            show("classes", base.seen, base.describe(), base.covariant(), base.callHidden(), base.shadowed, derived.shadowed);
            show("others", new Concrete().viaClass(), Top.util(), ((Other) all[3]).who(), all[0].equals(all[0]));
            fails("null at a warm site", () -> ask(null));
            for (Object o : List.of("text", 7, List.of(1), 2.5, 'c', true)) show("of Object", o.toString(), o.hashCode());
            show("arguments", mixed((byte) -1, 1L << 40, 2.5f, "o", -3.5, 'c', 4, (short) -5, true, 6, -7, 8, 9, 10, 11, 12,
                    13, 14, null, -15, Long.MIN_VALUE));
        });
        show("overridden mid-loop", overriddenMidLoop());
    }
}
