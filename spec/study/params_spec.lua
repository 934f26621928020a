local pl = require "parlab"
local pluck = require("parlab.base.tables").pluck
local record = require("spec.study.samples").record
local support = require "spec.support"

local function study()
  local points = {}
  for _, chunk in ipairs { 256, 16, 4 } do
    for _, p in ipairs { 1, 2, 4 } do
      local time = 8 / p + (chunk == 16 and 0 or p)
      table.insert(points, { p = p, params = { chunk = chunk }, samples = { time } })
    end
  end
  return record { points = points }
end

describe("points with parameters", function()
  it("are ordered by value, and each setting is a series with its own reference", function()
    local rows = study():rows()
    assert.same({ 4, 16, 256 }, { rows[1].params.chunk, rows[2].params.chunk, rows[3].params.chunk })
    assert.same({ 9 / 6, 4 }, { rows[7].speedup, rows[8].speedup })
  end)

  it("are asked about at their fastest setting", function()
    local diagnosis = study():diagnose()
    assert.equal("scales_well", diagnosis.finding)
    support.contains("This is for chunk = 16.", diagnosis.evidence)
    support.contains("chunk = 256", tostring(study()))
  end)

  it("stay apart in a merge, a comparison and a file", function()
    assert.equal(9, #pl.merge(study(), study()).points)
    assert.equal(9, #pl.compare(study(), study()).rows)
    local dir <close> = support.folder()
    assert(study():save(dir "s.json"))
    assert.same(study().points, assert(pl.load(dir "s.json")).points)
  end)

  it("must all have the same ones", function()
    local changed = study()
    changed.points[2].params = { tile = 1 }
    support.contains("the same parameters", support.error_of(changed.rows, changed))
  end)

  it("are never pooled by an analysis", function()
    local whole, alone = study(), pl.study { p = { 1, 2, 4 }, time = { 8, 4, 2 } }
    for _, answer in ipairs { whole:predict(16), whole:fit(), whole:plan(), whole:diagnose() } do
      assert.same({ chunk = 16 }, answer.params)
      support.contains("chunk = 16", tostring(answer))
    end
    assert.equal(alone:predict(16).time, whole:predict(16).time)
    assert.same(alone:fit().parameters, whole:fit().parameters)
  end)

  it("are fitted over their sizes at one setting", function()
    local given = { p = {}, n = {}, time = {}, params = { variant = {} } }
    for variant, cost in pairs { fast = 1, slow = 3 } do
      for i = 0, 11 do
        local p, n = 1 << i % 4, 100 << i // 4
        table.insert(given.p, p)
        table.insert(given.n, n)
        table.insert(given.time, cost * n / p)
        table.insert(given.params.variant, variant)
      end
    end
    local fit = pl.study(given):fit { model = "sized" }
    assert.equal("fast", fit.params.variant)
    support.close(100, fit:time(8, 800), 1e-3)
  end)

  it("are selected by one value or by several, as a number or as its text", function()
    assert.same({ 9, 6, 6 }, pluck(study():select({ chunk = "4" }):rows(), "time"))
    assert.equal(6, #study():select { chunk = { 4, 16 } }.points)
    support.contains('one of "4", "16" and "256"', support.error_of(study().select, study(), { chunk = 5 }))
    support.contains("chunks", support.error_of(study().select, study(), { chunks = 4 }))
  end)

  it("are compared with another setting once each is selected", function()
    local comparison = pl.compare(study():select { chunk = 16 }, study():select { chunk = 4 })
    assert.same({ 3, "slower" }, { #comparison.rows, comparison.verdict })
    support.contains("has chunk = 16, and the new one chunk = 4", comparison.summary)
    local plain = pl.study { p = { 1, 2, 4 }, time = { 8, 4, 2 } }
    assert.is_false(pl.compare(plain, study()).passed)
    support.contains("are none in one, and chunk in the other", support.error_of(pl.merge, plain, study()))
  end)

  it("leave weak scaling weak, and speedups each against their own setting", function()
    local params = { v = { "a", "a", "b", "b" } }
    local weak = pl.study { p = { 1, 2, 1, 2 }, n = { 5, 10, 5, 10 }, time = { 1, 4, 2, 3 }, params = params }
    assert.same({ "weak", "b", 2 }, { weak.scaling, weak:best().params.v, weak:best().p })
    local relative = pl.study { p = { 2, 4, 2, 4 }, speedup = { 2, 3, 1.5, 2 }, params = params }
    assert.same({ 1, 1, 2, 1.5, 3, 2 }, pluck(relative:rows(), "speedup"))
  end)

  it("come back from every format, with their baselines and whatever their values", function()
    local points, baselines = {}, {}
    local values = { 2, 0.5, "2x", "", "a b", "a  b", "a, flag = b", '=1|"<b>\n', true, false }
    for i, value in ipairs(values) do
      baselines[i] = { params = { flag = value }, samples = { 10 + i } }
      for p = 1, 4 do
        local params = { flag = value, tile = 8 << p % 2 }
        table.insert(points, { p = (p + 1) // 2, params = params, samples = { i + p, i / p } })
      end
    end
    local whole = record { points = points, baselines = baselines }
    local dir <close> = support.folder()
    for _, name in ipairs { "s.json", "s.csv", "s.md", "s.txt" } do
      assert(whole:save(dir(name)))
      assert.same(whole:rows(), assert(pl.load(dir(name))):rows(), name)
    end
  end)
end)

describe("the best setting", function()
  local function noisy(means, runs)
    local given = { p = {}, time = {}, params = { id = {} } }
    for i, mean in ipairs(means) do
      given.p[i], given.params.id[i], given.time[i] = 4, i, {}
      for run = 1, runs do
        given.time[i][run] = mean * (1 - 0.03 * math.log(1 - math.random()))
      end
    end
    return pl.study(given)
  end

  it("ties with all its equals in 95% of studies, and with none that is twice as slow", function()
    math.randomseed(16)
    for _, runs in ipairs { 3, 5, 12 } do
      local mistakes = 0
      for _ = 1, 100 do
        local best = noisy({ 1, 1, 1, 1, 1, 2 }, runs):best()
        mistakes = mistakes + (#best.ties == 4 and best.ties[4].params.id < 6 and 0 or 1)
      end
      assert.is_true(mistakes <= 5, mistakes .. " with runs = " .. runs)
    end
  end)

  it("is found at one p, and at the largest size", function()
    local sized = pl.study {
      p = { 1, 2, 1, 2, 1, 2 },
      n = { 1, 1, 9, 9, 9, 9 },
      time = { 1, 1, 8, 7, 12, 3 },
      params = { v = { "a", "a", "a", "a", "b", "b" } },
    }
    assert.same({ 3, 8, 1 }, { sized:best().time, sized:best { p = 1 }.time, sized:best { n = 1 }.time })
    support.raises("study:best: p must be 1 or 2, got 3", sized.best, sized, { p = 3 })
  end)

  it("does not beat a setting whose runs were disturbed", function()
    local busy = study()
    busy.points[9].disturbed = true
    assert.same({ 256 }, pluck(pluck(busy:best().ties, "params"), "chunk"))
    local shown = tostring(busy):gsub("%s+", " ")
    support.contains("3.00× as long busy machine", shown)
    support.contains("chunk = 256 (busy machine)", shown)
    support.contains("Not shown to be slower: chunk = 256.", shown)
  end)

  it("is named, with those within noise, in the terminal and on the page", function()
    local time = { { 9.0, 9.1, 9.2 }, { 5.0, 5.1, 5.2 }, { 5.1, 5.2, 5.3 } }
    local tuned = pl.study { p = { 4, 4, 4 }, time = time, params = { chunk = { 1, 16, 256 } } }
    local dir <close> = support.folder()
    assert(tuned:report(dir "s.html"))
    for _, shown in ipairs { tostring(tuned):gsub("%s+", " ") .. "", support.read(dir "s.html") } do
      support.contains("Fastest: chunk = 16 at p = 4, in 5.10 s.", shown)
      support.contains("Within noise of it: chunk = 256.", shown)
      assert.matches("Time %l+ chunk", shown)
    end
  end)
end)

describe("ranks and threads", function()
  it("as two parameters give the best split of each p, against one core", function()
    local hybrid = pl.study {
      p = { 1, 2, 2, 4, 4, 4 },
      time = { 12, 6, 8, 5, 3, 6 },
      params = { ranks = { 1, 2, 1, 4, 2, 1 }, threads = { 1, 1, 2, 1, 2, 4 } },
    }
    assert.same({ ranks = 2, threads = 1 }, hybrid:best { cores = 2 }.params)
    assert.equal(4, hybrid:best().speedup)
    assert.matches("4 +2 ranks × 2 threads", tostring(hybrid))
  end)

  it("give it too where p counts the ranks", function()
    local points = {}
    for i, time in ipairs { 12, 5, 6, 4 } do
      points[i] = { p = (i + 1) // 2, params = { threads = 2 - i % 2 }, samples = { time } }
    end
    local best = record({ points = points, traits = { p_counts = "ranks" } }):best { cores = 2 }
    assert.same({ 1, 2 }, { best.p, best.params.threads })
  end)
end)

describe("a study of version 1", function()
  local function load(workload)
    local dir <close> = support.folder()
    local points = '[{"p": 1, "samples": [8]}, {"p": 2, "samples": [5]}, {"p": 4, "samples": [4]}]'
    local json = '{"format": "parlab-study", "version": 1, "workload": %s, "points": %s}'
    return assert(pl.load(dir("s.json", json:format(workload, points))))
  end

  it("keeps what its workload said to the analyses", function()
    local sweep = load '{"tasks": 9, "span": 4, "communication": true}'
    assert.same({ 4, "communication" }, { sweep:predict(64).low, sweep:diagnose().finding })
    assert.same({ p_counts = "ranks", dtype = "f32" }, load('{"backend": "mpi", "dtype": "f32"}').traits)
    assert.is_true(load('{"backend": "serial"}').traits.take_turns)
  end)
end)
