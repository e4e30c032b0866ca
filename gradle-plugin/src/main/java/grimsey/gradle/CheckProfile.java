package grimsey.gradle;

import java.io.File;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.tasks.Classpath;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.TaskAction;

public abstract class CheckProfile extends GrimseyTask {
    @InputFile
    public abstract RegularFileProperty getProfile();

    @InputFile
    public abstract RegularFileProperty getApp();

    @InputFile
    @Optional
    public abstract RegularFileProperty getMapping();

    @Classpath
    public abstract ConfigurableFileCollection getUnminified();

    @Input
    public abstract ListProperty<String> getPackages();

    /** More options of {@code grimsey profile check}, such as {@code --max-stale}. */
    @Input
    public abstract ListProperty<String> getOptions();

    @TaskAction
    public void check() {
        run("The baseline profile did not pass its check", command -> {
            command.args("profile", "check", getProfile().get().getAsFile());
            command.args(option("--apk", getApp())).args(option("--mapping", getMapping())).args(getOptions().get());
            repeat(command, "--unminified", getUnminified().filter(File::exists));
            repeat(command, "--include", getPackages().get());
        });
    }
}
