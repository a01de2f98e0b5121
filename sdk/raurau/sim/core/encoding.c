/* Actions and observations. actions.py and observations.py define them, for any number of decks. */

#include "internal.h"

enum { FIRST_PLAY = 6, FIRST_WISH = 58, FIRST_MELD = 74, FIRST_LAY_OFF = 443 };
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

rr_move rr_move_of(const rr_game *game, int action) {
    if (action < FIRST_PLAY) return rr_make_move((rr_kind)action, 0, 0);
    if (action < FIRST_WISH) return rr_make_move(RR_PLAY, RR_CARD(action - FIRST_PLAY), RR_NO_WISH);
    rr_move moves[RR_MOST_MOVES];
    int last = rr_legal_moves(game, moves) - 1;
    while (last && rr_action_of(game, moves[last]) != action) last--;
    return moves[last];
}

void rr_legal_mask(const rr_game *game, uint64_t mask[RR_MASK_WORDS]) {
    rr_move moves[RR_MOST_MOVES];
    for (int word = 0; word < RR_MASK_WORDS; word++) mask[word] = 0;
    for (int left = rr_legal_moves(game, moves); left--;) {
        unsigned action = (unsigned)rr_action_of(game, moves[left]);
        mask[action / 64] |= (uint64_t)1 << action % 64;
    }
}

typedef struct {
    uint64_t *words;
    int written;
} writer;

HOT static void put(writer *out, int width, uint64_t bits) {
    int word = out->written / 64, used = out->written % 64;
    out->words[word] = (used ? out->words[word] : 0) | bits << used;
    if (used + width > 64) out->words[word + 1] = bits >> (64 - used);
    out->written += width;
}

static uint64_t one_hot(int value, int most) { return (uint64_t)1 << (value < most ? value : most); }

static rr_cards from_top(const rr_game *game, int depth) {
    return depth < game->discard_size ? RR_CARD(game->discard[game->discard_size - 1 - depth]) : 0;
}

HOT static void put_cards(writer *out, const rr_game *game, int seat) {
    rr_cards discard = 0, sets = 0, runs = 0;
    for (int n = 0; n < game->discard_size; n++) discard |= RR_CARD(game->discard[n]);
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

void rr_observe(const rr_game *game, int seat, uint64_t observation[RR_OBSERVATION_WORDS]) {
    writer out = {observation, 0};
    put_cards(&out, game, seat);
    int players = game->rules.players, other = seat;
    uint64_t turn = 0;
    for (int step = 0; step < RR_MOST_SEATS; step++) {
        bool seated = step < players;
        put(&out, 16, seated ? one_hot(rr_count(game->hands[other]), MOST_COUNTED) : 0);
        turn |= (uint64_t)(seated && other == game->turn) << step;
        other += game->direction;
        other = other < 0 ? players - 1 : other == players ? 0 : other;
    }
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
