-- From the arguments of a distributed kernel to its run: one grid of ranks for all its arrays, room
-- for the result, and the ranks' agreement.
local KERNELS = require "parlab.mpi.kernel_table"
local check = require("parlab.core").check
local distributed = require "parlab.mpi.array"
local native = require "parlab.mpi_core"
local text = require "parlab.base.text"

local kernel_call = {}

---@param fn string
---@param kernel parlab.RankKernel
---@param options any
---@return table
local function check_options(fn, kernel, options)
  local known = { "threads", "backend", table.unpack(kernel.settings) }
  known[#known + 1] = kernel.result == "array" and "out" or nil
  local checked = { threads = 1, backend = "pthreads" }
  for name, value in pairs(check.options(fn, options, known)) do
    checked[name] = value
  end
  return checked
end

---@param fn string
---@param name string
---@param a parlab.DistributedArray
local function check_order(fn, name, a)
  if type(a.shape) == "table" and name == "sort" then
    check.fail(fn, "a must be a vector, got an " .. distributed.describe(a))
  elseif type(a.shape) == "table" and name == "scan" and a.across > 1 then
    check.fail(fn, "a must be a vector, or a matrix that is partitioned by rows")
  end
end

---@param fn string
---@param a parlab.DistributedArray
---@param b parlab.DistributedArray
---@return parlab.DistributedArray b or its copy on the grid of ranks that `a` has
local function align(fn, a, b)
  if b.world ~= a.world then
    check.fail(fn, "a and b must be on the same communicator")
  end
  return b.down == a.down and b or distributed.copy(fn, b, distributed.like(fn, a, b.shape))
end

---@param fn string
---@param a parlab.DistributedArray
---@param b? parlab.DistributedArray
---@param out any
---@return parlab.DistributedArray
local function room_for_result(fn, a, b, out)
  local shape = b and { a.shape[1], b.shape[2] } or a.shape
  if out == nil then
    return distributed.like(fn, a, shape)
  end
  local given = distributed.describe(distributed.check(fn, "out", out))
  local wanted =
    distributed.describe(setmetatable({ shape = shape }, { __index = a }) --[[@as any]])
  if out.world ~= a.world then
    check.fail(fn, "out must be on the same communicator as the input")
  elseif given ~= wanted then
    check.fail(fn, ("out must be an %s, got an %s"):format(wanted, given))
  elseif out.part == a.part or b and out.part == b.part then
    check.fail(fn, "out must be another array than the input")
  end
  return out
end

---@param kernel parlab.RankKernel
---@param a parlab.DistributedArray
---@param b? parlab.DistributedArray
---@param options table
---@return string
local function describe_call(kernel, a, b, options)
  local words = { " on an " .. distributed.describe(a), b and "an " .. distributed.describe(b) }
  for _, name in ipairs(kernel.settings) do
    words[#words + 1] = options[name] and name .. " = " .. text.scalar(options[name]) or nil
  end
  return table.concat(words, ", ")
end

---@param name string
---@param options any
---@param a any
---@param b any
---@return any result nil if the kernel refuses its input on every rank
---@return any residual_or_message
function kernel_call.run(name, options, a, b)
  local fn, kernel = "mpi.kernels." .. name, KERNELS[name]
  local world = distributed.check(fn, kernel.inputs[1], a).world
  b = kernel.inputs[2] and distributed.check(fn, kernel.inputs[2], b)
  options = check_options(fn, kernel, options)
  native.check_inputs(fn, world, name, a, b)
  check_order(fn, name, a)
  local out = kernel.result == "array" and room_for_result(fn, a, b, options.out)
    or kernel.result == "in_place" and a
    or nil
  b = b and align(fn, a, b)
  local details = describe_call(kernel, a, b, options)
  local number, message = native.run_kernel(fn, world, name, a, b, out, options, details)
  if not number then
    return nil, message
  end
  return out or number, kernel.has_residual and number or nil
end

return kernel_call
