import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Attaches to {@link Debugged} at a port, and prints what it sees. */
public class Debugger {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ClassType debugged;
    static ThreadReference thread;

    /** Goes on until the request is met once. */
    static Event await(EventRequest request) throws Exception {
        request.enable();
        vm.resume();
        Event event = vm.eventQueue().remove().eventIterator().nextEvent();
        requests.deleteEventRequest(request);
        if (event instanceof LocatableEvent located) {
            thread = located.thread();
        }
        return event;
    }

    static Method method(String name) {
        return debugged.methodsByName(name).get(0);
    }

    static void runTo(String name, int linesIn) throws Exception {
        int line = method(name).location().lineNumber() + linesIn;
        await(requests.createBreakpointRequest(method(name).locationsOfLine(line).get(0)));
        show("breakpoint");
    }

    static void step(int depth) throws Exception {
        await(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
        show("step");
    }

    static String text(Value value) {
        return value instanceof ObjectReference && !(value instanceof StringReference) ? value.type().name() : "" + value;
    }

    static void show(String what) throws Exception {
        StackFrame frame = thread.frame(0);
        Map<String, String> locals = new TreeMap<>();
        frame.getValues(frame.visibleVariables()).forEach((local, value) -> locals.put(local.name(), text(value)));
        System.out.println(what + " in " + frame.location().method().name() + ":" + frame.location().lineNumber() + " " + locals);
    }

    static void set(String name, Value value) throws Exception {
        thread.frame(0).setValue(thread.frame(0).visibleVariableByName(name), value);
    }

    static VirtualMachine attach(String port) throws Exception {
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findFirst().get();
        Map<String, Connector.Argument> address = socket.defaultArguments();
        address.get("hostname").setValue("127.0.0.1");
        address.get("port").setValue(port);
        return socket.attach(address);
    }

    public static void main(String[] args) throws Exception {
        vm = attach(args[0]);
        requests = vm.eventRequestManager();
        vm.eventQueue().remove();

        ClassPrepareRequest prepared = requests.createClassPrepareRequest();
        prepared.addClassFilter("Debugged");
        debugged = (ClassType) ((ClassPrepareEvent) await(prepared)).referenceType();
        runTo("warm", 0);

        var write = (ModificationWatchpointEvent) await(requests.createModificationWatchpointRequest(debugged.fieldByName("balance")));
        show("write of " + write.valueToBe() + " over " + write.valueCurrent());
        thread.frame(0).thisObject().invokeMethod(thread, method("deposit"), List.of(vm.mirrorOf(100)), 0);
        System.out.println("evaluated " + write.object().getValue(write.field()));

        runTo("locked", 2);
        System.out.println("owns " + thread.ownedMonitors().size());
        thread.popFrames(thread.frame(0));
        show("dropped");
        System.out.println("owns " + thread.ownedMonitors().size());
        runTo("locked", 2);
        thread.forceEarlyReturn(vm.mirrorOf(40));

        var thrown = (ExceptionEvent) await(requests.createExceptionRequest(null, true, true));
        System.out.println(text(thrown.exception()) + " to be caught in " + thrown.catchLocation().method().name());

        runTo("mix", 0);
        set("real", vm.mirrorOf(0.25));
        step(StepRequest.STEP_OVER);
        set("text", vm.mirrorOf("ab"));
        step(StepRequest.STEP_OVER);
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addClassFilter(debugged);
        System.out.println("returns " + ((MethodExitEvent) await(exits)).returnValue());
        System.out.println(debugged.instances(0).size() > 0);

        byte[] file = Debugger.class.getResourceAsStream("Debugged.class").readAllBytes();
        String edited = new String(file, StandardCharsets.ISO_8859_1).replace("edition one", "edition two");
        try {
            vm.redefineClasses(Map.of(debugged, edited.getBytes(StandardCharsets.ISO_8859_1)));
            System.out.println("replaced");
        } catch (InternalException | UnsupportedOperationException refusal) {
            System.out.println("not replaced");
        }
        vm.dispose();
    }
}
