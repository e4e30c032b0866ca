@Tagged.Tag(kind = Tagged.Kind.class)
public class Tagged {
    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
    @interface Tag {
        Class<?> kind();
    }

    static class Kind {}
}
