-- The questions that take several schedules: graph:sweep, graph:saturation and graph:what_if.
local analysis = require "parlab.dag.analysis"
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local positions = require "parlab.study.positions"
local problem = require "parlab.dag.problem"
local record = require "parlab.study.record"
local resources = require "parlab.dag.resources"
local results = require "parlab.dag.results"
local schema = require("parlab.base.options").schema
local study = require "parlab.study"
local sweep = require "parlab.dag.sweep"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"

local check = core.check

local questions = {}

local SWEEP = schema("parlab.SweepOptions", {
  { "p", "counts", "default: doublings up to twice the average parallelism" },
}, problem.OPTIONS)

---@param graph parlab.Graph
---@param options? parlab.SweepOptions
---@return parlab.Study
function questions.sweep(graph, options)
  local fn = "graph:sweep"
  options = SWEEP:check(fn, options)
  local list = options.p or sweep.doublings(analysis.analyze(fn, graph, false), options.speeds)
  local add, points = positions.collector()
  for _, row in ipairs(sweep.rows(fn, graph, sweep.distinct(list), options)) do
    if row.makespan < record.SHORTEST_TIME then
      check.fail(fn, "the graph takes no time, so it has no speedup")
    end
    add(row.p, nil, row.makespan)
  end
  local unequal = problem.unequal_workers(graph, options.speeds)
  local fastest = 1
  if options.speeds and unequal then
    fastest = tables.largest(table.move(options.speeds, 1, unequal, 1, {}))
  end
  local span, notes = graph:span(), tasks.notes(graph)
  local shortest, is_held_back = span / fastest, nil
  if resources.is_scarce(graph, options.memory) then
    shortest = problem.floor(fn, graph, options)
    local free = tasks.variant(graph, { pool = {}, memory = {} })
    is_held_back = shortest > problem.floor(fn, free, options) or nil
  end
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
        shortest = shortest,
        communication = graph.communication and true,
        resources = is_held_back,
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

local saturation_kind =
  results.kind("saturation", { p = fields.number "count", makespan = fields.real })

-- With communication, more workers than the width can help. Up to this size all are tried.
local MOST_TASKS_FOR_A_WORKER_EACH = 1000

---@param graph parlab.Graph
---@param options? { seed: integer?, effort: number?, memory: number? }
---@return parlab.Saturation
function questions.saturation(graph, options)
  local fn = "graph:saturation"
  options = SWEEP:check(fn, check.options(fn, options, { "seed", "effort", "memory" }))
  local compiled = tasks.compile(fn, graph)
  local all = graph.processors
  if not all and graph.communication and #graph.names <= MOST_TASKS_FOR_A_WORKER_EACH then
    all = problem.all_workers(graph, options)
  end
  local p = all or resources.most_cores(graph, #core.graph.wavefront(fn, compiled))
  local posed = problem.new(graph, options, p)
  local found = core.schedule.saturate(fn, problem.compile(fn, graph, posed), posed)
  if graph.communication and not all then
    found.optimal, found.proved = false, false
  end
  found.graph, found.notes = graph, tasks.notes(graph)
  return saturation_kind.new(found)
end

local TASKS = { annotation = "parlab.TaskName|parlab.TaskName[]" }
local SPEEDUP = { annotation = "number", check = fields.number "positive_or_huge" }

local WHAT_IF = schema("parlab.WhatIfOptions", {
  { "task", TASKS, "required: names, or else labels or their first words" },
  { "speedup", SPEEDUP, "of those tasks; default: math.huge, so that they take no time" },
  { "p", "count", "without it or @speeds, the workers are unlimited" },
}, problem.OPTIONS)

---What a graph gains if some of its tasks get faster.
---@class parlab.WhatIf
---@field graph parlab.Graph
---@field tasks parlab.TaskName[]
---@field speedup number of those
---@field p? integer nil for unlimited workers
---@field limited? boolean the workers are unlimited, but pools or memory are not
---@field before number the makespan if there is a limit, or else the span
---@field after number
---@field gain number before less after
---@field notes string[]

local what_if_kind =
  results.kind("what_if", { tasks = fields.table, before = fields.real, after = fields.real })

---@param graph parlab.Graph
---@param name parlab.TaskName
---@return integer[] numbers of the task of that name, or else of all with that label
local function find_tasks(graph, name)
  local numbers = { tasks.numbers(graph)[name] }
  if numbers[1] then
    return numbers
  end
  for number = 1, #graph.names do
    local label = graph.labels[number]
    if label and (label == name or label:match("%S+") == name) then
      table.insert(numbers, number)
    end
  end
  return numbers
end

---@param fn string
---@param graph parlab.Graph
---@param given any
---@return integer[] numbers
local function select_tasks(fn, graph, given)
  if type(given) ~= "table" then
    given = { tasks.check_name(fn, "task", given) }
  end
  local numbers = {}
  for _, name in ipairs(check_list(fn, "task", given, tasks.check_name)) do
    local found = find_tasks(graph, name)
    if not found[1] then
      check.fail(fn, "no task has the name or the label " .. tasks.quote(name))
    end
    tables.append(numbers, found)
  end
  return tables.distinct(numbers)
end

---What the span is to other graphs. Like it, this leaves communication out and takes least costs.
---@param fn string
---@param graph parlab.Tasks
---@param options table
---@return number
local function unlimited_makespan(fn, graph, options)
  local costs = tables.map(graph.costs, tasks.least_cost)
  local ideal = tasks.variant(graph, { costs = costs, communication = false, cores = {} })
  local width = #core.graph.wavefront(fn, tasks.compile(fn, ideal))
  return problem.solve(fn, ideal, sweep.quick_options(ideal, options, width), width).makespan
end

---@param graph parlab.Graph
---@param options parlab.WhatIfOptions
---@return parlab.WhatIf
function questions.what_if(graph, options)
  local fn = "graph:what_if"
  options = WHAT_IF:check(fn, options)
  local speedup = options.speedup or math.huge
  tasks.compile(fn, graph)
  local numbers = select_tasks(fn, graph, options.task)
  local changed = tables.join(graph.costs)
  for _, number in ipairs(numbers) do
    changed[number] = tasks.scale(changed[number] or 1, 1 / speedup)
  end
  local p = (options.p or options.speeds) and problem.new(graph, options, options.p).p
  local limited = not p and resources.is_scarce(graph, options.memory) or nil
  local function time_of(one)
    if p then
      return problem.solve(fn, one, options, p).makespan
    elseif limited then
      return unlimited_makespan(fn, one, options)
    end
    return core.graph.span(fn, tasks.compile(fn, one))
  end
  local before, after = time_of(graph), time_of(tasks.variant(graph, { costs = changed }))
  -- Shorter tasks still fit the old schedule, even if the search does not find it again.
  if speedup >= 1 then
    after = math.min(before, after)
  end
  return what_if_kind.new {
    graph = graph,
    tasks = tasks.names_of(graph, numbers),
    speedup = speedup,
    p = p,
    limited = limited,
    before = before,
    after = after,
    gain = before - after,
    notes = tasks.notes(graph),
  }
end

return questions
