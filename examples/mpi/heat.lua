-- How many steps does a hot spot take to even out, and where does the ranks' time go?
--   mpirun -n 2 parlab run examples/mpi/heat.lua 256
--   parlab scale --script examples/mpi/heat.lua -n 256 -p 1,2
local mpi = require "parlab.mpi"

local world, n = mpi.world(), tonumber(arg[1]) or 128
local plate, spare = world:zeros { n, n }, world:zeros { n, n }

-- Each rank heats those of its own cells that lie in the upper left quarter.
for row = 1, plate.part.shape[1] do
  for col = 1, plate.part.shape[2] do
    local is_hot = plate.first_row + row - 1 <= n / 2 and plate.first_col + col - 1 <= n / 2
    plate.part:set(row, col, is_hot and 100 or 0)
  end
end

local steps = 0
local profile = world:profile(function()
  repeat
    local _, residual = mpi.kernels.jacobi(plate, { steps = 240, out = spare })
    plate, spare, steps = spare, plate, steps + 240
  until residual < 1e-4
end)

local coldest, hottest = mpi.kernels.min(plate), mpi.kernels.max(plate)
if world.rank == 0 then
  print(("After %d steps the plate has %.1f to %.1f degrees."):format(steps, coldest, hottest))
  print(profile)
end
