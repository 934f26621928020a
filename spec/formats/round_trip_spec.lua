local files = require "spec.formats.support"
local native = require "parlab.study.formats.native"
local pl = require "parlab"
local support = require "spec.support"

local function saved(study, extension)
  local dir <close> = support.folder()
  assert(study:save(dir("a." .. extension)))
  return support.read(dir("a." .. extension))
end

local function from_fields(fields) return require("parlab.study").from_record("spec", fields) end

local function sometimes(value) return math.random(3) == 1 and value or nil end

local function list_of(count, make)
  local list = {}
  for i = 1, count do
    list[i] = make()
  end
  return list
end

-- Few distinct values make columns look like series, and runs look like each other.
local function random_study()
  local unit, is_coarse = 10.0 ^ math.random(-11, 5), math.random(2) == 1
  local function time() return unit * (is_coarse and 2 ^ math.random(2) or 0.5 + math.random()) end
  local scaling = sometimes "weak" or "strong"
  local sizes = scaling == "strong" and sometimes { 10, 20.5 } or { sometimes(1000) or false }
  local fields = { name = "x", scaling = scaling, points = {}, baselines = {} }
  local is_timed_by_team, has_cpu = sometimes(true), sometimes(true)
  for _, n in ipairs(sizes) do
    for i = 1, math.random(4) do
      local p, runs = 1 << i - 1, math.random(i == 1 and 1 or 0, 3)
      local point = { p = p, n = n or nil, samples = list_of(runs, time) }
      point.failures = runs == 0 and 2 or sometimes(1)
      point.failure = point.failures and 'exit 1\n--> "ü" | 😀 \u{85}, │'
      point.oversubscribed, point.memory_bound = i > 2 and sometimes(true) or nil, sometimes(true)
      point.work = sometimes { flops = 8, bytes = 64, written = 0, footprint = 64, regions = 1 }
      if has_cpu and runs > 0 then
        point.cpu = list_of(runs, time)
        point.memory = list_of(runs, function() return 4096 * math.random(2) end)
      end
      if is_timed_by_team and runs > 0 then
        point.serial, point.overhead = list_of(runs, time), list_of(runs, time)
        point.busy = list_of(runs, function() return list_of(p, time) end)
      end
      point.disturbed, point.waited = sometimes(true), runs > 0 and list_of(runs, time) or nil
      point.set_aside = sometimes { samples = list_of(2, time), others = list_of(2, time) }
      table.insert(fields.points, point)
    end
    fields.baselines[#fields.baselines + 1] = sometimes {
      n = n or nil,
      name = sometimes "a loop",
      samples = list_of(2, time),
      disturbed = sometimes(true),
    }
  end
  fields.notes = sometimes { "A note; with <b>, and a\ttab." }
  fields.machine = sometimes { cores = 2, processors = 4, cpu = "Chip™" }
  fields.traits = sometimes { p_counts = "ranks" }
  fields.workload = sometimes { command = { "a", "b c" }, backend = "mpi" }
  fields.interrupted, fields.sweep = sometimes(true), sometimes { runs = 3 }
  return from_fields(fields)
end

-- A task of 1, then eight side by side, then one more: the span is 3.
local function sweep(options) return pl.dag.fork_join({ n = 8 }):sweep(options) end

for _, extension in ipairs { "csv", "md", "txt" } do
  describe("a round trip through ." .. extension, function()
    local function again(study, options) return files.study(saved(study, extension), options) end

    it("keeps every field of a study", function()
      math.randomseed(13)
      for _ = 1, 100 do
        local study = random_study()
        assert.same(native.document(study), native.document(again(study)))
      end
    end)

    it("keeps a graph's span", function()
      local study = again(sweep { p = { 1, 2, 4 } })
      assert.same({ 3, "dependencies" }, { study:predict(64).time, study:diagnose().finding })
    end)

    it("keeps that the machine was busy", function()
      local busy = pl.study { p = { 1, 2 }, time = { 8, 8 } }
      busy.points[2].disturbed = true
      assert.equal("busy_machine", again(busy):diagnose().finding)
    end)

    it("keeps that the times were throughputs", function()
      local rates = files.study("threads,ops/s\n1,30\n2,55\n", { name = "rates" })
      assert.equal("throughput", require("parlab.study.rates").origin(again(rates)))
    end)

    it("keeps a measured kernel's report #timed", function()
      local study = assert(pl.measure { kernel = "sum", n = 100, p = { 1, 2, 64 }, runs = 3 })
      assert.equal(tostring(study), tostring(again(study)))
    end)

    it("keeps the timers of many workers", function()
      local busy = { list_of(8000, math.random) }
      local point = { p = 8000, samples = { 2 }, serial = { 0 }, overhead = { 0 }, busy = busy }
      assert.same(busy, again(from_fields { points = { point } }).points[1].busy)
    end)

    it("refuses details that were cut short, by their line", function()
      local cut = saved(sweep { p = { 1, 2 } }, extension):gsub('"*workload.*', "x")
      files.refused(cut .. (extension == "csv" and '"' or ""), nil, "line ", "parlab_details")
    end)
  end)
end

describe("a saved table that was edited", function()
  local study = from_fields {
    name = "x",
    points = {
      { p = 1, samples = { 8, 9, 10 }, serial = { 1, 2, 3 } },
      { p = 2, samples = { 5, 6 }, serial = { 4, 5 }, oversubscribed = true },
      { p = 4, samples = { 3 } },
    },
  }
  local function edited(extension, pattern, replacement)
    local content, changes = saved(study, extension):gsub(pattern, replacement)
    assert.equal(1, changes)
    return files.study(content)
  end

  it("loses a deleted run, and keeps the details of the others", function()
    for _, found in ipairs { edited("csv", "\n1,2,9,[^\n]*", ""), edited("txt", " 9 10", " 10") } do
      assert.same({ p = 1, samples = { 8, 10 }, serial = { 1, 3 } }, found.points[1])
    end
  end)

  it("has the new time, and not the old one's details", function()
    local found = edited("md", "| 2 | 5.50 s", "| 2 | 7 s")
    assert.equal("1=8,9,10 2=7 4=3", files.digest(found))
    assert.same({ p = 2, samples = { 7 }, oversubscribed = true }, found.points[2])
  end)

  it(
    "loses a deleted point",
    function() assert.equal("1=8,9,10 4=3", files.digest(edited("md", "\n| 2 |[^\n]*", ""))) end
  )

  it("keeps its details under restyled headings, and with non-breaking spaces", function()
    local graph = sweep { p = { 1, 2 } }
    local restyled = saved(graph, "csv"):gsub(
      "^[^\n]*",
      function(header) return (header:upper():gsub("_", " ")) end
    )
    for _, content in ipairs { restyled, (saved(graph, "md"):gsub(" ", "\u{A0}")) } do
      assert.same(native.document(graph), native.document(files.study(content)))
    end
  end)

  it("gives each series its own details", function()
    local graph, other = sweep { p = { 1, 2 } }, sweep { p = { 1, 2 } }
    other.name, other.workload.span = "other", 2
    local both = saved(graph, "csv") .. saved(other, "csv")
    assert.equal(3, files.study(both, { series = graph.name }).workload.span)
    assert.equal(2, files.study(both, { series = "other" }).workload.span)
  end)

  it(
    "has no span if it is read in another unit",
    function()
      assert.is_nil(files.study(saved(sweep { p = { 1, 2 } }, "csv"), { unit = "ms" }).workload)
    end
  )
end)

it("a study is not saved as CSV if that could not be read again", function()
  local dir <close> = support.folder()
  local study = from_fields { points = { { p = 1, samples = { 1 } } } }
  study.notes[1] = ("x"):rep(1 << 20)
  support.contains("Save the study as .json", select(2, study:save(dir "a.csv")))
  assert.same(study.notes, files.study(saved(study, "md")).notes)
end)

describe("a study with parameters", function()
  local function with_parameters()
    local points = {}
    for i, params in ipairs { { chunk = 1, order = "a|b" }, { chunk = 16, order = 'c, "d"' } } do
      for _, p in ipairs { 1, 2 } do
        -- Both settings have the same times at p = 1.
        local samples = { 8 / p + (p - 1) * i, 9 / p }
        table.insert(points, { p = p, n = 100, params = params, samples = samples, cpu = { i, p } })
      end
    end
    local baselines = { { n = 100, samples = { 7, 7.5 } } }
    return require("parlab.study").from_record(
      "x",
      { name = "x", points = points, baselines = baselines }
    )
  end

  for _, name in ipairs { "a.json", "a.csv", "a.md", "a.txt" } do
    it("comes back whole from " .. name, function()
      local dir <close>, study = support.folder(), with_parameters()
      assert(study:save(dir(name)))
      assert.same(native.document(study), native.document(assert(pl.load(dir(name)))))
    end)
  end

  it("is not pooled once its details are deleted", function()
    local dir <close> = support.folder()
    assert(with_parameters():save(dir "a.md"))
    local table_only = support.read(dir "a.md"):gsub("<!%-%-.*", "")
    assert.equal(#with_parameters().points, #assert(pl.load(dir("a.md", table_only))).points)
  end)
end)
