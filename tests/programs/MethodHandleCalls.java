// invokedynamic: keep
// gc-stress: 5000

import static support.Report.*;

import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.util.*;
import java.util.function.IntUnaryOperator;

/** Direct handles of every kind, conversions, combinators and call sites. */
public class MethodHandleCalls {
    static class Parent { String name() { return "parent"; } }

    static class Child extends Parent {
        static long total;
        double weight;
        Child(double weight) { this.weight = weight; }
        @Override String name() { return "child"; }
        private int secret() { return 7; }
        static Lookup inside() { return lookup(); }
    }

    static class Lazy {
        static { show("initialised", "Lazy"); }
        static int get() { return 1; }
    }

    static int add(int a, int b) { return a + b; }
    static int divide(int a, int b) { return a / b; }
    static boolean less(int a, int b) { return a < b; }
    static String mixed(byte b, long j, float f, Object o, double d, char c, boolean z) { return "" + b + j + f + o + d + c + z; }

    static MethodHandle find(String name, Class<?> result) throws ReflectiveOperationException {
        return lookup().findStatic(MethodHandleCalls.class, name, methodType(result, int.class, int.class));
    }

    public static void main(String[] args) throws Throwable {
        Lookup lookup = lookup();
        MethodHandle add = find("add", int.class), divide = find("divide", int.class), less = find("less", boolean.class);
        MethodHandle make = lookup.findConstructor(Child.class, methodType(void.class, double.class));
        MethodHandle name = lookup.findVirtual(Parent.class, "name", methodType(String.class));
        MethodHandle special = Child.inside().findSpecial(Parent.class, "name", methodType(String.class), Child.class);
        MethodHandle secret = Child.inside().findVirtual(Child.class, "secret", methodType(int.class));
        MethodHandle size = lookup.findVirtual(Collection.class, "size", methodType(int.class));
        MethodHandle asList = lookup.findStatic(Arrays.class, "asList", methodType(List.class, Object[].class));
        MethodHandle mixed = lookup.unreflect(MethodHandleCalls.class.getDeclaredMethod("mixed", byte.class, long.class,
                float.class, Object.class, double.class, char.class, boolean.class));
        MethodHandle lazy = lookup.findStatic(Lazy.class, "get", methodType(int.class));
        show("found", add, lookup.revealDirect(name), lookup.lookupClass());
        show("first call", (int) lazy.invokeExact(), (int) lazy.invokeExact());
        failsWith("no method", () -> find("absent", int.class));
        failsWith("no field", () -> lookup.findGetter(Child.class, "weight", int.class));
        failsWith("no access", () -> publicLookup().findVirtual(Child.class, "secret", methodType(int.class)));
        failsWith("not static", () -> lookup.findStatic(Parent.class, "name", methodType(String.class)));
        repeat(() -> {
            Child child = (Child) make.invokeExact(2.5);
            show("direct", (int) add.invokeExact(1, 2), (String) name.invokeExact((Parent) child), (String) special.invokeExact(child),
                    (int) secret.invokeExact(child), (int) size.invoke(List.of(1, 2)),
                    (String) mixed.invokeExact((byte) -1, 1L << 40, 0.5f, (Object) null, 2.5, 'c', true));
            lookup.findSetter(Child.class, "weight", double.class).invoke(child, 4);
            lookup.findStaticSetter(Child.class, "total", long.class).invokeExact(-1L);
            show("fields", lookup.findGetter(Child.class, "weight", double.class).invoke(child),
                    lookup.findStaticGetter(Child.class, "total", long.class).invoke());
            show("converted", (double) add.invoke((short) 1, Integer.valueOf(2)), add.invokeWithArguments(3, 'a'), asList.invoke(1, "b"));
            attempt("inexact", () -> (long) add.invokeExact(1, 2));
            attempt("inconvertible", () -> add.invoke(1L, 2));
            failsWith("bad cast", () -> name.invoke((Object) "text"));
            failsWith("null receiver", () -> name.invoke((Parent) null));
            attempt("target throws", () -> divide.invoke(1, 0));
            MethodHandle increment = insertArguments(add, 0, 1);
            show("arguments", increment.invoke(4), name.bindTo(child).invoke(), permuteArguments(divide, divide.type(), 1, 0).invoke(2, 8),
                    filterArguments(divide, 1, increment).invoke(9, 2), foldArguments(add, increment).invoke(5),
                    add.asSpreader(int[].class, 2).invoke(new int[] {3, 4}), exactInvoker(add.type()).invoke(add, 5, 6));
            MethodHandle fallback = dropArguments(constant(int.class, -1), 0, ArithmeticException.class);
            show("control", guardWithTest(less, add, divide).invoke(2, 8), guardWithTest(less, add, divide).invoke(8, 2),
                    catchException(divide, ArithmeticException.class, fallback).invoke(1, 0),
                    countedLoop(constant(int.class, 10), constant(int.class, 0), add).invoke());
        });

        MutableCallSite site = new MutableCallSite(add);
        SwitchPoint point = new SwitchPoint();
        MethodHandle dynamic = point.guardWithTest(site.dynamicInvoker(), dropArguments(constant(int.class, 1), 0, int.class, int.class));
        int sum = 0;
        for (int i = 0; i < 3000; i++) {
            if (i == 1000) site.setTarget(divide);
            if (i == 2000) SwitchPoint.invalidateAll(new SwitchPoint[] {point});
            sum += (int) dynamic.invokeExact(i, 3);
        }
        show("relinked", sum);
        CallSite factory = LambdaMetafactory.metafactory(lookup, "applyAsInt", methodType(IntUnaryOperator.class, int.class),
                methodType(int.class, int.class), add, methodType(int.class, int.class));
        show("metafactory", ((IntUnaryOperator) factory.getTarget().invokeExact(40)).applyAsInt(2));
    }
}
