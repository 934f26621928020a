-- Which tile size suits Cholesky? Small tiles multiply slowly, and large ones leave workers idle.
-- parlab run cholesky_tiles.lua [N [PLOT.svg]]
local pl = require "parlab"

local folder = arg[0]:gsub("_tiles%.lua$", "/")
local n, tiles = math.tointeger(arg[1]) or 2048, { 64, 128, 256, 512 }
local original, new_graph = dofile(folder .. "matrix.lua")(n), dofile(folder .. "graph.lua")
local a = original:copy()

local study = assert(pl.measure {
  prepare = function(_, _, params) return new_graph(a:assign(original), params.tile) end,
  fn = function(p, _, graph) assert(graph:run { p = p }) end,
  params = { tile = tiles },
  p = 2,
  runs = 3,
})

local rates = {}
for i, tile in ipairs(tiles) do
  rates[i] = n ^ 3 / 3 / study:select({ tile = tile }):rows()[1].time / 1e9
end
local plot = pl.plot { x = tiles, y = rates, x_label = "tile", y_label = "Gflop/s", x_log = true }
print(plot)
print("The fastest tile is " .. study:best().params.tile)
if arg[2] then
  assert(plot:save(arg[2]))
end
