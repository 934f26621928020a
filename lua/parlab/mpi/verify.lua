-- Checks a distributed kernel's result for a study, as that of the kernel for one process is
-- checked. Rank 0 needs the whole problem for that, so only a modest one can be.
local KERNELS = require "parlab.mpi.kernel_table"
local native = require "parlab.mpi_core"
local text = require "parlab.base.text"

local verify = {}

local MOST_ELEMENTS = 1 << 22

---@param n integer
---@param rank integer of the kernel's inputs
---@return integer n or the largest that can be checked
function verify.size_for(n, rank)
  return math.min(n, math.floor(MOST_ELEMENTS ^ (1 / rank)))
end

---Every rank must call it. Rank 0 raises if the result is wrong.
---@param name string
---@param inputs parlab.DistributedArray[] the i-th is random, with the seed i
---@param options table of the call
---@param result parlab.DistributedArray|number
function verify.result(name, inputs, options, result)
  local world, wholes = inputs[1].world, {}
  for i = 1, #KERNELS[name].inputs do
    wholes[i] = inputs[i]:collect()
  end
  local whole = type(result) == "table" and result:collect() or result
  if world.rank == 0 then
    local fn = ("mpi.kernels.%s on %s"):format(name, text.plural(world.size, "rank"))
    native.verify(fn, world, name, wholes[1], wholes[2], whole, options)
  end
end

return verify
