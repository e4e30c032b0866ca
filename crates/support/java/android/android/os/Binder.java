package android.os;

/** Every binder is in this process, so a transaction is a call. */
public class Binder implements IBinder {
    private IInterface owner;
    private String descriptor;

    public Binder() {}

    public Binder(String descriptor) {
        this.descriptor = descriptor;
    }

    public static int getCallingPid() {
        return Process.myPid();
    }

    public static int getCallingUid() {
        return Process.myUid();
    }

    public void attachInterface(IInterface owner, String descriptor) {
        this.owner = owner;
        this.descriptor = descriptor;
    }

    @Override
    public String getInterfaceDescriptor() {
        return descriptor;
    }

    @Override
    public IInterface queryLocalInterface(String wanted) {
        return descriptor != null && descriptor.equals(wanted) ? owner : null;
    }

    @Override
    public boolean isBinderAlive() {
        return true;
    }

    @Override
    public boolean pingBinder() {
        return true;
    }

    @Override
    public final boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        if (data != null) data.setDataPosition(0);
        boolean isHandled = onTransact(code, data, reply, flags);
        if (reply != null) reply.setDataPosition(0);
        return isHandled;
    }

    protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
        if (code == INTERFACE_TRANSACTION) reply.writeString(getInterfaceDescriptor());
        return code == INTERFACE_TRANSACTION;
    }
}
