-- Picks a few of many items to show.

---At most `most` items, evenly spaced, with the first and the last among them.
---@generic T
---@param items T[]
---@param most integer at least 2
---@return T[]
return function(items, most)
  local count, chosen = math.min(#items, most), {}
  for i = 1, count do
    chosen[i] = items[1 + math.floor((i - 1) * (#items - 1) / math.max(1, count - 1) + 0.5)]
  end
  return chosen
end
