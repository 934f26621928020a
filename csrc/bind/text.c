/* Numbers and text whatever the host's locale, and text into files. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "lua/results.h"

static int in_c_locale(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushcfunction(L, pl_note_interrupt);
    lua_insert(L, 1);
    locale_t host_locale = pl_enter_c_locale();
    int outcome = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 1);
    pl_leave_c_locale(host_locale);
    return outcome == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

static int exact(lua_State *L) {
    luaL_checktype(L, 1, LUA_TNUMBER);
    pl_push_description(L, 1);
    return 1;
}

static int to_utf8(lua_State *L) {
    size_t length;
    const char *bytes = luaL_checklstring(L, 1, &length);
    const char *encoding = luaL_checkstring(L, 2);
    lua_Integer unit = luaL_checkinteger(L, 3);
    luaL_argcheck(L, unit == 1 || unit == 2, 3, "must be 1 or 2");
    luaL_Buffer buffer;
    char *decoded = luaL_buffinitsize(L, &buffer, PL_UTF8_GROWTH * length);
    if (!pl_to_utf8(encoding, (size_t)unit, bytes, &length, decoded)) {
        pl_error error;
        pl_fail_system(&error, errno, "cannot decode %s", encoding);
        return pl_push_failure(L, &error);
    }
    luaL_pushresultsize(&buffer, length);
    return 1;
}

static int character_width(lua_State *L) {
    lua_pushinteger(L, pl_character_width((wchar_t)luaL_checkinteger(L, 1)));
    return 1;
}

static int write_file(lua_State *L) {
    size_t length;
    const char *path = luaL_checkstring(L, 1);
    const char *bytes = luaL_checklstring(L, 2, &length);
    pl_error error;
    return pl_push_success(L, pl_replace_file(path, bytes, length, &error), &error);
}

static int check_writable(lua_State *L) {
    pl_error error;
    return pl_push_success(L, pl_check_replaceable(luaL_checkstring(L, 1), &error), &error);
}

static int check_descriptor(lua_State *L) {
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    luaL_argcheck(L, stream->closef != NULL, 1, "the file is closed");
    return fileno(stream->f);
}

static int is_open_for_writing(lua_State *L) {
    int flags = fcntl(check_descriptor(L), F_GETFL);
    lua_pushboolean(L, flags >= 0 && (flags & O_ACCMODE) != O_RDONLY);
    return 1;
}

static int file_identity(lua_State *L) {
    pl_file_identity identity;
    bool known = lua_isstring(L, 1) ? pl_identify_path(lua_tostring(L, 1), &identity)
                                    : pl_identify_descriptor(check_descriptor(L), &identity);
    if (known)
        lua_pushfstring(L, "%I:%I/%s", (lua_Integer)identity.device, (lua_Integer)identity.inode,
                        identity.name);
    else
        lua_pushnil(L);
    return 1;
}

static const char OPEN_FOLDER[] = "parlab.open_folder";

static int close_folder(lua_State *L) {
    DIR **folder = luaL_checkudata(L, 1, OPEN_FOLDER);
    if (*folder != NULL)
        closedir(*folder);
    *folder = NULL;
    return 0;
}

/* list_folder(path): the names of its plain files, and those of its folders. Links to folders are
 * left out, since they may lead in a circle. */
static int list_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    DIR **folder = lua_newuserdatauv(L, sizeof(DIR *), 0);
    *folder = NULL;
    pl_set_closer(L, OPEN_FOLDER, close_folder);
    lua_toclose(L, -1);
    *folder = opendir(path);
    if (*folder == NULL)
        return 0;
    lua_newtable(L);
    lua_newtable(L);
    int files = lua_gettop(L) - 1, folders = files + 1, descriptor = dirfd(*folder);
    for (struct dirent *entry = readdir(*folder); entry != NULL; entry = readdir(*folder)) {
        struct stat status;
        const char *name = entry->d_name;
        if (name[0] == '.' || fstatat(descriptor, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        int list = S_ISDIR(status.st_mode) ? folders : files;
        if (list == files && (fstatat(descriptor, name, &status, 0) || !S_ISREG(status.st_mode)))
            continue;
        lua_pushstring(L, name);
        lua_rawseti(L, list, (lua_Integer)lua_rawlen(L, list) + 1);
    }
    return 2;
}

static const char HELD_SIGNALS[] = "parlab.held_signals";

static int release_write_signals(lua_State *L) {
    pl_release_write_signals(luaL_checkudata(L, 1, HELD_SIGNALS));
    return 0;
}

static int hold_write_signals(lua_State *L) {
    sigset_t *held = lua_newuserdatauv(L, sizeof *held, 0);
    pl_set_closer(L, HELD_SIGNALS, release_write_signals);
    pl_hold_write_signals(held);
    return 1;
}

void pl_open_text(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"in_c_locale", in_c_locale},
        {"exact", exact},
        {"to_utf8", to_utf8},
        {"character_width", character_width},
        {"write_file", write_file},
        {"check_writable", check_writable},
        {"is_open_for_writing", is_open_for_writing},
        {"file_identity", file_identity},
        {"list_folder", list_folder},
        {"hold_write_signals", hold_write_signals},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
