-- Word count by pl.mapreduce: its speed against a plain Lua loop, and its memory.
local pl = require "parlab"
local race = require "spec.bench.race"
local text = require "parlab.base.text"

local VOCABULARY, WORDS_IN_LINE, LINES = 50000, 12, 400000

-- By Zipf's law: the logarithm of a word's rank is uniform, and common words are short.
local function zipf_lines()
  math.randomseed(1)
  local vocabulary, lines = {}, {}
  for rank = 1, VOCABULARY do
    local letters = {}
    for i = 1, 1 + math.floor(math.log(rank) / 2) + math.random(0, 4) do
      letters[i] = math.random(("a"):byte(), ("z"):byte())
    end
    vocabulary[rank] = string.char(table.unpack(letters))
  end
  for number = 1, LINES do
    local words = {}
    for i = 1, WORDS_IN_LINE do
      words[i] = vocabulary[math.floor(VOCABULARY ^ math.random())]
    end
    lines[number] = table.concat(words, " ")
  end
  return lines
end

local function write(path, lines, times)
  local file <close> = assert(io.open(path, "w"))
  local whole = table.concat(lines, "\n")
  for _ = 1, times do
    assert(file:write(whole, "\n"))
  end
  return file:seek("cur")
end

-- As source, since memory is measured in a new process.
local FUNCTIONS = [[
  local function words(line, emit)
    for word in line:gmatch("%S+") do emit(word, 1) end
  end
  local function sum(_, counts)
    local total = 0
    for i = 1, #counts do total = total + counts[i] end
    return total
  end
]]
local words, sum = load(FUNCTIONS .. "return words, sum")()

local function count_plainly(path, lines)
  local counts = {}
  if path then
    for line in io.lines(path) do
      for word in line:gmatch("%S+") do
        counts[word] = (counts[word] or 0) + 1
      end
    end
  else
    for i = 1, #lines do
      for word in lines[i]:gmatch("%S+") do
        counts[word] = (counts[word] or 0) + 1
      end
    end
  end
  return counts
end

local function speed(from_file)
  return function()
    local lines, path = zipf_lines(), from_file and os.tmpname() or nil
    if path then
      write(path, lines, 1)
      lines = nil
    end
    local ours, theirs
    local function count()
      ours = assert(pl.mapreduce { files = path, input = lines, map = words, combine = sum, p = 2 })
    end
    local our_time, their_time, ratio = race.run(count, function()
      theirs = count_plainly(path, lines)
    end, 1, collectgarbage)
    for word, total in pairs(theirs) do
      assert(ours[word] == total)
    end
    assert(not path or os.remove(path))
    return our_time, their_time, ratio
  end
end

local function peak_bytes(path, option)
  local job = [[
    assert(require("parlab").mapreduce { files = "%s", map = words, %s = sum, p = 2 })
    print(io.open("/proc/self/status"):read("a"):match("VmHWM:%%s*(%%d+)"))
  ]]
  local command = ("%s -e '%s'"):format(arg[-1], FUNCTIONS .. job:format(path, option))
  local child <close> = assert(io.popen(command))
  return 1024 * child:read("n")
end

local function report_memory()
  local lines, path = zipf_lines(), os.tmpname()
  local cells = { { "word count memory, MB: input", "with combine", "without" } }
  for _, times in ipairs { 1, 4 } do
    local size = write(path, lines, times)
    table.insert(cells, {
      text.number(size / 1e6),
      text.number(peak_bytes(path, "combine") / 1e6),
      text.number(peak_bytes(path, "reduce") / 1e6),
    })
  end
  os.remove(path)
  print(text.columns(cells, {}))
end

local RACES = {
  { name = "word count from files", peer = "plain Lua", target = 1.4, run = speed(true) },
  { name = "word count from input", peer = "plain Lua", target = 1.4, run = speed(false) },
}

return function(wanted)
  race.report(RACES, wanted)
  if wanted("word count memory") then
    report_memory()
  end
end
