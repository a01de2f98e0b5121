/* Trains one of house:master's nets by self-play, with TD(lambda). train_master.py runs it:
 *
 *     train_master SEED GAMES RATE OUT [DUEL_NET [CROWD_NET]]
 *
 * It trains the next net after those that it is given, starting from a copy of the last of them.
 * The games are played by the net alone, with no search. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "master.h"

#define LAMBDA 0.7f
#define IMPATIENCE 0.5f    /* as much as the master ever has, since these games have no search */
#define RANDOM_MOVES 0.02f /* their share at the start; it falls to 0, as the learning rate does */

enum { LESSONS = 1 << 15, REPEATS = 2, MOST_STEPS = 2048, GAMES_PER_UPDATE = 32, SELF = -1 };

typedef struct {
    forecast forecast;
    float stake;
    inputs inputs;
} lesson;

/* The net that learns has floats throughout. The games are played by a packed copy of it. */
static _Alignas(64) float first[INPUTS][WIDE];
static upper_layers upper;
static net nets[NETS];
static int learner;
static float rate, random_moves;
static rr_random dice;

static float uniform(void) { return (float)(rr_next(&dice) >> 40) / (1 << 24); }

/* Learning */

typedef struct {
    lanes wide[WIDE / LANES], narrow[NARROW / LANES];
    int lit_count;
    uint8_t lit[WIDE + 1]; /* the wide units above 0 */
    float outputs[OUTPUTS];
} activity;

static void forward_in_floats(const inputs *inputs, activity *activity) {
    for (int start = 0; start < WIDE / LANES; start += LANES) {
        lanes sums[LANES] = {0};
        for (int i = 0; i < inputs->count; i++) {
            for (int part = 0; part < LANES; part++) sums[part] += ((lanes *)first[inputs->active[i]])[start + part];
        }
        memcpy(&activity->wide[start], sums, sizeof sums);
    }
    const float *wide = (float *)activity->wide;
    int lit = 0;
    for (int unit = 0; unit < WIDE; unit++) {
        activity->lit[lit] = (uint8_t)unit;
        lit += wide[unit] > 0;
    }
    activity->lit_count = lit;
    memcpy(activity->narrow, upper.second[WIDE], sizeof activity->narrow);
    for (int i = 0; i < lit; i++) {
        int unit = activity->lit[i];
        for (int part = 0; part < NARROW / LANES; part++)
            activity->narrow[part] += wide[unit] * ((lanes *)upper.second[unit])[part];
    }
    last_layer(&upper, activity->narrow, activity->outputs);
}

/* One step of gradient descent on the cross-entropy of both outputs. */
static void learn(const lesson *lesson) {
    activity activity;
    forward_in_floats(&lesson->inputs, &activity);
    const float *wide = (float *)activity.wide, *narrow = (float *)activity.narrow;
    float targets[OUTPUTS] = {[SCORE] = lesson->forecast.score, [DELAY] = lesson->forecast.delay};
    _Alignas(64) float narrow_errors[NARROW] = {0}, wide_errors[WIDE] = {0};
    for (int output = 0; output < OUTPUTS; output++) {
        float error = rate * (targets[output] / lesson->stake - activity.outputs[output]);
        for (int unit = 0; unit < NARROW; unit++) {
            narrow_errors[unit] += narrow[unit] > 0 ? error * upper.last[output][unit] : 0;
            upper.last[output][unit] += error * narrow[unit];
        }
        upper.last[output][NARROW] += error;
    }
    for (int unit = 0; unit < NARROW; unit++) upper.second[WIDE][unit] += narrow_errors[unit];
    for (int i = 0; i < activity.lit_count; i++) {
        int unit = activity.lit[i];
        lanes *row = (lanes *)upper.second[unit], sum = {0};
        for (int part = 0; part < NARROW / LANES; part++) {
            sum += row[part] * ((lanes *)narrow_errors)[part];
            row[part] += wide[unit] * ((lanes *)narrow_errors)[part];
        }
        wide_errors[unit] = ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
    }
    for (int i = 0; i < lesson->inputs.count; i++) {
        lanes *row = (lanes *)first[lesson->inputs.active[i]];
        for (int part = 0; part < WIDE / LANES; part++) row[part] += ((lanes *)wide_errors)[part];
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
    bool handed_over; /* to a net that is trained already */
    forecast outcome;
} player;

static void learn_from(player *player) {
    forecast target = player->outcome;
    while (player->count--) {
        lesson *step = &player->steps[player->count];
        forecast seen = step->forecast;
        step->forecast = target;
        queue_lesson(step);
        target.score = LAMBDA * target.score + (1 - LAMBDA) * seen.score;
        target.delay = LAMBDA * target.delay + (1 - LAMBDA) * seen.delay;
    }
}

/* Playing */

static void record(player *player, const table *table, int seat, bool drawing, forecast forecast) {
    const rr_game *game = &table->game;
    if (player->handed_over || settled(game, seat)) return;
    if (net_for(game) != learner) {
        player->handed_over = true;
        player->outcome = forecast;
        return;
    }
    lesson *step = &player->steps[player->count++];
    describe(table, seat, unseen_by(game, seat), drawing, &step->inputs);
    step->stake = at_stake(game);
    step->forecast = forecast;
}

static void play_turn(thinker *thinker, table *table, player *player) {
    int seat = table->game.turn;
    shortlist list = best_plans(thinker, table, QUICK, uniform() < random_moves ? MOST_PLANS : 1);
    plan plan = list.plans[rr_below(&dice, list.count)];
    bool draws = rr_move_kind(plan.first) == RR_DRAW;
    if (draws) record(player, table, seat, true, plan.forecast);
    follow(table, &plan);
    if (table->game.maumau_done) return;
    if (draws) plan.forecast = appraise(thinker, table, seat, unseen_by(&table->game, seat), false);
    record(player, table, seat, false, plan.forecast);
}

static bool nothing_to_learn(const rr_game *game, const player *players) {
    for (int seat = 0; seat < game->rules.players; seat++) {
        if (players[seat].policy == SELF && !players[seat].handed_over && !settled(game, seat)) return false;
    }
    return true;
}

/* Mostly the usual rules, and now and then other hands, tables and effects. */
static rr_rules some_rules(void) {
    static const int crowds[] = {3, 4, 4, 4, 4, 4, 5, 6}, tables[] = {2, 2, 2, 2, 2, 2, 3, 4, 4, 4, 6, 8};
    static const int decks[] = {2, 2, 2, 2, 3, 4};
    rr_rules rules = {RR_RANK(6), RR_RANK(10), RR_RANK(12), RR_RANK(0), 2, 7, 1};
    if (learner == CROWD) rules.players = crowds[rr_below(&dice, 8)];
    if (learner == DECKS) rules.players = tables[rr_below(&dice, 12)], rules.decks = decks[rr_below(&dice, 6)];
    if (rr_below(&dice, 12)) return rules;
    if (rules.players < 6 * rules.decks) rules.hand_size += rr_below(&dice, 4);
    rr_cards *effects[] = {&rules.sevens, &rules.jacks, &rules.kings, &rules.aces};
    for (int i = 0; i < 4; i++) *effects[i] = rr_below(&dice, 4) ? *effects[i] : 0;
    return rules;
}

static void play_game(bool may_spar) {
    static player players[RR_MOST_SEATS];
    thinker thinker = {.nets = nets, .impatience = IMPATIENCE};
    rr_rules rules = some_rules();
    table table = {0};
    rr_game *game = &table.game;
    rr_deal(game, &rules, rr_next(&dice));
    /* Some games are against simple bots, whose positions self-play would never reach. */
    int sparring = SELF;
    if (may_spar && !rr_below(&dice, 4)) sparring = rr_below(&dice, 4) ? RR_CAREFUL : RR_GREEDY;
    int own_seat = rr_below(&dice, rules.players);
    for (int seat = 0; seat < rules.players; seat++) {
        players[seat].count = players[seat].handed_over = 0;
        players[seat].policy = seat == own_seat ? SELF : sparring;
    }
    /* Equals can circle each other for long. Half of such games are cut short, and the net decides. */
    int last_turn = (rr_below(&dice, 2) ? 40 : TURNS_PER_SEAT) * rules.players;
    while (!nothing_to_learn(game, players) && game->turns < last_turn) {
        player *player = &players[game->turn];
        if (player->policy == SELF) play_turn(&thinker, &table, player);
        else step(&table, rr_choose(game, (rr_policy)player->policy, &dice));
    }
    for (int seat = 0; seat < rules.players; seat++) {
        player *player = &players[seat];
        if (!player->handed_over && settled(game, seat)) {
            player->outcome = appraise(&thinker, &table, seat, 0, false);
        } else if (!player->handed_over && player->count) {
            player->outcome = player->steps[--player->count].forecast;
        }
        learn_from(player);
    }
}

/* Files */

static void fill(float *weights, size_t bytes, float spread) {
    for (size_t i = 0; i < bytes / sizeof(float); i++) weights[i] = spread * (2 * uniform() - 1);
}

static packed_net packed;

static void start_at_random(void) {
    fill(*first, sizeof first, 0.03f);
    fill(*upper.second, sizeof upper.second, 0.2f);
    fill(*upper.last, sizeof upper.last, 0.3f);
}

/* Reads one of the trained nets, and makes it the learner's start. */
static bool load(int which, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fread(&packed, sizeof packed, 1, file) != 1) return false;
    unpack(&packed, &nets[which]);
    for (int input = 0; input < INPUTS; input++) {
        for (int unit = 0; unit < WIDE; unit++) first[input][unit] = packed.first[input][unit] * packed.scales[input];
    }
    upper = packed.upper;
    return !fclose(file);
}

/* Packs the net that learns, and lets the next games be played by it. */
static void pack(void) {
    for (int input = 0; input < INPUTS; input++) {
        const float *row = first[input];
        float most = 1e-9f;
        for (int unit = 0; unit < WIDE; unit++) most = __builtin_fmaxf(most, __builtin_fabsf(row[unit]));
        float scale = packed.scales[input] = most / 127;
        for (int unit = 0; unit < WIDE; unit++) packed.first[input][unit] = (int8_t)__builtin_rintf(row[unit] / scale);
    }
    packed.upper = upper;
    unpack(&packed, &nets[learner]);
}

static bool save(const char *path) {
    pack();
    FILE *file = fopen(path, "wb");
    return file && fwrite(&packed, sizeof packed, 1, file) == 1 && !fclose(file);
}

int main(int count, char **words) {
    dice = strtoull(words[1], NULL, 10);
    long games = atol(words[2]);
    float first_rate = strtof(words[3], NULL);
    start_at_random();
    for (; 5 + learner < count; learner++) {
        if (!load(learner, words[5 + learner])) return perror(words[5 + learner]), 1;
    }
    /* The last games have no simple bots, so that its chances end up true of games among equals. */
    float among_equals = learner == DECKS ? 0.5f : 0.05f;
    for (long game = 0; game < games; game++) {
        float left = 1 - (float)game / (float)games;
        rate = first_rate * left;
        random_moves = RANDOM_MOVES * left;
        if (game % GAMES_PER_UPDATE == 0) pack();
        play_game(left > among_equals);
        if (game % 10000 == 0) fprintf(stderr, "%ld of %ld games\n", game, games);
    }
    return save(words[4]) ? 0 : (perror(words[4]), 1);
}
