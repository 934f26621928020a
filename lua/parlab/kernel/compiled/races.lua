-- Whether iterations that differ in an index seem to depend on each other through an array. Such a
-- kernel runs in order unless it is given p. The test knows two patterns, and proves nothing:
--
--   an update of a place that several iterations reach     h[x[i]]++, h[i % 8]++, f[k] -= g
--   a write at the index, and a read of another's place    x[i + 1] = x[i], x[i] -= l[i][k] * x[k]
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local tokens = require "parlab.kernel.compiled.tokens"

local FOLDING = text.set "% / & >>"

---@class parlab.Subscript
---@field text string without blanks
---@field follows boolean it depends on the index, other than through an array
---@field separates boolean each value of the index seems to have places of its own
---@field is_near boolean it is the index, or that plus or minus one term
---@field roams boolean it is a loop's counter, or comes from an array

---@class parlab.ElementAccess: parlab.Subscript[]
---@field writes boolean
---@field reads boolean

---Whether it gives several iterations one place.
---@param content string of a subscript
---@param index string
---@return boolean
local function folds(content, index)
  local operator = content:match("^" .. index .. "(%p+)[%w_]+$")
  return FOLDING[operator] or content:find("^[ij][-+][ij]$") ~= nil
end

---@param dependence parlab.NameDependence
---@param opener integer
---@param index string
---@return parlab.Subscript
local function read_subscript(dependence, opener, index)
  local list = dependence.list
  local first, last = opener + 1, list[opener].partner - 1
  local content = tokens.quote(list, first, last):gsub(" ", "")
  local follows = dependence:follows(index, first, last)
  local separates = follows and not folds(content, index)
  local start, header = dependence:find_loop(first)
  local is_counter = first == last and start ~= nil
  if separates and is_counter and start then -- both its ends must follow, as a tile's do
    local header_end = list[header].partner --[[@as integer]]
    separates = dependence:follows(index, start.last + 1, header_end, { [content] = true })
  end
  return {
    text = content,
    follows = follows,
    separates = separates,
    is_near = content == index or content:find("^" .. index .. "[-+][%w_]+$") ~= nil,
    roams = is_counter or content:find("[", 1, true) ~= nil,
  }
end

---Through an element's address, the body may do anything.
---@param parameter parlab.Parameter
---@param dependence parlab.NameDependence
---@param index string
---@return parlab.ElementAccess[]
local function find_accesses(parameter, dependence, index)
  local list, accesses = dependence.list, {}
  for at, token in tokens.each(list) do
    local openers = token.text == parameter.name and tokens.subscripts(list, at, parameter.rank)
    if openers and #openers == parameter.rank then
      local access = tables.map(openers, function(opener)
        return read_subscript(dependence, opener, index)
      end) --[[@as parlab.ElementAccess]]
      access.writes = tokens.is_written(list, at) or tokens.has_address_taken(list, at)
      access.reads = list[list[openers[#openers]].partner + 1].text ~= "="
      table.insert(accesses, access)
    end
  end
  return accesses
end

---Where the other subscript follows the index too, as on a diagonal, the places need not meet.
---@param write parlab.ElementAccess
---@param read parlab.ElementAccess
---@return boolean
local function conflict(write, read)
  local is_shared = true
  for side, own in ipairs(write) do
    local other, beside = read[side], write[3 - side]
    local is_diagonal = beside and beside.follows
    local is_anothers = other.roams or other.is_near and other.text ~= own.text
    if own.is_near and is_anothers and not is_diagonal then
      return true
    end
    is_shared = is_shared and not own.separates and not (own.follows and is_diagonal)
  end
  return is_shared
end

---@param parameters parlab.Parameter[]
---@param dependence parlab.NameDependence
---@param index "i"|"j"
---@return boolean
return function(parameters, dependence, index)
  for _, parameter in ipairs(parameters) do
    local accesses = parameter.written and find_accesses(parameter, dependence, index) or {}
    for _, write in ipairs(accesses) do
      for _, read in ipairs(write.writes and accesses or {}) do
        if read.reads and conflict(write, read) then
          return true
        end
      end
    end
  end
  return false
end
