/* What house:master knows, how it values a position, and how it weighs its moves. The bot, the
 * review and the trainer all run this code, on top of the simulator's rules. */

#ifndef MASTER_H
#define MASTER_H

#include "internal.h"

/* memory.c: what every seat has seen */

typedef enum { PLAYED, DREW, TOOK, LAID, RETURNED, RESTOCKED } event_kind;

/* An event, as judge.py packs it. `number` is a play's wish, or how many cards were drawn. */
typedef struct {
    rr_cards cards;
    int16_t kind, seat, number;
} event;

enum { AGES = 4 };

/* What one seat has given away about its hand. */
typedef struct {
    rr_cards took;
    /* lacks[n] has the cards that the seat probably did not hold n drawn cards ago. */
    rr_cards lacks[AGES];
    rr_cards wished, switched; /* the suit that it last chose, with a Jack or by rank */
    int32_t takes, bluffs;     /* a bluff is to show a card that it seemed to lack */
} seat_memory;

typedef struct {
    seat_memory seats[RR_MOST_SEATS];
    rr_cards not_in_stock; /* empty with several decks, where a copy may always be in it */
    rr_cards last_laid;
    int32_t wish, pile_size;
    bool sevens_due;
    uint8_t pile[RR_MOST_CARDS]; /* the discard pile, as far as it was seen played */
} memory;

typedef struct {
    memory memory;
    rr_game game; /* last, since one deck uses only its start */
} table;

static inline void copy_table(table *to, const table *from) {
    __builtin_memcpy(to, from, __builtin_offsetof(table, game) + bytes_used(&from->game.rules));
}

/* Cards with their further copies, as raurau.h describes. */
typedef struct {
    rr_cards cards, copies[RR_COPIES];
} pile;

/* The cards that go on a top card whose effect is spent. */
rr_cards following(const rr_rules *rules, int top, int wish);
void remember(table *table, event event);
/* Makes a legal move of the seat on turn, and remembers it. */
void step(table *table, rr_move move);
/* Turns the discard pile, less its top, into the stock, in no special order. */
void restock_in_order(table *table);
/* The cards in the stock and the other hands. */
pile hidden_from(const rr_game *game, int seat);
/* The cards of which at least one copy is hidden. */
static inline rr_cards unseen_by(const rr_game *game, int seat) { return hidden_from(game, seat).cards; }

/* features.c: a position as the net's inputs */

enum { INPUTS = 3264, MOST_ACTIVE = 320 };

/* The inputs that are 1. All others are 0. */
typedef struct {
    int32_t count;
    uint16_t active[MOST_ACTIVE];
} inputs;

/* Writes the inputs for a position as `seat` sees it: of the other hands and the stock it reads
 * only the sizes. The seat's turn has just ended or, with `drawing`, it has chosen to draw and has
 * not yet seen the card. */
void describe(const table *table, int seat, rr_cards unseen, bool drawing, inputs *inputs);
/* The hidden cards that the stock can hold. */
rr_cards stock_pool(const table *table, rr_cards unseen);

/* net.c */

/* The units of the first and second hidden layer, and the floats in one vector. */
enum { WIDE = 128, NARROW = 32, LANES = 8 };
/* A net's outputs. SCORE is the share of the opponents still in the game that the seat will
 * outplace, and DELAY is how late its game will end: 1 at the turn limit, and less before. */
enum { SCORE, DELAY, OUTPUTS };

/* Sums are made in a fixed order, so every machine gets the same bits. */
typedef float lanes __attribute__((vector_size(4 * LANES), may_alias));

typedef struct {
    _Alignas(32) float second[WIDE + 1][NARROW]; /* the last row is the bias */
    float last[OUTPUTS][NARROW + LANES];         /* then the bias */
} upper_layers;

/* The first layer is in fixed point, since most of the time goes into adding up its rows. */
typedef struct {
    _Alignas(64) int16_t first[INPUTS][WIDE];
    upper_layers upper;
} net;

/* A net as it is stored: each row of the first layer as bytes times a scale. */
typedef struct {
    int8_t first[INPUTS][WIDE];
    float scales[INPUTS];
    upper_layers upper;
} packed_net;

void unpack(const packed_net *packed, net *net);
void forward(const net *net, const inputs *inputs, float outputs[OUTPUTS]);
/* The end of a forward pass, which the trainer shares. It rectifies `narrow` in place. */
void last_layer(const upper_layers *upper, lanes narrow[NARROW / LANES], float outputs[OUTPUTS]);

/* turn.c: the ways to spend one turn */

/* With one deck there is a net for two seats left in the game, and one for more. The third plays
 * all games with several decks. */
enum { DUEL, CROWD, DECKS, NETS };

static inline int seats_left(const rr_game *game) {
    return game->rules.players - game->finished_count;
}
static inline int net_for(const rr_game *game) {
    return several_decks(game) ? DECKS : seats_left(game) > 2 ? CROWD : DUEL;
}
/* The score of a seat that outplaces all who are left. */
static inline float at_stake(const rr_game *game) {
    return (float)(seats_left(game) - 1) / (float)(game->rules.players - 1);
}

/* The score that the master gives up to avoid a DELAY of 1. With none, two masters would circle each
 * other to the turn limit in a third of their games. With several decks it takes more, since the
 * search seldom knows enough cards to find a way out. */
static inline float impatience_in(const rr_game *game) { return several_decks(game) ? 0.5f : 0.25f; }

typedef struct {
    const net *nets;
    float impatience;
    int32_t work; /* done so far, in units of about five nanoseconds */
} thinker;

/* What a seat can expect: the net's outputs, each times what is at stake. */
typedef struct {
    float score, delay;
} forecast;

static inline float merit_of(const thinker *thinker, forecast forecast) {
    return forecast.score - thinker->impatience * forecast.delay;
}

/* A way to spend the rest of a turn. `second` is the Rommé move, if `first` leaves room for one and
 * is no draw. */
typedef struct {
    rr_move first, second;
    forecast forecast;
    float merit;
} plan;

enum { MOST_PLANS = 8 };

/* The best plans, best first. */
typedef struct {
    int32_t room, count;
    plan plans[MOST_PLANS];
} shortlist;

/* How many pairs of a Mau-Mau and a Rommé move are tried, roughly. */
enum { QUICK = 8, THOROUGH = 160 };

/* A seat's forecast in a position as `describe` takes it. */
forecast appraise(thinker *thinker, const table *table, int seat, rr_cards unseen, bool drawing);
/* The `room` best plans of the seat on turn, by the net alone. */
shortlist best_plans(thinker *thinker, const table *table, int breadth, int room);
static inline plan best_plan(thinker *thinker, const table *table, int breadth) {
    return best_plans(thinker, table, breadth, 1).plans[0];
}
/* Makes a plan's moves. After a draw the seat may still have its Rommé move. */
void follow(table *table, const plan *plan);
/* Sets the expected score of the seat on turn after each legal move, and returns their number. */
int weigh_moves(thinker *thinker, const table *table, float scores[RR_MOST_MOVES]);

/* guessing.c */

/* Deals the cards that the seat on turn cannot see, in keeping with what it remembers. */
void guess_hidden_cards(table *table, rr_random *dice);
/* How many cards in the other hands the seat on turn does not know. */
int count_unknown_cards(const table *table);

/* search.c */

/* The master's move. It stops searching when `thinker->work` reaches `most_work`. */
rr_move search(thinker *thinker, const table *table, int32_t most_work);

#endif
