-- pl.parallel.farm. The master only deals the first tasks and gathers the results: a worker queues
-- the tasks that it spawns itself, so no thread is spent on passing them along.
local calls = require "parlab.parallel.calls"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local options = require "parlab.base.options"
local tables = require "parlab.base.tables"

local check, FN = core.check, "pl.parallel.farm"

local OPTIONS = options.schema("parlab.FarmOptions", {
  { "mode", { "pull", "push" }, "how the workers get their tasks", default = "pull" },
}, calls.TEAM_OPTIONS)

---What one worker's tasks gave, by their numbers.
---@alias parlab.FarmPart { results: table<integer, any>, problems: table<integer, any> }

local ISSUED, FINISHED = 1, 2

local branch, seed_task = core.parallel.branch, core.parallel.seed_task

---A message is a task's number, its random stream and, unless it is one of the first, the task. The
---numbers depend on who is faster, so a stream follows from that of the task's parent.
---@param count integer of the first tasks, which are the call's items
---@param work function
---@param queues parlab.Channel[] one for all, or one for each worker
---@param logs parlab.Channel gets each worker's number, and what each of its tasks spawned
---@param root? integer the call's stream
---@return fun(worker: integer): parlab.FarmPart
local function worker_of(count, work, queues, logs, root)
  local counters, atomic = core.arrays.array({ count, 0 }, "i64"), core.atomic
  local function queue_of(number)
    return queues[(number - 1) % #queues + 1]
  end
  for number = 1, count do
    queue_of(number):send { number, stream = branch(root, number) }
  end
  return function(worker)
    local queue, spawned_by, spawned, stream = queue_of(worker), {}, {}, nil
    local part = { results = {}, problems = {} }
    local home = ("%p"):format(spawned_by) -- a copy of `spawn` has a copy of that, elsewhere
    local function spawn(task)
      if ("%p"):format(spawned_by) ~= home then
        check.fail(FN, "spawn works only in the worker that got it, not in a nested call")
      end
      local packed = core.parallel.pass_on(FN, task, "the spawned task")
      local number = atomic.add(counters, ISSUED, 1) + 1
      table.insert(spawned, number)
      queue_of(number):send { number, packed, stream = branch(stream, #spawned) }
    end
    for message in queue.receive, queue do
      core.parallel.check_between_tasks(FN)
      local number = message[1]
      local task
      if message[2] then
        task = core.parallel.take_over(FN, message[2])
      else
        task = core.parallel.item(FN, number)
      end
      spawned, stream = {}, message.stream
      spawned_by[number] = spawned
      seed_task(stream, 0)
      local result, problem = work(task, spawn)
      part.results[number] = result
      if result == nil then
        part.problems[number] = problem
      end
      if atomic.add(counters, FINISHED, 1) + 1 == atomic.get(counters, ISSUED) then
        for _, each in ipairs(queues) do
          each:close()
        end
      end
    end
    logs:send { worker = worker, spawned_by = spawned_by }
    return part
  end
end

---@param count integer of the first tasks
---@param logs parlab.Channel
---@param parts parlab.FarmPart[]
---@return any[]? results in breadth-first order
---@return any workers or the message
---@return any[]? partial
local function gather(count, logs, parts)
  local log_of, order, results, workers = {}, {}, {}, {}
  for log in logs.receive, logs:close() do
    for number in pairs(log.spawned_by) do
      log_of[number] = log
    end
  end
  for number = 1, count do
    order[number] = number
  end
  local message
  for i, number in ipairs(order) do
    local worker, spawned = log_of[number].worker, log_of[number].spawned_by[number]
    results[i], workers[i] = parts[worker].results[number], worker
    local problem = parts[worker].problems[number]
    if message == nil and problem ~= nil then
      message = calls.describe_failure("task", i, problem)
    end
    tables.append(order, spawned)
  end
  if message ~= nil then
    return nil, message, results
  end
  return results, workers
end

---@param tasks any[]
---@param work function
---@param given? parlab.FarmOptions
---@return any[]? results
---@return integer[]|string workers
---@return any[]? partial
return function(tasks, work, given)
  tasks = calls.check_list(FN, "tasks", tasks)
  fields.callback(FN, "work", work)
  given = OPTIONS:check(FN, given)
  local count, p = #tasks, given.p or core.parallel.default_p()
  local stream = core.parallel.stream(given.seed)
  local team = { p = p, scratch = given.scratch, profile = given.profile, seed = stream }
  local queues, logs = {}, core.parallel.channel()
  for i = 1, given.mode == "push" and math.min(p, core.parallel.most_workers) or 1 do
    queues[i] = core.parallel.channel()
    if count == 0 then
      queues[i]:close()
    end
  end
  local parts, message = calls.spmd(FN, worker_of(count, work, queues, logs, stream), team, tasks)
  if not parts then
    return nil, message --[[@as string]]
  end
  return gather(count, logs, parts)
end
