-- What the specs of pl.kernel share.
local assert = require "luassert"
local pl = require "parlab"

local compiled = {}

--- A kernel; `more` has its other options.
function compiled.new(args, body, more)
  local options = { args = args, body = body }
  for name, value in pairs(more or {}) do
    options[name] = value
  end
  local kernel, message = pl.kernel(options)
  assert.is_nil(message)
  return kernel
end

function compiled.heat()
  return compiled.new(
    "double v[rows][cols], const double u[rows][cols], double alpha",
    "v[i][j] = u[i][j] + alpha * (u[i-1][j] + u[i+1][j] + u[i][j-1] + u[i][j+1] - 4 * u[i][j]);",
    { name = "heat", flops = 7, bytes = 16 }
  )
end

--- The same step in Lua, as a list of rows.
function compiled.heat_in_lua(matrix, alpha)
  local u, v = matrix:totable(), pl.zeros(matrix.shape):totable()
  for i = 2, #u - 1 do
    for j = 2, #u[1] - 1 do
      local around = u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]
      v[i][j] = u[i][j] + alpha * (around - 4 * u[i][j])
    end
  end
  return v
end

--- Whole numbers, with which these kernels do not round.
function compiled.whole_numbers(shape)
  return pl.random(shape, "u8", 1):copy("f64")
end

function compiled.dot()
  local options = { reduce = "sum", name = "dot" }
  return compiled.new("const double x[n], const double y[n]", "result += x[i] * y[i];", options)
end

--- It adds one to each cell that it visits.
function compiled.visit()
  return compiled.new("int seen[rows][cols]", "seen[i][j]++;")
end

function compiled.gather()
  return compiled.new("double y[n], const double x[m], const int at[n]", "y[i] = x[at[i]];")
end

return compiled
