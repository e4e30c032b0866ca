package android.util;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.UnknownHostException;
import java.util.List;

/** Writes to standard error, as logcat's tag format does. The property log.tag.TAG sets what isLoggable says. */
public final class Log {
    public static final int VERBOSE = 2;
    public static final int DEBUG = 3;
    public static final int INFO = 4;
    public static final int WARN = 5;
    public static final int ERROR = 6;
    public static final int ASSERT = 7;

    private static final String LETTERS = "VDIWEF";
    private static final List<String> LEVELS = List.of("VERBOSE", "DEBUG", "INFO", "WARN", "ERROR", "ASSERT", "SUPPRESS");

    private Log() {}

    public static int v(String tag, String message) {
        return println(VERBOSE, tag, message);
    }

    public static int v(String tag, String message, Throwable thrown) {
        return println(VERBOSE, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int d(String tag, String message) {
        return println(DEBUG, tag, message);
    }

    public static int d(String tag, String message, Throwable thrown) {
        return println(DEBUG, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int i(String tag, String message) {
        return println(INFO, tag, message);
    }

    public static int i(String tag, String message, Throwable thrown) {
        return println(INFO, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int w(String tag, String message) {
        return println(WARN, tag, message);
    }

    public static int w(String tag, String message, Throwable thrown) {
        return println(WARN, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int w(String tag, Throwable thrown) {
        return println(WARN, tag, getStackTraceString(thrown));
    }

    public static int e(String tag, String message) {
        return println(ERROR, tag, message);
    }

    public static int e(String tag, String message, Throwable thrown) {
        return println(ERROR, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int wtf(String tag, String message) {
        return println(ASSERT, tag, message);
    }

    public static int wtf(String tag, String message, Throwable thrown) {
        return println(ASSERT, tag, message + '\n' + getStackTraceString(thrown));
    }

    public static int wtf(String tag, Throwable thrown) {
        return println(ASSERT, tag, getStackTraceString(thrown));
    }

    public static boolean isLoggable(String tag, int level) {
        int named = LEVELS.indexOf(System.getProperty("log.tag." + tag, "INFO"));
        return level >= (named < 0 ? INFO : VERBOSE + named);
    }

    /** Empty when the network is merely unavailable, as documented. */
    public static String getStackTraceString(Throwable thrown) {
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException) return "";
        }
        StringWriter text = new StringWriter();
        if (thrown != null) thrown.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    public static int println(int priority, String tag, String message) {
        if (message == null) throw new NullPointerException("println needs a message");
        char letter = priority >= VERBOSE && priority <= ASSERT ? LETTERS.charAt(priority - VERBOSE) : '?';
        StringBuilder lines = new StringBuilder();
        for (String line : message.split("\n")) lines.append(letter + "/" + tag + ": " + line + "\n");
        System.err.print(lines);
        return lines.length();
    }
}
