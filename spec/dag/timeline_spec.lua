local gantt = require "parlab.dag.timeline.gantt"
local json = require "dkjson"
local perfetto = require "parlab.dag.timeline.perfetto"
local profile = require "parlab.dag.timeline.profile"
local support = require "spec.support"
local view = require "parlab.view"

local contains = support.contains

describe("a timeline that no graph made", function()
  local timeline = {
    name = "solver",
    title = "Trace",
    noun = "call",
    unit = "seconds",
    workers = 3,
    length = 3,
    spans = {
      name = { "solve", "read", "solve" },
      worker = { 1, 1, 2 },
      start = { 1, 0, 1 },
      finish = { 3, 1, 2 },
      critical = { true, true },
    },
  }
  local document = { title = "solver", view.figure(gantt, timeline), view.figure(profile, timeline) }

  it("has a Gantt chart and a profile in the terminal", function()
    local printed, rule, blank = view.text(document), ("─"):rep(13), (" "):rep(20)
    contains("1 │[read─" .. rule .. "][solve" .. rule .. ("─"):rep(20) .. "]│ 100%", printed)
    contains("2 │" .. blank .. "[solve" .. rule .. "]" .. blank .. "│  33%", printed)
    contains("Worker 3 has no call.", printed)
    contains("calls running on 3 workers\n2 │" .. blank .. ("█"):rep(20) .. "\n  │" .. ("█"):rep(60), printed)
  end)

  it("has them on a page, and is exported for Perfetto", function()
    local dir <close> = support.folder()
    assert(view.write(dir "a.html", document))
    local page = support.read(dir "a.html")
    contains("Trace on 3 workers", page)
    contains("Parallelism on 3 workers", page)
    contains('<title>solve: 2.00 s, from 1.00 s to 3.00 s</title>\n<rect class="c2"', page)

    assert(perfetto:save("save", timeline, dir "a.json"))
    local events = json.decode(support.read(dir "a.json")).traceEvents
    assert.equal("solver", events[1].args.name)
    assert.same({ ph = "X", pid = 1, tid = 2, ts = 1e6, dur = 1e6, cat = "task", name = "solve" }, events[#events])
  end)

  it("tells long times in minutes, hours and days", function()
    local words = require "parlab.dag.timeline.words"
    for seconds, shown in pairs { [45] = "45.0 s", [2580] = "43.0 min", [5400] = "1.50 h", [172800] = "2.00 d" } do
      assert.equal(shown, words.time(seconds, "seconds"))
    end
    assert.equal("20 min", words.time_axis("seconds", 5400).label(1200))
  end)

  it("keeps the line of a place that it shortens", function()
    assert.equal("solver.c:41", require("parlab.dag.timeline.words").name("solver.c:41 (main)", nil, 12))
  end)

  it("needs no other module of graphs #unsanitized", function()
    local imports = support.shell([[grep -rhoE '"parlab\.dag[a-z_.]*' lua/parlab/dag/timeline]]).out
    contains("parlab.dag.timeline", imports)
    assert.equal("", (imports:gsub('"parlab%.dag%.timeline[%l.]*\n', "")))
  end)
end)
