/* Playouts in which each seat imitates a real player. A move is described by a few dozen features,
 * and a player by a weight for each. imitation.py fits the weights, and mirrors the structs. */

#include "internal.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

enum { FEATURES = 64 };

typedef struct {
    float weights[FEATURES];
    float call_rate; /* the share of its due calls that it makes */
} style;

typedef struct {
    rr_knowledge knowledge;
    rr_cards refused[RR_MOST_SEATS]; /* what each seat could have played when it last drew */
    style styles[RR_MOST_SEATS];
    rr_random random;
    rr_move moves[RR_MOST_MOVES];
    int32_t calls[RR_MOST_MOVES];
    double totals[RR_MOST_MOVES];
    float features[RR_MOST_MOVES][FEATURES];
} request;

/* What all the moves of one decision share. The rival is the next seat. */
typedef struct {
    const rr_game *game;
    rr_cards hand, unseen, rival_known, rival_refused;
    int size, rival_unknown;
    float danger, per_unseen;
} situation;

/* The table just after a move, as far as the mover knows. */
typedef struct {
    rr_cards hand, fits, playable, played;
    int size, drawn;
    bool maumau_done, romme_done;
} outcome;

static situation situation_of(const rr_game *game, const rr_cards *refused) {
    int rival = next_seat(game, game->turn), rival_size = hand_size(game, rival);
    situation now = {.game = game, .hand = game->hands[game->turn], .size = hand_size(game, game->turn)};
    now.rival_known = taken_by(game, rival, 0);
    now.rival_refused = refused[rival];
    now.rival_unknown = rival_size - rr_count(now.rival_known);
    now.danger = 1.f / (float)(rival_size ? rival_size : 1);
    for (int seat = 0; seat < game->rules.players; seat++)
        now.unseen |= seat == game->turn ? 0 : game->hands[seat];
    for (int place = 0; place < game->stock_size; place++) now.unseen |= RR_CARD(RR_STOCK(game)[place]);
    now.per_unseen = 1.f / (float)(now.unseen ? rr_count(now.unseen) : 1);
    return now;
}

static rr_cards playable_on(const rr_rules *rules, rr_cards top, int wish) {
    if (wish != RR_NO_WISH) return RR_SUIT(wish) | rules->jacks;
    if (!top) return RR_DECK;
    rr_cards matching = RR_SUIT(rr_lowest(top) % 4) | RR_RANK(rr_lowest(top) / 4);
    return (matching & ~rules->jacks) | (top & (rules->sevens | rules->aces) ? 0 : rules->jacks);
}

static outcome outcome_of(const situation *now, rr_move move) {
    const rr_game *game = now->game;
    rr_kind kind = rr_move_kind(move);
    rr_cards cards = rr_move_cards(move), top = from_top(game, 0);
    bool lays = kind == RR_MELD || kind == RR_LAY_OFF;
    int wish = game->wish;
    outcome after = {.hand = now->hand & ~cards, .fits = game->fits, .size = now->size - rr_count(cards)};
    if (several_decks(game)) after.hand |= cards & game->copies[game->turn][0];
    after.maumau_done = game->maumau_done || !lays;
    after.romme_done = game->romme_done || lays || kind == RR_END;
    if (kind == RR_PLAY) after.played = top = cards, wish = rr_move_detail(move);
    if (kind == RR_TAKE) after.hand |= top, after.size++, top = from_top(game, 1);
    if (kind == RR_DRAW) after.size += after.drawn = game->pending_draw ? game->pending_draw : 1;
    if (kind == RR_MELD) after.fits |= rr_fitting(cards);
    if (kind == RR_LAY_OFF) after.fits |= rr_fitting(game->melds[rr_move_detail(move)] | cards);
    after.playable = playable_on(&game->rules, top, wish);
    return after;
}

/* The cards that would make a meld with two of these. */
static rr_cards completing(rr_cards cards) {
    rr_cards line = line_of(cards), both = cards & cards >> 1, either = cards | cards >> 1;
    rr_cards runs = (line >> 4 & (line >> 8 | line << 4)) | (line << 4 & line << 8);
    rr_cards pairs = (both | both >> 2 | (either & either >> 2)) & CLUBS;
    return (cards_of(runs & line_of(RR_DECK)) | pairs * 0xF) & ~cards;
}

/* Roughly how likely the rival is to hold one of these cards. */
static float rival_holds(const situation *now, rr_cards cards) {
    if (cards & now->rival_known) return 1;
    float none = 1, miss = 1 - (float)rr_count(cards & now->unseen) * now->per_unseen;
    for (int left = now->rival_unknown < 8 ? now->rival_unknown : 8; left > 0; left--) none *= miss;
    return 1 - none;
}

/* Each of the next three writes features, and returns where they end. */

static float *describe_kind(const situation *now, rr_move move, const outcome *after, float *out) {
    const rr_game *game = now->game;
    const rr_rules *rules = &game->rules;
    rr_kind kind = rr_move_kind(move);
    rr_cards cards = rr_move_cards(move), top = from_top(game, 0);
    bool meld = kind == RR_MELD, lay_off = kind == RR_LAY_OFF, take = kind == RR_TAKE;
    *out++ = kind == RR_DRAW;
    *out++ = kind == RR_DRAW && game->pending_draw;
    *out++ = after->drawn ? now->danger : 0;
    *out++ = take;
    *out++ = take ? now->danger : 0;
    *out++ = take && !game->romme_done && rr_meldable(after->hand) & top;
    *out++ = take && !game->romme_done && game->fits & top;
    *out++ = meld;
    *out++ = meld ? (float)rr_count(cards) - 3 : 0;
    *out++ = meld && cards & rules->jacks;
    *out++ = meld && !game->maumau_done;
    *out++ = lay_off;
    *out++ = lay_off && cards & rules->jacks;
    *out++ = lay_off && !game->maumau_done;
    *out++ = kind == RR_END;
    *out++ = kind == RR_END ? now->danger : 0;
    *out++ = kind == RR_CATCH;
    /* Simple bots take the first of equal moves. */
    *out++ = cards ? (float)rr_lowest(cards) / 13 : 0;
    *out++ = after->played & rules->jacks ? (float)rr_move_detail(move) : 0;
    return out;
}

static float *describe_hand(const situation *now, const outcome *after, float *out) {
    const rr_rules *rules = &now->game->rules;
    rr_cards hand = after->hand, in_melds = rr_meldable(hand), singles = hand & ~in_melds;
    rr_cards loose = singles & ~after->fits & ~rules->jacks;
    rr_cards ranks = (loose | loose >> 1 | loose >> 2 | loose >> 3) & CLUBS;
    int suits = 0, follows = rr_count(singles & after->playable & ~rules->jacks);
    for (int suit = 0; suit < 4; suit++) suits += (loose & RR_SUIT(suit)) != 0;
    bool one_more = !after->romme_done && (after->size == 1 ? hand & after->fits : after->size <= 4 && !singles);
    *out++ = after->maumau_done && !after->drawn && (!after->size || one_more); /* it goes out */
    *out++ = !after->maumau_done && !after->size;
    *out++ = after->size && !after->drawn && !(singles & ~after->fits);
    *out++ = (float)after->size * now->danger;
    *out++ = (float)rr_count(hand & rules->jacks) * now->danger;
    *out++ = (float)rr_count(hand & rules->sevens) * now->danger;
    int shape[] = {
        rr_count(in_melds), rr_count(singles & after->fits), rr_count(hand & rules->jacks),
        rr_count(hand & rules->sevens), rr_count(hand & rules->aces), suits,
        rr_count(loose) - rr_count(ranks), rr_count(completing(singles) & now->unseen),
        follows > 0, follows,
    };
    float share = 2.f / (float)(after->size + 1); /* all of it counts for more in a small hand */
    for (int n = 0; n < 10; n++) *out++ = (float)shape[n], *out++ = (float)shape[n] * share;
    return out;
}

static float *describe_play(const situation *now, rr_move move, const outcome *after, float *out) {
    const rr_rules *rules = &now->game->rules;
    rr_cards played = after->played;
    bool jack = played & rules->jacks, seven = played & rules->sevens, ace = played & rules->aces;
    rr_cards suit = !played ? 0 : RR_SUIT(jack ? rr_move_detail(move) : rr_lowest(played) % 4);
    rr_cards answers = ace ? 0 : seven ? rules->sevens : after->playable;
    float length = (float)rr_count(after->hand & suit & ~rules->jacks);
    float can_answer = rival_holds(now, answers), can_lay_off = rival_holds(now, after->fits);
    int open = rr_count(answers & now->unseen);
    float refused = open ? (float)rr_count(answers & now->unseen & now->rival_refused) / (float)open : 0;
    *out++ = jack;
    *out++ = jack ? length : 0;
    *out++ = jack ? 0 : length;
    *out++ = jack ? now->danger : 0;
    *out++ = seven;
    *out++ = seven ? now->danger : 0;
    *out++ = seven && after->hand & rules->sevens;
    *out++ = seven ? can_answer : 0;
    *out++ = ace;
    *out++ = ace && after->hand & after->playable;
    *out++ = (played & rules->kings) != 0;
    *out++ = can_answer;
    *out++ = can_answer * now->danger;
    *out++ = refused;
    *out++ = refused * now->danger;
    *out++ = can_lay_off;
    *out++ = can_lay_off * now->danger;
    *out++ = played && !after->romme_done && rr_meldable(after->hand);
    *out++ = played && !after->romme_done && after->hand & after->fits;
    return out;
}

static void describe(const situation *now, rr_move move, float features[FEATURES]) {
    outcome after = outcome_of(now, move);
    float *end = describe_kind(now, move, &after, features);
    describe_play(now, move, &after, describe_hand(now, &after, end));
}

typedef float lanes __attribute__((vector_size(16), aligned(4), may_alias));

static float dot(const float *features, const float *weights) {
    lanes sums = {0};
    for (int n = 0; n < FEATURES / 4; n++) sums += ((const lanes *)features)[n] * ((const lanes *)weights)[n];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static float uniform(rr_random *random) { return (float)(rr_next(random) >> 40) / (1 << 24); }

/* exp(x) for x <= 0, closely enough for a softmax. */
static float decay(float x) {
    float power = x < -32 ? 0 : 1 + x / 32;
    for (int squarings = 0; squarings < 5; squarings++) power *= power;
    return power;
}

/* Draws a move by the softmax of its weighted features. */
static rr_move choose(const rr_game *game, const rr_cards *refused, const style *style, rr_random *random) {
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves), chosen = 0;
    if (count == 1) return moves[0];
    situation now = situation_of(game, refused);
    float features[FEATURES], odds[RR_MOST_MOVES], most = -1e30f, sum = 0;
    for (int n = 0; n < count; n++) {
        describe(&now, moves[n], features);
        odds[n] = dot(features, style->weights);
        most = odds[n] > most ? odds[n] : most;
    }
    for (int n = 0; n < count; n++) sum += odds[n] = decay(odds[n] - most);
    for (sum *= uniform(random); chosen < count - 1 && (sum -= odds[chosen]) >= 0;) chosen++;
    return moves[chosen];
}

static void step(rr_game *game, rr_cards *refused, rr_move move, bool call) {
    rr_cards *own = &refused[game->turn], played = rr_move_cards(move);
    if (rr_move_kind(move) == RR_DRAW)
        *own = game->pending_draw ? 0 : *own | playable_on(&game->rules, from_top(game, 0), game->wish);
    if (rr_move_kind(move) == RR_PLAY && rr_move_detail(move) == RR_NO_WISH)
        *own &= ~RR_SUIT(rr_lowest(played) % 4);
    rr_apply(game, move, call);
}

static double try_move(const request *asked, rr_game game, int which, rr_random random) {
    rr_cards refused[RR_MOST_SEATS];
    __builtin_memcpy(refused, asked->refused, sizeof refused);
    int seat = rr_to_move(&game);
    step(&game, refused, asked->moves[which], asked->calls[which]);
    while (!settled(&game, seat)) {
        const style *mover = &asked->styles[rr_to_move(&game)];
        rr_move move = choose(&game, refused, mover, &random);
        step(&game, refused, move, uniform(&random) < mover->call_rate);
    }
    return rr_score(&game, seat);
}

extern char __heap_base;

void *EXPORT(free_memory)(void) { return &__heap_base; }

/* Writes the features of each legal move of the known game, whose hands must be whole. */
int EXPORT(describe_moves)(request *asked) {
    const rr_game *game = &asked->knowledge.known;
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves);
    situation now = situation_of(game, asked->refused);
    for (int n = 0; n < count; n++) describe(&now, moves[n], asked->features[n]);
    return count;
}

/* Plays each move out on the same samples, and sums the mover's scores. */
void EXPORT(play_out)(request *asked, int move_count, int samples) {
    __builtin_memset(asked->totals, 0, sizeof asked->totals);
    while (samples--) {
        rr_game sample;
        rr_sample(&asked->knowledge, &sample, &asked->random);
        rr_random choices = rr_next(&asked->random);
        for (int n = 0; n < move_count; n++) asked->totals[n] += try_move(asked, sample, n, choices);
    }
}
