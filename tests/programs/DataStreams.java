import static support.Report.*;

import java.io.*;
import java.util.*;

/** Numbers in data streams and in serialized fields, which later releases read and write through one class. */
public class DataStreams {
    static class Fields implements Serializable {
        private static final long serialVersionUID = 1;
        boolean yes = true, no;
        char letter = '\ufedc';
        short small = -2;
        int whole = 0x80706050;
        long wide = 0x8070605040302010L;
        float single = -0f;
        double precise = Math.PI;
    }

    public static void main(String[] args) throws Throwable {
        repeat(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.writeChar(0x1fedc);
            out.writeShort(0x18001);
            out.writeShort(-2);
            out.writeInt(0x80706050);
            out.writeLong(0x8070605040302010L);
            out.writeFloat(Float.intBitsToFloat(0x7fc00001));
            out.writeDouble(Double.longBitsToDouble(0x7ff8000000000001L));
            out.writeUTF("text");
            show("written", HexFormat.of().formatHex(bytes.toByteArray()));
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
            show("read", (int) in.readChar(), in.readUnsignedShort(), in.readShort(), in.readInt(), in.readLong(), in.readFloat(),
                in.readDouble(), in.readUTF());
        });
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(new Fields());
            out.writeObject(new Object[] {new float[] {1.5f, Float.NaN}, new double[] {-2.5}, new boolean[] {true, false}});
        }
        show("serialized", Arrays.hashCode(bytes.toByteArray()));
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        Fields copy = (Fields) in.readObject();
        show("fields", copy.yes, copy.no, (int) copy.letter, copy.small, copy.whole, copy.wide, copy.single, copy.precise);
        show("arrays", Arrays.deepToString((Object[]) in.readObject()));
        show("uuid", new UUID(0x0123456789abcdefL, -2));
    }
}
