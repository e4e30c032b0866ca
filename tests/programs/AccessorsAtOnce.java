// options: -Dsun.reflect.noInflation=true

import static support.Report.*;

/** With this option, an accessor is itself made through a generated accessor. */
public class AccessorsAtOnce {
    public static void main(String[] args) throws Exception {
        show("method", String.class.getMethod("length").invoke("four"));
        show("constructor", StringBuilder.class.getConstructor(String.class).newInstance("made"));
    }
}
