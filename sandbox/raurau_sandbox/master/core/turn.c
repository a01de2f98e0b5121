/* Weighing moves: the rest of the seat's own turn is tried out, and the net values where it ends. */

#include "master.h"

/* The work of making a move and valuing it is this much, and one more for each input. */
enum { WORK_PER_POSITION = 60 };

/* How late a seat's game has ended. It is all that was at stake at the turn limit, and before that
 * it grows with the square of the turns, so that the master is in no hurry early on. */
static float delay_of(const rr_game *game, int seat) {
    if (game->ended == RR_TURN_LIMIT && !game->went_out[seat]) return at_stake(game);
    float share = (float)game->turns / (float)(TURNS_PER_SEAT * game->rules.players);
    return 0.6f * share * share / (float)(game->rules.players - 1);
}

forecast appraise(thinker *thinker, const table *table, int seat, rr_cards unseen, bool drawing) {
    const rr_game *game = &table->game;
    thinker->work += WORK_PER_POSITION;
    if (settled(game, seat)) return (forecast){(float)rr_score(game, seat), delay_of(game, seat)};
    inputs inputs;
    float outputs[OUTPUTS], stake = at_stake(game);
    describe(table, seat, unseen, drawing, &inputs);
    forward(&thinker->nets[net_for(game)], &inputs, outputs);
    thinker->work += inputs.count;
    return (forecast){stake * outputs[SCORE], stake * outputs[DELAY]};
}

/* Rommé moves are tried only after the Mau-Mau move, which can only add to the choice of them. */
static bool can_wait(const rr_game *game, rr_move move) {
    return rr_move_kind(move) >= RR_MELD && !game->maumau_done;
}

/* Playing: the net values a draw before the card is seen. */

void follow(table *table, const plan *plan) {
    step(table, plan->first);
    if (table->game.maumau_done && rr_move_kind(plan->first) != RR_DRAW) step(table, plan->second);
}

/* Puts a plan in its place on the list, if it has one. */
static void offer(shortlist *list, plan plan) {
    int place = list->count;
    list->count += list->count < list->room;
    for (; place && list->plans[place - 1].merit < plan.merit; place--) {
        if (place < list->room) list->plans[place] = list->plans[place - 1];
    }
    if (place < list->room) list->plans[place] = plan;
}

typedef struct {
    thinker *thinker;
    const table *start;
    rr_cards unseen;
    shortlist best;
} planning;

/* Values a plan, which has led to this table, and offers it. */
static plan consider(planning *planning, const table *end, rr_move first, rr_move second) {
    const rr_game *start = &planning->start->game;
    bool returned = end->game.stock_size > start->stock_size;
    rr_cards unseen = returned ? unseen_by(&end->game, start->turn) : planning->unseen;
    plan plan = {.first = first, .second = second};
    plan.forecast = appraise(planning->thinker, end, start->turn, unseen, rr_move_kind(first) == RR_DRAW);
    plan.merit = merit_of(planning->thinker, plan.forecast);
    offer(&planning->best, plan);
    return plan;
}

/* Considers each Rommé move after this Mau-Mau move, and returns how many there are. */
static int consider_romme_moves(planning *planning, rr_move first) {
    table middle, end;
    rr_move moves[RR_MOST_MOVES];
    copy_table(&middle, planning->start);
    step(&middle, first);
    int count = rr_legal_moves(&middle.game, moves) - 1; /* the last one ends the turn without */
    for (int i = 0; i < count; i++) {
        copy_table(&end, &middle);
        step(&end, moves[i]);
        consider(planning, &end, first, moves[i]);
    }
    return count;
}

/* A large hand has too many pairs of moves. So each Mau-Mau move is first valued alone, and Rommé
 * moves are added to the best of them, until `breadth` pairs have been tried. */
shortlist best_plans(thinker *thinker, const table *from, int breadth, int room) {
    const rr_game *game = &from->game;
    const rr_move stop = rr_make_move(RR_END, 0, 0);
    planning planning = {thinker, from, unseen_by(game, game->turn), {.room = room}};
    shortlist unfinished = {.room = MOST_PLANS};
    rr_move moves[RR_MOST_MOVES];
    table end;
    for (int i = 0, count = rr_legal_moves(game, moves); i < count; i++) {
        if (can_wait(game, moves[i])) continue;
        if (rr_move_kind(moves[i]) == RR_DRAW) {
            consider(&planning, from, moves[i], stop);
            continue;
        }
        copy_table(&end, from);
        step(&end, moves[i]);
        bool goes_on = end.game.maumau_done;
        if (goes_on) step(&end, stop);
        plan alone = consider(&planning, &end, moves[i], stop);
        if (goes_on) offer(&unfinished, alone);
    }
    for (int i = 0; i < unfinished.count && breadth > 0; i++)
        breadth -= consider_romme_moves(&planning, unfinished.plans[i].first);
    return planning.best;
}

/* Reviewing: every card that could be drawn is tried. That takes five times as long, and tells
 * what a draw was worth before and after. It plays no better. */

typedef struct {
    thinker *thinker;
    int seat, turns;
} weighing;

static float after_move(const weighing *weighing, const table *from, rr_move move);

static float best_of(const weighing *weighing, const table *table) {
    const rr_game *game = &table->game;
    int seat = weighing->seat;
    if (rr_to_move(game) != seat || game->turns > weighing->turns)
        return appraise(weighing->thinker, table, seat, unseen_by(game, seat), false).score;
    rr_move moves[RR_MOST_MOVES];
    float best = 0;
    for (int left = rr_legal_moves(game, moves); left--;) {
        if (can_wait(game, moves[left])) continue;
        float score = after_move(weighing, table, moves[left]);
        best = score > best ? score : best;
    }
    return best;
}

/* Lists the cards in an order that looks random, and returns their number. */
static int list_shuffled(rr_cards cards, uint8_t list[52]) {
    int size = 0;
    for (rr_random random = 0; cards; cards &= cards - 1, size++) {
        int place = rr_below(&random, size + 1);
        list[size] = list[place];
        list[place] = (uint8_t)rr_lowest(cards);
    }
    return size;
}

/* The mean score of a draw. Each card that the stock can hold is put on top once, and counts as
 * often as it has hidden copies. */
static float after_draw(const weighing *weighing, const table *from) {
    table before, next;
    copy_table(&before, from);
    if (!before.game.stock_size && before.game.discard_size > 1) restock_in_order(&before);
    pile hidden = hidden_from(&before.game, weighing->seat);
    uint8_t pool[52] = {0};
    int size = list_shuffled(stock_pool(&before, hidden.cards), pool), total = 0;
    int drawn = before.game.pending_draw ? before.game.pending_draw : 1;
    float sum = 0;
    for (int first = 0; first < size || !first; first++) {
        copy_table(&next, &before);
        for (int depth = 0; depth < drawn && depth < next.game.stock_size && size; depth++)
            RR_STOCK(&next.game)[next.game.stock_size - 1 - depth] = pool[(first + depth) % size];
        step(&next, rr_make_move(RR_DRAW, 0, 0));
        int copies = 1;
        for (int layer = 0; layer < RR_COPIES; layer++) copies += hidden.copies[layer] >> pool[first] & 1;
        sum += (float)copies * best_of(weighing, &next);
        total += copies;
    }
    return sum / (float)total;
}

static float after_move(const weighing *weighing, const table *from, rr_move move) {
    if (rr_move_kind(move) == RR_DRAW) return after_draw(weighing, from);
    table next;
    copy_table(&next, from);
    step(&next, move);
    return best_of(weighing, &next);
}

int weigh_moves(thinker *thinker, const table *table, float scores[RR_MOST_MOVES]) {
    const rr_game *game = &table->game;
    weighing weighing = {thinker, game->turn, game->turns};
    rr_move moves[RR_MOST_MOVES];
    int count = rr_legal_moves(game, moves);
    for (int i = 0; i < count; i++) scores[i] = after_move(&weighing, table, moves[i]);
    return count;
}
