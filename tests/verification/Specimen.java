/** What `Mutations` damages: many types, fields and calls, close together. It has no loop, so that few mutants hang. */
public class Specimen extends Base implements Comparable<Base> {
    static final String LABEL = "label";
    static long[] totals = {1, 2, 3};
    static Object last;
    final Base[] parts;
    double weight;
    String text = "text";
    byte[] bytes = {1, 2, 3, 4, 5};
    boolean[] flags = new boolean[2];

    Specimen(Base first, long weight, String text) {
        parts = new Base[] {first, this, null};
        this.weight = weight;
        if (text != null) this.text = text;
    }

    @Override public String name() { return super.name().concat(text); }

    @Override public synchronized int compareTo(Base other) { return count - other.count; }

    private Base pick(int index, Object fallback) {
        try {
            return parts[index].count > 0 ? parts[index] : new Base.Right();
        } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
            last = e;
            return fallback instanceof Base ? (Base) fallback : this;
        } finally {
            flags[index & 1] = index > 1;
        }
    }

    static long mix(long sum, char[][] rows, Specimen specimen, float scale) {
        switch (rows.length) {
            case 1: return sum;
            case 2: rows[1][0] = specimen.text.charAt(1); break;
            default: throw new IllegalStateException(LABEL);
        }
        synchronized (rows) {
            return totals[1] += sum + rows[1][0] + specimen.bytes[2] + (long) (specimen.weight * scale);
        }
    }

    public static Object run() {
        Base left = new Base.Left();
        Specimen specimen = new Specimen(left, 3, no ? null : "other");
        StringBuilder out = new StringBuilder(Base.of(specimen.pick(0, LABEL)));
        Comparable<Base> comparable = specimen;
        int[] numbers = {comparable.compareTo(left), specimen.pick(2, left).count, specimen.bytes.clone().length};
        Object[] all = {out, numbers, specimen, Specimen.class};
        out.append(mix(numbers[1], new char[2][1], (Specimen) all[2], 1.5f)).append(((int[]) all[1])[2]);
        return out.append(Base.ofAll(specimen.parts)).append(specimen.pick(7, all).name()).append(last.getClass());
    }
}
