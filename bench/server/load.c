// load PORT CONNECTIONS SECONDS: keeps one request under way on each connection to Server, on the loopback address.
// Prints the answers a second, and then the median, the 99.9th percentile and the longest of their waits in milliseconds.
// It is in C so as to leave the processors to the server.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { ITEMS = 1000, LISTED = 20, EVENTS = 64, PATIENCE_MS = 10000, MOST_MICROS = 1000 * PATIENCE_MS };

struct connection {
    int socket, status;
    double sent;
    size_t length;
    char answer[8192];
};

static unsigned counts[MOST_MICROS + 1];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Of ten requests, two change the stock, two list it and six look an item up.
static void ask(struct connection *c) {
    char text[256];
    int kind = rand() % 10, item = rand() % ITEMS, length;
    c->status = kind < 2 ? 201 : 200;
    if (kind < 2) {
        length = sprintf(text, "POST /stock HTTP/1.1\r\nHost: shop\r\nContent-Type: application/x-www-form-urlencoded\r\n"
                               "Content-Length: 17\r\n\r\nitem=i%03d&count=1", item);
    } else if (kind < 4) {
        length = sprintf(text, "GET /list?from=i%03d&limit=%d HTTP/1.1\r\nHost: shop\r\n\r\n", item, LISTED);
    } else {
        length = sprintf(text, "GET /stock?item=i%03d HTTP/1.1\r\nHost: shop\r\n\r\n", item);
    }
    c->length = 0;
    c->sent = now();
    if (send(c->socket, text, (size_t)length, MSG_NOSIGNAL) != length) err(1, "send");
}

// Returns whether the answer is whole.
static int receive(struct connection *c) {
    static const char LENGTH[] = "Content-Length: ";
    ssize_t got = recv(c->socket, c->answer + c->length, sizeof c->answer - 1 - c->length, 0);
    if (got <= 0) errx(1, "the server has closed a connection");
    c->length += (size_t)got;
    c->answer[c->length] = 0;
    char *body = strstr(c->answer, "\r\n\r\n"), *length = strstr(c->answer, LENGTH);
    if (!body) return 0;
    if (!length || atoi(c->answer + strlen("HTTP/1.1 ")) != c->status) errx(1, "a wrong answer: %s", c->answer);
    return c->answer + c->length >= body + 4 + atoi(length + strlen(LENGTH));
}

static double percentile(long answers, double share) {
    long seen = 0;
    int micros = 0;
    while ((double)(seen += counts[micros]) < share * (double)answers) micros++;
    return micros / 1e3;
}

int main(int argc, char **argv) {
    if (argc != 4) errx(2, "usage: load PORT CONNECTIONS SECONDS");
    struct sockaddr_in server = {AF_INET, htons((uint16_t)atoi(argv[1])), {htonl(INADDR_LOOPBACK)}, {0}};
    int poller = epoll_create1(0), yes = 1;
    double started = now(), seconds = atof(argv[3]);
    for (int i = 0; i < atoi(argv[2]); i++) {
        struct connection *c = calloc(1, sizeof *c);
        c->socket = socket(AF_INET, SOCK_STREAM, 0);
        if (connect(c->socket, (struct sockaddr *)&server, sizeof server)) err(1, "connect");
        setsockopt(c->socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
        epoll_ctl(poller, EPOLL_CTL_ADD, c->socket, &(struct epoll_event){EPOLLIN, {.ptr = c}});
        ask(c);
    }
    long answers = 0;
    while (now() - started < seconds) {
        struct epoll_event events[EVENTS];
        int ready = epoll_wait(poller, events, EVENTS, PATIENCE_MS);
        if (ready == 0) errx(1, "the server does not answer");
        for (int i = 0; i < ready; i++) {
            struct connection *c = events[i].data.ptr;
            if (!receive(c)) continue;
            double micros = (now() - c->sent) * 1e6;
            counts[micros < MOST_MICROS ? (int)micros : MOST_MICROS]++;
            answers++;
            ask(c);
        }
    }
    printf("%.0f %.3f %.3f %.3f\n", (double)answers / (now() - started), percentile(answers, 0.5), percentile(answers, 0.999),
           percentile(answers, 1));
}
