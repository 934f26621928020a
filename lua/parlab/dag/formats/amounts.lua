-- Costs and sizes as files write them: "2.5", "250 ms", or "14,16,9" for three processors.
local quantity = require "parlab.base.quantity"
local text = require "parlab.base.text"

local amounts = {}

local MOST_COSTS, LARGEST = 50000000, require("parlab.core").graph.most_cost
local MOST_CORES = require("parlab.dag.tasks").MOST_CORES

---@class parlab.Notation
---@field what string such as "cost", for messages
---@field unit? parlab.Unit of the numbers that state none
---@field digits? fun(digits: string, place: any): number? default: as Lua reads them

---@param draft parlab.GraphDraft
---@param value number?
---@param written any
---@param place any
---@param what string
---@return number
function amounts.check(draft, value, written, place, what)
  if value and value >= 0 and value <= LARGEST then
    return value
  end
  local expected = value and value > LARGEST and value < math.huge and "at most 1e80"
    or "a finite number that is not negative"
  return draft:refuse(place, "the %s must be %s, got %s", what, expected, text.quote(written))
end

---@param written string
---@param place any
---@param notation parlab.Notation
---@return number? value in seconds if it has a unit
---@return parlab.Unit? unit
local function parse(written, place, notation)
  local digits = notation.digits
  local leading, last, unit = 0, written, nil ---@type number?, string?, parlab.Unit?
  if not tonumber(written) then
    leading, last, unit = quantity.split_time(written)
  end
  local value = last and (digits and digits(last, place) or tonumber(last))
  unit = unit or notation.unit
  if value and unit then
    value = leading + value / unit[2] * unit[1]
  end
  return value, unit
end

---One number or time. The draft learns whether it had a unit.
---@param draft parlab.GraphDraft
---@param written string
---@param place any
---@param notation parlab.Notation
---@return number
function amounts.single(draft, written, place, notation)
  local value, unit = parse(written, place, notation)
  if unit then
    draft.in_seconds = true
  elseif value ~= 0 then
    draft.unitless = true
  end
  return amounts.check(draft, value, written, place, notation.what)
end

---@param draft parlab.GraphDraft
---@param words string[]
---@param place any
---@param notation parlab.Notation
---@return number[]
function amounts.per_processor(draft, words, place, notation)
  local count, costs = #words, {}
  draft.processors = draft.processors or count
  if count ~= draft.processors then
    local template = "there are costs for %d processors, but another task has them for %d"
    draft:refuse(place, template, count, draft.processors)
  elseif count * #draft.names > MOST_COSTS then
    draft:refuse(place, "there are more than %d costs, which is the limit", MOST_COSTS)
  end
  for i, word in ipairs(words) do
    costs[i] = amounts.single(draft, word, place, notation)
  end
  return costs
end

---A task's cost: one amount, or failing that a list of them.
---@param draft parlab.GraphDraft
---@param written string
---@param place any
---@param notation parlab.Notation
---@return number|number[]
function amounts.cost(draft, written, place, notation)
  if tonumber(written) or parse(written, place, notation) then
    return amounts.single(draft, written, place, notation)
  end
  -- A comma parts the list only if nothing else does: in "1,5; 2,5" it is a decimal mark.
  local list = written:gsub(",%s", " ")
  local words = text.words(list, list:find("[%s;]") and "[^%s;%[%]]+" or "[^,%[%]]+")
  if #words > 1 and words[1]:find("%d") and words[#words]:find("%d") then
    return amounts.per_processor(draft, words, place, notation)
  end
  return amounts.check(draft, nil, written, place, notation.what)
end

---A task's cores, or a pool's depth.
---@param draft parlab.GraphDraft
---@param written string|number
---@param place any
---@param what string
---@return integer
function amounts.count(draft, written, place, what)
  local count = math.tointeger(tonumber(written))
  if count and count >= 1 and count <= MOST_CORES then
    return count
  end
  local template = "the %s must be a whole number from 1 to %d, got %s"
  return draft:refuse(place, template, what, MOST_CORES, text.quote(written))
end

---Gives a pool its depth, on which all its tasks must agree.
---@param draft parlab.GraphDraft
---@param pool string
---@param written string
---@param place any
function amounts.set_depth(draft, pool, written, place)
  local depth = amounts.count(draft, written, place, "depth of a pool")
  if depth ~= (draft.depths[pool] or depth) then
    local template = "the pool %s has the depths %d and %d"
    draft:refuse(place, template, text.quote(pool), draft.depths[pool], depth)
  end
  draft.depths[pool] = depth
end

return amounts
