-- A listing while a reader fills it in. A reader marks places in its file as suits it (a line, a
-- position, a path), and only the place of a refusal is turned into a line.
local errors = require "parlab.base.errors"
local text = require "parlab.base.text"

local MOST_TASKS, MOST_EDGES = 5000000, 20000000

---@alias parlab.FileCost number|number[]|false one for each processor, or false for none
---@alias parlab.CostReader fun(draft: parlab.GraphDraft, input: parlab.Input, options: table)
---@alias parlab.GraphReader fun(input: parlab.Input, options: table): parlab.GraphDraft

---@class parlab.GraphDraft: parlab.GraphListing
---@field numbers table<string, integer> of the tasks, by name
---@field labels table<integer, string>
---@field cores table<integer, integer>
---@field pool table<integer, string>
---@field memory table<integer, number>
---@field depths table<string, integer>
---@field communication table<integer, number> of some edges, in the unit of the costs
---@field bytes table<integer, number> of some edges
---@field notes parlab.Error[] templates, so that the command can name an option by its flag
---@field line_of fun(place: any): integer
---@field processors? integer the length of every list of costs
---@field doubt? string why its edges or costs may not be the real ones
---@field in_seconds? boolean some costs are known to be seconds
---@field unitless? boolean some costs state no unit
---@field has_sizes? boolean the file gives bytes, which are read only with a bandwidth
---@field edges_only? boolean the file need not name a task that has no edge
---@field private edge_between? table<integer, integer> by its two ends, if repeats are merged
local Draft = {}
Draft.__index = Draft

---@param format string
---@param line_of? fun(place: any): integer default: a place is a line
---@return parlab.GraphDraft
function Draft.new(format, line_of)
  return setmetatable({
    format = format,
    line_of = line_of or math.tointeger,
    names = {},
    numbers = {},
    labels = {},
    costs = {},
    cores = {},
    pool = {},
    memory = {},
    depths = {},
    from = {},
    to = {},
    communication = {},
    bytes = {},
    notes = {},
  }, Draft)
end

---@param place any
---@param template string
---@param ... any
---@return any never
function Draft:refuse(place, template, ...)
  return errors.fail("line %d: " .. template, self.line_of(place), ...)
end

---@param template string
---@param ... any
function Draft:note(template, ...)
  table.insert(self.notes, errors.new("failure", template, ...))
end

---A note about some names or lines, if there are any. It shows the first few.
---@param sentence string without its full stop
---@param items (string|integer)[] names, or numbers of lines
function Draft:note_some(sentence, items)
  local shown = {}
  for i = 1, math.min(#items, 5) do
    shown[i] = math.type(items[i]) and "line " .. items[i] or text.quote(items[i])
  end
  if #shown > 0 then
    local more = #items > #shown and (" and %d more"):format(#items - #shown) or ""
    self:note("%s: %s%s.", sentence, table.concat(shown, ", "), more)
  end
end

---Adds a task, without a cost. Its name must be new.
---@param name string
---@param place any
---@return integer task
function Draft:add_task(name, place)
  local task = #self.names + 1
  if self.numbers[name] then
    self:refuse(place, "there is already a task called %s", text.quote(name))
  elseif name == "" then
    self:refuse(place, "a task has no name")
  elseif task > MOST_TASKS then
    self:refuse(place, "there are more than %d tasks, which is the limit", MOST_TASKS)
  end
  self.names[task], self.costs[task], self.numbers[name] = name, false, task
  return task
end

---The task of this name, which is added if it is new.
---@param name string
---@param place any
---@return integer
function Draft:task(name, place)
  return self.numbers[name] or self:add_task(name, place)
end

---@param place any
---@param task integer whose list holds the name
---@param relative "parent"|"child"
---@param name any
---@return any never
function Draft:refuse_unknown(place, task, relative, name)
  local template = "the %s %s of %s is not a task"
  return self:refuse(place, template, relative, text.quote(name), text.quote(self.names[task]))
end

---Refuses `count` more edges before they are made, if they are too many.
---@param count integer
---@param place any
function Draft:check_room(count, place)
  if #self.from + count > MOST_EDGES then
    self:refuse(place, "there are more than %d edges, which is the limit", MOST_EDGES)
  end
end

---From now on, `add_edge` gives the earlier edge when it is asked for the same again.
function Draft:merge_repeated_edges()
  self.edge_between = {}
  for edge, from in ipairs(self.from) do
    self.edge_between[from * MOST_TASKS + self.to[edge]] = edge
  end
end

---@param from integer
---@param to integer
---@param place any
---@return integer edge
---@return boolean is_new
function Draft:add_edge(from, to, place)
  local edge, known = #self.from + 1, self.edge_between
  if known then
    local key = from * MOST_TASKS + to
    if known[key] then
      return known[key], false
    end
    known[key] = edge
  end
  if edge > MOST_EDGES then
    self:check_room(1, place)
  end
  self.from[edge], self.to[edge] = from, to
  return edge, true
end

---Adds an edge from each of `tails` to each of `heads`.
---@param tails integer[]
---@param heads integer[]
---@param place any
function Draft:connect(tails, heads, place)
  self:check_room(#tails * #heads, place)
  for _, from in ipairs(tails) do
    for _, to in ipairs(heads) do
      self:add_edge(from, to, place)
    end
  end
end

---@return integer[][] children of each task
---@return integer[][] parents
function Draft:neighbours()
  local children, parents = {}, {}
  for task = 1, #self.names do
    children[task], parents[task] = {}, {}
  end
  for edge, from in ipairs(self.from) do
    table.insert(children[from], self.to[edge])
    table.insert(parents[self.to[edge]], from)
  end
  return children, parents
end

---@param task integer
---@param name string which is new
function Draft:rename(task, name)
  self.numbers[self.names[task]] = nil
  self.names[task], self.numbers[name] = name, task
end

---Keeps, of each of these lists, the items at the `kept` positions.
---@param draft parlab.GraphDraft
---@param lists string[]
---@param kept integer[]
local function compact(draft, lists, kept)
  for _, list in ipairs(lists) do
    local old, new = draft[list], {}
    for position, earlier in ipairs(kept) do
      new[position] = old[earlier]
    end
    draft[list] = new
  end
end

---Removes tasks with their edges. The others get new numbers.
---@param removed table<integer, any> a set of tasks
function Draft:remove_tasks(removed)
  local tasks, edges, renumbered = {}, {}, {}
  self.numbers = {}
  for task, name in ipairs(self.names) do
    if not removed[task] then
      table.insert(tasks, task)
      renumbered[task], self.numbers[name] = #tasks, #tasks
    end
  end
  for edge = 1, #self.from do
    local from, to = renumbered[self.from[edge]], renumbered[self.to[edge]]
    if from and to then
      self.from[edge], self.to[edge] = from, to
      table.insert(edges, edge)
    end
  end
  compact(self, { "names", "labels", "costs", "cores", "pool", "memory" }, tasks)
  compact(self, { "from", "to", "communication", "bytes" }, edges)
  if self.edge_between then
    self:merge_repeated_edges()
  end
end

return Draft
