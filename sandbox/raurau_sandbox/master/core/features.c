/* A position as one-hot inputs. No input names a suit or a rank: cards are described by their
 * effects and their neighbours, so that what is learned about one holds for all like it.
 *
 * one_hot.h explains GROUP, SET_INPUT and the digits. The nets were trained on exactly this layout:
 * after a change to the size or the order of any group, train them again. */

#include "hands.h"

rr_cards stock_pool(const table *table, rr_cards unseen) {
    return table->game.stock_size ? unseen & ~table->memory.not_in_stock : 0;
}

typedef struct {
    const table *table;
    const rr_game *game;
    const rr_rules *rules;
    int seat, size;     /* the seat whose view this is, and how many cards it holds */
    int next_seat;      /* the opponent that moves next */
    int draws, pending; /* the cards that this seat is drawing, and those that 7s still demand */
    digit phase;        /* 0: another seat is to move, 1: this seat is again, 2: it is drawing */
    hand mine, theirs;  /* `theirs` has only the next seat's known cards */
    rival next;
    rr_cards unseen, pool; /* the hidden cards, and those of them that the stock can hold */
    rr_cards outs;         /* the cards that would complete a new meld in this hand */
    rr_cards top, follow;  /* the discard pile's top card, and the cards that go on it */
    rr_cards suit_to_follow;
} scene;

/* The sizes of the blocks that SET_INPUT writes to. Each is the product of its digits' sizes, and
 * a block's offset in its group is the sum of those before it. */
enum {
    /* effect, Rommé use, plain cards of its suit, others of its rank, playable now */
    OWN_CARD = 5 * 4 * 3 * 3 * 2,
    /* a card in no meld: effect, outs that need it, hand size, one rank from fitting the table */
    LOOSE_CARD = 5 * 4 * 3 * 2,
    /* the next seat's card: effect, Rommé use, playable now, its hand size, we hold that rank */
    KNOWN_CARD = 5 * 4 * 2 * 3 * 2,
    /* the suit to follow, our loose cards, the next seat's chance to hold it, our 7, our Ace */
    SUIT_HELD = 2 * 4 * 5 * 2 * 2,
    /* the suit to follow, our hard cards, unseen cards, whether the next seat chose this suit */
    SUIT_UNSEEN = 2 * 3 * 4 * 3,
    /* the suit to follow, the next seat's known cards and hand size, our hard cards, it may hold */
    SUIT_OF_NEXT = 2 * 3 * 4 * 3 * 2,
    /* the suit to follow, our left-over cards, the next seat's, and its other known cards */
    SUIT_LEFT_OVER = 2 * 4 * 4 * 2,
    /* a card that is held twice or more: effect, Rommé use, playable now */
    COPY = 5 * 4 * 2,
};

static void describe_cards(const scene *s, writer *out) {
    rr_cards cards = s->mine.cards, loose = cards & ~s->mine.in_melds;
    rr_cards plain = loose & ~s->rules->jacks, fits = s->game->fits;
    rr_cards soon = (fits & (cards | s->unseen)) << 4 | (fits & (cards | s->unseen)) >> 4;
    FOR_EACH_CARD(card, cards) {
        digit effect = effect_of(s->rules, card);
        SET_INPUT(0, effect, romme_use(s->game, &s->mine, card),
                  upto(3, COUNT(plain & suit_of(card) & ~card)),
                  upto(3, COUNT(cards & rank_of(card)) - 1), flag(card & s->follow));
        if (!(card & loose)) continue;
        int outs = COUNT(s->outs & ~completing(loose ^ card) & s->unseen);
        SET_INPUT(OWN_CARD, effect, upto(4, outs), upto(3, (s->size - 1) / 2), flag(card & soon));
    }
    END_GROUP(OWN_CARD + LOOSE_CARD);
    FOR_EACH_CARD(card, s->next.known) {
        SET_INPUT(0, effect_of(s->rules, card), romme_use(s->game, &s->theirs, card),
                  flag(card & s->follow), upto(3, (s->next.size - 1) / 2),
                  flag(plain & rank_of(card)));
    }
    END_GROUP(KNOWN_CARD);
}

static void describe_suits(const scene *s, writer *out) {
    const seat_memory *memory = s->next.memory;
    for (int number = 0; number < 4; number++) {
        rr_cards suit = RR_SUIT(number) & ~s->rules->jacks, mine = s->mine.cards & suit;
        digit leads = flag(suit & s->suit_to_follow), hard = upto(3, COUNT(mine & s->mine.hard));
        digit chance = odds(5, chance_holds(&s->next, suit));
        SET_INPUT(0, leads, upto(4, COUNT(mine & ~s->mine.in_melds)), chance,
                  flag(mine & s->rules->sevens), flag(mine & s->rules->aces));
        SET_INPUT(SUIT_HELD, leads, hard, upto(4, (COUNT(suit & s->unseen) + 1) / 3),
                  upto(3, suit & memory->wished ? 2 : !!(suit & memory->switched)));
        SET_INPUT(SUIT_HELD + SUIT_UNSEEN, leads, upto(3, COUNT(suit & s->next.known)),
                  upto(4, s->next.size - 1), hard, flag(suit & s->next.not_lacked));
        SET_INPUT(SUIT_HELD + SUIT_UNSEEN + SUIT_OF_NEXT, leads, upto(4, COUNT(suit & s->mine.left)),
                  upto(4, COUNT(suit & s->theirs.left)), flag(suit & s->next.known & ~s->theirs.left));
    }
    END_GROUP(SUIT_HELD + SUIT_UNSEEN + SUIT_OF_NEXT + SUIT_LEFT_OVER);
}

/* The seat's hand as a whole. `danger` is the next seat's hand size: 1, 2, 3 or more. */
static void describe_hand(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const hand *mine = &s->mine;
    digit hard = upto(5, COUNT(mine->hard)), danger = upto(4, s->next.size - 1);
    digit size = upto(6, s->size - 1), jacks = upto(4, COUNT(mine->cards & rules->jacks));
    digit sevens = upto(4, COUNT(mine->cards & rules->sevens));
    GROUP(upto(30, s->size));
    GROUP(upto(9, s->size - 1), upto(9, s->next.size - 1));
    GROUP(s->phase, upto(5, s->size), danger);
    GROUP(upto(9, COUNT(mine->hard)), danger);
    GROUP(upto(8, COUNT(mine->in_melds) - 2), hard);
    GROUP(upto(4, COUNT(mine->cards & s->game->fits & ~mine->in_melds)), hard);
    GROUP(upto(5, suits_in(mine->hard)), size);
    GROUP(jacks, size);
    GROUP(jacks, danger);
    GROUP(sevens, size);
    GROUP(sevens, danger);
    GROUP(upto(3, COUNT(mine->cards & rules->aces)), size);
    GROUP(upto(4, COUNT(s->follow & mine->cards & ~rules->jacks)), s->phase,
          upto(3, (s->size - 1) / 2));
    GROUP(upto(3, suits_in(mine->last_plays & ~rules->jacks)),
          flag(mine->last_plays & rules->jacks), flag(mine->last_plays & s->follow), s->phase);
    GROUP(upto(6, COUNT(s->outs & s->unseen)), upto(4, COUNT(mine->cards & ~mine->in_melds) - 2));
    GROUP(upto(3, COUNT(mine->cards & s->game->taken)), upto(3, s->size - 1));
}

/* What the next seat can probably do. `fresh` is the cards that fit the meld last added to. */
static void describe_next_seat(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rival *next = &s->next;
    digit danger = upto(4, next->size - 1);
    rr_cards answers = s->pending ? rules->sevens : s->follow, fresh = 0;
    for (int index = 0; index < s->game->meld_count; index++) {
        rr_cards meld = s->game->melds[index];
        if (meld & s->table->memory.last_laid) fresh = rr_fitting(meld);
    }
    GROUP(upto(30, next->size));
    GROUP(upto(5, next->unknown), upto(5, COUNT(next->known)));
    GROUP(odds(8, chance_holds(next, answers)), danger, flag(s->pending));
    GROUP(odds(6, chance_holds(next, s->follow & ~rules->jacks)),
          upto(3, COUNT(s->follow & s->mine.hard)));
    GROUP(odds(6, chance_holds(next, fresh)), danger);
    GROUP(odds(5, chance_holds(next, s->game->fits & ~fresh)), danger);
    GROUP(odds(5, chance_holds(next, rules->sevens)), upto(3, COUNT(s->mine.cards & rules->sevens)),
          upto(3, COUNT(next->known & rules->sevens)), flag(s->pending));
    GROUP(odds(5, chance_holds(next, rules->jacks)), danger);
    GROUP(odds(4, chance_holds(next, rules->aces)), danger);
    GROUP(upto(4, COUNT(s->theirs.hard) + next->unknown), upto(3, next->unknown),
          upto(3, COUNT(s->theirs.in_melds) / 3));
    GROUP(flag(s->theirs.last_plays), flag(s->theirs.last_plays & answers), s->phase);
    GROUP(upto(3, next->memory->bluffs), upto(4, next->memory->takes),
          upto(3, s->game->turns / 16));
}

/* The discard pile, the stock and the melds, and what a draw or a take could bring. */
static void describe_piles(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const rr_game *game = s->game;
    rr_cards strong = rules->sevens | rules->jacks | rules->aces;
    rr_cards takeable = s->top & ~strong & ~rules->kings;
    rr_cards under = from_top(game, 1);
    float pool = (float)COUNT(s->pool) + 0.01f;
    GROUP(effect_of(rules, s->top), flag(game->wish != RR_NO_WISH), upto(3, s->pending / 2));
    GROUP(upto(5, (s->draws + 1) / 2 + (s->draws > 1)), upto(3, (s->size - 1) / 2));
    GROUP(flag(takeable & completing(s->next.known)), flag(takeable & game->fits),
          flag(takeable & s->outs), upto(3, s->next.size - 1));
    GROUP(upto(4, takeable ? 1 + COUNT(rank_of(takeable) & s->unseen) / 2 + !!(under & strong) : 0),
          flag(under && s->mine.hard & suit_of(under)));
    GROUP(upto(11, log_bucket(game->stock_size)), upto(3, game->discard_size / 6));
    GROUP(upto(5, game->meld_count), upto(5, COUNT(game->fits & s->unseen)));
    digit drawing = flag(s->draws);
    GROUP(odds(7, 2 * (float)COUNT(s->pool & s->outs) / pool), drawing);
    GROUP(odds(6, 2 * (float)COUNT(s->pool & game->fits) / pool), drawing);
    GROUP(odds(7, 2 * (float)COUNT(s->pool & strong) / pool), drawing);
    GROUP(upto(4, COUNT(s->unseen & rules->jacks)), upto(4, COUNT(s->unseen & rules->sevens)));
    GROUP(flag(rules->sevens), flag(rules->jacks), flag(rules->aces));
}

/* Who is nearer to going out. Between large hands that is not the one with fewer cards. */
static void describe_race(const scene *s, writer *out) {
    const rr_rules *rules = s->rules;
    const hand *mine = &s->mine, *theirs = &s->theirs;
    digit guessed = upto(3, (s->next.unknown + 2) / 3), near = upto(4, (mine->turns - 1) / 2);
    GROUP(upto(9, mine->turns - 1), upto(9, theirs->turns - 1));
    GROUP(upto(6, mine->turns - 1), s->phase, upto(3, COUNT(s->follow & mine->left)));
    GROUP(upto(7, mine->melds), upto(11, mine->singles));
    GROUP(upto(6, theirs->melds), upto(8, theirs->singles), flag(s->next.unknown));
    GROUP(upto(6, theirs->turns - 1), upto(3, COUNT(s->follow & theirs->left)), guessed);
    GROUP(upto(5, COUNT(mine->cards & rules->jacks)), upto(5, COUNT(theirs->cards & rules->jacks)));
    GROUP(upto(4, COUNT(mine->cards & rules->aces)), upto(3, COUNT(theirs->cards & rules->aces)), near);
    GROUP(upto(5, COUNT(mine->cards & rules->sevens)), upto(5, COUNT(theirs->cards & rules->sevens)));
    /* How many cards a 7 can still force on a hand. */
    GROUP(upto(8, log_bucket(s->game->stock_size + s->game->discard_size)), near);
    /* At the turn limit the smaller hand wins. */
    int rounds_left = (TURNS_PER_SEAT * rules->players - s->game->turns) / seats_left(s->game);
    int lead = s->size + s->draws - s->next.size, far_lead = lead / 4 - lead / 8;
    GROUP(upto(7, log_bucket(rounds_left) * 2 / 3), upto(11, 5 + upto(7, lead + 3).value - 3 + far_lead));
    GROUP(upto(14, rounds_left / 7), upto(3, (s->size + s->next.size) / 14));
}

/* What only several decks bring. All other inputs see each card once, however many there are. */
static void describe_copies(const scene *s, writer *out) {
    rr_cards twice = s->game->copies[s->seat][0];
    FOR_EACH_CARD(card, twice) {
        SET_INPUT(0, effect_of(s->rules, card), romme_use(s->game, &s->mine, card),
                  flag(card & s->follow));
    }
    END_GROUP(COPY);
    digit decks = upto(3, s->rules->decks - 2);
    GROUP(decks, upto(8, s->game->stock_size / 20));
    GROUP(decks, upto(7, seats_left(s->game) - 2));
    GROUP(upto(8, s->size - COUNT(s->mine.cards)), upto(4, s->size / 4));
    GROUP(upto(12, s->size / 6), upto(3, (s->size - s->next.size + 15) / 10));
    GROUP(upto(8, s->game->meld_count / 2));
}

/* The other opponents, while more than two seats are left. */
static void describe_crowd(const scene *s, writer *out) {
    const rr_game *game = s->game;
    rival before = rival_at(s->table, seat_after(game, s->seat, -game->direction), s->unseen);
    int second = seat_after(game, s->next_seat, game->direction), smaller = 0, least = 52, sum = 0;
    for (int seat = 0; seat < s->rules->players; seat++) {
        int size = hand_size(game, seat);
        if (seat == s->seat || game->went_out[seat]) continue;
        smaller += size < s->size;
        least = size < least ? size : least;
        sum += size;
    }
    digit left = upto(3, seats_left(game) - 3), size = upto(4, (s->size - 1) / 2);
    GROUP(left, upto(4, smaller), flag(s->next_seat != seat_after(game, s->seat, game->direction)));
    GROUP(upto(7, before.size - 1), size);
    GROUP(upto(7, second == s->seat ? 6 : hand_size(game, second) - 1), left);
    GROUP(upto(5, least - 1), upto(5, s->size - 1));
    GROUP(upto(12, 2 * sum / (seats_left(game) - 1) - 2));
    GROUP(odds(4, chance_holds(&before, s->rules->sevens)), upto(3, s->pending / 2),
          flag(s->mine.cards & s->rules->sevens));
    GROUP(odds(5, chance_holds(&before, s->follow)), upto(3, before.size - 1));
    GROUP(odds(4, chance_holds(&before, game->fits)), upto(3, before.size - 1));
}

void describe(const table *table, int seat, rr_cards unseen, bool drawing, inputs *inputs) {
    const rr_game *game = &table->game;
    scene s = {.table = table, .game = game, .rules = &game->rules, .seat = seat, .unseen = unseen};
    s.size = hand_size(game, seat);
    s.phase = upto(3, drawing ? 2 : game->turn == seat);
    s.next_seat = game->turn == seat ? seat_after(game, seat, game->direction) : game->turn;
    s.draws = !drawing ? 0 : game->pending_draw ? game->pending_draw : 1;
    s.pending = drawing ? 0 : game->pending_draw;
    s.next = rival_at(table, s.next_seat, unseen);
    pile held = {game->hands[seat], {0}};
    if (several_decks(game)) __builtin_memcpy(held.copies, game->copies[seat], sizeof held.copies);
    s.mine = hand_of(game, held, s.size);
    s.theirs = hand_of(game, (pile){s.next.known, {0}}, s.next.size);
    s.pool = stock_pool(table, unseen);
    s.outs = completing(s.mine.cards & ~s.mine.in_melds);
    s.follow = RR_DECK;
    if (game->discard_size) {
        int top = RR_DISCARD(game)[game->discard_size - 1];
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
    describe_race(&s, &out);
    if (several_decks(game)) describe_copies(&s, &out); /* such games have a net of their own */
    if (seats_left(game) > 2) describe_crowd(&s, &out);
    if (out.group > INPUTS) __builtin_trap(); /* the groups have outgrown the net */
    inputs->count = (int32_t)(out.next - inputs->active);
}
