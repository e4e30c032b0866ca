package grimsey.android;

import java.nio.BufferUnderflowException;

/** An entry of an APK cannot be read. Only the calls that need it fail. */
public final class DamagedEntry extends IllegalStateException {
    DamagedEntry(String location, Exception cause) {
        super(location + " is damaged: " + reason(cause), cause);
    }

    private static String reason(Exception cause) {
        boolean isOutside = cause instanceof IndexOutOfBoundsException || cause instanceof BufferUnderflowException;
        return isOutside || cause.getMessage() == null ? "a part of it lies outside its bounds" : cause.getMessage();
    }
}
