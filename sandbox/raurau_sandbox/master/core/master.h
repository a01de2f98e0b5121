/* What house:master knows, how it values a position, and how it weighs its moves. The bot, the
 * review and the trainer all run this code, on top of the simulator's rules. */

#ifndef MASTER_H
#define MASTER_H

#include "raurau.h"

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
    rr_cards not_in_stock, last_laid;
    int32_t wish, pile_size;
    bool sevens_due;
    uint8_t pile[52]; /* the discard pile, as far as it was seen played */
} memory;

typedef struct {
    rr_game game;
    memory memory;
} table;

/* The cards that go on a top card whose effect is spent. */
rr_cards following(const rr_rules *rules, int top, int wish);
void remember(table *table, event event);
/* Makes a legal move of the seat on turn, and remembers it. */
void step(table *table, rr_move move);
/* Turns the discard pile, less its top, into the stock, in no special order. */
void restock_in_order(table *table);
rr_cards unseen_by(const rr_game *game, int seat);

/* features.c: a position as the net's inputs */

enum { INPUTS = 2240, MOST_ACTIVE = 192 };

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

/* Sums are made in a fixed order, so every machine gets the same bits. */
typedef float lanes __attribute__((vector_size(4 * LANES), may_alias));

typedef struct {
    _Alignas(64) float first[INPUTS][WIDE];
    float second[WIDE + 1][NARROW]; /* the last row is the bias */
    float last[NARROW + LANES];     /* then the bias */
} net;

/* A net as it is stored: each row of the first layer as bytes times a scale. */
typedef struct {
    int8_t first[INPUTS][WIDE];
    float scales[INPUTS], second[WIDE + 1][NARROW], last[NARROW + LANES];
} packed_net;

/* The hidden layers' values in one forward pass, which the trainer needs too. */
typedef struct {
    _Alignas(64) float wide[WIDE];
    float narrow[NARROW];
    int32_t lit_count;
    uint8_t lit[WIDE + 1]; /* the wide units above 0 */
} activity;

void unpack(const packed_net *packed, net *net);
/* Estimates the share of the opponents still in the game that the seat will outplace. */
float forward(const net *net, const inputs *inputs, activity *activity);

/* search.c */

enum { DUEL, CROWD, NETS }; /* one net for two seats left in the game, and one for more */

static inline int seats_left(const rr_game *game) {
    return game->rules.players - game->finished_count;
}
/* The score of a seat that outplaces all who are left. */
static inline float at_stake(const rr_game *game) {
    return (float)(seats_left(game) - 1) / (float)(game->rules.players - 1);
}

/* A way to spend the rest of a turn. `index` is the first move's place among the legal ones. */
typedef struct {
    rr_move first, second;
    int32_t index;
    float score;
} plan;

/* A seat's expected score in a position as `describe` takes it. */
float appraise(const net nets[NETS], const table *table, int seat, rr_cards unseen, bool drawing);
/* The master's plan for the seat on turn. With `dice` it is a random plan, for exploring. */
plan best_plan(const net nets[NETS], const table *table, rr_random *dice);
/* Sets the expected score of the seat on turn after each legal move, and returns their number. */
int weigh_moves(const net nets[NETS], const table *table, float scores[RR_MOST_MOVES]);

#endif
