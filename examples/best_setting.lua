-- Which schedule and chunk suit the Mandelbrot set best, and which are as good?
local pl = require "parlab"

local study = assert(pl.measure {
  kernel = "mandelbrot",
  n = 256,
  params = { schedule = { "block_cyclic", "dynamic" }, chunk = { 1, 16, 128 } },
  budget = 1,
})
print(study)

local best = study:best()
print(("\nUse %s with a chunk of %d."):format(best.params.schedule, best.params.chunk))
print(study:select(best.params):predict(8))
