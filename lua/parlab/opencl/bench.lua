-- What the device's micro-benchmarks share.
local backend = require "parlab.opencl_core"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local must = errors.must

local clock = core.machine.clock

local bench = {}

bench.SIZE_OF = { f32 = 4, f64 = 8 }

---@param default number
---@return parlab.Option
function bench.budget(default)
  return { "budget", "seconds", "seconds of timing, without building", default = default }
end

---One of the kernels in probe.cl.
---@param device parlab.Device
---@param name string
---@param dtype "f32"|"f64"
---@param lanes integer
---@return parlab.DeviceKernel
function bench.kernel(device, name, dtype, lanes)
  local scalar = dtype == "f64" and "double" or "float"
  local flags = ("-w -DT=%s -DV=%s%s -DIS_F64=%d -DIS_CPU=%d"):format(
    scalar,
    scalar,
    lanes > 1 and lanes or "",
    dtype == "f64" and 1 or 0,
    device.type == "cpu" and 1 or 0
  )
  return must(device:kernel(backend.probe_source, { name = name, flags = flags }))
end

---The largest power of two up to 256 that the kernel allows.
---@param kernel parlab.DeviceKernel
---@return integer
function bench.group(kernel)
  local group = 256
  while group > kernel.max_group do
    group = group // 2
  end
  return group
end

---A power of two that no cache holds, as far as the device and the time allow.
---@param device parlab.Device
---@param seconds number
---@return integer
function bench.large_bytes(device, seconds)
  local wanted = math.max(256 << 20, 4 * device.cache)
  local most = math.min(device.max_allocation, device.memory / 8, seconds * (1 << 30))
  local bytes = 1 << 20
  while bytes < wanted and 2 * bytes <= most do
    bytes = 2 * bytes
  end
  return bytes
end

---The least of what `run` returns, in at least two calls.
---@param seconds number
---@param run fun(): number
---@return number
function bench.best(seconds, run)
  local best = run() -- it may compile
  local deadline = clock() + seconds
  repeat
    best = math.min(best, run())
  until clock() > deadline
  return math.max(best, 1e-9)
end

---@param event parlab.Event?
---@param message? string
---@return number seconds on the device
function bench.time(event, message)
  return must(must(event, message):wait()).time
end

---@param kernel parlab.DeviceKernel
---@param call parlab.Launch
---@param seconds number
---@return number
function bench.best_launch(kernel, call, seconds)
  return bench.best(seconds, function()
    return bench.time(kernel:launch(call))
  end)
end

---Doubles the rounds of a kernel until it takes a few milliseconds.
---@param kernel parlab.DeviceKernel
---@param call parlab.Launch whose third argument is the rounds
function bench.calibrate(kernel, call)
  call[3] = 4
  while call[3] < 1 << 24 and bench.best_launch(kernel, call, 0) < 0.004 do
    call[3] = 2 * call[3]
  end
end

return bench
