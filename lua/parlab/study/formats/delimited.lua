-- CSV, TSV, and blank-aligned or Markdown tables.
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.table.fields"
local find_layout = require "parlab.study.formats.layout"
local headings = require "parlab.base.table.headings"
local sheet = require "parlab.study.formats.sheet"

local delimited = {}

local MOST_LINES_IN_A_CELL, LONGEST_LINE = 100, 1 << 20

delimited.LONGEST_LINE = LONGEST_LINE

---@param content string
---@return string[]
function delimited.lines(content)
  -- Counted first, so that a file that is too long is refused at once.
  local count = 0
  local at = 0 ---@type integer?
  repeat
    local last = at
    count, at = count + 1, content:find("\n", at + 1, true)
    if count > sheet.MOST_ROWS + 1000 then
      sheet.check_size(count, 1)
    elseif
      (at or #content) - last > LONGEST_LINE
      and not details.in_comment(content:sub(last + 1, at))
    then
      errors.fail("line %d is longer than %d bytes, which is the limit", count, LONGEST_LINE)
    end
  until not at
  local lines = {}
  for line in content:gmatch("([^\n]*)\n?") do
    lines[#lines + 1] = line
  end
  return lines
end

---The cells of the row that starts at line `at`, and its last line: a quoted cell may hold several.
---@param lines string[]
---@param at integer
---@param separator string
---@return string[]
---@return integer
local function read_row(lines, at, separator)
  for last = at, math.min(#lines, at + MOST_LINES_IN_A_CELL) do
    local row =
      fields.split(last == at and lines[at] or table.concat(lines, " ", at, last), separator)
    if row then
      return row, last
    end
  end
  errors.fail("line %d has a quote that is never closed", at)
  return {}, at
end

---A remark has no cell but its first, and does not start like a number.
---@param row string[]
---@param line string
---@param layout parlab.Layout
---@return boolean
local function is_remark(row, line, layout)
  if layout.separator == " " then
    return not line:find("%f[%S][%d.]+%f[%s\0]") and not line:find("^%s*%d")
  end
  return row[1]:find("^[^%d]") ~= nil and table.concat(row, "", 2) == ""
end

---@param row string[]
---@param layout parlab.Layout
---@param at integer
local function check_width(row, layout, at)
  local expected = #layout.names
  local too_long = #row > expected and table.concat(row, "", expected + 1) ~= ""
  if too_long or #row < layout.fewest then
    errors.fail(
      "line %d has %d cell%s, but the table has %d columns%s",
      at,
      #row,
      #row == 1 and "" or "s",
      expected,
      #row > expected and layout.separator == "," and ". A number with a comma needs quotes" or ""
    )
  end
end

---A row may end early only where what it lacks cannot have shifted the rest: unnamed columns,
---remarks, and the gaps of a wide table.
---@param layout parlab.Layout
---@return integer
local function fewest_cells(layout)
  local fewest = #layout.names
  while fewest > 2 and not layout.separator:find("^ ") do
    local name = layout.names[fewest]
    local heading = headings.read(name)
    if name ~= "" and heading.role ~= "remark" and not heading.numbered then
      break
    end
    fewest = fewest - 1
  end
  return fewest
end

---The title of the rows that follow a comment or a remark. "run 2" starts no new series.
---@param line string
---@return string
local function section_title(line)
  local title = line:sub(1, 200):match('^[%s#%%/"]*(.-)[%s,;"]*$')
  return headings.read(title).role == "repeat" and "" or title
end

---@param found parlab.Sheet
---@param lines string[] those above the table
---@param skip fun(place: string)
---@return string section the title of the first rows
local function read_preamble(found, lines, skip)
  local section = ""
  for at, line in ipairs(lines) do
    if line:find('^[%s|"]*%d[%d.]*[%s"]*[,;|\t ][%s"]*%d') then
      skip("line " .. at)
    end
    section = fields.is_empty(line) and section or section_title(line)
    lines[at] = line:sub(1, 200)
  end
  found.title = table.concat(lines, "\n")
  return section
end

---@param content string
---@param options parlab.LoadOptions
---@return parlab.Sheet
function delimited.read(content, options)
  local lines =
    delimited.lines(content:find("│", 1, true) and content:gsub("│", "|") or content)
  local layout = find_layout(lines, options)
  layout.fewest = fewest_cells(layout)
  sheet.check_size(#lines - layout.first, #layout.names)
  local found, add = sheet.new(layout.names, "line")
  local skip = sheet.skipper(found, "because it is not a row of the table")
  local header = layout.header and table.concat(layout.header, "\0")
  local header_line = header and lines[layout.first - 1]
  local section =
    read_preamble(found, table.move(lines, 1, layout.first - (header and 2 or 1), 1, {}), skip)
  local sections, at = {}, layout.first
  while lines[at] do
    local line, last = lines[at], at
    local detail = details.in_comment(line)
    if detail then
      found.details[found.count] = detail
    elseif fields.is_comment(line) then
      local unprinted = line:sub(1, 40):match("^# %D*([%d,]+ more rows?)")
      found.notes[#found.notes + 1] = unprinted and ("R left out %s."):format(unprinted)
      section = line ~= header_line
          and not fields.is_empty(line:gsub("#", ""))
          and section_title(line)
        or section
    elseif not fields.is_empty(line) then
      local row
      row, last = read_row(lines, at, layout.separator)
      if not line:find("^%d") and is_remark(row, line, layout) then
        skip("line " .. at)
        section = section_title(line)
      elseif not (header and row[1] == layout.header[1] and table.concat(row, "\0") == header) then
        check_width(row, layout, at)
        add(row, at)
        sections[found.count] = section
      end
    end
    at = last + 1
  end
  found.headless, found.sections = not header, sheet.varies(sections) and sections or nil
  return found
end

return delimited
