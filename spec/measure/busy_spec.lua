local core = require "parlab.core"
local pl = require "parlab"
local support = require "spec.support"

local processors = pl.machine().processors

--- Keeps every processor busy, from a session of its own, until the variable is closed.
local function busy_machine(seconds)
  local line = ("setsid timeout %g sh -c 'while :; do :; done' >/dev/null 2>&1 & echo $!;")
  local ids = support.shell(line:format(seconds or 60):rep(processors)).out:gsub("\n", " ")
  return setmetatable({}, { __close = function() support.shell("kill " .. ids) end })
end

local LOOP = "require('parlab').kernels.synthetic(30000, { p = {p} })"
local WORKLOADS = {
  command = { command = { support.LUA, "-e", LOOP } },
  ["command of many short processes"] = {
    command = "seq 40 | xargs -P{p} -n1 " .. support.LUA .. " -e 'for _ = 1, 2e5 do end os.exit()'",
    shell = true,
  },
  kernel = { kernel = "synthetic", n = 30000 },
  ["function"] = { fn = function(p) pl.kernels.synthetic(30000, { p = p }) end },
}

local function measure(workload, options)
  for name, value in pairs(workload) do
    options[name] = value
  end
  options.p = options.p or processors
  return assert(pl.measure(options))
end

describe("the rule for a disturbed run", function()
  --- One second on `machine.processors`, of which the run and the others kept so many busy.
  local function judge(run, machine)
    local busy = run.cpu + machine.others
    local stolen = machine.stolen or 0
    local before = { time = 0, own = 0, busy = 0, idle = 0, stolen = 0, pressure = 0 }
    local after = {
      time = 1,
      processors = machine.processors,
      own = run.cpu,
      busy = busy,
      idle = machine.processors - busy - stolen,
      stolen = stolen,
      pressure = machine.pressure or 0,
    }
    run.time, run.elapsed, run.ran, run.turns = 1, 1, run.ran or run.cpu, run.turns or 100
    return core.load.judge(before, after, run).by
  end

  it("needs both the waiting and the others", function()
    local two = { processors = 2, others = 0.67 }
    assert.equal("processes", judge({ p = 2, cpu = 1.33, waited = 0.67 }, two))
    assert.is_nil(judge({ p = 1, cpu = 1, waited = 0.001 }, { processors = 2, others = 1 }))
    assert.is_nil(judge({ p = 8, cpu = 1.97, waited = 6 }, { processors = 2, others = 0.03 }))
  end)

  it("finds one busy core among many, and one that a pinned thread shares", function()
    local many = { processors = 64, others = 0.5 }
    assert.equal("processes", judge({ p = 64, cpu = 63.5, waited = 0.5 }, many))
    assert.equal("processes", judge({ p = 2, cpu = 1.5, waited = 0.5 }, many))
    assert.is_nil(judge({ p = 64, cpu = 63.8, waited = 0.2 }, { processors = 64, others = 0.2 }))
  end)

  it("does not blame others for the cost of waking up", function()
    local run = { p = 4, cpu = 2, waited = 0.5, turns = 20000 }
    assert.is_nil(judge(run, { processors = 64, others = 8 }))
  end)

  it("judges processes that it did not see by the machine's pressure", function()
    local machine = { processors = 2, others = 0.67, pressure = 0.5 }
    assert.equal("processes", judge({ p = 2, cpu = 1.33, ran = 0, waited = 0 }, machine))
    machine = { processors = 2, others = 2, pressure = 1 }
    assert.is_nil(judge({ p = 1, cpu = 0.001, ran = 0, waited = 0 }, machine))
  end)

  it("counts what a hypervisor takes from a program that computes", function()
    local machine = { processors = 2, others = 0, stolen = 0.5 }
    assert.equal("hypervisor", judge({ p = 2, cpu = 1.5, waited = 0 }, machine))
    machine = { processors = 64, others = 0, stolen = 0.64 }
    assert.is_nil(judge({ p = 64, cpu = 63, waited = 0 }, machine))
  end)
end)

describe("a machine that stays busy #unsanitized #timed", function()
  for name, workload in pairs(WORKLOADS) do
    it("gives no diagnosis of a " .. name, function()
      local _ <close> = busy_machine()
      local study = measure(workload, { budget = 0.8, min_runs = 3 })
      local diagnosis, point = study:diagnose(), study.points[1]
      assert.same({ "unknown", "busy_machine" }, { diagnosis.cause, diagnosis.finding })
      assert.is_true(point.waited[1] > 0 and point.others[1] > 0)
    end)
  end

  it("counts every run with ignore_load", function()
    local _ <close> = busy_machine()
    local point = measure(WORKLOADS.kernel, { runs = 3, ignore_load = true }).points[1]
    assert.same({ 3, 3 }, { #point.samples, #point.waited })
    assert.is_nil(point.disturbed or point.set_aside)
  end)

  it("marks a probe's profile", function()
    local _ <close> = busy_machine()
    local machine = assert(pl.machine { probe = true, budget = 0.1 })
    assert.is_true(machine.disturbed)
    support.contains("busy during the probe", tostring(machine))
    local study = assert(pl.measure { kernel = "sum", n = 1e4, p = 1, runs = 1, machine = machine })
    assert.is_true(machine:predict(study, 1).guess and study:roofline()[1].disturbed)
  end)
end)

describe("a disturbed study", function()
  local function disturbed()
    local study = pl.study { p = { 1, 2 }, time = { { 8, 8, 8 }, { 7.9, 8, 8.1 } } }
    study.points[2].disturbed = true
    return study
  end

  it("predicts only guesses, whose interval holds perfect scaling", function()
    local prediction = disturbed():predict(8)
    assert.is_true(prediction.guess and prediction.low <= 1)
    support.contains("busy", prediction.reason)
    assert.is_true(disturbed():fit({ model = "amdahl" }).disturbed)
  end)

  it("leaves a disturbed point out of a curve that stands without it", function()
    local study = pl.study { p = { 1, 2, 4, 8 }, time = { 80, 40, 20, 70 } }
    study.points[4].disturbed = true
    support.close(10, study:predict(8).time, 0.05)
    assert.equal("busy_machine", study:diagnose().finding)
  end)

  it("plans nothing as safe", function()
    local plan = disturbed():plan { deadline = 100 }
    assert.is_true(plan.disturbed and plan.fastest.guess and plan.safe == nil)
    support.contains("the machine was busy", tostring(plan))
  end)

  it("passes no gate, and fails none for its efficiency", function()
    local dir <close> = support.folder()
    assert(disturbed():save(dir "s.json"))
    for _, least in ipairs { "10%", "90%" } do
      local run = support.parlab("analyze", dir "s.json", "--min-efficiency", least)
      assert.equal(1, run.code)
      support.contains("kept the machine busy", run.err)
    end
  end)

  it("is one if only its baseline is", function()
    local study = pl.study { p = { 1, 2 }, time = { 8, 4 }, baseline = 16 }
    study.baselines[1].disturbed = true
    assert.equal("busy_machine", study:diagnose().finding)
  end)
end)

-- These need the machine to themselves, so CI runs them apart from its other checks.
describe("a machine that is otherwise #quiet #unsanitized #timed", function()
  local function is_quiet()
    local before = core.load.read()
    core.load.pause(0.3)
    return core.load.others(before, core.load.read()) < 0.05
  end

  local function it_if_quiet(name, body)
    it(name, function()
      if not (os.getenv("CI") or is_quiet()) then
        return pending("other programs are running")
      end
      body()
    end)
  end

  for name, workload in pairs(WORKLOADS) do
    it_if_quiet("is not called busy by an oversubscribed " .. name, function()
      local study = measure(workload, { p = { processors, 4 * processors }, runs = 3 })
      assert.is_nil(study.points[1].disturbed or study.points[2].disturbed)
    end)
  end

  it_if_quiet("repeats the runs of a busy spell, and keeps them out of the medians", function()
    local _ <close> = busy_machine(1)
    local point = measure(WORKLOADS.command, { min_runs = 3, max_runs = 5, warmup = 0 }).points[1]
    assert.is_nil(point.disturbed)
    assert.same({ 5, true }, { #point.samples, #point.set_aside.samples > 0 })
    for i, time in ipairs(point.samples) do
      assert.is_true(math.min(point.waited[i], point.others[i]) < 0.35 * time)
    end
  end)

  it_if_quiet("takes a server that works only for the program as a part of it", function()
    local dir <close> = support.folder()
    local burn = support.LUA .. " -e 'while os.clock() < 0.2 do end'"
    local serve = ("cd %s; while read -r _ <in; do %s wait; echo >out; done"):format(
      dir.path,
      (burn .. " & "):rep(processors)
    )
    local start = "mkfifo %s %s; setsid timeout 60 sh -c %s >/dev/null 2>&1 & echo $!"
    local id = support.shell(start:format(dir "in", dir "out", support.quote(serve))).out
    finally(function() support.shell("kill " .. id) end)
    local client = ("echo >%s; %s; cat %s"):format(dir "in", burn, dir "out")
    local study = assert(pl.measure { command = client, shell = true, p = 1, runs = 3 })
    assert.same({ false, 3 }, { study:rows()[1].disturbed, study:rows()[1].runs })
  end)
end)
