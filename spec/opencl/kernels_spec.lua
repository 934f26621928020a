local core = require "parlab.core"
local opencl = require "spec.opencl.support"
local pl = require "parlab"
local support = require "spec.support"

local k = pl.kernels

describe("the built-in kernels on a device", function()
  local device = opencl.device(it, pending)
  if not device then
    return
  end

  local function on(options)
    options = options or {}
    options.backend, options.device = "opencl", device
    return options
  end

  local function agree(options, count)
    local found = device:check(options)
    assert.is_true(found.passed, tostring(found))
    assert.equal(count, #found)
  end

  it("agree with the CPU", function()
    agree({}, 20)
  end)

  it("agree with the CPU in the variants for GPUs", function()
    agree({ variants = { "coalesced", "registers", "tiled", "naive" }, dtypes = { "f32" } }, 18)
  end)

  it("would not pass the check with a wrong result", function()
    local triad = core.kernels.triad
    finally(function()
      core.kernels.triad = triad
    end)
    core.kernels.triad = function(a, b, options)
      local out = triad(a, b, options)
      if options.backend and #out > 1000 then
        out[1000] = out[1000] * 1.001
      end
      return out
    end
    local found = device:check { kernels = { "triad" } }
    assert.is_false(found.passed)
    assert.matches("^triad .* failed at size 1031: element 1000 is .*\n0 of 1 ", tostring(found))
  end)

  it("are checked on a large device with several chunks in each block", function()
    local sum, longest = core.kernels.sum, 0
    finally(function()
      core.kernels.sum = sum
    end)
    core.kernels.sum = function(a)
      longest = math.max(longest, #a)
      return sum(a)
    end
    local large = { units = 40, type = "gpu" }
    require "parlab.opencl.check"(large, { kernels = { "sum" }, dtypes = { "f32" } })
    assert.is_true(longest > 40 * 16 * 2048, longest)
  end)

  for _, variant in ipairs { "vector", "coalesced" } do
    it("reduce every type as plain Lua does, in " .. variant, function()
      for _, dtype in ipairs { "f64", "f32", "i64", "i32", "u8" } do
        local least = dtype == "u8" and 1 or -200
        for _, n in ipairs { 1, 63, 1025, 70001 } do
          local a, b, dot = {}, {}, 0
          for i = 1, n do
            a[i], b[i] = least + 1 + i * 37 % 101, i * 11 % 251
          end
          a[n // 3 + 1] = 250
          a[n] = least
          for i = 1, n do
            dot = dot + a[i] * b[i]
          end
          local x, y, how = pl.array(a, dtype), pl.array(b, dtype), on { variant = variant }
          assert.same(
            { dot, least, n == 1 and least or 250 },
            { k.dot(x, y, how), k.min(x, how), (k.max(x, how)) },
            dtype .. " " .. n
          )
        end
      end
      local wide = pl.array({ math.maxinteger - 1, math.mininteger, math.maxinteger }, "i64")
      local how = on { variant = variant }
      assert.same({ math.mininteger, math.maxinteger }, { k.min(wide, how), (k.max(wide, how)) })
      assert.equal(5, k.dot(wide, wide, how)) -- (-2)^2 + 0 + (-1)^2, as it wraps around
    end)

    it("keep a NaN in a reduction, wherever it is, in " .. variant, function()
      for _, dtype in ipairs { "f64", "f32" } do
        for _, at in ipairs { 1, 2, 517, 1025, 5002, 5003 } do
          local a, how = pl.random(5003, dtype), on { variant = variant }
          a[at] = 0 / 0
          for _, found in ipairs { k.dot(a, a, how), k.min(a, how), (k.max(a, how)) } do
            assert.is_true(found ~= found, dtype .. " at " .. at)
          end
        end
      end
    end)

    it("treat special values as the CPU does, in " .. variant, function()
      local nan, huge = 0 / 0, math.huge
      local sorted =
        k.sort(pl.array({ nan, 0.0, huge, -0.0, -nan, -huge, -1 }, "f32"), on { variant = variant })
      assert.same(
        { -huge, -1, -huge, huge, huge },
        { sorted[1], sorted[2], 1 / sorted[3], 1 / sorted[4], sorted[5] }
      )
      assert.is_true(sorted[6] ~= sorted[6] and sorted[7] ~= sorted[7])

      local grid = pl.zeros({ 9, 41 }, "f32")
      for _, at in ipairs { 1, 200, #grid } do
        local spoilt = grid:copy()
        spoilt[at] = nan
        local _, residual = k.jacobi(spoilt, on { variant = variant, steps = 0 })
        assert.is_true(residual ~= residual)
      end

      -- In f32, 0.7 is just below 7/10, and times 10 it rounds up to 7.
      local counts = k.histogram(pl.array({ 0.7 }, "f32"), on { variant = variant, bins = 10 })
      assert.equal(1, counts[7])
      support.raises(
        "pl.kernels.histogram: a float must be in [0, 1), and an integer from 0 to bins - 1",
        k.histogram,
        pl.array({ 0.5, 1 }, "f32"),
        on { variant = variant }
      )

      local d = pl.array({ { 9, 4, huge }, { huge, 0, -1 }, { huge, huge, 0 } }, "f32")
      assert.same(
        { { 0, 4, 3 }, { huge, 0, -1 }, { huge, huge, 0 } },
        k.floyd_warshall(d, on { variant = variant }):totable()
      )
      d:set(3, 2, 0.5)
      opencl.fails(
        "^there is a negative cycle through vertex 3$",
        k.floyd_warshall(d, on { variant = variant })
      )
      d:set(3, 2, nan)
      assert.error_matches(function()
        k.floyd_warshall(d, on { variant = variant })
      end, "a weight must be")
    end)
  end

  it("leave their result where their input is", function()
    local a <close> = device:upload(pl.array({ 4, 0, 9, 0, 8 }, "f32"))
    local kept <close> = k.compact(a)
    assert.same({ 3, 3, device }, { #kept, kept.shape, kept.device })
    assert.equal(kept, k.sort(kept))
    assert.same({ 4, 12, 21 }, k.scan(kept):download():totable())
    assert.same({ 7, 11, 12 }, k.triad(kept, pl.array({ 1, 1, 1 }, "f32")):download():totable())
    local here, there = pl.zeros(3, "f32"), device:zeros({ 8, 8 }, "i32")
    assert.same({ 16, 32, 36 }, k.triad(kept, kept, { out = here }):totable())
    assert.equal(there, k.mandelbrot(8, { backend = "opencl", out = there, profile = {} }))
    assert.same(k.mandelbrot(8):totable(), there:download():totable())
  end)

  it("give the queueing, upload, kernel and download times", function()
    local a, copied, shared = pl.random(1 << 20, "f32"), {}, {}
    k.scan(a, on { copy = true, profile = copied })
    k.scan(a, on { profile = shared })
    for _, phase in ipairs { "queueing", "upload", "kernel", "download" } do
      assert.is_true(copied[phase] > 0, phase)
    end
    assert.is_true(copied.queueing + copied.upload + copied.kernel + copied.download <= copied.time)
    assert.same(
      { 0, 2, "vector", 8 << 20, device.name },
      { shared.upload, shared.launches, shared.variant, shared.bytes, shared.device }
    )
  end)

  it("are built once", function()
    local a, profile = pl.random(100, "f32"), {}
    k.sum(a, on { group = 32, profile = profile })
    assert.same({ "coalesced", 32 }, { profile.variant, profile.group })
    local builds = device:usage().builds
    k.sum(pl.random(5000, "f32"), on { group = 32 })
    assert.equal(builds, device:usage().builds)
  end)

  it("refuse what they cannot do", function()
    local a = pl.random(4, "f32")
    local there <close> = device:upload(a)
    for message, call in pairs {
      ["queens: the back end opencl does not have this kernel"] = { k.queens, 4, on() },
      ["min: a must not be empty"] = { k.min, pl.zeros(0), on() },
      ["dot: a and b must be alike"] = { k.dot, a, pl.zeros(4), on() },
      ['max: unknown option "combine"'] = { k.max, a, on { combine = "tree" } },
      ['sum: unknown option "pin"'] = { k.sum, a, on { pin = true } },
      ['sum: unknown option "device"'] = { k.sum, a, { device = 1 } },
      ['unknown backend "opencll" (did you mean "opencl"?)'] = { k.sum, a, { backend = "opencll" } },
      ['unknown backend for a device array "serial"'] = { k.sum, there, { backend = "serial" } },
      ['unknown variant "textbook" (expected vector or coalesced)'] = {
        k.sum,
        a,
        on { variant = "textbook" },
      },
      ["group must be a power of two, got 48"] = { k.sum, a, on { group = 48 } },
      ["the variant vector has groups of one"] = { k.sum, a, on { group = 2, variant = "vector" } },
      ["tune must be a whole number from 1 to 2"] = { k.sum, a, on { tune = 3 } },
      ["one must be a matrix"] = { k.matmul, there, there },
      ["out must be another array than a"] = { k.scan, there, { out = there } },
      ["out must be an f32 vector of 4"] = { k.scan, there, { out = pl.zeros(4) } },
    } do
      support.contains(message, select(2, pcall(table.unpack(call))))
    end
  end)
end)
