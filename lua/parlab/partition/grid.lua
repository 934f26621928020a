-- pl.partition.grid and best_grid. The dealing and the counting are in csrc/partition/grid.c.
local core = require "parlab.core"
local object = require "parlab.base.object"
local partition_kind = require "parlab.partition.kind"
local picture = require "parlab.partition.picture"
local schema = require("parlab.base.options").schema
local text = require "parlab.base.text"
local view = require "parlab.view"

local check = core.check

local WHOLE = { annotation = "integer" } -- C checks it against its own bounds

local SHAPE = {
  { "rows", WHOLE, "of cells" },
  { "cols", WHOLE, "of cells" },
  { "p", WHOLE, "default: the usable processors" },
}

local SCHEMES = { "rows", "rows_cyclic", "columns", "tiles", "block_cyclic" }

local OPTIONS = schema("parlab.GridOptions", SHAPE, {
  { "scheme", SCHEMES, "default: tiles" },
  {
    "chunk",
    { annotation = "integer|integer[]" },
    "a cyclic block's side, or {rows, cols}; default: 1",
  },
  {
    "owners",
    { annotation = "integer[][]|parlab.Array|fun(row: integer, col: integer): integer" },
    "in place of @scheme",
  },
})

local STENCIL = schema("parlab.StencilOptions", {
  { "stencil", { "box", "cross" }, "default: box" },
  { "radius", WHOLE, "default: 1" },
  { "boundary", { "clamp", "wrap" }, "default: clamp" },
  { "bytes", { annotation = "number" }, "of a cell; default: 4" },
  { "flops", { annotation = "number" }, "for each cell; default: the stencil's cells" },
})

local BEST_OPTIONS = schema("parlab.BestGridOptions", SHAPE, STENCIL.list)

---What one step of a stencil moves between the workers, in cells.
---@class parlab.Traffic
---@field reads integer
---@field writes integer
---@field cold_reads integer of the first step, which also loads each worker's own cells
---@field bytes number of the reads and the writes
---@field intensity number flops for each of those bytes

---A grid's cells and the workers that have them.
---@class parlab.Grid
---@field rows integer
---@field cols integer
---@field p integer
---@field scheme string "owners" for a map
---@field layout? integer[] how many workers lie down the grid and across it
---@field handle userdata
---@field private settings table what the handle is made from
local Grid = {}

---@param self parlab.Grid
---@return parlab.Picture
local function picture_of(self)
  local settings = (self --[[@as table]]).settings
  local rows, cols, p = settings.rows, settings.cols, settings.down * settings.across
  local size = ("%d x %d on %s"):format(rows, cols, text.plural(p, "worker"))
  local title = "owners: " .. size
  if not settings.owners then
    title = ("%s: %s (%d x %d)"):format(settings.scheme, size, settings.down, settings.across)
  end
  return {
    title = title,
    rows = math.tointeger(rows),
    cols = math.tointeger(cols),
    p = p,
    owner = function(row, col)
      return self:owner(row, col)
    end,
  }
end

local kind = partition_kind("grid", Grid, core.grid.new, function(self)
  return picture.text(picture_of(self))
end)

---The worker that has a cell.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:owner(5, 1)) --> 3
---```
---@param row integer
---@param col integer
---@return integer worker
function Grid:owner(row, col)
  return core.grid.owner(kind.self("grid:owner", self).handle, row, col)
end

---How many cells a worker has.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:count(3)) --> 16
---```
---@param worker integer
---@return integer cells
function Grid:count(worker)
  return core.grid.count(kind.self("grid:count", self).handle, worker)
end

local traffic_kind = object.kind("traffic", {
  show = function(self)
    return ("%s reads (%s cold), %s writes, %s bytes; %s flops a byte"):format(
      text.count(self.reads),
      text.count(self.cold_reads),
      text.count(self.writes),
      text.count(self.bytes),
      text.number(self.intensity, 4)
    )
  end,
})

---What one step of a stencil moves between the workers.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:traffic { boundary = "wrap", bytes = 4, flops = 9 })
---```
---@param options? parlab.StencilOptions
---@return parlab.Traffic
function Grid:traffic(options)
  local fn = "grid:traffic"
  local handle = kind.self(fn, self).handle
  return traffic_kind.new(core.grid.traffic(handle, fn, STENCIL:check(fn, options)))
end

---One worker's part of what a step of a stencil moves.
---@class parlab.WorkerTraffic: parlab.Traffic
---@field worker integer
---@field cells integer that it has
---@field share number of the bytes of all the workers

---@param intensity number
---@return string
local function show_intensity(intensity)
  return text.number(intensity, 4)
end

local worker_traffic_kind = object.kind("worker_traffic", {
  show = view.printer(function(rows)
    return view.tabulate(rows, {
      { "worker", "worker", text.count, key = true },
      { "cells", "cells", text.count },
      { "reads", "reads", text.count },
      { "writes", "writes", text.count },
      { "bytes", "bytes", text.count },
      { "share", "share", text.percent },
      { "flops a byte", "intensity", show_intensity },
    })
  end),
})

---The traffic of each worker. The one with the most holds the others up.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "rows" }
---local workers = grid:worker_traffic { boundary = "clamp" }
---print(workers[1].reads, workers[2].reads)
---print(workers)
---```
---@param options? parlab.StencilOptions
---@return parlab.WorkerTraffic[]
function Grid:worker_traffic(options)
  local fn = "grid:worker_traffic"
  local handle = kind.self(fn, self).handle
  return worker_traffic_kind.new(core.grid.worker_traffic(handle, fn, STENCIL:check(fn, options)))
end

---Writes the owners as an SVG file.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---assert(grid:report("grid.svg"))
---```
---@param path string
---@return true? written
---@return string? message
function Grid:report(path)
  return picture.write("grid:report", picture_of(kind.self("grid:report", self)), path)
end

---@param fn string
---@param settings table
---@return parlab.Array
local function owner_map(fn, settings)
  local owners = settings.owners
  if type(owners) == "table" then
    return core.arrays.array_for(owners, fn, "owners")
  elseif getmetatable(owners) == "parlab.array" then
    return owners:copy()
  elseif type(owners) ~= "function" then
    check.expected(fn, "owners", owners, "rows of workers, an array or a function")
  end
  local rows = check.number(fn, "rows", settings.rows, "count")
  local cols = check.number(fn, "cols", settings.cols, "count")
  local map = core.arrays.zeros_for({ rows, cols }, fn)
  for row = 1, rows do
    for col = 1, cols do
      local owner = owners(row, col)
      if not math.type(owner) then
        check.expected(fn, ("owners(%d, %d)"):format(row, col), owner, "a worker")
      end
      map:set(row, col, owner)
    end
  end
  return map
end

local grid = {}

---@param fn string
---@param given parlab.GridOptions
---@return parlab.Grid
function grid.new(fn, given)
  local settings = OPTIONS:check(fn, given)
  if settings.owners == nil then
    settings.p = settings.p or core.machine.describe().processors
    settings.scheme = settings.scheme or "tiles"
  elseif settings.scheme then
    check.fail(fn, "give either scheme or owners")
  else
    settings.owners = owner_map(fn, settings)
    local shape = settings.owners.shape
    if type(shape) == "number" then
      shape = { 1, shape }
    end
    settings.rows = settings.rows or shape[1]
    settings.cols = settings.cols or shape[2]
  end
  local sides = settings.chunk or 1 ---@type any
  if type(sides) ~= "table" then
    sides = { sides, sides }
  end
  settings.block_rows = check.number(fn, "chunk", sides[1], "count")
  settings.block_cols = check.number(fn, "chunk", sides[2], "count")
  local handle, down, across = core.grid.new(fn, settings)
  settings.down, settings.across = down, across
  local scheme = settings.scheme or "owners"
  if settings.chunk and not scheme:find("cyclic") then
    check.fail(fn, "chunk goes with the schemes rows_cyclic and block_cyclic")
  end
  return kind.new {
    rows = math.tointeger(settings.rows),
    cols = math.tointeger(settings.cols),
    p = down * across,
    scheme = scheme,
    layout = settings.scheme and { down, across },
    handle = handle,
    settings = settings,
  }
end

-- A scheme is out if its largest share is this much above the best: idle workers move no data.
local UNEVEN = 1.25

---@param fn string
---@param given parlab.BestGridOptions
---@return parlab.Grid
function grid.best(fn, given)
  given = BEST_OPTIONS:check(fn, given)
  local candidates, smallest_share = {}, math.huge
  for i, scheme in ipairs { "rows", "columns", "tiles", "rows_cyclic", "block_cyclic" } do
    candidates[i] =
      grid.new(fn, { rows = given.rows, cols = given.cols, p = given.p, scheme = scheme })
    smallest_share = math.min(smallest_share, candidates[i]:count(1))
  end
  local best, fewest = candidates[1], math.huge
  for _, candidate in ipairs(candidates) do
    local bytes = core.grid.traffic(candidate.handle, fn, given).bytes
    if candidate:count(1) <= UNEVEN * smallest_share and bytes < fewest then
      best, fewest = candidate, bytes
    end
  end
  return best
end

return grid
