select distinct on (b) b, a::text as k, n::numeric(5, 1), d::timestamp with time zone is null from t order by b, a offset 1 rows fetch first 1 row only
select count(*) filter (where ok), string_agg(s, ',' order by a desc), percentile_cont(0.5) within group (order by a) from t
select d + interval '1 day', d - interval '2' month, substring(s from 1 for 2), position('x' in s), trim(both 'x' from s) from t
select array[a, 2], (array[1, 2])[1], a = any (array[1]), a > all (select a from u), s ilike 'X' escape '!', s ~* 'X', s !~ 'y' from t
select '{"k": [1]}'::jsonb -> 'k' ->> 0, cast(a as double precision) ^ 2, a % 2, s similar to 'x', b isnull from t
select x, i, z.k from t, unnest(array[1, 2]) with ordinality as e (x, i) left join lateral (select t.a + x as k) as z on true
select * from (with recursive r (i) as (select 1 union all select i + 1 from r join u on u.a = r.i), z as materialized (values (1, 'a'), (2, 'b')) select * from r natural join z) as y
select sum(a) over (order by a range between unbounded preceding and 1 following exclude current row), (a, b) < (2, 2) from t
select (d::timestamp at time zone 'UTC') is null, s collate "C" as "Odd Name", make_interval(0, 1) is null from t intersect all select false, 'x', false
