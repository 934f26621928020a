local builds = require "spec.builds.support"
local pl = require "parlab"
local support = require "spec.support"

local order, record, step = builds.order, builds.record, builds.step
local words = require("parlab.base.text").words

describe("a recorded make #unsanitized", function()
  it("follows phony targets, order-only prerequisites and patterns", function()
    local graph = record {
      Makefile = "app: objects | dir ; @true\n.PHONY: objects\nobjects: a.x b.x\n"
        .. "%.x: %.y ; @true\na.y b.y dir unused: ; @true\n",
    }
    assert.equal(
      "a.y>a.x a.y>app a.x>app b.x>app dir>app",
      order(graph, words "a.y a.x b.x dir app")
    )
    assert.same({ "make", "seconds", 0 }, { graph.build.tool, graph.unit, graph.build.up_to_date })
  end)

  it("leaves the shell, its flags and MAKEFLAGS as they are", function()
    local dir <close> = support.folder()
    dir(
      "Makefile",
      "SHELL := /bin/bash\n.SHELLFLAGS := -o pipefail -ec\n.ONESHELL:\nwho := $(shell echo $$0)\n"
        .. "b: a\n\tx=(1 2)\n\techo $${x[1]} $(who) [$(MAKEFLAGS)] $(MAKEFILE_LIST) >$@\n"
        .. "a: ; ! (false | true)\n"
    )
    local graph = assert(builds.run(dir, "make -s --warn-undefined-variables 2>errors"))
    local recorded = support.read(dir "b")
    support.shell(("%s; cd %s; make -s --warn-undefined-variables"):format(builds.RESET, dir.path))
    assert.matches("^2 /bin/bash", recorded)
    assert.same({ support.read(dir "b"), "" }, { recorded, support.read(dir "errors") })
    assert.equal("a>b", order(graph, words "a b"))
  end)

  it("takes odd names, groups, double colons and members of archives", function()
    local graph = record(
      "all: use a\\ b it's c\\:\\ d é lib.a(m.o) twice ; @true\nuse: two ; @true\n"
        .. "one two &: source ; @touch one two\na\\ b: a ; @true\ntwice:: a ; @true\n"
        .. "twice:: source ; @true\nsource a it's c\\:\\ d é: ; @true\nlib.a(m.o): ; @true\n",
      "make one all"
    )
    assert.equal("source>one source>use one>use", order(graph, words "source one use"))
    assert.equal("a>a b a>twice", order(graph, { "a", "a b", "source", "twice" }))
    for _, name in ipairs { "it's", "c: d", "é", "lib.a(m.o)", "a b" } do
      assert.equal(name .. ">all", order(graph, { name, "source", "all" }):match("^.->all"))
    end
  end)

  it("takes the rules of a target with double colons one after another", function()
    local graph = record "all:: p q ; @true\nall:: r\nall:: s ; @true\np q r s: ; @true\n"
    local timed = builds.costing(graph, { p = 1, q = 1, all = 2, r = 4, s = 8, ["all (2)"] = 16 })
    assert.same({ 31, 31 }, { timed:as_built(8), timed:span() })
  end)

  it("does not kill a process whose files are limited in size", function()
    assert.truthy(record "all: ; @ulimit -f 0; env true")
  end)

  it("writes to no other file that has come to have the path of its log", function()
    local dir <close> = support.folder()
    dir("Makefile", "all: ; @PARLAB_BUILD_LOG=/proc/self/fd/7 env /bin/true 7>other\n")
    assert(builds.run(dir, "make"))
    assert.equal("", support.read(dir "other"))
  end)

  it("puts a recursive make in the place of its recipe", function()
    local files = {
      ["top/Makefile"] = "last: both side ; @true\nfirst side: ; @true\n"
        .. "both: first ; @for d in p q; do $(MAKE) -C $$d; done\n",
      ["top/p/Makefile"] = "all: x y\nx y: ; @true\n",
      ["top/q/Makefile"] = "x: ; @true\n",
    }
    for _, jobs in ipairs { "", "-j3" } do
      assert.equal(
        "first>p/x first>p/y first>q/x first>last p/x>q/x p/x>last p/y>q/x p/y>last q/x>last "
          .. "side>last",
        order(record(files, "make -C top " .. jobs), words "first p/x p/y q/x side last")
      )
    end
  end)

  it("keeps the limits of .NOTPARALLEL and of an inner -j", function()
    local function time(recipe, start)
      local inner = (start or "") .. "all: a b c d\na b c d: ; @true\n"
      local graph = record { Makefile = "all: ; @" .. recipe .. " -f inner\n", inner = inner }
      graph = builds.costing(graph, { a = 1, b = 1, c = 1, d = 1 })
      assert.equal(graph:as_built(4), graph:schedule({ p = 4 }).makespan)
      return graph:as_built(4), graph.build.version
    end
    assert.equal(1, (time "$(MAKE)"))
    assert.equal(4, (time("$(MAKE)", ".NOTPARALLEL:\n")))
    assert.equal(4, (time "$(MAKE) -sj 1"))
    assert.equal(2, (time "$(MAKE) --jobs=2"))
    -- Only from 4.4 does a make that is not marked as one get job slots.
    local unmarked, version = time "make"
    assert.equal(version < "4.4" and 4 or 1, unmarked)
  end)

  it("honours .WAIT, where make has it", function()
    local graph = record "all: a .WAIT b\nb: c ; @true\na c: ; @true\n.WAIT:\n"
    local expected = graph.build.version < "4.4" and "c>b" or "a>b a>c c>b"
    assert.equal(expected, order(graph, words "a b c"))
  end)

  it("starts with the steps that remake its makefiles", function()
    local graph = record "all: a b\n-include rules\nrules: ; @echo 'b: a' >$@\na b: ; @true\n"
    assert.equal("rules>a rules>b a>b", order(graph, words "rules a b"))
  end)

  it("measures sleep, CPU time, memory and threads, over all the lines of a recipe #timed", function()
    local dir <close> = support.folder()
    dir(
      "threads.c",
      [[
#include <pthread.h>
#include <time.h>
static void *spin(void *unused) {
    for (struct timespec t = {0}; t.tv_nsec < 60000000;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return unused;
}
int main(void) {
    pthread_t threads[6];
    for (int i = 0; i < 6; i++) pthread_create(threads + i, 0, spin, 0);
    for (int i = 0; i < 6; i++) pthread_join(threads[i], 0);
}]]
    )
    dir(
      "Makefile",
      "all: sleeps holds spins\nsleeps:\n\tsleep 0.1\n\tsleep 0.1\nspins: threads ; ./threads\n"
        .. "holds: ; $(LUA) -e 'x = (\"x\"):rep(1 << 25)'\nLDLIBS = -pthread\n"
    )
    local graph = assert(builds.run(dir, "make"))
    local sleeps, spins = step(graph, "sleeps"), step(graph, "spins")
    assert.is_true(sleeps.time >= 0.2 and sleeps.cost >= 0.15 and sleeps.cpu < 0.1)
    assert.is_true(step(graph, "holds").memory > 1 << 25 and sleeps.memory < 1 << 24)
    assert.is_true(spins.cpu >= 0.36 and spins.cores > 1 and spins.cost < 0.24)
    -- On fewer cores than it can use, a step takes longer.
    local alone = builds.costing(graph, { spins = spins.cost })
    support.close(spins.cpu, alone:as_built(1), 0.01)
    support.close(spins.cores * spins.cost, alone:schedule({ p = 1 }).makespan)
  end)

  it("knows that a $(shell) in a recipe keeps make from starting others #timed", function()
    local graph = record "all: a b c d\na b c d: ; @true $(shell sleep 0.05)\n"
    local turns = 0
    for _, name in ipairs(words "b c d") do
      turns = turns + step(graph, name).tool_time
    end
    assert.is_true(turns > 0.1 and graph:as_built(4) >= turns)
  end)

  it("is an estimate if it goes on after an inner make has failed", function()
    local graph = record "all: a ; -@$(MAKE) bad\nbad: b ; @false\na b: ; @true\n"
    assert.equal("a whole run of make counts as one step", graph.doubt)
    assert.is_nil(record("all: a ; -@$(MAKE) -q b\na b: ; @true\n").doubt)
  end)

  it("needs no makefile", function()
    assert.equal("x", step(record({ ["x.sh"] = "" }, "make x"), "x").name)
  end)

  it("counts what was up to date", function()
    local dir <close> = support.folder()
    dir("Makefile", "app: a b c ; @touch $@\na b c: ; @touch $@\n")
    dir("a", "")
    dir("b", "")
    local partial = assert(builds.run(dir, "make"))
    assert.same({ "c>app", 2 }, { order(partial, words "c app"), partial.build.up_to_date })
    assert.same({}, assert(builds.run(dir, "make")).names)
  end)

  it("is not analysed if it fails, even behind a script", function()
    local dir <close> = support.folder()
    dir("Makefile", "all: a b\na: ; @true\nb: ; @echo broken >&2; false\n")
    assert.matches("failed: exit status 2\nbroken", select(2, builds.run(dir, "make -k")))
    support.contains("since make failed", select(2, builds.run(dir, "make; true")))
    support.contains("ran neither GNU Make", select(2, builds.run(dir, "true")))
    assert.is_truthy(builds.run(dir, "make -i"))
  end)

  it("follows CMake's makefiles and its ninja", function()
    local files = {
      ["CMakeLists.txt"] = [[
cmake_minimum_required(VERSION 3.10)
project(p NONE)
foreach(name a b c)
  add_custom_command(OUTPUT ${name}.out COMMAND touch ${name}.out)
  add_custom_target(${name} ALL DEPENDS ${name}.out)
endforeach()
add_dependencies(c a)
]],
    }
    for _, generator in ipairs { "Unix Makefiles", "Ninja" } do
      local graph = record(files, ("cmake -B out -G '%s' && cmake --build out"):format(generator))
      assert.equal("a.out>c.out", order(graph, words "a.out b.out c.out"))
      assert.equal(0, graph.build.up_to_date)
    end
  end)

  it("is saved, and loads the same", function()
    local dir <close> = support.folder()
    local graph = record { Makefile = "b: a ; @$(MAKE) -j2 c d\na c d: ; @true\n" }
    assert(graph:save(dir "build.json"))
    local loaded = assert(pl.dag.load(dir "build.json"))
    for _, field in ipairs(words "name unit names costs from to pool depths memory") do
      assert.same(graph[field], loaded[field])
    end
    assert.equal(graph:as_built(2), loaded:as_built(2))
    support.contains("only a build", select(2, pl.dag.chain({ n = 2 }):save(dir "chain.json")))
  end)
end)
