-- A user's kernel.
local backend = require "parlab.opencl_core"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local layout = require "parlab.opencl.layout"

local check = core.check

---@class parlab.BuildOptions
---@field name? string the function; needed if the source has several
---@field flags? string for the compiler, such as "-DTILE=16 -cl-mad-enable"

---The list part has the arguments: a device array for a global pointer, a number for a scalar, and
---a number of elements for a local pointer.
---@class parlab.Launch
---@field range integer|integer[] the work-items in each of up to three dimensions
---@field group? integer|integer[] it must divide the range; default: the kernel's or the driver's
---@field offset? integer|integer[] the first global id
---@field queue? integer from 1 (default) to 8; commands on one queue run in order
---@field after? parlab.Event|parlab.Event[]
---@field [integer] any

---@class parlab.KernelParameter
---@field name string
---@field type string
---@field space "value"|"global"|"local"|"unsupported"
---@field written boolean it is a global pointer without const
---@field bytes? integer of a value, or of what a pointer points to if that has a size

---A function in OpenCL C, built for one device.
---@class parlab.DeviceKernel
---@field name string
---@field device parlab.Device
---@field source string
---@field flags string
---@field parameters parlab.KernelParameter[]
---@field group? integer[] the three sizes that it requires with `reqd_work_group_size`
---@field max_group integer
---@field group_multiple integer the warp's size, on a GPU
---@field local_memory integer bytes that it declares
---@field handle userdata
local Kernel = {}

local metatable = { __name = "parlab.kernel", __index = Kernel }

---@param self parlab.DeviceKernel
---@return string
function metatable.__tostring(self)
  return require("parlab.opencl.words").kernel(self)
end

local kernel = {}

---@param value any
---@return boolean
function kernel.is(value)
  return getmetatable(value) == metatable
end

---@param built parlab.DeviceKernel
---@return parlab.DeviceKernel
local function complete(built)
  layout.learn(built)
  return fields.seal(built)
end

---@param device parlab.Device
---@param source string
---@param options? parlab.BuildOptions
---@return parlab.DeviceKernel?
---@return string? message
function kernel.build(device, source, options)
  local fn = "device:kernel"
  options = check.options(fn, options, { "name", "flags" })
  local flags = options.flags == nil and "" or check.string(fn, "flags", options.flags)
  local built, message = backend.build(device, source, flags, options.name)
  if not built then
    return nil, message
  end
  built.device, built.source, built.flags = device, source, flags
  return errors.attempt(nil, complete, setmetatable(built, metatable))
end

---The same kernel again, with arguments of its own.
---@param original parlab.DeviceKernel
---@param device parlab.Device
---@param prelude? string code to put before its source
---@return parlab.DeviceKernel?
---@return string? message
function kernel.rebuild(original, device, prelude)
  local source = (prelude or "") .. original.source
  return kernel.build(device, source, { name = original.name, flags = original.flags })
end

---A kernel keeps its arguments until it runs, so each task of a graph gets one of its own.
---@param fn string
---@param self parlab.DeviceKernel
---@param call parlab.Launch
---@return userdata action
function metatable.prepare_task(fn, self, call)
  local own, message = kernel.rebuild(self, self.device)
  if not own then
    check.fail(fn, tostring(message))
  end
  return core.execution.launch(fn, backend.task_driver, own, call)
end

---Starts the kernel on device arrays, and returns at once. Its arguments are checked first.
---```lua
---local device = assert(pl.opencl.device())
---local fill = assert(device:kernel [[
---  kernel void fill(global float *a, float x) { a[get_global_id(0)] = x; }]])
---local a <close> = device:zeros(64, "f32")
---local event = assert(fill:launch { a, 2.5, range = 64, group = 16 })
---print(event:wait().time, a:download()[64])
---```
---@param call parlab.Launch
---@return parlab.Event? event
---@return string? message
function Kernel:launch(call)
  return backend.launch("kernel:launch", self, call)
end

---Runs the kernel on host arrays and waits: it uploads them, and downloads those that are not
---const. With `devices`, each takes a part of the range's last dimension.
---```lua
---local iota = assert(pl.opencl.device():kernel [[
---  kernel void iota(global int *a) { a[get_global_id(0)] = get_global_id(0); }]])
---local a = pl.zeros(8, "i32")
---local parts = assert(iota:run { a, range = #a, devices = pl.opencl.devices() })
---print(a)
---print(parts)
---```
---@param call parlab.KernelCall
---@return parlab.KernelParts? parts
---@return string? message
function Kernel:run(call)
  local fn = "kernel:run"
  if not kernel.is(self) then
    check.fail(fn, "call it on a kernel, with a colon")
  end
  return require("parlab.opencl.split")(fn, fields.sealed(fn, "kernel", self), call)
end

return kernel
