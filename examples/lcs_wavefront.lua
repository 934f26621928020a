-- The longest common subsequence. The cells of an antidiagonal d = i + j are independent.
local pl = require "parlab"
local wave = assert(pl.kernel {
  args = "int t[n + 1][m + 1], const char a[n], const char b[m], long d",
  body = [[long j = d - i;
    t[i][j] = a[i - 1] == b[j - 1] ? t[i - 1][j - 1] + 1 : max(t[i - 1][j], t[i][j - 1]);]],
})
local a, b = pl.array(("GATTACA"):rep(300)), pl.array(("TAGACAT"):rep(300))
local t = pl.zeros({ #a + 1, #b + 1 }, "i32")
for d = 2, #a + #b do -- a range counts the rows from 1, and i from 0
  wave(t, a, b, d, { range = { math.max(1, d - #b) + 1, math.min(#a, d - 1) + 1 } })
end
print("the longest has " .. t:get(#a + 1, #b + 1) .. " letters")
