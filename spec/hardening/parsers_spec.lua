-- Damaged input for each parser, followed by what a user would do with the result. The tools'
-- formats of timings and of graphs have runs of their own in spec/formats.
local counts = require "parlab.base.counts"
local flags = require "parlab.cli.flags"
local lfs = require "lfs"
local pl = require "parlab"
local record = require "parlab.study.record"
local support = require "spec.support"

local ROUNDS = math.tointeger(os.getenv("PARLAB_FUZZ")) or 100
local TARGETS =
  { "%d[%d.e+-]*", "%d[%d.e+-]*", '"[^"]*"', "%b[]", "%b{}", "%b()", ".", "%a+", "[^\n]+", ".*" }
local PIECES = {
  "",
  "null",
  "true",
  "[]",
  "{}",
  "[[1]]",
  '"x"',
  '{"a": [1]}',
  "0",
  "1",
  "3",
  "-1",
  "0.5",
  "2.0",
  "65536",
  "4294967296",
  "9007199254740992",
  "9223372036854775807",
  "99999999999999999999",
  "1e-99",
  "1e99",
  "1e-320",
  "1e308",
  "1e999",
}
for mark in ("{}[]()\"',;:=#%-+x* \n\0\xFF"):gmatch(".") do
  PIECES[#PIECES + 1] = mark
end

local function pick(list)
  return list[math.random(#list)]
end

local function damage(content)
  for _ = 1, math.random(2) do
    local first, last = content:find(pick(TARGETS), math.random(#content + 1))
    if first then
      local piece = math.random(8) == 1 and content:sub(first, last):rep(2) or pick(PIECES)
      content = content:sub(1, first - 1) .. piece .. content:sub(last + 1)
    end
  end
  return content
end

local function fuzz(samples, try)
  math.randomseed(#samples)
  for _ = 1, ROUNDS * #samples do
    local content = damage(pick(samples))
    local survived, problem = xpcall(try, debug.traceback, content)
    assert(survived, not survived and ("%s\nfor %q"):format(problem, content))
  end
end

--- The call may be refused, by an error that starts with `name`.
local function attempt(name, f, ...)
  local succeeded, result = xpcall(f, debug.traceback, ...)
  assert(succeeded and tostring(result) or result:find(name .. ": ", 1, true) == 1, result)
  return succeeded and result or nil
end

local function saved(pattern)
  local names, contents = {}, {}
  for name in lfs.dir("spec/release/saved") do
    names[#names + 1] = name:find(pattern) and name or nil
  end
  table.sort(names)
  for i, name in ipairs(names) do
    contents[i] = support.read("spec/release/saved/" .. name)
  end
  assert(contents[1], pattern)
  return contents
end

local function fuzz_file(samples, load, use)
  local dir <close> = support.folder()
  fuzz(samples, function(content)
    local path = dir("file", content)
    local loaded, message = load(path)
    if loaded then
      assert(tostring(loaded))
      use(loaded, dir)
    else
      assert(message:find(path .. ": ", 1, true) == 1 and not message:find("\n"), message)
    end
  end)
end

describe("damage gives a sound result or a message, in", function()
  it("a saved study", function()
    local samples = saved "^study"
    samples[#samples + 1], samples[#samples + 2] = saved("^kernel")[1], saved("^command")[1]
    fuzz_file(samples, pl.load, function(study, dir)
      local method = pick { "diagnose", "fit", "plan", "roofline", "predict", "report", "save" }
      local argument = ({ predict = 64, report = dir "a.html", save = dir "a.json" })[method]
      if attempt("study:" .. method, study[method], study, argument) and method == "save" then
        assert.same(study.points, assert(pl.load(argument)).points)
      end
    end)
  end)

  it("a machine's profile", function()
    local study = assert(pl.load("spec/release/saved/kernel.json"))
    fuzz_file({ saved("^machine")[1], saved("^kernel")[1] }, pl.load_machine, function(machine)
      attempt("machine:predict", machine.predict, machine, study, 2)
      attempt("study:roofline", study.roofline, study, { machine = machine })
    end)
  end)

  it("an array's file", function()
    local header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n"
    local samples = {
      saved("npy$")[1],
      saved("pgm$")[1],
      "\x93NUMPY\2\0" .. ("<s4"):pack(header) .. ("\1"):rep(12),
      "P2 # plain\n2 2\n9\n1 2\n3 4\n",
      "P5\n2 1\n65535\n\1\2\3\4",
    }
    fuzz_file(samples, pl.load_array, function(array)
      assert.equal(#array, #array:copy())
    end)
  end)

  it("a saved graph", function()
    fuzz_file(saved "dot$", pl.dag.load, function(graph, dir)
      attempt("graph:schedule", graph.schedule, graph, { algorithm = "heft" })
      assert(graph:save(dir "a.dot"))
      assert.equal(graph:analyze().edges, assert(pl.dag.load(dir "a.dot")):analyze().edges)
    end)
  end)

  it("a list of processor counts", function()
    fuzz({ "1,2, 4", "1-8", "2..16+2", "1-64x2 100" }, function(words)
      for _, p in ipairs(attempt("f", counts.list, "f", "p", words, record.check_p) or {}) do
        assert(math.type(p) == "integer" and p >= 1)
      end
    end)
  end)

  it("the body of a loop nest", function()
    fuzz(
      { "a[i][j] = a[i - 1][2 * j + 1] + b[j]; s = s + 3", "c[i, j] += a[j][i] * f(x[10])" },
      function(body)
        attempt("pl.partition.nest", pl.partition.nest, { loops = { "i", "j" }, body = body })
      end
    )
  end)

  it("a fraction or a time on the command line", function()
    fuzz({ "70%", "1.5h", "1-01:30:00", "2m3.5s" }, function(word)
      local fraction, seconds = flags.CONVERTERS.fraction(word), flags.CONVERTERS.seconds(word)
      assert(not fraction or fraction >= 0 and fraction <= 1)
      assert(not seconds or seconds > 0 and seconds < math.huge)
    end)
  end)
end)
