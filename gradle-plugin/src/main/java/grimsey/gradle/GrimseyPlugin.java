package grimsey.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.TaskContainer;
import org.gradle.api.tasks.TaskProvider;

public class GrimseyPlugin implements Plugin<Project> {
    @Override
    public void apply(Project project) {
        GrimseyExtension grimsey = project.getExtensions().create("grimsey", GrimseyExtension.class);
        grimsey.getExecutable().convention(project.getProviders().gradleProperty("grimsey.executable").orElse("grimsey"));
        grimsey.getBaselineProfile().convention(project.getLayout().getProjectDirectory().file("src/main/baseline-prof.txt"));
        project.getPluginManager().withPlugin("java", java -> useSourceSets(project, grimsey));

        DirectoryProperty build = project.getLayout().getBuildDirectory();
        TaskContainer tasks = project.getTasks();
        tasks.withType(GrimseyTask.class).configureEach(task -> task.getExecutable().convention(grimsey.getExecutable()));
        tasks.register("grimseyKeepRules", KeepRules.class, task -> {
            task.setDescription("Writes the keep rules that the tests need.");
            task.getApp().from(grimsey.getUnminified());
            task.getTests().from(grimsey.getTests());
            task.getRules().convention(build.file("grimsey/test-keep.pro"));
        });
        tasks.register("grimseyTest", MinifiedTest.class, task -> {
            task.setDescription("Runs the tests on the minified app.");
            task.getApp().convention(grimsey.getMinified());
            task.getMapping().convention(grimsey.getMapping());
            task.getTests().from(grimsey.getTests());
            task.getOptions().convention(grimsey.getOptions());
            task.getReport().convention(build.file("test-results/grimseyTest/TEST-minified.xml"));
        });
        TaskProvider<RecordProfile> record = tasks.register("grimseyRecordProfile", RecordProfile.class, task -> {
            task.setDescription("Adds what the tests run to the baseline profile.");
            task.getApp().from(grimsey.getUnminified());
            task.getTests().from(grimsey.getTests());
            task.getPackages().convention(grimsey.getPackages());
            task.getOptions().convention(grimsey.getOptions());
            task.getProfile().convention(grimsey.getBaselineProfile());
        });
        tasks.register("grimseyCheckProfile", CheckProfile.class, task -> {
            task.setDescription("Finds stale rules in the baseline profile.");
            task.mustRunAfter(record);
            task.getApp().convention(grimsey.getMinified());
            task.getMapping().convention(grimsey.getMapping());
            task.getUnminified().from(grimsey.getUnminified());
            task.getPackages().convention(grimsey.getPackages());
            task.getProfile().convention(grimsey.getBaselineProfile());
        });
    }

    private static void useSourceSets(Project project, GrimseyExtension grimsey) {
        SourceSetContainer sets = project.getExtensions().getByType(SourceSetContainer.class);
        SourceSet main = sets.getByName(SourceSet.MAIN_SOURCE_SET_NAME), test = sets.getByName(SourceSet.TEST_SOURCE_SET_NAME);
        FileCollection libraries = project.getConfigurations().getByName(main.getRuntimeClasspathConfigurationName());
        grimsey.getUnminified().from(project.getTasks().named(main.getJarTaskName()), libraries);
        grimsey.getTests().from(test.getRuntimeClasspath().minus(main.getRuntimeClasspath()));
    }
}
