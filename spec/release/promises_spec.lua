-- What a release promises: programs keep working, and saved files keep opening. Nothing in
-- surface.txt or in saved/ is ever changed or removed.
local pl = require "parlab"
local support = require "spec.support"
local surface = require "spec.release.surface"

describe("the public surface #unsanitized", function()
  local current, recorded = surface.current(), surface.recorded()

  it("has all that was released", function()
    assert.same({}, surface.without(recorded, current))
  end)

  it("has nothing that `make surface` has not recorded", function()
    assert.same({}, surface.without(current, recorded))
  end)
end)

describe("a file that a release saved opens whole:", function()
  local function saved(name)
    return "spec/release/saved/" .. name
  end
  local SAMPLES = { { 8, 8.25, 8.5 }, { 4.5, 4.75, 1 / 3 }, { 3, 3.125, 3.25 } }

  for _, name in ipairs { "study.json", "study.csv", "study.txt" } do
    it(name, function()
      local rows = assert(pl.load(saved(name))):rows()
      for i, samples in ipairs(SAMPLES) do
        assert.same({ 1 << i - 1, 1000, samples }, { rows[i].p, rows[i].n, rows[i].samples })
      end
    end)
  end

  it("study.md", function()
    local rows = assert(pl.load(saved "study.md")):rows()
    assert.same({ 3, 4, 8.25 }, { #rows, rows[3].p, rows[1].time })
  end)

  -- A parser that is not parlab's says what the file holds.
  local function holds(path, object, version)
    local content = require("dkjson").decode(support.read(path))
    assert.equal(version or 1, content.version)
    content.format, content.version, content.parlab = nil, nil, nil
    for key, value in pairs(content) do
      assert.same(value, object[key], key)
    end
  end

  for _, name in ipairs { "study.json", "kernel.json", "command.json" } do
    it("every field of " .. name, function()
      holds(saved(name), assert(pl.load(saved(name))))
    end)
  end

  for _, name in ipairs { "traced-2.json", "params-2.json" } do
    it("every field of " .. name, function()
      holds(saved(name), assert(pl.load(saved(name))), 2)
    end)
  end

  it("params-2.csv", function()
    holds(saved "params-2.json", assert(pl.load(saved "params-2.csv")), 2)
  end)

  it("machine.json", function()
    holds(saved "machine.json", assert(pl.load_machine(saved "machine.json")))
  end)

  it("build.json", function()
    local graph = assert(pl.dag.load(saved "build.json"))
    assert.same({ { 1, 1, 4, 1 }, 2, 2e6 }, { graph.costs, graph.cores[4], graph.memory[1] })
    assert.same({ 8, 6, 5 }, { graph:as_built(1), graph:as_built(2), graph:as_built(3) })
  end)

  it("trace.json", function()
    local content = require("dkjson").decode(support.read(saved "trace.json"))
    local trace = assert(pl.load_trace(saved "trace.json"))
    content.format, content.version, content.traceEvents = nil, nil, nil
    assert.same(content, trace)
    -- 3 s of serial code and 4 s of work on each of 2 processors.
    assert.equal(5.5, trace:what_if({ place = "read_input", speedup = 2 }).after)
  end)

  it("a batch sweep whose settings take turns in a job", function()
    local rows = assert(pl.batch.collect(saved "sweep-2")):rows()
    assert.same({ 4.5, 3.5 }, { rows[1].time, rows[2].time })
    assert.same({ partition = "tiles", threads = 4 }, rows[2].params)
  end)

  it("a batch sweep, with its jobs' outputs", function()
    local study = assert(pl.batch.collect(saved "sweep"))
    local one, two = table.unpack(study.points)
    assert.same(
      { "halo study", "jacobi", 24 },
      { study.name, study.workload.kernel, study.workload.steps }
    )
    assert.same({ 1, 1000, { 8, 8.25 } }, { one.p, one.n, one.samples })
    assert.same({ { 4.5 }, { 0.25 }, { { 4, 4.25 } } }, { two.samples, two.overhead, two.busy })
    assert.equal("exit status 137\nout of memory", two.failure)
    assert.equal("These jobs have not finished: p4-n1000.", study.notes[2])
  end)

  it("arrays", function()
    local matrix, image = pl.load_array(saved "matrix.npy"), pl.load_array(saved "image.pgm")
    assert.same({ "f32", { { 1.5, -2 }, { 0.25, 1e6 } } }, { matrix.dtype, matrix:totable() })
    assert.same({ "u8", { { 0, 10, 255 } } }, { image.dtype, image:totable() })
  end)

  it("the output of a MapReduce job", function()
    local found = {}
    for key, value in assert(pl.streaming.read(saved "part-00000")) do
      found[key] = value
    end
    local nested = { 1, "a\tb", x = { [0.5] = math.huge } }
    assert.same(
      { [-3] = 0.1, [2.5] = false, ["12"] = nested, ["été"] = "plain text", ["\xFF"] = 3 },
      found
    )
  end)

  it("graph.dot", function()
    local graph = assert(pl.dag.load(saved "graph.dot"))
    local found = graph:analyze()
    assert.same({ 3, 2, 6.5, 5 }, { found.tasks, found.edges, found.work, found.span })
    assert.same({ "fetch", 'a "b"' }, found.critical_path)
    assert.equal(5.5, graph:schedule({ p = 2 }).makespan) -- 2, then 2 to send, then 1.5
    assert.same({ "index" }, graph:what_if({ task = "kind" }).tasks)
  end)
end)
