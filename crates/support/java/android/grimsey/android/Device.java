package grimsey.android;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Where the JDK's own methods are made to answer as Android's do. The VM calls these. */
final class Device {
    private Device() {}

    /** Android's frames name no module or loader, and its reflection is native, with no accessors between. */
    static StackTraceElement[] reshape(StackTraceElement[] frames) {
        List<StackTraceElement> shaped = new ArrayList<>();
        for (StackTraceElement frame : frames) {
            String type = frame.getClassName(), method = frame.getMethodName();
            if (type.startsWith("jdk.internal.reflect.")) continue;
            boolean isConstruction = type.equals("java.lang.reflect.Constructor") && method.equals("newInstanceWithCaller");
            boolean isNative = isConstruction || type.equals("java.lang.reflect.Method") && method.equals("invoke");
            shaped.add(new StackTraceElement(type, isConstruction ? "newInstance0" : method, frame.getFileName(),
                    isNative ? -2 : frame.getLineNumber()));
        }
        return shaped.toArray(new StackTraceElement[0]);
    }

    /** The JDK's own method would ask the system, and the folder is in memory. */
    static File createTempFile(String prefix, String suffix, File folder) throws IOException {
        if (prefix.length() < 3) throw new IllegalArgumentException("Prefix string \"" + prefix + "\" too short: length must be at least 3");
        while (true) {
            File file = new File(folder, prefix + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE) + (suffix == null ? ".tmp" : suffix));
            if (file.createNewFile()) return file;
        }
    }

    static File fileAt(String path) {
        return new File(path);
    }

    /** The current thread's own trace starts with one more frame. */
    static StackTraceElement[] reshapeOwn(StackTraceElement[] frames) {
        List<StackTraceElement> shaped = new ArrayList<>(Arrays.asList(frames));
        shaped.add(0, new StackTraceElement("dalvik.system.VMStack", "getThreadStackTrace", "VMStack.java", -2));
        return reshape(shaped.toArray(new StackTraceElement[0]));
    }
}
