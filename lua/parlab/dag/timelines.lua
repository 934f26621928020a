-- The timelines of a graph's results: its tasks are the spans, and its edges are the links.
local core = require "parlab.core"
local resources = require "parlab.dag.resources"
local tables = require "parlab.base.tables"
local tasks = require "parlab.dag.tasks"
local words = require "parlab.dag.timeline.words"

local timelines = {}

---@param graph parlab.Tasks
---@return string
function timelines.name(graph)
  return words.shorten(graph.name or "Task graph", 40)
end

---Each task at its earliest, on unlimited workers.
---@param analysis parlab.GraphAnalysis
---@return parlab.Timeline
function timelines.earliest(analysis)
  local graph, finish = analysis.graph, {}
  for task, start in ipairs(analysis.starts) do
    finish[task] = start + tasks.least_cost(graph.costs[task])
  end
  return {
    name = timelines.name(graph),
    title = "Earliest starts",
    noun = "task",
    unit = graph.unit,
    length = analysis.span,
    peak = tables.largest(analysis.profile.running),
    spans = {
      name = graph.names,
      worker = {},
      start = analysis.starts,
      finish = finish,
      cores = graph.cores,
    },
  }
end

---@param spans parlab.Spans of all the tasks
---@param run parlab.GraphRun
---@return parlab.Spans spans of those that ran, with their failures
local function after_failure(spans, run)
  local is_skipped = tables.set(run.skipped)
  local kept = { failure = {} }
  for property in pairs(spans) do
    kept[property] = {}
  end
  for task = 1, #spans.start do
    local name, span = spans.name[task], #kept.start + 1
    if not is_skipped[name] then
      for property, list in pairs(spans) do
        kept[property][span] = list[task]
      end
      kept.failure[span] = run.failed[name] and tostring(run.failed[name])
    end
  end
  return kept
end

---@param result parlab.GraphSchedule|parlab.GraphRun
---@return parlab.Timeline
---@return parlab.Tasks graph as it was then
function timelines.of(result)
  local times = result.times
  local graph = tasks.earlier(result.graph, #times.worker, result.listed_edges)
  local timeline = {
    name = timelines.name(graph),
    title = "Schedule",
    noun = "task",
    unit = graph.unit,
    workers = result.p,
    length = result.makespan,
    spans = {
      name = graph.names,
      kind = graph.labels,
      worker = times.worker,
      helpers = times.helpers,
      cores = resources.narrowed(graph, result.p).cores,
      start = times.start,
      finish = times.finish,
    },
    links = { from = graph.from, to = graph.to },
  }
  if result.failed then
    ---@cast result parlab.GraphRun
    timeline.title, timeline.unit = "Run", "seconds"
    if next(result.failed) then
      timeline.spans, timeline.links = after_failure(timeline.spans, result), nil
    end
  end
  return timeline, graph
end

---@param graph parlab.Tasks
---@param timeline parlab.Timeline of its run
---@return parlab.Tasks graph in which each task costs what it took
local function as_measured(graph, timeline)
  local spans, costs = timeline.spans, {}
  for span, start in ipairs(spans.start) do
    costs[span] = spans.finish[span] - start
  end
  local changes = { costs = costs, unit = timeline.unit, notes = {}, communication = false }
  changes.name, changes.estimated = timeline.name, {}
  return tasks.variant(graph, changes)
end

---Like `timelines.of`, with the critical path marked. That of a run is by its measured costs.
---@param fn string
---@param result parlab.GraphSchedule|parlab.GraphRun
---@return parlab.Timeline
---@return parlab.Tasks? graph with those costs; nil after a failure, which leaves them unknown
function timelines.marked(fn, result)
  local timeline, graph = timelines.of(result)
  if timeline.spans.failure then
    return timeline, nil
  elseif result.failed then
    graph = as_measured(graph, timeline)
  end
  local path = core.graph.analyze(fn, tasks.compile(fn, graph)).critical_path
  timeline.spans.critical = tables.set(path)
  return timeline, graph
end

return timelines
