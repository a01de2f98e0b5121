/* Dealing the cards that a seat cannot see, and trying moves on such deals. */

#include "internal.h"

static rr_cards any_of(rr_cards cards, rr_random *random) {
    int n = rr_below(random, rr_count(cards)), place = 0;
    for (int width = 32; width; width /= 2) {
        int lower = rr_count(cards >> place & (RR_CARD(width) - 1));
        place += n >= lower ? width : 0;
        n -= n >= lower ? lower : 0;
    }
    return RR_CARD(place);
}

typedef struct {
    const rr_gap *gaps;
    rr_random *random;
    rr_cards free, tried, card_of[52];
} filling;

/* A gap whose cards are all gone gets one from an earlier gap that can take another. */
static bool fill(filling *filled, int gap) {
    rr_cards could_be = filled->gaps[gap].could_be;
    if (could_be & filled->free) {
        filled->free ^= filled->card_of[gap] = any_of(could_be & filled->free, filled->random);
        return true;
    }
    while (could_be & ~filled->tried) {
        rr_cards card = any_of(could_be & ~filled->tried, filled->random);
        filled->tried |= card;
        int holder = 0;
        while (filled->card_of[holder] != card) holder++;
        if (fill(filled, holder)) {
            filled->card_of[gap] = card;
            return true;
        }
    }
    return false;
}

void rr_sample(const rr_knowledge *knowledge, rr_game *game, rr_random *random) {
    filling filled;
    filled.gaps = knowledge->gaps;
    filled.random = random;
    filled.free = knowledge->loose;
    for (int gap = 0; gap < knowledge->gap_count; gap++) {
        filled.tried = ~knowledge->loose;
        /* Only knowledge that contradicts itself leaves a gap with no card that it could be. */
        if (!fill(&filled, gap)) filled.free ^= filled.card_of[gap] = first_of(filled.free);
    }
    *game = knowledge->known;
    for (int gap = 0; gap < knowledge->gap_count; gap++) {
        int seat = knowledge->gaps[gap].seat;
        if (seat != RR_NOBODY) game->hands[seat] |= filled.card_of[gap];
    }
    game->shuffles = rr_next(random);
    shuffle_all_in(game, filled.free);
}

void rr_playouts(const rr_knowledge *knowledge, const rr_move *moves, int move_count, int samples,
                 rr_policy policy, rr_random *random, double *totals) {
    int seat = rr_to_move(&knowledge->known);
    rr_game sample, game;
    while (samples--) {
        rr_sample(knowledge, &sample, random);
        rr_random choices = rr_next(random);
        for (int number = 0; number < move_count; number++) {
            game = sample;
            rr_apply(&game, moves[number], true);
            totals[number] += rr_play_out(&game, seat, policy, choices);
        }
    }
}
