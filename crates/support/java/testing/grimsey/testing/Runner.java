package grimsey.testing;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What {@code grimsey test} starts. The arguments are the report's file, which may be empty, and the classes. */
public final class Runner {
    private static volatile boolean isOver;

    private Runner() {}

    public static void main(String[] arguments) throws IOException {
        // A test that ends the VM must not pass for a run that has succeeded.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (isOver) return;
            System.err.println("grimsey: the VM was ended before the tests were over");
            Runtime.getRuntime().halt(1);
        }));
        AndroidX.register();
        Report report = new Report();
        List<Class<?>> others = new ArrayList<>();
        boolean hasJUnit4 = has("org.junit.runner.JUnitCore"), hasJupiter = has("org.junit.jupiter.api.Test");
        for (String argument : Arrays.asList(arguments).subList(1, arguments.length)) {
            String name = argument.startsWith("+") ? argument.substring(1) : argument;
            try {
                Class<?> type = Class.forName(name, false, Runner.class.getClassLoader());
                // JUnit 5 would pass over a class whose methods cannot be listed.
                type.getDeclaredMethods();
                if (hasJUnit4 && JUnit4.hasTests(type)) JUnit4.run(type, report);
                others.add(type);
            } catch (ClassNotFoundException | LinkageError failure) {
                if (argument.startsWith("+")) report.add(name, "initializationError", 0, failure, false);
            }
        }
        if (hasJupiter && has("org.junit.platform.launcher.core.LauncherFactory") && has("org.junit.jupiter.engine.JupiterTestEngine")) {
            JUnit5.run(others, report);
        } else if (hasJupiter) {
            String lack = "JUnit 5 needs junit-platform-launcher and junit-jupiter-engine in -cp, with their libraries";
            report.add("JUnit 5", "initializationError", 0, new IllegalStateException(lack), false);
        }
        boolean hasPassed = report.summarize(hasJUnit4 || hasJupiter);
        try {
            if (!arguments[0].isEmpty()) report.write(new File(arguments[0]).getAbsoluteFile());
        } catch (IOException failure) {
            System.err.println("grimsey: --junit-xml " + arguments[0] + ": " + failure);
            hasPassed = false;
        }
        isOver = true;
        System.exit(hasPassed ? 0 : 1);
    }

    private static boolean has(String name) {
        try {
            return Class.forName(name, false, Runner.class.getClassLoader()) != null;
        } catch (ClassNotFoundException | LinkageError absent) {
            return false;
        }
    }
}
