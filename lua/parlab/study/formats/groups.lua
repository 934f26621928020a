-- Tells the series in one sheet apart, so that different programs are never pooled as repeats.
-- The columns that do so become the study's parameters, unless the user picks one series.
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local names = require "parlab.study.formats.names"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local trend = require "parlab.study.formats.trend"

---Splits classes of rows by the cells of a column.
---@param classes integer[] of each row; none, if all are in one
---@param cells any[]
---@return integer[] classes
---@return integer count
local function refine(classes, cells)
  local finer, by_class, count = {}, {}, 0
  for row, cell in ipairs(cells) do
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
---@return number[][]
local function repeated_times(found, classes)
  local by_class = {}
  for row = 1, math.min(found.count, 5000) do
    local unit = found.units and found.units[row]
    local time = not found.failed[row] and trend.number(found.columns[found.time][row], unit)
    by_class[classes[row]] = by_class[classes[row]] or {}
    table.insert(by_class[classes[row]], time and time > 0 and time or nil)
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

---Repeats agree. Noise, or a cold start, sets a few apart. Rows are of different things if they
---are apart at most points, and either very far or always in the same order.
---@param found parlab.Sheet
---@param classes integer[] of the rows that would be repeats
---@return boolean disagree they differ twofold at most points
---@return boolean are_series
local function judge_repeats(found, classes)
  local all, apart, rising, falling = repeated_times(found, classes), 0, 0, 0
  for _, times in ipairs(all) do
    local ratio, falls, has_majority = scatter(times)
    apart = apart + (ratio > 2 and 1 or 0)
    if ratio > 2 and not has_majority then
      rising = rising + ((ratio > 5 or not falls) and 1 or 0)
      falling = falling + ((ratio > 5 or falls) and 1 or 0)
    end
  end
  local most, fewest = #all * 2 / 3, found.is_log and not sheet.varies(classes) and 1 or 2
  local unlike = math.max(rising, falling)
  return apart > most, unlike > most and unlike >= fewest
end

---A setting is a round number. One with a fraction and four digits or more is a measurement.
---@param cell any
---@return boolean
local function is_measured(cell)
  local whole, fraction = tostring(cell):match("^(%d*)%.(%d-)0*$")
  return whole ~= nil and fraction ~= "" and #(whole .. fraction):gsub("^0+", "") >= 4
end

---Single words such as "omp" and "mpi" are names, unlike a hash, a date or a remark.
---@param cells any[]
---@return boolean
local function are_words(cells)
  return not tables.find(cells, function(cell)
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
  local agreeing = tables.filter(all, function(times)
    return scatter(times) < 1.25
  end)
  return #agreeing > #all * 2 / 3
end

---A column marks series if its values recur at several p, and two of them meet at one point. One
---that is named like a series needs only one of the two.
---@param found parlab.Sheet
---@param column integer
---@param meet boolean
---@param disagree boolean the times of rows at one point do
---@return boolean
local function marks_series(found, column, meet, disagree)
  local ps, role = found.columns[found.p], found.headings[column].role
  local p_of, shapes, recurring, distinct = {}, {}, 0, 0
  for row, value in ipairs(found.columns[column]) do
    if p_of[value] == nil then
      p_of[value], distinct = ps[row], distinct + 1
      shapes[distinct] = distinct <= 100 and tostring(value):gsub("%d+", "") or nil
    elseif p_of[value] and p_of[value] ~= ps[row] then
      p_of[value], recurring = false, recurring + 1
    end
  end
  if column <= (found.declared or 0) then
    return meet or role == "series"
  elseif sheet.columns_of(found, "repeat")[1] and is_measured(found.columns[column][1]) then
    return false
  elseif meet and not role and not found.is_log and are_words(found.columns[column]) then
    return true
  elseif role == "series" then
    -- Names that differ only in a number, and never recur, number the runs.
    return recurring > 0 or meet and (distinct < found.count or sheet.varies(shapes))
  end
  if role == "aside" then -- named like a measurement
    local last = tostring(found.columns[column][found.count])
    return meet and recurring == distinct and not last:find("^%d*[.,]%d")
  end
  -- A number that most rows share is a setting, however many others were tried once.
  local in_recurring = tables.filter(found.columns[column], function(value)
    return p_of[value] == false and tonumber(value) ~= nil
  end)
  return meet and (recurring >= (disagree and 1 or distinct / 2) or #in_recurring > found.count / 2)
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
  local disagree = judge_repeats(found, points)
  for column, heading in ipairs(found.headings) do
    local values, is_series = found.columns[column], heading.role == "series"
    local free = is_free(found, column) and not numbers_repeats(found, column, grouping.repeats)
    for row = 2, free and is_series and not found.is_log and found.count or 0 do
      values[row] = values[row] == "" and values[row - 1] or values[row] -- merged cells
    end
    if free and sheet.varies(values) and not tonumber(values[found.count]) then
      values = names.templates(values, found.columns[found.p])
      found.columns[column] = values
    end
    if free and not sheet.varies(values) then
      grouping.naming = grouping.naming or is_series and column or nil
    elseif
      free and marks_series(found, column, select(2, refine(points, values)) > count, disagree)
    then
      table.insert(grouping.marking, column)
      local finer, more = refine(grouping.repeats, values)
      if more > known or not grouping.needed[1] then
        table.insert(grouping.needed, column)
        grouping.repeats, known = finer, more
      end
    end
  end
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

---Keeps the curves as settings, with the sequential program that they are measured against.
---@param found parlab.Sheet
---@param columns integer[] that tell them apart
---@return boolean kept false if too little would be left
local function keep_settings(found, columns)
  local groups, ps = split(found, columns), found.columns[found.p]
  local curves, lone_rows = find_curves(groups), 0
  local is_kept, rows = tables.set(tables.join(curves, find_sequential(groups, curves))), {}
  local skip = sheet.skipper(found, "because it is a series of one p or of another kind")
  for _, group in ipairs(groups) do
    if not is_kept[group] then
      skip(text.quote(group.name))
      lone_rows = lone_rows + (group.has_curve and 0 or #group.rows)
    end
    for _, row in ipairs(is_kept[group] and group.rows or {}) do
      table.insert(rows, row)
      if not group.has_curve and not group.is_sequential then
        ps[row] = "serial"
      end
    end
  end
  if not curves[1] or lone_rows > found.count / 2 then
    return false
  end
  table.sort(rows)
  found.rows, found.label = rows, curves[1].name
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

---Sets the sheet's rows, name and parameters.
---@param found parlab.Sheet
---@param wanted? string the name of a series; "*" wants all the rows as one
return function(found, wanted)
  if wanted == "*" then
    return
  end
  local grouping = series_columns(found)
  local marking, naming = grouping.marking, grouping.naming
  local has_runs = found.declared
    or found.is_own
    or sheet.columns_of(found, "repeat")[1]
    or tables.find(sheet.columns_of(found, "remark"), function(column)
      return found.names[column]:lower() == "date" and sheet.varies(found.columns[column])
    end)
  if wanted and (marking[1] or naming or found.n) then
    keep_series(found, marking[1] and marking or { naming or found.n }, wanted)
  elseif wanted then
    errors.fail("it holds one series, without a name: leave out @series")
  elseif not has_runs and select(2, judge_repeats(found, grouping.repeats)) then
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
