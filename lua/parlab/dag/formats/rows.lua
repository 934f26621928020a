-- The rows of a table of tasks or edges, read one at a time since there may be millions.
local Draft = require "parlab.dag.formats.draft"
local cells = require "parlab.base.table.cells"
local fields = require "parlab.base.table.fields"
local headings = require "parlab.base.table.headings"
local layout = require "parlab.dag.formats.layout"
local quantity = require "parlab.base.quantity"
local source = require "parlab.dag.formats.source"
local text = require "parlab.base.text"

local MOST_LINES_IN_A_CELL = 100

---All that a reader of cells needs of a sheet, whose rows are lines here.
---@type any
local BY_LINE = {
  where = function(line)
    return "line " .. line
  end,
}

---@class parlab.GraphRows: parlab.GraphLayout
---@field draft parlab.GraphDraft
---@field content string
---@field options parlab.GraphOptions
local Rows = {}
Rows.__index = Rows

---@param content string
---@param options parlab.GraphOptions
---@return parlab.GraphRows
function Rows.open(content, options)
  local self = setmetatable(layout.find(content, options.cost), Rows) --[[@as parlab.GraphRows]]
  self.draft, self.content, self.options = Draft.new("CSV"), content, options
  if options.cost and #text.matches(self.names or {}, options.cost) ~= 1 then
    self.draft:refuse(
      math.max(self.line, 1),
      "@cost must name one column %s, got %s",
      self.names and "of " .. text.choices(self.names) or "by its heading",
      text.quote(options.cost)
    )
  end
  self:note_ignored_columns()
  return self
end

function Rows:note_ignored_columns()
  local used, ignored = {}, {}
  for _, list in ipairs { self.columns, self.columns.processors } do
    for _, column in pairs(list) do
      used[column] = true
    end
  end
  for column, name in ipairs(self.names or {}) do
    ignored[#ignored + 1] = not used[column] and name ~= "" and name or nil
  end
  self.draft:note_some("Ignored these columns", ignored)
end

---The row that starts with `line`. A quoted cell may go on in the lines below.
---@param line string
---@param number integer
---@param lines fun(): integer?, string
---@return string[]
function Rows:split(line, number, lines)
  for _ = 1, MOST_LINES_IN_A_CELL do
    local row = layout.split(line, self.separator)
    if row then
      local has_units = self.separator == " " and self.names and #row > #self.names -- as in 1.5 ms
      return has_units and fields.split(line, " ") or row
    end
    line = line .. "\n" .. select(2, lines())
  end
  return self.draft:refuse(number, "a quote is never closed")
end

---Moves a row of units, such as ",ms," below the heading, into the heading.
---@param row string[]
---@return boolean taken
function Rows:take_units(row)
  local names = self.names
  if not names or row[self.columns.task or self.columns.from] ~= "" or #row > #names then
    return false
  end
  for _, cell in ipairs(row) do
    if cell ~= "" and not quantity.UNITS[cell:lower():gsub("[][()]", "")] then
      return false
    end
  end
  for column, cell in ipairs(row) do
    names[column] = ("%s (%s)"):format(names[column], cell)
  end
  return true
end

---Calls `visit` with each row. Prose, and what looks like a row above the heading, get a note.
---@param visit fun(row: string[], line: integer)
function Rows:each(visit)
  local lines, skipped, heading, started = source.lines(self.content), {}, nil, false
  for number, line in lines do
    if number == self.line then
      heading = line
    elseif number < self.line then
      local row = layout.is_row(line) and layout.split(line, self.separator)
      skipped[#skipped + 1] = row and #row == #self.names and number or nil
    elseif line ~= heading and layout.is_row(line) then
      local row = self:split(line, number, lines)
      if #row == 1 and row[1]:find(" ") and not line:find(self.separator, 1, true) then
        skipped[#skipped + 1] = number
      elseif row[1] and (started or not self:take_units(row)) then
        visit(row, number)
      end
      started = true
    end
  end
  self.draft:note_some("Left out, because it is not a row of the table", skipped)
end

---@param row string[]
---@param line integer
function Rows:check_width(row, line)
  local width = self.names and #self.names or 3
  if #row > width then
    local hint = self.separator == "," and ". A cell with a comma needs quotes" or ""
    self.draft:refuse(line, "there are %d cells, but only %d columns%s", #row, width, hint)
  end
end

---How a column writes its numbers. Whether a comma is a decimal mark is judged by all its cells.
---@param what string
---@param column integer
---@param written string[]
---@return parlab.Notation
function Rows:notation(what, column, written)
  local decimal = self.options.decimal
  local is_plain = not decimal and not cells.has_comma(written)
  return {
    what = what,
    unit = self.names and headings.read(self.names[column]).unit,
    digits = not is_plain and cells.reader(BY_LINE, written, decimal, "real") or nil,
  }
end

return Rows
