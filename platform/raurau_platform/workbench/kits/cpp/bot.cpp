// A bot for Rau Rau. It gives each legal move a worth, and makes the best one.
// kit/bot.hpp lists what it can see.

#include <algorithm>

#include "kit/bot.hpp"

using namespace raurau;

struct MyBot : Bot {
    Move choose(const View &view) override {
        return std::ranges::max(view.legal_moves, {}, [&](auto &move) { return worth(move, view); });
    }

    // Ideas: stay in your longest suit (view.hand), or take view.discard.back() when it completes
    // a meld. printf() and note() reach your log. <iostream> works too, but is slow to load.
    int worth(const Move &move, const View &view) const {
        switch (move.kind) {
        case Move::Meld: return 10 * static_cast<int>(move.cards.size());
        case Move::LayOff: return 10;
        case Move::Play: return move.cards[0].rank == view.rules.wish_rank ? 5 : 10; // keep Jacks
        case Move::Catch: return 10;
        case Move::Draw: return -10;
        case Move::Take: return -20;
        default: return 0;
        }
    }
};

int main() { MyBot().run(); }
