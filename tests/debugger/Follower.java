import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.Map;

/** Follows every return of {@code Brief}, and holds the VM as it ends. */
public class Follower {
    public static void main(String[] arguments) throws Exception {
        VirtualMachine vm = Debugger.attach(arguments[0]);
        EventRequestManager requests = vm.eventRequestManager();
        requests.createVMDeathRequest().enable();
        MethodExitRequest exits = requests.createMethodExitRequest();
        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter("Brief");
        prepared.enable();
        for (EventSet events; !((events = vm.eventQueue().remove()).eventIterator().next() instanceof VMDisconnectEvent); events.resume()) {
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent) exits.enable();
                if (event instanceof MethodExitEvent exit && exit.method().declaringType().name().equals("Brief")) {
                    System.out.println(exit.method().name() + " " + exit.returnValue() + " " + exit.method().argumentTypes().size());
                    if (exit.method().name().equals("main")) exits.disable();
                }
            }
        }
    }
}

class Brief {
    static String find(Map<String, String> map) {
        return map.get("key");
    }

    public static void main(String[] arguments) {
        find(new java.util.concurrent.ConcurrentHashMap<>(Map.of("key", "value")));
    }
}
