-- The sum of the squared differences of two vectors, and how it scales.
local pl = require "parlab"
local distance = assert(pl.kernel {
  name = "distance",
  args = "const double x[n], const double y[n]",
  body = "double d = x[i] - y[i]; result += d * d;",
  reduce = "sum",
  flops = 3,
})
local x, y = pl.random(1e6, "f64", 1), pl.random(1e6, "f64", 2)
print(("mean %.3f, which should be 1/6"):format(distance(x, y) / #x))
print(pl.measure { kernel = distance, args = { x, y }, runs = 3 })
