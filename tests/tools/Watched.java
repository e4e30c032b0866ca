/** Takes the folder of Churned, and "live" or "late". Each wait ends once the agent has been told of something. */
public class Watched {
    static class Worker extends Thread {
        Worker() {
            super("worker");
        }
    }

    static volatile int sink;

    static int leaf(int[] values, int i) {
        sink = values[i & 7];
        return values[i % values.length] / (i | 1);
    }

    interface Summer {
        default int hot(int[] values) {
            int sum = 0;
            for (int i = 0; i < 20; i++) sum += leaf(values, i);
            return sum;
        }
    }

    static final Summer SUMMER = new Summer() {};

    static void heat() {
        for (int i = 0; i < 20_000; i++) sink = SUMMER.hot(new int[8]);
    }

    static void nested(long unused) {
        Agent.printStack();
    }

    public static void main(String[] args) throws Exception {
        boolean isLate = args[1].equals("late");
        while (Agent.count(Agent.INLINED) == 0 || Agent.count(isLate ? Agent.REPLAYED_HOT : Agent.HOT) == 0) {
            heat();
            if (isLate) Agent.replay();
        }
        System.out.println("stubs: " + (Agent.count(Agent.STUB) > 0));
        Thread worker = new Worker();
        worker.start();
        worker.join();
        System.gc();
        System.out.println("worker: " + Agent.count(Agent.PREPARE) + Agent.count(Agent.THREAD_START) + Agent.count(Agent.THREAD_END));
        System.out.println("collections: " + (Agent.count(Agent.GC_FINISH) > 0));
        nested(0);
        Thread.currentThread().interrupt();
        Agent.checkThread();
        while (Agent.count(Agent.KEPT) == 0) {
            Agent.useAndDrop(args[0], 50_000);
            if (isLate) Agent.replay();
        }
        Agent.awaitUnloading();
        System.out.println("the ids of an unloaded class are invalid");
        System.exit(0);
    }
}
