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

---The columns from which a speedup or an efficiency in the file was computed.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer[]
local function witnessed(found, columns)
  local witnesses =
    tables.join(sheet.columns_of(found, "speedup"), sheet.columns_of(found, "efficiency"))
  return tables.filter(#columns * #witnesses <= 200 and columns or {}, function(column)
    return trend.falls(trend.of(found, column), 0.9)
      and tables.find(witnesses, function(other)
        local power = found.headings[other].role == "speedup" and 0 or -1
        local product = trend.ratio(found, column, other, -1)
        return product and product[3] and trend.follows(product, power, 1.05)
      end)
  end)
end

---Whether one time is longer than another at some p. One that stays level while the other falls is
---the sequential program's, and does not count.
---@param found parlab.Sheet
---@param column integer
---@param other integer
---@return boolean
local function exceeds(found, column, other)
  local is_level = trend.follows(trend.of(found, column), 0, 1.25)
  return not (is_level and trend.falls(trend.of(found, other)))
    and tables.find(trend.ratio(found, column, other) or {}, function(point)
        return point.value > 1.05
      end)
      ~= nil
end

---The columns that could be the time. The surest name wins; of several, the whole run's, which no
---other exceeds; or else they all could.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer[]
local function time_columns(found, columns)
  columns = tables.prefer(columns, function(column)
    return not headings.mentions(found.names[column]).sequential
  end)
  local surest = columns
  for rank = 4, 1, -1 do
    surest = tables.prefer(surest, function(column)
      return found.headings[column].rank <= rank
    end)
  end
  if #surest == 1 and not found.headings[surest[1]].partial or #columns > 30 then
    return surest
  end
  local whole = tables.find(tables.join(surest, columns), function(column)
    local own = found.headings[column]
    return not own.partial
      and not tables.find(columns, function(other)
        local is_rival = found.headings[other].rank <= own.rank
        if found.headings[other].partial then
          is_rival = not own.total
        end
        local is_twin = found.names[other] == found.names[column]
        return other ~= column and (is_twin or is_rival and exceeds(found, other, column))
      end)
  end)
  return whole and { whole } or columns
end

---The phase beside which the others are too short to change any verdict.
---@param found parlab.Sheet
---@param columns integer[]
---@return integer[]?
local function dominant(found, columns)
  local longest = tables.find(#columns <= 30 and columns or {}, function(column)
    return not tables.find(columns, function(other)
      return other ~= column
        and tables.find(trend.ratio(found, other, column) or { { value = 1 } }, function(point)
          return point.value > 0.1 / (#columns - 1)
        end)
    end)
  end)
  return longest and { longest }
end

---A simulated time or a time limit may have several values, but the same ones at every p.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_setting(found, column)
  local points = trend.of(found, column)
  return points ~= nil and points[1].low < points[1].high and trend.follows(points, 0, 1 + 1e-9)
end

---What falls exactly as p rises is a share of the work, and what starts at 1 or 100 is relative.
---@param points? parlab.Trend
---@param falls fun(points: parlab.Trend): boolean
---@return boolean
local function falls_like_times(points, falls)
  if not points or not falls(points) then
    return false
  end
  local first = points[1].value
  local is_share = #points >= 3 and trend.follows(points, -1, 1.001)
  return not is_share and first ~= 1 and first ~= 100 and first < LONGEST_IN_NS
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
  if kind == "speedup" or kind == "efficiency" then
    -- Beside a sequential column, it is the speedups that hold the baseline.
    local has_baseline = headings.mentions(table.concat(found.names, " ")).sequential
    local unnamed = has_baseline and {} or sheet.columns_of(found, nil)
    local others = tables.join(sheet.columns_of(found, "aside"), unnamed)
    local times = tables.filter(witnessed(found, others), function(column)
      return found.headings[column].rank == 1 -- such as "time, CPU-bound"
        or not found.headings[column].role
          and falls_like_times(trend.of(found, column), trend.falls)
    end)
    if times[1] then
      return "time", times
    end
  end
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

---The time that the other times and fractions add up to: they are its phases. A table that was
---typed may have a slip in a few rows.
---@param found parlab.Sheet
---@param times integer[]
---@return integer[]?
local function sum_among(found, times)
  local fractions = tables.filter(sheet.columns_of(found, nil), function(column)
    return tostring(found.columns[column][1]):find("^[%d.]*[.e]") ~= nil
  end)
  local parts, rows = tables.distinct(tables.join(times, fractions)), math.min(found.count, 100)
  local whole = tables.find(parts[3] and #parts <= 100 and times or {}, function(column)
    local agreeing = 0
    for row = 1, rows do
      local sum = 0
      for _, other in ipairs(parts) do
        sum = sum + (other ~= column and trend.value(found, other, row) or 0)
      end
      local is_sum = math.abs(sum / (trend.value(found, column, row) or 0) - 1) <= 0.02
      agreeing = agreeing + (is_sum and 1 or 0)
    end
    return agreeing >= 0.8 * rows
  end)
  return whole and { whole }
end

---Columns whose names say nothing: the only one; or those that fall as times do; or those that
---rise, if the title speaks of speedups or rates; or, without a header, the one that was measured.
---@param found parlab.Sheet
---@return integer[]
local function unnamed_columns(found)
  local columns = tables.filter(sheet.columns_of(found, nil), function(column)
    local is_count = found.headings[column].counts and not trend.falls(trend.of(found, column))
    return cells.is_numeric(found.columns[column][1]) and not is_count
  end)
  local filled = tables.filter(found.columns, function(column)
    return column[1] ~= ""
  end)
  if #filled == 2 or #columns > 100 then
    return #filled == 2 and columns or {}
  end
  local times = tables.filter(columns, function(column)
    return falls_like_times(trend.of(found, column), trend.scales)
  end)
  local said = sheet.evidence(found, { "time", "throughput", "speedup" })
  if times[2] and not found.headless then -- then those that gain less are variants too
    times = tables.filter(columns, function(column)
      return falls_like_times(trend.of(found, column), trend.falls)
    end)
  end
  if times[1] then
    local falling = tables.filter(columns, function(column)
      return trend.falls(trend.of(found, column))
    end)
    return sum_among(found, falling) or times -- a total may start at 1 or 100
  elseif said and said ~= "time" then
    return tables.filter(columns, function(column)
      return trend.rises(trend.of(found, column))
    end)
  end
  local measured = tables.filter(found.headless and columns or {}, function(column)
    local is_relative = tonumber(found.columns[column][1]) == 1
    return tostring(found.columns[column][found.count]):find(".", 1, true)
      and sheet.varies(found.columns[column])
      and not is_relative
  end)
  return measured[2] and {} or measured
end

---Unnamed columns that agree in every row are repeats.
---@param found parlab.Sheet
---@param columns integer[]
---@return boolean
local function are_repeats(found, columns)
  return found.headless == true
    and not tables.find(columns, function(column)
      return tables.find(trend.ratio(found, column, columns[1]) or {}, function(point)
        return point.value > 1.25 or point.value < 0.8
      end)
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

---The kinds of figure that these values could be, besides times.
---@param points parlab.Trend
---@return table<string, boolean>
local function other_kinds(points)
  local first, most, is_below_p = points[1], 0, true
  for _, point in ipairs(points) do
    most, is_below_p = math.max(most, point.high), is_below_p and point.high < 1.5 * point.p
  end
  local unit = most > 50 and 100 or 1 -- of per cents
  local is_exact = first.low == first.high and first.value == unit
  -- Times may start near 1 by chance, but then they fall faster than an efficiency would.
  local falls_well = points[2].value < first.value * (first.p / points[2].p) ^ 0.5
  local starts_near = first.value > 0.85 * unit and most <= 1.05 * unit
  return {
    efficiency = is_exact and (unit == 1 or not falls_well) or starts_near and not falls_well,
    speedup = trend.rises(points) or is_below_p and first.value > 0.85 and not falls_well,
    throughput = trend.rises(points),
  }
end

---Figures that nothing names are times only if they can be nothing else, or the title says so.
---@param found parlab.Sheet
function results.judge(found)
  local points = trend.of(found, found.time)
  local shown = cells.kind(found.columns[found.time])
  if shown or not points then
    found.kind = shown or found.kind
    return
  end
  local said = sheet.evidence(found, results.KINDS)
  local could_be, rises = other_kinds(points), trend.rises(points)
  local starts_at_one = points[1].low == 1 and points[1].high == 1
  if found.scaling == "weak" and said ~= "speedup" and said ~= "throughput" then
    could_be.speedup, could_be.throughput = false, false -- its times rise
  end
  if could_be[said] or said == "efficiency" and points[1].value <= 1.2 and not rises then
    found.kind = said --[[@as string]]
  elseif could_be.throughput and starts_at_one then
    found.kind = "speedup"
  elseif said ~= "time" and (could_be.efficiency or could_be.speedup) then
    errors.fail(
      "the figures %s, so they may be no times. Name the column (%s) with @time, @speedup, "
        .. "@efficiencies or @throughput",
      could_be.throughput and "rise with p" or "start at 1 or 100%, or near it",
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
  columns = columns[2] and (kind or "time") == "time" and sum_among(found, columns) or columns
  local is_repeated = not kind and columns[2] and are_repeats(found, columns)
  if kind == "time" and columns[2] and not is_unclear and not are_variants(found, columns) then
    local used = time_columns(found, witnessed(found, columns))
    columns = #used == 1 and used or dominant(found, columns) or columns
  end
  if not columns[1] then
    local others = tables.join(found.names)
    table.remove(others, found.p)
    local template =
      "no column is clearly the time. Pick one of %s with @time, @throughput or @speedup"
    errors.fail(template, text.choices(others))
  elseif columns[2] and not is_repeated and (is_unclear or not are_variants(found, columns)) then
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
    local note = is_repeated and "The repeats are" or "The variants are"
    table.insert(found.notes, note .. " the columns " .. sheet.list_columns(found, columns) .. ".")
    found = wide.variants(found, columns, is_repeated and "repeat" or "series")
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
