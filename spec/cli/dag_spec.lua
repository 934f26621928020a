local json = require "dkjson"
local pl = require "parlab"
local support = require "spec.support"

local contains = support.contains
local DIAMOND = 'digraph g { a [cost=1]; b [cost=4 label=slow]; "c=1" [cost=2]; d [cost=1]\n'
  .. 'a -> { b "c=1" } -> d }'

--- Runs `parlab dag` with a graph on its standard input.
local function dag(content, ...)
  local dir <close> = support.folder()
  return support.shell(support.parlab_command("dag", ...) .. " <" .. dir("input", content))
end

local function output(...)
  return support.output(dag(...))
end

describe("parlab dag", function()
  it("takes a folder in which ninja has built, and builds nothing #unsanitized", function()
    local dir <close> = support.folder()
    local build = dir "it's $built"
    assert(require("lfs").mkdir(build))
    support.write(
      build .. "/build.ninja",
      "rule t\n command = touch $out\nbuild a: t\nbuild b: t a\n"
    )
    contains("There are no times", output("", build))
    support.write(build .. "/.ninja_log", "# ninja log v5\n0\t2000\t0\ta\t0\n2000\t5000\t0\tb\t0\n")
    for _, name in ipairs { "", "/", "/build.ninja", "/.ninja_log" } do
      assert.matches("^it's %$built: 2 tasks.*Span +5.00 s.*a → b", output("", build .. name))
    end
    assert.is_nil(io.open(build .. "/a"))

    support.write(build .. "/build.ninja", "nonsense")
    local run = dag("", build)
    assert.equal(1, run.code)
    contains('build.ninja: line 1: ninja does not read "nonsense"', run.err)
  end)

  it("analyses, sweeps, and says how many workers are enough", function()
    local dir <close> = support.folder()
    local out = output("", dir("g.dot", DIAMOND))
    assert.matches("^g: 4 tasks, 4 edges.*a → b → d", out)
    assert.matches(
      "\n1 +8 +8 +optimal +1.00 +100%% .*\n2 +6 +6 +optimal +1.33 +67%% .*\n4 +6 ",
      out
    )
    contains("Beyond 2 workers, more buy nothing", out)
    assert.not_matches("schedule on", out)
    assert.equal(out, output(DIAMOND, "-"))
  end)

  it("draws the schedule for one p, and says each note once", function()
    local out = output("a,b\na,c\n", "-p", 2, "--algorithm", "fifo", "--what-if", "a", "--no-width")
    assert.matches(
      "schedule on 2 workers\nMakespan 2, which is optimal. Found by fifo.*%[a─",
      out
    )
    assert.equal(1, select(2, out:gsub("No task has a cost", "")))
    assert.not_matches("Width", out)
  end)

  it("prints JSON, with what-ifs by name or label", function()
    local found =
      json.decode(output(DIAMOND, "--json", "-p", 1, "--what-if", "slow=2", "--what-if", "c=1"))
    assert.same(
      { 8, 6, 2, { "a", "b", "d" } },
      { found.work, found.span, found.width, found.critical_path }
    )
    assert.same({ p = 2, makespan = 6, optimal = true, proved = true }, found.saturation)
    assert.same({ task = "d", worker = 1, start = 7, finish = 8 }, found.slots[4])
    assert.same({
      { tasks = { "b" }, speedup = 2, before = 6, after = 4, gain = 2 },
      { tasks = { "b" }, speedup = 2, before = 8, after = 6, gain = 2, p = 1 },
      { tasks = { "c=1" }, before = 6, after = 6, gain = 0 },
      { tasks = { "c=1" }, before = 8, after = 6, gain = 2, p = 1 },
    }, found.what_if)
  end)

  it("does not say that workers buy nothing where its own table shows that they do", function()
    local dir <close> = support.folder()
    assert(pl.dag.random({ n = 300, communication = 3 }):save(dir "g.dot"))
    local found = json.decode(output("", dir "g.dot", "--json", "--effort", 0.1, "-p", "8-64x2"))
    for _, row in ipairs(found.schedules) do
      assert(row.makespan >= found.saturation.makespan)
      assert(row.makespan > found.saturation.makespan or row.p >= found.saturation.p)
    end
  end)

  it("says where a row has the schedule for fewer workers", function()
    local dir <close> = support.folder()
    assert(pl.dag.random({ n = 100, communication = 3 }):save(dir "g.dot"))
    assert.matches("%% +search on %d+\n", output("", dir "g.dot", "--effort", 0.02, "-p", "4-24"))
  end)

  it("takes speeds, and the reader's options", function()
    local found = json.decode(output(DIAMOND, "--json", "--speeds", "1,2", "--speed", 10))
    assert.same({ "seconds", 2 }, { found.unit, #found.schedules })
    support.close(0.3, found.schedules[2].makespan)
    support.close(8 / 3, found.schedules[2].speedup)
  end)

  it("writes its files, also if one of them fails", function()
    local dir <close> = support.folder()
    output(DIAMOND, "-p", "1-3", "--save", dir "a.dot", "--report", dir "a.html")
    assert.equal(6, pl.dag.load(dir "a.dot"):span())
    contains("Schedule on 3 workers", support.read(dir "a.html"))
    assert(require("lfs").link("/dev/full", dir "full.dot", true))
    local run = dag(DIAMOND, "-p", 2, "--save", dir "full.dot", "--trace", dir "a.json")
    assert.equal(1, run.code)
    contains("No space left on device", run.err)
    contains('"name":"c=1"', support.read(dir "a.json"))
  end)

  it("puts all that it was asked for on the page", function()
    local dir <close> = support.folder()
    local out = output(DIAMOND, "-p", 2, "--speed", 1, "--what-if", "slow=2", "--report", dir "a.html")
    for _, part in ipairs {
      "Makespan 6.00 s, which is optimal.",
      "Beyond 2 workers, more buy nothing",
      "If b ran 2 times as fast, the span would fall from 6.00 s to 4.00 s, by 33%.",
      "the makespan on 2 workers would fall",
    } do
      contains(part, out)
      contains(part, support.read(dir "a.html"))
    end
  end)

  it("does not search a large graph unless it is asked to", function()
    local edges = {}
    for i = 1, 20001 do
      edges[i] = "root,n" .. i
    end
    local content = table.concat(edges, "\n")
    local found = json.decode(output(content, "--json"))
    assert.same({ nil, 4, 20001 }, { found.width, #found.schedules, found.saturation.p })
    contains("--algorithm best", table.concat(found.notes))
    found = json.decode(output(content, "--json", "--width", "--algorithm", "level", "-p", "2,4"))
    assert.same({ 20001, "level" }, { found.width, found.schedules[1].origin })
  end)

  it("takes a graph without tasks or without work", function()
    contains("0 tasks", output("digraph {}"))
    assert.matches("\n2 +0 +0 +optimal +%- +%- ", output("digraph { a [cost=0] }", "-p", 2))
  end)

  for _, case in ipairs {
    { 1, "standard input: there is a cycle: a -> b -> a", "digraph { a -> b -> a }" },
    { 1, "No such file or directory", "", "absent.dot" },
    { 2, 'no task has the name or the label "x"', DIAMOND, "--what-if", "x" },
    { 2, "the speedup in --what-if a=fast is not a number", DIAMOND, "--what-if", "a=fast" },
    { 2, "costs for 2 processors", 'digraph { a [cost="1 2"] }', "-p", 3 },
    -- Empty input would be a failure, so these are found before it is read.
    { 2, "p[1] must be a whole number", "", "-p", 0 },
    { 2, 'did you mean "heft"', "", "--algorithm", "hefty" },
    { 2, "effort must be", "", "--effort=-1" },
    { 2, "seed must be", "", "--seed", 0.5 },
    { 2, "p is 3, but there are only 2 speeds", "", "-p", "1-3", "--speeds", "1,2" },
    { 2, "'1,x' is not a list of numbers", "", "--speeds", "1,x" },
    { 2, "bandwidth must be", "", "--bandwidth", 0 },
    { 2, ".dot or .gv", "", "--save", "a.png" },
    { 2, ".html or .svg", "", "--report", "a.png" },
    { 2, "--trace writes one schedule", "", "--trace", "a.json" },
  } do
    it(("exits with %d: %s"):format(case[1], case[2]), function()
      local run = dag(table.unpack(case, 3))
      contains(case[2], run.err)
      assert.same({ "", case[1] }, { run.out, run.code })
    end)
  end
end)
