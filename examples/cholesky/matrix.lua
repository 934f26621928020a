-- A random symmetric matrix whose diagonal dominates, so that it is positive definite.
local pl = require "parlab"

return function(n)
  local random = pl.random({ n, n }, "f64", 1)
  local a = random + random:transpose()
  a:diagonal():fill(2 * n)
  return a
end
