local pl = require "parlab"
local support = require "spec.support"

local contains, error_of = support.contains, support.error_of

--- Runs `parlab scale` in the folder. Its command logs each p, and reports 8 / p seconds.
local function scale(dir, options, command)
  dir("run.sh", 'echo $1 >>log; echo "took $((8 / $1))"\n' .. (command or ""))
  dir("log", "")
  local parlab = support.shell("realpath " .. support.build .. "/bin/parlab").out:match("[^\n]*")
  local run = support.shell(("cd %s && %s scale %s"):format(dir.path, parlab, options))
  return run, (support.read(dir "log"):gsub("\n", " "))
end

local SWEEP = "--processors 8 --warmup 0 --time-from took "
local COMMAND = " -- sh run.sh {p}"

local function runs_of(path)
  local runs = {}
  for _, row in ipairs(assert(pl.load(path)):rows()) do
    runs[row.p] = row.runs
  end
  return runs
end

describe("resuming a sweep #timed", function()
  it("takes only the runs that a kill left undone", function()
    local dir <close> = support.folder()
    local line = SWEEP .. "-p 1,2 --runs 3 --save s.json --resume" .. COMMAND
    local first = scale(dir, line, "[ $(wc -l <log) -lt 4 ] || kill -KILL $PPID")
    contains("starts afresh", first.err)
    assert.same({ 1, 2 }, runs_of(dir "s.json"))
    local second, log = scale(dir, line)
    assert.same({ 0, "1 2 1 " }, { second.code, log })
    assert.same({ 3, 3 }, runs_of(dir "s.json"))
    assert.is_nil(pl.load(dir "s.json").interrupted)
    assert.equal("", select(2, scale(dir, line)))
  end)

  it("adds points, and needs nothing but the file", function()
    local dir <close> = support.folder()
    scale(dir, SWEEP .. "-p 1,2 --runs 2 --save s.json" .. COMMAND)
    local run, log = scale(dir, "--resume s.json -p 4")
    assert.same({ 0, "4 4 " }, { run.code, log })
    assert.same({ 2, 2, [4] = 2 }, runs_of(dir "s.json"))
    assert.equal(4, pl.load(dir "s.json"):rows()[3].speedup)
    scale(dir, "--resume s.json --runs 3 --save t.json")
    assert.same({ 2, 3 }, { runs_of(dir "s.json")[1], runs_of(dir "t.json")[1] })
  end)

  it("refuses another workload before it runs or writes anything", function()
    local dir <close> = support.folder()
    scale(dir, SWEEP .. "-p 1 --runs 1 --env KEY=hunter2 --save s.json" .. COMMAND)
    local saved = support.read(dir "s.json")
    assert.not_matches("hunter2", saved)
    for options, complaint in pairs {
      [""] = "give --env for KEY",
      ["--env KEY=other"] = "their variables have different values",
      ["--env KEY=hunter2 -- sh run.sh 1"] = "command is sh run.sh {p} in one",
      ["--env KEY=hunter2 -n 5"] = "either every point has a problem size",
      ["--kernel sum"] = "needs its command",
    } do
      local run, log = scale(dir, "--resume s.json " .. options)
      assert.same({ 2, "", saved }, { run.code, log, support.read(dir "s.json") })
      contains(complaint, run.err)
    end
    assert.equal(1, scale(dir, "--resume typo.json" .. COMMAND).code)
    assert.equal(2, scale(dir, "--resume --save s.csv" .. COMMAND).code)
  end)

  it("measures a disturbed point again, and sets its old runs aside", function()
    local options = { command = { "echo", "t 2" }, time_from = "t", p = { 1, 2 }, runs = 2 }
    local study = assert(pl.measure(options))
    study.points[2].samples, study.points[2].disturbed = { 9, 9 }, true
    local point = assert(pl.measure { resume = study }).points[2]
    assert.same({ { 2, 2 }, { 9, 9 } }, { point.samples, point.set_aside.samples })
    assert.is_nil(point.disturbed)
  end)

  it("finds the size of a point that is added under weak scaling", function()
    local study = assert(pl.measure { kernel = "sum", n = 100, scaling = "weak", p = 1, runs = 1 })
    assert.equal(300, assert(pl.measure { resume = study, p = 3 }).points[2].n)
  end)

  it("takes a single n as that of the added point, where each p had its own", function()
    local options = { command = { "true" }, p = { 1, 2 }, n = { 100, 300 }, scaling = "weak", runs = 1 }
    local longer = assert(pl.measure { resume = assert(pl.measure(options)), p = 4, n = 900 })
    assert.equal(900, assert(pl.measure { resume = longer }).points[3].n)
  end)

  it("needs the functions again", function()
    local study = pl.measure { command = { "true" }, p = 1, runs = 1, time_from = function() return 9 end }
    contains("time_from is a Lua function in one", error_of(pl.measure, { resume = study, p = 2 }))
  end)

  it("continues a study of the first release", function()
    local old = assert(pl.load "spec/release/saved/kernel.json")
    old.machine.cpu = nil
    local study = assert(pl.measure { resume = old, p = 3, runs = 1 })
    assert.equal(#old.points + 1, #study.points)
    assert.same(old.points[1].samples, study.points[1].samples)
  end)

  it("checks the path of save first", function()
    local function never() error "it ran" end
    local _, message = pl.measure { fn = never, save = "/no/such/folder/s.json" }
    assert.equal("cannot write /no/such/folder/s.json: No such file or directory", message)
  end)
end)

describe("a long sweep without a terminal", function()
  it("logs a line now and then #timed", function()
    local run = support.lua [[
      local machine = require("parlab.core").machine
      local now = 0
      function machine.clock() return now end
      pl.measure { p = 1, runs = 100, progress = true, fn = function() now = now + 1 end }
      pl.measure { p = 2, runs = 100, fn = function() now = now + 1 end }]]
    local first = "parlab: run 11 starts after 10 s, at p = 1; about 9%d s left\n"
    assert.matches("^" .. first, run.err)
    assert.equal(5, select(2, run.err:gsub("\n", ""))) -- after 10, 20, 30, 45 and 68 s
  end)
end)

describe("pl.merge", function()
  local function measured(p, time, more)
    local options = more or {}
    options.command, options.time_from = options.command or { "true" }, function() return time end
    options.p, options.runs, options.processors = p, 3, options.processors or 64
    return assert(pl.measure(options))
  end

  it("pools the runs of one point, and keeps the others", function()
    local study = pl.merge(measured({ 1, 2 }, 8), measured({ 2, 4 }, 6))
    assert.same({ 8, 8, 8, 6, 6, 6 }, study.points[2].samples)
    assert.same({ 3, 6 }, { #study.points, #study.points[2].waited })
  end)

  it("counts no run twice", function()
    local time = 8 / 7 -- a round one may be another run's
    local study = measured(1, time)
    assert.same({ time, time, time }, pl.merge({ study, study }).points[1].samples)
    local options = { command = { "true" }, p = 1, runs = 3, ignore_load = true }
    local a, b = assert(pl.measure(options)), assert(pl.measure(options))
    options.resume, options.runs = a, 5
    local longer, other = assert(pl.measure(options)), assert(pl.measure(options))
    assert.equal(10, #pl.merge(pl.merge(b, a), longer, other, b).points[1].samples)
  end)

  it("prefers runs that had their processors", function()
    local point = pl.merge(measured(4, 8, { processors = 2 }), measured(4, 2)).points[1]
    assert.same({ { 2, 2, 2 }, { 8, 8, 8 } }, { point.samples, point.set_aside.samples })
    assert.is_nil(point.oversubscribed)
  end)

  it("refuses what is not one workload", function()
    local study, elsewhere = measured(1, 8), measured(2, 4)
    elsewhere.machine.cpu = "Z80"
    study.machine.cpu = "6502"
    contains("one ran on 6502, and the other on Z80", error_of(pl.merge, study, elsewhere))
    local other = measured(1, 8, { command = { "echo" } })
    contains("command is true in one, and echo in the other", error_of(pl.merge, study, other))
    local speedups = pl.study { p = { 1, 2 }, speedup = { 1, 2 } }
    contains("one gives times, and the other speedups", error_of(pl.merge, study, speedups))
    contains("there are no studies", error_of(pl.merge))
  end)
end)

describe("interleaving", function()
  it("takes the workloads' runs in turn", function()
    local log = {}
    local function workload(name)
      return { name = name, fn = function(p) table.insert(log, name .. p) end }
    end
    local options = { p = { 1, 2 }, runs = 2, warmup = 0, ignore_load = true }
    local studies = assert(pl.interleave({ workload "a", workload "b" }, options))
    assert.equal("a1 b1 a2 b2 b2 a2 b1 a1", table.concat(log, " "))
    assert.same({ "a", "b", 2 }, { studies[1].name, studies[2].name, studies[2]:rows()[2].runs })
  end)

  it("lets the gate tell a slowdown from a machine that drifts", function()
    local dir <close> = support.folder()
    local function gate(factor)
      local drifting = "echo >>%s; echo took $((%d * (100 + 3 * $(wc -l <%s))))"
      local log = dir("log", "")
      local words = { "compare", "--measure", "-p1", "--runs=8", "--time-from=took" }
      table.insert(words, "--fail-if-slower")
      table.insert(words, drifting:format(log, 10, log))
      table.insert(words, drifting:format(log, factor, log))
      return support.parlab(table.unpack(words)).code
    end
    assert.same({ 0, 1 }, { gate(10), gate(15) })
    contains("--runs goes with --measure", support.parlab("compare", "a", "b", "--runs=3").err)
  end)
end)
