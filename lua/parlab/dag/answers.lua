-- The usual questions about a graph all at once: for graph:report, and for `parlab dag`.
local analyze = require("parlab.dag.analysis").analyze
local document = require "parlab.dag.document"
local json = require "parlab.base.json"
local problem = require "parlab.dag.problem"
local questions = require "parlab.dag.questions"
local report = require "parlab.dag.report"
local resources = require "parlab.dag.resources"
local schedule = require "parlab.dag.schedule"
local sweep = require "parlab.dag.sweep"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local verdict = require "parlab.dag.verdict"
local view = require "parlab.view"

local answers = {}

local REPORT = require("parlab.base.options").schema("parlab.GraphReportOptions", {
  { "p", "counts", "the Gantt chart is of the largest; default: to suit the graph" },
  { "title", "string", "default: the graph's name" },
}, problem.OPTIONS)

---The analysis, and the schedule for the largest p or else for a typical one.
---@param fn string
---@param graph parlab.Graph
---@param options table checked; those of `graph:report`, and `width`
---@return parlab.GraphAnswer answer without rows
---@return integer[] counts
local function start(fn, graph, options)
  local with_width = options.width
  if with_width == nil then
    with_width = not sweep.is_large(graph)
  end
  local analysis = analyze(fn, graph, with_width)
  local counts = sweep.distinct(options.p or sweep.few_doublings(analysis, options.speeds))
  local p = counts[#counts]
  if not (options.p or problem.unequal_workers(graph, options.speeds)) then
    p = counts[#counts - 1] -- the last doubling leaves most workers idle
  end
  sweep.add_baseline_note(analysis.notes, graph, options.speeds)
  local answer = {
    analysis = analysis,
    shown = schedule.new(fn, graph, sweep.quick_options(graph, options, p)),
    single = options.p and #counts == 1,
    options = options,
    notes = analysis.notes,
  }
  return answer, counts
end

---Without a search, it is the workers on which every task can start at its earliest.
---@param analysis parlab.GraphAnalysis
---@param options table
---@return parlab.Saturation?
local function find_saturation(analysis, options)
  local graph = analysis.graph
  if options.speeds or analysis.span == 0 then
    return nil
  elseif analysis.width and not sweep.is_large(graph) then
    local own = { seed = options.seed, effort = options.effort, memory = options.memory }
    return questions.saturation(graph, own)
  elseif resources.is_scarce(graph, options.memory) then
    return nil
  elseif not (graph.communication or graph.processors) then
    local p, span = tables.largest(analysis.profile.running), analysis.span
    return { graph = graph, p = p, makespan = span, optimal = true, proved = false, notes = {} }
  end
end

---Adds the schedules for each p, the saturation and the verdict.
---@param fn string
---@param answer parlab.GraphAnswer
---@param counts integer[]
local function complete(fn, answer, counts)
  local analysis, options = answer.analysis --[[@as parlab.GraphAnalysis]], answer.options
  local quick = sweep.quick_options(analysis.graph, options)
  answer.rows = sweep.rows(fn, analysis.graph, counts, quick, answer.shown)
  answer.saturation = find_saturation(analysis, options)
  if answer.saturation then
    sweep.improve_saturation(answer.saturation, answer.rows)
  end
  verdict.add_as_built(fn, answer)
  answer.verdict = verdict.find(fn, answer)
end

---@param graph parlab.Graph
---@param path string
---@param options? parlab.GraphReportOptions
---@return true? written
---@return string? message
function answers.report(graph, path, options)
  local fn = "graph:report"
  options = REPORT:check(fn, options)
  local is_page = view.check_path(fn, path)
  problem.check(fn, options)
  local answer, counts = start(fn, graph, options)
  if is_page then
    complete(fn, answer, counts)
  end
  return report.answer(fn, path, answer)
end

---@param fn string
---@param graph parlab.Graph
---@param options table checked; those of `graph:report`, and `width`
---@param changes { task: string, speedup: number? }[] each is tried on the span, and on a single p
---@return parlab.GraphAnswer
function answers.find(fn, graph, options, changes)
  local what_ifs, counts = {}, sweep.distinct(options.p or {})
  -- These come first, so that a mistaken name is found without a wait.
  for _, change in ipairs(changes) do
    local unlimited = tables.update({ memory = options.memory }, change)
    table.insert(what_ifs, questions.what_if(graph, unlimited))
    if #counts == 1 then
      local question = sweep.quick_options(graph, options, counts[1]) --[[@as table]]
      question.task, question.speedup = change.task, change.speedup
      table.insert(what_ifs, questions.what_if(graph, question))
    end
  end
  local answer
  answer, counts = start(fn, graph, options)
  answer.what_if = what_ifs
  complete(fn, answer, counts)
  return answer
end

---@param answer parlab.GraphAnswer
---@return string
function answers.text(answer)
  return view.text(document.answer(answer))
end

---@param source table
---@param keys string separated by blanks
---@return table
local function pick(source, keys)
  return tables.pick(source, text.words(keys))
end

local ANALYSIS = "tasks edges work span average_parallelism depth widest_level width wavefront "
  .. "critical_path gains missing_costs notes"
local ORDER = { "name", "unit", "task", "tasks", "edges", "work", "span", "p", "worker", "start" }

---@param graph parlab.Tasks of a recorded build
---@return table[]
local function list_steps(graph)
  local steps = {}
  for task, name in ipairs(graph.names) do
    steps[task] = pick(graph.build.steps[task] or {}, "time cpu memory cores tool_time")
    steps[task].task, steps[task].cost, steps[task].after = name, graph.costs[task], {}
  end
  for edge, from in ipairs(graph.from) do
    table.insert(steps[graph.to[edge]].after, graph.names[from])
  end
  return steps
end

---@param answer parlab.GraphAnswer from `answers.find`
---@return string
function answers.json(answer)
  local graph, data = answer.shown.graph, pick(answer.analysis, ANALYSIS)
  data.name, data.unit = graph.name, graph.unit
  data.schedules = answer.rows
  data.saturation = answer.saturation and pick(answer.saturation, "p makespan optimal proved")
  data.verdict = answer.verdict
  if graph.build then
    data.build = pick(graph.build, "tool version time up_to_date")
    data.steps = graph.build.time and list_steps(graph)
  end
  data.what_if = {}
  for i, what_if in ipairs(answer.what_if) do
    data.what_if[i] = pick(what_if, "tasks speedup p limited before after gain")
  end
  if answer.single then
    local times = answer.shown.times
    data.slots = {}
    for task, name in ipairs(graph.names) do
      local worker, from, to = times.worker[task], times.start[task], times.finish[task]
      data.slots[task] = { task = name, worker = worker, start = from, finish = to }
      data.slots[task].workers = graph.cores[task] and answer.shown.slots[name].workers
    end
  end
  return json.encode(data, ORDER)
end

return answers
