-- pl.partition.grid and best_grid. The dealing and the counting are in csrc/partition/grid.c.
local common = require "parlab.partition.common"
local core = require "parlab.core"
local picture = require "parlab.partition.picture"
local text = require "parlab.base.text"

local check = core.check

---@class parlab.GridOptions
---@field rows? integer
---@field cols? integer
---@field p? integer
---@field scheme? "rows"|"rows_cyclic"|"columns"|"tiles"|"block_cyclic" default: tiles
---@field chunk? integer|integer[] a cyclic block's side, or {rows, cols}; default: 1
---@field owners? integer[][]|parlab.Array|fun(row: integer, col: integer): integer

---@class parlab.StencilOptions
---@field stencil? "box"|"cross" default: box
---@field radius? integer default: 1
---@field boundary? "clamp"|"wrap" default: clamp
---@field bytes? number of a cell; default: 4
---@field flops? number for each cell; default: the stencil's cells

---@class parlab.BestGridOptions: parlab.StencilOptions
---@field rows integer
---@field cols integer
---@field p? integer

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

local metatable = { __name = "parlab.grid", __index = common.index(Grid, core.grid.new) }
local STENCIL_OPTIONS = { "stencil", "radius", "boundary", "bytes", "flops" }

---The worker that has a cell.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:owner(5, 1)) --> 3
---```
---@param row integer
---@param col integer
---@return integer worker
function Grid:owner(row, col)
  return core.grid.owner(common.handle("grid:owner", self, metatable), row, col)
end

---How many cells a worker has.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:count(3)) --> 16
---```
---@param worker integer
---@return integer cells
function Grid:count(worker)
  return core.grid.count(common.handle("grid:count", self, metatable), worker)
end

local traffic_metatable = { __name = "parlab.traffic" }

---@param self parlab.Traffic
---@return string
function traffic_metatable.__tostring(self)
  return ("%s reads (%s cold), %s writes, %s bytes; %s flops a byte"):format(
    text.count(self.reads),
    text.count(self.cold_reads),
    text.count(self.writes),
    text.count(self.bytes),
    text.number(self.intensity, 4)
  )
end

---What one step of a stencil moves between the workers.
---```lua
---local grid = pl.partition.grid { rows = 8, cols = 8, p = 4, scheme = "tiles" }
---print(grid:traffic { boundary = "wrap", bytes = 4, flops = 9 })
---```
---@param options? parlab.StencilOptions
---@return parlab.Traffic
function Grid:traffic(options)
  local fn = "grid:traffic"
  local handle = common.handle(fn, self, metatable)
  return setmetatable(
    core.grid.traffic(handle, fn, check.options(fn, options, STENCIL_OPTIONS)),
    traffic_metatable
  )
end

---@param self parlab.Grid
---@return parlab.Picture
local function picture_of(self)
  local settings = (self --[[@as table]]).settings
  local p = settings.down * settings.across
  local layout = settings.owners and "" or (" (%d x %d)"):format(settings.down, settings.across)
  return {
    title = ("%s: %d x %d on %s%s"):format(
      settings.owners and "owners" or settings.scheme or "tiles",
      settings.rows,
      settings.cols,
      text.plural(p, "worker"),
      layout
    ),
    rows = math.tointeger(settings.rows),
    cols = math.tointeger(settings.cols),
    p = p,
    owner = function(row, col)
      return self:owner(row, col)
    end,
  }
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
  common.handle("grid:report", self, metatable)
  return picture.write("grid:report", picture_of(self), path)
end

---@param self parlab.Grid
---@return string
function metatable.__tostring(self)
  return picture.text(picture_of(self))
end

---@param fn string
---@param settings table
---@return parlab.Array
local function owner_map(fn, settings)
  local owners = settings.owners
  if type(owners) == "table" then
    return common.array(fn, "owners", core.arrays.array, owners)
  elseif type(owners) ~= "function" then
    return getmetatable(owners) == "parlab.array" and owners:copy()
      or check.expected(fn, "owners", owners, "rows of workers, an array or a function")
  end
  local rows, cols =
    check.number(fn, "rows", settings.rows, "count"),
    check.number(fn, "cols", settings.cols, "count")
  local map = common.array(fn, "owners", core.arrays.zeros, { rows, cols })
  for row = 1, rows do
    for col = 1, cols do
      local owner = owners(row, col)
      map:set(
        row,
        col,
        math.type(owner) and owner
          or check.expected(fn, ("owners(%d, %d)"):format(row, col), owner, "a worker")
      )
    end
  end
  return map
end

local grid = { metatable = metatable } -- a worker finds it here by name

---@param fn string
---@param options parlab.GridOptions
---@return parlab.Grid
function grid.new(fn, options)
  options = check.options(fn, options, { "rows", "cols", "p", "scheme", "chunk", "owners" })
  local settings, chunk = common.settings(options), options.chunk or 1
  if options.owners ~= nil then
    if options.scheme ~= nil then
      check.fail(fn, "give either scheme or owners")
    end
    settings.p, settings.owners = options.p, owner_map(fn, settings)
    local shape = type(settings.owners.shape) == "table" and settings.owners.shape
      or { 1, #settings.owners }
    settings.rows, settings.cols = settings.rows or shape[1], settings.cols or shape[2]
  end
  local sides = type(chunk) == "table" and chunk or { chunk, chunk }
  settings.block_rows = check.number(fn, "chunk", sides[1], "count")
  settings.block_cols = check.number(fn, "chunk", sides[2], "count")
  local handle, down, across = core.grid.new(fn, settings)
  settings.down, settings.across = down, across
  local scheme = options.owners and "owners" or options.scheme or "tiles"
  if options.chunk and not scheme:find("cyclic") then
    check.fail(fn, "chunk goes with the schemes rows_cyclic and block_cyclic")
  end
  return setmetatable({
    rows = math.tointeger(settings.rows),
    cols = math.tointeger(settings.cols),
    p = down * across,
    scheme = scheme,
    layout = not options.owners and { down, across } or nil,
    handle = handle,
    settings = settings,
  }, metatable)
end

-- A scheme is out if its largest share is this much above the best: idle workers move no data.
local UNEVEN = 1.25

---@param fn string
---@param options parlab.BestGridOptions
---@return parlab.Grid
function grid.best(fn, options)
  options = check.options(fn, options, { "rows", "cols", "p", table.unpack(STENCIL_OPTIONS) })
  local candidates, smallest_share = {}, math.huge
  for i, scheme in ipairs { "rows", "columns", "tiles", "rows_cyclic", "block_cyclic" } do
    candidates[i] =
      grid.new(fn, { rows = options.rows, cols = options.cols, p = options.p, scheme = scheme })
    smallest_share = math.min(smallest_share, candidates[i]:count(1))
  end
  local best, fewest = candidates[1], math.huge
  for _, candidate in ipairs(candidates) do
    local bytes = core.grid.traffic(candidate.handle, fn, options).bytes
    if candidate:count(1) <= UNEVEN * smallest_share and bytes < fewest then
      best, fewest = candidate, bytes
    end
  end
  return best
end

return grid
