/* Search on the simulator's core, which `raurau build` links in.
 *
 *     const Move *choose(const View *view) {
 *         double scores[MOST_MOVES];
 *         int time = view->milliseconds_left < 250 ? view->milliseconds_left : 250;
 *         playouts(view, 1 + 5 * time / view->move_count, RR_CAREFUL, scores);
 *         int best = 0;
 *         for (int i = 1; i < view->move_count; i++) best = scores[i] > scores[best] ? i : best;
 *         return &view->legal_moves[best];
 *     }
 *
 * For a search of your own, deal with rr_sample() and go on with the functions of raurau.h. */

#ifndef SEARCH_H
#define SEARCH_H

#include "bot.h"
#include "raurau.h"

/* Sets each legal move's mean score over so many playouts, all on the same samples. */
void playouts(const View *view, int samples, rr_policy policy, double scores[]);

/* The view for rr_sample(). It keeps the known cards in their hands, and deduces nothing more. */
void knowledge_of(const View *view, rr_knowledge *knowledge);
rr_move core_move(const Move *move);

#endif
