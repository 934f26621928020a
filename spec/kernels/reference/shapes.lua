-- The tuned matmul on shapes of every kind, since it treats each kind in its own way. They are too
-- large for plain Lua, so the textbook variant checks them by Freivalds's test: C x must be
-- alpha A (B x) + beta C0 x. All are small whole numbers, so every order of additions is exact.
local pl = require "parlab"

local shapes = {}

local NAN = 0 / 0
local MOST_WORK, MOST_ELEMENTS = 1.2e7, 3e5
local SIDES = { { 1, 1 }, { 2, 4 }, { 5, 18 }, { 19, 70 }, { 71, 450 }, { 451, 1200 }, { 8000, 20000 } }
local TEAMS = {
  { p = 1 },
  { p = 2 },
  { p = 3, schedule = "dynamic" },
  { p = 7, backend = "serial" },
  { p = 64, backend = "serial" },
}

local function pick(list)
  return list[math.random(#list)]
end

local function draw_sides()
  while true do
    local sides = {}
    for i = 1, 3 do
      sides[i] = math.random(table.unpack(pick(SIDES)))
    end
    local m, k, n = table.unpack(sides)
    if m * k * n <= MOST_WORK and math.max(m * k, k * n, m * n) <= MOST_ELEMENTS then
      return m, k, n
    end
  end
end

--- A block, perhaps transposed, amid NaN. It returns the parent too.
local function operand(rows, cols, dtype, is_whole)
  local is_transposed = not is_whole and math.random(3) == 1
  local margin = is_whole and 0 or math.random(0, 1)
  local height, width = is_transposed and cols or rows, is_transposed and rows or cols
  local parent = pl.zeros({ height + margin, width + 2 * margin }, dtype)
  local block = parent:view({ 1, height }, { 1 + margin, width + margin })
  parent:fill(NAN)
  block:assign((pl.random({ height, width }, "u8", math.random(1e6)) % 7 - 3):copy(dtype))
  return is_transposed and block:transpose() or block, parent
end

local function times(matrix, x)
  return pl.kernels.matmul(matrix:copy "f64", x, { variant = "textbook", p = 1 })
end

local function check_one(m, k, n, is_whole, team)
  team = team or pick(TEAMS)
  local dtype = pick { "f64", "f32" }
  local alpha, beta = pick { 1, 1, -2 }, pick { 0, 0, 1, 0.5 }
  local a, b = operand(m, k, dtype), operand(k, n, dtype)
  local c, parent = operand(m, n, dtype, is_whole)
  local x = pl.random({ n, 1 }, "u8", 1):copy "f64" + 1
  local expected = (alpha * times(a, times(b, x)) + beta * times(c, x)):totable()
  local old, before = c:copy(), parent:tostring()
  if beta == 0 then
    c:fill(NAN)
  end
  local spoilt = m > 1 and math.random(2 * m) -- a NaN in A spoils its row of C, and no other
  if spoilt and spoilt <= m then
    a:set(spoilt, math.random(k), NAN)
  end

  local options = { out = c, alpha = alpha, beta = beta }
  options.p, options.backend, options.schedule = team.p, team.backend, team.schedule
  pl.kernels.matmul(a, b, options)
  local name = ("matmul of %dx%dx%d %s on %d"):format(m, k, n, dtype, team.p)
  for i, row in ipairs(times(c, x):totable()) do
    if i == spoilt and row[1] == row[1] or i ~= spoilt and row[1] ~= expected[i][1] then
      error(("%s: row %d is wrong"):format(name, i))
    end
  end
  c:assign(old)
  assert(parent:tostring() == before, name .. ": it wrote outside the view")
end

-- Lanes that are masked off hold 0, which an infinite factor would turn into NaN.
local function check_infinity(dtype)
  local a, x = pl.zeros({ 70, 37 }, dtype):fill(1), pl.zeros(70, dtype):fill(math.huge)
  for _, y in ipairs { pl.kernels.matmul(x, a), pl.kernels.matmul(a, x:view { 2, 38 }) } do
    for i = 1, #y do
      assert(y[i] == math.huge, "matmul lost an infinity")
    end
  end
end

function shapes.check(count, seed)
  math.randomseed(seed)
  for rows = 1, 18 do -- each size of tile, whole and with an edge
    for cols = rows % 4 + 1, 66, 4 do
      check_one(rows, math.random(9), cols)
    end
  end
  for _ = 1, 6 do -- both operands packed, in several slabs
    check_one(math.random(17, 80), math.random(630, 700), math.random(400, 500))
  end
  for _ = 1, 12 do -- few terms, and rows of whole cache lines: C may be stored past the caches
    check_one(math.random(20, 40), math.random(9, 16), 16 * math.random(130, 150), true)
  end
  for _, shape in ipairs { { 300, 700, 130 }, { 2500, 500, 3 }, { 12, 40, 30000 } } do
    local m, k, n = table.unpack(shape) -- large enough for two workers to share their parts
    check_one(m, k, n, false, { p = 2 })
  end
  check_infinity "f64"
  check_infinity "f32"
  for _ = 1, count do
    check_one(draw_sides())
  end
end

return shapes
