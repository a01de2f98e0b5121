/* Trains one of house:master's nets by self-play, with TD(lambda). train_master.py runs it:
 *
 *     train_master SEED GAMES RATE OUT [DUEL_NET]
 *
 * With a duel net it trains the net for a crowd, which starts as a copy of that one. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "master.h"

#define LAMBDA 0.7f
#define RANDOM_MOVES 0.02f /* their share at the start; it falls to 0, as the learning rate does */

enum { LESSONS = 1 << 15, REPEATS = 2, MOST_STEPS = 2048, SELF = -1 };

typedef struct {
    inputs inputs;
    float value, stake; /* the value is a share of what is at stake */
} lesson;

static net nets[NETS];
static int learner;
static float rate, random_moves;
static rr_random dice;

static float uniform(void) { return (float)(rr_next(&dice) >> 40) / (1 << 24); }

/* Learning */

/* One step of gradient descent on the cross-entropy. */
static void learn(const lesson *lesson) {
    net *net = &nets[learner];
    activity activity;
    float error = rate * (lesson->value - forward(net, &lesson->inputs, &activity));
    _Alignas(64) float narrow[NARROW], wide[WIDE] = {0};
    for (int unit = 0; unit < NARROW; unit++) {
        narrow[unit] = activity.narrow[unit] > 0 ? error * net->last[unit] : 0;
        net->last[unit] += error * activity.narrow[unit];
        net->second[WIDE][unit] += narrow[unit];
    }
    net->last[NARROW] += error;
    for (int i = 0; i < activity.lit_count; i++) {
        int unit = activity.lit[i];
        lanes *row = (lanes *)net->second[unit], sum = {0};
        for (int part = 0; part < NARROW / LANES; part++) {
            sum += row[part] * ((lanes *)narrow)[part];
            row[part] += activity.wide[unit] * ((lanes *)narrow)[part];
        }
        wide[unit] = ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
    }
    for (int i = 0; i < lesson->inputs.count; i++) {
        lanes *row = (lanes *)net->first[lesson->inputs.active[i]];
        for (int part = 0; part < WIDE / LANES; part++) row[part] += ((lanes *)wide)[part];
    }
}

/* The positions of one game are alike, so lessons are picked by chance from the latest many. */
static void queue_lesson(const lesson *new) {
    static lesson waiting[LESSONS];
    static long next;
    waiting[next++ % LESSONS] = *new;
    for (int repeat = 0; repeat < REPEATS && next >= LESSONS; repeat++)
        learn(&waiting[rr_below(&dice, LESSONS)]);
}

typedef struct {
    lesson steps[MOST_STEPS];
    int count, policy;
    bool settled;
    float score;
} player;

static void learn_from(player *player) {
    float target = player->score;
    while (player->count--) {
        lesson *step = &player->steps[player->count];
        float seen = step->value * step->stake;
        step->value = target / step->stake;
        queue_lesson(step);
        target = LAMBDA * target + (1 - LAMBDA) * seen;
    }
}

/* Playing */

static void record(player *player, const table *table, int seat, bool drawing, float score) {
    const rr_game *game = &table->game;
    if (player->settled || game->ended || game->went_out[seat]) return;
    if (learner == CROWD && seats_left(game) == 2) { /* from here on, the duel net knows */
        player->settled = true;
        player->score = score;
        return;
    }
    lesson *step = &player->steps[player->count++];
    describe(table, seat, unseen_by(game, seat), drawing, &step->inputs);
    step->stake = at_stake(game);
    step->value = score / step->stake;
}

static void play_turn(table *table, player *player) {
    int seat = table->game.turn;
    plan plan = best_plan(nets, table, uniform() < random_moves ? &dice : NULL);
    if (rr_move_kind(plan.first) == RR_DRAW) {
        record(player, table, seat, true, plan.score);
        step(table, plan.first);
        if (table->game.maumau_done) return;
        plan.score = appraise(nets, table, seat, unseen_by(&table->game, seat), false);
    } else {
        step(table, plan.first);
        if (table->game.maumau_done) step(table, plan.second);
    }
    record(player, table, seat, false, plan.score);
}

static bool all_settled(const rr_game *game, const player *players) {
    for (int seat = 0; seat < game->rules.players; seat++) {
        if (players[seat].policy == SELF && !players[seat].settled && !game->went_out[seat]) return false;
    }
    return true;
}

/* Mostly the usual rules, and now and then other hands, tables and effects. */
static rr_rules some_rules(void) {
    static const int crowds[] = {3, 4, 4, 4, 4, 4, 5, 6};
    rr_rules rules = {RR_RANK(6), RR_RANK(10), RR_RANK(12), RR_RANK(0), 2, 7, 1};
    if (learner == CROWD) rules.players = crowds[rr_below(&dice, 8)];
    if (rr_below(&dice, 12)) return rules;
    if (rules.players < 6) rules.hand_size += rr_below(&dice, 4);
    rr_cards *effects[] = {&rules.sevens, &rules.jacks, &rules.kings, &rules.aces};
    for (int i = 0; i < 4; i++) *effects[i] = rr_below(&dice, 4) ? *effects[i] : 0;
    return rules;
}

static void play_game(bool may_spar) {
    static player players[RR_MOST_SEATS];
    rr_rules rules = some_rules();
    table table = {0};
    rr_game *game = &table.game;
    rr_deal(game, &rules, rr_next(&dice));
    /* Some games are against simple bots, whose positions self-play would never reach. */
    int sparring = SELF;
    if (may_spar && !rr_below(&dice, 4)) sparring = rr_below(&dice, 4) ? RR_CAREFUL : RR_GREEDY;
    int own_seat = rr_below(&dice, rules.players);
    for (int seat = 0; seat < rules.players; seat++) {
        players[seat].count = players[seat].settled = 0;
        players[seat].policy = seat == own_seat ? SELF : sparring;
    }
    /* Equals can circle each other for long. Most such games are cut short, and the net decides. */
    int last_turn = rr_below(&dice, 4) ? 36 * rules.players : 100 * rules.players;
    while (!game->ended && !all_settled(game, players) && game->turns < last_turn) {
        player *player = &players[game->turn];
        if (player->policy == SELF) play_turn(&table, player);
        else step(&table, rr_choose(game, (rr_policy)player->policy, &dice));
    }
    for (int seat = 0; seat < rules.players; seat++) {
        player *player = &players[seat];
        if (!player->settled && (game->ended || game->went_out[seat])) {
            player->score = (float)rr_score(game, seat);
        } else if (!player->settled && player->count) {
            const lesson *last = &player->steps[--player->count];
            player->score = last->value * last->stake;
        }
        learn_from(player);
    }
}

/* Files */

static void fill(float *weights, size_t bytes, float spread) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) weights[i] = spread * (2 * uniform() - 1);
}

static packed_net packed;

static bool load_duel_net(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fread(&packed, sizeof packed, 1, file) != 1) return false;
    for (int each = 0; each < NETS; each++) unpack(&packed, &nets[each]);
    return !fclose(file);
}

static bool save(const net *net, const char *path) {
    for (int input = 0; input < INPUTS; input++) {
        const float *row = net->first[input];
        float most = 1e-9f;
        for (int unit = 0; unit < WIDE; unit++) most = __builtin_fmaxf(most, __builtin_fabsf(row[unit]));
        packed.scales[input] = most / 127;
        for (int unit = 0; unit < WIDE; unit++)
            packed.first[input][unit] = (int8_t)__builtin_roundf(row[unit] / packed.scales[input]);
    }
    memcpy(packed.second, net->second, sizeof packed.second);
    memcpy(packed.last, net->last, sizeof packed.last);
    FILE *file = fopen(path, "wb");
    return file && fwrite(&packed, sizeof packed, 1, file) == 1 && !fclose(file);
}

int main(int count, char **words) {
    dice = strtoull(words[1], NULL, 10);
    long games = atol(words[2]);
    float first_rate = strtof(words[3], NULL);
    fill(*nets[DUEL].first, sizeof nets->first, 0.03f);
    fill(*nets[DUEL].second, sizeof nets->second, 0.2f);
    fill(nets[DUEL].last, sizeof nets->last, 0.3f);
    learner = count > 5 ? CROWD : DUEL;
    if (learner == CROWD && !load_duel_net(words[5])) return perror(words[5]), 1;
    for (long game = 0; game < games; game++) {
        float left = 1 - (float)game / (float)games;
        rate = first_rate * left;
        random_moves = RANDOM_MOVES * left;
        play_game(left > 0.05f); /* so that its chances end up true of games among equals */
        if (game % 10000 == 0) fprintf(stderr, "%ld of %ld games\n", game, games);
    }
    return save(&nets[learner], words[4]) ? 0 : (perror(words[4]), 1);
}
