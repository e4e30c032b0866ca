package android.content;

/** A user's stand-in for a class that grimsey does not supply. */
public class Context {
    public String getPackageName() { return "own.package"; }
}
