/* Moving blocks whose sizes both sides know, as the kernels do. */
#ifndef PL_MPI_EXCHANGE_H
#define PL_MPI_EXCHANGE_H

#include "mpi/block.h"
#include "mpi/group.h"

/* With each block the two sides trade an empty message, so that either can tell waiting for its
 * peer from moving the data. */
enum { PL_REQUESTS_PER_BLOCK = 3 };

/* Set `group` and `requests`, which has room for PL_REQUESTS_PER_BLOCK for each block. */
typedef struct {
    const pl_group *group;
    MPI_Request *requests;
    int64_t blocks;
} pl_exchange;

/* Each starts a transfer, unless the block is empty. `lane`, from 0 to 8, tells apart the blocks
 * that travel between two ranks at once. */
void pl_start_sending(pl_exchange *exchange, pl_block block, int to, int lane);
void pl_start_receiving(pl_exchange *exchange, pl_block block, int from, int lane);

/* Waits for all the transfers. The exchange can then be used again. */
void pl_finish_exchange(pl_exchange *exchange);

/* A row or a column of a grid of ranks. */
typedef struct {
    int first, stride, count;
} pl_line;

/* From the line's member number `root` to the others, down a binomial tree: log2 count rounds. */
void pl_broadcast_along(const pl_group *group, pl_line line, int root, pl_block block);

#endif
