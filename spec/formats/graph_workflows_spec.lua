local files = require "spec.formats.graph_support"
local formats = require "parlab.dag.formats"
local pl = require "parlab"
local support = require "spec.support"

local listing, notes, read, refused = files.listing, files.notes, files.read, files.refused

--- The digest of a graph with a file of costs, or the refusal.
local function with_costs(graph, costs)
  local dir <close> = support.folder()
  local found, message = formats.bytes("load", graph, "file", { costs = dir("costs.txt", costs) })
  return found and files.digest(found) or message, found
end

describe("Mermaid", function()
  for form, content in pairs {
    ["a line for each edge"] = "flowchart TB\n  a([A])\n  a --> b\n  b --> c\n",
    ["a chain"] = "graph LR; a-->b-->c;",
    ["other arrows, with text"] = "flowchart\na -- first --> b\nb -.->|then| c\nb ==> c\na ~~~ c",
    ["shapes"] = 'graph TD\na{"x [1]?"} --> b[(db)]:::red\nb --> c@{ shape: doc, label: "C" }',
    ["looks and comments"] = "---\ntitle: T\n---\n%%{init: {}}%%\nflowchart TB\n%% why\n"
      .. "subgraph one [One]\ndirection LR\na --> b\nend\nb --> c %% last\nstyle a fill:#fff",
    ["Markdown around it"] = "# Steps\n\n```mermaid\ngraph TD\na --> b --> c\n```\nThe end.",
    ["a page around it"] = '<html><div class="mermaid">graph TD\na --&gt; b --&gt; c</div></html>',
  } do
    it("is read with " .. form, function() assert.equal("a b c a>b b>c", read(content)) end)
  end

  it("joins groups, and keeps labels and hyphens", function()
    assert.equal("a-1 b c a-1>c b>c", read "graph TD\na-1 & b --> c")
    assert.same({ "map sample: A" }, listing('graph TD\na["map<br>sample: A"] --> b').labels)
  end)

  it("is refused by its line", function()
    refused("line 3: expected an arrow with one direction", "graph TD\na --> b\nb --- c")
    refused("line 4: expected a node, got the end of the line", "text\n\ngraph TD\na -->")
    refused("line 2: expected ]", "graph TD\na[open --> b")
    refused('line 2: an arrow touches the subgraph "s"', "graph TD\nsubgraph s\na\nend\ns --> b")
  end)
end)

local NEXTFLOW_DOT = [[digraph "dag" {
v0 [shape=point,label="",fixedsize=true,width=0.1,xlabel="Channel.fromPath"];
v1 [label="QC:TRIM"];
v0 -> v1 [label="reads"];
v2 [label="QC:ALIGN"];
v1 -> v2;
v3 [shape=circle,label="",fixedsize=true,width=0.1,xlabel="collect"];
v2 -> v3;
v4 [label="REPORT"];
v3 -> v4;
v5 [shape=point];
v4 -> v5;
}]]

local NEXTFLOW_MERMAID = [[flowchart TB
    subgraph " "
    v0["reads"]
    v5[" "]
    end
    subgraph "QC [QC]"
    v1(["TRIM"])
    v2(["ALIGN"])
    end
    v4(["REPORT"])
    v3(( ))
    v0 --> v1
    v1 --> v2
    v2 --> v3
    v3 --> v4
    v4 --> v5
]]

describe("Nextflow's graph", function()
  for form, content in pairs {
    DOT = NEXTFLOW_DOT,
    Mermaid = NEXTFLOW_MERMAID,
    ["verbose Mermaid"] = files.edited(NEXTFLOW_MERMAID, "(( ))", "([collect])"),
    ["a page"] = '<pre class="mermaid">\n%%{\n  init: {}\n}%%\n' .. NEXTFLOW_MERMAID .. "</pre>",
    ["the older Mermaid"] = "flowchart TD\np0((Channel.fromPath))\np1[QC:TRIM]\np2[QC:ALIGN]\n"
      .. "p3([count])\np4[REPORT]\np5(( ))\np0 -->|reads| p1\np1 --> p2 --> p3 --> p4 --> p5",
    ["the older page"] = [[<script>elements: {
nodes: [
{ data: { id: 'p0'}, classes: 'ORIGIN' },
{ data: { id: 'p1', label: 'QC:TRIM'}, classes: 'PROCESS' },
{ data: { id: 'p2', label: 'QC:ALIGN'}, classes: 'PROCESS' },
{ data: { id: 'p3', label: 'collect'}, classes: 'OPERATOR' },
{ data: { id: 'p4', label: 'REPORT'}, classes: 'PROCESS' },
],
edges: [
{ data: { source: 'p0', target: 'p1', label: 'reads' } },
{ data: { source: 'p1', target: 'p2'} },
{ data: { source: 'p2', target: 'p3'} },
{ data: { source: 'p3', target: 'p4'} },
],
},</script>]],
  } do
    it("has only the processes in " .. form, function()
      assert.equal("QC:TRIM QC:ALIGN REPORT QC:TRIM>QC:ALIGN QC:ALIGN>REPORT", read(content))
    end)
  end

  it("has no cycle where Mermaid merged the operators before and after a process", function()
    local merged = "flowchart TB\nv1([A]) --> v0(( ))\nv0 --> v2([B])\nv2 --> v0\nv0 --> v1"
    assert.equal("A B A>B", read(merged))
    support.contains("may add dependencies", listing(merged).doubt)
    assert.is_nil(listing(NEXTFLOW_MERMAID).doubt)
  end)

  it("is not taken for other drawings with points or circles", function()
    assert.equal("s a s>a", read "digraph { s [shape=point] s -> a }")
    assert.equal("v0 v1 v0>v1", read "graph TD\nv0((start)) --> v1([work])")
  end)
end)

describe("Nextflow's trace", function()
  local function trace(...)
    local lines = { "task_id\thash\tname\tstatus\tduration\trealtime" }
    for i, row in ipairs { ... } do
      local name, status, time = row:match("^(.*) (%u+) (.*)$")
      lines[i + 1] = table.concat({ i, "aa/00", name, status, "9h", time }, "\t")
    end
    return table.concat(lines, "\n")
  end

  it("is refused as a graph", function()
    refused("it is a trace of Nextflow, which has no dependencies", trace "A COMPLETED 1s")
  end)

  it("gives a task for each row, after those of its sample", function()
    local costs = trace(
      "QC:TRIM (a) COMPLETED 1m 2s",
      "QC:TRIM (b) CACHED 500ms",
      "QC:ALIGN (b) FAILED 1s",
      "QC:ALIGN (b) COMPLETED 4s",
      "QC:ALIGN (a) COMPLETED 3000",
      "REPORT COMPLETED 2s"
    )
    for _, graph in ipairs { NEXTFLOW_DOT, NEXTFLOW_MERMAID } do
      assert.equal(
        "REPORT=2 TRIM(a)=62 TRIM(b)=0.5 ALIGN(b)=4 ALIGN(a)=3 "
          .. "TRIM(b)>ALIGN(b) TRIM(a)>ALIGN(a) ALIGN(b)>REPORT ALIGN(a)>REPORT",
        (with_costs(graph, costs):gsub("QC:", ""):gsub(" %(", "("))
      )
    end
  end)

  local function pairing(earlier, later)
    local rows = {}
    for process, tags in ipairs { earlier, later } do
      for tag in tags:gmatch("[^,]+") do
        table.insert(rows, ("%s (%s) COMPLETED 1s"):format(("AB"):sub(process, process), tag))
      end
    end
    local _, found = with_costs("A B", trace(table.unpack(rows)))
    local edges = {}
    for edge, from in ipairs(found.from) do
      edges[edge] = from .. ">" .. found.to[edge]
    end
    return table.concat(edges, " "), found.doubt
  end

  it("finds the sample among a tag's other words, and its parts", function()
    assert.same({ "2>3 1>4" }, { pairing("Trim on s1,Trim on s10", "map s10 now,map s1 now") })
    assert.same({ "1>4 2>4 3>5" }, { pairing("s1_L1,s1_L2,s10_L1", "s1,s10") })
    assert.same({ "1>3 1>4 2>5" }, { pairing("s1,s2", "s1.chr1,s1.chr2,s2.chr1") })
    assert.same({ "1>4 2>5" }, { pairing("s1 x,s1 y,s2 x", "s1 x,s1 y") })
    assert.same({ "2>1 3>1" }, { pairing("1,2", "all") })
  end)

  it("is an estimate where the tags do not pair the runs", function()
    local doubt = "the trace's tags do not tell which runs of A those of B wait for"
    assert.same({ "1>3 2>3 1>4 2>4", doubt }, { pairing("a,b", "x,y") })
    assert.same({ "1>3 2>3 1>4 2>4", doubt }, { pairing("a,a", "a,a") })
    assert.same({ "1>3 2>4", doubt }, { pairing("1,2", "1,2") })
  end)

  it("leaves without a time what a failed run did not finish", function()
    local costs = trace("QC:TRIM COMPLETED 5s", "QC:ALIGN FAILED 1s")
    assert.matches("^QC:TRIM=5 QC:ALIGN REPORT ", (with_costs(NEXTFLOW_DOT, costs)))
    support.contains("has no times", (with_costs(NEXTFLOW_DOT, trace "QC:TRIM FAILED 1s")))
    support.contains("names none", (with_costs(NEXTFLOW_DOT, trace "OTHER COMPLETED 1s")))
  end)

  it("leaves out a process that the run skipped", function()
    local graph = "flowchart TB\nv0([A]) --> v1([EXTRA]) & v2([B])\nv1 --> v2"
    assert.equal("v0=1 v2=2 v0>v2", (with_costs(graph, trace("A COMPLETED 1s", "B COMPLETED 2s"))))
  end)
end)

describe("Snakemake's benchmarks", function()
  local GRAPH = [[digraph snakemake_dag {
    0[label = "all"]; 1[label = "call"]; 2[label = "sort"]; 3[label = "sort"];
    4[label = "bwa_map\nsample: A"]; 5[label = "bwa_map\nsample: A_2"];
    4 -> 2 -> 1; 5 -> 3 -> 1; 1 -> 0
  }]]

  local function benchmark(...)
    return "s\th:m:s\tmax_rss\n" .. table.concat({ ... }, "\t0:00:09\tNA\n") .. "\t0:00:09\tNA\n"
  end

  local function costs_from(contents, graph)
    local dir <close> = support.folder()
    assert(require("lfs").mkdir(dir "sort"))
    for name, content in pairs(contents) do
      dir(name, content)
    end
    local found, message = formats.bytes("load", graph or GRAPH, "file", { costs = dir.path })
    return found and found.costs or message
  end

  it("go to the job whose rule and wildcards are in the path", function()
    local costs = costs_from {
      ["A.bwa.benchmark.txt"] = benchmark(4),
      ["A_2.bwa.benchmark.txt"] = benchmark(5),
      ["sort/A.tsv"] = benchmark(1, 2, 9),
      ["sort/A_2.tsv"] = benchmark(3),
      ["call.log"] = "no benchmark",
    }
    assert.same({ 0, false, 2, 3, 4, 5 }, costs)
  end)

  it("may be extended, as one table or as JSON Lines", function()
    local table = "s\th:m:s\trule_name\twildcards\n7\t0:00:07\tsort\t{'sample': 'A_2'}\n"
    local json = '{"s": 7, "h:m:s": "0:00:07", "rule_name": "sort", "wildcards": {"sample": "A_2"}}'
    for _, content in ipairs { table, json } do
      assert.matches("^0=0 1 2 3=7 4 5 ", (with_costs(GRAPH, content)))
    end
  end)

  it("are refused where they cannot be placed", function()
    refused("it is a benchmark of Snakemake, which has no dependencies", benchmark(1))
    support.contains("holds no benchmark", costs_from {})
    support.contains("no benchmark has one of the graph's rules", costs_from { x = benchmark(1) })
    local both = { ["sort/A.tsv"] = benchmark(1), ["sort/B.tsv"] = benchmark(2) }
    support.contains("both seem to time one job", costs_from(both, "digraph { sort -> all }"))
  end)
end)

describe("cargo's timings", function()
  local PAGE = [[<html><script>
const UNIT_DATA = [
  {"i": 0, "name": "a", "version": "1", "target": "", "start": 0, "duration": 5, "rmeta_time": 2,
   "unlocked_units": [], "unlocked_rmeta_units": [1]},
  {"i": 1, "name": "b", "version": "1", "target": "", "start": 2, "duration": 4, "rmeta_time": 1,
   "unlocked_units": [2], "unlocked_rmeta_units": []},
  {"i": 2, "name": "c", "version": "1", "target": " bin", "start": 6, "duration": 1}
];
</script></html>]]
  local JSON = '{"reason":"timing-info","package_id":"a 1.0 (registry)","duration":2}\n'
    .. '{"reason":"timing-info","package_id":"registry#a@1.0","duration":1}\n'

  it("start a crate on the metadata of another, in old and new reports", function()
    local sections = '"sections": [["frontend", {"start": 0, "end": 2}]]'
    local newer = files.edited(PAGE, '"rmeta_time": 2', sections):gsub("unlocked", "unblocked")
    for _, page in ipairs { PAGE, newer } do
      assert.equal(
        "a=2 a(codegen)=3 b=4 c bin=1 a>a(codegen) a>b b>c bin a(codegen)>c bin",
        (read(page):gsub(" 1 %(", "("):gsub(" 1", ""))
      )
    end
  end)

  it("are an estimate in the verdict, since they lack edges", function()
    local dir <close> = support.folder()
    local graph = assert(pl.dag.load(dir("t.html", PAGE)))
    local schedule = graph:schedule { p = 2 }
    assert.equal(7, schedule.makespan)
    support.contains("an estimate, since cargo reports only", tostring(schedule))
    assert(graph:save(dir "saved.dot"))
    assert.equal(graph.doubt, assert(pl.dag.load(dir "saved.dot")).doubt)
  end)

  it("are only costs as JSON", function()
    refused("cargo's JSON has no dependencies", JSON)
    assert.equal("a=3 b a>b", (with_costs("a b", JSON)))
  end)

  it("are refused for a build that failed or did nothing", function()
    refused("the build failed", PAGE .. '<td class="error-text">Error:</td>')
    refused("cargo built nothing", "<script>const UNIT_DATA = [];</script>")
  end)
end)

describe("a file that describes a build", function()
  it("is refused with the command that gives its graph", function()
    for _, content in ipairs { "all: a b\n\ttouch all\n", "CC = cc\n# why\na: b\nb: c d\n" } do
      refused("it is a Makefile, which has no times: record it with `parlab build -- make`", content)
    end
    refused("it is a Snakefile", 'rule all:\n    input: "a"\n')
    local dir <close> = support.folder()
    dir("Makefile", "include rules.mk\n")
    support.contains("parlab build -- make", select(2, pl.dag.load(dir.path)))
  end)

  it("is not a table whose title or names have colons", function()
    assert.equal("a=1", read "Plan:\n\ttask\tcost\n0\ta\t1")
    assert.equal("//x:a //x:b //x:a>//x:b", read "//x:a //x:b")
  end)
end)

describe("a project plan", function()
  for form, content in pairs {
    ["short headings"] = 'task,dur,preds\n1,3,\n2,5,1\n3,7,"1,2"',
    ["no heading"] = "1,survey,3,\n2,order,5,1\n3,build,7,1;2",
    ["no heading and no names"] = "1 3 -\n2 5 1\n3 7 1 2",
    ["the cost last"] = "1\t\t3\n2\t1\t5\n3\t1, 2\t7",
    ["0 for no predecessor"] = "1;3;0\n2;5;1\n3;7;1,2",
    ["headings in another language"] = "Nr;Vorgang;Dauer;Vorgänger\n1;a;3;\n2;b;5;1\n3;c;7;1,2",
    ["money beside the time"] = "Activity,Cost ($),Duration,Preceding activity\n1,9,3,\n2,9,5,1\n3,9,7,1;2",
    ["normal and crash times"] = "id,Crash time,Normal cost,Normal time,pred\n1,1,9,3\n2,1,9,5,1\n3,1,9,7,1;2",
    ["three estimates"] = "id,optimistic,most likely,pessimistic,pred\n1,1,3,9\n2,1,5,9,1\n3,1,7,9,1;2",
    ["weeks"] = "id,duration,pred\n1,3 wks,\n2,5 weeks?,1\n3,7w,1;2",
    ["an unknown heading for the lists"] = "id,duration,behind\n1,3,\n2,5,1\n3,7,1;2",
    ["numbers, repeated names and FS"] = "No,Task,Cost,After\n1,a,3,\n2,a,5,1FS\n3,b,7,1FS;2",
    ["outline numbers beside ids"] = "ID,WBS,Cost,After\n1,1.1,3,\n2,1.2,5,1.1\n3,2.1,7,1;1.2",
  } do
    it("is read with " .. form, function()
      assert.equal("1=3 2=5 3=7 1>2 1>3 2>3", read(content))
    end)
  end

  it("says which columns it guessed, and that a table has no dependencies", function()
    support.contains("column 3 its cost, and column 4 its predecessors", notes "1,a,3,\n2,b,5,1")
    support.contains("No column lists dependencies", notes "id,cost,arrival\n1,5,0\n2,5,1\n3,5,2")
  end)

  it("is an estimate where its dependencies or its units are in doubt", function()
    for content, doubt in pairs {
      ["task,cost,from,to\na,1,1,2\nb,1,2,3"] = "no column was found to list the dependencies",
      ["task,cost,after\na,2 days,\nb,4 hrs,a"] = "a day counts as 24 hours, and not as a working day",
      ["task,cost,after\na,2,\nb,4h,a"] = "some costs have no unit, and count as seconds",
      ["task,cost,after\na,2 days?,\nb,0 hrs,a"] = false,
      ["task,cost\na,2 min\nb,4h"] = false,
    } do
      assert.equal(doubt or nil, listing(content).doubt)
    end
    refused('line 3: "1 wk" and "3 days" compare only by', "task,cost\na,3 days\nb,1 wk")
  end)

  it("leaves out the rows above deeper ones, by their level or their indentation", function()
    local levels = "ID,Name,Duration,Predecessors,Outline Level\n1,All,9,,0\n2,Base,7,,1\n"
      .. "3,Dig,3,,2\n4,Pour,4,3,2\n5,Roof,2,2,1"
    local indented = "ID,Name,Duration,Predecessors\n1,All,9,\n2,   Base,7,\n"
      .. '3,"      Dig",3,\n4,      Pour,4,3\n5,   Roof,2,2'
    for _, plan in ipairs { levels, indented } do
      assert.equal("3=3 4=4 5=2 3>4 3>5 4>5", read(plan))
    end
    assert.equal("a=1 b=2", read "task,cost,after\na,1,\n   b,2,")
    assert.equal("1=5 2=2", read "id,cost,after\n1,  5,\n2,  2,")
    assert.equal("long=5 b=2", read "id,name,cost,after\nlong, x,5,\nb,    y,2,")
  end)

  it("does not guess between two columns of numbers", function()
    refused("line 1: it is not DOT", "a,3,4,\nb,5,6,a\nc,7,8,b")
  end)

  it("takes outline numbers as names, and leaves out the rows that sum up others", function()
    local plan = "WBS ID,TaskName,Duration,Predecessor\n1,Make,6,\n1.1,Design,4,\n1.10,Test,2,1.1\n"
      .. "2,Port,3,1\n2.1,Test,3,"
    assert.equal("1.1=4 1.10=2 2.1=3 1.1>1.10 1.1>2.1 1.10>2.1", read(plan))
    assert.equal("2=1 2.1=3 2>2.1", read "id,cost,after\n2,1,\n2.1,3,2")
  end)
end)

describe("WfFormat's cores", function()
  it("are read in each version, and a share counts as one", function()
    local old = '{"workflow": {"tasks": [{"name": "a", "runtime": 1, "cores": 4}, '
      .. '{"name": "b", "runtime": 1, "cores": 0.5}]}}'
    local new = '{"workflow": {"specification": {"tasks": [{"id": "a"}]}, "execution": {"tasks": '
      .. '[{"id": "a", "runtimeInSeconds": 1, "coreCount": 4.0, "memoryInBytes": 9}]}}}'
    assert.same({ { 4 }, { 4 }, { 9 } }, { listing(old).cores, listing(new).cores, listing(new).memory })
  end)
end)
