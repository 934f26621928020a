-- The documented API, gathered from the source files that parlab.help.topics leads to.
local check = require("parlab.core").check
local read_comments = require "parlab.help.comments"
local tables = require "parlab.base.tables"
local topics = require "parlab.help.topics"

---A module, a function, a class or an alias.
---@class parlab.Page
---@field name string as users write it, such as "pl.laws.amdahl" or "study:rows"
---@field prose string
---@field topic? parlab.Topic that it is, or is in
---@field members? parlab.Page[] a module's functions, or a class's methods
---@field doc? parlab.Doc a function's
---@field path? string of a function's file
---@field class? string the name of a class or an alias in annotations
---@field lineage? string[] a class and its ancestors
---@field fields? parlab.DocValue[] a class's, with those that it inherits
---@field type? string what an alias stands for

---@class parlab.Index
---@field topics parlab.Page[]
---@field types parlab.Page[] the other classes and aliases that the API mentions, by name
---@field all parlab.Page[] those, and every function
---@field by_class table<string, parlab.Page>
---@field unknown string[] types that are mentioned and were not found

---@class parlab.Sources
---@field files table<string, parlab.DocFile|{ path: string }>
---@field types table<string, parlab.DocType>
---@field methods table<string, { doc: parlab.Doc, path: string }[]> by class

local index = {}

---@param name string
---@return string? path
local function path_of(name)
  return io and package.searchpath and package.searchpath("parlab." .. name, package.path) or nil
end

---Adds a file, and those that it requires.
---@param sources parlab.Sources
---@param name string
local function add_file(sources, name)
  local path = not sources.files[name] and path_of(name)
  if not path then
    return
  end
  local stream <close> = assert(io.open(path))
  local source = stream:read("a")
  local file = read_comments(source) --[[@as table]]
  sources.files[name], file.path = file, path
  for _, declared in ipairs(file.types) do
    local earlier = sources.types[declared.name]
    if earlier then -- a class may be declared in parts
      tables.append(earlier.fields, declared.fields)
      tables.append(earlier.parents, declared.parents)
      earlier.prose = earlier.prose ~= "" and earlier.prose or declared.prose
    end
    sources.types[declared.name] = earlier or declared
    sources.methods[declared.name] = sources.methods[declared.name] or {}
  end
  for _, doc in ipairs(file.members) do
    local class = (file.tables[doc.owner] or {}).class
    if class and not doc.key:find("^__") then
      table.insert(sources.methods[class], { doc = doc, path = path })
    end
  end
  for required in source:gmatch('require[ (]"parlab%.([%w_.]+)"') do
    add_file(sources, required)
  end
end

---@param topic parlab.Topic
---@param doc parlab.Doc
---@param path string
---@return parlab.Page
local function function_page(topic, doc, path)
  local name = topic.name .. (topic.class and ":" or ".") .. doc.key
  return { name = name, prose = doc.prose, topic = topic, doc = doc, path = path }
end

---A table may also hold private functions. The public ones are those with an example.
---@param sources parlab.Sources
---@param topic parlab.Topic
---@return parlab.Page
local function module_page(sources, topic)
  local page = { name = topic.name, topic = topic, members = {} }
  for _, place in ipairs(topic.from) do
    local name, owner = place:match("^([^:]*):?(.*)")
    local file = sources.files[name]
    page.prose = page.prose or (file.tables[owner] or {}).prose or ""
    for _, doc in ipairs(file.members) do
      if doc.owner == owner and doc.example then
        table.insert(page.members, function_page(topic, doc, file.path))
      end
    end
  end
  return page
end

---@param sources parlab.Sources
---@param class string
---@param topic? parlab.Topic
---@return parlab.Page
local function type_page(sources, class, topic)
  local declared = sources.types[class] or { prose = "" }
  local page = { name = topic and topic.name or class, class = class, topic = topic }
  page.prose, page.type = declared.prose, declared.type
  page.lineage, page.fields, page.members = { class }, {}, {}
  local seen = {}
  for _, ancestor in ipairs(page.lineage) do
    local part = sources.types[ancestor] or { parents = {}, fields = {} }
    tables.append(page.lineage, part.parents)
    for _, field in ipairs(topic and topic.opaque and {} or part.fields) do
      local key = field.name:gsub("%?$", "")
      if not seen[key] and field.type ~= "userdata" then
        seen[key] = true
        table.insert(page.fields, field)
      end
    end
    for _, method in ipairs(sources.methods[ancestor] or {}) do
      local owner = topic or { name = class, class = class }
      table.insert(page.members, function_page(owner, method.doc, method.path))
    end
  end
  return page
end

---The classes and aliases that a type names.
---@param type string
---@return fun(): string?
function index.classes_in(type)
  return type:gmatch("parlab%.[%w_.]+")
end

---@param page parlab.Page
---@return string
local function types_mentioned(page)
  local types = { page.type }
  local values = page.doc and tables.join(page.doc.params, page.doc.returns) or page.fields
  for _, value in ipairs(values or {}) do
    table.insert(types, value.type)
    for class in value.about:gmatch("parlab%.%u%w*") do
      table.insert(types, class)
    end
  end
  return table.concat(types, " ")
end

---@return parlab.Sources
local function read_sources()
  local sources = { files = {}, types = {}, methods = {} }
  for _, topic in ipairs(topics) do
    for _, place in ipairs(topic.from or {}) do
      local name = place:match("^[^:]*")
      add_file(sources, name)
      if not sources.files[name] then
        check.fail("pl.help", ("it needs io, and the source of parlab.%s on the path"):format(name))
      end
    end
  end
  return sources
end

---@return parlab.Index
local function build()
  local sources = read_sources()
  local self = { topics = {}, types = {}, all = {}, by_class = {}, unknown = {} }
  for i, topic in ipairs(topics) do
    local page = topic.class and type_page(sources, topic.class, topic)
      or module_page(sources, topic)
    self.topics[i] = page
    table.insert(self.all, page)
    tables.append(self.all, page.members)
    if topic.class then
      self.by_class[topic.class] = page
    end
  end
  for _, page in ipairs(self.all) do -- which grows meanwhile
    for class in index.classes_in(types_mentioned(page)) do
      if not self.by_class[class] then
        local found = type_page(sources, class)
        self.by_class[class] = found
        table.insert(self.types, found)
        table.insert(self.all, found)
      end
    end
    for _, class in ipairs(page.lineage or {}) do
      if not sources.types[class] then
        table.insert(self.unknown, class)
      end
    end
  end
  table.sort(self.types, function(a, b)
    return a.name < b.name
  end)
  return self
end

local built

---@return parlab.Index
function index.get()
  built = built or build()
  return built
end

---Such as "pl.load(path, options?)".
---@param page parlab.Page of a function
---@return string
function index.signature(page)
  return ("%s(%s)"):format(page.name, table.concat(tables.pluck(page.doc.params, "name"), ", "))
end

return index
