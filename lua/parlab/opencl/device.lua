-- The devices and their methods. The back end is loaded when they are first listed.
local core = require "parlab.core"
local object = require "parlab.base.object"
local words = require "parlab.opencl.words"

---An index in `pl.opencl.devices()`, a type, a part of a name, or a device.
---@alias parlab.DeviceChoice integer|"gpu"|"accelerator"|"cpu"|string|parlab.Device

---An OpenCL device, with its limits.
---@class parlab.Device
---@field index integer in `pl.opencl.devices()`; for a part, that of the whole
---@field name string
---@field type "gpu"|"accelerator"|"cpu"
---@field vendor string
---@field version string
---@field driver string
---@field platform string
---@field platform_version string
---@field platform_index integer
---@field units integer compute units
---@field clock number in Hz
---@field lanes integer floats in a native vector
---@field max_group integer work-items
---@field memory integer bytes
---@field max_allocation integer bytes in one array
---@field local_memory integer bytes for a group
---@field cache integer bytes
---@field f64 boolean
---@field shares_memory boolean with the host
---@field partitionable boolean
---@field usable boolean it is available, has a compiler, and has OpenCL 1.2 or later
---@field handle userdata
local Device = {}

local kind = object.kind("device", { methods = Device, show = words.device, facts = true })

local Devices = object.kind("devices", {
  facts = true,
  show = function(list)
    local as_made = {}
    for i, one in ipairs(list) do
      as_made[i] = kind.self("tostring", one)
    end
    return words.devices(as_made)
  end,
})

local device = { check = kind.check }

local backend ---@type parlab.opencl_core

---@return parlab.Devices devices empty if there is none
---@return string? message
function device.list()
  local loaded, message = core.trials.load_opencl()
  local found
  if loaded then
    backend = loaded
    found, message = backend.devices()
  end
  local list = {}
  for i, one in ipairs(found or {}) do
    list[i] = kind.is(one) and one or kind.new(one)
  end
  if message then
    return Devices.new(list), message
  end
  return Devices.new(list)
end

---@param fn string
---@param wish any
---@return parlab.Device?
---@return string? message
function device.find(fn, wish)
  local _, message = device.list()
  if message then
    return nil, message
  end
  return backend.choose(fn, wish)
end

---For methods whose results refer to the device: they need the caller's own table.
---@param fn string
---@param self any
---@return parlab.Device
local function check_self(fn, self)
  kind.self(fn, self)
  return self
end

---A copy of an array on the device. Kernels that get it leave their result there too.
---```lua
---local a <close> = assert(pl.opencl.device()):upload(pl.array { 1, 2, 3 })
---print(pl.kernels.scan(a):download())
---```
---@param array parlab.Array
---@return parlab.DeviceArray? copy
---@return string? message
function Device:upload(array)
  return backend.copy(check_self("device:upload", self), array)
end

---A device array that is the host array's own memory, where the device can reach it; else a copy.
---Its field `shared` says which. With `upload` after changing the host's and `download` before
---reading it, the same code serves both cases.
---```lua
---local a = pl.array { 3, 1, 2 }
---local there <close> = assert(pl.opencl.device()):share(a)
---print(pl.kernels.sort(there):download(a))
---```
---@param array parlab.Array
---@return parlab.DeviceArray? shared
---@return string? message
function Device:share(array)
  return backend.share(check_self("device:share", self), array)
end

---A device array of zeros.
---```lua
---print(assert(pl.opencl.device()):zeros({ 2, 3 }, "f32"))
---```
---@param shape integer|integer[]
---@param dtype? parlab.Dtype
---@return parlab.DeviceArray? zeros
---@return string? message
function Device:zeros(shape, dtype)
  return backend.zeros(shape, dtype, check_self("device:zeros", self))
end

---A host array of zeros in pinned memory. The device transfers it without a copy on the way, and
---`start_upload` and `start_download` can overlap kernels. On a device that shares the host's
---memory it is an ordinary array.
---```lua
---local device = assert(pl.opencl.device())
---local a = assert(device:pinned(4, "f32")):fill(2)
---local there <close> = assert(device:zeros(4, "f32"))
---assert(there:start_upload(a):wait())
---```
---@param shape integer|integer[]
---@param dtype? parlab.Dtype
---@return parlab.Array? zeros
---@return string? message
function Device:pinned(shape, dtype)
  return backend.pinned(shape, dtype, check_self("device:pinned", self))
end

---Builds a kernel from OpenCL C. If that fails, the message has the compiler's log.
---```lua
---local square = assert(pl.opencl.device():kernel [[
---  kernel void square(global int *a) { a[get_global_id(0)] *= a[get_global_id(0)]; }]])
---local a = pl.array({ 1, 2, 3 }, "i32")
---assert(square:run { a, range = #a })
---print(a)
---```
---@param source string
---@param options? parlab.BuildOptions
---@return parlab.DeviceKernel? kernel
---@return string? message
function Device:kernel(source, options)
  local name = kind.self("device:kernel", self).name
  return require("parlab.opencl.kernel")(self, name, source, options)
end

local parts_of = {} ---@type table<integer, parlab.Device[]>

---A device with only so many of this one's compute units, and arrays and queues of its own.
---```lua
---local device = assert(pl.opencl.device())
---print(device:partition(device.partitionable and 1 or device.units).units)
---```
---@param units integer
---@return parlab.Device? part
---@return string? message
function Device:partition(units)
  local facts = kind.self("device:partition", self)
  local parts = parts_of[facts.index] or {}
  parts_of[facts.index] = parts
  parts[facts.units] = parts[facts.units] or self
  -- A second handle would be garbage, and its finalizer waits for the device.
  if parts[units] and units <= facts.units then
    return parts[units]
  end
  local part, message = backend.partition(facts, units)
  if not part then
    return nil, message
  end
  part.index = facts.index
  parts[units] = kind.new(part)
  return parts[units]
end

---Waits until all the device's queues are empty.
---```lua
---assert(pl.opencl.device():finish())
---```
---@return true? finished
---@return string? message
function Device:finish()
  return backend.finish(kind.self("device:finish", self))
end

---The bytes that this process holds on the device, those that it has pinned for it, and the
---programs that it has built for it.
---```lua
---print(pl.opencl.device():usage().bytes)
---```
---@return { bytes: integer, pinned: integer, builds: integer }
function Device:usage()
  return backend.usage(kind.self("device:usage", self))
end

---Measures the device's roofline, its link to the host and the cost of a launch, in a few seconds.
---```lua
---print(pl.opencl.device():probe { budget = 0.1 })
---```
---@param options? parlab.DeviceProbeOptions
---@return parlab.DeviceRates? rates
---@return string? message
function Device:probe(options)
  return require("parlab.opencl.probe")(kind.self("device:probe", self), options)
end

---Measures how reads slow down as neighbouring work-items read further apart, beside what
---`pl.laws.coalescing` predicts.
---```lua
---print(pl.opencl.device():probe_stride { strides = { 1, 8 }, budget = 0.1 })
---```
---@param options? parlab.StrideOptions
---@return parlab.ModelCheck? rows
---@return string? message
function Device:probe_stride(options)
  return require("parlab.opencl.effects").stride(kind.self("device:probe_stride", self), options)
end

---Measures what idle work-items cost when only one in `period` has work, beside what
---`pl.laws.loop_divergence` predicts.
---```lua
---print(pl.opencl.device():probe_divergence { periods = { 1, 8 }, budget = 0.1 })
---```
---@param options? parlab.DivergenceOptions
---@return parlab.ModelCheck? rows
---@return string? message
function Device:probe_divergence(options)
  local facts = kind.self("device:probe_divergence", self)
  return require("parlab.opencl.effects").divergence(facts, options)
end

---Runs the built-in kernels at awkward sizes, and compares their results with the CPU's.
---```lua
---print(pl.opencl.device():check { kernels = { "sum" }, dtypes = { "f32" } })
---```
---@param options? parlab.DeviceCheckOptions
---@return parlab.DeviceCheck
function Device:check(options)
  return require("parlab.opencl.check")(kind.self("device:check", self), options)
end

return device
