/* require "parlab.editor": libedit and Ctrl-C for `parlab repl`, which owns its process. The
 * library never loads it. It uses libedit's own interface, since the interpreter may have loaded
 * GNU readline, whose names would override those of libedit's imitation of it. */
#include <fcntl.h>
#include <histedit.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "bind/modules.h"
#include "lua/interrupt.h"

#define METATABLE "parlab.editor"

enum { HISTORY_LINES = 1000 };
enum { SELF = 1, PROMPT, ON_TAB }; /* the arguments of read, which libedit's callbacks use too */

typedef struct {
    EditLine *lines;
    History *history;
    lua_State *reader;
    struct sigaction former_action;
} editor;

/* A signal handler has no other way to reach these. */
static lua_State *volatile interruptible;
static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
    if (interruptible)
        pl_interrupt(interruptible);
}

static int call_interruptibly(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 1);
    interruptible = L;
    int outcome = lua_pcall(L, 0, 0, 2);
    interruptible = NULL;
    if (lua_gethook(L) == pl_interrupting_hook)
        lua_sethook(L, NULL, 0, 0);
    lua_pushboolean(L, outcome == LUA_OK);
    lua_insert(L, 3);
    return lua_gettop(L) - 2;
}

static lua_State *reader_of(EditLine *lines) {
    editor *self = NULL;
    el_get(lines, EL_CLIENTDATA, &self);
    return self->reader;
}

static const char *prompt(EditLine *lines) {
    return lua_tostring(reader_of(lines), PROMPT);
}

static int ask_for_completion(lua_State *L) {
    const LineInfo *line = lua_touserdata(L, 2);
    lua_pop(L, 1);
    lua_pushlstring(L, line->buffer, (size_t)(line->cursor - line->buffer));
    lua_call(L, 1, 2);
    return 2;
}

/* No Lua error may pass through libedit, which would leave the terminal raw. */
static unsigned char complete(EditLine *lines, int key) {
    (void)key;
    lua_State *L = reader_of(lines);
    unsigned char outcome = CC_ERROR;
    lua_pushcfunction(L, ask_for_completion);
    lua_pushvalue(L, ON_TAB);
    lua_pushlightuserdata(L, (void *)el_line(lines));
    if (lua_pcall(L, 2, 2, 0) == LUA_OK) {
        if (lua_toboolean(L, -1)) { /* it has listed the candidates */
            outcome = CC_REDISPLAY;
        } else if (lua_type(L, -2) == LUA_TSTRING &&
                   el_insertstr(lines, lua_tostring(L, -2)) == 0) {
            outcome = CC_REFRESH;
        }
    }
    lua_settop(L, ON_TAB);
    return outcome;
}

/* With the cursor inside a chunk of several lines, Up and Down move among those. libedit lets a
 * function run one of its own only by way of a key. */
static unsigned char move_vertically(EditLine *lines, int key) {
    const LineInfo *line = el_line(lines);
    bool is_up = key == 'A';
    const char *first = is_up ? line->buffer : line->cursor;
    const char *end = is_up ? line->cursor : line->lastchar;
    bool stays = line->cursor < line->lastchar && memchr(first, '\n', (size_t)(end - first));
    if (stays)
        el_push(lines, is_up ? "\x18p" : "\x18n");
    else
        el_push(lines, is_up ? "\x18P" : "\x18N");
    return CC_NORM;
}

static unsigned char break_line(EditLine *lines, int key) {
    (void)key;
    return el_insertstr(lines, "\n") == 0 ? CC_REFRESH : CC_ERROR;
}

static editor *check_open(lua_State *L) {
    editor *self = luaL_checkudata(L, SELF, METATABLE);
    luaL_argcheck(L, self->lines != NULL, SELF, "the editor is closed");
    return self;
}

/* Gives the line, or nothing at the end, or after Ctrl-C false and what follows the cursor. */
static int read_line(lua_State *L) {
    editor *self = check_open(L);
    luaL_checkstring(L, PROMPT);
    lua_settop(L, ON_TAB);
    self->reader = L;
    interrupted = 0;
    int count = 0;
    const char *line = el_gets(self->lines, &count);
    if (line != NULL && count > 0) {
        size_t length = strlen(line);
        lua_pushlstring(L, line, length - (length > 0 && line[length - 1] == '\n'));
        return 1;
    }
    if (!interrupted)
        return 0;
    const LineInfo *dropped = el_line(self->lines);
    lua_pushboolean(L, false);
    lua_pushlstring(L, dropped->cursor, (size_t)(dropped->lastchar - dropped->cursor));
    return 2;
}

static int remember(lua_State *L) {
    editor *self = check_open(L);
    HistEvent event;
    history(self->history, &event, H_ENTER, luaL_checkstring(L, 2));
    return 0;
}

/* Appending lets sessions run side by side. A history that cannot be written stops nobody. */
static int append_line(lua_State *L) {
    const char *path = luaL_checkstring(L, 1), *line = luaL_checkstring(L, 2);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file >= 0) {
        dprintf(file, "%s\n", line);
        close(file);
    }
    return 0;
}

static int close_editor(lua_State *L) {
    editor *self = luaL_checkudata(L, SELF, METATABLE);
    if (self->lines) {
        el_end(self->lines);
        sigaction(SIGINT, &self->former_action, NULL);
    }
    if (self->history)
        history_end(self->history);
    *self = (editor){0};
    return 0;
}

static void configure(editor *self) {
    HistEvent event;
    history(self->history, &event, H_SETSIZE, HISTORY_LINES);
    history(self->history, &event, H_SETUNIQUE, 1);
    el_set(self->lines, EL_CLIENTDATA, self);
    el_set(self->lines, EL_HIST, history, self->history);
    el_set(self->lines, EL_PROMPT, prompt);
    el_set(self->lines, EL_SIGNAL, 1);
    el_set(self->lines, EL_EDITOR, "emacs");
    el_set(self->lines, EL_ADDFN, "complete", "Complete a name", complete);
    el_set(self->lines, EL_ADDFN, "move-vertically", "Go up or down", move_vertically);
    el_set(self->lines, EL_ADDFN, "break-line", "Insert a line break", break_line);
    static const char *const keys[][2] = {
        {"\\e[A", "move-vertically"},
        {"\\e[B", "move-vertically"},
        {"\\eOA", "move-vertically"},
        {"\\eOB", "move-vertically"},
        {"^Xp", "ed-prev-line"},
        {"^Xn", "ed-next-line"},
        {"^XP", "ed-prev-history"},
        {"^XN", "ed-next-history"},
        {"\\e^J", "break-line"},
        {"\\e^M", "break-line"},
        {"^I", "complete"},
        {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"},
        {"\\e[3~", "ed-delete-next-char"},
        {"\\e[1~", "ed-move-to-beg"},
        {"\\e[4~", "ed-move-to-end"},
        {"\\e[1;5C", "em-next-word"},
        {"\\e[1;5D", "ed-prev-word"},
    };
    for (size_t i = 0; i < PL_COUNT(keys); i++)
        el_set(self->lines, EL_BIND, keys[i][0], keys[i][1], NULL);
    el_source(self->lines, NULL); /* the user's ~/.editrc */
}

static int open_editor(lua_State *L) {
    editor *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (editor){0};
    luaL_setmetatable(L, METATABLE);
    self->history = history_init();
    self->lines = self->history ? el_init("parlab", stdin, stdout, stderr) : NULL;
    if (self->lines == NULL)
        return luaL_error(L, "cannot start the line editor");
    configure(self);
    /* Without SA_RESTART, Ctrl-C also ends a wait for input. */
    struct sigaction action = {.sa_handler = on_interrupt};
    sigaction(SIGINT, &action, &self->former_action);
    return 1;
}

int luaopen_parlab_editor(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"read", read_line},    {"remember", remember}, {"close", close_editor},
        {"__gc", close_editor}, {NULL, NULL},
    };
    static const luaL_Reg functions[] = {{"open", open_editor},
                                         {"append_line", append_line},
                                         {"xpcall", call_interruptibly},
                                         {NULL, NULL}};
    luaL_newmetatable(L, METATABLE);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    luaL_newlib(L, functions);
    return 1;
}
