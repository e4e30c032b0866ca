package grimsey.gradle;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;

public abstract class KeepRules extends GrimseyTask {
    @Classpath
    public abstract ConfigurableFileCollection getApp();

    @Classpath
    public abstract ConfigurableFileCollection getTests();

    @OutputFile
    public abstract RegularFileProperty getRules();

    @TaskAction
    public void write() throws IOException {
        ByteArrayOutputStream rules = new ByteArrayOutputStream();
        run("No keep rules were written", command -> {
            command.args("keep-rules", "--app", classPath("grimsey.unminified", getApp()), "-cp", classPath("grimsey.tests", getTests()));
            command.setStandardOutput(rules);
        });
        Files.write(getRules().get().getAsFile().toPath(), rules.toByteArray());
    }
}
