-- The input of a MapReduce job, cut into one split for each map task.
local calls = require "parlab.parallel.calls"
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local files = require "parlab.base.files"

local check = core.check

---The items from `first` to `last` of a table, or the lines of a file that start at those bytes.
---@class parlab.Split
---@field number integer
---@field first integer from 1 in a table, and from 0 in a file
---@field last integer
---@field keys? parlab.Key[] unless the table is a list
---@field items? any[] unless they are lent
---@field path? string
---@field is_piped? boolean its lines come on the standard input, so `last` does not count

---@class parlab.JobInput
---@field splits parlab.Split[]
---@field lent? any[] all the items, for workers to read from the caller as they go

local splits = {}

local DEFAULT_SPLITS = 64
local FEWEST_BYTES, MOST_BYTES = 1 << 16, 1 << 26 -- of a split, by default
local BLOCK_BYTES = 4096
local BATCH_BYTES = 1 << 17 -- of a split, that are in memory at a time
local BYTE_ORDER_MARK = "\xEF\xBB\xBF"

---@param job parlab.Job
---@param input any
---@param may_lend boolean
---@return parlab.JobInput
local function of_table(job, input, may_lend)
  input = calls.contents(job.fn, "input", fields.table(job.fn, "input", input))
  local items, keys, lends = input, nil, may_lend and core.parallel.can_lend(input)
  if not lends then
    items, keys = {}, core.shuffle.sorted_keys(job.fn, input)
    for i, key in ipairs(keys) do
      items[i] = input[key]
    end
    lends = may_lend and core.parallel.can_lend(items)
  end
  local count, list = math.min(#items, job.splits or DEFAULT_SPLITS), {}
  for number = 1, count do
    local first, last = (number - 1) * #items // count + 1, number * #items // count
    list[number] = {
      number = number,
      first = first,
      last = last,
      keys = keys and table.move(keys, first, last, 1, {}),
      items = not lends and table.move(items, first, last, 1, {}) or nil,
    }
  end
  return { splits = list, lent = lends and items or nil }
end

---@param path string
---@return integer? size
---@return string? message
local function measure(path)
  local file <close>, message = files.open(path)
  if not file then
    return nil, message
  end
  local size = file:seek("end")
  if not size or not file:seek("set") then
    return nil, path .. ": it is a pipe or a device, which cannot be split"
  end
  local head, problem = file:read(BLOCK_BYTES)
  if head and head:find("\0", 1, true) then
    problem = "it has NUL bytes, so it is compressed, UTF-16 or no text: save it as UTF-8"
  elseif size == 0 and head then
    problem = "its size is not known, so it cannot be split"
  end
  if problem then
    return nil, ("%s: %s"):format(path, problem)
  end
  return size
end

---@param job parlab.Job
---@param given any
---@return parlab.JobInput?
---@return string? message
local function of_files(job, given)
  local paths =
    check_list(job.fn, "files", type(given) == "string" and { given } or given, check.string)
  local sizes, total, list = {}, 0, {}
  for i, path in ipairs(paths) do
    local size, message = measure(path)
    if not size then
      return nil, message
    end
    sizes[i] = size
    total = total + size
  end
  local bytes = total // (job.splits or DEFAULT_SPLITS) + 1
  if not job.splits then
    bytes = math.min(math.max(bytes, FEWEST_BYTES), MOST_BYTES)
  end
  for i, path in ipairs(paths) do
    for first = 0, sizes[i] - 1, bytes do
      local last = math.min(first + bytes, sizes[i]) - 1
      table.insert(list, { number = #list + 1, path = path, first = first, last = last })
    end
  end
  return { splits = list }
end

---@param job parlab.Job
---@param options parlab.JobOptions
---@param may_lend boolean whether the splits stay in this process
---@return parlab.JobInput? input nil if a file cannot be read
---@return string? message
function splits.new(job, options, may_lend)
  if (options.input == nil) == (options.files == nil) then
    check.fail(job.fn, "give exactly one of input and files")
  elseif options.files == nil then
    return of_table(job, options.input, may_lend)
  end
  return of_files(job, options.files)
end

---Where the first line starts that does so at byte `at` or later, or else the file ends. It gives
---up beyond `limit`.
---@param file file*
---@param at integer
---@param limit number
---@return integer
local function line_start(file, at, limit)
  local position = at > 0 and assert(file:seek("set", at - 1)) or 0
  while at > 0 and position <= limit do
    local block = file:read(BLOCK_BYTES)
    local stop = block and block:find("[\r\n]")
    if stop then
      file:seek("set", position + stop - 1)
      return position + stop + (file:read(2) == "\r\n" and 1 or 0)
    elseif not block then
      break
    end
    position = position + #block
  end
  return position
end

---The lines that start from byte `from` up to `to`, each with its "\n".
---@param file file*
---@param from integer
---@param to integer
---@return string
local function read_lines(file, from, to)
  local first = line_start(file, from, to)
  if first > to then
    return ""
  end
  local bytes = line_start(file, to + 1, math.huge) - first
  assert(file:seek("set", first))
  local text = assert(file:read(bytes))
  if first == 0 and text:sub(1, 3) == BYTE_ORDER_MARK then
    text = text:sub(4)
  end
  if text:find("\r", 1, true) then
    text = text:gsub("\r\n?", "\n")
  end
  if text:find("^[^\n]", -1) then
    text = text .. "\n"
  end
  return text
end

---@param split parlab.Split
---@param map function
---@param emit parlab.Emit
local function each_line(split, map, emit)
  local path, find, sub = split.path, string.find, string.sub
  local file <close> = assert(files.open(path --[[@as string]]))
  if file:seek("end") <= split.last then
    error(path .. " has shrunk", 0)
  end
  for from = split.first, split.last, BATCH_BYTES do
    local text, start = read_lines(file, from, math.min(from + BATCH_BYTES - 1, split.last)), 1
    while start <= #text do
      local stop = find(text, "\n", start, true)
      local result, problem = map(sub(text, start, stop - 1), emit, path)
      if result == nil and problem ~= nil then
        error(problem, 0)
      end
      start = stop + 1
    end
  end
end

---@param split parlab.Split
---@param map function
---@param emit parlab.Emit
local function each_piped_line(split, map, emit)
  local byte, carriage_return = string.byte, ("\r"):byte()
  for line in io.stdin:lines() do
    local text = byte(line, -1) == carriage_return and line:sub(1, -2) or line
    local result, problem = map(text, emit, split.path)
    if result == nil and problem ~= nil then
      error(problem, 0)
    end
  end
end

---@param split parlab.Split
---@param map function
---@param emit parlab.Emit
local function each_item(split, map, emit)
  local keys, done = split.keys, 0
  while split.first + done <= split.last do
    local first = split.first + done
    local items = split.items or core.parallel.borrow(first, split.last)
    for i = 1, #items do
      local result, problem = map(items[i], emit, keys and keys[done + i] or first + i - 1)
      if result == nil and problem ~= nil then
        error(problem, 0)
      end
    end
    done = done + #items
  end
end

---Calls `map(item, emit, source)` for each item in turn, and raises if it gives nil and a message.
---@param split parlab.Split
---@param map function
---@param emit parlab.Emit
function splits.each(split, map, emit)
  if split.is_piped then
    each_piped_line(split, map, emit)
  elseif split.path then
    each_line(split, map, emit)
  else
    each_item(split, map, emit)
  end
end

---@param split parlab.Split
---@return string
function splits.describe(split)
  if split.path then
    return ("%s from byte %d"):format(split.path, split.first)
  end
  local keys = split.keys or { split.first, split.last }
  return ("the items from %s to %s"):format(keys[1], keys[#keys])
end

return splits
