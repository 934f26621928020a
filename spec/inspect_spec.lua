local inspect = require("parlab.base.inspect").value
local pl = require "parlab"
local support = require "spec.support"

describe("a value at the prompt", function()
  it("has no nil after it", function()
    local dir <close> = support.folder()
    assert.equal(1, select("#", pl.machine()))
    assert.equal(1, select("#", pl.machine():save(dir "m.json")))
    assert.equal(1, select("#", pl.load_machine(dir "m.json")))
    assert.equal(1, select("#", pl.parallel.loop(1, function() end)))
  end)

  it("reads as Lua, with its keys in order", function()
    assert.equal(
      '{ 1, "a\\"\\x1B", [10] = 0.333333, b = {}, ["c d"] = true }',
      inspect { 1, 'a"\27', b = {}, ["c d"] = true, [10] = 1 / 3 }
    )
  end)

  it("is abridged where it is long, deep or circular", function()
    local list, map, loop = {}, {}, {}
    for i = 1, 1000 do
      list[i], map["k" .. i] = i, i
    end
    loop.self = loop
    assert.equal("{ { 1, 2, 3, 4, ... 992 more, 997, 998, 999, 1000 } }", inspect { list })
    assert.matches("^{\n  k1 = 1, k10 = 10,.* %.%.%. 970 more,\n}$", inspect(map))
    assert.equal("{ self = {...} }", inspect(loop))
    assert.equal("{ { { {...} } } }", inspect { { { { 1 } } } })
    assert.is_true(#inspect { ("x"):rep(1e6) } < 300)
  end)

  it("prints itself if it can, and only its first line inside a table", function()
    local matrix = pl.zeros { 2, 2 }
    assert.equal(tostring(matrix), inspect(matrix))
    assert.equal("{ f64 2x2 matrix ... }", inspect { matrix })
  end)

  it("shows a study's rows as columns, and a wavefront as a list", function()
    local rows = pl.study({ p = { 1, 2 }, time = { 6, 4 } }):rows()
    assert.equal(
      "p  time  runs  speedup  efficiency  cost  karp_flatt\n"
        .. "1     6     1        1           1     6\n"
        .. "2     4     1      1.5        0.75     8    0.333333",
      tostring(rows)
    )
    assert.matches("speedup = 1.5,%s+time = 4", tostring(rows[2]))
    assert.equal('{ "1,1", "1,2" }', tostring(pl.dag.fork_join({ n = 2 }):wavefront()))
  end)

  it("fits a few screens however large the result", function()
    local counts, graph = {}, pl.dag.random { n = 3000 }
    for p = 1, 500 do
      counts[p] = p
    end
    local study = pl.study { p = counts, time = counts }
    for _, value in ipairs {
      pl.zeros(1e6),
      pl.zeros { 1000, 1000 },
      study,
      study:rows(),
      graph:analyze(),
      graph:wavefront(),
      graph:schedule { p = 500, algorithm = "fifo" },
      pl.partition.loop { last = 1e9, p = 500 },
      pl.partition.grid { rows = 1e4, cols = 1e4, p = 500 },
    } do
      assert(#tostring(value) < 8000, tostring(value))
    end
  end)
end)
