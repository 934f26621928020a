-- study:select: the part of a study that has some values of its parameters.
local check = require("parlab.core").check
local fields = require "parlab.base.fields"
local record = require "parlab.study.record"
local settings = require "parlab.study.settings"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

---@param fn string
---@param points parlab.Point[]
---@param name string
---@param given any a value, or a list of them
---@return table<string, true> wanted by their text
local function check_values(fn, points, name, given)
  local known, wanted = tables.map(settings.values(points, name), text.scalar), {}
  for _, value in ipairs(type(given) == "table" and given[1] ~= nil and given or { given }) do
    if not tables.set(known)[text.scalar(value)] then
      check.expected(fn, text.printable(name), value, "one of " .. text.choices(known))
    end
    wanted[text.scalar(value)] = true
  end
  return wanted
end

---@param fn string the function to blame
---@param study parlab.Record
---@param given any
---@return parlab.Record
return function(fn, study, given)
  local names, wanted = settings.names(study.points[1]), {}
  for name, values in pairs(fields.table(fn, "setting", given)) do
    if not names[1] then
      check.fail(fn, "the study has no parameters")
    end
    wanted[check.choice(fn, "each parameter", name, names)] =
      check_values(fn, study.points, name, values)
  end

  local function is_wanted(item)
    for name, value in pairs(item.params or {}) do
      if wanted[name] and not wanted[name][text.scalar(value)] then
        return false
      end
    end
    return true
  end

  local part = tables.update({}, study)
  part.points = tables.filter(study.points, is_wanted)
  if not tables.find(part.points, record.has_samples) then
    check.fail(fn, "the study has no timing with these values")
  end
  part.baselines = tables.filter(study.baselines, is_wanted)
  part.tracing = study.tracing and is_wanted(study.tracing) and study.tracing or nil
  if study.device then
    local rows = tables.filter(study.device.rows, function(row)
      return is_wanted(row) and is_wanted { params = { group = row.group } }
    end)
    part.device = rows[1] and { name = study.device.name, rows = rows }
  end
  return part
end
