-- Lloyd's k-means: label each point by its nearest centre, and move each centre to its mean.
local pl = require "parlab"
local assign = assert(pl.kernel { args = "int of[n], const double x[n][d], const double c[k][d]",
  reduce = "sum", body = [[double least = INFINITY; int nearest = 0;
    for (int m = 0; m < k; m++) { double s = 0;
      for (int t = 0; t < d; t++) s += (x[i][t] - c[m][t]) * (x[i][t] - c[m][t]);
      if (s < least) least = s, nearest = m; }
    of[i] = nearest, result += least;]] })
local move = assert(pl.kernel { args = "double c[k][d], const double x[n][d], const int of[n]",
  body = [[double sum = 0, count = 0;
    for (long r = 0; r < n; r++) if (of[r] == i) sum += x[r][j], count++;
    if (count > 0) c[i][j] = sum / count;]] })
local x, of, c = pl.random({ 1e5, 4 }, "f64", 1), pl.zeros(1e5, "i32"), pl.random({ 8, 4 }, nil, 2)
for _ = 1, 10 do assign(of, x, c); move(c, x, of) end
print(("mean squared distance %.3f"):format(assign(of, x, c) / #of))
