-- Each file of spec/mpi/on_ranks is a list of checks that all the ranks of a job run together.
local mpi = require "spec.mpi.support"

local it = mpi.is_expected and it or pending

local RUN_CHECKS = [[
  local checks = require "spec.mpi.on_ranks.%s"
  mpi.run(function()
    for _, check in ipairs(checks) do
      local passed, problem = xpcall(check[2], debug.traceback, world)
      assert(passed, passed or check[1] .. ": " .. tostring(problem))
      world:barrier()
    end
  end)
  io.write(world.rank == 0 and world.size .. " ranks passed" or "")]]

for _, subject in ipairs { "messages", "collectives", "kernels", "mapreduce" } do
  describe("MPI's " .. subject, function()
    for p = 1, 4 do
      it(("are right on %d ranks%s"):format(p, p == 3 and "" or " #slow"), function()
        local run = mpi.run(p, RUN_CHECKS:format(subject))
        assert.same({ "", p .. " ranks passed", 0 }, { run.err, run.out, run.code })
      end)
    end
  end)
end

describe("MPI", function()
  it("sends a kernel from pl.kernel to the other ranks #unsanitized", function()
    local run = mpi.run(
      2,
      [[local own = world.rank == 0 and assert(pl.kernel { body = "result += i;", reduce = "sum" })
      local sum = world:broadcast(own, 0)
      assert(world:allreduce(sum { range = { 5 * world.rank + 1, 5 * world.rank + 5 } }, "sum") == 45)]]
    )
    assert.same({ "", 0 }, { run.err, run.code })
  end)

  it("sorts and reduces on seven ranks, which need three stages", function()
    local run = mpi.run(
      7,
      [[for _, n in ipairs { 5, 7, 50, 1001 } do
        local sorted = mpi.kernels.sort(world:random(n, { dtype = "i32" })):collect()
        local expected = pl.random(n, "i32", 1):totable()
        table.sort(expected)
        assert(not sorted or table.concat(sorted:totable(), " ") == table.concat(expected, " "))
      end
      assert(world:allreduce(tostring(world.rank), function(a, b) return a .. b end) == "0123456")]]
    )
    assert.same({ "", 0 }, { run.err, run.code })
  end)

  it("steps the stencils on nine tiles, one of which has all eight neighbours", function()
    local run = mpi.run(
      9,
      [[for _, boundary in ipairs { "clamp", "wrap" } do
        local grid = world:random { 31, 29 }
        local found = mpi.kernels.jacobi(grid, { steps = 7, halo = 3, overlap = true, boundary = boundary })
        local expected = pl.kernels.jacobi(pl.random({ 31, 29 }, "f64", 1), { steps = 7, boundary = boundary })
        for i, value in pairs(found:collect() or {}) do assert(value == expected[i]) end
        assert(grid.down == 3)
        for _, name in ipairs { "blur", "life" } do
          local input = pl.random({ 31, 29 }, "f64", 1)
          for i, chance in pairs(input) do input[i] = chance < 0.3 and 1 or 0 end
          found = mpi.kernels[name](world:distribute(input), { steps = 7, halo = 3, boundary = boundary })
          expected = pl.kernels[name](input, { steps = 7, boundary = boundary })
          for i, value in pairs(found:collect() or {}) do assert(value == expected[i]) end
        end
      end]]
    )
    assert.same({ "", 0 }, { run.err, run.code })
  end)

  it("moves arrays of more than 2^31 bytes without a copy #unsanitized", function()
    local run = mpi.run(
      2,
      [[local n = (1 << 31) + 4099
      local a, marks = pl.zeros(n, "u8"), { 1, 1 << 28, (1 << 30) + 1, 1 << 31, (1 << 31) + 1, n }
      local function set(value) for i, at in ipairs(marks) do a[at] = value + i end end
      local function has(value) for i, at in ipairs(marks) do assert(a[at] == value + i, at) end end
      if world.rank == 0 then set(10) world:send(a, 1) else world:recv(0, 0, a) end
      has(10)
      if world.rank == 1 then set(20) end
      world:broadcast(a, 1, a)
      has(20)
      assert(pl.kernels.sum(a) == 6 * 20 + 21)
      world:allreduce(a, "or", a)
      has(20)
      local peak = io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)") * 1024
      assert(peak < 1.5 * n, peak)]]
    )
    assert.same({ "", 0 }, { run.err, run.code })
  end)
end)
