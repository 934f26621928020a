-- What the results of a graph's questions share.
local check = require("parlab.core").check
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local tables = require "parlab.base.tables"

local results = {}

-- A table for each task of a larger graph takes longer than scheduling or running it.
local MOST_EAGER_TASKS = 10000

---@type parlab.Checker
local function check_graph(fn, name, value)
  local metatable = type(value) == "table" and getmetatable(value)
  if not (metatable and metatable.__name == "parlab.graph") then
    check.expected(fn, name, value, "a graph")
  end
end

---@param name string also that of its function in document.lua
---@param checkers table<string, parlab.Checker> of its fields, besides the graph and the notes
---@param methods? table
---@return parlab.Kind
function results.kind(name, checkers, methods)
  checkers.graph, checkers.notes = check_graph, fields.list(fields.text)
  return object.kind(name, {
    methods = methods,
    check = fields.object(checkers),
    defer = function(result)
      return #result.graph.names > MOST_EAGER_TASKS
    end,
    show = function(self)
      return require("parlab.view").text(require("parlab.dag.document")[name](self))
    end,
  })
end

---@class parlab.Slot
---@field worker integer
---@field workers? integer[] all of them, with that one first, if the task needs several cores
---@field start number
---@field finish number

---@param result parlab.GraphSchedule|parlab.GraphRun
---@return table<parlab.TaskName, parlab.Slot>
function results.slots(result)
  local names, times, slots = result.graph.names, result.times, {}
  local start, finish = times.start, times.finish
  for number, worker in ipairs(times.worker) do
    slots[names[number]] = { worker = worker, start = start[number], finish = finish[number] }
  end
  for number, helpers in pairs(times.helpers or {}) do
    slots[names[number]].workers = tables.join({ times.worker[number] }, helpers)
  end
  return slots
end

return results
