-- The benchmark of `parlab opencl`: each built-in kernel on resident arrays, against the device's
-- own limits and against the CPU.
local backend = require "parlab.opencl_core"
local bench = require "parlab.opencl.bench"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local measured = require "parlab.kernel"

local must, FN = errors.must, "parlab opencl"

---@class parlab.SuiteRow
---@field kernel string
---@field dtype? parlab.Dtype
---@field n integer
---@field variant string
---@field group integer
---@field tile integer
---@field time number the best, on the device's clock
---@field cpu number the best of parlab's own kernel
---@field flops number
---@field bytes number

local DTYPE_OF = { sort = "i32", life = "u8" }

---@param device parlab.Device
---@param name string
---@param rank integer
---@param bytes integer of a vector that no cache holds
---@return integer
local function size_of(device, name, rank, bytes)
  local side = math.floor((bytes / 4) ^ 0.5) // 32 * 32
  local large = device.type == "cpu" and 1024 or 4096
  local own = {
    matmul = math.min(large, side // 2),
    floyd_warshall = math.min(large // 2, side // 4),
    mandelbrot = math.min(large, side // 4),
    sort = bytes // 32,
  }
  return own[name] or rank == 2 and side or bytes // 4
end

---@param run function
---@param arguments any[] the last is the options
---@param fresh? fun() restores an input that the kernel changes
---@param field string of the profile
---@param seconds number
---@return number
local function best(run, arguments, fresh, field, seconds)
  local options = arguments[#arguments]
  return bench.best(seconds, function()
    if fresh then
      fresh()
    end
    local result = must(run(table.unpack(arguments)))
    options.out = options.out ~= nil and result or nil
    return options.profile[field]
  end)
end

---@param device parlab.Device
---@param name string
---@param budget number
---@param seconds number
---@return parlab.SuiteRow
local function time_kernel(device, name, budget, seconds)
  local description, run = measured.find(FN, name), core.kernels[name]
  local n = size_of(device, name, description.rank, bench.large_bytes(device, budget))
  local dtype = description.inputs[1] and (DTYPE_OF[name] or "f32")
  local here, there = measured.inputs(FN, description, n, dtype), {}
  for i, input in ipairs(here) do
    there[i] = dtype and must(device:upload(input)) or input
  end
  local original, profile = here[1], {}
  here[#here + 1], there[#there + 1] =
    { profile = {} }, { backend = "opencl", device = device, profile = profile }
  if description.takes_out then
    local out = must(run(table.unpack(here)))
    here[#here].out, there[#there].out = out, must(device:zeros(out.shape, out.dtype))
  end
  local time = best(run, there, description.in_place and function()
    must(there[1]:upload(original))
  end or nil, "kernel", seconds)
  local cpu = best(run, here, description.in_place and function()
    here[1] = original:copy()
  end or nil, "time", seconds)
  local row = { kernel = name, dtype = dtype, n = n, time = time, cpu = cpu }
  for _, field in ipairs { "variant", "group", "tile", "bytes" } do
    row[field] = profile[field]
  end
  row.flops = here[#here].profile.flops
  return row
end

---@param device parlab.Device
---@param budget number seconds of timing
---@return parlab.SuiteRow[]?
---@return string? message
return function(device, budget)
  return errors.attempt(nil, function()
    local rows, seconds = {}, budget / #backend.kernels / 2
    for _, kernel in ipairs(backend.kernels) do
      if device.f64 or kernel.name ~= "mandelbrot" then
        rows[#rows + 1] = time_kernel(device, kernel.name, budget, seconds)
        collectgarbage()
      end
    end
    return rows
  end)
end
