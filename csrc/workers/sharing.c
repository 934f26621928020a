/* Without barriers, workers may be any number of loops apart. One counter still serves all the
 * self-scheduled loops of a call: it runs through their iterations end to end, and each worker
 * knows where its present loop starts, because it leaves a loop only when that is all claimed. */
#include "workers/sharing.h"

#include "workers/seeds.h"

static const char MISMATCH[] = "every worker must go through the same shared loops, in the same "
                               "order and with the same n and options";

int pl_sharing_workers(pl_args args) {
    const pl_region *region = pl_enclosing_region(args.L);
    if (region != NULL && !region->is_spmd)
        pl_raise(args, "only the workers of pl.parallel.spmd can share a loop; "
                       "pl.parallel.loop starts workers of its own");
    return region != NULL ? region->group.p : 1;
}

/* A hash of all that decides who runs what. */
static uint64_t add_to_history(uint64_t history, const pl_deal *deal) {
    const pl_loop *loop = &deal->loop;
    const int64_t facts[] = {loop->scheme, loop->count, loop->chunk};
    for (size_t i = 0; i < PL_COUNT(facts); i++)
        history = pl_random_bits(history, (uint64_t)facts[i]);
    for (int64_t i = 0; loop->scheme == PL_WEIGHTED && i < deal->chunks; i++)
        history = pl_random_bits(history, (uint64_t)deal->starts[i]);
    return history;
}

static bool claim(pl_args args, pl_state *state, const pl_loop *loop, pl_range *range) {
    _Atomic uint64_t *claimed = &state->region->claimed;
    for (uint64_t seen = *claimed;;) {
        int64_t first = (int64_t)(seen - state->sharing.passed);
        if (first < 0)
            pl_raise(args, "%s", MISMATCH);
        if (first >= loop->count)
            return false;
        *range = pl_loop_claim(loop, first);
        uint64_t end = state->sharing.passed + (uint64_t)range->end;
        if (atomic_compare_exchange_weak(claimed, &seen, end))
            return true;
    }
}

/* The first failure goes to the two slots at the top. */
static void run_range(lua_State *L, int body, pl_range range) {
    lua_pushvalue(L, body);
    lua_pushinteger(L, range.first + 1);
    lua_pushinteger(L, range.end);
    lua_call(L, 2, 2);
    if (lua_isnil(L, -2) && !lua_isnil(L, -1) && lua_isnil(L, -3)) {
        lua_copy(L, -1, -4);
        lua_pushinteger(L, range.first + 1);
        lua_replace(L, -4);
    }
    lua_pop(L, 2);
}

static void run_own_ranges(pl_args args, pl_state *state, const pl_deal *deal, int body) {
    const pl_region *region = state->region;
    bool claims = pl_is_self_scheduled(deal->loop.scheme);
    /* The workers themselves have the branches from 0 up, so the loops have those below. */
    uint64_t stream = pl_random_bits(region->stream, (uint64_t)-state->sharing.loops);
    int64_t cursor = 0;
    for (pl_range range; claims ? claim(args, state, &deal->loop, &range)
                                : pl_deal_next(deal, state->member.index, &cursor, &range);) {
        for (int64_t first = range.first, end; first < range.end; first = end) {
            if (region->group.cancelled) /* a C function meets no hook */
                pl_raise(args, "cancelled");
            end = region->is_seeded ? first + 1 : range.end;
            if (region->is_seeded)
                pl_seed_task(args.L, stream, first);
            run_range(args.L, body, (pl_range){first, end});
        }
    }
    if (claims)
        state->sharing.passed += (uint64_t)deal->loop.count;
    if (region->is_seeded) /* what follows must not depend on the last iteration that it got */
        pl_seed_task(args.L, stream, -1 - state->member.index);
}

void pl_share_loop(pl_args args, const pl_deal *deal, int body) {
    lua_State *L = args.L;
    lua_pushnil(L);
    lua_pushnil(L);
    if (pl_enclosing_region(L) == NULL) {
        int64_t cursor = 0;
        for (pl_range range; pl_deal_next(deal, 0, &cursor, &range);)
            run_range(L, body, range);
        return;
    }
    pl_state *state = pl_state_of(L);
    if (state->sharing.is_within)
        pl_raise(args, "a shared loop cannot lie in another, or follow one that raised an error");
    state->sharing.is_within = true;
    state->sharing.loops++;
    state->sharing.history = add_to_history(state->sharing.history, deal);
    run_own_ranges(args, state, deal, body);
    state->sharing.is_within = false;
}

void pl_check_shared_loops(const pl_region *region) {
    for (int i = 0; i < region->group.p; i++) {
        if (region->states[i]->sharing.is_within)
            pl_raise(region->args, "worker %d left a shared loop by an error that it caught",
                     i + 1);
        if (region->states[i]->sharing.history != region->states[0]->sharing.history)
            pl_raise(region->args, "%s", MISMATCH);
    }
}
