package plot;

/** A node of a parsed formula. */
public interface Formula {
    double at(double x);
}
