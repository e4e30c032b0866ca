import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.*;
import jdk.jfr.consumer.EventStream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import jdk.management.jfr.FlightRecorderMXBean;

/** Declares and commits events; then records some to a file, or reads them from it. */
public class Events {
    @Name("test.Order")
    @Label("An order")
    static class Order extends Event {
        static final EventType TYPE = EventType.getEventType(Order.class);
        int count;
        String item;
    }

    @Registered(false)
    static class Optional extends Event {}

    static void order() {
        Order order = new Order();
        order.begin();
        order.count = 3;
        order.item = "tea";
        order.commit();
    }

    static void describe(Class<? extends Event> type) {
        try {
            System.out.println(EventType.getEventType(type).getName());
        } catch (IllegalStateException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) throws Exception {
        Path file = Path.of(args[1]);
        if (args[0].equals("record")) {
            try (Recording recording = new Recording()) {
                recording.start();
                order();
                recording.dump(file);
            }
            return;
        }
        order();
        System.out.println(new Order().isEnabled() + " " + new Order().shouldCommit() + " " + Order.TYPE.isEnabled());
        System.out.println(Order.TYPE.getLabel() + " " + Order.TYPE.getFields().stream().map(it -> it.getName() + ":" + it.getTypeName()).toList());
        describe(Optional.class);
        System.out.println(ManagementFactory.getPlatformMXBean(FlightRecorderMXBean.class).getEventTypes().isEmpty());
        FlightRecorder.register(Optional.class);
        describe(Optional.class);
        FlightRecorder.unregister(Optional.class);
        describe(Optional.class);
        FlightRecorder.addPeriodicEvent(Order.class, Events::order);
        Event made = EventFactory.create(List.of(new AnnotationElement(Name.class, "test.Made")), List.of(new ValueDescriptor(int.class, "size"))).newEvent();
        made.set(0, 7);
        made.commit();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) System.out.println(event);
        try (EventStream stream = EventStream.openFile(file)) {
            stream.onEvent("test.Order", event -> System.out.println(event.getInt("count") + " " + event.getString("item")));
            stream.start();
        }
    }
}
