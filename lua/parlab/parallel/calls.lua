-- The calls that C runs directly: their arguments, and the partition of their items.
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local loops = require "parlab.partition.loop"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"

local check = core.check

local calls = {}

---@type parlab.Option[]
calls.WORKER_OPTIONS = {
  { "p", "count", "default: the usable processors; in a worker, its share of them" },
  { "scratch", "flag", "workers may change their copies of variables, tables and modules" },
  { "seed", "integer", "makes `math.random` repeatable, for every p and schedule" },
}

local TEAM = options.schema("parlab.TeamOptions", calls.WORKER_OPTIONS, {
  { "profile", { annotation = "table" }, "to fill with the workers' times" },
})
calls.TEAM_OPTIONS = TEAM.list

---@type parlab.Option[]
local DEALING = {
  { "schedule", loops.SCHEME, "how the items are dealt" },
  { "chunk", "count", "how many items are dealt at a time" },
  {
    "costs",
    { annotation = "number[]|parlab.Array|fun(i: integer): number" },
    "of each item, for `weighted`",
  },
  { "partition", { annotation = "parlab.Loop" }, "in place of p, schedule, chunk and costs" },
}

local RANGES = options.schema("parlab.ParallelOptions", TEAM.list, DEALING)

local SHARE = options.schema("parlab.ShareOptions", DEALING, {
  { "barrier", "flag", "the workers wait for each other at the end", default = true },
})

local REDUCE = options.schema("parlab.ReduceOptions", {
  { "map", options.callback "fun(item: any): any", "is applied to each item first" },
  { "initial", { annotation = "any" }, "goes before the first item, once" },
}, RANGES.list)

---A plain table with what a proxy shows through its metamethods. Any other table is itself.
---@param fn string
---@param name string
---@param given table
---@return table
function calls.contents(fn, name, given)
  local metatable = getmetatable(given)
  if metatable == nil then
    return given
  end
  local contents, step, state = {}, pairs(given)
  if type(metatable) == "table" and metatable.__len or #given ~= rawlen(given) then
    for i = 1, #given do
      contents[i] = given[i]
      if contents[i] == nil then
        check.fail(fn, ("%s must be a list without holes, but its item %d is nil"):format(name, i))
      end
    end
  elseif step ~= pairs(contents) or not rawequal(state, given) then
    tables.update(contents, given)
  elseif next(given) == nil and given[1] ~= nil then
    check.fail(fn, name .. " has its items through __index, but no __len that says how many")
  else
    return given
  end
  return contents
end

---Its keys would be passed over in silence, so a table must be a list and nothing else.
---@param fn string
---@param name string
---@param list any
---@return any[] list with the items in the table itself
function calls.check_list(fn, name, list)
  if type(list) ~= "table" then
    check.expected(fn, name, list, "a list")
  end
  list = calls.contents(fn, name, list)
  core.arrays.list_length(fn, name, list)
  return list
end

---@param fn string
---@param items any
---@return integer count
---@return table|parlab.Array? source
local function check_items(fn, items)
  if type(items) == "number" then
    return check.number(fn, "items", items, "count_from_0"), nil
  elseif type(items) == "table" then
    items = calls.check_list(fn, "items", items)
  elseif getmetatable(items) ~= "parlab.array" then
    check.expected(fn, "items", items, "a list, an array or a count")
  end
  return #items, items
end

-- Enough chunks to even the load, and few enough that handing them out costs little.
local CHUNKS_FOR_EACH = 64

---@param fn string
---@param count integer
---@param given parlab.ParallelOptions
---@return userdata
local function check_partition(fn, count, given)
  if not loops.kind.is(given.partition) then
    check.expected(fn, "partition", given.partition, "a pl.partition.loop")
  end
  local partition = loops.kind.check(fn, "partition", given.partition)
  local settings = partition.settings
  if given.schedule or given.chunk or given.costs or given.p and given.p ~= settings.p then
    check.fail(fn, "the option partition settles p, schedule, chunk and costs")
  elseif settings.first ~= 1 or math.max(0, settings.last) ~= count then
    local message = "the partition is for %d to %d, not 1 to %d"
    check.fail(fn, message:format(settings.first, settings.last, count))
  end
  return partition.handle
end

---@param fn string
---@param count integer
---@param given parlab.ParallelOptions
---@param default parlab.LoopScheme
---@param sharers? integer workers that are there already, and may outnumber the items
---@return userdata
local function partition(fn, count, given, default, sharers)
  if given.partition ~= nil then
    return check_partition(fn, count, given)
  end
  local scheme = default ---@type string
  if given.schedule then
    scheme = given.schedule
  elseif given.costs ~= nil then
    scheme = "weighted"
  elseif given.chunk then
    scheme = "dynamic"
  end
  if given.costs ~= nil and scheme ~= "weighted" then
    check.fail(fn, "the option costs goes with the schedule weighted")
  end
  local p = sharers or math.min(given.p or core.parallel.default_p(), math.max(1, count))
  local chunk = given.chunk
  if not chunk and core.loop.takes_chunk[scheme] then
    chunk = math.max(1, count // p // CHUNKS_FOR_EACH)
  end
  local settings =
    { first = 1, last = count, p = p, scheme = scheme, chunk = chunk, costs = given.costs }
  return loops.handle(fn, settings)
end

---@param fn string
---@param pattern "spmd"|"loop"|"map"|"reduce"
---@param given table checked options
---@param ... any as for `core.parallel.run`
---@return table? results
---@return any problem
---@return integer? failed
local function run(fn, pattern, given, ...)
  given.stream = core.parallel.stream(given.seed)
  return core.parallel.run(fn, pattern, given, ...)
end

---The message for a function that returned nil and `problem`. One that is no string stays as it is.
---@param noun string
---@param index integer
---@param problem any
---@return any
function calls.describe_failure(noun, index, problem)
  if type(problem) ~= "string" then
    return problem
  end
  return ("%s %d failed: %s"):format(noun, index, problem)
end

---What a call returns, from what `run` does.
---@param noun string for what the results are listed by
---@param results? any[]
---@param problem any
---@param failed? integer
---@return any[]? results
---@return any message
---@return any[]? partial
local function outcome(noun, results, problem, failed)
  if failed then
    return nil, calls.describe_failure(noun, failed, problem), results
  elseif not results then
    return nil, problem
  end
  return results
end

---@param n integer
---@param body function
---@param given? parlab.ParallelOptions
---@return true?
---@return string? message
function calls.loop(n, body, given)
  local fn = "pl.parallel.loop"
  n = check.number(fn, "n", n, "count_from_0")
  given = RANGES:check(fn, given)
  fields.callback(fn, "body", body)
  local ranges = partition(fn, n, given, "block")
  local done, message = outcome("the range from", run(fn, "loop", given, body, ranges))
  if not done then
    return nil, message
  end
  return true
end

---@param n integer
---@param body function
---@param given? parlab.ShareOptions
---@return true?
---@return string? message
function calls.share(n, body, given)
  local fn = "pl.parallel.share"
  n = check.number(fn, "n", n, "count_from_0")
  fields.callback(fn, "body", body)
  local checked, p = SHARE:check(fn, given), core.parallel.sharers(fn)
  local ranges = partition(fn, n, checked, "block", p)
  if checked.partition and checked.partition.settings.p ~= p then
    local message = "the partition is for p = %d, but %d share the loop"
    check.fail(fn, message:format(checked.partition.settings.p, p))
  end
  local problem, failed = core.parallel.share(fn, ranges, body)
  if checked.barrier then
    core.parallel.barrier()
  end
  if failed then
    return nil, calls.describe_failure("the range from", failed, problem)
  end
  return true
end

---`map`, with the failure as `core.parallel.run` gives it.
---@param fn string
---@param items parlab.Items
---@param body function
---@param given? parlab.ParallelOptions
---@param lost? table<table, true> gets the changed items that were not returned, which then pass
---@return any[]? results
---@return any problem
---@return integer? failed
function calls.each(fn, items, body, given, lost)
  local count, source = check_items(fn, items)
  fields.callback(fn, "body", body)
  given = RANGES:check(fn, given)
  local ranges = partition(fn, count, given, "dynamic")
  return run(fn, "map", given, body, ranges, source, nil, lost)
end

---@param fn string
---@param items parlab.Items
---@param body function
---@param given? parlab.ParallelOptions
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.map(fn, items, body, given)
  return outcome("item", calls.each(fn, items, body, given))
end

---@param items parlab.Items
---@param combine function
---@param given? parlab.ReduceOptions
---@return any
---@return string? message
function calls.reduce(items, combine, given)
  local fn = "pl.parallel.reduce"
  local count, source = check_items(fn, items)
  fields.callback(fn, "combine", combine)
  given = REDUCE:check(fn, given)
  if count == 0 and given.initial == nil then
    check.fail(fn, "there are no items, so give the option initial")
  end
  local ranges = partition(fn, count, given, "block")
  local partials, message =
    outcome("item", run(fn, "reduce", given, given.map, ranges, source, combine))
  if not partials then
    return nil, message
  end
  local result, problem = given.initial, nil
  for i, first in ipairs(tables.keys(partials)) do
    if i == 1 and result == nil then
      result = partials[first][1]
    else
      result, problem = combine(result, partials[first][1])
    end
    if result == nil and problem ~= nil then
      return nil, calls.describe_failure("item", first, problem)
    end
  end
  return result
end

---@param task function
---@return any
local function call(task)
  return task()
end

---@param functions function[]
---@param given? parlab.ParallelOptions
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.fork(functions, given)
  local fn = "pl.parallel.fork"
  functions = calls.check_list(fn, "functions", functions)
  for i = 1, #functions do
    fields.callback(fn, ("functions[%d]"):format(i), functions[i])
  end
  return outcome("function", calls.each(fn, functions, call, given))
end

---@param fn string
---@param body function
---@param given? parlab.TeamOptions
---@param items? any[] for `core.parallel.item`
---@param extras? { lent: any[]?, pool: userdata? } as for `core.parallel.run`
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.spmd(fn, body, given, items, extras)
  fields.callback(fn, "body", body)
  local checked = tables.update(TEAM:check(fn, given), extras)
  return outcome("worker", run(fn, "spmd", checked, body, nil, items))
end

return calls
