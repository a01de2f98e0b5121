/* The arena's protocol as C types. The kit has main(), and you write choose(). */

#ifndef BOT_H
#define BOT_H

#include <stdbool.h>

typedef enum { NO_SUIT = -1, CLUBS, DIAMONDS, HEARTS, SPADES } Suit;
/* The ranks 2 to 10 are those numbers. */
enum { NO_RANK = 0, ACE = 1, JACK = 11, QUEEN, KING };
enum { NOBODY = -1, MOST_SEATS = 8, MOST_CARDS = 208, MOST_MELDS = 70, MOST_MOVES = 1024 };

typedef struct {
    signed char rank, suit;
} Card;

typedef struct {
    int count;
    Card card[MOST_CARDS];
} Cards;

typedef enum { DRAW, TAKE, PASS, END, CATCH, IGNORE, PLAY, MELD, LAY_OFF } MoveKind;

typedef struct {
    MoveKind kind;
    Cards cards;      /* one for PLAY and LAY_OFF, three or more for MELD */
    Suit wish;        /* of a Jack that is played */
    int meld;         /* for LAY_OFF, the index in View.melds */
    const char *text; /* such as "play JH S" */
} Move;

typedef struct {
    int players, decks, hand_size;
    int draw_two_rank, wish_rank, reverse_rank, skip_rank; /* NO_RANK if switched off */
} Rules;

typedef struct {
    Rules rules;
    unsigned seed; /* new for each game, and given to srand() */
    int seat;
    Cards hand;
    Cards discard; /* the last card is on top */
    Cards melds[MOST_MELDS];
    int meld_count;
    Move legal_moves[MOST_MOVES];
    int move_count;
    int hand_sizes[MOST_SEATS];
    Cards known_cards[MOST_SEATS]; /* what each seat has taken and not shown since */
    int finished[MOST_SEATS];      /* the seats that went out, in order */
    int finished_count;
    int stock_size, turn, direction, pending_draw, idle_turns, turns;
    int asking; /* your seat if you may CATCH or IGNORE a missed call, and else NOBODY */
    Suit wish;
    bool skip, maumau_done, romme_done;
    int milliseconds_left;
} View;

/* Return one of view->legal_moves. A turn can ask twice. The kit calls "Rau" for you. */
const Move *choose(const View *view);

/* Define these if you want them. An event is text such as "Took 1 9H". */
void on_game_start(const View *view);
void on_event(const char *event);
void on_game_end(int seat, const int places[]);

/* Parameters, which `raurau tune` searches and `shark:jack=5` sets. Write them outside any function.
 * Each makes a variable, which has its value before the first game:
 *
 *     PARAM(jack, 2.0, 0, 10);      a double: default, low, high
 *     WHOLE_PARAM(depth, 2, 1, 4);  an int */
#define PARAM(name, usual, low, high) DECLARE_PARAM(double, name, usual, low, high, false)
#define WHOLE_PARAM(name, usual, low, high) DECLARE_PARAM(int, name, usual, low, high, true)

#define DECLARE_PARAM(type, name, usual, low, high, whole)          \
    extern type name;                                               \
    __attribute__((constructor)) static void declare_##name(void) { \
        name = (type)declare_param(#name, usual, low, high, whole); \
    }                                                               \
    type name
double declare_param(const char *name, double usual, double low, double high, bool whole);

/* Attach a note to the move that you are choosing. Only you see it, in the replay. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
