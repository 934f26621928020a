local pl = require "parlab"
local support = require "spec.support"

local close, contains = support.close, support.contains

-- Each of 8 cores does 10 Gflop/s and reads 10 GB/s, but together they read only 25 GB/s.
local function machine()
  return pl.machine {
    cpu = "small",
    processors = 8,
    peak = 80e9,
    bandwidth = 25e9,
    caches = { { level = 1, bytes = 1e4 }, { level = 2, bytes = 1e6 } },
    teams = { { p = 1, bandwidth = 10e9, l1 = 100e9, l2 = 50e9 } },
  }
end

--- A kernel's study with the given times and work, on that machine.
local function study_of(times, work, changes)
  local record = { machine = machine(), points = {}, traits = { dtype = "f64" } }
  for p, time in pairs(times) do
    table.insert(record.points, {
      p = p,
      samples = { time },
      serial = { p == 1 and work.serial or 0 },
      overhead = { 0 },
      busy = { { table.unpack(setmetatable({}, { __index = function() return time end }), 1, p) } },
      work = {
        flops = work.flops,
        bytes = work.bytes,
        written = work.written or 0,
        footprint = work.footprint or work.bytes,
        regions = 1,
      },
    })
  end
  for key, value in pairs(changes or {}) do
    record[key] = value
  end
  return require("parlab.study").from_record("spec", record)
end

local STREAM, DENSE = { flops = 1e9, bytes = 8e9 }, { flops = 100e9, bytes = 1e9 }

describe("study:roofline", function()
  it("holds a stream against the bandwidth of each team", function()
    local rows = study_of({ 1, 0.5, [8] = 0.4 }, STREAM):roofline()
    for i, limit in ipairs { 0.8, 0.4, 0.32 } do
      close(limit, rows[i].limit)
      close(0.8, rows[i].share)
      assert.same({ "memory", 0.125 }, { rows[i].bound, rows[i].intensity })
    end
    assert.matches("8 +0.125 +2.50 Gflop/s +20.0 GB/s +memory +80%%.*●", tostring(rows))
  end)

  it("holds arithmetic against the peak, which is twice as high in f32", function()
    local row = study_of({ [4] = 5 }, DENSE):roofline()[1]
    assert.same({ "arithmetic", 2.5, 0.5 }, { row.bound, row.limit, row.share })
    close(0.25, study_of({ [4] = 5 }, DENSE, { traits = { dtype = "f32" } }):roofline()[1].share)
  end)

  it("takes the cache that holds the data, and p private caches hold more", function()
    local rows = study_of({ 1, 1 }, { flops = 0, bytes = 1e9, footprint = 15000 }):roofline()
    assert.same({ "L2", "L1" }, { rows[1].bound, rows[2].bound })
    close(0.02, rows[1].limit)
    close(0.005, rows[2].limit)
    assert.equal("memory", study_of({ [8] = 1 }, { flops = 0, bytes = 2e6 }):roofline()[1].bound)
  end)

  it("counts cores, not hardware threads, and one worker for the serial back end", function()
    local threaded = pl.machine { processors = 8, cores = 4, peak = 80e9, bandwidth = 25e9 }
    local rows = study_of({ 9, [4] = 9, [8] = 9 }, DENSE):roofline { machine = threaded }
    assert.same({ 5, 1.25, 1.25 }, { rows[1].limit, rows[2].limit, rows[3].limit })
    assert.equal(
      10,
      study_of({ [4] = 9 }, DENSE, { traits = { take_turns = true } }):roofline()[1].limit
    )
  end)

  it("plots each point under its roof", function()
    local lines = require("parlab.study.roofline").plot({
      { rows = study_of({ 1 }, STREAM):roofline() },
    }).lines
    assert.same({ { 1, 10 }, { 0.125, 1 } }, {
      { lines[1].points[2].x, lines[1].points[2].y },
      { lines[2].points[1].x, lines[2].points[1].y },
    })
    contains("Far above 100%", tostring(study_of({ 0.1 }, STREAM):roofline()))
  end)

  it("lets work that writes reach the copy bandwidth", function()
    local other = pl.machine {
      processors = 1,
      peak = 1e12,
      bandwidth = 10e9,
      teams = { { p = 1, copy_bandwidth = 16e9 } },
    }
    local function limit(written)
      return study_of({ 1 }, { flops = 1, bytes = 8e9, written = written }):roofline({
        machine = other,
      })[1].limit
    end
    assert.same({ 0.8, 0.5 }, { limit(0), limit(4e9) })
  end)

  it("says what it lacks", function()
    local sum = assert(pl.measure { kernel = "sum", n = 10, runs = 1 })
    contains("give a machine, or measure with probe = true", select(2, pcall(sum.roofline, sum)))
    contains("has no rates", select(2, pcall(sum.roofline, sum, { machine = pl.machine() })))
    local typed = pl.study { p = { 1 }, time = { 1 } }
    contains("study of a kernel", select(2, pcall(typed.roofline, typed, { machine = machine() })))
  end)

  it("is in the print-out, the page and the saved study of a kernel that has a profile #timed", function()
    local dir <close> = support.folder()
    local options = { kernel = "matmul", n = 8, p = { 1, 2 }, runs = 1, machine = machine() }
    contains("must be a profile of this machine", select(2, pcall(pl.measure, options)))
    options.machine =
      pl.machine { cpu = pl.machine().cpu, processors = 1, peak = 1e10, bandwidth = 1e10 }
    local study = assert(pl.measure(options))
    contains("of the limit", tostring(study))
    assert(
      study:report(dir "a.html")
        and study:report(dir "a.svg", { plot = "roofline" })
        and study:save(dir "a.json")
    )
    assert.matches("Roofline.*Against the machine", support.read(dir "a.html"))
    assert.equal(0, support.shell("xmllint --noout " .. dir "a.svg").code)
    assert.same(study:roofline(), pl.load(dir "a.json"):roofline())
    assert.equal(2 * 8 ^ 3, study:roofline()[2].flops)
    assert.same(options.machine, pl.load_machine(dir "a.json"))
    assert(pl.machine({ processors = 4, peak = 1e11, bandwidth = 1e11 }):save(dir "m.json"))
    assert.matches(
      "p = 4: .* allows",
      support.parlab("analyze", dir "a.json", "--predict", 4, "--on", dir "m.json").out
    )
  end)
end)

describe("the diagnosis with a profile", function()
  it("says bandwidth only near the memory's limit", function()
    local diagnosis = study_of({ 1, [8] = 0.4 }, STREAM):diagnose()
    assert.equal("bandwidth", diagnosis.cause)
    contains("It moves 20.0 GB/s, which is 80% of", diagnosis.evidence)
    assert.equal("inflation", study_of({ 10, [8] = 4 }, STREAM):diagnose().finding)
    local cached = { flops = 1, bytes = 8e9, footprint = 100 }
    assert.equal("inflation", study_of({ 0.08, [8] = 0.015 }, cached):diagnose().finding)
  end)
end)

describe("machine:predict", function()
  it("divides the time until the bandwidth is used up", function()
    local study = study_of({ 1 }, STREAM)
    for p, time in pairs { 1, 0.5, 1 / 3, 0.32, [8] = 0.32 } do
      close(time, machine():predict(study, p).time)
    end
    assert.equal(
      "p = 8: 320 ms, speedup 3.12, efficiency 39%; memory allows 320 ms",
      tostring(machine():predict(study, 8))
    )
  end)

  it("keeps serial time, and adds the cost of the regions", function()
    local other = machine()
    other.teams[2] = { p = 2, fork_join = 0.25 }
    close(
      4 + 2 + 0.25,
      other:predict(study_of({ 20 }, { flops = 1e9, bytes = 8, serial = 4 }), 8).time
    )
  end)

  it("carries a run over to another machine", function()
    local large = pl.machine { processors = 100, peak = 2e12, bandwidth = 400e9 }
    -- Its cores compute twice as fast. What one reads is not known, so the 0.8 s of transfers stay.
    close(0.8 + 0.1, large:predict(study_of({ 1 }, STREAM), 1).time)
    close(0.02, large:predict(study_of({ 1 }, STREAM), 100).time)
    close((0.1 + 9.95) / 100, large:predict(study_of({ 20 }, DENSE), 100).time)
  end)

  it("keeps cached data in cache, and scales integer work by the clock", function()
    local other = pl.machine { processors = 8, peak = 20e9, bandwidth = 25e9, clock = 4e9 }
    local study = study_of({ 0.16 }, { flops = 0, bytes = 8e9, footprint = 100 })
    study.machine.clock = 2e9
    close(0.08 + 0.04, other:predict(study, 1).time)
    close(0.12 / 8, other:predict(study, 8).time)
  end)

  it("says what it lacks", function()
    local function complaint(study, p)
      return select(2, pcall(machine().predict, machine(), study, p))
    end
    contains("weak scaling", complaint(study_of({ 1, 1 }, STREAM, { scaling = "weak" }), 2))
    contains("a run at p = 1", complaint(study_of({ [2] = 1 }, STREAM), 4))
    contains("at most the machine's 8 processors", complaint(study_of({ 1 }, STREAM), 9))
    contains("another machine", complaint(pl.measure { kernel = "sum", n = 10, runs = 1 }, 2))
  end)
end)
