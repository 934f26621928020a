#include "bind/process.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "bind/modules.h"
#include "lua/call.h"
#include "lua/results.h"
#include "measure/streamers.h"

/* The list's strings, with room for `spare` more, in a pushed userdata. */
static char **to_strings(pl_args args, int list, size_t spare) {
    lua_State *L = args.L;
    luaL_checktype(L, list, LUA_TTABLE);
    size_t count = pl_list_length(L, list), bytes = (count + spare + 1) * sizeof(char *);
    char **strings = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        strings[i] = (char *)pl_check_string(args, -1, "each word");
        lua_pop(L, 1);
    }
    return strings;
}

static bool sets_variable(char *const *settings, size_t count, const char *setting) {
    size_t name_length = strcspn(setting, "=") + 1;
    for (size_t i = 0; i < count; i++)
        if (strncmp(settings[i], setting, name_length) == 0)
            return true;
    return false;
}

/* The list of NAME=VALUE, and then whatever else this process has. */
static char **to_environment(pl_args args, int list) {
    size_t inherited = 0;
    while (environ != NULL && environ[inherited] != NULL)
        inherited++;
    char **settings = to_strings(args, list, inherited);
    size_t given = lua_rawlen(args.L, list), count = given;
    for (size_t i = 0; i < inherited; i++)
        if (!sets_variable(settings, given, environ[i]))
            settings[count++] = environ[i];
    return settings;
}

static pl_tail push_tail(lua_State *L, size_t kept) {
    return (pl_tail){lua_newuserdatauv(L, 2 * kept, 0), 2 * kept, 0};
}

static void set_tail(lua_State *L, const char *key, pl_tail tail) {
    lua_pushlstring(L, tail.bytes, tail.length);
    lua_setfield(L, -2, key);
}

pl_command pl_check_command(pl_args args, int first, size_t error_bytes) {
    enum { CAPTURED_BYTES = 1 << 20 };
    int how = first + 2;
    bool capture = pl_flag_option(args, how, "capture");
    pl_command command = {
        .confine = (int)fmin(1 << 20, pl_number_option(args, how, "confine", PL_COUNT_FROM_1, 0)),
        .timeout = pl_number_option(args, how, "timeout", PL_POSITIVE_OR_HUGE, INFINITY),
        .passes_streams = pl_flag_option(args, how, "pass_streams"),
        .output_to_errors = pl_flag_option(args, how, "output_to_errors"),
    };
    if (command.passes_streams)
        error_bytes = 0;
    command.output = push_tail(args.L, capture ? CAPTURED_BYTES : 0);
    command.errors = push_tail(args.L, capture ? CAPTURED_BYTES : error_bytes);
    if (pl_flag_option(args, how, "whole_tree"))
        command.waits =
            memset(lua_newuserdatauv(args.L, sizeof(pl_wait_log), 0), 0, sizeof(pl_wait_log));
    command.arguments = to_strings(args, first, 0);
    command.environment = to_environment(args, first + 1);
    luaL_argcheck(args.L, command.arguments[0] != NULL, first, "no program");
    return command;
}

void pl_push_waits(lua_State *L, pl_waits waits) {
    lua_createtable(L, 0, 3);
    pl_set_number(L, "ran", waits.ran);
    pl_set_number(L, "waited", waits.waited);
    pl_set_number(L, "turns", waits.turns);
}

void pl_push_outcome(lua_State *L, const pl_command *command, const pl_outcome *outcome) {
    lua_newtable(L);
    pl_set_number(L, "time", outcome->time);
    pl_set_number(L, "cpu", outcome->cpu);
    pl_set_integer(L, "memory", (lua_Integer)outcome->memory);
    pl_set_integer(L, "exit_code", outcome->exit_code);
    pl_set_string(L, "signal", outcome->signal ? strsignal(outcome->signal) : NULL);
    pl_set_integer(L, "status", outcome->signal ? 128 + outcome->signal : outcome->exit_code);
    pl_set_flag(L, "timed_out", outcome->timed_out);
    pl_set_flag(L, "unobserved", outcome->unobserved);
    pl_set_string(L, "abandoned", outcome->abandoned[0] ? outcome->abandoned : NULL);
    if (command->waits != NULL) {
        pl_set_integer(L, "copies", outcome->copies);
        pl_push_waits(L, command->waits->total);
        lua_setfield(L, -2, "waits");
    }
    set_tail(L, "output", command->output);
    set_tail(L, "errors", command->errors);
}

/* run(arguments, settings, the options of pl_check_command with cache and streamers) */
static int run(lua_State *L) {
    enum { ERROR_BYTES = 1 << 14 };
    pl_args args = {L, "pl.measure"};
    lua_settop(L, 3);
    pl_traffic_log traffic = {.cache = pl_number_option(args, 3, "cache", PL_POSITIVE, 0)};
    double count = pl_number_option(args, 3, "streamers", PL_COUNT_FROM_1, 0);
    pl_command command = pl_check_command(args, 1, ERROR_BYTES);
    command.traffic = traffic.cache > 0 ? &traffic : NULL;
    pl_watch watch;
    command.stop = pl_watch_for_interrupt(L, &watch);

    pl_streamers streamers;
    pl_outcome outcome;
    pl_error error;
    pl_status status = pl_start_streamers(&streamers, (int)fmin(count, PL_MOST_STREAMERS), &error);
    if (status == PL_OK)
        status = pl_run_command(&command, &outcome, &error);
    pl_stop_streamers(&streamers);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    pl_push_outcome(L, &command, &outcome);
    pl_set_number(L, "traffic", traffic.seconds > 0 ? traffic.bytes / traffic.seconds : NAN);
    return 1;
}

void pl_open_process(lua_State *L) {
    static const luaL_Reg functions[] = {{"run", run}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
