// Reads the arena's messages and writes the replies. They are flat JSON, with no escapes.

#include "bot.hpp"

#include <cstdio>
#include <cstdlib>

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

Text unquoted(Text text) { return text[0] == '"' ? text.substr(1, text.size() - 2) : text; }
int number_of(Text text) { return std::atoi(text.data()); }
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
    if (move.kind == Move::LayOff) move.meld = number_of(words[2]);
    return move;
}

struct Message {
    Text line;

    Text operator[](Text key) const {
        Text rest = line.substr(line.find('"' + std::string(key) + "\":") + key.size() + 3);
        if (rest[0] == '[') return rest.substr(1, rest.find(']') - 1);
        return unquoted(rest.substr(0, rest.find_first_of(",}")));
    }
    int number(Text key) const { return number_of((*this)[key]); }
    bool flag(Text key) const { return (*this)[key] == "true"; }

    template <class T> std::optional<T> maybe(Text key, T (*read)(Text)) const {
        return (*this)[key] == "null" ? std::nullopt : std::optional(read((*this)[key]));
    }
    template <class T> std::vector<T> list(Text key, T (*read)(Text)) const {
        std::vector<T> items;
        for (Text item : split((*this)[key], ',')) items.push_back(read(unquoted(item)));
        return items;
    }
};

Rules rules_of(const Message &message) {
    return {message.number("players"),           message.number("decks"),
            message.number("hand_size"),         message.maybe("draw_two_rank", rank_of),
            message.maybe("wish_rank", rank_of), message.maybe("reverse_rank", rank_of),
            message.maybe("skip_rank", rank_of)};
}

void read_own_cards(const Message &message, View &view) {
    view.seat = message.number("seat");
    view.hand = message.list("hand", card_of);
    view.discard = message.list("discard", card_of);
}

void read_view(const Message &message, View &view) {
    read_own_cards(message, view);
    view.melds = message.list("melds", cards_of);
    view.legal_moves = message.list("legal_moves", move_of);
    view.hand_sizes = message.list("hand_sizes", number_of);
    view.finished = message.list("finished", number_of);
    view.stock_size = message.number("stock_size");
    view.turn = message.number("turn");
    view.direction = message.number("direction");
    view.pending_draw = message.number("pending_draw");
    view.idle_turns = message.number("idle_turns");
    view.turns = message.number("turns");
    view.asked_to_catch = message["asking"] != "null";
    view.wish = message.maybe("wish", suit_of);
    view.skip = message.flag("skip");
    view.maumau_done = message.flag("maumau_done");
    view.romme_done = message.flag("romme_done");
    view.milliseconds_left = message.number("milliseconds_left");
}

// On a line of its own, also after a print with no line end.
void reply(Text key, Text text) {
    std::string line = "\n{\"" + std::string(key) + "\":\"";
    for (char letter : text) {
        if (letter == '"' || letter == '\\' || letter == '\n') line += '\\';
        line += letter == '\n' ? 'n' : letter;
    }
    std::fputs((line + "\"}\n").c_str(), stdout);
}

} // namespace

void Bot::note(Text text) { reply("note", text); }

void Bot::run() {
    static char line[1 << 18];
    View view{};
    while (std::fgets(line, sizeof line, stdin)) {
        Message message{line};
        Text request = message["do"];
        if (request == "choose" || request == "end") {
            for (Text event : split(message["events"], ',')) on_event(unquoted(event));
        }
        if (request == "start") {
            view = {};
            view.rules = rules_of(message);
            read_own_cards(message, view);
            on_game_start(view, message.number("seed"));
        } else if (request == "choose") {
            read_view(message, view);
            reply("move", choose(view).text);
        } else if (request == "end") {
            on_game_end(view.seat, message.list("places", number_of));
        }
        std::fflush(stdout);
    }
}

} // namespace raurau
