/* The rules of Rau Rau as a C library. The Python engine is the definition, and tests hold this
 * to it. Compile all the core's .c files, best with -O3 -flto. They need no C library and keep no
 * global state. Nothing here checks its input: make only legal moves. */

#ifndef RAURAU_H
#define RAURAU_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A card is 4 * rank + suit, as Card.index: Ace is 0 and King 12; clubs, diamonds, hearts, spades.
 * A pile with no order has one bit for each card. With several decks it has further layers, its
 * `copies`: the first has the cards that are there twice or more, the next three times, and so on. */
typedef uint64_t rr_cards;

#define RR_DECK ((rr_cards)0xFFFFFFFFFFFFF)
#define RR_CARD(card) ((rr_cards)1 << (card))
#define RR_RANK(rank) ((rr_cards)0xF << 4 * (rank))
#define RR_SUIT(suit) ((rr_cards)0x1111111111111 << (suit))

static inline int rr_count(rr_cards cards) { return __builtin_popcountll(cards); }
static inline int rr_lowest(rr_cards cards) { return __builtin_ctzll(cards); }

/* Random numbers, by SplitMix64. Any value is a seed. */
typedef uint64_t rr_random;

static inline uint64_t rr_next(rr_random *random) {
    uint64_t bits = *random += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
}

static inline int rr_below(rr_random *random, int limit) {
    return (int)((rr_next(random) >> 32) * (uint32_t)limit >> 32);
}

/* A move is one number, so moves compare with ==. */
typedef uint64_t rr_move;

typedef enum {
    RR_DRAW, RR_TAKE, RR_PASS, RR_END, RR_CATCH, RR_IGNORE, RR_PLAY, RR_MELD, RR_LAY_OFF
} rr_kind;

enum { RR_NO_WISH = 4, RR_NOBODY = -1, RR_MOST_SEATS = 8, RR_MOST_MELDS = 69, RR_MOST_MOVES = 576 };
enum { RR_MOST_DECKS = 4, RR_COPIES = RR_MOST_DECKS - 1, RR_MOST_CARDS = 52 * RR_MOST_DECKS };

/* Adds one of each of the cards to a pile with layers. */
static inline void rr_add_cards(rr_cards *pile, rr_cards copies[RR_COPIES], rr_cards cards) {
    rr_cards again = *pile & cards;
    *pile |= cards;
    for (int layer = 0; again && layer < RR_COPIES; layer++) {
        rr_cards held = copies[layer];
        copies[layer] |= again;
        again &= held;
    }
}

/* Takes one of each of the cards out, as far as the pile has them. */
static inline void rr_remove_cards(rr_cards *pile, rr_cards copies[RR_COPIES], rr_cards cards) {
    for (int layer = RR_COPIES; layer--;) {
        rr_cards found = copies[layer] & cards;
        copies[layer] ^= found;
        cards ^= found;
    }
    *pile &= ~cards;
}

/* `detail` is a play's wish (a suit or RR_NO_WISH), a lay-off's index, and else 0. */
static inline rr_move rr_make_move(rr_kind kind, rr_cards cards, int detail) {
    return (rr_move)kind << 60 | (rr_move)detail << 52 | cards;
}
static inline rr_kind rr_move_kind(rr_move move) { return (rr_kind)(move >> 60); }
static inline rr_cards rr_move_cards(rr_move move) { return move & RR_DECK; }
static inline int rr_move_detail(rr_move move) { return (int)(move >> 52 & 0xFF); }

typedef struct {
    rr_cards sevens, jacks, kings, aces; /* the cards with each effect: an RR_RANK, or 0 */
    int32_t players, hand_size;
    int32_t decks; /* 0 means 1 */
} rr_rules;

typedef enum { RR_GOING_ON, RR_OUT, RR_STALEMATE, RR_TURN_LIMIT } rr_ending;

/* A game with every card known. Copy it by assignment. The fields are those of a position. */
typedef struct {
    rr_rules rules;
    rr_random shuffles;
    rr_cards hands[RR_MOST_SEATS];
    rr_cards taken;        /* with one deck, the cards in hands that came from the discard pile */
    rr_cards not_in_stock; /* cards that have not gone into the stock since it was last empty */
    rr_cards fits;         /* the cards that fit any of the melds */
    int32_t meld_count, stock_size, discard_size, finished_count;
    int32_t turn, direction, pending_draw, wish, asking, idle_turns, turns, ended;
    int32_t face_down; /* only in an afterstate: cards that the seat on turn drew and has not seen */
    bool skip, maumau_done, romme_done;
    uint8_t went_out[RR_MOST_SEATS]; /* each seat's place, or 0 while it is in the game */
    uint8_t stock[52], discard[52];  /* with one deck; the last card is on top */
    rr_cards melds[RR_MOST_MELDS];   /* oldest first; put them there with rr_add_meld */
    /* What only several decks need comes last, so that a game with one is small and dense: longer
     * piles, the hands' further layers, and all layers of each seat's `taken`. */
    uint8_t long_stock[RR_MOST_CARDS], long_discard[RR_MOST_CARDS];
    rr_cards copies[RR_MOST_SEATS][RR_COPIES], taken_by[RR_MOST_SEATS][RR_MOST_DECKS];
} rr_game;

/* The two piles, with any number of decks. */
#define RR_STOCK(game) ((game)->rules.decks > 1 ? (game)->long_stock : (game)->stock)
#define RR_DISCARD(game) ((game)->rules.decks > 1 ? (game)->long_discard : (game)->discard)

static inline int rr_to_move(const rr_game *game) {
    return game->ended ? RR_NOBODY : game->asking == RR_NOBODY ? game->turn : game->asking;
}

/* How many of a seat's cards are among these, with every copy counted. */
static inline int rr_count_held(const rr_game *game, int seat, rr_cards cards) {
    int count = rr_count(game->hands[seat] & cards);
    if (game->rules.decks > 1) {
        for (int layer = 0; layer < RR_COPIES; layer++)
            count += rr_count(game->copies[seat][layer] & cards);
    }
    return count;
}

/* melds.c */

/* Those of the cards that are part of some meld among them. */
rr_cards rr_meldable(rr_cards cards);
/* The cards that can be laid off on a meld on the table. */
rr_cards rr_fitting(rr_cards meld);
void rr_add_meld(rr_game *game, rr_cards meld);

/* legal.c */

/* Fills `moves`, in the Python engine's order, and returns how many there are. */
int rr_legal_moves(const rr_game *game, rr_move moves[RR_MOST_MOVES]);

/* turns.c */

void rr_deal(rr_game *game, const rr_rules *rules, uint64_t seed);
/* `call` is whether to call "Rau" or "Rau-Rau" if the move makes it due. */
void rr_apply(rr_game *game, rr_move move, bool call);
/* Makes a move, but leaves the cards that it draws face down. The result, an afterstate, is only
 * for observing: it tells the mover nothing that they did not know when they chose. */
void rr_apply_unseen(rr_game *game, rr_move move);
/* The share of opponents that a seat outplaced, once it is out or the game is over. */
double rr_score(const rr_game *game, int seat);

/* policies.c */

typedef enum { RR_RANDOM, RR_GREEDY, RR_CAREFUL } rr_policy;

/* The move of that house bot. */
rr_move rr_choose(const rr_game *game, rr_policy policy, rr_random *random);
/* Plays all seats by one policy until this seat's score is settled, and returns the score. */
double rr_play_out(rr_game *game, int seat, rr_policy policy, rr_random random);

/* sampling.c */

/* An unknown card in a hand. With RR_NOBODY, it is a card that the position lacks. */
typedef struct {
    rr_cards could_be;
    int32_t seat;
    rr_cards copies[RR_COPIES]; /* with several decks, which of `loose_copies` it could be */
} rr_gap;

/* What one seat knows. Gaps are filled in their order, so put the narrowest first. */
typedef struct {
    rr_game known;  /* with an empty stock, and only the known cards in the hands */
    rr_cards loose; /* all other cards: they fill the gaps, and the rest is the stock */
    rr_gap gaps[RR_MOST_CARDS];
    int32_t gap_count;
    rr_cards loose_copies[RR_COPIES]; /* with several decks */
} rr_knowledge;

/* Makes a game that could be the real one. */
void rr_sample(const rr_knowledge *knowledge, rr_game *game, rr_random *random);
/* Plays each move out on the same samples, and adds the scores of the seat to move to `totals`. */
void rr_playouts(const rr_knowledge *knowledge, const rr_move *moves, int move_count, int samples,
                 rr_policy policy, rr_random *random, double *totals);

/* encoding.c: the arrays of raurau.sim, with entry i as bit i % 64 of word i / 64 */

enum { RR_ACTIONS = 807, RR_OBSERVATION_SIZE = 643 };
enum { RR_MASK_WORDS = 13, RR_OBSERVATION_WORDS = 11 };

int rr_action_of(const rr_game *game, rr_move move);
/* The action must be legal. Of two equal melds, a lay-off goes on the older. */
rr_move rr_move_of(const rr_game *game, int action);
void rr_legal_mask(const rr_game *game, uint64_t mask[RR_MASK_WORDS]);
/* Encoding 1 as bits, which is all of it with one deck. */
void rr_observe(const rr_game *game, int seat, uint64_t observation[RR_OBSERVATION_WORDS]);

/* An observation as numbers. Encoding 1 has RR_OBSERVATION_SIZE of them and encoding 2 has
 * RR_SUMMARY_SIZE. Zeros fill the rest of the last 64. */
enum { RR_SUMMARY_SIZE = 238, RR_MOST_INPUTS = 64 * RR_OBSERVATION_WORDS };

void rr_encode(const rr_game *game, int seat, int encoding, int8_t numbers[RR_MOST_INPUTS]);

/* value_net.c */

enum { RR_MOST_LAYERS = 5, RR_MOST_UNITS = 512, RR_UNITS_AT_ONCE = 32 };

/* A dense net with rectifiers, whose one output goes through a sigmoid. */
typedef struct {
    int32_t encoding, layers;
    int32_t widths[RR_MOST_LAYERS + 1]; /* the inputs, then each layer's units */
    /* For each layer a row for each input, and then the bias. The units are padded with zeros to
     * a multiple of RR_UNITS_AT_ONCE, and `widths` counts the padding. */
    const float *weights;
} rr_net;

/* The score that the net expects for the seat that observes this. */
float rr_net_value(const rr_net *net, const int8_t numbers[RR_MOST_INPUTS]);
/* The net's value of a move's afterstate, or the mover's score if the move settles it. */
float rr_net_worth(const rr_game *game, rr_move move, const rr_net *net);
/* The move that is worth most, and of equal ones the first. `value`, unless null, gets its worth. */
rr_move rr_net_choose(const rr_game *game, const rr_net *net, float *value);

/* How a game is played on: by `player`, or by `policy` if that is null. With a `judge` it stops at
 * the seat's first decision after so many turns, and the judge values the best move there. */
typedef struct {
    const rr_net *player, *judge;
    rr_policy policy;
    int32_t turns;
} rr_plan;

/* The move that the plan's player or policy makes. */
rr_move rr_plan_move(const rr_game *game, const rr_plan *plan, rr_random *random);
/* Makes a move for the seat that decides, plays on by the plan, and returns that seat's score. */
double rr_try_move(rr_game *game, rr_move move, const rr_plan *plan, rr_random random);
/* rr_playouts by a plan. */
void rr_search(const rr_knowledge *knowledge, const rr_move *moves, int move_count, int samples,
               const rr_plan *plan, rr_random *random, double *totals);

#ifdef __cplusplus
}
#endif

#endif
