-- Tells the series in one sheet apart, so that different programs are never pooled as repeats.
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local sheet = require "parlab.study.formats.sheet"
local text = require "parlab.base.text"

---A column marks series if its values recur at several p, and two of them meet at one point. One
---that is named like a series needs only one of the two.
---@param found parlab.Sheet
---@param column integer
---@return boolean
local function marks_series(found, column)
  local values, ps, ns = found.columns[column], found.columns[found.p], found.columns[found.n]
  local at_point, p_of, meet, recurring, distinct = {}, {}, false, 0, 0
  for row = 1, found.count do
    local value, p, n = values[row], ps[row], ns and ns[row] or 0
    at_point[n] = at_point[n] or {}
    at_point[n][p] = at_point[n][p] or value
    meet = meet or at_point[n][p] ~= value
    if p_of[value] == nil then
      p_of[value], distinct = p, distinct + 1
    elseif p_of[value] and p_of[value] ~= p then
      p_of[value], recurring = false, recurring + 1
    end
  end
  if found.headings[column].role == "series" then
    return recurring > 0 or meet and distinct < found.count
  end
  -- A column that is named like a measurement must show more: every value recurs.
  local needed = found.headings[column].role == "aside" and distinct or distinct / 2
  return meet and recurring >= needed
end

local NEVER_SERIES = text.set "time throughput speedup repeat unit status exit remark"

-- Columns that parlab's own CSV has, which describe a run and not a series.
local OWN = text.set "efficiency cpu_seconds peak_memory oversubscribed disturbed baseline scaling"
OWN[details.COLUMN] = true

---@param found parlab.Sheet
---@return integer[] marking the columns that tell series apart
---@return integer? naming a column that names the only series
local function series_columns(found)
  local marking, naming = {}, nil
  for column, heading in ipairs(found.headings) do
    local name = sheet.plain_name(found.names[column])
    local is_own = OWN[name] or found.params and name == details.SETTING
    local free = column ~= found.p and column ~= found.n and column ~= found.time and not is_own
    local role, values = heading.role, found.columns[column]
    if free and role == "series" then
      -- A spreadsheet's merged cells leave the name in the first row only.
      for row = 2, found.count do
        values[row] = values[row] == "" and values[row - 1] or values[row]
      end
    end
    if free and not NEVER_SERIES[role] then
      local varies = sheet.varies(values)
      if not varies and role == "series" then
        naming = naming or column
      elseif varies and marks_series(found, column) then
        table.insert(marking, column)
      end
    end
  end
  return marking, naming
end

---@param found parlab.Sheet
---@param columns integer[]
---@return string[] names
---@return integer[][] rows of each
local function split(found, columns)
  local names, rows, position = {}, {}, {}
  for row = 1, found.count do
    local name
    for _, column in ipairs(columns) do
      local cell = text.scalar(found.columns[column][row])
      local part = tonumber(cell) and #columns > 1 and found.names[column] .. "=" .. cell or cell
      name = name and name .. "/" .. part or part
    end
    if not position[name] then
      position[name] = #names + 1
      table.insert(names, name)
      table.insert(rows, {})
    end
    table.insert(rows[position[name]], row)
  end
  return names, rows
end

---The rows of the series that is wanted, and its name. "*" wants all the rows.
---@param found parlab.Sheet
---@param wanted? string
---@return integer[]? rows nil for all
---@return string? name
return function(found, wanted)
  if wanted == "*" then
    return nil
  end
  if found.sections then
    table.insert(found.names, "section")
    table.insert(found.columns, found.sections)
    table.insert(found.headings, {})
  end
  local marking, naming = series_columns(found)
  if #marking == 0 and not (wanted and (naming or found.n)) then
    if wanted then
      errors.fail("it holds one series, without a name: leave out @series")
    end
    return nil, naming and text.scalar(found.columns[naming][1])
  end
  local names, rows = split(found, marking[1] and marking or { naming or found.n })
  wanted = wanted or found.default_series
  if not wanted then
    errors.fail(
      'by %s it holds %d series: %s. Pick one with @series, or "*" if they are repeats',
      sheet.list_columns(found, marking),
      #names,
      text.choices(names)
    )
  end
  local chosen = sheet.pick_series(names, wanted)
  local skip = sheet.skipper(found, "because its series is spelt differently")
  for i, name in ipairs(names) do
    if i ~= chosen and name:lower():gsub("%.$", "") == names[chosen]:lower():gsub("%.$", "") then
      skip(("%s at %s"):format(text.quote(name), found.where(rows[i][1])))
    end
  end
  if found.default_series or not (marking[1] or naming) then
    return rows[chosen]
  end
  return rows[chosen], names[chosen]
end
