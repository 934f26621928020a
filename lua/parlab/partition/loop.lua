-- pl.partition.loop and best_loop. The dealing is in csrc/partition, where the kernels use it too.
local common = require "parlab.partition.common"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local picture = require "parlab.partition.picture"
local text = require "parlab.base.text"

local check = core.check
local CHUNKED = core.loop.takes_chunk

---@alias parlab.LoopScheme "block"|"block_ceil"|"cyclic"|"block_cyclic"
---| "dynamic" | "guided" | "weighted"

---@class parlab.LoopOptions
---@field first? integer default: 1
---@field last? integer default: as many iterations as there are costs
---@field p? integer
---@field scheme? parlab.LoopScheme default: block
---@field chunk? integer default: 1
---@field costs? number|number[]|parlab.Array|fun(i: integer): number of each iteration; default: 1
---@field chunk_cost? number for a worker to start a range; default: 0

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

local metatable = { __name = "parlab.loop", __index = common.index(Loop, core.loop.new) }

---The worker that runs an iteration.
---```lua
---local loop = pl.partition.loop { last = 14, p = 4, scheme = "block" }
---print(loop:owner(5)) --> 2
---```
---@param iteration integer
---@return integer worker
function Loop:owner(iteration)
  return core.loop.owner(common.handle("loop:owner", self, metatable), iteration)
end

---How many iterations a worker runs.
---```lua
---local loop = pl.partition.loop { last = 14, p = 4, scheme = "block" }
---print(loop:count(4)) --> 3
---```
---@param worker integer
---@return integer iterations
function Loop:count(worker)
  return core.loop.count(common.handle("loop:count", self, metatable), worker)
end

---An iterator over a worker's ranges of iterations, each as its first and its last.
---```lua
---local loop = pl.partition.loop { last = 6, p = 2, scheme = "cyclic" }
---for first, last in loop:ranges(2) do print(first, last) end
---```
---@param worker integer
---@return fun(): integer?, integer?
function Loop:ranges(worker)
  return core.loop.ranges(common.handle("loop:ranges", self, metatable), worker)
end

---The cost of a worker's iterations and chunks.
---```lua
---print(pl.partition.loop({ p = 2, costs = { 9, 9, 1, 1 } }):load(1)) --> 18.0
---```
---@param worker integer
---@return number
function Loop:load(worker)
  return core.loop.load(common.handle("loop:load", self, metatable), worker)
end

local outcome_metatable = { __name = "parlab.loop_outcome" }

---@param self parlab.LoopOutcome
---@return string
function outcome_metatable.__tostring(self)
  return text.format(
    "makespan %.6g, speedup %s, imbalance %.1f%%, %s",
    self.makespan,
    text.number(self.speedup),
    100 * self.imbalance,
    text.plural(self.chunks, "chunk")
  )
end

---How long the loop takes, in the unit of its costs.
---```lua
---print(pl.partition.loop({ p = 2, costs = { 9, 9, 1, 1 } }):predict())
---```
---@return parlab.LoopOutcome
function Loop:predict()
  return setmetatable(
    core.loop.outcome(common.handle("loop:predict", self, metatable)),
    outcome_metatable
  )
end

---@param self parlab.Loop
---@return parlab.Picture
local function picture_of(self)
  local settings = (self --[[@as table]]).settings
  local first, last, scheme = settings.first, settings.last, settings.scheme or "block"
  return {
    title = ("%s%s: %d to %d on %s"):format(
      scheme,
      CHUNKED[scheme] and (", chunk %d"):format(settings.chunk or 1) or "",
      first,
      last,
      text.plural(settings.p, "worker")
    ),
    rows = 1,
    cols = last >= first and last - first + 1 or 0,
    p = settings.p,
    owner = function(_, col)
      return self:owner(first + (col - 1))
    end,
  }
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
  common.handle("loop:report", self, metatable)
  return picture.write("loop:report", picture_of(self), path)
end

---@param self parlab.Loop
---@return string
function metatable.__tostring(self)
  return picture.text(picture_of(self)) .. "\n" .. tostring(self:predict())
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
  local costs = common.array(fn, "costs", core.arrays.zeros, count)
  for i = 1, #costs do
    local iteration = first + (i - 1)
    local cost = settings.costs(iteration)
    costs[i] = math.type(cost) and cost
      or check.expected(fn, ("costs(%d)"):format(iteration), cost, "a number")
  end
  return costs
end

---@param fn string
---@param options any
---@param known string[]
---@return table settings with both bounds, and the costs as a number or an array
local function check_settings(fn, options, known)
  local settings = common.settings(check.options(fn, options, known))
  local costs = settings.costs
  if type(costs) == "table" then
    costs = common.array(fn, "costs", core.arrays.array, costs)
  elseif getmetatable(costs) == "parlab.array" then
    costs = costs:copy()
  elseif not (costs == nil or math.type(costs) or type(costs) == "function") then
    check.expected(fn, "costs", costs, "a number, a list, an array or a function")
  end
  settings.p = check.number(fn, "p", settings.p, "count")
  settings.first = fields.integer(fn, "first", settings.first == nil and 1 or settings.first)
  settings.last = fields.integer(
    fn,
    "last",
    settings.last or type(costs) == "userdata" and settings.first + #costs - 1 or nil
  )
  settings.costs = type(costs) == "function" and tabulate(fn, settings) or costs
  return settings
end

local OPTIONS = { "first", "last", "p", "scheme", "chunk", "costs", "chunk_cost" }

---@param fn string
---@param settings table
---@return parlab.Loop
local function build(fn, settings)
  local handle, scheme = core.loop.new(fn, settings), settings.scheme or "block"
  if settings.chunk and not CHUNKED[scheme] then
    check.fail(fn, "chunk goes with the schemes block_cyclic, dynamic and guided")
  end
  return setmetatable({
    first = settings.first,
    last = settings.last,
    p = settings.p,
    scheme = scheme,
    chunk = CHUNKED[scheme] and math.tointeger(settings.chunk or 1) or nil,
    handle = handle,
    settings = settings,
  }, metatable)
end

local loop = { metatable = metatable } -- a worker finds it here by name

---@param fn string
---@param options parlab.LoopOptions
---@return parlab.Loop
function loop.new(fn, options)
  return build(fn, check_settings(fn, options, OPTIONS))
end

-- Enough chunks to even the load, and few enough that handing them out costs little.
local CHUNKS_FOR_EACH = 64

---The partition that a parallel call runs on, from its options `schedule`, `chunk` and `costs`.
---@param fn string
---@param options parlab.ParallelOptions
---@param count integer
---@param p integer
---@param default parlab.LoopScheme
---@return userdata handle
function loop.for_run(fn, options, count, p, default)
  local scheme = options.schedule == nil
      and (options.costs ~= nil and "weighted" or options.chunk ~= nil and "dynamic" or default)
    or check.choice(fn, "schedule", options.schedule, core.loop.schemes)
  if options.costs ~= nil and scheme ~= "weighted" then
    check.fail(fn, "the option costs goes with the schedule weighted")
  end
  local settings = { first = 1, last = count, p = p, scheme = scheme, costs = options.costs }
  settings.chunk = options.chunk
    or CHUNKED[scheme] and math.max(1, count // p // CHUNKS_FOR_EACH)
    or nil
  settings = options.costs ~= nil and check_settings(fn, settings, OPTIONS) or settings
  return build(fn, settings).handle
end

---The same from its option `partition`.
---@param fn string
---@param options parlab.ParallelOptions
---@param count integer
---@return userdata handle
function loop.check_ready(fn, options, count)
  local partition = options.partition --[[@as table]]
  if not common.is(partition, metatable) then
    check.expected(fn, "partition", partition, "a pl.partition.loop")
  end
  local given = partition.settings
  if options.schedule or options.chunk or options.costs or (options.p or given.p) ~= given.p then
    check.fail(fn, "the option partition settles p, schedule, chunk and costs")
  elseif given.first ~= 1 or math.max(0, given.last) ~= count then
    check.fail(
      fn,
      ("the partition is for %d to %d, not 1 to %d"):format(given.first, given.last, count)
    )
  end
  return partition.handle
end

---The simplest first, and of one scheme the largest chunk first.
---@param settings table
---@return { [1]: parlab.LoopScheme, [2]: integer? }[]
local function candidates(settings)
  local list, largest = { { "block" }, { "weighted" } }, 1
  while
    largest < 2 ^ 53 and 2 * largest * (settings.p + 0.0) <= settings.last + 1.0 - settings.first
  do
    largest = 2 * largest
  end
  -- With equal costs nothing beats blocks.
  for _, scheme in
    ipairs(type(settings.costs) == "userdata" and { "block_cyclic", "guided", "dynamic" } or {})
  do
    local chunk = largest
    while chunk >= 1 do
      list[#list + 1] = scheme == "block_cyclic" and chunk == 1 and { "cyclic" }
        or { scheme, chunk }
      chunk = chunk // 2
    end
  end
  return list
end

-- Costs are estimates, so a scheme within this factor of the best is as good.
local AS_GOOD = 1.01

---@param fn string
---@param options parlab.LoopOptions
---@return parlab.Loop
function loop.best(fn, options)
  local settings = check_settings(fn, options, { "first", "last", "p", "costs", "chunk_cost" })
  local list, makespans = candidates(settings), {}
  for i, candidate in ipairs(list) do
    settings.scheme, settings.chunk = candidate[1], candidate[2]
    makespans[i] = build(fn, settings):predict().makespan
  end
  local chosen, least = 1, math.min(table.unpack(makespans))
  while makespans[chosen] > AS_GOOD * least do
    chosen = chosen + 1
  end
  settings.scheme, settings.chunk = list[chosen][1], list[chosen][2]
  return build(fn, settings)
end

return loop
