-- Long work goes to a device in pieces. oclgrind_spec.lua checks every built-in kernel in small ones.
local opencl = require "spec.opencl.support"

describe("long work on a device #unsanitized", function()
  if not opencl.device(it, pending) then
    return
  end

  it("is cut in groups and in depth, and gives the same result", function()
    local code = [[
      local function whole_numbers(shape) return (pl.random(shape, "u8", 1) % 7):copy "f32" end
      local a, b, c = whole_numbers { 200, 70 }, whole_numbers { 70, 99 }, whole_numbers { 200, 99 }
      local profile = {}
      local expected = pl.kernels.matmul(a, b, { out = c:copy(), alpha = 2, beta = 3 })
      assert(pl.kernels.matmul(a, b, { out = c, alpha = 2, beta = 3, tune = 1, backend = "opencl",
        device = device, p = 1, profile = profile }))
      assert(c:tostring() == expected:tostring())
      print(profile.launches)]]
    assert.equal("2\n", opencl.run(code))
    -- Five stretches of the depth, of at least 3 x 4 groups.
    assert.is_true(tonumber(opencl.run(code, "PARLAB_OPENCL_WORK=1e3")) > 5 * 12)
    assert.equal(
      'nil\tPARLAB_OPENCL_WORK must be a number from 1 to 1e12, got "lots"\n',
      opencl.run([[print(pl.kernels.sum(device:zeros(1, "f32")))]], "PARLAB_OPENCL_WORK=lots")
    )
  end)

  it("visits each index of a pl.kernel once, and goes on with its reduction", function()
    local code = [[
      local visit = assert(pl.kernel { args = "int seen[m][n]", reduce = "sum", dtype = "i64",
        body = "seen[i][j]++; result += i + j;" })
      for _, variant in ipairs { "vector", "coalesced" } do
        for _, shape in ipairs { { 301, 7 }, { 3, 5003 } } do
          local seen, profile = pl.zeros(shape, "i32"), {}
          local sum = assert(visit(seen,
            { backend = "opencl", device = device, variant = variant, profile = profile }))
          assert(pl.kernels.min(seen) == 1 and pl.kernels.max(seen) == 1)
          assert(sum == #seen * (shape[1] + shape[2] - 2) // 2)
          print(profile.launches > 1)
        end
      end]]
    assert.equal(("false\n"):rep(4), opencl.run(code))
    for _, work in ipairs { "1e3", "7e4" } do
      assert.equal(("true\n"):rep(4), opencl.run(code, "PARLAB_OPENCL_WORK=" .. work))
    end
  end)

  -- Each would take many minutes. The call before it compiles.
  for name, code in pairs {
    ["many launches"] = [[
      local function work(scale) return pl.kernels.blur(a, { steps = scale }) end]],
    ["one long range"] = [[
      local function work(scale)
        return pl.kernels.mandelbrot(math.min(scale, 2000), { steps = 1e6, tune = 1, backend = "opencl", device = device })
      end]],
    ["a pl.kernel with a loop"] = [[
      local spin = assert(pl.kernel { args = "double x", reduce = "sum",
        body = "for (int k = 0; k < 999; k++) result += sqrt(x + i + k);" })
      local function work(scale) return spin(2, { range = scale, backend = "opencl", device = device }) end]],
  } do
    it("stops at Ctrl-C in " .. name .. " #timed", function()
      local out = opencl.run([[local a = device:zeros({ 64, 64 }, "f32")]] .. code .. [[
        assert(work(2))
        local signal <close> = io.popen "sleep 0.1; kill -INT $PPID"
        print(pcall(work, 1e15))
        print(pl.kernels.sum(a))]], "timeout --foreground 60")
      assert.matches("^false\t.*interrupted!\n0.0\n$", out)
    end)
  end
end)
