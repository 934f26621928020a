-- The list of devices, and choosing among them.
local Device = require "parlab.opencl.device"
local check = require("parlab.core").check
local load_backend = require "parlab.opencl.backend"
local text = require "parlab.base.text"

---An index in `pl.opencl.devices()`, a type, a part of a name, or a device.
---@alias parlab.DeviceChoice integer|"gpu"|"accelerator"|"cpu"|string|parlab.Device

local choice = {}

local RANK_OF_TYPE = { gpu = 3, accelerator = 2, cpu = 1 }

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

---A GPU with memory of its own comes before an integrated one, whose units are smaller.
---@param devices parlab.Device[]
---@return parlab.Device?
function choice.best(devices)
  local best, best_score = nil, {}
  for _, device in ipairs(devices) do
    local score = {
      device.usable and 1 or 0,
      RANK_OF_TYPE[device.type],
      device.shares_memory and 0 or 1,
      device.units * device.clock,
    }
    local i = 1
    while i < #score and score[i] == best_score[i] do
      i = i + 1
    end
    if not best or score[i] > best_score[i] then
      best, best_score = device, score
    end
  end
  return best
end

---@param device parlab.Device
---@param wish integer|string|nil
---@return boolean
local function suits(device, wish)
  if type(wish) ~= "string" then
    return wish == nil or device.index == wish
  elseif RANK_OF_TYPE[wish:lower()] then
    return device.type == wish:lower()
  end
  local names = ("%s\n%s\n%s"):format(device.name, device.vendor, device.platform)
  return names:lower():find(wish:lower(), 1, true) ~= nil
end

---@param fn string
---@param wish any
---@return parlab.Device?
---@return string? message
function choice.find(fn, wish)
  if Device.is(wish) then
    return require("parlab.base.fields").sealed(fn, "device", wish)
  elseif type(wish) == "number" then
    wish = check.number(fn, "device", wish, "count")
  elseif wish ~= nil and type(wish) ~= "string" then
    check.expected(fn, "device", wish, 'an index, "gpu", "cpu", a part of a name, or a device')
  end
  local devices, message = choice.all()
  if not devices then
    return nil, message
  end
  local suitable, names = {}, {}
  for _, device in ipairs(devices) do
    suitable[#suitable + 1] = suits(device, wish) and device or nil
  end
  if suitable[1] then
    return choice.best(suitable)
  end
  for i, device in ipairs(devices) do
    names[i] = ("%d (%s, %s)"):format(i, device.type, device.name)
  end
  return nil,
    ("no OpenCL device matches %s, only %s%s"):format(
      type(wish) == "string" and '"' .. text.printable(wish) .. '"' or wish,
      text.list(names),
      wish == "gpu" and ": install your GPU's OpenCL driver" or ""
    )
end

return choice
