-- Text tables of timings: how their headers are told from titles, and their rows as a sheet.
local cells = require "parlab.base.table.cells"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local figures = require "parlab.study.formats.figures"
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local reader = require "parlab.base.table.reader"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"
local wide = require "parlab.study.formats.wide"

local text_tables = {}

---@class parlab.TimingsLayout: parlab.Layout
---@field names string[]
---@field header? string[] the header's own cells, if there is one
---@field ruler? string the line of dashes below it, if that marks columns of a fixed width
---@field is_framed? boolean the header starts with a bar

---Of very many columns, those that say what the table is stand at one end or the other.
---@param row string[]
---@return string[]
local function ends_of(row)
  return #row <= 100 and row or table.move(row, #row - 49, #row, 51, table.move(row, 1, 50, 1, {}))
end

---@param row string[]
---@return integer count among the cells at its ends
local function count_numeric(row)
  return #tables.filter(ends_of(row), cells.is_numeric)
end

---How surely these are the names of a table of timings.
---@param names string[]
---@param options parlab.LoadOptions
---@return integer
local function familiarity(names, options)
  local has_p, has_time, counts = false, false, 0
  for _, name in ipairs(ends_of(names)) do
    local role = headings.read(name).role
    counts = counts + (headings.count(name) and 1 or 0)
    has_p = has_p or role == "p" or name == options.p
    has_time = has_time or headings.RESULTS[role] or name == options.time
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
    local is_figure = not count and cells.is_numeric(row[i]) and not cells.size(row[i])
    if is_figure or not rises and cells.is_numeric(row[1]) then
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
  local has_unit = false
  for _, cell in ipairs(row) do
    if cell:find("%d") or #cell > 14 then
      return false
    end
    local heading = headings.read("x (" .. cell .. ")")
    has_unit = has_unit or heading.unit ~= nil and heading.rank == 4
  end
  return has_unit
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
  until not lines[at] or not (reader.is_empty(lines[at]) or reader.is_comment(lines[at]))
  return at
end

---Moves the start of the rows past a line of types or of units. Units join the names.
---@param layout parlab.TimingsLayout
---@param lines string[]
---@param at integer the first line below the header
---@param options parlab.LoadOptions
---@return integer at the first row
local function take_second_header(layout, lines, at, options)
  if not is_types(lines[at]) then
    local units = lines[at] and reader.split(lines[at], layout.separator)
    local is_indented = layout.separator == "|" and (lines[at] or ""):find("^%s+|")
    if units and is_indented and #units == #layout.names - 1 then
      table.insert(units, 1, "") -- the first column has none
    end
    local fits = units and #units <= #layout.names
    if not (units and fits and is_units(units)) or familiarity(units, options) >= 4 then
      return at
    end
    for i, unit in ipairs(units) do
      if unit ~= "" then
        layout.names[i] = ("%s (%s)"):format(layout.names[i], unit:gsub("[][()]", ""))
      end
    end
  end
  layout.first = at + 1
  return next_row(lines, at)
end

---Scores a header by its names, and by how well the row below fits it.
---@param layout parlab.TimingsLayout
---@param below? string[]
---@param is_comment boolean
---@param options parlab.LoadOptions
---@return parlab.TimingsLayout?
local function score_header(layout, below, is_comment, options)
  local header = assert(layout.header)
  local numbers = count_numeric(header)
  -- pandas and R print row numbers without a heading.
  local is_shifted = below and layout.separator:find("^ ") and #below == #header + 1
  if below and is_shifted and below[1]:find("^[01]:?$") and numbers == 0 then
    table.insert(layout.names, 1, "index")
  end
  local fits = below and reader.width(below) <= #layout.names and #below >= reader.width(header)
  local has_numbers = below and count_numeric(below) >= 1
  local familiar = familiarity(layout.names, options)
  -- Prose can pass for a header, so an unfamiliar one must stand right above its numbers.
  if familiar < 4 and (not (fits and has_numbers) or familiar == 0 and is_comment) then
    return nil
  end
  layout.score = familiar
    + (fits and has_numbers and 2 or 0)
    + (has_numbers and 0.25 or 0)
    - (#layout.names > #header and 0.2 or 0)
    - (is_comment and 0.1 or 0)
  -- Counts without a known word before them may as well be a row of the table above.
  if numbers >= 2 and not headings.read(header[1]).role then
    layout.score = layout.score / 3
  end
  return layout
end

---@param row string[]
---@param at integer
---@param separator string
---@return parlab.TimingsLayout
local function without_header(row, at, separator)
  local names = {}
  for i = 1, #row do
    names[i] = "column " .. i
  end
  local score = count_numeric(row) / math.max(reader.width(ends_of(row)), 1) / 2
  return { separator = separator, names = names, first = at, score = score }
end

---A heading such as "T(n, p)" is seldom quoted, so its comma does not end it.
---@param row string[]
---@return string[]
local function join_brackets(row)
  local joined = {}
  for _, cell in ipairs(row) do
    local last = joined[#joined]
    if last and cell:find("^[^(]*%)") and last:reverse():find("^[^)]*%(") then
      joined[#joined] = last .. ", " .. cell
    else
      table.insert(joined, cell)
    end
  end
  return joined
end

---@param lines string[]
---@param options parlab.LoadOptions
---@return parlab.TimingsLayout
local function find_layout(lines, options)
  local below_at = 0
  local function cells_at(at, separator)
    return lines[at] and reader.split(lines[at], separator)
  end

  local function judge(row, at, separator)
    if below_at <= at then
      below_at = next_row(lines, at)
    end
    local is_comment = reader.is_comment(lines[at])
    if is_comment and row[1] == "" and separator == "\t" then
      table.remove(row, 1)
    end
    local is_above_long = #(lines[below_at] or "") > reader.LONGEST_HEADER
    if reader.width(row) < 2 or is_above_long and not lines[at]:find(details.COLUMN, 1, true) then
      return nil
    end
    sheet.check_size(0, #row)
    row = separator == "," and join_brackets(row) or row
    local numbers = count_numeric(row)
    if numbers < 2 and row[1]:find("^%d[^%a]*$") then
      return nil -- a row, split at the wrong mark
    elseif separator == "," and lines[at]:find("^[^,]*[=:] %d+,%d%d%d%f[%D]") then
      return nil -- "Size = 1,024,000"
    elseif numbers >= 2 then
      local is_last = not lines[next_row(lines, below_at)]
      if not heads_wide_table(row, cells_at(below_at, separator), is_last) then
        return not is_comment and without_header(row, at, separator) or nil
      end
    end
    if is_types(lines[below_at]) and separator ~= " " then
      return nil -- R may leave a single blank between columns
    end
    local names = { table.unpack(row) }
    local layout = { separator = separator, names = names, header = row, first = at + 1 }
    local first_row = cells_at(take_second_header(layout, lines, below_at, options), separator)
    return score_header(layout, first_row, is_comment, options)
  end

  -- Once rows have begun, a header further down must not make them a title.
  local function is_settled(best, at)
    if best and best.separator == "|" and (lines[best.first] or ""):find("^[%s|:]*%-[%s|:-]*$") then
      return true
    end
    return best ~= nil
      and at >= best.first + (best.score >= 4 and 0 or 5)
      and lines[at]:find('^[%s|"]*%d') ~= nil
  end

  return reader.find_layout(lines, judge, is_settled)
    or errors.fail(
      "it holds no table of timings: there must be a column for p and one "
        .. "for the time, such as threads,seconds"
    )
end

---A remark has no cell but its first, and does not start like a number.
---@param row string[]
---@param line string
---@param layout parlab.Layout
---@return boolean
local function is_remark(row, line, layout)
  if layout.separator:find("^ ") and #row > #layout.names and not line:find("^%s*%d") then
    return true
  elseif layout.separator == " " then
    return not line:find("%f[%S][%d.]+%f[%s\0]") and not line:find("^%s*%d")
  end
  return row[1]:find("^[^%d]") ~= nil and table.concat(row, "", 2) == ""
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
  local title = sheet.file_name(line) or line:sub(1, 200):match('^[%s#%%/"]*(.-)[%s,;"]*$')
  return headings.read(title).role == "repeat" and "" or title
end

---The cells of a row that has empty ones, or blanks in them, by the dashes above.
---@param line string
---@param ruler string
---@return string[]? cells nil unless the row keeps to those columns
local function cut(line, ruler)
  local row = {}
  for first, after in ruler:gmatch("()%-+()") do
    if line:find("^%S", after) then
      return nil
    end
    table.insert(row, quantity.tidy(line:sub(first --[[@as integer]], after - 1)))
  end
  return row
end

---@type parlab.Dialect
local DIALECT = {
  is_row = function(line)
    return line:find("^%d") ~= nil
      or not (reader.is_empty(line) or reader.is_comment(line) or details.in_comment(line))
  end,
  split = function(line, separator, layout)
    if separator == "|" and not layout.is_framed then
      return reader.split((line:gsub("^|", '""|')), separator)
    end
    local row = reader.split(line, separator)
    return layout.ruler and row and #row ~= #layout.names and cut(line, layout.ruler) or row
  end,
  line_break = " ",
}

---Rows such as "threads,4,time,3.2" need no header: a word that every row has names the next cell.
---@param found parlab.Sheet
local function name_by_labels(found)
  local names = tables.join(found.names)
  for column = 2, found.count > 1 and #names or 0 do
    local labels = found.columns[column - 1]
    if labels[1]:find("^%a") and not sheet.varies(labels) then
      names[column] = labels[1]
    end
  end
  if familiarity(names, {}) >= 4 then
    found.names, found.headless = names, false
  end
end

---Tables may stand side by side, with a column without a name between them. The first ends there
---if the rest has counts of its own, or starts with the same heading.
---@param found parlab.Sheet
local function keep_first_table(found)
  for gap = 3, #found.names - 2 do
    if found.names[gap] == "" and found.names[gap - 1] ~= "" then
      local left = table.move(found.names, 1, gap - 1, 1, {})
      local right = table.move(found.names, gap + 1, #found.names, 1, {})
      if right[1] == left[1] or familiarity(left, {}) >= 3 and familiarity(right, {}) >= 3 then
        found.names, found.columns = left, table.move(found.columns, 1, gap - 1, 1, {})
        sheet.drop_empty(found, gap - 1)
        table.insert(found.notes, "Of the tables that stand side by side, this is the first.")
      end
      return
    end
  end
end

---Headings that recur belong to groups, such as programs, which the line above names in order.
---@param layout parlab.TimingsLayout
---@param above string
local function name_groups(layout, above)
  local names, times, most = layout.names, {}, 1
  for _, name in ipairs(names) do
    times[name] = (times[name] or 0) + 1
    most = name ~= "" and math.max(most, times[name]) or most
  end
  local groups = tables.filter(reader.split(above, layout.separator) or {}, function(cell)
    return cell ~= ""
  end)
  if most == 1 or #groups < most or #groups > most + 1 then
    return
  end
  local seen = {}
  for column, name in ipairs(names) do
    if name ~= "" and times[name] == most and headings.read(name).role ~= "p" then
      seen[name] = (seen[name] or 0) + 1
      names[column] = groups[#groups - most + seen[name]] .. " " .. name
    end
  end
end

---@param content string
---@param options parlab.LoadOptions
---@param offset? integer lines of the file above this text
---@return parlab.Sheet
function text_tables.parse(content, options, offset)
  offset = offset or 0
  content = content:find("│", 1, true) and content:gsub("│", "|") or content
  local count, lines = sheet.check_lines(content), reader.first_lines(content)
  local layout = find_layout(lines, options)
  local header = layout.header
  local header_at = header and layout.first - 1 or layout.first
  name_groups(layout, header_at > 1 and lines[header_at - 1] or "")
  layout.fewest = fewest_cells(layout)
  sheet.check_size(count - layout.first, #layout.names)
  local found, add = sheet.new(layout.names)
  local skip = sheet.skipper(found, "because it is not a row of the table")
  local title = {}
  local add_title, add_row, sections = sheet.sectioner()
  local below = lines[layout.first] or ""
  layout.is_framed = quantity.tidy(lines[header_at]):find("^|") ~= nil
  layout.ruler = below:find("^[ -]+$") and #text.words(below) == #layout.names and below or nil

  -- Below a gap, figures that neither start nor end where the rows do are a sheet's scratch work.
  local last_row, last_number
  local function is_scratch(row, number)
    return row[1] == ""
      and last_row
      and number > last_number + 2
      and last_row[1] ~= ""
      and reader.width(row) < reader.width(last_row)
  end

  local function take_row(row, number, line)
    local is_header = header
      and row[1] == header[1]
      and table.concat(row, "\0") == table.concat(header, "\0")
    number = number + offset
    if sheet.file_name(line) then
      add_title(section_title(line))
    elseif not is_header and not line:find("^%d") and is_remark(row, line, layout) then
      skip("line " .. number)
      add_title(section_title(line))
    elseif is_scratch(row, number) then
      skip("line " .. number)
    elseif not is_header then
      last_row, last_number = row, number
      reader.check_width(row, number, layout, #layout.names)
      add(row, number)
      add_row()
    end
  end

  local function take_title(line, number)
    if line:find('^[%s|"]*%d[%d.]*[%s"]*[,;|\t ][%s"]*%d') then
      skip("line " .. number + offset)
    end
    if not reader.is_empty(line) then
      add_title(section_title(line))
    end
    table.insert(title, line:sub(1, 200))
  end

  local function take_comment(line)
    local unprinted = line:sub(1, 40):match("^# %D*([%d,]+ more rows?)")
    if unprinted then
      table.insert(found.notes, ("R left out %s."):format(unprinted))
    end
    if line ~= lines[header_at] and not reader.is_empty(line:gsub("#", "")) then
      add_title(section_title(line))
    end
  end

  reader.walk(content, layout, DIALECT, take_row, function(line, number)
    if number < header_at then
      take_title(line, number)
    elseif number >= layout.first and details.in_comment(line) then
      found.details[found.count] = details.in_comment(line)
    elseif number >= layout.first and reader.is_comment(line) then
      take_comment(line)
    end
  end)
  found.title, found.headless = table.concat(title, "\n"), not header
  if found.headless and not layout.separator:find("^ ") then -- between blanks it is a log
    name_by_labels(found)
  end
  found.is_familiar = (layout.score >= 5 or layout.score >= 4 and not lines[header_at]:find("%d"))
    and not figures.first((figures.read(lines[header_at])), "result") -- as a line of a log has
  found.sections = sections()
  keep_first_table(found)
  return found
end

local sheets = setmetatable({}, { __mode = "k" })

---The file's table. It is read once, however many formats look at it.
---@param input parlab.Input
---@param options parlab.LoadOptions
---@return parlab.Sheet? sheet
---@return parlab.Error? problem
function text_tables.try(input, options)
  if not sheets[input] then
    local found, message = errors.attempt(nil, text_tables.parse, input:text(), options)
    sheets[input] = { found = found, problem = message and errors.of(message) }
  end
  return sheets[input].found, sheets[input].problem
end

---@param found parlab.Sheet
---@param options parlab.LoadOptions
---@param path? string
---@return table record
function text_tables.record(found, options, path)
  return timings.record(wide.lengthen(found, options), options, path)
end

---@type parlab.StudyReader
function text_tables.read(input, options)
  local found, problem = text_tables.try(input, options)
  return text_tables.record(found or errors.fail("%s", problem), options, input.path)
end

return text_tables
