#include "profile/trace.h"

#include <math.h>
#include <string.h>

#include "bind/modules.h"
#include "bind/process.h"
#include "lua/call.h"
#include "lua/results.h"

enum { MOST_PROCESSORS = 1024, ERROR_BYTES = 1 << 14 };

/* Only the places that something refers to go to Lua, numbered as they are met. */
typedef struct {
    lua_State *L;
    const pl_trace *trace;
    int list; /* its stack index */
    int *numbers;
} place_list;

static void set_text(lua_State *L, const char *key, const char *text) {
    pl_set_string(L, key, text[0] != '\0' ? text : NULL);
}

static void append(lua_State *L, int list) {
    lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
}

static void set_place(const place_list *places, int index) {
    lua_State *L = places->L;
    if (places->numbers[index] == 0) {
        const pl_place *place = &places->trace->places[index];
        lua_newtable(L);
        set_text(L, "place", place->text);
        set_text(L, "name", place->name);
        set_text(L, "file", place->file);
        set_text(L, "module", place->module);
        if (place->line > 0)
            pl_set_integer(L, "line", place->line);
        append(L, places->list);
        places->numbers[index] = (int)lua_rawlen(L, places->list);
    }
    pl_set_integer(L, "place", places->numbers[index]);
}

static void push_losses(const place_list *places, int p) {
    lua_State *L = places->L;
    const pl_trace *trace = places->trace;
    lua_newtable(L);
    for (const pl_place_loss *loss = trace->losses; loss < trace->losses + trace->loss_count;
         loss++) {
        lua_newtable(L);
        pl_set_string(L, "cause", pl_loss_causes[loss->cause]);
        pl_set_number(L, "share", loss->lost / (p * trace->time));
        set_place(places, loss->place);
        append(L, -2);
    }
}

static void push_spans(const place_list *places) {
    lua_State *L = places->L;
    const pl_running_spans *timeline = places->trace->timeline;
    lua_createtable(L, timeline->count, 0);
    for (int i = 0; i < timeline->count; i++) {
        const pl_running_span *span = &timeline->spans[i];
        lua_createtable(L, 0, 5);
        pl_set_integer(L, "thread", span->thread + 1);
        pl_set_number(L, "start", span->start);
        pl_set_number(L, "finish", span->finish);
        pl_set_number(L, "busy", fmin(1, span->running / (span->finish - span->start)));
        set_place(places, span->place);
        append(L, -2);
    }
}

static void set_functions(lua_State *L, const pl_call_tree *tree, int calls) {
    lua_newtable(L);
    for (; calls != PL_NO_CALL; calls = tree->nodes[calls].caller) {
        lua_pushstring(L, tree->names[tree->nodes[calls].name]);
        append(L, -2);
    }
    lua_setfield(L, -2, "functions");
}

static void push_phases(const place_list *places) {
    lua_State *L = places->L;
    const pl_phases *run = &places->trace->phases;
    const pl_phase_part *part = run->parts;
    lua_newtable(L);
    for (int i = 0; i < run->phase_count; i++) {
        const pl_phase *phase = &run->phases[i];
        if (phase->time == 0)
            continue;
        lua_newtable(L);
        pl_set_string(L, "cause", pl_loss_causes[phase->cause]);
        if (phase->cause != PL_NO_LOSS)
            set_place(places, phase->place);
        pl_set_number(L, "time", phase->time);
        pl_set_number(L, "work", phase->work);
        pl_set_number(L, "width", phase->width);
        lua_newtable(L);
        for (; part < run->parts + run->part_count && part->phase <= i; part++) {
            lua_newtable(L);
            set_place(places, part->place);
            pl_set_number(L, "work", part->work);
            pl_set_number(L, "critical", part->critical);
            set_functions(L, &places->trace->calls, part->calls);
            append(L, -2);
        }
        lua_setfield(L, -2, "parts");
        append(L, -2);
    }
}

static void push_doubts(lua_State *L, const pl_trace *trace) {
    lua_newtable(L);
    for (int i = 0; i < trace->doubt_count; i++) {
        lua_newtable(L);
        pl_set_string(L, "kind", trace->doubts[i].kind);
        pl_set_string(L, "message", trace->doubts[i].message);
        append(L, -2);
    }
}

/* (trace, launch), as light userdata. It is called protected, so that the arena is always freed. */
static int push_trace(lua_State *L) {
    const pl_trace *trace = lua_touserdata(L, 1);
    const pl_launch *launch = lua_touserdata(L, 2);
    size_t bytes = (size_t)trace->place_count * sizeof(int);
    int *numbers = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    lua_newtable(L);
    place_list places = {L, trace, lua_gettop(L), numbers};
    lua_newtable(L);
    pl_set_integer(L, "p", launch->p);
    pl_set_string(L, "method", trace->method);
    pl_set_number(L, "time", trace->time);
    pl_set_number(L, "low", trace->low);
    pl_set_number(L, "high", trace->high);
    pl_set_number(L, "work", trace->work);
    pl_set_number(L, "overhead", trace->overhead);
    pl_set_integer(L, "threads", trace->threads);
    push_doubts(L, trace);
    lua_setfield(L, -2, "doubts");
    push_losses(&places, launch->p);
    lua_setfield(L, -2, "losses");
    push_phases(&places);
    lua_setfield(L, -2, "phases");
    push_spans(&places);
    lua_setfield(L, -2, "spans");
    lua_pushvalue(L, places.list);
    lua_setfield(L, -2, "places");
    pl_push_outcome(L, &launch->command, &trace->outcome);
    lua_setfield(L, -2, "outcome");
    return 1;
}

static int library(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, "package") != LUA_TTABLE ||
        lua_getfield(L, -1, "searchpath") != LUA_TFUNCTION) {
        lua_pushnil(L);
        return 1;
    }
    lua_pushliteral(L, "parlab.preload_trace");
    lua_getfield(L, -3, "cpath");
    lua_call(L, 2, 1);
    return 1;
}

static int run(lua_State *L) {
    pl_args args = {L, "pl.trace"};
    lua_settop(L, 3);
    pl_launch launch = {
        .p = (int)pl_integer_option(args, 3, "p", 1, MOST_PROCESSORS),
        .patience = pl_number_option(args, 3, "patience", PL_POSITIVE_OR_HUGE, 30),
    };
    launch.command = pl_check_command(args, 1, ERROR_BYTES);
    if (pl_push_option(L, 3, "library") == LUA_TNIL)
        library(L);
    if (!lua_isnil(L, -1))
        launch.library = pl_check_string(args, -1, "library");
    pl_watch watch;
    launch.command.stop = pl_watch_for_interrupt(L, &watch);
    luaL_checkstack(L, 3, NULL);

    pl_arena arena = {0};
    pl_trace trace;
    pl_error error;
    pl_status status = pl_trace_command(&launch, &arena, &trace, &error);
    int pushed = LUA_OK;
    if (status == PL_OK) {
        lua_pushcfunction(L, pl_note_interrupt);
        lua_pushcfunction(L, push_trace);
        lua_pushlightuserdata(L, &trace);
        lua_pushlightuserdata(L, &launch);
        pushed = lua_pcall(L, 2, 1, -4);
    }
    pl_arena_release(&arena);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    return pushed == LUA_OK ? 1 : lua_error(L);
}

/* Pushes an entry of a list, and returns its stack index. */
static int push_table(pl_args args, int list, size_t position, const char *name) {
    if (lua_rawgeti(args.L, list, (lua_Integer)position + 1) != LUA_TTABLE)
        pl_raise_expected(args, -1, name, "a table");
    return lua_gettop(args.L);
}

static double amount(pl_args args, int table, const char *key) {
    return pl_number_option(args, table, key, PL_NON_NEGATIVE, PL_REQUIRED);
}

static int place_in(pl_args args, int table) {
    return (int)fmin(INT32_MAX, pl_number_option(args, table, "place", PL_COUNT_FROM_1, 0));
}

/* Phases are independent, so they are read and reckoned one at a time. */
static double what_if_phase(pl_args args, int table, int place, double speedup) {
    lua_State *L = args.L;
    pl_phase phase = {pl_choice_option(args, table, "cause", pl_loss_causes, PL_NO_LOSS),
                      place_in(args, table), amount(args, table, "time"),
                      amount(args, table, "work"), amount(args, table, "width")};
    if (pl_push_option(L, table, "parts") != LUA_TTABLE)
        pl_raise_expected(args, -1, "parts", "a table");
    int list = lua_gettop(L);
    size_t count = pl_list_length(L, list);
    pl_phase_part *parts = pl_push_room(args, (double)(count * sizeof *parts), "the parts");
    for (size_t i = 0; i < count; i++) {
        int part = push_table(args, list, i, "each part");
        parts[i] = (pl_phase_part){0, place_in(args, part), amount(args, part, "work"),
                                   amount(args, part, "critical"), PL_NO_CALL};
        lua_settop(L, part - 1);
    }
    return pl_what_if(&(pl_phases){&phase, parts, 1, (int)count}, place, speedup);
}

static int what_if(lua_State *L) {
    pl_args args = {L, "trace:what_if"};
    if (!lua_istable(L, 1))
        pl_raise_expected(args, 1, "phases", "a table");
    int place = (int)pl_check_integer(args, 2, "place", 1, INT32_MAX);
    double speedup = pl_check_number(args, 3, "speedup", PL_POSITIVE_OR_HUGE), time = 0;
    for (size_t i = 0, count = pl_list_length(L, 1); i < count; i++) {
        lua_settop(L, 1);
        time += what_if_phase(args, push_table(args, 1, i, "each phase"), place, speedup);
    }
    lua_pushnumber(L, time);
    return 1;
}

void pl_open_trace(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"run", run}, {"what_if", what_if}, {"library", library}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
