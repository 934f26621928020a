#include "workers/shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio_ext.h>
#include <unistd.h>

#include "workers/region.h"

typedef struct {
    luaL_Stream stream;
    pl_child child;
    char buffer[BUFSIZ];
} piped_command;

/* The watchdog may take a moment to notice, in which the worker would start the next command. */
static void raise_if_cancelled(lua_State *L) {
    const pl_region *region = pl_state_of(L)->region;
    if (region != NULL && (region->group.cancelled || pl_was_stopped_by_user(region)))
        luaL_error(L, "cancelled");
}

static int push_ending(lua_State *L, pl_child *child) {
    int status = pl_await_child(&pl_state_of(L)->children, child);
    if (status != -1)
        errno = 0;
    return luaL_execresult(L, status);
}

int pl_execute_in_worker(lua_State *L) {
    if (lua_isnoneornil(L, 1)) {
        lua_pushboolean(L, access("/bin/sh", X_OK) == 0);
        return 1;
    }
    const char *command = luaL_checkstring(L, 1);
    raise_if_cancelled(L);
    pl_child child;
    errno = pl_start_child(&pl_state_of(L)->children, &child, command, -1, 0);
    if (errno != 0)
        return luaL_execresult(L, -1);
    int results = push_ending(L, &child);
    raise_if_cancelled(L);
    return results;
}

static int close_pipe(lua_State *L) {
    piped_command *self = lua_touserdata(L, 1);
    (void)fclose(self->stream.f);
    return push_ending(L, &self->child);
}

/* Returns 0 or an errno value. */
static int start(piped_command *self, pl_child **children, const char *command, const char *mode) {
    int ends[2], theirs = mode[0] == 'r' ? STDOUT_FILENO : STDIN_FILENO, ours = 1 - theirs;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    self->stream.f = fdopen(ends[ours], mode);
    int failure = errno;
    if (self->stream.f == NULL)
        close(ends[ours]);
    else if ((failure = pl_start_child(children, &self->child, command, ends[theirs], theirs)) != 0)
        (void)fclose(self->stream.f);
    close(ends[theirs]);
    return failure;
}

int pl_popen_in_worker(lua_State *L) {
    const char *command = luaL_checkstring(L, 1), *mode = luaL_optstring(L, 2, "r");
    luaL_argcheck(L, (mode[0] == 'r' || mode[0] == 'w') && mode[1] == '\0', 2, "invalid mode");
    raise_if_cancelled(L);
    piped_command *self = lua_newuserdatauv(L, sizeof *self, 0);
    self->stream.closef = NULL;
    luaL_setmetatable(L, LUA_FILEHANDLE);
    (void)fflush(NULL); /* as Lua's own does */
    errno = start(self, &pl_state_of(L)->children, command, mode);
    if (errno != 0)
        return luaL_fileresult(L, false, command);
    self->stream.closef = close_pipe;
    /* Or else that flush, in another worker, would wait for as long as this one reads. With a
     * buffer from the start, reading never moves the pointers that a flush looks at. */
    if (mode[0] == 'r' && setvbuf(self->stream.f, self->buffer, _IOFBF, sizeof self->buffer) == 0)
        __fsetlocking(self->stream.f, FSETLOCKING_BYCALLER);
    return 1;
}
