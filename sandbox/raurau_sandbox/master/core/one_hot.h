/* Writing one-hot inputs, for features.c. */

#include "master.h"

/* A group of inputs has one for each combination of a few small numbers. */
typedef struct {
    int value, size;
} digit;

/* A number from 0 to size - 1. Any beyond that count as the nearest. */
static inline digit upto(int size, int value) {
    return (digit){value < 0 ? 0 : value < size ? value : size - 1, size};
}
static inline digit flag(bool value) { return (digit){value, 2}; }
static inline digit join(digit high, digit low) {
    return (digit){high.value * low.size + low.value, high.size * low.size};
}
#define JOIN(a, b, c, d, e, ...) join(join(join(join(a, b), c), d), e)
#define NONE ((digit){0, 1})
#define INPUT(...) JOIN(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE)

typedef struct {
    uint16_t *next;
    int group; /* the first input of the current group */
} writer;

/* ONE is a group of its own. Several MARKs share a group, which CLOSE ends. */
#define MARK(offset, ...) (*out->next++ = (uint16_t)(out->group + (offset) + INPUT(__VA_ARGS__).value))
#define CLOSE(size) (out->group += (size))
#define ONE(...) (MARK(0, __VA_ARGS__), CLOSE(INPUT(__VA_ARGS__).size))

/* 0 for never, size - 1 for surely, and even steps between. */
static inline digit odds(int size, float chance) {
    int between = 1 + (int)(chance * (float)(size - 2));
    return upto(size, chance <= 0 ? 0 : chance >= 1 ? size - 1 : between);
}

/* 0, 1, 2, 3, 4-5, 6-7, 8-11, 12-15, 16-23 and so on. */
static inline int scale(int count) {
    if (count < 4) return count;
    int power = 31 - __builtin_clz((unsigned)count);
    return 2 * power + (count >> (power - 1) & 1);
}
