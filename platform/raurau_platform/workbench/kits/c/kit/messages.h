/* Reads the arena's messages and writes the replies, for the C and C++ kits alike.
 * A message is one line of flat JSON, with no escapes. */

#ifndef MESSAGES_H
#define MESSAGES_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char line[1 << 18], *cursor;

/* Reads the next message. The functions below then look up its keys. */
static inline bool read_line(void) {
    fflush(stdout);
    return (cursor = fgets(line, sizeof line, stdin));
}

/* Finds where a key's value begins. The search goes on from the last key found, since most keys
 * are read in the order of the message. */
static inline char *value(const char *key) {
    size_t length = strlen(key);
    for (int round = 0; round < 2; round++, cursor = line) {
        for (char *at = cursor; *at != '\n'; at++) {
            if (*at != '"' || at[1] != *key || strncmp(at + 1, key, length)) continue;
            if (at[length + 1] == '"') return (cursor = at) + length + 3;
        }
    }
    abort();
}

/* A number, or -1 for null. */
static inline int number(const char *key) { return *value(key) == 'n' ? -1 : atoi(value(key)); }

/* Copies a list of numbers to `out`, and returns their count. */
static inline int numbers(const char *key, int out[]) {
    int count = 0;
    for (char *at = value(key); *at != ']' && at[1] != ']'; at += strcspn(at + 1, ",]") + 1)
        out[count++] = atoi(at + 1);
    return count;
}

/* Gives the next string of a list, or NULL at its end. A list can be read only once. */
static inline char *next_string(char **list) {
    if (**list == ']' || (*list)[1] != '"') return NULL;
    char *start = *list + 2, *end = strchr(start, '"');
    *end = '\0';
    *list = end + 1;
    return start;
}

/* Writes {"key":"text"} on a line of its own, even after a print with no line end. */
static inline void reply(const char *key, const char *text) {
    static char out[4096];
    char *end = stpcpy(stpcpy(stpcpy(out, "\n{\""), key), "\":\"");
    for (; *text && end < out + sizeof out - 8; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n') *end++ = '\\';
        *end++ = *text == '\n' ? 'n' : *text;
    }
    end = stpcpy(end, "\"}\n");
    fflush(stdout);
    if (write(STDOUT_FILENO, out, (size_t)(end - out)) < 0) exit(1);
}

/* Declares a parameter, and gives its value. The arena answers at once. */
static inline double ask_for_param(const char *name, double usual, double low, double high, bool whole) {
    printf(whole ? "\n{\"param\":\"%s\",\"default\":%.0f,\"low\":%.0f,\"high\":%.0f}\n"
                 : "\n{\"param\":\"%s\",\"default\":%.16e,\"low\":%.16e,\"high\":%.16e}\n",
           name, usual, low, high);
    return read_line() ? atof(value("value")) : usual;
}

#endif
