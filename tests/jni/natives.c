/* Loading, binding, the calling convention, references and threads. */
#include <jvmti.h>
#include <pthread.h>
#include <stdio.h>

#include "support.h"

JavaVM *java_vm;
static jclass natives_class;
static jmethodID log_method;

void show(JNIEnv *env, jobject object) { JNI(CallStaticVoidMethod, natives_class, log_method, object); }

void say(JNIEnv *env, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    show(env, JNI(NewStringUTF, text));
}

static jthrowable take_exception(JNIEnv *env) {
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return exception;
}

void show_exception(JNIEnv *env) { show(env, take_exception(env)); }

void show_exception_class(JNIEnv *env) { show(env, JNI(GetObjectClass, take_exception(env))); }

void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

static jboolean holds_lock(JNIEnv *env, jobject lock) {
    jclass thread = JNI(FindClass, "java/lang/Thread");
    return JNI(CallStaticBooleanMethod, thread, JNI(GetStaticMethodID, thread, "holdsLock", "(" OBJECT ")Z"), lock);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env, *unused;
    JavaVM *same;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    java_vm = vm;
    natives_class = JNI(NewGlobalRef, JNI(FindClass, "Natives"));
    log_method = JNI(GetStaticMethodID, natives_class, "log", "(" OBJECT ")V");
    JNI(GetJavaVM, &same);
    say(env, "version %x %d %d", JNI(GetVersion), same == vm, (*vm)->GetEnv(vm, (void **)&unused, 0x10003));
    return JNI_VERSION_1_8;
}

static jint answer(JNIEnv *env, jclass natives) { return 42; }

NATIVE(jint, register, jstring name, jstring descriptor) {
    JNINativeMethod method = {
        (char *)JNI(GetStringUTFChars, name, NULL), (char *)JNI(GetStringUTFChars, descriptor, NULL), answer};
    jint status = JNI(RegisterNatives, natives, &method, 1);
    JNI(ReleaseStringUTFChars, name, method.name);
    JNI(ReleaseStringUTFChars, descriptor, method.signature);
    return status;
}

NATIVE(void, unregister) { JNI(UnregisterNatives, natives); }
NATIVE(jfloat, half__F, jfloat value) { return value / 2; }
NATIVE(jdouble, half__D, jdouble value) { return value / 2; }
NATIVE(jint, odd_1name_00024___3Ljava_lang_String_2, jobjectArray array) { return JNI(GetArrayLength, array); }

/* These leave the upper bits of the result dirty, as the ABI allows. */
#define DIRTY(Type) NATIVE(jlong, dirty##Type, jlong bits) { return bits; }
DIRTY(Boolean) DIRTY(Byte) DIRTY(Char) DIRTY(Short) DIRTY(Int)

NATIVE(jstring, spill, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jobject o, jfloat f1, jdouble d2,
       jfloat f3, jdouble d4, jfloat f5, jdouble d6, jfloat f7, jdouble d8, jfloat f9, jdouble d10, jbyte last) {
    jmethodID join = JNI(GetStaticMethodID, natives, "join", "(ZBCSIJ" OBJECT "FDFDFDFDFDB)" STRING);
    collect(env);
    return JNI(CallStaticObjectMethod, natives, join, z, b, c, s, i, j, o, f1, d2, f3, d4, f5, d6, f7, d8, f9, d10, last);
}

NATIVE(jboolean, lockedClass) { return holds_lock(env, natives); }

JNIEXPORT void Java_Natives_lockedThenThrows(JNIEnv *env, jobject self) {
    const char *message = holds_lock(env, self) ? "locked" : "not locked";
    JNI(DeleteLocalRef, self);
    JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), message);
}

NATIVE(jint, descend, jint depth) {
    return JNI(CallStaticIntMethod, natives, JNI(GetStaticMethodID, natives, "ascend", "(I)I"), depth);
}

NATIVE(void, monitors, jobject lock) {
    jint entered = JNI(MonitorEnter, lock);
    jboolean held = holds_lock(env, lock);
    collect(env);
    jint left = JNI(MonitorExit, lock);
    say(env, "monitor %d %d %d %d", entered, held, left, holds_lock(env, lock));
    left = JNI(MonitorExit, lock);
    show_exception_class(env);
    say(env, "%d", left);
}

NATIVE(void, references, jobject object) {
    jobject global = JNI(NewGlobalRef, object), weak = JNI(NewWeakGlobalRef, object), local = JNI(NewLocalRef, weak);
    say(env, "types %d %d %d %d", JNI(GetObjectRefType, local), JNI(GetObjectRefType, global),
        JNI(GetObjectRefType, weak), JNI(GetObjectRefType, NULL));
    say(env, "nulls %d", !JNI(NewGlobalRef, NULL) && !JNI(NewWeakGlobalRef, NULL) && !JNI(NewLocalRef, NULL));
    JNI(DeleteLocalRef, JNI(GetObjectClass, object));
    JNI(DeleteLocalRef, NULL);
    JNI(DeleteLocalRef, natives);
    JNI(DeleteLocalRef, object);
    collect(env);
    say(env, "same %d %d %d", JNI(IsSameObject, global, weak), JNI(IsSameObject, local, NULL), JNI(IsSameObject, NULL, NULL));

    say(env, "capacity %d %d", JNI(EnsureLocalCapacity, 100), JNI(EnsureLocalCapacity, -1));
    JNI(DeleteLocalRef, JNI(NewLocalRef, global));
    JNI(PushLocalFrame, 4);
    JNI(DeleteLocalRef, JNI(NewStringUTF, "deleted"));
    JNI(PushLocalFrame, 4);
    jobject survivor = JNI(PopLocalFrame, JNI(PopLocalFrame, JNI(NewStringUTF, "survivor")));
    jobject later = JNI(NewStringUTF, "later");
    collect(env);
    show(env, survivor);
    show(env, later);

    /* More references in all than a thread can hold at once, and never deleted in the order of a stack. */
    for (int i = 0; i < 17000000; i++) {
        jobject next = JNI(NewLocalRef, local);
        JNI(DeleteLocalRef, local);
        local = next;
    }
    show(env, local);
    JNI(DeleteGlobalRef, global);
    JNI(DeleteWeakGlobalRef, weak);
}

static jweak watched;

NATIVE(void, hoard, jobject object) {
    JNI(CallStaticVoidMethod, natives, JNI(GetStaticMethodID, natives, "fresh", "()" OBJECT));
    collect(env);
    say(env, "a dropped result is gone %d", JNI(IsSameObject, watched, NULL));
    while (JNI(NewLocalRef, object)) {}
    if (!(*env)->ExceptionOccurred(env)) (*env)->ExceptionClear(env);
}

NATIVE(void, watch, jobject object) { watched = JNI(NewWeakGlobalRef, object); }
NATIVE(jobject, watched) { return watched; }

static JNIEnv *attach(jobject group) {
    JNIEnv *env;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, group ? "daemon" : "plain", group};
    jint before = (*java_vm)->GetEnv(java_vm, (void **)&env, JNI_VERSION_1_8);
    (group ? (*java_vm)->AttachCurrentThreadAsDaemon : (*java_vm)->AttachCurrentThread)(java_vm, (void **)&env, &arguments);
    say(env, "before attaching %d", before);
    jclass natives = JNI(FindClass, "Natives");
    collect(env);
    JNI(CallStaticVoidMethod, natives, JNI(GetStaticMethodID, natives, "logThread", "()V"));
    return env;
}

static void detach(void *unused) { (*java_vm)->DetachCurrentThread(java_vm); }

/* Attaches twice, and leaves the second detaching to a destructor, as many libraries do. Each releases a monitor. */
static void *visit(void *group) {
    pthread_key_t key;
    JNIEnv *env = attach(NULL);
    for (int entry = 0; entry < 3; entry++) JNI(MonitorEnter, group);
    JNI(MonitorExit, group);
    collect(env);
    detach(NULL);
    pthread_key_create(&key, detach);
    pthread_setspecific(key, env = attach(group));
    say(env, "unlocking after detaching %d", JNI(MonitorExit, group));
    show_exception_class(env);
    JNI(MonitorEnter, group);
    return NULL;
}

static _Atomic jboolean is_holding;

NATIVE(void, holdCritically, jarray array) {
    void *elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (is_holding = JNI_TRUE; is_holding;) sched_yield();
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}

NATIVE(jboolean, isHolding) { return is_holding; }
NATIVE(void, letGo) { is_holding = JNI_FALSE; }

NATIVE(void, asHotSpotAllows, jclass lazy) {
    JNI(NewObjectArray, 1, lazy, NULL);
    say(env, "made an array");
    jvmtiEnv *jvmti;
    jvmtiPhase phase = 0;
    char *signature = "";
    jint status = (*java_vm)->GetEnv(java_vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->GetPhase(jvmti, &phase);
    (*jvmti)->GetClassSignature(jvmti, lazy, &signature, NULL);
    say(env, "JVMTI without an agent %d %d %s", status, phase, signature);
}

NATIVE(void, threads, jobject group) {
    pthread_t thread;
    JNIEnv *same;
    pthread_create(&thread, NULL, visit, JNI(NewGlobalRef, group));
    pthread_join(thread, NULL);
    jint entered = JNI(MonitorEnter, group);
    say(env, "locking what it left %d %d", entered, JNI(MonitorExit, group));
    jint status = (*java_vm)->AttachCurrentThread(java_vm, (void **)&same, NULL);
    say(env, "again %d %d, detaching under Java %d", status, same == env, (*java_vm)->DetachCurrentThread(java_vm));
}
