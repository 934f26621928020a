-- The longest common subsequence. The tiles on an antidiagonal d of its table are independent.
local pl = require "parlab"
local T, a, b = 128, pl.array(("GATTACA"):rep(300)), pl.array(("TAGACAT"):rep(300))
local wave = assert(pl.kernel {
  args = "int t[n + 1][m + 1], const char a[n], const char b[m], long d", constants = { T = T },
  body = [[for (long r = i * T; r < min((i + 1) * T, n); r++)
    for (long c = (d - i) * T; c < min((d - i + 1) * T, m); c++)
      t[r + 1][c + 1] = a[r] == b[c] ? t[r][c] + 1 : max(t[r][c + 1], t[r + 1][c]);]],
})
local t, down, across = pl.zeros({ #a + 1, #b + 1 }, "i32"), math.ceil(#a / T), math.ceil(#b / T)
for d = 0, down + across - 2 do -- a range counts the tiles from 1, and i from 0
  wave(t, a, b, d, { range = { math.max(1, d - across + 2), math.min(d + 1, down) } })
end
print("the longest has " .. t:get(#a + 1, #b + 1) .. " letters")
