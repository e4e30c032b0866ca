package grimsey.gradle;

import java.io.IOException;
import java.nio.file.Files;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;

public abstract class RecordProfile extends GrimseyTask {
    @Classpath
    public abstract ConfigurableFileCollection getApp();

    @Classpath
    public abstract ConfigurableFileCollection getTests();

    @Input
    public abstract ListProperty<String> getPackages();

    @Input
    public abstract ListProperty<String> getOptions();

    /** It is a source file. As an output, Gradle could delete it, and would want its readers to depend on this task. */
    @Internal
    public abstract RegularFileProperty getProfile();

    @TaskAction
    public void record() throws IOException {
        Files.createDirectories(getProfile().get().getAsFile().toPath().getParent());
        run("The tests did not pass, so the profile may lack rules", command -> {
            command.args("test", "--app", classPath("grimsey.unminified", getApp()), "-cp", classPath("grimsey.tests", getTests()));
            command.args("--deterministic-profile").args(option("--save-profile", getProfile())).args(getOptions().get());
            repeat(command, "--include", getPackages().get());
        });
    }
}
