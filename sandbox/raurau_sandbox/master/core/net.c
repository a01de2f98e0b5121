/* The value net: one-hot inputs, two layers of rectifiers, and a sigmoid for each output. */

#include "master.h"

enum { ONE = 1024 }; /* in the first layer's fixed point, whose sums so reach up to 32 */

void unpack(const packed_net *packed, net *net) {
    for (int input = 0; input < INPUTS; input++) {
        float scale = packed->scales[input] * ONE;
        for (int unit = 0; unit < WIDE; unit++) {
            float weight = packed->first[input][unit] * scale;
            net->first[input][unit] = (int16_t)(weight + __builtin_copysignf(0.5f, weight));
        }
    }
    net->upper = packed->upper;
}

/* Works out exp(-x) as exp(-x / 64) squared six times. The C libraries' own exp differ in their
 * last bits, and every machine must get the same result. */
static float sigmoid(float x) {
    float small = (x < -16 ? 16 : x > 16 ? -16 : -x) * (1.0f / 64);
    float power = 1 + small * (1 + small * (0.5f + small * (1.0f / 6)));
    for (int squarings = 0; squarings < 6; squarings++) power *= power;
    return 1 / (1 + power);
}

void last_layer(const upper_layers *upper, lanes narrow[NARROW / LANES], float outputs[OUTPUTS]) {
    typedef int32_t masks __attribute__((vector_size(4 * LANES)));
    for (int part = 0; part < NARROW / LANES; part++)
        narrow[part] = (lanes)((masks)narrow[part] & (narrow[part] > 0));
    for (int output = 0; output < OUTPUTS; output++) {
        const float *weights = upper->last[output];
        lanes sum = {0};
        for (int part = 0; part < NARROW / LANES; part++) sum += narrow[part] * ((const lanes *)weights)[part];
        float total = ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
        outputs[output] = sigmoid(total + weights[NARROW]);
    }
}

/* Half of the first layer's units, which is as many as WebAssembly's registers hold. The sums are
 * unsigned, so that they wrap round in the same way everywhere. */
enum { HALF = WIDE / 2 };
typedef uint16_t half_row __attribute__((vector_size(2 * HALF), aligned(64), may_alias));
typedef int16_t half_layer __attribute__((vector_size(2 * HALF), aligned(64), may_alias));
typedef int16_t sixteen __attribute__((vector_size(32), may_alias));
typedef bool sixteen_bits __attribute__((ext_vector_type(16)));

/* Sets half of the first layer's units, and returns a bit for each that is above 0. */
static inline uint64_t first_layer(const net *net, const inputs *inputs, int start, int16_t *wide) {
    half_row sum = {0};
    for (int i = 0; i < inputs->count; i++) sum += *(const half_row *)&net->first[inputs->active[i]][start];
    *(half_layer *)&wide[start] = (half_layer)sum;
    uint64_t lit = 0;
    for (int unit = 0; unit < HALF; unit += 16) {
        sixteen_bits above = __builtin_convertvector(*(sixteen *)&wide[start + unit] > 0, sixteen_bits);
        lit |= (uint64_t)__builtin_bit_cast(uint16_t, above) << unit;
    }
    return lit;
}

void forward(const net *net, const inputs *inputs, float outputs[OUTPUTS]) {
    _Alignas(64) int16_t wide[WIDE];
    uint64_t lit[] = {first_layer(net, inputs, 0, wide), first_layer(net, inputs, HALF, wide)};
    lanes narrow[NARROW / LANES];
    for (int part = 0; part < NARROW / LANES; part++) narrow[part] = ((const lanes *)net->upper.second[WIDE])[part];
    for (int half = 0; half < 2; half++) {
        for (uint64_t left = lit[half]; left; left &= left - 1) {
            int unit = half * HALF + __builtin_ctzll(left);
            float value = wide[unit] * (1.0f / ONE);
            for (int part = 0; part < NARROW / LANES; part++)
                narrow[part] += value * ((const lanes *)net->upper.second[unit])[part];
        }
    }
    last_layer(&net->upper, narrow, outputs);
}
