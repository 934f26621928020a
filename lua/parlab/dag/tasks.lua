-- A graph's tasks and edges as lists that grow, and their compiled form, which C works on. The
-- other files here work on these lists, and graph.lua gives them methods.
local core = require "parlab.core"
local check_list = require "parlab.base.check_list"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check = core.check

---@alias parlab.TaskName string|integer
---@alias parlab.TaskData parlab.Array|parlab.DeviceArray

---Tasks are numbered in the order in which they were added.
---@class parlab.Tasks
---@field name? string
---@field unit? "seconds" of the costs, if that is known
---@field notes string[] about the file that it came from
---@field names parlab.TaskName[]
---@field labels table<integer, string>
---@field costs (number|number[]|false)[] false where none was given
---@field doubt? string why its edges or costs may not be the real ones
---@field estimated? table<integer, true> the tasks whose cost stands in for a missing time
---@field runs table<integer, parlab.TaskRun|parlab.TaskFunction>
---@field cores table<integer, integer> of the tasks that state them
---@field pool table<integer, string> likewise
---@field memory table<integer, number> likewise, in bytes
---@field depths table<string, integer> of the pools
---@field reads table<integer, parlab.TaskData[]>
---@field writes table<integer, parlab.TaskData[]>
---@field underived? integer the first task whose reads and writes have not given edges yet
---@field from integer[]
---@field to integer[]
---@field communication? table<integer, number> of the edges that have any
---@field build? parlab.Build if it is a build of make or ninja
---@field processors? integer that the lists of costs are for
---@field numbers? table<parlab.TaskName, integer> made on first use
---@field pending { from: any, to: any, cost: number?, where: string }[] edges that name later tasks
---@field compiled? userdata

local tasks = { MOST_CORES = 1000000 }

local LONGEST_CYCLE_SHOWN, MOST_COST = 100, core.graph.most_cost

local LISTS =
  text.words "notes names labels costs runs cores pool memory depths reads writes from to"

---It takes over the lists, whose names and costs are already checked.
---@param listing table a parlab.GraphListing, of which any list may be missing
---@return parlab.Tasks
function tasks.new(listing)
  local self = { name = listing.name, unit = listing.unit, estimated = listing.estimated }
  self.communication = listing.communication or nil
  self.build, self.doubt = listing.build, listing.doubt
  for _, list in ipairs(LISTS) do
    self[list] = listing[list] or {}
  end
  self.pending = {}
  for _, cost in ipairs(self.costs) do
    if type(cost) == "table" then
      self.processors = #cost
    end
  end
  return self
end

---The same graph but for some of its lists. It shares the others, so neither may change.
---@param self parlab.Tasks
---@param changes table
---@return parlab.Tasks
function tasks.variant(self, changes)
  tasks.derive_edges("graph", self)
  local variant = tasks.new(tables.update(tables.update({}, self), changes))
  variant.pending = tables.join(self.pending)
  return variant
end

---@param self parlab.Tasks that has been compiled
---@return table listing whose lists are its own
function tasks.copy(self)
  local listing = {}
  for key, value in pairs(self) do
    listing[key] = type(value) == "table" and tables.update({}, value) or value
  end
  return listing
end

---A graph only grows, so it was once the start of each of its lists.
---@param self parlab.Tasks
---@param task_count integer
---@param edges integer
---@return parlab.Tasks
function tasks.earlier(self, task_count, edges)
  if #self.names == task_count and #self.from == edges and not self.pending[1] then
    return self
  end
  task_count, edges = math.min(task_count, #self.names), math.min(edges, #self.from)
  local communication = table.move(self.communication or {}, 1, edges, 1, {})
  local earlier = tasks.variant(self, {
    names = table.move(self.names, 1, task_count, 1, {}),
    costs = table.move(self.costs, 1, task_count, 1, {}),
    from = table.move(self.from, 1, edges, 1, {}),
    to = table.move(self.to, 1, edges, 1, {}),
    communication = next(communication) and communication or false,
  })
  for _, key in ipairs { "cores", "pool", "memory" } do
    earlier[key] = table.move(self[key], 1, task_count, 1, {})
  end
  earlier.pending = {}
  return earlier
end

---@param name parlab.TaskName
---@return string
function tasks.quote(name)
  return type(name) == "string" and '"' .. text.printable(name) .. '"' or tostring(name)
end

---@type parlab.Checker
function tasks.check_name(fn, what, name)
  if type(name) == "string" then
    return name
  end
  local number = type(name) == "number" and math.tointeger(name)
  return number or check.expected(fn, what, name, "a task's name: a string or an integer")
end

---@type parlab.Checker
function tasks.check_amount(fn, what, cost)
  if check.number(fn, what, cost, "non_negative") > MOST_COST then
    check.expected(fn, what, cost, "at most 1e80")
  end
  return cost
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
  if self.processors and #list ~= self.processors then
    local template = "%s is for %s, but the others' are for %d"
    check.fail(fn, template:format(what, text.plural(#list, "processor"), self.processors))
  end
  return list
end

---@param cost number|number[]|false
---@return number
function tasks.least_cost(cost)
  if type(cost) ~= "table" then
    return cost or 1
  end
  local least = math.huge
  for _, each in ipairs(cost) do
    least = math.min(least, each)
  end
  return least
end

---@param cost any a cost, or a table of costs, in which a missing one stays missing
---@param factor number
---@return any copy
function tasks.scale(cost, factor)
  if type(cost) ~= "table" then
    return cost and cost * factor
  end
  local copy = {}
  for key, each in pairs(cost) do
    copy[key] = tasks.scale(each, factor)
  end
  return copy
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
  self.from[edge], self.to[edge] = numbers[from], numbers[to]
  self.compiled = nil
  if cost and cost > 0 then
    self.communication = self.communication or {}
    self.communication[edge] = cost
  end
  return true
end

---Adds the edges that follow from what the latest tasks read and write.
---@param fn string
---@param self parlab.Tasks
function tasks.derive_edges(fn, self)
  if not self.underived then
    return
  end
  local from, to = core.accesses.edges(fn, #self.names, self.reads, self.writes)
  local first = #to + 1
  while first > 1 and to[first - 1] >= self.underived do
    first = first - 1
  end
  table.move(from, first, #from, #self.from + 1, self.from)
  table.move(to, first, #to, #self.to + 1, self.to)
  self.underived = nil
end

---@param self parlab.Tasks
---@return string? problem
local function link_pending(self)
  local pending = self.pending
  self.pending = {}
  for _, edge in ipairs(pending) do
    if not tasks.link(self, edge.from, edge.to, edge.cost) then
      table.insert(self.pending, edge)
    end
  end
  local unknown = self.pending[1]
  if not unknown then
    return nil
  end
  local from, to = tasks.quote(unknown.from), tasks.quote(unknown.to)
  if self.numbers[unknown.to] then
    return ("task %s has the unknown parent %s%s"):format(to, from, unknown.where)
  end
  return ("the edge from %s leads to the unknown task %s%s"):format(from, to, unknown.where)
end

---@param self parlab.Tasks
---@param cycle integer[]
---@return string
local function describe_cycle(self, cycle)
  local steps, most = {}, LONGEST_CYCLE_SHOWN
  for i = 1, math.min(#cycle, most) do
    steps[i] = text.printable(tostring(self.names[cycle[i]]))
  end
  if #cycle > most then
    table.insert(steps, ("(%d more)"):format(#cycle - most))
  end
  return ("there is a cycle: %s -> %s"):format(table.concat(steps, " -> "), steps[1])
end

---@param self parlab.Tasks
---@return table? needs the lists that C takes, in which pools have numbers; empty without needs
---@return string? problem
local function list_needs(self)
  if not (next(self.cores) or next(self.pool) or next(self.memory)) then
    return {}
  end
  local numbers, pools, depths = {}, {}, {}
  for task, name in ipairs(self.names) do
    local pool = self.pool[task]
    if pool and not self.depths[pool] then
      local template = "task %s is in the pool %s, which has no depth"
      return nil, template:format(tasks.quote(name), tasks.quote(pool))
    elseif pool and not numbers[pool] then
      table.insert(depths, self.depths[pool])
      numbers[pool] = #depths
    end
    pools[task] = numbers[pool]
  end
  return { self.cores, pools, self.memory, depths }
end

---@param fn string
---@param self parlab.Tasks
---@return userdata? compiled
---@return string? problem an unknown task or pool, or a cycle
function tasks.try_compile(fn, self)
  tasks.derive_edges(fn, self)
  local problem = self.pending[1] and link_pending(self)
  if problem then
    return nil, problem
  elseif self.compiled then
    return self.compiled
  end
  local needs, unknown = list_needs(self)
  if not needs then
    return nil, unknown
  end
  local processors, delays = self.processors or 0, self.communication
  local compiled, cycle =
    core.graph.build(fn, self.costs, processors, self.from, self.to, delays, table.unpack(needs))
  self.compiled = compiled
  return compiled, cycle and describe_cycle(self, cycle)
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
  tasks.derive_edges("graph", self)
  if self.pending[1] then
    link_pending(self)
  end
end

---The tasks that were given no cost, whether or not one was estimated.
---@param self parlab.Tasks
---@return integer[]
function tasks.without_cost(self)
  local found, costs, estimated = {}, self.costs, self.estimated or {}
  for number = 1, #costs do
    if not costs[number] or estimated[number] then
      found[#found + 1] = number
    end
  end
  return found
end

---A task as a graph lists it. Its fields are missing where the task has none.
---@class parlab.ListedTask
---@field name parlab.TaskName
---@field after parlab.TaskName[] its parents, also those by `reads` and `writes`
---@field cost? number|number[]
---@field label? string
---@field cores? integer
---@field pool? string
---@field memory? number
---@field reads? parlab.TaskData[]
---@field writes? parlab.TaskData[]

---@param self parlab.Tasks that has been compiled
---@return parlab.ListedTask[]
function tasks.list(self)
  local list = {}
  for number, name in ipairs(self.names) do
    list[number] = {
      name = name,
      after = {},
      cost = tasks.scale(self.costs[number], 1) or nil,
      label = self.labels[number],
      cores = self.cores[number],
      pool = self.pool[number],
      memory = self.memory[number],
      reads = self.reads[number] and tables.join(self.reads[number]),
      writes = self.writes[number] and tables.join(self.writes[number]),
    }
  end
  for edge, to in ipairs(self.to) do
    table.insert(list[to].after, self.names[self.from[edge]])
  end
  for _, task in ipairs(list) do
    task.after = tables.distinct(task.after)
  end
  return list
end

---What every result should say about its costs.
---@param self parlab.Tasks
---@return string[] notes
---@return integer missing costs
function tasks.notes(self)
  local notes, without = tables.join(self.notes), tasks.without_cost(self)
  local missing = #without
  local named = text.list_some(without, 3, function(number)
    return tasks.quote(self.names[number])
  end)
  if missing == #self.costs and missing > 0 then
    table.insert(notes, "No task has a cost, so each counts as 1.")
  elseif missing > 0 and self.estimated and self.estimated[without[1]] then
    local template = "There is no time for %s, so the median of similar tasks stands in."
    table.insert(notes, template:format(named))
  elseif missing > 0 then
    local template = "There is no cost for %s, which counts as 1%s."
    table.insert(notes, template:format(named, missing > 1 and " each" or ""))
  end
  return notes, missing
end

return tasks
