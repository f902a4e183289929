/* Stands before the C library's `syscall`, and lowers the version that Landlock reports. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/syscall.h>

#define ASK_VERSION 1

static long (*real)(long, ...);

/* A child that shares its parent's memory must not be the first to look the function up. */
__attribute__((constructor)) static void find_real(void) { real = dlsym(RTLD_NEXT, "syscall"); }

long syscall(long number, long a, long b, long c, long d, long e, long f) {
    if (!real) find_real();
    long result = real(number, a, b, c, d, e, f);
    int asks_version = number == SYS_landlock_create_ruleset && (int)c == ASK_VERSION;
    return asks_version && result > VERSION ? VERSION : result;
}
