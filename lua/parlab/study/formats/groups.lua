-- Tells the series in one sheet apart, so that different programs are never pooled as repeats.
-- The columns that do so become the study's parameters, unless the user picks one series.
local cells = require "parlab.base.table.cells"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local names = require "parlab.study.formats.names"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local trend = require "parlab.study.formats.trend"

local MOST_JUDGED = 5000

---Splits classes of rows by the cells of a column.
---@param classes integer[] of each row; none, if all are in one
---@param values any[]
---@return integer[] classes
---@return integer count
local function refine(classes, values)
  local finer, by_class, count = {}, {}, 0
  for row, cell in ipairs(values) do
    local class = classes[row] or 0
    by_class[class] = by_class[class] or {}
    if not by_class[class][cell] then
      count = count + 1
      by_class[class][cell] = count
    end
    finer[row] = by_class[class][cell]
  end
  return finer, count
end

---The times of the rows that would be repeats, in the file's order, wherever there are several.
---@param found parlab.Sheet
---@param classes integer[]
---@return { [integer]: number, rows: integer[] }[]
local function repeated_times(found, classes)
  local by_class = {}
  for row = 1, math.min(found.count, MOST_JUDGED) do
    local time = not found.failed[row] and trend.value(found, found.time, row)
    local times = by_class[classes[row]] or { rows = {} }
    by_class[classes[row]] = times
    if time and time > 0 then
      table.insert(times, time)
      table.insert(times.rows, row)
    end
  end
  return tables.filter(by_class, function(times)
    return times[2] ~= nil
  end)
end

---How far apart some times are, without the slowest and the fastest quarter.
---@param times number[]
---@return number ratio
---@return boolean falls the slowest comes before the fastest
---@return boolean has_majority more than half of them agree
local function scatter(times)
  local sorted, outer, half = tables.join(times), #times // 4, #times // 2
  table.sort(sorted)
  local has_majority = false
  for i = 1, #sorted - half do
    has_majority = has_majority or sorted[i + half] < 1.5 * sorted[i]
  end
  local first_extreme = tables.find(times, function(time)
    return time == sorted[1] or time == sorted[#sorted]
  end)
  return sorted[#sorted - outer] / sorted[1 + outer], first_extreme ~= sorted[1], has_majority
end

---Whether rows that would be repeats differ by more than a factor, at most points.
---@param all number[][]
---@param factor number
---@return boolean
local function are_apart(all, factor)
  local apart = tables.filter(all, function(times)
    return scatter(times) > factor
  end)
  return #apart > #all * 2 / 3
end

---Noise, or a cold start, sets a few repeats apart. Rows are of different things if they are apart
---at most points, and either very far or always in the same order.
---@param all number[][]
---@return boolean
local function are_unlike(all)
  local rising, falling = 0, 0
  for _, times in ipairs(all) do
    local ratio, falls, has_majority = scatter(times)
    if ratio > 2 and not has_majority then
      rising = rising + ((ratio > 5 or not falls) and 1 or 0)
      falling = falling + ((ratio > 5 or falls) and 1 or 0)
    end
  end
  return math.max(rising, falling) > math.max(#all * 2 / 3, 1)
end

---Noise has no order. Where every point has as many rows, and the times jump at the same place at
---most of them, another series starts there. A first row alone is a cold start.
---@param found parlab.Sheet
---@param all { [integer]: number, rows: integer[] }[]
---@return integer[]? parts the number of each row's series
local function parts_by_order(found, all)
  local length, parts = all[2] and #all[1] or 0, { 1 }
  local is_even = not sheet.varies(tables.map(all, rawlen)) and found.count <= MOST_JUDGED
  for place = 2, is_even and (all[3] or length == 2) and length or 0 do
    local up, down = 0, 0
    for _, times in ipairs(all) do
      local step = times[place] / times[place - 1]
      up, down = up + (step > 1.5 and 1 or 0), down + (step < 1 / 1.5 and 1 or 0)
    end
    parts[place] = parts[place - 1] + (math.max(up, down) > #all * 2 / 3 and 1 or 0)
  end
  if parts[#parts] == 1 or parts[3] and parts[2] == 2 and parts[#parts] == 2 then
    return nil
  end
  local part_of = {}
  for _, times in ipairs(all) do
    for place, row in ipairs(times.rows) do
      part_of[row] = parts[place]
    end
  end
  return #tables.keys(part_of) == found.count and part_of or nil
end

---A setting is a round number. One with a fraction and four digits or more is a measurement.
---@param cell any
---@return boolean
local function is_measured(cell)
  local whole, fraction = tostring(cell):match("^(%d*)%.(%d-)0*$")
  return whole ~= nil and fraction ~= "" and #(whole .. fraction):gsub("^0+", "") >= 4
end

---Single words such as "omp" and "mpi" are names, unlike a hash, a date or a remark.
---@param values any[]
---@return boolean
local function are_words(values)
  return not tables.find(values, function(cell)
    return not tostring(cell):find("^%a[%a_+-]*$")
  end)
end

---Whether "test" or "experiment" numbers repeats: it counts up, and the times that it parts agree.
---@param found parlab.Sheet
---@param column integer
---@param classes integer[] of the rows that would be repeats
---@return boolean
local function numbers_repeats(found, column, classes)
  local name, numbers = found.names[column]:lower(), tables.distinct(found.columns[column])
  local counts_up = numbers[3]
    and not tables.find(numbers, function(cell)
      return (tonumber(cell) or math.huge) > #numbers
    end)
  if not counts_up or not (name:find("^test") or name:find("^exp")) then
    return false
  end
  local all = repeated_times(found, classes)
  return #tables.filter(all, function(times)
    return scatter(times) < 1.25
  end) > #all * 2 / 3
end

---How fully a column is crossed with p: the share of the counts at which a row's value was tried,
---on average. A setting is tried at all of them, and a measurement recurs only by chance.
---@param found parlab.Sheet
---@param values any[]
---@return number crossing 0 if no value recurs
---@return integer distinct values
local function crossing(found, values)
  local ps, is_seen, reach, most, sum = found.columns[found.p], {}, {}, 1, 0
  for row, value in ipairs(values) do
    is_seen[value] = is_seen[value] or {}
    reach[value] = (reach[value] or 0) + (is_seen[value][ps[row]] and 0 or 1)
    is_seen[value][ps[row]], most = true, math.max(most, reach[value])
  end
  for _, value in ipairs(values) do
    sum = sum + reach[value]
  end
  return most > 1 and sum / #values / most or 0, #tables.distinct(values)
end

---Whether a column is swept at some p, as a size may be: it goes up row by row, and the times too.
---@param values any[]
---@param all { [integer]: number, rows: integer[] }[]
---@return boolean
local function is_swept(values, all)
  return tables.find(all, function(times)
    local steps = tables.map(times.rows, function(row)
      return not is_measured(values[row]) and trend.number(values[row]) or nil
    end)
    local ratio, falls, has_majority = scatter(times)
    local goes_up = steps[3] ~= nil and steps[3] > steps[1]
    for i = 2, #steps do
      goes_up = goes_up and steps[i] >= steps[i - 1]
    end
    return goes_up and ratio > 2 and not (falls or has_majority)
  end) ~= nil
end

---Whether a column tells series apart. A name does. A number does if it is crossed with p, or else
---if the times would disagree without it.
---@param found parlab.Sheet
---@param column integer
---@param meet boolean two of its values stand at one point
---@param repeats integer[] the classes of rows, as far as they are told apart
---@return boolean
local function marks_series(found, column, meet, repeats)
  local values, role = found.columns[column], found.headings[column].role
  local crossed, distinct = crossing(found, values)
  if column <= (found.declared or 0) then
    return meet or role == "series"
  elseif numbers_repeats(found, column, repeats) then
    return false
  elseif role == "series" then
    -- Names that differ only in a number, and never recur, number the runs.
    return crossed > 0 or meet and distinct < found.count or names.shapes(values)[2] ~= nil
  elseif not meet or sheet.columns_of(found, "repeat")[1] and is_measured(values[1]) then
    return false
  elseif role == "aside" then -- named like a measurement
    return crossed == 1
      and not tostring(values[found.count]):find("^%d*[.,]%d")
      and are_apart(repeated_times(found, repeats), 1.1)
  elseif crossed >= 0.75 or not role and not found.is_log and are_words(values) then
    return true
  end
  local all = repeated_times(found, repeats)
  return crossed > 0 and are_apart(all, crossed >= 0.5 and 1.1 or 2) or is_swept(values, all)
end

local NEVER_SERIES = text.set "time throughput speedup efficiency repeat unit status exit remark"

-- Columns that parlab's own CSV has, which describe a run and not a series.
local OWN = text.set "cpu_seconds peak_memory oversubscribed disturbed baseline scaling"
OWN[details.COLUMN] = true

---@param found parlab.Sheet
---@param column integer
---@return boolean
local function is_free(found, column)
  local name = sheet.plain_name(found.names[column])
  local is_own = OWN[name] and (name ~= "scaling" or not sheet.varies(found.columns[column]))
  local is_margin = name == "" and column > 1 and found.columns[column][1] == ""
  return not (column == found.p or column == found.n or column == found.time or is_own or is_margin)
    and not (headings.is_sequential(name) and tostring(found.columns[column][1]):find("^%d*[.,]%d"))
    and not (found.params and name == details.SETTING)
    and not NEVER_SERIES[found.headings[column].role]
    and not found.parameters[column]
end

---@class parlab.Grouping
---@field marking integer[] the columns that tell series apart
---@field needed integer[] those of them that say more than the ones before
---@field naming? integer a column that names the only series
---@field repeats integer[] for each row, a number that it shares with its repeats

---@param found parlab.Sheet
---@return parlab.Grouping
local function series_columns(found)
  local points, count = refine(refine({}, found.columns[found.n] or {}), found.columns[found.p])
  for column in pairs(found.parameters) do
    points, count = refine(points, found.columns[column])
  end
  local grouping, known = { marking = {}, needed = {}, repeats = points }, count
  local candidates, clarity = {}, {}
  for column, heading in ipairs(found.headings) do
    local values, is_series = found.columns[column], heading.role == "series"
    local free = is_free(found, column)
    for row = 2, free and is_series and not found.is_log and found.count or 0 do
      values[row] = values[row] == "" and values[row - 1] or values[row] -- named once
    end
    if free and sheet.varies(values) and not cells.is_numeric(values[found.count]) then
      values = names.templates(values, found.columns[found.p])
      found.columns[column] = values
    end
    if free and not sheet.varies(values) then
      grouping.naming = grouping.naming or is_series and column or nil
    elseif free then
      table.insert(candidates, column)
      clarity[column] = tonumber(values[found.count]) and crossing(found, values) or 2
    end
  end
  -- Names and clear settings come first, so that the rest is judged by what they leave open.
  table.sort(candidates, function(a, b)
    return clarity[a] > clarity[b] or clarity[a] == clarity[b] and a < b
  end)
  for _, column in ipairs(candidates) do
    local values = found.columns[column]
    if marks_series(found, column, select(2, refine(points, values)) > count, grouping.repeats) then
      table.insert(grouping.marking, column)
      local finer, more = refine(grouping.repeats, values)
      if more > known or not grouping.needed[1] then
        table.insert(grouping.needed, column)
        grouping.repeats, known = finer, more
      end
    end
  end
  table.sort(grouping.marking)
  table.sort(grouping.needed)
  return grouping
end

---@class parlab.Group
---@field name string
---@field rows integer[]
---@field has_curve? boolean it has several p
---@field has_one? boolean it has a run on one processor
---@field is_sequential? boolean its p is a word such as "serial"

---@param found parlab.Sheet
---@param columns integer[]
---@return parlab.Group[]
local function split(found, columns)
  local groups, by_name, ps = {}, {}, found.columns[found.p]
  for row = 1, found.count do
    local name
    for _, column in ipairs(columns) do
      local cell = text.scalar(found.columns[column][row])
      local part = tonumber(cell) and #columns > 1 and found.names[column] .. "=" .. cell or cell
      name = name and name .. "/" .. part or part
    end
    if not by_name[name] then
      by_name[name] = { name = name, rows = {} }
      table.insert(groups, by_name[name])
    end
    local group = by_name[name]
    table.insert(group.rows, row)
    group.has_curve = group.has_curve or ps[row] ~= ps[group.rows[1]]
    group.is_sequential = headings.is_sequential(ps[row])
    group.has_one = group.has_one or group.is_sequential or tonumber(ps[row]) == 1
  end
  return groups
end

---The series with a curve. Those of weak scaling, or of speedups, cannot share a study with others.
---@param groups parlab.Group[]
---@return parlab.Group[]
local function find_curves(groups)
  local curves = tables.filter(groups, function(group)
    return group.has_curve
  end)
  for _, topic in ipairs { "weak", "efficiency", "speedup", "throughput" } do
    curves = tables.prefer(curves, function(group)
      return not headings.mentions(group.name)[topic]
    end)
  end
  return curves
end

---The series that are the sequential program: those that are called so, or else the one that has
---the run on one processor which every curve lacks.
---@param groups parlab.Group[]
---@param curves parlab.Group[]
---@return parlab.Group[]
local function find_sequential(groups, curves)
  local single = tables.filter(groups, function(group)
    return group.has_one and not group.has_curve
  end)
  local named = tables.filter(single, function(group)
    return group.is_sequential or headings.mentions(group.name).sequential
  end)
  local is_lacking = not tables.find(curves, function(group)
    return group.has_one
  end)
  return not named[1] and is_lacking and { single[1] } or named
end

---Sequential programs that share the same values with the curves cannot be told apart as baselines.
---@param found parlab.Sheet
---@param columns integer[]
---@param sequential parlab.Group[]
---@param curves parlab.Group[]
---@return parlab.Group[] those that can
local function distinct_baselines(found, columns, sequential, curves)
  local by_setting = tables.group(sequential, function(group)
    local shared = tables.map(columns, function(column)
      local values = found.columns[column]
      local is_shared = tables.find(curves, function(curve)
        return values[curve.rows[1]] == values[group.rows[1]]
      end)
      local cell = values[group.rows[1]]
      return is_shared and not cells.is_missing(cell) and text.scalar(cell) or ""
    end)
    return table.concat(shared, "\0")
  end)
  return tables.map(by_setting, function(alike)
    return not alike[2] and alike[1] or nil
  end)
end

---Keeps the curves as settings, with the sequential program that they are measured against.
---@param found parlab.Sheet
---@param columns integer[] that tell them apart
---@return boolean kept false if too little would be left
local function keep_settings(found, columns)
  local groups, ps = split(found, columns), found.columns[found.p]
  local curves, lone_ps = find_curves(groups), {}
  local sequential = find_sequential(groups, curves)
  local baselines = distinct_baselines(found, columns, sequential, curves)
  local is_kept, is_sequential = tables.set(tables.join(curves, baselines)), tables.set(sequential)
  local rows = {}
  local skip = sheet.skipper(found, "because it is a series of one p or of another kind")
  for _, group in ipairs(groups) do
    if not is_kept[group] then
      skip(text.quote(group.name))
      for _, row in ipairs((group.has_curve or is_sequential[group]) and {} or group.rows) do
        table.insert(lone_ps, ps[row])
      end
    end
    for _, row in ipairs(is_kept[group] and group.rows or {}) do
      table.insert(rows, row)
      if not group.has_curve and not group.is_sequential then
        ps[row] = "serial"
      end
    end
  end
  -- Where the reader made the columns, series of one p are more likely its own mistake. But
  -- those that share their p, beside a sweep of p, are a sweep of something else.
  local is_other_sweep = not sheet.varies(lone_ps) and tables.distinct(ps)[3]
  local most = found.count / ((found.is_log or found.headless) and 4 or 2)
  if not curves[1] or #lone_ps > math.max(most, 1) and not is_other_sweep then
    return false
  end
  table.sort(rows)
  found.rows, found.curves, found.label = rows, curves, curves[1].name
  found.name = not curves[2] and found.label ~= "" and found.label or found.name
  for _, column in ipairs(columns) do
    local values = tables.map(curves, function(group)
      return found.columns[column][group.rows[1]]
    end)
    found.parameters[column] = sheet.varies(values) and found.names[column] or nil
  end
  return true
end

---@param found parlab.Sheet
---@param columns integer[]
---@param wanted string
local function keep_series(found, columns, wanted)
  local groups = split(found, columns)
  local chosen = groups[sheet.pick_series(tables.pluck(groups, "name"), wanted)]
  local skip = sheet.skipper(found, "because its series is spelt differently")
  local spelling = chosen.name:lower():gsub("%.$", "")
  for _, group in ipairs(groups) do
    if group ~= chosen and group.name:lower():gsub("%.$", "") == spelling then
      skip(("%s at %s"):format(text.quote(group.name), found.where(group.rows[1])))
    end
  end
  found.rows, found.name = chosen.rows, columns[1] ~= found.n and chosen.name or found.name
end

---The times of the rows that not even a run's number or date tells apart.
---@param found parlab.Sheet
---@param classes integer[]
---@return { [integer]: number, rows: integer[] }[]
local function unexplained_repeats(found, classes)
  if found.declared or found.is_own then
    return {}
  end
  for column, heading in ipairs(found.headings) do
    if heading.role == "repeat" or found.names[column]:lower() == "date" then
      classes = refine(classes, found.columns[column])
    end
  end
  return repeated_times(found, classes)
end

---Sets the sheet's rows, name and parameters.
---@param found parlab.Sheet
---@param wanted? string the name of a series; "*" wants all the rows as one
return function(found, wanted)
  if wanted == "*" then
    return
  end
  local grouping = series_columns(found)
  local unexplained = unexplained_repeats(found, grouping.repeats)
  local parts = parts_by_order(found, unexplained)
  if parts then
    sheet.add_column(found, "part", parts, { role = "series" })
    table.insert(found.notes, "Rows with the same p always differ alike, so they are no repeats.")
    grouping, unexplained = series_columns(found), {}
  end
  local marking, naming = grouping.marking, grouping.naming
  -- The note on what was left out names the series by the needed columns alone.
  local short = wanted and marking[1] and tables.pluck(split(found, grouping.needed), "name") or {}
  if tables.set(short)[wanted or ""] then
    keep_series(found, grouping.needed, wanted --[[@as string]])
  elseif wanted and (marking[1] or naming or found.n) then
    keep_series(found, marking[1] and marking or { naming or found.n }, wanted)
  elseif wanted then
    errors.fail("it holds one series, without a name: leave out @series")
  elseif are_unlike(unexplained) then
    errors.fail(
      "rows with the same p differ more than twofold, and nothing tells their series apart. "
        .. 'Split the file, or give "*" for @series if they are repeats'
    )
  elseif not marking[1] then
    found.name = naming and text.scalar(found.columns[naming][1]) or found.name
  elseif not keep_settings(found, grouping.needed) then
    local all = tables.pluck(split(found, marking), "name")
    local template =
      'by %s it holds %d series: %s. Pick one with @series, or "*" if they are repeats'
    errors.fail(template, sheet.list_columns(found, marking), #all, text.choices(all))
  end
end
