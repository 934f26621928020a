-- A machine's profile as JSON. One that is written by hand may leave out the format and version.
local core = require "parlab.core"
local decode = require "parlab.base.encoding"
local errors = require "parlab.base.errors"
local files = require "parlab.base.files"
local json = require "parlab.base.json"
local native = require "parlab.study.formats.native"
local profile = require "parlab.machine.profile"
local text = require "parlab.base.text"

local FN, FORMAT, VERSION = "pl.load_machine", "parlab-machine", 1

local machine = {}

---@param data parlab.MachineData
---@return string
function machine.write(data)
  local document = { format = FORMAT, version = VERSION }
  for key, value in pairs(data) do
    document[key] = value
  end
  return json.encode(document, { "format", "version", table.unpack(profile.ORDER) })
end

---@param bytes string
---@return parlab.MachineData
local function parse(bytes)
  local values, _, non_finite =
    json.decode(json.find(decode(bytes)) or errors.fail("it is not JSON"))
  if non_finite then
    errors.fail("%s", non_finite)
  end
  local data = #values == 1 and values[1] or errors.fail("it holds several JSON values")
  if native.recognises(data) then
    data = native.read(data).machine or errors.fail("it is a study that records no machine")
  elseif data.format ~= nil or data.version ~= nil then
    if data.format ~= FORMAT then
      errors.fail('its format must be "%s", got %s', FORMAT, text.quote(data.format))
    end
    native.check_version(data, VERSION)
    data.format, data.version = nil, nil
  end
  return errors.check_data(profile.check, FN, "", json.table(data, "the machine"))
end

---Also takes the machine out of a saved study.
---@param path string
---@return parlab.MachineData?
---@return string? message
function machine.read(path)
  local bytes, problem = files.read(core.check.string(FN, "path", path))
  if not bytes then
    return nil, problem
  end
  return errors.attempt(path, core.text.in_c_locale, parse, bytes)
end

return machine
