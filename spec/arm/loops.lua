-- lua loops.lua OBJDUMP BUILD: checks that the inner loops of the tuned kernels, as compiled for
-- aarch64, work on whole NEON vectors and keep them in registers.
local objdump, build = ...

-- In that object and function, at least `loops` inner loops each have so many of that instruction
-- on whole vectors, into at least `sums` registers. No such loop may touch the stack or do scalar
-- arithmetic on floats; and if `alone`, it does nothing else to vectors but load them.
local RULES = {
  { "matmul/tiles", "packed_tiles_T", "fmla", 24, loops = 2, sums = 24, alone = true },
  { "matmul/tiles", "tiles_8x3_T", "fmla", 24, sums = 24, alone = true },
  { "matmul/tiles", "tiles_8x2_T", "fmla", 16, sums = 16, alone = true },
  { "matmul/tiles", "multiply_narrow_T", "fmla", 8, sums = 8, alone = true },
  { "matmul/tiles", "sum_across_T", "fmla", 8 },
  { "reduce/tuned", "reduce_T", "fadd", 16, sums = 16 },
  { "reduce/tuned", "reduce_T", "fmla", 16, sums = 16 },
  { "reduce/tuned", "reduce_T", "fmin", 16, sums = 16, alone = true },
  { "reduce/tuned", "reduce_T", "fmax", 16, sums = 16, alone = true },
  { "reduce/tuned", "reduce_int64_t", "add", 16, sums = 16 },
  { "reduce/tuned", "reduce_int64_t", "cmgt", 16, loops = 2 },
  { "reduce/tuned", "reduce_int32_t", "saddw2?", 16, sums = 16 },
  { "reduce/tuned", "reduce_int32_t", "smlal2?", 16, sums = 16 },
  { "reduce/tuned", "reduce_int32_t", "smin", 16, sums = 16 },
  { "reduce/tuned", "reduce_int32_t", "smax", 16, sums = 16 },
  { "reduce/tuned", "reduce_uint8_t", "umin", 16, sums = 16 },
  { "reduce/tuned", "reduce_uint8_t", "umax", 16, sums = 16 },
  { "stencil/band", "step_band_T", "fadd", 12, loops = 4 },
  { "stencil/life_words", "pl_step_life_portable", "eor", 8 },
  { "floyd/tiles", "pl_relax_tile_portable", "fmin", 32, loops = 2, sums = 8 },
}

local function is_branch(instruction)
  local name = instruction.name
  return name == "b" or name == "ret" or name:find "^b%." or name:find "^[ct]bn?z$"
end

--- The stretches of a function that end in a branch to their start, and have no other.
local function inner_loops(object, name)
  local command = ("%s -d --no-show-raw-insn %s/csrc/kernels/%s.portable.o"):format(objdump, build, object)
  local listing <close> = assert(io.popen(command))
  local loops, straight, is_wanted = {}, {}, false
  for line in listing:lines() do
    local label = line:match "^%x+ <([%w_]+)"
    local address, mnemonic, operands = line:match "^ *(%x+):\t(%S+)%s*(.*)"
    if label then
      straight, is_wanted = {}, label == name
    elseif address and is_wanted then
      local instruction = { address = address, name = mnemonic, operands = operands }
      table.insert(straight, instruction)
      if is_branch(instruction) then
        for i, earlier in ipairs(straight) do
          if earlier.address == operands:match "(%x+) <" then
            table.insert(loops, { table.unpack(straight, i) })
          end
        end
        straight = {}
      end
    end
  end
  return loops
end

local WHOLE_VECTOR = { ["2d"] = true, ["4s"] = true, ["8h"] = true, ["16b"] = true }

--- Returns whether the loop is one that the rule means, and what is wrong with it if so.
local function judge(loop, rule)
  local count, sums, seen, fault = 0, 0, {}, nil
  for _, instruction in ipairs(loop) do
    local name, operands = instruction.name, instruction.operands
    local register, lanes = operands:match "^(v%d+)%.(%w+)"
    if name:find("^" .. rule[3] .. "$") and WHOLE_VECTOR[lanes] then
      count, sums = count + 1, sums + (seen[register] and 0 or 1)
      seen[register] = true
    elseif operands:find "%[sp" or operands:find "%[x29" then
      fault = "it spills"
    elseif name:find "^f" and operands:find "^[sd]%d" then
      fault = "it has a scalar " .. name
    elseif register and rule.alone then
      fault = "it also has " .. name
    end
  end
  if sums < (rule.sums or 1) then
    fault = ("it adds up in only %d registers"):format(sums)
  end
  return count >= rule[4], fault
end

local function find_fault(rule, name)
  local found = 0
  for _, loop in ipairs(inner_loops(rule[1], name)) do
    local is_meant, fault = judge(loop, rule)
    if is_meant and fault then
      return ("the loop at %s: %s"):format(loop[1].address, fault)
    end
    found = found + (is_meant and 1 or 0)
  end
  return found < (rule.loops or 1) and ("only %d loops have %d of them"):format(found, rule[4])
end

local checks, failures = 0, 0
for _, rule in ipairs(RULES) do
  for _, type in ipairs(rule[2]:find "_T$" and { "_double", "_float" } or { "" }) do
    local name = rule[2]:gsub("_T$", type)
    local fault = find_fault(rule, name)
    checks, failures = checks + 1, failures + (fault and 1 or 0)
    if fault then
      print(("%s, %s: %s"):format(name, rule[3], fault))
    end
  end
end
print(("%d checks of the inner loops, of which %d failed"):format(checks, failures))
os.exit(failures == 0)
