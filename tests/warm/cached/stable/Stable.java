/** Depends on no other library. */
public class Stable {
    public static long mix(int rounds) {
        long hash = 1;
        for (int round = 0; round < rounds; round++) {
            hash = hash * 31 + round;
        }
        return hash;
    }
}
