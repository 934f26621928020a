local pl = require "parlab"
local support = require "spec.support"

local close, raises = support.close, support.raises

local function power(exponent)
  return function(n) return n ^ exponent end
end

local reduction = pl.scenario {
  parallel = power(1),
  overhead = function(_, p) return math.log(p, 2) end,
  memory = power(1),
}
local floyd = pl.scenario {
  parallel = power(3),
  overhead = function(n, p) return n * n * math.log(p, 2) end,
  memory = power(2),
}
local differences = pl.scenario {
  parallel = power(2),
  overhead = function(n, p) return n / math.sqrt(p) end,
  memory = power(2),
}

describe("a scenario", function()
  it("follows the general formula", function()
    local s = pl.scenario { serial = 10, parallel = 80, overhead = function(_, p) return p / 2 end }
    assert.same(
      { 32, 90 / 32, 90 / 128, 3 * 10 + 4 * 2 },
      { s:time(1, 4), s:speedup(1, 4), s:efficiency(1, 4), s:total_overhead(1, 4) }
    )
    assert.equal("T(n, p) = 10 + 80 / p + overhead(n, p)", tostring(s))
  end)

  it("gives the textbook isoefficiency and scalability", function()
    assert.same({ 1536, 24 }, { reduction:isoefficiency(64, 0.8), reduction:scalability(64, 0.8) })
    assert.same({ 1536, 36864 }, { floyd:isoefficiency(64, 0.8), floyd:scalability(64, 0.8) })
    assert.same(
      { 32, 16 },
      { differences:isoefficiency(64, 0.8), differences:scalability(64, 0.8) }
    )
    close(3 * 10 * math.log(10, 2), reduction:isoefficiency(10, 0.75))
  end)

  it("knows when no size, or every size, holds the efficiency", function()
    local amdahl = pl.scenario { serial = power(1), parallel = power(1) }
    assert.equal(math.huge, amdahl:isoefficiency(8, 0.8))
    assert.equal(1, amdahl:isoefficiency(2, 0.5))
    assert.equal(math.huge, reduction:isoefficiency(2, 1))
  end)

  it("finds the best p", function()
    local sum = pl.scenario { parallel = power(1), overhead = function(_, p) return p end }
    assert.same({ 100, 200 }, { sum:best_p(10000), sum:time(10000, 100) })
    assert.equal(123456, sum:best_p(123456 ^ 2))
    assert.equal(1, sum:best_p(1))
    assert.equal(math.huge, pl.scenario { serial = 1, parallel = 9 }:best_p(1))
    assert.equal(1, pl.scenario { serial = 1 }:best_p(1))
    local tree = pl.scenario {
      parallel = 64,
      overhead = function(_, p) return 5 * math.ceil(math.log(p, 2)) end,
    }
    assert.equal(8, tree:best_p(1))
  end)

  it("finds the largest p that fits a memory", function()
    assert.equal(64, reduction:max_p(24, 0.8))
    assert.equal(63, floyd:max_p(36863, 0.8))
    assert.equal(math.huge, differences:max_p(16, 0.8))
    assert.equal(0, differences:max_p(15, 0.8))
  end)

  it("shows the Amdahl effect", function()
    local rows = reduction:amdahl_effect(4, { 8, 72 })
    assert.same(
      { { n = 8, speedup = 2, efficiency = 0.5 }, { n = 72, speedup = 3.6, efficiency = 0.9 } },
      { table.unpack(rows) }
    )
    assert.equal(
      " n  speedup  efficiency\n 8     2.00         50%\n72     3.60         90%",
      tostring(rows)
    )
  end)

  it("judges cost-optimality", function()
    assert.is_false(reduction:cost_optimal(function(n) return n / 2 end))
    assert.is_true(reduction:cost_optimal(function(n) return n / math.log(n, 2) end))
    assert.is_false(reduction:cost_optimal(function(n) return n / math.sqrt(math.log(n, 2)) end))
    assert.is_true(reduction:cost_optimal(math.sqrt))
    assert.is_true(floyd:cost_optimal(64))
    local slight =
      pl.scenario { parallel = power(1), overhead = function(_, p) return 1e-20 * math.log(p) end }
    assert.is_false(slight:cost_optimal(power(1)))
  end)

  describe("with a sequential time of its own", function()
    local function n_log_n(n) return n * math.log(n, 2) end
    local scan = pl.scenario { parallel = n_log_n, sequential = power(1), memory = power(1) }

    it("measures a log-step scan against the plain one", function()
      assert.same({ 10, 102.4, 0.1, 1024 * 10 - 1024 }, {
        scan:time(1024, 1024),
        scan:speedup(1024, 1024),
        scan:efficiency(1024, 1024),
        scan:total_overhead(1024, 1024),
      })
      assert.equal(102.4, scan:amdahl_effect(1024, { 1024 })[1].speedup)
      assert.is_false(scan:cost_optimal(power(1)))
      assert.is_false(scan:cost_optimal(1))
      assert.matches("\nT1%(n%) = sequential%(n%)$", tostring(scan))
    end)

    it("finds no size at which that scan stays efficient", function()
      for _, efficiency in ipairs { 0.05, 0.5, 0.8 } do
        assert.equal(math.huge, scan:isoefficiency(64, efficiency))
        assert.equal(math.huge, scan:scalability(64, efficiency))
        assert.equal(0, scan:max_p(1e9, efficiency))
      end
    end)

    it("lets a scan of twice the work reach any efficiency below a half", function()
      local twice = pl.scenario {
        parallel = function(n) return 2 * n end,
        overhead = function(_, p) return math.log(p, 2) end,
        sequential = power(1),
      }
      -- n / (2 n + 64 * 6) = 0.4
      assert.equal(768, twice:isoefficiency(64, 0.4))
      assert.equal(math.huge, twice:isoefficiency(64, 0.6))
      assert.is_true(twice:cost_optimal(function(n) return n / math.log(n, 2) end))
      assert.is_false(twice:cost_optimal(power(1)))
    end)

    it("allows a sequential program that does more", function()
      local cached = pl.scenario { parallel = power(1), sequential = function(n) return 2 * n end }
      assert.same({ 8, -100 }, { cached:speedup(100, 4), cached:total_overhead(100, 4) })
      assert.is_true(cached:cost_optimal(power(1)))
      assert.equal(1, cached:isoefficiency(4, 0.9))
    end)
  end)

  describe("with an imbalance", function()
    it("takes as long as the largest block of a loop", function()
      local blocks = pl.scenario {
        parallel = power(1),
        imbalance = function(n, p) return math.ceil(n / p) / (n / p) - 1 end,
      }
      for p = 1, 40 do
        local loop = pl.partition.loop({ last = 30, p = p }):predict()
        close(loop.makespan, blocks:time(30, p))
        close(loop.speedup, blocks:speedup(30, p))
        assert.near(p * loop.makespan - 30, blocks:total_overhead(30, p), 1e-9)
      end
      assert.same({ 30, 1000, 5000 }, { blocks:best_p(30), blocks:best_p(1000), blocks:best_p(5000) })
    end)

    it("has none on one processor, and caps the efficiency on more", function()
      local s = pl.scenario { parallel = power(1), imbalance = 0.25, overhead = 1 }
      assert.same({ 101, 32.25 }, { s:time(100, 1), s:time(100, 4) })
      assert.equal(math.huge, s:isoefficiency(4, 0.81))
      -- n / (1.25 n + 4) = 0.75
      assert.equal(48, s:isoefficiency(4, 0.75))
      assert.is_true(s:cost_optimal(power(1)))
      local growing = function(_, p) return math.log(p) end
      assert.is_false(pl.scenario { parallel = power(1), imbalance = growing }:cost_optimal(math.sqrt))
      assert.equal("T(n, p) = 0 + parallel(n) / p × (1 + 0.25) + 1", tostring(s))
    end)
  end)

  it("plots itself", function()
    local speedup = reduction:plot("speedup", { n = { 8, 72 }, p = { 4, 1 }, title = "Sum" })
    assert.same({
      { name = "n = 8", x = { 1, 4 }, y = { 1, 2 }, style = "line" },
      { name = "n = 72", x = { 1, 4 }, y = { 1, 3.6 }, style = "line" },
      { name = "ideal", x = { 1, 4 }, y = { 1, 4 }, style = "dashed" },
    }, speedup.series)
    assert.matches("^Sum\nspeedup", tostring(speedup))
    assert.same({ 1536 }, floyd:plot("isoefficiency", { efficiency = 0.8, p = 64 }).series[1].y)
    local memory = floyd:plot("scalability").series[2]
    assert.same({ "efficiency = 0.8", 64, 36864 }, { memory.name, memory.x[6], memory.y[6] })
    assert.same({ 4 }, reduction:plot("time", { n = 8, p = 4 }).series[1].y)
    assert.same({ 0.5 }, reduction:plot("efficiency", { n = 8, p = 4 }).series[1].y)
    raises("scenario:plot: speedup needs the option n", floyd.plot, floyd, "speedup")
    raises(
      "scenario:plot: isoefficiency does not take the option n",
      floyd.plot,
      floyd,
      "isoefficiency",
      { n = 4 }
    )
    local amdahl = pl.scenario { serial = power(1), parallel = power(1) }
    assert.matches("Left out: 19 points", tostring(amdahl:plot("isoefficiency")))
    raises(
      "scenario:plot: there is no curve: no problem size holds that efficiency",
      amdahl.plot,
      amdahl,
      "isoefficiency",
      { efficiency = 0.9 }
    )
    raises(
      "scenario:plot: the scenario needs a memory term for this",
      amdahl.plot,
      amdahl,
      "scalability"
    )
  end)

  it("gives its formulas floats, which do not wrap around", function()
    close(1e21, pl.scenario { parallel = function(n) return n * n * n end }:time(10000000, 1))
  end)

  it("names what is wrong", function()
    raises(
      'pl.scenario: unknown option "paralel" (did you mean "parallel"?)',
      pl.scenario,
      { paralel = 1 }
    )
    raises(
      'pl.scenario: serial must be a function or a number, got "n"',
      pl.scenario,
      { serial = "n" }
    )
    raises("pl.scenario: there is no work: give parallel, serial or both", pl.scenario, {})
    local bad = pl.scenario { parallel = 1, overhead = function() end }
    raises(
      "scenario:time: overhead(8, 2) must be a number of at least 0, got nil",
      bad.time,
      bad,
      8,
      2
    )
    raises(
      "scenario:scalability: the scenario needs a memory term for this",
      bad.scalability,
      bad,
      2,
      0.5
    )
    raises("scenario:time: call it on a scenario, with a colon", bad.time, 8, 2)
    raises(
      "scenario:isoefficiency: efficiency must be a fraction above 0 and at most 1, got 80",
      floyd.isoefficiency,
      floyd,
      4,
      80
    )
    raises("mine", bad.best_p, pl.scenario { parallel = function() error("mine", 0) end }, 1)
  end)
end)
