// Says what to do when a process that holds a user's rules crashes. It then ends as it would have.

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char words[4096];

static void speak(int number) {
    static const char SHOW_CURSOR[] = "\33[?25h";  // A progress bar may have hidden it.
    if (isatty(2)) (void)!write(2, SHOW_CURSOR, strlen(SHOW_CURSOR));
    (void)!write(2, words, strlen(words));
    signal(number, SIG_DFL);
    raise(number);
}

// A signal that something else already handles is left alone.
#ifdef _WIN32
static const int SIGNALS[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT};

static void catch_signal(int number) {
    void (*before)(int) = signal(number, speak);
    if (before != SIG_DFL) signal(number, before);
}

__declspec(dllexport)
#else
static const int SIGNALS[] = {SIGSEGV, SIGILL, SIGFPE, SIGABRT, SIGBUS, SIGTRAP};

static void catch_signal(int number) {
    struct sigaction before, action = {.sa_handler = speak};
    sigaction(number, NULL, &before);
    if (before.sa_handler == SIG_DFL) sigaction(number, &action, NULL);
}

__attribute__((visibility("default")))
#endif
void tictac_last_words(const char *text) {
    snprintf(words, sizeof words, "%s", text);
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) catch_signal(SIGNALS[i]);
}
