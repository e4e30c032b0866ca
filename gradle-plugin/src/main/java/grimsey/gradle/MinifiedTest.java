package grimsey.gradle;

import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.options.Option;

public abstract class MinifiedTest extends GrimseyTask {
    @InputFile
    public abstract RegularFileProperty getApp();

    @InputFile
    @Optional
    public abstract RegularFileProperty getMapping();

    @Classpath
    public abstract ConfigurableFileCollection getTests();

    @Input
    public abstract ListProperty<String> getOptions();

    @Input
    @Option(option = "tests", description = "Runs only the classes whose names have this part, in which * is any text.")
    public abstract ListProperty<String> getClasses();

    @OutputFile
    public abstract RegularFileProperty getReport();

    @TaskAction
    public void test() {
        run("The tests did not pass on the minified app", command -> {
            command.args("test", "-cp", classPath("grimsey.tests", getTests()));
            command.args(option("--app", getApp())).args(option("--mapping", getMapping())).args(option("--junit-xml", getReport()));
            command.args(getOptions().get()).args(getClasses().get());
        });
    }
}
