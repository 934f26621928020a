-- y = A x for a matrix in compressed rows. Here A has 8 halves in each row, in random columns.
local pl = require "parlab"
local product = assert(pl.kernel {
  args = [[double y[n], const long start[n + 1], const int column[entries],
    const double value[entries], const double x[m] ]],
  body = [[double sum = 0;
    for (long k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k] ];
    y[i] = sum;]],
})
local n = 100000
local start, column = pl.range(0, 8 * n, 8, "i64"), pl.zeros(8 * n, "i32")
for k = 1, #column do column[k] = math.random(0, n - 1) end
local y = product(pl.zeros(n), start, column, pl.zeros(8 * n):fill(0.5), pl.zeros(n):fill(1))
print(("%d rows add up to %d"):format(n, pl.kernels.sum(y)))
