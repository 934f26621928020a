-- Factorises a matrix by a graph of tasks. Does a run on one worker predict a run on two?
-- parlab run cholesky.lua [N [TILE]]
local pl = require "parlab"

local folder = arg[0]:gsub("%.lua$", "/")
local n, tile = math.tointeger(arg[1]) or 4096, math.tointeger(arg[2]) or 256
local original = dofile(folder .. "matrix.lua")(n)
local a = original:copy()
local graph = dofile(folder .. "graph.lua")(a, tile)

local first = assert(graph:run { p = 1 })
a:assign(original)
print(assert(graph:with_costs(first):run { p = 2 }))

-- With its scratch space cleared, a is U, and U'U x must be A x.
for row = 2, n do
  a:view(row, { 1, row - 1 }):fill(0)
end
local matmul, x = pl.kernels.matmul, pl.random(n)
local difference = matmul(a:transpose(), matmul(a, x)) - matmul(original, x)
print(("Relative error: %.0e"):format(pl.kernels.max(difference:abs()) / n))
