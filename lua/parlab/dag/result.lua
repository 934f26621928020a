-- The kinds of result that a graph gives. Each prints through the function of its name in
-- parlab.report.graph.terminal, which is loaded on first use.
local check = require("parlab.core").check
local fields = require "parlab.base.fields"

local result = {}

-- A table for each task of a larger graph takes longer than scheduling or running it.
local MOST_EAGER_TASKS = 10000

---@param kind string
---@param methods? table
---@return fun(fields: table, tasks: integer?, makers: table<string, function>?): any new
---@return fun(value: any): boolean is_one
function result.kind(kind, methods)
  local makers_of = setmetatable({}, { __mode = "k" })
  local metatable = { __name = "parlab." .. kind }

  function metatable.__tostring(self)
    return require("parlab.dag.document.terminal")[kind](self)
  end

  function metatable.__index(self, key)
    local make = makers_of[self] and makers_of[self][key]
    if not make then
      return methods and methods[key]
    end
    self[key] = make()
    return rawget(self, key)
  end

  -- Before a worker gets a copy.
  function metatable.__parlab_complete(self)
    for key in pairs(makers_of[self] or {}) do
      self[key] = self[key]
    end
    makers_of[self] = nil
  end

  -- In a large graph, a field that has a maker is made when it is first read.
  local function new(object, tasks, makers)
    makers_of[object] = tasks and tasks > MOST_EAGER_TASKS and makers or nil
    for key, make in pairs(not makers_of[object] and makers or {}) do
      object[key] = make()
    end
    return setmetatable(object, metatable)
  end

  return new, function(value)
    return getmetatable(value) == metatable
  end
end

---@param names parlab.TaskName[]
---@param values any[]
---@return fun(): table<parlab.TaskName, any>
function result.by_name(names, values)
  return function()
    local map = {}
    for number, value in ipairs(values) do
      map[names[number]] = value
    end
    return map
  end
end

---@class parlab.Slot
---@field worker integer
---@field start number
---@field finish number

---@param names parlab.TaskName[]
---@param times parlab.TaskTimes
---@return table<parlab.TaskName, parlab.Slot>
function result.slots(names, times)
  local slots, start, finish = {}, times.start, times.finish
  for number, worker in ipairs(times.worker) do
    slots[names[number]] = { worker = worker, start = start[number], finish = finish[number] }
  end
  return slots
end

---The check that a method of a schedule or a run makes of its object.
---@param kind string
---@param is fun(value: any): boolean
---@param checkers table<string, parlab.Checker> of the fields that only this kind has
---@return fun(fn: string, self: any): any
function result.self_check(kind, is, checkers)
  checkers.p, checkers.makespan = fields.number "count", fields.number "non_negative"
  checkers.notes = fields.list(fields.text)
  function checkers.graph(fn, name, value)
    return require("parlab.dag.graph").is(value) or check.expected(fn, name, value, "a graph")
  end
  local check_fields = fields.object(checkers)
  return function(fn, self)
    if not (is(self) and self.times) then
      check.fail(fn, ("call it on a %s, with a colon"):format(kind))
    end
    return check_fields(fn, kind, self)
  end
end

return result
