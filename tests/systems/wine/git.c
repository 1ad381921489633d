// A git.exe for Wine that relays to the host's git, with Windows paths in arguments and variables translated.
//
// Wine can start a Linux program, but can neither wait for it nor connect it to a Windows pipe. So this makes
// Linux's own system calls, which work because a Wine process is a Linux process.

#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

// Linux's numbers on x64.
enum { READ = 0, WRITE = 1, CLOSE = 3, DUP2 = 33, FORK = 57, EXECVE = 59, EXIT = 60, WAIT4 = 61, CHDIR = 80, PIPE2 = 293 };
enum { CLOSE_ON_EXEC = 02000000, INTERRUPTED = -4 };
enum { CANNOT_START = 127, STREAM_COUNT = 3 };

typedef struct {
    HANDLE handle;
    int pipe_end;
} Stream;

static INT64 call_linux(INT64 number, INT64 first, INT64 second, INT64 third) {
    INT64 result;
    do {
        __asm__ volatile("xor %%r10d, %%r10d; syscall"
                         : "=a"(result)
                         : "a"(number), "D"(first), "S"(second), "d"(third)
                         : "rcx", "r10", "r11", "memory");
    } while (result == INTERRUPTED);
    return result;
}

static char *to_utf8(const wchar_t *text, size_t spare_bytes) {
    int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(length + spare_bytes);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, length, NULL, NULL);
    return bytes;
}

static int starts_with_drive(const wchar_t *text) {
    return iswalpha(text[0]) && text[1] == L':' && (text[2] == L'\\' || text[2] == L'/');
}

// Translates a path that is the whole word, or follows its first `=`, or the magic of a pathspec.
static char *for_host(const wchar_t *word) {
    const wchar_t *mark = wcspbrk(word, L"=)");
    const wchar_t *path = starts_with_drive(word) || !mark ? word : mark + 1;
    if (!starts_with_drive(path)) return to_utf8(word, 0);
    char *(*unix_name)(const wchar_t *) = (void *)GetProcAddress(GetModuleHandleA("kernel32"), "wine_get_unix_file_name");
    const char *translated = unix_name(path);
    if (!translated) return to_utf8(word, 0);
    wchar_t *start = _wcsdup(word);
    start[path - word] = 0;
    return strcat(to_utf8(start, strlen(translated)), translated);
}

static char **host_variables(wchar_t **variables) {
    size_t count = 0;
    while (variables[count]) count++;
    char **kept = calloc(count + 3, sizeof *kept), **next = kept;
    *next++ = "PATH=/usr/bin:/bin";
    *next++ = "GIT_CONFIG_NOSYSTEM=1";
    for (; *variables; variables++) {
        if (!wcsncmp(*variables, L"GIT_", 4)) *next++ = for_host(*variables);
        if (!wcsncmp(*variables, L"USERPROFILE=", 12)) *next++ = memcpy(for_host(*variables) + 7, "HOME", 4);
    }
    return kept;
}

static DWORD WINAPI relay_input(void *argument) {
    Stream *stream = argument;
    char buffer[4096];
    DWORD count;
    // A pipe takes a write of this size whole.
    while (ReadFile(stream->handle, buffer, sizeof buffer, &count, NULL) && count > 0) {
        if (call_linux(WRITE, stream->pipe_end, (INT64)buffer, count) < 0) break;
    }
    return call_linux(CLOSE, stream->pipe_end, 0, 0);
}

static DWORD WINAPI relay_output(void *argument) {
    Stream *stream = argument;
    char buffer[4096];
    INT64 count;
    DWORD written;
    while ((count = call_linux(READ, stream->pipe_end, (INT64)buffer, sizeof buffer)) > 0) {
        if (!WriteFile(stream->handle, buffer, count, &written, NULL)) break;
    }
    return call_linux(CLOSE, stream->pipe_end, 0, 0);
}

int wmain(int count, wchar_t **words, wchar_t **variables) {
    char **arguments = calloc(count + 1, sizeof *arguments), **environment = host_variables(variables);
    arguments[0] = "/usr/bin/git";
    for (int index = 1; index < count; index++) arguments[index] = for_host(words[index]);
    char *folder = for_host(_wgetcwd(NULL, 0));

    static Stream streams[STREAM_COUNT];
    int child_ends[STREAM_COUNT];
    for (int number = 0; number < STREAM_COUNT; number++) {
        int ends[2], is_output = number > 0;
        if (call_linux(PIPE2, (INT64)ends, CLOSE_ON_EXEC, 0) < 0) return CANNOT_START;
        streams[number] = (Stream){GetStdHandle(STD_INPUT_HANDLE - number), ends[!is_output]};
        child_ends[number] = ends[is_output];
    }
    INT64 child = call_linux(FORK, 0, 0, 0);
    if (child < 0) return CANNOT_START;
    if (child == 0) {
        for (int number = 0; number < STREAM_COUNT; number++) call_linux(DUP2, child_ends[number], number, 0);
        if (call_linux(CHDIR, (INT64)folder, 0, 0) == 0) {
            call_linux(EXECVE, (INT64)arguments[0], (INT64)arguments, (INT64)environment);
        }
        call_linux(EXIT, CANNOT_START, 0, 0);
    }
    HANDLE relays[STREAM_COUNT];
    for (int number = 0; number < STREAM_COUNT; number++) {
        call_linux(CLOSE, child_ends[number], 0, 0);
        relays[number] = CreateThread(NULL, 0, number ? relay_output : relay_input, &streams[number], 0, NULL);
    }
    // Input may never end, so only the two outputs are waited for.
    WaitForMultipleObjects(2, relays + 1, TRUE, INFINITE);
    int status = 0;
    if (call_linux(WAIT4, child, (INT64)&status, 0) < 0) return CANNOT_START;
    int signal_number = status & 0x7f;
    ExitProcess(signal_number ? 128 + signal_number : status >> 8);
}
