/* The layout of a parcel, for one build of parlab on one kind of machine. It is never stored.
 *
 *     the values | the objects' records | each record's offset | pl_trailer
 *
 * Objects count from 1, and a record is a pl_record and then:
 *
 *     string       its bytes
 *     named        its path (see paths.h)
 *     C function   its address or nil, and its path
 *     array        a parlab_array and its elements
 *     table        its metatable, `size` values, and `count` pairs
 *     function     `count` upvalues, which are objects, and its bytecode
 *     upvalue      its value
 *     original     the number that it has in the job (see parcel.h)
 *
 * These occur only in a job:
 *
 *     environment  nothing: it is an _ENV, of which a worker fetches what it reads
 *     pattern      of LPeg's, in a module: its user value and its bytes
 *     operator     of LPeg's, likewise: its lua_CFunction
 *     foreign      what a module holds and cannot be copied: its user value or a function's
 *                  address, the words for it, and its bytes
 *     reload       a module to load again for that (see reload.h), and the reload before this one
 */
#ifndef PL_BIND_PARCEL_FORMAT_H
#define PL_BIND_PARCEL_FORMAT_H

#include <stdint.h>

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

typedef enum {
    PL_STRING,
    PL_NAMED,
    PL_C_FUNCTION,
    PL_ARRAY,
    PL_TABLE,
    PL_FUNCTION,
    PL_UPVALUE,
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

#endif
