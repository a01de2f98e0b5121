/* The deal, what a legal move does, and how a turn and a game end. */

#include "internal.h"

COLD static void restock(rr_game *game) {
    int under_top = game->discard_size - 1;
    uint8_t *stock = RR_STOCK(game), *discard = RR_DISCARD(game);
    rr_cards returned = 0;
    for (int place = 0; place < under_top; place++) {
        returned |= RR_CARD(discard[place]);
        shuffle_in(game, stock, discard[place]);
    }
    game->not_in_stock = RR_DECK & ~returned;
    discard[0] = discard[under_top];
    game->discard_size = 1;
}

COLD static void add_copy(rr_game *game, int seat, rr_cards card) {
    rr_add_cards(&game->hands[seat], game->copies[seat], card);
}

HOT static void add_card(rr_game *game, bool several, int seat, rr_cards card) {
    if (several && game->hands[seat] & card) add_copy(game, seat, card);
    else game->hands[seat] |= card;
}

/* Cards that cannot be drawn are forgiven. */
HOT static void draw_cards(rr_game *game, bool several, int seat, int count) {
    do {
        if (!game->stock_size) {
            if (game->discard_size < 2) return;
            restock(game);
        }
        add_card(game, several, seat, RR_CARD(STOCK(game, several)[--game->stock_size]));
    } while (--count);
}

COLD void rr_deal(rr_game *game, const rr_rules *rules, uint64_t seed) {
    rr_rules kept = *rules; /* they may be this game's own */
    __builtin_memset(game, 0, bytes_used(&kept));
    game->rules = kept;
    game->shuffles = seed;
    game->direction = 1;
    game->wish = RR_NO_WISH;
    game->asking = RR_NOBODY;
    for (int deck = 0; deck < decks_of(game); deck++) shuffle_all_in(game, RR_DECK);
    bool several = several_decks(game);
    for (int seat = 0; seat < kept.players; seat++) draw_cards(game, several, seat, kept.hand_size);
    RR_DISCARD(game)[game->discard_size++] = RR_STOCK(game)[--game->stock_size];
}

COLD static void shed_copies(rr_game *game, rr_cards cards) {
    rr_cards *taken = game->taken_by[game->turn];
    rr_remove_cards(&game->hands[game->turn], game->copies[game->turn], cards);
    if (*taken & cards) rr_remove_cards(taken, taken + 1, cards);
}

HOT static void shed(rr_game *game, bool several, rr_cards cards) {
    if (several) {
        shed_copies(game, cards);
    } else {
        game->hands[game->turn] ^= cards;
        game->taken &= ~cards;
    }
}

HOT static void play(rr_game *game, bool several, rr_cards card, int wish) {
    const rr_rules *rules = &game->rules;
    shed(game, several, card);
    DISCARD(game, several)[game->discard_size++] = (uint8_t)rr_lowest(card);
    game->wish = wish;
    game->pending_draw += card & rules->sevens ? 2 : 0;
    game->skip |= (card & rules->aces) != 0;
    if (rules->players - game->finished_count > 3 && card & rules->kings) game->direction *= -1;
}

HOT static void take(rr_game *game, bool several) {
    rr_cards card = RR_CARD(DISCARD(game, several)[--game->discard_size]);
    rr_cards *taken = game->taken_by[game->turn];
    add_card(game, several, game->turn, card);
    if (several) rr_add_cards(taken, taken + 1, card);
    else game->taken |= card;
}

/* Moves cards from the hand to the meld at `index`, which is one past the last for a new one. */
HOT static void lay(rr_game *game, bool several, rr_cards cards, int index) {
    shed(game, several, cards);
    game->romme_done = true;
    game->idle_turns = 0;
    if (index == game->meld_count) game->melds[game->meld_count++] = 0;
    rr_cards meld = game->melds[index] |= cards;
    if (rr_count(meld) >= (is_set(meld) ? FULL_SET : FULL_RUN)) {
        game->not_in_stock = (game->stock_size ? game->not_in_stock : RR_DECK) & ~meld;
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
HOT static bool answer(rr_game *game, bool several, bool catches) {
    if (catches) draw_cards(game, several, game->turn, 1);
    game->asking = next_seat(game, game->asking);
    if (!catches && game->asking != game->turn) return false;
    game->asking = RR_NOBODY;
    return true;
}

/* Returns whether the seat has made all the moves of its turn. */
HOT static bool act(rr_game *game, bool several, rr_move move) {
    rr_kind kind = rr_move_kind(move);
    int idle_turns = 0;
    if (kind == RR_PLAY) {
        play(game, several, rr_move_cards(move), rr_move_detail(move));
    } else if (kind == RR_DRAW) {
        draw_cards(game, several, game->turn, game->pending_draw ? game->pending_draw : 1);
        game->pending_draw = 0;
    } else if (kind == RR_MELD || kind == RR_LAY_OFF) {
        lay(game, several, rr_move_cards(move), kind == RR_MELD ? game->meld_count : rr_move_detail(move));
        return game->maumau_done;
    } else if (kind == RR_TAKE) {
        take(game, several);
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

HOT void rr_apply_with(rr_game *game, bool several, rr_move move, bool call) {
    if (game->asking != RR_NOBODY) {
        if (!answer(game, several, rr_move_kind(move) == RR_CATCH)) return;
    } else if (!act(game, several, move)) {
        return;
    } else if (!call && hand_size(game, game->turn) <= 1) {
        game->asking = next_seat(game, game->turn);
        return;
    }
    end_turn(game);
}

COLD void rr_apply(rr_game *game, rr_move move, bool call) {
    rr_apply_with(game, several_decks(game), move, call);
}

void rr_apply_unseen(rr_game *game, rr_move move) {
    if (rr_move_kind(move) != RR_DRAW) {
        rr_apply(game, move, true);
        return;
    }
    /* The turn stays open, since whether it ends would tell something about the cards. */
    for (int left = game->pending_draw ? game->pending_draw : 1; left--; game->face_down++) {
        if (!game->stock_size && game->discard_size < 2) break;
        if (!game->stock_size) restock(game);
        game->stock_size--;
    }
    game->pending_draw = game->idle_turns = 0;
    game->maumau_done = true;
}

/* Lower is better. */
static int standing(const rr_game *game, int seat) {
    if (game->went_out[seat]) return game->went_out[seat];
    return RR_MOST_SEATS + (game->ended == RR_TURN_LIMIT ? hand_size(game, seat) : 0);
}

double rr_score(const rr_game *game, int seat) {
    int mine = standing(game, seat), halves = -1; /* it ties with itself */
    for (int other = 0; other < game->rules.players; other++)
        halves += (standing(game, other) > mine) + (standing(game, other) >= mine);
    return halves / (2.0 * (game->rules.players - 1));
}
