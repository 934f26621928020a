-- A graph's results as text for a terminal: at most 80 columns wide, and short for any graph.
local facts = require "parlab.dag.document.facts"
local sketch = require "parlab.dag.document.sketch"
local text = require "parlab.base.text"
local timeline = require "parlab.dag.timeline"
local words = require "parlab.dag.document.words"

local terminal = {}

local MOST_STEPS, MOST_GAINS, MOST_NAMED = 6, 5, 5
local NAME_WIDTH, LONGEST_WORD = 36, 70

---@param sentences string
---@param lead? string
---@return string
local function paragraph(sentences, lead)
  return text.wrap(
    sentences:gsub("[^ ]+", function(word)
      return words.shorten(word, LONGEST_WORD)
    end),
    lead
  )
end

---@param result { notes: string[] }
---@param blocks string[]
---@return string
local function with_notes(result, blocks)
  local notes = facts.notes(result)
  for i, note in ipairs(notes) do
    notes[i] = paragraph(note)
  end
  blocks[#blocks + 1] = notes[1] and table.concat(notes, "\n")
  return table.concat(blocks, "\n\n")
end

---@param analysis parlab.GraphAnalysis
---@return string
function terminal.analysis(analysis)
  local blocks = { paragraph(words.title(analysis.graph) .. ": " .. facts.size(analysis)) }
  if analysis.tasks > 0 then
    blocks[2] = text.columns(facts.measures(analysis), { true, false, true })
  end
  if analysis.span > 0 then
    local sentence, cells = facts.gains(analysis, MOST_GAINS, NAME_WIDTH)
    blocks[3] = ("Critical path, of %s\n%s"):format(
      text.plural(#analysis.critical_path, "task"),
      paragraph(facts.critical_path(analysis, MOST_STEPS, NAME_WIDTH), "  ")
    )
    blocks[4] = sentence .. (cells and "\n" .. text.columns(cells, { true }) or "")
    blocks[5] = ("Mean tasks running on unlimited workers (the peak is %d)\n%s"):format(
      facts.peak(analysis),
      sketch.profile(analysis)
    )
  end
  return with_notes(analysis, blocks)
end

---@param result { graph: parlab.Graph, p: integer }
---@param kind string
---@return string
local function heading(result, kind)
  return ("%s: %s on %s"):format(words.title(result.graph), kind, text.plural(result.p, "worker"))
end

---@param bounds parlab.GraphBounds
---@return string
function terminal.bounds(bounds)
  local unit, upper = bounds.graph.unit, bounds.upper
  local rows = {
    { "Classic", words.time(bounds.classic, unit), "the span, or the work shared evenly" },
    { "Lower", words.time(bounds.lower, unit), "no schedule is shorter" },
    upper and { "Upper", words.time(upper, unit), "no greedy schedule is longer" },
  }
  return with_notes(
    bounds,
    { heading(bounds, "bounds"), text.columns(rows, { true, false, true }) }
  )
end

---@param view parlab.Timeline
---@param title string
---@param headline string
---@param detail string
---@return string[] blocks
local function charted(view, title, headline, detail)
  local chart, key = sketch.gantt(view)
  return {
    title .. "\n" .. paragraph(headline .. " " .. detail),
    chart and key and chart .. "\n" .. paragraph(key),
  }
end

---@param schedule parlab.GraphSchedule
---@return string
function terminal.schedule(schedule)
  return with_notes(
    schedule,
    charted(timeline.of(schedule), heading(schedule, "schedule"), facts.schedule(schedule))
  )
end

---@param run parlab.GraphRun
---@return string
function terminal.run(run)
  local view, lines = timeline.of(run), {}
  local blocks = charted(view, heading(run, "run"), facts.run(run))
  for i, term in ipairs(facts.failures(run, view, MOST_NAMED)) do
    lines[i] = paragraph(term[2], ("%-9s"):format(term[1] .. ":"))
  end
  blocks[#blocks + 1] = lines[1] and table.concat(lines, "\n")
  return with_notes(run, blocks)
end

---@param saturation parlab.Saturation
---@return string
function terminal.saturation(saturation)
  local template = saturation.optimal
      and "Beyond %s, more buy nothing: the makespan is then %s, the least possible."
    or "Beyond %s, no shorter schedule was found: the makespan is then %s. It is not proved that "
      .. "fewer cannot match that, nor that more cannot beat it."
  if saturation.optimal and not saturation.proved then
    template = template .. " Fewer may do as well."
  end
  return with_notes(saturation, {
    paragraph(
      template:format(
        text.plural(saturation.p, "worker"),
        words.time(saturation.makespan, saturation.graph.unit)
      )
    ),
  })
end

---@param answer parlab.WhatIf
---@return string
function terminal.what_if(answer)
  local unit, speedup = answer.graph.unit, answer.speedup
  local who = words.some(answer.tasks, 3, function(name)
    return facts.name(answer.graph, name, NAME_WIDTH)
  end)
  local change = speedup == math.huge and "took no time"
    or text.format("ran %.4g times as fast", speedup)
  local subject = answer.p and "the makespan on " .. text.plural(answer.p, "worker") or "the span"
  local before, after = words.time(answer.before, unit), words.time(answer.after, unit)
  local outcome = math.abs(answer.gain) <= 1e-12 * answer.before and "stay at " .. before
    or ("%s from %s to %s, by %s"):format(
      answer.gain > 0 and "fall" or "rise",
      before,
      after,
      answer.before > 0 and text.percent(math.abs(answer.gain) / answer.before) or after
    )
  local sentence = "If %s %s, %s would %s."
  return with_notes(answer, {
    paragraph(sentence:format(answer.tasks[1] and who or "no task", change, subject, outcome)),
  })
end

return terminal
