package android.os;

public class Process {
    public static final int FIRST_APPLICATION_UID = 10000, THREAD_PRIORITY_DEFAULT = 0, THREAD_PRIORITY_BACKGROUND = 10;

    public static int myPid() {
        return (int) ProcessHandle.current().pid();
    }

    public static int myUid() {
        return FIRST_APPLICATION_UID + 100;
    }

    public static boolean isApplicationUid(int uid) {
        return uid % 100000 / FIRST_APPLICATION_UID == 1;
    }

    public static boolean is64Bit() {
        return true;
    }

    public static boolean isIsolated() {
        return false;
    }

    /** Priorities are only hints, and this one is not passed on. */
    public static void setThreadPriority(int priority) {}
}
