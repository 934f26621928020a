local compiled = require "spec.compiled.support"
local pl = require "parlab"
local support = require "spec.support"

local new, raises = compiled.new, support.raises

describe("a compiled kernel", function()
  it("steps the heat equation as Lua does, on matrices and on views of every kind", function()
    local heat, whole = compiled.heat(), compiled.whole_numbers { 20, 20 }
    for _, u in ipairs { whole, whole:view({ 3, 9 }, { 2, 17 }), whole:view { 1, 5 }:transpose() } do
      local frame = pl.zeros { 30, 30 }
      local v = frame:view({ 2, u.shape[1] + 1 }, { 5, u.shape[2] + 4 })
      assert.is_true(rawequal(v, heat(v, u, 0.25, { margin = 1, p = 3 })))
      assert.same(compiled.heat_in_lua(u, 0.25), v:totable())
      assert.equal(pl.kernels.sum(v), pl.kernels.sum(frame))
    end
    assert.equal(1 * 2 + 3 * 4, compiled.dot()(pl.array { 1, 3 }, pl.array({ { 0, 2 }, { 0, 4 } }):column(2)))
  end)

  it("takes arrays and scalars of every type, and sizes in every form", function()
    local mix = new(
      [[long y[n + 1], const float a[n], const int32_t b[], const unsigned char c[2][K],
        float f, int k, uint8_t u, int64_t n]],
      "y[i] = a[i] * f + b[i] * (long)k + c[1][i] * u + n + WIDE / 2 + twice(LONG);",
      {
        constants = { K = 2, WIDE = 3.0, LONG = "(1L << 40)" },
        helpers = "inline long twice(long x) { return x / (1L << 39); }",
      }
    )
    local a, b = pl.array({ 0.5, 1.5 }, "f32"), pl.array({ -1, 7, 9 }, "i32")
    local c = pl.array({ { 0, 0 }, { 200, 255 } }, "u8")
    local y = mix(pl.zeros(3, "i64"), a, b, c, 1, 10, 2, 2, { range = 2 })
    assert.same({ 1 - 10 + 400 + 2 + 1 + 2, 2 + 70 + 510 + 2 + 1 + 2, 0 }, y:totable())
    raises("kernel: y must have 4 elements, got 3: the size n is 3, from n", mix, y, a, b, c, 1, 1, 1, 3)
    raises("kernel: c must have 2 rows, got 1", mix, y, a, b, c:view { 1, 1 }, 1, 1, 1, 2)
    raises("kernel: u must be a whole number from 0 to 255, got 256", mix, y, a, b, c, 1, 1, 256, 2)
  end)

  it("runs over the rows where j is not an index", function()
    local product = new(
      "const double a[m][n], const double x[n], double y[m]",
      "if (i == 1) return; for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];"
    )
    local y = product(pl.array { { 1, 2 }, { 3, 4 }, { 5, 6 } }, pl.array { 1, 10 }, pl.zeros(3))
    assert.same({ 21, 0, 65 }, y:totable())
  end)

  it("visits each cell of its range once, however that is dealt", function()
    local visit, ways = compiled.visit(), { { backend = "serial" }, { pin = true } }
    for _, name in ipairs { "block", "cyclic", "block_cyclic", "dynamic", "guided", "static" } do
      table.insert(ways, { schedule = name })
    end
    for _, name in ipairs { "rows", "rows_cyclic", "columns", "tiles", "block_cyclic" } do
      table.insert(ways, { partition = name })
      table.insert(ways, { partition = pl.partition.grid { rows = 9, cols = 7, p = 4, scheme = name } })
      table.insert(ways, { partition = pl.partition.grid { rows = 6, cols = 4, p = 4, scheme = name } })
    end
    local function owners(row, col)
      return (row + col // 2) % 4 + 1
    end
    table.insert(ways, { partition = pl.partition.grid { rows = 9, cols = 7, owners = owners } })
    local expected = pl.zeros({ 9, 7 }, "i32")
    expected:view({ 2, 7 }, { 3, 6 }):fill(1)
    for _, options in ipairs(ways) do
      options.p, options.range = 4, { { 2, 7 }, { 3, 6 } }
      assert.same(expected:totable(), visit(pl.zeros({ 9, 7 }, "i32"), options):totable())
    end
    local long_rows = visit(pl.zeros({ 2, 70000 }, "i32"), { p = 1 })
    assert.same({ 1, 1 }, { pl.kernels.min(long_rows), pl.kernels.max(long_rows) })
    assert.equal(0, pl.kernels.sum(visit(pl.zeros({ 9, 7 }, "i32"), { margin = 4 })))
  end)

  it("reduces by sum, min and max, in floats or exactly", function()
    local x = compiled.whole_numbers(1003)
    for _, p in ipairs { 1, 3 } do
      assert.equal(pl.kernels.dot(x, x), compiled.dot()(x, x, { p = p }))
    end
    local least = new("const double x[n]", "if (x[i] < result) result = x[i];", { reduce = "min" })
    assert.same({ 2, math.huge }, { least(x + 2, { p = 3 }), least(pl.zeros(0)) })
    local most = new("long base", "result = max(result, base + i);", { reduce = "max", dtype = "i64" })
    assert.equal(-(1 << 60) + 99, most(-(1 << 60), { range = 100, p = 2 }))
  end)

  it("gives the same bits with and without its checks", function()
    local dot, x = compiled.dot(), pl.random(100003, "f64", 1)
    assert.equal(dot(x, x, { p = 2, check = true }), dot(x, x, { p = 2, check = false }))
  end)

  it("has one worker unless told, if its iterations may update one element", function()
    local count = new("const uint8_t x[n], long counts[256]", "counts[x[i]]++;")
    local x, profile = pl.random(1e6, "u8", 1), {}
    local counts = count(x, pl.zeros(256, "i64"), { profile = profile })
    assert.equal(1, profile.p)
    assert.same(pl.kernels.histogram(x):totable(), counts:totable())
    local sums = new("double x[n]", "if (i > 0) x[i] += x[i - 1];")(pl.zeros(1e6):fill(1), { profile = profile })
    assert.same({ 1, 1e6 }, { profile.p, sums[#sums] })
  end)

  it("tells the usual races from what only resembles them", function()
    local program = require "parlab.kernel.compiled.program"
    for body, races in pairs {
      ["x[i + 1] = 2 * x[i];"] = true,
      ["for (int c = 0; c < n; c++) m[i][c] = m[i - 1][c] + 1;"] = true,
      ["for (int k = 0; k < i; k++) x[i] -= m[i][k] * x[k];"] = true,
      ["for (int k = i + 1; k < n; k++) x[k] -= m[i][k];"] = true,
      ["x[i] = x[at[i]];"] = true,
      ["x[i % 8]++;"] = true,
      ["x[i + j] += m[i][j];"] = true,
      ["double *place = &x[at[i]]; *place += 1;"] = true,
      ["x[at[i]] = i;"] = false,
      ["x[i + 1] *= 2;"] = false,
      ["m[i / n][i % n] += 1;"] = false,
      ["long e = d - i; m[i][e] = m[i - 1][e] + m[i][e - 1];"] = false,
      ["m[i][j] = min(m[i][j], m[i][d] + m[d][j]);"] = false,
      ["for (int c = 1; c < n; c++) m[i][c] += m[i][c - 1];"] = false,
      ["for (long k = i * d; k < (i + 1) * d; k++) x[k] *= 2;"] = false,
    } do
      local args = "double x[n], double m[n][n], const int at[n], int d"
      local found = program("pl.kernel", { args = args, body = body, helpers = "", constants = {} })
      assert.equal(races, found.may_race.i, body)
    end
  end)

  it("profiles itself, with its flops and bytes", function()
    local profile = {}
    compiled.heat()(pl.zeros { 5, 6 }, pl.zeros { 5, 6 }, 1, { margin = 1, p = 2, profile = profile })
    assert.same({ 2, 7 * 12, 16 * 12 }, { #profile.busy, profile.flops, profile.bytes })
  end)

  it("refuses arguments that do not suit it", function()
    local heat, m = compiled.heat(), pl.zeros { 4, 8 }
    local left, right, over = m:view(nil, { 1, 4 }), m:view(nil, { 5, 8 }), m:view(nil, { 4, 7 })
    assert.is_truthy(heat(left, right, 1, { margin = 1 }))
    raises("heat: v is not const, so it must not overlap u", heat, left, over, 1)
    raises("heat: u must have 4 columns, got 8: the size cols is 4, from v", heat, left, m:copy(), 1)
    raises("heat: u must be a matrix of f64, got an f32 4x8 matrix", heat, m, m:copy("f32"), 1)
    raises("heat: u must be a matrix of f64, got an f64 vector of 3", heat, m, pl.zeros(3), 1)
    raises("heat: alpha must be a number, got nil", heat, left, right)
    raises("heat: give either margin or range", heat, left, right, 1, { margin = 1, range = 1 })
    local grid = pl.partition.grid { rows = 3, cols = 3, p = 2 }
    local message = "heat: the partition is for 3x3 cells, but the kernel runs over 4x4"
    raises(message, heat, left, right, 1, { partition = grid })
    local first = new("double y[n], const double a[n][m]", "const double *row = a[i]; y[i] = *row;")
    assert.is_truthy(first(pl.zeros(4), left))
    support.contains("uses a as a pointer", support.error_of(first, pl.zeros(4), left:transpose()))
  end)

  it("travels to workers, and runs as a task", function()
    local dot, heat, u = compiled.dot(), compiled.heat(), compiled.whole_numbers { 6, 6 }
    local norms = pl.parallel.map(6, function(row)
      return dot(u:row(row), u:row(row))
    end, { p = 2 })
    assert.equal(pl.kernels.dot(u:row(4), u:row(4)), norms[4])
    local graph, v = pl.dag.new(), pl.zeros { 6, 6 }
    graph:task("step", { run = { kernel = heat, v, u, 0.5, margin = 1 } })
    graph:task("norm", { after = { "step" }, run = { kernel = dot, v:column(2), v:column(2) } })
    local norm, expected = assert(graph:run { p = 2 }).results.norm, 0
    for _, row in ipairs(compiled.heat_in_lua(u, 0.5)) do
      expected = expected + row[2] ^ 2
    end
    assert.equal(expected, norm)
  end)

  it("takes its parents' results in a graph, arrays and numbers alike", function()
    local graph, result = pl.dag.new(), pl.dag.result
    local scale = new("double x[n], double by", "x[i] *= by;")
    graph:task("x", { run = { kernel = scale, pl.array({ { 1, 0 }, { 2, 0 } }):column(1), 2 } })
    graph:task("norm", { run = { kernel = compiled.dot(), result "x", result "x" } })
    graph:task("y", { run = { kernel = scale, pl.array { 1, 3 }, result "norm" } })
    graph:task("total", { run = { kernel = "sum", result "x" } })
    local results = assert(graph:run { p = 2 }).results
    assert.same({ { 20, 60 }, 6 }, { results.y:totable(), results.total })
  end)

  it("stops on Ctrl-C, though each iteration is slow #unsanitized #timed", function()
    local run = support.lua [[
      local slow = assert(pl.kernel { body = "for (int k = 0; k < 1e6; k++) result += sin(k + i);", reduce = "sum" })
      os.execute("(sleep 0.1; kill -INT $PPID) &")
      print(pcall(function() return slow { range = 1e9, p = 2 } end))
      print(slow { range = 0 })]]
    assert.matches("^false\t.*interrupted!\n0.0\n$", run.out)
  end)
end)

describe("a study of a compiled kernel #timed", function()
  local ONCE = { runs = 1, warmup = 0, ignore_load = true }
  local function measure(options)
    for name, value in pairs(ONCE) do
      options[name] = value
    end
    return assert(pl.measure(options))
  end

  it("has its losses and its work, for arrays that it makes or is given", function()
    local heat = compiled.heat()
    local function make(n)
      return pl.zeros { n, n }, pl.random { n, n }, 0.2
    end
    for _, given in ipairs { { n = 12, args = { alpha = 0.2 } }, { n = 12, args = make }, { args = { make(12) } } } do
      given.kernel, given.margin, given.p = heat, 1, { 1, 2 }
      local point = measure(given).points[2]
      assert.same({ 12, 700, 1600, 2 }, { point.n, point.work.flops, point.work.bytes, #point.busy[1] })
    end
    raises("pl.measure: give the kernel's scalar alpha, as in args = { alpha = 1 }", measure, { kernel = heat })
  end)

  it("sweeps a constant and a flag, which reach the code", function()
    local mark = new("double seen[n]", "seen[TILE + SHIFT] = 1;", {
      constants = { TILE = 0 },
      helpers = "#ifndef SHIFT\n#define SHIFT 0\n#endif",
    })
    local seen, params = pl.zeros(6), { TILE = { 1, 2 }, flags = { "-DSHIFT=3" } }
    measure { kernel = mark, args = { seen }, range = 1, p = 1, params = params }
    assert.same({ 0, 0, 0, 0, 1, 1 }, seen:totable())
  end)

  it("is not merged with one of another kernel by the same name", function()
    local dot = compiled.dot()
    local old = measure { kernel = dot, n = 8, p = 1 }
    assert.is_truthy(pl.merge(old, measure { kernel = dot, n = 8, p = 2 }))
    local other = measure { kernel = compiled.dot():with { flops = 2 }, n = 8, p = 2 }
    support.contains("their kernels differ", support.error_of(pl.merge, old, other))
    raises("pl.measure: the study to resume needs its kernel", pl.measure, { resume = old })
  end)
end)
