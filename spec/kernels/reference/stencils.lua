local common = require "spec.kernels.reference.common"
local pl = require "parlab"

local k, compare, each_way, checks = pl.kernels, common.compare, common.each_way, {}

-- Each gets the box row by row.
local RULES = {
  blur = function(a, b, c, d, e, f, g, h, i) return (a + b + c + d + e + f + g + h + i) / 9 end,
  jacobi = function(_, up, _, left, _, right, _, down) return (up + left + right + down) / 4 end,
  life = function(a, b, c, d, own, f, g, h, i)
    local neighbours = a + b + c + d + f + g + h + i
    return (neighbours == 3 or neighbours == 2 and own == 1) and 1 or 0
  end,
}

local function step(rule, grid, rows, cols, boundary)
  local function near(i, count)
    return boundary == "wrap" and i % count or math.max(0, math.min(count - 1, i))
  end
  local stepped = {}
  for cell = 0, rows * cols - 1 do
    local row, col = cell // cols, cell % cols
    local up, here, down = near(row - 1, rows) * cols, row * cols, near(row + 1, rows) * cols
    local l, c, r = near(col - 1, cols) + 1, col + 1, near(col + 1, cols) + 1
    stepped[cell + 1] = rule(
      grid[up + l],
      grid[up + c],
      grid[up + r],
      grid[here + l],
      grid[here + c],
      grid[here + r],
      grid[down + l],
      grid[down + c],
      grid[down + r]
    )
  end
  return stepped
end

local CASES = {
  { 0, 4, 2 },
  { 1, 1, 3 },
  { 1, 9, 2 },
  { 7, 1, 2 },
  { 5, 6, 0 },
  { 13, 64, 1 },
  { 40, 37, 9 },
  { 12, 530, 9 },
  { 2, 4200, 2 },
}
local SCHEMES = { "rows", "rows_cyclic", "columns", "tiles", "block_cyclic" }

local function check(kernel, dtype, boundary, rows, cols, steps)
  local a = pl.random({ rows, cols }, kernel == "life" and "f64" or dtype, 4)
  for i, value in pairs(kernel == "life" and a or {}) do
    a[i] = value < 0.4 and 1 or 0
  end
  a = a:copy(dtype)
  local expected, residual = common.elements(a), 0
  for _ = 1, steps do
    expected = step(RULES[kernel], expected, rows, cols, boundary)
  end
  for i, value in ipairs(step(RULES[kernel], expected, rows, cols, boundary)) do
    residual = math.max(residual, math.abs(value - expected[i]))
  end
  each_way(kernel, ("%dx%d %s %s"):format(rows, cols, dtype, boundary), function(options)
    options.steps, options.boundary = steps, boundary
    options.partition = options.variant == "partitioned" and SCHEMES[(options.p + cols) % 5 + 1]
      or nil
    local result, found = k[kernel](a, options)
    compare(expected, result)
    assert(kernel ~= "jacobi" or math.abs(found - residual) < 1e-6, "the residual differs")
  end)
end

for kernel in pairs(RULES) do
  checks[kernel] = function()
    for i, case in ipairs(CASES) do
      for j, boundary in ipairs { "clamp", "wrap" } do
        for _, dtype in
          ipairs(kernel == "life" and { common.DTYPES[(i + j) % 5 + 1] } or { "f64", "f32" })
        do
          check(kernel, dtype, boundary, table.unpack(case))
        end
      end
    end
    -- Too large for Lua: the deepest passes, against the variant that was checked above.
    for dtype, boundary in pairs(kernel ~= "life" and { f32 = "clamp", f64 = "wrap" } or {}) do
      local a = pl.random({ 290, 600 }, dtype, 5)
      compare(
        k[kernel](a, { steps = 48, boundary = boundary, variant = "textbook" }),
        k[kernel](a, { steps = 48, boundary = boundary, p = 3 })
      )
    end
  end
end

-- Tall boards, whose bands take several generations at once. The last has more bands than workers.
function checks.life_in_bands()
  for _, case in ipairs { { 301, 70, 53, 1 }, { 301, 70, 53, 4 }, { 65, 33000, 2, 1 } } do
    local rows, cols, steps, p = table.unpack(case)
    local a = pl.random({ rows, cols }, "u8", 6) // 160
    for _, boundary in ipairs { "clamp", "wrap" } do
      local expected = a
      for _ = 1, steps do
        expected = k.life(expected, { boundary = boundary })
      end
      local wrong = k.life(a, { steps = steps, boundary = boundary, p = p }) - expected
      assert(k.sum(expected) > 0 and #k.compact(wrong) == 0, "the boards differ")
    end
  end
end

return checks
