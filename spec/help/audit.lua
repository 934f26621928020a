-- Holds the documentation against the running API. It runs every example, which writes files, and
-- walks the modules and all that the examples print or keep in a local. Returns the problems.
local index = require "parlab.help.index"
local live = require "parlab.help.live"
local new_session = require("parlab.repl.session").new

local problems, seen = {}, {}

local function complain(template, ...)
  local problem = template:format(...)
  problems[#problems + 1], seen[problem] = not seen[problem] and problem or nil, true
end

local api, pages = index.get(), {}
for _, page in ipairs(api.all) do
  pages[page.name] = page
end

local function is_available(topic)
  local loaded = not topic.needs or pcall(require, topic.needs)
  if not loaded and os.getenv("CI") then
    complain("%s cannot be loaded", topic.needs)
  end
  return loaded
end

local function expect_page(name)
  if not pages[name] then
    complain("%s needs a doc comment with an example", name)
  end
end

local real = {} -- the names of the functions and the kinds of object that were met

local function walk_module(name, module)
  if not pages[name] then
    return complain("%s needs a line in help/topics.lua", name)
  end
  for key, value in pairs(module) do
    local member = name .. "." .. key
    if type(value) == "function" then
      real[member] = true
      expect_page(member)
    elseif type(value) == "table" then
      walk_module(member, value)
    end
  end
end

local function walk_class(kind, metatable, object)
  local page = pages[kind]
  if not page then
    return complain("the object %s needs a line in help/topics.lua", kind)
  end
  if not metatable.__tostring then
    complain("the object %s needs a __tostring", kind)
  end
  local methods, fields = live.methods(metatable), {}
  for _, field in ipairs(page.fields) do
    fields[field.name:match("[^?]*")] = true
  end
  for key, value in next, type(object) == "table" and not page.topic.opaque and object or {} do
    methods[key] = type(value) == "function" and not fields[key] and value or methods[key]
  end
  real[kind] = true
  for key in pairs(methods) do
    real[kind .. ":" .. key] = true
    expect_page(kind .. ":" .. key)
  end
end

local function walk_value(value)
  local kind = live.kind(value)
  if kind then
    walk_class(kind, live.metatable(value), value)
  end
  if
    type(value) == "table"
    and not seen[value]
    and not (kind and (pages[kind] or {}).topic or {}).opaque
  then
    seen[value] = true
    for _, field in next, value do
      -- An object's userdata are its private handles.
      if not kind or type(field) == "table" then
        walk_value(field)
      end
    end
  end
end

--- Each "--> text" in the example must be a line that it prints, in that order.
local function run_example(page)
  local session, lines, real_print = new_session(), {}, print
  rawset(_G, "print", function(...)
    local values = table.pack(...)
    for i = 1, values.n do
      walk_value(values[i])
      values[i] = tostring(values[i])
      if values[i]:find("^%a+: 0x") then
        complain("the example of %s prints an address", page.name)
      end
    end
    lines[#lines + 1] = table.concat(values, " ")
  end)
  local ran, problem = pcall(function()
    assert(session:compile(page.doc.example))()
  end)
  rawset(_G, "print", real_print)
  if not ran then
    return complain("the example of %s fails: %s", page.name, problem)
  end
  walk_value(session:variables())
  local output, from = "\n" .. table.concat(lines, "\n") .. "\n", 1
  output = output:gsub("%d+%." .. ("%d"):rep(13) .. "%d+", function(number)
    return ("%.14g"):format(number) -- as Lua 5.4 prints it
  end)
  for claim in page.doc.example:gmatch("%-%-> ([^\n]*)") do
    from = select(2, output:find("\n" .. claim:gsub("%s+", " ") .. "\n", from, true))
    if not from then
      return complain(
        "the example of %s prints %s, not %s",
        page.name,
        table.concat(lines, "; "),
        claim
      )
    end
  end
end

local function check_function(page, runs)
  if page.prose == "" then
    complain("%s needs a meaning", page.name)
  end
  if not page.doc.example then
    complain("%s needs a doc comment with an example", page.name)
  elseif not page.doc.example:find("[.:]" .. page.doc.key .. "%f[^%w_]") then
    complain("the example of %s does not use it", page.name)
  elseif runs then
    run_example(page)
  end
end

return function()
  local walked = {}
  for _, page in ipairs(api.topics) do
    local available = is_available(page.topic)
    if page.prose == "" then
      complain("%s needs a meaning", page.name)
    end
    for _, member in ipairs(page.members) do
      check_function(member, available)
    end
    walked[#walked + 1] = available and not page.topic.unseen and page or nil
  end
  for _, page in ipairs(walked) do
    if not page.class then
      real[page.name] = live.module(page.name)
      walk_module(page.name, real[page.name] or {})
    end
    if not real[page.name] then
      complain("no example prints or keeps %s", page.name)
    end
    for _, member in ipairs(real[page.name] and page.members or {}) do
      if not real[member.name] then
        complain("%s is documented, but does not exist", member.name)
      end
    end
  end
  for _, page in ipairs(api.types) do
    if page.members[1] then
      complain("the class %s needs a line in help/topics.lua", page.class)
    end
  end
  for _, class in ipairs(api.unknown) do
    complain("the type %s is in no file that help/topics.lua leads to", class)
  end
  table.sort(problems)
  return problems
end
