package plot;

/** The providers that META-INF/services/plot.Function lists. */
public final class Functions {
    private Functions() {}

    public static final class Sin implements Function {
        public String name() { return "sin"; }
        public double apply(double argument) { return Math.sin(argument); }
    }

    public static final class Exp implements Function {
        public String name() { return "exp"; }
        public double apply(double argument) { return Math.exp(argument); }
    }

    public static final class Abs implements Function {
        public String name() { return "abs"; }
        public double apply(double argument) { return Math.abs(argument); }
    }
}
