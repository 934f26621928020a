-- The plots of a graph's page, as plain data.
local axis = require "parlab.view.axis"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local plots = {}

local CELLS = 200

---@param analysis parlab.GraphAnalysis of a graph that takes time
---@return parlab.Chart
function plots.profile(analysis)
  local steps, span, average = {}, analysis.span, analysis.average_parallelism
  for cell, mean in ipairs(timeline.profile(analysis, CELLS)) do
    for side = cell - 1, cell do
      steps[#steps + 1] = { x = side / CELLS * span, y = mean, low = 0, high = mean }
    end
  end
  local level = { { x = 0, y = average }, { x = span, y = average } }
  return {
    title = "Parallelism on unlimited workers",
    note = ("Each step is the mean over 1/%d of the span."):format(CELLS),
    x = words.time_axis(analysis.graph.unit),
    y = { title = "tasks running", whole = true },
    lines = {
      { colour = 1, points = steps },
      { kind = "guide", label = "average", points = level },
    },
  }
end

---Graham's bound holds for greedy schedules on equal workers without communication.
---@param analysis parlab.GraphAnalysis
---@param rows parlab.SweepRow[] whose lower bounds are above 0
---@param with_upper boolean
---@return parlab.Chart
function plots.makespan(analysis, rows, with_upper)
  local unit, counts, found, lower, upper = analysis.graph.unit, {}, {}, {}, {}
  for i, row in ipairs(rows) do
    local p, tip = row.p, ("p = %d: %s"):format(row.p, words.time(row.makespan, unit))
    counts[i], found[i], lower[i] =
      p, { x = p, y = row.makespan, tip = tip }, { x = p, y = row.lower }
    upper[i] = { x = p, y = analysis.span + (analysis.work - analysis.span) / p }
  end
  local x = { title = "workers", ticks = counts, label = text.count }
  local y = words.time_axis(unit)
  if axis.is_geometric(counts) then
    x.base, y.base = 2, 10
  else
    y.include = { 0 }
  end
  local lines = { { kind = "guide", label = "lower bound", colour = 3, points = lower } }
  lines[2] = with_upper and { kind = "guide", label = "greedy bound", colour = 2, points = upper }
    or nil
  lines[#lines + 1] = { label = "schedule", colour = 1, points = found }
  return { title = "Makespan against its bounds", x = x, y = y, lines = lines }
end

return plots
