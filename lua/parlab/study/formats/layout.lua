-- Finds the separator and the header of a text table, below whatever title it has.
local cells = require "parlab.base.table.cells"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.table.fields"
local headings = require "parlab.base.table.headings"
local sheet = require "parlab.study.formats.sheet"

local MOST_TITLE_LINES, LONGEST_HEADER = 1000, 100000

---@class parlab.Layout
---@field separator string
---@field names string[]
---@field header? string[] the header's own cells, if there is one
---@field first integer the line where the rows start
---@field fewest? integer cells that a row must have
---@field score number

---@param row string[]
---@return integer
local function count_numeric(row)
  local count = 0
  for _, cell in ipairs(row) do
    count = count + (cells.is_numeric(cell) and 1 or 0)
  end
  return count
end

---@param row string[]
---@return integer cells up to the last that is not empty
local function width(row)
  local last = #row
  while row[last] == "" do
    last = last - 1
  end
  return last
end

---How surely these are the names of a table of timings.
---@param names string[]
---@param options parlab.LoadOptions
---@return integer
local function familiarity(names, options)
  local has_p, has_time, counts = false, false, 0
  for _, name in ipairs(names) do
    local role = headings.read(name).role
    counts = counts + (headings.count(name) and 1 or 0)
    has_p = has_p or role == "p" or name == options.p
    has_time = has_time
      or role == "time"
      or role == "throughput"
      or role == "speedup"
      or name == options.time
  end
  return math.max((has_p and 2 or 0) + (has_time and 2 or 0), counts >= 2 and 3 or 0)
end

---A row of numbers is a header if they are rising counts, and what follows cannot be a p.
---@param row string[]
---@param below? string[]
---@param is_last boolean whether `below` is the last row
---@return boolean
local function heads_wide_table(row, below, is_last)
  for i = 2, #row do
    local count, before = headings.count(row[i]), i > 2 and headings.count(row[i - 1]) or 0
    local rises = math.type(count) and (not math.type(before) or count > before)
    if not count and cells.is_numeric(row[i]) or not rises and cells.is_numeric(row[1]) then
      return false
    end
  end
  if not below or #row <= 2 then
    return false
  elseif not cells.is_numeric(row[1]) then
    return row[1] ~= below[1]
  end
  local falls = (tonumber(below[1]) or 0) > (tonumber(below[2] or "") or 0)
  return row[1]:find("^%d+$") ~= nil and (not below[1]:find("^%d+$") or is_last and falls)
end

---@param row string[]
---@return boolean
local function is_units(row)
  local units = 0
  for _, cell in ipairs(row) do
    if cell:find("%d") or #cell > 14 then
      return false
    end
    local heading = headings.read("x (" .. cell .. ")")
    units = units + (heading.unit and heading.rank == 4 and 1 or 0)
  end
  return units > 0
end

---R prints a row of types, such as <dbl>, below the header of a tibble or a data.table.
---@param line? string
---@return boolean
local function is_types(line)
  return line ~= nil and line:find("^ *<") ~= nil and not line:gsub("<[%w:]+>", ""):find("%S")
end

---@param lines string[]
---@param at integer
---@return integer
local function next_row(lines, at)
  repeat
    at = at + 1
  until not lines[at] or not (fields.is_empty(lines[at]) or fields.is_comment(lines[at]))
  return at
end

---The layout if line `at` is the header, or else the first row of a table that has none.
---@param lines string[]
---@param at integer
---@param below_at integer
---@param separator string
---@param options parlab.LoadOptions
---@return parlab.Layout?
local function try(lines, at, below_at, separator, options)
  local commented = fields.is_comment(lines[at])
  local row =
    fields.split(commented and lines[at]:gsub("^%s*[#%%/]+ *", "") or lines[at], separator)
  if commented and row and row[1] == "" and separator == "\t" then
    table.remove(row, 1)
  end
  if not row or width(row) < 2 then
    return nil
  end
  sheet.check_size(0, #row)
  local below = lines[below_at] and fields.split(lines[below_at], separator)
  local layout =
    { separator = separator, names = { table.unpack(row) }, header = row, first = at + 1 }
  if
    count_numeric(row) >= 2
    and not heads_wide_table(row, below, not lines[next_row(lines, below_at)])
  then
    for i = 1, #row do
      layout.names[i] = "column " .. i
    end
    layout.header, layout.first, layout.score = nil, at, count_numeric(row) / width(row) / 2
    return not commented and layout or nil
  end
  if is_types(lines[below_at]) then
    if separator ~= " " then -- R may leave a single blank between columns
      return nil
    end
    layout.first, below_at = below_at + 1, next_row(lines, below_at)
    below = lines[below_at] and fields.split(lines[below_at], separator)
  elseif below and #below <= #row and familiarity(below, options) < 4 and is_units(below) then
    for i, unit in ipairs(below) do
      layout.names[i] = unit ~= "" and ("%s (%s)"):format(row[i], unit:gsub("[][()]", "")) or row[i]
    end
    layout.first, below_at = below_at + 1, next_row(lines, below_at)
    below = lines[below_at] and fields.split(lines[below_at], separator)
  end
  -- pandas and R print row numbers without a heading.
  if
    below
    and separator:find("^ ")
    and #below == #row + 1
    and below[1]:find("^[01]:?$")
    and count_numeric(row) == 0
  then
    table.insert(layout.names, 1, "index")
  end
  local fits = below and width(below) <= #layout.names and #below >= width(row)
  local has_numbers = below and count_numeric(below) >= 1
  local familiar = familiarity(layout.names, options)
  layout.score = familiar
    + (fits and has_numbers and 2 or 0)
    + (has_numbers and 0.25 or 0)
    - (#layout.names > #row and 0.2 or 0)
    - (commented and 0.1 or 0)
  -- Counts without a known word before them may as well be a row of the table above.
  if count_numeric(row) >= 2 and not headings.read(row[1]).role then
    layout.score = layout.score / 3
  end
  -- Prose can pass for a header, so an unfamiliar one must stand right above its numbers.
  return (familiar >= 4 or fits and has_numbers and (familiar > 0 or not commented)) and layout
    or nil
end

---@param lines string[]
---@param options parlab.LoadOptions
---@return parlab.Layout
return function(lines, options)
  local best, below_at = nil, 0
  for at = 1, math.min(#lines, MOST_TITLE_LINES) do
    below_at = below_at > at and below_at or next_row(lines, at)
    local plausible = #lines[at] <= LONGEST_HEADER
      and not fields.is_empty(lines[at])
      and (#(lines[below_at] or "") <= LONGEST_HEADER or lines[at]:find(details.COLUMN, 1, true))
    for _, separator in ipairs(plausible and fields.SEPARATORS or {}) do
      local layout = try(lines, at, below_at, separator, options)
      best = layout and (not best or layout.score > best.score) and layout or best
    end
    -- Rows have begun, and a header further down must not make them a title.
    if
      best
      and at >= best.first
      and not fields.is_comment(lines[at])
      and lines[at]:find('^[%s|"]*%d')
      and (best.score >= 4 or at >= best.first + 5)
    then
      break
    end
  end
  return best
    or errors.fail(
      "it holds no table of timings: there must be a column for p and one "
        .. "for the time, such as threads,seconds"
    )
end
