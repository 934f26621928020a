-- What a study holds beyond the table of a CSV, Markdown or Extra-P file. It travels in the file as
-- pieces of parlab's JSON, in a column or a comment. The table still rules: people edit these
-- files, so a detail is restored only to a point or a run that the table still has.
local check_setting = require("parlab.study.settings").check
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local positions = require "parlab.study.positions"
local quantity = require "parlab.base.quantity"
local record = require "parlab.study.record"
local saved = require "parlab.base.saved"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local details = {}

details.COLUMN = "parlab_details"

---The column that shows a point's parameters as text. Their values are in the details.
details.SETTING = "parameters"

local LISTS = { "baselines", "points" }

---On one line, and in ASCII without markup, so that no editor or page takes any of it for its own.
---@param piece table
---@return string
function details.encode(piece)
  local line = json.encode(piece, native.ORDER):gsub("\n *", "")
  return (
    line:gsub("[<>|\xC2-\xF4][\x80-\xBF]*", function(character)
      local code = utf8.codepoint(character)
      if code < 0x10000 then
        return ("\\u%04x"):format(code)
      end
      return ("\\u%04x\\u%04x"):format(0xD800 + (code - 0x10000 >> 10), 0xDC00 + (code & 0x3FF))
    end)
  )
end

---The JSON in a line of Markdown or Extra-P text, if it is a comment of details.
---@param line string
---@return string?
function details.in_comment(line)
  if not line:find(details.COLUMN, 1, true) then
    return nil
  end
  line = line:gsub("\u{A0}", " ") -- as a copy from a web page has its blanks
  local rest = line:match("^%s*<!%-%- parlab_details ({.*)")
    or line:match("^%s*# parlab_details ({.*)")
  return rest and (rest:match("^.*}") or rest)
end

---Whether a field of a point has an entry for each run.
---@param value any
---@return boolean
function details.is_per_run(value)
  return type(value) == "table" and (value[1] ~= nil or next(value) == nil)
end

---@class parlab.SavedPoint
---@field fields table those of the point as a whole
---@field runs table[] for each run, its entry in `samples` and in each other list

---@param point table
---@return string
local function key_of(point)
  local params = type(point.params) == "table" and positions.setting(point) or ""
  return text.scalar(point.p) .. " " .. text.scalar(point.n) .. " " .. params
end

---@param kept parlab.SavedPoint
---@param piece table some or all of the runs of a point
local function add_piece(kept, piece)
  local earlier, count = #kept.runs, #json.list(piece.samples or {}, "samples")
  for i = 1, count do
    kept.runs[earlier + i] = {}
  end
  for field, value in pairs(piece) do
    if details.is_per_run(value) then
      for i = 1, count do
        kept.runs[earlier + i][field] = value[i]
      end
    else
      kept.fields[field] = value
    end
  end
end

---@param pieces table[]
---@param list "points"|"baselines"
---@return table<string, parlab.SavedPoint>
local function join_points(pieces, list)
  local by_key = {}
  for _, piece in ipairs(pieces) do
    for _, point in ipairs(json.list(piece[list] or {}, list)) do
      local key = key_of(json.table(point, "each of the " .. list))
      by_key[key] = by_key[key] or { fields = {}, runs = {} }
      add_piece(by_key[key], point)
    end
  end
  return by_key
end

---The saved run with the time of each sample, or an empty one.
---@param samples number[]
---@param runs table[]
---@return table[]
local function match_runs(samples, runs)
  local with_time, matched = {}, {}
  for i = #runs, 1, -1 do
    local time = runs[i].samples
    with_time[time] = with_time[time] or {}
    table.insert(with_time[time], runs[i])
  end
  for i, time in ipairs(samples) do
    matched[i] = table.remove(with_time[time] or {}) or {}
  end
  return matched
end

---@param point table as the table has it
---@param kept parlab.SavedPoint
local function restore_point(point, kept)
  -- Markdown shows one rounded time for all the runs.
  if #point.samples == 1 and text.seconds(point.samples[1]) == kept.fields.shown then
    for i, run in ipairs(kept.runs) do
      point.samples[i] = run.samples
    end
  end
  for field, value in pairs(kept.fields) do
    point[field] = point[field] or value
  end
  local runs = match_runs(point.samples, kept.runs)
  for _, field in ipairs(record.PER_SAMPLE) do
    local values = tables.pluck(runs, field)
    -- A run that was added by hand leaves the list incomplete.
    if values[1] and #values == #runs and not point[field] then
      point[field] = values
    end
  end
end

---@param found table
---@param document table the piece about the study as a whole
local function restore_study(found, document)
  native.upgrade(document)
  for _, field in ipairs(record.FIELDS) do
    if found[field] == nil then
      found[field] = document[field]
    end
  end
  found.notes = tables.join(json.list(document.notes or {}, "notes"), found.notes)
  -- Markdown has no column for a size that all its points share.
  for _, list in ipairs(LISTS) do
    for _, point in ipairs(found[list]) do
      point.n = point.n or document.shared_n
    end
  end
end

---@param encoded string
---@param place string
---@return table
function details.decode(encoded, place)
  local label = ("%s: cannot read %s"):format(place, details.COLUMN)
  return errors.must(errors.attempt(label, json.decode, encoded)).values[1]
end

---A setting without what writing it in a cell may have changed.
---@param setting any
---@return string
local function setting_key(setting)
  return (quantity.tidy(tostring(setting)):gsub("^'+", ""):gsub("|", "¦"))
end

---The parameters of each row, if the details know every setting in the column.
---@param settings any[]
---@param pieces table[]
---@return parlab.Params[]?
function details.params(settings, pieces)
  local known, params = {}, {}
  for _, piece in ipairs(pieces) do
    local baselines = json.list(piece.baselines or {}, "baselines")
    for _, point in ipairs(tables.join(json.list(piece.points or {}, "points"), baselines)) do
      local given = json.table(point, "each of the points").params
      if given then
        local checked = errors.check_data(check_setting, "", "params", given)
        known[setting_key(positions.setting { params = checked })] = checked
      end
    end
  end
  for row, setting in ipairs(settings) do
    params[row] = known[setting_key(setting)]
    if not params[row] and setting ~= "" then
      return nil
    end
  end
  return params
end

---Completes a record that was read from a table.
---@param found table with points, baselines and notes
---@param pieces table[] those that stood by its rows
function details.restore(found, pieces)
  local document = tables.find(pieces, function(piece)
    return piece.format == saved.format("study")
  end)
  if document then
    restore_study(found, document)
  end
  for _, list in ipairs(LISTS) do
    local unmatched = join_points(pieces, list)
    for _, point in ipairs(found[list]) do
      local key = key_of(point)
      if unmatched[key] then
        restore_point(point, unmatched[key])
      end
      unmatched[key] = nil
    end
    -- A point whose runs all failed has no row.
    for _, kept in pairs(unmatched) do
      if #kept.runs == 0 then
        kept.fields.samples = {}
        table.insert(found[list], kept.fields)
      end
    end
  end
end

return details
