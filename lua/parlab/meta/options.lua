---@meta
-- Written by `make reference` from the schemas of options. Change those.

---@class parlab.BatchOptions
---@field folder? string a new one, on a file system that the nodes share; it must be given
---@field p? integer|integer[]|string the numbers of ranks; they must be given
---@field n? number|number[]|string|fun(p: integer): number problem sizes
---@field scaling? "strong"|"weak" whether n stays or grows with p
---@field name? string the study's
---@field runs? integer in each job; default: 5
---@field slurm? table<string, string|number|boolean> the options of sbatch, such as time =
---"0:10:00"
---@field setup? string[] lines for the shell before the runs, such as "module load openmpi"
---@field launcher? string[] default: srun, with a suitable --mpi; or mpirun
---@field interpreter? string[] runs Lua on each rank; default: lua5.4
---@field env? table<string, string|number|false> variables to set
---@field kernel? string one of mpi.kernels; give this or `script`
---@field script? string a Lua file
---@field backend? "mpi" as in pl.measure
---@field dtype? parlab.Dtype of the kernel's inputs
---@field partition? "tiles"|"rows"|"columns" of the kernel's matrices; default: tiles
---@field threads? integer the threads in each rank
---@field exclusive? boolean a scan leaves each element out of its own sum
---@field halo? integer the steps of a stencil on ranks between its exchanges
---@field overlap? boolean a stencil on ranks computes while its halo travels
---@field steps? integer the steps of a stencil
---@field boundary? string what lies beyond a stencil's grid: clamp or wrap

---@class parlab.BestGridOptions
---@field rows? integer of cells
---@field cols? integer of cells
---@field p? integer default: the usable processors
---@field stencil? "box"|"cross" default: box
---@field radius? integer default: 1
---@field boundary? "clamp"|"wrap" default: clamp
---@field bytes? number of a cell; default: 4
---@field flops? number for each cell; default: the stencil's cells

---@class parlab.BuildOptions
---@field name? string the function; needed if the source has several
---@field flags? string for the compiler, such as "-DTILE=16 -cl-mad-enable"

---@class parlab.CompareOptions
---@field threshold? number a smaller change counts as none, however sure; default: 0.03

---@class parlab.DeviceCheckOptions
---@field kernels? string[] default: all
---@field dtypes? parlab.Dtype[] default: one or two common ones for each kernel
---@field variants? string[] default: those made for this kind of device
---@field candidates? boolean each group and tile size that tuning may pick, and not only the first
---@field small? boolean sizes that a simulator can run

---@class parlab.DeviceProbeOptions
---@field budget? number seconds of timing, without building; default: 2

---@class parlab.DiagnoseOptions
---@field n? number one of several problem sizes (default: the largest)
---@field cores? integer the machine's physical cores, where the study does not record them

---@class parlab.DistributedOptions
---@field dtype? parlab.Dtype of the elements; default: f64
---@field partition? "tiles"|"rows"|"columns" of a matrix; default: tiles
---@field seed? integer as for pl.random; default: 1
---@field root? integer the rank that has the array; default: 0

---@class parlab.DivergenceOptions
---@field periods? integer[]|string up to 1024; default: 1-64x2
---@field budget? number seconds of timing, without building; default: 1

---@class parlab.DivideOptions
---@field split? fun(problem: any): any[]? gives nil for one that `solve` takes
---@field solve? fun(problem: any): any gives its answer
---@field combine? fun(answers: any[], problem: any): any gives its answer
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules

---@class parlab.FarmOptions
---@field mode? "pull"|"push" how the workers get their tasks; default: pull
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules
---@field profile? table to fill with the workers' times

---@class parlab.FitOptions
---@field model? string see docs/prediction.md; default: the one that explains the timings best
---@field n? number one of several problem sizes (default: the largest)

---@class parlab.GraphOptions
---@field cost? string the attribute or column that holds the costs; with `costs`, that table's
---@field costs? string a table of task,cost that fills in or overrides the costs
---@field log? string a .ninja_log; by default the one beside the file
---@field speed? number flop/s, by which costs become seconds
---@field bandwidth? number bytes/s, by which sizes become communication
---@field decimal? "."|"," the decimal mark of a table

---@class parlab.GraphReportOptions
---@field p? integer|integer[]|string the Gantt chart is of the largest; default: to suit the graph
---@field title? string default: the graph's name
---@field algorithm? "best"|"exact"|"critical_path"|"heft"|"cpop"|"fifo"|"level"|"work_stealing" the
---scheduler (default: best)
---@field speeds? number[] each worker's speed, which divides the costs
---@field seed? integer of the search (default: 1)
---@field effort? number of the search (default: 1, a few tenths of a second)

---@class parlab.GridOptions
---@field rows? integer of cells
---@field cols? integer of cells
---@field p? integer default: the usable processors
---@field scheme? "rows"|"rows_cyclic"|"columns"|"tiles"|"block_cyclic" default: tiles
---@field chunk? integer|integer[] a cyclic block's side, or {rows, cols}; default: 1
---@field owners? integer[][]|parlab.Array|fun(row: integer, col: integer): integer in place of
---`scheme`

---@class parlab.JobOptions
---@field input? table a list, or a table whose keys are strings or numbers
---@field files? string|string[] in place of `input`: each line is an item
---@field map? fun(item: any, emit: parlab.Emit, source: parlab.Key) `source`: its key, or the path
---@field combine? fun(key: parlab.Key, values: any[]): any shrinks what one map task emitted
---@field reduce? fun(key: parlab.Key, values: any[]): any default: `combine`, or else the list
---@field partition? fun(key: parlab.Key, partitions: integer): integer default: a hash
---@field partitions? integer reduce tasks; default: 32
---@field splits? integer about so many map tasks; default: up to 64
---@field attempts? integer for each task; default: 3

---@class parlab.LaunchOptions
---@field launcher? string[] starts {p} ranks; default: PARLAB_LAUNCHER, or mpirun
---@field interpreter? string[] runs Lua on each rank; default: lua5.4
---@field env? table<string, string|number|false> variables to set
---@field timeout? number seconds for one launch

---@class parlab.LoadOptions
---@field series? string one of several series, or "*" to take all the rows as one
---@field p? string|integer the column of processor counts, by its heading or number
---@field n? string|integer the column of problem sizes
---@field time? string|integer the column of times
---@field throughput? string|integer a column of throughputs, in place of `time`
---@field speedup? string|integer a column of speedups, in place of `time`
---@field unit? string of times that state none: ns, us, ms, s (the default), min or h
---@field decimal? "."|"," the decimal mark
---@field scaling? "strong"|"weak" the kind, if n does not tell
---@field name? string by default the series' name, or else the file's

---@class parlab.LoopOptions
---@field first? integer the first iteration; default: 1
---@field last? integer default: as many iterations as there are costs
---@field p? integer default: the usable processors
---@field costs? number|number[]|parlab.Array|fun(i: integer): number of each iteration; default: 1
---@field chunk_cost? number for a worker to start a range; default: 0
---@field scheme? "block"|"block_ceil"|"cyclic"|"block_cyclic"|"dynamic"|"guided"|"weighted" how the
---iterations are dealt; default: block
---@field chunk? integer default: 1

---@class parlab.MapReduceOptions
---@field input? table a list, or a table whose keys are strings or numbers
---@field files? string|string[] in place of `input`: each line is an item
---@field map? fun(item: any, emit: parlab.Emit, source: parlab.Key) `source`: its key, or the path
---@field combine? fun(key: parlab.Key, values: any[]): any shrinks what one map task emitted
---@field reduce? fun(key: parlab.Key, values: any[]): any default: `combine`, or else the list
---@field partition? fun(key: parlab.Key, partitions: integer): integer default: a hash
---@field partitions? integer reduce tasks; default: 32
---@field splits? integer about so many map tasks; default: up to 64
---@field attempts? integer for each task; default: 3
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules

---@class parlab.MeasureOptions
---@field p? integer|integer[]|string processor counts: 1,2,4 or 1-8 or 2-16+2 or 1-64x2; else up to
---the usable
---@field n? number|number[]|string|fun(p: integer): number problem sizes, written likewise; each
---runs with each p
---@field scaling? "strong"|"weak" whether n stays or grows with p
---@field runs? integer exactly so many runs for each point
---@field min_runs? integer at least so many; 3 unless this or `budget` is given
---@field max_runs? integer at most so many; default: 200
---@field warmup? integer rounds that are not kept; default: 1
---@field precision? number stop when each median is known to this fraction; default: 0.02
---@field budget? number or when so many seconds are spent; default: 10
---@field timeout? number end a run that takes longer, and count it as failed
---@field processors? integer those that the work has, if not this machine's
---@field ignore_load? boolean count the runs that other programs disturb like any others
---@field name? string the study's, in place of the command or the kernel
---@field progress? boolean false hides the bar; true logs if there is none
---@field save? string|string[] files that get the study as the runs end
---@field resume? parlab.Study|string a sweep to continue; it supplies absent options
---@field command? string[]|string its words, in which {p} and {n} are filled in
---@field shell? boolean the command is a line for /bin/sh
---@field p_counts? "threads"|"processes" what p counts, if the command does not show it
---@field confine? boolean let the command use only p processors
---@field time_from? string|fun(output: string, errors: string): number? take the time that follows
---this text in the output, or that a Lua pattern captures
---@field prepare? string[]|string|function what runs before each run, untimed
---@field baseline? string[]|string|function the sequential program
---@field env? table<string, string|number|false> variables to set; {p} and {n} are replaced
---@field trace? integer|integer[]|string|boolean trace it at these larger p (true: 64), to predict
---and diagnose from that
---@field trace_n? number the size to trace, if not the largest
---@field fn? fun(p: integer, n: number?, prepared: any) a function to measure; it gets what
---`prepare` returned
---@field kernel? string a kernel to measure, such as sum or matmul
---@field dtype? parlab.Dtype of its inputs: f64, f32, i64, i32 or u8
---@field backend? string pthreads, openmp, serial, opencl or mpi
---@field device? parlab.DeviceChoice for opencl: an index, gpu, cpu or a part of a name
---@field group? integer|integer[]|string for opencl: the group sizes to try
---@field probe? boolean measure the machine's limits too, for the roofline
---@field machine? parlab.Machine this machine's profile, in place of `probe`
---@field variant? string the kernel's variant; default: the fastest
---@field pin? boolean bind each thread to a processor
---@field schedule? string how a loop is dealt to the threads: block, block_ceil, cyclic,
---block_cyclic, dynamic, guided or weighted
---@field chunk? integer the iterations that are dealt at once
---@field combine? string how a reduction joins its threads' results: linear or tree
---@field reproducible? boolean a reduction gives the same bits for every p
---@field exclusive? boolean a scan leaves each element out of its own sum
---@field bins? integer the bins of a histogram
---@field steps? integer the steps of a stencil, or the most for a cell of mandelbrot, or the
---parallel regions of synthetic
---@field boundary? string what lies beyond a stencil's grid: clamp or wrap
---@field partition? string how a stencil's grid is dealt to the threads: rows, rows_cyclic,
---columns, tiles or block_cyclic
---@field seed? integer the seed of pi's random points
---@field serial? number the serial fraction to plant in synthetic
---@field imbalance? number the extra share of synthetic's first worker
---@field lock? number the share of synthetic's work that holds a lock
---@field copy? boolean for opencl: transfer the arrays even if memory is shared
---@field script? string a Lua script to measure on p ranks
---@field launcher? string[] what starts {p} ranks, if not mpirun -n {p}
---@field interpreter? string[] what runs Lua on each rank
---@field threads? integer the threads in each rank
---@field halo? integer the steps of a stencil on ranks between its exchanges
---@field overlap? boolean a stencil on ranks computes while its halo travels

---@class parlab.NetworkOptions
---@field topology? "ring"|"mesh"|"torus"|"hypercube"|"butterfly"|"fat_tree" the shape; it must be
---given
---@field p? integer processors; without it, `at` gives the network a size
---@field sides? integer[] of a mesh or a torus, in place of p
---@field dimensions? integer of a mesh or a torus; default: 2
---@field arity? integer of a fat tree: a switch's links down; default: 4
---@field latency? number seconds, once for each message
---@field bandwidth? number of a link
---@field link? parlab.Link in place of those two
---@field hop_latency? number seconds for each link; default: 0
---@field switching? "store_and_forward"|"cut_through"|"wormhole" how a switch passes a message on;
---default: cut_through
---@field header? number bytes that a cut-through switch waits for; default: 32
---@field flit? number bytes that a wormhole switch waits for; default: 8

---@class parlab.ParallelOptions
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules
---@field profile? table to fill with the workers' times
---@field schedule? "block"|"block_ceil"|"cyclic"|"block_cyclic"|"dynamic"|"guided"|"weighted" how
---the items are dealt
---@field chunk? integer how many items are dealt at a time
---@field costs? number[]|parlab.Array|fun(i: integer): number of each item, for `weighted`
---@field partition? parlab.Loop in place of p, schedule, chunk and costs

---@class parlab.PingPongOptions
---@field bytes? integer[] the messages' sizes; default: 8 B to 2 MiB, by factors of 4
---@field peer? integer the rank that answers rank 0; default: the last, often the farthest

---@class parlab.PlanOptions
---@field efficiency? number plan for this efficiency (default: 0.7)
---@field deadline? number plan for this time
---@field max_p? integer plan for at most so many processors (default: 16 times the most measured)
---@field n? number one of several problem sizes (default: the largest)

---@class parlab.ProbeOptions
---@field probe? boolean measure peak flop/s, bandwidths, latencies and the costs of threads
---@field budget? number the time that `probe` may take (default: 10 s)

---@class parlab.RankMapReduceOptions
---@field input? table a list, or a table whose keys are strings or numbers
---@field files? string|string[] in place of `input`: each line is an item
---@field map? fun(item: any, emit: parlab.Emit, source: parlab.Key) `source`: its key, or the path
---@field combine? fun(key: parlab.Key, values: any[]): any shrinks what one map task emitted
---@field reduce? fun(key: parlab.Key, values: any[]): any default: `combine`, or else the list
---@field partition? fun(key: parlab.Key, partitions: integer): integer default: a hash
---@field partitions? integer reduce tasks; default: 32
---@field splits? integer about so many map tasks; default: up to 64
---@field attempts? integer for each task; default: 3
---@field p? integer threads in each rank; default: 1
---@field gather? boolean false leaves each rank only the keys that it reduced; default: true
---@field scratch? boolean workers may change their copies of variables, tables and modules

---@class parlab.ReduceOptions
---@field map? fun(item: any): any is applied to each item first
---@field initial? any goes before the first item, once
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules
---@field profile? table to fill with the workers' times
---@field schedule? "block"|"block_ceil"|"cyclic"|"block_cyclic"|"dynamic"|"guided"|"weighted" how
---the items are dealt
---@field chunk? integer how many items are dealt at a time
---@field costs? number[]|parlab.Array|fun(i: integer): number of each item, for `weighted`
---@field partition? parlab.Loop in place of p, schedule, chunk and costs

---@class parlab.ReportOptions
---@field title? string default: the study's name
---@field plot? "time"|"speedup"|"efficiency"|"karp_flatt"|"losses"|"roofline" the plot of an .svg
---file
---@field n? number show only this problem size
---@field predict? integer|integer[]|string|false predict the time on so many processors, such as 64
---or 64,128
---@field on? parlab.Machine predict a kernel on the machine of this profile
---@field fit? string|string[] fit a model, such as amdahl or usl; `best` picks one
---@field plan? boolean say how many processors to use, and which count to measure next
---@field efficiency? number plan for this efficiency (default: 0.7)
---@field deadline? number plan for this time
---@field max_p? integer plan for at most so many processors (default: 16 times the most measured)

---@class parlab.RunOptions
---@field p? integer default: the usable processors
---@field scale? number seconds for each unit of cost, also in the prediction; default: 1
---@field scratch? boolean Lua tasks may change their copies of what they capture

---@class parlab.ScenarioOptions
---@field serial? number|fun(n: number): number the work that one processor does; a function gets
---floats; default: 0
---@field parallel? number|fun(n: number): number the work that p processors share; default: 0
---@field overhead? number|fun(n: number, p: number): number adds to the time; default: 0
---@field memory? number|fun(n: number): number what the whole problem needs

---@class parlab.ScheduleOptions
---@field p? integer default: one for each speed, or each cost of a task, or usable processor
---@field algorithm? "best"|"exact"|"critical_path"|"heft"|"cpop"|"fifo"|"level"|"work_stealing" the
---scheduler (default: best)
---@field speeds? number[] each worker's speed, which divides the costs
---@field seed? integer of the search (default: 1)
---@field effort? number of the search (default: 1, a few tenths of a second)

---@class parlab.StencilOptions
---@field stencil? "box"|"cross" default: box
---@field radius? integer default: 1
---@field boundary? "clamp"|"wrap" default: clamp
---@field bytes? number of a cell; default: 4
---@field flops? number for each cell; default: the stencil's cells

---@class parlab.StrideOptions
---@field strides? integer[]|string in f32 elements, up to 1024; default: 1-32x2
---@field budget? number seconds of timing, without building; default: 1

---@class parlab.SweepOptions
---@field p? integer|integer[]|string default: doublings up to twice the average parallelism
---@field algorithm? "best"|"exact"|"critical_path"|"heft"|"cpop"|"fifo"|"level"|"work_stealing" the
---scheduler (default: best)
---@field speeds? number[] each worker's speed, which divides the costs
---@field seed? integer of the search (default: 1)
---@field effort? number of the search (default: 1, a few tenths of a second)

---@class parlab.TeamOptions
---@field p? integer default: the usable processors; in a worker, its share of them
---@field scratch? boolean workers may change their copies of variables, tables and modules
---@field profile? table to fill with the workers' times

---@class parlab.TraceOptions
---@field command? string[]|string its words, in which {p} and {n} are filled in
---@field p? integer the processors to predict for, and the workers to run with
---@field n? number the problem size
---@field shell? boolean the command is a line for /bin/sh
---@field p_counts? "threads"|"processes" what p counts, if the command does not show it
---@field prepare? string[]|string|function what runs before each run, untimed
---@field env? table<string, string|number|false> variables to set; {p} and {n} are replaced
---@field timeout? number end the program if it takes longer under the tracer
---@field name? string the trace's, in place of the command
---@field network? parlab.Network between MPI ranks; default: a fat tree with a latency of 1 µs,
---and 12.5 GB/s

---@class parlab.TraceWhatIfOptions
---@field place? string one of the trace's, such as "solver.c:41", or the name of a function
---@field speedup? number how many times faster it gets; without this, it takes no time

---@class parlab.WhatIfOptions
---@field task? parlab.TaskName|parlab.TaskName[] required: names, or else labels or their first
---words
---@field speedup? number of those tasks; default: math.huge, so that they take no time
---@field p? integer without it or `speeds`, the spans are compared
---@field algorithm? "best"|"exact"|"critical_path"|"heft"|"cpop"|"fifo"|"level"|"work_stealing" the
---scheduler (default: best)
---@field speeds? number[] each worker's speed, which divides the costs
---@field seed? integer of the search (default: 1)
---@field effort? number of the search (default: 1, a few tenths of a second)
