/* What the events of a game tell every seat about the hidden cards. */

#include "master.h"

rr_cards following(const rr_rules *rules, int top, int wish) {
    if (wish != RR_NO_WISH) return RR_SUIT(wish) | rules->jacks;
    rr_cards matching = (RR_SUIT(top % 4) | RR_RANK(top / 4)) & ~rules->jacks;
    return RR_CARD(top) & (rules->sevens | rules->aces) ? matching : matching | rules->jacks;
}

/* Notes that the seat seems to hold none of these cards now. */
static void lack(seat_memory *seat, rr_cards cards) {
    for (int age = 1; age < AGES; age++) seat->lacks[age] &= ~cards;
    seat->lacks[0] |= cards;
}

/* Updates what a seat seems to lack, after it has shown this card. */
static void see_card(seat_memory *seat, rr_cards card) {
    if (seat->took & card) {
        seat->took ^= card;
    } else if (seat->lacks[0] & card) {
        seat->bluffs++;
        seat->lacks[0] &= ~RR_SUIT(rr_lowest(card) % 4);
    } else {
        /* If the seat lacked it before, it is one of those drawn since, which are now fewer. */
        bool drawn_since = false;
        for (int age = 1; age < AGES; age++) {
            if (!(drawn_since |= (seat->lacks[age] & card) != 0)) continue;
            seat->lacks[age - 1] |= seat->lacks[age];
            seat->lacks[age] = 0;
        }
    }
}

static void see_cards(memory *memory, seat_memory *seat, rr_cards cards) {
    memory->not_in_stock |= cards;
    for (; cards; cards &= cards - 1) see_card(seat, cards & -cards);
}

static void see_play(memory *memory, const rr_rules *rules, event event) {
    seat_memory *seat = &memory->seats[event.seat];
    int card = rr_lowest(event.cards), size = memory->pile_size;
    see_cards(memory, seat, event.cards);
    seat->wished &= ~RR_SUIT(card % 4);
    seat->switched = 0;
    if (event.number != RR_NO_WISH) {
        seat->wished = RR_SUIT(event.number);
    } else if (size && memory->pile[size - 1] / 4 == card / 4) {
        seat->switched = RR_SUIT(card % 4);
    }
    if (size < RR_MOST_CARDS) memory->pile[memory->pile_size++] = (uint8_t)card;
    memory->wish = event.number;
    memory->sevens_due = event.cards & rules->sevens;
}

/* A seat that draws probably could not play. Each drawn card makes that knowledge one older. */
static void see_draw(memory *memory, const rr_rules *rules, event event) {
    seat_memory *seat = &memory->seats[event.seat];
    if (memory->sevens_due) {
        lack(seat, rules->sevens);
    } else if (memory->pile_size) {
        lack(seat, following(rules, memory->pile[memory->pile_size - 1], memory->wish));
    }
    memory->sevens_due = false;
    for (int age = AGES; age--;)
        seat->lacks[age] = age < event.number ? 0 : seat->lacks[age - event.number];
}

void remember(table *table, event event) {
    const rr_rules *rules = &table->game.rules;
    memory *memory = &table->memory;
    seat_memory *seat = &memory->seats[event.seat];
    bool several = several_decks(&table->game);
    if (event.kind == PLAYED) {
        see_play(memory, rules, event);
    } else if (event.kind == DREW) {
        see_draw(memory, rules, event);
    } else if (event.kind == TOOK) {
        seat->took |= event.cards;
        seat->takes++;
        memory->not_in_stock |= event.cards;
        memory->pile_size -= memory->pile_size > 0;
        memory->wish = RR_NO_WISH;
    } else if (event.kind == LAID) {
        see_cards(memory, seat, memory->last_laid = event.cards);
    } else {
        if (event.kind == RESTOCKED) { /* the stock was empty, so all else is outside it */
            memory->not_in_stock = RR_DECK;
            if (memory->pile_size) memory->pile[0] = memory->pile[memory->pile_size - 1];
            memory->pile_size = memory->pile_size > 0;
        }
        memory->not_in_stock &= ~event.cards;
        for (int each = 0; each < rules->players && !several; each++)
            lack(&memory->seats[each], event.cards);
    }
    if (several) memory->not_in_stock = 0;
}

static rr_cards under_top(const rr_game *game) {
    rr_cards cards = 0;
    for (int place = 0; place < game->discard_size - 1; place++)
        cards |= RR_CARD(RR_DISCARD(game)[place]);
    return cards;
}

static void remember_draw(table *table) {
    const rr_game *game = &table->game;
    int16_t seat = (int16_t)game->turn;
    int wanted = game->pending_draw ? game->pending_draw : 1;
    int first = wanted < game->stock_size ? wanted : game->stock_size, rest = wanted - first;
    if (first) remember(table, (event){0, DREW, seat, (int16_t)first});
    if (!rest || game->discard_size < 2) return;
    remember(table, (event){under_top(game), RESTOCKED, 0, 0});
    rest = rest < game->discard_size ? rest : game->discard_size - 1;
    remember(table, (event){0, DREW, seat, (int16_t)rest});
}

void step(table *table, rr_move move) {
    rr_game *game = &table->game;
    rr_kind kind = rr_move_kind(move);
    rr_cards cards = rr_move_cards(move), meld = 0;
    int16_t seat = (int16_t)game->turn;
    int stock_size = game->stock_size;
    if (kind == RR_PLAY) {
        remember(table, (event){cards, PLAYED, seat, (int16_t)rr_move_detail(move)});
    } else if (kind == RR_DRAW) {
        remember_draw(table);
    } else if (kind == RR_TAKE) {
        remember(table, (event){from_top(game, 0), TOOK, seat, 0});
    } else if (cards) {
        remember(table, (event){cards, LAID, seat, 0});
        meld = kind == RR_MELD ? cards : cards | game->melds[rr_move_detail(move)];
    }
    rr_apply(game, move, true);
    if (meld && game->stock_size > stock_size) remember(table, (event){meld, RETURNED, 0, 0});
}

void restock_in_order(table *table) {
    rr_game *game = &table->game;
    uint8_t *stock = RR_STOCK(game), *discard = RR_DISCARD(game);
    remember(table, (event){under_top(game), RESTOCKED, 0, 0});
    for (; game->stock_size < game->discard_size - 1; game->stock_size++)
        stock[game->stock_size] = discard[game->stock_size];
    discard[0] = discard[game->stock_size];
    game->discard_size = 1;
}

pile hidden_from(const rr_game *game, int seat) {
    pile hidden = {RR_DECK & ~game->hands[seat], {0}};
    if (!several_decks(game)) {
        hidden.cards &= ~(under_top(game) | from_top(game, 0));
        for (int index = 0; index < game->meld_count; index++) hidden.cards &= ~game->melds[index];
        return hidden;
    }
    for (int layer = 0; layer < game->rules.decks - 1; layer++)
        rr_add_cards(&hidden.cards, hidden.copies, RR_DECK & ~game->copies[seat][layer]);
    for (int place = 0; place < game->discard_size; place++)
        rr_remove_cards(&hidden.cards, hidden.copies, RR_CARD(game->long_discard[place]));
    for (int index = 0; index < game->meld_count; index++)
        rr_remove_cards(&hidden.cards, hidden.copies, game->melds[index]);
    return hidden;
}
