/* What the library's own files share. */

#ifndef RAURAU_INTERNAL_H
#define RAURAU_INTERNAL_H

#include "raurau.h"

/* Makes a playout one loop with no calls, which cost more in WebAssembly than they do natively. */
#ifdef __wasm__
#define HOT __attribute__((always_inline))
#else
#define HOT
#endif

#define ACES RR_RANK(0)
#define KINGS RR_RANK(12)
#define CLUBS RR_SUIT(0)

enum { TURNS_PER_SEAT = 100, FULL_SET = 4, FULL_RUN = 6 };

static inline rr_cards first_of(rr_cards cards) { return cards & -cards; }

static inline bool is_set(rr_cards meld) { return meld >> (rr_lowest(meld) & ~3) <= 0xF; }

/* A rank is four bits wide, so a shift by four is a step along a run. In a line, Aces stand at
 * both ends. */
static inline rr_cards line_of(rr_cards cards) { return cards | (cards & ACES) << 52; }
static inline rr_cards cards_of(rr_cards line) { return (line | line >> 52) & RR_DECK; }

/* A run as a line, with its Ace at the end where it belongs. */
static inline rr_cards run_line(rr_cards run) {
    return run & KINGS && rr_count(run) < 13 ? line_of(run) & ~ACES : run;
}

static inline int next_seat(const rr_game *game, int seat) {
    int players = game->rules.players;
    do {
        seat += game->direction;
        seat = seat < 0 ? players - 1 : seat == players ? 0 : seat;
    } while (game->went_out[seat]);
    return seat;
}

/* A shuffled stock stays shuffled when a new card changes places with any card, or with none. */
static inline void shuffle_in(rr_game *game, int card) {
    int size = game->stock_size++, place = rr_below(&game->shuffles, size + 1);
    game->stock[size] = game->stock[place];
    game->stock[place] = (uint8_t)card;
}

static inline void shuffle_all_in(rr_game *game, rr_cards cards) {
    for (; cards; cards &= cards - 1) shuffle_in(game, rr_lowest(cards));
}

/* The legal moves of a turn as masks, from which a policy can choose without listing them. */
typedef struct {
    rr_cards plays, in_melds, fits;
    bool draw, take, stop; /* to stop is to pass, or to end once the Mau-Mau move is made */
} rr_options;

rr_options rr_options_of(const rr_game *game);

static inline rr_move stop_move(const rr_game *game) {
    return rr_make_move(game->maumau_done ? RR_END : RR_PASS, 0, 0);
}

/* Each writes moves, and returns where they end. */
rr_move *rr_list_melds(rr_cards in_melds, rr_move *moves);
rr_move *rr_list_lay_offs(const rr_game *game, rr_cards fits, rr_move *moves);

#endif
