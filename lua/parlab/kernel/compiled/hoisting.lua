-- A loop whose ends come from the data, as over a row of a sparse matrix, tests those ends once:
--
--   for (long k = a[i], pl_fits_1 = k >= 0 && (a[i + 1]) <= length; k < a[i + 1]; k++)
--
-- The subscript k is checked only where that fails, and the compiler makes a loop for each case.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local hoisting = {}

local ARITHMETIC = text.set "+ - * [ ] ( )"

---@class parlab.HoistedTest
---@field name string of the flag
---@field counter string
---@field first integer the tokens of the loop's end
---@field last integer
---@field length string

---Whether these tokens have one value throughout a loop, and no effect.
---@param program parlab.Program
---@param dependence parlab.NameDependence
---@param first integer
---@param last integer
---@param opener integer of the loop
---@return boolean
local function is_steady(program, dependence, first, last, opener)
  for at = first, last do
    local token = dependence.list[at]
    local word = token.text
    local assignments, parameter = dependence.assignments[word], program.by_name[word]
    local is_known = token.kind == "number" or ARITHMETIC[word]
    if assignments then
      is_known = #assignments == 1 and assignments[1].declares and assignments[1].last < opener
    elseif parameter then
      is_known = not parameter.written
    elseif token.kind == "name" then
      is_known = dependence.indices[word] or dependence.invariants[word]
    end
    if not is_known then
      return false
    end
  end
  return true
end

---The flag that says that a subscript is in range, if that is the counter of such a loop.
---@param program parlab.Program it gets the test
---@param dependence parlab.NameDependence
---@param at integer of the subscript's only token
---@param length string
---@return string? flag
function hoisting.flag(program, dependence, at, length)
  local list, counter = dependence.list, dependence.list[at].text
  local start, opener = dependence:find_loop(at)
  if not (start and opener) or dependence.has_macros then
    return nil
  end
  local first, last = start.last + 4, list[opener].partner - 4
  local head = tokens.quote(list, start.last + 1, first - 1):gsub(" ", "")
  local tail = tokens.quote(list, last + 1, last + 3):gsub(" ", "")
  local rises = tail == (";%s++"):format(counter) or tail == ";++" .. counter
  local is_plain = head == (";%s<"):format(counter) and rises
  if not (is_plain and is_steady(program, dependence, first, last, opener)) then
    return nil
  end
  local test = tables.find(program.hoisted, function(other)
    return other.first == first and other.length == length
  end)
  if not test then
    local name = "pl_fits_" .. #program.hoisted + 1
    test = { name = name, counter = counter, first = first, last = last, length = length }
    table.insert(program.hoisted, test)
  end
  return test.name
end

---Declares the flags, once the subscripts in the loops' ends are rewritten. Below the largest int,
---no counter overflows.
---@param program parlab.Program
---@param list parlab.Token[]
function hoisting.declare(program, list)
  for _, test in ipairs(program.hoisted) do
    local words = {}
    for at = test.first, test.last do
      table.insert(words, list[at].output or list[at].text)
    end
    local limit, semicolon = table.concat(words, " "), list[test.first - 3]
    local template = ", %s = (%s >= 0) & ((%s) <= %s) & ((%s) <= INT32_MAX)%s"
    semicolon.output =
      template:format(test.name, test.counter, limit, test.length, limit, semicolon.output or ";")
  end
end

return hoisting
