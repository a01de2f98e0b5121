/* A position as one-hot inputs. No input names a suit or a rank: cards are described by their
 * effects and their neighbours, so that what is learned about one holds for all like it. */

#include "master.h"

#define N rr_count
#define EACH(card, cards) \
    for (rr_cards rest = (cards), card; (card = rest & -rest); rest &= rest - 1)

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

/* Cards and hands */

static inline rr_cards suit_of(rr_cards card) { return RR_SUIT(rr_lowest(card) % 4); }
static inline rr_cards rank_of(rr_cards card) { return RR_RANK(rr_lowest(card) / 4); }

static inline digit effect_of(const rr_rules *rules, rr_cards card) {
    return (digit){!!(card & rules->sevens) + 2 * !!(card & rules->jacks) +
                       3 * !!(card & rules->aces) + 4 * !!(card & rules->kings), 5};
}

/* The cards that would make a meld with two of these. */
static inline rr_cards completing(rr_cards cards) {
    rr_cards line = cards | (cards & RR_RANK(0)) << 52;
    rr_cards runs = (line >> 4 & (line >> 8 | line << 4)) | (line << 4 & line << 8);
    rr_cards both = cards & cards >> 1, either = cards | cards >> 1;
    rr_cards pairs = (both | both >> 2 | (either & either >> 2)) & RR_SUIT(0);
    return (runs | (runs >> 52 & RR_RANK(0)) | pairs * 0xF) & RR_DECK & ~cards;
}

/* Whether one Rommé move, or none, sheds all these cards. */
static inline bool goes_at_once(rr_cards cards, rr_cards fits) {
    if (N(cards) < 2) return !(cards & ~fits);
    return !(cards & ~rank_of(cards) && cards & ~suit_of(cards)) && rr_meldable(cards) == cards;
}

typedef struct {
    rr_cards cards, in_melds, hard; /* a hard card must find its own way to the discard pile */
    rr_cards last_plays;            /* playing one of these ends the hand in that turn */
} hand;

static hand hand_of(const rr_game *game, rr_cards cards) {
    hand hand = {cards, rr_meldable(cards), 0, 0};
    hand.hard = cards & ~hand.in_melds & ~game->fits & ~game->rules.jacks;
    if (N(cards) <= 2 || N(cards & ~hand.in_melds) <= 1) {
        EACH(card, cards) hand.last_plays |= goes_at_once(cards ^ card, game->fits) ? card : 0;
    }
    return hand;
}

static inline digit romme_use(const rr_game *game, const hand *hand, rr_cards card) {
    return upto(3, card & hand->in_melds ? 2 : !!(card & game->fits));
}

static inline int suits_in(rr_cards cards) {
    for (int shift = 32; shift >= 4; shift /= 2) cards |= cards >> shift;
    return N(cards & 0xF);
}

/* Other seats */

typedef struct {
    const seat_memory *memory;
    rr_cards known, maybe, older; /* `older` is those of `maybe` that it has no reason to lack */
    int size, unknown;
    float total;
} rival;

static rr_cards known_cards(const table *table, int seat, rr_cards unseen) {
    const rr_game *game = &table->game;
    if (seats_left(game) > 2) return table->memory.seats[seat].took & unseen;
    return game->stock_size ? table->memory.not_in_stock & unseen : unseen;
}

rr_cards stock_pool(const table *table, rr_cards unseen) {
    return table->game.stock_size ? unseen & ~table->memory.not_in_stock : 0;
}

/* A card that the seat lacked some draws ago can only be one of those drawn since. */
static inline float weight_of(const rival *rival, rr_cards cards) {
    int weight = 4 * rival->unknown * N(cards & rival->older);
    for (int age = 0; age < AGES; age++) {
        int places = age < rival->unknown ? 4 * age + 1 : 4 * rival->unknown;
        weight += places * N(cards & rival->maybe & rival->memory->lacks[age]);
    }
    return (float)weight;
}

static rival rival_at(const table *table, int seat, rr_cards unseen) {
    rival rival = {.memory = &table->memory.seats[seat], .size = N(table->game.hands[seat])};
    rival.known = known_cards(table, seat, unseen);
    rival.unknown = rival.size > N(rival.known) ? rival.size - N(rival.known) : 0;
    rival.older = rival.maybe = unseen & ~rival.known & ~table->game.taken;
    for (int age = 0; age < AGES; age++) rival.older &= ~rival.memory->lacks[age];
    rival.total = weight_of(&rival, RR_DECK) + 0.01f;
    return rival;
}

/* Roughly how likely the seat is to hold one of these cards. */
static float holds(const rival *rival, rr_cards cards) {
    if (cards & rival->known) return 1;
    float miss = 1 - weight_of(rival, cards) / rival->total, none = 1;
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

/* The groups */

typedef struct {
    const table *table;
    const rr_game *game;
    const rr_rules *rules;
    int seat, size, next_seat, draws, pending;
    digit phase; /* another seat is to move; this seat is to move again; it is drawing */
    hand mine, theirs;
    rival next;
    rr_cards unseen, pool, outs, top, follow, suit_to_follow;
} scene;

static void describe_cards(const scene *s, writer *out) {
    rr_cards cards = s->mine.cards, loose = cards & ~s->mine.in_melds;
    rr_cards plain = loose & ~s->rules->jacks, fits = s->game->fits;
    rr_cards soon = (fits & (cards | s->unseen)) << 4 | (fits & (cards | s->unseen)) >> 4;
    EACH(card, cards) {
        digit effect = effect_of(s->rules, card);
        MARK(0, effect, romme_use(s->game, &s->mine, card), upto(3, N(plain & suit_of(card) & ~card)),
             upto(3, N(cards & rank_of(card)) - 1), flag(card & s->follow));
        if (!(card & loose)) continue;
        int outs = N(s->outs & ~completing(loose ^ card) & s->unseen);
        MARK(270, effect, upto(4, outs), upto(3, (s->size - 1) / 2), flag(card & soon));
    }
    CLOSE(270 + 120);
    EACH(card, s->next.known) {
        MARK(0, effect_of(s->rules, card), romme_use(s->game, &s->theirs, card),
             flag(card & s->follow), upto(3, (s->next.size - 1) / 2), flag(plain & rank_of(card)));
    }
    CLOSE(180);
}

static void describe_suits(const scene *s, writer *out) {
    const seat_memory *memory = s->next.memory;
    for (int number = 0; number < 4; number++) {
        rr_cards suit = RR_SUIT(number) & ~s->rules->jacks, mine = s->mine.cards & suit;
        digit leads = flag(suit & s->suit_to_follow), hard = upto(3, N(mine & s->mine.hard));
        digit chance = odds(5, holds(&s->next, suit));
        MARK(0, leads, upto(4, N(mine & ~s->mine.in_melds)), chance, flag(mine & s->rules->sevens),
             flag(mine & s->rules->aces));
        MARK(160, leads, hard, upto(4, (N(suit & s->unseen) + 1) / 3),
             upto(3, suit & memory->wished ? 2 : !!(suit & memory->switched)));
        MARK(232, leads, upto(3, N(suit & s->next.known)), upto(4, s->next.size - 1), hard,
             flag(suit & s->next.older));
    }
    CLOSE(160 + 72 + 144);
}

static void describe_hand(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const hand *mine = &s->mine;
    digit hard = upto(5, N(mine->hard)), danger = upto(4, s->next.size - 1);
    digit size = upto(6, s->size - 1), jacks = upto(4, N(mine->cards & rules->jacks));
    digit sevens = upto(4, N(mine->cards & rules->sevens));
    ONE(upto(18, s->size));
    ONE(upto(9, s->size - 1), upto(9, s->next.size - 1));
    ONE(s->phase, upto(5, s->size), danger);
    ONE(upto(9, N(mine->hard)), danger);
    ONE(upto(8, N(mine->in_melds) - 2), hard);
    ONE(upto(4, N(mine->cards & s->game->fits & ~mine->in_melds)), hard);
    ONE(upto(5, suits_in(mine->hard)), size);
    ONE(jacks, size);
    ONE(jacks, danger);
    ONE(sevens, size);
    ONE(sevens, danger);
    ONE(upto(3, N(mine->cards & rules->aces)), size);
    ONE(upto(4, N(s->follow & mine->cards & ~rules->jacks)), s->phase, upto(3, (s->size - 1) / 2));
    ONE(upto(3, suits_in(mine->last_plays & ~rules->jacks)), flag(mine->last_plays & rules->jacks),
        flag(mine->last_plays & s->follow), s->phase);
    ONE(upto(6, N(s->outs & s->unseen)), upto(4, N(mine->cards & ~mine->in_melds) - 2));
    ONE(upto(3, N(mine->cards & s->game->taken)), upto(3, s->size - 1));
}

static void describe_next_seat(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rival *next = &s->next;
    digit danger = upto(4, next->size - 1);
    rr_cards answers = s->pending ? rules->sevens : s->follow, fresh = 0;
    for (int index = 0; index < s->game->meld_count; index++) {
        rr_cards meld = s->game->melds[index];
        if (meld & s->table->memory.last_laid) fresh = rr_fitting(meld);
    }
    ONE(upto(16, next->size));
    ONE(upto(5, next->unknown), upto(5, N(next->known)));
    ONE(odds(8, holds(next, answers)), danger, flag(s->pending));
    ONE(odds(6, holds(next, s->follow & ~rules->jacks)), upto(3, N(s->follow & s->mine.hard)));
    ONE(odds(6, holds(next, fresh)), danger);
    ONE(odds(5, holds(next, s->game->fits & ~fresh)), danger);
    ONE(odds(5, holds(next, rules->sevens)), upto(3, N(s->mine.cards & rules->sevens)),
        upto(3, N(next->known & rules->sevens)), flag(s->pending));
    ONE(odds(5, holds(next, rules->jacks)), danger);
    ONE(odds(4, holds(next, rules->aces)), danger);
    ONE(upto(4, N(s->theirs.hard) + next->unknown), upto(3, next->unknown),
        upto(3, N(s->theirs.in_melds) / 3));
    rr_cards last_plays = next->unknown ? 0 : s->theirs.last_plays;
    ONE(flag(last_plays), flag(last_plays & answers), s->phase);
    ONE(upto(3, next->memory->bluffs), upto(4, next->memory->takes), upto(3, s->game->turns / 16));
}

static void describe_piles(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rr_game *game = s->game;
    rr_cards strong = rules->sevens | rules->jacks | rules->aces;
    rr_cards takeable = s->top & ~strong & ~rules->kings;
    rr_cards under = game->discard_size > 1 ? RR_CARD(game->discard[game->discard_size - 2]) : 0;
    float pool = (float)N(s->pool) + 0.01f;
    ONE(effect_of(rules, s->top), flag(game->wish != RR_NO_WISH), upto(3, s->pending / 2));
    ONE(upto(5, (s->draws + 1) / 2 + (s->draws > 1)), upto(3, (s->size - 1) / 2));
    ONE(flag(takeable & completing(s->next.known)), flag(takeable & game->fits),
        flag(takeable & s->outs), upto(3, s->next.size - 1));
    ONE(upto(4, takeable ? 1 + N(rank_of(takeable) & s->unseen) / 2 + !!(under & strong) : 0),
        flag(under && s->mine.hard & suit_of(under)));
    ONE(upto(11, scale(game->stock_size)), upto(3, game->discard_size / 6));
    ONE(upto(5, game->meld_count), upto(5, N(game->fits & s->unseen)));
    digit drawing = flag(s->draws);
    ONE(odds(7, 2 * (float)N(s->pool & s->outs) / pool), drawing);
    ONE(odds(6, 2 * (float)N(s->pool & game->fits) / pool), drawing);
    ONE(odds(7, 2 * (float)N(s->pool & strong) / pool), drawing);
    ONE(upto(4, N(s->unseen & rules->jacks)), upto(4, N(s->unseen & rules->sevens)));
    ONE(flag(rules->sevens), flag(rules->jacks), flag(rules->aces));
    /* At the turn limit the smaller hand wins. */
    int rounds_left = (100 * rules->players - game->turns) / seats_left(game);
    ONE(upto(7, scale(rounds_left) * 2 / 3), upto(9, s->size + s->draws - s->next.size + 4));
}

static void describe_crowd(const scene *s, writer *out) {
    const rr_game *game = s->game;
    rival before = rival_at(s->table, seat_after(game, s->seat, -game->direction), s->unseen);
    int second = seat_after(game, s->next_seat, game->direction), smaller = 0, least = 52, sum = 0;
    for (int seat = 0; seat < s->rules->players; seat++) {
        int size = N(game->hands[seat]);
        if (seat == s->seat || game->went_out[seat]) continue;
        smaller += size < s->size;
        least = size < least ? size : least;
        sum += size;
    }
    digit left = upto(3, seats_left(game) - 3), size = upto(4, (s->size - 1) / 2);
    ONE(left, upto(4, smaller), flag(s->next_seat != seat_after(game, s->seat, game->direction)));
    ONE(upto(7, before.size - 1), size);
    ONE(upto(7, second == s->seat ? 6 : N(game->hands[second]) - 1), left);
    ONE(upto(5, least - 1), upto(5, s->size - 1));
    ONE(upto(12, 2 * sum / (seats_left(game) - 1) - 2));
    ONE(odds(4, holds(&before, s->rules->sevens)), upto(3, s->pending / 2),
        flag(s->mine.cards & s->rules->sevens));
    ONE(odds(5, holds(&before, s->follow)), upto(3, before.size - 1));
    ONE(odds(4, holds(&before, game->fits)), upto(3, before.size - 1));
}

void describe(const table *table, int seat, rr_cards unseen, bool drawing, inputs *inputs) {
    const rr_game *game = &table->game;
    scene s = {.table = table, .game = game, .rules = &game->rules, .seat = seat, .unseen = unseen};
    s.size = N(game->hands[seat]);
    s.phase = upto(3, drawing ? 2 : game->turn == seat);
    s.next_seat = game->turn == seat ? seat_after(game, seat, game->direction) : game->turn;
    s.draws = !drawing ? 0 : game->pending_draw ? game->pending_draw : 1;
    s.pending = drawing ? 0 : game->pending_draw;
    s.next = rival_at(table, s.next_seat, unseen);
    s.mine = hand_of(game, game->hands[seat]);
    s.theirs = hand_of(game, s.next.known);
    s.pool = stock_pool(table, unseen);
    s.outs = completing(s.mine.cards & ~s.mine.in_melds);
    s.follow = RR_DECK;
    if (game->discard_size) {
        int top = game->discard[game->discard_size - 1];
        s.top = RR_CARD(top);
        s.follow = following(s.rules, top, game->wish);
        s.suit_to_follow = RR_SUIT(game->wish == RR_NO_WISH ? top % 4 : game->wish);
    }
    writer out = {inputs->active, 0};
    describe_cards(&s, &out);
    describe_suits(&s, &out);
    describe_hand(&s, &out);
    describe_next_seat(&s, &out);
    describe_piles(&s, &out);
    if (seats_left(game) > 2) describe_crowd(&s, &out);
    if (out.group > INPUTS) __builtin_trap();
    inputs->count = (int32_t)(out.next - inputs->active);
}
