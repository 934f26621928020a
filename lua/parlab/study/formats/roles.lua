-- Decides which column of a sheet is p, which is n and which is the time, and applies what the
-- title and the other columns say about those.
local cells = require "parlab.base.table.cells"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local quantity = require "parlab.base.quantity"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local KINDS = { "time", "throughput", "speedup" }

---@param found parlab.Sheet
---@param role string
---@param taken table<integer, boolean>
---@return integer[] columns of times, only those with the surest name
local function candidates(found, role, taken)
  local columns, rank = {}, math.huge
  for column, heading in ipairs(found.headings) do
    if heading.role == role and not taken[column] then
      local own = role == "time" and heading.rank or 1
      if own < rank then
        columns, rank = {}, own
      end
      if own == rank then
        table.insert(columns, column)
      end
    end
  end
  return columns
end

---Of several columns for p or n, those that never change are not what the study is about.
---@param found parlab.Sheet
---@param columns integer[]
---@param option "p"|"n"
---@return integer?
local function only_varying(found, columns, option)
  local varying = tables.filter(columns, function(column)
    return sheet.varies(found.columns[column])
  end)
  local names = sheet.list_columns(found, varying)
  if #varying > 1 then
    errors.fail(
      "%s could each be %s. Pick one with %s",
      names,
      option == "p" and "the processor count" or "the problem size",
      errors.option(option)
    )
  elseif #columns > 1 and varying[1] then
    table.insert(found.notes, ("%s is the column %s."):format(option, names))
  end
  return varying[1] or columns[1]
end

---A column that never changes, such as a fixed duration, is not the result while another does.
---@param found parlab.Sheet
---@param taken table<integer, boolean> gets those columns
local function rule_out_constants(found, taken)
  local constant, any_varies = {}, false
  for column, heading in ipairs(found.headings) do
    if not taken[column] and (heading.role == "time" or headings.kind(heading) ~= "time") then
      local varies = sheet.varies(found.columns[column])
      constant[column] = not varies or nil
      any_varies = any_varies or varies and heading.role ~= "speedup"
    end
  end
  if any_varies then
    tables.update(taken, constant)
  end
end

---The surest name wins, unless it may be one phase's time or the time of day.
---@param found parlab.Sheet
---@param chosen integer
---@param taken table<integer, boolean>
---@return integer[] columns that could be the result, with the chosen one
local function rivals(found, chosen, taken)
  local columns, is_clock = {}, tostring(found.columns[chosen][1]):find("^%d%d?:%d%d:%d%d")
  for column, heading in ipairs(found.headings) do
    local is_rival = found.headings[chosen].partial and heading.role == "time"
      or is_clock and heading.role == "throughput"
    if column == chosen or is_rival and not taken[column] then
      table.insert(columns, column)
    end
  end
  return columns
end

---@param found parlab.Sheet
---@param taken table<integer, boolean>
local function guess_time(found, taken)
  rule_out_constants(found, taken)
  for _, kind in ipairs(KINDS) do
    local columns = candidates(found, kind, taken)
    if kind == "time" and #columns == 1 then
      columns = rivals(found, columns[1], taken)
    end
    local names = sheet.list_columns(found, columns)
    if #columns > 1 then
      errors.fail("%s could each be the %s. Pick one with %s", names, kind, errors.option(kind))
    elseif columns[1] then
      local heading = found.headings[columns[1]]
      found.time, found.kind = columns[1], kind
      if kind == "time" and (heading.rank > 2 or heading.partial) and #found.names > 2 then
        table.insert(found.notes, ("The time is the column %s."):format(names))
      end
      return
    end
  end
  local others = tables.join(found.names)
  table.remove(others, found.p)
  errors.fail(
    "no column is clearly the time. Pick one of %s with @time, @throughput or @speedup",
    text.choices(others)
  )
end

---@param found parlab.Sheet
---@param options parlab.LoadOptions
local function apply_options(found, options)
  for _, kind in ipairs(KINDS) do
    if options[kind] then
      found.time = sheet.find_column(found, kind, options[kind])
      found.kind = kind == "time" and headings.kind(found.headings[found.time]) or kind
    end
  end
  found.p = options.p and sheet.find_column(found, "p", options.p) or found.p
  found.n = options.n and sheet.find_column(found, "n", options.n) or found.n
  if found.n == found.p and not options.n then
    found.n = nil
  end
end

local FAILURE_WORDS =
  { "fail", "err", "time", "crash", "kill", "cancel", "oom", "out_of", "abort", "false" }

---@param cell any
---@return boolean
local function means_failure(cell)
  local word = tostring(cell):lower()
  for _, start in ipairs(FAILURE_WORDS) do
    if word:sub(1, #start) == start or word:find("_fail$") then
      return true
    end
  end
  return false
end

---@param found parlab.Sheet
---@param column integer
---@param is_code boolean any digit but 0 is a failure
local function read_outcomes(found, column, is_code)
  for row, cell in ipairs(found.columns[column]) do
    if means_failure(cell) or is_code and tostring(cell):find("[1-9]") then
      local name = text.excerpt(found.names[column])
      found.failed[row] = found.failed[row]
        or ("%s: %s is %s"):format(found.where(row), name, text.quote(cell))
    end
  end
end

---@param found parlab.Sheet
---@param column integer
local function read_units(found, column)
  found.units = found.units or {}
  for row, cell in ipairs(found.columns[column]) do
    local unit = quantity.UNITS[tostring(cell):lower():gsub("/op$", "")]
    if not unit and cell ~= "" then
      local template = "%s: %s is no unit of time. Give one with @unit"
      errors.fail(template, found.where(row), text.quote(cell))
    end
    found.units[row] = unit or found.units[row]
  end
end

---@param found parlab.Sheet
---@param options parlab.LoadOptions
local function read_title(found, options)
  local title = (found.title or ""):lower()
  local weak, strong = title:find("weak[ _-]scaling"), title:find("strong[ _-]scaling")
  if not found.scaling and (weak == nil) ~= (strong == nil) then
    found.scaling = weak and "weak" or "strong"
  end
  local word = title:match("time[^\n]- in ([%a\x80-\xFF]+)")
    or title:match("time%a* *[(%[]([%a\x80-\xFF]+)[])]")
  local stated = options.unit or found.unit or found.headings[found.time].unit
  if quantity.UNITS[word] and found.kind == "time" and not stated then
    found.unit = quantity.UNITS[word]
    table.insert(found.notes, ("The unit is taken from the title: %s."):format(word))
  end
end

---Sets the sheet's units, failures and scaling, and fills in a p that merged cells left out.
---@param found parlab.Sheet
---@param options parlab.LoadOptions
local function apply_context(found, options)
  read_title(found, options)
  for column, heading in ipairs(found.headings) do
    if heading.role == "unit" and found.kind == "time" and not options.unit then
      read_units(found, column)
    elseif heading.role == "exit" or heading.role == "status" then
      read_outcomes(found, column, heading.role == "exit")
    elseif heading.role == "repeat" then
      local ps, runs = found.columns[found.p], found.columns[column]
      for row = 2, found.count do
        if ps[row] == "" and runs[row] ~= "" and runs[row] ~= runs[1] then
          ps[row] = ps[row - 1]
        end
      end
    end
  end
end

---@param found parlab.Sheet
---@param options parlab.LoadOptions
return function(found, options)
  found.headings, found.kind = {}, found.kind or "time"
  for column, name in ipairs(found.names) do
    found.headings[column] = found.headless and {} or headings.read(name)
  end
  apply_options(found, options)
  if found.headless and #found.names == 2 and not (found.p and found.time) then
    found.p = found.p or (found.time == 1 and 2 or 1)
    found.time = 3 - found.p
    local note = "There is no header: column %d is taken for p, and column %d for the %s."
    table.insert(found.notes, note:format(found.p, found.time, found.kind))
  end
  local taken = { [found.time or 0] = true, [found.n or 0] = true }
  found.p = found.p or only_varying(found, candidates(found, "p", taken), "p")
  if not found.p then
    local template = "no column is clearly the processor count. Pick one of %s with @p"
    errors.fail(template, text.choices(found.names))
  end
  taken[found.p] = true
  if not found.time then
    guess_time(found, taken)
  end
  if found.time == found.p or found.n == found.p or found.n == found.time then
    errors.fail("one column cannot be two of p, n and the time")
  end
  if not found.n then
    local sizes = tables.filter(candidates(found, "n", taken), function(column)
      local first = found.columns[column][1]
      return cells.is_numeric(first) or tostring(first):find("^%d+ ?[kKMGT]i?B?$")
    end)
    found.n = only_varying(found, sizes, "n")
  end
  apply_context(found, options)
end
