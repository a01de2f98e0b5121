/* The entry points of core.wasm. Python owns the memory past `free_memory`, and passes addresses
 * in it. native.py mirrors the structs. */

#include "core/raurau.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

extern char __heap_base;

void *EXPORT(free_memory)(void) { return &__heap_base; }

/* One game */

int EXPORT(legal_moves)(const rr_game *game, rr_move *moves) { return rr_legal_moves(game, moves); }

void EXPORT(legal_mask)(const rr_game *game, uint64_t *mask) { rr_legal_mask(game, mask); }

void EXPORT(apply)(rr_game *game, rr_move move, int call) { rr_apply(game, move, call); }

void EXPORT(score)(const rr_game *game, int seat, double *out) { *out = rr_score(game, seat); }

/* A search */

typedef struct {
    rr_knowledge knowledge;
    rr_random random;
    rr_move moves[RR_MOST_MOVES];
    double totals[RR_MOST_MOVES];
} search;

void EXPORT(sample)(search *s, rr_game *game) { rr_sample(&s->knowledge, game, &s->random); }

void EXPORT(playouts)(search *s, int move_count, int samples, rr_policy policy) {
    rr_playouts(&s->knowledge, s->moves, move_count, samples, policy, &s->random, s->totals);
}

/* A batch */

/* Deals have a generator of their own, so that they do not depend on the play. */
typedef struct {
    rr_game game;
    rr_random deals, choices;
    uint64_t legal[RR_MASK_WORDS];
} table;

void EXPORT(deal)(table *tables, int count, const rr_rules *rules, rr_random seed) {
    for (table *t = tables; t < tables + count; t++) {
        t->deals = rr_next(&seed);
        t->choices = rr_next(&seed);
        rr_deal(&t->game, rules, rr_next(&t->deals));
        rr_legal_mask(&t->game, t->legal);
    }
}

void EXPORT(observe)(const table *tables, int count, const int32_t *seats, uint64_t *out) {
    for (int i = 0; i < count; i++)
        rr_observe(&tables[i].game, seats[i], out + i * RR_OBSERVATION_WORDS);
}

void EXPORT(house_actions)(table *tables, int count, rr_policy policy, int32_t *actions) {
    for (table *t = tables; t < tables + count; t++)
        *actions++ = rr_action_of(&t->game, rr_choose(&t->game, policy, &t->choices));
}

/* Returns the first game whose action is illegal, before any game has changed, or else -1. */
int EXPORT(step)(table *tables, int count, const int32_t *actions, float *rewards, bool *done) {
    for (int i = 0; i < count; i++) {
        if (!(tables[i].legal[actions[i] / 64] >> actions[i] % 64 & 1)) return i;
    }
    for (table *t = tables; t < tables + count; t++) {
        rr_game *game = &t->game;
        rr_apply(game, rr_move_of(game, *actions++), true);
        for (int seat = 0; seat < game->rules.players; seat++)
            *rewards++ = game->ended ? (float)(2 * rr_score(game, seat) - 1) : 0;
        if ((*done++ = game->ended)) {
            rr_rules rules = game->rules;
            rr_deal(game, &rules, rr_next(&t->deals));
        }
        rr_legal_mask(game, t->legal);
    }
    return -1;
}
