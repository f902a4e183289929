// timer restart|interrupt ADDRESS COUNT: connects so many times under a signal every millisecond.
#include <arpa/inet.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t ticks;

static void tick(int number) { ticks++; }

int main(int count, char **words) {
    int flags = strcmp(words[1], "restart") ? 0 : SA_RESTART, interrupted = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    struct sockaddr_in address = {AF_INET, htons(80), {inet_addr(words[2])}};
    for (int left = atoi(words[3]); left > 0; left--) {
        int server = socket(AF_INET, SOCK_STREAM, 0);
        while (connect(server, (struct sockaddr *)&address, sizeof address)) {
            if (errno != EINTR) return perror("connect"), 1;
            interrupted++;
        }
        if (dprintf(server, "GET / HTTP/1.0\r\n\r\n") < 0) return perror("write"), 1;
        char reply[256];
        while (read(server, reply, sizeof reply) < 0)
            if (errno != EINTR) return perror("read"), 1;
        close(server);
    }
    printf("%d signals, %d calls interrupted\n", ticks, interrupted);
}
