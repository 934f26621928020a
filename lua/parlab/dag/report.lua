-- Writes a schedule or a run as an HTML page, or as its Gantt chart alone in SVG.
local analyze = require("parlab.dag.analysis").analyze
local document = require "parlab.dag.document"
local gantt = require "parlab.dag.timeline.gantt"
local problem = require "parlab.dag.problem"
local sweep = require "parlab.dag.sweep"
local timelines = require "parlab.dag.timelines"
local verdict = require "parlab.dag.verdict"
local view = require "parlab.view"
local words = require "parlab.dag.timeline.words"

local report = {}

local SCHEMA = require("parlab.base.options").schema(nil, { { "title", "string", "of the page" } })

---A page has the analysis and schedules for several p, even if only one was asked for.
---@param fn string
---@param answer parlab.GraphAnswer
---@param graph parlab.Tasks
local function complete(fn, answer, graph)
  local shown, speeds = answer.shown, answer.options.speeds
  if not answer.analysis then
    answer.analysis = analyze(fn, graph, not sweep.is_large(graph))
    if shown.failed then
      local note = "Below the chart, everything follows from the costs that this run measured."
      answer.notes = { note, table.unpack(shown.notes) }
    else
      answer.notes = answer.analysis.notes
      sweep.add_baseline_note(answer.notes, graph, speeds)
    end
  end
  if answer.single then
    local doublings = sweep.few_doublings(answer.analysis, speeds)
    local counts = sweep.distinct { shown.p, table.unpack(doublings) }
    local known = not shown.failed and shown or nil
    answer.rows = sweep.rows(fn, graph, counts, sweep.quick_options(graph, answer.options), known)
    if answer.saturation then
      sweep.improve_saturation(answer.saturation, answer.rows)
    end
    if not shown.failed then
      verdict.add_as_built(fn, answer)
    end
  end
end

---@param fn string
---@param path string
---@param answer parlab.GraphAnswer to which it adds what a page needs
---@return true? written
---@return string? message
function report.answer(fn, path, answer)
  local is_page = view.check_path(fn, path)
  local timeline, graph = timelines.marked(fn, answer.shown)
  if not is_page then
    local title = answer.options.title or timeline.name .. " on " .. words.workers(timeline)
    return view.write(path, { view.figure(gantt, timeline) }, words.shorten(title, 100))
  elseif graph then
    complete(fn, answer, graph)
  end
  return view.write(path, document.answer(answer, timeline))
end

---@param fn string
---@param path string
---@param result parlab.GraphSchedule|parlab.GraphRun
---@param options? { title: string? }
---@return true? written
---@return string? message
function report.result(fn, path, result, options)
  options = SCHEMA:check(fn, options)
  options.speeds, options.memory = result.speeds, result.memory
  -- A search that was worth its time for one p may not be for all those of the page.
  if not problem.is_search(result.algorithm) then
    options.algorithm = result.algorithm
  end
  local answer = { shown = result, options = options, notes = result.notes, single = true }
  return report.answer(fn, path, answer)
end

return report
