/* The master's search. The net proposes a few plans. Each is played on for some rounds, with the net
 * on every seat and on the same guesses of the hidden cards. What the net says then is averaged with
 * what it said at first. Plans that fall behind are dropped, so a clear move costs little. */

#include "master.h"

enum {
    CANDIDATES = 6,
    OWN_TURNS = 3,    /* how far each is played on */
    MOST_GUESSES = 12,
    MOST_UNKNOWN = 7, /* with more unknown cards in other hands, a few guesses are only noise */
};

#define FIRST_MARGIN 0.12f /* how far behind the best a plan may be, by the net alone */
#define LATER_MARGIN 0.06f /* the same after one guess; it narrows with more */
#define TOSS_UP 0.03f      /* a seat may choose its second plan if that is at most so far behind */

/* Nobody plays exactly as the net does, so near ties are left to chance. */
static plan likely_plan(thinker *thinker, const table *table, rr_random *dice) {
    shortlist list = best_plans(thinker, table, QUICK, 2);
    float slack = TOSS_UP * (float)(rr_below(dice, 1024) - 512) / 512;
    return list.plans[list.count > 1 && list.plans[1].merit + slack > list.plans[0].merit];
}

static void finish_turn(thinker *thinker, table *table, plan plan) {
    follow(table, &plan);
    if (table->game.maumau_done) step(table, best_plan(thinker, table, QUICK).first);
}

/* Plays on after a plan, and returns the mean of the seat's merit at each of its next turns. */
static float play_on(thinker *thinker, table *table, plan first, rr_random dice) {
    const rr_game *game = &table->game;
    int seat = game->turn, turns_left = OWN_TURNS;
    float sum = 0;
    for (plan next = first; turns_left;) {
        finish_turn(thinker, table, next);
        if (settled(game, seat)) {
            sum += (float)turns_left * merit_of(thinker, appraise(thinker, table, seat, 0, false));
            break;
        }
        next = likely_plan(thinker, table, &dice);
        if (game->turn == seat) sum += next.merit, turns_left--;
    }
    return sum / OWN_TURNS;
}

typedef struct {
    plan plan;
    float total, estimate; /* the sum of its results so far, and what it is now thought to be worth */
} candidate;

typedef struct {
    candidate list[CANDIDATES];
    int count;
} candidates;

/* Moves the best to the front, and drops those that are more than `margin` behind it. */
static void narrow_down(candidates *field, float margin) {
    candidate *list = field->list;
    for (int i = 1; i < field->count; i++) {
        if (list[i].estimate <= list[0].estimate) continue;
        candidate leader = list[0];
        list[0] = list[i];
        list[i] = leader;
    }
    int kept = 1;
    for (int i = 1; i < field->count; i++) {
        if (list[i].estimate >= list[0].estimate - margin) list[kept++] = list[i];
    }
    field->count = kept;
}

/* Only the first move is chosen now. The Rommé move gets a search of its own. */
static bool agree_on_first_move(const candidates *field) {
    for (int i = 1; i < field->count; i++) {
        if (field->list[i].plan.first != field->list[0].plan.first) return false;
    }
    return true;
}

/* Plays every candidate on, on one more guess. `weight` is how much the results count by then. */
static void try_on_a_guess(thinker *thinker, const table *from, candidates *field, int guesses,
                           float weight, rr_random *dice) {
    table guess, tried;
    copy_table(&guess, from);
    guess_hidden_cards(&guess, dice);
    rr_random choices = rr_next(dice);
    for (candidate *each = field->list; each < field->list + field->count; each++) {
        copy_table(&tried, &guess);
        each->total += play_on(thinker, &tried, each->plan, choices);
        each->estimate = weight * each->total / (float)guesses + (1 - weight) * each->plan.merit;
    }
}

/* How much the mean of so many guesses counts, beside the net's first opinion. */
static float weight_of_guesses(int guesses, int unknown_cards) {
    return 0.8f * (float)guesses / ((float)guesses + 0.5f + 0.4f * (float)unknown_cards);
}

rr_move search(thinker *thinker, const table *from, int32_t most_work) {
    const rr_game *game = &from->game;
    shortlist best = best_plans(thinker, from, most_work > 0 ? THOROUGH : QUICK, CANDIDATES);
    int unknown = count_unknown_cards(from);
    bool goes_out = best.plans[0].forecast.score >= at_stake(game);
    if (goes_out || unknown > MOST_UNKNOWN) return best.plans[0].first;

    candidates field = {.count = best.count};
    for (int i = 0; i < best.count; i++) field.list[i] = (candidate){best.plans[i], 0, best.plans[i].merit};
    narrow_down(&field, FIRST_MARGIN * at_stake(game));
    rr_random dice = game->hands[game->turn] << 10 | (rr_random)game->turns; /* the same view, the same move */
    for (int guesses = 1; guesses <= MOST_GUESSES; guesses++) {
        if (thinker->work >= most_work || agree_on_first_move(&field)) break;
        try_on_a_guess(thinker, from, &field, guesses, weight_of_guesses(guesses, unknown), &dice);
        narrow_down(&field, LATER_MARGIN * at_stake(game) / __builtin_sqrtf((float)guesses));
    }
    return field.list[0].plan.first;
}
