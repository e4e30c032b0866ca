package grimsey.host;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/**
 * The continuation that a call of a Kotlin {@code suspend} function ends in. R8 renames Kotlin's library, so its types
 * are known here by their shapes.
 */
final class Suspension implements InvocationHandler {
    private final CompletableFuture<Object> resumed = new CompletableFuture<>();
    private Object context;

    static Object continuation(Class<?> type) {
        return proxy(type, new Suspension());
    }

    private static Object proxy(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }

    /** What the function has returned, or else what it resumes with. */
    static Object await(Object continuation, Object returned) throws Throwable {
        if (!(returned instanceof Enum<?> marker && marker.name().equals("COROUTINE_SUSPENDED"))) return returned;
        Object result = ((Suspension) Proxy.getInvocationHandler(continuation)).resumed.get();
        // A Result.Failure has nothing but its exception.
        Field[] fields = result instanceof Serializable && !(result instanceof Throwable) && !result.getClass().getModule().isNamed()
                ? result.getClass().getDeclaredFields() : new Field[0];
        if (fields.length != 1 || fields[0].getType() != Throwable.class || !result.toString().startsWith("Failure(")) return result;
        fields[0].setAccessible(true);
        throw (Throwable) fields[0].get(result);
    }

    @Override
    public synchronized Object invoke(Object self, Method method, Object[] arguments) {
        if (method.getDeclaringClass() == Object.class) return asObject(self, method, arguments);
        if (arguments != null) {
            resumed.complete(arguments[0]);
            return null;
        }
        if (context == null) context = proxy(method.getReturnType(), Suspension::asEmptyContext);
        return context;
    }

    /** {@code fold} gives its start, {@code plus} the other context, {@code minusKey} this one, and {@code get} null. */
    private static Object asEmptyContext(Object self, Method method, Object[] arguments) {
        if (method.getDeclaringClass() == Object.class) return asObject(self, method, arguments);
        if (arguments.length == 2 || method.getParameterTypes()[0] == method.getDeclaringClass()) return arguments[0];
        return method.getReturnType() == method.getDeclaringClass() ? self : null;
    }

    private static Object asObject(Object self, Method method, Object[] arguments) {
        return switch (method.getName()) {
            case "equals" -> self == arguments[0];
            case "hashCode" -> System.identityHashCode(self);
            default -> "grimsey's call";
        };
    }
}
