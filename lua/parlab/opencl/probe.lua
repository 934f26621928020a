-- device:probe: the device's roofline, its link, and the cost of a launch.
local bench = require "parlab.opencl.bench"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local words = require "parlab.opencl.words"

local clock, must = core.machine.clock, errors.must

local schema = options.schema("parlab.DeviceProbeOptions", { bench.budget(2) })

---The best that a device reached, in flop/s, bytes/s and seconds.
---@class parlab.DeviceRates
---@field peak? number in f64, if it has that
---@field peak_f32 number
---@field bandwidth number reading its memory
---@field copy_bandwidth number bytes read and written
---@field upload_bandwidth number from pinned memory
---@field download_bandwidth number
---@field latency number to download one element
---@field launch number to launch an empty kernel and wait for it

local CHAINS = 12 -- as in probe.cl
local FIGURES = 8

local Rates = object.kind("device_rates", { show = words.rates, facts = true })

---A GPU's lanes are its work-items, but it still loads best 16 bytes at a time.
---@param device parlab.Device
---@param dtype "f32"|"f64"
---@param gpu_lanes integer
---@return integer
local function lanes_of(device, dtype, gpu_lanes)
  local floats = device.lanes >= 16 and 16 or device.lanes >= 8 and 8 or 4
  return device.type == "cpu" and floats * 4 // bench.SIZE_OF[dtype] or gpu_lanes
end

---@param device parlab.Device
---@param dtype "f32"|"f64"
---@param seconds number
---@return number
local function peak(device, dtype, seconds)
  local lanes, is_cpu = lanes_of(device, dtype, 1), device.type == "cpu"
  local kernel = bench.kernel(device, "multiply_add", dtype, lanes)
  local group = is_cpu and 1 or bench.group(kernel)
  local items = device.units * group * (is_cpu and 512 or 32)
  local out <close> = must(device:zeros(items * lanes, dtype))
  local call = { out, 0.5, 0, range = items, group = group }
  bench.calibrate(kernel, call)
  return 2.0 * CHAINS * lanes * items * call[3] / bench.best_launch(kernel, call, seconds)
end

---@param device parlab.Device
---@param a parlab.DeviceArray
---@param seconds number
---@return number reading
---@return number copying
local function bandwidths(device, a, seconds)
  local lanes, is_cpu = lanes_of(device, "f32", 4), device.type == "cpu"
  local read, copy =
    bench.kernel(device, "read_all", "f32", lanes), bench.kernel(device, "copy", "f32", lanes)
  local group = is_cpu and 1 or math.min(bench.group(read), bench.group(copy))
  local each, vectors = is_cpu and 1024 or 8, #a // lanes
  local out <close> = must(device:zeros(#a, "f32"))
  local reading = { a, out, each, range = vectors // each // 4, group = group }
  each = is_cpu and each or 1
  local copying = { a, out, each, range = vectors // each, group = group }
  return 4 * #a / bench.best_launch(read, reading, seconds),
    8 * #a / bench.best_launch(copy, copying, seconds)
end

---@param seconds number
---@param start fun(): parlab.Event?, string?
---@return number
local function best_with_the_wait(seconds, start)
  return bench.best(seconds, function()
    local began = clock()
    bench.time(start())
    return clock() - began
  end)
end

---@param device parlab.Device
---@param budget number
---@return parlab.DeviceRates
local function measure(device, budget)
  local seconds = budget / FIGURES
  local length = bench.large_bytes(device, budget) // 4
  local host = must(device:pinned(length, "f32")):assign(core.arrays.random(length, "f32", 1))
  local a <close> = must(device:upload(host))
  local nothing = bench.kernel(device, "nothing", "f32", lanes_of(device, "f32", 4))
  local rates = { peak_f32 = peak(device, "f32", seconds) }
  rates.peak = device.f64 and peak(device, "f64", seconds) or nil
  rates.bandwidth, rates.copy_bandwidth = bandwidths(device, a, seconds)
  rates.upload_bandwidth = 4 * #a / bench.best(seconds, function()
    return bench.time(a:start_upload(host))
  end)
  rates.download_bandwidth = 4 * #a / bench.best(seconds, function()
    return bench.time(a:start_download(host))
  end)
  rates.latency = best_with_the_wait(seconds, function()
    return a:start_download(host, { last = 1 })
  end)
  rates.launch = best_with_the_wait(seconds, function()
    return nothing:launch { a, range = 1, group = 1 }
  end)
  return Rates.new(rates)
end

---@param device parlab.Device
---@param given? parlab.DeviceProbeOptions
---@return parlab.DeviceRates?
---@return string? message
return function(device, given)
  return errors.attempt(nil, measure, device, schema:check("device:probe", given).budget)
end
