local pl = require "parlab"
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

  it("are every combination of a workload's values", function()
    local workload = { params = { a = { 1, 2 }, b = { "x", "y", "z" } } }
    assert.equal(12, #require("parlab.measure.points").plan("spec", { 1, 2 }, nil, false, workload))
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
