-- What there is to say about a graph and its schedules, for both the terminal and the page.
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local facts = {}

local LONGEST_NOTE = 400

-- Ranking the gains of a longer path takes seconds.
local LONGEST_RANKED_PATH = 100000

---@param graph parlab.Graph
---@param name parlab.TaskName
---@param most integer characters
---@return string
function facts.name(graph, name, most)
  return words.task(name, next(graph.labels) and graph.labels[tasks.numbers(graph)[name]], most)
end

---@param result { notes: string[] }
---@return string[]
function facts.notes(result)
  local notes = {}
  for i, note in ipairs(result.notes) do
    notes[i] = words.shorten(note, LONGEST_NOTE)
  end
  return notes
end

---@param analysis parlab.GraphAnalysis
---@return string
function facts.size(analysis)
  return text.plural(analysis.tasks, "task") .. ", " .. text.plural(analysis.edges, "edge")
end

---@param analysis parlab.GraphAnalysis
---@return integer most tasks that run at once if each starts at its earliest
function facts.peak(analysis)
  local peak = 0
  for _, running in ipairs(analysis.profile.running) do
    peak = running > peak and running or peak
  end
  return peak
end

---@param analysis parlab.GraphAnalysis
---@return string[][] rows each a name, a value and its meaning
function facts.measures(analysis)
  local unit = analysis.graph.unit
  return {
    { "Work", words.time(analysis.work, unit), "all the tasks, one after another" },
    { "Span", words.time(analysis.span, unit), "the critical path, which no schedule can beat" },
    { "Parallelism", text.number(analysis.average_parallelism), "work over span" },
    { "Depth", text.count(analysis.depth), "the most tasks on a path" },
    { "Widest level", text.count(analysis.widest_level), "the most tasks at one depth" },
    analysis.width
      and { "Width", text.count(analysis.width), "the most tasks that can run at once" },
  }
end

---@param analysis parlab.GraphAnalysis
---@param most integer tasks
---@param name_width integer
---@return string
function facts.critical_path(analysis, most, name_width)
  local path, steps = analysis.critical_path, {}
  local left_out = #path > most + 1 and #path - most or 0
  for i = 1, #path - left_out do
    steps[i] = facts.name(analysis.graph, path[i > most // 2 and i + left_out or i], name_width)
  end
  if left_out > 0 then
    table.insert(steps, most // 2 + 1, ("(%d more)"):format(left_out))
  end
  return table.concat(steps, " → ")
end

---@param analysis parlab.GraphAnalysis of a graph that takes time
---@param most integer tasks
---@param name_width integer
---@return string sentence
---@return string[][]? cells
function facts.gains(analysis, most, name_width)
  if #analysis.critical_path > LONGEST_RANKED_PATH then
    return "The critical path is too long to rank its tasks here; `gains` has them all."
  elseif not analysis.gains[1] then
    return "Speeding up any one task leaves the span as it is: another path is as long."
  end
  local graph, cells = analysis.graph, { { "task", "cost", "gain", "of span" } }
  for i = 1, math.min(#analysis.gains, most) do
    local one = analysis.gains[i]
    cells[i + 1] = {
      facts.name(graph, one.task, name_width),
      words.time(one.cost, graph.unit),
      words.time(one.gain, graph.unit),
      text.percent(one.gain / analysis.span),
    }
  end
  return "What holds it back: the most that speeding up one task takes off the span", cells
end

---@param gap number above 0
---@return string
local function gap_text(gap)
  return gap < 1e-5 and "<0.001%" or text.percent(gap)
end

---@param schedule parlab.GraphSchedule
---@return string headline
---@return string detail
function facts.schedule(schedule)
  local unit = schedule.graph.unit
  local distance = schedule.optimal and "which is optimal"
    or schedule.lower == 0 and "against a lower bound of 0"
    or ("%s above the lower bound of %s"):format(
      gap_text(schedule.gap),
      words.time(schedule.lower, unit)
    )
  return ("Makespan %s, %s."):format(words.time(schedule.makespan, unit), distance),
    schedule.origin == "serial" and "It puts every task on one worker." or ("Found by %s."):format(
      schedule.origin == "exact" and "exact search" or schedule.origin
    )
end

---@param run parlab.GraphRun
---@return string headline
---@return string detail
function facts.run(run)
  local measured, failures = text.seconds(run.makespan), #run.times.failed
  if failures > 0 then
    return ("%s failed, and %d could not start."):format(
      text.plural(failures, "task"),
      #run.skipped
    ),
      ("The run ended after %s."):format(measured)
  end
  local headline, predicted = ("Makespan %s"):format(measured), run.predicted
  if not predicted then
    return headline .. ".", "There is no prediction, since a task that it ran has no cost."
  end
  headline = ("%s, against %s predicted."):format(headline, text.seconds(predicted))
  if predicted == 0 then
    return headline, ""
  end
  local excess = run.makespan / predicted - 1
  return headline,
    excess > 1 and ("That is %s times as long."):format(text.number(excess + 1))
      or ("That is %s %s."):format(text.percent(math.abs(excess)), excess < 0 and "less" or "more")
end

---@param run parlab.GraphRun
---@param view parlab.Timeline
---@param most integer tasks of each kind
---@return { [1]: string, [2]: string }[] terms
function facts.failures(run, view, most)
  local failed, terms = run.times.failed, {}
  local function name(task)
    return timeline.name(view, task, 40)
  end
  for i = 1, math.min(#failed, most) do
    local why = view.failed[failed[i]]:gsub("%s+$", ""):gsub("%s*\n%s*", "; ")
    terms[i] = { "Failed", name(failed[i]) .. ": " .. words.shorten(why, LONGEST_NOTE) }
  end
  terms[#terms + 1] = #failed > most and { "Failed", #failed - most .. " more" } or nil
  terms[#terms + 1] = run.skipped[1] and { "Skipped", words.some(run.times.skipped, most, name) }
  return terms
end

---@param rows parlab.SweepRow[]
---@param unit? "seconds"
---@return string[][] cells
function facts.sweep(rows, unit)
  local cells = { { "p", "makespan", "lower bound", "gap", "speedup", "efficiency", "found by" } }
  for i, row in ipairs(rows) do
    cells[i + 1] = {
      text.count(row.p),
      words.time(row.makespan, unit),
      words.time(row.lower, unit),
      row.optimal and "optimal" or row.lower > 0 and gap_text(row.gap) or "-",
      row.speedup and text.number(row.speedup) or "-",
      row.efficiency and text.percent(row.efficiency) or "-",
      row.origin .. (row.found_on and " on " .. row.found_on or ""),
    }
  end
  return cells
end

return facts
