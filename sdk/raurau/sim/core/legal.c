/* Which moves are legal. */

#include "internal.h"

HOT rr_cards rr_playable_on(const rr_game *game, int top) {
    const rr_rules *rules = &game->rules;
    if (game->wish != RR_NO_WISH) return RR_SUIT(game->wish) | rules->jacks;
    rr_cards matching = RR_SUIT(top % 4) | RR_RANK(top / 4);
    bool bars_jacks = RR_CARD(top) & (rules->sevens | rules->aces);
    return (matching & ~rules->jacks) | (bars_jacks ? 0 : rules->jacks);
}

HOT rr_options rr_options_of(const rr_game *game, bool several) {
    const rr_rules *rules = &game->rules;
    rr_cards hand = game->hands[game->turn];
    rr_options options = {0};
    if (!game->romme_done) {
        options.in_melds = rr_meldable(hand);
        options.fits = hand & game->fits;
    }
    if (game->maumau_done) {
        options.stop = true;
    } else if (game->pending_draw) {
        options.plays = hand & rules->sevens;
        options.draw = true;
    } else {
        options.plays = hand;
        if (game->discard_size) {
            int top = DISCARD(game, several)[game->discard_size - 1];
            rr_cards action_cards = rules->sevens | rules->jacks | rules->kings | rules->aces;
            options.plays &= rr_playable_on(game, top);
            options.take = !(RR_CARD(top) & action_cards);
        }
        options.draw = game->stock_size || game->discard_size > 1;
        options.stop = !(options.draw || options.take || options.plays);
    }
    return options;
}

static rr_move *list_plays(rr_cards plays, rr_cards jacks, rr_move *moves) {
    for (; plays; plays &= plays - 1) {
        rr_cards card = first_of(plays);
        if (card & jacks) {
            for (int suit = 0; suit < 4; suit++) *moves++ = rr_make_move(RR_PLAY, card, suit);
        } else {
            *moves++ = rr_make_move(RR_PLAY, card, RR_NO_WISH);
        }
    }
    return moves;
}

COLD int rr_legal_moves(const rr_game *game, rr_move moves[RR_MOST_MOVES]) {
    if (game->ended) return 0;
    if (game->asking != RR_NOBODY) {
        moves[0] = rr_make_move(RR_CATCH, 0, 0);
        moves[1] = rr_make_move(RR_IGNORE, 0, 0);
        return 2;
    }
    rr_options options = rr_options_of(game, several_decks(game));
    rr_move *end = list_plays(options.plays, game->rules.jacks, moves);
    if (options.in_melds) end = rr_list_melds(options.in_melds, end);
    if (options.fits) end = rr_list_lay_offs(game, options.fits, end);
    if (options.draw) *end++ = rr_make_move(RR_DRAW, 0, 0);
    if (options.take) *end++ = rr_make_move(RR_TAKE, 0, 0);
    if (options.stop) *end++ = stop_move(game);
    return (int)(end - moves);
}
