/* house:random, house:greedy and house:careful, and playing a game out by one of them. */

#include "internal.h"

/* A Jack is four moves, one for each wish. */
HOT static int count_plays(rr_cards plays, rr_cards jacks) {
    return rr_count(plays) + 3 * rr_count(plays & jacks);
}

HOT static rr_move nth_play(rr_cards plays, rr_cards jacks, int n) {
    int wishes = 4 * rr_count(plays & jacks), wish = n < wishes ? n % 4 : RR_NO_WISH;
    rr_cards cards = plays & (n < wishes ? jacks : ~jacks);
    for (n = n < wishes ? n / 4 : n - wishes; n; n--) cards &= cards - 1;
    return rr_make_move(RR_PLAY, first_of(cards), wish);
}

HOT static rr_move shed_nothing(const rr_game *game, rr_options options) {
    return options.stop ? stop_move(game) : rr_make_move(options.draw ? RR_DRAW : RR_TAKE, 0, 0);
}

HOT static rr_move choose_random(const rr_game *game, bool several, rr_random *random, rr_move *listed) {
    rr_options options = rr_options_of(game, several);
    rr_move *end = listed;
    if (options.in_melds) end = rr_list_melds(options.in_melds, end);
    if (options.fits) end = rr_list_lay_offs(game, options.fits, end);
    *end++ = shed_nothing(game, options);
    *end = rr_make_move(RR_TAKE, 0, 0);
    int others = (int)(end - listed) - 1 + options.draw + options.take + options.stop;
    int n = rr_below(random, others + count_plays(options.plays, game->rules.jacks));
    return n < others ? listed[n] : nth_play(options.plays, game->rules.jacks, n - others);
}

/* Keeps only the longest of the melds with at most so many cards, and returns their number. */
static int list_longest_melds(rr_cards in_melds, int most_cards, rr_move *listed) {
    int kept = 0, longest = 0;
    for (rr_move *meld = listed, *end = rr_list_melds(in_melds, listed); meld < end; meld++) {
        int cards = rr_count(rr_move_cards(*meld));
        if (cards < longest || cards > most_cards) continue;
        if (cards > longest) kept = 0;
        longest = cards;
        listed[kept++] = *meld;
    }
    return kept;
}

HOT static rr_move choose_greedy(const rr_game *game, bool several, rr_random *random, rr_move *listed) {
    rr_options options = rr_options_of(game, several);
    if (options.in_melds)
        return listed[rr_below(random, list_longest_melds(options.in_melds, 13, listed))];
    if (!(options.plays | options.fits)) return shed_nothing(game, options);
    int lay_offs = options.fits ? (int)(rr_list_lay_offs(game, options.fits, listed) - listed) : 0;
    int n = rr_below(random, lay_offs + count_plays(options.plays, game->rules.jacks));
    return n < lay_offs ? listed[n] : nth_play(options.plays, game->rules.jacks, n - lay_offs);
}

/* All the cards of those among `suits` in which the hand is longest. */
HOT static rr_cards longest_suits(rr_cards hand, rr_cards suits) {
    rr_cards best = 0;
    int most = 0;
    for (int suit = 0; suit < 4; suit++) {
        int length = suits & RR_SUIT(suit) ? 1 + rr_count(hand & RR_SUIT(suit)) : 0;
        best = (length > most ? 0 : best) | (length >= most ? RR_SUIT(suit) : 0);
        most = length > most ? length : most;
    }
    return best;
}

/* With several decks: the first of the cards that leaves the most of its suit in the hand. As in
 * house/careful.py, Jacks and the card's own copies do not count. */
COLD static rr_cards best_followed(const rr_game *game, rr_cards cards) {
    rr_cards best = 0;
    for (int most = -1; cards; cards &= cards - 1) {
        rr_cards card = first_of(cards), suit = RR_SUIT(rr_lowest(card) % 4);
        int length = rr_count_held(game, game->turn, suit & ~card & ~game->rules.jacks);
        if (length > most) best = card, most = length;
    }
    return best;
}

HOT static bool top_completes_a_meld(const rr_game *game, bool several, rr_cards hand) {
    rr_cards top = RR_CARD(DISCARD(game, several)[game->discard_size - 1]);
    return !game->romme_done && rr_meldable(hand | top) & top;
}

/* Tries moves in the order of their worth in house/careful.py. Of equal ones it makes the first. */
HOT static rr_move choose_careful(const rr_game *game, bool several, rr_move *listed) {
    rr_options options = rr_options_of(game, several);
    rr_cards hand = game->hands[game->turn], jacks = game->rules.jacks;
    /* Laying the last cards before the Mau-Mau move means picking one up again. */
    int to_spare = (several ? hand_size(game, game->turn) : rr_count(hand)) - !game->maumau_done;
    if (options.in_melds && list_longest_melds(options.in_melds, to_spare, listed)) return *listed;
    if (options.take && top_completes_a_meld(game, several, hand)) return rr_make_move(RR_TAKE, 0, 0);
    if (options.fits & ~jacks && to_spare) {
        rr_list_lay_offs(game, options.fits & ~jacks, listed);
        return *listed;
    }
    rr_cards plain = options.plays & ~jacks;
    if (plain) {
        rr_cards card = several ? best_followed(game, plain)
                                            : first_of(plain & longest_suits(hand & ~jacks, plain));
        return rr_make_move(RR_PLAY, card, RR_NO_WISH);
    }
    if (options.plays) {
        rr_cards suit = several ? best_followed(game, jacks)
                                            : longest_suits(hand & ~jacks, RR_DECK);
        return rr_make_move(RR_PLAY, first_of(options.plays), rr_lowest(suit) % 4);
    }
    if (!(options.in_melds | options.fits)) return shed_nothing(game, options);
    rr_list_lay_offs(game, options.fits, rr_list_melds(options.in_melds, listed));
    return *listed;
}

HOT static rr_move choose(const rr_game *game, bool several, rr_policy policy, rr_random *random) {
    rr_move listed[RR_MOST_MOVES];
    if (game->asking != RR_NOBODY) return rr_make_move(RR_CATCH, 0, 0);
    if (policy == RR_RANDOM) return choose_random(game, several, random, listed);
    if (policy == RR_GREEDY) return choose_greedy(game, several, random, listed);
    return choose_careful(game, several, listed);
}

COLD rr_move rr_choose(const rr_game *game, rr_policy policy, rr_random *random) {
    return choose(game, several_decks(game), policy, random);
}

COLD double rr_play_out(rr_game *game, int seat, rr_policy policy, rr_random random) {
    if (several_decks(game)) {
        while (!settled(game, seat)) rr_apply(game, rr_choose(game, policy, &random), true);
    } else { /* one loop with all inlined, in which the code for several decks falls away */
        while (!settled(game, seat)) rr_apply_with(game, false, choose(game, false, policy, &random), true);
    }
    return rr_score(game, seat);
}
