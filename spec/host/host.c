/* A host that embeds Lua: it runs argv[1] in argv[2] states, one after another. Its scripts get the
 * table `host`, to do what other hosts would. */
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host.h"

/* Growth fails from the moment that `left` reaches 0; never while it is negative. */
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    long *left = context;
    if (size == 0) {
        free(block);
        return NULL;
    }
    bool grows = block == NULL || size > old_size;
    if (grows && *left == 0)
        return NULL;
    *left -= grows && *left > 0;
    return realloc(block, size);
}

/* starved(n, f) is pcall(f), with memory for n allocations. */
static int starved(lua_State *L) {
    void *context;
    lua_getallocf(L, &context);
    long *left = context;
    *left = (long)luaL_checkinteger(L, 1);
    int status = lua_pcall(L, 0, 1, 0);
    *left = -1;
    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, -2);
    return 2;
}

static int in_child(lua_State *L) {
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _Exit(lua_pcall(L, 0, 0, 0));
    }
    int status = -1;
    waitpid(child, &status, 0);
    lua_pushinteger(L, status);
    return 1;
}

static int heap_bytes(lua_State *L) {
    struct mallinfo2 heap = mallinfo2();
    lua_pushinteger(L, (lua_Integer)heap.uordblks + (lua_Integer)heap.hblkhd);
    return 1;
}

static void *run_state(void *script);

/* in_states(script, n) runs it in n new states at once, each on a thread. */
static int in_states(lua_State *L) {
    enum { MOST = 8 };
    pthread_t threads[MOST];
    lua_Integer count = luaL_checkinteger(L, 2), started = 0, failed = 0;
    void *script = (void *)luaL_checkstring(L, 1), *failure;
    while (started < count && started < MOST &&
           pthread_create(&threads[started], NULL, run_state, script) == 0)
        started++;
    for (lua_Integer i = 0; i < started; i++)
        failed += pthread_join(threads[i], &failure) != 0 || failure != NULL;
    lua_pushboolean(L, started == count && failed == 0);
    return 1;
}

/* Returns NULL if the script succeeded. */
static void *run_state(void *script) {
    static const luaL_Reg functions[] = {{"starved", starved},       {"in_child", in_child},
                                         {"heap_bytes", heap_bytes}, {"in_states", in_states},
                                         {"add_kernel", add_kernel}, {NULL, NULL}};
    long left = -1;
    lua_State *L = luaL_newstate();
    lua_setallocf(L, allocate, &left);
    luaL_openlibs(L);
    luaL_newlib(L, functions);
    add_parlab_functions(L);
    lua_setglobal(L, "host");
    bool failed = luaL_dostring(L, script);
    if (failed)
        (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_close(L);
    return failed ? script : NULL;
}

int main(int argc, char **argv) {
    long states = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    for (long state = 0; state < states; state++)
        if (run_state(argv[1]) != NULL)
            return 1;
    return states == 0;
}
