local pl = require "parlab"
local support = require "spec.support"

local COUNTS = { 1, 2, 4, 8, 16, 32 }

local function diagnose(counts, times, options)
  local found = pl.study { p = counts, time = times }:diagnose(options)
  assert.not_matches("[{}]", tostring(found))
  return found.cause .. " " .. found.finding
end

describe("a diagnosis from timings", function()
  it("sees overhead in a weak study whose time creeps up", function()
    local times = { 10, 10.5, 11.4, 12.5, 14 }
    local found = pl.study { p = { 1, 4, 16, 64, 256 }, time = times, scaling = "weak" }:diagnose()
    assert.same({ "overhead", "falling" }, { found.cause, found.finding })
  end)

  it("follows the textbook's Karp-Flatt examples", function()
    assert.equal("serial", pl.study { p = { 2, 3, 4 }, speedup = { 1.5, 1.8, 2 } }:diagnose().cause)
    assert.equal(
      "overhead",
      pl.study { p = { 2, 3, 4 }, speedup = { 1.87, 2.60, 3.16 } }:diagnose().cause
    )
    assert.equal("serial constant", diagnose({ 1, 2, 4 }, { 6, 4, 3 }))
  end)

  it("names each pattern", function()
    assert.equal("none scales_well", diagnose({ 1, 2, 4 }, { 8, 4.05, 2.1 }))
    assert.equal("superlinear superlinear", diagnose({ 1, 2, 4 }, { 8, 3.5, 1.5 }))
    assert.equal("overhead slowdown", diagnose({ 1, 2, 4, 8 }, { 8, 5, 4, 6 }))
    assert.equal("overhead slowdown", diagnose({ 1, 2, 4, 8, 16 }, { 100, 20, 5, 2, 5 }))
    assert.equal("overhead plateau", diagnose({ 1, 2, 4, 8, 16 }, { 8, 4, 2.1, 2.05, 2.04 }))
    assert.equal("overhead core_knee", diagnose({ 1, 2, 4, 8 }, { 8, 4, 2.05, 1.7 }, { cores = 4 }))
  end)

  it("finds the knee at a number of cores that was not measured", function()
    local counts = { 1, 2, 4, 8, 16 }
    assert.equal("overhead core_knee", diagnose(counts, { 24, 12, 6, 3, 1.95 }, { cores = 12 }))
    assert.equal("overhead plateau", diagnose(counts, { 24, 12, 6, 3, 2.95 }, { cores = 12 }))
  end)

  it("names the suspects for a level curve, and the commands that tell them apart", function()
    local function advice(times, options)
      return pl.study { p = { 1, 2, 4, 8, 16 }, time = times }:diagnose(options).advice
    end
    for _, times in ipairs { { 8, 4, 2.1, 2.05, 2.04 }, { 8, 4.2, 2.6, 2.1, 1.9 }, { 8, 8, 8, 8, 8 } } do
      for _, words in ipairs { "Memory bandwidth", "bound to one core", "--cores", "trace -p 16" } do
        support.contains(words, advice(times))
      end
      assert.not_matches("Hyper", advice(times, { cores = 16 }))
    end
    assert.not_matches("suspects", advice { 10, 5.5, 3.25, 2.125, 1.5625 })
  end)

  it("takes the cores from the command", function()
    local dir <close> = support.folder()
    local path = dir("t.csv", "threads,time\n1,8\n2,4\n4,2.05\n8,1.7\n")
    support.contains("4 physical cores", support.parlab("analyze", path, "--cores", "4").out)
    support.contains("core_knee", support.parlab("analyze", path, "--cores=4", "--json").out)
  end)

  it("admits what it cannot tell", function()
    assert.equal("unknown one_point", diagnose({ 4 }, { 8 }))
    assert.equal("unknown two_points", diagnose({ 1, 2 }, { 8, 6 }))
    assert.equal("unknown noise", diagnose({ 1, 2 }, { { 6, 8, 12 }, { 3, 5, 7 } }))
  end)

  local LAWS = {
    serial = function(p)
      return 0.1 + 0.9 / p
    end,
    overhead = function(p)
      return 0.03 + 0.97 / p + 0.012 * (p - 1)
    end,
  }
  for cause, law in pairs(LAWS) do
    it(("is seldom wrong about %s under noise"):format(cause), function()
      math.randomseed(11)
      for _, counts in ipairs { { 1, 2, 4 }, { 1, 2, 4, 8 }, COUNTS } do
        local found = { right = 0, wrong = 0 }
        for _ = 1, 200 do
          local named = support
            .study_of(function(p)
              local runs = {}
              for i = 1, 7 do
                runs[i] = law(p) * (1 + 0.06 * (math.random() - 0.5))
              end
              return runs
            end, counts)
            :diagnose().cause
          local outcome = named == cause and "right"
            or named ~= "unknown" and named ~= "none" and "wrong"
          found[outcome] = (found[outcome] or 0) + 1
        end
        assert.is_true(found.wrong <= 14, ("%d wrong with %d points"):format(found.wrong, #counts))
        assert.is_true(#counts < 6 or found.right >= 180, ("%d right"):format(found.right))
      end
    end)
  end
end)

describe("a diagnosis from measured losses", function()
  local function of_record(first, last)
    first.p, last.p = 1, 4
    local study = require("parlab.study").from_record("spec", { points = { first, last } })
    return study:diagnose(), study:rows()[2].losses
  end

  it("splits p Tp into parts that sum to the whole", function()
    -- 4 x 5 s: 10 useful, 2 inflation, 3 x 1 serial idling, 4 x 0.5 overhead, and 3 of imbalance.
    local _, losses = of_record(
      { samples = { 10 }, serial = { 1 }, overhead = { 0 }, busy = { { 9 } } },
      { samples = { 5 }, serial = { 1 }, overhead = { 0.5 }, busy = { { 3.5, 2.5, 2.5, 2.5 } } }
    )
    for name, seconds in pairs { useful = 10, inflation = 2, serial = 3, overhead = 2, imbalance = 3 } do
      support.close(seconds / 20, losses[name])
    end
  end)

  it("warns if one worker did not have a processor to itself", function()
    local function evidence(cpu)
      return of_record({ samples = { 8 }, cpu = { cpu } }, { samples = { 9 }, cpu = { cpu } }).evidence
    end
    support.contains("at p = 1 it ran for only 50% of its time", evidence(4))
    assert.not_matches("Beware", evidence(7.5))
  end)

  it("tells idle processors from inflated work by CPU time", function()
    local function finding(time, cpu, memory_bound)
      return of_record(
        { samples = { 8 }, cpu = { 8 } },
        { samples = { time }, cpu = { cpu }, memory_bound = memory_bound }
      ).finding
    end
    assert.same(
      { "inflation", "bandwidth", "one_processor", "two_points" },
      { finding(4, 15.5), finding(4, 15.5, true), finding(8, 8), finding(4, 8) }
    )
  end)

  for fault, cause in pairs { serial = "serial", imbalance = "imbalance", lock = "overhead" } do
    it("finds a planted " .. fault, function()
      if pl.machine().processors < 2 then
        return pending("needs two processors")
      end
      -- A busy machine can blur one study, but it cannot plant the wrong fault five times.
      local found
      for _ = 1, 5 do
        found = assert(pl.measure {
          kernel = "synthetic",
          n = 10000,
          p = { 1, 2 },
          runs = 9,
          pin = true,
          ignore_load = true,
          [fault] = 0.9,
        }):diagnose()
        if found.cause == cause then
          break
        end
      end
      assert.equal(cause, found.cause, tostring(found))
    end)
  end
end)
