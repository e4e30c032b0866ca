// forms: class

import static support.Report.*;

/** The `equals`, `hashCode` and `toString` that a record gets, for each type of field. */
public class RecordMethods {
    record Empty() {}
    record All(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object any) {}

    static class Mute {
        @Override public String toString() { return null; }
        @Override public int hashCode() { return 7; }
        @Override public boolean equals(Object other) { return other != null; }
    }

    static All with(int changed) {
        return new All(changed == 0, (byte) (changed == 1 ? -1 : 1), changed == 2 ? 'y' : 'x', (short) (changed == 3 ? -2 : 2),
            changed == 4 ? 4 : 3, changed == 5 ? 1L << 32 : 0, changed == 6 ? -0f : 0f, changed == 7 ? 0 : Double.NaN,
            changed == 8 ? null : new String("text"), changed == 9 ? null : changed == 10 ? "other" : new Mute());
    }

    public static void main(String[] args) {
        String first = null;
        for (int round = 0; round < 600; round++) {
            StringBuilder out = new StringBuilder();
            All usual = with(-1);
            for (int changed = -1; changed <= 10; changed++) {
                All other = with(changed);
                out.append(usual.equals(other)).append(' ').append(other.equals(usual)).append(' ').append(other.equals(with(changed)));
                out.append(' ').append(other.hashCode()).append(' ').append(other).append('\n');
            }
            if (!out.toString().equals(first)) System.out.print(first = out.toString());
        }
        show("empty", new Empty(), new Empty().hashCode(), new Empty().equals(new Empty()), new Empty().equals(null), new Empty().equals(""));
    }
}
