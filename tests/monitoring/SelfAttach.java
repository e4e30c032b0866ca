import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.security.ProtectionDomain;

/** Loads its own JAR as an agent, as mocking libraries do, and changes a class through it. */
public class SelfAttach {
    static volatile Instrumentation instrumentation;

    static class Greeter {
        static String greet() { return "hello"; }
    }

    public static void agentmain(String options, Instrumentation given) {
        Thread thread = Thread.currentThread();
        System.out.println(options + " on " + thread.getName() + " in " + thread.getThreadGroup().getName() + " " + thread.isDaemon());
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(Greeter.greet());
        System.setProperty("set.later", "gr\u00fc\u00df");
        String pid = Long.toString(ProcessHandle.current().pid());
        VirtualMachine self = VirtualMachine.attach(pid);
        System.out.println(self.getSystemProperties().getProperty("set.later").equals("gr\u00fc\u00df"));
        System.out.println(self.getAgentProperties().getProperty("sun.java.command"));
        System.out.println(VirtualMachine.list().stream().filter(it -> it.id().equals(pid)).map(it -> it.displayName()).toList());
        try {
            self.loadAgent("absent.jar");
        } catch (AgentLoadException e) {
            System.out.println(e.getMessage());
        }
        self.loadAgent(args[0], "a=b c");
        self.detach();
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old != Greeter.class) return null;
                return new String(file, StandardCharsets.ISO_8859_1).replace("hello", "howdy").getBytes(StandardCharsets.ISO_8859_1);
            }
        }, true);
        instrumentation.retransformClasses(Greeter.class);
        System.out.println(Greeter.greet());
    }
}
