"""The Redis store's layout, as the Lua scripts that read and write it. Each script is one atomic step.

Every key starts with the crawl's prefix, ARGV[1]. ARGV[2] is a JSON object of arguments, in which numbers
that must stay exact are strings.

    d:HOST    hash   URL key -> a finished URL's few bytes
    u:HOST    hash   URL key -> TAG|record, for all others. TAG is q and its place, or h and its cause
    q:HOST    zset   place and URL key, in lexical order
    x:CAUSE   set    URL key and host of each held URL
    hosts, domains, notes     hash   name -> record
    w:SHARD   zset   period, rank and name of each host with work; `sought` has the member by name
    m:SHARD   zset   id and body of each message, scored by when it is due
    t:ACCOUNT hash   counters; `accounts` names them
    workers, periods, leases, commits, present, address:ADDRESS
"""

from archiver.frontier.store import SHARDS

KEY_LENGTH = 11
PLACE_LENGTH = 30

_START = f"""
local P, A, call = ARGV[1], cjson.decode(ARGV[2]), redis.call
local SHARDS, KEY_LENGTH, PLACE_LENGTH = {SHARDS}, {KEY_LENGTH}, {PLACE_LENGTH}
local function now()
    local time = call('TIME')
    return time[1] + time[2] / 1e6
end
"""

URLS = f"""{_START}
local found = {{}}
for n, url in ipairs(A.urls) do
    found[n] = call('HGET', P .. 'd:' .. url[1], url[2]) or call('HGET', P .. 'u:' .. url[1], url[2])
end
return found
"""

QUEUES = f"""{_START}
local found = {{}}
for n, wanted in ipairs(A.queues) do
    local host = wanted[1]
    local keys = call('ZRANGEBYLEX', P .. 'q:' .. host, '[' .. wanted[2], '+', 'LIMIT', 0, wanted[3])
    for i, member in ipairs(keys) do keys[i] = member:sub(PLACE_LENGTH + 1) end
    found[n] = #keys > 0 and call('HMGET', P .. 'u:' .. host, unpack(keys)) or {{}}
end
return found
"""

QUEUED_AT = f"""{_START}
local found = {{}}
for _, place in ipairs(A.places) do
    local member = call('ZRANGE', P .. 'q:' .. A.host, place, place)[1]
    if member then found[#found + 1] = call('HGET', P .. 'u:' .. A.host, member:sub(PLACE_LENGTH + 1)) end
end
return found
"""

QUEUE_LENGTHS = f"""{_START}
local lengths = {{}}
for i, host in ipairs(A.hosts) do lengths[i] = call('ZCARD', P .. 'q:' .. host) end
return lengths
"""

BEST_HOSTS = f"""{_START}
local found = {{}}
for n, shard in ipairs(A.shards) do found[n] = call('ZRANGE', P .. 'w:' .. shard, 0, A.each - 1) end
return found
"""

MESSAGES = f"""{_START}
local found, left = {{}}, A.limit
for _, shard in ipairs(A.shards) do
    if left <= 0 then break end
    local messages = call('ZRANGEBYSCORE', P .. 'm:' .. shard, A.since, A.now, 'LIMIT', 0, left)
    if #messages > 0 then found[#found + 1], left = {{shard, messages}}, left - #messages end
end
return found
"""

# A.worker numbers its commits. The same number again is a retry; a gap means that Redis has lost some.
COMMIT = f"""{_START}
local last = tonumber(call('HGET', P .. 'commits', A.worker) or 0)
if last < A.number then
    if last < A.number - 1 and A.worker ~= '' then return 'rolled back' end
    if #A.shards > 0 then
        for _, owner in ipairs(call('HMGET', P .. 'leases', unpack(A.shards))) do
            if owner ~= A.worker then return 'fenced' end
        end
    end
    if A.worker ~= '' then call('HSET', P .. 'commits', A.worker, A.number) end

    for _, url in ipairs(A.urls) do
        local host, key, tag, data = url[1], url[2], url[3], url[4]
        local old = call('HGET', P .. 'u:' .. host, key)
        local old_tag = old and old:sub(1, old:find('|', 1, true) - 1) or ''
        if old_tag ~= tag then
            local was, is = old_tag:sub(1, 1), tag:sub(1, 1)
            if is == 'q' then call('ZADD', P .. 'q:' .. host, 0, tag:sub(2) .. key) end
            if was == 'q' then call('ZREM', P .. 'q:' .. host, old_tag:sub(2) .. key) end
            if is == 'h' then call('SADD', P .. 'x:' .. tag:sub(2), key .. host) end
            if was == 'h' then call('SREM', P .. 'x:' .. old_tag:sub(2), key .. host) end
        end
        if tag == 'd' then
            call('HSET', P .. 'd:' .. host, key, data)
            if old then call('HDEL', P .. 'u:' .. host, key) end
        else
            call('HSET', P .. 'u:' .. host, key, tag .. '|' .. data)
            if not old then call('HDEL', P .. 'd:' .. host, key) end
        end
    end
    for _, host in ipairs(A.hosts) do
        local name, work, member = host[1], P .. 'w:' .. host[2], host[4]
        call('HSET', P .. 'hosts', name, host[3])
        local old = call('HGET', P .. 'sought', name)
        if member == '' then
            if old then call('HDEL', P .. 'sought', name); call('ZREM', work, old .. name) end
        elseif old ~= member then
            call('HSET', P .. 'sought', name, member); call('ZADD', work, 0, member .. name)
            if old then call('ZREM', work, old .. name) end
        end
    end
    for _, row in ipairs(A.domains) do call('HSET', P .. 'domains', row[1], row[2]) end
    for name, value in pairs(A.values) do call('HSET', P .. 'notes', name, value) end
    for _, row in ipairs(A.sent) do call('ZADD', P .. 'm:' .. row[1], row[2], row[3]) end
    for _, row in ipairs(A.read) do call('ZREM', P .. 'm:' .. row[1], row[2]) end
    for account, counts in pairs(A.tallies) do
        call('SADD', P .. 'accounts', account)
        for name, amount in pairs(counts) do call('HINCRBYFLOAT', P .. 't:' .. account, name, amount) end
    end
end

local next_message = false
for shard = 0, SHARDS - 1 do
    local due = call('ZRANGE', P .. 'm:' .. shard, 0, 0, 'WITHSCORES')[2]
    if due and (not next_message or tonumber(due) < tonumber(next_message)) then next_message = due end
end
local totals = {{{{'', call('HGETALL', P .. 't:')}}}}
for account in pairs(A.tallies) do
    totals[#totals + 1] = {{account, call('HGETALL', P .. 't:' .. account)}}
end
return {{call('EXISTS', P .. 'sought'), next_message, totals}}
"""

TALLIES = f"""{_START}
local totals = {{}}
for n, account in ipairs(A.accounts) do totals[n] = {{account, call('HGETALL', P .. 't:' .. account)}} end
return totals
"""

# Renews a worker, claims those of `wanted` that are still free, and returns the tables.
LEASE = f"""{_START}
local time = now()
local until_then = string.format('%.3f', time + A.seconds)
-- If this worker's lease ran out and nobody noticed, Redis was away, and the others get their time too.
if tonumber(call('ZSCORE', P .. 'workers', A.worker) or time) < time then
    for _, worker in ipairs(call('ZRANGE', P .. 'workers', 0, -1)) do
        call('ZADD', P .. 'workers', until_then, worker)
    end
end
call('ZADD', P .. 'workers', until_then, A.worker)
for _, worker in ipairs(call('ZRANGEBYSCORE', P .. 'workers', '-inf', string.format('(%.3f', time))) do
    call('ZREM', P .. 'workers', worker); call('HDEL', P .. 'periods', worker)
end
call('HSET', P .. 'periods', A.worker, A.period)
for _, shard in ipairs(A.release) do
    if call('HGET', P .. 'leases', shard) == A.worker then call('HSET', P .. 'leases', shard, '') end
end
for _, shard in ipairs(A.wanted) do
    local owner = call('HGET', P .. 'leases', shard)
    if not owner or not call('ZSCORE', P .. 'workers', owner) then
        call('HSET', P .. 'leases', shard, A.worker)
    end
end
local live = call('ZRANGE', P .. 'workers', 0, -1)
return {{live, call('HVALS', P .. 'periods'), call('HGETALL', P .. 'leases')}}
"""

DISMISS = f"""{_START}
local leases = call('HGETALL', P .. 'leases')
for _, worker in ipairs(A.workers) do
    call('ZREM', P .. 'workers', worker); call('HDEL', P .. 'periods', worker)
    call('HDEL', P .. 'commits', worker)
    for n = 1, #leases, 2 do
        if leases[n + 1] == worker then call('HSET', P .. 'leases', leases[n], '') end
    end
end
"""

ATTEND = f"""{_START}
local time, present, notes, place = now(), {{}}, {{}}, nil
for _, row in ipairs(cjson.decode(call('GET', P .. 'present') or '[]')) do
    if row[3] > time then
        present[#present + 1] = row
        if row[1] == A.member then place = #present end
    end
end
present[place or #present + 1] = {{A.member, A.note, A.seconds > 0 and time + A.seconds or 0}}
call('SET', P .. 'present', cjson.encode(present))
for _, row in ipairs(present) do
    if row[3] > time then notes[#notes + 1] = {{row[1], row[2]}} end
end
return notes
"""

RESERVE = f"""{_START}
local time, waits = now(), {{}}
for n, row in ipairs(A.gaps) do
    local key = P .. 'address:' .. row[1]
    local start = math.max(time, tonumber(call('GET', key) or 0))
    local next_start = start + row[2]
    call('SET', key, string.format('%.6f', next_start), 'PX', math.ceil((next_start - time + 1) * 1000))
    waits[n] = string.format('%.6f', start - time)
end
return waits
"""
