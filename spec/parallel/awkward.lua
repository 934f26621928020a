-- Keys and values that lines of text could spoil, and a job that uses them all.
local awkward = {}

awkward.KEYS = {
  "", " ", "a", "a b", "a\tb", "a\nb", "a\r", "a\0", "a!", "a~", "!09", "\\t", "é", "\xFF\xFE",
  "\xEF\xBB\xBFa", '"q"', "{", "1", "007", "1.0", "true", "nan", "-inf", ("long\n"):rep(20),
  0, 1, -1, 0.5, -0.5, 1e-320, 1e300, 2.0 ^ 63, math.huge, -math.huge,
  math.maxinteger, math.maxinteger - 1, math.mininteger, math.mininteger + 1,
  1 << 53, (1 << 53) + 1, -(1 << 53) - 1,
}

awkward.VALUES = { 1.0, -0.0, false, true, 0.1, {}, { 1, nil, "x\t", [0.5] = { a = { false } } } }
table.move(awkward.KEYS, 1, #awkward.KEYS, #awkward.VALUES + 1, awkward.VALUES)

--- As text that tells 1 from 1.0, and 0.0 from -0.0.
function awkward.exactly(value)
  if type(value) ~= "table" then
    return ("%q"):format(value)
  end
  local entries = {}
  for key, item in pairs(value) do
    table.insert(entries, awkward.exactly(key) .. "=" .. awkward.exactly(item))
  end
  table.sort(entries)
  return "{" .. table.concat(entries, ",") .. "}"
end

--- Its output shows the splits, the order of the values, the partitions and the random numbers.
function awkward.job(options)
  local keys, values, prints = awkward.KEYS, awkward.VALUES, options.engine ~= nil
  local job = { splits = 3, partitions = 4, seed = 7 }
  function job.map(line, emit, source)
    if prints then
      print("this is no\tpart of the result")
    end
    emit(line, source)
    emit("random", math.random())
    for i, key in ipairs(keys) do
      emit(key, values[(i + #line) % #values + 1])
    end
  end
  function job.combine(key, list)
    return #list == 1 and key ~= "" and list[1] or list
  end
  function job.reduce(key, lists)
    return key ~= "dropped" and { lists, math.random(0) } or nil
  end
  for name, value in pairs(options) do
    job[name] = value
  end
  return job
end

awkward.TEXT = "\xEF\xBB\xBFfirst\r\n\xE9t\xE9\n\ndropped\rtab\there\nfirst\nthe last has no end"

return awkward
