-- Which words are the most frequent? The job is one of pl.mapreduce, run across ranks.
--   mpirun -n 2 parlab run examples/mpi/word_count.lua README.md docs/*.md
local world = require("parlab.mpi").world()

local counts, details = assert(world:mapreduce {
  files = { table.unpack(arg) },
  map = function(line, emit)
    for word in line:lower():gmatch("%a+") do
      emit(word, 1)
    end
  end,
  combine = function(_, numbers)
    local total = 0
    for _, number in ipairs(numbers) do
      total = total + number
    end
    return total
  end,
})

if world.rank == 0 then
  local words = details.keys
  table.sort(words, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and a < b
  end)
  for i = 1, math.min(10, #words) do
    print(("%8d  %s"):format(counts[words[i]], words[i]))
  end
end
