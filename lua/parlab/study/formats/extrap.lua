-- Extra-P's input formats: text, which is written too, JSON (both layouts) and JSON Lines.
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local positions = require "parlab.study.positions"
local settings = require "parlab.study.settings"
local sheet = require "parlab.study.formats.sheet"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local extrap = { JSON = {}, TEXT = { name = "extrap", extensions = { ".txt" } } }

local SETTING_COMMENT, WORD = "# parlab_parameters ", "[^%s()]+"

---@class parlab.Measurement
---@field region string
---@field metric string
---@field point any[]
---@field values any[]
---@field place string
---@field setting? string its parameters, as study:save writes them in a comment
---@field details? string the JSON of a comment of details below it

---@param metrics string[]
---@param wanted? string|integer
---@return string
local function pick_metric(metrics, wanted)
  local found = wanted and text.matches(metrics, tostring(wanted)) or {}
  for i, metric in ipairs(wanted and {} or metrics) do
    if #metrics == 1 or headings.read(metric).role == "time" then
      table.insert(found, i)
    end
  end
  if #found ~= 1 then
    errors.fail("its metrics are %s. Pick one with @time", text.choices(metrics))
  end
  return metrics[found[1]]
end

---@param parameters string[]
---@param measurements parlab.Measurement[]
---@param options parlab.LoadOptions
---@return parlab.Sheet
local function to_sheet(parameters, measurements, options)
  if #measurements == 0 then
    errors.fail("it has no measurements")
  end
  sheet.check_size(0, #parameters)
  local regions, count = tables.distinct(tables.pluck(measurements, "region")), #parameters
  -- With further parameters a series is "region/value", of which the sheet picks the second part.
  local wanted, rest = options.series, nil
  if wanted and not text.matches(regions, wanted)[1] and count > 2 then
    if #regions > 1 then
      wanted, rest = wanted:match("^(.-)/(.*)$")
    else
      wanted, rest = nil, wanted
    end
  end
  local region = regions[sheet.pick_series(regions, wanted)]
  local metrics = tables.distinct(tables.pluck(measurements, "metric"))
  local metric = pick_metric(metrics, options.time or options.throughput or options.speedup)
  local names = tables.join(parameters, { metric })
  if measurements[1].setting then
    table.insert(names, details.SETTING)
  end
  local found, add = sheet.new(names)
  for _, measurement in ipairs(measurements) do
    if #measurement.point ~= count then
      errors.fail(
        "%s: a point has %d coordinates, but there are %d parameters",
        measurement.place,
        #measurement.point,
        count
      )
    end
    if measurement.region == region and measurement.metric == metric then
      local row = { table.unpack(measurement.point) }
      row[count + 2] = measurement.setting
      for _, value in ipairs(measurement.values) do
        row[count + 1] = value
        add(row, measurement.place)
      end
      found.details[found.count] = measurement.details
    end
  end
  found.time = count + 1
  found.name = region ~= "" and region or nil
  options.series = rest
  found.kind = headings.kind(headings.read(metric))
  sheet.assign_parameters(found, count, options)
  return found
end

---@type parlab.Recogniser
function extrap.TEXT.recognises(input)
  local start = "\n" .. input:head(1 << 16):upper()
  return start:find("\n[ \t]*PARAMETER[ \t]") ~= nil and start:find("\n[ \t]*POINTS[ \t(]") ~= nil
end

---In a file that parlab wrote, the comments have the settings that these coordinates stand for.
---@param parameters string[]
---@param measurements parlab.Measurement[]
---@return string[] parameters that remain: p, and perhaps n
local function drop_own_coordinates(parameters, measurements)
  local kept = parameters[2] == "n" and 2 or 1
  for _, measurement in ipairs(measurements) do
    measurement.point = table.move(measurement.point, 1, kept, 1, {})
  end
  return table.move(parameters, 1, kept, 1, {})
end

---@type parlab.StudyReader
function extrap.TEXT.read(input, options)
  local parameters, coordinates, measurements = {}, {}, {}
  local section, given = { REGION = "", METRIC = "time" }, 0
  ---@param at integer
  local function close_section(at)
    if given > 0 and given * #parameters ~= #coordinates then
      errors.fail(
        "line %d: the region %s has %d DATA lines, but there are %d points",
        at,
        text.quote(section.REGION),
        given,
        #coordinates // #parameters
      )
    end
    given = 0
  end
  local function add_measurement(at, point, values)
    table.insert(measurements, {
      region = section.REGION,
      metric = section.METRIC,
      values = text.words(values, WORD),
      place = "line " .. at,
      point = point,
    })
  end
  local count = sheet.check_lines(input:text())
  for at, line in text.lines(input:text()) do
    local keyword, rest = line:match("^%s*(%a*)%s*(.*)$")
    keyword = keyword:upper()
    if keyword == "PARAMETER" or keyword == "POINTS" then
      tables.append(keyword == "POINTS" and coordinates or parameters, text.words(rest, WORD))
    elseif section[keyword] then
      close_section(at)
      section[keyword] = rest:match("^.*%S") or ""
    elseif keyword == "DATA" and #parameters > 0 then
      local before = given * #parameters
      add_measurement(at, table.move(coordinates, before + 1, before + #parameters, 1, {}), rest)
      given = given + 1
    elseif rest:find("^# %( baseline [^)]*%) DATA ") then -- as study:save writes it
      add_measurement(at, text.words(rest:match("%b()"), WORD), rest:match("%) DATA (.*)"))
    elseif measurements[1] and line:find(SETTING_COMMENT, 1, true) == 1 then
      measurements[#measurements].setting = line:sub(#SETTING_COMMENT + 1)
    elseif measurements[1] and details.in_comment(line) then
      measurements[#measurements].details = details.in_comment(line)
    elseif keyword ~= "" or rest:find("^[^#]") then
      errors.fail("line %d is not PARAMETER, POINTS, METRIC, REGION or DATA in its place", at)
    end
  end
  close_section(count)
  if measurements[1] and measurements[1].setting then
    parameters = drop_own_coordinates(parameters, measurements)
  end
  local found = to_sheet(parameters, measurements, options)
  found.title = input:text():match("^#[^\n]*")
  return timings.record(found, options, input.path)
end

---@param samples number[]
---@return string
local function data_line(samples)
  return table.concat(tables.join({ "DATA" }, tables.map(samples, text.count)), " ")
end

---Extra-P takes only numbers, so a parameter with other values has their positions, from 1.
---@param rows parlab.Row[]
---@param name string
---@return table<string, string> coordinates by the text of each value
local function coordinates_of(rows, name)
  local values, coordinates = settings.values(rows, name), {}
  local are_numbers = #tables.filter(values, math.type) == #values
  for i, value in ipairs(values) do
    coordinates[text.scalar(value)] = text.scalar(are_numbers and value or i)
  end
  return coordinates
end

---Extra-P has no place for a baseline, words or the details, so they go in comments.
---@param study parlab.Study
---@return string
function extrap.TEXT.write(study)
  local rows = require("parlab.study.series").rows(study)
  local sized = rows[1].n ~= nil
  local points, data, heads = {}, {}, { "p", sized and "n" or nil }
  for i, row in ipairs(rows) do
    points[i] = { row.p, sized and text.count(row.n) or nil }
  end
  for _, name in ipairs(settings.varying(rows)) do
    local coordinates = coordinates_of(rows, name)
    table.insert(heads, (name:gsub("[^%w_]", "_")))
    for i, row in ipairs(rows) do
      table.insert(points[i], coordinates[text.scalar(row.params[name])])
    end
  end
  for i, row in ipairs(rows) do
    points[i] = ("( %s )"):format(table.concat(points[i], " "))
    table.insert(data, data_line(row.samples))
    if row.params then
      table.insert(data, SETTING_COMMENT .. positions.setting(row))
    end
  end
  for _, baseline in ipairs(study.baselines) do
    local size = baseline.n and " " .. text.count(baseline.n) or ""
    data[#data + 1] = ("# ( baseline%s ) %s"):format(size, data_line(baseline.samples))
    if rows[1].params then
      table.insert(data, SETTING_COMMENT .. positions.setting(baseline))
    end
  end
  data[#data + 1] = ("# %s %s"):format(details.COLUMN, details.encode(native.document(study)))
  local region = text.printable(study.name or ""):match("%S.*") or "main"
  return ("# %s scaling\nPARAMETER %s\nPOINTS %s\n\nMETRIC time\nREGION %s\n%s\n"):format(
    study.scaling,
    table.concat(heads, "\nPARAMETER "),
    table.concat(points, " "),
    region,
    table.concat(data, "\n")
  )
end

---@param value any
---@return any[]
local function as_list(value)
  return type(value) == "table" and json.list(value, "the values")
    or { value == nil and "" or value }
end

---@param document table
---@return string[] parameters
---@return parlab.Measurement[]
local function from_nested(document)
  local parameters = tables.map(json.list(document.parameters, "parameters"), tostring)
  local measurements = {}
  for _, region in ipairs(json.keys(document.measurements)) do
    local metrics = json.table(document.measurements[region], "each callpath")
    for _, metric in ipairs(json.keys(metrics)) do
      for i, entry in ipairs(json.list(metrics[metric], "each metric")) do
        measurements[#measurements + 1] = {
          region = region,
          metric = metric,
          point = as_list(json.table(entry, "each measurement").point),
          values = as_list(entry.values),
          place = ("measurement %d of %s"):format(i, text.quote(region)),
        }
      end
    end
  end
  return parameters, measurements
end

---The older layout, whose parts refer to each other by id.
---@param document table
---@return string[] parameters
---@return parlab.Measurement[]
local function from_references(document)
  local by_id, parameters, measurements = {}, {}, {}
  for _, part in ipairs { "parameters", "callpaths", "metrics", "coordinates" } do
    by_id[part] = {}
    for i, entry in ipairs(json.list(document[part], part)) do
      by_id[part][json.table(entry, "each of the " .. part).id or i] = entry
      entry.position = i
      if part == "parameters" then
        parameters[i] = tostring(entry.name)
      end
    end
  end
  local function look_up(part, id, place)
    return by_id[part][id]
      or errors.fail("%s refers to an id that is not among the %s", place, part)
  end
  for i, entry in ipairs(json.list(document.measurements, "measurements")) do
    local place, point = "measurement " .. i, {}
    local coordinate = look_up("coordinates", json.table(entry, place).coordinate_id, place)
    for _, pair in ipairs(json.list(coordinate.parameter_value_pairs, "parameter_value_pairs")) do
      local parameter = look_up("parameters", json.table(pair, "each pair").parameter_id, place)
      point[parameter.position] = pair.parameter_value
    end
    measurements[i] = {
      region = tostring(look_up("callpaths", entry.callpath_id, place).name),
      metric = tostring(look_up("metrics", entry.metric_id, place).name),
      point = point,
      values = as_list(entry.value),
      place = place,
    }
  end
  return parameters, measurements
end

---@param values table[]
---@param lines integer[]
---@return string[] parameters
---@return parlab.Measurement[]
local function from_lines(values, lines)
  local parameters, measurements = json.keys(values[1].params), {}
  for i, value in ipairs(values) do
    local place, point = "line " .. lines[i], {}
    if #json.keys(json.table(value.params, place .. ": params")) ~= #parameters then
      errors.fail("%s has other parameters than line %d", place, lines[1])
    end
    for j, name in ipairs(parameters) do
      point[j] = value.params[name] or ""
    end
    measurements[i] = {
      region = tostring(value.callpath or ""),
      metric = tostring(value.metric or "time"),
      point = point,
      values = as_list(value.value),
      place = place,
    }
  end
  return parameters, measurements
end

---@type parlab.Recogniser
function extrap.JSON.recognises(input)
  return type(input:field("params")) == "table"
    or type(input:field("measurements")) == "table" and input:field("parameters") ~= nil
end

---@type parlab.StudyReader
function extrap.JSON.read(input, options)
  local values, lines = input:json().values, input:json().lines
  local parameters, measurements
  if type(values[1].params) == "table" then
    parameters, measurements = from_lines(values, lines)
  elseif #values > 1 then
    errors.fail("line %d: there is more after the end of the JSON", lines[2])
  elseif values[1].coordinates then
    parameters, measurements = from_references(values[1])
  else
    parameters, measurements = from_nested(values[1])
  end
  return timings.record(to_sheet(parameters, measurements, options), options, input.path)
end

return extrap
