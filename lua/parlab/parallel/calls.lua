-- The calls that C runs directly: their arguments, and the partition of their items.
local core = require "parlab.core"

local check, run = core.check, core.parallel.run

local calls = {}

local TEAM_OPTIONS = { "p", "scratch", "profile" }
local OPTIONS = { "schedule", "chunk", "costs", "partition", table.unpack(TEAM_OPTIONS) }
local REDUCE_OPTIONS = { "map", "initial", table.unpack(OPTIONS) }

---@param fn string
---@param name string
---@param value any
---@return function
function calls.check_function(fn, name, value)
  return type(value) == "function" and value or check.expected(fn, name, value, "a function")
end

---Its keys would be passed over in silence, so a table must be a list and nothing else.
---@param fn string
---@param name string
---@param list any
---@return integer length
function calls.check_list(fn, name, list)
  if type(list) ~= "table" then
    check.expected(fn, name, list, "a list")
  end
  return core.arrays.list_length(fn, name, list)
end

---@param fn string
---@param items any
---@return integer count
---@return table|parlab.Array? source
local function check_items(fn, items)
  if type(items) == "number" then
    return check.number(fn, "items", items, "count_from_0"), nil
  elseif getmetatable(items) == "parlab.array" then
    return #items, items
  elseif type(items) ~= "table" then
    check.expected(fn, "items", items, "a list, an array or a count")
  end
  return calls.check_list(fn, "items", items), items
end

---@param fn string
---@param options parlab.TeamOptions
---@return integer
function calls.workers(fn, options)
  return options.p == nil and core.parallel.default_p() or check.number(fn, "p", options.p, "count")
end

---@param fn string
---@param count integer
---@param options parlab.ParallelOptions
---@param default parlab.LoopScheme
---@return userdata
local function partition(fn, count, options, default)
  if options.partition ~= nil then
    return require("parlab.partition.loop").check_ready(fn, options, count)
  end
  local p = math.min(calls.workers(fn, options), math.max(1, count))
  return require("parlab.partition.loop").for_run(fn, options, count, p, default)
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
---@param options? parlab.ParallelOptions
---@return true?
---@return string? message
function calls.loop(n, body, options)
  local fn = "pl.parallel.loop"
  n, options = check.number(fn, "n", n, "count_from_0"), check.options(fn, options, OPTIONS)
  calls.check_function(fn, "body", body)
  local ranges = partition(fn, n, options, "block")
  local done, message = outcome("the range from", run(fn, "loop", options, body, ranges))
  if not done then
    return nil, message
  end
  return true
end

---`map`, with the failure as `core.parallel.run` gives it.
---@param fn string
---@param items parlab.Items
---@param body function
---@param options? parlab.ParallelOptions
---@param lost? table<table, true> gets the changed items that were not returned, which then pass
---@return any[]? results
---@return any problem
---@return integer? failed
function calls.each(fn, items, body, options, lost)
  local count, source = check_items(fn, items)
  calls.check_function(fn, "body", body)
  options = check.options(fn, options, OPTIONS)
  local ranges = partition(fn, count, options, "dynamic")
  return run(fn, "map", options, body, ranges, source, nil, lost)
end

---@param fn string
---@param items parlab.Items
---@param body function
---@param options? parlab.ParallelOptions
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.map(fn, items, body, options)
  return outcome("item", calls.each(fn, items, body, options))
end

---@param items parlab.Items
---@param combine function
---@param options? parlab.ReduceOptions
---@return any
---@return string? message
function calls.reduce(items, combine, options)
  local fn = "pl.parallel.reduce"
  local count, source = check_items(fn, items)
  calls.check_function(fn, "combine", combine)
  options = check.options(fn, options, REDUCE_OPTIONS)
  local map = options.map ~= nil and calls.check_function(fn, "map", options.map) or nil
  if count == 0 and options.initial == nil then
    check.fail(fn, "there are no items, so give the option initial")
  end
  local ranges = partition(fn, count, options, "block")
  local partials, message =
    outcome("item", run(fn, "reduce", options, map, ranges, source, combine))
  if not partials then
    return nil, message
  end
  local firsts = {}
  for first in pairs(partials) do
    firsts[#firsts + 1] = first
  end
  table.sort(firsts)
  local result, problem = options.initial, nil
  for i, first in ipairs(firsts) do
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
---@param options? parlab.ParallelOptions
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.fork(functions, options)
  local fn = "pl.parallel.fork"
  for i = 1, calls.check_list(fn, "functions", functions) do
    calls.check_function(fn, ("functions[%d]"):format(i), functions[i])
  end
  return outcome("function", calls.each(fn, functions, call, options))
end

---@param fn string
---@param body function
---@param options? parlab.TeamOptions
---@param items? any[] for `core.parallel.item`
---@return any[]?
---@return string? message
---@return any[]? partial
function calls.spmd(fn, body, options, items)
  calls.check_function(fn, "body", body)
  options = check.options(fn, options, TEAM_OPTIONS)
  return outcome("worker", run(fn, "spmd", options, body, nil, items))
end

return calls
