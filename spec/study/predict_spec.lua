local pl = require "parlab"
local support = require "spec.support"

local close = support.close
local COUNTS = { 1, 2, 4, 8, 16, 32 }

local LAWS = {
  perfect = function(p)
    return 100 / p
  end,
  amdahl = function(p)
    return 5 + 95 / p
  end,
  usl = function(p)
    return 100 * (1 + 0.03 * (p - 1) + 0.001 * p * (p - 1)) / p
  end,
  logarithmic = function(p)
    return 100 / p + math.log(p, 2)
  end,
  power = function(p)
    return 100 / p ^ 0.6
  end,
  boundary = function(p)
    return 100 / p + 10 / math.sqrt(p)
  end,
  plateau = function(p)
    return 100 / math.min(p, 4)
  end,
}

describe("study:predict", function()
  for name, law in pairs(LAWS) do
    it("continues " .. name .. " scaling", function()
      local study = support.study_of(law, COUNTS)
      for _, p in ipairs { 64, 128 } do
        close(law(p), study:predict(p).time, 1e-4)
      end
    end)
  end

  it("agrees with the measurements, and follows the curve between them", function()
    local study = support.study_of(LAWS.amdahl, COUNTS)
    local at = study:predict(8)
    assert.same({ LAWS.amdahl(8), 100 / LAWS.amdahl(8), false }, { at.time, at.speedup, at.guess })
    close(at.speedup / 8, at.efficiency)
    close(LAWS.amdahl(12), study:predict(12).time, 1e-6)
  end)

  it("widens with distance", function()
    local study, width = pl.study { p = { 1, 2, 4, 8 }, time = { 10, 5.4, 3.3, 2.1 } }, 1
    for _, p in ipairs { 8, 9, 12, 16, 32, 64, 1024 } do
      local at = study:predict(p)
      assert.is_true(at.high / at.low > width)
      width = at.high / at.low
    end
  end)

  it("works without p = 1, and below the first point", function()
    local study = support.study_of(LAWS.amdahl, { 8, 16, 32, 64 })
    close(LAWS.amdahl(128), study:predict(128).time, 1e-4)
    close(LAWS.amdahl(2), study:predict(2).time, 1e-6)
  end)

  it("does not carry a superlinear bonus on", function()
    close(0.25, pl.study { p = { 1, 2, 4, 8 }, time = { 10, 5, 2, 0.5 } }:predict(16).time, 0.05)
  end)

  it("carries a slowdown on", function()
    for _, times in ipairs { { 10, 6, 5, 7, 12 }, { 10, 12, 17, 26, 47 } } do
      local study, before = pl.study { p = { 1, 2, 4, 8, 16 }, time = times }, times[5]
      for _, p in ipairs { 32, 64, 128 } do
        assert.is_true(study:predict(p).time > 1.1 * before)
        before = study:predict(p).time
      end
    end
  end)

  it("stays on a plateau that began within the last doubling", function()
    local study = support.study_of(function(p)
      return 100 / math.min(p, 12)
    end, { 1, 2, 4, 6, 8, 10, 12, 14, 16 })
    close(100 / 12, study:predict(32).time, 1e-4)
  end)

  it("does not carry a jump on", function()
    local at = pl.study { p = { 1, 2, 4, 8, 16 }, time = { 16, 8, 4, 2, 20 } }:predict(64)
    close(20, at.time, 0.1)
    assert.is_true(at.guess)
  end)

  it("is less sure after a rough curve", function()
    local function width(times)
      local at = pl.study { p = { 1, 2, 4, 8, 16 }, time = times }:predict(32)
      return at.high / at.low
    end
    assert.is_true(width { 16, 12, 4, 3.5, 2 } > 1.2 * width { 16, 9.5, 5.7, 3.4, 2 })
  end)

  it("continues weak scaling", function()
    local study = support.study_of(function(p)
      return 10 + math.log(p, 2)
    end, COUNTS, "weak")
    close(17, study:predict(128).time, 1e-4)
    close(128 * 10 / 17, study:predict(128).speedup, 1e-4)
  end)

  it("says when it is guessing", function()
    local function reason(study, p)
      local at = study:predict(p)
      support.contains("This is a guess.", tostring(at))
      return at.guess and at.reason
    end
    assert.is_false(support.study_of(LAWS.amdahl, COUNTS):predict(128).guess)
    support.contains("beyond 4 times", reason(support.study_of(LAWS.amdahl, COUNTS), 129))
    support.contains("Fewer than four", reason(support.study_of(LAWS.amdahl, { 1, 2 }), 4))
    support.contains("One processor count", reason(support.study_of(LAWS.amdahl, { 4 }), 8))
    support.contains("below", reason(support.study_of(LAWS.amdahl, { 4, 8 }), 1))
    support.contains(
      "superlinear",
      reason(pl.study { p = { 1, 2, 4, 8 }, time = { 8, 4, 2, 0.5 } }, 16)
    )
    support.contains(
      "no smooth curve",
      reason(pl.study { p = { 1, 2, 3, 4, 5 }, time = { 8, 2, 9, 1, 6 } }, 8)
    )
  end)

  it("is positive, ordered and free of the time unit on any timings", function()
    math.randomseed(3)
    for _ = 1, 300 do
      local counts, times, scaled, wildness = {}, {}, {}, 10 ^ math.random(-2, 1)
      for i = 1, math.random(1, 8) do
        counts[i] = (counts[i - 1] or 0) + math.random(1, 2 ^ i)
        times[i] = math.exp(wildness * (math.random() - 0.5)) / counts[i] ^ math.random()
        scaled[i] = times[i] * 1e-9
      end
      local scaling = math.random(4) == 1 and "weak" or "strong"
      local study = pl.study { p = counts, time = times, scaling = scaling }
      local in_ns = pl.study { p = counts, time = scaled, scaling = scaling }
      for _, p in ipairs { 1, math.random(500), 1 << 20, 1 << 53 } do
        local at = study:predict(p)
        assert.is_true(
          0 < at.low and at.low < at.time and at.time < at.high and at.high < math.huge
        )
        close(at.time * 1e-9, in_ns:predict(p).time, 1e-4)
      end
    end
  end)

  it("stays finite at the ends of the range of times", function()
    for _, times in ipairs { { 1e-100, 1e100, 1e-100, 1e100 }, { 1e100, 1e-100, 1e-100, 1e-100 } } do
      local at = pl.study { p = { 2, 3, 1000, 1 << 40 }, time = times }:predict(1 << 53)
      assert.is_true(0 < at.low and at.high < math.huge)
    end
  end)

  it("meets its targets on published series", function()
    if not support.data("corpus/strong.csv") then
      return pending("needs the public data")
    end
    local bench = require "spec.bench.prediction"
    local strong, weak = bench.shipped "strong", bench.shipped "weak"
    assert.same({ 212, 175, 93 }, { strong[2].series, strong[4].series, strong[8].series })
    for reach, most in pairs { [2] = { 0.215, 2.4 }, [4] = { 0.245, 3.5 }, [8] = { 0.3, 4.6 } } do
      assert.is_true(strong[reach].error <= most[1] and strong[reach].width <= most[2])
      assert.is_true(strong[reach].held >= 0.9 and weak[reach].held >= 0.9)
    end
  end)

  it("names what is wrong", function()
    local study = support.study_of(LAWS.amdahl, COUNTS)
    support.raises(
      "study:predict: p must be a whole number of at least 1, got 1.5",
      study.predict,
      study,
      1.5
    )
  end)
end)

describe("the sweep of a task graph", function()
  -- A task of 1, then eight side by side, then one more: the span is 3.
  local sweep = pl.dag.fork_join({ n = 8 }):sweep { p = { 1, 2, 4 } }

  it("predicts nothing below the span", function()
    for p = 1, 64 do
      assert.is_true(sweep:predict(p).low >= 3)
    end
    assert.same({ 3, 10 / 3 }, { sweep:predict(64).time, sweep:predict(64).speedup })
  end)

  it("fits nothing below the span", function()
    for _, model in ipairs(require("parlab.core").models.names) do
      local fit = sweep:fit { model = model }
      for _, p in ipairs { 1, 3, 8, 64, 1 << 30 } do
        assert.is_true(fit:time(p) >= 3, model)
      end
    end
    assert.equal(3, sweep:fit({ model = "power" }):time(64))
    support.contains("span", tostring(sweep:fit()))
  end)

  it("goes down to the span on the fastest of unequal workers", function()
    local unequal = pl.dag.fork_join({ n = 8 }):sweep { speeds = { 1, 2, 2, 2 } }
    assert.equal(3 / 2, unequal:fit({ model = "power" }):time(4096))
    assert.equal(3 / 2, unequal:predict(4096).low)
  end)

  it("plots nothing beyond the span", function()
    local curves, plots = require "parlab.study.document.curves", require "parlab.study.document.plots"
    local list = curves.of { sweep }
    curves.add_forecasts(list, 64)
    local function extreme(plot, pick)
      local found = plot.lines[1].points[1].y
      for _, line in ipairs(plot.lines) do
        for _, point in ipairs(line.points) do
          found = pick(found, point.y, point.low or point.y, point.high or point.y)
        end
      end
      return found
    end
    assert.equal(3, extreme(plots.time(list), math.min))
    support.close(10 / 3, extreme(plots.speedup(list), math.max))
  end)

  it("has no scenario below the span", function()
    local sized = pl.study {
      p = { 1, 2, 4, 1, 2, 4 },
      n = { 1, 1, 1, 2, 2, 2 },
      time = { 16, 8, 4, 32, 16, 8 },
    }
    sized.traits = sweep.traits
    support.close(3, sized:fit({ model = "sized" }).scenario:time(2, 64))
  end)

  it("plans for no deadline below the span, and for no workers beyond it", function()
    local plan = sweep:plan { deadline = 2.9 }
    assert.is_nil(plan.cheapest)
    assert.equal(8, pl.dag.fork_join({ n = 8 }):sweep { p = "1-16" }:plan().fastest.p)
  end)
end)

describe("study:plan", function()
  local amdahl = support.study_of(LAWS.amdahl, COUNTS)

  it("finds the largest p that holds an efficiency", function()
    -- 1 / (0.05 p + 0.95) >= e
    assert.equal(9, amdahl:plan { efficiency = 0.7 }.efficient.p)
    assert.equal(21, amdahl:plan { efficiency = 0.5 }.efficient.p)
    assert.equal(61, amdahl:plan { efficiency = 0.2499 }.efficient.p)
    assert.is_nil(pl.study { p = { 1, 2 }, time = { 4, 3 }, baseline = 1 }:plan().efficient)
  end)

  it("advises the least p that is not clearly beaten", function()
    assert.equal(32, support.study_of(LAWS.usl, COUNTS):plan().fastest.p) -- the least time is at 31
    assert.equal(4, support.study_of(LAWS.plateau, COUNTS):plan().fastest.p)
    local within_noise = { { 8, 8.1, 7.9 }, { 4, 4.3, 3.7 }, { 3.95, 4.25, 3.65 } }
    assert.equal(2, pl.study { p = { 1, 2, 4 }, time = within_noise }:plan().fastest.p)
    assert.equal(16, amdahl:plan { max_p = 17 }.fastest.p)
  end)

  it("does not advise a count that the forecast merely hopes to be faster", function()
    -- 600 / p + 5 + 0.42 p with noise: the least time is near 38, and 128 is far slower than 32.
    local plan = pl.study { p = COUNTS, time = { 605, 300, 156.6, 85.1, 51.8, 39 } }:plan()
    assert.same({ 32, false, 64 }, { plan.fastest.p, plan.fastest.guess, plan.next })
    support.contains("No count up to 512 is clearly faster than 32", tostring(plan))
  end)

  it("marks a choice beyond the measured counts as a guess", function()
    local plan = support.study_of(LAWS.perfect, COUNTS):plan { max_p = 128, deadline = 3 }
    assert.is_true(plan.fastest.p > 32 and plan.fastest.guess and plan.cheapest.guess)
    assert.is_false(plan.safe.guess)
    support.contains("? marks a guess", tostring(plan))
  end)

  it("finds the cheapest p that meets a deadline, or that none does", function()
    local plan = amdahl:plan { deadline = 15 } -- 5 + 95 / p <= 15
    assert.equal(10, plan.cheapest.p)
    assert.is_true(plan.safe.p > 10 and plan.safe.high <= 15)
    assert.equal(8, support.study_of(LAWS.perfect, COUNTS):plan { deadline = 12.5 }.cheapest.p)
    assert.is_nil(amdahl:plan { deadline = 4 }.cheapest)
    assert.matches("Cheapest within 4.00 s +none", tostring(amdahl:plan { deadline = 4 }))
  end)

  it("says which p to measure next", function()
    assert.equal(64, amdahl:plan().next)
    assert.equal(
      8,
      pl.study { p = { 1, 64, 128 }, time = { 64, 1, 2 } }:plan { efficiency = 1 }.next
    )
  end)
end)

describe("study:fit", function()
  for model, case in pairs {
    amdahl = { LAWS.amdahl, { t1 = 100, serial = 0.05 } },
    usl = { LAWS.usl, { t1 = 100, contention = 0.03, coherency = 0.001 } },
    log = { LAWS.logarithmic, { t1 = 100, serial = 0, overhead = 0.01 } },
    sqrt = {
      function(p)
        return 1 + 9 / p + 0.2 * (math.sqrt(p) - 1)
      end,
      { t1 = 10, serial = 0.1, overhead = 0.02 },
    },
    linear = {
      function(p)
        return 10 / p + 0.1 * (p - 1)
      end,
      { t1 = 10, serial = 0, overhead = 0.01 },
    },
    boundary = {
      function(p)
        return 10 / p + 2 / math.sqrt(p)
      end,
      { t1 = 10, serial = 0, overhead = 0.2 },
    },
    saturation = {
      function(p)
        return 60 / math.min(p, 6)
      end,
      { t1 = 60, limit = 6 },
    },
    power = {
      function(p)
        return 7 / p ^ 0.8
      end,
      { t1 = 7, exponent = 0.8 },
    },
    karp_flatt = {
      function(p)
        local e = 0.1 + 0.002 * (p - 1)
        return 5 * (e + (1 - e) / p)
      end,
      { t1 = 5, serial = 0.1, rise = 0.002 },
    },
    gustafson = {
      function(p)
        return 3 * p / (0.2 + 0.8 * p)
      end,
      { t1 = 3, serial = 0.2 },
      "weak",
    },
  } do
    it("recovers the parameters of " .. model, function()
      local study = support.study_of(case[1], COUNTS, case[3])
      local fit = study:fit { model = model }
      for name, value in pairs(case[2]) do
        assert.near(value, fit.parameters[name], 1e-6 * math.max(value, 1e-3))
        assert.equal(fit.parameters[name], fit[name])
      end
      close(case[1](100), fit:time(100), 1e-6)
      assert.near(0, study:fit().rms, model == "karp_flatt" and 0.02 or 1e-6)
    end)
  end

  it("gives residuals", function()
    -- Only a constant fits rising times, and (1 + 1/2) / (1 + 1/4) has the least relative error.
    local fit = pl.study { p = { 1, 2 }, time = { 1, 2 } }:fit { model = "amdahl" }
    close(0.2, fit.residuals[1].error)
    close(-0.4, fit.residuals[2].error)
    close(math.sqrt(0.1), fit.rms)
    assert.same({}, fit.errors)
  end)

  it("gives standard errors that match the scatter of repeated experiments", function()
    math.randomseed(5)
    local squares, claimed, trials = 0, 0, 400
    for _ = 1, trials do
      local fit = support
        .study_of(function(p)
          return LAWS.amdahl(p) * (1 + 0.05 * (math.random() - 0.5))
        end, COUNTS)
        :fit { model = "amdahl" }
      squares, claimed = squares + (fit.serial - 0.05) ^ 2, claimed + fit.errors.serial ^ 2
    end
    close(math.sqrt(squares / trials), math.sqrt(claimed / trials), 0.15)
  end)

  it("never has a negative term", function()
    local fit = pl.study { p = { 1, 2, 4, 8 }, time = { 10, 4, 1.5, 0.5 } }:fit { model = "usl" }
    assert.same({ 0, 0 }, { fit.contention, fit.coherency })
  end)

  it("fits n and p together, and gives the isoefficiency", function()
    local counts, sizes, times = {}, {}, {}
    for _, n in ipairs { 100, 200, 400, 800 } do
      for _, p in ipairs(COUNTS) do
        counts[#counts + 1], sizes[#sizes + 1], times[#times + 1] =
          p, n, 1e-9 * (n ^ 3 / p + n ^ 2 * math.log(p, 2))
      end
    end
    local fit = pl.study { p = counts, n = sizes, time = times }:fit { model = "sized" }
    close(3, fit.exponent, 1e-3)
    close(1536, fit.scenario:isoefficiency(64, 0.8), 1e-3) -- Floyd-Warshall's C p log2 p
    close(1e-9 * (1600 ^ 3 / 64 + 1600 ^ 2 * 6), fit:time(64, 1600), 1e-3)
    close(8 / 2, fit.scenario:amdahl_effect(8, { 24 })[1].speedup, 1e-3)
    support.contains("overhead x^2 log2 p", tostring(fit):gsub("%s+", " "))
  end)

  it("names what is wrong", function()
    local study = support.study_of(LAWS.amdahl, { 1, 2 })
    support.raises(
      'study:fit: unknown model "amdhal" (did you mean "amdahl"?)',
      study.fit,
      study,
      { model = "amdhal" }
    )
    support.raises(
      "study:fit: usl has 3 parameters, so it needs as many points; there are 2",
      study.fit,
      study,
      { model = "usl" }
    )
    assert.error_matches(function()
      study:fit { model = "sized" }
    end, "at least two problem sizes")
  end)
end)
