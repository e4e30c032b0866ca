-keepattributes SourceFile,LineNumberTable
-renamesourcefileattribute SourceFile
-keep class shop.Main { public static void main(java.lang.String[]); }
-keep class shop.Secrets { java.lang.String reveal(byte[]); }

# What the tests use may be renamed, but must stay as it is otherwise.
-keep,allowobfuscation class shop.Cart { <init>(); int count; void add(int); int total(shop.Coupon); }
-keep,allowobfuscation class shop.Coupon, shop.HalfOff, shop.BadPrice { *; }
