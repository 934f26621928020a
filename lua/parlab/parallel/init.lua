-- pl.parallel: Lua functions on native threads, each in a Lua state of its own.
local core = require "parlab.core"

---A list, an array, or n for the numbers from 1 to n.
---@alias parlab.Items any[]|parlab.Array|integer

---Your own Lua functions on native threads. What they read is copied, but arrays are shared.
local parallel = {
  atomic = core.atomic,
  barrier = core.parallel.barrier,
  channel = core.parallel.channel,
  condition = core.parallel.condition,
  lock = core.parallel.lock,
  semaphore = core.parallel.semaphore,
  worker = core.parallel.worker,
}

---Calls `body(first, last)` for ranges that cover 1 to n, by default one block for each worker.
---Captured arrays are shared, so the results go there.
---```lua
---local squares = pl.zeros(1000)
---pl.parallel.loop(#squares, function(first, last)
---  for i = first, last do squares[i] = i * i end
---end)
---```
---@param n integer
---@param body fun(first: integer, last: integer)
---@param options? parlab.ParallelOptions
---@return true? done nil if `body` returned nil and a message, or no thread started
---@return string? message
function parallel.loop(n, body, options)
  return require("parlab.parallel.calls").loop(n, body, options)
end

---The list of what `body` returns for each item. By default, free workers take the next items.
---```lua
---local lengths = pl.parallel.map({ "one", "three" }, function(word) return #word end)
---```
---@param items parlab.Items
---@param body fun(item: any): any
---@param options? parlab.ParallelOptions
---@return any[]? results nil if a function returned nil and a message, or no thread started
---@return string? message
---@return any[]? partial the results of the others
function parallel.map(items, body, options)
  return require("parlab.parallel.calls").map("pl.parallel.map", items, body, options)
end

---Combines the items in their order. `combine` must be associative, but need not commute.
---```lua
---local function add(a, b) return a + b end
---print(pl.parallel.reduce(1000, add, { map = function(i) return 1 / i end }))
---```
---@param items parlab.Items
---@param combine fun(left: any, right: any): any
---@param options? parlab.ReduceOptions
---@return any result
---@return string? message if a function returned nil and a message, or no thread started
function parallel.reduce(items, combine, options)
  return require("parlab.parallel.calls").reduce(items, combine, options)
end

---Fork-join: calls the functions side by side, and lists their results.
---```lua
---local results = pl.parallel.fork {
---  function() return pl.kernels.queens(8) end,
---  function() return ("ab"):rep(3) end,
---}
---```
---@param functions function[]
---@param options? parlab.ParallelOptions
---@return any[]? results nil if a function returned nil and a message, or no thread started
---@return string? message
---@return any[]? partial the results of the others
function parallel.fork(functions, options)
  return require("parlab.parallel.calls").fork(functions, options)
end

---Calls `body(worker, p)` on p workers at once, and lists their results. They may meet at
---barriers, and use the locks, semaphores, conditions and channels that they capture.
---```lua
---local ids = pl.zeros(4)
---local totals = pl.parallel.spmd(function(worker)
---  ids[worker] = worker
---  pl.parallel.barrier()
---  return pl.kernels.sum(ids)
---end, { p = 4 })
---```
---@param body fun(worker: integer, p: integer): any
---@param options? parlab.TeamOptions
---@return any[]? results nil if a function returned nil and a message, or no thread started
---@return string? message
---@return any[]? partial the results of the others
function parallel.spmd(body, options)
  return require("parlab.parallel.calls").spmd("pl.parallel.spmd", body, options)
end

---In `spmd`: the workers share a loop, each calling `body(first, last)` for its own ranges of 1 to
---n. They wait for each other at its end, unless `barrier` is false. All must call it alike.
---```lua
---local squares = pl.zeros(100)
---local totals = pl.parallel.spmd(function()
---  pl.parallel.share(#squares, function(first, last)
---    for i = first, last do squares[i] = i * i end
---  end, { schedule = "dynamic", chunk = 8 })
---  return pl.kernels.sum(squares)
---end, { p = 3 })
---print(totals[3]) --> 338350.0
---```
---@param n integer
---@param body fun(first: integer, last: integer)
---@param options? parlab.ShareOptions
---@return true? done nil if `body` returned nil and a message in this worker
---@return string? message
function parallel.share(n, body, options)
  return require("parlab.parallel.calls").share(n, body, options)
end

---Divide and conquer: `split` gives a list of smaller problems, or nil for one that `solve` takes.
---`combine` gets the answers to such a list.
---```lua
---print(pl.parallel.divide(20, {
---  split = function(n) return n >= 2 and { n - 1, n - 2 } or nil end,
---  solve = function(n) return n end,
---  combine = function(answers) return answers[1] + answers[2] end,
---}))
---```
---@param problem any
---@param options parlab.DivideOptions
---@return any answer
---@return string? message if a function returned nil and a message, or no thread started
function parallel.divide(problem, options)
  return require("parlab.parallel.divide")(problem, options)
end

---Master-worker: `work(task, spawn)` does a task, and may add others with `spawn(task)`. Free
---workers pull tasks from one queue, or with `mode = "push"` are dealt them in turn. The results
---are in breadth-first order.
---```lua
---local words = pl.parallel.farm({ "" }, function(word, spawn)
---  if #word < 2 then spawn(word .. "a") spawn(word .. "b") end
---  return word
---end)
---```
---@param tasks any[]
---@param work fun(task: any, spawn: fun(task: any)): any
---@param options? parlab.FarmOptions
---@return any[]? results nil if `work` returned nil and a message, or no thread started
---@return integer[]|string workers who did each; or the message
---@return any[]? partial the results of the others
function parallel.farm(tasks, work, options)
  return require("parlab.parallel.farm")(tasks, work, options)
end

---Copies a list of data into the workers, a block for each, where it stays between calls. It is a
---new list, as `pl.array` makes a new array: read and change it through its methods.
---```lua
---local points = pl.parallel.keep { { x = 3, y = 4 }, { x = 6, y = 8 } }
---for step = 1, 3 do
---  points:map(function(point) point.x = point.x + step end)
---end
---print(points:totable()[1].x) --> 9
---```
---@param list any[] of numbers, strings, booleans, arrays and plain tables of those
---@param options? parlab.KeepOptions
---@return parlab.Kept? kept nil if no thread started
---@return string? message
function parallel.keep(list, options)
  return require("parlab.parallel.kept").new(list, options)
end

return parallel
