// Turns the arena's messages into a View, and calls the bot's methods.

#include "bot.hpp"

#include "messages.h"

namespace raurau {
namespace {

using Text = std::string_view;

std::vector<Text> split(Text text, char mark) {
    std::vector<Text> parts;
    while (!text.empty()) {
        parts.push_back(text.substr(0, text.find(mark)));
        text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
    }
    return parts;
}

Text as_is(Text text) { return text; }
Rank rank_of(Text text) { return static_cast<Rank>(Text("A234567891JQK").find(text[0]) + 1); }
Suit suit_of(Text text) { return static_cast<Suit>(Text("CDHS").find(text.back())); }
Card card_of(Text text) { return {rank_of(text), suit_of(text)}; }

std::vector<Card> cards_of(Text text) {
    std::vector<Card> cards;
    for (Text word : split(text, ' ')) cards.push_back(card_of(word));
    return cards;
}

Move move_of(Text text) {
    static constexpr Text kinds[] = {"draw",   "take", "pass", "end",   "catch",
                                     "ignore", "play", "meld", "layoff"};
    auto words = split(text, ' ');
    int kind = 0;
    while (kinds[kind] != words[0]) kind++;
    Move move{static_cast<Move::Kind>(kind), {}, {}, 0, std::string(text)};
    if (move.kind == Move::Meld) move.cards = cards_of(text.substr(words[0].size() + 1));
    else if (words.size() > 1) move.cards = {card_of(words[1])};
    if (move.kind == Move::Play && words.size() > 2) move.wish = suit_of(words[2]);
    if (move.kind == Move::LayOff) move.meld = atoi(words[2].data());
    return move;
}

// Reads a string value with `read`, or gives nothing for null.
template <class T> std::optional<T> maybe(const char *key, T (*read)(Text)) {
    const char *at = value(key);
    return *at == '"' ? std::optional(read({at + 1, strcspn(at + 1, "\"")})) : std::nullopt;
}

template <class T> std::vector<T> list(const char *key, T (*read)(Text)) {
    std::vector<T> items;
    for (char *rest = value(key), *text; (text = next_string(&rest));) items.push_back(read(text));
    return items;
}

std::vector<int> seat_numbers(const char *key) {
    int found[8];
    return std::vector<int>(found, found + numbers(key, found));
}

Rules read_rules() {
    return {number("players"),           number("decks"),
            number("hand_size"),         maybe("draw_two_rank", rank_of),
            maybe("wish_rank", rank_of), maybe("reverse_rank", rank_of),
            maybe("skip_rank", rank_of)};
}

void read_own_cards(View &view) {
    view.seat = number("seat");
    view.hand = list("hand", card_of);
    view.discard = list("discard", card_of);
}

void read_view(View &view) {
    view.legal_moves = list("legal_moves", move_of);
    read_own_cards(view);
    view.melds = list("melds", cards_of);
    view.hand_sizes = seat_numbers("hand_sizes");
    view.stock_size = number("stock_size");
    view.milliseconds_left = number("milliseconds_left");
    view.turn = number("turn");
    view.direction = number("direction");
    view.pending_draw = number("pending_draw");
    view.wish = maybe("wish", suit_of);
    view.skip = *value("skip") == 't';
    view.maumau_done = *value("maumau_done") == 't';
    view.romme_done = *value("romme_done") == 't';
    view.asked_to_catch = number("asking") >= 0;
    view.finished = seat_numbers("finished");
    view.idle_turns = number("idle_turns");
    view.turns = number("turns");
}

} // namespace

double param(const char *name, double usual, double low, double high) {
    return ask_for_param(name, usual, low, high, false);
}

int whole_param(const char *name, int usual, int low, int high) {
    return static_cast<int>(ask_for_param(name, usual, low, high, true));
}

void Bot::note(Text text) { reply("note", std::string(text).c_str()); }

void Bot::run() {
    View view{};
    while (read_line()) {
        Text request = *maybe("do", as_is);
        if (request == "choose" || request == "end") {
            for (Text event : list("events", as_is)) on_event(event);
        }
        if (request == "start") {
            view = {};
            view.rules = read_rules();
            read_own_cards(view);
            on_game_start(view, number("seed"));
        } else if (request == "choose") {
            read_view(view);
            reply("move", choose(view).text.c_str());
        } else if (request == "end") {
            on_game_end(view.seat, seat_numbers("places"));
        }
    }
}

} // namespace raurau
