package grimsey.gradle;

import java.io.File;
import java.util.List;
import javax.inject.Inject;
import org.gradle.api.Action;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.process.ExecOperations;
import org.gradle.process.ExecSpec;

/** A task that is one command of grimsey's. */
public abstract class GrimseyTask extends DefaultTask {
    protected GrimseyTask() {
        setGroup("verification");
    }

    @Input
    public abstract Property<String> getExecutable();

    @Inject
    protected abstract ExecOperations getProcesses();

    /** The command prints why it has failed, so {@code failure} only says what has. */
    void run(String failure, Action<ExecSpec> arguments) {
        int status = getProcesses().exec(command -> {
            command.setExecutable(getExecutable().get());
            command.setIgnoreExitValue(true);
            arguments.execute(command);
        }).getExitValue();
        if (status != 0) throw new GradleException(failure + " (grimsey exited with " + status + ")");
    }

    /** Gradle lists folders that it had no reason to make, such as that of a source set's resources. */
    static String classPath(String name, FileCollection files) {
        FileCollection present = files.filter(File::exists);
        if (present.isEmpty()) throw new GradleException(name + " has no files");
        return present.getAsPath();
    }

    static List<String> option(String name, RegularFileProperty file) {
        return file.isPresent() ? List.of(name, file.get().getAsFile().getPath()) : List.of();
    }

    static void repeat(ExecSpec command, String option, Iterable<?> values) {
        for (Object value : values) command.args(option, value);
    }
}
