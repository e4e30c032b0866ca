package grimsey.gradle;

import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code grimsey} block of a build script. */
public interface GrimseyExtension {
    /** A file, or a name on {@code PATH}. */
    Property<String> getExecutable();

    /** All that R8 is given: the JARs and AARs of the app and its libraries. */
    ConfigurableFileCollection getUnminified();

    /** The APK or bundle that R8's output is in. */
    RegularFileProperty getMinified();

    RegularFileProperty getMapping();

    /** The compiled tests, JUnit, and the libraries that only the tests have. */
    ConfigurableFileCollection getTests();

    RegularFileProperty getBaselineProfile();

    /** The packages that the profile is recorded and checked for; all, if there are none. */
    ListProperty<String> getPackages();

    /** More options for the runs of the tests, such as {@code -Dname=value}. */
    ListProperty<String> getOptions();
}
