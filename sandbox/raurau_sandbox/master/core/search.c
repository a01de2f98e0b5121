/* Weighing moves: the rest of the seat's own turn is tried out, and the net values where it ends. */

#include "master.h"

float appraise(const net nets[NETS], const table *table, int seat, rr_cards unseen, bool drawing) {
    const rr_game *game = &table->game;
    if (game->ended || game->went_out[seat]) return (float)rr_score(game, seat);
    inputs inputs;
    activity activity;
    describe(table, seat, unseen, drawing, &inputs);
    return at_stake(game) * forward(&nets[seats_left(game) > 2], &inputs, &activity);
}

/* Rommé moves are tried only after the Mau-Mau move, which can only add to the choice of them. */
static bool can_wait(const rr_game *game, rr_move move) {
    return rr_move_kind(move) >= RR_MELD && !game->maumau_done;
}

/* Playing: the net values a draw before the card is seen. */

static plan plan_turn(const net nets[NETS], const table *from, rr_cards unseen, rr_random *dice) {
    const rr_game *game = &from->game;
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves), seat = game->turn;
    plan best = {0};
    float best_merit = -1;
    for (int i = 0; i < count; i++) {
        if (can_wait(game, moves[i])) continue;
        plan tried = {.first = moves[i], .index = i};
        if (rr_move_kind(moves[i]) == RR_DRAW) {
            tried.score = appraise(nets, from, seat, unseen, true);
        } else {
            table next = *from;
            step(&next, moves[i]);
            if (next.game.maumau_done) {
                plan rest = plan_turn(nets, &next, unseen, dice);
                tried.second = rest.first;
                tried.score = rest.score;
            } else {
                bool returned = next.game.stock_size > game->stock_size;
                rr_cards hidden = returned ? unseen_by(&next.game, seat) : unseen;
                tried.score = appraise(nets, &next, seat, hidden, false);
            }
        }
        float merit = dice ? (float)rr_below(dice, 1 << 20) : tried.score;
        if (merit > best_merit) best = tried, best_merit = merit;
    }
    return best;
}

plan best_plan(const net nets[NETS], const table *table, rr_random *dice) {
    return plan_turn(nets, table, unseen_by(&table->game, table->game.turn), dice);
}

/* Reviewing: every card that could be drawn is tried. That takes five times as long, and tells
 * what a draw was worth before and after. It plays no better. */

typedef struct {
    const net *nets;
    int seat, turns;
} search;

static float after_move(const search *search, const table *from, rr_move move);

static float best_of(const search *search, const table *table) {
    const rr_game *game = &table->game;
    if (rr_to_move(game) != search->seat || game->turns > search->turns)
        return appraise(search->nets, table, search->seat, unseen_by(game, search->seat), false);
    rr_move moves[RR_MOST_MOVES];
    float best = 0;
    for (int left = rr_legal_moves(game, moves); left--;) {
        if (can_wait(game, moves[left])) continue;
        float score = after_move(search, table, moves[left]);
        best = score > best ? score : best;
    }
    return best;
}

/* The mean score of a draw. Each card that the stock can hold is put on top once. */
static float after_draw(const search *search, const table *from) {
    table before = *from;
    if (!before.game.stock_size && before.game.discard_size > 1) restock_in_order(&before);
    uint8_t pool[52];
    int size = 0;
    rr_random random = 0;
    rr_cards cards = stock_pool(&before, unseen_by(&before.game, search->seat));
    for (; cards; cards &= cards - 1, size++) {
        int place = rr_below(&random, size + 1);
        pool[size] = pool[place];
        pool[place] = (uint8_t)rr_lowest(cards);
    }
    int tries = size ? size : 1;
    float sum = 0;
    for (int first = 0; first < tries; first++) {
        table next = before;
        for (int place = 0; place < next.game.stock_size && size; place++)
            next.game.stock[place] = pool[(first + place) % size];
        step(&next, rr_make_move(RR_DRAW, 0, 0));
        sum += best_of(search, &next);
    }
    return sum / (float)tries;
}

static float after_move(const search *search, const table *from, rr_move move) {
    if (rr_move_kind(move) == RR_DRAW) return after_draw(search, from);
    table next = *from;
    step(&next, move);
    return best_of(search, &next);
}

int weigh_moves(const net nets[NETS], const table *table, float scores[RR_MOST_MOVES]) {
    const rr_game *game = &table->game;
    search search = {nets, game->turn, game->turns};
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves);
    for (int i = 0; i < count; i++) scores[i] = after_move(&search, table, moves[i]);
    return count;
}
