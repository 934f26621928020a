-- Random graphs as plain tables, and slow but obvious answers about them. A model has `costs` (each
-- a number, or a list by worker), `edges` ({ from, to, delay }, from < to) and perhaps `speeds`.
-- With resources it has `needs` (each a task's cores, pool and memory), `pools` and `memory`.
local pl = require "parlab"
local tables = require "parlab.base.tables"

local reference = {}

--- Whole numbers from 1 to the argument, by a generator of its own.
function reference.dice(seed)
  local state = seed * 0x9E3779B97F4A7C15 + 1
  return function(sides)
    state = state * 6364136223846793005 + 1442695040888963407
    return (state >> 33) % sides + 1
  end
end

--- `kind` has flags: communication, unequal (with p), speeds (with p) and fractions.
function reference.model(roll, n, p, kind)
  local function amount()
    return (roll(10) - 1) * (kind.fractions and roll(1000) / 700 or 1)
  end
  local model, density = { costs = {}, edges = {} }, roll(5)
  for task = 1, n do
    model.costs[task] = kind.unequal and {} or amount()
    for worker = 1, kind.unequal and p or 0 do
      model.costs[task][worker] = amount()
    end
    for parent = 1, task - 1 do
      model.edges[#model.edges + 1] = roll(2 * n) <= 2 * density - 1
          and { parent, task, kind.communication and amount() or 0 }
        or nil
    end
  end
  model.speeds = kind.speeds and {}
  for worker = 1, kind.speeds and p or 0 do
    model.speeds[worker] = roll(4) / 2
  end
  return model
end

--- Gives the tasks of a model what `kind` has flags for: cores, pools and memory.
function reference.add_needs(model, roll, p, kind)
  model.needs, model.pools = {}, { a = 1, b = roll(2) }
  model.memory = kind.memory and 5 + roll(8)
  for task = 1, #model.costs do
    model.needs[task] = {
      cores = kind.cores and roll(2) == 1 and roll(p) or nil,
      pool = kind.pools and ({ "a", "b", "b" })[roll(4)],
      memory = kind.memory and roll(7) - 1,
    }
  end
  return model
end

local function needs_of(model, task)
  return model.needs and model.needs[task] or {}
end

--- The tasks are added in a shuffled order, so that their numbers are no topological order.
function reference.graph(model, roll)
  local graph, order = pl.dag.new { pools = model.pools }, {}
  for task = 1, #model.costs do
    table.insert(order, roll and roll(task) or task, task)
  end
  for _, task in ipairs(order) do
    graph:task(task, tables.update({ cost = model.costs[task] }, needs_of(model, task)))
  end
  for _, edge in ipairs(model.edges) do
    graph:edge(table.unpack(edge))
  end
  return graph
end

local function cost_on(model, task, worker)
  local cost = model.costs[task]
  return (type(cost) == "table" and cost[worker] or cost)
    / (model.speeds and model.speeds[worker] or 1)
end

--- The model of a graph that was loaded or generated, whose tasks go by their names.
function reference.model_of(graph)
  local model = { costs = {}, edges = {}, needs = {}, pools = graph.depths }
  for number, name in ipairs(graph.names) do
    model.needs[name] =
      { cores = graph.cores[number], pool = graph.pool[number], memory = graph.memory[number] }
    model.costs[name] = graph.costs[number] or 1
  end
  for i, from in ipairs(graph.from) do
    model.edges[i] =
      { graph.names[from], graph.names[graph.to[i]], (graph.communication or {})[i] or 0 }
  end
  return model
end

local function check_workers_do_one_thing(slots)
  local lists = {}
  for _, slot in pairs(slots) do
    for _, worker in ipairs(slot.workers or { slot.worker }) do
      lists[worker] = lists[worker] or {}
      table.insert(lists[worker], slot)
    end
  end
  for _, list in pairs(lists) do
    table.sort(list, function(a, b)
      return a.start < b.start or a.start == b.start and a.finish < b.finish
    end)
    for i = 2, #list do
      assert(list[i].start >= list[i - 1].finish, "two tasks overlap on one worker")
    end
  end
end

--- Whether the tasks that run at that time have their places and their memory.
local function fits_at(model, slots, time)
  local taken, memory = {}, 0
  for task, slot in pairs(slots) do
    if slot.start <= time and time < slot.finish then
      local pool = needs_of(model, task).pool
      memory = memory + (needs_of(model, task).memory or 0)
      if pool then
        taken[pool] = (taken[pool] or 0) + 1
        if taken[pool] > model.pools[pool] then
          return false
        end
      end
    end
  end
  return memory <= (model.memory or math.huge)
end

local function check_needs(model, schedule, task)
  local slot, cores = schedule.slots[task], needs_of(model, task).cores or 1
  local workers = slot.workers or { slot.worker }
  assert(#tables.distinct(workers) == cores and workers[1] == slot.worker, "wrong cores")
  assert(tables.largest(workers) <= schedule.p, "no such worker")
  local is_short = model.memory or next(model.pools or {})
  assert(not is_short or fits_at(model, schedule.slots, slot.start), "a pool or memory overflows")
end

--- Raises unless the schedule is feasible and its figures are its own. A run has no fixed costs.
function reference.validate(model, schedule)
  local slots, makespan, is_run = schedule.slots, 0, schedule.failed ~= nil
  for task in pairs(model.costs) do
    local slot = assert(slots[task], "a task has no slot")
    assert(slot.worker >= 1 and slot.worker <= schedule.p and slot.start >= 0, "no such place")
    assert(is_run or slot.finish == slot.start + cost_on(model, task, slot.worker), "wrong length")
    makespan = math.max(makespan, slot.finish)
    check_needs(model, schedule, task)
  end
  for _, edge in ipairs(model.edges) do
    local from, to = slots[edge[1]], slots[edge[2]]
    local delay = (is_run or from.worker == to.worker) and 0 or edge[3]
    assert(to.start >= from.finish + delay, "a task starts before its inputs are there")
  end
  check_workers_do_one_thing(slots)
  assert(
    is_run and schedule.makespan >= makespan or schedule.makespan == makespan,
    "wrong makespan"
  )
  assert(is_run or schedule.lower <= makespan, "the bound is above the makespan")
  return schedule
end

--- Tries every order and every worker for each task.
function reference.optimum(model, p)
  local best, finish, owner, free = math.huge, {}, {}, {}
  local function start_on(task, worker)
    local start = free[worker] or 0
    for _, edge in ipairs(model.edges) do
      if edge[2] == task then
        local delay = owner[edge[1]] == worker and 0 or edge[3]
        start = math.max(start, (finish[edge[1]] or math.huge) + delay)
      end
    end
    return start
  end
  local function place(left, makespan, latest_start)
    best = left == 0 and makespan or best
    for task = 1, #model.costs do
      for worker = 1, finish[task] and 0 or p do
        local start, was_free = start_on(task, worker), free[worker]
        local done = start + cost_on(model, task, worker)
        if math.max(makespan, done) < best and start >= latest_start then
          finish[task], owner[task], free[worker] = done, worker, done
          place(left - 1, math.max(makespan, done), start)
          finish[task], owner[task], free[worker] = nil, nil, was_free
        end
      end
    end
  end
  place(#model.costs, 0, 0)
  return best
end

--- All the lists of so many different workers, in which only the first one's place matters.
local function teams(p, cores)
  local all = {}
  for set = 1, (1 << p) - 1 do
    local members = {}
    for worker = 1, p do
      members[#members + 1] = set >> worker - 1 & 1 == 1 and worker or nil
    end
    for first = 1, #members == cores and cores or 0 do
      local team = tables.join(members)
      team[1], team[first] = team[first], team[1]
      table.insert(all, team)
    end
  end
  return all
end

--- For a model with whole costs and needs. It tries every order of starting and every team for each
--- task, which then waits, one unit of time after another, until all that it needs is free.
function reference.optimum_with_needs(model, p)
  local best, slots, choices = math.huge, {}, {}
  for task = 1, #model.costs do
    choices[task] = teams(p, needs_of(model, task).cores or 1)
  end
  local function start_on(task, team, start)
    for _, edge in ipairs(model.edges) do
      local parent = edge[2] == task and (slots[edge[1]] or { finish = math.huge, team = {} })
      if parent then
        start = math.max(start, parent.finish + (parent.team[1] == team[1] and 0 or edge[3]))
      end
    end
    for _, slot in pairs(slots) do
      for _, worker in ipairs(team) do
        start = slot.has[worker] and math.max(start, slot.finish) or start
      end
    end
    return start
  end
  local function place(left, makespan, latest_start)
    best = left == 0 and makespan or best
    for task = 1, #model.costs do
      for _, team in ipairs(slots[task] and {} or choices[task]) do
        local start, cost = start_on(task, team, latest_start), cost_on(model, task, team[1])
        local slot = { start = start, finish = start + cost, team = team, has = tables.set(team) }
        slots[task] = slot
        while slot.finish < best and not fits_at(model, slots, slot.start) do
          slot.start, slot.finish = slot.start + 1, slot.finish + 1
        end
        if math.max(makespan, slot.finish) < best then
          place(left - 1, math.max(makespan, slot.finish), slot.start)
        end
        slots[task] = nil
      end
    end
  end
  place(#model.costs, 0, 0)
  return best
end

--- reach[a][b] for each path from a to b.
function reference.closure(model)
  local reach = {}
  for task = #model.costs, 1, -1 do
    reach[task] = {}
    for _, edge in ipairs(model.edges) do
      if edge[1] == task then
        reach[task][edge[2]] = true
        for later in pairs(reach[edge[2]]) do
          reach[task][later] = true
        end
      end
    end
  end
  return reach
end

--- Tries every set of tasks that has no path within it.
function reference.width(model)
  local reach, chosen = reference.closure(model), {}
  local function largest(task)
    if task > #model.costs then
      return #chosen
    end
    local best = largest(task + 1)
    for _, other in ipairs(chosen) do
      if reach[other][task] then
        return best
      end
    end
    chosen[#chosen + 1] = task
    best = math.max(best, largest(task + 1))
    chosen[#chosen] = nil
    return best
  end
  return largest(1)
end

--- Dilworth's theorem, by augmenting paths in the closure: for graphs too large for the above.
function reference.width_by_matching(model)
  local reach, partner, width = reference.closure(model), {}, #model.costs
  local function augment(task, seen)
    for later in pairs(reach[task]) do
      if not seen[later] then
        seen[later] = true
        if not partner[later] or augment(partner[later], seen) then
          partner[later] = task
          return true
        end
      end
    end
  end
  for task = 1, #model.costs do
    width = width - (augment(task, {}) and 1 or 0)
  end
  return width
end

--- The longest path, with `changed` costs in place of the model's.
function reference.span(model, changed)
  local finish, span = {}, 0
  for task, cost in ipairs(model.costs) do
    local start = 0
    for _, edge in ipairs(model.edges) do
      start = edge[2] == task and math.max(start, finish[edge[1]]) or start
    end
    finish[task] = start + (changed and changed[task] or cost)
    span = math.max(span, finish[task])
  end
  return span, finish
end

return reference
