-- pl.dag.result: a parent's result among the arguments of a kernel task.
local core = require "parlab.core"
local object = require "parlab.base.object"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"

local handover = {}

---Stands for what a task will return.
---@class parlab.TaskResult
---@field task parlab.TaskName

local kind = object.kind("task_result", {
  check = function(fn, name, self)
    tasks.check_name(fn, name .. ".task", self.task)
  end,
  show = function(self)
    return "the result of task " .. tasks.quote(self.task)
  end,
})

---Stands for a task's result among the arguments of a kernel task, which then follows that task.
---```lua
---local g = pl.dag.new()
---g:task("sums", { run = { kernel = "scan", pl.array { 1, 2, 3 } } })
---g:task("total", { run = { kernel = "sum", pl.dag.result "sums" } })
---print(assert(g:run()).results.total) --> 10.0
---print(pl.dag.result "sums") --> the result of task "sums"
---```
---@param task parlab.TaskName
---@return parlab.TaskResult
function handover.result(task)
  return kind.new { task = tasks.check_name("pl.dag.result", "task", task) }
end

---@param fn string
---@param given table a task's `run`
---@return parlab.TaskName[]? parents whose results are among its arguments, if there are any
function handover.parents(fn, given)
  local parents = {}
  for _, value in ipairs(tables.join(given, { given.out })) do
    if kind.is(value) then
      table.insert(parents, kind.check(fn, "the result", value).task)
    end
  end
  return parents[1] and parents
end

---@param given table arguments or options
---@param results table<parlab.TaskName, any>
---@return table copy with the results in their places
function handover.fill(given, results)
  local filled = tables.update({}, given)
  for key, value in pairs(given) do
    if kind.is(value) and (math.type(key) or key == "out") then
      filled[key] = results[value.task]
      if filled[key] == nil then
        error(("task %s has no result"):format(tasks.quote(value.task)), 0)
      end
    end
  end
  return filled
end

---A kernel's call is checked before the run, so it needs its arguments then. Where a result is not
---known that early, the call is made by a Lua task.
---@param kernel string|function|table its name, or the kernel itself
---@param arguments any[]
---@param options table
---@return parlab.TaskFunction
function handover.late_call(kernel, arguments, options)
  return function(results)
    local call = type(kernel) == "string" and core.kernels[kernel] or kernel --[[@as function]]
    local filled = handover.fill(arguments, results)
    table.insert(filled, handover.fill(options, results))
    return call(table.unpack(filled))
  end
end

return handover
