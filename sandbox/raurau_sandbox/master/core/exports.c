/* The entry points of master.wasm. judge.py writes a view here, and reads the answer. */

#include "master.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

enum { EVENTS_AT_ONCE = 1024 };

/* A view, and what comes with it. The fields are eight bytes wide, so there is no padding to mirror. */
typedef struct {
    rr_cards sevens, jacks, kings, aces;
    int64_t players, decks, hand_size, seat, turn, direction, pending_draw, wish, skip;
    int64_t maumau_done, romme_done, idle_turns, turns, stock_size, discard_size, meld_count;
    int64_t new_events, most_work;
    int64_t hand_sizes[RR_MOST_SEATS], went_out[RR_MOST_SEATS];
    uint8_t hand[RR_MOST_CARDS], discard[RR_MOST_CARDS];
    rr_cards melds[RR_MOST_MELDS];
} view;

typedef struct {
    int32_t work;
    float scores[RR_MOST_MOVES];
} answer;

static packed_net packed;
static net nets[NETS];
static int nets_loaded;
static view seen;
static event events[EVENTS_AT_ONCE];
static table current;
static answer answered;

void *EXPORT(net_address)(void) { return &packed; }
void *EXPORT(view_address)(void) { return &seen; }
void *EXPORT(events_address)(void) { return events; }
void *EXPORT(answer_address)(void) { return &answered; }

void EXPORT(load_next_net)(void) { unpack(&packed, &nets[nets_loaded++]); }

static rr_rules rules_seen(void) {
    return (rr_rules){seen.sevens, seen.jacks, seen.kings, seen.aces,
                      (int32_t)seen.players, (int32_t)seen.hand_size, (int32_t)seen.decks};
}

void EXPORT(forget)(void) { current = (table){.game.rules = rules_seen()}; }

void EXPORT(see_events)(void) {
    for (int i = 0; i < seen.new_events; i++) remember(&current, events[i]);
}

/* Fills the other hands with any hidden cards. The net reads only how many each hand has. */
static void fill_other_hands(rr_game *game) {
    pile hidden = hidden_from(game, (int)seen.seat);
    for (int seat = 0; seat < seen.players; seat++) {
        if (!several_decks(game)) game->taken |= current.memory.seats[seat].took;
        for (int64_t left = seat == seen.seat ? 0 : seen.hand_sizes[seat]; left--;) {
            rr_cards card = first_of(hidden.cards);
            rr_remove_cards(&hidden.cards, hidden.copies, card);
            rr_add_cards(&game->hands[seat], game->copies[seat], card);
        }
    }
}

static void read_view(void) {
    see_events();
    rr_game *game = &current.game;
    *game = (rr_game){
        .rules = rules_seen(), .asking = RR_NOBODY, .turn = seen.turn, .direction = seen.direction,
        .pending_draw = seen.pending_draw, .wish = seen.wish, .skip = seen.skip,
        .maumau_done = seen.maumau_done, .romme_done = seen.romme_done,
        .idle_turns = seen.idle_turns, .turns = seen.turns, .stock_size = seen.stock_size,
        .discard_size = seen.discard_size};
    __builtin_memcpy(RR_DISCARD(game), seen.discard, (unsigned)seen.discard_size);
    for (int index = 0; index < seen.meld_count; index++) rr_add_meld(game, seen.melds[index]);
    for (int seat = 0; seat < seen.players; seat++)
        game->finished_count += (game->went_out[seat] = (uint8_t)seen.went_out[seat]) > 0;
    for (int i = 0; i < seen.hand_sizes[seen.seat]; i++)
        rr_add_cards(&game->hands[seen.seat], game->copies[seen.seat], RR_CARD(seen.hand[i]));
    fill_other_hands(game);
}

static int place_among_legal_moves(rr_move move) {
    rr_move moves[RR_MOST_MOVES];
    int place = rr_legal_moves(&current.game, moves) - 1;
    while (place > 0 && moves[place] != move) place--;
    return place;
}

int EXPORT(play)(void) {
    read_view();
    thinker thinker = {.nets = nets, .impatience = impatience_in(&current.game)};
    rr_move move = search(&thinker, &current, (int32_t)seen.most_work);
    answered.work = thinker.work;
    return place_among_legal_moves(move);
}

/* The judge's questions are about the score alone, so they are answered with no impatience. */

int EXPORT(choose)(void) {
    read_view();
    return place_among_legal_moves(best_plan(&(thinker){.nets = nets}, &current, THOROUGH).first);
}

int EXPORT(weigh)(void) {
    read_view();
    return weigh_moves(&(thinker){.nets = nets}, &current, answered.scores);
}

void EXPORT(outlook)(void) {
    read_view();
    int seat = (int)seen.seat;
    rr_cards unseen = unseen_by(&current.game, seat);
    answered.scores[0] = appraise(&(thinker){.nets = nets}, &current, seat, unseen, false).score;
}
