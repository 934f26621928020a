-- MapReduce on a real Spark, on loopback. .ci/spark runs these, and `make test` leaves them out.
-- Spark takes seconds to start, so each spec asks several things of one job.
local awkward = require "spec.parallel.awkward"
local lfs = require "lfs"
local pl = require "parlab"
local support = require "spec.support"

local exactly = awkward.exactly

local has_spark = os.getenv("SPARK_HOME") or support.shell("command -v spark-submit").code == 0
local it_on_spark = (has_spark or os.getenv("CI")) and it or pending

local function contents(path)
  local file <close> = io.open(path, "rb")
  return file and file:read("a") or ""
end

--- In a task: the ids of the Java processes that it descends from, the nearest first.
local function java_ancestors()
  local found, id = {}, "self"
  repeat
    id = contents("/proc/" .. id .. "/status"):match("PPid:%s*(%d+)")
    local command = contents("/proc/" .. id .. "/cmdline")
    found[#found + 1] = command:find("^[^\0]*/java\0") and id or nil
  until command:find("org.apache.spark.deploy.SparkSubmit", 1, true)
  return found
end

--- In a task: emits each address on which those listen, as /proc/net has it.
local function emit_addresses(emit)
  local listed = contents("/proc/net/tcp") .. contents("/proc/net/tcp6")
  for _, id in ipairs(java_ancestors()) do
    local sockets <close> = io.popen("ls -l /proc/" .. id .. "/fd 2>&1")
    for inode in sockets:read("a"):gmatch("socket:%[(%d+)%]") do
      local address = listed:match(": (%x+):%x+ %x+:0000 0A [^\n]* " .. inode .. " ")
      if address then
        emit("addresses", address)
      end
    end
  end
end

local function assert_loopback(addresses)
  assert.is_true(#addresses > 0)
  for _, address in ipairs(addresses) do
    assert.matches("^0*F*0*0100007F$", address)
  end
end

describe("pl.mapreduce on Spark #spark", function()
  it_on_spark("gives what threads give, for awkward keys and values", function()
    local dir <close> = support.folder()
    local files = { dir("_b [1]", awkward.TEXT), dir("empty", ""), dir("a", "first\n") }
    local expected = { assert(pl.mapreduce(awkward.job { files = files })) }
    local found = { assert(pl.mapreduce(awkward.job { files = files, engine = "spark" })) }
    assert.equal(exactly(expected), exactly(found))
  end)

  it_on_spark("cuts URLs itself, keeps their bytes and their order, and is on loopback", function()
    local dir <close> = support.folder()
    assert(lfs.mkdir(dir "logs"))
    local files = { dir("z", awkward.TEXT), dir("logs/a", "1\n2\n"), dir("logs/b", "\xFF3\n") }
    local job = { files = files, partitions = 2 }
    function job.map(line, emit, source)
      emit("lines", line)
      emit(line, source:match("[^/]*$"))
    end
    local expected, map = pl.mapreduce(job), job.map
    assert.equal(0, support.shell("gzip -S .gz " .. files[3]).code)
    expected["\xFF3"] = { "b.gz" }
    function job.map(line, emit, source)
      map(line, emit, source)
      if line == "1" then
        emit_addresses(emit)
      end
    end
    job.files, job.engine = { "file://" .. files[1], "file://" .. dir "logs" }, "spark"
    job.conf = { ["spark.sql.files.maxPartitionBytes"] = 20 }
    local output, details = assert(pl.mapreduce(job))
    assert_loopback(output.addresses)
    output.addresses = nil
    assert.equal(exactly(expected), exactly(output))
    assert.is_true(details.splits > #files)
  end)

  it_on_spark("tries a failing task again, and then gives its traceback", function()
    local dir <close> = support.folder()
    local tries = dir("tries", "")
    local fail = load("\nerror('no \\xE9 ' .. ...)", "=mine")
    local output, message = pl.mapreduce {
      input = { "word" },
      map = function(word)
        io.open(tries, "a"):write("x"):close()
        fail(word)
      end,
      engine = "spark",
      attempts = 2,
      output = dir "out",
    }
    assert.same({ nil, "xx" }, { output, support.read(tries) })
    assert.matches(
      "^the map of the items from 1 to 1 failed: mine:2: no \xE9 word\nstack traceback:.*mine:2: in",
      message
    )
    assert.is_nil(lfs.attributes(dir "out"))
  end)

  it_on_spark("leaves the same results in files if an executor is killed", function()
    local dir <close> = support.folder()
    local alive, dead, folder = dir("alive", ""), dir "dead", dir "résultat 100%"
    local job = { input = {}, splits = 2, partitions = 2 }
    for i = 1, 100 do
      job.input[i] = i
    end
    function job.map(n, emit)
      emit(awkward.KEYS[n % #awkward.KEYS + 1], 1 / n)
    end
    local expected = pl.mapreduce(job)
    -- With the executor go the maps' outputs, and the first partition is in its file by then.
    local _, details = pl.mapreduce(job)
    local fatal = details.partitions[2][3]
    function job.reduce(key, values)
      if key == fatal and os.rename(alive, dead) then
        local executor, addresses = java_ancestors()[1], assert(io.open(dead, "w"))
        emit_addresses(function(_, address)
          addresses:write(address, "\n"):flush()
        end)
        assert(contents("/proc/" .. executor .. "/cmdline"):find("ExecutorBackend"))
        os.execute("kill -KILL " .. executor)
      end
      return values
    end
    job.engine, job.master, job.output = "spark", "local-cluster[1,1,1024]", folder
    local output, counts = assert(pl.mapreduce(job))
    local found = {}
    for key, value in assert(pl.streaming.read(folder)) do
      assert.is_nil(found[key])
      found[key] = value
    end
    assert.equal(exactly(expected), exactly(found))
    assert.same({ folder, 2 }, { output, counts.splits })
    assert_loopback(require("parlab.base.text").words(support.read(dead)))
  end)

  it_on_spark("runs the manual's examples", function()
    local dir <close> = support.folder()
    dir("access.log", "a GET /x 404\nb GET /y 200\nc GET /x 404\n")
    local page, blocks = support.read("docs/spark.md"), {}
    for block in page:gmatch("```lua\n(.-)```") do
      table.insert(blocks, block)
    end
    local run = support.lua(table.concat(blocks), "cd " .. dir.path .. ";")
    assert.same({ "", 0, "/x\t2\n" }, { run.err, run.code, run.out })
  end)
end)
