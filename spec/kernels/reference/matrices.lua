local common = require "spec.kernels.reference.common"
local pl = require "parlab"

local k, compare, each_way, checks = pl.kernels, common.compare, common.each_way, {}

function checks.matmul()
  local shapes = {
    { 0, 3, 2 },
    { 2, 0, 3 },
    { 2, 3, 0 },
    { 1, 1, 1 },
    { 8, 8, 48 },
    { 13, 7, 29 },
    { 70, 33, 101 },
    { 9, 1100, 50 },
    { 4100, 2, 3 },
    { 3, 256, 1100 },
  }
  for _, dtype in ipairs { "f64", "f32" } do
    for _, shape in ipairs(shapes) do
      local rows, depth, cols = table.unpack(shape)
      local a, b, expected =
        pl.random({ rows, depth }, dtype, 1), pl.random({ depth, cols }, dtype, 2), {}
      local left, right = a:totable(), b:totable()
      for cell = 0, rows * cols - 1 do
        local row, col, sum = left[cell // cols + 1], cell % cols + 1, 0
        for i = 1, depth do
          sum = sum + row[i] * right[i][col]
        end
        expected[cell + 1] = sum
      end
      each_way("matmul", table.concat(shape, "x") .. " " .. dtype, function(options)
        options.out = pl.random({ rows, cols }, dtype, 3)
        compare(expected, k.matmul(a, b, options))
      end)
    end
  end
end

--- Bellman and Ford's distances from each vertex, as one list.
local function shortest_paths(n, edges)
  local all = {}
  for source = 1, n do
    local distance = {}
    for vertex = 1, n do
      distance[vertex] = vertex == source and 0 or math.huge
    end
    repeat
      local changed = false
      for _, edge in ipairs(edges) do
        if distance[edge[1]] + edge[3] < distance[edge[2]] then
          distance[edge[2]], changed = distance[edge[1]] + edge[3], true
        end
      end
    until not changed
    table.move(distance, 1, n, #all + 1, all)
  end
  return all
end

function checks.floyd_warshall()
  math.randomseed(1)
  for _, n in ipairs { 0, 1, 5, 64, 131 } do
    local d, edges = pl.zeros { n, n }, {}
    for cell = 0, n * n - 1 do
      local from, to = cell // n + 1, cell % n + 1
      -- Differences of potential make some weights negative, but no cycle.
      d[cell + 1] = math.random(n) <= 2 and math.random(9) + from % 7 - to % 7 or math.huge
      edges[#edges + 1] = d[cell + 1] < math.huge and { from, to, d[cell + 1] } or nil
    end
    local expected = shortest_paths(n, edges)
    each_way(
      "floyd_warshall",
      n,
      function(options)
        compare(expected, k.floyd_warshall(d:copy(options.p % 2 == 0 and "f32" or "f64"), options))
      end
    )
  end
end

-- Schedules differ in how much of the next round is done ahead. Sums of whole weights are exact.
function checks.floyd_warshall_on_any_schedule()
  for _, n in ipairs { 100, 270 } do
    local d = (pl.random({ n, n }, "f32", 2) * 9000 // 1 + 1):copy("f32")
    local expected = k.floyd_warshall(d, { variant = "textbook", p = 1 })
    for _, schedule in ipairs { "guided", "dynamic", "block", "cyclic" } do
      for _, backend in ipairs { "pthreads", "serial" } do
        local found = k.floyd_warshall(d, { p = 3, schedule = schedule, backend = backend })
        assert(#k.compact(found - expected) == 0, schedule)
      end
    end
  end
end

function checks.negative_cycles()
  for _, cycle in ipairs { { 3 }, { 2, 5 }, { 1, 70, 140 } } do
    local d = pl.zeros { 140, 140 }
    for cell = 1, #d do
      d[cell] = 50
    end
    for i, vertex in ipairs(cycle) do
      d:set(vertex, cycle[i % #cycle + 1], -1)
    end
    each_way("floyd_warshall", "a cycle", function(options)
      local result, message = k.floyd_warshall(d, options)
      assert(
        result == nil and message == "there is a negative cycle through vertex " .. cycle[#cycle],
        message
      )
    end)
  end
end

function checks.mandelbrot()
  for _, n in ipairs { 0, 1, 53 } do
    local expected = {}
    for cell = 0, n * n - 1 do
      local re, im = -2 + 2.5 * (cell % n + 0.5) / n, 1.25 - 1.25 * (cell // n + 0.5) / n
      local x, y, steps = 0, 0, 0
      while steps < 301 and x * x + y * y <= 4 do
        x, y, steps = x * x - y * y + re, 2 * x * y + im, steps + 1
      end
      expected[cell + 1] = steps
    end
    each_way("mandelbrot", n, function(options)
      options.steps = 301
      compare(expected, k.mandelbrot(n, options))
    end)
  end
end

function checks.queens()
  for n, solutions in pairs { [0] = 1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724 } do
    each_way("queens", n, function(options) assert(k.queens(n, options) == solutions) end)
  end
  assert(k.queens(12) == 14200)
end

function checks.pi()
  local hits, numbers = 0, pl.random(10007, "i64", 5)
  for _, bits in pairs(numbers) do
    local x, y = bits >> 33, bits & 0x7FFFFFFF
    hits = hits + (x * x + y * y < 1 << 62 and 1 or 0)
  end
  each_way("pi", #numbers, function(options)
    options.seed = 5
    assert(k.pi(#numbers, options) == 4 * hits / #numbers)
  end)
  assert(math.abs(k.pi(3e6) - math.pi) < 0.004)
end

function checks.matmul_on_views()
  require("spec.kernels.reference.products").check_views(common.each_way)
end

function checks.matmul_on_any_shape()
  require("spec.kernels.reference.shapes").check(120, 1)
end

return checks
