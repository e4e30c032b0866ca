/* Arrays, strings and direct buffers. */
#include <string.h>

#include "support.h"

NATIVE(void, arrays) {
#define ARRAYS(Type, type, letter, member, name, value) { \
        type##Array array = JNI(New##Type##Array, 4); \
        type buffer[2] = {value, 1}; \
        JNI(Set##Type##ArrayRegion, array, 2, 2, buffer); \
        type *elements = JNI(Get##Type##ArrayElements, array, NULL); \
        elements[0] = elements[2]; \
        JNI(Release##Type##ArrayElements, array, elements, JNI_COMMIT); \
        elements[1] = 1; \
        JNI(Release##Type##ArrayElements, array, elements, JNI_ABORT); \
        elements = JNI(Get##Type##ArrayElements, array, NULL); \
        elements[2] = 0; \
        JNI(Release##Type##ArrayElements, array, elements, 0); \
        JNI(Get##Type##ArrayRegion, array, 0, 2, buffer); \
        say(env, #Type " %.2f %.2f %.2f", (double)buffer[0], (double)buffer[1], (double)JNI(GetArrayLength, array)); \
        show(env, array); \
    }
    PRIMITIVES(ARRAYS)

    jint buffer[4];
    jintArray ints = JNI(NewIntArray, 3);
    JNI(GetIntArrayRegion, ints, 3, 0, NULL);
    JNI(GetIntArrayRegion, ints, 2, 2, buffer);
    show_exception(env);
    JNI(SetIntArrayRegion, ints, 1, -1, buffer);
    show_exception(env);
    JNI(SetIntArrayRegion, ints, 0x7fffffff, 2, buffer);
    show_exception(env);
    JNI(NewLongArray, -1);
    show_exception(env);

    jobjectArray strings = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "first"));
    JNI(SetObjectArrayElement, strings, 1, JNI(NewStringUTF, "second"));
    JNI(SetObjectArrayElement, strings, 2, NULL);
    show(env, strings);
    show(env, JNI(GetObjectArrayElement, strings, 1));
    JNI(GetObjectArrayElement, strings, 3);
    show_exception(env);
    JNI(SetObjectArrayElement, strings, 1, ints);
    show_exception(env);
    JNI(SetObjectArrayElement, JNI(NewObjectArray, 1, JNI(GetObjectClass, ints), NULL), 0, strings);
    show_exception(env);
}

NATIVE(jint, sumCritically, jintArray array, jint rounds) {
    jsize length = JNI(GetArrayLength, array);
    jint sum = 0;
    volatile jint *outer = JNI(GetPrimitiveArrayCritical, array, NULL);
    JNI(ReleasePrimitiveArrayCritical, array, JNI(GetPrimitiveArrayCritical, array, NULL), 0);
    for (int i = 0; i < rounds * length; i++) outer[i % length]++;
    for (int i = 0; i < length; i++) sum += outer[i];
    JNI(ReleasePrimitiveArrayCritical, array, (void *)outer, 0);
    return sum;
}

static void show_units(JNIEnv *env, jstring string) {
    jsize length = JNI(GetStringLength, string);
    jint units[16];
    const jchar *chars = JNI(GetStringCritical, string, NULL);
    for (int i = 0; i < length; i++) units[i] = chars[i];
    JNI(ReleaseStringCritical, string, chars);
    jintArray array = JNI(NewIntArray, length);
    JNI(SetIntArrayRegion, array, 0, length, units);
    show(env, array);
}

NATIVE(void, strings, jstring text) {
    jboolean is_copy = JNI_FALSE;
    const char *utf = JNI(GetStringUTFChars, text, &is_copy);
    say(env, "lengths %d %d %zu, copy %d", JNI(GetStringLength, text), JNI(GetStringUTFLength, text), strlen(utf), is_copy);
    show_units(env, JNI(NewStringUTF, utf));
    JNI(ReleaseStringUTFChars, text, utf);
    const jchar *chars = JNI(GetStringChars, text, NULL);
    show_units(env, JNI(NewString, chars, 3));
    JNI(ReleaseStringChars, text, chars);
    show_units(env, JNI(NewString, NULL, 0));
    show(env, JNI(NewStringUTF, NULL));

    jchar units[2];
    char bytes[16];
    memset(bytes, 'x', sizeof bytes);
    JNI(GetStringRegion, text, 2, 2, units);
    JNI(GetStringUTFRegion, text, 2, 2, bytes);
    say(env, "regions %x %x %s", units[0], units[1], bytes);
    JNI(GetStringRegion, text, 6, 2, units);
    show_exception_class(env);
    JNI(GetStringUTFRegion, text, -1, 1, bytes);
    show_exception_class(env);
}

NATIVE(void, buffers, jobject direct, jobject on_heap) {
    char *address = JNI(GetDirectBufferAddress, direct);
    address[4] = 77;
    jobject view = JNI(NewDirectByteBuffer, address + 1, 3);
    show(env, view);
    say(env, "buffers %ld %d %ld %d", JNI(GetDirectBufferCapacity, direct), JNI(GetDirectBufferAddress, view) == address + 1,
        JNI(GetDirectBufferCapacity, on_heap), JNI(GetDirectBufferAddress, on_heap) == NULL);
}
