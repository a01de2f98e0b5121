/* A bot for Rau Rau. It gives each legal move a worth, and makes the best one.
 * kit/bot.h lists what it can see. To search, see kit/search.h. */

#include "kit/bot.h"

static int worth(const Move *move, const View *view) {
    /* Ideas: stay in your longest suit (view->hand), or take the top of view->discard when it
     * completes a meld. printf() and note() reach your log. */
    switch (move->kind) {
    case MELD: return 10 * move->cards.count;
    case LAY_OFF: return 10;
    case PLAY: return move->cards.card[0].rank == view->rules.wish_rank ? 5 : 10; /* keep Jacks */
    case CATCH: return 10;
    case DRAW: return -10;
    case TAKE: return -20;
    default: return 0;
    }
}

const Move *choose(const View *view) {
    const Move *best = &view->legal_moves[0];
    for (int i = 1; i < view->move_count; i++) {
        if (worth(&view->legal_moves[i], view) > worth(best, view)) best = &view->legal_moves[i];
    }
    return best;
}
