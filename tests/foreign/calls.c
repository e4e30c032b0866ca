// Functions for Calls.java, with each way in which System V passes an argument or a result.

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <unistd.h>
#include <xmmintrin.h>

struct longs { long a, b; };
struct doubles { double a, b; };
struct mixed { double a; int b; };
struct reversed { int a; float b; float c; };
struct large { long a[5]; };

#define MANY_PARAMETERS int a, double b, long c, float d, signed char e, short f, bool g, long h, int i, long j, \
    double k, double l, double m, double n, double o, double p, float q, double r

double many(MANY_PARAMETERS) {
    double all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r}, sum = 0;
    for (int at = 0; at < 18; at++) sum += (at + 1) * all[at];
    return sum;
}

double call_many(double (*function)(MANY_PARAMETERS)) {
    return function(-1, 2.5, 1L << 40, 4.5f, -5, -600, true, 8, 9, -10, 11, 12, 13, 14, 15, 16, 17.5f, 18);
}

float halve(float x) { return x / 2; }
signed char low_byte(int x) { return x; }
long same(long x) { return x; }

struct longs swap_longs(struct longs s) { return (struct longs){s.b, s.a}; }
struct doubles swap_doubles(struct doubles s) { return (struct doubles){s.b, s.a}; }
struct mixed negate_mixed(struct mixed s) { return (struct mixed){-s.a, -s.b}; }
struct reversed negate_reversed(struct reversed s) { return (struct reversed){-s.a, -s.b, -s.c}; }
struct large rotate_large(struct large s) { return (struct large){{s.a[1], s.a[2], s.a[3], s.a[4], s.a[0]}}; }

#define RELAY(name) struct name relay_##name(struct name (*function)(struct name), struct name s) { \
    return function(function(function(s))); \
}
RELAY(longs) RELAY(doubles) RELAY(mixed) RELAY(reversed) RELAY(large)

// Takes a long and a double, so many times.
double sum_pairs(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        long factor = va_arg(list, long);
        sum += factor * va_arg(list, double);
    }
    va_end(list);
    return sum;
}

struct mixed fail_with(int code) {
    errno = code;
    return (struct mixed){0.5, -1};
}

void add_arrays(int *sum, const int *a, const int *b, const int *c, int count) {
    while (count--) sum[count] = a[count] + b[count] + c[count];
    errno = EDOM;
}

long call(long (*function)(long), long x) { return function(x) + 1; }

long call_rounding_down(long (*function)(long), long x) {
    _MM_SET_ROUNDING_MODE(_MM_ROUND_DOWN);
    long result = function(x);
    bool is_kept = _MM_GET_ROUNDING_MODE() == _MM_ROUND_DOWN;
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    return is_kept ? result : -1;
}

static void *call_thrice(void *function) {
    long sum = 0;
    for (long x = 1; x <= 3; x++) sum += call(function, x);
    return (void *)sum;
}

long call_on_threads(long (*function)(long)) {
    pthread_t threads[4];
    long sum = 0;
    for (int at = 0; at < 4; at++) pthread_create(&threads[at], NULL, call_thrice, function);
    for (int at = 0; at < 4; at++) {
        void *result;
        pthread_join(threads[at], &result);
        sum += (long)result;
    }
    return sum;
}

// Sets the flag to one, and returns once another thread has changed it.
double wait_for(volatile int *flag) {
    *flag = 1;
    while (*flag == 1) usleep(100);
    return *flag / 4.0;
}
