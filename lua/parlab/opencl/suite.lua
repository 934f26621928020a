-- The benchmark of `parlab opencl`: each built-in kernel on resident arrays, against the device's
-- own limits and against the CPU.
local bench = require "parlab.opencl.bench"
local errors = require "parlab.base.errors"
local kernel = require "parlab.kernel"
local new_timer = require "parlab.kernel.timer"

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

---@param device parlab.Device
---@param description parlab.KernelDescription
---@param budget number
---@param seconds number
---@return parlab.SuiteRow
local function time_kernel(device, description, budget, seconds)
  local name = description.name
  local n = size_of(device, name, description.rank, bench.large_bytes(device, budget))
  local dtype = description.inputs[1] and (DTYPE_OF[name] or "f32")
  local row, timer = { kernel = name, dtype = dtype, n = n }, new_timer(FN, description, dtype)
  row.cpu = bench.best(seconds, function()
    local run = must(timer:run(n, {}))
    row.flops = run.work.flops
    return run.time
  end)

  local arrays = timer:arrays(n)
  local unchanged = description.in_place and kernel.inputs(FN, description, n, dtype)[1]
  for i = 1, #description.inputs do
    arrays.inputs[i] = must(device:upload(arrays.inputs[i]))
  end
  if arrays.out then
    arrays.out = must(device:zeros(arrays.out.shape, arrays.out.dtype))
  end
  row.time = bench.best(seconds, function()
    if unchanged then
      must(arrays.inputs[1]:upload(unchanged))
    end
    local run = must(timer:run(n, {}, { backend = "opencl", device = device }))
    row.variant, row.group, row.tile, row.bytes = run.variant, run.group, run.tile, run.work.bytes
    return run.kernel
  end)
  return row
end

---@param device parlab.Device
---@param budget number seconds of timing
---@return parlab.SuiteRow[]?
---@return string? message
return function(device, budget)
  return errors.attempt(nil, function()
    local rows, descriptions = {}, kernel.list "opencl"
    for _, description in ipairs(descriptions) do
      if device.f64 or description.name ~= "mandelbrot" then
        table.insert(rows, time_kernel(device, description, budget, budget / #descriptions / 2))
        collectgarbage()
      end
    end
    return rows
  end)
end
