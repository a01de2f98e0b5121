// The arena's protocol as C++ types. Extend Bot, and call its run().

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace raurau {

enum class Suit { Clubs, Diamonds, Hearts, Spades };
// The ranks 2 to 10 are those numbers.
enum Rank : int { Ace = 1, Jack = 11, Queen, King };

struct Card {
    Rank rank;
    Suit suit;
    auto operator<=>(const Card &) const = default;
};

struct Move {
    enum Kind { Draw, Take, Pass, End, Catch, Ignore, Play, Meld, LayOff } kind;
    std::vector<Card> cards;  // one for Play and LayOff, three or more for Meld
    std::optional<Suit> wish; // of a Jack that is played
    int meld;                 // for LayOff, the index in View::melds
    std::string text;         // such as "play JH S"
};

struct Rules {
    int players, decks, hand_size;
    std::optional<Rank> draw_two_rank, wish_rank, reverse_rank, skip_rank;
};

struct View {
    Rules rules;
    int seat;
    std::vector<Card> hand;
    std::vector<Card> discard; // the last card is on top
    std::vector<std::vector<Card>> melds;
    std::vector<Move> legal_moves;
    std::vector<int> hand_sizes;
    std::vector<int> finished; // the seats that went out, in order
    int stock_size, turn, direction, pending_draw, idle_turns, turns;
    bool asked_to_catch; // then the legal moves are Catch and Ignore
    std::optional<Suit> wish;
    bool skip, maumau_done, romme_done;
    int milliseconds_left;
};

// Parameters, which `raurau tune` searches and `shark:jack=5` sets. Declare them before run(), as
// in a member `double jack = param("jack", 2.0, 0, 10);`. The numbers are default, low and high.
double param(const char *name, double usual, double low, double high);
int whole_param(const char *name, int usual, int low, int high);

class Bot {
  public:
    virtual ~Bot() = default;
    // Return one of view.legal_moves. A turn can ask twice. The kit calls "Rau" for you.
    virtual Move choose(const View &view) = 0;
    // The view has only the rules, your seat and hand, and the discard pile. Seed your random
    // numbers here, so that a game can be played again.
    virtual void on_game_start(const View &, unsigned /* seed */) {}
    // Text such as "Took 1 9H".
    virtual void on_event(std::string_view) {}
    virtual void on_game_end(int /* seat */, const std::vector<int> & /* places */) {}
    // Attach a note to the move that you are choosing. Only you see it, in the replay.
    static void note(std::string_view text);
    void run();
};

} // namespace raurau
