-- The output of other tools. The fixtures are made up, in the layouts that those tools document.
local files = require "spec.formats.support"
local pl = require "parlab"
local support = require "spec.support"

local points, refused = files.points, files.refused

local HYPERFINE = [[{"results": [
  {"command": "xz -1 -T1", "median": 8, "stddev": null, "user": 7, "system": 1, "times": [8, 9, 0.1],
   "exit_codes": [0, 0, null], "parameters": {"t": "1"}},
  {"command": "zstd -T1", "times": [3], "exit_codes": [0], "parameters": {"t": "1"}},
  {"command": "xz -1 -T2", "times": [5, 0.2], "exit_codes": [0, 2], "parameters": {"t": "2"}},
  {"command": "zstd -T2", "times": [2], "exit_codes": [0], "parameters": {"t": "2"}}]}]]

local function gbench(version, ...)
  local entries = {}
  for i, entry in ipairs { ... } do
    entries[i] = ([[{"name": "%s", "run_name": "%s", "run_type": "%s", "aggregate_name": "median",
      "threads": %d, "real_time": %s, "time_unit": "%s", "cv": NaN}]]):format(
      entry[1],
      entry[1],
      entry.kind or "iteration",
      entry.threads or 1,
      entry[2],
      entry.unit or "ms"
    )
  end
  return ('{"context": {"library_version": "%s"}, "benchmarks": [%s]}'):format(
    version,
    table.concat(entries, ",")
  )
end

local EXTRAP = {
  text = "# made up\nPARAMETER p\nPARAMETER n\nPOINTS (1 10) (2 10)\nPOINTS ((2) (20))\nREGION main\n"
    .. "METRIC time\nDATA 8 9\nDATA 5\nDATA 7\nMETRIC visits\nDATA 1\nDATA 1\nDATA 1\n",
  JSON = [[{"parameters": ["n", "p"], "measurements": {"main": {"time": [{"point": [10, 1], "values": [8, 9]},
    {"point": [10, 2], "values": [5]}, {"point": [20, 2], "values": [7]}]}}}]],
  ["JSON Lines"] = [[{"params": {"p": 1, "n": 10}, "callpath": "main", "value": [8, 9]}
    {"params": {"n": 10, "p": 2}, "callpath": "main", "value": 5}
    {"params": {"p": 2, "n": 20}, "callpath": "main", "value": 7}]],
}
local EXTRAP_BY_ID =
  [[{"parameters": [{"id": 4, "name": "x"}], "callpaths": [{"id": 1, "name": "main"}],
  "metrics": [{"id": 1, "name": "time"}],
  "coordinates": [{"id": 2, "parameter_value_pairs": [{"parameter_id": 4, "parameter_value": 8}]}],
  "measurements": [{"callpath_id": 1, "coordinate_id": 2, "metric_id": 1, "value": 1.5}]}]]

local SACCT = [[
JobID|JobName|State|Elapsed|NNodes|NCPUS|CPUTime
10|solve_16|COMPLETED|1-02:00:00|1|16|17-08:00:00
10.batch|batch|COMPLETED|1-02:00:01|1|16|17-08:00:16
11|solve_32|COMPLETED|14:00:00|2|32|18-16:00:00
12|solve_64|CANCELLED by 1000|00:10|4|64|10:40
13|solve_64|RUNNING|05:00|4|64|05:20:00
]]

describe("hyperfine's output", function()
  it("gives every run, without the failed ones", function()
    assert.same({ program = "zstd -T{t}" }, files.study(HYPERFINE):best().params)
    local study = files.study(HYPERFINE, { series = "xz" })
    assert.equal("1=8,9 2=5", files.digest(study))
    assert.same(
      { 1, "exit status 2", 8 },
      { study.points[1].failures, study.points[2].failure, study:rows()[1].cpu }
    )
  end)

  it(
    "is read as CSV",
    function()
      assert.equal(
        "1/5=8 2/5=4.5",
        points(
          "command,mean,stddev,median,user,system,min,max,parameter_size,parameter_jobs\n"
            .. "make -j1 5,9,,8,7,1,7,10,5,1\nmake -j2 5,5,,4.5,7,1,4,6,5,2\n"
        )
      )
    end
  )

  it(
    "is read when the commands were typed out",
    function()
      assert.equal(
        "1=8 4=3",
        points '{"results": [{"command": "xz -9 -T1", "times": [8]}, {"command": "xz -9 -T4", "times": [3]}]}'
      )
    end
  )
end)

describe("hyperfine's reference", function()
  it("is the baseline, in JSON and in Markdown", function()
    for _, content in ipairs {
      [[{"results": [{"command": "old", "times": [6]},
        {"command": "new -t 1", "times": [8], "parameters": {"t": "1"}},
        {"command": "new -t 4", "times": [2], "parameters": {"t": "4"}}]}]],
      "| Command | Mean [s] | Min [s] | Max [s] | Relative |\n|:--|--:|--:|--:|--:|\n"
        .. "| `old` | 6.0 ± 0.1 | 5 | 7 | 1.00 |\n| `new 1 a.gz` | 8.0 ± 0.1 | 7 | 9 | 1.33 ± 0.1 |\n"
        .. "| `new 4 a.gz` | 2.0 ± 0.1 | 1 | 3 | 0.33 ± 0.1 |\n",
    } do
      assert.equal("1=8 4=2", points(content))
      assert.equal(3, files.study(content):rows()[2].speedup)
    end
  end)
end)

describe("Go's benchmarks", function()
  it("have p after the name, or else in it", function()
    local cpus =
      "goos: linux\nBenchmarkSum \t 150\t 8000000 ns/op\t 0 B/op\nBenchmarkSum-4 500 2500000 ns/op\nPASS"
    assert.equal("1=0.008 4=0.0025", points(cpus))
    local workers = "BenchmarkSum/workers=1-8 10 8000 ns/op\nBenchmarkSum/workers=4-8 40 2000 ns/op"
    assert.equal("1=8e-06 4=2e-06", points(workers))
  end)

  it("may print between a name and its result, and are noted if they lack either", function()
    local study = files.study(
      "BenchmarkA\nBenchmarkA 9 8 ns/op\nBenchmarkA-2\nBenchmarkA-4 hello\n 9 2 ns/op\n"
        .. "nchmarkA-6 9 1 ns/op\nBenchmarkA-8"
    )
    assert.equal("1=8e-09 4=2e-09", files.digest(study))
    assert.matches("line 3, line 6, line 7.", study.notes[1], 1, true)
  end)
end)

describe("Google Benchmark's output", function()
  it("is read from the console, where the CPU time tells the version", function()
    local console = "Benchmark     Time     CPU   Iterations\n------\nBM_a/threads:1  8 ms  8 ms  90\n"
      .. "BM_a/threads:4  %s ms  %s ms  280\n"
    support.close(3.2, files.study(console:format(2.5, 10)):rows()[2].speedup)
    support.close(3.2, files.study(console:format(10, 10)):rows()[2].speedup)
    refused(console:format(10, 3), nil, "the option scaling")
    assert.equal("weak", files.study("Run on (2 X 9 MHz CPU s)\n" .. console:format(20, 10)).scaling)
    assert.equal("1=0.008 4=0.01", points((console:gsub("threads:", "")):format(10, 3), { p = 2 }))
  end)

  it("skips aggregates, honours the unit and finds p in the name", function()
    local content = gbench(
      "v1.8.4",
      { "BM_a<int, 2>/1/real_time", 8 },
      { "BM_a<int, 2>/1/real_time", 99, kind = "aggregate" },
      { "BM_a<int, 2>/2/real_time", 5000, unit = "us" },
      { "BM_b/1", 1 }
    )
    refused(content, { series = "c" }, '"BM_a<int, 2>" and "BM_b"')
    assert.equal("1=0.008 2=0.005", points(content, { series = "BM_a<int, 2>" }))
  end)

  it(
    "uses the medians where only aggregates were kept",
    function() assert.equal("1=0.008", points(gbench("", { "BM_a/1", 8, kind = "aggregate" }))) end
  )

  it("gives the same speedup before and after version 1.9", function()
    for version, time in pairs { ["v1.8.4"] = 2.5, ["v1.9.1"] = 10 } do
      local study = files.study(
        gbench(version, { "BM_a/64/threads:1", 8 }, { "BM_a/64/threads:4", time, threads = 4 })
      )
      support.close(3.2, study:rows()[2].speedup)
    end
  end)

  it("reads sizes and threads together", function()
    local content = gbench(
      "v1.9.1",
      { "BM/8/threads:1", 8 },
      { "BM/8/threads:2", 10, threads = 2 },
      { "BM/16/threads:1", 16 }
    )
    assert.equal("1/8=0.008 1/16=0.016 2/8=0.005", points(content))
  end)

  it("asks which of two arguments is p", function()
    local content = gbench("", { "BM_a/10/1", 8 }, { "BM_a/10/2", 5 }, { "BM_a/20/1", 16 })
    refused(content, nil, '"argument 1"', '"argument 2"', "the option p")
    assert.equal("1/10=0.008 1/20=0.016 2/10=0.005", points(content, { p = "argument 2" }))
  end)

  it("does not take a size for p", function()
    local content = gbench("", { "BM_a/1024", 8 }, { "BM_a/4096", 35 }):gsub(
      '"library',
      '"num_cpus": 8, %0'
    )
    refused(content, nil, '"argument 1"', "the option p")
  end)
end)

describe("Extra-P's input", function()
  for name, content in pairs(EXTRAP) do
    it("is read as " .. name, function()
      assert.equal("1/10=8,9 2/10=5 2/20=7", points(content))
      assert.equal("main", files.study(content).name)
    end)
  end

  it("is read as JSON with ids", function() assert.equal("8=1.5", points(EXTRAP_BY_ID)) end)

  it("picks a metric, and counts the DATA lines", function()
    assert.equal("1/10=1 2/10=1 2/20=1", points(EXTRAP.text, { time = "visits" }))
    refused(
      EXTRAP.text:gsub("DATA 5\n", ""),
      nil,
      'line 10: the region "main" has 2 DATA lines, but there are 3 points'
    )
  end)
end)

describe("sacct's output", function()
  it("gives the completed jobs", function()
    local study = files.study(SACCT)
    assert.equal("16=93600 32=50400 64=", files.digest(study))
    assert.same({ "job 12: CANCELLED", "solve_{p}" }, { study.points[3].failure, study.name })
    support.contains("line 6", study.notes[1])
    assert.equal("1=93600 2=50400 4=", points(SACCT:gsub("_%d+", ""), { p = "NNodes" }))
  end)

  for name, content in pairs {
    ["in columns of fixed width"] = "JobID      JobName  Partition AllocCPUS   Elapsed \n"
      .. "-------- --------- ---------- --------- --------- \n"
      .. "5             flow      short         2  00:01:00 \n"
      .. "5.batch      batch                    2  00:01:01 \n"
      .. "6             flow      short         8  00:00:30 \n",
    ["with an empty first field"] = "User|JobID|NCPUS|Elapsed\nme|1|2|01:00\n|1.0|2|00:50\nme|2|8|00:30",
    ["for a sweep of steps"] = "JobID|JobName|NCPUS|Elapsed\n7|sweep|8|01:40\n7.batch|batch|8|01:40\n"
      .. "7.0|hostname|1|00:01\n7.1|wave|2|01:00\n7.2|wave|8|00:30",
    ["for heterogeneous jobs"] = "JobID|NCPUS|Elapsed\n1+0|1|01:00\n1+1|1|01:00\n3+0|2|00:30\n3+1|6|00:30",
    ["for whole nodes"] = "JobID|NCPUS|ReqCPUS|Elapsed\n1|64|2|01:00\n1.batch|64|64|01:00\n2|64|8|00:30",
    ["for whole nodes, by their tasks"] = "JobID|NCPUS|NTasks|Elapsed\n1|64||01:00\n1.0|64|2|00:59\n"
      .. "2|64||00:30\n2.0|64|8|00:29",
  } do
    it("is read " .. name, function() assert.equal("2=60 8=30", points(content)) end)
  end
end)

describe("a damaged file", function()
  it("gives a study or a message, whatever the damage", function()
    local saved = require("parlab.study.formats.native").write(
      assert(pl.measure { kernel = "sum", n = 9, p = { 1, 2 }, runs = 1 })
    )
    local samples = {
      HYPERFINE,
      gbench("v1.9", { "a/1", 8 }, { "a/2/threads:2", 5, threads = 2 }),
      EXTRAP.text,
      EXTRAP.JSON,
      EXTRAP["JSON Lines"],
      EXTRAP_BY_ID,
      SACCT,
      "# a\np=1 time=2 unit=ms\np=2 time=1 exit=0\n",
      "x\np,run,time,unit\n1,1,2,s\n,2,3,s\n# y\n2,mean,1,ms\n",
      saved,
      "==> np1.out <==\nN = 5\nreal 0m3.1s\n==> np2.out <==\nSerial\n$ ./a -t 2 took 2 s, 4 MB/s\n",
      "# a\n<table><tr><th>p<th colspan=1>time<tr><td>1<td>4<tr><td>2<td>3</table>\n1. x\n",
      "\\begin{tabular}{ll}\np & a & b \\\\ 1 & 4 & 6 \\\\ 2 & 2 & 3\\end{tabular}",
      "Benchmark Time CPU Iterations\na/threads:1 8 ms 8 ms 9\na/threads:2 4 ms 8 ms 9\n",
      "impl,ranks,threads,steps,time,ops/s\nserial,0,1,5,9,1\na,1,2,5,8,2\na,2,1,9,8,3\nb,2,2,7,8,4\n",
      'name,n,1,2\na,10,"8,5",4\nb,20,1m3s,00:04\n',
      "| p | time |\n|-|-|\n| 1 | 8 ms |\n| 2 | 4 ms |\n",
      '[{"p": 1, "time": 2}, {"p": 2, "time": 1}]',
    }
    local pieces = {
      "",
      "null",
      "[]",
      "{}",
      "true",
      '"x"',
      '""',
      "0",
      "-1",
      "1e999",
      "1.5",
      "[[1]]",
      '{"a": 1}',
      "%",
      "\n",
      ",",
      '"',
      "\xFF",
    }
    math.randomseed(7)
    for _ = 1, math.tointeger(os.getenv("PARLAB_FUZZ")) or 3000 do
      local content = samples[math.random(#samples)]
      for _ = 1, math.random(2) do
        local patterns = { "[%d.]+", '"[^"]*"', "%b[]", "%b{}", ".", "%a+" }
        local first, last =
          content:find(patterns[math.random(#patterns)], math.random(#content + 1))
        content = first
            and content:sub(1, first - 1) .. pieces[math.random(#pieces)] .. content:sub(last + 1)
          or content
      end
      local survived, problem = xpcall(function()
        local study, message = require("parlab.study.formats.load").bytes(
          content,
          "file",
          { series = ({ "xz", "a" })[math.random(5)] }
        )
        assert(study and tostring(study) or message:find("^file: "))
      end, debug.traceback)
      assert.is_true(survived, tostring(problem) .. "\n" .. content)
    end
  end)
end)

describe("real files", function()
  local function expected_for(file)
    local rows = {}
    for line in io.lines(support.data("timings/expected.csv")) do
      local name, series, p, time, unit = line:match('^([^,]*),"?(.-)"?,(%d+),([^,]*),(%a+)%s*$')
      rows[#rows + 1] = name == file
          and { series, tonumber(p), tonumber(time) / (unit == "ns" and 1e9 or 1) }
        or nil
    end
    return rows
  end

  for file, pick in pairs {
    ["decimal_comma_wide.csv"] = function(series) return nil, tonumber(series) end,
    ["title_rows_timing.log"] = function() end,
    ["hyperfine_threads.json"] = function() end,
    ["gbench_fib.json"] = function(series) return series end,
    ["extrap_relearn.txt"] = function(series)
      return series:match("^(.*)|time"), tonumber(series:match("%d+$"))
    end,
  } do
    it("give their published values: " .. file, function()
      local path = support.data("timings/" .. file)
      if not path then
        return pending("needs the public data")
      end
      local studies, checked = {}, 0
      for _, expected in ipairs(expected_for(file)) do
        local series, n = pick(expected[1])
        if expected[3] > 0 then
          studies[series or ""] = studies[series or ""]
            or assert(pl.load(path, { series = series })):rows()
          for _, row in ipairs(studies[series or ""]) do
            if row.p == expected[2] and row.n == n then
              support.close(expected[3], row.time, 1e-12)
              expected.found, checked = true, checked + 1
            end
          end
          assert.is_true(expected.found, expected[1])
        end
      end
      assert.is_true(checked >= 13)
    end)
  end

  it("have no timing when every job was cancelled", function()
    local path = support.data("timings/sacct_parsable2.txt")
    if not path then
      return pending("needs the public data")
    end
    assert.matches("no valid timing.*CANCELLED", select(2, pl.load(path)))
  end)
end)
