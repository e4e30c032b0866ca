package grimsey.testing;

import android.app.Instrumentation;
import android.os.Bundle;
import java.util.List;

/** Tells the tests' own copy of {@code androidx.test} of the instrumentation, as its runner would on a device. */
final class AndroidX {
    private AndroidX() {}

    static void register() {
        for (String name : List.of("androidx.test.platform.app.InstrumentationRegistry", "android.support.test.InstrumentationRegistry")) {
            try {
                Class.forName(name).getMethod("registerInstance", Instrumentation.class, Bundle.class).invoke(null, new Instrumentation(), new Bundle());
            } catch (ReflectiveOperationException | LinkageError absent) {
                continue;
            }
        }
    }
}
