/* The value net: one-hot inputs, two layers of rectifiers, and a sigmoid. */

#include "master.h"

void unpack(const packed_net *packed, net *net) {
    for (int input = 0; input < INPUTS; input++) {
        for (int unit = 0; unit < WIDE; unit++)
            net->first[input][unit] = packed->first[input][unit] * packed->scales[input];
    }
    __builtin_memcpy(net->second, packed->second, sizeof net->second);
    __builtin_memcpy(net->last, packed->last, sizeof net->last);
}

/* Works out exp(-x) as exp(-x / 256) squared eight times. The C libraries' own exp differ in their
 * last bits, and every machine must get the same result. */
static float sigmoid(float x) {
    double small = (x < -16 ? 16 : x > 16 ? -16 : -x) / 256.0;
    double power = 1 + small * (1 + small * (0.5 + small / 6));
    for (int squarings = 0; squarings < 8; squarings++) power *= power;
    return (float)(1 / (1 + power));
}

enum { AT_ONCE = NARROW / LANES }; /* sums that stay in registers */

static void first_layer(const net *net, const inputs *inputs, activity *activity) {
    for (int start = 0; start < WIDE; start += NARROW) {
        lanes sums[AT_ONCE] = {0};
        for (int i = 0; i < inputs->count; i++) {
            const lanes *row = (const lanes *)&net->first[inputs->active[i]][start];
            for (int part = 0; part < AT_ONCE; part++) sums[part] += row[part];
        }
        for (int part = 0; part < AT_ONCE; part++) ((lanes *)&activity->wide[start])[part] = sums[part];
    }
    /* List the units above 0, with no branch. The second layer skips all others. */
    int lit = 0;
    for (int unit = 0; unit < WIDE; unit++) {
        activity->lit[lit] = (uint8_t)unit;
        lit += activity->wide[unit] > 0;
    }
    activity->lit_count = lit;
}

float forward(const net *net, const inputs *inputs, activity *activity) {
    first_layer(net, inputs, activity);
    lanes sums[AT_ONCE];
    for (int part = 0; part < AT_ONCE; part++) sums[part] = ((const lanes *)net->second[WIDE])[part];
    for (int i = 0; i < activity->lit_count; i++) {
        int unit = activity->lit[i];
        for (int part = 0; part < AT_ONCE; part++)
            sums[part] += activity->wide[unit] * ((const lanes *)net->second[unit])[part];
    }
    typedef int32_t masks __attribute__((vector_size(4 * LANES)));
    lanes products = {0};
    for (int part = 0; part < AT_ONCE; part++) {
        lanes rectified = (lanes)((masks)sums[part] & (sums[part] > 0));
        ((lanes *)activity->narrow)[part] = rectified;
        products += rectified * ((const lanes *)net->last)[part];
    }
    float sum = net->last[NARROW];
    for (int lane = 0; lane < LANES; lane++) sum += products[lane];
    return sigmoid(sum);
}
