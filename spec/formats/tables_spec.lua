local files = require "spec.formats.support"
local pl = require "parlab"
local support = require "spec.support"

local points, refused = files.points, files.refused
local CLEAN, EXPECTED = "p,time\n1,63.5\n2,32.25\n4,18\n", "1=63.5 2=32.25 4=18"

local function utf16(content, order)
  return (content:gsub(".", function(byte)
    return (order .. "I2"):pack(byte:byte())
  end))
end

describe("a table of timings", function()
  it("says when R did not print all of it", function()
    local printed =
      "# A tibble: 1,202 × 2\n      p  time\n  <int> <dbl>\n1 1 8\n2 2 5\n# ℹ 1,200 more rows\n"
    assert.same({ "R left out 1,200 more rows." }, files.study(printed).notes)
  end)

  it("does not offer the column of p as the time", function()
    refused("Cores,Old,New\n1,4,5\n2,8,9\n", nil, 'Pick one of "Old" and "New" with')
  end)

  for name, content in pairs {
    ["that is clean"] = CLEAN,
    ["with CRLF, a BOM and no last line end"] = "\xEF\xBB\xBFp,time\r\n1,63.5\r\n2,32.25\r\n4,18",
    ["with old Mac line ends"] = CLEAN:gsub("\n", "\r"),
    ["in UTF-16"] = "\xFF\xFE" .. utf16(CLEAN, "<"),
    ["in big-endian UTF-16 without a BOM"] = utf16(CLEAN, ">"),
    ["in Latin-1"] = "p;Zeit (\xB5s)\n1;63500000\n2;32250000\n4;18000000\n",
    ["with semicolons and decimal commas"] = "sep=;\nThreads;Seconds\n1;63,5\n2;32,25\n4;18\n",
    ["with quoted decimal commas"] = '"cores","elapsed"\n"1","63,5"\n"2","32,25"\n"4","18"\n',
    ["with tabs"] = "NP\tWall\n1\t63.5\n2\t32.25\n4\t18\n",
    ["with titles, comments and blank rows"] = "Scaling, March 2024\nRun on 4 nodes, 2 sockets\n"
      .. "\n,,\nranks,time\n# cold\n1,63.5\n,\n2,32.25\n\n4,18\n",
    ["in any order, with other columns"] = "id,speedup,time,CPU time,n_procs\n7,3.5,18,70,4\n8,1,63.5,63,1\n9,2,32.25,64,2\n",
    ["with empty columns around it"] = ",p,time,,\n,1,63.5,,\n,2,32.25,,\n,4,18,,\n",
    ["aligned with blanks"] = "  Num threads   Wall time (s)\n  -----------   ----\n   1   63.5\n   2   32.25\n   4   18\n",
    ["with single blanks and a commented header"] = "# nodes time [ms]\n1 63500\n2 32250\n4 18000\n",
    ["as R prints a tibble"] = "# A tibble: 3 × 2\n  threads  time\n    <int> <dbl>\n"
      .. "1       1 63.5 \n2       2 32.25\n3       4 18.  \n",
    ["as R prints a grouped tibble"] = "# A tibble: 3 x 3\n# Groups:   p [3]\n  host      p time     \n"
      .. "  <chr> <dbl> <drtn>   \n1 a         1 63.5 secs\n2 a         2 32.25 secs\n3 a         4 18 secs\n",
    ["as R prints a data.table"] = "   cores  time\n   <num> <num>\n1:     1 63.50\n2:     2 32.25\n3:     4 18.00\n",
    ["in Markdown"] = "Results:\n\n| **Procs** | Time |\n|--:|:-:|\n| 1 | 63.5 s |\n| 2 | **32.25 s** |\n| 4 | 18 s ± 1 s |\n",
    ["in a box"] = "┌───┬──────┐\n│ p │ time │\n├───┼──────┤\n│ 1 │ 63.5 │\n│ 2 │ 32.25 │\n│ 4 │ 18 │\n└───┴──────┘\n",
    ["with a unit in the header"] = "numThreads,time_ms\n1,63500\n2,32250\n4,1.8e4\n",
    ["with a row of units"] = "p,time\n,ms\n1,63500\n2,32250\n4,18000\n",
    ["with units in the cells"] = "p time\n1 1m3.5s\n2 32250 ms\n4 0.3min\n",
    ["with clock times"] = "p,elapsed\n1,00:01:03.5\n2,0:32.25\n4,0-00:00:18\n",
    ["with thousands"] = 'p,time (ms)\n1,"63,500.0"\n2,"32,250"\n4,18 000\n',
    ["with thousands points"] = "p;time (ms)\n1;63.500,0\n2;32.250\n4;18.000\n",
    ["with counts as floats or words"] = "threads,time\nserial,63.5\n2.0,32.25\n4 threads,18\n",
    ["whose header repeats"] = "p,time\n1,63.5\np,time\n2,32.25\np,time\n4,18\n",
    ["with a cell over two lines"] = 'p,time,comment\n1,63.5,"a\n""b"", c"\n2,32.25,\n4,18,\n',
    ["without a header"] = "1 63.5\n2 32.25\n4 18\n",
    ["with p in the header"] = "1,2,4\n63.5,32.25,18\n",
    ["with p in the header, in words"] = "program,Serial,2 threads,p=4\nsort,63.5,32.25,18\n",
    ["lying on its side"] = "threads,1,2,4\nspeedup,1,1.97,3.5\ntime (ms),63500,32250,18000\n",
    ["as JSON objects"] = '[{"threads": 1, "time": 63.5}, {"threads": 2, "time": 32.25}, {"threads": 4, "time": 18}]',
    ["as JSON lists in a code fence"] = '```json\n{"p": [1, 2, 4], "time": [63.5, 32.25, 18]}\n```\n',
  } do
    it("is read " .. name, function()
      assert.equal(EXPECTED, points(content))
    end)
  end

  it("keeps repeats, in rows or in columns", function()
    assert.equal("1=6,8 2=3,4", points "p,run,time\n1,1,6\n2,1,3\n1,2,8\n2,2,4\n")
    assert.equal("1=6,8 2=3,4", points "p,run 1,run 2,mean\n1,6,8,7\n2,3,4,3.5\n")
    assert.equal("1=6,8 2=3,4", points "run,1,2\n1,6,3\n2,8,4\n")
  end)

  it("may give throughput or speedup", function()
    assert.equal("1=0.01 2=0.005", points "threads,ops/s\n1,100\n2,200\n")
    assert.equal(
      "1=0.01 2=0.005",
      points("threads,score\n1,100\n2,200\n", { throughput = "score" })
    )
    assert.equal("1=1 2=0.5 4=0.25", points "cores,Speed-up\n2,2x\n4,4x\n")
  end)

  it("may give sizes, in rows or in either heading", function()
    local expected = "1/1000=8 1/2000=16 2/1000=5 2/2000=9"
    assert.equal(expected, points "n,p,time\n1k,1,8\n1000,2,5\n2e3,1,16\n2000,2,9\n")
    assert.equal(expected, points "size,1,2\n1000,8,5\n2000,16,9\n")
    assert.equal(expected, points "threads,n=1000,n=2000\n1,8,16\n2,5,9\n")
    assert.equal(expected, points "n;p;time\n1.000;1;8,0\n1.000;2;5,0\n2.000;1;16,0\n2.000;2;9,0\n")
  end)

  it("is weak scaling if n rises with p", function()
    assert.equal("weak", files.study("p,n,time\n1,10,5\n2,20,5.5\n").scaling)
    assert.equal("weak", files.study("p,time\n1,5\n2,5.5\n", { scaling = "weak" }).scaling)
  end)

  it("has a baseline if it lists both serial and p = 1", function()
    assert.equal(2, files.study("p,time\nserial,8\n1,10\n2,4\n"):rows()[2].speedup)
  end)

  it("says which rows it left out", function()
    local study = files.study "p,time\n1,8\n2,n/a\nSegmentation fault\n4,3\nTotal,11\n"
    assert.equal("1=8 2= 4=3", files.digest(study))
    assert.matches(
      "not a row of the table: line 4.*no time: line 3.*sums up other rows: line 6",
      table.concat(study.notes)
    )
    support.contains(
      '"Sort" at line 2',
      files.study("name,p,time\nSort,1,8\nsort,2,4\nsort,4,3\n", { series = "sort" }).notes[1]
    )
    support.contains('column "many"', files.study("n,1,2,many\n5,8,4,3\n").notes[1])
  end)

  it("names a bad row by its line", function()
    for cell in ("fast -1 nan inf 1e999 0x10 1.2.3 1:75 3parsecs"):gmatch("%S+") do
      refused(
        "title\n\np,time\n1,8\n2," .. cell,
        nil,
        'line 5: "time" must be a time above 0, got "' .. cell
      )
    end
    for cell in ("1.5 -2 two"):gmatch("%S+") do
      refused(
        "p,time\n" .. cell .. ",8\n2,4\n",
        nil,
        'line 2: "p" must be a whole number of at least 1'
      )
    end
    refused("p,time\n1,8\n2,4,5\n", nil, "line 3 has 3 cells", "needs quotes")
    refused("p,time\n1,8\n2;4\n", nil, "line 3 has 1 cell")
    refused("p n time\n1 5 8\n2 4\n", nil, "line 3 has 2 cells")
    refused('p,time\n1,8\n2,"4\n', nil, "line 3 has a quote that is never closed")
    refused("n,1,2\n10,8,4\n20,16,oops\n", nil, 'line 3, column "2"')
  end)

  it("names each ambiguity, and the option that settles it", function()
    for _, case in ipairs {
      { "nodes,cores,time\n2,1,8\n1,3,5\n", '"nodes" and "cores"', { p = "cores" }, "1=8 3=5" },
      {
        "p,solve time,io time\n1,8,9\n2,4,5\n",
        '"solve time" and "io time"',
        { time = 3 },
        "1=9 2=5",
      },
      { "x,time\n1,8\n2,5\n", '"x" and "time"', { p = "X" }, "1=8 2=5" },
      { 'p,time\n1,"1,234"\n2,700\n', "may be 1234 or 1.234", { decimal = "," }, "1=1.234 2=700" },
      { "p;time\n1;1.234\n2;700,5\n", "may be 1234 or 1.234", { decimal = "," }, "1=1234 2=700.5" },
      { "p,time\n1,8\n2,400ms\n", "line 2 has no unit", { unit = "s" }, "1=8 2=0.4" },
      { "p,time_min\n1,2\n2,1\n", "minutes or a minimum", { unit = "min" }, "1=120 2=60" },
      { "p,time\n1,80\n2,4\n1,8\n2,40\n", "more than twofold", { series = "*" }, "1=80,8 2=4,40" },
      {
        "impl,p,time\nplain,1,9\nomp,6,2\nmpi,6,3\n",
        '"omp" and "mpi"',
        { series = "omp" },
        "6=2",
      },
      { "1 1.00\n2 0.93\n", "start at 1", { efficiencies = 2 }, "1=1 2=0.537634408602" },
      { "1 100\n2 200\n", "rise with p", { throughput = 2 }, "1=0.01 2=0.005" },
      { "n,1,2\n5,4,8\n", "rise with p", { time = "*" }, "1/5=4 2/5=8" },
      { "p,iters,time\n1,10,8\n2,12,5\n", "differs by row", { work = "none" }, "1=8 2=5" },
      { "p,iters,time\n1,10,8\n2,12,4.8\n", "differs by row", { work = "iters" }, "1=0.8 2=0.4" },
      {
        "p,level,time\n1,7,8\n2,8,9\n4,9,9\n",
        "grows with p",
        { scaling = "weak" },
        "1=8 2=9 4=9",
      },
      { "Weak\np,time\n1,8\n4,2\n", "times fall", { scaling = "strong" }, "1=8 4=2" },
      { "p,n,time\n1,1,8\n4,16,32\n", "faster than p", { work = "n" }, "1=8 4=2" },
    } do
      refused(case[1], nil, case[2], "the option " .. next(case[3]))
      assert.equal(case[4], points(case[1], case[3]))
    end
    assert.equal("1=8 2=5", points("1 9 8\n2 9 5\n", { p = 1, time = 3 }))
    refused(CLEAN, { time = "wall" }, 'no column is called "wall"', '"p" and "time"')
    refused(CLEAN, { series = "a" }, "one series")
  end)

  it("is refused when it is no table", function()
    refused(" \n", nil, "it is empty")
    refused("p,time\n", nil, "no rows")
    refused("Dear all,\nsee below.\n", nil, "no table of timings")
    refused("PK\3\4xl/", nil, "save the sheet as CSV")
    refused("\127ELF\2\1\0\0", nil, "not text")
    assert.same({ nil, "no/such.csv: No such file or directory" }, { pl.load "no/such.csv" })
    assert.same({ nil, "spec: Is a directory" }, { pl.load "spec" })
    support.raises(
      'pl.load: unknown option "serie" (did you mean "series"?)',
      pl.load,
      "a.csv",
      { serie = "x" }
    )
  end)

  it("is refused beyond the limits #unsanitized", function()
    refused("p,time\n" .. ("1,1\n"):rep(2001001), nil, "more than 2000000 rows")
    refused(("a,"):rep(6000) .. "p,time\n1,1\n", nil, "more than 5000 columns")
    refused(("x"):rep(2 << 20), nil, "line 1 is longer than")
    refused(("["):rep(1e6), nil, "nested more than 64 deep")
    local dir <close> = support.folder()
    support.shell("truncate -s 300M " .. dir "large.csv")
    support.contains("larger than 256 MiB", select(2, pl.load(dir "large.csv")))
  end)

  it("never obeys a control character in a message", function()
    refused("p,time\n1,\27]0;x\7\n", nil, [[\x1B]0;x\x07]])
  end)
end)
