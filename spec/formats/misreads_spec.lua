-- Files that invite a silent misreading.
local files = require "spec.formats.support"
local pl = require "parlab"
local support = require "spec.support"

local points, refused = files.points, files.refused

local function last_row(study)
  local rows = study:rows()
  return rows[#rows]
end

describe("rates", function()
  it("count p once under weak scaling", function()
    support.close(0.9, last_row(files.study "p,n,GFLOPS\n1,100,10\n2,200,19\n4,400,36").efficiency)
    support.close(0.9, last_row(files.study "p,n,speedup\n2,200,1.9\n4,400,3.6").efficiency)
    support.close(
      0.9,
      last_row(pl.study { p = { 1, 4 }, speedup = { 1, 3.6 }, scaling = "weak" }).efficiency
    )
  end)

  it("may be against the smallest p", function()
    support.close(0.9, last_row(files.study "nodes,speedup\n16,1\n32,1.9\n64,3.6").efficiency)
    support.close(0.9, last_row(pl.study { p = { 16, 64 }, speedup = { 1, 3.6 } }).efficiency)
  end)

  it("are told from times with a unit", function()
    assert.equal("1=0.01 2=0.005", points "cores,mean / ms\n1,10\n2,5")
    assert.equal("1=0.1 2=0.05", points "cores,time steps per second\n1,10\n2,20")
    assert.equal("1=0.1 2=0.05", points "cores,hour/ns,ns/day\n1,2.4,10\n2,1.2,20")
  end)
end)

describe("a unit", function()
  it("is read from a column, a title or a heading of hours", function()
    assert.equal("1=1.2 2=0.65", points "threads,time,unit\n1,1.2,s\n2,650,ms")
    assert.equal("1=0.1 2=0.055", points "Times in milliseconds\nthreads,time\n1,100\n2,55")
    assert.equal("1=36000 2=19800", points "threads,time (h)\n1,10:00\n2,5:30")
    assert.equal("1=86462.5", points "threads,time\n1,1 days 00:01:02.500000")
    refused("threads,time,unit\n1,2,ticks", nil, '"ticks" is no unit')
  end)
end)

describe("different series", function()
  for content, name in pairs {
    ["threads,a,b\n1,10,80\n2,5,45"] = "variant",
    ["threads,bytes,time\n1,a,10\n2,a,5\n1,b,80\n2,b,45"] = "bytes",
    ["code,p,time\na,1,10\nb,1,80\na,2,5\nb,2,45"] = "code",
    ["series,p,time\na,1,10\n,2,5\nb,1,80\n,2,45"] = "series",
    ["# a\nthreads,time\n1,10\n2,5\n\n# b\nthreads,time\n1,80\n2,45"] = "section",
    ["# a\n1 10\n2 5\n\n\n# b\n1 80\n2 45"] = "section",
    ["a\n1 thread: 10 s\n2 threads: 5 s\nb\n1 thread: 80 s\n2 threads: 45 s"] = "section",
    ["1 thread,2 threads,algorithm\n10,5,a\n80,45,b"] = "algorithm",
    ["JobID|Partition|Elapsed|NCPUS\n1|a|0:10|1\n2|a|0:05|2\n3|b|1:20|1\n4|b|0:45|2"] = "partition",
    ["k=a p=1 time=10\nk=a p=2 time=5\nk=b p=1 time=80\nk=b p=2 time=45"] = "k",
  } do
    it(
      "are kept apart as the parameter " .. name,
      function()
        assert.equal(("1[@=a]=10 1[@=b]=80 2[@=a]=5 2[@=b]=45"):gsub("@", name), points(content))
      end
    )
  end

  it("are picked by name, or taken for repeats", function()
    local content = "p,chunk,time\n1,1,8\n2,1,4\n1,64,6\n2,64,5\n"
    assert.same({ chunk = 64 }, files.study(content).points[2].params)
    assert.equal("1=6 2=5", points(content, { series = 64 }))
    assert.equal("1=8,6 2=4,5", points(content, { series = "*" }))
  end)

  it("share the sequential program", function()
    local study = files.study "impl,p,time\nserial,1,12\nomp,2,6\nomp,4,3\nmpi,2,8\nmpi,4,4"
    assert.same({ 1.5, 2, 3, 4 }, require("parlab.base.tables").pluck(study:rows(), "speedup"))
    assert.equal("1=12 2=6 4=3", points "impl,p,time\nplain,1,12\nomp,2,6\nomp,4,3")
  end)

  it("are left out if they have one p, or are of another kind", function()
    local extrap = "PARAMETER p\nPARAMETER steps\nPARAMETER n\nPOINTS (1 1 9) (2 1 9) (1 2 9)\n"
    assert.equal("1/9=8 2/9=4", points(extrap .. "DATA 8\nDATA 4\nDATA 9"))
    assert.equal("1=8 2=4", points "p,steps,time\n1,10,8\n2,10,4\n1,40,32")
    local both = "type,p,time\nstrong,1,8\nstrong,2,4\nweak,1,8\nweak,2,9"
    assert.equal("1=8 2=4", points(both))
    assert.equal("weak", files.study(both, { series = "weak" }).scaling)
  end)

  it(
    "are not made of a measurement",
    function()
      assert.equal("1=8,9 2=4,5", points "threads,real,sys\n1,8,0.1\n1,9,0.2\n2,4,0.2\n2,5,0.1")
    end
  )

  it(
    "are not picked in silence",
    function()
      refused(
        "time,threads,throughput\n10:01:02,1,100\n10:02:02,2,190",
        nil,
        '"time" and "throughput"'
      )
    end
  )

  it("are not made of repeats", function()
    assert.equal("1=10,11 2=5,6", points "# run 1\np,time\n1,10\n2,5\n# run 2\np,time\n1,11\n2,6")
    assert.equal("1=10,11 2=5,6", points "threads,1,2\nrun 1,10,5\nrun 2,11,6")
    assert.equal("1=10,11 2=5,6", points "threads,1,2\n1,10,11\n2,5,6")
    assert.equal("1=10,11 2=5,6", points "threads,run,time\n1,1,10\n,2,11\n2,1,5\n,2,6")
    assert.equal(
      "32=600 64=300 1024=60",
      points "JobID|JobName|Elapsed|NCPUS\n1|m64|10:00|32\n2|m64|05:00|64\n3|m64|01:00|1K"
    )
  end)
end)

describe("a row", function()
  it("that sums up others is no run", function()
    assert.equal(
      "1=10,12 2=5,7",
      points "Trial,1 thread,2 threads\n1,10,5\n2,12,7\nAverage,11,6\nSpeedup,1,1.83"
    )
    assert.equal("1=10,12", points "threads,run,time\n1,1,10\n1,2,12\n1,mean,11\n1,Std. dev,1")
  end)

  it("that failed is no timing", function()
    assert.equal("1=10 2=", points "threads,time,exit_code\n1,10,0\n2,0.01,139")
    assert.equal(
      "1=10 2=",
      points "JobName|State|Elapsed|NCPUS\na|COMPLETED|00:10|1\na|FAILED|00:02|2"
    )
    assert.equal("1=10 2=", points "JobID|ExitCode|Elapsed|NCPUS\n1|0:0|00:10|1\n2|1:0|00:02|2")
  end)

  it(
    "that lacks a cell is refused",
    function() refused("threads,size,time,mem\n1,100,10,50\n2,5,50", nil, "line 3 has 3 cells") end
  )
end)

describe("weak scaling", function()
  for evidence, content in pairs {
    ["a column that grows"] = "ranks,atoms,wall_s\n1,5000,12\n2,10000,12.6\n8,40000,15",
    ["the side of a square"] = "ranks,side,wall_s\n1,1000,12\n2,1414,12.6\n8,2828,15",
    ["a grid"] = "ranks,mesh,wall_s\n1,10x10,12\n2,20x10,12.6\n8,40x20,15",
    ["a share of each"] = "ranks,cells/rank,wall_s\n1,50,12\n2,50,12.6\n8,50,15",
    ["a total"] = "ranks,total_cells,wall_s\n1,50,12\n2,100,12.6\n8,400,15",
    ["two sides"] = "ranks,nx,ny,wall_s\n1,10,10,12\n2,20,10,12.6\n4,20,20,13\n8,40,20,15",
    ["a command"] = "mpirun -np 1 ./a 100\ntime: 12\nmpirun -np 8 ./a 800\ntime: 15",
    ["a row of sizes"] = "cores,1,2,8\nN,10,20,80\ntime,12,13,15",
    ["a heading"] = "ranks,weak time\n1,12\n8,15",
    ["the throughput"] = "ranks,time,GFLOPS\n1,12,10\n2,12.6,19\n8,15,64",
    ["an efficiency"] = "Weak scaling\nranks,efficiency\n1,100%\n8,80%",
    ["a ratio of times"] = "Weak scaling\nranks,speedup\n1,1\n8,0.8",
  } do
    it("is told by " .. evidence, function()
      local study = files.study(content)
      assert.equal("weak", study.scaling)
      support.close(0.8, last_row(study).efficiency)
    end)
  end

  it("is told by the file's name", function()
    local dir <close> = support.folder()
    assert.equal("weak", assert(pl.load(dir("mpiWeak.csv", "p,time\n1,12\n8,15"))).scaling)
    assert.equal("strong", assert(pl.load(dir("tweak.csv", "p,time\n1,12\n8,15"))).scaling)
  end)

  it(
    "is not assumed where the times fall",
    function()
      assert.equal("strong", files.study("p,messages,time\n1,10,8\n2,20,4\n4,40,3").scaling)
    end
  )

  it("may have several shares", function()
    local study = files.study "Weak\np,n,time\n1,10,4\n2,20,5\n1,30,12\n2,60,15"
    assert.same({ ["n per processor"] = 30 }, last_row(study).params)
  end)
end)

describe("a count", function()
  it("of 0 is the sequential program, unless it is a thread's number or means all", function()
    assert.equal(4, last_row(files.study "threads time\n0 8\n1 9\n4 2").speedup)
    refused("rank,time\n0,8\n1,8.1\n2,7.9", nil, "line 2", "at least 1")
    refused("threads,time\n0,2\n1,9\n4,2.5", nil, "line 2", "at least 1")
  end)

  it(
    "is the product of ranks and threads",
    function()
      assert.equal(
        "1[ranks=1,threads=1]=8 2[ranks=1,threads=2]=5 2[ranks=2,threads=1]=4",
        points "Ranks (p),Threads (t),time\n1,1,8\n1,2,5\n2,1,4"
      )
    end
  )

  it("is not guessed from sizes", function()
    refused("n,time\n1,2\n2,4\n4,9", nil, "the option p")
    refused("command,time\nsort 100,2\nsort 200,4", nil, "the option p")
  end)
end)

describe("the columns", function()
  it("without a name are speedups if they rise from 1", function()
    assert.equal("1=1 2=0.5 4=0.25", points "1 1.00\n2 2.00\n4 4.00")
    assert.equal("1=1 2=0.5 4=0.25", points "Speedups\nprogram,2,4\nsort,2,4")
  end)

  for name, content in pairs {
    ["a constant time"] = "threads,Sequential time (s),Parallel (s)\n1,10,10\n2,10,5",
    ["a fixed duration"] = "threads,duration_s,ops/s\n1,30,0.1\n2,30,0.2",
    ["a phase"] = "ranks,comm time,total\n1,0.1,10\n2,0.3,5",
    ["a loose heading"] = "threads in the pool,time\n1,10\n2,5",
    ["a rate beside a latency that falls"] = "threads,latency,tokens/s\n1,10,30\n2,5,60",
    ["a latency"] = "clients,latency,tps\n1,10,0.1\n2,11,0.2",
    ["a duration that wavers"] = "threads,duration,throughput\n1,30.02,0.1\n2,30.31,0.2",
    ["steps that differ"] = "cores;steps;time\n1;40;400\n2;104;520",
    ["a rate for each thread"] = "threads,ops/s/thread\n1,0.1\n2,0.1",
    ["rates in the cells"] = "code,1 thread,2 threads (HT)\nsort,0.0001k ops/s,0.2 ops/s",
    ["percentiles"] = "p,p99_ms,qps\n1,3,0.1\n2,4,0.2",
    ["remarks in the cells"] = "| run on | time |\n|-|-|\n| Single-threaded | ~10 s |\n| 1 core | n/a |\n| 2 cores | 5 s (2x) |",
    ["a log with a header's words"] = "threads: 1, time: 10.0\nthreads: 2, time: 5.0",
    ["nodes"] = "nodes,ranks,time\n1,1,10\n1,2,5",
    ["no header"] = "1 10 1.0\n2 5 2.0",
    ["tabs and decimal commas"] = "1\t10,000000\n2\t5,000000",
    ["runs that were not made"] = "cores,time\n1,10\n2,5\n4,0\n8,0.00",
    ["core-hours"] = "cores,wall (s),core-hours\n1,10,10\n2,5,11",
    ["pandas' index"] = "   threads  time\n0        1  10.0\n1        2   5.0",
    ["R's row names"] = '"threads" "time"\n"1" 1 10\n"2" 2 5',
    ["pandas' JSON"] = '{"threads":{"0":1,"1":2},"time":{"0":10,"1":5}}',
    ["a log of pairs"] = "starting\nthreads=1 time=10s\n[ok] threads: 2, time: 5000 ms",
  } do
    it("are found despite " .. name, function() assert.equal("1=10 2=5", points(content)) end)
  end

  it("of a wide table follow its corner", function()
    for _, corner in ipairs { "threads \\ size", "" } do
      assert.equal(
        "1/100=10 1/200=50 2/100=5 2/200=26",
        points(corner .. ",100,200\n1,10,50\n2,5,26")
      )
    end
  end)
end)

describe("repeats that are far apart", function()
  it("are noise if their order changes, most of them agree, or a date tells them", function()
    assert.equal("1=8,17 2=9,4 4=2,5", points "p,time\n1,8\n1,17\n2,9\n2,4\n4,2\n4,5")
    assert.equal("1=20,8,9 2=14,4,5", points "p,time\n1,20\n1,8\n1,9\n2,14\n2,4\n2,5")
    assert.equal("1=8,19 2=4,9", points "date,p,time\nMon,1,8\nTue,1,19\nMon,2,4\nTue,2,9")
  end)

  it("are series if their order is always the same, or they are very far", function()
    assert.equal(
      "1[part=1]=8 1[part=2]=13 2[part=1]=4 2[part=2]=7 4[part=1]=2 4[part=2]=4",
      points "p,time\n1,8\n2,4\n4,2\n1,13\n2,7\n4,4"
    )
    refused("p,time\n1,8\n1,80\n2,40\n2,4", nil, "more than twofold")
  end)

  it("are told apart by a remark on their count", function()
    local content = "ranks,time\n2 (local),4\n4 (local),2\n2 (remote),9\n4 (remote),7"
    assert.equal("2=9 4=7", points(content, { series = "remote" }))
    assert.equal("4=2", points("ranks,time\n4 (here),2\n4 (there),2.1", { series = "here" }))
    assert.equal("1=8 2=4 4=3", points "threads,time\n1,8\n2,4\n4 (SMT),3")
  end)
end)

describe("a column", function()
  it("of a graph's nodes is a size, and one of a machine's is a count", function()
    assert.equal(
      "1/500=8 1/900=20 2/500=4 2/900=11",
      points "threads,nodes,time\n1,500,8\n2,500,4\n1,900,20\n2,900,11"
    )
    assert.equal("128=8 256=5", points "nodes,threads,time\n128,4,8\n256,4,5")
    assert.equal("512=8 1024=9", points "nodes,cores,time\n128,512,8\n256,1024,9")
  end)

  it("without a count has the sequential program, if the row is called so", function()
    local study = files.study "impl,ranks,time\nsequential,-,6\nmpi,4,12\nmpi,8,3"
    support.close(2, last_row(study).speedup)
  end)

  it("of times that hardly change with p gives way", function()
    assert.equal("2=5 4=3", points "p,time,normal time\n2,5,9.1\n4,3,8.9")
  end)

  it("that grows with p makes efficiencies those of weak scaling", function()
    assert.equal("weak", files.study("nodes,resolution,efficiency\n1,256,1\n8,512,0.9").scaling)
    assert.equal("strong", files.study("nodes,resolution,efficiency\n1,256,1\n8,256,0.9").scaling)
  end)

  it("of sizes may outgrow p if the times stay level", function()
    assert.equal("weak", files.study("p,n,time\n1,100,8\n2,400,8.4\n4,1600,9").scaling)
  end)

  it("is named by the label before it, or by a heading with a comma in brackets", function()
    assert.equal("1=8 2=9", points "procs,1,time,8\nprocs,2,time,9")
    assert.equal("1=8 2=5", points "threads,time (wall, s)\n1,8\n2,5")
  end)

  it("without a heading may be p wherever it stands", function()
    assert.equal("1=33 2=17 4=9", points "7001,9000,33,1\n7002,9000,17,2\n7000,9000,9,4")
  end)

  it("of times that are the same at every p is a setting", function()
    assert.equal(
      "1[simtime=5]=1 1[simtime=9]=1 2[simtime=5]=0.5 2[simtime=9]=0.625",
      points "p,sim time,speedup\n1,5,1\n1,9,1\n2,5,2\n2,9,1.6"
    )
  end)

  it("such as rate_1T is no time", function()
    assert.equal("1=1 2=0.5", points "p,rate_1T,speedup\n1,7,1\n2,8,2")
  end)

  it("tells series apart though some of its values have one p", function()
    assert.equal("1=8 2=4 4=2", points "p,depth,time\n1,5,8\n2,5,4\n4,5,2\n4,6,3\n8,7,1")
  end)

  it("of units holds counts if they are numbers", function()
    assert.equal("1=8 2=4", points "units,time\n1,8\n2,4")
  end)

  it("with 0 workers is judged by all its series", function()
    assert.equal(
      "1[job=a]=90 1[job=b]=1 2[job=a]=40 2[job=b]=0.5 4[job=a]=20 4[job=b]=0.3",
      points "workers,job,time\n0,a,90\n2,a,40\n4,a,20\n0,b,1\n2,b,0.5\n4,b,0.3"
    )
  end)

  it("is not made of a number's thousands", function()
    refused("Size = 1,564,794\nEntries = 7,485,419", nil)
  end)

  it("of speedups may fall, where the title calls them so", function()
    support.close(0.5, last_row(files.study "Speedups\nn,1,2\n5,1,1.2\n9,1,0.5").speedup)
  end)
end)

describe("a table", function()
  it("keeps its sequential time, in a wide header or in a column", function()
    assert.equal("1/9=6 2/9=4 4/9=3", points "size,sequential_s,P2_s time,P4_s time\n9,6,4,3")
    assert.equal("1=6 2=4 4=3", points "p,serial time (ms),time (s)\n2,6000,4\n4,6000,3")
  end)

  it("of rates that fall as times do is refused until the column is named", function()
    local content = "ranks,Execution/s\n2,8\n4,4\n8,2"
    refused(content, nil, "falls with p as a time does")
    assert.equal("2=8 4=4 8=2", points(content, { time = 2 }))
    assert.equal("2=0.125 4=0.25 8=0.5", points(content, { throughput = 2 }))
    refused("p,speedup\n1,9\n2,4.6", nil, "the option speedup")
    assert.equal("1=1 2=2", points "p,speedup\n1,1\n2,0.5")
  end)

  it("of ranks and a total has the threads that they imply", function()
    local rows = files.study("ranks,cores,time\n1,1,8\n1,2,5\n2,2,4\n2,4,2.5"):rows()
    local last = require("parlab.base.tables").find(rows, function(row) return row.p == 4 end)
    assert.same({ ranks = 2, threads = 2 }, last.params)
    support.close(3.2, last.speedup)
  end)

  it("of nodes, ranks per node and threads has their product for p", function()
    assert.equal(
      "4[ranks=2,threads=2]=9 4[ranks=4,threads=1]=8 8[ranks=4,threads=2]=5 8[ranks=8,threads=1]=4",
      points "nodes,ranks/node,threads per rank,time\n1,4,1,8\n1,2,2,9\n2,4,1,4\n2,2,2,5"
    )
  end)

  it("has variants in the line above headings that recur", function()
    assert.equal(
      "1[variant=atime]=8 1[variant=btime]=6 2[variant=atime]=4 2[variant=btime]=5",
      points ",a,,b,\nthreads,time,ops/s,time,ops/s\n1,8,10,6,13\n2,4,20,5,16"
    )
  end)

  it("shares its sequential time among its variants", function()
    assert.equal(
      "1[variant=atime]=9 1[variant=btime]=9 2[variant=atime]=5 2[variant=btime]=6 "
        .. "4[variant=atime]=3 4[variant=btime]=4",
      points "p,serial time,a time,b time\n2,9,5,6\n4,9,3,4"
    )
  end)

  it("is not split by a sequential time that was measured again", function()
    assert.equal("1=8.1,8.2 2=4,5", points "p,serial,time\n1,8.1,8.1\n2,8.1,4\n1,8.2,8.2\n2,8.2,5")
  end)

  it("ends where another stands beside it", function()
    assert.equal("1=8 2=4", points "p,time,,p,time\n1,8,,1,80\n2,4,,3,30\n,,,9,10")
    assert.equal("1[k=a]=8 1[k=b]=6 2[k=a]=4 2[k=b]=5", points "p,time,,k,x\n1,8,,a,\n2,4,,a,\n1,6,,b,\n2,5,,b,")
  end)

  it("has a setting in a column t beside its time", function()
    assert.equal("1[t=1]=8 1[t=2]=5 2[t=1]=4 2[t=2]=3", points "p,t,time\n1,1,8\n1,2,5\n2,1,4\n2,2,3")
  end)

  it("is found far down a document, below one of settings", function()
    local prose = ("With 2 threads it took 5 s, and with 4 threads 3 s.\n"):rep(400)
    local tabular = "\n\\begin{tabular}{ll}\np & %s \\\\\n1 & %d \\\\\n2 & 4\n\\end{tabular}\n"
    assert.equal("1=8 2=4", points(prose .. tabular:format("total", 2) .. tabular:format("time", 8)))
  end)

  it("leaves out a sheet's scratch work", function()
    assert.equal("1=8,9 2=4,5 4=2,3", points "run,1,2,4\n1,8,4,2\n2,9,5,3\n\n\n,1,8.5,\n,2,4.5,")
    assert.equal("1=8,8 2=4,4", points "p,time,,\n1,8,,\n2,4,,\n1,8,,x\n2,4,,x")
  end)
end)

describe("a log", function()
  it("may have a colon behind the count that the user points to", function()
    assert.equal("1=8,9 2=8,7", points("t = 1: 8s 9s\nt = 2: 8s 7s", { p_from = "t =" }))
  end)

  it("names a figure by the word in its brackets", function()
    local content = "disc (N=5)\np=1 time=8\np=2 time=4\nsquare (N=9)\np=1 time=80\np=2 time=40"
    assert.equal("1/5=8 1/9=80 2/5=4 2/9=40", points(content))
  end)

  it("has its count in a command that gains a little at each step", function()
    local content = "$ ./a 1\nreal 10\n$ ./a 2\nreal 9\n$ ./a 4\nreal 8\n$ ./a 8\nreal 7"
    assert.equal("1=10 2=9 4=8 8=7", points((content:gsub("real %d+", "%0.0s"))))
  end)

  it("gives a setting that it first states late to the runs below", function()
    local content = "rows: 5\np=1 time=8\np=2 time=4\ndepth: 3\np=1 time=80\np=2 time=40"
    assert.equal("1[depth=3]=80 1[depth=]=8 2[depth=3]=40 2[depth=]=4", points(content))
  end)
end)

describe("rows at one point", function()
  it("are of different programs if single words tell them apart", function()
    refused("api,cores,time\nseq,1,9\ntbb,4,3\ncilk,4,2.9", nil, "3 series")
    assert.equal("1=8,8 2=4,4", points "p,time,sha\n1,8,a1f\n1,8,b2e\n2,4,c3d\n2,4,d4c")
  end)

  it("are repeats if a test numbers them, unless their times differ", function()
    local content = "p,test,time\n1,1,80\n1,2,81\n1,3,%d\n2,1,40\n2,2,41\n2,3,%d"
    assert.equal("1=80,81,82 2=40,41,42", points(content:format(82, 42)))
    assert.matches("1[test=3]=120 ", points(content:format(120, 60)), 1, true)
  end)

  it("are not parted by what each run measured", function()
    local content = "p,epoch,x,time\n1,1,%s,8\n1,2,%s,9\n2,1,%s,4\n2,2,%s,5"
    assert.equal("1=8,9 2=4,5", points(content:format(0.7312, 0.4175, 0.7312, 0.4175)))
    assert.matches("1[x=0.25]=8 ", points(content:format(0.25, 0.5, 0.25, 0.5)), 1, true)
  end)

  it("of Go's benchmarks are parted by their machines", function()
    local run = "cpu: %s\nBenchmarkA 10 %d ns/op\nBenchmarkA-2 10 %d ns/op\n"
    assert.equal(
      "1[machine=big]=8e-09 1[machine=small]=9e-09 2[machine=big]=4e-09 2[machine=small]=5e-09",
      points(run:format("big", 8, 4) .. run:format("small", 9, 5))
    )
  end)
end)

describe("figures without a name", function()
  it("are found amid other output, with the total of their phases", function()
    local prolog = "JobId = 17\nNumCPUs = 8\nRunTime = 00:00:00\n"
    local rows = "1,8.5,0.5,8.0\n2,4.9,0.3,4.6\n4,2.4,0.2,2.2\n8,1.5,0.1,1.4\n"
    assert.equal("1=8.5 2=4.9 4=2.4 8=1.5", points(prolog .. rows))
  end)

  it("may follow a label below a count", function()
    assert.equal(
      "1[line=large]=8.5 1[line=small]=2.5 2[line=large]=4.5 2[line=small]=1.5",
      points "P = 1\nsmall: 2.5\nlarge: 8.5\n\nP = 2\nsmall: 1.5\nlarge: 4.5"
    )
  end)

  it("are speedups below such a heading, by size or by variant", function()
    local content = "# Speedup\n\n| threads | %s | %s |\n|-|-|-|\n| 1 | 1 | 1 |\n| 4 | 2 | 4 |"
    assert.equal("1/1000=1 1/2000=1 4/1000=0.5 4/2000=0.25", points(content:format("1k", "2k")))
    assert.equal("1/1000000=1 1/2000000=1 4/1000000=0.5 4/2000000=0.25", points(content:format("1M", "2M")))
    assert.matches("4[variant=b]=0.25", points(content:format("a", "b")), 1, true)
  end)

  it("are refused early if their labels never recur", function()
    local lines = {}
    for i = 1, 3100 do
      lines[i] = ("%s: 5 s"):format((tostring(i):gsub("%d", function(d) return string.char(97 + d) end)))
    end
    refused(table.concat(lines, "\n"), { p_from = "p" }, "more than 3000 names")
  end)
end)

describe("tables that follow each other", function()
  it("are named by the lines that they do not share", function()
    local part = "Schedule: %s\nall is well\np,time\n1,%d\n2,4\n"
    assert.equal(
      "1[section=Schedule:a]=8 1[section=Schedule:b]=9 2[section=Schedule:a]=4 2[section=Schedule:b]=4",
      points(part:format("a", 8) .. part:format("b", 9))
    )
  end)

  it("are not all weak because the first is", function()
    local part = "%s scaling\nSee plot %s.\n\n| p | time |\n|-|-|\n| 1 | 8 |\n| 2 | %d |\n\n"
    local study = files.study(part:format("Weak", "a", 9) .. part:format("Strong", "b", 5))
    assert.same({ "weak", "1=8 2=9" }, { study.scaling, files.digest(study) })
  end)
end)

describe("a wide table", function()
  it("takes a unit from the label of a row", function()
    assert.equal(
      "1[series=a(ms)]=0.008 1[series=b(s)]=6 2[series=a(ms)]=0.004 2[series=b(s)]=3",
      points "method,1,2\na (ms),8,4\nb (s),6,3"
    )
  end)

  it("ends where its counts start over, and is refused if they then differ", function()
    assert.equal("1=80 8=30", points "threads,1,8,1,8\nx,80,30,1,2.7")
    refused("threads,1,8,1,4,8\nx,80,30,81,22,12", nil, "the count 1 heads columns that stand apart")
  end)
end)

describe("a column", function()
  it("of ratios between two others is no speedup", function()
    assert.equal(
      "1[variant=new]=0.0042 1[variant=old]=0.0084 2[variant=new]=0.0015 2[variant=old]=0.0045",
      points "Sum (8 kB, ms)\nthreads,old,new,gain\n1,8.4,4.2,2.0x\n2,4.5,1.5,3.0x"
    )
  end)

  it("of any name is p if it is a sweep with which the times fall", function()
    assert.equal("1=8 2=5 4=4", points "Pr,time,speedup,efficiency\n1,8,1,1\n2,5,1.6,0.8\n4,4,2,0.5")
    refused("chunk,time\n1,8\n2,5\n4,4", nil, "processor count")
  end)

  it("of margins is no time", function()
    assert.equal("1=8 2=4", points "p,Dauer,+/-\n1,8s,0.2s\n2,4s,0.1s")
  end)
end)

describe("a log of iterations", function()
  it("has no setting in their last number", function()
    local function run(p, iterations, time)
      local lines = { "Input set: ./data/a.bin" }
      for i = 1, iterations do
        table.insert(lines, "solver iteration: " .. i)
      end
      return ("%s\nranks: %d time: %d s\n"):format(table.concat(lines, "\n"), p, time)
    end
    assert.equal("1=8 2=4 4=3", points(run(1, 5, 8) .. run(2, 5, 4) .. run(4, 6, 3)))
  end)

  it("is refused if the counts that it asks for are never those that run", function()
    local run = "== np=%d ==\nMPI ranks: 1\ntime: 8 s\n"
    refused(run:format(1) .. run:format(2) .. run:format(4), nil, "no runs at two counts")
  end)
end)

describe("a document's table", function()
  it("may be a longtable, whose header stands twice", function()
    local header = "\\toprule\np & time \\\\\n\\midrule\n"
    local content = ("\\begin{longtable}{p{2cm}\nr}\n%s\\endfirsthead\n%s\\endhead\n"):format(header, header)
      .. "1 & 8 \\\\\n2 & 4 \\\\\n\\end{longtable}\nIt takes 9 s (2 threads) or 3 s (8 threads)."
    assert.equal("1=8 2=4", points(content))
  end)

  it("keeps a row of units in line where the first column has none", function()
    assert.equal("1=0.008 2=0.004", points "p | time | memory\n  | (ms) | (kB)\n1 | 8 | 5\n2 | 4 | 5")
  end)
end)

describe("series that are not what the others are", function()
  it("are no repeats where something else is swept at one p", function()
    local sweep = "4,10,1\n4,20,2.1\n4,40,4\n4,80,8.2\n4,160,16\n"
    local content = "threads,bodies,time\n" .. sweep .. "1,30,12\n2,30,6\n4,30,3\n"
    assert.equal("1=12 2=6 4=3", points(content))
    local log = "Trying M = %d\nthreads: 4 time: %g s\n"
    local lines = {}
    for size = 1, 8 do
      table.insert(lines, log:format(size * 100, size))
    end
    table.insert(lines, "threads: 1 time: 12 s\nthreads: 2 time: 6 s\nthreads: 8 time: 2 s\n")
    assert.equal("1=12 2=6 8=2", points(table.concat(lines)))
  end)

  it("are told apart by the end of a long command, and named by that", function()
    local run = "mpirun " .. ("--mca key value "):rep(25) .. "-np %d solver %s\ntime: %g s\n"
    local content = run:format(1, "tcp", 8)
      .. run:format(2, "tcp", 5)
      .. run:format(1, "ucx", 7)
      .. run:format(2, "ucx", 4)
    assert.equal(
      "1[setting=tcp]=8 1[setting=ucx]=7 2[setting=tcp]=5 2[setting=ucx]=4",
      points(content)
    )
  end)

  it("are left out if their work grows with p, whatever their name", function()
    local content = "case,workers,gb,time\nA,1,5,80\nA,2,5,44\nA,4,5,25\nB,1,5,80\nB,2,10,83\nB,4,20,88"
    assert.equal("1[case=A]=80 2[case=A]=44 4[case=A]=25", points(content))
    assert.matches('unlike that of the others: "B"', files.study(content).notes[1], 1, true)
    assert.equal("weak", files.study(content, { series = "B" }).scaling)
  end)

  it("are all of weak scaling if each has a size of its own that grows", function()
    local content = "case,workers,gb,time\nA,1,5,80\nA,2,10,83\nB,1,50,800\nB,2,100,830\nB,4,200,880"
    assert.equal("weak", files.study(content).scaling)
  end)

  it("share a sequential run that has no value where one of them has none", function()
    local study = files.study(
      "impl,tile,threads,time\nseq,-,1,6\nrows,-,1,8\nrows,-,2,4\ntiled,32,1,9\ntiled,32,2,3"
    )
    for _, row in ipairs(study:rows()) do
      support.close(6 / row.time, row.speedup)
    end
  end)
end)

describe("what the rest of a file settles", function()
  it("is p, of two counts of which one is a sweep", function()
    assert.equal("1=8 2=5 4=3", points "workers,tasks,time\n1,7,8\n2,13,5\n4,25,3")
    refused("workers,tasks,time\n3,7,8\n6,13,5\n12,25,3", nil, "could each be the processor count")
  end)

  it("is the time, of several, from which its speedup was computed", function()
    local content = "p,setup_s,work_sum_s,median_s,speedup\n1,2,6,8,1\n2,2,7,5,1.6\n4,2.5,9,4,2"
    assert.equal("1=8 2=5 4=4", points(content))
  end)

  it("is a count in a command, below a heading for processors", function()
    assert.equal("1=8 2=5", points "threads,time\nold v2.1,9\nzip -t 1,8\nzip -t 2,5")
  end)

  it("is a header of counts among prose, or of abbreviated ones", function()
    local content = "It took 3.5 s, as before.\n\n-- solve --\nw/2  T=1  T=2  T=4\n32  8.5  4.5  2.5\n"
      .. "64  9.5  5.5  3.5\n\n-- others --\nw/2  a  b\n32  1.5  2.5\n"
    assert.equal("1/32=8.5 1/64=9.5 2/32=4.5 2/64=5.5 4/32=2.5 4/64=3.5", points(content))
    assert.equal("1/200=8 2/200=5", points "Размер;1 пот.;2 пот.\n200;8;5")
  end)

  it("is a size with a suffix in a log", function()
    assert.equal("1/2000000=8 2/2000000=5", points "N=2M\nthreads=1 time=8\nthreads=2 time=5")
  end)
end)

describe("a refusal says what to do", function()
  it("about sacct's default columns, which have no time", function()
    refused("JobID|JobName|AllocCPUS|State\n1|a|2|COMPLETED\n2|a|4|COMPLETED", nil, "--format=", "Elapsed")
  end)

  it("about a header without rows", function()
    refused("threads,time\n", nil, "no rows of timings", "numbers of the columns", "p_from")
    local content = "# Testing with 4 threads (10 times)\n"
    for p, time in ipairs { "8.5", "4.5", "3.5", "2.5" } do
      content = content .. ("list %d %s 0.1 7 7 7 7 7\n"):format(p, time)
    end
    assert.equal("1=8.5 2=4.5 3=3.5 4=2.5", points(content, { p = 2, time = 3 }))
  end)

  it("about a batch sweep's own file", function()
    refused('{"format": "parlab-sweep", "version": 2}', nil, "give the folder that it is in")
  end)

  it("about counts that recur in a header", function()
    local content = "threads,1,8,1,4,8\nx,80,30,81,42,31"
    refused(content, nil, 'give "*" for the option series')
    assert.equal("1=80,81 4=42 8=30,31", points(content, { series = "*" }))
  end)
end)

describe("jobs that were all cancelled", function()
  it("are refused for that, and not for their different names", function()
    local rows = "JobID|JobName|NCPUS|Elapsed|State\n1|a|2|00:09|CANCELLED\n2|b|1|00:05|CANCELLED"
    refused(rows, nil, "no valid timing")
  end)
end)

describe("phases are no variants", function()
  it("where they add up to another column, even with a slip in one row", function()
    local rows = "1,20,84,104\n2,12,40,62\n4,8,22,30\n8,6,12,18\n16,5,7,12"
    assert.equal("1=104 2=62 4=30 8=18 16=12", points("p,a,b,c\n" .. rows))
    assert.equal("1=0.104 2=0.062 4=0.03 8=0.018 16=0.012", points("p,a_ms,b_ms,c_ms\n" .. rows))
  end)

  it("where their total starts at 100, as a percentage would", function()
    assert.equal("1=100 2=52 4=30", points "p,a,b,c\n1,20,80,100\n2,12,40,52\n4,8,22,30")
  end)

  it("where they are named as steps", function()
    refused("p,scatter_ms,blur_ms,gather_ms\n1,4,30,3\n2,5,16,4", nil, "could each be the time")
  end)
end)

describe("a figure is what the rest of the file shows it to be", function()
  it("a time of an unknown name, if the speedup was computed from it", function()
    assert.equal("1=12 2=8 4=4", points "threads,keskiarvo,speedup\n1,12,1\n2,8,1.5\n4,4,3")
  end)

  it("no count, in a row of whole times", function()
    refused("first,48213,931877\nsecond,25001,480112\nthird,13107,250040")
    refused("first,482,931\nsecond,250,480\nthird,131,250")
    assert.equal("125=8.5 216=4.5", points "machine,125,216\nfirst,8.5,4.5")
    assert.equal("2048=8.5 4096=4.5", points "machine,2048,4096\nfirst,8.5,4.5")
  end)

  it("a count, below a heading that spans several", function()
    local content = "n,gpu,OpenMP thread number,,\n,,1,2,4\n100,0.3,8.5,4.5,2.5"
    assert.equal("1/100=8.5 2/100=4.5 4/100=2.5", points(content))
  end)

  it("no size, in source code", function()
    local runs = "\nwith 1 threads took 8.5 s\nwith 2 threads took 4.5 s"
    assert.equal("1=8.5 2=4.5", points("items = [300, 400]" .. runs))
    assert.equal("1=8.5 2=4.5", points("size = 300 * scale" .. runs))
    assert.equal("1/300=8.5 2/300=4.5", points("size = [300]" .. runs))
  end)
end)

describe("a document with the output of two tools", function()
  it("says which it leaves out", function()
    local study = files.study [[
BenchmarkSum-2   100   40.5 ns/op
BenchmarkSum-4   100   22.5 ns/op

Benchmark          Time      CPU Iterations
sum/threads:1      8 ns     8 ns       1000
sum/threads:2      5 ns    10 ns       1000]]
    assert.equal("1=8e-09 2=5e-09", files.digest(study))
    assert.matches("Left out: the output of Go's", table.concat(study.notes), 1, true)
  end)
end)
