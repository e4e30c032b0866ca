package android.os;

public interface IBinder {
    int FIRST_CALL_TRANSACTION = 1, FLAG_ONEWAY = 1, INTERFACE_TRANSACTION = 0x5f4e5446;

    String getInterfaceDescriptor() throws RemoteException;

    IInterface queryLocalInterface(String descriptor);

    boolean isBinderAlive();

    boolean pingBinder();

    boolean transact(int code, Parcel data, Parcel reply, int flags) throws RemoteException;
}
