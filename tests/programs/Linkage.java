// delete: Gone
// replace: LibV1 LibV2 ApiV1 ApiV2 KindV1 KindV2 MadeV1 MadeV2 ImplV1 ImplV2

import static support.Report.*;

/** Code compiled against one version of a library and run against another fails where it is reached, each time. */
public class Linkage {
    static int reached;

    static int onlyWhenAsked(int which) {
        reached++;
        if (which == 1) return new Gone().hashCode();
        if (which == 2) return LibV1.removedField;
        if (which == 3) return LibV1.removedMethod(1, "");
        return 0;
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 3000; i++) onlyWhenAsked(0);
        repeat(() -> {
            reached = 0;
            for (int which = 0; which < 4; which++) show("case " + which, thrownBy(new Call(which)), reached);
            attempt("class literal", () -> Gone.class);
            show("array", thrownBy(() -> show("made", (Object) new Gone[1])));
            show("superclass", thrownBy(() -> new Orphan()));
            fails("by name", () -> Class.forName("Gone"));
            LibV1 lib = new LibV1();
            attempt("still there", () -> lib.kept());
            failsWith("field changed type", () -> lib.retyped++);
            failsWith("field became static", () -> lib.nowStatic++);
            failsWith("field became private", () -> lib.nowPrivate++);
            failsWith("method became static", () -> lib.becomesStatic());
            failsWith("method became instance", () -> LibV1.becomesInstance());
            failsWith("method became private", () -> lib.becomesPrivate());
            failsWith("constructor removed", () -> new LibV1(1));
            failsWith("class became abstract", () -> new MadeV1());
            failsWith("class became an interface", () -> new KindChild());
            failsWith("method never implemented", () -> ((ApiV1) new Partial()).added());
            failsWith("interface removed", () -> ((Runnable) (Object) new ImplV1()).run());
            failsWith("native", () -> lib.unbound());
        });
    }

    static class Call implements Action {
        final int which;
        Call(int which) { this.which = which; }
        @Override public void run() { onlyWhenAsked(which); }
    }
}

class Gone {}
class Orphan extends Gone {}

class LibV1 {
    static int removedField;
    int retyped, nowStatic, nowPrivate;
    LibV1() {}
    LibV1(int removed) {}
    static int removedMethod(int a, String b) { return 0; }
    String kept() { return "old"; }
    void becomesStatic() {}
    static void becomesInstance() {}
    void becomesPrivate() {}
    void unbound() {}
}

class LibV2 {
    long retyped;
    static int nowStatic;
    private int nowPrivate;
    String kept() { return "new"; }
    static void becomesStatic() {}
    void becomesInstance() {}
    private void becomesPrivate() {}
    native void unbound();
}

class MadeV1 {}
abstract class MadeV2 {}

class KindV1 {}
interface KindV2 {}
class KindChild extends KindV1 {}

interface ApiV1 { default void added() {} }
interface ApiV2 { void added(); }
class Partial implements ApiV1 {}

class ImplV1 implements Runnable { public void run() {} }
class ImplV2 { public void run() {} }
