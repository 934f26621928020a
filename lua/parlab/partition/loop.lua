-- pl.partition.loop and best_loop. The dealing is in csrc/partition, where the kernels use it too.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local partition_kind = require "parlab.partition.kind"
local picture = require "parlab.partition.picture"
local text = require "parlab.base.text"

local check = core.check
local CHUNKED = core.loop.takes_chunk

---@alias parlab.LoopScheme "block"|"block_ceil"|"cyclic"|"block_cyclic"
---| "dynamic" | "guided" | "weighted" | "static"

local SCHEME = options.type_of { "scheme", core.loop.schemes, "" }
SCHEME.annotation = "parlab.LoopScheme" -- its choices do not fit on a line

local BEST_OPTIONS = options.schema(nil, {
  { "first", "integer", "the first iteration", default = 1 },
  { "last", "integer", "default: as many iterations as there are costs" },
  { "p", "count", "default: the usable processors" },
  {
    "costs",
    { annotation = "number|number[]|parlab.Array|fun(i: integer): number" },
    "of each iteration; default: 1",
  },
  { "chunk_cost", "non_negative", "for a worker to start a range", default = 0 },
})

local OPTIONS = options.schema("parlab.LoopOptions", BEST_OPTIONS.list, {
  { "scheme", SCHEME, "how the iterations are dealt", default = "block" },
  { "chunk", "count", "default: 1; under static, one block for each worker" },
})

---How long a partitioned loop takes, in the unit of its costs.
---@class parlab.LoopOutcome
---@field work number the iterations' costs together
---@field makespan number the largest load
---@field imbalance number the largest load over the mean, minus 1
---@field speedup number
---@field chunks integer

---A loop's iterations and the workers that run them.
---@class parlab.Loop
---@field first integer
---@field last integer
---@field p integer
---@field scheme parlab.LoopScheme
---@field chunk? integer
---@field handle userdata
---@field private settings table what the handle is made from
local Loop = {}

---@param self parlab.Loop
---@return parlab.Picture
local function picture_of(self)
  local settings = (self --[[@as table]]).settings
  local first, last, scheme = settings.first, settings.last, settings.scheme
  if settings.chunk then
    scheme = ("%s, chunk %d"):format(scheme, settings.chunk)
  end
  return {
    title = ("%s: %d to %d on %s"):format(scheme, first, last, text.plural(settings.p, "worker")),
    rows = 1,
    cols = last >= first and last - first + 1 or 0,
    p = settings.p,
    owner = function(_, col)
      return self:owner(first + (col - 1))
    end,
  }
end

local kind = partition_kind("loop", Loop, core.loop.new, function(self)
  return picture.text(picture_of(self)) .. "\n" .. tostring(self:predict())
end)

---The worker that runs an iteration.
---```lua
---local loop = pl.partition.loop { last = 14, p = 4, scheme = "block" }
---print(loop:owner(5)) --> 2
---```
---@param iteration integer
---@return integer worker
function Loop:owner(iteration)
  return core.loop.owner(kind.self("loop:owner", self).handle, iteration)
end

---How many iterations a worker runs.
---```lua
---local loop = pl.partition.loop { last = 14, p = 4, scheme = "block" }
---print(loop:count(4)) --> 3
---```
---@param worker integer
---@return integer iterations
function Loop:count(worker)
  return core.loop.count(kind.self("loop:count", self).handle, worker)
end

---An iterator over a worker's ranges of iterations, each as its first and its last.
---```lua
---local loop = pl.partition.loop { last = 6, p = 2, scheme = "cyclic" }
---for first, last in loop:ranges(2) do print(first, last) end
---```
---@param worker integer
---@return fun(): integer?, integer?
function Loop:ranges(worker)
  return core.loop.ranges(kind.self("loop:ranges", self).handle, worker)
end

---The cost of a worker's iterations and chunks.
---```lua
---print(pl.partition.loop({ p = 2, costs = { 9, 9, 1, 1 } }):load(1)) --> 18.0
---```
---@param worker integer
---@return number
function Loop:load(worker)
  return core.loop.load(kind.self("loop:load", self).handle, worker)
end

local outcome_kind = object.kind("loop_outcome", {
  show = function(self)
    return text.format(
      "makespan %.6g, speedup %s, imbalance %.1f%%, %s",
      self.makespan,
      text.number(self.speedup),
      100 * self.imbalance,
      text.plural(self.chunks, "chunk")
    )
  end,
})

---How long the loop takes, in the unit of its costs.
---```lua
---print(pl.partition.loop({ p = 2, costs = { 9, 9, 1, 1 } }):predict())
---```
---@return parlab.LoopOutcome
function Loop:predict()
  return outcome_kind.new(core.loop.outcome(kind.self("loop:predict", self).handle))
end

---Writes the owners as an SVG file.
---```lua
---local loop = pl.partition.loop { last = 14, p = 4, scheme = "block" }
---assert(loop:report("loop.svg"))
---```
---@param path string
---@return true? written
---@return string? message
function Loop:report(path)
  return picture.write("loop:report", picture_of(kind.self("loop:report", self)), path)
end

---@param fn string
---@param settings table
---@return parlab.Array
local function tabulate(fn, settings)
  local first, last = settings.first, settings.last
  local count = last < first and 0 or last - first + 1
  if last >= first and (count <= 0 or count > 1 << 53) then
    check.fail(fn, "there are too many iterations to ask for the cost of each")
  end
  local costs = core.arrays.zeros_for(count, fn)
  for i = 1, #costs do
    local iteration = first + (i - 1)
    local cost = settings.costs(iteration)
    if not math.type(cost) then
      check.expected(fn, ("costs(%d)"):format(iteration), cost, "a number")
    end
    costs[i] = cost
  end
  return costs
end

---Makes the costs a number or an array of the settings' own, and gives them a last iteration.
---@param fn string
---@param settings table
local function settle_costs(fn, settings)
  local costs = settings.costs
  if type(costs) == "table" then
    settings.costs = core.arrays.array_for(costs, fn, "costs")
  elseif getmetatable(costs) == "parlab.array" then
    settings.costs = costs:copy()
  elseif not (costs == nil or math.type(costs) or type(costs) == "function") then
    check.expected(fn, "costs", costs, "a number, a list, an array or a function")
  end
  if not settings.last and type(settings.costs) == "userdata" then
    settings.last = settings.first + #settings.costs - 1
  end
  fields.integer(fn, "last", settings.last)
  if type(costs) == "function" then
    settings.costs = tabulate(fn, settings)
  end
end

local loop = { kind = kind, SCHEME = SCHEME }

---What C deals the iterations by.
---@param fn string
---@param settings table checked options, with `first`, `p` and `scheme`
---@return userdata
function loop.handle(fn, settings)
  if settings.costs ~= nil or not settings.last then
    settle_costs(fn, settings)
  end
  return core.loop.new(fn, settings)
end

---@param fn string
---@param given parlab.LoopOptions
---@return parlab.Loop
function loop.new(fn, given)
  local settings = OPTIONS:check(fn, given)
  settings.p = settings.p or core.machine.describe().processors
  local handle = loop.handle(fn, settings)
  if CHUNKED[settings.scheme] then
    settings.chunk = settings.chunk or 1
  end
  return kind.new {
    first = settings.first,
    last = settings.last,
    p = settings.p,
    scheme = settings.scheme,
    chunk = settings.chunk,
    handle = handle,
    settings = settings,
  }
end

---The simplest first, and of one scheme the largest chunk first.
---@param settings table
---@return { [1]: parlab.LoopScheme, [2]: integer? }[]
local function candidates(settings)
  local list = { { "block" }, { "weighted" } }
  if type(settings.costs) ~= "userdata" then
    return list -- with equal costs nothing beats blocks
  end
  local largest = 1
  while 2.0 * largest * settings.p <= #settings.costs do
    largest = 2 * largest
  end
  for _, scheme in ipairs { "block_cyclic", "guided", "dynamic" } do
    local chunk = largest
    while chunk >= 1 do
      if scheme == "block_cyclic" and chunk == 1 then
        table.insert(list, { "cyclic" })
      else
        table.insert(list, { scheme, chunk })
      end
      chunk = chunk // 2
    end
  end
  return list
end

-- Costs are estimates, so a scheme within this factor of the best is as good.
local AS_GOOD = 1.01

---@param fn string
---@param given parlab.LoopOptions
---@return parlab.Loop
function loop.best(fn, given)
  local settings = BEST_OPTIONS:check(fn, given)
  settings.p = settings.p or core.machine.describe().processors
  settle_costs(fn, settings)
  local list, makespans = candidates(settings), {}
  for i, candidate in ipairs(list) do
    settings.scheme, settings.chunk = candidate[1], candidate[2]
    makespans[i] = core.loop.outcome(core.loop.new(fn, settings)).makespan
  end
  local chosen, least = 1, math.min(table.unpack(makespans))
  while makespans[chosen] > AS_GOOD * least do
    chosen = chosen + 1
  end
  settings.scheme, settings.chunk = list[chosen][1], list[chosen][2]
  return loop.new(fn, settings)
end

return loop
