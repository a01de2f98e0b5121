/* Actions, and the observations of encoding 1. actions.py and observations.py define them. */

#include "internal.h"

/* The actions, in order: 6 one-word moves, 52 plays, 4 * 4 wishes, 369 melds, 7 * 52 lay-offs. */
enum { FIRST_PLAY = 6, FIRST_WISH = 58, FIRST_MELD = 74, FIRST_LAY_OFF = 443 };
/* The melds, as in melds.SHAPES: 5 sets for each rank, then each suit's runs by length. */
enum { SETS = 65, RUNS_OF_A_SUIT = 76, MOST_COUNTED = 15 };

static int meld_number(rr_cards meld) {
    int length = rr_count(meld);
    if (is_set(meld)) {
        int rank = rr_lowest(meld) / 4;
        return 5 * rank + (length == FULL_SET ? 4 : 3 - rr_lowest(RR_RANK(rank) ^ meld) % 4);
    }
    int first = rr_lowest(run_line(meld)), shorter_runs = (length - 3) * (28 - length) / 2;
    return SETS + RUNS_OF_A_SUIT * (first % 4) + shorter_runs + first / 4;
}

/* 0 for a set, 1 to 3 below a run of three to five, and 4 to 6 above one. */
static int lay_off_kind(rr_cards card, rr_cards meld) {
    if (is_set(meld)) return 0;
    bool below = card << 4 == first_of(run_line(meld));
    return rr_count(meld) + (below ? -2 : 1);
}

int rr_action_of(const rr_game *game, rr_move move) {
    rr_cards cards = rr_move_cards(move);
    int detail = rr_move_detail(move);
    switch (rr_move_kind(move)) {
    case RR_PLAY:
        if (detail == RR_NO_WISH) return FIRST_PLAY + rr_lowest(cards);
        return FIRST_WISH + 4 * (rr_lowest(cards) % 4) + detail;
    case RR_MELD:
        return FIRST_MELD + meld_number(cards);
    case RR_LAY_OFF:
        return FIRST_LAY_OFF + 52 * lay_off_kind(cards, game->melds[detail]) + rr_lowest(cards);
    default:
        return rr_move_kind(move);
    }
}

COLD static rr_move find_move(const rr_game *game, int action) {
    rr_move moves[RR_MOST_MOVES];
    int last = rr_legal_moves(game, moves) - 1, number = 0;
    while (number < last && rr_action_of(game, moves[number]) != action) number++;
    return moves[number];
}

rr_move rr_move_of(const rr_game *game, int action) {
    if (action < FIRST_PLAY) return rr_make_move((rr_kind)action, 0, 0);
    if (action < FIRST_WISH) return rr_make_move(RR_PLAY, RR_CARD(action - FIRST_PLAY), RR_NO_WISH);
    return find_move(game, action);
}

static void add_actions(const rr_game *game, const rr_move *moves, const rr_move *end, uint64_t *mask) {
    for (; moves < end; moves++) {
        unsigned action = (unsigned)rr_action_of(game, *moves);
        mask[action / 64] |= (uint64_t)1 << action % 64;
    }
}

/* Only Rommé moves are listed. All others are shifted into place. */
COLD void rr_legal_mask(const rr_game *game, uint64_t mask[RR_MASK_WORDS]) {
    for (int word = 0; word < RR_MASK_WORDS; word++) mask[word] = 0;
    if (game->ended) return;
    if (game->asking != RR_NOBODY) {
        mask[0] = 1 << RR_CATCH | 1 << RR_IGNORE;
        return;
    }
    rr_options options = rr_options_of(game, several_decks(game));
    rr_cards jacks = options.plays & game->rules.jacks;
    uint64_t suits = jacks ? jacks >> rr_lowest(game->rules.jacks) : 0;
    uint64_t wishes = ((suits & 1) | (suits & 2) << 3 | (suits & 4) << 6 | (suits & 8) << 9) * 0xF;
    mask[0] = options.draw << RR_DRAW | options.take << RR_TAKE |
              options.stop << rr_move_kind(stop_move(game)) | (options.plays ^ jacks) << FIRST_PLAY |
              wishes << FIRST_WISH;
    mask[1] = wishes >> (64 - FIRST_WISH);
    rr_move moves[RR_MOST_MOVES], *end = moves;
    if (options.in_melds) end = rr_list_melds(options.in_melds, end);
    if (options.fits) end = rr_list_lay_offs(game, options.fits, end);
    add_actions(game, moves, end, mask);
}

typedef struct {
    uint64_t *words;
    int written;
} writer;

/* Appends `width` bits to the observation. */
HOT static void put(writer *out, int width, uint64_t bits) {
    int word = out->written / 64, used = out->written % 64;
    out->words[word] = (used ? out->words[word] : 0) | bits << used;
    if (used + width > 64) out->words[word + 1] = bits >> (64 - used);
    out->written += width;
}

static uint64_t one_hot(int value, int most) { return (uint64_t)1 << (value < most ? value : most); }

/* The parts and their widths follow OBSERVATION in observations.py. */
HOT static void put_cards(writer *out, const rr_game *game, int seat) {
    rr_cards discard = 0, sets = 0, runs = 0;
    for (int n = 0; n < game->discard_size; n++) discard |= RR_CARD(RR_DISCARD(game)[n]);
    for (int index = 0; index < game->meld_count; index++) {
        rr_cards meld = game->melds[index];
        sets |= is_set(meld) ? meld : 0;
        runs |= is_set(meld) ? 0 : meld;
    }
    rr_cards known = game->taken & ~game->hands[seat], next = game->hands[next_seat(game, seat)];
    put(out, 52, game->hands[seat]);
    put(out, 52, from_top(game, 0));
    put(out, 52, from_top(game, 1));
    put(out, 52, discard);
    put(out, 52, sets);
    put(out, 52, runs);
    put(out, 52, game->fits);
    put(out, 52, known & next);
    put(out, 52, known & ~next);
}

COLD void rr_observe(const rr_game *game, int seat, uint64_t observation[RR_OBSERVATION_WORDS]) {
    writer out = {observation, 0};
    put_cards(&out, game, seat);
    int players = game->rules.players, other = seat;
    uint64_t turn = 0;
    uint64_t sizes[2] = {0};
    for (int step = 0; step < players; step++) {
        int face_down = other == game->turn ? game->face_down : 0;
        sizes[step / 4] |= one_hot(hand_size(game, other) + face_down, MOST_COUNTED) << 16 * (step % 4);
        turn |= (uint64_t)(other == game->turn) << step;
        other += game->direction;
        other = other < 0 ? players - 1 : other == players ? 0 : other;
    }
    put(&out, 64, sizes[0]);
    put(&out, 64, sizes[1]);
    put(&out, 16, one_hot(game->stock_size, MOST_COUNTED));
    put(&out, 8, turn);
    put(&out, 4, one_hot(game->wish, RR_NO_WISH) & 0xF);
    put(&out, 4, one_hot(game->pending_draw / 2, 4) >> 1);
    put(&out, 10, one_hot(10 * game->turns / (TURNS_PER_SEAT * players), 9));
    put(&out, 1, game->maumau_done);
    put(&out, 1, game->romme_done);
    put(&out, 1, game->skip);
    put(&out, 1, game->idle_turns > 0);
    rr_cards top = from_top(game, 0);
    put(&out, 1, (rr_meldable(game->hands[seat] | top) & top) != 0);
}

enum { HAND, DISCARD = 3 * 52, SETS_LAID = 4 * 52, RUNS_LAID = 5 * 52, KNOWN_NEXT = 7 * 52 };
enum { KNOWN_OTHERS = 8 * 52 };

static void count_cards(int8_t *pile, rr_cards cards) {
    for (; cards; cards &= cards - 1) pile[rr_lowest(cards)]++;
}

/* With several decks, the piles count copies, which bits cannot. */
static void count_copies(const rr_game *game, int seat, int8_t *numbers) {
    for (int layer = 0; layer < RR_COPIES; layer++) count_cards(numbers + HAND, game->copies[seat][layer]);
    __builtin_memset(numbers + DISCARD, 0, 3 * 52);
    for (int n = 0; n < game->discard_size; n++) numbers[DISCARD + RR_DISCARD(game)[n]]++;
    for (int index = 0; index < game->meld_count; index++)
        count_cards(numbers + (is_set(game->melds[index]) ? SETS_LAID : RUNS_LAID), game->melds[index]);
    int next = next_seat(game, seat);
    for (int other = 0; other < game->rules.players; other++) {
        for (int layer = 0; other != seat && layer < RR_MOST_DECKS; layer++)
            count_cards(numbers + (other == next ? KNOWN_NEXT : KNOWN_OTHERS), game->taken_by[other][layer]);
    }
}

COLD void rr_encode(const rr_game *game, int seat, int encoding, int8_t numbers[RR_MOST_INPUTS]) {
    if (encoding == 2) {
        rr_summarise(game, seat, numbers);
        return;
    }
    uint64_t words[RR_OBSERVATION_WORDS];
    rr_observe(game, seat, words);
    for (int n = 0; n < RR_MOST_INPUTS; n += 8) {
        /* Copies eight bits to every byte, keeps one in each, and carries it to the byte's top. */
        uint64_t bytes = (words[n / 64] >> n % 64 & 0xFF) * 0x0101010101010101 & 0x8040201008040201;
        bytes = (bytes + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
        __builtin_memcpy(numbers + n, &bytes, 8);
    }
    if (several_decks(game)) count_copies(game, seat, numbers);
}
