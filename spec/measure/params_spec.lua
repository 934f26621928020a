-- Sweeps of named parameters.
local pl = require "parlab"
local pluck = require("parlab.base.tables").pluck
local support = require "spec.support"

local function measure(options)
  options.runs, options.warmup, options.ignore_load = options.runs or 1, 0, true
  options.p, options.processors = options.p or not (options.params or {}).ranks and 1 or nil, 8
  return assert(pl.measure(options))
end

--- A command that reports this shell arithmetic as its time.
local function timed(seconds, options)
  options.command, options.shell, options.time_from = "echo took $((" .. seconds .. "))", true, "took"
  return measure(options)
end

local function refusal(options)
  return support.error_of(measure, options)
end

describe("parameters of a function", function()
  it("run in every combination, interleaved like p", function()
    local calls = {}
    local study = measure {
      fn = function(p, _, params)
        table.insert(calls, p .. params.mode .. tostring(params.on))
        params.mode = "changed"
      end,
      params = { mode = { "a", "b" }, on = false },
      p = { 1, 2 },
      runs = 2,
    }
    assert.equal("1afalse 1bfalse 2afalse 2bfalse 2bfalse 2afalse 1bfalse 1afalse", table.concat(calls, " "))
    assert.same({ mode = "a", on = false }, study:rows()[1].params)
  end)

  it("reach prepare, and each setting has its own baseline", function()
    local seen = {}
    local function note(_, _, prepared, params)
      table.insert(seen, prepared + params.k)
    end
    local function prepare(_, _, params)
      return 10 * params.k
    end
    local study = measure { fn = note, baseline = note, prepare = prepare, params = { k = "1-2" } }
    assert.same({ 11, 22, 11, 22 }, seen)
    assert.same({ { k = 1 }, { k = 2 } }, pluck(study.baselines, "params"))
  end)

  it("are read from text as they were typed", function()
    local parse = require("parlab.measure.parameters").parse
    assert.same({ 0, 1, 2, 8, 16, -3, 0.5, "007", "1.10", true }, parse "0-2, 8-16x2,-3,0.5,007,1.10,true")
    assert.same({ "", "-O3 -g", "-Wl,-s", "0-3", "9-1" }, parse [[,-O3 -g,-Wl\,-s,0\-3,9-1]])
  end)

  it("are refused where they make no sweep", function()
    for message, params in pairs {
      ["cannot be named p"] = { p = { 1, 2 } },
      ["from 1 to 10000 values"] = { k = {} },
      ["a number, a string or a boolean"] = { k = { {} } },
      ["letters, digits"] = { ["a b"] = 1 },
      ["at most 10000 points"] = { a = "1-9999", b = "1-9999", c = "1-9999" },
      ["a table of names and values"] = { 1, 2 },
    } do
      support.contains(message, refusal { fn = print, params = params })
    end
  end)
end)

describe("parameters of a kernel", function()
  it("are its options, and share one baseline unless they change the work", function()
    local params = { schedule = { "block", "dynamic" }, chunk = { 1, 4 }, steps = { 1, 3 } }
    local study = measure { kernel = "blur", n = 16, params = params }
    assert.equal(8, #study.points)
    assert.same({ { steps = 1 }, { steps = 3 } }, pluck(study.baselines, "params"))
    local one, three = study:select { steps = 1 }, study:select { steps = 3 }
    assert.equal(3 * one.points[1].work.flops, three.points[1].work.flops)
    assert.same({ kernel = "blur", dtype = study.traits.dtype, variant = study.workload.variant }, study.workload)
  end)

  it("may be the type of its elements", function()
    local points = measure({ kernel = "sum", n = 100, params = { dtype = "f32,f64" } }).points
    assert.same({ 400, 800 }, pluck(pluck(points, "work"), "bytes"))
  end)

  it("are the constants, scalars and compiler flags of a pl.kernel #unsanitized", function()
    local fill = assert(pl.kernel {
      args = "double x[n], double a",
      body = "x[i] = K + F + a;",
      helpers = "#ifndef F\n#define F 0\n#endif",
      constants = { K = 0 },
    })
    local arrays = {}
    local function args(_, params)
      arrays[params.K] = arrays[params.K] or pl.array { 0 }
      return { x = arrays[params.K] }
    end
    local params = { K = { 100, 200 }, flags = "-DF=10", a = 3, schedule = "dynamic" }
    assert.equal(2, #measure({ kernel = fill, n = 1, args = args, params = params }).points)
    assert.same({ 113, 213 }, { arrays[100][1], arrays[200][1] })
    support.contains("has no parameter L", refusal { kernel = fill, params = { L = 1 } })
    support.contains("has no parameter L", refusal { kernel = fill, args = function(_) end, params = { L = 1 } })
  end)

  it("are refused before the first run if the kernel has no use for them", function()
    support.contains("has no parameter tile", refusal { kernel = "sum", params = { tile = 1 } })
    support.contains("both by itself", refusal { kernel = "sum", chunk = 1, params = { chunk = 2 } })
    support.contains("dinamic", refusal { kernel = "sum", params = { schedule = "block,dinamic" } })
  end)
end)

describe("parameters of a command #unsanitized", function()
  it("fill its words, its prepare step and its variables", function()
    local dir <close> = support.folder()
    local study = timed(("$(cat %s) + B + {c}"):format(dir "a"), {
      prepare = "echo {a} >" .. dir "a",
      env = { B = "{b}0" },
      baseline = "echo took {a}",
      params = { a = { 100, 200 }, b = { 1, 2 }, c = 3 },
    })
    assert.same({ 113, 123, 213, 223 }, pluck(study:rows(), "time"))
    assert.same({ 100 / 113, 100 / 123, 200 / 213, 200 / 223 }, pluck(study:rows(), "speedup"))
  end)

  it("stay one word each, or none if they are empty", function()
    local command = { "sh", "-c", "echo took $((1 + $#))", "sh", "{flag}" }
    local study = measure { command = command, time_from = "took", params = { flag = { "", "a; b {p}" } } }
    assert.same({ 1, 2 }, pluck(study:rows(), "time"))
  end)

  it("split each p into ranks and threads", function()
    local params = { ranks = { 1, 2, 4 }, threads = { 1, 2, 4 } }
    local study = timed("{p} + ({ranks} - 2) * ({ranks} - 2) + OMP_NUM_THREADS", { p = 4, params = params })
    assert.same({ 9, 6, 9 }, pluck(study:rows(), "time"))
    assert.same({ ranks = 2, threads = 2 }, study:best().params)
    support.contains("must be 1, 2, 4, 8 or 16, got 3", support.error_of(timed, "{ranks}", { p = 3, params = params }))
  end)

  it("count the threads of each process towards oversubscription", function()
    local study = timed("OMP_NUM_THREADS", { p = 4, p_counts = "processes", params = { threads = { 2, 3 } } })
    assert.same({ 2, 3 }, pluck(study:rows(), "time"))
    assert.same({ false, true }, pluck(study:rows(), "oversubscribed"))
  end)

  it("are resumed, with new values, and never as another sweep", function()
    local first = timed("{k}", { params = { k = { 1, 2 } }, runs = 2 })
    local longer = assert(pl.measure { resume = first, params = { k = 3 } })
    assert.same({ { 1, 1 }, { 2, 2 }, { 3, 3 } }, pluck(longer.points, "samples"))
    support.contains("not the sweep that was saved", refusal { resume = first, params = { j = 1 } })
  end)

  it("go from --param to --json, a file, --select and the gates", function()
    local dir <close> = support.folder()
    local run = support.parlab("scale", "-p", "1,2", "--processors", "2", "--runs", "1", "--ignore-load",
      "--param", "k=1", "--param", "k=2", "--time-from", "took", "--shell", "--json", "--save", dir "s.csv",
      "--min-efficiency", "0.9", "--", "echo took $(({k} == 1 ? 8 / {p} : 9))")
    assert.same({ k = 1 }, require("dkjson").decode(run.out).best.params)
    support.contains("efficiency is 50% at p = 2, k = 2", run.err)
    assert.equal(0, support.parlab("analyze", dir "s.csv", "--select", "k=1", "--min-efficiency", "0.9").code)
  end)

  it("are traced at the fastest setting, and only that is predicted from the trace #timed", function()
    local study = measure { command = { "sleep", "{seconds}" }, params = { seconds = { 0, 0.2 } }, trace = 2 }
    assert.same({ seconds = 0 }, study.tracing.params)
    assert.is_nil(study:select({ seconds = 0.2 }).tracing)
  end)
end)

describe("a placeholder", function()
  local function plan(options)
    options.shell = options.command and true
    return require "parlab.measure.plan"("spec", options)
  end

  it("that nothing fills is refused, as is a parameter that fills nothing", function()
    for _, options in ipairs {
      { command = { "./solver", "{chunk}" } },
      { command = { "./solver", "--chunk={chunk}" }, params = { tile = 1 } },
      { command = "awk '{print}' in | ./solver \"$HOME/out-{chunk}.txt\"" },
      { command = { "env", "bash", "-ec", "./solver '{chunk}'" } },
      { command = "awk -v c={chunk} '{print c}'" },
      { command = "./parallel {chunk}" },
      { command = "bin/sort-parallel --parallel --mode=parallel {chunk}" },
      { command = "true", prepare = "cc -DC={chunk} a.c" },
      { command = "true", baseline = "./serial {chunk}" },
      { command = "true", env = { CFLAGS = "-O2 -DC={chunk}" } },
      { script = "a.lua", launcher = { "mpirun", "--map-by", "{chunk}" } },
    } do
      support.contains("has {chunk}, which nothing fills", support.error_of(plan, options))
    end
    support.contains("did you mean {p}?", support.error_of(plan, { command = "make -j{P}" }))
    support.contains("nothing uses the parameter k", support.error_of(plan, { command = "echo ${k}", params = { k = 1 } }))
    assert.truthy(plan { command = "echo {chunk}", keep_braces = true })
  end)

  it("is not mistaken for the braces of shells and other programs", function()
    for _, command in ipairs {
      "echo ${HOME} ${x:-{a}} {a,b} {1..3} && { true; }",
      "find . -name '*.c' -exec wc {} + | awk '{print}' | sed -n '/a/{p}' | jq '{name}'",
      "xargs -I{file} cp {file} /tmp; parallel echo {1} {.} ::: a",
      [[python3 -c "x = 1; print(f'{x}')"; perl -e 'print $h{key}']],
      "curl -w %{time_total} url; git rev-parse HEAD^{tree} @{u}; docker ps --format {{.Names}} {{name}}",
      "lines=$(awk '{print}' file)",
      { "/usr/bin/gawk", "NF {print}", "file" },
      { "lua", "-e", "local t = {x}; print(#t)" },
    } do
      assert.truthy(plan { command = command })
    end
  end)
end)

describe("parameters on ranks #unsanitized", function()
  -- It starts nothing, and reports ten seconds for each rank and one for each thread.
  local REPORT = 'echo "parlab-report: v1 $0 $((10 * $0 + $1 + $2)) 0" $(seq $0) .'
  local LAUNCHER = { "sh", "-c", REPORT, "{p}", "{threads}", "{extra}" }

  it("launch each split with its own ranks and threads", function()
    local params = { ranks = { 1, 2 }, threads = { 1, 2 }, extra = 0 }
    local study = measure { script = "a.lua", launcher = LAUNCHER, params = params }
    assert.same({ 1, 2, 2, 4 }, pluck(study:rows(), "p"))
    assert.same({ 11, 12, 21, 22 }, pluck(study:rows(), "time"))
  end)

  it("take turns within the batch job that has their processors", function()
    local dir <close> = support.folder()
    local params = { threads = { 1, 2 }, extra = { 100, 200 } }
    local batch = assert(pl.batch.write {
      folder = dir.path, kernel = "sum", n = 8, p = 2, runs = 2, launcher = LAUNCHER, params = params,
    })
    assert.same({ dir "p2-n8-t1.sbatch", dir "p2-n8-t2.sbatch" }, batch.scripts)
    support.contains("--ntasks=2\n#SBATCH --cpus-per-task=2", support.read(batch.scripts[2]))
    support.shell(("cd %s; for job in *.sbatch; do HOME=. bash $job >${job%%.*}.out; done"):format(dir.path))
    local study = assert(pl.batch.collect(dir.path))
    assert.same({ { 121, 121 }, { 122, 122 }, { 221, 221 }, { 222, 222 } }, pluck(study.points, "samples"))
    assert.same({ extra = 100, threads = 2 }, study:best({ cores = 4 }).params)
    assert.equal(tostring(study) .. "\n", support.parlab("analyze", dir.path).out)
    support.contains("same file as the input", support.parlab("analyze", dir.path, "--save", dir "sweep.json").err)
  end)

  it("are not submitted at all while a script is missing", function()
    local dir <close> = support.folder()
    local batch = assert(pl.batch.write { folder = dir.path, script = dir "solve.lua", p = { 1, 2 } })
    support.contains("solve.lua does not exist", tostring(batch))
    os.execute("chmod +x " .. dir("sbatch", "#!/bin/sh\necho 7"))
    local function submit()
      return support.shell(("PATH=%s:$PATH sh %s"):format(dir.path, batch.submit))
    end
    support.contains(dir "solve.lua does not exist", submit().err)
    dir("solve.lua", "")
    assert.equal(0, submit().code)
    os.remove(batch.scripts[2])
    local run = submit()
    assert.same({ 1, "" }, { run.code, run.out })
    support.contains("p2.sbatch does not exist", run.err)
  end)
end)
