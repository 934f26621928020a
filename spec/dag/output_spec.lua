local json = require "dkjson"
local pl = require "parlab"
local support = require "spec.support"
local text = require "parlab.base.text"

local contains = support.contains

local function diamond(unit)
  return pl.dag
    .new({ name = "diamond", unit = unit })
    :task("a", { cost = 1 })
    :task("b", { cost = 4, after = "a" })
    :task("c", { cost = 2, after = "a" })
    :task("d", { cost = 1, after = { "b", "c" } })
end

local function chain_of(names, title)
  local graph = pl.dag.new { name = title }
  for i, name in ipairs(names) do
    graph:task(name, { cost = i, after = names[i - 1] })
  end
  return graph
end

local function failed_run()
  local graph = pl.dag.new():task("fine", { cost = 0.001 })
  graph:task("bad", { after = "fine", run = { "sh", "-c", "echo '<oops>' >&2; exit 3" } })
  return select(3, graph:task("never", { after = "bad" }):run { p = 1 })
end

local MARKUP = '<script>alert("x")</script>'
local STORABLE =
  { MARKUP, 'a"b', "end\\", "\\N\\n", "two\nlines", "\\\n", "node", "a:b", "é→", "%1" }
STORABLE[#STORABLE + 1] = ('é\\"'):rep(6000)
local UNSTORABLE = { "", 7, "7", "\27[31mred", "nul\0", "cr\r", "\xFF", "\\xFF", "\u{FEFF}" }

local function written(subject, method, name, options)
  local dir <close> = support.folder()
  assert(subject[method](subject, dir(name), options))
  if name:find("svg$") then
    assert.equal("", support.shell("env -u LD_PRELOAD xmllint --noout --nonet " .. dir(name)).err)
  end
  return support.read(dir(name))
end

local function trace_of(result)
  local events = {}
  for _, event in ipairs(json.decode(written(result, "save", "a.json")).traceEvents) do
    events[event.ph == "X" and #events + 1 or event.name] = event
  end
  return events
end

describe("every shape of graph", function()
  local SHAPES = {
    empty = pl.dag.new(),
    ["zero costs"] = pl.dag.fork_join { n = 3, cost = 0, communication = 1 },
    ["tiny costs"] = pl.dag.tree { n = 4, cost = 1e-310 },
    ["huge costs"] = pl.dag.tree { n = 4, cost = 1e79 },
    ["odd names"] = chain_of(STORABLE, MARKUP),
    ["unprintable names"] = chain_of(UNSTORABLE, ("\27"):rep(99)),
    ["no costs"] = pl.dag.new():task(("x"):rep(5000)):task(("y "):rep(5000)),
    deep = pl.dag.chain { n = 110000 },
    wide = pl.dag.fork_join { n = 21000 },
  }
  for name, graph in pairs(SHAPES) do
    it("prints briefly within 80 columns, and is written: " .. name, function()
      local schedule = graph:schedule { p = 4096, algorithm = "work_stealing" }
      local run = assert(graph:run { p = 2, scale = 0 })
      for _, result in ipairs {
        graph:analyze(),
        graph:bounds(4096),
        graph:saturation { effort = 0 },
        graph:what_if { task = { table.unpack(graph.names, 1, math.min(#graph.names, 20)) } },
        schedule,
        run,
      } do
        local printed = tostring(result)
        assert.not_matches("[\0-\9\11-\31]", printed)
        assert.is_true(select(2, printed:gsub("\n", "")) < 45, printed)
        for line in printed:gmatch("[^\n]+") do
          assert.is_true(text.width(line) <= 80 and utf8.len(line) ~= nil, line)
        end
      end
      for _, content in ipairs {
        written(schedule, "report", "a.html"),
        written(run, "report", "a.svg"),
      } do
        assert.is_true(#content < 1e6)
        for _, pattern in ipairs { "<script", "%f[%a]nan%f[%A]", "%f[%a]inf%f[%A]" } do
          assert.is_nil(content:find(pattern), pattern)
        end
      end
      if #graph.names < 100 then
        assert.equal(#graph.names, #trace_of(schedule))
      end
    end)
  end
end)

describe("a printed", function()
  it("analysis says what holds the graph back", function()
    local printed = tostring(diamond():analyze())
    assert.matches("^diamond: 4 tasks, 4 edges\n\nWork +8 .*\nSpan +6 .*\nWidth +2 ", printed)
    assert.matches("a → b → d\n.*\nb +4 +2 +33%%\n", printed)
    contains("2 │          " .. ("█"):rep(20) .. "\n  │" .. ("█"):rep(60) .. "\n", printed)
    assert.matches("Span +6.00 s", tostring(diamond("seconds"):analyze()))
  end)

  it("analysis has labels where names are ids, and the notes", function()
    local graph =
      pl.dag.new():task(12, { label = "align" }):task("a.o", { label = "cc", after = 12 })
    contains("align (12) → a.o\n", tostring(graph:analyze()))
    contains("No task has a cost", tostring(graph:analyze()))
  end)

  it("schedule has its chart, as the graph was then", function()
    local graph = diamond()
    local schedule = graph:schedule { p = 3 }
    local before = { tostring(schedule), written(schedule, "report", "a.html"), trace_of(schedule) }
    contains("Makespan 6, which is optimal.", before[1])
    contains(
      "│[a───────][b" .. ("─"):rep(37) .. "][d───────]│ 100%",
      before[1]
    )
    contains("│          [c" .. ("─"):rep(17) .. "]" .. (" "):rep(30) .. "│  33%", before[1])
    contains("Worker 3 has no task.", before[1])
    graph:task("e", { cost = 9, after = { "d", "unknown" } }):edge("d", "a", 5)
    assert.same(
      before,
      { tostring(schedule), written(schedule, "report", "a.html"), trace_of(schedule) }
    )
  end)

  it("schedule is not called optimal without proof", function()
    local graph =
      pl.dag.new():task("a", { cost = 1 }):task("b", { cost = 1 }):task("c", { cost = 2 })
    local printed = tostring(graph:schedule { p = 2, algorithm = "fifo" })
    contains("Makespan 3, 50% above the lower bound of 2.", printed)
    assert.not_matches("optimal", printed)
  end)

  it("run has its prediction, or its failures", function()
    contains(", against 6.00 ms predicted.", tostring(diamond():run { p = 2, scale = 0.001 }))
    local printed = tostring(failed_run())
    contains("1 task failed, and 1 could not start.", printed)
    assert.matches("\nFailed:  bad: exit status 3; <oops>\nSkipped: never\n", printed)
  end)

  it("answer to a question is a sentence", function()
    assert.matches("Lower +6 .*Upper +7 ", tostring(diamond():bounds(2)))
    contains("Beyond 2 workers, more buy nothing", tostring(diamond():saturation()))
    assert.equal(
      "If b ran 2 times as fast, the span would fall from 6 to 4, by 33%.",
      tostring(diamond():what_if { task = "b", speedup = 2 })
    )
    assert.equal(
      "If c took no time, the makespan on 2 workers would stay at 6.",
      tostring(diamond():what_if { task = "c", p = 2 })
    )
  end)
end)

describe("a task that is named by a path", function()
  it("loses its folders before any of its file's name", function()
    local shown = {}
    for i, room in ipairs { 31, 24, 16, 12, 8, 6 } do
      shown[i] =
        require("parlab.dag.timeline.words").name("CMakeFiles/app/src/topology.c.o", nil, room)
    end
    assert.same({
      "CMakeFiles/app/src/topology.c.o",
      "…/app/src/topology.c.o",
      "…/topology.c.o",
      "topology.c.o",
      "topology",
      "to…ogy",
    }, shown)
  end)
end)

describe("saved DOT", function()
  local function reloaded(graph)
    local dir <close> = support.folder()
    assert(graph:save(dir "a.gv"))
    local drawn = support.shell("env -u LD_PRELOAD dot -Tsvg -o /dev/null " .. dir "a.gv")
    assert.same({ "", 0 }, { drawn.err, drawn.code })
    return assert(pl.dag.load(dir "a.gv"))
  end

  it("loads back the same", function()
    local graph = pl.dag.new { name = 'a "b" \\', unit = "seconds" }
    local costs = { 0.1 + 0.2, 1e-7, 1e80, { 14, 16 }, { 1, 234 }, { 0.5, 1e-9 }, 0 }
    for i, name in ipairs(STORABLE) do
      graph:task(name, { cost = costs[i] or i, label = "(" .. name .. ")" })
      if i > 1 then
        graph:edge(STORABLE[i - 1], name, i / 3)
      end
    end
    local loaded = reloaded(graph)
    for key in ("name unit names labels costs from to communication"):gmatch("%a+") do
      assert.same(graph[key], loaded[key], key)
    end
  end)

  it("keeps names apart that text cannot hold", function()
    local names = table.concat(reloaded(chain_of(UNSTORABLE)).names, " ")
    assert.equal([[' 7' 7 \x1B[31mred nul\x00 cr\x0D \xFF' \xFF \xEF\xBB\xBF]], names)
  end)

  it("marks the critical path", function()
    local marked = {}
    for line in written(diamond(), "save", "a.dot"):gmatch("([^\n]*) %[[^\n]*penwidth") do
      marked[#marked + 1] = line:gsub('[ "]', "")
    end
    assert.same({ "a", "b", "d", "a->b", "b->d" }, marked)
  end)
end)

describe("a trace", function()
  it("has each task on its worker, in microseconds", function()
    local schedule = diamond("seconds"):schedule { p = 2 }
    local events = trace_of(schedule)
    assert.equal("diamond", events.process_name.args.name)
    local worker = schedule.slots.c.worker
    assert.same(
      { ph = "X", pid = 1, tid = worker, ts = 1e6, dur = 2e6, cat = "task", name = "c" },
      events[3]
    )
    assert.equal("critical", events[2].cat)
  end)

  it("keeps names as they are, and scales what would overflow", function()
    for i, event in ipairs(trace_of(chain_of(STORABLE):schedule { p = 1 })) do
      assert.equal(STORABLE[i], event.name)
    end
    local events = trace_of(pl.dag.chain { n = 2, cost = 1e12 }:schedule { p = 1 })
    assert.same({ 1e6, 1e6 }, { events[2].ts, events[2].dur })
    contains("1 s stands for 1e+12", events.process_name.args.name)
  end)

  it("has what failed, and not what was skipped", function()
    local events = trace_of(failed_run())
    assert.same({ 2, "failed" }, { #events, events[2].cat })
    contains("<oops>", events[2].args.failure)
  end)
end)

describe("a graph's page", function()
  it("lets the Gantt chart shrink with the window, and aligns names left", function()
    local dir <close> = support.folder()
    assert(diamond():report(dir "a.html", { p = 2 }))
    local page = support.read(dir "a.html")
    assert.matches(
      '%.scroll>svg{width:100%%.*class="scroll"[^>]*>%s*<svg.*<th class="words">task',
      page
    )
  end)

  it("has the verdict, the charts and the tables", function()
    local content = written(diamond(), "report", "a.html", { p = "1-2", title = "<mine>" })
    for _, part in ipairs {
      "<h1>&lt;mine&gt;</h1>",
      "Makespan 6, which is optimal.",
      '<title>b: 4, from 1 to 5</title>\n<rect class="c2"',
      '<title>c: 2, from 1 to 3</title>\n<rect class="c1"',
      "Parallelism on unlimited workers",
      "greedy bound",
      "<td>2</td><td>6</td><td>6</td><td>optimal</td><td>1.33</td><td>67%</td>",
    } do
      contains(part, content)
    end
    assert.not_matches("greedy", written(diamond(), "report", "a.html", { speeds = { 1, 2 } }))
  end)

  it("says what it merged, and what failed", function()
    local content =
      written(pl.dag.fork_join { n = 4000 }, "report", "a.svg", { p = 100, effort = 0 })
    contains("Neighbouring workers share a row. Merged into shades", content)
    contains("bad: exit status 3; &lt;oops&gt;", written(failed_run(), "report", "a.html"))
    contains("that this run measured", written(diamond():run { scale = 0 }, "report", "a.html"))
  end)
end)

describe("writing", function()
  it("raises on misuse, and returns what the file system refuses", function()
    local graph, dir <close> = diamond(), support.folder()
    local schedule = graph:schedule { p = 2 }
    local function raises(part, ...)
      contains(part, select(2, pcall(...)))
    end
    raises("graph:save: path must be a name that ends in .json, .dot or .gv", graph.save, graph, "a.png")
    raises("schedule:save: call it on a schedule, with a colon", schedule.save, "a.json")
    raises("schedule:report: path must be a name that ends", schedule.report, schedule, "a.json")
    raises("graph:report: unknown algorithm", graph.report, graph, dir "a.svg", { algorithm = "x" })
    for _, outcome in ipairs {
      { graph:save(dir "no/a.dot") },
      { schedule:save(dir "no/a.json") },
      { schedule:report(dir "no/a.html") },
    } do
      assert.is_nil(outcome[1])
      contains("No such file or directory", outcome[2])
    end
  end)

  it("is the same under a decimal comma #unsanitized", function()
    local dir <close> = support.folder()
    local code = ([[
      local graph = pl.dag.random { n = 9, communication = 0.5 }
      local schedule, folder = graph:schedule { p = 2 }, %q
      print(graph:analyze(), schedule, graph:what_if { task = 1, speedup = 1.5 })
      graph:save(folder .. "a.dot"); schedule:save(folder .. "a.json")
      schedule:report(folder .. "a.html")
      for _, name in ipairs { "a.dot", "a.json", "a.html" } do
        print(io.open(folder .. name):read("a"))
      end]]):format(dir "")
    local plain = support.lua(code)
    assert.same({ "", 0 }, { plain.err, plain.code })
    assert.same(plain, support.lua_with_decimal_comma(code))
  end)
end)
