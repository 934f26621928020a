-- A graph's lists again, with other costs.
local check = require("parlab.core").check
local run = require "parlab.dag.run"
local tasks = require "parlab.dag.tasks"

local FN = "graph:with_costs"

---A run's costs are seconds, so whatever it did not measure is scaled as the run did.
---@param graph parlab.Graph
---@param given any
---@return table listing
return function(graph, given)
  if type(given) ~= "table" then
    check.expected(FN, "costs", given, "a run, or a table of costs by name")
  end
  tasks.compile(FN, graph)
  ---@type table
  local listing = { name = graph.name, unit = graph.unit, processors = graph.processors }
  for _, key in ipairs { "notes", "names", "labels", "runs", "from", "to" } do
    local copy = {}
    for i, value in pairs(graph[key]) do
      copy[i] = value
    end
    listing[key] = copy
  end
  local factor = 1
  if run.is(given) then
    listing.unit, factor = "seconds", given.scale
    given = given.costs
  end
  listing.costs = tasks.scale(graph.costs, factor)
  listing.communication = graph.communication and tasks.scale(graph.communication, factor)
  for name, cost in pairs(given) do
    local number = tasks.numbers(graph)[name]
    if not number then
      check.fail(FN, "there is no task " .. tasks.quote(tasks.check_name(FN, "each key", name)))
    end
    listing.costs[number] = tasks.check_cost(FN, listing, name, cost)
    if type(cost) == "table" then
      listing.processors = #cost
    end
  end
  return listing
end
