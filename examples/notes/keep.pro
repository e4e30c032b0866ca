-keepattributes SourceFile,LineNumberTable
-keep class notes.MainKt { public static void main(java.lang.String[]); }

# The app finds its formats by name.
-keep class notes.*Format { <init>(); }

-dontwarn
