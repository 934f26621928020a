-- Extra-P's input formats: text, JSON (both layouts) and JSON Lines.
local assign_parameters = require "parlab.study.formats.parameters"
local delimited = require "parlab.study.formats.delimited"
local details = require "parlab.study.formats.details"
local errors = require "parlab.base.errors"
local headings = require "parlab.base.table.headings"
local json = require "parlab.base.json"
local sheet = require "parlab.study.formats.sheet"
local text = require "parlab.base.text"

local extrap = {}

---@class parlab.Measurement
---@field region string
---@field metric string
---@field point any[]
---@field values any[]
---@field place string
---@field details? string the JSON of a comment of details below it

---@param measurements parlab.Measurement[]
---@param field "region"|"metric"
---@return string[]
local function distinct(measurements, field)
  local names, seen = {}, {}
  for _, measurement in ipairs(measurements) do
    local name = measurement[field]
    names[#names + 1], seen[name] = not seen[name] and name or nil, true
  end
  return names
end

---@param metrics string[]
---@param wanted? string|integer
---@return string
local function pick_metric(metrics, wanted)
  local found = wanted and text.matches(metrics, tostring(wanted)) or {}
  for i, metric in ipairs(wanted and {} or metrics) do
    found[#found + 1] = (#metrics == 1 or headings.read(metric).role == "time") and i or nil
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
  local regions, count = distinct(measurements, "region"), #parameters
  -- With further parameters a series is "region/value", of which the sheet picks the second part.
  local wanted, rest = options.series, nil
  if wanted and not text.matches(regions, wanted)[1] and count > 2 then
    wanted, rest = wanted:match("^(.-)/(.*)$")
    wanted, rest = #regions > 1 and wanted or nil, #regions > 1 and rest or options.series
  end
  local region = regions[sheet.pick_series(regions, wanted)]
  local metric = pick_metric(
    distinct(measurements, "metric"),
    options.time or options.throughput or options.speedup
  )
  local found, add =
    sheet.new(table.move({ metric }, 1, 1, count + 1, { table.unpack(parameters) }), "")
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
      for _, value in ipairs(measurement.values) do
        row[count + 1] = value
        add(row, measurement.place)
      end
      found.details[found.count] = measurement.details
    end
  end
  found.time, found.name, options.series = count + 1, region ~= "" and region or nil, rest
  found.kind = headings.kind(headings.read(metric))
  assign_parameters(found, count, options)
  return found
end

---@param line string
---@return string[]
local function words_of(line)
  local words = {}
  for word in line:gmatch("[^%s()]+") do
    words[#words + 1] = word
  end
  return words
end

---@param content string
---@return boolean
function extrap.recognises_text(content)
  local start = "\n" .. content:sub(1, 1 << 16):upper()
  return start:find("\n[ \t]*PARAMETER[ \t]") ~= nil and start:find("\n[ \t]*POINTS[ \t(]") ~= nil
end

---@param content string
---@param options parlab.LoadOptions
---@return parlab.Sheet
function extrap.read_text(content, options)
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
  local lines = delimited.lines(content)
  for at, line in ipairs(lines) do
    local keyword, rest = line:match("^%s*(%a*)%s*(.*)$")
    keyword = keyword:upper()
    if keyword == "PARAMETER" or keyword == "POINTS" then
      local words, list = words_of(rest), keyword == "POINTS" and coordinates or parameters
      table.move(words, 1, #words, #list + 1, list)
    elseif section[keyword] then
      close_section(at)
      section[keyword] = rest:match("^.*%S") or ""
    elseif keyword == "DATA" and #parameters > 0 then
      measurements[#measurements + 1] = {
        region = section.REGION,
        metric = section.METRIC,
        values = words_of(rest),
        place = "line " .. at,
        point = table.move(coordinates, given * #parameters + 1, (given + 1) * #parameters, 1, {}),
      }
      given = given + 1
    elseif rest:find("^# %( baseline [^)]*%) DATA ") then -- as study:save writes it
      measurements[#measurements + 1] = {
        region = section.REGION,
        metric = section.METRIC,
        values = words_of(rest:match("%) DATA (.*)")),
        place = "line " .. at,
        point = words_of(rest:match("%b()")),
      }
    elseif measurements[1] and details.in_comment(line) then
      measurements[#measurements].details = details.in_comment(line)
    elseif keyword ~= "" or rest:find("^[^#]") then
      errors.fail("line %d is not PARAMETER, POINTS, METRIC, REGION or DATA in its place", at)
    end
  end
  close_section(#lines)
  local found = to_sheet(parameters, measurements, options)
  found.title = lines[1]:match("^#.*")
  return found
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
  local parameters, measurements = {}, {}
  for i, name in ipairs(json.list(document.parameters, "parameters")) do
    parameters[i] = tostring(name)
  end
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
      by_id[part][json.table(entry, "each of the " .. part).id or i], entry.position = entry, i
      parameters[#parameters + 1] = part == "parameters" and tostring(entry.name) or nil
    end
  end
  for i, entry in ipairs(json.list(document.measurements, "measurements")) do
    local place, point = "measurement " .. i, {}
    ---@param part string
    ---@param id any
    ---@return table
    local function look_up(part, id)
      return by_id[part][id]
        or errors.fail("%s refers to an id that is not among the %s", place, part)
    end
    local coordinate = look_up("coordinates", json.table(entry, place).coordinate_id)
    for _, pair in ipairs(json.list(coordinate.parameter_value_pairs, "parameter_value_pairs")) do
      point[look_up("parameters", json.table(pair, "each pair").parameter_id).position] =
        pair.parameter_value
    end
    measurements[i] = {
      region = tostring(look_up("callpaths", entry.callpath_id).name),
      metric = tostring(look_up("metrics", entry.metric_id).name),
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

---@param value table
---@return boolean
function extrap.recognises(value)
  return type(value.params) == "table"
    or type(value.measurements) == "table" and value.parameters ~= nil
end

---@param values table[]
---@param options parlab.LoadOptions
---@param lines integer[]
---@return parlab.Sheet
function extrap.read(values, options, lines)
  local parameters, measurements
  if type(values[1].params) == "table" then
    parameters, measurements = from_lines(values, lines)
  elseif #values > 1 then
    errors.fail("line %d: there is more after the end of the JSON", lines[2])
  else
    parameters, measurements = (values[1].coordinates and from_references or from_nested)(values[1])
  end
  return to_sheet(parameters, measurements, options)
end

return extrap
