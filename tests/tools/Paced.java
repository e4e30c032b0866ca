/** Works in short bursts between sleeps, in two methods that never call each other, and in threads that end at once. */
public class Paced {
    static volatile long sink;

    static void parse() {
        for (int i = 0; i < 60_000; i++) sink += i;
    }

    static void render() {
        for (int i = 0; i < 60_000; i++) sink -= i;
    }

    public static void main(String[] args) throws InterruptedException {
        for (int round = 0; round < 1500; round++) {
            parse();
            Thread thread = new Thread(Paced::render);
            thread.start();
            thread.join();
            render();
            if (round % 4 == 0) Thread.sleep(1);
        }
    }
}
