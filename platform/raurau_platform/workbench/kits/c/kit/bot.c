/* Turns the arena's messages into a View, and calls the bot's functions. */

#include "bot.h"

#include <stdarg.h>

#include "messages.h"

__attribute__((weak)) void on_game_start(const View *view) { (void)view; }
__attribute__((weak)) void on_event(const char *event) { (void)event; }
__attribute__((weak)) void on_game_end(int seat, const int places[]) { (void)seat, (void)places; }

static View view;

static int index_in(const char *letters, char letter) {
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? (int)(found - letters) : -1;
}

static int rank_of(const char *text) { return index_in("A234567891JQK", *text) + 1; }
static Suit suit_of(const char *text) { return (Suit)index_in("CDHS", *text); }

/* Adds the cards that the text begins with, and returns what follows them. */
static const char *read_cards(const char *text, Cards *cards, int most) {
    while (most-- && rank_of(text)) {
        const char *suit = text + (*text == '1' ? 2 : 1);
        cards->card[cards->count++] = (Card){(signed char)rank_of(text), suit_of(suit)};
        text = suit + (suit[1] ? 2 : 1);
    }
    return text;
}

static void read_pile(const char *key, Cards *cards) {
    cards->count = 0;
    for (char *list = value(key), *text; (text = next_string(&list));) read_cards(text, cards, 1);
}

static bool starts(const char *text, const char *word) { return !strncmp(text, word, strlen(word)); }

static void read_move(const char *text, Move *move) {
    static const char *const words[] = {"draw",   "take",  "pass",  "end",    "catch",
                                        "ignore", "play ", "meld ", "layoff "};
    move->kind = DRAW;
    while (!starts(text, words[move->kind])) move->kind++;
    move->text = text;
    move->cards.count = 0;
    const char *rest = text + strlen(words[move->kind]);
    rest = read_cards(rest, &move->cards, move->kind == MELD ? MOST_CARDS : 1);
    move->wish = move->kind == PLAY ? suit_of(rest) : NO_SUIT;
    move->meld = move->kind == LAY_OFF ? atoi(rest) : 0;
}

static void forget(Cards *known, Card card) {
    for (int i = 0; i < known->count; i++) {
        if (known->card[i].rank == card.rank && known->card[i].suit == card.suit) {
            known->card[i] = known->card[--known->count];
            return;
        }
    }
}

/* Keeps view.known_cards up to date. Each of these four events names a seat, then cards. */
static void follow_known_cards(const char *event) {
    bool took = starts(event, "Took "), melded = starts(event, "Melded ");
    if (!took && !melded && !starts(event, "Played ") && !starts(event, "LaidOff ")) return;
    const char *seat = strchr(event, ' ') + 1;
    Cards *known = &view.known_cards[*seat - '0'], shown;
    shown.count = 0;
    read_cards(seat + 2, took ? known : &shown, melded ? MOST_CARDS : 1);
    for (int i = 0; i < shown.count; i++) forget(known, shown.card[i]);
}

static void read_events(void) {
    for (char *list = value("events"), *event; (event = next_string(&list));) {
        follow_known_cards(event);
        on_event(event);
    }
}

static int rank_at(const char *key) { return rank_of(value(key) + 1); }

static void read_own_cards(void) {
    view.seat = number("seat");
    read_pile("hand", &view.hand);
    read_pile("discard", &view.discard);
}

static void start_game(void) {
    view.rules = (Rules){number("players"),        number("decks"),      number("hand_size"),
                         rank_at("draw_two_rank"), rank_at("wish_rank"), rank_at("reverse_rank"),
                         rank_at("skip_rank")};
    srand(view.seed = (unsigned)number("seed"));
    for (int seat = 0; seat < MOST_SEATS; seat++) view.known_cards[seat].count = 0;
    view.move_count = view.meld_count = 0;
    read_own_cards();
    on_game_start(&view);
}

static void read_view(void) {
    view.move_count = view.meld_count = 0;
    for (char *list = value("legal_moves"), *text; (text = next_string(&list));)
        read_move(text, &view.legal_moves[view.move_count++]);
    read_own_cards();
    for (char *list = value("melds"), *text; (text = next_string(&list)); view.meld_count++) {
        view.melds[view.meld_count].count = 0;
        read_cards(text, &view.melds[view.meld_count], MOST_CARDS);
    }
    numbers("hand_sizes", view.hand_sizes);
    view.stock_size = number("stock_size");
    view.milliseconds_left = number("milliseconds_left");
    view.turn = number("turn");
    view.direction = number("direction");
    view.pending_draw = number("pending_draw");
    view.wish = suit_of(value("wish") + 1);
    view.skip = *value("skip") == 't';
    view.maumau_done = *value("maumau_done") == 't';
    view.romme_done = *value("romme_done") == 't';
    view.asking = number("asking");
    view.finished_count = numbers("finished", view.finished);
    view.idle_turns = number("idle_turns");
    view.turns = number("turns");
}

void note(const char *format, ...) {
    char text[1000];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    reply("note", text);
}

double declare_param(const char *name, double usual, double low, double high, bool whole) {
    return ask_for_param(name, usual, low, high, whole);
}

int main(void) {
    while (read_line()) {
        const char *request = value("do");
        if (starts(request, "\"start\"")) {
            start_game();
        } else if (starts(request, "\"choose\"")) {
            read_view();
            read_events();
            reply("move", choose(&view)->text);
        } else if (starts(request, "\"end\"")) {
            int places[MOST_SEATS];
            numbers("places", places);
            read_events();
            on_game_end(view.seat, places);
        }
    }
}
