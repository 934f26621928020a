-- Tiled Cholesky, A = U'U, as a graph over views of one matrix. Its edges follow from the tiles
-- that each task reads and writes. U ends up on and above the diagonal; the rest is scratch space.
local pl = require "parlab"

-- Elimination on one tile. The same steps turn the identity into the inverse of U'.
local factor = assert(pl.kernel {
  args = "double a[n][n], double inverse[n][n]",
  body = [=[
    for (long r = 0; r < n; r++) {
      for (long c = 0; c < n; c++) inverse[r][c] = r == c;
      for (long k = 0; k < r; k++) {
        double u = a[k][r];
        for (long c = r; c < n; c++) a[r][c] -= u * a[k][c];
        for (long c = 0; c <= k; c++) inverse[r][c] -= u * inverse[k][c];
      }
      double scale = 1 / sqrt(a[r][r]);
      for (long c = r; c < n; c++) a[r][c] *= scale;
      for (long c = 0; c <= r; c++) inverse[r][c] *= scale;
    }]=],
})

return function(a, size)
  local graph, n = pl.dag.new { name = "Cholesky" }, a.shape[1]
  local function tile(row, col)
    return a:view({ row, math.min(row + size - 1, n) }, { col, math.min(col + size - 1, n) })
  end
  local function product(name, left, right, out, alpha, beta)
    local run = { kernel = "matmul", left, right, out = out, alpha = alpha, beta = beta }
    graph:task(name, { reads = { left, right }, writes = out, run = run })
  end
  for k = 1, n, size do
    local pivot, inverse = tile(k, k), pl.zeros(tile(k, k).shape)
    local run = { kernel = factor, pivot, inverse, range = { 1, 1 } }
    graph:task("factor " .. k, { writes = { pivot, inverse }, run = run })
    for i = k + size, n, size do
      product(("solve %d,%d"):format(k, i), inverse, tile(i, k):transpose(), tile(k, i), 1, 0)
      for j = k + size, i, size do
        local name = ("update %d,%d,%d"):format(k, i, j)
        product(name, tile(k, i):transpose(), tile(k, j), tile(i, j), -1, 1)
      end
    end
  end
  return graph
end
