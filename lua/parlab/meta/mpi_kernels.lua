---@meta
-- mpi.kernels. The algorithms are in csrc/mpi/kernels.

---@class parlab.RankOptions
---@field threads? integer in each rank; default: 1
---@field backend? "pthreads"|"openmp"|"serial"

---@class parlab.RankArrayOptions: parlab.RankOptions
---@field out? parlab.DistributedArray to hold the result

---@class parlab.RankScanOptions: parlab.RankArrayOptions
---@field exclusive? boolean leave each element out of its own total
---@field operation? "sum"|"product"|"min"|"max" default: sum

---@class parlab.RankMatmulOptions: parlab.RankArrayOptions
---@field alpha? number the result is alpha a b + beta out; default: 1
---@field beta? number default: 0, and then out is not read

---@class parlab.RankJacobiOptions: parlab.RankArrayOptions
---@field steps? integer default: 1
---@field boundary? "clamp"|"wrap" default: clamp
---@field halo? integer steps between exchanges, up to 24; default: as many as pay
---@field overlap? boolean compute inner cells while the halo travels

---The kernels on distributed arrays. Every rank must make the same call.
---@class parlab.mpi.kernels
local kernels = {}

---The sum of all the elements, on every rank.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.sum(mpi.world():random(1000)))
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankOptions
---@return number
function kernels.sum(a, options) end

---The sum of the products of two arrays' elements, on every rank.
---```lua
---local mpi = require "parlab.mpi"
---local a = mpi.world():random(1000)
---print(math.sqrt(mpi.kernels.dot(a, a)))
---```
---@param a parlab.DistributedArray
---@param b parlab.DistributedArray
---@param options? parlab.RankOptions
---@return number
function kernels.dot(a, b, options) end

---The least element, on every rank.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.min(mpi.world():random(1000)))
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankOptions
---@return number
function kernels.min(a, options) end

---The greatest element, on every rank.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.max(mpi.world():random(1000)))
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankOptions
---@return number
function kernels.max(a, options) end

---The running sums, products, minima or maxima of a vector, or of a matrix that is split by rows.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.scan(mpi.world():random(10)):collect())
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankScanOptions
---@return parlab.DistributedArray
function kernels.scan(a, options) end

---Sorts a vector in place, across the ranks. Each keeps as many elements as it had.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.sort(mpi.world():random(10)):collect())
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankOptions
---@return parlab.DistributedArray a
function kernels.sort(a, options) end

---The product of two float matrices, on the grid of ranks that `a` has.
---```lua
---local mpi = require "parlab.mpi"
---local a = mpi.world():random { 4, 4 }
---print(mpi.kernels.matmul(a, a):collect())
---```
---@param a parlab.DistributedArray
---@param b parlab.DistributedArray
---@param options? parlab.RankMatmulOptions
---@return parlab.DistributedArray
function kernels.matmul(a, b, options) end

---Box blur of a float matrix, with halo exchange on its strips or tiles.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.blur(mpi.world():random { 4, 4 }, { steps = 2 }):collect())
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankJacobiOptions
---@return parlab.DistributedArray
function kernels.blur(a, options) end

---Jacobi steps on a float matrix, with halo exchange on its strips or tiles.
---```lua
---local mpi = require "parlab.mpi"
---local grid, residual = mpi.kernels.jacobi(mpi.world():random { 64, 64 }, { steps = 100 })
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankJacobiOptions
---@return parlab.DistributedArray
---@return number residual the most that one more step would change a cell
function kernels.jacobi(a, options) end

---Conway's Life on a matrix of any type, where all but 0 is alive, with halo exchange.
---```lua
---local mpi = require "parlab.mpi"
---local blinker = pl.array({ { 0, 0, 0 }, { 1, 1, 1 }, { 0, 0, 0 } }, "u8")
---print(mpi.kernels.life(mpi.world():distribute(blinker), { steps = 2 }):collect())
---```
---@param a parlab.DistributedArray
---@param options? parlab.RankJacobiOptions
---@return parlab.DistributedArray
function kernels.life(a, options) end

---All shortest paths in a float matrix, where math.huge is no edge.
---```lua
---local mpi = require "parlab.mpi"
---print(mpi.kernels.floyd_warshall(mpi.world():random { 4, 4 }):collect())
---```
---@param d parlab.DistributedArray
---@param options? parlab.RankArrayOptions
---@return parlab.DistributedArray? distances nil on every rank if there is a negative cycle
---@return string? message
function kernels.floyd_warshall(d, options) end
