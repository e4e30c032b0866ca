/** The classes that the cases use. `Absent` is named by some, and does not exist. */
public class Base {
    public static boolean no;
    public static Base shared;
    public static Unused unused;
    public int count = 7;

    public String name() { return "base"; }

    public static String of(Base base) { return base.name(); }

    public static String ofAll(Base[] bases) { return bases[0].name(); }

    public static String ofTask(Runnable task) { return "task"; }

    public static String ofUnused(Unused unused) { return "unused"; }

    public static class Left extends Base {
        public String name() { return "left"; }
    }

    public static class Right extends Base {}

    public static class Stranger {}

    public static class Unused extends Base {}
}
