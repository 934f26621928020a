-- What the table reader needs to know about tables of tasks or edges, and their rows.
local Draft = require "parlab.dag.formats.draft"
local cells = require "parlab.base.table.cells"
local columns = require "parlab.dag.formats.columns"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local plans = require "parlab.dag.formats.plans"
local quantity = require "parlab.base.quantity"
local reader = require "parlab.base.table.reader"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local ROWS_SAMPLED, ROWS_JUDGED, LONGEST_SAMPLE = 20, 200, 10000

---@class parlab.GraphRows: parlab.Layout
---@field columns parlab.GraphColumns
---@field draft parlab.GraphDraft
---@field content string
---@field guessed? boolean some columns were told by their cells
---@field ignored string[] the headings without a role
---@field options parlab.GraphOptions
local Rows = {}
Rows.__index = Rows

---Whether a line is no comment or rule. "#1" and "//lib:core" are names.
---@param line string
---@return boolean
local function is_row(line)
  return line:find('^"?%w') ~= nil
    or line:find('^"?#%d') ~= nil
    or line:find('^"?//[%w:]') ~= nil
    or not (reader.is_empty(line) or reader.is_comment(line))
end

---Between blanks, "t1 s" is two names, and "1.5 ms" is one cell only if the row is too long.
---@param line string
---@param separator string
---@param layout? parlab.Layout
---@return string[]? cells without the empty ones at the end; nil if a quote is open
local function split(line, separator, layout)
  local row = separator == " " and reader.words(line) or reader.split(line, separator)
  while row and row[#row] == "" do
    row[#row] = nil
  end
  if separator == " " and row and layout and layout.names and #row > #layout.names then
    return reader.split(line, " ")
  end
  return row
end

---@type parlab.Dialect
local DIALECT = { is_row = is_row, split = split, line_break = "\n" }

---@param lines string[]
---@return integer[] numbers of the first rows
local function first_rows(lines)
  local numbers = {}
  for at, line in ipairs(lines) do
    if #numbers == ROWS_SAMPLED or at > reader.MOST_TITLE_LINES then
      break
    elseif is_row(line) then
      table.insert(numbers, at)
    end
  end
  return numbers
end

---The first row that has known headings, or else the last such comment above the rows.
---@param lines string[]
---@param sample integer[]
---@param cost? string the option
---@return table? layout
local function find_heading(lines, sample, cost)
  local function judge(names, at, separator)
    if #lines[at] > LONGEST_SAMPLE or at > (sample[1] or at) and not is_row(lines[at]) then
      return nil
    end
    local found = columns.read(names, cost and text.matches(names, cost)[1])
    local known = #tables.keys(found or {})
    -- Prose may hold the right words too, but among many others.
    if not found or separator == " " and #names > 2 * known and not found.processors then
      return nil
    end
    -- A later line wins, and in one line the separator that gives the most known headings.
    local score = at + known / 100
    return { separator = separator, first = at + 1, names = names, columns = found, score = score }
  end
  return reader.find_layout(lines, judge, function(best, at)
    return at == sample[ROWS_SAMPLED] or best ~= nil and is_row(lines[best.first - 1])
  end)
end

---The rows from line `first` on, as far as columns are judged by their cells.
---@param lines string[]
---@param first integer
---@param separator string
---@return string[][] rows
---@return integer[] numbers of their lines
local function split_rows(lines, first, separator)
  local rows, numbers = {}, {}
  for at, line in ipairs(lines) do
    local row = at >= first and is_row(line) and split(line:sub(1, LONGEST_SAMPLE), separator)
    if at > first + ROWS_JUDGED then
      break
    elseif row and row[2] then
      table.insert(rows, row)
      table.insert(numbers, at)
    end
  end
  return rows, numbers
end

---A project plan with no heading, or with one in unknown words.
---@param lines string[]
---@return table? layout
local function guess_plan(lines)
  for _, separator in ipairs(reader.SEPARATORS) do
    local rows, numbers = split_rows(lines, 1, separator)
    local found, width = plans.guess_columns(rows)
    local heading = not found and table.remove(rows, 1)
    if heading and not tables.find(heading, cells.is_numeric) then
      found, width = plans.guess_columns(rows)
    end
    if found then
      local names = {}
      for column = 1, width do
        -- A single letter, such as d, is no unit.
        names[column] = heading and #(heading[column] or "") > 1 and heading[column] or ""
      end
      return {
        separator = separator,
        first = heading and numbers[1] + 1 or numbers[1],
        names = names,
        columns = found,
        guessed = true,
      }
    end
  end
end

---A list of edges, by the first separator that makes edges of the most rows, if that is half.
---@param lines string[]
---@param sample integer[]
---@return table layout
local function guess_edges(lines, sample)
  local best, most = nil, 0
  for _, separator in ipairs(reader.SEPARATORS) do
    local count = 0
    for _, at in ipairs(sample) do
      local row = split(lines[at]:sub(1, LONGEST_SAMPLE), separator) or {}
      if #row == 2 or #row == 3 and cells.is_numeric(row[3]) then
        count = count + 1
      end
    end
    if count > most and separator ~= "  " then
      best, most = separator, count
    end
  end
  if not best or most * 2 < #sample then
    errors.fail(
      "line %d: it is not DOT, Mermaid, WfFormat or STG, nor a table with headings such as "
        .. "from,to or task,cost,after",
      sample[1] or 1
    )
  end
  return { separator = best, first = 1, columns = { from = 1, to = 2, communication = 3 } }
end

---@param content string
---@param options parlab.GraphOptions
---@return parlab.GraphRows
function Rows.open(content, options)
  local lines = reader.first_lines(content)
  local sample = first_rows(lines)
  local layout = find_heading(lines, sample, options.cost)
    or guess_plan(lines)
    or guess_edges(lines, sample)
  local at = layout.columns
  if at.task and not (at.after or at.before) then
    local rows = split_rows(lines, layout.first, layout.separator)
    layout.guessed = plans.find_lists(rows, at, false) ~= nil
  end
  local self = setmetatable(layout, Rows) --[[@as parlab.GraphRows]]
  self.draft, self.content, self.options = Draft.new("CSV"), content, options
  if options.cost and #text.matches(self.names or {}, options.cost) ~= 1 then
    self.draft:refuse(
      math.max(self.first - 1, 1),
      "@cost must name one column %s, got %s",
      self.names and "of " .. text.choices(self.names) or "by its heading",
      text.quote(options.cost)
    )
  end
  self:note_ignored_columns()
  if self.guessed then
    local template = "Judging by the cells, column %d is the task, %scolumn %d its %s."
    local cost = at.cost and ("column %d its cost, and "):format(at.cost) or "and "
    local relatives = at.after and "predecessors" or "successors"
    self.draft:note(template, at.task, cost, at.after or at.before, relatives)
  end
  return self
end

function Rows:note_ignored_columns()
  local used = tables.set(self.columns.processors or {})
  for _, column in pairs(self.columns) do
    used[column] = true
  end
  self.ignored = tables.filter(self.names or {}, function(name, column)
    return not used[column] and name ~= ""
  end)
  self.draft:note_some("Ignored these columns", self.ignored)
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
---@param visit fun(row: string[], line: integer, written: string)
function Rows:each(visit)
  local skipped, heading, has_started = {}, nil, false
  local function take_row(row, number, line)
    if line == heading then
      return
    elseif #row == 1 and row[1]:find(" ") and not line:find(self.separator, 1, true) then
      table.insert(skipped, number)
    elseif row[1] and (has_started or not self:take_units(row)) then
      visit(row, number, line)
    end
    has_started = true
  end
  reader.walk(self.content, self, DIALECT, take_row, function(line, number)
    if number == self.first - 1 then
      heading = line
    elseif is_row(line) and #(split(line, self.separator) or {}) == #self.names then
      table.insert(skipped, number)
    end
  end)
  self.draft:note_some("Left out, because it is not a row of the table", skipped)
end

---@param line integer
---@return string
local function where(line)
  return "line " .. line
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
    digits = not is_plain and cells.reader(where, written, decimal, "real") or nil,
  }
end

return Rows
