import com.android.tools.r8.ClassFileResourceProvider;
import com.android.tools.r8.D8;
import com.android.tools.r8.D8Command;
import com.android.tools.r8.JdkClassFileProvider;
import com.android.tools.r8.ProgramResource;
import com.android.tools.r8.ResourceException;
import com.android.tools.r8.origin.Origin;
import com.android.tools.r8.origin.PathOrigin;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.spi.ToolProvider;

/** Runs one javac, jar or D8 command for each line of tab-separated words, and answers "ok" or "failed". */
public class ToolServer {
    /** The newest version of class file that the pinned D8 takes, as a minor and a major number. */
    private static final int JAVA_17 = 61;

    public static void main(String[] args) throws Exception {
        PrintStream answers = System.out;
        System.setOut(System.err);
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = commands.readLine()) != null; ) {
            String[] words = line.split("\t");
            answers.println(run(words[0], Arrays.copyOfRange(words, 1, words.length)) ? "ok" : "failed");
        }
    }

    private static boolean run(String tool, String[] args) {
        try {
            if (!tool.equals("d8")) return ToolProvider.findFirst(tool).orElseThrow().run(System.err, System.err, args) == 0;
            dex(args);
            return true;
        } catch (Exception e) {
            e.printStackTrace();
            return false;
        }
    }

    /** The library is that of the JDK which runs this. */
    private static void dex(String[] args) throws Exception {
        String[] options = Arrays.stream(args).filter(word -> !word.endsWith(".class")).toArray(String[]::new);
        D8Command.Builder command = D8Command.parse(options, Origin.root());
        for (String word : args) {
            if (!word.endsWith(".class")) continue;
            Path file = Path.of(word);
            command.addClassProgramData(asOfJava17(Files.readAllBytes(file)), new PathOrigin(file));
        }
        D8.run(command.addLibraryResourceProvider(new Library(JdkClassFileProvider.fromSystemJdk())).build());
    }

    /**
     * The format has not changed since Java 17. But a newer javac writes parameters that have no name, on which D8 fails,
     * so their attribute gets a name that D8 passes over.
     */
    private static byte[] asOfJava17(byte[] file) {
        if (Runtime.version().feature() == 17) return file;
        String text = new String(file, StandardCharsets.ISO_8859_1).replace("\0\20MethodParameters", "\0\20HiddenParameters");
        ByteBuffer bytes = ByteBuffer.wrap(text.getBytes(StandardCharsets.ISO_8859_1));
        if (bytes.getShort(6) > JAVA_17) bytes.putInt(4, JAVA_17);
        return bytes.array();
    }

    private record Library(ClassFileResourceProvider jdk) implements ClassFileResourceProvider {
        public Set<String> getClassDescriptors() {
            return jdk.getClassDescriptors();
        }

        public ProgramResource getProgramResource(String descriptor) {
            ProgramResource file = jdk.getProgramResource(descriptor);
            if (file == null) return null;
            try {
                return ProgramResource.fromBytes(file.getOrigin(), file.getKind(), asOfJava17(file.getBytes()), Set.of(descriptor));
            } catch (ResourceException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
