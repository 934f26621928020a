-- The list of devices, and choosing among them.
local Device = require "parlab.opencl.device"
local load_backend = require("parlab.core").trials.load_opencl

---An index in `pl.opencl.devices()`, a type, a part of a name, or a device.
---@alias parlab.DeviceChoice integer|"gpu"|"accelerator"|"cpu"|string|parlab.Device

local choice = {}

local known ---@type parlab.Device[]?

---@return parlab.Device[]?
---@return string? message
function choice.all()
  if not known then
    local backend, missing = load_backend()
    if not backend then
      return nil, missing
    end
    local found, message = backend.devices()
    if not found then
      return nil, message
    end
    for index, fields in ipairs(found) do
      Device.new(fields, index)
    end
    known = found
  end
  return known
end

---@param fn string
---@param wish any
---@return parlab.Device?
---@return string? message
function choice.find(fn, wish)
  if Device.is(wish) then
    return require("parlab.base.fields").sealed(fn, "device", wish)
  end
  local devices, message = choice.all()
  if not devices then
    return nil, message
  end
  local index, mismatch = require("parlab.opencl_core").choose(fn, wish)
  if not index then
    return nil, mismatch
  end
  return devices[index]
end

return choice
