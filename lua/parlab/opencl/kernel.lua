-- A user's kernel.
local backend = require "parlab.opencl_core"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local layout = require "parlab.opencl.layout"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local words = require "parlab.opencl.words"

local schema = options.schema("parlab.BuildOptions", {
  { "name", "string", "the function; needed if the source has several" },
  { "flags", "string", 'for the compiler, such as "-DTILE=16 -cl-mad-enable"' },
})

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
---@field device_name string
---@field source string
---@field flags string
---@field parameters parlab.KernelParameter[]
---@field group? integer[] the three sizes that it requires with `reqd_work_group_size`
---@field max_group integer
---@field group_multiple integer the warp's size, on a GPU
---@field local_memory integer bytes that it declares
---@field handle userdata
local Kernel = {}

local kind = object.kind("kernel", { methods = Kernel, show = words.kernel, facts = true })

---A kernel keeps its arguments until it runs, so each task of a graph gets one of its own.
---@param fn string
---@param self parlab.DeviceKernel
---@param call parlab.Launch
---@return userdata action
function kind.metatable.prepare_task(fn, self, call)
  local facts = kind.self(fn, self)
  local own, message = facts.device:kernel(facts.source, { name = facts.name, flags = facts.flags })
  if not own then
    core.check.fail(fn, tostring(message))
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
  return backend.launch("kernel:launch", kind.self("kernel:launch", self), call)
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
  return require("parlab.opencl.split")("kernel:run", kind.self("kernel:run", self), call)
end

---@param device parlab.Device
---@param device_name string as it was made
---@param source string
---@param given? parlab.BuildOptions
---@return parlab.DeviceKernel?
---@return string? message
return function(device, device_name, source, given)
  local checked = schema:check("device:kernel", given)
  local flags = checked.flags or ""
  return errors.attempt(nil, function()
    local built = errors.must(backend.build(device, source, flags, checked.name))
    built.device, built.source, built.flags = device, source, flags
    built.device_name = device_name
    layout.learn(built)
    return kind.new(built)
  end)
end
