// forms: class
// since: 21
// modules: jdk.incubator.vector
// stderr: compare

import static jdk.incubator.vector.VectorOperators.*;
import static support.Report.*;

import java.util.Random;
import jdk.incubator.vector.*;

/** The operations that the Vector API has gained since JDK 17. */
public class OptVectorApi21 {
    static final byte[] BYTES = new byte[40];

    static void run() {
        ByteVector bytes = ByteVector.fromArray(ByteVector.SPECIES_256, BYTES, 3);
        show("bits", bytes.lanewise(BIT_COUNT), bytes.reinterpretAsShorts().lanewise(BIT_COUNT));
        show("bits", bytes.reinterpretAsInts().lanewise(BIT_COUNT), bytes.reinterpretAsLongs().lanewise(BIT_COUNT));
        show("reversed", bytes.reinterpretAsShorts().lanewise(REVERSE_BYTES), bytes.reinterpretAsLongs().lanewise(REVERSE_BYTES));
        ShortVector sparse = bytes.and(bytes.lanewise(ROL, 3)).and(bytes.lanewise(ROL, 5)).reinterpretAsShorts();
        show("leading", sparse.reinterpretAsBytes().lanewise(LEADING_ZEROS_COUNT), sparse.reinterpretAsLongs().lanewise(LEADING_ZEROS_COUNT));
        show("trailing", sparse.lanewise(TRAILING_ZEROS_COUNT), sparse.reinterpretAsInts().lanewise(TRAILING_ZEROS_COUNT));
        show("mirrored", bytes.lanewise(REVERSE), bytes.reinterpretAsInts().lanewise(REVERSE));
        show("unsigned", bytes.convert(ZERO_EXTEND_B2S, 0), bytes.convert(ZERO_EXTEND_B2L, 1), bytes.reinterpretAsInts().convert(ZERO_EXTEND_I2L, 0));
        show("chosen", bytes.and((byte) 31).selectFrom(bytes));
        show("masked", ByteVector.fromArray(ByteVector.SPECIES_256, BYTES, 1, bytes.lt((byte) 0)));
    }

    public static void main(String[] args) throws Throwable {
        new Random(1).nextBytes(BYTES);
        repeat(OptVectorApi21::run);
    }
}
