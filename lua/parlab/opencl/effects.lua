-- Micro-benchmarks that hold the models of coalescing and of divergence against a device.
local bench = require "parlab.opencl.bench"
local core = require "parlab.core"
local counts = require "parlab.base.counts"
local errors = require "parlab.base.errors"
local fields = require "parlab.base.fields"
local object = require "parlab.base.object"
local options = require "parlab.base.options"
local words = require "parlab.opencl.words"

local laws, must = core.laws, errors.must

---A micro-benchmark beside its model. Each row has the `stride` or the `period`, the `time`, the
---`efficiency` against the case 1, and what the model `predicted` for that.
---@class parlab.ModelCheck
---@field parameter "stride"|"period"
---@field model string the model's assumptions
---@field [integer] table<string, number>

local effects = {}

local MOST = 1024

local ModelCheck = object.kind("model_check", { show = words.model_check, facts = true })

local STEPS = { annotation = "integer[]|string" }

local stride_schema = options.schema("parlab.StrideOptions", {
  { "strides", STEPS, "in f32 elements, up to 1024", default = "1-32x2" },
  bench.budget(1),
})

local divergence_schema = options.schema("parlab.DivergenceOptions", {
  { "periods", STEPS, "up to 1024", default = "1-64x2" },
  bench.budget(1),
})

---@param rows table with the parameter and the model
---@param steps integer[]
---@param run fun(step: integer): number, number the seconds, and the useful work in them
---@param predict fun(step: integer): number
---@return parlab.ModelCheck
local function compare(rows, steps, run, predict)
  local base_time, base_work = run(1)
  for i, step in ipairs(steps) do
    local time, work = base_time, base_work
    if step > 1 then
      time, work = run(step)
    end
    rows[i] = {
      [rows.parameter] = step,
      time = time,
      efficiency = work / time / (base_work / base_time),
      predicted = predict(step) / predict(1),
    }
  end
  return ModelCheck.new(rows)
end

---@param device parlab.Device
---@param given? parlab.StrideOptions
---@return parlab.ModelCheck?
---@return string? message
function effects.stride(device, given)
  local fn = "device:probe_stride"
  local checked = stride_schema:check(fn, given)
  local strides = counts.list(fn, "strides", checked.strides, fields.count_up_to(MOST))
  return errors.attempt(nil, function()
    local kernel = bench.kernel(device, "gather", "f32", 1)
    local group, warp = bench.group(kernel), kernel.group_multiple
    local length = math.max(bench.large_bytes(device, checked.budget) // 4, 8 * MOST * group)
    local a <close> = must(device:zeros(length, "f32"))
    local out <close> = must(device:zeros(length // 8, "f32"))
    local segment = device.type == "cpu" and 64 or 32
    warp = math.max(warp, segment // 4) -- a cache serves the rest of a segment to the next warp
    local model = ("The model has warps of %d and segments of %d bytes."):format(warp, segment)
    return compare({ parameter = "stride", model = model }, strides, function(stride)
      local items = length // 8 // stride // group * group
      local call = { a, out, stride, range = items, group = group }
      return bench.best_launch(kernel, call, checked.budget / #strides), items
    end, function(stride)
      return (laws.coalescing { stride = stride, warp = warp, segment = segment })
    end)
  end)
end

---@param device parlab.Device
---@param given? parlab.DivergenceOptions
---@return parlab.ModelCheck?
---@return string? message
function effects.divergence(device, given)
  local fn = "device:probe_divergence"
  local checked = divergence_schema:check(fn, given)
  local periods = counts.list(fn, "periods", checked.periods, fields.count_up_to(MOST))
  local seconds = checked.budget / #periods
  return errors.attempt(nil, function()
    local kernel = bench.kernel(device, "diverge", "f32", 1)
    local group, warp = bench.group(kernel), kernel.group_multiple
    local items = device.units * group * 32
    local out <close> = must(device:zeros(items, "f32"))
    local call = { out, 0.5, 0, 1, range = items, group = group }
    bench.calibrate(kernel, call)
    local model = ("The model has warps of %d that run in lockstep."):format(warp)
    return compare({ parameter = "period", model = model }, periods, function(period)
      call[4] = period
      return bench.best_launch(kernel, call, seconds), (items + period - 1) // period
    end, function(period)
      local trips = {}
      for item = 0, period * warp - 1 do
        trips[item + 1] = item % period == 0 and 1 or 0
      end
      return laws.loop_divergence { trips = trips, warp = warp }
    end)
  end)
end

return effects
