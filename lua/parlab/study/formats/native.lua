-- parlab's own JSON: a study's whole record, behind a format name and a version.
local errors = require "parlab.base.errors"
local json = require "parlab.base.json"
local migrate = require "parlab.study.formats.migrate"
local record = require "parlab.study.record"
local text = require "parlab.base.text"

local native = {}

local FORMAT, VERSION = "parlab-study", 2

---@param value table
---@return boolean
function native.recognises(value)
  return value.format == FORMAT
end

---@param value table
---@param version integer the one that is known
function native.check_version(value, version)
  if math.type(value.version) and value.version > version then
    errors.fail(
      "it has format version %s, and this parlab reads up to version %d: upgrade parlab",
      text.quote(value.version),
      version
    )
  elseif not math.type(value.version) or value.version % 1 ~= 0 or value.version < 1 then
    local wanted = version == 1 and "1" or "from 1 to " .. version
    errors.fail("its format version must be %s, got %s", wanted, text.quote(value.version))
  end
end

---@param value table
---@return table record
function native.read(value)
  native.check_version(value, VERSION)
  migrate(value)
  return value
end

---@param study parlab.Record
---@return table
function native.document(study)
  local document = { format = FORMAT, version = VERSION }
  for _, field in ipairs(record.FIELDS) do
    document[field] = study[field]
  end
  return document
end

---The order of the keys in a file.
native.ORDER = { "format", "version", table.unpack(record.FIELDS) }
table.move(record.POINT_FIELDS, 1, #record.POINT_FIELDS, #native.ORDER + 1, native.ORDER)

---@param study parlab.Record
---@return string
function native.write(study)
  return json.encode(native.document(study), native.ORDER)
end

return native
