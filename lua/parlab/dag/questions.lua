-- The questions that take several schedules: graph:sweep, graph:saturation and graph:what_if.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local costs = require "parlab.dag.costs"
local record = require "parlab.study.record"
local result = require "parlab.dag.result"
local schedule = require "parlab.dag.schedule"
local study = require "parlab.study"
local sweep = require "parlab.dag.sweep"
local tasks = require "parlab.dag.tasks"

local check = core.check

local questions = {}

local new_saturation, new_what_if = result.kind("saturation"), result.kind("what_if")

---@class parlab.SweepOptions: parlab.ScheduleOptions
---@field p? integer|integer[]|string default: doublings up to twice the average parallelism

---@param speeds? number[] already checked
---@param workers integer
---@return number
local function fastest_speed(speeds, workers)
  if not speeds then
    return 1
  end
  local fastest = 0
  for worker = 1, workers do
    fastest = math.max(fastest, speeds[worker])
  end
  return fastest
end

---@param graph parlab.Graph
---@param options? parlab.SweepOptions
---@return parlab.Study
function questions.sweep(graph, options)
  local fn = "graph:sweep"
  options = check.options(fn, options, schedule.OPTIONS)
  tasks.compile(fn, graph)
  local list = options.p ~= nil and sweep.counts(fn, options.p)
    or sweep.doublings(graph:analyze { width = false }, options.speeds)
  local add, points = record.collector()
  for _, row in ipairs(sweep.rows(fn, graph, list, options)) do
    if row.makespan < record.SHORTEST_TIME then
      check.fail(fn, "the graph takes no time, so it has no speedup")
    end
    add(row.p, nil, row.makespan)
  end
  local unequal = schedule.unequal_workers(graph, options.speeds)
  local span, notes = graph:span(), tasks.notes(graph)
  notes[#notes + 1] = "These are the makespans of schedules, not measurements."
    .. (graph.unit and "" or " One unit of cost is shown as a second.")
  return study.from_record(fn, {
    name = graph.name or "task graph",
    points = points,
    baselines = {
      {
        name = "all the tasks on the first worker",
        samples = { sweep.serial_time(graph, options.speeds) },
      },
    },
    workload = { algorithm = options.algorithm or "best", tasks = #graph.names, span = span },
    traits = {
      schedules = {
        span = span,
        shortest = span / (unequal and fastest_speed(options.speeds, unequal) or 1),
        communication = graph.communication and true,
        unequal_workers = unequal and true,
      },
    },
    notes = notes,
  })
end

---The p beyond which more workers do not shorten a graph's schedule.
---@class parlab.Saturation
---@field graph parlab.Graph
---@field p integer the fewest workers that were found to reach `makespan`
---@field makespan number the shortest that was found on any number
---@field optimal boolean it is proved that no schedule is shorter, on any number
---@field proved boolean and also that none on fewer workers is as short
---@field notes string[]

-- With communication, more workers than the width can help. Up to this size all are tried.
local MOST_TASKS_FOR_A_WORKER_EACH = 1000

---@param graph parlab.Graph
---@param options? { seed: integer?, effort: number? }
---@return parlab.Saturation
function questions.saturation(graph, options)
  local fn = "graph:saturation"
  options = check.options(fn, options, { "seed", "effort" })
  local compiled = tasks.compile(fn, graph)
  local all = graph.processors
    or graph.communication and #graph.names <= MOST_TASKS_FOR_A_WORKER_EACH and #graph.names
  local p = all or math.max(1, #core.graph.wavefront(fn, compiled))
  local found = core.schedule.saturate(fn, compiled, schedule.problem(fn, graph, options, p))
  if graph.communication and not all then
    found.optimal, found.proved = false, false
  end
  found.graph, found.notes = graph, tasks.notes(graph)
  return new_saturation(found)
end

---@class parlab.WhatIfOptions: parlab.ScheduleOptions
---@field task parlab.TaskName|parlab.TaskName[] names, or else labels or their first words
---@field speedup? number of those tasks; default: math.huge, so that they take no time

---What a graph gains if some of its tasks get faster.
---@class parlab.WhatIf
---@field graph parlab.Graph
---@field tasks parlab.TaskName[]
---@field speedup number of those
---@field p? integer nil for unlimited workers
---@field before number the makespan on p workers, or else the span
---@field after number
---@field gain number before less after
---@field notes string[]

---@param fn string
---@param graph parlab.Graph
---@param given any
---@return integer[] numbers
local function select_tasks(fn, graph, given)
  local numbers, seen = {}, {}
  for _, name in
    ipairs(
      check_list(
        fn,
        "task",
        type(given) == "table" and given or { tasks.check_name(fn, "task", given) },
        tasks.check_name
      )
    )
  do
    local named, any = tasks.numbers(graph)[name], false
    for number = named or 1, named or #graph.names do
      local label = graph.labels[number]
      if named or label and (label == name or label:match("%S+") == name) then
        numbers[#numbers + 1], seen[number], any = not seen[number] and number or nil, true, true
      end
    end
    if not any then
      check.fail(fn, "no task has the name or the label " .. tasks.quote(name))
    end
  end
  return numbers
end

---@param graph parlab.Graph
---@param options parlab.WhatIfOptions
---@return parlab.WhatIf
function questions.what_if(graph, options)
  local fn = "graph:what_if"
  options = check.options(fn, options, { "task", "speedup", table.unpack(schedule.OPTIONS) })
  local speedup = check.number(
    fn,
    "speedup",
    options.speedup == nil and math.huge or options.speedup,
    "positive_or_huge"
  )
  local compiled, numbers = tasks.compile(fn, graph), select_tasks(fn, graph, options.task)
  local changed = table.move(graph.costs, 1, #graph.costs, 1, {})
  for _, number in ipairs(numbers) do
    changed[number] = costs.scale(changed[number] or 1, 1 / speedup)
  end
  local problem = (options.p ~= nil or options.speeds)
    and schedule.problem(fn, graph, options, options.p)
  local function time_of(one)
    return problem and core.schedule.solve(fn, one, problem).makespan or core.graph.span(fn, one)
  end
  local before = time_of(compiled)
  local after = time_of(
    core.graph.build(fn, changed, graph.processors or 0, graph.from, graph.to, graph.communication)
  )
  -- Shorter tasks still fit the old schedule, even if the search does not find it again.
  after = speedup >= 1 and math.min(before, after) or after
  return new_what_if {
    graph = graph,
    tasks = tasks.names_of(graph, numbers),
    speedup = speedup,
    p = problem and problem.p or nil,
    before = before,
    after = after,
    gain = before - after,
    notes = tasks.notes(graph),
  }
end

return questions
