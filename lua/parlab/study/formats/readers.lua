-- Reading a sheet's columns of counts, sizes and times, or refusing a cell by its place.
local cells = require "parlab.base.table.cells"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local record = require "parlab.study.record"
local text = require "parlab.base.text"

local readers = {}

local SECOND, HOUR = quantity.UNITS.s, quantity.UNITS.h
local MULTIPLES = { k = 1, K = 1, M = 2, G = 3, T = 4 }

---@param found parlab.Sheet
---@param column integer
---@param row integer
---@param expected string
local function refuse_cell(found, column, row, expected)
  local name, cell = text.quote(found.names[column]), text.quote(found.columns[column][row])
  errors.fail("%s: %s must be %s, got %s", found.where(row), name, expected, cell)
end

---"64k" or "2 MiB". A count of processors has only the binary ones: its "1K" could be either.
---@param cell string
---@param whole boolean
---@return number?
local function with_multiple(cell, whole)
  local digits, prefix, binary = cell:match("^(%d+) ?([kKMGT])(i?)B?$")
  if digits and (binary == "i" or not whole) then
    return tonumber(digits) * (binary == "i" and 1024 or 1000) ^ MULTIPLES[prefix]
  end
end

---"4 threads" or "p=4".
---@param cell string
---@return integer?
local function in_words(cell)
  local heading = headings.read(cell)
  return heading.role == "p" and not cell:find("%d%D+%d") and heading.numbered or nil
end

---A reader of p or n. Each distinct cell is parsed once.
---@param found parlab.Sheet
---@param roles parlab.Roles
---@param column integer
---@param decimal? "."|","
---@return fun(row: integer): number
function readers.counts(found, roles, column, decimal)
  local whole, values, known = column == roles.p, found.columns[column], {}
  local kind = whole and "whole" or "size"
  local read = cells.reader(found, values, decimal, kind, found.columns[roles.time])
  return function(row)
    local cell = values[row]
    local value = known[cell] or cell
    if type(value) == "string" then
      value = with_multiple(cell, whole)
        or read(cell:gsub("^'", ""), row)
        or whole and in_words(cell)
    end
    local positive = math.type(value) and value > 0 and value < math.huge
    if not positive or whole and (value % 1 ~= 0 or value > 2 ^ 53) then
      refuse_cell(
        found,
        column,
        row,
        whole and "a whole number of at least 1" or "a number above 0"
      )
    end
    known[cell] = math.tointeger(value) or value
    return known[cell]
  end
end

---@param found parlab.Sheet
---@param roles parlab.Roles
---@param options parlab.LoadOptions
---@return parlab.Unit?
local function column_unit(found, roles, options)
  local unit = quantity.UNITS[options.unit] or found.unit or roles.headings[roles.time].unit
  local name = found.names[roles.time]
  if not unit and roles.kind == "time" and name:lower():find("%Amin$") then
    local complaint = "%s may be minutes or a minimum. Give the unit with @unit"
    errors.fail(complaint, text.quote(name))
  end
  return name:lower():find("h:mm?%)?$") and HOUR or unit
end

---A reader of the time column. It gives seconds, or the reciprocal of a throughput or a speedup.
---@param found parlab.Sheet
---@param roles parlab.Roles
---@param options parlab.LoadOptions
---@return fun(row: integer): number
function readers.times(found, roles, options)
  local values, is_time = found.columns[roles.time], roles.kind == "time"
  local read = cells.reader(found, values, options.decimal, "real")
  local has_points = options.decimal ~= "," and not cells.has_comma(values)
  local stated, row_units =
    column_unit(found, roles, options), not options.unit and found.units or {}

  ---@param cell any
  ---@param row integer
  ---@return number? value
  ---@return parlab.Unit? unit if the cell has one
  ---@return number? leading seconds before the value
  local function parse(cell, row)
    if type(cell) ~= "string" then
      return tonumber(cell)
    elseif has_points and cell:find("^[%d.]+$") then
      return tonumber(cell)
    elseif not is_time then
      return read(cell:gsub(" ?x$", ""):gsub(" ?×$", ""), row)
    end
    -- In a column of hours, 5:30 is hours and minutes.
    local whole_clock = stated == HOUR and cell:find("^%d+:%d+$") and cell .. ":00" or cell
    local leading, last, unit = quantity.split_time((whole_clock:gsub("^'", "")))
    return last and read(last, row), unit, leading
  end

  local bare_row, scaled_row
  return function(row)
    local value, own, leading = parse(values[row], row)
    local unit = is_time and (own or row_units[row] or stated) or nil
    bare_row = bare_row or not unit and row
    scaled_row = scaled_row or unit and unit ~= SECOND and row
    unit = unit or SECOND
    local seconds = value and (leading or 0) + value * (unit[1] + 0.0) / unit[2]
    if not (seconds and seconds >= record.SHORTEST_TIME and seconds <= record.LONGEST_TIME) then
      refuse_cell(found, roles.time, row, ("a %s above 0"):format(roles.kind))
    elseif bare_row and scaled_row then
      local complaint = "%s has no unit, but %s has one. Give it with @unit"
      errors.fail(complaint, found.where(bare_row), found.where(scaled_row))
    end
    return is_time and seconds or 1 / seconds
  end
end

return readers
