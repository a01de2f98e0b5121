/* Writes the net's one-hot inputs, for features.c.
 *
 * A feature is a small whole number, called a digit. A group of inputs crosses up to five digits:
 * it has one input for each combination of their values, and the combination that holds is set to
 * 1. So GROUP(upto(4, jacks), flag(drawing)) takes 4 * 2 inputs, and sets the one with the number
 * 2 * jacks + drawing. Groups follow each other in the order in which they are written. */

#include "master.h"

/* A `value` from 0 to `size` - 1. */
typedef struct {
    int value, size;
} digit;

/* Makes a digit of `value`, clamped to the range from 0 to size - 1. */
static inline digit upto(int size, int value) {
    return (digit){value < 0 ? 0 : value < size ? value : size - 1, size};
}
static inline digit flag(bool value) { return (digit){value, 2}; }
/* Combines two digits into one, as tens and ones make a number. */
static inline digit join(digit high, digit low) {
    return (digit){high.value * low.size + low.value, high.size * low.size};
}
/* INPUT joins one to five digits. It pads them with NONE, which changes no number. */
#define JOIN(a, b, c, d, e, ...) join(join(join(join(a, b), c), d), e)
#define NONE ((digit){0, 1})
#define INPUT(...) JOIN(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE)

typedef struct {
    uint16_t *next; /* where the number of the next active input goes */
    int group;      /* the first input of the current group */
} writer;

/* These write to the `writer *out` of the calling function.
 * SET_INPUT sets one input of the current group, `offset` inputs past its start. A loop over cards
 * or suits calls it many times, so that they all share the group and its weights.
 * END_GROUP moves on past a group of `size` inputs. GROUP does both, for a single input. */
#define SET_INPUT(offset, ...) \
    (*out->next++ = (uint16_t)(out->group + (offset) + INPUT(__VA_ARGS__).value))
#define END_GROUP(size) (out->group += (size))
#define GROUP(...) (SET_INPUT(0, __VA_ARGS__), END_GROUP(INPUT(__VA_ARGS__).size))

/* Makes a digit of a probability: 0 for never, size - 1 for surely, and even steps between. */
static inline digit odds(int size, float chance) {
    int between = 1 + (int)(chance * (float)(size - 2));
    return upto(size, chance <= 0 ? 0 : chance >= 1 ? size - 1 : between);
}

/* Numbers the buckets 0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15, 16-23 and so on, from 0. */
static inline int log_bucket(int count) {
    if (count < 4) return count;
    int power = 31 - __builtin_clz((unsigned)count);
    return 2 * power + (count >> (power - 1) & 1);
}
