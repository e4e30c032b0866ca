import com.android.tools.r8.D8;
import com.android.tools.r8.D8Command;
import com.android.tools.r8.origin.Origin;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.spi.ToolProvider;

/** Runs one javac, jar or D8 command for each line of tab-separated words, and answers "ok" or "failed". */
public class ToolServer {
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
            D8.run(D8Command.parse(args, Origin.root()).build());
            return true;
        } catch (Exception e) {
            e.printStackTrace();
            return false;
        }
    }
}
