/* What the library's own files share. */

#ifndef RAURAU_INTERNAL_H
#define RAURAU_INTERNAL_H

#include "raurau.h"

/* HOT inlines a function into the playout loop. Calls cost more in WebAssembly than natively. */
#ifdef __wasm__
#define HOT __attribute__((always_inline))
#else
#define HOT
#endif
/* COLD keeps a function out of that loop. */
#define COLD __attribute__((noinline))

#define ACES RR_RANK(0)
#define KINGS RR_RANK(12)
#define CLUBS RR_SUIT(0)

enum { TURNS_PER_SEAT = 100, FULL_SET = 4, FULL_RUN = 6 };

static inline bool several_decks(const rr_game *game) {
    return __builtin_expect(game->rules.decks > 1, 0);
}
static inline int decks_of(const rr_game *game) { return several_decks(game) ? game->rules.decks : 1; }

/* A game with one deck has at most 17 melds, and nothing reads or writes what lies beyond them. So
 * only this much of it needs to be copied, or even to exist. */
static inline unsigned long bytes_used(const rr_rules *rules) {
    return rules->decks > 1 ? sizeof(rr_game) : __builtin_offsetof(rr_game, melds[17]);
}

static inline void copy_game(rr_game *to, const rr_game *from) {
    __builtin_memcpy(to, from, bytes_used(&from->rules));
}

static inline bool settled(const rr_game *game, int seat) { return game->ended || game->went_out[seat]; }

static inline int hand_size(const rr_game *game, int seat) {
    return rr_count_held(game, seat, ~(rr_cards)0);
}

/* One layer of the cards that a seat took from the discard pile, and has not shown since. */
static inline rr_cards taken_by(const rr_game *game, int seat, int layer) {
    return several_decks(game) ? game->taken_by[seat][layer] : game->taken & game->hands[seat];
}

static inline rr_cards from_top(const rr_game *game, int depth) {
    return depth < game->discard_size ? RR_CARD(RR_DISCARD(game)[game->discard_size - 1 - depth]) : 0;
}

static inline rr_cards first_of(rr_cards cards) { return cards & -cards; }

static inline bool is_set(rr_cards meld) { return meld >> (rr_lowest(meld) & ~3) <= 0xF; }

/* A rank is four bits wide, so a shift by four is a step along a run. A line is a pile with its
 * Aces copied above the Kings, so that runs can end on either side. */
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

/* Puts a card at a random place in the stock, by one step of a Fisher-Yates shuffle. */
static inline void shuffle_in(rr_game *game, uint8_t *stock, int card) {
    int size = game->stock_size++, place = rr_below(&game->shuffles, size + 1);
    stock[size] = stock[place];
    stock[place] = (uint8_t)card;
}

static inline void shuffle_all_in(rr_game *game, rr_cards cards) {
    for (uint8_t *stock = RR_STOCK(game); cards; cards &= cards - 1) shuffle_in(game, stock, rr_lowest(cards));
}

/* The legal moves of a turn as masks, from which a policy can choose without listing them. */
typedef struct {
    rr_cards plays, in_melds, fits;
    bool draw, take, stop; /* to stop is to pass, or to end once the Mau-Mau move is made */
} rr_options;

/* The playout loop's functions are told whether there are `several` decks, so that the compiler can
 * make a version for one deck. */
#define STOCK(game, several) ((several) ? (game)->long_stock : (game)->stock)
#define DISCARD(game, several) ((several) ? (game)->long_discard : (game)->discard)

rr_options rr_options_of(const rr_game *game, bool several);
void rr_apply_with(rr_game *game, bool several, rr_move move, bool call);
/* The cards that go on this top card, when no 7 has to be answered. */
rr_cards rr_playable_on(const rr_game *game, int top);
/* Writes encoding 2. */
void rr_summarise(const rr_game *game, int seat, int8_t numbers[RR_MOST_INPUTS]);

static inline rr_move stop_move(const rr_game *game) {
    return rr_make_move(game->maumau_done ? RR_END : RR_PASS, 0, 0);
}

/* Each writes moves, and returns where they end. */
rr_move *rr_list_melds(rr_cards in_melds, rr_move *moves);
rr_move *rr_list_lay_offs(const rr_game *game, rr_cards fits, rr_move *moves);

#endif
