local core = require "parlab.core"
local json = require "dkjson"
local pl = require "parlab"
local planted = require "spec.trace.planted"
local support = require "spec.support"

local contains = support.contains

describe("a trace on real processors", function()
  local IDEAL = { p = 64, time = 1, low = 0.95, high = 1.05, work = 64 }

  local function project(contention, trace)
    contention.p, contention.time = 2, 32 * (contention.inflation or 1)
    return core.forecast.project(trace or IDEAL, contention)
  end

  it("stands where nothing gets in its way", function()
    local found = project { inflation = 1, traffic = 1e8 }
    assert.same({ 1, 0.95 }, { found.time, found.low, found.suspect })
    assert.is_true(found.high < 1.4 and project({}).high > 2)
  end)

  it("is held to a machine's bandwidth, even if two cores show no inflation", function()
    local found = project { inflation = 1, traffic = 10e9 }
    assert.equal("bandwidth", found.suspect)
    support.close(1.3 * 10e9 * 64 / (64 * 3e9), found.time)
    assert.is_true(64 / found.low < 32 and found.high > 1.9 * found.time)
  end)

  it("tells shared lines from what any load does", function()
    local sharing = project { inflation = 3, slowdown = 1.05, traffic = 0 }
    assert.equal("false_sharing", sharing.suspect)
    assert.is_true(sharing.low > 2.8 and sharing.high > 96) -- no gain over two processors
    assert.equal("inflation", project({ inflation = 1.6, slowdown = 1.55, traffic = 0 }).suspect)
    assert.equal("bandwidth", project({ inflation = 1.6, slowdown = 1.1, traffic = 8e9 }).suspect)
    assert.equal("false_sharing", project({ inflation = 4, slowdown = 1.1, traffic = 8e9 }).suspect)
  end)

  it("leaves the blame with a larger loss that the trace found", function()
    local serial = { p = 64, time = 20, low = 19, high = 21, work = 64 }
    local found = project({ inflation = 1, traffic = 10e9 }, serial)
    assert.same({ "bandwidth", false }, { found.suspect, found.is_largest_loss })
  end)
end)

describe("the memory traffic #unsanitized #timed", function()
  local function traffic(source)
    local how = { whole_tree = true, cache = 32e6 }
    return assert(core.process.run({ planted.build(source) }, { "OMP_NUM_THREADS=1" }, how))
  end

  it("is what a streaming program moves #quiet", function()
    local outcome = traffic "stream.c"
    support.close(40 * 2 * 8e7 / outcome.cpu, outcome.traffic, 0.5)
  end)

  it("is next to nothing for one that computes", function()
    assert.is_true(traffic("sharing.c").traffic < 2e8)
  end)
end)

describe("a study with traces #unsanitized #timed", function()
  local function scale(...)
    local run = support.parlab("scale", "-p1", "--runs=1", "--warmup=0", "--ignore-load", "--json", ...)
    assert.equal(0, run.code, run.err)
    return json.decode(run.out), run.out
  end

  it("names the line, and predicts from the structure; saved, it still does", function()
    local found, saved = scale("--predict=8,64", "--plan", "--", planted.build "serial.c")
    local line = planted.mark "serial.c"
    assert.same({ "serial", "serial.c:" .. line }, { found.diagnosis.cause, found.diagnosis.place })
    for i, p in ipairs { 8, 64 } do
      support.close(planted.CASES[1].ms(p) / 1e3, found.predictions[i].time, 0.15)
    end
    assert.equal(64, found.plan.max_p)
    local dir <close> = support.folder()
    assert(assert(pl.load(dir("s.json", saved))):save(dir "s.csv"))
    local study = assert(pl.load(dir "s.csv"))
    assert.same({ found.predictions[2].time, false }, { study:predict(64).time, study:predict(64).guess })
    local between = study:predict(16)
    assert.is_true(between.guess and between.time < study:predict(8).time)
    assert.is_true(between.time > 0.999 * study:predict(64).time) -- equal on a busy machine

    found.points[1].disturbed, found.points[1].samples = true, { 100 }
    local busy = assert(pl.load(dir("busy.json", json.encode(found)))):diagnose()
    assert.same({ "serial", "serial.c:" .. line }, { busy.cause, busy.place })
    support.close(1580 / 320, tonumber(busy.evidence:match "speedup is (%d+%.%d+)"), 0.15)
  end)

  it("has none with --no-trace, or for counts that were measured", function()
    assert.is_nil(scale("--predict=8", "--no-trace", "--", "true").tracing)
    assert.is_nil(scale("--predict=1", "--", "true").tracing)
  end)

  it("says why there is none", function()
    local found = scale("--predict=8", "--", "test", "{p}", "=", "1")
    contains("There is no trace at p = 8: the program failed", found.notes[1])
    found = scale("--predict=8", "--time-from=t", "--", "echo", "t 1")
    contains("a part of the program", found.notes[1])
  end)

  it("first checks that the workers fit in memory", function()
    local script = "echo $PARLAB_P >>%s; " .. support.LUA .. " -e 'local _ = (\"x\"):rep(5e8)'"
    local dir <close> = support.folder()
    local found = scale("--predict=1000", "--", "sh", "-c", script:format(dir "log"))
    contains("not enough memory for 1000 workers", found.notes[1])
    assert.equal("1\n", support.read(dir "log"))
  end)

  it("promises a streaming program no linear speedup #quiet", function()
    local found = scale("--predict=64", "--", planted.build "stream.c")
    assert.equal("bandwidth", found.diagnosis.suspect)
    assert.is_true(found.predictions[1].speedup < 32)
  end)
end)
