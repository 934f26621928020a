-- Reads the `args` of a parlab_kernel. Hosts have this module's name compiled in, from parlab.h.
local check = require("parlab.core").check
local signature = require "parlab.kernel.compiled.signature"
local tables = require "parlab.base.tables"

local FN = "parlab_add_kernel"

---@param args string
---@param uses_j? boolean
---@return parlab.Signature
return function(args, uses_j)
  local read = signature.read(FN, args, {})
  local first = tables.find(read.parameters, function(parameter)
    return parameter.rank > 0
  end)
  if uses_j and first and first.rank == 1 then
    check.fail(FN, ("with uses_j, the first array must be a matrix: %s is not"):format(first.name))
  end
  return read
end
