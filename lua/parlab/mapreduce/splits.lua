-- The input of a MapReduce job, cut into one split for each map task.
local calls = require "parlab.parallel.calls"
local check_list = require "parlab.base.check_list"
local core = require "parlab.core"
local fields = require "parlab.base.fields"
local files = require "parlab.base.files"

local check = core.check

---Some items and their keys, or the lines of a file that start from byte `first` up to `last`.
---@class parlab.Split
---@field number integer
---@field keys? parlab.Key[]
---@field items? any[]
---@field path? string
---@field first? integer from 0
---@field last? integer

local splits = {}

local DEFAULT_SPLITS = 64
local FEWEST_BYTES, MOST_BYTES = 1 << 16, 1 << 26 -- of a split, by default
local BLOCK_BYTES = 4096
local BYTE_ORDER_MARK = "\xEF\xBB\xBF"

---@param job parlab.Job
---@param input any
---@return parlab.Split[]
local function of_table(job, input)
  input = calls.contents(job.fn, "input", fields.table(job.fn, "input", input))
  local keys, list = core.shuffle.sorted_keys(job.fn, input), {}
  local count = math.min(#keys, job.splits or DEFAULT_SPLITS)
  for number = 1, count do
    local split = { number = number, keys = {}, items = {} }
    table.move(keys, (number - 1) * #keys // count + 1, number * #keys // count, 1, split.keys)
    for i, key in ipairs(split.keys) do
      split.items[i] = input[key]
    end
    list[number] = split
  end
  return list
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
---@return parlab.Split[]?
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
  return list
end

---@param job parlab.Job
---@param options parlab.JobOptions
---@return parlab.Split[]? splits nil if a file cannot be read
---@return string? message
function splits.new(job, options)
  if (options.input == nil) == (options.files == nil) then
    check.fail(job.fn, "give exactly one of input and files")
  elseif options.files == nil then
    return of_table(job, options.input)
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

---Whole lines, each with its "\n". A line that starts earlier belongs to the split before.
---@param split parlab.Split
---@return string
local function read_lines(split)
  local file <close> = assert(files.open(split.path))
  if file:seek("end") <= split.last then
    error(split.path .. " has shrunk", 0)
  end
  local first = line_start(file, split.first, split.last)
  if first > split.last then
    return ""
  end
  local bytes = line_start(file, split.last + 1, math.huge) - first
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

---Calls `map(item, emit, source)` for each item in turn, and raises if it gives nil and a message.
---@param split parlab.Split
---@param map function
---@param emit parlab.Emit
function splits.each(split, map, emit)
  for i, key in ipairs(split.keys or {}) do
    local result, problem = map(split.items[i], emit, key)
    if result == nil and problem ~= nil then
      error(problem, 0)
    end
  end
  local text, start = split.path and read_lines(split) or "", 1
  while start <= #text do
    local stop = text:find("\n", start, true)
    local result, problem = map(text:sub(start, stop - 1), emit, split.path)
    if result == nil and problem ~= nil then
      error(problem, 0)
    end
    start = stop + 1
  end
end

---@param split parlab.Split
---@return string
function splits.describe(split)
  if split.path then
    return ("%s from byte %d"):format(split.path, split.first)
  end
  return ("the items from %s to %s"):format(split.keys[1], split.keys[#split.keys])
end

return splits
