/* Dealing the hidden cards for the search. The simulator's rr_sample knows only what is certain.
 * This also uses what the master suspects: a seat that drew probably could not play. */

#include "master.h"

typedef struct {
    table *table;
    rr_random *dice;
    pile hidden;              /* the cards that are not dealt yet */
    int gaps[RR_MOST_SEATS];  /* how many cards each seat has yet to get */
    int gap_count;
} dealer;

static void give(dealer *dealer, int seat, rr_cards card) {
    rr_game *game = &dealer->table->game;
    if (several_decks(game)) rr_add_cards(&game->hands[seat], game->copies[seat], card);
    else game->hands[seat] |= card;
    rr_remove_cards(&dealer->hidden.cards, dealer->hidden.copies, card);
    dealer->gaps[seat]--;
    dealer->gap_count--;
}

/* Empties the other hands, but for the cards that they were seen to take. */
static void keep_known_cards(dealer *dealer) {
    rr_game *game = &dealer->table->game;
    for (int seat = 0; seat < game->rules.players; seat++) {
        if (seat == game->turn) continue;
        dealer->gap_count += dealer->gaps[seat] = hand_size(game, seat);
        game->hands[seat] = 0;
        if (several_decks(game)) __builtin_memset(game->copies[seat], 0, sizeof *game->copies);
        rr_cards known = dealer->table->memory.seats[seat].took & dealer->hidden.cards;
        for (; known && dealer->gaps[seat]; known &= known - 1) give(dealer, seat, first_of(known));
    }
}

/* Deals the cards that cannot be in the stock, each to any gap. */
static void deal_cards_in_hands(dealer *dealer) {
    rr_cards cards = dealer->table->memory.not_in_stock & dealer->hidden.cards;
    for (; cards && dealer->gap_count; cards &= cards - 1) {
        int seat = 0;
        for (int gap = rr_below(dealer->dice, dealer->gap_count); gap >= dealer->gaps[seat]; seat++)
            gap -= dealer->gaps[seat];
        give(dealer, seat, first_of(cards));
    }
}

/* Whether to let a seat have this card. One that it seemed to lack is less likely, unless the seat
 * is one that draws by choice. */
static bool accepts(dealer *dealer, int seat, int unknown, rr_cards card) {
    const seat_memory *memory = &dealer->table->memory.seats[seat];
    if (memory->bluffs || unknown > dealer->table->game.rules.hand_size + 2) return true;
    for (int age = 0; age < AGES; age++) {
        if (card & memory->lacks[age]) return rr_below(dealer->dice, unknown + 1) <= age;
    }
    return true;
}

static int list_cards(const pile *pile, uint8_t list[RR_MOST_CARDS]) {
    int size = 0;
    for (int layer = 0; layer < RR_MOST_DECKS; layer++) {
        for (rr_cards cards = layer ? pile->copies[layer - 1] : pile->cards; cards; cards &= cards - 1)
            list[size++] = (uint8_t)rr_lowest(cards);
    }
    return size;
}

void guess_hidden_cards(table *table, rr_random *dice) {
    rr_game *game = &table->game;
    dealer dealer = {.table = table, .dice = dice, .hidden = hidden_from(game, game->turn)};
    keep_known_cards(&dealer);
    deal_cards_in_hands(&dealer);
    uint8_t loose[RR_MOST_CARDS];
    int left = list_cards(&dealer.hidden, loose);
    for (int seat = 0; seat < game->rules.players; seat++) {
        for (int unknown = dealer.gaps[seat]; dealer.gaps[seat] && left;) {
            int place = rr_below(dice, left);
            if (!accepts(&dealer, seat, unknown, RR_CARD(loose[place]))) continue;
            give(&dealer, seat, RR_CARD(loose[place]));
            loose[place] = loose[--left];
        }
    }
    for (int depth = 0; depth < game->stock_size && left; depth++) {
        int place = rr_below(dice, left);
        RR_STOCK(game)[depth] = loose[place];
        loose[place] = loose[--left];
    }
    game->shuffles = rr_next(dice);
}

int count_unknown_cards(const table *table) {
    const rr_game *game = &table->game;
    if (!game->stock_size && seats_left(game) == 2) return 0;
    rr_cards known = seats_left(game) == 2 ? table->memory.not_in_stock : 0;
    int held = 0;
    for (int seat = 0; seat < game->rules.players; seat++) {
        if (seat == game->turn) continue;
        held += hand_size(game, seat);
        known |= table->memory.seats[seat].took;
    }
    int unknown = held - rr_count(known & unseen_by(game, game->turn));
    return unknown > 0 ? unknown : 0;
}
