/* Which cards form a meld, and which fit one. */

#include "internal.h"

/* `starts` has the lowest card of each run of three. `set_ranks` has the clubs' bit of each rank
 * that is held three times, and multiplying by 0xF spreads that bit over the four suits. */
HOT rr_cards rr_meldable(rr_cards cards) {
    rr_cards line = line_of(cards), starts = line & line >> 4 & line >> 8;
    rr_cards both = cards & cards >> 1, either = cards | cards >> 1;
    rr_cards set_ranks = ((both & either >> 2) | (either & both >> 2)) & CLUBS;
    return (cards_of(starts | starts << 4 | starts << 8) | set_ranks * 0xF) & cards;
}

HOT rr_cards rr_fitting(rr_cards meld) {
    if (is_set(meld)) return RR_RANK(rr_lowest(meld) / 4) ^ meld;
    rr_cards line = run_line(meld);
    return cards_of((line << 4 | line >> 4) & line_of(RR_DECK)) & ~meld;
}

void rr_add_meld(rr_game *game, rr_cards meld) {
    game->melds[game->meld_count++] = meld;
    game->fits |= rr_fitting(meld);
}

static rr_move *list_sets(rr_cards cards, rr_move *moves) {
    if (rr_count(cards) == FULL_SET) {
        /* The one set of three without the clubs starts at the diamonds. */
        for (int suit = 3; suit > 0; suit--)
            *moves++ = rr_make_move(RR_MELD, cards & ~RR_SUIT(suit), 0);
    }
    *moves++ = rr_make_move(RR_MELD, cards, 0);
    return moves;
}

/* Lists the melds in the Python engine's order: by first card, sets before runs, short first. */
rr_move *rr_list_melds(rr_cards in_melds, rr_move *moves) {
    if (rr_count(in_melds) == 3) { /* by far the commonest case */
        *moves = rr_make_move(RR_MELD, in_melds, 0);
        return moves + 1;
    }
    rr_cards line = line_of(in_melds), starts = line & line >> 4 & line >> 8;
    rr_cards both = in_melds & in_melds >> 1, either = in_melds | in_melds >> 1;
    rr_cards set_ranks = ((both & either >> 2) | (either & both >> 2)) & CLUBS;
    rr_cards set_starts = (set_ranks | set_ranks << 1) & in_melds;
    for (rr_cards firsts = starts | set_starts; firsts; firsts &= firsts - 1) {
        rr_cards first = first_of(firsts);
        rr_cards set = in_melds & RR_RANK(rr_lowest(first) / 4) & -first;
        if (rr_count(set) >= 3) moves = list_sets(set, moves);
        if (!(starts & first)) continue;
        /* A whole suit is one meld, which starts at its Ace. */
        rr_cards run = first | first << 4, last = first << (first & ACES ? 48 : 44);
        for (rr_cards next = first << 8; line & next; next <<= 4) {
            *moves++ = rr_make_move(RR_MELD, cards_of(run |= next), 0);
            if (next == last) break;
        }
    }
    return moves;
}

rr_move *rr_list_lay_offs(const rr_game *game, rr_cards fits, rr_move *moves) {
    for (int index = 0; index < game->meld_count; index++) {
        for (rr_cards cards = fits & rr_fitting(game->melds[index]); cards; cards &= cards - 1)
            *moves++ = rr_make_move(RR_LAY_OFF, first_of(cards), index);
    }
    return moves;
}
