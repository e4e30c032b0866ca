import java.io.File;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** What VisualVM's reader finds in a dump of `Watched`. */
public class ReadDump {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        JavaClass watched = heap.getJavaClassByName("Watched"), kept = heap.getJavaClassByName("Watched$Kept");
        System.out.println("kept " + kept.getInstancesCount() + ", of " + kept.getSuperClass().getName());
        System.out.println("dropped " + heap.getJavaClassByName("Watched$Dropped").getInstancesCount());
        Instance last = ((ObjectArrayInstance) watched.getValueOfStaticField("KEPT")).getValues().get(1233);
        Instance name = (Instance) last.getValueOfField("name");
        System.out.println(last.getValueOfField("number") + " " + ((PrimitiveArrayInstance) last.getValueOfField("halves")).getValues()
                + " " + ((PrimitiveArrayInstance) name.getValueOfField("value")).getValues());
        List<String> large = ((PrimitiveArrayInstance) watched.getValueOfStaticField("LARGE")).getValues();
        System.out.println(large.size() + " " + large.get(large.size() - 1));
        System.out.println("reached from " + last.getNearestGCRootPointer().getJavaClass().getName());
        for (GCRoot root : heap.getGCRoots(heap.getJavaClassByName("Watched$Local").getInstances().get(0))) {
            if (root instanceof JavaFrameGCRoot frame) {
                System.out.println("local of " + frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()].getMethodName());
                break;
            }
        }
    }
}
