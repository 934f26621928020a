-- Writes a graph, a schedule or a run as an HTML page, or as the Gantt chart alone in SVG.
local core = require "parlab.core"
local gantt = require "parlab.dag.document.gantt"
local html = require "parlab.dag.document.html"
local over_p = require "parlab.dag.sweep"
local schedule = require "parlab.dag.schedule"
local sweep = require "parlab.dag.document.sweep"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local check = core.check

local report = {}

---@class parlab.GraphReportOptions: parlab.ScheduleOptions
---@field p? integer|integer[]|string the Gantt chart is of the largest; default: to suit the graph
---@field title? string default: the graph's name

---@param fn string
---@param path string
---@param title? string
---@return boolean is_page
function report.check(fn, path, title)
  if title ~= nil then
    check.string(fn, "title", title)
  end
  return require("parlab.view").check_path(fn, path)
end

---@param graph parlab.Graph
---@return parlab.GraphAnalysis
local function analyze(graph)
  return graph:analyze { width = not sweep.is_large(graph) }
end

---@param content parlab.GraphPage
---@return string
local function as_page(content)
  local result, view, options = content.result, content.view, content.options
  if not next(view.failed) then
    content.analysis = content.analysis or analyze(view.graph)
  end
  if content.analysis and not content.rows then
    local counts = sweep.default_counts(content.analysis, options.speeds)
    counts[#counts + 1] = view.p
    local known = not result.failed and result or nil --[[@as parlab.GraphSchedule?]]
    content.rows =
      sweep.rows("report", content.analysis.graph, over_p.counts("report", counts), options, known)
  end
  return html(content)
end

---@param fn string
---@param result parlab.GraphSchedule|parlab.GraphRun
---@param path string
---@param options table those of the other schedules on the page, and `title`
---@param known? { analysis: parlab.GraphAnalysis?, rows: parlab.SweepRow[]? } not worked out again
---@return true? written
---@return string? message
function report.write(fn, result, path, options, known)
  local view = timeline.of(result)
  if report.check(fn, path, options.title) then
    local content = { result = result, view = view, options = options }
    content.analysis, content.rows = known and known.analysis, known and known.rows
    return core.text.write_file(path, as_page(content))
  end
  local title = options.title or words.title(view.graph) .. " on " .. text.plural(view.p, "worker")
  return core.text.write_file(path, gantt(view, timeline.critical(view), title).source)
end

---@param fn string
---@param result parlab.GraphSchedule|parlab.GraphRun
---@param path string
---@param options? { title: string? }
---@return true? written
---@return string? message
function report.result(fn, result, path, options)
  -- A search that was worth its time for one p may not be for all those of the page.
  return report.write(fn, result, path, {
    title = check.options(fn, options, { "title" }).title,
    algorithm = not schedule.is_search(result.algorithm) and result.algorithm or nil,
    speeds = result.speeds,
  })
end

---@param graph parlab.Graph
---@param path string
---@param options? parlab.GraphReportOptions
---@return true? written
---@return string? message
function report.graph(graph, path, options)
  local fn = "graph:report"
  options = check.options(fn, options, { "title", table.unpack(schedule.OPTIONS) })
  local is_page = report.check(fn, path, options.title)
  local counts = options.p ~= nil and over_p.counts(fn, options.p) or {}
  sweep.check(fn, options, counts[#counts], graph)
  tasks.compile(fn, graph)
  local analysis = analyze(graph)
  local p = counts[#counts] or select(2, sweep.default_counts(analysis, options.speeds))
  local shown = graph:schedule(sweep.options(graph, options, p))
  local rows = is_page and counts[2] and sweep.rows(fn, graph, counts, options, shown) or nil
  return report.write(fn, shown, path, options, { analysis = analysis, rows = rows })
end

return report
