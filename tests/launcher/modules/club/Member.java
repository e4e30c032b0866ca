package club;

import java.util.concurrent.Callable;

/** Uses classes of modules that it may not read, and of packages that may not be exported to it. */
public class Member {
    static class Subclass extends sun.security.util.Debug {}

    abstract static class Implementer implements sun.nio.ch.Interruptible {}

    static void attempt(String label, Callable<Object> use) {
        try {
            System.out.println(label + ": " + use.call());
        } catch (Throwable thrown) {
            System.out.println(label + ": " + thrown.toString().replaceAll("@0x[0-9a-f]+", "@"));
        }
    }

    public static void main(String[] args) {
        attempt("call", () -> jdk.internal.misc.VM.isBooted());
        attempt("array", () -> new jdk.internal.misc.VM[2][1].length);
        attempt("superclass", () -> Subclass.class);
        attempt("interface", () -> Implementer.class);
        attempt("in java.base", () -> javax.net.SocketFactory.class);
        attempt("in java.sql", () -> java.sql.Date.valueOf("2001-02-03"));
        attempt("in java.desktop", () -> java.awt.peer.FontPeer.class);
    }
}
