-- What GNU Make prints about its files with -p: the rules as it has applied them, with the
-- prerequisites that came from patterns.
local tables = require "parlab.base.tables"
local text = require "parlab.base.text"

local make_rules = {}

-- No file has this name. Before 4.4, .WAIT is a target like any other.
make_rules.WAIT = "\0"

---@class parlab.MakeRule
---@field name string
---@field prerequisites string[] with any ".WAIT"
---@field siblings string[] what its recipe also makes
---@field recipe string with those of the earlier rules
---@field is_phony? boolean
---@field earlier? parlab.MakeRule with double colons, the rule before it for the same target
---@field source? string what $< is in its own recipe, if it has one

-- Each entry has this among the comments that follow its first line.
local LANDMARK = "\n#  Implicit rule search has "

---@param database string
---@param line_end integer
---@return integer start of that line
local function line_start(database, line_end)
  local reach = 64
  while true do
    local from = math.max(line_end - reach, 1)
    local offset = database:sub(from, line_end - 1):match("^.*\n()")
    if offset or from == 1 then
      return from + (offset or 1) - 1
    end
    reach = 4 * reach
  end
end

---@param database string
---@param line_end integer
---@return string line the nearest up to this position that is not a comment on a file
---@return integer start
local function line_above_comments(database, line_end)
  local start = line_start(database, line_end)
  while start > 1 and database:sub(start, start + 2) == "#  " do
    line_end = start - 1
    start = line_start(database, line_end)
  end
  return database:sub(start, line_end - 1), start
end

---Make prints the blanks in a name as it prints those between names. Every name has an entry.
---@param list string
---@param spaced table<string, string[]> the names with blanks, by their first word, longest first
---@return string[]
function make_rules.split(list, spaced)
  local names, position = {}, 1
  while true do
    local start, word = list:match("^ *()([^ ]+)", position)
    if not start then
      return names
    end
    for _, name in ipairs(spaced[word] or {}) do
      if (list:sub(start, start + #name) .. " "):sub(1, #name + 1) == name .. " " then
        word = name
        break
      end
    end
    names[#names + 1], position = word ~= "|" and word or nil, start + #word
  end
end

---@param line string
---@param known table<string, any> names, which may themselves hold a colon and a blank
---@return string? name
---@return string? list of prerequisites
local function split_rule(line, known)
  local name, list
  for stop, start in (line .. " "):gmatch("()::? ()") do
    if not name or known[line:sub(1, stop - 1)] then
      name, list = line:sub(1, stop - 1), line:sub(start)
    end
  end
  return name, list
end

---@param database string
---@param known table<string, any>
---@return { name: string, list: string, details: string }[]
local function find_entries(database, known)
  local entries, landmark = {}, database:find(LANDMARK, 1, true)
  while landmark do
    local line, start = line_above_comments(database, landmark)
    local stop = database:find("\n\n", landmark, true) or #database
    local name, list = split_rule(line, known)
    if name then
      local details = database:sub(start + #line, stop)
      table.insert(entries, { name = name, list = list, details = details })
    end
    landmark = database:find(LANDMARK, landmark + 1, true)
  end
  return entries
end

---With double colons, make looks at a rule's prerequisites only when the rule before it is done.
---@param rule parlab.MakeRule
---@param earlier parlab.MakeRule
---@param key string by which `earlier` goes from now on
local function follow(rule, earlier, key)
  rule.prerequisites = tables.join({ key, make_rules.WAIT }, rule.prerequisites)
  rule.earlier, rule.recipe = earlier, earlier.recipe .. rule.recipe
end

---A target's name stands for the last of its rules.
---@param database string
---@param known table<string, any> the targets whose recipes ran
---@return table<string, parlab.MakeRule> rules
---@return table<string, string[]> spaced for `split`
function make_rules.read(database, known)
  local entries, rules, spaced = find_entries(database, known), {}, {}
  for _, entry in ipairs(entries) do
    local first_word = entry.name:match("^([^ ]+) ")
    if first_word then
      spaced[first_word] = tables.append(spaced[first_word] or {}, { entry.name })
    end
  end
  for _, names in pairs(spaced) do
    table.sort(names, function(a, b)
      return #a > #b
    end)
  end
  for number, entry in ipairs(entries) do
    local details, earlier = entry.details, rules[entry.name]
    local rule = { name = entry.name, prerequisites = make_rules.split(entry.list, spaced) }
    rule.siblings = make_rules.split(details:match("\n#  Also makes:([^\n]*)") or "", spaced)
    rule.recipe = details:match("\n#  recipe to execute[^\n]*(.*)") or ""
    rule.is_phony = details:find("\n#  Phony target", 1, true) ~= nil
    if rule.recipe:find("%S") then
      rule.source = not entry.list:find("^ *|") and rule.prerequisites[1] or ""
    end
    if earlier then
      local key = "\0" .. number
      rules[key] = earlier
      follow(rule, earlier, key)
    end
    rules[entry.name] = rule
  end
  return rules, spaced
end

---Before 4.4, make shares its job slots only with a line that has $(MAKE) or starts with a plus.
---A line that starts with another variable may get its plus from that.
---@param recipe string
---@return boolean
function make_rules.is_recursive(recipe)
  for _, line in text.lines(recipe) do
    local may_be_marked = line:find("^.[%s@-]*%$") and not line:find("make%f[%W]")
    if line:find("%$[({]MAKE[)}]") or line:find("^.[%s@-]*%+") or may_be_marked then
      return true
    end
  end
  return false
end

return make_rules
