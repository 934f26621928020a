-- What `parlab dag` finds out about a graph, and that as text or JSON.
local console = require "parlab.cli.console"
local facts = require "parlab.dag.document.facts"
local json = require "parlab.base.json"
local sweep = require "parlab.dag.document.sweep"
local tasks = require "parlab.dag.tasks"
local terminal = require "parlab.dag.document.terminal"
local text = require "parlab.base.text"

local answers = {}

---@class parlab.GraphAnswers
---@field analysis parlab.GraphAnalysis which holds the notes of all the others
---@field rows parlab.SweepRow[]
---@field schedule parlab.GraphSchedule for the largest p that was asked for, or a typical one
---@field single boolean one p was asked for
---@field saturation? parlab.Saturation
---@field what_if parlab.WhatIf[]

---A name may itself hold "=", so it is tried whole first.
---@param graph parlab.Graph
---@param word string TASK or TASK=SPEEDUP
---@return string task
---@return number? speedup
local function parse_what_if(graph, word)
  local task, speedup = word:match("^(.*)=(.*)$")
  if not task or tasks.numbers(graph)[word] then
    return word
  end
  return task,
    tonumber(speedup) or console.misuse(
      ("the speedup in --what-if %s is not a number"):format(word)
    )
end

---@param graph parlab.Graph
---@param word string
---@param question table the options of a schedule, or none for unlimited workers
---@return parlab.WhatIf
local function what_if(graph, word, question)
  question.task, question.speedup = parse_what_if(graph, word)
  local answer = graph:what_if(question)
  answer.notes = {}
  return answer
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
    local searched = graph:saturation { seed = options.seed, effort = options.effort }
    searched.notes = {}
    return searched
  elseif not (graph.communication or graph.processors) then
    local p, span = facts.peak(analysis), analysis.span
    return { graph = graph, p = p, makespan = span, optimal = true, proved = false, notes = {} }
  end
end

---The rows had searches of their own, so one of them may know better.
---@param saturation parlab.Saturation
---@param rows parlab.SweepRow[]
local function learn_from_rows(saturation, rows)
  for _, row in ipairs(rows) do
    local slack = (row.p < saturation.p and 1e-12 or -1e-12) * saturation.makespan
    if row.makespan <= saturation.makespan + slack then
      saturation.p, saturation.makespan = row.p, row.makespan
    end
  end
end

---@param fn string
---@param graph parlab.Graph
---@param counts integer[] rising; none for a sweep that suits the graph
---@param options table the command's arguments
---@return parlab.GraphAnswers
function answers.find(fn, graph, counts, options)
  local found, p, large =
    { single = #counts == 1, what_if = {} }, counts[#counts], sweep.is_large(graph)
  sweep.check(fn, options, p, graph)
  for _, word in ipairs(options.what_if) do
    table.insert(found.what_if, what_if(graph, word, {}))
    if found.single then
      table.insert(found.what_if, what_if(graph, word, sweep.options(graph, options, p)))
    end
  end
  local analysis = graph:analyze { width = options.width or not (options.no_width or large) }
  if not p then
    counts, p = sweep.default_counts(analysis, options.speeds)
  end
  found.analysis, found.schedule = analysis, graph:schedule(sweep.options(graph, options, p))
  found.rows, found.schedule.notes = sweep.rows(fn, graph, counts, options, found.schedule), {}
  found.saturation = find_saturation(analysis, options)
  if found.saturation then
    learn_from_rows(found.saturation, found.rows)
  end

  local notes = analysis.notes
  notes[#notes + 1] = sweep.baseline(graph, options)
  if large and not (options.width or options.no_width) then
    notes[#notes + 1] = "The graph is large, so its width is left out: --width finds it."
  end
  if large and not (options.algorithm or options.effort) then
    notes[#notes + 1] = "No search was made for shorter schedules: --algorithm best makes one."
  end
  return found
end

---@param found parlab.GraphAnswers
---@return string
function answers.text(found)
  local analysis = found.analysis
  local blocks = { terminal.analysis(analysis) }
  if analysis.tasks > 0 then
    blocks[2] = text.columns(facts.sweep(found.rows, analysis.graph.unit), { [7] = true })
    blocks[3] = found.single and terminal.schedule(found.schedule) or nil
  end
  blocks[#blocks + 1] = found.saturation and terminal.saturation(found.saturation)
  for _, answer in ipairs(found.what_if) do
    blocks[#blocks + 1] = terminal.what_if(answer)
  end
  return table.concat(blocks, "\n\n")
end

---@param source table
---@param keys string separated by blanks
---@return table
local function pick(source, keys)
  local picked = {}
  for key in keys:gmatch("%S+") do
    picked[key] = source[key]
  end
  return picked
end

---@param schedule parlab.GraphSchedule
---@return table[]
local function slots(schedule)
  local list, times = {}, schedule.times
  for task, name in ipairs(schedule.graph.names) do
    list[task] = {
      task = name,
      worker = times.worker[task],
      start = times.start[task],
      finish = times.finish[task],
    }
  end
  return list
end

local ANALYSIS = "tasks edges work span average_parallelism depth widest_level width wavefront "
  .. "critical_path gains missing_costs notes"
local ORDER = { "name", "unit", "task", "tasks", "edges", "work", "span", "p", "worker", "start" }

---@param found parlab.GraphAnswers
---@return string
function answers.json(found)
  local graph, document = found.analysis.graph, pick(found.analysis, ANALYSIS)
  document.name, document.unit, document.schedules = graph.name, graph.unit, found.rows
  document.slots = found.single and slots(found.schedule) or nil
  document.saturation = found.saturation and pick(found.saturation, "p makespan optimal proved")
  document.what_if = {}
  for i, answer in ipairs(found.what_if) do
    document.what_if[i] = pick(answer, "tasks speedup p before after gain")
  end
  return json.encode(document, ORDER)
end

return answers
