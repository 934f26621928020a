-- mpi.kernels: a function for each kernel that csrc/kernels/table.h gives to MPI. It loads without
-- MPI. meta/mpi_kernels.lua documents them.
local kernel = require "parlab.kernel"

local kernels = {}

for _, description in ipairs(kernel.list "mpi") do
  kernels[description.name] = function(...)
    return require("parlab.mpi.kernel_call")(description, ...)
  end
end

return kernels
