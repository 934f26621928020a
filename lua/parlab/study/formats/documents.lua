-- Text of any other kind. It is read as one table; failing that, as a document with tables among
-- its prose (Markdown, HTML, LaTeX or the sheets of a workbook); and failing that, as a log.
local core = require "parlab.core"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local formats = require "parlab.base.formats"
local headings = require "parlab.base.table.headings"
local logs = require "parlab.study.formats.logs"
local markup = require "parlab.base.table.markup"
local process = require "parlab.base.process"
local reader = require "parlab.base.table.reader"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local text_tables = require "parlab.study.formats.tables"

local documents = { TEXT = {}, XLSX = { is_binary = true } }

local LONGEST, MOST_TRIED, FEWEST_ROWS = 1 << 20, 1000, 4

---@class parlab.DocumentParagraph
---@field lines string[]
---@field first integer the number of its first line
---@field title string the heading above it, and the last paragraph of prose
---@field name string
---@field kind string of its first line
---@field sheet? parlab.Sheet

---@param line string
---@return "blank"|"rule"|"bars"|"heading"|"text"
local function kind_of(line)
  if not line:find('[^%s,;"]') or line:find("^%s*```") then
    return "blank"
  elseif reader.is_empty(line) then
    return "rule"
  end
  return line:find("|", 1, true) and "bars" or line:find("^#+ ") and "heading" or "text"
end

---Whether a line looks like one more row below another. "1. Step" is an item of a list.
---@param line string
---@param above string
---@return boolean
local function is_next_row(line, above)
  if line:find("^%s*%d[%d.]*[%s,;]+%S") then
    return not line:find("^%s*%d+%. ")
  end
  return line:find("[,;\t]%d") ~= nil and line:gsub("[^,;\t]+", "") == above:gsub("[^,;\t]+", "")
end

---Parts the text at blank lines, and where a table with bars starts or ends. Rows stay with the
---paragraph above, so that a blank line never cuts a table short.
---@param content string
---@return parlab.DocumentParagraph[]
local function paragraphs(content)
  local found, heading, last_kind, open = {}, "", "blank", nil
  local prose, above = "", "" -- the last paragraph of text, and its last line
  for number, line in text.lines(content) do
    local kind = kind_of(line)
    local goes_on = kind == last_kind
      or kind == "blank"
      or kind == "rule"
      or kind == "text" and open and open.kind ~= "bars" and is_next_row(line, above)
    if line:find("^%s*```") then
      open = nil
    elseif not goes_on then
      open = {
        lines = {},
        first = number,
        kind = kind,
        title = heading .. "\n" .. prose,
        name = heading,
      }
      table.insert(found, open)
    end
    table.insert(open and open.lines or {}, line)
    if kind == "heading" then
      heading, prose, above = line:sub(1, 200):match("^#+ +(.-)%s*$"), "", ""
    elseif kind == "text" then
      above = line:sub(1, 1000)
      prose = last_kind == "text" and prose:sub(-1000) .. "\n" .. above or above
    end
    last_kind = kind == "rule" and last_kind or kind
  end
  return found
end

---@param record? table
---@return boolean
local function has_curve(record)
  return record ~= nil and #tables.distinct(tables.pluck(record.points, "p")) > 1
end

---The paragraphs that look like tables of timings, each with a name of its own.
---@param content string
---@param options parlab.LoadOptions
---@return parlab.DocumentParagraph[]
local function find_tables(content, options)
  local found, seen, tried = {}, {}, 0
  for _, one in ipairs(paragraphs(content)) do
    local body = table.concat(one.lines, "\n")
    if one.lines[2] and body:find("%d") and tried < MOST_TRIED then
      tried = tried + 1
      one.sheet = errors.attempt(nil, text_tables.parse, body, options, one.first - 1)
    end
    local header = one.sheet and not one.sheet.headless and table.concat(one.sheet.names, " ")
    local first_cell = header and one.sheet.columns[1][1] or ""
    local topics = headings.mentions(first_cell .. " " .. (header or ""))
    local is_wide = header and tables.filter(one.sheet.names, headings.count)[3]
    local has_counts = topics.count or topics.sequential or is_wide or options.p
    local is_overruled = options.p and header and one.sheet.count == 0 -- it was a comment
    if header and not is_overruled and (has_counts or one.sheet.is_familiar) then
      one.name = one.kind ~= "bars" and one.sheet.title:match("^[%s[=*-]*(%w[^\n]*%w)") or one.name
      one.sheet.title = one.title .. "\n" .. one.sheet.title
      one.name = (one.name == "" or seen[one.name]) and "line " .. one.first or one.name
      seen[one.name] = true
      table.insert(found, one)
    end
  end
  return found
end

---A table with known headings comes before others, and one of times before one of speedups or of
---figures that a mere "t" or "total" names.
---Small whole numbers are seldom measured, so such a table comes last, and needs known headings.
---@param found parlab.Sheet
---@param record? table
---@return number
local function rank_of(found, record)
  local heading = found.time and found.headings[found.time] or {}
  local is_vague = heading.role == "time" and heading.rank > 2 and not heading.unit
  local is_measured = tables.find(record and record.points or {}, function(point)
    return point.samples[1] and (point.samples[1] % 1 ~= 0 or point.samples[1] > 20)
  end)
  return (is_measured and 0 or found.is_familiar and 6 or math.huge)
    + (found.is_familiar and 0 or 3)
    + (is_vague and 2 or found.kind == "speedup" and 1 or 0)
end

---The study of the table that `series` names, or of the first in rank with a curve.
---@param content string
---@param options parlab.LoadOptions
---@param path? string
---@return table? record
---@return parlab.Error? problem why the likeliest table cannot be read
local function read_tables(content, options, path)
  local found = find_tables(content, options)
  local names = tables.pluck(found, "name")
  local wanted = options.series and text.matches(names, options.series)[1]
  local best, best_rank, chosen, problem
  local readable = {}
  for i, one in ipairs(found) do
    local own = tables.update({}, options)
    own.series = not wanted and options.series or nil
    local record, message = errors.attempt(nil, text_tables.record, one.sheet, own, path)
    local rank = rank_of(one.sheet, record)
    readable[#readable + 1] = (has_curve(record) or one.sheet.is_familiar) and one.name or nil
    if (wanted or i) == i and has_curve(record) and rank < (best_rank or math.huge) then
      best, best_rank, chosen = record, rank, one.name
    elseif (wanted or i) == i and message and (one.sheet.is_familiar or not found[2]) then
      problem = problem or errors.of(message)
    end
  end
  if best and readable[2] then
    local note = "This is the table %s. The option series picks one of %s."
    best.name = best.name or chosen
    table.insert(best.notes, note:format(text.quote(chosen), text.choices(readable)))
  end
  return best, problem
end

---The marks between a line's cells, if two or more of those are numbers and at most one is not.
---@param line string
---@return string?
local function shape_of(line)
  local cells = line:sub(1, 1000):gsub("%f[%w]%a[%w_.-]*", "a", 1):gsub("%d[%d.eE+-]*", "0")
  local shape = cells:gsub("0 ?[num]?s%f[%W]", "0"):gsub("%s+", " "):match("^ ?(.-) ?$")
  return shape:find("^[a0][ ,;0]*0$") and shape:find("0[ ,;]+0") and shape or nil
end

---Rows without a header amid a program's other output: the lines of the commonest shape.
---@type parlab.StudyReader
local function read_block(input, options)
  local lines, shapes, times, commonest = {}, {}, {}, nil
  for number, line in text.lines(input:text()) do
    lines[number] = line:gsub("^( *%d+): ", "%1 "):gsub("%s+", " ")
    local shape = shape_of(lines[number])
    shapes[number] = shape
    if shape then
      times[shape] = (times[shape] or 0) + 1
      commonest = times[shape] > (times[commonest] or FEWEST_ROWS - 1) and shape or commonest
    end
  end
  if not commonest then
    errors.fail("it holds no table of timings")
  end
  local above, title = "", nil
  local add_title, add_row, sections = sheet.sectioner()
  for number, line in ipairs(lines) do
    if shapes[number] == commonest then
      title = title or above
      add_row()
    else
      lines[number] = ""
      if line:find("%a") then
        above = line:sub(1, 200)
        add_title(above)
      end
    end
  end
  local found = text_tables.parse(table.concat(lines, "\n"), options)
  if found.count ~= times[commonest] then
    errors.fail("it holds no table of timings")
  end
  found.title, found.is_block, found.sections = title, true, sections()
  return text_tables.record(found, options, input.path)
end

---@param read parlab.StudyReader
---@param input parlab.Input
---@param options parlab.LoadOptions
---@return table? record
---@return parlab.Error? problem
local function try(read, input, options)
  local record, message = errors.attempt(nil, read, input, tables.update({}, options))
  return record, message and errors.of(message)
end

---@param input parlab.Input
---@param options parlab.LoadOptions
---@param record? table what it gave as a table, which has no curve or may be prose
---@param problem? parlab.Error why it gave nothing
---@return table record
local function read_log(input, options, record, problem)
  local logged, log_problem
  if logs.has_results(input, options) then
    logged, log_problem = try(logs.read, input, options)
  end
  if logged and (has_curve(logged) or options.series) then
    return logged
  elseif record then
    return record
  end
  -- In a document, the figures of its prose and of its code may spoil those of a log.
  local tried = 0
  for block in input:head():gmatch("\n```[^\n]*(\n.-)```") do
    tried = tried + 1
    local part = tried <= 50 and try(logs.read, formats.input(block, input.path), options)
    if part and #tables.distinct(tables.pluck(part.points, "p")) >= 3 then
      table.insert(part.notes, "This is the first block of code with runs at three counts.")
      return part
    end
  end
  local whole = text_tables.try(input, options)
  local is_table = whole and whole.headless and whole.title == ""
  local block = not is_table and #input:text() < LONGEST and try(read_block, input, options) or nil
  if block and has_curve(block) then
    return block
  elseif logged then
    errors.fail(
      "it holds no table of timings, and no runs at two counts. Files of one run each go together. "
        .. "In one log, give the text that precedes each count with @p_from"
    )
  end
  return errors.fail("%s", log_problem or problem or "it holds no table of timings")
end

---Tables that follow each other are one study's series, unless only some are of weak scaling.
---@param record? table
---@param content string
---@return boolean
local function mixes_scalings(record, content)
  return record ~= nil
    and record.scaling == "weak"
    and record.points[1].params ~= nil
    and content:lower():find("%f[%a]strong[ _-]?scal") ~= nil
end

---@type parlab.StudyReader
function documents.TEXT.read(input, options)
  local content = input:text()
  if content:find(details.COLUMN, 1, true) then
    return text_tables.read(input, options)
  elseif options.p_from or options.time_from then
    return logs.read(input, options)
  elseif logs.recognises(input, options) then
    return read_log(input, options)
  end
  local is_short = #content < LONGEST
  local plain = is_short and markup.to_markdown(content) or content
  local whole, record, problem = {}, nil, nil
  if plain == content then
    whole = text_tables.try(input, options) or {}
    record, problem = try(text_tables.read, input, options)
  end
  local may_be_prose = whole.headless and #whole.names > 2 or content:find("^==> ")
  local is_read = record and (whole.is_familiar or has_curve(record) and not may_be_prose)
  if is_read and not (whole.sections and is_short and mixes_scalings(record, content)) then
    return record --[[@as table]]
  end
  local inner, inner_problem = read_tables(is_short and plain or "", options, input.path)
  if is_read and not inner and not options.scaling then
    errors.fail('it speaks of both scalings. Say "weak" or "strong" with @scaling')
  elseif is_read then
    return inner or record --[[@as table]]
  end
  local is_table = whole.is_familiar and (whole.count > 0 or not content:find("%d%.%d"))
  if inner or inner_problem or is_table then
    return inner or errors.fail("%s", is_table and problem or inner_problem)
  end
  return read_log(input, options, record, problem)
end

---@type parlab.Recogniser
function documents.XLSX.recognises(input)
  return input.path ~= nil
    and input.bytes:find("^PK\3\4") ~= nil
    and input.bytes:find("xl/workbook", 1, true) ~= nil
end

---@type parlab.StudyReader
function documents.XLSX.read(input, options)
  -- The formats of cells would round their numbers.
  local words = { "xlsx2csv", "--ignore-formats", "float", "percentage", "--all", "--", input.path }
  local outcome = core.process.run(words, {}, { capture = true, timeout = 60 })
    or errors.fail("a workbook needs the program xlsx2csv: install it, or save the sheet as CSV")
  local failure = process.failure_of(outcome, 60)
  if failure then
    errors.fail("xlsx2csv cannot read it: %s", text.printable(failure:match("[^\n]*$")))
  elseif #outcome.output >= LONGEST then
    errors.fail("it has more than 1 MiB of text, which is the limit: save the sheet as CSV")
  end
  local sheets = ("\n" .. outcome.output):gsub("\n%-%-%-%-%-%-%-%- %d+ %- ", "\n# "):sub(2)
  return documents.TEXT.read(formats.input(sheets, input.path), options)
end

return documents
