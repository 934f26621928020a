-- A schedule or a run as one HTML page: the verdict, the charts, then the figures behind them.
local chart = require "parlab.view.chart"
local facts = require "parlab.dag.document.facts"
local gantt = require "parlab.dag.document.gantt"
local page = require "parlab.view.page"
local plots = require "parlab.dag.document.plots"
local sweep = require "parlab.dag.document.sweep"
local tag = require("parlab.view.markup").tag
local text = require "parlab.base.text"
local thin = require "parlab.view.thin"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local BAD, GOOD = 2, 3
local MOST_ROWS, MOST_TASKS, NAME_WIDTH = 40, 10, 70

---@class parlab.GraphPage
---@field result parlab.GraphSchedule|parlab.GraphRun
---@field view parlab.Timeline
---@field options table those of the schedules, and `title`
---@field analysis? parlab.GraphAnalysis nil after a failure, since the costs are then unknown
---@field rows? parlab.SweepRow[]

---@param heading string
---@param content table
---@return parlab.Node
local function section(heading, content)
  return tag("section", { tag("h2", { heading }), content })
end

---@param result parlab.GraphSchedule|parlab.GraphRun
---@param view parlab.Timeline
---@return table
local function verdict(result, view)
  if not result.failed then
    ---@cast result parlab.GraphSchedule
    return page.callout(result.optimal and GOOD or nil, facts.schedule(result))
  end
  ---@cast result parlab.GraphRun
  local failures = facts.failures(result, view, MOST_TASKS)
  return {
    page.callout(failures[1] and BAD, facts.run(result)),
    failures[1] and page.terms(failures)
      or page.remark("Below the chart, everything follows from the costs that this run measured."),
  }
end

---@param content parlab.GraphPage
---@return table
local function over_p(content)
  local graph, rows = content.view.graph, thin(content.rows, MOST_ROWS)
  local baseline = sweep.baseline(graph, content.options)
  return section("Schedules by the number of workers", {
    page.table(facts.sweep(rows, graph.unit)),
    baseline and page.remark(baseline),
    #rows < #content.rows and page.remark(("Showing %d of %d."):format(#rows, #content.rows)),
  })
end

---@param content parlab.GraphPage
---@param analysis parlab.GraphAnalysis of a graph that takes time
---@return table
local function details(content, analysis)
  local graph, rows, terms = analysis.graph, thin(content.rows, MOST_ROWS), {}
  local uniform = not (graph.communication or graph.processors or content.options.speeds)
  for i, row in ipairs(facts.measures(analysis)) do
    terms[i] = { row[1], row[2] .. ": " .. row[3] }
  end
  local sentence, cells = facts.gains(analysis, MOST_TASKS, NAME_WIDTH)
  return {
    page.gallery {
      chart.svg(plots.profile(analysis)),
      rows[2] and chart.svg(plots.makespan(analysis, rows, uniform)),
    },
    over_p(content),
    section("The graph", page.terms(terms)),
    section("The critical path, of " .. text.plural(#analysis.critical_path, "task"), {
      tag("p", { facts.critical_path(analysis, MOST_ROWS, NAME_WIDTH) }),
      tag("p", { sentence .. (cells and "." or "") }),
      cells and page.table(cells, true),
    }),
  }
end

---@param content parlab.GraphPage
---@return string
return function(content)
  local result, view, analysis = content.result, content.view, content.analysis
  local notes = {}
  for i, note in ipairs(facts.notes(analysis and not result.failed and analysis or result)) do
    notes[i] = page.remark(note)
  end
  local heading = (result.failed and "Run on " or "Schedule on ") .. text.plural(view.p, "worker")
  return page.document(content.options.title or words.title(view.graph), {
    analysis and page.remark(facts.size(analysis)),
    verdict(result, view),
    notes,
    tag("div", { class = "scroll", tabindex = 0, gantt(view, timeline.critical(view), heading) }),
    analysis and analysis.span > 0 and details(content, analysis),
  })
end
