-- What a graph's tasks need besides time: several cores, a place in a pool, and memory.
local check = require("parlab.core").check
local fields = require "parlab.base.fields"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"

local resources = {}

local check_count = fields.count_up_to(tasks.MOST_CORES)

---@type parlab.Checker
function resources.check_pool(fn, what, name)
  if check.string(fn, what, name) == "" then
    check.expected(fn, what, name, "a pool's name")
  end
  return name
end

---@param fn string
---@param pool string
---@param depth any
---@return integer
function resources.check_depth(fn, pool, depth)
  return check_count(fn, "the depth of the pool " .. tasks.quote(pool), depth)
end

---@type parlab.Checker
function resources.check_depths(fn, what, given)
  local depths = {}
  for pool, depth in pairs(fields.table(fn, what, given)) do
    depths[resources.check_pool(fn, "each key of " .. what, pool)] =
      resources.check_depth(fn, pool, depth)
  end
  return depths
end

---@param fn string
---@param options parlab.TaskOptions
---@return integer? cores
---@return string? pool
---@return number? memory
function resources.check_needs(fn, options)
  local cores, pool, memory = options.cores, options.pool, options.memory
  return cores ~= nil and check_count(fn, "cores", cores) or nil,
    pool ~= nil and resources.check_pool(fn, "pool", pool) or nil,
    memory ~= nil and tasks.check_amount(fn, "memory", memory) or nil
end

---@param amounts table<integer, number>
---@return number largest 0 if there is none
---@return integer? task the first that needs it
local function largest(amounts)
  local most, first = 0, nil
  for task, amount in pairs(amounts) do
    if amount > most or amount == most and first and task < first then
      most, first = amount, task
    end
  end
  return most, first
end

---The fewest workers on which every task can run.
---@param graph parlab.Tasks
---@return integer
function resources.widest(graph)
  return math.max(1, (largest(graph.cores))) --[[@as integer]]
end

---A build's step uses as many cores as it gets, and takes longer on fewer. Other tasks need theirs.
---@param graph parlab.Tasks
---@param p integer
---@return parlab.Tasks graph as it runs on p workers
function resources.narrowed(graph, p)
  if not graph.build or resources.widest(graph) <= p then
    return graph
  end
  local costs, cores = tables.join(graph.costs), {}
  for task, wanted in pairs(graph.cores) do
    cores[task] = math.min(wanted, p)
    costs[task] = tasks.scale(costs[task], wanted / cores[task])
  end
  return tasks.variant(graph, { costs = costs, cores = cores })
end

---The most cores that so many tasks can need.
---@param graph parlab.Tasks
---@param count integer
---@return integer
function resources.most_cores(graph, count)
  local extra = {}
  for _, cores in pairs(graph.cores) do
    table.insert(extra, cores - 1)
  end
  table.sort(extra)
  local total = count
  for i = math.max(1, #extra - count + 1), #extra do
    total = total + extra[i]
  end
  return math.max(1, total)
end

---Whether tasks may have to wait for each other's places or memory, however many workers there are.
---@param graph parlab.Tasks
---@param memory? number
---@return boolean
function resources.is_scarce(graph, memory)
  local members, total = {}, 0
  for _, pool in pairs(graph.pool) do
    members[pool] = (members[pool] or 0) + 1
    if members[pool] > (graph.depths[pool] or math.huge) then
      return true
    end
  end
  for _, bytes in pairs(graph.memory) do
    total = total + (bytes + 0.0)
  end
  return total > (memory or math.huge)
end

---Whether a ready task may have to wait while a worker is idle.
---@param graph parlab.Tasks
---@param options { memory: number? }
---@return boolean
function resources.is_limited(graph, options)
  return resources.widest(graph) > 1 or resources.is_scarce(graph, options.memory)
end

---Refuses a task that could not run even alone.
---@param fn string
---@param graph parlab.Tasks
---@param p integer
---@param memory? number
function resources.check_fit(fn, graph, p, memory)
  local function refuse(task, template, ...)
    check.fail(fn, ("task %s needs " .. template):format(tasks.quote(graph.names[task]), ...))
  end
  local cores, widest = largest(graph.cores)
  if cores > p then
    refuse(widest, "%d cores, but p is %d", cores, p)
  end
  local bytes, hungriest = largest(graph.memory)
  if memory and bytes > memory then
    local needed, limit = text.bytes(bytes), text.bytes(memory)
    if needed == limit then
      needed, limit = text.count(bytes) .. " B", text.count(memory) .. " B"
    end
    refuse(hungriest, "%s of memory, but the limit is %s", needed, limit)
  end
end

return resources
