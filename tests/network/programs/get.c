// Fetches each host's first page.
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *get(const char *host) {
    static char reply[1024];
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(host, "80", &hints, &found)) return NULL;
    for (; found; found = found->ai_next) {
        int server = socket(found->ai_family, SOCK_STREAM, 0);
        if (connect(server, found->ai_addr, found->ai_addrlen)) continue;
        dprintf(server, "GET / HTTP/1.0\r\n\r\n");
        memset(reply, 0, sizeof reply);
        recv(server, reply, sizeof reply - 1, MSG_WAITALL);
        return strstr(reply, "hello");
    }
    return NULL;
}

int main(int count, char **words) {
    for (int index = 1; index < count; index++) {
        const char *page = get(words[index]);
        printf("%s: %s", words[index], page ? page : "failed\n");
    }
}
