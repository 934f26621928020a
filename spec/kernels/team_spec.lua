local pl = require "parlab"
local support = require "spec.support"

local k = pl.kernels

local PRELUDE = [[
local function status(key, task)
  local file <close> = assert(io.open((task or "/proc/self") .. "/status"))
  return file:read("a"):match(key .. ":%s*(%S+)")
end
local function others()
  local tasks = {}
  for task in require("lfs").dir("/proc/self/task") do
    tasks[#tasks + 1] = tonumber(task) and task ~= status("\nPid") and "/proc/self/task/" .. task or nil
  end
  return tasks
end
local a = pl.array { 1, 2, 3 }
]]

local function output(code, prefix)
  return support.output(support.lua(PRELUDE .. code, prefix))
end

describe("the team", function()
  for _, backend in ipairs { "pthreads", "openmp", "serial" } do
    it("records each worker's busy time on " .. backend, function()
      local profile = {}
      local burnt = k.synthetic(
        40000,
        { p = 3, serial = 0.25, imbalance = 0.5, backend = backend, profile = profile }
      )
      assert.is_true(burnt >= 0.04)
      assert.same({ 3, 3 }, { profile.p, #profile.busy })
      -- Wall time can only exceed the processor time that was planted.
      assert.is_true(
        profile.serial >= 0.01 and profile.busy[1] >= 0.02 and profile.busy[3] >= 0.005
      )
      support.close(
        profile.time,
        profile.serial + profile.overhead + math.max(table.unpack(profile.busy))
      )
    end)
  end

  it("runs a small input on one worker, and a large one on all", function()
    local profile = {}
    k.sum(pl.zeros(100), { profile = profile })
    assert.equal(1, profile.p)
    k.synthetic(100 * pl.machine().processors, { profile = profile })
    assert.equal(pl.machine().processors, profile.p)
    assert.equal(
      "1\n",
      output("print(pl.machine().processors)", "taskset -c $(taskset -cp $$ | grep -o '[0-9]*$')")
    )
  end)

  it("profiles only the workers that ran", function()
    local profile = {}
    for n, ran in pairs { [8] = 1, [200] = 4 } do
      k.matmul(pl.zeros { n, n }, pl.zeros { n, n }, { p = 4, profile = profile })
      assert.same({ ran, ran }, { profile.p, #profile.busy })
    end
    k.sort(pl.array "bytes are counted by the caller", { p = 4, profile = profile })
    assert.equal(1, profile.p)
  end)

  it("keeps its threads between calls, asleep and deaf to signals #timed", function()
    assert.equal(
      "1\n4\nS\ttrue\n",
      output [[
      print(status("Threads"))
      for _ = 1, 50 do pl.kernels.sum(a, { p = 4 }) end
      print(status("Threads"))
      local task = others()[1]
      for _ = 1, 100 do
        if status("State", task) == "S" then break end
        os.execute("sleep 0.05")
      end
      print(status("State", task), tonumber(status("SigBlk", task), 16) & 2 == 2)]]
    )
  end)

  it("wakes threads that have gone to sleep", function()
    for _ = 1, 30 do
      k.synthetic(1500, { p = 1 })
      assert.equal(6, k.sum(pl.array { 1, 2, 3 }, { p = 3 }))
    end
  end)

  it("leaves every affinity as it was", function()
    local check = [[
      local before = status("Cpus_allowed")
      pl.kernels.sum(a, { p = 2, pin = true })
      local pooled = status("Cpus_allowed", others()[1])
      pl.kernels.sum(a, { p = 2, backend = "openmp" })
      print(before == pooled, before == status("Cpus_allowed"))]]
    assert.equal("true\ttrue\n", output(check))
    assert.equal("true\ttrue\n", output(check, "OMP_PROC_BIND=true"))
  end)

  it("pins a worker while it works #timed", function()
    support.contains(
      "pinned",
      output [[
      local watcher = io.popen(("for i in $(seq 200); do grep -q 'Cpus_allowed_list:.[0-9]*$' /proc/%s/status"
        .. " && echo pinned && break; sleep 0.01; done"):format(status("\nPid")))
      pl.kernels.synthetic(300000, { p = 1, pin = true })
      print(watcher:read("a"))]]
    )
  end)

  it("loads OpenMP only when asked to", function()
    assert.equal(
      "false\ntrue\n",
      output [[
      for _, backend in ipairs { "pthreads", "openmp" } do
        pl.kernels.sum(a, { p = 2, backend = backend })
        print(io.open("/proc/self/maps"):read("a"):find("omp[^/]*%.so") ~= nil)
      end]]
    )
  end)

  it("reports threads that cannot start, and works afterwards #unsanitized", function()
    assert.matches(
      "^nil\tcannot start 4096 threads: .*\n6.0\n$",
      output(
        "print(pl.kernels.sum(a, { p = 4096 })) print(pl.kernels.sum(a, { p = 2 }))",
        "ulimit -s 8192; ulimit -v 1000000;"
      )
    )
  end)

  it("leaves an interrupted sort with all its values #timed", function()
    assert.equal(
      "false\ttrue\n",
      output [[
      local values = pl.random(2e6, "f64", 1)
      local expected = pl.kernels.sort(values:copy())
      os.execute("(sleep 0.3; kill -INT $PPID) &")
      local finished = pcall(function() repeat pl.kernels.sort(values, { p = 2 }) until false end)
      print(finished, pl.kernels.dot(pl.kernels.sort(values), expected) == pl.kernels.dot(expected, expected))]]
    )
  end)

  for name, call in pairs {
    synthetic = "pl.kernels.synthetic(1e12)",
    queens = "pl.kernels.queens(25)",
    pi = "pl.kernels.pi(1e15)",
    life = "pl.kernels.life(pl.zeros { 99, 99 }, { steps = 1e12 })",
    matmul = "pl.kernels.matmul(pl.zeros { 2000, 2000 }, pl.zeros { 2000, 2000 }, { variant = 'kji' })",
    blur = "pl.kernels.blur(pl.zeros { 300, 300 }, { steps = 1e12, p = 2 })",
  } do
    it("stops " .. name .. " on Ctrl-C, and works afterwards #timed", function()
      assert.matches(
        "^false\t.*interrupted!\n6.0\n$",
        output(([[
        os.execute("(sleep 0.3; kill -INT $PPID) &")
        print(pcall(function() return %s end))
        print(pl.kernels.sum(a, { p = 2 }))]]):format(call))
      )
    end)
  end
end)
