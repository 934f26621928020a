#include "workers/parcel/owners.h"

#include <string.h>

#include "workers/parcel/read.h"

/* An owner is an item's position from 1, or one of these. It only ever moves down this list. */
enum { NOBODY = 0, SEVERAL_ITEMS = -1, CAPTURED = -2, MOST_MOVES = 3 };

typedef struct {
    const pl_supplement *latest; /* that it has taken into account */
    int64_t waiting;
    int64_t *stack;
    int64_t of[];
} owners;

static char owners_key; /* its address is a key in `made` */

static void claim(const pl_unpacker *job, owners *self, pl_value value, int64_t owner) {
    if (value.tag != PL_IS_OBJECT || value.integer > job->trailer.objects)
        return;
    int64_t before = self->of[value.integer];
    if (before != NOBODY && owner != CAPTURED && owner != before)
        owner = SEVERAL_ITEMS;
    if (before == owner || before == CAPTURED)
        return;
    self->of[value.integer] = owner;
    self->stack[self->waiting++] = value.integer;
}

/* Only a table's entries pass an item's claim on: a class and an upvalue are captured. */
static void claim_parts(const pl_unpacker *job, owners *self, int64_t number, int64_t owner) {
    pl_cursor at;
    pl_record record = pl_read_record(job, number, &at);
    if (record.path != 0)
        claim(job, self, (pl_value){PL_IS_OBJECT, .integer = number}, CAPTURED);
    for (int64_t i = 0; i < pl_values_of(record); i++) {
        bool is_entry = record.kind == PL_TABLE && i > 0;
        claim(job, self, pl_read_value(job, &at), is_entry ? owner : CAPTURED);
    }
}

static owners *make_owners(const pl_unpacker *job) {
    size_t count = (size_t)job->trailer.objects + 1, bytes = count * sizeof(int64_t);
    owners *self =
        pl_push_room(job->args, (double)(sizeof *self + (1 + MOST_MOVES) * bytes), "the items");
    lua_rawsetp(job->args.L, job->made, &owners_key);
    *self = (owners){.stack = self->of + count};
    memset(self->of, 0, bytes);
    pl_cursor at = pl_cursor_at(job, job->packed, 0);
    for (int64_t i = 0; i < job->trailer.values; i++)
        claim(job, self, pl_read_value(job, &at), i < job->whole->first_item ? CAPTURED : i + 1);
    return self;
}

static int64_t owner_of(const pl_unpacker *job, int64_t number) {
    if (number > job->trailer.objects || job->whole->first_item >= job->trailer.values)
        return CAPTURED;
    lua_rawgetp(job->args.L, job->made, &owners_key);
    owners *self = lua_touserdata(job->args.L, -1);
    lua_pop(job->args.L, 1);
    if (self == NULL)
        self = make_owners(job);
    const pl_supplement *latest = job->whole->latest;
    for (const pl_supplement *each = latest; each != self->latest; each = each->previous) {
        pl_cursor at = pl_cursor_at(job, each->packed, 0);
        claim(job, self, pl_read_value(job, &at), CAPTURED);
        for (int64_t late = each->before + 1; late <= each->trailer.objects; late++)
            claim_parts(job, self, late, CAPTURED);
    }
    self->latest = latest;
    while (self->waiting > 0) {
        int64_t next = self->stack[--self->waiting];
        claim_parts(job, self, next, self->of[next]);
    }
    return self->of[number];
}

bool pl_belongs_to_one_item(const pl_unpacker *job, int64_t number) {
    return owner_of(job, number) > 0;
}

bool pl_belongs_to_items(const pl_unpacker *job, int64_t number) {
    return owner_of(job, number) != CAPTURED;
}
