// Preloaded, it makes every file system one without locks, which fail with the errno in $NO_LOCKS.

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>

namespace {

int refuse() {
    errno = std::atoi(std::getenv("NO_LOCKS"));
    return -1;
}

}  // namespace

extern "C" {

int flock(int /*file*/, int /*operation*/) {
    return refuse();
}

int fcntl(int file, int command, void* argument) {
    // F_GETLK, F_SETLK and F_SETLKW, whose header would declare this function another way.
    if (command >= 5 && command <= 7) return refuse();
    return reinterpret_cast<int (*)(int, int, ...)>(dlsym(RTLD_NEXT, "fcntl"))(file, command, argument);
}

int fcntl64(int file, int command, void* argument) {
    return fcntl(file, command, argument);
}
}
