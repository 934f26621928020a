local pl = require "parlab"
local support = require "spec.support"

local k, raises = pl.kernels, support.raises

local function instruction_sets()
  local flags = support.read("/proc/cpuinfo")
  flags = os.getenv("PORTABLE") and "" or flags -- make's variable, for a build without the others
  return { "portable", flags:find(" avx2") and "avx2", flags:find(" avx512vl") and "avx512" }
end

describe("the kernels", function()
  for _, isa in ipairs(instruction_sets()) do
    for _, group in ipairs { "vectors", "matrices", "stencils" } do
      it(("agree with plain Lua: %s with %s"):format(group, isa), function()
        local run = support.lua(
          ([[
          for _, check in pairs(require "spec.kernels.reference.%s") do check() end
          print(pl.machine().isa, require("spec.kernels.reference.common").runs > 1000)]]):format(
            group
          ),
          "PARLAB_ISA=" .. isa
        )
        assert.same({ out = isa .. "\ttrue\n", err = "", code = 0 }, run)
      end)
    end
  end

  for _, isa in ipairs(instruction_sets()) do
    it("multiply matrices on a machine with small caches, with " .. isa, function()
      local run = support.lua(
        [[require("spec.kernels.reference.shapes").check(40, 2)]],
        "HWLOC_SYNTHETIC='l2:2(size=262144) core:1 pu:1' PARLAB_ISA=" .. isa
      )
      assert.same({ out = "", err = "", code = 0 }, run)
    end)
  end

  for _, isa in ipairs(instruction_sets()) do
    it("sort keys of few values that outgrow the caches, with " .. isa, function()
      local run = support.lua(
        [[
        for dtype, format in pairs { i64 = "i8", f32 = "f" } do
          local values, runs = {}, {}
          for i = 1, 97 do
            values[i] = string.pack(format, i * 13 % 97 - 48)
            runs[i] = string.pack(format, i - 49):rep(3001)
          end
          local keys = pl.array(table.concat(values):rep(3001), dtype)
          print(pl.kernels.sort(keys, { p = 3 }):tostring() == table.concat(runs))
        end]],
        "HWLOC_SYNTHETIC='l2:2(size=262144) core:1 pu:1' PARLAB_ISA=" .. isa
      )
      assert.same({ out = "true\ntrue\n", err = "", code = 0 }, run)
    end)
  end

  it("choose the widest instruction set, and refuse an unknown one", function()
    local sets = instruction_sets()
    assert.equal(
      (sets[3] or sets[2] or sets[1]) .. "\n",
      support.lua("print(pl.machine().isa)", "PARLAB_ISA=").out
    )
    support.contains(
      'PARLAB_ISA must be portable, avx2 or avx512, got "sse"',
      support.lua("pl.kernels.sum(pl.zeros(1))", "PARLAB_ISA=sse").err
    )
  end)

  it("give small products and blurs exactly", function()
    assert.same(
      { { 19, 22 }, { 43, 50 } },
      k.matmul(pl.array { { 1, 2 }, { 3, 4 } }, pl.array { { 5, 6 }, { 7, 8 } }):totable()
    )
    assert.same(
      { { 4, 2, 0 }, { 2, 1, 0 } },
      k.blur(pl.array { { 9, 0, 0 }, { 0, 0, 0 } }):totable()
    )
  end)

  it("give the textbook scan and compaction", function()
    assert.same(
      { 1, 1, 2, 2, 2, 3, 4, 5 },
      k.scan(pl.array({ 1, 0, 1, 0, 0, 1, 1, 1 }, "i32")):totable()
    )
    assert.same({ 4, 9, 8, 5, 7 }, k.compact(pl.array { 4, 0, 9, 0, 0, 8, 5, 7 }):totable())
  end)

  it("add a product only to an out that is given", function()
    local a, problem = pl.zeros { 2, 2 }, "out must be given, since an option such as beta adds to it"
    raises("pl.kernels.matmul: " .. problem, k.matmul, a, a, { beta = 1 })
  end)

  it("scan small integers without wrapping around", function()
    local bytes = pl.array({ 200, 50, 100 }, "u8")
    assert.equal("i64 vector of 3 {200, 250, 350}", tostring(k.scan(bytes)))
    assert.equal("u8 vector of 3 {200, 50, 50}", tostring(k.scan(bytes, { operation = "min" })))
    local out = pl.zeros(3, "u8")
    assert.same({ 0, 200, 250 }, k.scan(bytes, { out = out, exclusive = true }):totable())
    local problem = "element 3 of the result is 350, which out cannot hold as u8: use i64"
    raises("pl.kernels.scan: " .. problem, k.scan, bytes, { out = out })
  end)

  it("carry any scan from block to block", function()
    local rising, tens = pl.range(1.0, 50000), pl.zeros(50000):fill(10)
    tens[2] = 0 -- the later blocks' own products overflow
    for _, variant in ipairs { "tuned", "three_phase" } do
      local function last(a, operation)
        return k.scan(a, { operation = operation, variant = variant, p = 3 })[#a]
      end
      assert.same({ 1, -1, 0 }, { last(rising, "min"), last(-rising, "max"), last(tens, "product") })
    end
  end)

  it("scan to the same bits on any p, also with more workers than processors", function()
    local a = pl.random(2000003, "f64", 1)
    local expected = k.scan(a, { p = 1 })
    for _, p in ipairs { 2, 5, 32 } do
      assert.equal(0, #k.compact(k.scan(a, { p = p }) - expected, { p = p }))
    end
  end)

  it("count the queens of boards that are split by three rows and by four", function()
    assert.same({ 73712, 365596 }, { k.queens(13), k.queens(14) })
  end)

  it("find a bad weight in any tile, before a negative cycle", function()
    for _, bad in ipairs { { 130, 3, 0 / 0 }, { 70, 70, 0 / 0 }, { 64, 130, -math.huge } } do
      local d = pl.zeros({ 130, 130 }, "f32")
      d:set(1, 1, -1)
      d:set(table.unpack(bad))
      assert.error_matches(function()
        k.floyd_warshall(d)
      end, "must be a finite number")
    end
  end)

  it("put -0 below +0 in min and max", function()
    for _, dtype in ipairs { "f64", "f32" } do
      for _, at in ipairs { 1, 300, 1000 } do
        local zeros = pl.zeros(1000, dtype)
        zeros[at] = -0.0
        for _, options in ipairs { { p = 1 }, { p = 3 }, { p = 3, variant = "textbook" } } do
          assert.equal(-math.huge, 1 / k.min(zeros, options))
          assert.equal(math.huge, 1 / k.max(-zeros, options))
        end
        assert.equal(-math.huge, 1 / k.scan(zeros, { operation = "min" })[1000])
      end
    end
  end)

  it("sum to the same bits on any p when asked to", function()
    local a, plain, reproducible = pl.random(1000003, "f64", 1), {}, {}
    for p = 1, 9 do
      plain[k.sum(a, { p = p })] = true
      reproducible[k.sum(
        a,
        { p = p, reproducible = true, schedule = p % 2 == 0 and "dynamic" or "cyclic" }
      )] =
        true
    end
    assert.is_not_nil(next(plain, (next(plain))))
    assert.is_nil(next(reproducible, (next(reproducible))))
    support.close(next(plain), next(reproducible), 1e-12)
  end)

  it("let a NaN through Jacobi's residual", function()
    for _, col in ipairs { 1, 20, 40 } do
      local a = pl.zeros { 9, 40 }
      a:set(5, col, 0 / 0)
      local _, residual = k.jacobi(a, { p = 3 })
      assert.is_true(residual ~= residual)
    end
  end)

  it("let a NaN through min and max", function()
    for _, at in ipairs { 1, 500, 1000 } do
      local a = pl.random(1000, "f32")
      a[at] = 0 / 0
      for _, found in ipairs {
        k.min(a, { p = 3 }),
        k.max(a, { p = 1 }),
        k.max(a, { variant = "textbook" }),
      } do
        assert.is_true(found ~= found)
      end
    end
  end)

  it("run a stencil on a ready-made partition", function()
    local a = pl.random({ 9, 7 }, "f64", 1)
    local expected = k.blur(a, { steps = 3, variant = "textbook" }):totable()
    for _, options in ipairs {
      { p = 6, scheme = "block_cyclic", chunk = 2 },
      {
        owners = function(r, c)
          return r * c % 4 + 1
        end,
      },
    } do
      options.rows, options.cols = 9, 7
      local part, profile = pl.partition.grid(options), {}
      assert.same(expected, k.blur(a, { steps = 3, partition = part, profile = profile }):totable())
      assert.equal(part.p, profile.p)
      raises(
        "pl.kernels.blur: the partition is not for an f64 2x2 matrix",
        k.blur,
        pl.zeros { 2, 2 },
        { partition = part }
      )
    end
    raises(
      "pl.kernels.blur: partition goes with the variant partitioned",
      k.blur,
      a,
      { partition = "rows", variant = "tuned" }
    )
  end)

  it("store past the caches correctly #unsanitized", function()
    for _, kernel in ipairs { "scan", "triad" } do
      assert.is_nil(
        assert(pl.measure { kernel = kernel, n = 9000001, p = 3, runs = 1, warmup = 0 }).points[1].failures
      )
    end
  end)

  it("refuse what has no answer", function()
    raises("pl.kernels.min: a must not be empty", k.min, pl.zeros(0))
    raises(
      "pl.kernels.dot: a and b must be alike, got an f64 vector of 1 and an f64 vector of 2",
      k.dot,
      pl.zeros(1),
      pl.zeros(2)
    )
    raises(
      "pl.kernels.floyd_warshall: d must be square, got an f64 1x2 matrix",
      k.floyd_warshall,
      pl.zeros { 1, 2 }
    )
    assert.error_matches(function()
      k.floyd_warshall(pl.array { { 0, 0 / 0 }, { 1, 0 } })
    end, "must be a finite number")
    assert.error_matches(function()
      k.histogram(pl.array { 0.5, 1 })
    end, "a float must be in")
    raises("pl.kernels.queens: n must be at most 27", k.queens, 28)
    raises("pl.kernels.pi: n must be at least 1, got 0", k.pi, 0)
  end)

  it("sum across pieces", function()
    local a = pl.zeros(5000000, "u8")
    a[1], a[1 << 21], a[(1 << 21) + 1], a[#a] = 1, 2, 4, 8
    assert.same({ 15, 15 }, { k.sum(a, { p = 1 }), k.sum(a, { p = 2 }) })
  end)

  it("blur to the same bits on any p", function()
    local a = pl.random({ 100, 700 }, "f32", 1)
    assert.same(
      k.blur(a, { steps = 9, p = 1 }):totable(),
      k.blur(a, { steps = 9, p = 5 }):totable()
    )
  end)

  it("keep a NaN or an infinity where it belongs", function()
    local a = pl.zeros { 30, 30 }
    a:set(1, 1, 0 / 0)
    a:set(30, 30, math.huge)
    local blurred = k.blur(a, { steps = 2 })
    assert.is_true(blurred:get(3, 3) ~= blurred:get(3, 3))
    assert.same(
      { 0, 0, 0, math.huge },
      { blurred:get(4, 1), blurred:get(1, 4), blurred:get(1, 30), blurred:get(28, 28) }
    )
    assert.equal(0, k.matmul(a, a):get(2, 2))
  end)

  it("leave their input alone, and return out", function()
    local a, out = pl.random({ 9, 9 }), pl.zeros { 9, 9 }
    local before = a:totable()
    assert.equal(out, k.blur(a, { out = out, steps = 2 }))
    assert.equal(out, k.matmul(a, a, { out = out }))
    assert.same(before, a:totable())
  end)

  it("name what is wrong", function()
    local a, b = pl.zeros { 2, 3 }, pl.zeros { 3, 3 }
    raises("pl.kernels.sum: a must be an array (see pl.array), got a table", k.sum, { 1 })
    raises("pl.kernels.sum: p must be a whole number of at least 1, got 0", k.sum, a, { p = 0 })
    raises("pl.kernels.sum: p must be at most 4096 threads, got 5000", k.sum, a, { p = 5000 })
    raises(
      'pl.kernels.sum: unknown backend "pthread" (did you mean "pthreads"?)',
      k.sum,
      a,
      { backend = "pthread" }
    )
    raises(
      'pl.kernels.blur: unknown option "step" (did you mean "steps"?)',
      k.blur,
      a,
      { step = 1 }
    )
    raises(
      'pl.kernels.sum: unknown option "steps" (expected p, backend, variant, pin, profile, '
        .. "schedule, chunk, combine or reproducible)",
      k.sum,
      a,
      { steps = 1 }
    )
    raises(
      "pl.kernels.matmul: cannot multiply an f64 2x3 matrix by an f64 2x3 matrix: a must have as many columns as b has rows",
      k.matmul,
      a,
      a
    )
    assert.error_matches(function()
      k.matmul(a, b:copy("f32"))
    end, "element types must be the same")
    raises(
      "pl.kernels.blur: a must be a matrix of f64 or f32, got an f64 vector of 3",
      k.blur,
      pl.zeros(3)
    )
    raises(
      "pl.kernels.matmul: out must be an f64 2x3 matrix, got an f64 3x3 matrix",
      k.matmul,
      a,
      b,
      { out = b }
    )
    raises("pl.kernels.blur: out must be another array than a", k.blur, a, { out = a })
    assert.error_matches(function()
      k.matmul(pl.zeros { 1e7, 0 }, pl.zeros { 0, 1e7 })
    end, "not enough memory")
  end)
end)
