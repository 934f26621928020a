/* Lua values as bytes that another state can read: numbers, strings, tables with their cycles and
 * metatables, Lua functions with their upvalues, and arrays. They are for one build of parlab on
 * one kind of machine, and are never stored. Reading checks each part against the end.
 *
 * A job is what a caller packs for its workers. It has copies of the caller's modules, and grows by
 * supplements when workers ask for more. A reply refers to the job's objects by their numbers, so
 * that they keep their identity. Outside a job a module goes by its name.
 *
 * An export is a job for another process. It too has copies of modules and LPeg's patterns, but
 * shares nothing. Its receiver supplies the environments and the foreign values.
 *
 *     the values | the objects' records | each record's offset | pl_trailer
 *
 * Objects count from 1, and a record is a pl_record and then:
 *
 *     string       its bytes
 *     named        its path (see paths.h)
 *     C function   its address or nil, and its path
 *     array        a parlab_array and its elements
 *     table        its metatable, `size` values up to its length, and `count` pairs
 *     function     `count` upvalues, which are objects, and its bytecode
 *     upvalue      its value
 *     original     the number that it has in the job
 *
 * These occur only within a parallel call, and a pattern also in an export:
 *
 *     joined       a function of the job, whose upvalue `count` this one is
 *     pattern      of LPeg's: its user value and its bytes
 *     operator     of LPeg's: its lua_CFunction
 *
 * And these only in a job or an export:
 *
 *     environment  nothing: it is an _ENV, of which a worker fetches what it reads
 *     foreign      what a module holds and cannot be copied: its user value or a function's
 *                  address, the words for it, and its bytes
 *     reload       a module to load again for that (see reload.h), and the reload before this one
 */
#ifndef PL_WORKERS_FORMAT_H
#define PL_WORKERS_FORMAT_H

#include <stdatomic.h>

#include "lua/args.h"

/* This metamethod of a table is called before that is copied. It makes the fields that are
 * otherwise made on first use, which the copy could not do. */
#define PL_COMPLETE_EVENT "__parlab_complete"

typedef enum {
    PL_IS_NIL,
    PL_IS_FLAG,
    PL_IS_INTEGER,
    PL_IS_FLOAT,
    PL_IS_GLOBALS,
    PL_IS_OBJECT,
    PL_IS_SHARED,                         /* plus its pl_shared_kind */
    PL_IS_SHORT_STRING = PL_IS_SHARED + 4 /* plus its length */
} pl_tag;

typedef struct __attribute__((packed)) {
    uint8_t tag;
    union __attribute__((packed)) {
        int64_t integer;
        double real;
        const void *address;
        char text[8];
    };
} pl_value;

static inline pl_value pl_object(int64_t number) {
    return (pl_value){PL_IS_OBJECT, .integer = number};
}

typedef enum {
    PL_STRING,
    PL_NAMED,
    PL_C_FUNCTION,
    PL_ARRAY,
    PL_TABLE,
    PL_FUNCTION,
    PL_UPVALUE,
    PL_JOINED,
    PL_ORIGINAL,
    PL_ENVIRONMENT,
    PL_PATTERN,
    PL_OPERATOR,
    PL_FOREIGN,
    PL_RELOAD,
} pl_record_kind;

typedef struct {
    int32_t kind;
    int32_t type; /* Lua's, of a foreign value; LUA_TNONE if loading its module gives no equal */
    int64_t size, count;
    int64_t path; /* of a module or class that a job copies: the number of that string; else 0 */
} pl_record;

typedef struct {
    int64_t values, objects;
    int64_t last_reload; /* an object's number, or 0 */
} pl_trailer;

typedef struct {
    const char *bytes;
    size_t size;
} pl_packed;

/* Its objects have the numbers after `before`, and may refer to those of the job so far. */
typedef struct pl_supplement {
    pl_packed packed;
    int64_t before;
    pl_trailer trailer;
    int64_t replaces; /* the number of a table whose new contents its value has, or 0 */
    const struct pl_supplement *previous;
} pl_supplement;

typedef struct {
    pl_packed packed;
    int64_t first_item; /* the values from here on are items, and the others are captured */
    _Atomic(const pl_supplement *) latest;
} pl_packed_job;

typedef struct pl_unpacker {
    pl_args args;
    pl_packed packed;
    pl_trailer trailer;
    int shared, made; /* stack indices; `made` is a table, empty at first, of what was unpacked */
    int unfilled;     /* a table whose keys from `bottom` + 1 to `top` are a stack */
    int64_t bottom, top;
    int64_t compared;           /* how many values have been held against it */
    const pl_packed_job *whole; /* if this is a job */
    bool is_export;

    /* Where the originals are: in a worker's job, or else at every `stride`th key of a list. */
    struct pl_unpacker *job;
    int originals, stride;
} pl_unpacker;

/* Whether the value needs no record. It neither allocates nor raises. */
bool pl_to_plain_value(lua_State *L, int index, pl_value *value);

pl_unpacker pl_start_unpacking(pl_args args, pl_packed packed, int shared, int made);

typedef struct {
    const char *next;
    size_t left;
} pl_cursor;

void pl_require_sound(const pl_unpacker *self, bool sound);

pl_cursor pl_cursor_at(const pl_unpacker *self, pl_packed packed, int64_t offset);

/* Each moves `at` past what it reads. */
const char *pl_read_bytes(const pl_unpacker *self, pl_cursor *at, int64_t size);
pl_value pl_read_value(const pl_unpacker *self, pl_cursor *at);
pl_record pl_read_record(const pl_unpacker *self, int64_t number, pl_cursor *at);

/* How many values follow the record. */
int64_t pl_values_of(pl_record record);

/* The integer that a table has for the value at `index`, or 0. */
int64_t pl_number_for(lua_State *L, int table, int index);

/* The number that a worker's value has in its job, or 0. */
int64_t pl_number_in_job(const pl_unpacker *job, int index);

#endif
