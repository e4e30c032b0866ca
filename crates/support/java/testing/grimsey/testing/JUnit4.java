package grimsey.testing;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runners.BlockJUnit4ClassRunner;
import org.junit.runners.Suite;
import org.junit.runners.model.InitializationError;

final class JUnit4 extends RunListener {
    private final Report report;
    private final Map<Description, Long> starts = new ConcurrentHashMap<>();

    private JUnit4(Report report) {
        this.report = report;
    }

    /** A suite's classes are found by themselves. */
    static boolean hasTests(Class<?> type) {
        RunWith runner = type.getAnnotation(RunWith.class);
        if (Modifier.isAbstract(type.getModifiers()) || runner != null && runner.value() == Suite.class) return false;
        if (type.getEnclosingClass() != null && type.getEnclosingClass().isAnnotationPresent(RunWith.class) && isEnclosed(type.getEnclosingClass())) return false;
        for (Class<?> holder = type; holder != null; holder = holder.getSuperclass()) {
            if (holder == junit.framework.TestCase.class) return true;
            if (Arrays.stream(holder.getDeclaredMethods()).anyMatch(it -> it.isAnnotationPresent(org.junit.Test.class))) return true;
        }
        return runner != null;
    }

    private static boolean isEnclosed(Class<?> type) {
        return type.getAnnotation(RunWith.class).value() == org.junit.experimental.runners.Enclosed.class;
    }

    static void run(Class<?> type, Report report) {
        JUnitCore core = new JUnitCore();
        core.addListener(new JUnit4(report));
        RunWith runner = type.getAnnotation(RunWith.class);
        // AndroidX's runner only chooses between a device and Robolectric.
        boolean isAndroids = runner != null && runner.value().getName().endsWith(".AndroidJUnit4") && !type.isAnnotationPresent(org.junit.Ignore.class);
        try {
            core.run(isAndroids ? Request.runner(new BlockJUnit4ClassRunner(type)) : Request.aClass(type));
        } catch (InitializationError failure) {
            report.add(type.getName(), "initializationError", 0, failure.getCauses().get(0), false);
        }
    }

    private void end(Description test, Throwable failure, boolean isSkipped) {
        Long start = starts.remove(test);
        report.add(test.getClassName(), Objects.toString(test.getMethodName(), "classMethod"), start == null ? 0 : System.nanoTime() - start, failure, isSkipped);
    }

    @Override
    public void testStarted(Description test) {
        starts.put(test, System.nanoTime());
    }

    @Override
    public void testFinished(Description test) {
        if (starts.containsKey(test)) end(test, null, false);
    }

    @Override
    public void testFailure(Failure failure) {
        end(failure.getDescription(), failure.getException(), false);
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
        end(failure.getDescription(), null, true);
    }

    @Override
    public void testIgnored(Description test) {
        end(test, null, true);
    }
}
