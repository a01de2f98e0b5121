/* Dealing the cards that a seat cannot see, and trying moves on such deals. */

#include "internal.h"

/* The nth of the cards, by a binary search. */
HOT static int nth_of(rr_cards cards, int n) {
    int place = 0;
    for (int width = 32; width; width /= 2) {
        int lower = rr_count(cards >> place & (RR_CARD(width) - 1));
        place += n >= lower ? width : 0;
        n -= n >= lower ? lower : 0;
    }
    return place;
}

/* Here a card is 64 * its layer + its index, which tells its copies apart. */
typedef struct {
    const rr_gap *gaps;
    rr_random *random;
    int layers;
    rr_cards free[RR_MOST_DECKS], untried[RR_MOST_DECKS];
    uint8_t card_of[RR_MOST_CARDS];
} filling;

/* Takes a random card that a gap could be out of `pile`, and returns it, or -1 if there is none. */
HOT static int pick(filling *filled, const rr_gap *gap, rr_cards pile[RR_MOST_DECKS]) {
    rr_cards cards = gap->could_be & pile[0];
    int count = rr_count(cards), layer;
    for (layer = 1; layer < filled->layers; layer++)
        count += rr_count(gap->copies[layer - 1] & pile[layer]);
    if (!count) return -1;
    int n = rr_below(filled->random, count);
    for (layer = 0; n >= rr_count(cards); layer++) {
        n -= rr_count(cards);
        cards = gap->copies[layer] & pile[layer + 1];
    }
    int card = nth_of(cards, n);
    pile[layer] ^= RR_CARD(card);
    return 64 * layer + card;
}

/* Deals a card to a gap, an unknown card in another hand. If all that it could be are gone, it
 * takes one from an earlier gap that has another choice, as in bipartite matching. */
static bool fill(filling *filled, int gap) {
    int card = pick(filled, &filled->gaps[gap], filled->free);
    while (card < 0) {
        if ((card = pick(filled, &filled->gaps[gap], filled->untried)) < 0) return false;
        int holder = 0;
        while (filled->card_of[holder] != card) holder++;
        if (!fill(filled, holder)) card = -1;
    }
    filled->card_of[gap] = (uint8_t)card;
    return true;
}

/* Only knowledge that contradicts itself leaves a gap with no card that it could be. */
COLD static void fill_with_any(filling *filled, int gap) {
    int layer = 0;
    while (!filled->free[layer] && layer < filled->layers - 1) layer++;
    filled->card_of[gap] = (uint8_t)(64 * layer + rr_lowest(filled->free[layer]));
    filled->free[layer] &= filled->free[layer] - 1;
}

COLD void rr_sample(const rr_knowledge *knowledge, rr_game *game, rr_random *random) {
    filling filled;
    filled.gaps = knowledge->gaps;
    filled.random = random;
    filled.layers = decks_of(&knowledge->known);
    rr_cards loose[RR_MOST_DECKS] = {knowledge->loose};
    for (int layer = 1; layer < filled.layers; layer++) loose[layer] = knowledge->loose_copies[layer - 1];
    __builtin_memcpy(filled.free, loose, sizeof loose);
    for (int gap = 0; gap < knowledge->gap_count; gap++) {
        __builtin_memcpy(filled.untried, loose, sizeof loose);
        if (!fill(&filled, gap)) fill_with_any(&filled, gap);
    }
    copy_game(game, &knowledge->known);
    for (int gap = 0; gap < knowledge->gap_count; gap++) {
        int seat = knowledge->gaps[gap].seat;
        if (seat == RR_NOBODY) continue;
        rr_add_cards(&game->hands[seat], game->copies[seat], RR_CARD(filled.card_of[gap] % 64));
    }
    game->shuffles = rr_next(random);
    for (int layer = 0; layer < filled.layers; layer++) shuffle_all_in(game, filled.free[layer]);
}

void rr_search(const rr_knowledge *knowledge, const rr_move *moves, int move_count, int samples,
               const rr_plan *plan, rr_random *random, double *totals) {
    rr_game sample, game;
    while (samples--) {
        rr_sample(knowledge, &sample, random);
        rr_random choices = rr_next(random);
        for (int number = 0; number < move_count; number++) {
            bool last = number == move_count - 1; /* it can use the sample up */
            if (!last) copy_game(&game, &sample);
            totals[number] += rr_try_move(last ? &sample : &game, moves[number], plan, choices);
        }
    }
}

void rr_playouts(const rr_knowledge *knowledge, const rr_move *moves, int move_count, int samples,
                 rr_policy policy, rr_random *random, double *totals) {
    rr_search(knowledge, moves, move_count, samples, &(rr_plan){.policy = policy}, random, totals);
}
