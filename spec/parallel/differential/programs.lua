-- Programs that return a body, and perhaps what to ask of each result. Each runs in a new
-- interpreter, where `define` makes a module of a source. With `refused`, workers must raise that.
local programs = {}

local function program(name, source, refused)
  programs[#programs + 1] = { name = name, source = source, refused = refused }
end

local CONFIG = [=[
  define("cfg", [[
    local cfg, factor, calls = { scale = 1, deep = { 1 } }, 1, 0
    function cfg.set(value) factor = value end
    function cfg.apply(i) return i * factor * cfg.scale end
    function cfg.count() calls = calls + 1 return calls end
    cfg.Point = {} cfg.Point.__index = cfg.Point
    return cfg]])
]=]

local GRAMMAR = [=[
  define("grammar", [[
    local lpeg, grammar = require "lpeg", { scale = 1 }
    local number = lpeg.R "09" ^ 1 / function(digits) return digits * grammar.scale end
    grammar.letter, grammar.words = lpeg.P "a", ("x y z"):gmatch "%a"
    function grammar.read(text) return number:match(text) end
    return grammar]])
  local grammar = require "grammar"
  grammar.scale = 7
]=]

local FOLDER = [=[
  define("folder", [[
    local folder = { title = "old", step = ipairs {} }
    local _, entries = require("lfs").dir "."
    function folder.describe() return folder.title .. tostring(entries):match "%a+" end
    function folder.close() entries:close() end
    return folder]])
  local folder = require "folder"
  folder.title = "new"
]=]

program("a module's present state, however it is reached", CONFIG .. [[
  local own = require "cfg"
  cfg = own
  pl.parallel.map(2, function(i) return cfg.apply(i) end)
  cfg.scale, cfg.deep[1], cfg.Point.size = 10, 5, 6
  cfg.set(3)
  local apply, point = cfg.apply, setmetatable({}, cfg.Point)
  return function(i)
    local required = require("c" .. "fg")
    return { own.apply(i), cfg.scale, required.deep[1], apply(i), point.size,
      own == cfg and cfg == required and package.loaded.cfg == cfg and apply == cfg.apply }
  end]])

program("a module that only the body requires", [=[
  local offset = 4
  package.preload.late = function() LATE = 2 return { offset = offset } end
  table.insert(package.searchers, function(name)
    return name == "found" and function() return function(i) return -i end end or nil
  end)
  return function(i)
    return { require("late").offset + LATE, require "found" (i), (pcall(require, "nowhere")) }
  end]=])

program("a module with LPeg patterns", GRAMMAR .. [[
  local re = require "re"
  grammar.letter = re.compile "word <- {letter+} letter <- [b-d]"
  grammar.letter:match "b"
  return function(i)
    return { grammar.read(tostring(i)), grammar.letter:match "bca", re.compile "[a-z]":match "a" }
  end]])

program("a module with other things of C's", FOLDER .. [[
  return function(i) return { folder.describe(), folder.step({ 7, 8, 9, 10 }, i - 1) } end]])

program("a library from outside", [[
  local json = require "dkjson"
  return function(i) return json.decode(json.encode { i, "two" }) end]])

program("globals and global functions", [[
  LIMIT, NAMES, DATA, LOG = 5, { "a", "b", "c", "d" }, pl.array { 1, 2, 3, 4 }, io.tmpfile()
  function helper(i) return i <= 1 and LIMIT or i * helper(i - 1) end
  local names = NAMES
  return function(i)
    local count = 0
    for _ in pairs(_G) do count = count + 1 end
    return { helper(i), NAMES[i], DATA[i], names == NAMES, _G["LIM" .. "IT"], rawget(_G, "LIMIT"),
      load "return LIMIT" (), UNSET == nil, count }
  end]])

program("a global function that shares a variable with the body", [[
  local shared = {}
  function get() return shared end
  return function() return get() == shared end]])

program("a changed standard library", [[
  function string.shout(text) return text:upper() .. "!" end
  local floor, original = math.floor, tostring
  math.floor = function(x) return floor(x) + 100 end
  math.pi, table.sum, os.tmpname = 3, function(list) return list[1] + list[2] end, nil
  tostring = function(x) return "<" .. original(x) .. ">" end
  getmetatable("").__mod = function(text, x) return text:format(x) end
  return function(i)
    local count = 0
    for _ in next, math do count = count + 1 end
    return { ("a"):shout(), math.floor(i / 2), math.pi, table.sum { i, 1 }, tostring(i), "%d" % i,
      os.tmpname == nil, count }
  end]])

program("a changed pl", [[
  pl.mine, pl.laws.amdahl = { 1, 2 }, function(_, p) return -p end
  return function(i) return { #pl.mine, pl.laws.amdahl(0, i), pl.laws.gustafson(0, i) } end]])

program("parlab's objects", [[
  local study = pl.study { p = { 1, 2, 4, 8 }, time = { 100, 55, 32.5, 21.3 } }
  local graph, loop = pl.dag.cholesky { n = 3 }, pl.partition.loop { last = 9, p = 2 }
  local analysis, schedule = graph:analyze(), graph:schedule { p = 2 }
  local large = pl.dag.chain({ n = 10001 }):analyze { width = false }
  local forward = pl.dag.new():task("b", { after = "a" }):task "a"
  local grid = pl.partition.grid { rows = 4, cols = 4, p = 2 }
  local scenario = pl.scenario { parallel = function(n) return n end }
  local fit = study:fit()
  return function(i)
    local own = pl.partition.loop { last = 1, p = 1 }
    return { fit:time(i), tostring(fit), getmetatable(own) == getmetatable(loop),
      getmetatable(own:predict()).__name, tostring(study), tostring(study:predict(16)), tostring(study:diagnose()),
      graph:bounds(i).lower, tostring(analysis), tostring(schedule), large.earliest[i],
      forward:span(), loop:owner(i), tostring(loop), tostring(grid), scenario:time(8, i) }
  end]])

program("the identity of what is returned", CONFIG .. [[
  local cfg, Local, token = require "cfg", {}, { { 1 } }
  Global = {}
  local function helper() end
  return function()
    return { setmetatable({}, Local), setmetatable({}, Global), setmetatable({}, cfg.Point), token,
      token[1], helper, cfg, math, [token] = true }
  end, function(r)
    return { getmetatable(r[1]) == Local, getmetatable(r[2]) == Global,
      getmetatable(r[3]) == cfg.Point, r[4] == token, r[5] == token[1], r[6] == helper,
      r[7] == cfg, r[8] == math, r[token] }
  end]])

program("the lengths of lists with holes", [[
  local row, tail, queue = { 10, nil, 30 }, { 1, nil, 3, nil }, {}
  for i = 1, 4096 do queue[i] = i end
  for i = 1, 4090 do queue[i] = nil end
  local powers = {}
  for i = 0, 40 do powers[1 << i] = i end
  return function(i) return { { nil, nil, i }, #row, #tail, #queue, powers[1 << 40] } end,
    function(r) return { #r[1], table.unpack(r, 2) } end]])

program("the variables of a returned closure", CONFIG .. [[
  local cfg, n, list = require "cfg", 0, {}
  function cfg.reader() return function() return n end end
  define("counter", "local c = 0 return function() return function() c = c + 1 return c end end")
  local counter = require "counter"
  return function(i)
    local own = i
    return { function() n, own, list = n + i, own + 1, { list } return own end, cfg.reader(),
      counter() }
  end, function(r) return { r[1](), r[1](), n, r[2](), r[3](), counter()(), list } end]])

program("strict globals", [[
  require "pl.strict"
  return function()
    local raw = rawget(_G, "UNDECLARED")
    local is_fine, problem = pcall(function() return UNDECLARED end)
    return { raw == nil, is_fine, problem:match "variable 'UNDECLARED' is not declared" }
  end]])

program("a module that fills in a class which another has declared", [[
  local stringx, tablex = require "pl.stringx", require "pl.tablex"
  local declared = require("pl.utils").stdmt
  return function(i)
    local words = stringx.split("a b " .. i)
    return { words:reverse():join "-", getmetatable(words) == declared.List,
      tostring(require "pl.Set" { i }), declared.Map._name, #tablex.keys(declared.Map) }
  end]])

program("captured LPeg patterns", [[
  local word, json = require("re").compile "{%a+}", require("dkjson").use_lpeg()
  return function(i) return { word:match "ab c", json.decode("[" .. i .. "]"), word } end,
    function(r) return { r[1], r[2], r[3]:match "hi!" } end]])

program("a method of arrays that is written in Lua", [[
  local array = pl.array { 1, 2 }
  return function() return select(2, pcall(array.save, array, "a.txt")) end]])

program("a change that is undone", [[
  local stack = {}
  return function(i) table.insert(stack, i) return table.remove(stack) end]])

program("commands", [[
  return function(i)
    local pipe = io.popen("echo " .. i .. "; exit 2")
    local sink = io.popen("read word; exit $word", "w")
    sink:write(i, "\n")
    return { { os.execute("exit " .. i - 1) }, { os.execute "kill -TERM $$" }, os.execute(),
      pipe:read "a", { pipe:close() }, { sink:close() } }
  end]])

program("a module's log, and a default output", [[
  local path = os.tmpname()
  io.output(path)
  package.loaded.log = { file = io.output() }
  local log = require "log"
  return function() return io.write "a" == log.file:write "b" end, function(same)
    io.flush()
    local size = log.file:seek "end"
    os.remove(path)
    return { same, size }
  end]])

for _, change in ipairs {
  { "a module", "cfg.scale = i", "changed the module 'cfg'" },
  { "a required module", "require('cfg').deep[1] = -i", "changed a table inside" },
  { "a module's variable", "cfg.count()", "variable 'calls' of the module 'cfg'" },
  { "a module that the body loads", "require('other').x = i", "changed the module 'other'" },
  { "a captured table", "seen[i] = true", "the captured table 'seen'" },
  { "a number's type", "seen.one = 1.0", "the captured table 'seen'" },
  { "a metatable", "setmetatable(seen, {})", "the captured table 'seen'" },
  { "a generator", "generate()", "variable 'last'" },
  { "a global table", "SEEN[i] = true", "the global table 'SEEN'" },
  { "a global", "TOTAL = TOTAL + i", "the global 'TOTAL'" },
  { "a global, raw", "rawset(_G, 'NEW', i)", "the global 'NEW'" },
  { "a global, in pcall", "pcall(function() NEW = i end)", "the global 'NEW'" },
  { "a standard library", "string.mine = i", "'mine' in the module 'string'" },
  { "the metatable of strings", "getmetatable('').__call = print", "'__call' in the module" },
  { "a table inside a global", "SEEN.inner[1] = i", "inside the global variable 'SEEN'" },
  { "the default output", "io.output(io.stderr)", "the default file with io.output" },
  { "a library's cache", "require('re').match('a', '%a')", "of the module 're'" },
  { "pl", "pl.laws.mine = i", "'mine' in the module 'parlab'" },
} do
  local source = [[
    define("other", "return {}")
    local cfg, seen, last = require "cfg", { one = 1 }, 0
    local function generate() last = last + 1 return last end
    SEEN, TOTAL = { inner = {} }, 0
    return function(i) %s return i end]]
  program("a change to " .. change[1], CONFIG .. source:format(change[2]), change[3])
end

program("a global that cannot be copied, in pcall", [[
  NEXT = coroutine.wrap(print)
  return function() return (pcall(function() return NEXT end)) end]], "the global 'NEXT'")

program("a module's iterator", GRAMMAR .. [[
  return function() return grammar.words() end]], "cannot copy the module 'grammar'")

program("a module's userdata that has changed", FOLDER .. [[
  folder.close()
  return function() return folder.describe() end]], "the module 'folder'")

program("a module whose loading changes another", CONFIG .. [[
  define("plugin", "require('cfg').scale = 2")
  local cfg = require "cfg"
  return function() require "plugin" return cfg.scale end]], "require it before the call")

return programs
