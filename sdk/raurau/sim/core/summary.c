/* Encoding 2, a summary of what a seat knows. It names no suit and no rank: cards are counted by
 * their effects and their use, so that what a net learns about one holds for all like it.
 *
 * Trained weights depend on every number here, so none may change. SUMMARY in observations.py has
 * the parts' sizes. Of the other hands and the stock, this reads only sizes and taken cards. */

#include "internal.h"

#define COUNT rr_count

static int at_most(int most, int value) { return value < 0 ? 0 : value < most ? value : most; }

/* Each of these writes at `out`, and returns where the next number goes. */
static inline int8_t *number(int8_t *out, int value) {
    *out = (int8_t)value;
    return out + 1;
}
static inline int8_t *one_of(int8_t *out, int choices, int value) {
    out[at_most(choices - 1, value)] = 1;
    return out + choices;
}
#define NUMBER(value) (out = number(out, value))
#define FLAG(value) (out = number(out, (value) != 0))
#define ONE_OF(choices, value) (out = one_of(out, choices, value))

/* 0, 1, 2 to 3, 4 to 7 and so on give 0, 1, 2, 3 and so on. */
static int magnitude(int value) { return value > 0 ? 32 - __builtin_clz((unsigned)value) : 0; }

/* All cards of the ranks that are held twice or more, or three times or more. */
static inline rr_cards ranks_held_twice(rr_cards cards) {
    rr_cards both = cards & cards >> 1, either = cards | cards >> 1;
    return ((both | both >> 2 | (either & either >> 2)) & CLUBS) * 0xF;
}
static inline rr_cards ranks_held_thrice(rr_cards cards) {
    rr_cards both = cards & cards >> 1, either = cards | cards >> 1;
    return (((both & either >> 2) | (either & both >> 2)) & CLUBS) * 0xF;
}

/* The cards that would make a meld with two of these. */
static rr_cards completing(rr_cards cards) {
    rr_cards line = line_of(cards);
    rr_cards ends = (line >> 4 & (line >> 8 | line << 4)) | (line << 4 & line << 8);
    return (cards_of(ends & line_of(RR_DECK)) | ranks_held_twice(cards)) & ~cards;
}

static int suits_among(rr_cards cards) {
    for (int shift = 32; shift >= 4; shift /= 2) cards |= cards >> shift;
    return COUNT(cards & 0xF);
}

/* A hand, split into melds that share no card, and the rest. */
typedef struct {
    rr_cards cards, loose;
    int melds;
} split;

static inline void take_runs(split *hand) {
    rr_cards line = line_of(hand->loose), starts = line & line >> 4 & line >> 8;
    hand->melds += COUNT(starts & ~(starts << 4));
    hand->loose &= ~cards_of(starts | starts << 4 | starts << 8);
}

static inline void take_sets(split *hand) {
    rr_cards ranks = ranks_held_thrice(hand->loose);
    hand->melds += COUNT(ranks) / 4;
    hand->loose &= ~ranks;
}

/* Takes the runs first or the sets first, whichever leaves fewer cards. */
static split split_of(rr_cards cards) {
    split runs = {cards, cards, 0}, sets = runs;
    take_runs(&runs), take_sets(&runs);
    take_sets(&sets), take_runs(&sets);
    return COUNT(sets.loose) < COUNT(runs.loose) ? sets : runs;
}

/* The cards whose play leaves what one Rommé move sheds, so that the hand is out in that turn. */
static rr_cards last_plays(const split *hand, rr_cards fits) {
    rr_cards found = 0;
    if (COUNT(hand->loose) > 2 || hand->melds > 1) return 0;
    for (rr_cards rest = hand->cards; rest; rest &= rest - 1) {
        rr_cards left = hand->cards ^ first_of(rest);
        bool goes = COUNT(left) < 2 ? !(left & ~fits) : rr_meldable(left) == left;
        found |= goes ? first_of(rest) : 0;
    }
    return found;
}

/* What one seat knows, worked out once. "Next" is the opponent who moves next. */
typedef struct {
    const rr_game *game;
    int seat, next, seats_left;
    split mine, theirs;    /* theirs has only the cards that the next seat surely holds */
    int size, their_size;  /* with every copy, and cards that are still face down */
    int unknown;           /* how many cards of the next seat are not known */
    rr_cards maybe, pool;  /* what those can be, and what the stock can hold */
    rr_cards unseen, top;
    rr_cards follow;       /* the cards that go on the top card, once its 7s are drawn */
} scene;

static rr_cards unseen_by(const rr_game *game, int seat) {
    rr_cards seen[RR_MOST_DECKS] = {game->hands[seat]};
    for (int layer = 1; layer < decks_of(game); layer++) seen[layer] = game->copies[seat][layer - 1];
    for (int n = 0; n < game->discard_size; n++) rr_add_cards(seen, seen + 1, RR_CARD(RR_DISCARD(game)[n]));
    for (int index = 0; index < game->meld_count; index++) rr_add_cards(seen, seen + 1, game->melds[index]);
    return RR_DECK & ~seen[decks_of(game) - 1];
}

static scene scene_of(const rr_game *game, int seat) {
    scene s = {.game = game, .seat = seat, .unseen = unseen_by(game, seat), .top = from_top(game, 0)};
    s.next = game->turn == seat ? next_seat(game, seat) : game->turn;
    s.seats_left = game->rules.players - game->finished_count;
    s.size = hand_size(game, seat) + game->face_down;
    s.their_size = hand_size(game, s.next);
    rr_cards taken = several_decks(game) ? 0 : game->taken, known = taken_by(game, s.next, 0);
    s.pool = game->stock_size || game->face_down ? s.unseen & ~game->not_in_stock & ~taken : 0;
    if (s.seats_left == 2) known |= s.unseen & ~s.pool; /* there is nowhere else for them to be */
    s.mine = split_of(game->hands[seat]);
    s.theirs = split_of(known);
    s.unknown = at_most(RR_MOST_CARDS, s.their_size - COUNT(known));
    s.maybe = s.unseen & ~known & ~taken;
    s.follow = s.top ? rr_playable_on(game, rr_lowest(s.top)) : RR_DECK;
    return s;
}

/* Roughly how likely the next seat is to hold one of the cards, from 0 to `most`. */
static int chance_held(const scene *s, rr_cards cards, int most) {
    if (cards & s->theirs.cards) return most;
    if (!(cards & s->maybe)) return 0;
    float miss = 1 - (float)COUNT(cards & s->maybe) / (float)COUNT(s->maybe), none = 1;
    for (int power = s->unknown; power; power /= 2, miss *= miss) none *= power & 1 ? miss : 1;
    return (int)((1 - none) * (float)most + 0.5f);
}

/* How likely one drawn card is to be among these, in twelfths and up to a half. */
static int chance_drawn(const scene *s, rr_cards cards) {
    int pool = COUNT(s->pool);
    return pool ? at_most(6, (12 * COUNT(s->pool & cards) + pool / 2) / pool) : 0;
}

static int8_t *write_turn(int8_t *out, const scene *s) {
    const rr_game *game = s->game;
    int phase = game->face_down ? 4 : game->maumau_done ? 3 : game->romme_done ? 2 : 1;
    ONE_OF(5, game->turn == s->seat ? phase : 0);
    FLAG(game->skip);
    FLAG(game->romme_done);
    NUMBER(at_most(8, game->face_down));
    FLAG(game->pending_draw);
    NUMBER(at_most(4, game->pending_draw / 2));
    int rounds_left = (TURNS_PER_SEAT * game->rules.players - game->turns) / s->seats_left;
    ONE_OF(7, magnitude(rounds_left) - 1);
    return out;
}

static int8_t *write_sizes(int8_t *out, const scene *s) {
    const rr_game *game = s->game;
    int smaller = 0, least = RR_MOST_CARDS, before = 0;
    for (int other = 0; other < game->rules.players && s->seats_left > 2; other++) {
        if (other == s->seat || game->went_out[other]) continue;
        int size = hand_size(game, other);
        smaller += size < s->size;
        least = size < least ? size : least;
        if (next_seat(game, other) == s->seat) before = size;
    }
    ONE_OF(12, s->size);
    NUMBER(at_most(10, s->size / 3));
    ONE_OF(10, s->their_size - 1);
    NUMBER(at_most(10, s->their_size / 3));
    ONE_OF(7, s->size - s->their_size + 3);
    ONE_OF(5, s->unknown);
    NUMBER(at_most(6, s->seats_left - 2));
    NUMBER(game->finished_count);
    NUMBER(smaller);
    NUMBER(s->seats_left > 2 ? at_most(8, least) : 0);
    NUMBER(at_most(8, before));
    return out;
}

/* `others` is how many more cards the hand has: copies, and cards that are not known. */
COLD static int8_t *write_hand(int8_t *out, const scene *s, const split *hand, int others) {
    const rr_rules *rules = &s->game->rules;
    rr_cards cards = hand->cards, loose = hand->loose, fits = s->game->fits;
    rr_cards hard = loose & ~fits & ~rules->jacks; /* each must find its own way to the pile */
    rr_cards strong[] = {rules->sevens, rules->jacks, rules->aces};
    rr_cards plain = ~(strong[0] | strong[1] | strong[2]);
    for (int kind = 0; kind < 3; kind++) {
        ONE_OF(5, COUNT(cards & strong[kind]));
        NUMBER(COUNT(loose & strong[kind]));
        NUMBER(COUNT(cards & strong[kind] & s->follow));
    }
    ONE_OF(8, COUNT(hard) + others);
    NUMBER(at_most(8, COUNT(hard & plain)));
    NUMBER(at_most(4, COUNT(loose & plain & s->follow)));
    FLAG(cards & ~loose & s->follow);
    ONE_OF(4, hand->melds);
    NUMBER(at_most(6, COUNT(cards & ~loose) - 3 * hand->melds)); /* cards that melds can spare */
    NUMBER(at_most(4, COUNT(loose & fits)));
    FLAG(cards & ~loose & fits);
    NUMBER(suits_among(hard));
    NUMBER(at_most(6, COUNT(hard & ranks_held_twice(loose))));
    NUMBER(at_most(8, COUNT(completing(loose) & s->unseen)));
    /* A turn sheds one card by a play, and one meld or lay-off. */
    int plays = COUNT(loose & ~fits) + others, moves = COUNT(loose) + others + hand->melds;
    ONE_OF(7, plays > (moves + 1) / 2 ? plays : (moves + 1) / 2);
    rr_cards last = others ? 0 : last_plays(hand, fits);
    NUMBER(suits_among(last & ~rules->jacks));
    FLAG(last & rules->jacks);
    FLAG(last & (s->game->pending_draw ? rules->sevens : s->follow));
    return out;
}

/* The suit to follow comes first, and then the others by the seat's loose cards in them. */
static int8_t *write_suits(int8_t *out, const scene *s) {
    const rr_rules *rules = &s->game->rules;
    int leading = s->game->wish != RR_NO_WISH ? s->game->wish : s->top ? rr_lowest(s->top) % 4 : -1;
    int keys[4];
    for (int suit = 0; suit < 4; suit++) {
        rr_cards cards = RR_SUIT(suit) & ~rules->jacks;
        keys[suit] = (suit == leading) << 12 | COUNT(s->mine.loose & cards) << 8 |
                     COUNT(s->mine.cards & cards) << 4 | suit;
    }
    int8_t *start = out;
    enum { NUMBERS = 11 };
    for (int suit = 0; suit < 4; suit++) {
        rr_cards cards = RR_SUIT(suit) & ~rules->jacks;
        int key = keys[suit];
        out = start + NUMBERS * ((keys[0] > key) + (keys[1] > key) + (keys[2] > key) + (keys[3] > key));
        NUMBER(at_most(4, COUNT(s->mine.loose & cards)));
        FLAG(s->mine.cards & cards);
        FLAG(s->mine.cards & cards & rules->sevens);
        FLAG(s->mine.cards & cards & rules->aces);
        NUMBER(at_most(4, COUNT(s->theirs.loose & cards)));
        FLAG(s->theirs.cards & cards & rules->sevens);
        FLAG(s->theirs.cards & cards & rules->aces);
        NUMBER(4 - chance_held(s, cards, 4));
        FLAG(s->mine.loose & cards && !((s->theirs.cards | (s->unknown ? s->maybe : 0)) & cards));
        FLAG(s->maybe & cards & rules->sevens);
        FLAG(s->mine.loose & cards & ranks_held_twice(s->mine.loose));
    }
    return start + 4 * NUMBERS;
}

/* What the next seat can probably do, and what a draw could bring. */
static int8_t *write_chances(int8_t *out, const scene *s) {
    const rr_game *game = s->game;
    const rr_rules *rules = &game->rules;
    rr_cards answers = game->pending_draw ? rules->sevens : s->follow;
    rr_cards newest = game->meld_count ? rr_fitting(game->melds[game->meld_count - 1]) : 0;
    NUMBER(8 - chance_held(s, answers, 8));
    NUMBER(chance_held(s, game->fits, 6));
    NUMBER(chance_held(s, newest, 6));
    NUMBER(chance_held(s, rules->sevens, 6));
    NUMBER(chance_held(s, rules->jacks, 6));
    NUMBER(chance_held(s, rules->aces, 6));
    NUMBER(chance_drawn(s, completing(s->mine.loose)));
    NUMBER(chance_drawn(s, completing(s->mine.cards)));
    NUMBER(chance_drawn(s, game->fits));
    NUMBER(chance_drawn(s, rules->sevens));
    NUMBER(chance_drawn(s, rules->jacks | rules->aces));
    return out;
}

static int8_t *write_table(int8_t *out, const scene *s) {
    const rr_game *game = s->game;
    const rr_rules *rules = &game->rules;
    rr_cards strong = rules->sevens | rules->jacks | rules->aces;
    rr_cards takeable = s->top & ~strong & ~rules->kings, fits = game->fits;
    FLAG(s->top & rules->sevens);
    FLAG(s->top & rules->jacks);
    FLAG(s->top & rules->aces);
    FLAG(takeable);
    FLAG(takeable & completing(s->theirs.cards));
    FLAG(takeable & completing(s->mine.loose));
    FLAG(takeable & fits);
    NUMBER(s->top ? COUNT(RR_RANK(rr_lowest(s->top) / 4) & s->unseen) : 0);
    FLAG(takeable && from_top(game, 1) & strong);
    NUMBER(magnitude(game->discard_size));
    ONE_OF(7, magnitude(game->stock_size));
    NUMBER(at_most(6, game->meld_count));
    NUMBER(at_most(6, COUNT(fits & s->unseen)));
    rr_cards within_reach = fits & (s->mine.cards | s->unseen);
    NUMBER(at_most(4, COUNT(s->mine.loose & ~fits & (within_reach << 4 | within_reach >> 4))));
    NUMBER(at_most(6, COUNT(s->mine.loose & taken_by(game, s->seat, 0))));
    return out;
}

COLD void rr_summarise(const rr_game *game, int seat, int8_t numbers[RR_MOST_INPUTS]) {
    scene s = scene_of(game, seat);
    __builtin_memset(numbers, 0, (RR_SUMMARY_SIZE + 63) / 64 * 64);
    int8_t *out = write_sizes(write_turn(numbers, &s), &s);
    out = write_hand(out, &s, &s.mine, s.size - COUNT(s.mine.cards));
    out = write_hand(out, &s, &s.theirs, s.unknown);
    out = write_table(write_chances(write_suits(out, &s), &s), &s);
    if (out != numbers + RR_SUMMARY_SIZE) __builtin_trap();
}
