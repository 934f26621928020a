-- A graph's tasks and edges as lists that grow, and their compiled form, which C works on.
local core = require "parlab.core"
local check_list = require "parlab.base.check_list"
local text = require "parlab.base.text"

local check = core.check

---@alias parlab.TaskName string|integer

---Tasks are numbered in the order in which they were added.
---@class parlab.Tasks
---@field name? string
---@field unit? "seconds" of the costs, if that is known
---@field notes string[] about the file that it came from
---@field names parlab.TaskName[]
---@field labels table<integer, string>
---@field costs (number|number[]|false)[] false where none was given
---@field runs table<integer, parlab.TaskRun|parlab.TaskFunction>
---@field from integer[]
---@field to integer[]
---@field communication? table<integer, number> of the edges that have any
---@field processors? integer that the lists of costs are for
---@field numbers? table<parlab.TaskName, integer> made on first use
---@field pending { from: any, to: any, cost: number?, where: string }[] edges that name later tasks
---@field compiled? userdata

local tasks = {}

local LONGEST_CYCLE_SHOWN, MOST_COST = 100, core.graph.most_cost

---@param name parlab.TaskName
---@return string
function tasks.quote(name)
  return type(name) == "string" and '"' .. text.printable(name) .. '"' or tostring(name)
end

---@param fn string
---@param what string
---@param name any
---@return parlab.TaskName
function tasks.check_name(fn, what, name)
  return type(name) == "string" and name
    or type(name) == "number" and math.tointeger(name)
    or check.expected(fn, what, name, "a task's name: a string or an integer")
end

---@param fn string
---@param what string
---@param cost any
---@return number
function tasks.check_amount(fn, what, cost)
  return check.number(fn, what, cost, "non_negative") <= MOST_COST and cost
    or check.expected(fn, what, cost, "at most 1e80")
end

---A number, or a copy of a list with one for each processor.
---@param fn string
---@param self parlab.Tasks
---@param name parlab.TaskName
---@param cost any
---@return number|number[]
function tasks.check_cost(fn, self, name, cost)
  if type(cost) == "number" and cost >= 0 and cost <= MOST_COST then
    return cost
  end
  local what = "the cost of task " .. tasks.quote(name)
  if type(cost) ~= "table" or next(cost) == nil then
    return tasks.check_amount(fn, what, cost)
  end
  local list = check_list(fn, what, cost, tasks.check_amount)
  if #list ~= (self.processors or #list) then
    check.fail(
      fn,
      ("%s is for %s, but the others' are for %d"):format(
        what,
        text.plural(#list, "processor"),
        self.processors
      )
    )
  end
  return list
end

---@param self parlab.Tasks
---@return table<parlab.TaskName, integer>
function tasks.numbers(self)
  if not self.numbers then
    local numbers = {}
    for number, name in ipairs(self.names) do
      numbers[name] = number
    end
    self.numbers = numbers
  end
  return self.numbers
end

---@param self parlab.Tasks
---@param numbers integer[]
---@return parlab.TaskName[]
function tasks.names_of(self, numbers)
  local names = {}
  for i, number in ipairs(numbers) do
    names[i] = self.names[number]
  end
  return names
end

---@param self parlab.Tasks
---@param from parlab.TaskName
---@param to parlab.TaskName
---@param cost? number
---@return boolean linked unless an end is not a task yet
function tasks.link(self, from, to, cost)
  local numbers, edge = self.numbers or tasks.numbers(self), #self.from + 1
  if not (numbers[from] and numbers[to]) then
    return false
  end
  self.from[edge], self.to[edge], self.compiled = numbers[from], numbers[to], nil
  if cost and cost > 0 then
    self.communication = self.communication or {}
    self.communication[edge] = cost
  end
  return true
end

---@param self parlab.Tasks
---@return string? problem
local function link_pending(self)
  local pending, unknown = self.pending, nil
  self.pending = {}
  for _, edge in ipairs(pending) do
    if not tasks.link(self, edge.from, edge.to, edge.cost) then
      self.pending[#self.pending + 1], unknown = edge, unknown or edge
    end
  end
  if not unknown then
    return nil
  elseif self.numbers[unknown.to] then
    return ("task %s has the unknown parent %s%s"):format(
      tasks.quote(unknown.to),
      tasks.quote(unknown.from),
      unknown.where
    )
  end
  return ("the edge from %s leads to the unknown task %s%s"):format(
    tasks.quote(unknown.from),
    tasks.quote(unknown.to),
    unknown.where
  )
end

---@param self parlab.Tasks
---@param cycle integer[]
---@return string
local function describe_cycle(self, cycle)
  local steps, most = {}, LONGEST_CYCLE_SHOWN
  for i = 1, math.min(#cycle, most) do
    steps[i] = text.printable(tostring(self.names[cycle[i]]))
  end
  steps[#steps + 1] = #cycle > most and ("(%d more)"):format(#cycle - most) or nil
  return ("there is a cycle: %s -> %s"):format(table.concat(steps, " -> "), steps[1])
end

---@param fn string
---@param self parlab.Tasks
---@return userdata? compiled
---@return string? problem an unknown task or a cycle
function tasks.try_compile(fn, self)
  local problem = self.pending[1] and link_pending(self)
  if not problem and not self.compiled then
    local compiled, cycle =
      core.graph.build(fn, self.costs, self.processors or 0, self.from, self.to, self.communication)
    self.compiled, problem = compiled, cycle and describe_cycle(self, cycle)
  end
  return not problem and self.compiled or nil, problem
end

---@param fn string
---@param self parlab.Tasks
---@return userdata
function tasks.compile(fn, self)
  local compiled, problem = tasks.try_compile(fn, self)
  return compiled or check.fail(fn, problem --[[@as string]])
end

---Does now what a question would do first, so that asking one changes nothing.
---@param self parlab.Tasks
function tasks.complete(self)
  tasks.numbers(self)
  if self.pending[1] then
    link_pending(self)
  end
end

---What every result should say about its costs.
---@param self parlab.Tasks
---@return string[] notes
---@return integer missing costs
function tasks.notes(self)
  local notes, named, missing = table.move(self.notes, 1, #self.notes, 1, {}), {}, 0
  local costs = self.costs
  for number = 1, #costs do
    if not costs[number] then
      missing = missing + 1
      named[#named + 1] = missing <= 3 and tasks.quote(self.names[number]) or nil
    end
  end
  named[#named + 1] = missing > 3 and (missing - 3) .. " more" or nil
  if missing == #costs and missing > 0 then
    notes[#notes + 1] = "No task has a cost, so each counts as 1."
  elseif missing > 0 then
    notes[#notes + 1] = ("There is no cost for %s, which counts as 1%s."):format(
      text.list(named),
      missing > 1 and " each" or ""
    )
  end
  return notes, missing
end

return tasks
