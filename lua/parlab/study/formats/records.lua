-- JSON that is simply a table: a list of flat objects, one on each line, or an object of lists.
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local sheet = require "parlab.study.formats.sheet"
local text = require "parlab.base.text"
local timings = require "parlab.study.formats.timings"

local records = {}

---@type parlab.Recogniser
function records.recognises(input)
  return input:is_json()
end

---Each field is a column: a list, or an object from row labels to cells as pandas writes it.
---@param object table
---@return table[]? rows
local function from_columns(object)
  local rows, row_at = {}, {}
  for _, name in ipairs(json.keys(object)) do
    if type(object[name]) ~= "table" then
      return nil
    end
    local labels = json.keys(object[name])
    for i = 1, labels[1] and #labels or #json.list(object[name], text.quote(name)) do
      local label = labels[i] or i
      if not row_at[label] then
        row_at[label] = {}
        rows[#rows + 1] = row_at[label]
      end
      row_at[label][name] = object[name][label]
    end
  end
  return rows
end

---@type parlab.StudyReader
function records.read(input, options)
  local values, lines = input:json().values, input:json().lines
  local rows, by_line = values, #values > 1
  if not by_line then
    rows = values[1][1] and json.list(values[1], "the list") or from_columns(values[1]) or {}
  end
  for _, row in ipairs(rows) do
    json.table(row, "each row")
  end
  local found = sheet.from_objects(rows, by_line and lines or {})
  if #found.names < 2 then
    errors.fail(
      "it is JSON, but not of parlab, hyperfine, Google Benchmark or Extra-P, nor a list of rows"
    )
  end
  return timings.record(found, options, input.path)
end

return records
