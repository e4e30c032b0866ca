/* Classes, fields, methods and exceptions. */
#include "support.h"

NATIVE(void, fields, jobject object) {
    jclass class = JNI(GetObjectClass, object);
    jfieldID own, shared;
#define FIELDS(Type, type, letter, member, name, value) \
    own = JNI(GetFieldID, class, name, letter); \
    shared = JNI(GetStaticFieldID, class, "s" #Type, letter); \
    JNI(Set##Type##Field, object, own, value); \
    JNI(SetStatic##Type##Field, class, shared, value); \
    say(env, #Type " %.2f %.2f", (double)JNI(Get##Type##Field, object, own), \
        (double)JNI(GetStatic##Type##Field, class, shared));
    PRIMITIVES(FIELDS)

    own = JNI(GetFieldID, class, "anObject", OBJECT);
    shared = JNI(GetStaticFieldID, class, "sObject", OBJECT);
    collect(env);
    JNI(PushLocalFrame, 2);
    JNI(SetObjectField, object, own, JNI(NewStringUTF, "young"));
    JNI(SetStaticObjectField, class, shared, JNI(NewStringUTF, "young and static"));
    JNI(PopLocalFrame, NULL);
    for (int i = 0; i < 200; i++) JNI(DeleteLocalRef, JNI(NewIntArray, 1));
    show(env, JNI(GetObjectField, object, own));
    show(env, JNI(GetStaticObjectField, class, shared));

    JNI(GetFieldID, class, "sInt", "I");
    show_exception(env);
    JNI(GetStaticFieldID, class, "anInt", "I");
    show_exception(env);
}

/* Makes the same call through each of the three `V` functions. */
#define WITH_LISTS(Type, type, ...) \
    static void with_lists_##Type(JNIEnv *env, type *results, jobject object, jclass base, jmethodID own, \
                                  jmethodID shared, ...) { \
        va_list list; \
        va_start(list, shared); \
        results[0] = JNI(Call##Type##MethodV, object, own, list); \
        va_end(list); \
        va_start(list, shared); \
        results[1] = JNI(CallNonvirtual##Type##MethodV, object, base, own, list); \
        va_end(list); \
        va_start(list, shared); \
        results[2] = JNI(CallStatic##Type##MethodV, base, shared, list); \
        va_end(list); \
    }
PRIMITIVES(WITH_LISTS)
WITH_LISTS(Object, jobject)

#define CALL_NINE_WAYS(Type, type, letter, member, value) \
    type results[9]; \
    jmethodID own = JNI(GetMethodID, base, "own", "(" letter ")" letter); \
    jmethodID shared = JNI(GetStaticMethodID, base, "shared", "(" letter ")" letter); \
    jvalue argument = {.j = -1}; \
    argument.member = value; \
    with_lists_##Type(env, results, object, base, own, shared, argument.member); \
    results[3] = JNI(Call##Type##Method, object, own, argument.member); \
    results[4] = JNI(CallNonvirtual##Type##Method, object, base, own, argument.member); \
    results[5] = JNI(CallStatic##Type##Method, base, shared, argument.member); \
    results[6] = JNI(Call##Type##MethodA, object, own, &argument); \
    results[7] = JNI(CallNonvirtual##Type##MethodA, object, base, own, &argument); \
    results[8] = JNI(CallStatic##Type##MethodA, base, shared, &argument);

static jobject new_with_list(JNIEnv *env, jclass class, jmethodID constructor, ...) {
    va_list list;
    va_start(list, constructor);
    jobject object = JNI(NewObjectV, class, constructor, list);
    va_end(list);
    return object;
}

NATIVE(void, calls, jobject object) {
    jclass base = JNI(FindClass, "Natives$Base"), named = JNI(FindClass, "Natives$Named");
#define CALLS(Type, type, letter, member, name, value) { \
        CALL_NINE_WAYS(Type, type, letter, member, value) \
        type##Array array = JNI(New##Type##Array, 9); \
        JNI(Set##Type##ArrayRegion, array, 0, 9, results); \
        show(env, array); \
    }
    PRIMITIVES(CALLS)
    CALL_NINE_WAYS(Object, jobject, OBJECT, l, JNI(NewStringUTF, "text"))
    for (int i = 0; i < 9; i++) show(env, results[i]);

    show(env, JNI(CallObjectMethod, object, JNI(GetMethodID, named, "name", "()" STRING)));
    show(env, JNI(CallObjectMethod, object, JNI(GetMethodID, JNI(GetObjectClass, object), "name", "()" STRING)));
    JNI(CallVoidMethodA, NULL, own, &argument);
    show_exception_class(env);
    JNI(GetMethodID, base, "shared", "(I)I");
    show_exception(env);
    JNI(GetStaticMethodID, base, "own", "(I)I");
    show_exception(env);

    jmethodID constructor = JNI(GetMethodID, base, "<init>", "(IF" STRING ")V");
    jfieldID made = JNI(GetFieldID, base, "anObject", OBJECT);
    jvalue arguments[] = {{.i = 3}, {.f = 3.5f}, {.l = argument.l}};
    show(env, JNI(GetObjectField, JNI(NewObject, base, constructor, 1, 1.5f, argument.l), made));
    show(env, JNI(GetObjectField, new_with_list(env, base, constructor, 2, 2.5f, NULL), made));
    show(env, JNI(GetObjectField, JNI(NewObjectA, base, constructor, arguments), made));
    jobject bare = JNI(AllocObject, base);
    show(env, JNI(GetObjectField, bare, made));
    JNI(CallNonvirtualVoidMethodA, bare, base, constructor, arguments);
    show(env, JNI(GetObjectField, bare, made));
    JNI(AllocObject, named);
    show_exception(env);
}

NATIVE(void, classes) {
    jclass base = JNI(FindClass, "Natives$Base"), derived = JNI(FindClass, "Natives$Derived");
    jclass named = JNI(FindClass, "Natives$Named"), array = JNI(FindClass, "[[LNatives$Base;");
    show(env, JNI(FindClass, "Natives$Lazy"));
    show(env, JNI(GetSuperclass, derived));
    show(env, JNI(GetSuperclass, named));
    show(env, JNI(GetSuperclass, array));
    say(env, "assignable %d %d %d", JNI(IsAssignableFrom, derived, named), JNI(IsAssignableFrom, base, derived),
        JNI(IsAssignableFrom, array, array));
    jobject object = JNI(AllocObject, derived);
    say(env, "instance %d %d %d", JNI(IsInstanceOf, object, named), JNI(IsInstanceOf, object, array),
        JNI(IsInstanceOf, NULL, base));
    show(env, JNI(GetModule, JNI(FindClass, STRING)));
    JNI(FindClass, "no/Such");
    show_exception(env);
    JNI(FindClass, "java.lang.String");
    show_exception(env);
}

NATIVE(jclass, define, jobject loader, jbyteArray file) {
    jbyte *bytes = JNI(GetByteArrayElements, file, NULL);
    JNI(DefineClass, "Defined", loader, bytes, 20);
    show_exception_class(env);
    JNI(DefineClass, "Other", loader, bytes, JNI(GetArrayLength, file));
    show_exception_class(env);
    jclass class = JNI(DefineClass, NULL, loader, bytes, JNI(GetArrayLength, file));
    JNI(ReleaseByteArrayElements, file, bytes, JNI_ABORT);
    return class;
}

NATIVE(void, reflection, jobject method, jobject field, jobject object) {
    jclass base = JNI(FindClass, "Natives$Base");
    jmethodID method_id = JNI(FromReflectedMethod, method);
    jfieldID field_id = JNI(FromReflectedField, field);
    JNI(SetIntField, object, field_id, JNI(CallIntMethod, object, method_id, 6));
    say(env, "reflected %d", JNI(GetIntField, object, JNI(GetFieldID, base, "anInt", "I")));
    show(env, JNI(ToReflectedMethod, base, method_id, JNI_FALSE));
    show(env, JNI(ToReflectedMethod, base, JNI(GetMethodID, base, "<init>", "()V"), JNI_FALSE));
    show(env, JNI(ToReflectedField, base, field_id, JNI_FALSE));
}

NATIVE(void, exceptions) {
    jclass error = JNI(FindClass, "java/lang/Error");
    jmethodID fail = JNI(GetStaticMethodID, natives, "fail", "()V");
    JNI(CallStaticVoidMethod, natives, fail);
    jboolean pending = JNI(ExceptionCheck);
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    say(env, "pending %d %d %d", pending, JNI(ExceptionCheck), JNI(ExceptionOccurred) != NULL);

    jint status = JNI(Throw, thrown);
    JNI(PushLocalFrame, 1);
    JNI(NewStringUTF, "made while it is pending");
    JNI(PopLocalFrame, NULL);
    show_exception(env);
    status |= JNI(ThrowNew, error, "caf\xc3\xa9");
    show_exception(env);
    status |= JNI(ThrowNew, error, NULL);
    show_exception(env);

    JNI(CallStaticVoidMethod, natives, fail);
    JNI(ExceptionDescribe);
    say(env, "status %d, pending %d", status, JNI(ExceptionCheck));
}
