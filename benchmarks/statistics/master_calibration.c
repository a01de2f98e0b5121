/* Plays house:master against itself, and prints what the review says of its chances beside what came
 * true. master_strength.py runs it, since the figures need many more games than Python can play:
 *
 *     master_calibration SEED GAMES PLAYERS DECKS WORK DUEL_NET CROWD_NET DECKS_NET
 *
 * WORK is the most that the search may do for one move. With 0 the net plays alone.
 * Each line is a position: its game, the chance of the seat on turn, and that seat's score. */

#include <stdio.h>
#include <stdlib.h>

#include "master.h"

enum { ONE_IN = 8, MOST_POSITIONS = 2048 }; /* neighbouring positions would add little */

static net nets[NETS];

static float chance_of(const table *table) {
    float scores[RR_MOST_MOVES], best = 0;
    for (int left = weigh_moves(&(thinker){.nets = nets}, table, scores); left--;)
        best = scores[left] > best ? scores[left] : best;
    return best;
}

static void play_game(int number, int players, int decks, int work, rr_random *dice) {
    rr_rules rules = {RR_RANK(6), RR_RANK(10), RR_RANK(12), RR_RANK(0), players, 7, decks};
    table table = {0};
    rr_deal(&table.game, &rules, rr_next(dice));
    float chances[MOST_POSITIONS];
    int seats[MOST_POSITIONS], count = 0;
    while (!table.game.ended) {
        if (!rr_below(dice, ONE_IN)) {
            seats[count] = table.game.turn;
            chances[count++] = chance_of(&table);
        }
        thinker thinker = {.nets = nets, .impatience = impatience_in(&table.game)};
        step(&table, search(&thinker, &table, work));
    }
    while (count--)
        printf("%d %f %f\n", number, chances[count], rr_score(&table.game, seats[count]));
}

int main(int count, char **words) {
    static packed_net packed;
    if (count != 6 + NETS) return 2;
    for (int each = 0; each < NETS; each++) {
        FILE *file = fopen(words[6 + each], "rb");
        if (!file || fread(&packed, sizeof packed, 1, file) != 1) return perror(words[6 + each]), 1;
        fclose(file);
        unpack(&packed, &nets[each]);
    }
    rr_random dice = strtoull(words[1], NULL, 10);
    for (int game = 0; game < atoi(words[2]); game++)
        play_game(game, atoi(words[3]), atoi(words[4]), atoi(words[5]), &dice);
}
