/* The entry points of master.wasm. judge.py writes a view here, and reads the scores. */

#include "master.h"

#define EXPORT(name) __attribute__((export_name(#name))) name

enum { EVENTS_AT_ONCE = 1024 };

/* A view. All fields are eight bytes wide, so that there is no padding to mirror. */
typedef struct {
    rr_cards sevens, jacks, kings, aces;
    int64_t players, seat, turn, direction, pending_draw, wish, skip, maumau_done, romme_done;
    int64_t idle_turns, turns, stock_size, discard_size, meld_count;
    rr_cards hand, melds[17];
    int64_t hand_sizes[RR_MOST_SEATS], went_out[RR_MOST_SEATS];
    uint8_t discard[56];
} view;

static packed_net packed;
static net nets[NETS];
static view seen;
static event events[EVENTS_AT_ONCE];
static table current;
static float scores[RR_MOST_MOVES];

void *EXPORT(net_address)(void) { return &packed; }
void *EXPORT(view_address)(void) { return &seen; }
void *EXPORT(events_address)(void) { return events; }
void *EXPORT(scores_address)(void) { return scores; }

void EXPORT(load_net)(int which) { unpack(&packed, &nets[which]); }

static rr_rules rules_seen(void) {
    return (rr_rules){seen.sevens, seen.jacks, seen.kings, seen.aces, (int32_t)seen.players, 0, 1};
}

void EXPORT(forget)(void) { current = (table){.game.rules = rules_seen()}; }

void EXPORT(see_events)(int count) {
    for (int i = 0; i < count; i++) remember(&current, events[i]);
}

/* Fills the other hands with any unseen cards. The net reads only how many each hand has. */
static void fill_other_hands(rr_game *game) {
    rr_cards unseen = unseen_by(game, (int)seen.seat);
    for (int seat = 0; seat < seen.players; seat++) {
        game->taken |= current.memory.seats[seat].took;
        for (int64_t left = seat == seen.seat ? 0 : seen.hand_sizes[seat]; left--; unseen &= unseen - 1)
            game->hands[seat] |= unseen & -unseen;
    }
}

static void set_game(rr_game *game) {
    *game = (rr_game){
        .rules = rules_seen(), .asking = RR_NOBODY, .turn = seen.turn, .direction = seen.direction,
        .pending_draw = seen.pending_draw, .wish = seen.wish, .skip = seen.skip,
        .maumau_done = seen.maumau_done, .romme_done = seen.romme_done,
        .idle_turns = seen.idle_turns, .turns = seen.turns, .stock_size = seen.stock_size,
        .discard_size = seen.discard_size};
    __builtin_memcpy(game->discard, seen.discard, sizeof game->discard);
    for (int index = 0; index < seen.meld_count; index++) rr_add_meld(game, seen.melds[index]);
    for (int seat = 0; seat < seen.players; seat++)
        game->finished_count += (game->went_out[seat] = (uint8_t)seen.went_out[seat]) > 0;
    game->hands[seen.seat] = seen.hand;
    fill_other_hands(game);
}

int EXPORT(choose)(int new_events) {
    see_events(new_events);
    set_game(&current.game);
    return best_plan(nets, &current, 0).index;
}

int EXPORT(weigh)(int new_events) {
    see_events(new_events);
    set_game(&current.game);
    return weigh_moves(nets, &current, scores);
}

float EXPORT(outlook)(int new_events) {
    see_events(new_events);
    set_game(&current.game);
    int seat = (int)seen.seat;
    return appraise(nets, &current, seat, unseen_by(&current.game, seat), false);
}
