-- Finds the result in a sheet: a time, a throughput, a speedup or an efficiency.
local cells = require "parlab.base.table.cells"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local trend = require "parlab.study.formats.trend"
local wide = require "parlab.study.formats.wide"

local results = {}

results.KINDS = { "time", "throughput", "speedup", "efficiency" }

---The option that names a column of each kind. `efficiency` is a plan's.
results.OPTIONS =
  { time = "time", throughput = "throughput", speedup = "speedup", efficiency = "efficiencies" }

local LONGEST_IN_NS = 1e13

---The time that is the whole run's: no other exceeds it, or they all are in proportion to it.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer?
local function whole_time(found, columns)
  local trends = {}
  for _, column in ipairs(columns) do
    trends[column] = trend.of(found, column)
  end
  return tables.find(columns, function(column)
    local own = found.headings[column]
    return not own.partial
      and not tables.find(columns, function(other)
        local is_partial = found.headings[other].partial
        local ratio = trend.ratio(trends[other], trends[column])
        local is_fixed = is_partial and trends[other] and trend.spread(trends[other]) < 1.25
        if other == column or not is_partial and found.headings[other].rank > own.rank then
          return false
        elseif is_fixed and trend.falls(trends[column]) then -- such as the sequential time
          return false
        elseif not ratio or found.names[other] == found.names[column] then
          return not is_partial
        end
        return (is_partial or trend.spread(ratio) > 1.1)
          and tables.find(ratio, function(point)
            return point.value > 1.05
          end)
      end)
  end)
end

---The columns that could be the time. The surest name wins, unless it may be one phase's.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer[]
local function time_columns(found, columns)
  columns = tables.prefer(columns, function(column)
    return not headings.mentions(found.names[column]).sequential
  end)
  local rank = math.huge
  for _, column in ipairs(columns) do
    rank = math.min(rank, found.headings[column].rank)
  end
  local surest = tables.filter(columns, function(column)
    return found.headings[column].rank == rank
  end)
  if #surest == 1 and not found.headings[surest[1]].partial or #columns > 100 then
    return surest
  end
  local whole = columns[2] and whole_time(found, columns)
  return whole and { whole } or columns
end

---A simulated time or a time limit may have several values, but the same ones at every p.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_setting(found, column)
  local points = trend.of(found, column)
  return points ~= nil and points[1].low < points[1].high and trend.spread(points) < 1 + 1e-9
end

---Columns of results that change, by their kind. One that never does, such as a fixed duration or
---the sequential time, counts only if there is no other.
---@param found parlab.Sheet
---@return string? kind
---@return integer[] columns
---@return boolean? is_unclear they are of different kinds
local function named_columns(found)
  for _, column in ipairs(sheet.columns_of(found, "time")) do
    local heading = found.headings[column]
    if (heading.partial or heading.rank > 1) and is_setting(found, column) then
      heading.role = nil
    end
  end
  local all = {}
  for _, kind in ipairs(results.KINDS) do
    tables.append(all, sheet.columns_of(found, kind))
  end
  -- The latency of one request among more and more says little of how many were served.
  local has_rate = sheet.columns_of(found, "throughput")[1]
  all = tables.filter(all, function(column)
    local is_latency = has_rate and found.names[column]:lower():find("latency")
    return not is_latency
      or found.headings[column].role ~= "time"
      or trend.falls(trend.of(found, column))
  end)
  local varying = tables.filter(all, function(column)
    return found.is_log and trend.of(found, column)
      or not found.is_log and sheet.varies(found.columns[column])
  end)
  local role = varying[1] and found.headings[varying[1]].role
  all = (role == "time" or role == "throughput") and varying or all
  local kind = all[1] and found.headings[all[1]].role
  local columns = tables.filter(all, function(column)
    return found.headings[column].role == kind
  end)
  if kind ~= "time" then
    columns = tables.prefer(columns, function(column)
      return not found.headings[column].per
    end)
    return kind,
      tables.prefer(columns, function(column)
        return sheet.varies(found.columns[column])
      end)
  end
  columns = time_columns(found, columns)
  -- 10:01:02 may be the time of day.
  if tostring(found.columns[columns[1]][1]):find("^%d%d?:%d%d:%d%d") then
    local rates = sheet.columns_of(found, "throughput")
    return kind, #columns == 1 and tables.join(columns, rates) or columns, rates[1] ~= nil
  end
  return kind, columns
end

---What falls exactly as p rises is a share of the work, and what starts at 1 or 100 is relative.
---@param points? parlab.Trend
---@return boolean
local function falls_like_times(points)
  if not points or not trend.scales(points) then
    return false
  end
  local first = points[1].value
  local is_share = #points >= 3
    and trend.spread(points, function(point)
        return point.value * point.p
      end)
      <= 1.001
  return not is_share and first ~= 1 and first ~= 100 and first < LONGEST_IN_NS
end

---The time that the other columns with fractions add up to: they are its phases.
---@param found parlab.Sheet
---@param times integer[]
---@param columns integer[] of numbers
---@return integer[]?
local function sum_among(found, times, columns)
  local fractions = tables.filter(columns, function(column)
    return tostring(found.columns[column][1]):find("[.e]") ~= nil
  end)
  local whole = tables.find(times[2] and times or {}, function(column)
    for row = 1, math.min(found.count, 100) do
      local sum = 0
      for _, other in ipairs(fractions) do
        sum = sum + (other ~= column and trend.number(found.columns[other][row]) or 0)
      end
      if math.abs(sum / (trend.number(found.columns[column][row]) or 0) - 1) > 0.02 then
        return false
      end
    end
    return #fractions > 2
  end)
  return whole and { whole }
end

---Columns whose names say nothing: the only one, or else those that fall as times do, or else those
---that rise, if the title speaks of speedups or rates.
---@param found parlab.Sheet
---@return integer[]
local function unnamed_columns(found)
  local columns = tables.filter(sheet.columns_of(found, nil), function(column)
    return cells.is_numeric(found.columns[column][1]) and not found.headings[column].counts
  end)
  local filled = tables.filter(found.columns, function(column)
    return column[1] ~= ""
  end)
  if #filled == 2 or #columns > 100 then
    return #filled == 2 and columns or {}
  end
  local times = tables.filter(columns, function(column)
    return falls_like_times(trend.of(found, column))
  end)
  local said = sheet.evidence(found, { "time", "throughput", "speedup" })
  if times[1] or said == nil or said == "time" then
    return sum_among(found, times, columns) or times
  end
  return tables.filter(columns, function(column)
    return trend.rises(trend.of(found, column))
  end)
end

---Whether several columns are the same result of different programs, and not the phases of one.
---@param found parlab.Sheet
---@param columns integer[]
---@return boolean
local function are_variants(found, columns)
  local seen = {}
  for _, column in ipairs(columns) do
    local name, heading = found.names[column], found.headings[column]
    local is_plain = heading.role == "time" and not heading.partial
    if seen[name] or is_plain or headings.mentions(name).phase or found.headless then
      return false
    end
    seen[name] = true
  end
  return true
end

---Where nothing names the result, its values must look like times, or tell what else they are.
---@param found parlab.Sheet
function results.judge(found)
  local points = trend.of(found, found.time)
  local said = sheet.evidence(found, { "time", "throughput", "speedup", "efficiency" })
  local shown = cells.kind(found.columns[found.time])
  if shown or not points then
    found.kind = shown or found.kind
    return
  end
  local is_relative = points[1].low == points[1].high and points[1].value == 1
    or points[1].p > 1
      and points[1].value > 0.9
      and points[1].high < 1
      and not trend.scales(points)
      and not trend.rises(points)
  local rises = trend.rises(points)
  local exceeds_one = tables.find(points, function(point)
    return point.high > 1
  end)
  local may_be_speedup = rises or is_relative and exceeds_one
  if said == "throughput" and rises or said == "speedup" and may_be_speedup then
    found.kind = said
  elseif rises and is_relative and found.scaling ~= "weak" then
    found.kind = "speedup"
  elseif said == "efficiency" and not rises and (is_relative or points[1].value <= 1.2) then
    found.kind = said
  elseif said ~= "time" and (is_relative or rises and found.scaling ~= "weak") then
    errors.fail(
      "the figures %s, so they may be no times. Name the column (%s) with @time, @speedup, "
        .. "@efficiencies or @throughput",
      is_relative and "start at 1" or "rise with p",
      text.quote(found.wide and "*" or found.names[found.time])
    )
  end
end

---A sequential time with a column of its own is the run on one processor, if there is no other.
---A table repeats it at every p, so there it is taken at the least.
---@param found parlab.Sheet
---@param columns integer[] of the times
function results.add_sequential(found, columns)
  local column = tables.find(sheet.columns_of(found, "time"), function(column)
    return headings.mentions(found.names[column]).sequential
  end)
  local points = column and found.kind == "time" and trend.of(found, found.time)
  if not points or points[1].p == 1 then
    return
  end
  local all, timed, count = {}, {}, found.count
  for row, time in ipairs(found.columns[column]) do
    local is_taken = found.is_log or tonumber(found.columns[found.p][row]) == points[1].p
    all[row], timed[#timed + 1] = row, is_taken and not cells.is_missing(time) and row or nil
  end
  sheet.set_rows(found, tables.join(all, timed))
  found.units = found.units or {}
  for row = count + 1, found.count do
    found.columns[found.p][row], found.units[row] = "serial", found.headings[column].unit
    for _, times in ipairs(columns) do
      found.columns[times][row] = found.columns[column][row]
    end
  end
end

---@param found parlab.Sheet with its p
---@return parlab.Sheet sheet with its time; another one, if several columns are variants
function results.find(found)
  local kind, columns, is_unclear = named_columns(found)
  if not kind then
    columns = unnamed_columns(found)
  end
  if not columns[1] then
    local others = tables.join(found.names)
    table.remove(others, found.p)
    local template =
      "no column is clearly the time. Pick one of %s with @time, @throughput or @speedup"
    errors.fail(template, text.choices(others))
  elseif columns[2] and (is_unclear or not are_variants(found, columns)) then
    local template = "%s could each be the %s. Pick one with %s"
    errors.fail(
      template,
      sheet.list_columns(found, columns),
      kind or "time",
      errors.option(results.OPTIONS[kind or "time"])
    )
  end
  local heading = found.headings[columns[1]]
  found.time, found.kind, found.is_unnamed = columns[1], kind or "time", not kind
  if kind == "throughput" and heading.per then
    found.kind = "efficiency" -- what each processor does is in proportion to that
  end
  results.add_sequential(found, columns)
  if columns[2] then
    table.insert(
      found.notes,
      ("The variants are the columns %s."):format(sheet.list_columns(found, columns))
    )
    found = wide.variants(found, columns)
  elseif
    #found.names > 2 and (not kind or kind == "time" and (heading.rank > 2 or heading.partial))
  then
    table.insert(
      found.notes,
      ("The time is the column %s."):format(sheet.list_columns(found, columns))
    )
  end
  return found
end

return results
