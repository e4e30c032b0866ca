// gc-stress: 5000
// forms: class

import static support.Report.*;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Constants that javac never writes: dynamic ones, method types and method handles, in a class made here. */
public class DynamicConstants {
    static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;"
            + "[Ljava/lang/Object;)Ljava/lang/Object;";
    static final String OBJECT = "Ljava/lang/Object;";

    static Object make(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        show("making", name, type, arguments);
        return switch (name) {
            case "wide" -> -5L;
            case "letter" -> 'x';
            case "nothing" -> null;
            case "broken" -> throw new IllegalStateException("no constant");
            default -> new ArrayList<>(Arrays.asList(arguments));
        };
    }

    /** The bytes of one counted table of a class file. */
    static class Table {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        final DataOutputStream out = new DataOutputStream(bytes);
        int count;

        int add(int... shorts) throws IOException {
            for (int value : shorts) out.writeShort(value);
            return count++;
        }

        int tagged(int tag, int... shorts) throws IOException {
            out.write(tag);
            return add(shorts);
        }

        void append(Table table) throws IOException {
            add(table.count);
            table.bytes.writeTo(out);
        }
    }

    static final Table pool = new Table(), methods = new Table(), bootstraps = new Table();
    static final List<String> names = new ArrayList<>();

    static int utf8(String text) throws IOException {
        pool.out.write(1);
        pool.out.writeUTF(text);
        return pool.add();
    }

    static int type(String name) throws IOException { return pool.tagged(7, utf8(name)); }

    static int handle(String name) throws IOException {
        int method = pool.tagged(10, type("DynamicConstants"), pool.tagged(12, utf8(name), utf8(BOOTSTRAP)));
        pool.out.write(15);
        return pool.tagged(6, method);
    }

    static int dynamic(String name, String descriptor, int... arguments) throws IOException {
        int index = bootstraps.add(handle("make"), arguments.length);
        for (int argument : arguments) bootstraps.out.writeShort(argument);
        return pool.tagged(17, index, pool.tagged(12, utf8(name), utf8(descriptor)));
    }

    /** Adds a static method that returns the constant. */
    static void getter(String name, String descriptor, int constant) throws IOException {
        methods.add(9, utf8(name), utf8("()" + descriptor), 1, utf8("Code"), 0, 16, 2, 0, 0, 4);
        methods.out.write(descriptor.equals("J") ? 0x14 : 0x13);
        methods.out.writeShort(constant);
        methods.out.write(descriptor.equals("J") ? 0xad : descriptor.equals("C") ? 0xac : 0xb0);
        methods.out.writeInt(0);
        names.add(name);
    }

    public static void main(String[] args) throws Throwable {
        pool.count = 1;
        int wide = dynamic("wide", "J"), letter = dynamic("letter", "C"), broken = dynamic("broken", OBJECT);
        int signature = pool.tagged(16, utf8("(I[J)Ljava/lang/String;")), handle = handle("make");
        int list = dynamic("list", OBJECT, wide, letter, pool.tagged(3, 0, 7), type("[I"), signature, dynamic("nothing", OBJECT));
        getter("list", OBJECT, list);
        getter("sameList", OBJECT, list);
        getter("wide", "J", wide);
        getter("letter", "C", letter);
        getter("signature", OBJECT, signature);
        getter("handle", OBJECT, handle);
        getter("sameHandle", OBJECT, handle);
        getter("broken", OBJECT, broken);
        getter("stillBroken", OBJECT, broken);
        getter("mistyped", "C", dynamic("wide", "C"));
        getter("noMethod", OBJECT, handle("absent"));
        getter("noClass", OBJECT, pool.tagged(16, utf8("(LAbsent;)V")));

        int self = type("Made"), parent = type("java/lang/Object"), attribute = utf8("BootstrapMethods");
        Table file = new Table();
        file.add(0xcafe, 0xbabe, 0, 61);
        file.append(pool);
        file.add(0x21, self, parent, 0, 0);
        file.append(methods);
        file.add(1, attribute, 0, 2 + bootstraps.bytes.size());
        file.append(bootstraps);
        Class<?> made = MethodHandles.lookup().defineClass(file.bytes.toByteArray());

        for (String name : names) {
            Throwable thrown = thrownBy(() -> show(name, made.getMethod(name).invoke(null)));
            if (thrown != null) show(name, thrown.getCause());
        }
        for (String name : List.of("List", "Handle")) {
            show("one " + name, made.getMethod(name.toLowerCase()).invoke(null) == made.getMethod("same" + name).invoke(null));
        }
    }
}
