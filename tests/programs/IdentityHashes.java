// gc-stress: 1

/** An identity hash survives moves, locking and waiting, for objects and for classes. */
public class IdentityHashes {
    static final class Young {}

    public static void main(String[] args) throws InterruptedException {
        Object[] objects = {new Object(), new int[3], new Young(), Young.class, Young[].class, new byte[300_000],
            new Object(), new Object()};
        int[] hashes = new int[objects.length];
        for (int i = 0; i < 6; i++) hashes[i] = System.identityHashCode(objects[i]);
        synchronized (objects[6]) {
            hashes[6] = objects[6].hashCode();
        }
        synchronized (objects[7]) {
            objects[7].wait(1);
        }
        hashes[7] = objects[7].hashCode();
        int changed = 0;
        for (int round = 0; round < 12; round++) {
            if (round % 4 == 0) System.gc();
            for (int i = 0; i < objects.length; i++) {
                synchronized (objects[i]) {
                    if (objects.clone()[i].hashCode() != hashes[i]) changed++;
                }
                if (System.identityHashCode(objects[i]) != hashes[i]) changed++;
            }
        }
        System.out.println(changed);
        int repeated = 0, negative = 0;
        for (int i = 0; i < hashes.length; i++) {
            if (hashes[i] < 0) negative++;
            for (int j = 0; j < i; j++) if (hashes[i] == hashes[j]) repeated++;
        }
        System.out.println(repeated);
        System.out.println(negative);
        System.out.println(System.identityHashCode(null));
        System.out.println(((int[]) objects[1]).clone().hashCode() == hashes[1]);
    }
}
