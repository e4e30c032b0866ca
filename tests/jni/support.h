/* Reporting through Natives.log, and the list of primitive types. */
#include <jni.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define NATIVE(result, name, ...) JNIEXPORT result Java_Natives_##name(JNIEnv *env, jclass natives, ##__VA_ARGS__)

/* The name in JNI's functions, the C type, the descriptor, the member of jvalue, a field, and a telling value. */
#define PRIMITIVES(X) \
    X(Boolean, jboolean, "Z", z, "aBoolean", JNI_TRUE) \
    X(Byte, jbyte, "B", b, "aByte", -100) \
    X(Char, jchar, "C", c, "aChar", 0xfff0) \
    X(Short, jshort, "S", s, "aShort", -30000) \
    X(Int, jint, "I", i, "anInt", -2000000000) \
    X(Long, jlong, "J", j, "aLong", -9000000000000000000L) \
    X(Float, jfloat, "F", f, "aFloat", -1.25f) \
    X(Double, jdouble, "D", d, "aDouble", 1e15 + 0.5)

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"

extern JavaVM *java_vm;

void show(JNIEnv *env, jobject object);
void say(JNIEnv *env, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Clears the pending exception, and shows it or only its class. */
void show_exception(JNIEnv *env);
void show_exception_class(JNIEnv *env);
void collect(JNIEnv *env);
