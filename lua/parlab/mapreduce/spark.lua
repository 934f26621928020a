-- The engine that runs a MapReduce job on Apache Spark. It leaves the job in a folder for
-- spark_driver.lua's program, which Spark runs, and reads what that has put there.
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local errors = require "parlab.base.errors"
local export = require "parlab.parallel.export"
local fields = require "parlab.base.fields"
local files = require "parlab.base.files"
local json = require "parlab.base.json"
local lines = require "parlab.mapreduce.lines"
local phases = require "parlab.mapreduce.phases"
local process = require "parlab.base.process"
local script = require "parlab.mapreduce.script"
local splits = require "parlab.mapreduce.splits"
local stages = require "parlab.mapreduce.stages"
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local check, must = core.check, errors.must

local spark = {}

local LOOPBACK = "127.0.0.1"
local URL = "^[A-Za-z][A-Za-z0-9+.-]*://"
local HOW_TO_INSTALL = "Install Spark with Java 17 and Python, as by `conda install -c conda-forge "
  .. "pyspark openjdk=17`, and put spark-submit on the PATH or set SPARK_HOME"

---@type parlab.Checker
local function check_conf(fn, name, given)
  local conf = {}
  for key, value in pairs(fields.table(fn, name, given)) do
    if type(key) ~= "string" or not key:find("^spark%.[^=\0]+$") then
      check.expected(fn, "each key of conf", key, 'a property such as "spark.executor.memory"')
    elseif type(value) == "number" or type(value) == "boolean" then
      value = type(value) == "number" and text.count(value) or tostring(value)
    end
    conf[key] = check.string(fn, ("conf[%q]"):format(key), value)
  end
  return conf
end

---@type parlab.Option[]
spark.OPTIONS = {
  { "output", "path", "on Spark: a new folder or its URL, where the results stay" },
  { "master", "string", "Spark's; default: this machine, with @p tasks at a time" },
  {
    "conf",
    { annotation = "table<string, string|number|boolean>", check = check_conf },
    "Spark's properties",
  },
  { "launcher", process.WORDS, "default: spark-submit, in SPARK_HOME or on the PATH" },
  script.INTERPRETER,
  { "verbose", "flag", "shows Spark's log, and what local tasks print, on the standard error" },
}

---Spark reads URLs itself, in splits of its own.
---@param fn string
---@param given parlab.MapReduceOptions
---@return string[]?
local function urls_of(fn, given)
  if given.files == nil or given.input ~= nil then
    return nil
  end
  local listed = type(given.files) == "string" and { given.files } or given.files
  local paths = check_list(fn, "files", listed, check.string)
  local urls = tables.filter(paths, function(path)
    return path:find(URL) ~= nil
  end)
  if #urls > 0 and #urls < #paths then
    check.fail(fn, "files must be all paths or all URLs; a path's URL starts with file:///")
  end
  return urls[1] and urls
end

---@param given parlab.MapReduceOptions
---@return string[]
local function launcher_of(given)
  local home = os.getenv("SPARK_HOME") or ""
  return given.launcher or { home ~= "" and home .. "/bin/spark-submit" or "spark-submit" }
end

---A local master tries a task only once, unless its name says otherwise.
---@param job parlab.Job
---@param given parlab.MapReduceOptions
---@return string
local function master_of(job, given)
  if tables.find(launcher_of(given), function(word)
    return word:find("^%-%-master") ~= nil
  end) then
    check.fail(job.fn, "give Spark's master as the option master, and not in the launcher")
  end
  local master = given.master
    or given.conf and given.conf["spark.master"] --[[@as string]]
    or ("local[%d]"):format(given.p or core.parallel.default_p())
  local threads = master == "local" and "1" or master:match("^local%[([0-9*]+)%]$")
  return threads and ("local[%s,%d]"):format(threads, job.attempts) or master
end

---@param job parlab.Job
---@param given parlab.MapReduceOptions
---@param folder string
---@return string[] arguments
---@return string[] settings each NAME=VALUE
local function command(job, given, folder)
  local master, settings = master_of(job, given), {}
  local conf = {
    ["spark.app.name"] = "parlab",
    ["spark.ui.enabled"] = "false",
    ["spark.task.maxFailures"] = job.attempts,
    ["spark.sql.files.minPartitionNum"] = job.splits,
  }
  if master:find("^local") then
    conf["spark.driver.bindAddress"], conf["spark.driver.host"] = LOOPBACK, LOOPBACK
    settings = { "SPARK_LOCAL_IP=" .. LOOPBACK, "SPARK_LOCAL_HOSTNAME=" .. LOOPBACK }
  end
  tables.update(conf, given.conf or {})
  local arguments = tables.join(launcher_of(given), { "--master", master })
  for _, key in ipairs(tables.keys(conf)) do
    tables.append(arguments, { "--conf", key .. "=" .. conf[key] })
  end
  -- Spark's own files are to go with the folder, even if it is killed.
  local quoted, own = folder:gsub('["\\]', "\\%0"), os.getenv("SPARK_SUBMIT_OPTS") or ""
  table.insert(settings, ('SPARK_SUBMIT_OPTS="-Djava.io.tmpdir=%s" %s'):format(quoted, own))
  -- In the C locale, Java would put "?" for the other letters of a file's name.
  table.insert(settings, "LC_ALL=C.UTF-8")
  local program = { "--deploy-mode", "client", folder .. "/driver.py", folder }
  return tables.append(arguments, program), settings
end

---It is removed with its variable.
---@return { path: string }
local function temporary_folder()
  local words = { "mktemp", "-d", "-t", "parlab-spark.XXXXXX" }
  local outcome = must(core.process.run(words, {}, { capture = true }))
  local failure = process.failure_of(outcome)
  if failure then
    errors.fail("cannot make a temporary folder: %s", failure)
  end
  return setmetatable({ path = outcome.output:match("[^\n]*") }, {
    __close = function(self)
      core.process.run({ "rm", "-rf", "--", self.path }, {})
    end,
  })
end

---@param job parlab.Job
---@param given parlab.MapReduceOptions
---@param folder string
---@return table<integer, any> objects that the job captures, by their numbers
local function write_job(job, given, folder)
  local urls = urls_of(job.fn, given)
  for _, name in ipairs(tables.join(urls or {}, { given.output })) do
    must(utf8.len(name), text.printable(name) .. ": Spark takes only names that are UTF-8")
  end
  local input = given --[[@as parlab.JobOptions]]
  local all = urls and {} or must(splits.new(job, input, false)).splits
  local objects = must(script.write(folder .. "/job.sh", job, given.interpreter, all))
  local known = export.numbers_of(objects)
  local packed = tables.map(all, function(split)
    return lines.escape((core.packing.export(job.fn, split, "the input", known))) .. "\n"
  end)
  local settings =
    { urls = urls, output = given.output, partitions = job.partitions, mark = stages.FAILURE_MARK }
  must(core.text.write_file(folder .. "/splits", table.concat(packed)))
  must(core.text.write_file(folder .. "/settings.json", json.encode(settings)))
  must(core.text.write_file(folder .. "/driver.py", (require "parlab.mapreduce.spark_driver")))
  return objects
end

---@param job parlab.Job
---@param given parlab.MapReduceOptions
---@param folder string
---@return { splits: integer, retries: integer }
local function submit(job, given, folder)
  local arguments, settings = command(job, given, folder)
  local how = { pass_streams = given.verbose, output_to_errors = given.verbose }
  local outcome, message = core.process.run(arguments, settings, how)
  if not outcome then
    return errors.fail("%s. %s", message, HOW_TO_INSTALL)
  end
  local counts, failure = files.read(folder .. "/counts"), files.read(folder .. "/failure")
  if counts then
    local mapped, retried = counts:match("(%d+) (%d+)")
    return { splits = tonumber(mapped), retries = tonumber(retried) }
  elseif given.output and not given.output:find(URL) then
    os.remove(given.output) -- only if Spark has left it empty
  end
  if failure then
    return errors.fail("%s", (failure:gsub("\n+$", "")))
  end
  local refusal = outcome.errors:match('Exception in thread "main" ([^\n]*)')
  if refusal then
    return errors.fail("Spark did not start the job: %s", text.printable(refusal))
  end
  outcome.abandoned = nil
  local ending = process.failure_of(outcome) or "it gave no result"
  local hint = outcome.signal and "" or "\n" .. HOW_TO_INSTALL
  return errors.fail("%s did not finish the job: %s%s", arguments[1], ending, hint)
end

---@param job parlab.Job
---@param path string
---@param objects table<integer, any>
---@return parlab.TaskOutput[] by partition
local function read_results(job, path, objects)
  local reduced = {}
  for number = 1, job.partitions do
    reduced[number] = { keys = {}, values = {}, retries = 0 }
  end
  local file <close> = must(files.open(path))
  local reader = lines.reader(job.fn, file, objects)
  while reader.partition do
    local task = reduced[reader.partition]
    local key, values = reader:next()
    table.insert(task.keys, key)
    task.values[#task.keys] = values[1]
  end
  return reduced
end

---@param job parlab.Job
---@param given parlab.MapReduceOptions
---@return table<parlab.Key, any>|string
---@return parlab.JobDetails
local function run(job, given)
  must(io and os and package, "Spark needs the libraries io, os and package, which this Lua lacks")
  local existing <close> = given.output and files.open(given.output)
  if existing then
    errors.fail("%s exists already, and a job replaces nothing", text.printable(given.output))
  end
  local folder <close> = temporary_folder()
  local objects = write_job(job, given, folder.path)
  local done = submit(job, given, folder.path)
  if given.output then
    return given.output, done
  end
  return phases.gather(job.fn, { done }, read_results(job, folder.path .. "/results", objects))
end

---@param job parlab.Job
---@param given parlab.MapReduceOptions checked already
---@return table<parlab.Key, any>|string? output or the folder that has it
---@return parlab.JobDetails|string details or the message
function spark.run(job, given)
  return errors.attempt(nil, run, job, given)
end

return spark
