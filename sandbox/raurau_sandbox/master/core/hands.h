/* What a hand can do, and what another seat may hold, for features.c. */

#include "one_hot.h"

#define COUNT rr_count
/* Loops over a pile, lowest card first. `card` is a mask with one bit. */
#define FOR_EACH_CARD(card, cards) \
    for (rr_cards rest = (cards), card; (card = rest & -rest); rest &= rest - 1)

static inline rr_cards suit_of(rr_cards card) { return RR_SUIT(rr_lowest(card) % 4); }
static inline rr_cards rank_of(rr_cards card) { return RR_RANK(rr_lowest(card) / 4); }

/* 0 for a plain card, 1 for a 7, 2 for a Jack, 3 for an Ace and 4 for a King. */
static inline digit effect_of(const rr_rules *rules, rr_cards card) {
    return (digit){!!(card & rules->sevens) + 2 * !!(card & rules->jacks) +
                       3 * !!(card & rules->aces) + 4 * !!(card & rules->kings), 5};
}

/* The cards that would make a meld with two of these. A shift by 4 is one rank up or down, and the
 * Aces are copied above the Kings. `pairs` has the clubs' bit of each rank that is held twice. */
static inline rr_cards completing(rr_cards cards) {
    rr_cards line = line_of(cards);
    rr_cards runs = (line >> 4 & (line >> 8 | line << 4)) | (line << 4 & line << 8);
    rr_cards both = cards & cards >> 1, either = cards | cards >> 1;
    rr_cards pairs = (both | both >> 2 | (either & either >> 2)) & RR_SUIT(0);
    return (runs | (runs >> 52 & RR_RANK(0)) | pairs * 0xF) & RR_DECK & ~cards;
}

/* Whether one Rommé move, or none, sheds all these cards. */
static inline bool goes_at_once(rr_cards cards, rr_cards fits) {
    if (COUNT(cards) < 2) return !(cards & ~fits);
    return !(cards & ~rank_of(cards) && cards & ~suit_of(cards)) && rr_meldable(cards) == cards;
}

/* Cards split into melds that share none, and those left over. */
typedef struct {
    rr_cards left;
    int melds;
} split;

static inline split without_runs(split from) {
    rr_cards line = line_of(from.left), starts = line & line >> 4 & line >> 8;
    rr_cards in_runs = cards_of(starts | starts << 4 | starts << 8);
    return (split){from.left & ~in_runs, from.melds + COUNT(starts & ~(starts << 4))};
}

/* Takes out the sets that have one of the `wanted` cards. */
static inline split without_sets(split from, rr_cards wanted) {
    rr_cards both = from.left & from.left >> 1, either = from.left | from.left >> 1;
    rr_cards ranks = ((both & either >> 2) | (either & both >> 2)) & CLUBS;
    ranks &= wanted | wanted >> 1 | wanted >> 2 | wanted >> 3;
    return (split){from.left & ~(ranks * 0xF), from.melds + COUNT(ranks)};
}

/* The better of two quick tries: runs first, or first the sets whose cards the runs would leave. */
static inline split split_up(rr_cards cards) {
    split whole = {cards, 0}, no_runs = without_runs(whole), one = without_sets(no_runs, RR_DECK);
    split other = without_sets(without_runs(without_sets(whole, no_runs.left)), RR_DECK);
    return 2 * COUNT(other.left) + other.melds < 2 * COUNT(one.left) + one.melds ? other : one;
}

typedef struct {
    rr_cards cards, in_melds, hard; /* a hard card must find its own way to the discard pile */
    rr_cards last_plays;            /* playing one of these ends the hand in that turn */
    rr_cards left;                  /* those left over when the hand is split into melds */
    int melds, singles;             /* how many melds that makes, and how many cards are in none */
    int turns;                      /* the fewest in which it could go out, roughly */
} hand;

/* Splits a hand into melds. Cards that are not among `known` count as singles. */
static inline void count_turns(const rr_game *game, hand *hand, pile known, int size) {
    hand->singles = size;
    do { /* what one layer leaves over may make melds with the further copies */
        split split = split_up(known.cards);
        rr_cards melded = known.cards ^ split.left;
        hand->melds += split.melds;
        hand->singles -= COUNT(melded);
        rr_remove_cards(&known.cards, known.copies, melded);
        if (!melded) break;
    } while (several_decks(game));
    hand->left = known.cards;
    /* A turn sheds one card by playing it, and one meld or one card that fits the table. */
    int plays = hand->singles - COUNT(hand->left & game->fits);
    int most = plays > hand->melds ? plays : hand->melds, half = (hand->singles + hand->melds + 1) / 2;
    hand->turns = most > half ? most : half;
}

static hand hand_of(const rr_game *game, pile known, int size) {
    rr_cards cards = known.cards;
    hand hand = {.cards = cards, .in_melds = rr_meldable(cards)};
    hand.hard = cards & ~hand.in_melds & ~game->fits & ~game->rules.jacks;
    count_turns(game, &hand, known, size);
    if (size == COUNT(cards) && (size <= 2 || COUNT(cards & ~hand.in_melds) <= 1)) {
        FOR_EACH_CARD(card, cards)
            hand.last_plays |= goes_at_once(cards ^ card, game->fits) ? card : 0;
    }
    return hand;
}

/* 3 if a card goes into one of the hand's melds, 2 if it could but is left over, else 1 if it can
 * be laid off, else 0. */
static inline digit romme_use(const rr_game *game, const hand *hand, rr_cards card) {
    return upto(4, card & hand->in_melds ? 2 + !(card & hand->left) : !!(card & game->fits));
}

/* Counts the suits among the cards, by folding all ranks onto the lowest four bits. */
static inline int suits_in(rr_cards cards) {
    for (int shift = 32; shift >= 4; shift /= 2) cards |= cards >> shift;
    return COUNT(cards & 0xF);
}

/* Other seats */

/* What one seat can tell about another's hand. */
typedef struct {
    const seat_memory *memory;
    rr_cards known, maybe; /* the cards that it surely holds, and those that it may hold */
    rr_cards not_lacked;   /* those of `maybe` that it has given no sign of lacking */
    int size, unknown;     /* how many cards it holds, and how many of them are not known */
    float total;           /* the weight of all cards, by weight_of */
} rival;

static rr_cards known_cards(const table *table, int seat, rr_cards unseen) {
    const rr_game *game = &table->game;
    rr_cards took = table->memory.seats[seat].took;
    if (seats_left(game) > 2) return took & unseen;
    return game->stock_size ? (took | table->memory.not_in_stock) & unseen : unseen;
}

/* Weighs cards by how many places in the hand each could be in, counted in quarters. A card that
 * the seat lacked some draws ago can only be one of those drawn since, or else a bluff. */
static inline float weight_of(const rival *rival, rr_cards cards) {
    int weight = 4 * rival->unknown * COUNT(cards & rival->not_lacked);
    for (int age = 0; age < AGES; age++) {
        int places = age < rival->unknown ? 4 * age + 1 : 4 * rival->unknown;
        weight += places * COUNT(cards & rival->maybe & rival->memory->lacks[age]);
    }
    return (float)weight;
}

static rival rival_at(const table *table, int seat, rr_cards unseen) {
    rival rival = {.memory = &table->memory.seats[seat], .size = hand_size(&table->game, seat)};
    rival.known = known_cards(table, seat, unseen);
    rival.unknown = rival.size > COUNT(rival.known) ? rival.size - COUNT(rival.known) : 0;
    rival.not_lacked = rival.maybe = unseen & ~rival.known & ~table->game.taken;
    for (int age = 0; age < AGES; age++) rival.not_lacked &= ~rival.memory->lacks[age];
    rival.total = weight_of(&rival, RR_DECK) + 0.01f;
    return rival;
}

/* Roughly how likely the seat is to hold one of these cards. */
static float chance_holds(const rival *rival, rr_cards cards) {
    if (cards & rival->known) return 1;
    if (!rival->unknown) return 0;
    float miss = 1 - weight_of(rival, cards) / rival->total, none = 1;
    /* `none` becomes `miss` to the power of the unknown cards. */
    for (int left = rival->unknown; left; left /= 2, miss *= miss) none *= left & 1 ? miss : 1;
    return 0.999f * (1 - none);
}

static int seat_after(const rr_game *game, int seat, int direction) {
    do {
        seat += direction;
        seat = seat < 0 ? game->rules.players - 1 : seat == game->rules.players ? 0 : seat;
    } while (game->went_out[seat]);
    return seat;
}
