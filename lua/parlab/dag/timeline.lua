-- A schedule or a run as who does what and when, and that in few enough cells for a chart.
local core = require "parlab.core"
local from_listing = require("parlab.dag.graph").from_listing
local tasks = require "parlab.dag.tasks"
local words = require "parlab.dag.document.words"

local timeline = {}

---Tasks go by their numbers.
---@class parlab.Timeline
---@field graph parlab.Graph as it was then; that of a run has the measured costs
---@field p integer
---@field makespan number
---@field worker integer[]
---@field start number[]
---@field finish number[]
---@field failed table<integer, string> why
---@field skipped table<integer, true>

---@param list table<integer, any>
---@param count integer
---@return table
local function prefix(list, count)
  return table.move(list, 1, count, 1, {})
end

---A graph only grows, so it was once the start of each of its lists.
---@param graph parlab.Graph
---@param task_count integer
---@param edges integer
---@return parlab.Graph
local function earlier(graph, task_count, edges)
  if #graph.names == task_count and #graph.from == edges and not graph.pending[1] then
    return graph
  end
  task_count, edges = math.min(task_count, #graph.names), math.min(edges, #graph.from)
  local communication = prefix(graph.communication or {}, edges)
  return from_listing {
    name = graph.name,
    unit = graph.unit,
    notes = graph.notes,
    names = prefix(graph.names, task_count),
    labels = graph.labels,
    costs = prefix(graph.costs, task_count),
    from = prefix(graph.from, edges),
    to = prefix(graph.to, edges),
    communication = next(communication) and communication,
  }
end

---@param graph parlab.Graph
---@param times parlab.TaskTimes
---@return parlab.Graph
local function as_measured(graph, times)
  local listing = { unit = "seconds", costs = {} }
  for _, key in ipairs { "name", "names", "labels", "from", "to" } do
    listing[key] = graph[key]
  end
  for task, start in ipairs(times.start) do
    listing.costs[task] = times.finish[task] - start
  end
  return from_listing(listing)
end

---@param result parlab.GraphSchedule|parlab.GraphRun
---@return parlab.Timeline
function timeline.of(result)
  local times = result.times --[[@as parlab.RawRun]]
  local graph = earlier(result.graph, #times.worker, result.listed_edges)
  local self = { p = result.p, makespan = result.makespan, failed = {}, skipped = {} }
  self.graph = times.failed and as_measured(graph, times) or graph
  self.worker, self.start, self.finish = times.worker, times.start, times.finish
  for _, task in ipairs(times.failed or {}) do
    self.failed[task] = result.failed[graph.names[task]]
  end
  for _, task in ipairs(times.skipped or {}) do
    self.skipped[task] = true
  end
  return self
end

---@param self parlab.Timeline
---@param task integer
---@param most integer characters
---@return string
function timeline.name(self, task, most)
  return words.task(self.graph.names[task], self.graph.labels[task], most)
end

---@param self parlab.Timeline
---@return table<integer, true> tasks on the critical path; none after a failure
function timeline.critical(self)
  local fn, marked = "graph:analyze", {}
  if not next(self.failed) then
    for _, task in ipairs(core.graph.analyze(fn, tasks.compile(fn, self.graph)).critical_path) do
      marked[task] = true
    end
  end
  return marked
end

---Time in equal cells, each with the mean of what covers it. Adding takes constant time.
---@param length number
---@param cells integer
---@return fun(start: number, finish: number, height: number) add
---@return fun(): number[] means
function timeline.histogram(length, cells)
  local changes = {}
  for cell = 1, cells + 2 do
    changes[cell] = 0.0
  end
  local function step(time, height)
    local at = length > 0 and math.min(time / length, 1) * cells or 0
    local cell, late = math.floor(at) + 1, at % 1 * height
    changes[cell], changes[cell + 1] = changes[cell] + height - late, changes[cell + 1] + late
  end
  local function add(start, finish, height)
    step(start, height)
    step(finish, -height)
  end
  return add,
    function()
      local means, sum = {}, 0
      for cell = 1, cells do
        sum = sum + changes[cell]
        means[cell] = sum > 1e-9 and sum or 0 -- less is what rounding leaves
      end
      return means
    end
end

---The parallelism profile as the mean number of running tasks in each of so many cells.
---@param analysis parlab.GraphAnalysis
---@param cells integer
---@return number[]
function timeline.profile(analysis, cells)
  local add, means = timeline.histogram(analysis.span, cells)
  local time = analysis.profile.time
  for i, running in ipairs(analysis.profile.running) do
    add(time[i], time[i + 1] or analysis.span, running)
  end
  return means()
end

---A row of a Gantt chart: one worker, or several neighbours.
---@class parlab.Lane
---@field label string
---@field bars integer[] the tasks that are drawn one by one
---@field merged integer how many others there are
---@field shades number[] the share of each cell that those fill
---@field busy number the share of its time that all its tasks fill

---@param self parlab.Timeline
---@return integer
local function last_worker(self)
  local last, skipped = 0, self.skipped
  for task, worker in ipairs(self.worker) do
    last = worker > last and not skipped[task] and worker or last
  end
  return last
end

---@param self parlab.Timeline
---@param most integer lanes
---@param cells integer
---@param least_share number of the makespan, below which a task is merged with its neighbours
---@return parlab.Lane[] lanes
---@return integer workers up to the last that has a task
function timeline.lanes(self, most, cells, least_share)
  local workers, lanes, length = last_worker(self), {}, self.makespan
  local group = math.max(1, math.ceil(workers / most))
  for first = 1, workers, group do
    local last = math.min(first + group - 1, workers)
    local lane = { bars = {}, merged = 0, busy = 0, height = 1 / (last - first + 1) }
    lane.label = last > first and first .. "-" .. last or tostring(first)
    lane.add, lane.means = timeline.histogram(length, cells)
    lanes[#lanes + 1] = lane
  end
  local shortest = group == 1 and least_share * length or math.huge
  for task, worker in ipairs(self.worker) do
    if not self.skipped[task] then
      local lane, start, finish =
        lanes[(worker - 1) // group + 1], self.start[task], self.finish[task]
      lane.busy = lane.busy + finish - start
      if finish - start >= shortest then
        lane.bars[#lane.bars + 1] = task
      else
        lane.merged = lane.merged + 1
        lane.add(start, finish, lane.height)
      end
    end
  end
  for _, lane in ipairs(lanes) do
    lane.shades, lane.busy = lane.means(), length > 0 and lane.busy * lane.height / length or 0
  end
  return lanes, workers
end

---@param self parlab.Timeline
---@param workers integer from `timeline.lanes`
---@return string?
function timeline.unused(self, workers)
  return self.p == workers + 1 and ("Worker %d has no task."):format(self.p)
    or self.p > workers and ("Workers %d to %d have no task."):format(workers + 1, self.p)
    or nil
end

return timeline
