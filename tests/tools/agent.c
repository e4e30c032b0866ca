/* A JVMTI agent that checks what a VM tells it. With the option "late", it enables no event about code until it replays. */
#include <jvmti.h>
#include <jvmticmlr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define OK(call) CHECK((*jvmti)->call == JVMTI_ERROR_NONE)
#define GIVES(call, error) CHECK((*jvmti)->call == JVMTI_ERROR_##error)
#define FREE(memory) OK(Deallocate(jvmti, (unsigned char *)(memory)))
#define COUNT(event) __atomic_add_fetch(&counts[event], 1, __ATOMIC_SEQ_CST)
#define ROOM 200000

/* The numbers are those in Agent.java. */
enum { HOT, INLINED, REPLAYED_HOT, STUB, UNLOAD, THREAD_START, THREAD_END, PREPARE, GC_START, GC_FINISH, KEPT, EVENTS };

static JavaVM *vm;
static jvmtiEnv *jvmti;
static jrawMonitorID lock;
static int counts[EVENTS], is_late, is_stressed;
static __thread int is_replaying;
static jmethodID kept[ROOM];
static struct { const char *start, *end; } ranges[ROOM];
static int range_count;

static void fail(const char *condition, int line) {
    fprintf(stderr, "agent.c:%d: %s\n", line, condition);
    _exit(1);
}

/* False once the method's class has gone, or the VM has. */
static int is_named(jmethodID method, const char *wanted) {
    char *name;
    jvmtiError error = (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    CHECK(!error || error == JVMTI_ERROR_INVALID_METHODID || error == JVMTI_ERROR_WRONG_PHASE);
    int is_it = !error && strcmp(name, wanted) == 0;
    if (!error) FREE(name);
    return is_it;
}

/* HotSpot gives negative locations for a method's prologue and unwinding. */
static void check_location(jmethodID method, jlocation location) {
    jlocation first, last;
    if (location >= 0 && !(*jvmti)->GetMethodLocation(jvmti, method, &first, &last)) CHECK(first <= location && location <= last);
}

/* A default method has one id, whichever class has inherited it. */
static void check_is_declared(jmethodID method) {
    jclass owner;
    jmethodID *methods;
    jint count;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &owner) || (*jvmti)->GetClassMethods(jvmti, owner, &count, &methods)) return;
    CHECK(count == 1 && methods[0] == method);
    FREE(methods);
}

/* No code takes the place of other code whose unloading has not been announced. */
static void claim(const char *start, const char *end) {
    int is_known = 0;
    for (int i = 0; i < range_count; i++) {
        is_known |= ranges[i].start == start && ranges[i].end == end;
        CHECK((ranges[i].start == start && ranges[i].end == end) || end <= ranges[i].start || ranges[i].end <= start);
    }
    CHECK(range_count < ROOM);
    if (!is_known) ranges[range_count].start = start, ranges[range_count++].end = end;
}

/* What a profiler may do in the callback, after which the code is still the same. */
static void disturb(const char *code, jint size) {
    static __thread int calls;
    JNIEnv *jni;
    char *copy = memcpy(malloc(size), code, size);
    CHECK((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK);
    (*jni)->DeleteLocalRef(jni, (*jni)->NewByteArray(jni, 1000));
    if (++calls % 50 == 0) OK(ForceGarbageCollection(jvmti));
    CHECK(memcmp(copy, code, size) == 0);
    free(copy);
}

static void check_inlining(jmethodID method, const char *code, jint size, const jvmtiCompiledMethodLoadInlineRecord *record) {
    for (int i = 0; i < record->numpcs; i++) {
        const PCStackInfo *stack = &record->pcinfo[i];
        CHECK(code <= (char *)stack->pc && (char *)stack->pc <= code + size);
        CHECK(stack->numstackframes > 0 && stack->methods[stack->numstackframes - 1] == method);
        for (int depth = 0; depth < stack->numstackframes; depth++) check_location(stack->methods[depth], stack->bcis[depth]);
        if (stack->numstackframes > 1 && is_named(stack->methods[0], "leaf") && is_named(stack->methods[1], "hot")) COUNT(INLINED);
    }
}

static void JNICALL on_load(jvmtiEnv *env, jmethodID method, jint size, const void *address, jint length,
                            const jvmtiAddrLocationMap *map, const void *info) {
    const char *code = address;
    if (is_stressed && is_replaying) disturb(code, size);
    for (int i = 0; i < length; i++) {
        CHECK(code <= (char *)map[i].start_address && (char *)map[i].start_address <= code + size);
        CHECK(map[i].location >= 0);
        check_location(method, map[i].location);
    }
    for (const jvmtiCompiledMethodLoadRecordHeader *record = info; record; record = record->next) {
        if (record->kind == JVMTI_CMLR_INLINE_INFO) check_inlining(method, code, size, (const void *)record);
    }
    if (length > 0 && is_named(method, "hot")) {
        check_is_declared(method);
        COUNT(is_replaying ? REPLAYED_HOT : HOT);
    }
    int is_churned = is_named(method, "churn");
    OK(RawMonitorEnter(jvmti, lock));
    if (is_churned && counts[KEPT] < ROOM) kept[COUNT(KEPT) - 1] = method;
    if (is_stressed) claim(code, code + size);
    OK(RawMonitorExit(jvmti, lock));
}

static void JNICALL on_unload(jvmtiEnv *env, jmethodID method, const void *address) {
    OK(RawMonitorEnter(jvmti, lock));
    for (int i = 0; i < range_count; i++) {
        if (ranges[i].start == address) ranges[i] = ranges[--range_count];
    }
    OK(RawMonitorExit(jvmti, lock));
    COUNT(UNLOAD);
}

static void JNICALL on_stub(jvmtiEnv *env, const char *name, const void *address, jint size) {
    CHECK(name && address && size >= 0);
    COUNT(STUB);
}

static void count_worker(jthread thread, int event) {
    jvmtiThreadInfo info;
    if ((*jvmti)->GetThreadInfo(jvmti, thread, &info)) return;
    if (strcmp(info.name, "worker") == 0) COUNT(event);
    FREE(info.name);
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread) { count_worker(thread, THREAD_START); }
static void JNICALL on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) { count_worker(thread, THREAD_END); }
static void JNICALL on_gc_start(jvmtiEnv *env) { COUNT(GC_START); }
static void JNICALL on_gc_finish(jvmtiEnv *env) { CHECK(COUNT(GC_FINISH) == counts[GC_START]); }

static void JNICALL on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class) {
    char *name;
    if ((*jvmti)->GetClassSignature(jvmti, class, &name, NULL)) return;
    if (strcmp(name, "LWatched$Worker;") == 0) COUNT(PREPARE);
    FREE(name);
}

static void say(const char *text) { CHECK(write(1, text, strlen(text)) > 0); }
static void JNICALL on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) { say("VMInit\n"); }

static void JNICALL on_start(jvmtiEnv *env, JNIEnv *jni) { GIVES(ForceGarbageCollection(jvmti), WRONG_PHASE); }

/* It comes on the thread that has called System.exit. */
static void JNICALL on_death(jvmtiEnv *env, JNIEnv *jni) {
    jint depth;
    OK(GetFrameCount(jvmti, NULL, &depth));
    CHECK(depth > 0 || is_stressed);
    say("VMDeath\n");
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *unused) { say("Agent_OnUnload\n"); }

static void enable(jvmtiEvent event) { OK(SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL)); }

static void enable_code_events(void) {
    enable(JVMTI_EVENT_COMPILED_METHOD_UNLOAD);
    enable(JVMTI_EVENT_COMPILED_METHOD_LOAD);
    enable(JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *options, void *reserved) {
    jvmtiPhase phase;
    jthread *threads;
    jint count;
    if (options && strcmp(options, "refuse") == 0) return 3;
    vm = java_vm;
    is_stressed = options && strcmp(options, "stress") == 0;
    is_late = options && strcmp(options, "late") == 0;
    CHECK((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK);
    OK(GetPhase(jvmti, &phase));
    CHECK(phase == JVMTI_PHASE_ONLOAD);
    GIVES(GetPhase(jvmti, NULL), NULL_POINTER);
    GIVES(GetAllThreads(jvmti, &count, &threads), WRONG_PHASE);
    GIVES(GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED), WRONG_PHASE);
    GIVES(SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL), MUST_POSSESS_CAPABILITY);
    GIVES(SetEventNotificationMode(jvmti, JVMTI_ENABLE, 3, NULL), INVALID_EVENT_TYPE);
    OK(CreateRawMonitor(jvmti, "lock", &lock));

    jvmtiCapabilities wanted = {.can_generate_compiled_method_load_events = 1, .can_get_line_numbers = 1,
                                .can_generate_garbage_collection_events = 1, .can_get_source_file_name = 1};
    OK(AddCapabilities(jvmti, &wanted));
    jvmtiEventCallbacks callbacks = {
        .VMStart = on_start, .VMInit = on_init, .VMDeath = on_death, .ThreadStart = on_thread_start, .ThreadEnd = on_thread_end,
        .ClassPrepare = on_prepare, .CompiledMethodLoad = on_load, .CompiledMethodUnload = on_unload,
        .DynamicCodeGenerated = on_stub, .GarbageCollectionStart = on_gc_start, .GarbageCollectionFinish = on_gc_finish};
    OK(SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
    jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END,
                           JVMTI_EVENT_VM_START, JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_GARBAGE_COLLECTION_START,
                           JVMTI_EVENT_GARBAGE_COLLECTION_FINISH};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++) enable(events[i]);
    if (!is_late) enable_code_events();
    return JNI_OK;
}

JNIEXPORT jint JNICALL Java_Agent_count(JNIEnv *jni, jclass class, jint event) {
    return __atomic_load_n(&counts[event], __ATOMIC_SEQ_CST);
}

JNIEXPORT void JNICALL Java_Agent_replay(JNIEnv *jni, jclass class) {
    if (is_late) enable_code_events();
    is_replaying = 1;
    OK(GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD));
    OK(GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED));
    is_replaying = 0;
    if (is_late) OK(SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, NULL));
}

/* How many of the ids of Churned.churn still name a method. None names another. */
JNIEXPORT jint JNICALL Java_Agent_livingIds(JNIEnv *jni, jclass class) {
    jint living = 0, modifiers, count;
    OK(RawMonitorEnter(jvmti, lock));
    count = counts[KEPT];
    OK(RawMonitorExit(jvmti, lock));
    for (int i = 0; i < count; i++) {
        if (is_named(kept[i], "churn")) living++;
        else GIVES(GetMethodModifiers(jvmti, kept[i], &modifiers), INVALID_METHODID);
    }
    return living;
}

static int line_of(jvmtiFrameInfo frame) {
    jvmtiLineNumberEntry *table;
    jint count, line = -1;
    OK(GetLineNumberTable(jvmti, frame.method, &count, &table));
    for (int i = 0; i < count && table[i].start_location <= frame.location; i++) line = table[i].line_number;
    FREE(table);
    return line;
}

JNIEXPORT void JNICALL Java_Agent_printStack(JNIEnv *jni, jclass class) {
    jvmtiFrameInfo frames[8];
    jvmtiLineNumberEntry *table;
    jint depth, count;
    OK(GetStackTrace(jvmti, NULL, 0, 8, frames, &depth));
    OK(GetFrameCount(jvmti, NULL, &count));
    CHECK(count == depth && frames[0].location == -1);
    for (int i = 1; i < depth; i++) {
        char *name, *descriptor, *owner_name, *file, text[200];
        jclass owner;
        OK(GetMethodName(jvmti, frames[i].method, &name, &descriptor, NULL));
        OK(GetMethodDeclaringClass(jvmti, frames[i].method, &owner));
        OK(GetClassSignature(jvmti, owner, &owner_name, NULL));
        OK(GetSourceFileName(jvmti, owner, &file));
        snprintf(text, sizeof text, "%s %s%s %s:%d\n", owner_name, name, descriptor, file, line_of(frames[i]));
        say(text);
    }
    GIVES(GetLineNumberTable(jvmti, frames[0].method, &count, &table), NATIVE_METHOD);
    GIVES(GetMethodDeclaringClass(jvmti, frames[1].method, NULL), NULL_POINTER);
    GIVES(GetMethodName(jvmti, NULL, NULL, NULL, NULL), INVALID_METHODID);
    GIVES(GetClassSignature(jvmti, NULL, NULL, NULL), INVALID_CLASS);
    GIVES(GetStackTrace(jvmti, class, 0, 8, frames, &depth), INVALID_THREAD);
    GIVES(GetStackTrace(jvmti, NULL, 0, -1, frames, &depth), ILLEGAL_ARGUMENT);
    GIVES(GenerateEvents(jvmti, JVMTI_EVENT_VM_INIT), ILLEGAL_ARGUMENT);
    GIVES(SuspendThread(jvmti, NULL), MUST_POSSESS_CAPABILITY);
    GIVES(RawMonitorExit(jvmti, lock), NOT_MONITOR_OWNER);
}

/* Called on the main thread, which has been interrupted. */
JNIEXPORT void JNICALL Java_Agent_checkThread(JNIEnv *jni, jclass class) {
    jvmtiThreadInfo thread;
    jvmtiThreadGroupInfo group;
    jthreadGroup *top;
    jint state, count;
    OK(GetThreadState(jvmti, NULL, &state));
    CHECK((state & ~JVMTI_THREAD_STATE_IN_NATIVE) == (JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE | JVMTI_THREAD_STATE_INTERRUPTED));
    OK(RawMonitorEnter(jvmti, lock));
    GIVES(RawMonitorWait(jvmti, lock, 0), INTERRUPT);
    OK(RawMonitorWait(jvmti, lock, 1));
    OK(RawMonitorExit(jvmti, lock));
    OK(GetThreadInfo(jvmti, NULL, &thread));
    OK(GetThreadGroupInfo(jvmti, thread.thread_group, &group));
    OK(GetTopThreadGroups(jvmti, &count, &top));
    CHECK(strcmp(group.name, "main") == 0 && count == 1 && (*jni)->IsSameObject(jni, group.parent, top[0]));
    GIVES(GetThreadGroupInfo(jvmti, NULL, &group), INVALID_THREAD_GROUP);
}
