-- All of the Spark engine that needs no Spark. spark_spec.lua has the rest.
local awkward = require "spec.parallel.awkward"
local pl = require "parlab"
local support = require "spec.support"

local exactly = awkward.exactly

local function with_sort(job)
  job.engine, job.launcher = "spark", { "sh", "spec/parallel/sort-as-spark" }
  return job
end

local function words(line, emit)
  for word in line:gmatch("%S+") do
    emit(word, 1)
  end
end

local function count(_, values)
  return #values
end

--- What a program prints, in a folder with these files. It has `both`, which prints a job's
--- `result` on threads and then through the stages.
local function run_program(files, code)
  local dir <close> = support.folder()
  for name, contents in pairs(files) do
    dir(name, contents)
  end
  local run = support.lua(([[
    package.path = %q .. package.path
    local function both(job)
      job.input = job.input or { "a1 b22" }
      local function show(ok, output, message)
        print(ok and (output and output.result or message) or output)
      end
      show(pcall(pl.mapreduce, job))
      job.engine, job.launcher = "spark", { "sh", "spec/parallel/sort-as-spark" }
      show(pcall(pl.mapreduce, job))
    end
    local function first(_, values) return values[1] end
    local folder = %q
  ]]):format(dir "?.lua;", dir.path) .. code)
  assert.equal("", run.err)
  return run.out
end

describe("a job's stages, with sort as the shuffle,", function()
  it("give what threads give, for awkward keys and values", function()
    local dir <close> = support.folder()
    local files = { dir("b", awkward.TEXT), dir("empty", ""), dir("a", "first\n") }
    local items = { "x", "x\n\0", [0.5] = "", name = "\xFF" }
    for _, input in ipairs { { files = files }, { input = items }, { input = {} } } do
      local expected = { assert(pl.mapreduce(awkward.job(input))) }
      assert.equal(exactly(expected), exactly { pl.mapreduce(awkward.job(with_sort(input))) })
    end
  end)

  it("keep classes, captured tables and the user's partitions", function()
    local Point, marker, weights = {}, {}, pl.array { 10, 20 }
    local Item = { __index = { double = function(item) return 2 * item.x end } }
    local output, details = pl.mapreduce(with_sort {
      input = { setmetatable({ x = 1 }, Item), setmetatable({ x = 2, is = marker }, Item) },
      map = function(item, emit, index)
        emit(index, setmetatable({ item:double() * weights[index], item.is == marker }, Point))
        emit("arrays", pl.array { index })
      end,
      partitions = 2,
      partition = function(key)
        return key == "arrays" and 1 or 2
      end,
      reduce = function(key, values)
        return key == "arrays" and values[1] + values[2] or { values[1], marker }
      end,
    })
    assert.same({ { 20, false }, { 80, true }, 3 }, { output[1][1], output[2][1], output.arrays[1] })
    assert.is_true(getmetatable(output[2][1]) == Point and output[2][2] == marker)
    assert.same({ { "arrays" }, { 1, 2 } }, details.partitions)
  end)

  it("run functions that use a test framework's own assert and print", function()
    local function reduce(_, ones)
      return assert(print and #ones)
    end
    assert.same({ a = 2 }, (pl.mapreduce(with_sort { input = { "a a" }, map = words, reduce = reduce })))
  end)

  it("see globals, the library and modules as the caller has them", function()
    local out = run_program({
      ["settings.lua"] = [[
        local lpeg, factor = require "lpeg", 1
        local number = lpeg.R "09" ^ 1 / tonumber
        return { RED = {}, set = function(new) factor = new end,
                 read = function(word) return factor * number:match(word, 2) end }]],
      ["late.lua"] = "return { name = 'as loaded' }",
    }, [[
      local settings, re = require "settings", require "re"
      settings.set(100)
      require("late").name = "changed"
      os.remove(folder .. "/settings.lua")
      LIMIT, log = 5, io.stdout
      function helper(word) return settings.read(word) + LIMIT end
      function pl.own() return "own" end
      function string.second(line) return line:match(" (%S+)") end
      getmetatable("").__mod = function(line, n) return line:sub(1, n) end
      both { map = function(line, emit)
        local word = re.compile("{[a-z]+ [0-9]}"):match(line)
        emit("result", { log = helper(line:second()), word, line % 1 })
        emit("result", settings.RED)
      end, reduce = function(_, values)
        return table.concat({ values[1].log, values[1][1], values[1][2], require("late").name,
                              tostring(values[2] == settings.RED), pl.own() }, " ")
      end }
    ]])
    assert.equal(("2205 a1 a changed true own\n"):rep(2), out)
  end)

  it("see an environment of the host's", function()
    local out = run_program({}, [[
      LIMIT = 1
      local env = setmetatable({ LIMIT = 2 }, { __index = _G })
      both { map = load("select(2, ...)('result', LIMIT)", "map", "t", env),
             reduce = function(_, values) return values[1] .. " " .. LIMIT end }
    ]])
    assert.equal("2 1\n2 1\n", out)
  end)

  it("refuse what did not go with the job, when it is used", function()
    local out = run_program({
      ["holder.lua"] = "local co = coroutine.create(print) return function() return co.x end",
    }, [[
      LIMIT, thread = 1, coroutine.create(print)
      setmetatable(_G, { __index = function() error "strict" end })
      for _, map in ipairs {
        function() return LIMT end,
        function() return _G[("timil"):reverse():upper()] end,
        function() return thread end,
        (require "holder"),
      } do
        local job = { input = { 1 }, map = map, engine = "spark" }
        job.launcher = { "sh", "spec/parallel/sort-as-spark" }
        print(select(2, pl.mapreduce(job)):match("[^\n]*"))
      end
    ]])
    support.contains("the global 'LIMT' is not declared", out)
    support.contains("the global 'LIMIT' did not go with the job", out)
    support.contains("cannot copy the global 'thread': it holds a coroutine", out)
    support.contains("cannot copy the module 'holder': it holds a coroutine", out)
  end)

  it("refuse changes that would be lost, unless they are scratch", function()
    local seen, total = {}, pl.zeros(1)
    local function note(key)
      seen[key] = true
      return seen
    end
    local function add()
      total[1] = total[1] + 1
      return total[1]
    end
    for _, case in ipairs {
      { "changed the captured table 'seen'", { input = { "a" }, map = note } },
      { "changed an array", { input = { "a" }, map = words, reduce = add }, { a = 1 } },
      { "changed an array", { input = { pl.zeros(1) }, map = function(item) item[1] = 1 end } },
      { "the captured table", { input = { "a" }, map = words, reduce = note }, { a = { a = true } } },
    } do
      local output, message = pl.mapreduce(with_sort(case[2]))
      assert.is_nil(output)
      support.contains(case[1], message)
      case[2].scratch = true
      assert.same(case[3] or {}, (pl.mapreduce(case[2])))
    end
  end)

  it("name a failure with its traceback", function()
    local job = with_sort { input = { "a", "b" }, map = load("\nerror('no ' .. ...)", "=mine") }
    assert.matches(
      "^the map of the items from 1 to 1 failed: mine:2: no a\nstack traceback:.*mine:2: in ",
      select(2, pl.mapreduce(job))
    )
    job.map, job.reduce, job.partitions = words, job.map, 1
    assert.matches(
      "^the reduce of partition 1 failed: mine:2: no a\nstack traceback:.*mine:2: in ",
      select(2, pl.mapreduce(job))
    )
    job.reduce, job.partitions, job.seed = nil, 4096, 1
    function job.partition()
      return math.random(4096)
    end
    support.contains("put the key", select(2, pl.mapreduce(job)))
  end)
end)

describe("the engine spark", function()
  local function command_of(job)
    local dir <close> = support.folder()
    job.engine, job.input, job.map = "spark", { "a" }, words
    job.launcher = { "sh", "-c", 'echo "$SPARK_LOCAL_IP" "$@" >"$0"', dir "words" }
    assert.matches("^sh did not finish the job", select(2, pl.mapreduce(job)))
    local line = support.read(dir "words")
    assert.is_nil(require("lfs").attributes(line:match("(%S+)\n$")), "its folder is left")
    return line
  end

  it("stays on loopback, unless the master is elsewhere", function()
    local line = command_of { p = 3 }
    assert.matches("^127.0.0.1 %-%-master local%[3,3%] ", line)
    for _, part in ipairs { "bindAddress=127.0.0.1", "host=127.0.0.1", "ui.enabled=false" } do
      support.contains(part, line)
    end
    line = command_of { master = "yarn", attempts = 5, conf = { ["spark.executor.cores"] = 4 } }
    assert.matches("master yarn .*executor.cores=4 .*maxFailures=5 .*ui.enabled=false", line)
    assert.is_nil(line:find("bindAddress"))
  end)

  it("says what to install", function()
    local run = support.lua [[
      print(pl.mapreduce { input = { 1 }, map = print, engine = "spark", launcher = { "/no/spark" } })
    ]]
    assert.matches("^nil\t.*/no/spark.*conda%-forge pyspark openjdk=17", run.out)
  end)

  it("passes on why Spark refused to start, without Java's frames", function()
    local complaint = 'echo "Exception in thread \\"main\\" no such master\n\tat Main" >&2; exit 1'
    local job = { input = {}, map = words, engine = "spark", launcher = { "sh", "-c", complaint } }
    assert.same({ nil, "Spark did not start the job: no such master" }, { pl.mapreduce(job) })
  end)

  it("refuses misuse before it starts", function()
    local dir <close> = support.folder()
    for part, job in pairs {
      ['output goes with engine = "spark"'] = { input = {}, map = words, output = "x" },
      ["all paths or all URLs"] = with_sort { files = { "a", "file:///b" }, map = words },
      ["each key of conf"] = with_sort { input = {}, map = words, conf = { memory = "1g" } },
      ["exactly one of input and files"] = with_sort { map = words },
      ["cannot copy the input"] = with_sort { input = { io.stdout }, map = words },
      ["as the option master"] = {
        input = {},
        map = words,
        engine = "spark",
        launcher = { "true", "--master=local" },
      },
    } do
      support.contains(part, support.error_of(pl.mapreduce, job))
    end
    local in_worker = support.error_of(pl.parallel.fork, {
      function()
        return pl.mapreduce(with_sort { input = {}, map = words })
      end,
    })
    support.contains("a worker cannot send a job", in_worker)
    for part, job in pairs {
      ["exists already"] = { input = {}, map = words, output = dir.path },
      ["only names that are UTF-8"] = { input = {}, map = words, output = dir "\xE9" },
      ["No such file"] = { files = dir "none", map = words },
    } do
      support.contains(part, select(2, pl.mapreduce(with_sort(job))))
    end
  end)
end)

describe("pl.streaming", function()
  local function pipeline(dir, job, command)
    assert(pl.streaming.write(dir "job.sh", job))
    return support.shell(("job=%s; %s"):format(dir "job.sh", command))
  end

  local function read_all(path)
    local all = {}
    for key, value in assert(pl.streaming.read(path)) do
      all[key] = value
    end
    return all
  end

  local THROUGH = "sh $job map | LC_ALL=C sort | sh $job reduce"

  it("counts words as sort and uniq do", function()
    local dir <close> = support.folder()
    local letters = "tr -cs 'A-Za-z' '\\n' <LICENSE | grep . | "
    local job = { map = words, reduce = count, partitions = 1 }
    assert.equal(
      support.shell(letters .. [[LC_ALL=C sort | uniq -c | awk '{ print $2 "\t" $1 }']]).out,
      pipeline(dir, job, letters .. THROUGH).out
    )
  end)

  it("orders a key's values by file and start, if only the keys are sorted", function()
    local dir <close> = support.folder()
    local function map(line, emit, source)
      emit("k", source .. line)
    end
    local run = pipeline(dir, { map = map }, [[
      for split in "b 0" "a 10" "a 9"; do
        set -- $split
        printf '%s\r\n' $2 | mapreduce_map_input_file=$1 mapreduce_map_input_start=$2 sh $job map
      done | sh $job reduce]])
    assert.equal('k\t{"a9","a10","b0"}\n', run.out)
  end)

  it("writes lines of UTF-8 that read back exactly", function()
    local dir <close> = support.folder()
    local expected = { { 1, { "x" }, y = 0.25 }, "plain text" }
    for i, value in ipairs(awkward.VALUES) do
      expected[awkward.KEYS[i] or "k" .. i], expected[100 + i] = value, { value }
    end
    local job = {
      map = function(_, emit)
        for key, value in pairs(expected) do
          emit(key, value)
        end
      end,
      reduce = function(_, values)
        return values[1]
      end,
    }
    local out = pipeline(dir, job, "echo | " .. THROUGH).out
    assert.is_truthy(utf8.len(out))
    support.contains("2\tplain text\n", out)
    assert.equal(exactly(expected), exactly(read_all(dir("out", out))))
  end)

  it("refuses lines that are unsorted or not a mapper's, and results that are no data", function()
    local dir <close> = support.folder()
    local function class()
      return setmetatable({}, {})
    end
    local function circle(_, list)
      list[1] = list
      return list
    end
    for _, case in ipairs {
      { "not sorted", count, "echo a b | sh $job map | LC_ALL=C sort -r | sh $job reduce" },
      { "not from a mapper", count, "echo a b | sh $job reduce" },
      { "name the stage", count, "sh $job" },
      { "not a table with a metatable", class, "echo a | " .. THROUGH },
      { "holds itself", circle, "echo a | " .. THROUGH },
      { "the job is for parlab 0 on", count, [[sed -i 's/("parlab [^ ]*/("parlab 0/' $job; sh $job map]] },
    } do
      local run = pipeline(dir, { map = words, reduce = case[2] }, case[3])
      assert.equal(1, run.code)
      support.contains(case[1], run.err)
    end
  end)

  it("reads only a folder whose job has finished, and names a damaged line", function()
    local dir <close> = support.folder()
    dir("part-00001", "b\t{1,[true]=2}\r\n")
    dir("part-00000", "a\t1\n")
    support.contains("no file _SUCCESS", select(2, pl.streaming.read(dir.path)))
    support.contains("No such file", select(2, pl.streaming.read(dir "none")))
    dir("_SUCCESS", "")
    assert.same({ a = 1, b = { 1, [true] = 2 } }, read_all(dir.path))
    for _, value in ipairs { "", "{1", '"a', '"a"b', '"\\q"', "{[nan]=1}", "{x}", ("{"):rep(1e4) } do
      dir("part-00002", "c\t1\nd\t" .. value)
      support.contains("part-00002, line 2: it is", support.error_of(read_all, dir.path))
    end
  end)
end)
