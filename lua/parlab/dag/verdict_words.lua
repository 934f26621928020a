-- A graph's verdict in words.
local targets = require "parlab.dag.builds.targets"
local tasks = require "parlab.dag.tasks"
local text = require "parlab.base.text"
local verdict = require "parlab.dag.verdict"
local view = require "parlab.view"
local words = require "parlab.dag.timeline.words"

local LONGEST_NAME, FAR_FEWER = 48, 0.75

---@class parlab.VerdictWords
---@field found parlab.GraphVerdict
---@field analysis parlab.GraphAnalysis
---@field graph parlab.Tasks
---@field task string what a task is called
---@field worker string
---@field culprit? "task"|"pool"|"tool"
local Words = {}
Words.__index = Words

---@param value number
---@return string
function Words:time(value)
  return words.time(value, self.graph.unit)
end

---@param name parlab.TaskName
---@return string
function Words:name(name)
  local graph = self.graph
  local label = next(graph.labels) and graph.labels[tasks.numbers(graph)[name]]
  return words.name(name, label, LONGEST_NAME)
end

---@param after number
---@return string
function Words:gain(after)
  return ("%s, %s less"):format(self:time(after), text.percent(1 - after / self.found.time))
end

---@param culprit? { after: number }
---@return boolean
function Words:matters(culprit)
  return culprit ~= nil and culprit.after <= (1 - verdict.NEAR) * self.found.time
end

---@return "task"|"pool"|"tool"|nil culprit that with the most to gain, if that matters
function Words:find_culprit()
  local found, first = self.found, nil
  for _, kind in ipairs { "pool", "task", "tool" } do
    if self:matters(found[kind]) and (not first or found[kind].after < found[first].after) then
      first = kind
    end
  end
  return first
end

---@return string sentences each with a blank after it
function Words:caveats()
  local analysis, build, sentences = self.analysis, self.graph.build, {}
  if self.found.estimate then
    table.insert(sentences, ("An estimate, since %s. "):format(self.found.estimate))
  elseif analysis.edges == 0 and analysis.tasks > 1 and not build then
    table.insert(sentences, "No dependencies are given. ")
  end
  if analysis.missing_costs == analysis.tasks and not self.graph.unit then
    table.insert(sentences, ("No costs are given, so each %s counts as 1. "):format(self.task))
  end
  if build and (build.up_to_date or 0) > verdict.NEAR * analysis.tasks then
    local verb = build.up_to_date == 1 and "was" or "were"
    local template = "A partial build: %s %s up to date, and left out. "
    table.insert(sentences, template:format(text.plural(build.up_to_date, "step"), verb))
  end
  return table.concat(sentences)
end

---@return string
function Words:headline()
  local found, build = self.found, self.graph.build
  local workers, time = text.plural(found.p, self.worker), self:time(found.time)
  local timing = ("On %s it can take %s."):format(workers, time)
  if build and found.is_as_built then
    timing = ("On %s, %s -j%d takes %s."):format(workers, build.tool, found.p, time)
  end
  local culprit = ("No single %s holds it back."):format(self.task)
  if self.culprit == "pool" then
    local name = words.shorten(found.pool.name, LONGEST_NAME)
    culprit = ("The pool %s, of depth %d, holds it back."):format(name, found.pool.depth)
  elseif self.culprit == "tool" and build then
    local example = build.tool == "make" and ", such as $(shell ...)," or ""
    culprit = ("What %s itself does between the steps%s holds it back."):format(build.tool, example)
  elseif self.culprit == "task" then
    culprit = ("The %s %s holds it back the most."):format(self.task, self:name(found.task.name))
  end
  return self:caveats() .. timing .. " " .. culprit
end

---@return string?
function Words:evidence()
  local found, sentences = self.found, {}
  local task, pool = found.task, found.pool
  if task then
    local is_named = self.culprit == "task"
    sentences[1] = ("%s %s took no time instead of %s, the whole would take %s."):format(
      self:matters(task) and "If" or "Even if",
      is_named and "that" or self:name(task.name),
      self:time(task.cost),
      self:gain(task.after)
    )
  end
  if self.culprit == "tool" then
    local sentence = ("Without that it would take %s."):format(self:gain(found.tool.after))
    table.insert(sentences, 1, sentence)
  end
  if pool and self.culprit == "pool" then
    local sentence = ("Without that limit it would take %s."):format(self:gain(pool.after))
    table.insert(sentences, 1, sentence)
  elseif pool and self:matters(pool) then
    local name = words.shorten(pool.name, LONGEST_NAME)
    table.insert(sentences, ("Without the pool %s: %s."):format(name, self:gain(pool.after)))
  end
  if self.analysis.work / found.p >= (1 - 2 * verdict.NEAR) * found.time and found.p > 1 then
    table.insert(sentences, ("The %ss are busy nearly all the time."):format(self.worker))
  end
  return sentences[1] and table.concat(sentences, " ")
end

---@return string?
function Words:worth_having()
  local enough, fewer = self.found.enough, self.found.enough_if_reordered
  if not enough then
    return nil
  end
  local is_wasteful = fewer and fewer.p <= FAR_FEWER * enough.p and self.culprit ~= "tool"
  local shown = is_wasteful and fewer or enough
  local sentence = ("%s %s worth having: %sit then takes %s, and more would gain under %s."):format(
    text.plural(shown.p, self.worker),
    shown.p == 1 and "is" or "are",
    is_wasteful and "in a better order " or "",
    self:time(shown.time),
    text.format("%g%%", 100 * verdict.NEAR)
  )
  if is_wasteful then
    return ("%s The present order needs %s."):format(sentence, text.plural(enough.p, self.worker))
  end
  return sentence
end

---@param build parlab.Build
---@return string
local function order_of(build)
  if build.tool == "make" then
    return "Make starts prerequisites in the order in which they are listed"
  elseif targets.is_from(build, 1, 12) then
    return "Ninja counts a chain's commands, not their times, and then follows its manifest"
  end
  return "Before 1.12, ninja starts steps in the order of its manifest"
end

---A schedule lets the tool's own time overlap, which no order can do.
---@return string?
function Words:better_order()
  local found = self.found
  if not (found.is_as_built and self:matters { after = found.best }) or self.culprit == "tool" then
    return nil
  end
  local numbers, longest, most = tasks.numbers(self.graph), self.analysis.critical_path[1], 0
  for _, name in ipairs(self.analysis.critical_path) do
    local cost = tasks.least_cost(self.graph.costs[numbers[name]])
    if cost > most then
      longest, most = name, cost
    end
  end
  return ("A better order would take %s. %s: put what leads to %s first."):format(
    self:gain(found.best),
    order_of(self.graph.build),
    self:name(longest)
  )
end

---@param found? parlab.GraphVerdict
---@param analysis parlab.GraphAnalysis
---@return parlab.Block?
return function(found, analysis)
  local graph = analysis.graph
  if graph.build and graph.build.time and analysis.tasks == 0 then
    return view.verdict {
      headline = "Nothing was built.",
      advice = "If all was up to date, clean the build and record it again.",
    }
  elseif not found then
    return nil
  end
  local self = setmetatable({ found = found, analysis = analysis, graph = graph }, Words)
  self.task, self.worker = graph.build and "step" or "task", graph.build and "core" or "worker"
  self.culprit = self:find_culprit()
  local advice = { self:better_order() }
  advice[#advice + 1] = self:worth_having()
  local headline, evidence = self:headline(), self:evidence()
  return view.either(
    view.section(nil, { headline, evidence, advice }),
    view.verdict { headline = headline, evidence = evidence, advice = table.concat(advice, " ") }
  )
end
