/* require "mpi_peer": the ping-pong that a C programmer would write, on ranks 0 and 1. */
#include <lauxlib.h>
#include <mpi.h>

#include "parlab.h"

__attribute__((visibility("default"))) int luaopen_mpi_peer(lua_State *L);

/* pingpong(array of u8, trips) */
static int pingpong(lua_State *L) {
    const parlab_array *ball = luaL_checkudata(L, 1, PARLAB_ARRAY_METATABLE);
    lua_Integer trips = luaL_checkinteger(L, 2);
    int rank, bytes = (int)ball->length;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (lua_Integer trip = 0; trip < trips; trip++) {
        if (rank == 0)
            MPI_Send(ball->data, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(ball->data, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(ball->data, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
    return 0;
}

int luaopen_mpi_peer(lua_State *L) {
    lua_pushcfunction(L, pingpong);
    return 1;
}
