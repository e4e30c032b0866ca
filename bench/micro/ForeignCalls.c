#include <errno.h>

struct point {
    long x, y;
};

int add(int a, int b) {
    return a + b;
}

int fail(int code) {
    errno = code;
    return -1;
}

long area(struct point corner) {
    return corner.x * corner.y;
}

long call_back(int (*function)(int, int), int times) {
    long sum = 0;
    for (int i = 0; i < times; i++) sum += function(i, 1);
    return sum;
}
