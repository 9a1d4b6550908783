// Two bots on two threads, with one seed, must play one game. They are fed bad input meanwhile.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "my_bot.h"

static void *play(void *result) {
    my_bot *bot = my_bot_new(7);
    char junk[300];
    for (unsigned ply = 0, noise = 1; my_bot_outcome(bot) == MY_BOT_GOES_ON; ply++) {
        size_t length = ply * 37 % (sizeof junk - 1) + 1;
        for (size_t i = 0; i < length; i++)
            junk[i] = (ply % 2 ? "XO. /xo1-" : "a1,\xff\xc3 %s\n")[(noise *= 69069) % 9973 % 9];
        junk[length] = '?', junk[length + (length < sizeof junk - 1)] = 0;
        if (my_bot_set_position(bot, junk) != MY_BOT_BAD_POSITION) abort();
        int nodes = ply % 20 < 3 ? 1100 : 60, level = ply % 6;
        int move = my_bot_is_roll(bot) ? my_bot_roll(bot) : my_bot_choose(bot, 0, nodes, 0, level);
        if (my_bot_play(bot, move) < 0) abort();
        *(unsigned *)result = 31 * *(unsigned *)result + move + *my_bot_cell(bot, ply % 9);
    }
    my_bot_free(bot);
    return NULL;
}

int main(void) {
    pthread_t threads[2];
    unsigned results[2] = {0};
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, play, &results[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    puts(results[0] && results[0] == results[1] ? "alike" : "different");
}
