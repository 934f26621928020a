-- Heat spreads from a hot spot in a plate whose edge stays cold.
local pl = require "parlab"
local step = assert(pl.kernel {
  args = "double v[rows][cols], const double u[rows][cols], double alpha",
  body = [[
    double around = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1];
    v[i][j] = u[i][j] + alpha * (around - 4 * u[i][j]);]],
})
local u, v = pl.zeros { 512, 512 }, pl.zeros { 512, 512 }
u:set(256, 256, 1000)
for _ = 1, 200 do
  u, v = step(v, u, 0.2, { margin = 1 }), u
end
print(("heat %.1f in all, %.2f at the centre"):format(pl.kernels.sum(u), u:get(256, 256)))
