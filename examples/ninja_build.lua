-- How many cores can this build use, and which of its steps hold it back?
-- Give it a folder in which ninja has built. Without one, it builds a small C project.
local pl = require "parlab"

local function shell(template, folder)
  local pipe = assert(io.popen(template:format("'" .. folder:gsub("'", [['\'']]) .. "'")))
  local output = pipe:read("a")
  assert(pipe:close(), output)
  return output
end

local function write(path, content)
  local file <close> = assert(io.open(path, "w"))
  assert(file:write(content))
end

local function build_sample(folder)
  local rules = "rule cc\n command = cc -O2 -c $in -o $out\nrule link\n command = cc $in -o $out\n"
  local objects = {}
  for name, size in pairs { main = 1, lexer = 10, parser = 60, types = 20, emit = 15 } do
    local lines = { name == "main" and "int main(void) { return 0; }" or "" }
    for i = 1, size do
      lines[i + 1] = ("void %s%d(int *a, int n) { while (n--) a[n] *= n + %d; }"):format(name, i, i)
    end
    write(("%s/%s.c"):format(folder, name), table.concat(lines, "\n"))
    rules, objects[#objects + 1] =
      rules .. ("build %s.o: cc %s.c\n"):format(name, name), name .. ".o"
  end
  write(folder .. "/build.ninja", rules .. "build app: link " .. table.concat(objects, " ") .. "\n")
  shell("ninja -C %s", folder)
  return folder
end

local scratch = shell("mktemp -d", ""):match("[^\n]+")
local _ <close> = setmetatable({}, {
  __close = function()
    shell("rm -rf %s", scratch)
  end,
})

-- The manifest has the commands, and the log has the time that each took.
local build = assert(pl.dag.load(arg[1] or build_sample(scratch)))

print(build:analyze())
print()
print(build:schedule { p = 2 })
print(("In ninja's own order: %.2f s"):format(build:as_built(2)))
print()
print(build:saturation())
