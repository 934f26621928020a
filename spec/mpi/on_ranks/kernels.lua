-- The distributed kernels against those of one process, which have references of their own.
local assert = require "luassert"
local common = require "spec.mpi.on_ranks.common"
local kernels = require("parlab.mpi").kernels
local pl = require "parlab"
local support = require "spec.support"

local checks, check = common.checks()

local DTYPES = { "f64", "f32", "i64", "i32", "u8" }
local PARTITIONS = { "tiles", "rows", "columns" }
local TOLERANCE = { f64 = 1e-12, f32 = 1e-4 }

--- Each rank compares its own part, so that the check does not rest on `collect`.
local function holds(expected, distributed, tolerance)
  assert.same({ expected.shape, expected.dtype }, { distributed.shape, distributed.dtype })
  local part = distributed.part
  local width = type(part.shape) == "table" and part.shape[2] or #part
  local whole_width = type(expected.shape) == "table" and expected.shape[2] or #expected
  local own = part:copy()
  for i = 0, #part - 1 do
    own[i + 1] =
      expected[(distributed.first_row - 1 + i // width) * whole_width + distributed.first_col + i % width]
  end
  common.same_array(own, part, tolerance)
  assert.equal(#expected, distributed.world:allreduce(#part, "sum"))
end

check("arrays are distributed as pl.partition.grid says", function(world)
  for _, partition in ipairs(PARTITIONS) do
    for _, shape in ipairs { { 7, 10 }, { 10, 7 }, { 2, 3 }, { 1, 1 } } do
      local grid =
        pl.partition.grid { rows = shape[1], cols = shape[2], p = world.size, scheme = partition }
      local a = world:zeros(shape, { partition = partition })
      for i = 1, #a.part do
        a.part[i] = world.rank + 1
      end
      for i, owner in pairs(a:collect() or {}) do
        assert.equal(grid:owner((i - 1) // shape[2] + 1, (i - 1) % shape[2] + 1), owner)
      end
    end
  end
end)

check("arrays are made, dealt, moved and collected", function(world)
  local root = world.size - 1
  for i, shape in ipairs { 0, 2, 101, { 0, 4 }, { 2, 3 }, { 13, 11 } } do
    local dtype = DTYPES[i % 5 + 1]
    local whole = pl.random(shape, dtype, 9)
    for _, partition in ipairs(PARTITIONS) do
      holds(whole, world:random(shape, { dtype = dtype, seed = 9, partition = partition }))
      local dealt = world:distribute(
        world.rank == root and whole or nil,
        { root = root, partition = partition }
      )
      holds(whole, dealt)
      holds(whole, dealt:repartition(PARTITIONS[i % 3 + 1]))
      local collected = dealt:collect(root)
      assert.equal(world.rank == root, collected ~= nil)
      common.same_array(whole, collected or whole)
    end
  end
end)

check("reductions and scans", function(world)
  for _, dtype in ipairs(DTYPES) do
    for i, n in ipairs { 1, 3, 1001 } do
      local whole, a = pl.random(n, dtype, 1), world:random(n, { dtype = dtype })
      for _, name in ipairs { "sum", "min", "max" } do
        local expected = pl.kernels[name](whole)
        assert.near(expected, kernels[name](a, { threads = i }), TOLERANCE[dtype] and 1e-9 or 0)
      end
      assert.near(pl.kernels.dot(whole, whole), kernels.dot(a, a), TOLERANCE[dtype] and 1e-4 or 0)
      for _, exclusive in ipairs { false, true } do
        local scanned = kernels.scan(a, { exclusive = exclusive, threads = i })
        holds(pl.kernels.scan(whole, { exclusive = exclusive }), scanned, TOLERANCE[dtype])
      end
    end
  end
  local rows = world:random({ 5, 3 }, { partition = "rows" })
  holds(pl.kernels.scan(pl.random({ 5, 3 }, "f64", 1)), kernels.scan(rows), 1e-12)
  support.close(
    pl.kernels.dot(pl.random({ 5, 3 }, "f64", 1), pl.random({ 5, 3 }, "f64", 2)),
    kernels.dot(rows, world:random({ 5, 3 }, { seed = 2, partition = "columns" }))
  )
  local greatest = kernels.max(world:distribute(pl.array { 1, 2, 0 / 0, 3, 4 }))
  assert.is_true(greatest ~= greatest)
  assert.equal(0, kernels.sum(world:zeros(0)))
end)

check("other scans, and a product that is added", function(world)
  for _, dtype in ipairs { "f64", "u8" } do
    for _, operation in ipairs { "product", "min", "max" } do
      for _, n in ipairs { 2, 11 } do
        local options = { operation = operation, exclusive = n == 2 }
        local scanned = kernels.scan(world:random(n, { dtype = dtype }), options)
        holds(pl.kernels.scan(pl.random(n, dtype, 1), options), scanned, TOLERANCE[dtype])
      end
    end
  end
  local whole, a = pl.random({ 5, 5 }, "f64", 1), world:random { 5, 5 }
  local sum = kernels.matmul(a, a, { out = world:distribute(whole:transpose()), alpha = 2, beta = 3 })
  holds(2 * pl.kernels.matmul(whole, whole) + 3 * whole:transpose(), sum, 1e-12)
  local problem = "mpi.kernels.matmul: on ranks, give a vector as a matrix of one column or row"
  support.raises(problem, kernels.matmul, a, world:random(5))
end)

check("sort", function(world)
  local inputs =
    { pl.zeros(1000, "i32"), pl.array { 0 / 0, 1, -1 / 0, -2, 1 / 0, -(0 / 0), 0 }, pl.zeros(50) }
  for i = 1, 50 do
    inputs[3][i] = -i
  end
  for _, dtype in ipairs(DTYPES) do
    for _, n in ipairs { 0, 1, 2, 5, 9, 1003 } do
      inputs[#inputs + 1] = pl.random(n, dtype, n)
    end
  end
  for i, whole in ipairs(inputs) do
    local a = world:distribute(whole)
    assert.is_true(a == kernels.sort(a, { threads = i % 3 + 1 }))
    holds(pl.kernels.sort(whole), a)
  end
end)

check("matmul", function(world)
  for i, size in ipairs {
    { 1, 1, 1 },
    { 3, 2, 5 },
    { 2, 0, 3 },
    { 37, 41, 29 },
    { 9, 1100, 10 },
    { 50, 3, 2 },
  } do
    for j, partition in ipairs(PARTITIONS) do
      local dtype, m, k, n = DTYPES[(i + j) % 2 + 1], table.unpack(size)
      local a = world:random({ m, k }, { dtype = dtype, partition = partition })
      local b = world:random({ k, n }, { dtype = dtype, seed = 2 })
      local expected =
        pl.kernels.matmul(pl.random({ m, k }, dtype, 1), pl.random({ k, n }, dtype, 2))
      local product = kernels.matmul(a, b, { threads = j })
      holds(expected, product, TOLERANCE[dtype])
      assert.is_true(product == kernels.matmul(a, b, { out = product }))
      holds(expected, product, TOLERANCE[dtype])
    end
  end
end)

check("jacobi gives the very same bits", function(world)
  local CASES = {
    { { 1, 1 }, 2 },
    { { 2, 3 }, 3 },
    { { 7, 5 }, 0 },
    { { 9, 11 }, 5, 24 },
    { { 37, 41 }, 1 },
    { { 37, 41 }, 7, 3 },
    { { 101, 99 }, 30, 24 },
    { { 20, 600 }, 11, 9 },
  }
  for i, case in ipairs(CASES) do
    for _, boundary in ipairs { "clamp", "wrap" } do
      local dtype, shape, options =
        DTYPES[i % 2 + 1], case[1], { steps = case[2], boundary = boundary }
      options.variant = "textbook"
      local expected, expected_residual = pl.kernels.jacobi(pl.random(shape, dtype, 1), options)
      options.variant, options.halo = nil, case[3]
      for j = 0, 5 do
        options.overlap, options.threads = j < 3, j % 2 + 1
        local a = world:random(shape, { dtype = dtype, partition = PARTITIONS[j % 3 + 1] })
        local found, residual = kernels.jacobi(a, options)
        holds(expected, found)
        assert.equal(expected_residual, residual)
      end
    end
  end
end)

--- The stencils by their definitions, on plain Lua tables.
local RULES = {
  blur = function(box)
    return box / 9
  end,
  life = function(box, own)
    return (box == 3 or box == 4 and own == 1) and 1 or 0
  end,
}

local function by_definition(name, input, steps, boundary)
  local rows, cols = table.unpack(input.shape)
  local function index(i, count)
    return boundary == "wrap" and i % count or math.min(math.max(i, 0), count - 1)
  end
  local now, result = {}, input:copy()
  for i, value in pairs(input) do
    now[i] = name == "life" and steps > 0 and value ~= 0 and 1 or value
  end
  for _ = 1, steps do
    local after = {}
    for cell = 0, #input - 1 do
      local box = 0
      for i = cell // cols - 1, cell // cols + 1 do
        for j = cell % cols - 1, cell % cols + 1 do
          box = box + now[index(i, rows) * cols + index(j, cols) + 1]
        end
      end
      after[cell + 1] = RULES[name](box, now[cell + 1])
    end
    now = after
  end
  for i, value in ipairs(now) do
    result[i] = value
  end
  return result
end

-- The shape, the steps and the halo. Parts of Life end before, at and after the end of a word.
local STENCIL_CASES = {
  { { 0, 3 }, 2 },
  { { 1, 1 }, 2 },
  { { 2, 3 }, 3 },
  { { 7, 5 }, 0 },
  { { 9, 11 }, 5, 24 },
  { { 37, 41 }, 1 },
  { { 26, 50 }, 7, 1 },
  { { 53, 49 }, 26, 24 },
  { { 6, 256 }, 4, 3 },
  { { 12, 381 }, 7, 5 },
}

for _, name in ipairs { "blur", "life" } do
  check(name .. " follows its definition", function(world)
    for i, case in ipairs(STENCIL_CASES) do
      local dtype = DTYPES[i % (name == "life" and 5 or 2) + 1]
      local input = pl.random(case[1], dtype, i)
      for cell, chance in pairs(name == "life" and pl.random(case[1], "f64", i) or {}) do
        input[cell] = chance < 0.35 and 1 + cell % 3 or 0
      end
      for _, boundary in ipairs { "clamp", "wrap" } do
        local expected = by_definition(name, input, case[2], boundary)
        local options = { steps = case[2], boundary = boundary }
        local of_one_process = pl.kernels[name](input, options)
        common.same_array(expected, of_one_process, TOLERANCE[dtype])
        options.halo = case[3]
        for j = 0, 5 do
          options.overlap, options.threads = j < 3, j % 2 + 1
          local a = world:distribute(input, { partition = PARTITIONS[j % 3 + 1] })
          holds(of_one_process, kernels[name](a, options))
          holds(input, a)
        end
      end
    end
  end)
end

--- Whole weights, so that every order of additions is exact. Shifting them by a potential makes some
--- negative, but no cycle.
local function graph(n, dtype)
  local d, potential = pl.random({ n, n }, dtype, n), pl.random(n, "u8", 5)
  for cell, value in pairs(d) do
    local from, to = (cell - 1) // n + 1, (cell - 1) % n + 1
    d[cell] = value < 3 / n and math.floor(value * 30 * n) + potential[from] - potential[to]
      or math.huge
  end
  return d
end

check("floyd_warshall", function(world)
  for i, n in ipairs { 1, 3, 10, 67, 150 } do
    local d = graph(n, DTYPES[i % 2 + 1])
    local expected = pl.kernels.floyd_warshall(d, { variant = "textbook" })
    for j, partition in ipairs(PARTITIONS) do
      holds(
        expected,
        kernels.floyd_warshall(world:distribute(d, { partition = partition }), { threads = j })
      )
    end
  end
  local d = graph(70, "f64")
  d:set(2, 69, -1000)
  d:set(69, 2, 1)
  local _, message = pl.kernels.floyd_warshall(d)
  assert.same({ nil, message }, { kernels.floyd_warshall(world:distribute(d)) })
  d:set(70, 70, 0 / 0)
  support.raises(
    "mpi.kernels.floyd_warshall: a weight must be a finite number, or math.huge for no edge",
    kernels.floyd_warshall,
    world:distribute(d)
  )
end)

check("misuse is named", function(world)
  local a, vector = world:zeros { 4, 6 }, world:zeros(5)
  local function refuses(pattern, f, ...)
    local succeeded, message = pcall(f, ...)
    assert.is_false(succeeded)
    support.contains(pattern, message)
  end
  refuses(
    "sum: a must be a distributed array (see world:distribute), got a userdata",
    kernels.sum,
    pl.zeros(1)
  )
  refuses("cannot multiply an f64 4x6 matrix by an f64 4x6 matrix", kernels.matmul, a, a)
  refuses("d must be square, got an f64 4x6 matrix", kernels.floyd_warshall, a)
  refuses("a must be a matrix of f64 or f32, got an f64 vector of 5", kernels.jacobi, vector)
  refuses("sort: a must be a vector", kernels.sort, a)
  refuses("min: a must not be empty", kernels.min, world:zeros(0))
  refuses('unknown option "step" (did you mean "steps"?)', kernels.jacobi, a, { step = 2 })
  refuses("halo must be a whole number from 1 to 24, got 25", kernels.jacobi, a, { halo = 25 })
  refuses('sum: unknown backend "opencl"', kernels.sum, a, { backend = "opencl" })
  refuses('sum: unknown option "halo"', kernels.sum, a, { halo = 2 })
  refuses('blur: unknown option "partition"', kernels.blur, a, { partition = "rows" })
  refuses("life: a must be a matrix, got an f64 vector of 5", kernels.life, vector)
  refuses("out must be another array than the input", kernels.jacobi, a, { out = a })
  refuses("out must be an f64 4x6 matrix on", kernels.jacobi, a, { out = vector })
  refuses('unknown partition "tile"', world.zeros, world, { 2, 2 }, { partition = "tile" })
  refuses("shape must be n or {rows, cols}", world.random, world, { 1, 2, 3 })
  if world.size > 1 then
    refuses(
      "ranks, steps = 1, but rank 1 calls mpi.kernels.jacobi",
      kernels.jacobi,
      a,
      { steps = world.rank + 1 }
    )
  end
  vector.part = pl.zeros(9)
  refuses("this rank's part must be an f64 vector of", kernels.sum, vector)
end)

check("changed fields change nothing, but for the part", function(world)
  local half <close> = world:split(0)
  local a = half:random { 5, 4 }
  local total, shown = kernels.sum(a), tostring(a)
  half.rank, half.size, a.down, a.shape[1], a.rank = 7, 9, 5, 1, "x"
  assert.same({ total, shown }, { kernels.sum(a), tostring(a) })
  assert.equal(world.size, #half:allgather(1))
  assert.is_true(a.world == half)
  a.part = pl.zeros(a.part.shape)
  assert.equal(0, kernels.sum(a))
end)

return checks
