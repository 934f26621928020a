-- A table with an edge in each row: from, to, and perhaps a communication cost or a size.
local amounts = require "parlab.dag.formats.amounts"
local cells = require "parlab.base.table.cells"
local columns = require "parlab.dag.formats.columns"
local headings = require "parlab.base.table.headings"
local text = require "parlab.base.text"

---Says how a table without a heading is read, unless its first row may be a heading after all.
---@param rows parlab.GraphRows
---@param row string[]
---@param line integer
local function check_first_row(rows, row, line)
  local _, is_familiar = columns.read(row)
  if is_familiar and not cells.is_numeric(row[3]) and (row[3] or rows.separator ~= " ") then
    rows.draft:refuse(line, "the table needs headings such as from,to or task,cost,after")
  end
  rows.draft:note(
    "There is no heading, so each row is an edge, such as the one from %s to %s.",
    text.quote(row[1]),
    text.quote(row[2])
  )
end

---Turns the cells of the edges into numbers, in place.
---@param rows parlab.GraphRows
---@param column integer
---@param written any[] by edge
---@param lines integer[] by edge
local function read_amounts(rows, column, written, lines)
  local draft, is_size = rows.draft, column == rows.columns.bytes
  local notation = rows:notation(is_size and "size" or "communication cost", column, written)
  local digits = notation.digits
  -- Decimal marks are judged by the cells, which must then stay.
  local numbers, missing = digits and {} or written, {}
  for edge, cell in ipairs(written) do
    if cells.is_missing(cell) then
      numbers[edge], missing[#missing + 1] = nil, lines[edge]
    elseif is_size then
      local bytes = digits and digits(cell, lines[edge]) or tonumber(cell)
      numbers[edge] = amounts.check(draft, bytes, cell, lines[edge], notation.what)
    else
      numbers[edge] = amounts.single(draft, cell, lines[edge], notation)
    end
  end
  draft[is_size and "bytes" or "communication"] = numbers
  draft:note_some(
    ("An edge without a %s takes no time"):format(notation.what),
    next(numbers) and missing or {}
  )
end

---Nothing here declares the tasks, so a slip in a name makes a new one.
---@param draft parlab.GraphDraft
local function note_near_names(draft)
  local capitalised, near = {}, {}
  for _, name in ipairs(draft.names) do
    local lower = name:lower()
    if lower ~= name then
      near[#near + 1] = (draft.numbers[lower] or capitalised[lower]) and name or nil
      capitalised[lower] = true
    end
  end
  draft:note_some("A name that differs from another only in letter case is its own task", near)
end

---@param rows parlab.GraphRows
return function(rows)
  local draft, at = rows.draft, rows.columns
  local is_tsort = not rows.names and rows.separator == " "
  local column = at.communication or rows.options.bandwidth and at.bytes
  local written, lines, alone, totals = {}, {}, {}, {}
  rows:each(function(row, line)
    rows:check_width(row, line)
    local from, to = row[at.from] or "", row[at.to] or ""
    if (from == "" or to == "") and headings.is_summary(row[1]) and row[column] then
      totals[#totals + 1] = line
      return
    -- For tsort, a task without edges is paired with itself.
    elseif from == "" or to == "" or is_tsort and from == to and not row[3] then
      alone[#alone + 1] = draft.names[draft:task(from == "" and to or from, line)]
      return
    elseif not rows.names and not draft.from[1] then
      check_first_row(rows, row, line)
    end
    local edge = draft:add_edge(draft:task(from, line), draft:task(to, line), line)
    if column then
      written[edge], lines[edge] = row[column] or "", line
    end
  end)
  if column then
    read_amounts(rows, column, written, lines)
  end
  draft:note_some("A row with only one name is a task, and no edge", alone)
  draft:note_some("Left out, because it sums up other rows", totals)
  note_near_names(draft)
  draft.edges_only, draft.has_sizes = true, at.bytes ~= nil
end
