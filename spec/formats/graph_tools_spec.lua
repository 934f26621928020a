local files = require "spec.formats.graph_support"
local graph = require "parlab.dag.formats"
local samples = require "spec.formats.graph_samples"
local support = require "spec.support"

local edited, listing, notes = files.edited, files.listing, files.notes
local read, refused = files.read, files.refused
local NINJA, WORKFLOW, OLD_WORKFLOW = samples.NINJA, samples.WORKFLOW, samples.OLD_WORKFLOW
local STG, STG_WITH_COSTS = samples.STG, samples.STG_WITH_COSTS

describe("a graph of ninja", function()
  local function logged(log)
    local dir <close> = support.folder()
    local found, message = graph.bytes("load", NINJA, "file", { log = dir("log", log) })
    return found and files.digest(found) or message:match("log: (.*)")
  end

  it("has the commands as tasks, and no times without a log", function()
    assert.equal("a.o b.o app a.o>app b.o>app", read(NINJA))
    assert.same({ "cc", "cc", "link" }, listing(NINJA).labels)
    support.contains("with the option log", notes(NINJA))
  end)

  it("takes the last row of each output", function()
    local log =
      "# ninja log v7\n0\t900\t1\ta.o\tf\n900\t950\t1\tapp\tf\n5\t255\t2\ta.o\tf\n0\t1\t1\tgone\tf\n7\t9"
    assert.equal("a.o=0.25 b.o app=0.05 a.o>app b.o>app", logged(log))
  end)

  it("is refused by its line, and so is its log", function()
    refused('line 14: the graph ends without its "}"', edited(NINJA, "}\n", ""))
    refused('line 12: ninja does not write "junk"', edited(NINJA, '"0x4" [label="a.c"]', "junk"))
    refused("it is a log of ninja", "# ninja log v5\n")
    assert.equal("line 1: it is not a log of ninja, of version 5 to 7", logged "# ninja log v4\n")
    support.contains(
      "line 2: expected a start, a later end",
      logged "# ninja log v5\n9\t1\t0\ta.o\tf\n"
    )
  end)

  it("matches a real build, with the log beside it", function()
    if support.shell("command -v ninja").code ~= 0 then
      return pending "ninja is absent"
    end
    local dir <close> = support.folder()
    dir("source", "")
    dir(
      "build.ninja",
      [[
rule make
  command = touch $out
rule wait
  command = sleep 0.1 && touch $out
build gen.h gen.c: wait source
build alias: phony gen.h
build empty: phony
build my$ a.o: make source || alias empty
build b".o: make gen.c
build objects: phony my$ a.o b".o
build app: make objects
build all: phony app objects
]]
    )
    local run = support.shell(("cd %s && ninja && ninja -t graph >build.dot"):format(dir.path))
    assert.equal(0, run.code, run.err)
    local found, edges, costs = assert(graph.file("load", dir "build.dot")), {}, {}
    for edge, from in ipairs(found.from) do
      edges[found.names[from] .. ">" .. found.names[found.to[edge]]] = true
    end
    for task, name in ipairs(found.names) do
      costs[name] = assert(found.costs[task])
    end
    assert.same({
      ["gen.h>my a.o"] = true,
      ['gen.h>b".o'] = true,
      ["my a.o>objects"] = true,
      ['b".o>objects'] = true,
      ["objects>app"] = true,
    }, edges)
    assert.same({ 5, "seconds", 0 }, { #found.names, found.unit, costs.objects })
    assert.is_true(costs["gen.h"] >= 0.09)
  end)

  it("bridges a long chain of phony targets, and refuses a cycle of them", function()
    local lines = { NINJA:match("^.*edge %b[]"), '"0" -> "1" [label=" cc"]\n"1" [label="first"]' }
    for i = 1, 30000 do
      lines[#lines + 1] = ('"%d" -> "%d" [label=" phony"]\n"%d" [label="p%d"]'):format(
        i,
        i + 1,
        i + 1,
        i
      )
    end
    lines[#lines + 1] = '"30001" -> "end" [label=" cc"]\n"end" [label="last"]\n}'
    assert.equal("first last first>last", read(table.concat(lines, "\n")))
    lines[2] = '"30001" -> "1" [label=" phony"]\n"1" [label="p0"]'
    refused("there is a cycle: p1 -> p2 -> p3 ->", table.concat(lines, "\n"))
  end)
end)

describe("WfFormat", function()
  it("joins the specification and the execution by id", function()
    local found = listing(WORKFLOW)
    assert.equal("a=1.5 b=2 c a>b b>c a>c", files.digest(found))
    assert.same(
      { "demo", "seconds", { "split", "map", "map" } },
      { found.name, found.unit, found.labels }
    )
  end)

  it("has one list before version 1.5", function()
    assert.equal("a=1 b=2 a>b", read(OLD_WORKFLOW))
    assert.equal("a=1 b=2 a>b", read(edited(OLD_WORKFLOW, '["a"]', '["ID1"]')))
    local newer =
      OLD_WORKFLOW:gsub("jobs", "tasks"):gsub("runtime", "%0InSeconds"):gsub("size", "%0InBytes")
    assert.equal("a=1 b=2 a>b=5", read(newer, { bandwidth = 10 }))
  end)

  it("sends the files that a parent writes and a child reads", function()
    assert.equal("a=1.5 b=2 c a>b=12 b>c=0 a>c=0.3", read(WORKFLOW, { bandwidth = 10 }))
    assert.equal("a=1 b=2 a>b=5", read(OLD_WORKFLOW, { bandwidth = 10 }))
    refused(
      'line 7: the file "w" has no size',
      edited(WORKFLOW, '["z"]', '["w"]'),
      { bandwidth = 1 }
    )
  end)

  it("is refused by its line", function()
    refused('line 9: the parent "q" of "c" is not a task', edited(WORKFLOW, '"a"] } ]', '"q"] } ]'))
    refused('line 6: the child "q" of "b" is not a task', edited(WORKFLOW, '["c"]', '["q"]'))
    refused(
      'line 7: there is already a task called "b"',
      edited(WORKFLOW, '"id": "c"', '"id": "b"')
    )
    refused("line 7: a task has no name", edited(WORKFLOW, '"id": "c",', ""))
    refused("line 6: parents must be a list of names", edited(WORKFLOW, '["a"]', '"a"'))
    refused(
      'line 13: the task "q" is not in the specification',
      edited(WORKFLOW, '"a", "run', '"q", "run')
    )
    for _, time in ipairs { "-1", "NaN", "Infinity", "1e999", "true" } do
      refused(
        "line 13: the runtimeInSeconds must be a finite number",
        edited(WORKFLOW, "1.5", time)
      )
    end
    refused("it is not valid JSON: no valid JSON value at line 13", edited(WORKFLOW, "1.5", "?"))
    refused("line 1: it is JSON, but not WfFormat", '{"results": []}')
  end)
end)

describe("STG", function()
  it("is read without its dummies", function()
    assert.equal("1=5 2=6 3=7 1>3 2>3", read(STG))
    assert.equal("1=5 2=6 3=7 1>3=8 2>3=9", read(STG_WITH_COSTS))
    assert.equal("Left out the dummy tasks 0 and 4.", notes(STG))
  end)

  it("may count the dummy tasks too", function()
    assert.equal(read(STG), read(edited(STG, "3", "5")))
    assert.equal(read(STG_WITH_COSTS), read(edited(STG_WITH_COSTS, "3", "5")))
    refused("line 5: expected task 4", edited(edited(STG, "3", "4"), "4 0 1 3\n# CP Length : 13\n", ""))
  end)

  it("is refused by its line", function()
    refused('line 5: the parent "9" of "3" is not a task', edited(STG, "2 1 2", "2 1 9"))
    refused(
      "line 5: expected task 3, its time, a count and that many parents",
      edited(STG, "2 1 2", "2 1")
    )
    refused("line 4: expected task 2", edited(STG, "2 6", "1 6"))
    refused("line 3: the time must be a finite number", edited(STG, "5", "-5"))
    refused("line 6: task 4 must be a dummy", edited(STG, "4 0", "4 1"))
    refused("line 9: expected a parent of task 3 and its cost", edited(STG_WITH_COSTS, "2 9\n", ""))
    refused("line 8: expected nothing after task 4", STG .. "5 1 0")
  end)
end)
