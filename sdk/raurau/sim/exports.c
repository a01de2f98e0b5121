/* The entry points of core.wasm. Python owns the memory past `free_memory`, and passes addresses
 * in it. native.py mirrors the structs. */

#include "core/internal.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

extern char __heap_base;

void *EXPORT(free_memory)(void) { return &__heap_base; }

/* One game, for the tests that hold the core to the Python engine */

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

void EXPORT(playouts)(search *s, int move_count, int samples, const rr_plan *plan) {
    rr_search(&s->knowledge, s->moves, move_count, samples, plan, &s->random, s->totals);
}

void EXPORT(weigh)(const rr_game *game, const rr_net *net, search *s) {
    for (int left = rr_legal_moves(game, s->moves); left--;)
        s->totals[left] = rr_net_worth(game, s->moves[left], net);
}

/* A State. Its calls take no arguments, which makes them quicker from Python. */

static struct {
    rr_game game;
    rr_random random;
    double scores[RR_MOST_SEATS];
    const rr_knowledge *knowledge;
    const rr_plan *plan;
    int32_t to_move, action_count, actions[RR_MOST_MOVES];
} state;

void *EXPORT(state_address)(void) { return &state; }

COLD void EXPORT(state_list)(void) {
    uint64_t mask[RR_MASK_WORDS];
    rr_legal_mask(&state.game, mask);
    int count = 0;
    for (int word = 0; word < RR_MASK_WORDS; word++) {
        for (uint64_t bits = mask[word]; bits; bits &= bits - 1)
            state.actions[count++] = 64 * word + rr_lowest(bits);
    }
    state.action_count = count;
    state.to_move = rr_to_move(&state.game);
}

void EXPORT(state_sample)(void) {
    rr_sample(state.knowledge, &state.game, &state.random);
    state_list();
}

void EXPORT(deal)(const rr_rules *rules, rr_random seed) {
    rr_deal(&state.game, rules, seed);
    state_list();
}

/* Makes the first of `actions`. */
void EXPORT(state_step)(void) {
    rr_apply(&state.game, rr_move_of(&state.game, state.actions[0]), true);
    state_list();
}

void EXPORT(state_play_out)(void) {
    rr_game *game = &state.game;
    for (int seat = 0; seat < game->rules.players; seat++) {
        if (!state.plan->player) rr_play_out(game, seat, state.plan->policy, rr_next(&state.random));
    }
    while (!game->ended) rr_apply(game, rr_plan_move(game, state.plan, &state.random), true);
    for (int seat = 0; seat < game->rules.players; seat++) state.scores[seat] = rr_score(game, seat);
}

/* A batch */

/* Deals have a generator of their own, so that they do not depend on the play. */
typedef struct {
    rr_random deals, choices;
    int32_t to_move;
    uint64_t legal[RR_MASK_WORDS];
    rr_game game;
} table;

/* Tables are packed: each ends with the last byte that its game uses. */
#define FOR_EACH_TABLE(t, count) \
    for (int left = count, size = __builtin_offsetof(table, game) + bytes_used(&t->game.rules); \
         left--; t = (table *)((char *)t + size))

static void refresh(table *t) {
    rr_legal_mask(&t->game, t->legal);
    t->to_move = rr_to_move(&t->game);
}

/* Starts each game: by a deal under `rules`, as a sample of `knowledge`, or with neither from the
 * position that the table holds. */
void EXPORT(start)(table *t, int count, rr_random seed, const rr_rules *rules,
                   const rr_knowledge *knowledge) {
    if (rules || knowledge) t->game.rules = rules ? *rules : knowledge->known.rules; /* for the size */
    FOR_EACH_TABLE(t, count) {
        t->deals = rr_next(&seed);
        t->choices = rr_next(&seed);
        rr_random random = rr_next(&t->deals);
        if (rules) rr_deal(&t->game, rules, random);
        else if (knowledge) rr_sample(knowledge, &t->game, &random);
        else t->game.shuffles = random;
        refresh(t);
    }
}

/* RR_NOBODY stands for the seat to move, or in a finished game for the last one on turn. */
static int observer(const rr_game *game, int seat) {
    return seat != RR_NOBODY ? seat : game->asking == RR_NOBODY ? game->turn : game->asking;
}

void EXPORT(observe)(table *t, int count, const int32_t *seats, uint64_t *out) {
    FOR_EACH_TABLE(t, count) {
        rr_observe(&t->game, observer(&t->game, *seats++), out);
        out += RR_OBSERVATION_WORDS;
    }
}

void EXPORT(encode)(table *t, int count, const int32_t *seats, int encoding, int8_t *out) {
    FOR_EACH_TABLE(t, count) {
        rr_encode(&t->game, observer(&t->game, *seats++), encoding, out);
        out += RR_MOST_INPUTS;
    }
}

/* It spoils the tables, so hand it copies. */
void EXPORT(afterstates)(table *t, int count, const int32_t *actions, int encoding, int8_t *out) {
    FOR_EACH_TABLE(t, count) {
        rr_apply_unseen(&t->game, rr_move_of(&t->game, *actions++));
        rr_encode(&t->game, t->to_move, encoding, out);
        out += RR_MOST_INPUTS;
    }
}

void EXPORT(choose)(table *t, int count, const rr_plan *plan, int32_t *actions) {
    FOR_EACH_TABLE(t, count) {
        const rr_game *game = &t->game;
        *actions++ = game->ended ? 0 : rr_action_of(game, rr_plan_move(game, plan, &t->choices));
    }
}

void EXPORT(values)(const rr_net *net, int count, const int8_t *observations, float *out) {
    for (int i = 0; i < count; i++) out[i] = rr_net_value(net, observations + i * RR_MOST_INPUTS);
}

/* Returns the first game whose action is illegal, before any game has changed, or else -1. */
int EXPORT(step)(table *t, int count, const int32_t *actions, bool redeal, float *rewards,
                 bool *done) {
    table *checked = t;
    int i = 0;
    FOR_EACH_TABLE(checked, count) {
        bool legal = checked->legal[actions[i] / 64] >> actions[i] % 64 & 1;
        if (!legal && checked->to_move != RR_NOBODY) return i;
        i++;
    }
    FOR_EACH_TABLE(t, count) {
        rr_game *game = &t->game;
        bool going = !game->ended;
        if (going) rr_apply(game, rr_move_of(game, *actions), true);
        actions++;
        for (int seat = 0; seat < game->rules.players; seat++)
            *rewards++ = going && game->ended ? (float)(2 * rr_score(game, seat) - 1) : 0;
        if ((*done++ = game->ended) && redeal) rr_deal(game, &game->rules, rr_next(&t->deals));
        refresh(t);
    }
    return -1;
}
