local builds = require "spec.builds.support"
local pl = require "parlab"
local support = require "spec.support"

local order, words = builds.order, require("parlab.base.text").words

local RULE = "rule t\n  command = touch $out\n"

local function load(files, name)
  local dir <close> = support.folder()
  builds.write(dir, type(files) == "string" and { ["build.ninja"] = files } or files)
  local graph, message = pl.dag.load(dir(name or ""))
  return graph or message:match("build.ninja: (.*)")
end

local function log(version, seconds)
  local rows = { "# ninja log v" .. version }
  for name, time in pairs(seconds) do
    table.insert(rows, ("0\t%d\t0\t%s\t0"):format(1000 * time, name))
  end
  return table.concat(rows, "\n") .. "\n"
end

describe("ninja's manifest", function()
  it("has pools from rules, edges and included files, and its log in builddir", function()
    local graph = load {
      ["build.ninja"] = "builddir = o$ ut\nn = 2\npool two\n  depth = $n\npool any\n  depth = 0\n"
        .. "include rules\nsubninja sub/b.ninja\nbuild a: link\nbuild b: link\n  pool =\n"
        .. "build c: t\n  pool = console\nbuild d: t\n  pool = any\n",
      rules = RULE .. "rule link\n  command = x\n  pool = two\n",
      ["sub/b.ninja"] = "rule t\n  command = y\n  pool = two\nbuild e: t\n",
      ["o ut/.ninja_log"] = log(5, { a = 1, b = 2, c = 3, d = 4, e = 5 }),
    }
    assert.same({ words "e a b c d", { 5, 1, 2, 3, 4 } }, { graph.names, graph.costs })
    assert.same({ "two", "two", [4] = "console" }, graph.pool)
    assert.same({ two = 2, console = 1 }, graph.depths)
  end)

  it("builds the default targets and their validations, for which nothing waits", function()
    local graph = load(
      RULE
        .. "build a: t |@ check\nbuild check: t a\nbuild b | side: t ./x/../a\nbuild unused: t\n"
        .. "build c$:$$: t $\n    || side\n# a comment $\ndefault c$:$$\r\n"
    )
    assert.equal(4, #graph.names)
    assert.equal("a>b a>c:$ a>check b>c:$", order(graph, words "a b c:$ check"))
  end)

  it("takes in dynamic dependencies", function()
    local graph = load {
      ["build.ninja"] = RULE .. "build a: t || dd\n dyndep = dd\nbuild b: t || dd\n dyndep = dd\n",
      dd = "ninja_dyndep_version = 1\nbuild a: dyndep | m.mod\nbuild b | m.mod: dyndep\n",
    }
    assert.equal("b>a", order(graph, words "a b"))
  end)

  it("is refused by its line", function()
    for manifest, message in pairs {
      ["build a: none"] = "line 1: there is no rule none",
      [RULE .. "build a: t\n pool = p"] = 'line 3: there is no pool "p"',
      -- Ninja too keeps the blanks at the end of a value.
      ["pool p \n depth = 1\n" .. RULE .. "build a: t\n pool = p "] = 'there is no pool "p "',
      [RULE .. "build a: t\nbuild a: t"] = 'line 4: several rules make "a"',
      [RULE .. "build a: t b\nbuild b: t a"] = "there is a cycle: b -> a -> b",
      ["x = $(y)"] = "line 1: a $ must be written as $$",
      ["pool p"] = "line 1: a pool needs a depth",
      ["include build.ninja"] = "more than 64 deep",
      ["rule t\n pool = $pool\nbuild a: t"] = "the variable pool of the rule t refers to itself",
      ["x = 12345678\n" .. ("x = $x$x$x$x$x$x$x$x\n"):rep(20)] = "longer than 64 MiB",
    } do
      support.contains(message, load(manifest))
    end
  end)
end)

describe("a recorded ninja #unsanitized", function()
  it("finds each command in the manifest, however it is written", function()
    local graph = builds.record({
      ["d/other.ninja"] = "flag = -c\nrule t\n command = sh $flag true $in && touch $out $more\n"
        .. "rule same\n command = true\nbuild it's$ a: t\nbuild b: t it's$ a\n more = ${flag}\n"
        .. "build c: same b\n pool = console\nbuild d: same c\nbuild unwanted: same\n",
    }, "ninja -C d -f other.ninja -j 3 d")
    assert.equal("it's a>b it's a>d b>d", order(graph, { "it's a", "b", "d" }))
    local c = builds.step(graph, "c")
    assert.same({ "same", "console", true }, { c.label, graph.pool[c.task], c.cpu > 0 })
    assert.is_false(pcall(builds.step, graph, "unwanted"))
  end)

  it("may run inside make, and make inside it", function()
    local graph = builds.record {
      Makefile = "all: a ; @ninja\na x y: ; @true\n",
      ["build.ninja"] = RULE .. "rule m\n command = make x y\nbuild b: t\nbuild c: m b\n",
    }
    assert.equal("a>b a>x a>y b>x b>y x>y", order(graph, words "a b x y"))
  end)
end)

-- The times were worked out from the tools' sources. `make bench` holds the model against the tools.
describe("the time as built", function()
  it("follows ninja's manifest before 1.12, and then the deepest chain", function()
    local manifest = RULE .. "build a: t\nbuild b: t\nbuild c: t\nbuild d: t c\n"
    local function as_built(version)
      local times = log(version, { a = 1, b = 1, c = 1, d = 3 })
      return load({ ["build.ninja"] = manifest, [".ninja_log"] = times }):as_built(2)
    end
    assert.same({ 5, 4, 4 }, { as_built(5), as_built(6), as_built(7) })
  end)

  it("honours a pool, also for the output of `ninja -t graph` #unsanitized", function()
    local dir <close> = support.folder()
    local edges = " pool = p\nbuild a: t\nbuild b: t\nbuild c: t\n"
    dir("build.ninja", "pool p\n depth = 2\n" .. RULE .. edges)
    dir(".ninja_log", log(5, { a = 1, b = 1, c = 2 }))
    dir("graph.dot", support.shell(("ninja -C %s -t graph"):format(dir.path)).out)
    for _, name in ipairs { "", "graph.dot" } do
      local graph = assert(pl.dag.load(dir(name)))
      assert.same({ 3, 2 }, { graph:as_built(8), graph:schedule({ p = 8 }).makespan })
    end
  end)

  local function recorded(runs)
    local dir <close> = support.folder()
    local document = { format = "parlab-build", version = 1, runs = runs }
    return pl.dag.load(dir("b.json", require("parlab.base.json").encode(document)))
  end

  local function make(version, list)
    return recorded { { tool = "make", version = version, targets = list } }
  end

  local function target(name, cost, ...)
    return { name = name, cost = cost, after = { ... } }
  end

  it("follows make's walk, which does not go back", function()
    -- When a ends, make already stands at d. So b, which is listed before, has to wait for c.
    local a, b, c, d = target("a", 1), target("b", 4, 1), target("c", 2), target("d", 2)
    assert.equal(6, make("4.3", { a, b, c, d, target("all", nil, 2, 3, 4) }):as_built(2))
  end)

  it("lets the tool's own times take turns, and blames them and not the order #unsanitized", function()
    local list = {}
    for i = 1, 4 do
      list[i] = { name = "t" .. i, cost = 3, tool_time = 2, after = {} }
    end
    list[5] = target("all", nil, 1, 2, 3, 4)
    local graph = make("4.3", list)
    assert.same({ 12, 9 }, { graph:as_built(1), graph:as_built(4) })
    assert.equal(3, graph:with_costs({ t1 = 1, t2 = 1, t3 = 1 }):as_built(4))
    local dir <close> = support.folder()
    assert(graph:save(dir "b.json"))
    local answer = support.parlab("dag", dir "b.json", "-p", 4).out:gsub("%s+", " ")
    support.contains(
      "takes 9.00 s. What make itself does between the steps, such as $(shell ...), holds it back. "
        .. "Without that it would take 1.00 s, 89% less.",
      answer
    )
    assert.not_matches("better order", answer)
  end)

  it("lies between the bounds of any schedule, on random nested builds", function()
    math.randomseed(1)
    local runs
    local function add_run(depth)
      local run = { tool = ({ "make", "ninja" })[math.random(2)], targets = {}, pools = { p = 2 } }
      run.version = ({ "1.11", "4.3", "4.4" })[math.random(3)]
      local all = {}
      for i = 1, math.random(6) do
        local one = target("t", math.random(9), i > 1 and math.random(i - 1) or nil)
        one.after = math.random(2) == 1 and one.after or {}
        if depth < 3 and run.tool == "make" and math.random(3) == 1 then
          one.cost, one.calls = nil, add_run(depth + 1)
        elseif run.tool == "ninja" and math.random(2) == 1 then
          one.pool = "p"
        end
        run.targets[i], all[i] = one, i
      end
      table.insert(run.targets, target("all", nil, table.unpack(all)))
      table.insert(runs, run)
      return #runs
    end
    for _ = 1, 30 do
      runs = {}
      add_run(1)
      local graph = assert(recorded(runs))
      local work = graph:analyze().work
      support.close(work, graph:as_built(1))
      for p = 2, 5 do
        local time = graph:as_built(p)
        assert.is_true(time <= work + 1e-9 and time >= math.max(graph:span(), work / p) - 1e-9)
      end
    end
  end)

  it("needs a recording whose parts fit together", function()
    local function problem(list)
      return select(2, make("4.3", list))
    end
    support.contains("after must name earlier targets", problem { target("a", 1, 1) })
    support.contains("does not lead to the last", problem { target("a", 1), target("b", 1) })
    support.contains("cost must be", problem { target("a", -1) })
    support.contains("an earlier run", problem { { name = "a", after = {}, calls = 1 } })
    support.contains("has no targets", problem {})
    support.contains("must be a build", support.error_of(pl.dag.new().as_built, pl.dag.new(), 2))
  end)
end)
