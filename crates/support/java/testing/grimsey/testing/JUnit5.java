package grimsey.testing;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

final class JUnit5 implements TestExecutionListener {
    private final Report report;
    private final Map<TestIdentifier, Long> starts = new ConcurrentHashMap<>();

    private JUnit5(Report report) {
        this.report = report;
    }

    /** JUnit 4's tests have run already. */
    static void run(List<Class<?>> classes, Report report) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(classes.stream().map(type -> DiscoverySelectors.selectClass(type)).toList())
                .filters(EngineFilter.excludeEngines("junit-vintage", "junit-platform-suite"));
        try {
            LauncherFactory.create().execute(request.build(), new JUnit5(report));
        } catch (RuntimeException | LinkageError failure) {
            report.add("JUnit 5", "initializationError", 0, failure, false);
        }
    }

    private void end(TestIdentifier test, Throwable failure, boolean isSkipped) {
        Object source = test.getSource().orElse(null);
        String type = source instanceof MethodSource method ? method.getClassName()
                : source instanceof ClassSource own ? own.getClassName() : "JUnit 5";
        Long start = starts.remove(test);
        String name = source instanceof ClassSource && !test.isTest() ? "classMethod" : test.getLegacyReportingName();
        report.add(type, name, start == null ? 0 : System.nanoTime() - start, failure, isSkipped);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        starts.put(test, System.nanoTime());
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        end(test, null, true);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean hasFailed = result.getStatus() == TestExecutionResult.Status.FAILED;
        Throwable failure = hasFailed ? result.getThrowable().orElseGet(AssertionError::new) : null;
        if (test.isTest() || hasFailed) end(test, failure, result.getStatus() == TestExecutionResult.Status.ABORTED);
    }
}
