package plot;

/** A service: a function that formulas can call by name. */
public interface Function {
    String name();

    double apply(double argument);
}
