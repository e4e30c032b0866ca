/* A program that starts a VM through JNI. Its first argument says what to try, and the others are the VM's options. */
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* It would be overwritten by a library that took the program's thread-local storage for its own. */
static __thread char own[4096];
static JavaVM *vm;

static int count_vms(void) {
    JavaVM *found = NULL;
    jsize count = -1;
    JNI_GetCreatedJavaVMs(&found, 1, &count);
    return count == 1 && found != vm ? -1 : count;
}

static void call(JNIEnv *env, const char *name) {
    jclass guest = (*env)->FindClass(env, "Guest");
    if (guest) (*env)->CallStaticVoidMethod(env, guest, (*env)->GetStaticMethodID(env, guest, name, "()V"));
    if ((*env)->ExceptionCheck(env)) (*env)->ExceptionDescribe(env);
}

static void *visit(void *name) {
    JNIEnv *env;
    if ((*vm)->AttachCurrentThread(vm, (void **) &env, NULL) != JNI_OK) return NULL;
    call(env, name);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

static void *destroy(void *unused) {
    printf("destroyed: %d\n", (*vm)->DestroyJavaVM(vm));
    return unused;
}

static void in_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, argument);
    pthread_join(thread, NULL);
}

static void JNICALL before_exit(jint status) {
    printf("exit hook: %d\n", status);
}

int main(int count, char **words) {
    const char *task = words[1];
    JavaVMOption options[16] = {{"exit", before_exit}};
    for (int i = 2; i < count; i++) options[i - 1].optionString = words[i];
    JavaVMInitArgs arguments = {JNI_VERSION_10, count - 1, options, strcmp(task, "lenient") == 0};
    JavaVMInitArgs defaults = {JNI_VERSION_1_8};
    JNIEnv *env;

    setvbuf(stdout, NULL, _IONBF, 0);
    memset(own, 7, sizeof own);
    /* Its own heap then covers the addresses that the VM would take first. */
    if (strcmp(task, "crowded") == 0) brk((void *) 0x50000000);
    printf("defaults: %d, VMs: %d\n", JNI_GetDefaultJavaVMInitArgs(&defaults), count_vms());
    int status = JNI_CreateJavaVM(&vm, (void **) &env, &arguments);
    printf("created: %s, VMs: %d\n", status == JNI_OK ? "yes" : "no", count_vms());
    if (status != JNI_OK) return 1;

    JavaVM *second;
    JNIEnv *second_env;
    printf("again: %d\n", JNI_CreateJavaVM(&second, (void **) &second_env, &arguments));
    call(env, strcmp(task, "exit") == 0 ? "exit" : strcmp(task, "describe") == 0 ? "describe" : "work");
    in_thread(visit, "work");
    call(env, "linger");
    if (strcmp(task, "elsewhere") == 0) {
        (*vm)->DetachCurrentThread(vm);
        in_thread(destroy, NULL);
    } else {
        destroy(NULL);
    }
    size_t kept = 0;
    while (kept < sizeof own && own[kept] == 7) kept++;
    printf("VMs: %d, own bytes: %zu\n", count_vms(), kept);
    return 0;
}
