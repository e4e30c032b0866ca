package grimsey.android;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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

    /** The current thread's own trace starts with one more frame. */
    static StackTraceElement[] reshapeOwn(StackTraceElement[] frames) {
        List<StackTraceElement> shaped = new ArrayList<>(Arrays.asList(frames));
        shaped.add(0, new StackTraceElement("dalvik.system.VMStack", "getThreadStackTrace", "VMStack.java", -2));
        return reshape(shaped.toArray(new StackTraceElement[0]));
    }
}
