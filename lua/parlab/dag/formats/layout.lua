-- Finds the separator of a table of tasks or edges, and its heading if it has one.
local cells = require "parlab.base.table.cells"
local columns = require "parlab.dag.formats.columns"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.table.fields"
local source = require "parlab.dag.formats.source"
local text = require "parlab.base.text"

local layout = {}

local ROWS_SAMPLED, LINES_SAMPLED, LONGEST_SAMPLE = 20, 1000, 10000

---@class parlab.GraphLayout
---@field separator string
---@field line integer of the heading; 0 without one
---@field names? string[] the headings
---@field columns parlab.GraphColumns

---Whether a line is no comment or rule. "#1" and "//lib:core" are names.
---@param line string
---@return boolean
function layout.is_row(line)
  return line:find('^"?%w') ~= nil
    or line:find('^"?#%d') ~= nil
    or line:find('^"?//[%w:]') ~= nil
    or not (fields.is_empty(line) or fields.is_comment(line))
end

---@param line string
---@param separator string
---@return string[]? cells without the empty ones at the end; nil if a quote is open
function layout.split(line, separator)
  local row = separator == " " and fields.words(line) or fields.split(line, separator)
  while row and row[#row] == "" do
    row[#row] = nil
  end
  return row
end

---@param line string
---@param number integer
---@param cost? string the option
---@return parlab.GraphLayout?
local function try_heading(line, number, cost)
  local best, most = nil, 0
  for _, separator in ipairs(fields.SEPARATORS) do
    local names = fields.split(line:gsub("^%s*[#%%/]+ *", ""), separator) or {}
    local found, count = columns.read(names, cost and text.matches(names, cost)[1]), 0
    for _ in pairs(found or {}) do
      count = count + 1
    end
    -- Prose may hold the right words too, but among many others.
    local is_prose = separator == " " and #names > 2 * count and not (found or {}).processors
    if count > most and not is_prose then
      best, most = { separator = separator, line = number, names = names, columns = found }, count
    end
  end
  return best
end

---The first separator that makes edges of the most lines, if those are half of them.
---@param sample string[]
---@return string?
local function likeliest_separator(sample)
  local best, most = nil, 0
  for _, separator in ipairs(fields.SEPARATORS) do
    local count = 0
    for _, line in ipairs(separator ~= "  " and sample or {}) do
      local row = layout.split(line, separator) or {}
      count = count + ((#row == 2 or #row == 3 and cells.is_numeric(row[3])) and 1 or 0)
    end
    if count > most then
      best, most = separator, count
    end
  end
  return most * 2 >= #sample and best or nil
end

---@param content string
---@param cost? string the option
---@return parlab.GraphLayout
function layout.find(content, cost)
  local sample, first, commented = {}, nil, nil
  for number, line in source.lines(content) do
    if #sample == ROWS_SAMPLED or number > LINES_SAMPLED then
      break
    end
    local heading = #line <= LONGEST_SAMPLE and try_heading(line, number, cost)
    if not layout.is_row(line) then
      commented = not first and heading or commented
    elseif heading then
      return heading
    else
      sample[#sample + 1], first = line:sub(1, LONGEST_SAMPLE), first or number
    end
  end
  local separator, at = likeliest_separator(sample), { from = 1, to = 2, communication = 3 }
  return commented
    or separator and { separator = separator, line = 0, columns = at }
    or errors.fail(
      "line %d: it is not DOT, WfFormat or STG, nor a table with headings such as from,to "
        .. "or task,cost,after",
      first or 1
    )
end

return layout
