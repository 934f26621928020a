-- matmul on views and vectors, with factors.
local common = require "spec.kernels.reference.common"
local pl = require "parlab"

local products = {}

-- Small whole numbers, so that every order of additions is exact. It returns the parent too.
local function operand(rows, cols, dtype, is_transposed, seed)
  local shape = is_transposed and { cols + 2, rows + 3 } or { rows + 3, cols + 2 }
  local parent = (pl.random(shape, "u8", seed) % 7 - 3):copy(dtype)
  local whole = is_transposed and parent:transpose() or parent
  return whole:view({ 2, rows + 1 }, { 2, cols + 1 }), parent
end

local function multiply(a, b, c, alpha, beta)
  local left, right, cells = a:totable(), b:totable(), {}
  for i, row in ipairs(left) do
    for j = 1, b.shape[2] do
      local sum = 0
      for k, value in ipairs(row) do
        sum = sum + value * right[k][j]
      end
      table.insert(cells, alpha * sum + beta * c:get(i, j))
    end
  end
  return cells
end

local function check(shape, dtype, transposes, each_way)
  local rows, depth, cols = table.unpack(shape)
  local a = operand(rows, depth, dtype, transposes & 1 > 0, 1)
  local b = operand(depth, cols, dtype, transposes & 2 > 0, 2)
  local c, parent = operand(rows, cols, dtype, transposes & 4 > 0, 3)
  local beta = ({ 1, 0, 0.5 })[transposes % 3 + 1]
  local expected, before, old = multiply(a, b, c, -2, beta), parent:tostring(), c:copy()
  local left, right, out = a, b, c
  if cols == 1 then
    right, out = b:column(1), c:column(1)
  elseif rows == 1 then
    left, out = a:row(1), c:row(1)
  end
  each_way("matmul", table.concat(shape, "x") .. " views " .. transposes, function(options)
    c:assign(beta == 0 and 0 / 0 or old)
    options.out, options.alpha, options.beta = out, -2, beta
    common.compare(expected, pl.kernels.matmul(left, right, options))
    c:assign(old)
    assert(parent:tostring() == before, "it wrote outside the view")
  end)
end

--- `each_way` is like that of common.lua.
function products.check_views(each_way)
  local shapes = { { 13, 9, 35 }, { 2, 530, 3 }, { 9, 37, 1 }, { 1, 37, 9 }, { 3, 0, 2 }, { 4, 1, 5 } }
  for i, shape in ipairs(shapes) do
    for transposes = 0, 7 do
      check(shape, (i + transposes // 2) % 2 == 0 and "f64" or "f32", transposes, each_way)
    end
  end
end

return products
