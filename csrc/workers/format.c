#include "workers/format.h"

#include <string.h>

bool pl_to_plain_value(lua_State *L, int index, pl_value *value) {
    size_t length;
    switch (lua_type(L, index)) {
    case LUA_TNIL:
        *value = (pl_value){.tag = PL_IS_NIL};
        return true;
    case LUA_TBOOLEAN:
        *value = (pl_value){PL_IS_FLAG, .integer = lua_toboolean(L, index)};
        return true;
    case LUA_TNUMBER:
        *value = lua_isinteger(L, index)
                     ? (pl_value){PL_IS_INTEGER, .integer = lua_tointeger(L, index)}
                     : (pl_value){PL_IS_FLOAT, .real = lua_tonumber(L, index)};
        return true;
    case LUA_TSTRING:
        lua_tolstring(L, index, &length);
        if (length > sizeof value->text)
            return false;
        *value = (pl_value){.tag = (uint8_t)(PL_IS_SHORT_STRING + length)};
        memcpy(value->text, lua_tostring(L, index), length);
        return true;
    default:
        return false;
    }
}

void pl_require_sound(const pl_unpacker *self, bool sound) {
    if (!sound)
        pl_raise(self->args, "the message is damaged, or was not made by this parlab");
}

pl_cursor pl_cursor_at(const pl_unpacker *self, pl_packed packed, int64_t offset) {
    pl_require_sound(self, (uint64_t)offset <= packed.size);
    return (pl_cursor){packed.bytes + offset, packed.size - (size_t)offset};
}

const char *pl_read_bytes(const pl_unpacker *self, pl_cursor *at, int64_t size) {
    pl_require_sound(self, (uint64_t)size <= at->left);
    const char *bytes = at->next;
    at->next += size;
    at->left -= (size_t)size;
    return bytes;
}

pl_value pl_read_value(const pl_unpacker *self, pl_cursor *at) {
    pl_value value;
    memcpy(&value, pl_read_bytes(self, at, sizeof value), sizeof value);
    return value;
}

pl_record pl_read_record(const pl_unpacker *self, int64_t number, pl_cursor *at) {
    pl_packed packed = self->packed;
    int64_t last = self->trailer.objects;
    if (number > last && self->whole != NULL) {
        const pl_supplement *supplement = self->whole->latest;
        while (supplement->before >= number)
            supplement = supplement->previous;
        packed = supplement->packed;
        last = supplement->trailer.objects;
    }
    pl_require_sound(self, number >= 1 && number <= last);
    int64_t offset, directory_end = (int64_t)(packed.size - sizeof(pl_trailer));
    *at = pl_cursor_at(self, packed, directory_end - (last - number + 1) * (int64_t)sizeof offset);
    memcpy(&offset, pl_read_bytes(self, at, sizeof offset), sizeof offset);
    *at = pl_cursor_at(self, packed, offset);
    pl_record record;
    memcpy(&record, pl_read_bytes(self, at, sizeof record), sizeof record);
    pl_require_sound(self,
                     (uint64_t)record.size <= packed.size && (uint64_t)record.count <= packed.size);
    return record;
}

int64_t pl_values_of(pl_record record) {
    switch (record.kind) {
    case PL_TABLE:
        return 1 + record.size + 2 * record.count;
    case PL_FUNCTION:
        return record.count;
    case PL_UPVALUE:
    case PL_PATTERN:
    case PL_FOREIGN:
        return 1;
    default:
        return 0;
    }
}

pl_unpacker pl_start_unpacking(pl_args args, pl_packed packed, int shared, int made) {
    pl_unpacker self = {args, packed, .shared = shared, .made = made, .unfilled = made};
    int64_t size = sizeof self.trailer;
    pl_cursor at = pl_cursor_at(&self, packed, (int64_t)packed.size - size);
    memcpy(&self.trailer, pl_read_bytes(&self, &at, size), sizeof self.trailer);
    pl_require_sound(&self, (uint64_t)self.trailer.values <= packed.size &&
                                (uint64_t)self.trailer.objects <= packed.size);
    self.bottom = self.top = self.trailer.objects;
    return self;
}

int64_t pl_number_for(lua_State *L, int table, int index) {
    lua_pushvalue(L, index);
    lua_rawget(L, table);
    int64_t number = lua_tointeger(L, -1);
    lua_pop(L, 1);
    return number;
}

int64_t pl_number_in_job(const pl_unpacker *job, int index) {
    return job != NULL ? pl_number_for(job->args.L, job->made, index) : 0;
}
