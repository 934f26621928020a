-- The JSON files that parlab saves. Each states its format and its version, and a later release
-- opens every earlier version.
local errors = require "parlab.base.errors"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local saved = {}

---@alias parlab.SavedKind "study"|"machine"|"sweep"|"trace"|"build"

local VERSIONS = { study = 2, machine = 1, sweep = 2, trace = 1, build = 1 }

---@param kind parlab.SavedKind
---@return string what the field `format` holds
function saved.format(kind)
  return "parlab-" .. kind
end

---A copy of the fields, with the format and the version.
---@param kind parlab.SavedKind
---@param fields table
---@return table
function saved.document(kind, fields)
  return tables.update({ format = saved.format(kind), version = VERSIONS[kind] }, fields)
end

---@param kind parlab.SavedKind
---@param document table
---@return table document
function saved.check(kind, document)
  local format, latest, version = saved.format(kind), VERSIONS[kind], document.version
  if document.format ~= format then
    errors.fail('its format must be "%s", got %s', format, text.quote(document.format))
  elseif math.type(version) and version > latest then
    local template = "it has format version %s, and this parlab reads up to version %d"
    errors.fail(template .. ": upgrade parlab", text.quote(version), latest)
  elseif not math.type(version) or version % 1 ~= 0 or version < 1 then
    local wanted = latest == 1 and "1" or "from 1 to " .. latest
    errors.fail("its format version must be %s, got %s", wanted, text.quote(version))
  end
  return document
end

---The one value that such a file holds. A number that is not finite must not pass for null.
---@param input parlab.Input
---@return table
function saved.only_value(input)
  local decoded = input:json()
  if decoded.non_finite then
    errors.fail("%s", decoded.non_finite)
  elseif decoded.values[2] then
    errors.fail("line %d: it holds several JSON values", decoded.lines[2])
  end
  return decoded.values[1]
end

return saved
