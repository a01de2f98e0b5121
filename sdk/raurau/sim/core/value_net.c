/* An author's value net, and playing by it. Every sum is made in a fixed order, so that all
 * machines get the same bits. For a native build that takes -ffp-contract=off. */

#include "internal.h"

typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));

enum { VECTORS = RR_UNITS_AT_ONCE / 4 }; /* sums that stay in registers */

/* A layer's inputs that are not 0. Most are, and cost nothing. */
typedef struct {
    int count;
    struct {
        int32_t row;
        float value;
    } at[RR_MOST_INPUTS + 1];
} signals;

static void list_inputs(const int8_t *numbers, int size, signals *out) {
    int count = 0;
    for (int start = 0; start < size; start += 64) {
        uint64_t set = 0;
        for (int n = 0; n < 64; n += 8) {
            /* Sets the top bit of each byte that is not 0, and gathers those eight bits. */
            uint64_t bytes, low = 0x7F7F7F7F7F7F7F7F;
            __builtin_memcpy(&bytes, numbers + start + n, 8);
            set |= ((((bytes & low) + low) | bytes) & ~low) * 0x0002040810204081 >> 56 << n;
        }
        for (; set; set &= set - 1, count++) {
            int row = out->at[count].row = start + rr_lowest(set);
            out->at[count].value = numbers[row];
        }
    }
    out->count = count;
}

/* The rectifier: lists the units above 0, with no branch. */
static void list_lit(const float *units, int width, signals *out) {
    int count = 0;
    for (int unit = 0; unit < width; unit++) {
        out->at[count].row = unit;
        out->at[count].value = units[unit];
        count += units[unit] > 0;
    }
    out->count = count;
}

static void sum_layer(const signals *in, const float *matrix, const float *bias, int width, float *units) {
    for (int start = 0; start < width; start += RR_UNITS_AT_ONCE) {
        lanes sums[VECTORS];
        for (int part = 0; part < VECTORS; part++) sums[part] = ((const lanes *)(bias + start))[part];
        for (int n = 0; n < in->count; n++) {
            const lanes *row = (const lanes *)(matrix + in->at[n].row * width + start);
            /* From the far end, so that one bounds check covers the row in WebAssembly. */
            for (int part = VECTORS; part--;) sums[part] += in->at[n].value * row[part];
        }
        for (int part = 0; part < VECTORS; part++) ((lanes *)(units + start))[part] = sums[part];
    }
}

/* exp(-x) is exp(-x / 1024) squared ten times. The C libraries' own differ in their last bits. */
static float sigmoid(float x) {
    double small = (x < -30 ? 30 : x > 30 ? -30 : -x) / 1024.0;
    double power = 1 + small * (1 + small * (0.5 + small * (1 / 6.0 + small * (1 / 24.0))));
    for (int squarings = 0; squarings < 10; squarings++) power *= power;
    return (float)(1 / (1 + power));
}

COLD float rr_net_value(const rr_net *net, const int8_t numbers[RR_MOST_INPUTS]) {
    signals in;
    float units[RR_MOST_UNITS];
    const float *matrix = net->weights;
    list_inputs(numbers, net->widths[0], &in);
    for (int layer = 1;; layer++) {
        int width = net->widths[layer];
        const float *bias = matrix + net->widths[layer - 1] * width;
        sum_layer(&in, matrix, bias, width, units);
        if (layer == net->layers) return sigmoid(units[0]);
        list_lit(units, width, &in);
        matrix = bias + width;
    }
}

COLD float rr_net_worth(const rr_game *game, rr_move move, const rr_net *net) {
    int seat = rr_to_move(game);
    rr_game after;
    copy_game(&after, game);
    rr_apply_unseen(&after, move);
    if (settled(&after, seat)) return (float)rr_score(&after, seat);
    int8_t numbers[RR_MOST_INPUTS];
    rr_encode(&after, seat, net->encoding, numbers);
    return rr_net_value(net, numbers);
}

COLD rr_move rr_net_choose(const rr_game *game, const rr_net *net, float *value) {
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves), best = 0;
    float most = -1;
    for (int number = 0; number < count && (value || count > 1); number++) {
        float tried = rr_net_worth(game, moves[number], net);
        if (tried > most) best = number, most = tried;
    }
    if (value) *value = most;
    return moves[best];
}

COLD rr_move rr_plan_move(const rr_game *game, const rr_plan *plan, rr_random *random) {
    return plan->player ? rr_net_choose(game, plan->player, 0) : rr_choose(game, plan->policy, random);
}

double rr_try_move(rr_game *game, rr_move move, const rr_plan *plan, rr_random random) {
    int seat = rr_to_move(game), last_turn = game->turns + plan->turns;
    rr_apply(game, move, true);
    if (!plan->player && !plan->judge) return rr_play_out(game, seat, plan->policy, random);
    while (!settled(game, seat)) {
        if (plan->judge && game->turns >= last_turn && rr_to_move(game) == seat) {
            float value;
            rr_net_choose(game, plan->judge, &value);
            return value;
        }
        rr_apply(game, rr_plan_move(game, plan, &random), true);
    }
    return rr_score(game, seat);
}
