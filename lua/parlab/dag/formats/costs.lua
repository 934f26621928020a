-- The options that change a graph's costs, whatever its format: costs, speed and bandwidth.
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local formats = require "parlab.base.formats"
local snakemake = require "parlab.dag.formats.snakemake"
local tables = require "parlab.base.tables"
local text_tables = require "parlab.dag.formats.tables"
local text = require "parlab.base.text"

local costs = {}

-- The tools whose records of a run can be the costs.
local TOOLS = formats.registry {
  require "parlab.dag.formats.cargo",
  require "parlab.dag.formats.nextflow_trace",
  snakemake,
}

---@param amount number
---@param rate number
---@param option string
---@return number
local function divide(amount, rate, option)
  if amount / rate > core.graph.most_cost then
    errors.fail("%s is so small that a cost exceeds 1e80", errors.option(option))
  end
  return amount / rate
end

---Turns flop into seconds. Communication costs are in the tasks' unit, and so must follow.
---@param draft parlab.GraphDraft
---@param speed number
---@return boolean applied false if the costs are seconds already
local function apply_speed(draft, speed)
  if draft.in_seconds then
    return false
  end
  for task, cost in ipairs(draft.costs) do
    if type(cost) == "table" then
      draft.costs[task] = tables.map(cost, function(each) -- a copy, since tasks may share a list
        return divide(each, speed, "speed")
      end)
    elseif cost then
      draft.costs[task] = divide(cost, speed, "speed")
    end
  end
  for edge, cost in pairs(draft.communication) do
    draft.communication[edge] = divide(cost, speed, "speed")
  end
  draft.in_seconds, draft.unitless = true, false
  return true
end

---A row stands for the task of that name, or else for all whose label is it or starts with it.
---@param draft parlab.GraphDraft
---@param given parlab.GraphDraft
---@param path string
local function override(draft, given, path)
  for _, name in ipairs(draft.edges_only and given.names or {}) do
    draft:task(name, 1)
  end
  local used, kept = {}, false
  for task, name in ipairs(draft.names) do
    local label = draft.labels[task] or name
    local row = given.numbers[name]
      or given.numbers[label]
      or draft.labels[task] and given.numbers[label:match("%S+")]
    if row then
      used[row] = true
      for _, need in ipairs { "cores", "memory", "pool" } do
        draft[need][task] = given[need][row] or draft[need][task]
      end
    end
    if row and given.costs[row] then
      draft.costs[task] = given.costs[row]
    elseif draft.costs[task] and draft.costs[task] ~= 0 then
      kept = true
    end
    local list = draft.costs[task]
    if type(list) == "table" and #list ~= (given.processors or #list) then
      errors.fail("%s has costs for %d processors, not %d", path, given.processors, #list)
    end
  end
  tables.update(draft.depths, given.depths)
  local unused = tables.filter(given.names, function(_, row)
    return not used[row]
  end)
  if unused[1] and #unused == #given.names then
    errors.fail("%s names none of its tasks", path)
  end
  for _, note in ipairs(given.notes) do
    draft:note("%s: %s", path, note)
  end
  draft:note_some(path .. " names tasks that are not in the graph", unused)
  draft.in_seconds = draft.in_seconds or given.in_seconds
  draft.unitless = given.unitless or draft.unitless and (kept or next(draft.communication) ~= nil)
end

---@param draft parlab.GraphDraft
---@param bandwidth number
local function apply_bandwidth(draft, bandwidth)
  if not draft.has_sizes then
    draft:note("@bandwidth changes nothing, because the file has no sizes of data.")
  elseif not draft.in_seconds then
    draft:note("Communication is in seconds. If the costs are flop, give @speed too.")
  end
  for edge, bytes in pairs(draft.bytes) do
    draft.communication[edge] = divide(bytes, bandwidth, "bandwidth")
  end
end

---@param input parlab.Input
---@param draft parlab.GraphDraft
---@param options parlab.GraphOptions
---@return parlab.GraphDraft|true given a table's rows; a tool's times have gone into the draft
local function read_file(input, draft, options)
  local tool = TOOLS:reader(input) --[[@as { add_costs: parlab.CostReader }?]]
  if not tool then
    return text_tables.read_costs(input, options)
  end
  tool.add_costs(draft, input, options)
  return true
end

---@param draft parlab.GraphDraft
---@param options parlab.GraphOptions with `costs`
---@return parlab.GraphDraft? given the rows of a table, which are yet to be applied
local function read_given(draft, options)
  local paths = files.below(options.costs)
  if paths then
    snakemake.add_folder(draft, paths, options)
  else
    local given = errors.must(formats.load(options.costs, nil, read_file, draft, options))
    if given ~= true then
      return given
    end
  end
  draft.in_seconds = true
end

---@param draft parlab.GraphDraft
---@param options parlab.GraphOptions
function costs.apply(draft, options)
  local given = options.costs and read_given(draft, options)
  if options.speed then
    local applied = apply_speed(draft, options.speed)
    if not (given and apply_speed(given, options.speed) or applied) then
      errors.fail("its costs are seconds already, so it has no use for @speed")
    end
  end
  if given then
    override(draft, given, text.printable(options.costs))
  end
  if options.bandwidth then
    apply_bandwidth(draft, options.bandwidth)
  elseif draft.has_sizes then
    draft:note("Left out the sizes of data: @bandwidth makes them communication costs.")
  end
  if draft.in_seconds and draft.unitless then
    draft:note("Costs without a unit are taken as seconds, like the others.")
    draft.doubt = draft.doubt or "some costs have no unit, and count as seconds"
  end
end

return costs
