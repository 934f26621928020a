local core = require "parlab.core"
local noise = require "spec.study.noise"
local pl = require "parlab"
local support = require "spec.support"

local COUNTS = { 1, 2, 4, 8, 16, 32 }

describe("pl.compare", function()
  local function noisy(factor, width, runs)
    return support.study_of(function(p)
      local times = {}
      for i = 1, runs do
        times[i] = (p == 32 and factor or 1) * (1 + width * (math.random() - 0.5)) / p
      end
      return times
    end, COUNTS)
  end

  it("finds a real change", function()
    math.randomseed(1)
    local slower = pl.compare(noisy(1, 0.02, 9), noisy(1.2, 0.02, 9))
    assert.same(
      { "slower", "same", "slower" },
      { slower.verdict, slower.rows[1].verdict, slower.rows[6].verdict }
    )
    assert.near(0.2, slower.rows[6].change, 0.02)
    assert.matches("slower at 1 of 6 points, most at p = 32 %(%+%d+%%%)", slower.summary)
    assert.equal("faster", pl.compare(noisy(1, 0.02, 9), noisy(0.8, 0.02, 9)).verdict)
    assert.equal(
      "same",
      pl.compare(noisy(1, 0.02, 9), noisy(1.2, 0.02, 9), { threshold = 0.3 }).verdict
    )
  end)

  it("seldom takes noise for a change", function()
    math.randomseed(2)
    local alarms = 0
    for _ = 1, 200 do
      local verdict = pl.compare(noisy(1, 0.4, 10), noisy(1, 0.4, 10)).verdict
      alarms = alarms + (verdict ~= "same" and verdict ~= "unknown" and 1 or 0)
    end
    assert.is_true(alarms <= 16, alarms .. " false alarms")
  end)

  it("counts a point that now fails as slower, and refuses unlike studies", function()
    local old = pl.study { p = { 1, 2 }, time = { 4, 2 } }
    assert.equal(
      "slower",
      pl.compare(old, require("spec.formats.support").study "p,time\n1,4\n2,n/a").verdict
    )
    support.contains(
      "cannot be compared",
      pl.compare(old, pl.study { p = { 2 }, speedup = { 2 } }).summary
    )
    support.contains(
      "cannot be compared",
      pl.compare(old, pl.study { p = { 2 }, time = { 2 }, scaling = "weak" }).summary
    )
  end)

  it("is unsure of a small change between single runs, and without common points", function()
    local one = pl.study { p = { 1, 2 }, time = { 4, 2 } }
    assert.equal("unknown", pl.compare(one, pl.study { p = { 1, 2 }, time = { 4, 2.1 } }).verdict)
    assert.same({}, pl.compare(one, pl.study { p = { 4 }, time = { 1 } }).rows)
    support.raises("pl.compare: new must be a study, got a table", pl.compare, one, {})
  end)
end)

-- A study with these runs at p = 1, 2 and so on.
local function study(...)
  local times, counts = { ... }, {}
  for p = 1, #times do
    counts[p] = p
  end
  return pl.study { p = counts, time = times }
end

local function outcome(old, new)
  local comparison = pl.compare(old, new)
  return comparison.verdict .. (comparison.passed and " passes" or " fails"), comparison.summary
end

describe("the gate", function()
  local STEADY = { 30, 30.3, 29.8 }

  it("fails on a large slowdown, whether the runs decide it or not", function()
    for _, case in ipairs {
      { { 52, 53, 51 }, { 100, 104, 260 } },
      { { 52, 53, 51 }, { 70, 72, 260 } },
      { { 52, 53, 51 }, { 50, 104, 110 } },
      { { 50, 52, 110 }, { 100, 104, 260 } },
      { { 50, 60, 100 }, { 75, 90, 150 } },
      { { 50, 51, 52, 120 }, { 80, 81, 82, 83 } },
      { { 50, 70 }, { 100, 300 } },
      { { 50 }, { 100, 260 } },
      { { 50 }, { 100 } },
    } do
      local old, new = table.unpack(case)
      assert.matches("fails", (outcome(study(old), study(new))))
      assert.matches("fails", (outcome(study(old, old, old), study(new, new, new))))
      assert.matches("fails", (outcome(study(STEADY, old, STEADY), study(STEADY, new, STEADY))))
      assert.matches("passes", (outcome(study(new), study(old))))
    end
  end)

  it("does not let a gain at one point outweigh a doubt at another", function()
    local old, new = study(STEADY, { 52, 53, 51 }), study({ 3, 3, 3 }, { 50, 104, 110 })
    local found, summary = outcome(old, new)
    assert.equal("unknown fails", found)
    support.contains("much slower at 1 of 2 points, most at p = 2 (+100%)", summary)
  end)

  it("passes a small change that noise explains", function()
    assert.equal("unknown passes", (outcome(study { 50, 55, 60 }, study { 51, 59, 62 })))
  end)

  it("fails on a point that has vanished, and not on a new one", function()
    local found, summary = outcome(study(STEADY, STEADY), study(STEADY))
    assert.equal("unknown fails", found)
    support.contains("lacks 1 point of the old one, first p = 2", summary)
    assert.equal("same passes", (outcome(study(STEADY), study(STEADY, STEADY))))
  end)

  it("is undecided where the machine was busy in either study", function()
    local methods = getmetatable(study(STEADY)).__index
    local rows = methods.rows
    finally(function() methods.rows = rows end)
    function methods.rows(self)
      local found = rows(self)
      found[#found].disturbed = #found[#found].samples == 4
      return found
    end
    for _, time in ipairs { 10, 30, 90 } do
      local quiet, busy = study(STEADY, STEADY), study(STEADY, { time, time, time, time })
      for _, pair in ipairs { { quiet, busy }, { busy, quiet } } do
        local found, summary = outcome(table.unpack(pair))
        assert.equal("unknown fails", found)
        support.contains("The machine was busy at 1 of 2 points", summary)
        assert.equal("unknown", pl.compare(table.unpack(pair)).rows[2].verdict)
      end
    end
  end)

  it("has the critical values of the printed tables", function()
    -- At 1%, which four points give: U = 19 for 10 runs against 10, and 1 for 5 against 5.
    for runs, critical in pairs { [10] = 19, [5] = 1 } do
      for u = critical, critical + 1 do
        local old, new = {}, {}
        for i = 1, runs do
          old[i] = 100 + i
          new[i] = 200 + i
        end
        for i = 1, (u + runs - 1) // runs do
          new[i] = 100.5 + runs - math.min(runs, u - (i - 1) * runs)
        end
        local found = core.stats.compare({ old, old, old, old }, { new, old, old, old }, 0.03)
        assert.equal(u == critical and "slower" or "unknown", found[1].verdict)
      end
    end
    -- At 2%, t = 2.999 for four degrees of freedom.
    local runs = { math.exp(-0.1), 1, math.exp(0.1) }
    local margin = core.stats.compare({ runs }, { runs }, 0.03)[1].margin
    assert.near(2.999, math.log(1 + margin) / (0.1 * math.sqrt(2 / 3)), 0.001)
  end)
end)

describe("the gate on simulated runs", function()
  local SHAPES = {
    { 3, 3, points = 1 },
    { 3, 3, points = 4 },
    { 3, 3, points = 8 },
    { 5, 5, points = 1 },
    { 3, 12, points = 1 },
    { 30, 4, points = 2 },
    { 10, 10, points = 2 },
    { 20, 20, points = 1 },
    { 30, 30, points = 1 },
  }

  for _, model in ipairs(noise.MODELS) do
    it("raises at most 5% false alarms: " .. model.name, function()
      math.randomseed(13)
      for _, shape in ipairs(SHAPES) do
        local rate = noise.failure_rate(model.draw, shape, 1, 1000)
        local where = ("%d against %d runs at %d points"):format(shape[1], shape[2], shape.points)
        assert.is_true(rate <= 0.05, rate .. " for " .. where)
      end
    end)
  end

  it("catches a slowdown of 10% nine times in ten, also at one point of three", function()
    math.randomseed(13)
    for _, points in ipairs { 1, 3 } do
      for _, case in ipairs { { 10, noise.normal(0.05) }, { 3, noise.normal(0.02) } } do
        local runs, draw = table.unpack(case)
        local rate = noise.failure_rate(draw, { runs, runs, points = points }, 1.1, 1000)
        assert.is_true(rate >= 0.9, rate .. " for " .. runs .. " runs")
      end
    end
  end)

  it("fails exactly where the simulation counts a failure", function()
    math.randomseed(13)
    local draw, failures = noise.lognormal(0.4), 0
    for _ = 1, 200 do
      local old, new = noise.runs(draw, 3, 2, 1), noise.runs(draw, 3, 2, 2)
      local passed = pl.compare(study(table.unpack(old)), study(table.unpack(new))).passed
      assert.equal(not noise.fails(old, new), passed)
      failures = failures + (passed and 0 or 1)
    end
    assert.is_true(failures > 20 and failures < 180)
  end)
end)

describe("a new study in which many runs fail", function()
  it("does not pass on those that survive", function()
    local function steady() return pl.study { p = { 1 }, time = { { 10, 10.1, 9.9 } } } end
    local new = steady()
    new.points[1].failures = 9
    local comparison = pl.compare(steady(), new)
    assert.same({ false, "unknown" }, { comparison.passed, comparison.verdict })
    assert.is_true(pl.compare(new, new).passed)
  end)
end)
