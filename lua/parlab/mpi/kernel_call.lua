-- From the arguments of a distributed kernel to its run: one grid of ranks for all its arrays, room
-- for the result, and the ranks' agreement.
local check = require("parlab.core").check
local distributed = require "parlab.mpi.array"
local kernel = require "parlab.kernel"
local native = require "parlab.mpi_core"
local text = require "parlab.base.text"

-- The ranks must agree on all the other options.
local OWN_TO_EACH_RANK = { threads = true, backend = true, out = true }

---@param fn string
---@param inputs parlab.DistributedArray[]
---@param wanted string the description of the result
---@param given any
---@return parlab.DistributedArray
local function check_out(fn, inputs, wanted, given)
  local out = distributed.check(fn, "out", given)
  local found = distributed.describe(out)
  if out.world ~= inputs[1].world then
    check.fail(fn, "out must be on the same communicator as the input")
  elseif found ~= wanted then
    check.fail(fn, ("out must be an %s, got an %s"):format(wanted, found))
  end
  for _, input in ipairs(inputs) do
    if out.part == input.part or out.part:overlaps(input.part) then
      check.fail(fn, "out must be another array than the input")
    end
  end
  return out
end

---@param description parlab.KernelDescription
---@param inputs parlab.DistributedArray[]
---@param options table
---@return string
local function describe_call(description, inputs, options)
  local words = {}
  for i, input in ipairs(inputs) do
    words[i] = "an " .. distributed.describe(input)
  end
  for _, option in ipairs(description.options.mpi) do
    if options[option.name] and not OWN_TO_EACH_RANK[option.name] then
      table.insert(words, option.name .. " = " .. text.scalar(options[option.name]))
    end
  end
  return " on " .. table.concat(words, ", ")
end

---@param description parlab.KernelDescription
---@param ... any its inputs, and then the options
---@return any result nil if the kernel refuses its input on every rank
---@return any? residual_or_message
return function(description, ...)
  local fn, given, inputs = "mpi.kernels." .. description.name, { ... }, {}
  for i, name in ipairs(description.inputs) do
    inputs[i] = distributed.check(fn, name, given[i])
    if inputs[i].world ~= inputs[1].world then
      check.fail(fn, "a and b must be on the same communicator")
    end
  end
  local first, options = inputs[1], given[#inputs + 1]
  if options == nil then
    options = {}
  end
  local shape, dtype =
    native.plan_kernel(fn, first.world, description.number, kernel.arguments(inputs, options))

  local result, out
  if description.in_place then
    result, out = given[1], first
  elseif shape then
    result = options.out
    if result == nil then
      result = distributed.like(fn, first, { shape = shape, dtype = dtype })
    end
    out = check_out(fn, inputs, distributed.describe(first, shape, dtype), result)
  end
  for i, input in ipairs(inputs) do
    if input.down ~= first.down then
      inputs[i] = distributed.copy(fn, input, { down = first.down, across = first.across })
    end
  end

  local details = describe_call(description, inputs, options)
  local number, message = native.run_kernel(
    fn,
    first.world,
    description.number,
    details,
    out,
    kernel.arguments(inputs, options)
  )
  if not number then
    return nil, message
  elseif description.has_residual then
    return result, number
  end
  return result or number
end
