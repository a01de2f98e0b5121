/* The deal, what a legal move does, and how a turn and a game end. */

#include "internal.h"

static void restock(rr_game *game) {
    int under_top = game->discard_size - 1;
    for (int place = 0; place < under_top; place++) shuffle_in(game, game->discard[place]);
    game->discard[0] = game->discard[under_top];
    game->discard_size = 1;
}

/* Cards that cannot be drawn are forgiven. */
HOT static void draw_cards(rr_game *game, int seat, int count) {
    do {
        if (!game->stock_size) {
            if (game->discard_size < 2) return;
            restock(game);
        }
        game->hands[seat] |= RR_CARD(game->stock[--game->stock_size]);
    } while (--count);
}

void rr_deal(rr_game *game, const rr_rules *rules, uint64_t seed) {
    *game = (rr_game){
        .rules = *rules, .shuffles = seed, .direction = 1, .wish = RR_NO_WISH, .asking = RR_NOBODY};
    shuffle_all_in(game, RR_DECK);
    for (int seat = 0; seat < rules->players; seat++) draw_cards(game, seat, rules->hand_size);
    game->discard[game->discard_size++] = game->stock[--game->stock_size];
}

HOT static void shed(rr_game *game, rr_cards cards) {
    game->hands[game->turn] ^= cards;
    game->taken &= ~cards;
}

HOT static void play(rr_game *game, rr_cards card, int wish) {
    const rr_rules *rules = &game->rules;
    shed(game, card);
    game->discard[game->discard_size++] = (uint8_t)rr_lowest(card);
    game->wish = wish;
    game->pending_draw += card & rules->sevens ? 2 : 0;
    game->skip |= (card & rules->aces) != 0;
    if (rules->players - game->finished_count > 3 && card & rules->kings) game->direction *= -1;
}

HOT static void take(rr_game *game) {
    rr_cards card = RR_CARD(game->discard[--game->discard_size]);
    game->hands[game->turn] |= card;
    game->taken |= card;
}

/* Moves cards from the hand to the meld at `index`, which is one past the last for a new one. */
static void lay(rr_game *game, rr_cards cards, int index) {
    shed(game, cards);
    game->romme_done = true;
    game->idle_turns = 0;
    if (index == game->meld_count) game->melds[game->meld_count++] = 0;
    rr_cards meld = game->melds[index] |= cards;
    if (rr_count(meld) >= (is_set(meld) ? FULL_SET : FULL_RUN)) {
        shuffle_all_in(game, meld);
        game->meld_count--;
        for (; index < game->meld_count; index++) game->melds[index] = game->melds[index + 1];
    }
    rr_cards fits = 0;
    for (index = 0; index < game->meld_count; index++) fits |= rr_fitting(game->melds[index]);
    game->fits = fits;
}

HOT static rr_ending ending(const rr_game *game) {
    int left = game->rules.players - game->finished_count;
    if (left <= 1) return RR_OUT;
    if (game->idle_turns >= left) return RR_STALEMATE;
    return game->turns >= TURNS_PER_SEAT * game->rules.players ? RR_TURN_LIMIT : RR_GOING_ON;
}

HOT static void end_turn(rr_game *game) {
    int seat = game->turn;
    bool skip = game->skip;
    game->maumau_done = game->romme_done = game->skip = false;
    game->turns++;
    if (!game->hands[seat]) game->went_out[seat] = (uint8_t)++game->finished_count;
    if ((game->ended = ending(game))) return;
    seat = next_seat(game, seat);
    game->turn = skip ? next_seat(game, seat) : seat;
}

/* Returns whether the asking is over. */
static bool answer(rr_game *game, bool catches) {
    if (catches) draw_cards(game, game->turn, 1);
    game->asking = next_seat(game, game->asking);
    if (!catches && game->asking != game->turn) return false;
    game->asking = RR_NOBODY;
    return true;
}

/* Returns whether the seat has made all the moves of its turn. */
HOT static bool act(rr_game *game, rr_move move) {
    rr_kind kind = rr_move_kind(move);
    int idle_turns = 0;
    if (kind == RR_PLAY) {
        play(game, rr_move_cards(move), rr_move_detail(move));
    } else if (kind == RR_DRAW) {
        draw_cards(game, game->turn, game->pending_draw ? game->pending_draw : 1);
        game->pending_draw = 0;
    } else if (kind == RR_MELD || kind == RR_LAY_OFF) {
        lay(game, rr_move_cards(move), kind == RR_MELD ? game->meld_count : rr_move_detail(move));
        return game->maumau_done;
    } else if (kind == RR_TAKE) {
        take(game);
    } else if (kind == RR_PASS) {
        idle_turns = game->idle_turns + !game->romme_done;
    } else {
        return true;
    }
    game->maumau_done = true;
    game->idle_turns = idle_turns;
    rr_cards hand = game->hands[game->turn];
    return game->romme_done || !(rr_meldable(hand) | (hand & game->fits));
}

HOT void rr_apply(rr_game *game, rr_move move, bool call) {
    if (game->asking != RR_NOBODY) {
        if (!answer(game, rr_move_kind(move) == RR_CATCH)) return;
    } else if (!act(game, move)) {
        return;
    } else if (!call && rr_count(game->hands[game->turn]) <= 1) {
        game->asking = next_seat(game, game->turn);
        return;
    }
    end_turn(game);
}

/* Lower is better. */
static int standing(const rr_game *game, int seat) {
    if (game->went_out[seat]) return game->went_out[seat];
    return RR_MOST_SEATS + (game->ended == RR_TURN_LIMIT ? rr_count(game->hands[seat]) : 0);
}

double rr_score(const rr_game *game, int seat) {
    int mine = standing(game, seat), halves = -1; /* it ties with itself */
    for (int other = 0; other < game->rules.players; other++)
        halves += (standing(game, other) > mine) + (standing(game, other) >= mine);
    return halves / (2.0 * (game->rules.players - 1));
}
