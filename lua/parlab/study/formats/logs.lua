-- Logs: text in which p and the times stand among words, on one line or on several.
-- Each label becomes a column. A run ends where the labels start over, and what the next run does
-- not state again still holds.
local cells = require "parlab.base.table.cells"
local errors = require "parlab.base.errors"
local figures = require "parlab.study.formats.figures"
local headings = require "parlab.base.table.headings"
local languages = require "parlab.base.table.languages"
local reader = require "parlab.base.table.reader"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local text_tables = require "parlab.study.formats.tables"
local timings = require "parlab.study.formats.timings"

local logs = {}

local MOST_LABELS, MOST_LABELS_SEEN = 200, 3000
local DESCRIBING = text.set "series status unit"

---@alias parlab.LogLine { number: integer, text: string, figures: parlab.Figure[] }

---@param line string
---@return string? words without the marks around them
local function words_in(line)
  return line:match("%w.*%w") or line:match("%w")
end

---Takes the pairs such as variant=tiled out of a line.
---@param line string
---@return parlab.Figure[]
---@return string rest
local function take_words(line)
  local found = {}
  local rest = line:gsub(
    "%f[%w_](%a[%w_]*) ?([=:]) ?([%w./][%w_./+-]*)()",
    function(name, mark, value, at)
      local is_word = mark == "=" and not value:find("^%.?%d")
      local is_name = DESCRIBING[headings.read(name).role] and not cells.is_numeric(value)
      local is_pair = is_word or is_name
      if is_pair and value:find("%a") and not tonumber(value) and not line:find("^ ?[=:]", at) then
        table.insert(found, { name = name, value = value, kind = "other" })
        return ","
      end
    end
  )
  return found, rest
end

---Where the user gives the text before a figure, no other figure is of that kind.
---@param found parlab.Figure[]
---@param line string
---@param marker? string
---@param name string
---@param kind "count"|"result"
---@return parlab.Figure[]
local function apply_marker(found, line, marker, name, kind)
  if not marker then
    return found
  end
  local _, last = line:find(marker, 1, true)
  local value = last and line:match("^[%s=:]*([%d.].*)", last + 1)
  local marked = value and figures.read("time: " .. value:gsub(": .*", ""))[1]
  found = tables.filter(found, function(figure)
    return figure.kind ~= kind and not (marked and figure.value == marked.value)
  end)
  -- It comes first, so that a count holds for all the times in its line.
  return tables.join({ marked and { name = name, value = marked.value, kind = kind } }, found)
end

---The text of a line that may tell its run from others, or hold a count without a label.
---@param line string
---@param found parlab.Figure[]
---@param rest string the line without its figures
---@return string? column
---@return string? value
local function describe_run(line, found, rest)
  local key = line:match("^%s*([^:]*%d%)?):") or line:match("^%s*([^=]*%d%)?) ?=")
  if figures.first(found, "count") then
    return "setting", words_in((rest:gsub("%s+", " "))) or ""
  elseif line:find("^%s*[$>+] ") or line:find('%f[%S]"?%./') or line:find("^Benchmark") then
    return "command", (line:gsub("^Benchmark #?%d+: ", ""):gsub(" [%d.]+s user .*", ""))
  elseif key and figures.first(found, "result") then
    return "line", key
  elseif line:find("^%s*%d+%s*$") then
    return "line", line:match("%d+")
  end
end

---@param line string
---@param options parlab.LoadOptions
---@return parlab.Figure[]
local function read_line(line, options)
  local words, rest = take_words(languages.to_english(line))
  local found, rest_of_line = figures.read(rest)
  found = apply_marker(found, line, options.time_from, "time", "result")
  found = apply_marker(found, line, options.p_from, "p", "count")
  local name = "time"
  for _, figure in ipairs(found) do
    if figure.kind == "result" then
      -- Without a label, it is one more of the figure before it.
      name = figure.name:find("%a") and figure.name or name
      figure.name = name
    end
  end
  local column, value = describe_run(line, found, rest_of_line)
  table.insert(words, column and { name = column, value = value, kind = "other" })
  return tables.filter(tables.join(words, found), function(figure)
    return figure.kind ~= "result" or not reader.is_comment(line)
  end)
end

---How many lines have a figure of some kind.
---@param lines parlab.LogLine[]
---@param kind string
---@return integer
local function count_lines(lines, kind)
  return #tables.filter(lines, function(line)
    return figures.first(line.figures, kind) ~= nil
  end)
end

---In a log that names no result, a number below a count is one if it stands alone, or if it has a
---fraction and ends a line such as "small: 0.31".
---@param lines parlab.LogLine[]
local function take_bare_numbers(lines)
  local is_below_count = false
  for _, line in ipairs(lines) do
    local number = line.text:match("^%s*(%d[%d.eE+-]*)%s*$")
    local key, value = line.text:match("^%s*(%a[^:]*): *(%S+)%s*$")
    local has_count = figures.first(line.figures, "count") ~= nil
    if key and not has_count then
      number = value:match("^%d+%.%d+$")
    end
    if number and is_below_count then
      line.figures = { key and { name = "line", value = key, kind = "other" } }
      table.insert(line.figures, { name = "figure", value = number, kind = "result" })
    elseif has_count or not key then
      is_below_count = has_count
    end
  end
end

---Counts that recur, but never in the same run, are those of different programs and no factors of
---one: ranks in one part of the log, and threads in another.
---@param lines parlab.LogLine[]
local function merge_counts(lines)
  local times, runs = {}, { {} }
  for _, line in ipairs(lines) do
    for _, figure in ipairs(line.figures) do
      if figure.kind == "count" then
        times[figure.name] = (times[figure.name] or 0) + 1
        table.insert(runs[#runs], figure.name)
      elseif figure.kind == "result" and runs[#runs][1] then
        table.insert(runs, {})
      end
    end
  end
  local function recurs(name)
    return times[name] > 1
  end
  local are_together = tables.find(runs, function(names)
    return tables.distinct(tables.filter(names, recurs))[2] ~= nil
  end)
  local are_several = tables.filter(tables.keys(times), recurs)[2]
  for _, line in ipairs(are_several and not are_together and lines or {}) do
    local count = figures.first(line.figures, "count")
    if count and recurs(count.name) then
      line.figures = tables.join(
        { { name = "variant", value = count.name, kind = "other" } },
        tables.map(line.figures, function(figure)
          return figure == count and { name = "p", value = count.value, kind = "count" } or figure
        end)
      )
    end
  end
end

---@param content string
---@param options parlab.LoadOptions
---@return parlab.LogLine[]
local function read_lines(content, options)
  local lines, known, is_seen, labels = {}, {}, {}, 0
  for number, line in text.lines(content) do
    if not reader.is_empty(line) then
      line = line:sub(1, 1000)
      local is_alone = lines[1] and sheet.file_name(lines[#lines].text) and tonumber(line)
      known[line] = known[line]
        or sheet.file_name(line) and {}
        or read_line(is_alone and "time: " .. line or line, options)
      table.insert(lines, { number = number, text = line, figures = known[line] })
      for _, figure in ipairs(known[line]) do
        labels = labels + (is_seen[figure.name] and 0 or 1)
        is_seen[figure.name] = true
      end
    end
    if labels > MOST_LABELS_SEEN and not (options.p_from and options.time_from) then
      local template = "its figures have more than %d names. Give @p_from and @time_from"
      errors.fail(template, MOST_LABELS_SEEN)
    end
  end
  if count_lines(lines, "result") == 0 and count_lines(lines, "count") >= 2 then
    take_bare_numbers(lines)
  end
  merge_counts(lines)
  return lines
end

---The order of the labels in a run: that in which they first appear. But a count or a setting leads
---if the commonest result comes once more after it, even where that result came first.
---@param lines parlab.LogLine[]
---@return table<string, integer> order
---@return table<string, boolean> counts the labels of counts
---@return table<string, boolean> trails those that follow their results, first and last
---@return integer runs how often the commonest result comes
local function order_labels(lines)
  local order, labels, times, last_at, commonest = {}, 0, {}, {}, nil
  local counts, settings = {}, {}
  for at, line in ipairs(lines) do
    for _, figure in ipairs(line.figures) do
      local name = figure.name
      if not order[name] and (labels < MOST_LABELS or figure.kind == "count") then
        order[name], labels = at, labels + 1
      end
      times[name], last_at[name] = (times[name] or 0) + 1, at
      if figure.kind ~= "result" then
        (figure.kind == "count" and counts or settings)[name] = true
      elseif times[name] > (times[commonest] or 0) then
        commonest = name
      end
    end
  end
  local first_result, last_result, trails = order[commonest] or 0, last_at[commonest] or 0, {}
  for name, first in pairs(order) do
    trails[name] = first > first_result and last_at[name] > last_result
    if (settings[name] or counts[name] and times[name] > 1) and last_at[name] <= last_result then
      order[name] = math.min(first, first_result)
    end
  end
  return order, counts, trails, times[commonest] or 0
end

---A line without figures is a title, unless it comes with most runs. It may say that the sequential
---program follows, which counts as a p until another is stated.
---@param lines parlab.LogLine[]
---@param runs integer about how many there are
---@return table<parlab.LogLine, string>
local function find_titles(lines, runs)
  local times, titles = {}, {}
  for _, line in ipairs(lines) do
    times[line.text] = (times[line.text] or 0) + 1
  end
  for _, line in ipairs(lines) do
    local is_rare = times[line.text] <= math.max(runs / 2, 1) and not sheet.file_name(line.text)
    local is_title = is_rare and not line.figures[1] and line.text:find("%f[%w]%a")
    titles[line] = is_title and words_in(line.text) or nil
  end
  return titles
end

---What a log states anew for most runs does not hold for those that lack it.
---@param runs table[]
---@param stated_in table<string, table<integer, boolean>> for each label, the runs that state it
local function forget_stale(runs, stated_in)
  for name, is_stated in pairs(stated_in) do
    local all = tables.keys(is_stated)
    local followed = tables.filter(all, function(run)
      return is_stated[run + 1]
    end)
    for i, run in ipairs(#all >= 4 and #followed >= 0.6 * #all and runs or {}) do
      run[name] = (is_stated[i] or run[name] == "serial") and run[name] or nil
    end
  end
end

---@param lines parlab.LogLine[]
---@return table[] runs from each label to its value
---@return integer[] places the line of each
local function gather_runs(lines)
  local order, counts, trails, about = order_labels(lines)
  local titles, runs, places = find_titles(lines, about), {}, {}
  local add_title, add_row, sections = sheet.sectioner()
  local title -- the last since a run began
  local context, results, latest, has_count = {}, {}, 0, false

  local function end_run()
    if next(results) then
      table.insert(runs, tables.update(results, context))
      results, latest, has_count = {}, 0, false
    end
  end

  local function add_result(figure, line)
    if results[figure.name] then
      end_run()
    end
    if not next(results) then
      local is_sequential = headings.mentions(title or context.file or "").sequential
      for name in pairs(is_sequential and not has_count and counts or {}) do
        context[name] = "serial"
      end
      title, places[#runs + 1] = nil, line.number
      add_row()
    end
    results[figure.name], latest = figure.value, math.max(latest, order[figure.name])
  end

  -- What follows its results holds for all the runs since it was last stated.
  local stated_for, stated_in = {}, {}
  local function set_context(figure)
    context[figure.name] = figure.value
    stated_in[figure.name] = stated_in[figure.name] or {}
    stated_in[figure.name][#runs + 1] = true
    if trails[figure.name] then
      for i = (stated_for[figure.name] or 0) + 1, #runs do
        runs[i][figure.name] = runs[i].file == context.file and figure.value or runs[i][figure.name]
      end
      stated_for[figure.name] = #runs + 1
    end
  end

  for _, line in ipairs(lines) do
    local file = sheet.file_name(line.text)
    local known = tables.filter(line.figures, function(figure)
      return order[figure.name] ~= nil
    end)
    local starts_over = tables.find(known, function(figure)
      return order[figure.name] <= latest
    end)
    if file or starts_over then
      end_run()
    end
    context = file and { file = file } or context
    title = not file and (titles[line] or title) or nil
    if titles[line] then
      add_title(titles[line])
    end
    has_count = has_count or figures.first(known, "count") ~= nil
    for _, figure in ipairs(known) do
      if figure.kind == "result" then
        add_result(figure, line)
      else
        set_context(figure)
      end
    end
  end
  end_run()
  forget_stale(runs, stated_in)
  for i, section in ipairs(sections() or {}) do
    runs[i].section = section
  end
  return runs, places
end

---A program states its counts tersely, or in the same words each time. A person does not.
---@param lines parlab.LogLine[]
---@return boolean
local function is_prose(lines)
  local seen, wordings = {}, 0
  for _, line in ipairs(lines) do
    if figures.first(line.figures, "count") then
      local wording = line.text:lower():gsub("e?s%f[%A]", ""):gsub("%A+", "")
      if seen[wording] or #wording < 40 and not line.text:find("%*%*") then
        return false
      end
      seen[wording], wordings = true, wordings + 1
    end
  end
  return wordings > 1
end

---Some runs may have failed. But where most of the counts have no time, the times were not found.
---@param lines parlab.LogLine[]
---@param runs table[]
---@return boolean
local function lacks_times(lines, runs)
  local stated = {}
  for _, line in ipairs(lines) do
    local count = figures.first(line.figures, "count")
    if count then
      stated[count.name] = stated[count.name] or {}
      stated[count.name][count.value] = true
    end
  end
  return tables.find(tables.keys(stated), function(name)
    local timed = #tables.distinct(tables.pluck(runs, name))
    return timed > 1 and 2 * timed < #tables.keys(stated[name])
  end) ~= nil
end

---@type parlab.Recogniser
function logs.has_results(input, options)
  return count_lines(read_lines(input:head(1 << 18), options), "result") > 0
end

-- A rule of Markdown, and a table of HTML or LaTeX.
local SIGNS_OF_MARKUP = { "|[ :]*%-", "<t[dD]", "\\begin{tabular", "\\begin{longtable" }

---A log states two counts and two results at least, and has no table.
---@type parlab.Recogniser
function logs.recognises(input, options)
  local head, found = input:head(1 << 14), text_tables.try(input, options)
  local has_table = found and found.is_familiar
    or head:find("\n[ \t|]*%d[%d.]*[ \t,;|]+%d")
    or tables.find(SIGNS_OF_MARKUP, function(sign)
      return input:head():find(sign) ~= nil
    end)
  local lines = has_table and {} or read_lines(head, options)
  return count_lines(lines, "count") >= 2 and count_lines(lines, "result") >= 2
end

---@type parlab.StudyReader
function logs.read(input, options)
  sheet.check_lines(input:text())
  local lines = read_lines(input:text(), options)
  local runs, places = gather_runs(lines)
  if not runs[1] then
    errors.fail("no time is found in it. Give the text that precedes each with @time_from")
  elseif not options.time_from and lacks_times(lines, runs) then
    errors.fail("most of its counts have no time. Give the text that precedes each with @time_from")
  elseif not options.p_from and is_prose(lines) then
    errors.fail(
      "no two of its counts are stated alike. Give the text that precedes each with @p_from"
    )
  end
  local found = sheet.from_objects(runs, places)
  local above = tables.map(lines, function(line)
    return line.number < places[1] and line.text or nil
  end)
  found.title, found.is_log = table.concat(above, "\n"), true
  return timings.record(found, options, input.path)
end

return logs
