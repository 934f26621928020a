#include "trace/stacks.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "trace/kernel.h"
#include "trace/self.h"

/* Only the thread with the turn comes here, so the table needs no lock. */
static struct {
    const struct link_map *map;
    const void *end; /* tells a library from an unloaded one whose link map it has taken over */
    uint32_t module;
} known[256];

static uint32_t register_module(const struct link_map *map) {
    char path[PL_MODULE_BYTES] = {0};
    const char *name = map->l_name;
    size_t length = strlen(name);
    if (length == 0) {
        PL_KERNEL(SYS_readlink, (long)"/proc/thread-self/exe", (long)path, sizeof path - 1);
        name = path;
    } else if (name[0] != '/' && strchr(name, '/') != NULL && length < sizeof path / 2) {
        long end = PL_KERNEL(SYS_getcwd, (long)path, sizeof path / 2);
        if (end > 0) {
            path[end - 1] = '/';
            memcpy(path + end, name, length + 1);
            name = path;
        }
    }
    pl_lock_board(pl_the_board);
    uint32_t module = pl_module_number(pl_the_board, name);
    pl_unlock_board(pl_the_board);
    return module;
}

static void add_frame(pl_stack *stack, uintptr_t address, uintptr_t function) {
    struct dl_find_object found;
    if (_dl_find_object(pl_pointer((long)address), &found) != 0)
        return;
    if ((void *)known >= found.dlfo_map_start && (void *)known < found.dlfo_map_end)
        return;
    const struct link_map *map = found.dlfo_link_map;
    size_t index = (uintptr_t)map / 16 % 251;
    if (known[index].map != map || known[index].end != found.dlfo_map_end) {
        known[index].module = register_module(map);
        known[index].map = map;
        known[index].end = found.dlfo_map_end;
    }
    /* Code without unwind tables leaves the unwinder with the start of the frame before. */
    if (function > address || function < (uintptr_t)found.dlfo_map_start)
        function = address;
    stack->frames[stack->depth++] = (pl_frame){
        known[index].module, (uint32_t)(address - map->l_addr), (uint32_t)(function - map->l_addr)};
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
    pl_stack *stack = argument;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (address == 0)
        return _URC_END_OF_STACK;
    /* A return address may be on the line after the call. */
    add_frame(stack, interrupted ? address : address - 1, _Unwind_GetRegionStart(context));
    return stack->depth < PL_MOST_FRAMES - 1 ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Hand-written assembly often has wrong unwind tables, which lead to any address at all. */
void pl_capture_stack(pl_stack *stack) {
    sigjmp_buf escape;
    stack->depth = stack->ends_in_region = 0;
    if (sigsetjmp(escape, false) == 0) {
        pl_self.unwinding = &escape;
        _Unwind_Backtrace(visit, stack);
    }
    pl_self.unwinding = NULL;
}

void pl_append_region(pl_stack *stack) {
    uintptr_t body = (uintptr_t)pl_self.intent.region;
    int depth = stack->depth;
    if (body != 0 && depth < PL_MOST_FRAMES)
        add_frame(stack, body, body);
    stack->ends_in_region = stack->depth > depth;
}
