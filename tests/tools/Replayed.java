/** Takes the folder of Churned, and a number of seconds for which to replay while classes and their code come and go. */
public class Replayed {
    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000_000;
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            boolean replays = i < 2;
            threads[i] = new Thread(() -> {
                try {
                    while (System.nanoTime() < end || Agent.count(Agent.UNLOAD) == 0 || Agent.count(Agent.KEPT) == 0) {
                        if (replays) Agent.replay();
                        else Agent.useAndDrop(args[0], 100);
                    }
                } catch (Exception error) {
                    throw new AssertionError(error);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        Agent.awaitUnloading();
        System.out.println("all " + Agent.count(Agent.KEPT) + " ids are invalid, after " + Agent.count(Agent.UNLOAD) + " unloads");
    }
}
