#include "search.h"

#include <stdlib.h>

static int core_card(Card card) { return 4 * (card.rank - 1) + card.suit; }
static rr_cards core_rank(int rank) { return rank ? RR_RANK(rank - 1) : 0; }
static int core_wish(Suit wish) { return wish == NO_SUIT ? RR_NO_WISH : (int)wish; }

static rr_cards core_cards(const Cards *cards) {
    rr_cards all = 0;
    for (int i = 0; i < cards->count; i++) all |= RR_CARD(core_card(cards->card[i]));
    return all;
}

rr_move core_move(const Move *move) {
    int detail = move->kind == PLAY ? core_wish(move->wish) : move->meld;
    return rr_make_move((rr_kind)move->kind, core_cards(&move->cards), detail);
}

/* All but the hands. */
static rr_game table_of(const View *view) {
    const Rules *rules = &view->rules;
    rr_game game = {
        .rules = {.sevens = core_rank(rules->draw_two_rank), .jacks = core_rank(rules->wish_rank),
                  .kings = core_rank(rules->reverse_rank), .aces = core_rank(rules->skip_rank),
                  .players = rules->players, .hand_size = rules->hand_size, .decks = rules->decks},
        .discard_size = view->discard.count, .finished_count = view->finished_count,
        .turn = view->turn, .direction = view->direction, .pending_draw = view->pending_draw,
        .wish = core_wish(view->wish), .asking = view->asking, .idle_turns = view->idle_turns,
        .turns = view->turns, .skip = view->skip, .maumau_done = view->maumau_done,
        .romme_done = view->romme_done,
    };
    for (int i = 0; i < view->discard.count; i++) RR_DISCARD(&game)[i] = core_card(view->discard.card[i]);
    for (int i = 0; i < view->meld_count; i++) rr_add_meld(&game, core_cards(&view->melds[i]));
    for (int i = 0; i < view->finished_count; i++) game.went_out[view->finished[i]] = i + 1;
    return game;
}

/* Takes cards that are seen out of the loose ones. */
static void see(rr_knowledge *knowledge, const Cards *cards) {
    for (int i = 0; i < cards->count; i++)
        rr_remove_cards(&knowledge->loose, knowledge->loose_copies, RR_CARD(core_card(cards->card[i])));
}

static void add_all(rr_cards *pile, rr_cards copies[RR_COPIES], const Cards *cards) {
    for (int i = 0; i < cards->count; i++) rr_add_cards(pile, copies, RR_CARD(core_card(cards->card[i])));
}

void knowledge_of(const View *view, rr_knowledge *knowledge) {
    rr_game *game = &knowledge->known;
    *game = table_of(view);
    knowledge->loose = RR_DECK;
    for (int layer = 0; layer < RR_COPIES; layer++)
        knowledge->loose_copies[layer] = layer + 1 < view->rules.decks ? RR_DECK : 0;
    see(knowledge, &view->discard);
    for (int i = 0; i < view->meld_count; i++) see(knowledge, &view->melds[i]);
    for (int seat = 0; seat < view->rules.players; seat++) {
        const Cards *taken = &view->known_cards[seat], *held = seat == view->seat ? &view->hand : taken;
        add_all(&game->hands[seat], game->copies[seat], held);
        add_all(game->taken_by[seat], game->taken_by[seat] + 1, taken);
        game->taken |= core_cards(taken);
        see(knowledge, held);
    }
    rr_gap gap = {.could_be = RR_DECK, .copies = {RR_DECK, RR_DECK, RR_DECK}};
    knowledge->gap_count = 0;
    for (gap.seat = 0; gap.seat < view->rules.players; gap.seat++) {
        for (int held = rr_count_held(game, gap.seat, RR_DECK); held < view->hand_sizes[gap.seat]; held++)
            knowledge->gaps[knowledge->gap_count++] = gap;
    }
}

void playouts(const View *view, int samples, rr_policy policy, double scores[]) {
    rr_knowledge knowledge;
    rr_move moves[RR_MOST_MOVES];
    rr_random random = (rr_random)rand();
    knowledge_of(view, &knowledge);
    for (int i = 0; i < view->move_count; i++) {
        moves[i] = core_move(&view->legal_moves[i]);
        scores[i] = 0;
    }
    rr_playouts(&knowledge, moves, view->move_count, samples, policy, &random, scores);
    for (int i = 0; i < view->move_count; i++) scores[i] /= samples;
}
