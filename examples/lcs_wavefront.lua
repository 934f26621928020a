-- The longest common subsequence. The cells of an antidiagonal d = i + j are independent.
local pl = require "parlab"
local wave = assert(pl.kernel {
  args = [[int new[n + 1], const int old[n + 1], const int older[n + 1],
    const char a[n], const char b[m], long d]],
  body = [[int skip = max(old[i - 1], old[i]), match = older[i - 1] + 1;
    new[i] = a[i - 1] == b[d - i - 1] ? match : skip;]],
})
local a, b = pl.array(("GATTACA"):rep(1000)), pl.array(("TAGACAT"):rep(1000))
local new, old, older = pl.zeros(#a + 1, "i32"), pl.zeros(#a + 1, "i32"), pl.zeros(#a + 1, "i32")
for d = 2, #a + #b do
  local rows = { math.max(1, d - #b) + 1, math.min(#a, d - 1) + 1 }
  new, old, older = older, wave(new, old, older, a, b, d, { range = rows }), old
end
print("the longest has " .. old[#a + 1] .. " letters")
