/* A position as one-hot inputs. No input names a suit or a rank: cards are described by their
 * effects and their neighbours, so that what is learned about one holds for all like it. */

#include "hands.h"

rr_cards stock_pool(const table *table, rr_cards unseen) {
    return table->game.stock_size ? unseen & ~table->memory.not_in_stock : 0;
}

typedef struct {
    const table *table;
    const rr_game *game;
    const rr_rules *rules;
    int seat, size, next_seat, draws, pending;
    digit phase; /* another seat is to move; this seat is to move again; it is drawing */
    hand mine, theirs;
    rival next;
    rr_cards unseen, pool, outs, top, follow, suit_to_follow;
} scene;

static void describe_cards(const scene *s, writer *out) {
    rr_cards cards = s->mine.cards, loose = cards & ~s->mine.in_melds;
    rr_cards plain = loose & ~s->rules->jacks, fits = s->game->fits;
    rr_cards soon = (fits & (cards | s->unseen)) << 4 | (fits & (cards | s->unseen)) >> 4;
    EACH(card, cards) {
        digit effect = effect_of(s->rules, card);
        MARK(0, effect, romme_use(s->game, &s->mine, card), upto(3, N(plain & suit_of(card) & ~card)),
             upto(3, N(cards & rank_of(card)) - 1), flag(card & s->follow));
        if (!(card & loose)) continue;
        int outs = N(s->outs & ~completing(loose ^ card) & s->unseen);
        MARK(270, effect, upto(4, outs), upto(3, (s->size - 1) / 2), flag(card & soon));
    }
    CLOSE(270 + 120);
    EACH(card, s->next.known) {
        MARK(0, effect_of(s->rules, card), romme_use(s->game, &s->theirs, card),
             flag(card & s->follow), upto(3, (s->next.size - 1) / 2), flag(plain & rank_of(card)));
    }
    CLOSE(180);
}

static void describe_suits(const scene *s, writer *out) {
    const seat_memory *memory = s->next.memory;
    for (int number = 0; number < 4; number++) {
        rr_cards suit = RR_SUIT(number) & ~s->rules->jacks, mine = s->mine.cards & suit;
        digit leads = flag(suit & s->suit_to_follow), hard = upto(3, N(mine & s->mine.hard));
        digit chance = odds(5, holds(&s->next, suit));
        MARK(0, leads, upto(4, N(mine & ~s->mine.in_melds)), chance, flag(mine & s->rules->sevens),
             flag(mine & s->rules->aces));
        MARK(160, leads, hard, upto(4, (N(suit & s->unseen) + 1) / 3),
             upto(3, suit & memory->wished ? 2 : !!(suit & memory->switched)));
        MARK(232, leads, upto(3, N(suit & s->next.known)), upto(4, s->next.size - 1), hard,
             flag(suit & s->next.older));
    }
    CLOSE(160 + 72 + 144);
}

static void describe_hand(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const hand *mine = &s->mine;
    digit hard = upto(5, N(mine->hard)), danger = upto(4, s->next.size - 1);
    digit size = upto(6, s->size - 1), jacks = upto(4, N(mine->cards & rules->jacks));
    digit sevens = upto(4, N(mine->cards & rules->sevens));
    ONE(upto(18, s->size));
    ONE(upto(9, s->size - 1), upto(9, s->next.size - 1));
    ONE(s->phase, upto(5, s->size), danger);
    ONE(upto(9, N(mine->hard)), danger);
    ONE(upto(8, N(mine->in_melds) - 2), hard);
    ONE(upto(4, N(mine->cards & s->game->fits & ~mine->in_melds)), hard);
    ONE(upto(5, suits_in(mine->hard)), size);
    ONE(jacks, size);
    ONE(jacks, danger);
    ONE(sevens, size);
    ONE(sevens, danger);
    ONE(upto(3, N(mine->cards & rules->aces)), size);
    ONE(upto(4, N(s->follow & mine->cards & ~rules->jacks)), s->phase, upto(3, (s->size - 1) / 2));
    ONE(upto(3, suits_in(mine->last_plays & ~rules->jacks)), flag(mine->last_plays & rules->jacks),
        flag(mine->last_plays & s->follow), s->phase);
    ONE(upto(6, N(s->outs & s->unseen)), upto(4, N(mine->cards & ~mine->in_melds) - 2));
    ONE(upto(3, N(mine->cards & s->game->taken)), upto(3, s->size - 1));
}

static void describe_next_seat(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rival *next = &s->next;
    digit danger = upto(4, next->size - 1);
    rr_cards answers = s->pending ? rules->sevens : s->follow, fresh = 0;
    for (int index = 0; index < s->game->meld_count; index++) {
        rr_cards meld = s->game->melds[index];
        if (meld & s->table->memory.last_laid) fresh = rr_fitting(meld);
    }
    ONE(upto(16, next->size));
    ONE(upto(5, next->unknown), upto(5, N(next->known)));
    ONE(odds(8, holds(next, answers)), danger, flag(s->pending));
    ONE(odds(6, holds(next, s->follow & ~rules->jacks)), upto(3, N(s->follow & s->mine.hard)));
    ONE(odds(6, holds(next, fresh)), danger);
    ONE(odds(5, holds(next, s->game->fits & ~fresh)), danger);
    ONE(odds(5, holds(next, rules->sevens)), upto(3, N(s->mine.cards & rules->sevens)),
        upto(3, N(next->known & rules->sevens)), flag(s->pending));
    ONE(odds(5, holds(next, rules->jacks)), danger);
    ONE(odds(4, holds(next, rules->aces)), danger);
    ONE(upto(4, N(s->theirs.hard) + next->unknown), upto(3, next->unknown),
        upto(3, N(s->theirs.in_melds) / 3));
    rr_cards last_plays = next->unknown ? 0 : s->theirs.last_plays;
    ONE(flag(last_plays), flag(last_plays & answers), s->phase);
    ONE(upto(3, next->memory->bluffs), upto(4, next->memory->takes), upto(3, s->game->turns / 16));
}

static void describe_piles(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rr_game *game = s->game;
    rr_cards strong = rules->sevens | rules->jacks | rules->aces;
    rr_cards takeable = s->top & ~strong & ~rules->kings;
    rr_cards under = game->discard_size > 1 ? RR_CARD(game->discard[game->discard_size - 2]) : 0;
    float pool = (float)N(s->pool) + 0.01f;
    ONE(effect_of(rules, s->top), flag(game->wish != RR_NO_WISH), upto(3, s->pending / 2));
    ONE(upto(5, (s->draws + 1) / 2 + (s->draws > 1)), upto(3, (s->size - 1) / 2));
    ONE(flag(takeable & completing(s->next.known)), flag(takeable & game->fits),
        flag(takeable & s->outs), upto(3, s->next.size - 1));
    ONE(upto(4, takeable ? 1 + N(rank_of(takeable) & s->unseen) / 2 + !!(under & strong) : 0),
        flag(under && s->mine.hard & suit_of(under)));
    ONE(upto(11, scale(game->stock_size)), upto(3, game->discard_size / 6));
    ONE(upto(5, game->meld_count), upto(5, N(game->fits & s->unseen)));
    digit drawing = flag(s->draws);
    ONE(odds(7, 2 * (float)N(s->pool & s->outs) / pool), drawing);
    ONE(odds(6, 2 * (float)N(s->pool & game->fits) / pool), drawing);
    ONE(odds(7, 2 * (float)N(s->pool & strong) / pool), drawing);
    ONE(upto(4, N(s->unseen & rules->jacks)), upto(4, N(s->unseen & rules->sevens)));
    ONE(flag(rules->sevens), flag(rules->jacks), flag(rules->aces));
    /* At the turn limit the smaller hand wins. */
    int rounds_left = (100 * rules->players - game->turns) / seats_left(game);
    ONE(upto(7, scale(rounds_left) * 2 / 3), upto(9, s->size + s->draws - s->next.size + 4));
}

static void describe_crowd(const scene *s, writer *out) {
    const rr_game *game = s->game;
    rival before = rival_at(s->table, seat_after(game, s->seat, -game->direction), s->unseen);
    int second = seat_after(game, s->next_seat, game->direction), smaller = 0, least = 52, sum = 0;
    for (int seat = 0; seat < s->rules->players; seat++) {
        int size = N(game->hands[seat]);
        if (seat == s->seat || game->went_out[seat]) continue;
        smaller += size < s->size;
        least = size < least ? size : least;
        sum += size;
    }
    digit left = upto(3, seats_left(game) - 3), size = upto(4, (s->size - 1) / 2);
    ONE(left, upto(4, smaller), flag(s->next_seat != seat_after(game, s->seat, game->direction)));
    ONE(upto(7, before.size - 1), size);
    ONE(upto(7, second == s->seat ? 6 : N(game->hands[second]) - 1), left);
    ONE(upto(5, least - 1), upto(5, s->size - 1));
    ONE(upto(12, 2 * sum / (seats_left(game) - 1) - 2));
    ONE(odds(4, holds(&before, s->rules->sevens)), upto(3, s->pending / 2),
        flag(s->mine.cards & s->rules->sevens));
    ONE(odds(5, holds(&before, s->follow)), upto(3, before.size - 1));
    ONE(odds(4, holds(&before, game->fits)), upto(3, before.size - 1));
}

void describe(const table *table, int seat, rr_cards unseen, bool drawing, inputs *inputs) {
    const rr_game *game = &table->game;
    scene s = {.table = table, .game = game, .rules = &game->rules, .seat = seat, .unseen = unseen};
    s.size = N(game->hands[seat]);
    s.phase = upto(3, drawing ? 2 : game->turn == seat);
    s.next_seat = game->turn == seat ? seat_after(game, seat, game->direction) : game->turn;
    s.draws = !drawing ? 0 : game->pending_draw ? game->pending_draw : 1;
    s.pending = drawing ? 0 : game->pending_draw;
    s.next = rival_at(table, s.next_seat, unseen);
    s.mine = hand_of(game, game->hands[seat]);
    s.theirs = hand_of(game, s.next.known);
    s.pool = stock_pool(table, unseen);
    s.outs = completing(s.mine.cards & ~s.mine.in_melds);
    s.follow = RR_DECK;
    if (game->discard_size) {
        int top = game->discard[game->discard_size - 1];
        s.top = RR_CARD(top);
        s.follow = following(s.rules, top, game->wish);
        s.suit_to_follow = RR_SUIT(game->wish == RR_NO_WISH ? top % 4 : game->wish);
    }
    writer out = {inputs->active, 0};
    describe_cards(&s, &out);
    describe_suits(&s, &out);
    describe_hand(&s, &out);
    describe_next_seat(&s, &out);
    describe_piles(&s, &out);
    if (seats_left(game) > 2) describe_crowd(&s, &out);
    if (out.group > INPUTS) __builtin_trap();
    inputs->count = (int32_t)(out.next - inputs->active);
}
