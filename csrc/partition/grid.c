#include "partition/grid.h"

#include <math.h>
#include <string.h>

const char *const pl_boundary_names[] = {"clamp", "wrap", NULL};
const char *const pl_grid_scheme_names[] = {"rows",  "rows_cyclic",  "columns",
                                            "tiles", "block_cyclic", NULL};

/* How many workers lie down the grid, given how many pieces there are to deal each way. */
static int64_t workers_down(int64_t rows, int64_t cols, int64_t pieces_down, int64_t pieces_across,
                            int64_t p) {
    int64_t best = p, most_busy = 0;
    double shortest = INFINITY;
    for (int64_t factor = 1; factor <= p / factor; factor++) {
        for (int side = 0; side < 2 && p % factor == 0; side++) {
            int64_t down = side == 0 ? p / factor : factor;
            int64_t busy_down = pl_min(down, pieces_down),
                    busy_across = pl_min(p / down, pieces_across);
            double cuts =
                (double)(busy_down - 1) * (double)cols + (double)(busy_across - 1) * (double)rows;
            if (busy_down * busy_across > most_busy ||
                (busy_down * busy_across == most_busy && cuts < shortest)) {
                best = down;
                most_busy = busy_down * busy_across;
                shortest = cuts;
            }
        }
    }
    return best;
}

pl_grid pl_split_grid(pl_grid_scheme scheme, int64_t rows, int64_t cols, int64_t p,
                      int64_t block_rows, int64_t block_cols) {
    bool cyclic = scheme == PL_ROWS_CYCLIC || scheme == PL_TILES_CYCLIC;
    int64_t down = scheme == PL_COLUMNS ? 1 : p;
    if (scheme == PL_TILES)
        down = workers_down(rows, cols, rows, cols, p);
    else if (scheme == PL_TILES_CYCLIC)
        down = workers_down(rows, cols, pl_ceil_div(rows, block_rows),
                            pl_ceil_div(cols, block_cols), p);
    pl_scheme each_way = cyclic ? PL_BLOCK_CYCLIC : PL_BLOCK;
    return (pl_grid){
        {each_way, rows, down, block_rows}, {each_way, cols, p / down, block_cols}, NULL};
}

int64_t pl_grid_owner(const pl_grid *grid, int64_t row, int64_t col) {
    if (grid->map != NULL)
        return grid->map[row * grid->across.count + col];
    return pl_loop_owner(&grid->down, row) * grid->across.p + pl_loop_owner(&grid->across, col);
}

int64_t pl_grid_cells(const pl_grid *grid, int64_t worker) {
    if (grid->map == NULL)
        return pl_loop_iterations(&grid->down, worker / grid->across.p) *
               pl_loop_iterations(&grid->across, worker % grid->across.p);
    int64_t count = 0;
    for (int64_t cell = 0; cell < grid->down.count * grid->across.count; cell++)
        count += grid->map[cell] == worker;
    return count;
}

/* The positions within the radius of `at`, each once. Under wrapping they may lie outside the grid,
 * and stand for those inside. */
static pl_range window(int64_t at, int64_t count, pl_stencil stencil) {
    int64_t radius = pl_min(stencil.radius, count);
    if (stencil.boundary == PL_CLAMP)
        return (pl_range){pl_max(0, at - radius), pl_min(count, at + radius + 1)};
    return 2 * radius >= count ? (pl_range){0, count} : (pl_range){at - radius, at + radius + 1};
}

static int64_t inside(int64_t at, int64_t count) {
    return at < 0 ? at + count : at >= count ? at - count : at;
}

/* Along one axis: the foreign owners within reach of each position, added up, and the positions
 * that have none. A window slides along, and `within` counts each owner's positions in it. */
typedef struct {
    double foreign, sheltered;
} exposure;

/* The same for each owner: the positions within reach of its own, those included, and its own that
 * no other reaches. */
typedef struct {
    int64_t *reached, *sheltered;
} exposures;

/* An owner reaches the positions from where it enters the window to where it leaves. */
static exposure expose(const pl_loop *loop, pl_stencil stencil, int64_t *within,
                       const exposures *each) {
    memset(within, 0, (size_t)loop->p * sizeof *within);
    exposure total = {0, 0};
    int64_t owners = 0, first = window(0, loop->count, stencil).first, end = first;
    for (int64_t at = 0; at < loop->count; at++) {
        pl_range wanted = window(at, loop->count, stencil);
        while (end < wanted.end) {
            int64_t owner = pl_loop_owner(loop, inside(end++, loop->count));
            bool enters = within[owner]++ == 0;
            owners += enters;
            if (enters && each != NULL)
                each->reached[owner] += loop->count - at;
        }
        while (first < wanted.first) {
            int64_t owner = pl_loop_owner(loop, inside(first++, loop->count));
            bool leaves = --within[owner] == 0;
            owners -= leaves;
            if (leaves && each != NULL)
                each->reached[owner] -= loop->count - at;
        }
        total.foreign += (double)(owners - 1);
        total.sheltered += owners == 1;
        if (owners == 1 && each != NULL)
            each->sheltered[pl_loop_owner(loop, at)]++;
    }
    return total;
}

/* A stencil is symmetric, so a cell is needed by the owners of the cells that it needs. `seen_at`
 * holds, for each owner, the last cell for which it was counted. */
static int64_t count_needers(const pl_grid *grid, pl_stencil stencil, int64_t cell,
                             int64_t *seen_at, pl_worker_traffic *workers) {
    int64_t rows = grid->down.count, cols = grid->across.count, row = cell / cols,
            col = cell % cols;
    pl_range down = window(row, rows, stencil), across = window(col, cols, stencil);
    int64_t needers = 0;
    seen_at[grid->map[cell]] = cell;
    for (int64_t i = down.first; i < down.end; i++) {
        pl_range line = stencil.cross && i != row ? (pl_range){col, col + 1} : across;
        for (int64_t j = line.first; j < line.end; j++) {
            int32_t owner = grid->map[inside(i, rows) * cols + inside(j, cols)];
            needers += seen_at[owner] != cell;
            if (workers != NULL)
                workers[owner].traffic.reads += seen_at[owner] != cell;
            seen_at[owner] = cell;
        }
    }
    return needers;
}

/* It also adds to `workers`, unless that is NULL. */
static pl_traffic map_traffic(const pl_grid *grid, pl_stencil stencil, int64_t *seen_at,
                              pl_worker_traffic *workers) {
    memset(seen_at, 0xFF, (size_t)grid->down.p * sizeof *seen_at);
    pl_traffic traffic = {0, 0};
    for (int64_t cell = 0; cell < grid->down.count * grid->across.count; cell++) {
        int64_t needers = count_needers(grid, stencil, cell, seen_at, workers);
        traffic.reads += (double)needers;
        traffic.writes += needers > 0;
        if (workers != NULL) {
            workers[grid->map[cell]].cells++;
            workers[grid->map[cell]].traffic.writes += needers > 0;
        }
    }
    return traffic;
}

double pl_traffic_steps(const pl_grid *grid, pl_stencil stencil) {
    double rows = (double)grid->down.count, cols = (double)grid->across.count;
    double side = 2 * (double)stencil.radius + 1, height = fmin(side, rows),
           width = fmin(side, cols);
    return grid->map == NULL ? rows + cols
                             : rows * cols * (stencil.cross ? height + width : height * width);
}

/* A cell with a foreign owners down and b across is needed by a + b others under a cross, and by
 * (a + 1)(b + 1) - 1 under a box. */
pl_traffic pl_grid_traffic(const pl_grid *grid, pl_stencil stencil, int64_t *room) {
    if (grid->map != NULL)
        return map_traffic(grid, stencil, room, NULL);
    exposure down = expose(&grid->down, stencil, room, NULL),
             across = expose(&grid->across, stencil, room, NULL);
    double rows = (double)grid->down.count, cols = (double)grid->across.count;
    double corners = stencil.cross ? 0 : down.foreign * across.foreign;
    return (pl_traffic){down.foreign * cols + across.foreign * rows + corners,
                        (rows - down.sheltered) * cols +
                            down.sheltered * (cols - across.sheltered)};
}

int64_t pl_worker_traffic_room(const pl_grid *grid) {
    return 3 * (grid->down.p + grid->across.p);
}

/* It takes three entries of the room for each owner. */
static exposures expose_each(const pl_loop *loop, pl_stencil stencil, int64_t *room) {
    memset(room, 0, 2 * (size_t)loop->p * sizeof *room);
    exposures each = {room, room + loop->p};
    expose(loop, stencil, room + 2 * loop->p, &each);
    return each;
}

/* A worker's cells are its rows times its columns, and so are those that it reaches under a box,
 * and those that nobody else needs. */
void pl_traffic_of_workers(const pl_grid *grid, pl_stencil stencil, int64_t *room,
                           pl_worker_traffic *workers) {
    if (grid->map != NULL) {
        memset(workers, 0, (size_t)grid->down.p * sizeof *workers);
        map_traffic(grid, stencil, room, workers);
        return;
    }
    exposures down = expose_each(&grid->down, stencil, room),
              across = expose_each(&grid->across, stencil, room + 3 * grid->down.p);
    for (int64_t worker = 0; worker < grid->down.p * grid->across.p; worker++) {
        int64_t i = worker / grid->across.p, j = worker % grid->across.p;
        int64_t rows = pl_loop_iterations(&grid->down, i),
                cols = pl_loop_iterations(&grid->across, j);
        int64_t halo_rows = down.reached[i] - rows, halo_cols = across.reached[j] - cols;
        int64_t corners = stencil.cross ? 0 : halo_rows * halo_cols;
        int64_t reads = halo_rows * cols + halo_cols * rows + corners;
        int64_t writes = rows * cols - down.sheltered[i] * across.sheltered[j];
        workers[worker] =
            (pl_worker_traffic){(double)(rows * cols), {(double)reads, (double)writes}};
    }
}
